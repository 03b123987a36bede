//! Gives a human character the humanoid's anatomy.
//!
//! The character's joints stay as they are, and hidden. Each of the humanoid's bones is fitted to the character and fixed
//! to the joint that carries it, and the muscles go with those bones.

mod grafts;
mod joints;
mod muscles;
mod warp;

use std::collections::{HashMap, HashSet};

use super::flesh::vertices_by_joint;
use super::{Converter, compiled, placeless};
use crate::character::human::{Human, Limb, Rig};
use crate::compile::Parts;
use crate::diagnostic::{Error, Source};
use crate::files::Files;
use crate::geometry::{Point, Rotation, Vec3};
use crate::kinematics::KinematicState;
use crate::spec::skeleton::{BoneShape, Skeleton};
use crate::spec::{Document, HUMANOID};
use warp::{Body, Trunk, Warp};

/// How much of the arm's rise its shoulder blade turns by.
const BLADE_SHARE: f64 = 0.33;

/// Where one of the humanoid's bones goes.
#[derive(Clone)]
struct Graft<'a> {
    /// That of the bone in the character's skeleton.
    name: String,
    /// The character's joint that carries it.
    host: usize,
    warp: Warp<'a>,
}

/// By the names of the humanoid's bones.
type Grafts<'a> = HashMap<String, Graft<'a>>;

/// The humanoid, as its file has it and as that compiles.
struct Template {
    spec: Skeleton,
    parts: Parts,
}

/// Names that are in use, so that a new one differs.
struct Names(HashSet<String>);

impl Names {
    /// A number goes before a side's ending, which decides the side of a bone's shape.
    fn fresh(&mut self, wanted: &str) -> String {
        let stem = wanted.strip_suffix("_l").or(wanted.strip_suffix("_r")).unwrap_or(wanted);
        let numbered = (2..).map(|number| format!("{stem}_{number}{}", &wanted[stem.len()..]));
        [wanted.to_owned()].into_iter().chain(numbered).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

pub(super) fn add_anatomy(converter: &mut Converter<'_>, human: &Human, files: &mut Files) -> Result<(), Error> {
    let spec = Document::parse(Source::new("humanoid.toml", HUMANOID))?.into_skeleton()?.spec;
    let template = Template { parts: compiled(&spec, converter.character, files)?, spec };
    let (own_rig, rig) = (Rig::of_skeleton(&template.parts.skeleton), converter.rig.clone());
    let own_human =
        Human::find(&own_rig).ok_or_else(|| Error::new("the built-in humanoid is no human", "report this"))?;
    let (from, to) = (Body { rig: &own_rig, human: &own_human }, Body { rig: &rig, human });
    let vertices = vertices_by_joint(converter.character);
    let trunk = Trunk::new(from, to, &vertices);

    for bone in &mut converter.spec.bones {
        (bone.shape, bone.mass, bone.size) = (BoneShape::None, Some(placeless(0.0)), None);
    }
    let mut placer = grafts::Placer::new(&template, [from, to], &trunk, &vertices);
    placer.place_all(converter);
    let grafts = placer.grafts;
    let driven = joints::add_joints(&template, &grafts, to, converter);
    grafts::add_bones(&template, &grafts, &driven, converter);
    muscles::add_muscles(&template, &grafts, &driven, &mut converter.spec);

    let parts = compiled(&converter.spec, converter.character, files)?;
    let neutral = neutral_lengths(&parts, &grafts, human, &rig);
    muscles::fit_fibers(&mut converter.spec, &parts, &neutral, &template.parts);
    Ok(())
}

/// Each muscle's length with the character posed as the humanoid rests.
fn neutral_lengths(parts: &Parts, grafts: &Grafts<'_>, human: &Human, rig: &Rig) -> Vec<f64> {
    let skeleton = &parts.skeleton;
    let mut state = KinematicState::new(skeleton, &parts.muscles);
    for (coordinate, value) in skeleton.coordinates.iter().zip(&mut state.coordinates) {
        *value = coordinate.clamp(0.0);
    }
    for side in ["l", "r"] {
        for (joint, bone) in [("shoulder", "upper_arm"), ("hip", "thigh")] {
            let turn: Rotation = human.body_axes(rig) * grafts[&format!("{bone}_{side}")].warp.turn().inverse();
            let first = skeleton.coordinate_ids.get(&format!("{joint}_{side}.x"));
            first.into_iter().for_each(|first| {
                state.coordinates[first.0..first.0 + 3].copy_from_slice(turn.scaled_axis().as_slice())
            });
        }
    }
    skeleton.update_followers(&mut state.coordinates);
    state.update(skeleton, &parts.muscles);
    state.lengths
}

impl Template {
    fn bone(&self, name: &str) -> &crate::kinematics::Bone {
        &self.parts.skeleton.bones[self.parts.skeleton.bone_ids[name].0]
    }
}

/// Of these joints, the one that is nearest to a point.
fn nearest(joints: &[usize], rig: &Rig, point: &Point) -> Option<usize> {
    let distance = |joint: &usize| (rig.joints[*joint].start - point).norm();
    joints.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The turn that a shoulder blade has made, for an arm that is lifted by `arm` from where the humanoid's hangs.
fn blade_lift(arm: &Rotation, body: &Rotation) -> Rotation {
    let forwards = body * Vec3::z();
    Rotation::new(forwards * BLADE_SHARE * (arm * body.inverse()).scaled_axis().dot(&forwards))
}

/// The left limbs and then the right ones, each with the ending of its names.
fn sides(human: &Human) -> impl Iterator<Item = (&'static str, &Limb, Option<&Limb>)> {
    ["l", "r"]
        .into_iter()
        .enumerate()
        .map(|(index, side)| (side, &human.legs[index], human.arms.as_ref().map(|arms| &arms[index])))
}
