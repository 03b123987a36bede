//! Plays one rig's motion on a skeleton.
//!
//! A clip of the skeleton's own rig is copied joint by joint. Between two humans, the limbs' directions are matched and
//! the feet are planted. Any other pair of rigs goes by the joints' names, or by a map.

mod body;
mod contacts;
mod copy;
mod feet;
mod human;
mod joint;
mod limb;
mod map;
mod matching;
mod series;
mod solver;

use crate::character::human::Rig;
use crate::character::moves_too_far;
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::Frame;
use crate::kinematics::Skeleton;
use crate::spec::LARGEST_NUMBER;
pub(crate) use contacts::{Anchoring, spans_of};
pub(crate) use map::BoneMap;
use matching::Matching;
pub(crate) use solver::{Aim, Solver};

/// Frames times coordinates, which all stay in memory.
const MAX_VALUES: usize = 20_000_000;

/// The motion to play.
pub(crate) struct SourceMotion<'a> {
    /// For messages.
    pub name: &'a str,
    pub rig: Rig,
    /// Seconds, rising from 0. Between two of them, the motion runs smoothly.
    pub key_times: Vec<f64>,
    /// Evenly spaced times, for a motion that is solved anew.
    pub even_times: Vec<f64>,
    /// What takes each joint from rest to its pose at a time. A loop goes on before 0 and after its end.
    pub frames_at: &'a (dyn Fn(f64) -> Vec<Frame> + Sync),
    pub is_looping: bool,
}

pub(crate) struct Retargeted {
    pub times: Vec<f64>,
    /// All of the skeleton's coordinates at each time.
    pub rows: Vec<Vec<f64>>,
    /// Each joint of the source that plays a part, with its bone. It is empty for a skeleton's own clip.
    pub matching: Vec<[String; 2]>,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) fn retarget(
    source: &SourceMotion<'_>,
    skeleton: &Skeleton,
    map: Option<&BoneMap>,
) -> Result<Retargeted, Error> {
    check_size(source.key_times.len().max(source.even_times.len()), source, skeleton)?;
    let motion = copy_or_match(source, skeleton, map)?;
    if !motion.rows.iter().flatten().all(|value| value.abs() <= LARGEST_NUMBER) {
        return Err(moves_too_far(source.name).into());
    }
    Ok(motion)
}

fn copy_or_match(source: &SourceMotion<'_>, skeleton: &Skeleton, map: Option<&BoneMap>) -> Result<Retargeted, Error> {
    let target = Rig::of_skeleton(skeleton);
    let pairs = map.map(|map| map.pairs(&source.rig, source.name, skeleton)).transpose()?;
    if let Some(own) = pairs.is_none().then(|| copy::own_clip(source, &target, skeleton)).flatten() {
        return own;
    }
    let mut warnings = Vec::new();
    let matching = Matching::new(source, &target, pairs.as_deref(), &skeleton.file_name, &mut warnings)?;
    let (times, rows) = match &matching {
        Matching::Humans(humans) => human::retarget(source, humans, &target, skeleton, &mut warnings),
        Matching::Joints(joints) => copy::by_directions(source, joints, &target, skeleton),
    };
    Ok(Retargeted { times, rows, matching: matching.names(&source.rig, &target), warnings })
}

fn check_size(frames: usize, source: &SourceMotion<'_>, skeleton: &Skeleton) -> Result<(), Error> {
    let most = most_frames(&source.rig, skeleton);
    if frames <= most {
        return Ok(());
    }
    let message = format!("{} is past the limit of {most} frames on this skeleton", source.name);
    Err(Error::past_limit(message, "cut the motion into shorter ones"))
}

pub(crate) fn most_frames(source: &Rig, skeleton: &Skeleton) -> usize {
    MAX_VALUES / skeleton.coordinates.len().max(source.joints.len()).max(100)
}

fn at_rest(skeleton: &Skeleton) -> Vec<f64> {
    skeleton.coordinates.iter().map(|coordinate| coordinate.rest).collect()
}
