//! The bones as a BVH file. Its rest pose is the skeleton's, so every joint has the world's axes there.

use std::f64::consts::PI;
use std::io::{self, Write};

use super::Clip;
use super::names::safe_and_unique;
use crate::geometry::{Rotation, Vec3, angle_near};
use crate::kinematics::Bone;
use crate::model::Model;

/// Deeper bones are not indented further, or a long chain's file would be mostly tabs.
const MAX_INDENT: usize = 32;
/// Below this cosine of the middle angle, the outer two share one axis and only their sum is known.
const GIMBAL_LOCK: f64 = 1e-7;

/// Readers differ on whether a position channel adds to the offset or replaces it. With an offset of
/// zero and the whole position in the channel, they agree.
fn has_position(bone: &Bone) -> bool {
    bone.parent.is_none() || !bone.only_turns()
}

pub(super) fn write(clip: &Clip<'_>, scale: f64, out: &mut dyn Write) -> io::Result<()> {
    let bones = &clip.model.skeleton.bones;
    // Most readers take one root, so several hang from an extra one.
    let has_extra_root = bones.iter().filter(|bone| bone.parent.is_none()).count() > 1;
    write_hierarchy(clip.model, has_extra_root, scale, out)?;
    writeln!(out, "MOTION\nFrames: {}\nFrame Time: {:.12}", clip.frames.times().len(), clip.frames.step())?;
    let mut angles = vec![Vec3::zeros(); bones.len()];
    clip.each_pose(|_, pose| {
        let mut numbers = vec![0.0; if has_extra_root { 6 } else { 0 }];
        for ((bone, frame), angles) in bones.iter().zip(&pose.state.kinematics.frames).zip(&mut angles) {
            let own = bone.parent_frame(&pose.state.kinematics.frames).inv_mul(frame);
            if has_position(bone) {
                let parent_start = bone.parent.map_or(Vec3::zeros(), |parent| bones[parent.0].start.coords);
                numbers.extend(&(((own * bone.start).coords - parent_start) * scale));
            }
            *angles = zxy_near(&own.rotation, angles);
            numbers.extend(angles.iter().map(|angle| angle.to_degrees()));
        }
        writeln!(out, "{}", numbers.iter().map(|number| format!("{number:.7}")).collect::<Vec<_>>().join(" "))
    })
}

fn write_hierarchy(model: &Model, has_extra_root: bool, scale: f64, out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<&str> = model.bones().map(|(_, name)| name).collect();
    let names = safe_and_unique(&names, if has_extra_root { &["root"] } else { &[] }, |letter| {
        letter.is_ascii_alphanumeric() || letter == '_'
    });
    let offset = |by: Vec3| format!("OFFSET {:.9} {:.9} {:.9}", by.x * scale, by.y * scale, by.z * scale);
    let mut lines = |depth: usize, lines: &[&str]| {
        lines.iter().try_for_each(|line| writeln!(out, "{}{line}", "\t".repeat(depth.min(MAX_INDENT))))
    };
    let channels = [
        "CHANNELS 3 Zrotation Xrotation Yrotation",
        "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation",
    ];
    lines(0, &["HIERARCHY"])?;
    // For each block that is open, the index of the first bone that lies outside it.
    let mut open: Vec<usize> = Vec::new();
    if has_extra_root {
        lines(0, &["ROOT root", "{"])?;
        lines(1, &[&offset(Vec3::zeros()), channels[1]])?;
        open.push(model.skeleton.bones.len());
    }
    for (index, (bone, name)) in model.skeleton.bones.iter().zip(names).enumerate() {
        let from_parent = bone
            .parent
            .filter(|_| !has_position(bone))
            .map_or(Vec3::zeros(), |parent| bone.start - model.skeleton.bones[parent.0].start);
        lines(open.len(), &[&format!("{} {name}", if open.is_empty() { "ROOT" } else { "JOINT" }), "{"])?;
        open.push(bone.subtree_end);
        lines(open.len(), &[&offset(from_parent), channels[usize::from(has_position(bone))]])?;
        if bone.subtree_end == index + 1 {
            lines(open.len(), &["End Site", "{", &format!("\t{}", offset(bone.end - bone.start)), "}"])?;
        }
        while open.pop_if(|end| *end == index + 1).is_some() {
            lines(open.len(), &["}"])?;
        }
    }
    Ok(())
}

/// The angles with `rotation = Rz·Rx·Ry`, in that order, that are nearest to `previous`.
fn zxy_near(rotation: &Rotation, previous: &Vec3) -> Vec3 {
    let matrix = rotation.to_rotation_matrix().into_inner();
    let cosine = matrix[(0, 1)].hypot(matrix[(1, 1)]);
    let z = if cosine < GIMBAL_LOCK { previous[0] } else { (-matrix[(0, 1)]).atan2(matrix[(1, 1)]) };
    let solution = |z: f64| {
        // With the turn about Z taken off, the rest is Rx·Ry, which has no lock.
        let rest = Rotation::new(Vec3::z() * -z).to_rotation_matrix() * matrix;
        let angles = Vec3::new(z, rest[(2, 1)].atan2(rest[(1, 1)]), rest[(0, 2)].atan2(rest[(0, 0)]));
        angles.zip_map(previous, angle_near)
    };
    let (first, second) = (solution(z), solution(z + PI));
    if (first - previous).norm() <= (second - previous).norm() { first } else { second }
}
