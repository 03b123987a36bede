//! Samples the secondary motion of a clip, so that a loop closes.

use std::collections::HashMap;

use super::Clip;
use crate::diagnostic::Error;
use crate::geometry::{Frame, Point, Vec3, smoothstep};
use crate::kinematics::BoneId;
use crate::model::{Model, Pose};
use crate::secondary::{Anchor, ObjectId, Particles};
use crate::sequence::Sequence;
use crate::simulation::{Simulation, check_time};

/// Seconds that a loop plays before it is sampled, so that its swing has built up.
const PRE_ROLL: f64 = 3.0;
/// The last part of a loop, which fades into what led up to its start.
const FADE: f64 = 0.3;

/// One for each frame.
pub(super) fn sample(clip: &Clip<'_>) -> Result<Vec<Particles>, Error> {
    let (model, duration) = (clip.model, clip.sequence.map_or(0.0, Sequence::duration));
    let mut simulation = Simulation::new(model, clip.sequence);
    // What is cut loose does not come round again.
    let closes = |sequence: &&Sequence| sequence.is_looping() && duration > 0.0 && !sequence.cuts_something();
    let closing = clip.sequence.filter(closes).and_then(|sequence| Some((sequence, carried_objects(model, sequence)?)));
    let Some((sequence, carried)) = closing else {
        check_time(model, duration)?;
        return clip.frames.times().map(|time| simulation.at(time)).collect();
    };

    let cycles = (PRE_ROLL / duration).ceil();
    check_time(model, (cycles + 1.0) * duration)?;
    let fade = |time: f64| ((time / duration - 1.0) / FADE + 1.0).clamp(0.0, 1.0);
    let mut cycle_before = Vec::new();
    for time in clip.frames.times() {
        cycle_before.push(if fade(time) > 0.0 { Some(simulation.at((cycles - 1.0) * duration + time)?) } else { None });
    }
    let cycle: Vec<Particles> =
        clip.frames.times().map(|time| simulation.at(cycles * duration + time)).collect::<Result<_, _>>()?;

    // Both cycles are taken back to where the first one plays.
    let [back, back_from_before] = [cycles, cycles - 1.0].map(|count| sequence.cycle_frame(count).inverse());
    let mut state = model.state();
    let frames = clip.frames.times().zip(cycle).zip(cycle_before).map(|((time, own), before)| {
        let own = moved(own, &carried, &back);
        let Some(before) = before else { return own };
        sequence.apply(time, &mut state);
        cross_fade(&own, &moved(before, &carried, &back_from_before), smoothstep(fade(time)), model.pose(&mut state))
    });
    Ok(frames.collect())
}

/// The objects that go along with a figure which travels or turns. The others stay behind in the world.
///
/// `None` if something is tied to both, or two figures go different ways, so that no two cycles are alike.
fn carried_objects(model: &Model, sequence: &Sequence) -> Option<Vec<ObjectId>> {
    const SAME: f64 = 1e-6;
    let is_same = |a: &Frame, b: &Frame| (a.to_matrix() - b.to_matrix()).amax() < SAME;
    let stride = sequence.cycle_frame(1.0);
    if is_same(&stride, &Frame::identity()) {
        return Some(Vec::new());
    }
    let mut state = model.state();
    let [first, second] = [0.5, 1.5].map(|cycles| {
        sequence.apply(cycles * sequence.duration(), &mut state);
        model.pose(&mut state).state.kinematics.frames.clone()
    });
    let goes_along = |bone: BoneId| is_same(&second[bone.0], &(stride * first[bone.0]));
    if !model.bones().all(|(bone, _)| goes_along(bone) || is_same(&second[bone.0], &first[bone.0])) {
        return None;
    }

    // What each object is held by directly, and the other objects that ropes tie it to.
    let (mut held, mut ties) = (Vec::new(), Vec::new());
    for (index, body) in model.secondary.soft_bodies.iter().enumerate() {
        held.extend(body.nodes.iter().filter_map(|node| Some((ObjectId::SoftBody(index), goes_along(node.pin?)))));
    }
    for (index, rope) in model.secondary.ropes.iter().enumerate() {
        let own = ObjectId::Rope(index);
        for anchor in rope.anchors().into_iter().flatten() {
            match *anchor {
                Anchor::World(_) => held.push((own, false)),
                Anchor::Bone(bone, _) => held.push((own, goes_along(bone))),
                Anchor::Belly(muscle, _) => held.push((own, goes_along(model.muscles.origin(muscle).bone))),
                Anchor::SoftBody(body, _) => ties.push([own, ObjectId::SoftBody(body)]),
                Anchor::Prop(prop, _) => ties.push([own, ObjectId::Prop(prop)]),
            }
        }
    }
    let mut is_carried = HashMap::new();
    while let Some((object, goes_along)) = held.pop() {
        match is_carried.insert(object, goes_along) {
            Some(earlier) if earlier != goes_along => return None,
            Some(_) => {}
            None => {
                held.extend(ties.iter().filter(|tie| tie.contains(&object)).flatten().map(|&own| (own, goes_along)))
            }
        }
    }
    Some(is_carried.into_iter().filter_map(|(object, is_carried)| is_carried.then_some(object)).collect())
}

fn moved(mut particles: Particles, objects: &[ObjectId], by: &Frame) -> Particles {
    let move_all = |points: &mut [Vec3]| points.iter_mut().for_each(|point| *point = (by * Point::from(*point)).coords);
    for &object in objects {
        match object {
            ObjectId::Rope(index) => move_all(&mut particles.ropes[index]),
            ObjectId::Prop(index) => particles.props[index] = by * particles.props[index],
            ObjectId::SoftBody(index) => move_all(&mut particles.soft_bodies[index]),
        }
    }
    particles
}

fn cross_fade(from: &Particles, to: &Particles, part: f64, pose: Pose<'_>) -> Particles {
    let secondary = &pose.model.secondary;
    let mut blend = from.towards(to.clone(), part, secondary, pose.posed());
    for (index, points) in blend.ropes.iter_mut().enumerate() {
        let links = from.ropes[index].windows(2).zip(to.ropes[index].windows(2));
        let lengths: Vec<f64> =
            links.map(|(a, b)| (1.0 - part) * (a[1] - a[0]).norm() + part * (b[1] - b[0]).norm()).collect();
        restore_links(points, &lengths, secondary.ropes[index].to.is_some());
    }
    blend
}

/// A blend of two curves is shorter than either. This lays the links out again from each held end in turn.
fn restore_links(points: &mut [Vec3], lengths: &[f64], is_held_at_both_ends: bool) {
    const PASSES: usize = 30;
    let (last, ends) = (lengths.len(), [points[0], points[lengths.len()]]);
    let place = |from: Vec3, towards: Vec3, length: f64| {
        from + (towards - from).try_normalize(f64::MIN_POSITIVE).unwrap_or_default() * length
    };
    for _ in 0..if is_held_at_both_ends { PASSES } else { 1 } {
        if is_held_at_both_ends {
            points[last] = ends[1];
            (0..last).rev().for_each(|link| points[link] = place(points[link + 1], points[link], lengths[link]));
        }
        points[0] = ends[0];
        (0..last).for_each(|link| points[link + 1] = place(points[link], points[link + 1], lengths[link]));
    }
    if is_held_at_both_ends {
        points[last] = ends[1];
    }
}
