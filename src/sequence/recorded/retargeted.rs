//! A character's clip, or a sequence for another human, as a motion of this model.

use std::path::Path;
use std::sync::Arc;

use super::{ClipFacts, RecordedMotion};
use crate::character::human::Rig;
use crate::character::{Character, Clip};
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::files::Files;
use crate::geometry::Frame;
use crate::kinematics::CoordinateId;
use crate::model::Model;
use crate::retarget::{BoneMap, Retargeted, SourceMotion, most_frames, retarget};
use crate::sequence::{ClipOptions, Sequence};

/// Frames a second at which a motion with no frames of its own is retargeted.
const RATE: f64 = 60.0;
/// Capture at a higher rate is thinned to this.
const HIGHEST_RATE: f64 = 125.0;
/// Radians, or parts of the rig's reach. A clip that ends this near its start is a loop.
const SEAM: f64 = 2e-3;
/// Radians that a joint turns in the first step from a T pose: more than this, and five times as far as in the next.
const JUMP: f64 = 0.3;

/// Evenly from `start` to `end`, and no more than a frame past a limit.
fn even_times(start: f64, end: f64, step: f64, most: usize) -> Vec<f64> {
    let steps = ((end - start) / step - 1e-6).ceil().clamp(0.0, most as f64);
    (0..=steps as usize).map(|index| start + (end - start) * index as f64 / steps.max(1.0)).collect()
}

fn largest_turn(from: &[Frame], to: &[Frame]) -> f64 {
    from.iter().zip(to).map(|(from, to)| from.rotation.angle_to(&to.rotation)).fold(0.0, f64::max)
}

/// Whether a clip ends in the pose and the place that it starts in. A capture, which has frames, is never a loop.
fn is_a_loop(clip: &Clip, rig: &Rig, frames_at: impl Fn(f64) -> Vec<Frame>) -> bool {
    let [first, last] = [0.0, clip.duration].map(frames_at);
    let reach = rig.joints.iter().map(|joint| joint.reach).fold(0.0, f64::max);
    let mut ends = rig.joints.iter().zip(first.iter().zip(&last));
    let comes_back = ends.all(|(joint, (a, b))| (a * joint.start - b * joint.start).norm() <= SEAM * reach);
    clip.frame_time.is_none() && clip.duration > 0.0 && comes_back && largest_turn(&first, &last) < SEAM
}

/// 0, or the time of a capture's second frame if its first is a T pose.
fn start_time(clip: &Clip, frames_at: impl Fn(f64) -> Vec<Frame>) -> f64 {
    let Some(frame_time) = clip.frame_time else { return 0.0 };
    let [first, second, third] = [0.0, frame_time, 2.0 * frame_time].map(frames_at);
    let jumps = largest_turn(&first, &second) > JUMP.max(5.0 * largest_turn(&second, &third));
    if clip.duration > 3.0 * frame_time && jumps { frame_time } else { 0.0 }
}

impl RecordedMotion {
    /// The first of a file's clips that the options choose.
    pub(super) fn of_file(
        path: &Path,
        model: &Model,
        options: &ClipOptions,
        files: &mut Files,
    ) -> Result<RecordedMotion, Error> {
        let (character, map) = (Character::read(path, files)?, options.read_map(files)?);
        let clips = options.choose(&character);
        let mut motion = RecordedMotion::of_clip(
            &character,
            clips.first().ok_or_else(|| options.missing(&[&character]))?,
            model,
            map.as_ref(),
        )?;
        if clips.len() > 1 {
            let message = format!(
                "{} has {} clips, and only the first, `{}`, is used",
                character.source.name,
                clips.len(),
                clips[0].name
            );
            motion.warnings.push(Diagnostic::warning(message, "choose one by its name, with --clip or the key `clip`"));
        }
        Ok(motion)
    }

    pub(crate) fn of_clip(
        character: &Character,
        clip: &Clip,
        model: &Model,
        map: Option<&BoneMap>,
    ) -> Result<RecordedMotion, Error> {
        let own_export = map.is_none().then(|| character.as_export_of(&model.skeleton, clip)).flatten();
        let bound = own_export.as_ref().unwrap_or(character);
        let (rig, player) = (Rig::of_character(bound), bound.player(clip));
        let frames_at = |time: f64| player.frames(time);
        let is_looping = is_a_loop(clip, &rig, frames_at);
        let start = start_time(clip, frames_at);
        let step = clip.frame_time.map_or(RATE.recip(), |own| own * (HIGHEST_RATE * own).recip().ceil());
        let name = match character.clips.len() {
            1 => character.source.name.clone(),
            _ => format!("the clip `{}` of {}", clip.name, character.source.name),
        };
        let source = SourceMotion {
            name: &name,
            key_times: clip.key_times(),
            even_times: even_times(start, clip.duration, step, most_frames(&rig, &model.skeleton)),
            frames_at: &|time| {
                let wraps = is_looping && !(0.0..=clip.duration).contains(&time);
                frames_at(if wraps { time.rem_euclid(clip.duration) } else { time })
            },
            rig,
            is_looping,
        };
        let mut motion =
            RecordedMotion::of_rows(character.source.clone(), retarget(&source, &model.skeleton, map)?, model);
        let scaled = source
            .key_times
            .iter()
            .step_by(source.key_times.len().div_ceil(50))
            .find_map(|&time| player.scaled_joint(time));
        motion.warnings.extend(scaled.filter(|_| motion.clip.matching.is_empty()).map(|joint| {
            let message = format!(
                "{name} scales the joint `{}`: the joints keep their places, but the skin is not scaled",
                joint.name
            );
            Diagnostic::warning(message, "bones are rigid here; remove the keys of scale if the skin looks wrong")
        }));
        let has_frames = clip.frame_time.is_some() || !motion.clip.matching.is_empty();
        motion.clip = ClipFacts {
            name: Some(clip.name.clone()),
            is_looping,
            has_frames: has_frames && !is_looping,
            ..motion.clip
        };
        Ok(motion)
    }

    /// With a track for each coordinate that can move, and for each locked one that does all the same.
    fn of_rows(
        source: Arc<Source>,
        Retargeted { times, rows, matching, warnings }: Retargeted,
        model: &Model,
    ) -> RecordedMotion {
        let coordinates = &model.skeleton.coordinates;
        let has_moved = |index: usize| rows.iter().any(|row| (row[index] - coordinates[index].rest).abs() > 1e-6);
        let is_played = |&index: &usize| {
            let own = &coordinates[index];
            own.follows.is_none()
                && (!own.is_locked()
                    || own.ball.map_or(has_moved(index), |first| (first.0..first.0 + 3).any(has_moved)))
        };
        let tracks = (0..coordinates.len())
            .filter(is_played)
            .map(|index| (CoordinateId(index), rows.iter().map(|row| row[index]).collect()));
        let (tracks, contractions) = (tracks.collect(), Vec::new());
        let clip = ClipFacts { name: Some(String::new()), matching: matching.into(), ..ClipFacts::default() };
        RecordedMotion { source, start_time: 0.0, times, tracks, contractions, activations: None, warnings, clip }
    }
}

impl Sequence {
    /// From the model that it was compiled for to another. Muscles of the same name keep their contractions.
    pub(in crate::sequence) fn retargeted(
        &self,
        source: &Arc<Source>,
        own: &Model,
        model: &Model,
        map: Option<&BoneMap>,
    ) -> Result<RecordedMotion, Error> {
        let (rig, duration, is_looping) =
            (Rig::of_skeleton(&own.skeleton), self.duration(), self.is_looping() && self.duration() > 0.0);
        let frames_at = |time: f64| {
            // A loop has no past, so an earlier time is a later one moved back by whole cycles.
            let cycles = if is_looping { (-time / duration).ceil().max(0.0) } else { 0.0 };
            let mut state = own.state();
            self.apply(time + cycles * duration, &mut state);
            own.pose_bones(&mut state);
            state.kinematics.frames.iter().map(|frame| self.cycle_frame(-cycles) * frame).collect()
        };
        let times = even_times(0.0, duration, RATE.recip(), most_frames(&rig, &model.skeleton));
        let motion = SourceMotion {
            name: &source.name,
            rig,
            key_times: times.clone(),
            even_times: times,
            frames_at: &frames_at,
            is_looping,
        };
        let mut motion = RecordedMotion::of_rows(source.clone(), retarget(&motion, &model.skeleton, map)?, model);

        let shared: Vec<_> =
            own.muscles().filter_map(|(id, name)| Some((id, model.controls.muscle_named(name)?))).collect();
        let (mut state, mut columns) = (own.state(), vec![Vec::new(); shared.len()]);
        for &time in &motion.times {
            self.apply(time, &mut state);
            shared.iter().zip(&mut columns).for_each(|((id, _), column)| column.push(state.contraction(*id)));
        }
        motion.contractions = shared
            .iter()
            .map(|&(_, id)| id)
            .zip(columns)
            .filter(|(_, column)| column.iter().any(|&level| level > 0.0))
            .collect();
        motion.warnings.extend(self.warnings().iter().cloned());
        motion.clip = ClipFacts { name: Some(self.name().to_owned()), is_looping, ..motion.clip };
        Ok(motion)
    }
}
