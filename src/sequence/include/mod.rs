//! A sequence's `[[include]]` tables: other motions, one after another, trimmed, sped up and cross-faded.
//!
//! Each plays exactly as it does alone, but carries on from where the last one left the figure. That placing, and the
//! fades, are worked out once, so the whole stays a pure function of time.

mod joining;
mod loading;

use super::Sequence;
use super::animation::Animation;
use super::blend::mix;
use crate::contraction::{Inputs, Override};
use crate::diagnostic::Span;
use crate::geometry::GroundPose;
pub(super) use joining::join_plays;
pub(super) use loading::load_plays;

/// One play of an included motion.
#[derive(Clone)]
pub(super) struct Play {
    sequence: Sequence,
    span: Span,
    /// When it starts, and for how long it plays and fades in.
    at: f64,
    length: f64,
    fade: f64,
    /// Its own time at the start, and how fast that runs.
    from: f64,
    speed: f64,
    /// The poses of its fade, evenly spaced.
    fading: Vec<Inputs>,
}

/// In the order of their starts.
#[derive(Clone, Default)]
pub(super) struct Included(Vec<Play>);

impl Play {
    pub fn end(&self) -> f64 {
        self.at + self.length
    }

    /// It holds its first pose before it starts, and its last after it ends.
    fn own_time(&self, time: f64) -> f64 {
        self.from + self.speed * (time - self.at).clamp(0.0, self.length)
    }

    /// Less its [`Play::root_pose`].
    fn sample(&self, time: f64, inputs: &mut Inputs) {
        let animation = &self.sequence.animation;
        animation.sample_without_heading(self.own_time(time), false, inputs);
        for slide in animation.roots.first().into_iter().flat_map(|tracks| &tracks.root.slides) {
            inputs.overrides[slide.coordinate.0] = Override::NONE;
        }
    }

    /// The shift and the heading of the first free root.
    fn root_pose(&self, time: f64) -> GroundPose {
        let Animation { clock, roots, .. } = &*self.sequence.animation;
        roots
            .first()
            .map_or_else(GroundPose::default, |root| root.pose(clock, clock.bounded(self.own_time(time)), false))
    }
}

impl Included {
    /// Replaces `inputs`.
    pub fn sample(&self, time: f64, inputs: &mut Inputs) {
        let Some(play) = self.0.get(self.0.partition_point(|play| play.at <= time).saturating_sub(1)) else {
            return inputs.relax();
        };
        let place = (time - play.at).max(0.0) / play.fade * (play.fading.len() as f64 - 1.0);
        let Some([from, to]) = play.fading.get(place as usize..).and_then(<[_]>::first_chunk) else {
            return play.sample(time, inputs);
        };
        for ((own, from), to) in inputs.contractions.iter_mut().zip(&from.contractions).zip(&to.contractions) {
            *own = from + (to - from) * place.fract();
        }
        for ((own, from), to) in inputs.overrides.iter_mut().zip(&from.overrides).zip(&to.overrides) {
            // A rotation that passes half a turn jumps to its other value.
            *own = if (to.value - from.value).abs() > 3.0 { *from } else { mix(*from, *to, place.fract()) };
        }
    }
}
