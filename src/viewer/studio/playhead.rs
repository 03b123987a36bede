//! Which sequence plays, and where in it.

use crate::sequence::Sequence;

/// One step of the comma and full stop keys, in seconds.
const FRAME: f64 = 1.0 / 30.0;
pub const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0];

pub struct Playhead {
    /// One past the last sequence is the rest pose, for playing by keys alone.
    pub index: usize,
    /// Seconds. It runs on through a loop's cycles, so that a walk goes somewhere.
    pub time: f64,
    pub is_playing: bool,
    pub speed: f64,
}

impl Default for Playhead {
    fn default() -> Self {
        Playhead { index: 0, time: 0.0, is_playing: true, speed: 1.0 }
    }
}

impl Playhead {
    /// Returns whether it moved.
    pub fn advance(&mut self, sequence: Option<&Sequence>, seconds: f64) -> bool {
        let Some(sequence) = sequence.filter(|_| self.is_playing) else { return false };
        let before = self.time;
        self.seek(sequence, self.time + seconds * self.speed);
        self.time != before
    }

    pub fn seek(&mut self, sequence: &Sequence, time: f64) {
        let runs_on = sequence.is_looping() && sequence.duration() > 0.0;
        self.time = match runs_on {
            true if time < 0.0 => time.rem_euclid(sequence.duration()),
            true => time,
            false => time.clamp(0.0, sequence.duration()),
        };
    }

    /// The time within the current cycle.
    pub fn shown_time(&self, sequence: &Sequence) -> f64 {
        let duration = sequence.duration();
        if sequence.is_looping() && self.time > duration && duration > 0.0 {
            self.time % duration
        } else {
            self.time.min(duration)
        }
    }

    /// Whether it is paused, or waiting at the end of a sequence that does not loop.
    pub fn is_still(&self, sequence: &Sequence) -> bool {
        !self.is_playing || (!sequence.is_looping() && self.time >= sequence.duration())
    }

    /// A sequence that has ended starts again.
    pub fn toggle(&mut self, sequence: &Sequence) {
        self.is_playing = self.is_still(sequence);
        if self.is_playing && !sequence.is_looping() && self.time >= sequence.duration() {
            self.time = 0.0;
        }
    }

    pub fn step(&mut self, sequence: &Sequence, frames: f64) {
        self.is_playing = false;
        self.seek(sequence, self.time + frames * FRAME);
    }

    pub fn choose(&mut self, index: usize) {
        (self.index, self.time) = (index, 0.0);
    }

    pub fn change_speed(&mut self, steps: isize) {
        let current = SPEEDS.partition_point(|&speed| speed < self.speed);
        self.speed = SPEEDS[current.saturating_add_signed(steps).min(SPEEDS.len() - 1)];
    }
}
