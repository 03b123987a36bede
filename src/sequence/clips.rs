//! Chooses a character's clips, and tells whether a sequence was written for another human.

use std::path::PathBuf;

use crate::character::human::{Human, Rig};
use crate::character::{Character, Clip};
use crate::diagnostic::{Diagnostic, Error, ErrorKind, unknown_name};
use crate::files::Files;
use crate::kinematics::Bone;
use crate::model::Model;
use crate::retarget::BoneMap;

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
