//! The flags that give a body weight, in `view`, `pose`, `render` and `export`.

use clap::Args;

use super::posing::Posing;
use super::terminal;
use super::values::number;
use crate::dynamics::Start;
use crate::sequence::Script;
use crate::{Diagnostic, Dynamics, DynamicsMode, DynamicsOptions, Error, LoadOptions, Model, Sequence};

/// Seconds to simulate where there is no sequence to say: enough to fall and to come to rest.
const USUAL_DURATION: f64 = 3.0;

#[derive(Debug, Args)]
#[command(next_help_heading = "Dynamics")]
pub(super) struct Physics {
    /// Give the body weight, and say what its muscles do
    #[arg(long, value_enum, value_name = "MODE", ignore_case = true)]
    pub dynamics: Option<DynamicsMode>,
    /// The length of one step, at most 0.02 [default: 1/240]
    #[arg(long, value_name = "SECONDS", value_parser = fraction, allow_negative_numbers = true)]
    step: Option<f64>,
    /// In tracking, let an outside force of up to this share of body weight help; 0 turns it off [default: 0.3]
    #[arg(long, value_name = "SHARE", value_parser = number, allow_negative_numbers = true)]
    assist: Option<f64>,
}

impl Physics {
    /// The flag's mode, or else the one that the sequence starts in.
    pub fn mode(&self, sequence: Option<&Sequence>) -> Option<DynamicsMode> {
        self.dynamics.or(sequence.and_then(Sequence::starting_mode))
    }

    /// With the weights of `loading`.
    pub fn settings(&self, mode: DynamicsMode, loading: &LoadOptions) -> DynamicsOptions {
        let usual = DynamicsOptions::new(mode);
        let (step, assist) = (self.step.unwrap_or(usual.step), self.assist.unwrap_or(usual.assist));
        DynamicsOptions { step, assist, loading: loading.clone(), ..usual }
    }

    /// `None` where nothing asks for dynamics.
    pub fn options(
        &self,
        sequence: Option<&Sequence>,
        loading: &LoadOptions,
    ) -> Result<Option<DynamicsOptions>, Error> {
        let Some(mode) = self.mode(sequence) else {
            if self.step.or(self.assist).is_some() {
                return Err(Error::new("--step and --assist mean nothing by themselves", "add --dynamics tracking"));
            }
            if let Some(sequence) = sequence.filter(|own| own.needs_dynamics()) {
                let message = format!("`{}` has `push` or `dynamics` steps, and plays without them", sequence.name());
                let help = "add --dynamics tracking, or give it a step at time 0 with dynamics = \"tracking\"";
                terminal::report(&[Diagnostic::warning(message, help)]);
            }
            return Ok(None);
        };
        if loading.forces.is_some() || sequence.is_some_and(|own| own.activations().is_some()) {
            let message = "dynamics finds its own forces and activations, and leaves the recorded ones aside";
            terminal::report(&[Diagnostic::warning(message, "leave out --dynamics to see those")]);
        }
        Ok(Some(self.settings(mode, loading)))
    }
}

/// Seconds to simulate, where no flag says.
pub(super) fn usual_duration(sequence: Option<&Sequence>) -> f64 {
    sequence.map(Sequence::duration).filter(|&seconds| seconds > 0.0).unwrap_or(USUAL_DURATION)
}

/// Runs for so many `seconds`, and says how tracking went. Each `--coordinate` of `posing` is a starting value.
pub(super) fn simulate(
    model: &Model,
    sequence: Option<&Sequence>,
    posing: &Posing,
    options: &DynamicsOptions,
    seconds: f64,
) -> Result<(Dynamics, Sequence), Error> {
    let start = Start { time: 0.0, coordinates: posing.set_coordinates(model)? };
    let mut scripted = posing.clone();
    scripted.changes.coordinate.clear();
    let fill = scripted.prepare(model, sequence)?;
    let script = Script { model, sequence, posing: &fill };
    terminal::report(&model.mechanics.warnings);
    let mut body = Dynamics::starting(&script, &start, options)?;
    let recorded = body.record_under(&script, seconds, &terminal::progress())?;
    let report = body.report();
    terminal::report(report.warning(model).as_slice());
    report.summary(model).iter().for_each(|line| terminal::note(line));
    Ok((body, recorded))
}

/// Such as 0.002 or 1/240.
fn fraction(text: &str) -> Result<f64, String> {
    text.split_once('/').map_or_else(|| number(text), |(above, below)| Ok(number(above)? / number(below)?))
}
