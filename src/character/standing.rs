//! Stands a BVH file's human up. The format has no unit and no up axis, and its pose of zero rotations may be no pose
//! that a body can take.

use std::f64::consts::FRAC_PI_2;

use super::human::{Human, Limb, Rig, Roles};
use super::{Character, nearest_rotation};
use crate::geometry::{Frame, Placement, Point, Rotation, Vec3, nearest_axis, turn_between};

/// How many frames are looked at.
const SAMPLES: usize = 120;
/// Metres in the units that files are made in, and the lengths of a leg that make one of them likely.
const UNITS: [f64; 4] = [1.0, 0.01, 0.001, 0.0254];
const LIKELY_LEGS: std::ops::Range<f64> = 0.6..1.1;
const USUAL_LEG: f64 = 0.85;
/// Radians. Legs that are spread by more have their feet rolled onto their edges.
const SPREAD: f64 = 0.2;
/// Radians. A rest pose whose legs and trunk stray further from one line is not a standing one.
const STANDING: f64 = 0.6;

/// Turns its motion to Y up, scales it to metres, and binds it in a pose that stands on y = 0 and faces +Z. Anything
/// but a human is left as it is.
pub(super) fn stand_up(character: &mut Character) {
    let rig = Rig::of_character(character);
    let Some(body) = Human::new(&Roles::by_structure(&rig)) else { return };
    let at_rest = vec![Frame::identity(); rig.joints.len()];
    let poses: Vec<Vec<Frame>> = character.clips.first().map_or_else(Vec::new, |clip| {
        let player = character.player(clip);
        (0..=SAMPLES).map(|sample| player.frames(clip.duration * sample as f64 / SAMPLES as f64)).collect()
    });
    let slouch = |frames: &&Vec<Frame>| body.slouch(&rig.posed(frames));
    let straightest = poses.iter().min_by(|a, b| slouch(a).total_cmp(&slouch(b)));
    let standing = if slouch(&&at_rest) < STANDING { &at_rest } else { straightest.unwrap_or(&at_rest) };
    if slouch(&standing) >= Human::MOST_SLOUCH {
        return;
    }

    character.joints.iter_mut().zip(standing).for_each(|(joint, frame)| move_bind(&mut joint.bind, frame));
    if standing != &at_rest {
        straighten(character, &body);
    }
    let Some(human) = Human::find(&Rig::of_character(character)) else { return };
    face_forwards(character, &human);
    human.legs.iter().for_each(|leg| close_leg(character, leg));
    put_on_the_ground(character, &human);

    let rise: Vec3 = poses.iter().map(|frames| body.rise(&rig.posed(frames))).sum();
    if nearest_axis(&rise) == Vec3::z() {
        character.world = Placement::rigid(&Frame::rotation(Vec3::x() * -FRAC_PI_2));
    }
    if !is_on_all_fours(&Rig::of_character(character), &human) {
        let leg = human.leg_length(&rig);
        let unit = UNITS.into_iter().find(|unit| LIKELY_LEGS.contains(&(unit * leg)));
        character.scale_by(unit.unwrap_or(USUAL_LEG / leg));
    }
}

/// Hind legs can pass for those of a human with no arms, but their length then tells nothing of the file's unit. The rest
/// of such a figure lies well in front of its hips. The `rig` stands on Y.
fn is_on_all_fours(rig: &Rig, human: &Human) -> bool {
    let is_of_a_leg = |joint: usize| human.legs.iter().any(|leg| rig.carries(leg.upper, joint));
    let others: Vec<usize> = (0..rig.joints.len()).filter(|&joint| !is_of_a_leg(joint)).collect();
    let sum: Vec3 = others.iter().map(|&joint| rig.joints[joint].start - human.hips(rig)).sum();
    let overhang = sum.xz().norm() / others.len() as f64;
    human.arms.is_none() && overhang > 0.5 * human.leg_length(rig)
}

fn move_bind(bind: &mut Placement, by: &Frame) {
    *bind = Placement::rigid(by).after(bind);
}

/// Turns a joint about its start, with all that it carries.
fn turn_joint(character: &mut Character, joint: usize, turn: Rotation) {
    let by = Frame::rotation_wrt_point(turn, character.joints[joint].start());
    let mut is_carried = vec![false; character.joints.len()];
    for (index, own) in character.joints.iter_mut().enumerate().skip(joint) {
        is_carried[index] = index == joint || own.parent.is_some_and(|parent| is_carried[parent]);
        if is_carried[index] {
            move_bind(&mut own.bind, &by);
        }
    }
}

/// A file whose rest pose is no pose has each joint's axes along its bone. So a frame of its motion becomes a neutral
/// pose if the trunk's joints are turned onto the nearest axes, and the hinges and the fingers are straightened.
fn straighten(character: &mut Character, body: &Human) {
    let rig = Rig::of_character(character);
    let top = body.head.unwrap_or(body.chest);
    let mut trunk: Vec<usize> = rig.ancestry(top).collect();
    trunk.reverse();
    trunk.extend(body.limbs().filter_map(|limb| limb.girdle));
    let turn_of = |character: &Character, joint: usize| nearest_rotation(&character.joints[joint].bind.axes);
    for joint in trunk {
        let turn = turn_of(character, joint);
        let up = nearest_axis(&(turn * Vec3::y()));
        let front = turn * Vec3::z();
        let aligned = Placement::along(Vec3::zeros(), up, nearest_axis(&(front - up * front.dot(&up))), [1.0; 2]);
        turn_joint(character, joint, nearest_rotation(&aligned.axes) * turn.inverse());
    }
    let rig = Rig::of_character(character);
    let down = -nearest_axis(&body.rise(&rig));
    for leg in &body.legs {
        let sole = turn_of(character, leg.end);
        for (joint, next) in [(leg.upper, leg.lower), (leg.lower, leg.end)] {
            let along = character.joints[next].start() - character.joints[joint].start();
            turn_joint(character, joint, turn_between(&along, &down));
        }
        turn_joint(character, leg.end, sole * turn_of(character, leg.end).inverse());
    }
    for arm in body.arms.iter().flatten() {
        for joint in (arm.lower..rig.joints.len()).filter(|&joint| rig.carries(arm.lower, joint)) {
            let is_thumb_root = rig.joints[joint].words.has(&["thumb"]) && rig.joints[joint].parent == Some(arm.end);
            let parent = rig.joints[joint].parent.filter(|_| !is_thumb_root).unwrap_or(joint);
            turn_joint(character, joint, turn_of(character, parent) * turn_of(character, joint).inverse());
        }
    }
}

fn face_forwards(character: &mut Character, human: &Human) {
    let turn = Frame::rotation(human.body_axes(&Rig::of_character(character)).inverse().scaled_axis());
    character.joints.iter_mut().for_each(|joint| move_bind(&mut joint.bind, &turn));
}

fn close_leg(character: &mut Character, leg: &Limb) {
    let along = character.joints[leg.end].start() - character.joints[leg.upper].start();
    let spread = along.x.atan2(-along.y);
    if spread.abs() > SPREAD {
        turn_joint(character, leg.upper, Rotation::new(Vec3::z() * -spread));
    }
}

/// The joints of the feet lie a little above the soles.
fn put_on_the_ground(character: &mut Character, human: &Human) {
    let rig = Rig::of_character(character);
    let ankles = human.legs.iter().map(|leg| rig.joints[leg.end].start.y - 0.07 * human.leg_length(&rig));
    let points = rig.joints.iter().flat_map(|joint| joint.tip.into_iter().chain([joint.start]));
    let ground = points.map(|point| point.y - 0.015 * human.leg_length(&rig)).chain(ankles).fold(f64::MAX, f64::min);
    let hips: Point = human.hips(&rig);
    let shift = Frame::translation(-hips.x, -ground, -hips.z);
    character.joints.iter_mut().for_each(|joint| move_bind(&mut joint.bind, &shift));
}
