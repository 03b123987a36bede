//! Simulates a stretch of time, and keeps it as a sequence that everything else can play.

use super::Dynamics;
use crate::diagnostic::Error;
use crate::model::Model;
use crate::sequence::{Script, Sequence, Simulated};

/// Frames that are kept in a second, at least, unless the steps are longer.
const KEPT_RATE: f64 = 120.0;
const LONGEST_RUN: f64 = 600.0;
const MAX_STEPS: f64 = 5e6;
const MAX_NUMBERS: f64 = 1e8;

impl Dynamics {
    /// Steps on for so many `seconds`, at most 600, and returns that motion as a sequence to play or to
    /// [export](crate::Export). It carries the muscles' activations.
    pub fn record(&mut self, model: &Model, seconds: f64) -> Result<Sequence, Error> {
        self.with_script(model, |own, script| own.record_under(script, seconds, &|_, _| {}))
    }

    /// `progress` hears how many steps are done, and of how many.
    pub(crate) fn record_under(
        &mut self,
        script: &Script<'_>,
        seconds: f64,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Sequence, Error> {
        let (model, step, from) = (script.model, self.options.step, self.time());
        let per_frame = model.coordinates().len() + 2 * model.muscles().len();
        let numbers = per_frame as f64 * seconds * 2.0 * KEPT_RATE;
        if !(0.0..=LONGEST_RUN).contains(&seconds) || seconds / step > MAX_STEPS || numbers > MAX_NUMBERS {
            let message = format!(
                "{seconds} s of dynamics is past the limit of {LONGEST_RUN} s, {MAX_STEPS} steps or {MAX_NUMBERS} numbers"
            );
            return Err(Error::past_limit(message, "choose an earlier time, or a longer --step"));
        }
        let whole_steps = (seconds / step + 1e-6).floor() as usize;
        let spacing = ((1.0 + 1e-6) / (KEPT_RATE * step)).floor().max(1.0) as usize;
        let mut frames = Simulated::new(self.loads.ground.iter().map(|own| own.bone).collect());
        #[cfg(feature = "viewer")]
        {
            frames.floor = self.floor();
        }
        for done in 0..whole_steps {
            if done % spacing == 0 {
                self.keep(done as f64 * step, &mut frames);
                progress(done, whole_steps);
            }
            self.step_under(script, step)?;
        }
        let left = seconds - whole_steps as f64 * step;
        if left > 1e-6 * step {
            self.keep(whole_steps as f64 * step, &mut frames);
            self.step_under(script, left)?;
            self.start += left - step;
        }
        self.keep(seconds, &mut frames);
        Ok(frames.into_sequence(model, script.sequence, from))
    }

    fn keep(&self, time: f64, frames: &mut Simulated) {
        let ground = self.loads.ground.iter().map(|own| [own.force, own.point]);
        frames.add(time, &self.shown, &self.loads.activations, ground);
    }
}
