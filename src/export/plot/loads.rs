//! The loads of a motion, as curves over time.

use super::{Curve, Panel, Plot};
use crate::diagnostic::Error;
use crate::kinematics::{BoneId, CoordinateId, MuscleId, Unit};
use crate::loads::{Analysis, LoadOptions, Loads};
use crate::model::Model;
use crate::sequence::Script;
use crate::what_if::WhatIf;

/// More curves than these are a tangle.
const MOST_MUSCLES: usize = 8;
/// Each of those has two curves in a what-if.
const MOST_COMPARED: usize = 4;
const MOST_MOMENTS: usize = 6;
/// Of [`LoadCurves::of_motion`].
const FRAMES_PER_SECOND: f64 = 60.0;
const MOST_FRAMES: f64 = 1200.0;

/// Each list has a curve for each muscle, coordinate or foot. `f32` halves what a long recording takes.
#[derive(Default)]
pub(crate) struct LoadCurves {
    times: Vec<f64>,
    activations: Vec<Vec<f32>>,
    forces: Vec<Vec<f32>>,
    coordinates: Vec<CoordinateId>,
    moments: Vec<Vec<f32>>,
    feet: Vec<BoneId>,
    upward_forces: Vec<Vec<f32>>,
    /// With a what-if: its description, the muscles that it changes, and the original's curves.
    before: Option<(String, Vec<MuscleId>, Box<LoadCurves>)>,
}

impl LoadCurves {
    /// All through a script's sequence. An error from `progress` stops it.
    pub fn of_motion(
        script: &Script<'_>,
        options: &LoadOptions,
        mut what_if: Option<WhatIf>,
        progress: &dyn Fn(usize, usize) -> Result<(), Error>,
    ) -> Result<LoadCurves, Error> {
        let mut analysis = Analysis::new(script, options)?;
        let [start, end] = analysis.time_range;
        let steps = (FRAMES_PER_SECOND * (end - start)).ceil().min(MOST_FRAMES) as usize;
        let (mut original, mut changed) = (LoadCurves::default(), LoadCurves::default());
        for step in 0..=steps {
            progress(step, steps + 1)?;
            let time = (end - start) * step as f64 / steps.max(1) as f64;
            analysis.go_to(script, time);
            original.add(start + time, analysis.solve(script.model));
            if let Some(what_if) = &mut what_if {
                changed.add(start + time, what_if.work_as(&analysis, options)?);
            }
        }
        Ok(match what_if {
            Some(what_if) => {
                LoadCurves { before: Some((what_if.describe(), what_if.changed, original.into())), ..changed }
            }
            None => original,
        })
    }

    pub fn add(&mut self, time: f64, loads: &Loads) {
        if self.times.is_empty() {
            self.coordinates = loads.coordinates().to_vec();
            self.feet = loads.ground().iter().map(|own| own.bone).collect();
        }
        self.times.push(time);
        extend(&mut self.activations, loads.activations.iter().copied());
        extend(&mut self.forces, loads.forces.iter().copied());
        extend(&mut self.moments, self.coordinates.iter().map(|&id| loads.moment(id)));
        extend(&mut self.upward_forces, loads.ground().iter().map(|own| own.force[1]));
    }

    /// Of the muscles in `only`, or else of those that matter most, and of the joints that they cross.
    pub fn plot(&self, model: &Model, motion: &str, only: &[MuscleId]) -> Result<Plot, Error> {
        if self.times.len() < 2 {
            return Err(Error::new(
                "one instant makes no plot over time",
                "give a sequence or a motion, and no --time",
            ));
        }
        let muscles = if only.is_empty() { self.notable_muscles(model) } else { only.to_vec() };
        let of_muscles = |title: &str, pick: fn(&LoadCurves) -> &[Vec<f32>]| {
            let curve = |&id: &MuscleId| {
                let before = self.before.as_ref().map(|(.., before)| widened(&pick(before)[id.0]));
                Curve::new(&model.controls.muscle_label(id).name, widened(&pick(self)[id.0]), before)
            };
            Panel { title: title.to_owned(), curves: muscles.iter().map(curve).collect() }
        };
        let feet = self.feet.iter().zip(&self.upward_forces);
        let feet = feet.map(|(id, forces)| Curve::new(&model.skeleton.bones[id.0].label.name, widened(forces), None));
        let mut panels = vec![
            of_muscles("Activation", |curves| &curves.activations),
            of_muscles("Muscle force, N", |curves| &curves.forces),
            self.joint_moments(
                model,
                self.before.as_ref().filter(|_| only.is_empty()).map_or(only, |(_, changed, _)| changed),
            ),
            Panel { title: "Upward ground force, N".to_owned(), curves: feet.collect() },
        ];
        panels.retain(|panel| !panel.curves.is_empty());
        let changes = self.before.as_ref().map_or(String::new(), |(changes, ..)| format!(", with {changes}"));
        Ok(Plot {
            title: format!("Loads in {motion}{changes}"),
            x_title: "Time, s".to_owned(),
            xs: self.times.clone(),
            panels,
        })
    }

    /// Those that work hardest. With a what-if, the changed ones and those whose work changes most.
    fn notable_muscles(&self, model: &Model) -> Vec<MuscleId> {
        let note = |id: &MuscleId| match &self.before {
            Some((_, changed, _)) if changed.contains(id) => f32::INFINITY,
            Some((.., before)) => {
                peak(self.activations[id.0].iter().zip(&before.activations[id.0]).map(|(new, old)| new - old))
            }
            None => peak(self.activations[id.0].iter().copied()),
        };
        greatest(
            model.muscles().map(|(id, _)| id),
            note,
            if self.before.is_some() { MOST_COMPARED } else { MOST_MUSCLES },
        )
    }

    fn joint_moments(&self, model: &Model, only: &[MuscleId]) -> Panel {
        let is_crossed = |&index: &usize| {
            let crosses = |muscle: &MuscleId| model.muscles.paths[muscle.0].crossed.contains(&self.coordinates[index]);
            if only.is_empty() { model.muscles().any(|(muscle, _)| crosses(&muscle)) } else { only.iter().any(crosses) }
        };
        let size = |&index: &usize| peak(self.moments[index].iter().copied());
        let curve = |index: usize| {
            let coordinate = &model.skeleton.coordinates[self.coordinates[index].0];
            let unit = if coordinate.unit == Unit::Angle { "" } else { ", in N" };
            Curve::new(&format!("{}{unit}", coordinate.name), widened(&self.moments[index]), None)
        };
        let shown = greatest((0..self.coordinates.len()).filter(is_crossed), size, MOST_MOMENTS);
        Panel { title: "Joint moment, N m".to_owned(), curves: shown.into_iter().map(curve).collect() }
    }
}

fn extend(curves: &mut Vec<Vec<f32>>, values: impl ExactSizeIterator<Item = f64>) {
    curves.resize(values.len(), Vec::new());
    curves.iter_mut().zip(values).for_each(|(curve, value)| curve.push(value as f32));
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn peak(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).fold(0.0, f32::max)
}

/// The greatest first.
fn greatest<T>(items: impl Iterator<Item = T>, size: impl Fn(&T) -> f32, count: usize) -> Vec<T> {
    let mut sized: Vec<(f32, T)> = items.map(|item| (size(&item), item)).collect();
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    sized.into_iter().take(count).map(|(_, item)| item).collect()
}
