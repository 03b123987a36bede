//! From the time as played to the time as written, through loops and repeats.

use crate::geometry::clamp_non_negative;

/// Thirty years: a time past this is a mistake, and a walk's travel must stay finite.
const LATEST: f64 = 1e9;

#[derive(Clone, Debug)]
pub(super) struct Clock {
    /// The duration with nothing repeated.
    pub written: f64,
    pub is_looping: bool,
    /// In order, and not overlapping.
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Repeat {
    pub from: f64,
    pub to: f64,
    /// Plays after the first.
    pub extra: f64,
}

impl Clock {
    pub fn duration(&self) -> f64 {
        self.written + self.repeats.iter().map(|repeat| repeat.extra * (repeat.to - repeat.from)).sum::<f64>()
    }

    /// Never negative or NaN, and past the end only in a loop.
    pub fn bounded(&self, time: f64) -> f64 {
        let latest = if self.is_looping && self.written > 0.0 { LATEST } else { self.duration() };
        clamp_non_negative(time, latest)
    }

    /// The number of whole cycles before `time`, and the time within the next.
    pub fn cycles(&self, time: f64) -> (f64, f64) {
        let duration = self.duration();
        if time <= duration {
            return (0.0, time);
        }
        // A seam belongs to the cycle that ends there, so that an export can show a loop's end.
        let cycles = (time / duration).ceil() - 1.0;
        (cycles, (time - cycles * duration).clamp(0.0, duration))
    }

    /// From the time within a cycle to the written time. `on_repeat` hears of each repeat in turn, and how often it
    /// has jumped back so far.
    pub fn undo_repeats(&self, mut time: f64, mut on_repeat: impl FnMut(&Repeat, f64)) -> f64 {
        for repeat in &self.repeats {
            let length = repeat.to - repeat.from;
            let count = ((time - repeat.from) / length).floor().clamp(0.0, repeat.extra);
            time -= count * length;
            on_repeat(repeat, count);
        }
        time
    }

    pub fn written_time(&self, time: f64) -> f64 {
        self.undo_repeats(self.cycles(time).1, |_, _| {})
    }

    /// When a written time first plays.
    pub fn played_time(&self, written: f64) -> f64 {
        let passed = self.repeats.iter().filter(|repeat| repeat.to <= written);
        written + passed.map(|repeat| repeat.extra * (repeat.to - repeat.from)).sum::<f64>()
    }

    /// The written time for something that runs `delay` seconds late.
    pub fn delayed(&self, time: f64, delay: f64) -> f64 {
        if time < delay { time - delay + self.written } else { time - delay }
    }
}
