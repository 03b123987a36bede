//! Each muscle's length and moment arm, as one coordinate goes through its range.

use std::io::{self, Write};

use super::{Curve, Panel, Plot};
use crate::diagnostic::Error;
use crate::export::csv::as_text;
use crate::kinematics::{CoordinateId, KinematicState, MomentArms, MuscleId, Unit};
use crate::model::{Model, Pose};
use crate::spec::text::{rounded, significant};
use crate::what_if::WhatIf;

/// Of a slide, and the least for a turn, which otherwise takes a step for each degree.
const USUAL_STEPS: usize = 100;
const MAX_STEPS: usize = 10_000;

pub(crate) struct Sweep {
    coordinate: String,
    unit: Unit,
    /// In degrees or metres.
    values: Vec<f64>,
    names: Vec<String>,
    /// One for each name.
    muscles: Vec<Measures>,
    /// With a what-if: its description, and the original's muscles.
    before: Option<(String, Vec<Measures>)>,
}

/// One for each value: metres, and metres per radian or per metre.
#[derive(Clone, Default)]
struct Measures {
    lengths: Vec<f64>,
    moment_arms: Vec<f64>,
}

impl Sweep {
    /// Evenly spaced, in degrees or metres. An end that is not given is that of the coordinate's range.
    pub fn values(
        model: &Model,
        id: CoordinateId,
        ends: [Option<f64>; 2],
        steps: Option<usize>,
    ) -> Result<Vec<f64>, Error> {
        let (coordinate, range) = (&model.skeleton.coordinates[id.0], model.range(id));
        let is_angle = coordinate.unit == Unit::Angle;
        let [from, to] = [0, 1].map(|end| {
            let half_turn = [-180.0, 180.0][end];
            ends[end].unwrap_or(if is_angle && range[end].is_infinite() { half_turn } else { rounded(range[end], 9) })
        });
        if !(from < to && (to - from).is_finite()) {
            let message = format!("`{}` cannot be swept from {from} to {to}", coordinate.name);
            return Err(Error::new(message, "give a --from, and a larger --to"));
        }
        let degrees = if is_angle { (to - from).round().min(720.0) as usize } else { 0 };
        let steps = steps.unwrap_or(if degrees >= 20 { degrees } else { USUAL_STEPS });
        if !(1..=MAX_STEPS).contains(&steps) {
            return Err(Error::past_limit(
                format!("a sweep cannot take {steps} steps"),
                format!("give 1 to {MAX_STEPS}"),
            ));
        }
        Ok((0..=steps).map(|step| significant(from + (to - from) * step as f64 / steps as f64, 12)).collect())
    }

    /// Of those among `only` that cross the coordinate, or of all that do if it is empty. The other coordinates stay as
    /// `pose` has them.
    pub fn new(
        pose: Pose<'_>,
        id: CoordinateId,
        values: Vec<f64>,
        only: &[MuscleId],
        what_if: Option<&WhatIf>,
    ) -> Result<Sweep, Error> {
        let (original, coordinate) = (pose.model, &pose.model.skeleton.coordinates[id.0]);
        let changed = what_if.map_or(original, |what_if| &what_if.model);
        let crosses = |muscle: &MuscleId| {
            [original, changed].iter().any(|model| model.muscles.paths[muscle.0].crossed.contains(&id))
        };
        let all: Vec<MuscleId> = original.muscles().map(|(muscle, _)| muscle).filter(crosses).collect();
        let ids: Vec<MuscleId> =
            if only.is_empty() { all.clone() } else { only.iter().copied().filter(crosses).collect() };
        let names = |ids: &[MuscleId]| {
            ids.iter().map(|&id| original.controls.muscle_label(id).name.clone()).collect::<Vec<_>>()
        };
        if all.is_empty() {
            return Err(Error::new(format!("no muscle crosses `{}`", coordinate.name), "choose another coordinate"));
        }
        if ids.is_empty() {
            let message = format!("none of the chosen muscles crosses `{}`", coordinate.name);
            return Err(Error::new(message, format!("those that do are `{}`", names(&all).join("`, `"))));
        }
        let measure = |model| measure(model, &pose.state.kinematics, id, &values, &ids);
        Ok(Sweep {
            coordinate: coordinate.name.clone(),
            unit: coordinate.unit,
            names: names(&ids),
            muscles: measure(changed),
            before: what_if.map(|what_if| (what_if.describe(), measure(original))),
            values,
        })
    }

    /// The muscles that it has.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut columns: Vec<(String, &[f64])> = vec![(self.coordinate.clone(), &self.values)];
        let sets = [("", &self.muscles)].into_iter().chain(self.before.iter().map(|(_, muscles)| ("_before", muscles)));
        for (ending, muscles) in sets {
            for (name, own) in self.names.iter().zip(muscles) {
                columns.push((format!("{name}.length{ending}"), &own.lengths));
                columns.push((format!("{name}.moment_arm{ending}"), &own.moment_arms));
            }
        }
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(columns.iter().map(|(name, _)| as_text(name.clone())))?;
        for row in 0..self.values.len() {
            writer.serialize(columns.iter().map(|(_, values)| values[row]).collect::<Vec<_>>())?;
        }
        writer.flush()
    }

    pub fn plot(&self) -> Plot {
        let panel = |title: &str, scale: f64, pick: fn(&Measures) -> &[f64]| {
            let scaled = |muscle: &Measures| pick(muscle).iter().map(|value| scale * value).collect();
            let curve = |(index, name): (usize, &String)| {
                Curve::new(name, scaled(&self.muscles[index]), self.before.as_ref().map(|(_, old)| scaled(&old[index])))
            };
            Panel { title: title.to_owned(), curves: self.names.iter().enumerate().map(curve).collect() }
        };
        let (unit, arms) = match self.unit {
            Unit::Angle => ("degrees", panel("Moment arm, mm", 1e3, |muscle| &muscle.moment_arms)),
            Unit::Length => ("m", panel("Moment arm, m per m", 1.0, |muscle| &muscle.moment_arms)),
        };
        let changes = self.before.as_ref().map_or(String::new(), |(changes, _)| format!(", with {changes}"));
        Plot {
            title: format!("The muscles that cross {}{changes}", self.coordinate),
            x_title: format!("{}, {unit}", self.coordinate),
            xs: self.values.clone(),
            panels: vec![arms, panel("Length, mm", 1e3, |muscle| &muscle.lengths)],
        }
    }
}

fn measure(
    model: &Model,
    held: &KinematicState,
    swept: CoordinateId,
    values: &[f64],
    ids: &[MuscleId],
) -> Vec<Measures> {
    let Model { skeleton, muscles, .. } = model;
    let (mut pose, mut arms) = (model.state().kinematics, MomentArms::new(skeleton, muscles));
    pose.coordinates.clone_from(&held.coordinates);
    let mut measures = vec![Measures::default(); ids.len()];
    for &value in values {
        pose.coordinates[swept.0] = skeleton.coordinates[swept.0].unit.to_model(value);
        pose.update_with_moment_arms(skeleton, muscles, &mut arms);
        let about_it: Vec<f64> =
            arms.by_muscle(muscles).map(|mut own| own.find(|arm| arm.0 == swept).map_or(0.0, |arm| arm.1)).collect();
        for (own, id) in measures.iter_mut().zip(ids) {
            own.lengths.push(pose.lengths[id.0]);
            own.moment_arms.push(about_it[id.0]);
        }
    }
    measures
}
