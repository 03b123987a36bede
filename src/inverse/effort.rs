//! A muscle's effort: how far along its travel it is, from 0 to 1.
//!
//! An angle hangs infinitely steeply on the contraction at a straight limb and at the end of the travel.
//! It is linear in the effort, so that is what the search varies.

use crate::model::{Leg, Muscle};

/// One muscle's travel, with an equal range of effort for each piece.
pub(super) struct Stroke<'a> {
    muscle: &'a Muscle,
    /// Those that a full contraction enters.
    legs: &'a [Leg],
    /// How far it gets along the last of them.
    last_progress: f64,
    /// The contraction that ends its travel. Any more only adds force.
    spent: f64,
}

/// A stroke at one effort. Slopes are per unit of effort.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub contraction: f64,
    pub contraction_slope: f64,
    leg: Option<&'a Leg>,
    progress: f64,
    progress_slope: f64,
}

impl<'a> Stroke<'a> {
    pub fn new(muscle: &'a Muscle) -> Self {
        let (travel, shortest) = (&muscle.travel, muscle.rest_length - muscle.travel.full_shortening);
        let reaching = travel.legs.iter().position(|leg| travel.full_shortening <= muscle.rest_length - leg.end_length);
        let (count, last_progress, spent) = match (reaching, travel.legs.last()) {
            (_, None) => (0, 0.0, 0.0),
            _ if travel.full_shortening <= 0.0 => (0, 0.0, 0.0),
            (Some(last), _) if travel.full_shortening == muscle.rest_length - travel.legs[last].end_length => {
                (last + 1, 1.0, 1.0)
            }
            (Some(last), _) => (last + 1, travel.legs[last].rule.progress(shortest), 1.0),
            (None, Some(last)) => {
                (travel.legs.len(), 1.0, (muscle.rest_length - last.end_length) / travel.full_shortening)
            }
        };
        Stroke { muscle, legs: &travel.legs[..count], last_progress, spent }
    }

    pub fn at(&self, effort: f64) -> Place<'a> {
        let pieces = self.legs.len() + usize::from(self.spent < 1.0);
        let piece = ((effort * pieces as f64) as usize).min(pieces - 1);
        let (part, pieces) = (effort * pieces as f64 - piece as f64, pieces as f64);
        let Some(leg) = self.legs.get(piece) else {
            let (contraction, contraction_slope) =
                (self.spent + (1.0 - self.spent) * part, (1.0 - self.spent) * pieces);
            return Place { contraction, contraction_slope, leg: self.legs.last(), progress: 1.0, progress_slope: 0.0 };
        };
        let extent = if piece + 1 == self.legs.len() { self.last_progress } else { 1.0 };
        let ((length, slope), full) = (leg.rule.length(part * extent), self.muscle.travel.full_shortening);
        Place {
            contraction: if effort == 0.0 || effort == 1.0 {
                effort
            } else {
                ((self.muscle.rest_length - length) / full).clamp(0.0, 1.0)
            },
            contraction_slope: -slope * extent * pieces / full,
            leg: Some(leg),
            progress: part * extent,
            progress_slope: extent * pieces,
        }
    }

    pub fn effort(&self, contraction: f64) -> f64 {
        if contraction == 0.0 || contraction == 1.0 {
            return contraction;
        }
        let halve = |[low, high]: [f64; 2], _| {
            let middle = 0.5 * (low + high);
            if self.at(middle).contraction < contraction { [middle, high] } else { [low, middle] }
        };
        (0..40).fold([0.0, 1.0], halve)[1]
    }
}

impl Place<'_> {
    /// The offset that the muscle alone gives the coordinate of this pull, and its slope.
    pub fn offset(&self, pull: usize) -> (f64, f64) {
        let [from, to] = self.leg.map_or([0.0; 2], |leg| leg.offsets[pull]);
        (from + (to - from) * self.progress, (to - from) * self.progress_slope)
    }
}
