//! A character's clip, or a sequence for another human, as a motion of this model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{RecordedMotion, Sequence};
use crate::character::human::{Human, Rig};
use crate::character::{Character, Clip};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, Source, unknown_name};
use crate::files::Files;
use crate::geometry::Frame;
use crate::kinematics::Bone;
use crate::model::Model;
use crate::retarget::{BoneMap, SourceMotion, most_frames, retarget};

/// Frames a second at which a motion with no frames of its own is retargeted.
const RATE: f64 = 60.0;
/// Capture at a higher rate is thinned to this.
const HIGHEST_RATE: f64 = 125.0;
/// Radians, or parts of the rig's reach. A clip that ends this near its start is a loop.
const SEAM: f64 = 2e-3;
/// Radians that a joint turns in the first step from a T pose: more than this, and five times as far as in the next.
const JUMP: f64 = 0.3;

/// Which clip of a glTF or a BVH file to play, and on which bones.
///
/// ```
/// let options = sinew::ClipOptions::new().clip("Run").map("hero_to_humanoid.toml");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClipOptions {
    pub(crate) clip: Option<String>,
    pub(crate) map: Option<PathBuf>,
}

impl ClipOptions {
    /// Every clip, with its joints matched automatically.
    pub fn new() -> ClipOptions {
        ClipOptions::default()
    }

    /// Only the clip of this name.
    #[must_use]
    pub fn clip(self, name: impl Into<String>) -> ClipOptions {
        ClipOptions { clip: Some(name.into()), ..self }
    }

    /// A TOML file of lines such as `LeftUpLeg = "thigh_l"`, which override the matching.
    #[must_use]
    pub fn map(self, path: impl Into<PathBuf>) -> ClipOptions {
        ClipOptions { map: Some(path.into()), ..self }
    }

    /// Those of a character that are asked for. A name in another letter case will do, if none has it exactly.
    pub(crate) fn choose<'a>(&self, character: &'a Character) -> Vec<&'a Clip> {
        let Some(wanted) = &self.clip else { return character.clips.iter().collect() };
        let is_meant = |clip: &&Clip| {
            [&clip.name, clip.name.rsplit('|').next().unwrap_or_default()]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(wanted))
        };
        character
            .clips
            .iter()
            .find(|clip| clip.name == *wanted)
            .or(character.clips.iter().find(is_meant))
            .into_iter()
            .collect()
    }

    /// For characters that have nothing to [`choose`](ClipOptions::choose).
    pub(crate) fn missing(&self, characters: &[&Character]) -> Error {
        let files = characters.iter().map(|own| own.source.name.as_str()).collect::<Vec<_>>().join(" or ");
        let names: Vec<&str> = characters.iter().flat_map(|own| &own.clips).map(|clip| clip.name.as_str()).collect();
        match &self.clip {
            Some(wanted) if !names.is_empty() => unknown_name(&files, ["clip", "clips"], wanted, names).into(),
            _ if characters.is_empty() => {
                Error::new("there is no glTF or BVH file here to take a clip from", "give one, or leave --clip out")
            }
            _ => Diagnostic::error(
                format!("{files} has no clips"),
                "export it with its animations, or give a BVH file beside it",
            )
            .of_kind(ErrorKind::UnknownName)
            .into(),
        }
    }

    pub(crate) fn read_map(&self, files: &mut Files) -> Result<Option<BoneMap>, Error> {
        self.map.as_deref().map(|path| BoneMap::read(path, files)).transpose()
    }
}

/// Evenly from `start` to `end`, and no more than a frame past a limit.
fn even_times(start: f64, end: f64, step: f64, most: usize) -> Vec<f64> {
    let steps = ((end - start) / step - 1e-6).ceil().clamp(0.0, most as f64);
    (0..=steps as usize).map(|index| start + (end - start) * index as f64 / steps.max(1.0)).collect()
}

fn largest_turn(from: &[Frame], to: &[Frame]) -> f64 {
    from.iter().zip(to).map(|(from, to)| from.rotation.angle_to(&to.rotation)).fold(0.0, f64::max)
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
        let (rig, player) = (Rig::of_character(character), character.player(clip));
        let [first, last] = [0.0, clip.duration].map(|time| player.frames(time));
        let reach = rig.joints.iter().map(|joint| joint.reach).fold(0.0, f64::max);
        let comes_back = rig
            .joints
            .iter()
            .zip(first.iter().zip(&last))
            .all(|(joint, (a, b))| (a * joint.start - b * joint.start).norm() <= SEAM * reach);
        let is_looping =
            clip.frame_time.is_none() && clip.duration > 0.0 && comes_back && largest_turn(&first, &last) < SEAM;

        let step = clip.frame_time.map_or(RATE.recip(), |own| own * (HIGHEST_RATE * own).recip().ceil());
        let starts_with_a_t_pose = clip.frame_time.is_some_and(|own| {
            let [second, third] = [own, 2.0 * own].map(|time| player.frames(time));
            clip.duration > 3.0 * own && largest_turn(&first, &second) > JUMP.max(5.0 * largest_turn(&second, &third))
        });
        let start = clip.frame_time.filter(|_| starts_with_a_t_pose).unwrap_or(0.0);
        let name = match character.clips.len() {
            1 => character.source.name.clone(),
            _ => format!("the clip `{}` of {}", clip.name, character.source.name),
        };
        let source = SourceMotion {
            name: &name,
            key_times: clip.key_times(),
            even_times: even_times(start, clip.duration, step, most_frames(&rig, &model.skeleton)),
            frames_at: &|time| {
                player.frames(if is_looping && !(0.0..=clip.duration).contains(&time) {
                    time.rem_euclid(clip.duration)
                } else {
                    time
                })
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

/// Whether a sequence for the skeleton `own` must be retargeted to play on `model`.
pub(super) fn is_for_another_human(own: &Model, model: &Model) -> bool {
    let parent_name =
        |model: &Model, bone: &Bone| bone.parent.map(|parent| model.skeleton.bones[parent.0].label.name.clone());
    let is_shared = |bone: &&Bone| {
        let namesake = model.skeleton.bone_ids.get(&bone.label.name).map(|id| &model.skeleton.bones[id.0]);
        namesake.is_some_and(|namesake| parent_name(model, namesake) == parent_name(own, bone))
    };
    let shared = own.skeleton.bones.iter().filter(is_shared).count();
    2 * shared < own.bones().len() && is_human(own)
}

pub(super) fn is_human(model: &Model) -> bool {
    Human::find(&Rig::of_skeleton(&model.skeleton)).is_some()
}

impl Sequence {
    /// From the model that it was compiled for to another. Muscles of the same name keep their contractions.
    pub(super) fn retargeted(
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
