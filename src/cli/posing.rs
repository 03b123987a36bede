//! The flags that pose a rig, in `pose`, `render`, `loads`, `sweep`, `what-if` and `export`.

use clap::Args;

use super::terminal;
use super::values::{named_number, named_position, seconds};
use crate::geometry::clamp_finite;
use crate::inverse::MAX_GOALS;
use crate::sequence::play;
use crate::spec::LARGEST_NUMBER;
use crate::{Diagnostic, Error, Goal, Model, Sequence, State};

#[derive(Clone, Debug, Default, Args)]
pub(super) struct Posing {
    /// Seconds into the sequence
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = seconds, allow_negative_numbers = true)]
    pub time: f64,
    #[command(flatten)]
    pub changes: PoseChanges,
}

#[derive(Clone, Debug, Default, Args)]
pub(super) struct PoseChanges {
    /// Contract a muscle or a group by 0 to 1, whatever the sequence says
    #[arg(long, value_name = "NAME=C", value_parser = named_number)]
    pub contract: Vec<(String, f64)>,
    /// Set a coordinate outright, in degrees or metres
    #[arg(long, value_name = "NAME=V", value_parser = named_number)]
    pub coordinate: Vec<(String, f64)>,
    /// Find the contractions that take a coordinate to this value, in degrees or metres
    #[arg(long, visible_alias = "goal", value_name = "NAME=V", value_parser = named_number)]
    pub pose: Vec<(String, f64)>,
    /// Find the contractions that take a bone's middle to this position; BONE@1 means its end
    #[arg(long, value_name = "BONE=X,Y,Z", value_parser = named_position)]
    pub reach: Vec<(String, [f64; 3])>,
}

impl PoseChanges {
    pub fn is_empty(&self) -> bool {
        self.contract.is_empty() && self.coordinate.is_empty() && self.pose.is_empty() && self.reach.is_empty()
    }
}

impl Posing {
    /// What fills a state at any time. Goals are solved once, at `--time`, with each `--contract` as a floor.
    pub(super) fn prepare<'a>(
        &'a self,
        model: &'a Model,
        sequence: Option<&'a Sequence>,
    ) -> Result<impl Fn(f64, &mut State), Error> {
        self.check(model)?;
        let (goals, mut solved) = (self.goals(model)?, Vec::new());
        if !goals.is_empty() {
            let (mut floors, mut state) = (model.state(), model.state());
            self.apply(model, None, 0.0, &mut floors);
            self.apply(model, sequence, self.time, &mut state);
            terminal::report(&model.solve_above(&mut state, &goals, &floors));
            let pose = model.pose(&mut state);
            solved
                .extend(model.muscles_for(pose.state, &goals).into_iter().map(|id| (id, pose.muscle(id).contraction)));
        }
        Ok(move |time, state: &mut State| {
            self.apply(model, sequence, time, state);
            solved.iter().for_each(|&(id, level)| state.set_contraction(id, level));
        })
    }

    /// Each coordinate that a flag sets, with its value in radians or metres.
    pub(super) fn set_coordinates(&self, model: &Model) -> Result<Vec<(usize, f64)>, Error> {
        self.check(model)?;
        let with_index = |(name, value): &(String, f64)| {
            let id = model.skeleton.find_independent_coordinate(name)?;
            let coordinate = &model.skeleton.coordinates[id.0];
            Ok((id.0, coordinate.clamp_override(coordinate.unit.to_model(clamp_finite(*value, LARGEST_NUMBER)))))
        };
        self.changes.coordinate.iter().map(with_index).collect()
    }

    fn goals(&self, model: &Model) -> Result<Vec<Goal>, Error> {
        if self.changes.pose.len() + self.changes.reach.len() > MAX_GOALS {
            return Err(Error::past_limit(format!("this is past the limit of {MAX_GOALS} goals"), "give fewer"));
        }
        let values = self.changes.pose.iter().map(|(name, value)| {
            Ok(Goal::coordinate(model, model.skeleton.find_independent_coordinate(name)?, *value))
        });
        let points = self.changes.reach.iter().map(|(name, at)| {
            let (bone, along) = model.find_place(name)?;
            Ok(Goal::point(model, bone, along, *at))
        });
        values.chain(points).collect()
    }

    /// Fails on an unknown name or an impossible contraction, and warns of a value that will be clamped.
    fn check(&self, model: &Model) -> Result<(), Error> {
        let mut errors: Vec<Error> = Vec::new();
        for (name, contraction) in &self.changes.contract {
            errors.extend(model.controls.find(name).err().map(Error::from));
            if !(0.0..=1.0).contains(contraction) {
                let message = format!("a contraction must be between 0 and 1, and `{name}` was given {contraction}");
                errors.push(Error::new(message, "0 is relaxed, and 1 is a full contraction"));
            }
        }
        for (name, value) in &self.changes.coordinate {
            match model.skeleton.find_independent_coordinate(name).map(|id| &model.skeleton.coordinates[id.0]) {
                Err(unknown) => errors.push(unknown.into()),
                Ok(coordinate) => {
                    let wanted = coordinate.unit.to_model(*value);
                    if coordinate.clamp_override(wanted) != wanted {
                        let clamped = coordinate.unit.show(coordinate.clamp_override(wanted));
                        let message = format!("{value} is outside the range of `{name}`, and is clamped to {clamped}");
                        terminal::report(&[Diagnostic::warning(
                            message,
                            format!("its range is {}", coordinate.show_range()),
                        )]);
                    }
                }
            }
        }
        Error::gather(errors)
    }

    /// The sequence at `time`, with the flags on top in their order. Names that [`Posing::check`] refuses are skipped.
    fn apply(&self, model: &Model, sequence: Option<&Sequence>, time: f64, state: &mut State) {
        play(sequence, time, state);
        for (name, level) in &self.changes.contract {
            let _ = model.contract(state, name, *level);
        }
        for (name, value) in &self.changes.coordinate {
            if let Ok(id) = model.skeleton.find_independent_coordinate(name) {
                model.set_coordinate(state, id, *value);
            }
        }
    }
}
