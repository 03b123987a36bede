//! One muscle's steps, each ramping from wherever the one before it had got to.

use std::cmp::Ordering;

use crate::geometry::smoothstep;
use crate::spec::sequence::Ease;

#[derive(Clone, Debug)]
pub(super) struct Ramp {
    pub at: f64,
    pub over: f64,
    pub to: f64,
    pub ease: Ease,
    /// How far it leaves the straight way, at even steps from its start to its end. Empty for not at all.
    pub deviations: Vec<f64>,
}

/// In order of time, each with the value that it starts from.
#[derive(Clone, Debug)]
pub(super) struct Ramps(Vec<(Ramp, f64)>);

impl Ramp {
    /// By time. Ties do not depend on the order of the file: a jump comes before a ramp, and the highest wins.
    pub fn order(&self, other: &Ramp) -> Ordering {
        let rank = |ramp: &Ramp| (ramp.at, ramp.over > 0.0, ramp.to, -ramp.over, ramp.ease);
        rank(self).partial_cmp(&rank(other)).unwrap_or(Ordering::Equal)
    }

    /// From 0 to 1, eased.
    pub fn fraction(&self, time: f64) -> f64 {
        // The slack lets a ramp finish at a duration that was rounded.
        if time >= self.at + self.over - 1e-9 {
            return 1.0;
        }
        let t = (time - self.at) / self.over;
        if self.ease == Ease::Smooth { smoothstep(t) } else { t }
    }

    pub fn value(&self, from: f64, time: f64) -> f64 {
        let eased = self.fraction(time);
        if eased == 1.0 {
            return self.to;
        }
        let place = eased * self.deviations.len().saturating_sub(1) as f64;
        let deviation = self
            .deviations
            .windows(2)
            .nth(place as usize)
            .map_or(0.0, |pair| pair[0] + (pair[1] - pair[0]) * place.fract());
        from + (self.to - from) * eased + deviation
    }
}

impl Ramps {
    pub fn new(mut ramps: Vec<Ramp>) -> Self {
        ramps.sort_by(Ramp::order);
        let mut chained = Ramps(Vec::with_capacity(ramps.len()));
        for ramp in ramps {
            let from = chained.value(ramp.at);
            chained.0.push((ramp, from));
        }
        chained
    }

    pub fn value(&self, time: f64) -> f64 {
        let begun = self.0.partition_point(|(ramp, _)| ramp.at <= time);
        self.0[..begun].last().map_or(0.0, |(ramp, from)| ramp.value(*from, time))
    }
}
