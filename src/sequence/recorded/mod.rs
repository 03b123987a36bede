//! A recording's values, matched to a model's coordinates.

mod activations;
mod columns;
mod looping;
mod retargeted;
mod short_way;
mod simulated;
mod units;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::Sequence;
use super::animation::{Animation, CoordinateTrack, MuscleTrack, Signal};
use super::clips::ClipOptions;
use super::clock::Clock;
use crate::character::is_character;
use crate::diagnostic::{Diagnostic, Error, Report, Source, Span};
use crate::files::Files;
use crate::geometry::Curve;
use crate::kinematics::{Coordinate, CoordinateId, MuscleId, Skeleton};
use crate::model::Model;
use crate::spec::recording::Recording;
use crate::spec::text::rounded;
pub(crate) use activations::Activations;
use columns::{Columns, Matched};
pub(crate) use simulated::Simulated;
use units::Units;

/// Radians or metres. Recordings stray past a limit by this much from noise alone.
const NOISE: f64 = 2e-3;

/// Recorded joint angles from a `.mot`, `.sto` or `.csv` file, or a clip from a glTF or a BVH file, matched to one
/// model.
///
/// [`Sequence::load`] plays such a file directly. Read it as this to [`Fit`](crate::Fit) contractions to it.
#[derive(Clone)]
pub struct RecordedMotion {
    pub(crate) source: Arc<Source>,
    /// The first row's time, on the file's own clock.
    start_time: f64,
    /// Seconds from that row.
    pub(crate) times: Vec<f64>,
    /// Radians or metres, with one for each time.
    pub(crate) tracks: Vec<(CoordinateId, Vec<f64>)>,
    /// From the columns named `MUSCLE.contraction`.
    pub(crate) contractions: Vec<(MuscleId, Vec<f64>)>,
    /// From the columns named after muscles or groups.
    activations: Option<Arc<Activations>>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) clip: ClipFacts,
}

/// What a motion knows if it was retargeted or copied from a clip.
#[derive(Clone, Default)]
pub(crate) struct ClipFacts {
    pub name: Option<String>,
    pub is_looping: bool,
    /// Whether its rows are frames of a recording, and not just samples of curves.
    pub has_frames: bool,
    pub matching: Arc<[[String; 2]]>,
}

impl RecordedMotion {
    /// Reads a recording, and matches its columns to the model's coordinates by name. A clip of another rig is retargeted.
    pub fn read(path: impl AsRef<Path>, model: &Model, files: &mut Files) -> Result<RecordedMotion, Error> {
        RecordedMotion::read_with(path, model, &ClipOptions::new(), files)
    }

    /// As [`RecordedMotion::read`], with a choice of the clip and of its matching.
    pub fn read_with(
        path: impl AsRef<Path>,
        model: &Model,
        options: &ClipOptions,
        files: &mut Files,
    ) -> Result<RecordedMotion, Error> {
        if is_character(path.as_ref()) {
            return RecordedMotion::of_file(path.as_ref(), model, options, files);
        }
        if options.clip.is_some() {
            return Err(options.missing(&[]));
        }
        let motion = RecordedMotion::new(&Recording::read(path.as_ref(), files)?, model)?;
        if motion.only_activations().is_some() {
            let message =
                format!("no column of {} matches a coordinate: they are named after muscles", motion.source.name);
            return Err(Error::new(message, "give a table of joint angles"));
        }
        Ok(motion)
    }

    pub(crate) fn new(recording: &Recording, model: &Model) -> Result<RecordedMotion, Error> {
        let mut report = Report::new(recording.source.clone());
        let Columns { coordinates: matched, followers, contractions, activations } =
            columns::match_columns(recording, model, &mut report);
        let units = Units::of(recording, &matched, model, &mut report);
        let mut tracks = Vec::new();
        for (id, values, span) in matched {
            let coordinate = &model.skeleton.coordinates[id.0];
            let values: Vec<f64> = values.iter().map(|&value| units.to_model(coordinate, value)).collect();
            warn_if_out_of_range(coordinate, &values, span, &mut report);
            tracks.push((id, values));
        }
        warn_of_disagreeing_followers(&followers, &tracks, units, &model.skeleton, &mut report);
        let mut warnings = [recording.warnings.clone(), report.finish()?].concat();
        let activations = match (activations.is_empty(), tracks.is_empty() && contractions.is_empty()) {
            (true, _) => None,
            (false, true) => Some(Activations::of_columns(recording, recording.columns.iter(), model)?),
            // Beside a motion, such columns may hold anything, and the motion must still play.
            (false, false) => {
                let columns = activations.iter().map(|&index| &recording.columns[index]);
                let left_out = |error: Error| warnings.push(error.diagnostics()[0].as_warning());
                Activations::of_columns(recording, columns, model).map_err(left_out).ok()
            }
        };
        warnings.extend(activations.iter().flat_map(|own| own.warnings.clone()));
        Ok(RecordedMotion {
            source: recording.source.clone(),
            start_time: recording.times[0],
            activations: activations.map(Arc::new),
            times: recording.times.iter().map(|time| rounded(time - recording.times[0], 9)).collect(),
            tracks,
            contractions,
            warnings,
            clip: ClipFacts::default(),
        })
    }

    /// Seconds from its first row to its last.
    pub fn duration(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// Those that it has a column for.
    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = CoordinateId> {
        self.tracks.iter().map(|&(id, _)| id)
    }

    /// Warnings from loading, such as a column that matches nothing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A sequence that sets its coordinates outright, and plays any contractions that it has.
    pub fn to_sequence(&self, model: &Model) -> Sequence {
        let clock = Clock { written: self.duration(), is_looping: self.clip.is_looping, repeats: Vec::new() };
        let mut animation = Animation::new(clock, &model.skeleton);
        match self.clip.is_looping && !self.clip.matching.is_empty() {
            true => looping::closed(self, &mut animation, &model.skeleton).add_tracks(animation, model),
            false => self.add_tracks(animation, model),
        }
    }

    fn add_tracks(&self, mut animation: Animation, model: &Model) -> Sequence {
        let mut all_keys: Vec<_> = self.tracks.iter().map(|(_, values)| self.keys(values)).collect();
        for tracks in &animation.roots {
            short_way::add_keys(&tracks.root, self, &mut all_keys);
        }
        for (coordinate, keys) in self.coordinates().zip(all_keys) {
            let track = CoordinateTrack { coordinate, curve: Curve::linear(keys), delay: 0.0 };
            animation.add_coordinate_track(track, &model.skeleton);
        }
        for (muscle, values) in &self.contractions {
            let signal = Signal::Keys(Curve::linear(self.keys(values)));
            animation.muscle_tracks.push(MuscleTrack { members: vec![(*muscle, 1.0)], delay: 0.0, signal });
        }
        let mut sequence = Sequence {
            start_time: self.start_time,
            recorded_times: (self.clip.name.is_none() || self.clip.has_frames).then(|| self.times[..].into()),
            activations: self.activations.clone(),
            needs_smoothing: self.clip.name.is_some(),
            matching: self.clip.matching.clone(),
            ..Sequence::new(&self.source, animation, self.warnings.clone())
        };
        self.clip.name.iter().for_each(|name| sequence.set_name(name));
        sequence
    }

    /// Its activations, if it holds nothing else.
    pub(crate) fn only_activations(&self) -> Option<&Arc<Activations>> {
        self.activations.as_ref().filter(|_| self.tracks.is_empty() && self.contractions.is_empty())
    }

    /// Each value with its time.
    fn keys(&self, values: &[f64]) -> Vec<[f64; 2]> {
        self.times.iter().zip(values).map(|(&time, &value)| [time, value]).collect()
    }

    fn track_of(&self, coordinate: CoordinateId) -> Option<usize> {
        self.coordinates().position(|own| own == coordinate)
    }
}

impl fmt::Debug for RecordedMotion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordedMotion").field("file", &self.source.name).finish_non_exhaustive()
    }
}

fn warn_if_out_of_range(coordinate: &Coordinate, values: &[f64], span: Span, report: &mut Report) {
    let excess = |value: &f64| (coordinate.clamp_override(*value) - value).abs();
    let farthest = values.iter().max_by(|a, b| excess(a).total_cmp(&excess(b)));
    let Some(&stray) = farthest.filter(|value| excess(value) > NOISE) else { return };
    let (name, stray) = (&coordinate.name, coordinate.unit.show(stray));
    let help = match coordinate.is_locked() {
        true => "it is locked; unlock it in the skeleton to play this column".to_owned(),
        false => format!("its range is {}; widen it in the skeleton", coordinate.show_range()),
    };
    report.warn(span, format!("`{name}` reaches {stray}, which is outside its range and is clamped"), help);
}

/// A follower goes with its leader, whatever its own column says.
fn warn_of_disagreeing_followers(
    followers: &[Matched<'_>],
    tracks: &[(CoordinateId, Vec<f64>)],
    units: Units,
    skeleton: &Skeleton,
    report: &mut Report,
) {
    let mut pose: Vec<f64> = skeleton.coordinates.iter().map(|coordinate| coordinate.rest).collect();
    for &(id, written, span) in followers {
        let coordinate = &skeleton.coordinates[id.0];
        let Some(driver) = &coordinate.follows else { continue };
        let leader = driver.coordinate;
        let leader_values = tracks.iter().find(|(own, _)| *own == leader).map(|(_, values)| values);
        let mut largest_gap = 0.0_f64;
        for (row, &value) in written.iter().enumerate() {
            if let Some(values) = leader_values {
                pose[leader.0] = values[row];
            }
            let value = units.to_model(coordinate, value);
            largest_gap = largest_gap.max((driver.value_and_derivative(&pose).0 - value).abs());
        }
        if largest_gap > NOISE {
            let (name, leader, gap) =
                (&coordinate.name, &skeleton.coordinates[leader.0].name, coordinate.unit.show(largest_gap));
            let message = format!("`{name}` follows `{leader}`, so this column is left out; it differs by up to {gap}");
            report.warn(span, message, format!("record `{leader}`, or remove `follows` from the skeleton"));
        }
    }
}
