//! The plots of `sinew sweep` and `sinew loads`, kept up to date with what the studio shows.

use super::Studio;
use super::parts::Purpose;
use crate::diagnostic::Error;
use crate::export::plot::{LoadCurves, Plot, Sweep};
use crate::kinematics::{CoordinateId, MuscleId};
use crate::loads::Weight;
use crate::scene::Part;
use crate::sequence::{Script, play};
use crate::what_if::Change;

#[derive(Clone, Copy, PartialEq)]
pub enum PlotKind {
    Sweep,
    Loads,
}

#[derive(Default)]
pub struct Plots {
    /// `None` while they are closed.
    pub kind: Option<PlotKind>,
    /// The coordinate to sweep. With none, it follows the selection.
    pub chosen: Option<String>,
    pub plot: Option<Result<Plot, Error>>,
    /// Where the figure is now, along the plot's axis.
    pub now: f64,
    pub sweep: Option<(CoordinateId, Sweep)>,
    /// With what they were asked for. They are `None` until their job is done.
    curves: Option<(Motion, Option<LoadCurves>)>,
}

/// All that the loads of a motion depend on.
#[derive(Clone, PartialEq)]
struct Motion {
    sequence_index: usize,
    sequence_revision: u64,
    weights: Vec<Weight>,
    changes: Vec<Change>,
}

impl Studio {
    pub(super) fn update_plot(&mut self) {
        let only = self.presentation.muscles(self.model());
        self.plots.sweep = None;
        self.plots.plot = match self.plots.kind {
            None => None,
            Some(PlotKind::Sweep) => Some(self.sweep_plot(&only)),
            Some(PlotKind::Loads) => self.load_plot(&only),
        };
    }

    fn sweep_plot(&mut self, only: &[MuscleId]) -> Result<Plot, Error> {
        let id = self.swept_coordinate(only).ok_or_else(|| Error::new("no muscle crosses a joint", "add one"))?;
        let values = Sweep::values(self.model(), id, [None; 2], None)?;
        let sweep = Sweep::new(self.pose(), id, values, only, self.what_if())?;
        self.plots.now = self.pose().coordinate(id);
        Ok(self.plots.sweep.insert((id, sweep)).1.plot())
    }

    /// The chosen one, or else the one about which the muscle of most interest has its longest moment arm.
    fn swept_coordinate(&self, only: &[MuscleId]) -> Option<CoordinateId> {
        let model = self.model();
        if let Some(id) = self.plots.chosen.as_ref().and_then(|name| model.coordinate(name).ok()) {
            return Some(id);
        }
        let changed = self.what_if().and_then(|what_if| what_if.changed.first());
        let is_of_interest = |muscle: MuscleId, id: CoordinateId| match self.selected {
            Some(Part::Muscle(selected)) => muscle == selected,
            Some(Part::Bone(bone)) => model.skeleton.joint_of(id).bone == bone,
            _ => changed.or(only.first()).is_none_or(|own| *own == muscle),
        };
        let mut arms = model.pose(&mut model.state()).moment_arms();
        arms.retain(|&(_, id, _)| !model.skeleton.coordinates[id.0].is_locked());
        let interest = |&(muscle, id, arm): &(MuscleId, CoordinateId, f64)| {
            arm.abs() + 1e9 * f64::from(is_of_interest(muscle, id))
        };
        arms.into_iter().max_by(|a, b| interest(a).total_cmp(&interest(b))).map(|(_, id, _)| id)
    }

    /// `None` while its job runs.
    fn load_plot(&mut self, only: &[MuscleId]) -> Option<Result<Plot, Error>> {
        let Some(sequence) = self.playhead.sequence().cloned() else {
            return Some(Err(Error::new("no sequence is playing", "choose one, to plot its loads over time")));
        };
        self.plots.now = sequence.start_time() + self.playhead.shown_time();
        let motion = Motion {
            sequence_index: self.playhead.index(),
            sequence_revision: self.sequence_revision,
            weights: self.effort.weights().to_vec(),
            changes: self.changes().to_vec(),
        };
        if let Some((_, curves)) = self.plots.curves.as_ref().filter(|(own, _)| *own == motion) {
            let selected = self.selected.filter(|_| only.is_empty() && self.what_if().is_none());
            let muscles = if let Some(Part::Muscle(id)) = selected { &[id] } else { only };
            return Some(curves.as_ref()?.plot(self.model(), sequence.name(), muscles));
        }
        self.plots.curves = Some((motion.clone(), None));
        let (model, what_if) = (self.model().clone(), self.what_if_for_job());
        let options = self.effort.options().for_sequence(motion.sequence_index);
        self.start_job(
            (Purpose::Plot, "Working out the loads".to_owned()),
            move |progress| {
                let sequence = Some(&sequence);
                let script = Script { model: &model, sequence, posing: &|time, state| play(sequence, time, state) };
                LoadCurves::of_motion(&script, &options, what_if, progress)
            },
            move |studio, curves| studio.plots.curves = Some((motion, Some(curves))),
        );
        None
    }

    /// Choosing one again starts a job anew that failed or was cancelled.
    pub fn show_plot(&mut self, kind: Option<PlotKind>) {
        self.plots.kind = kind;
        self.plots.curves.take_if(|(_, curves)| curves.is_none());
    }
}
