//! The times at which a motion is sampled.

use crate::diagnostic::Error;
use crate::spec::LARGEST_NUMBER;

/// Two days at 60 frames a second.
const MAX_FRAMES: f64 = 1e7;

/// From time 0 to the end inclusive. The last step is shorter if the end falls between two frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frames {
    duration: f64,
    rate: f64,
    steps: usize,
}

impl Frames {
    pub fn new(duration: f64, rate: f64) -> Result<Frames, Error> {
        if !(rate > 0.0 && rate <= LARGEST_NUMBER) {
            return Err(Error::new(format!("{rate} is no frame rate"), "give a number above 0, and at most 1e9"));
        }
        // 0.1 s at 30 frames a second comes to a hair over 3 steps.
        let steps = (duration * rate * (1.0 - 1e-12)).ceil();
        if steps > MAX_FRAMES {
            let message = format!("{duration} s at {rate} frames a second is over the limit of {MAX_FRAMES} frames");
            return Err(Error::past_limit(message, "lower --fps, or shorten the sequence"));
        }
        Ok(Frames { duration, rate, steps: steps as usize })
    }

    /// As many frames, for a format with one frame time.
    pub fn evenly_spaced(self) -> Frames {
        if self.steps > 0 { Frames { rate: self.steps as f64 / self.duration, ..self } } else { self }
    }

    pub fn step(self) -> f64 {
        self.rate.recip()
    }

    pub fn times(self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.steps + 1).map(move |step| if step == self.steps { self.duration } else { step as f64 / self.rate })
    }
}
