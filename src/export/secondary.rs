//! Samples the secondary motion of a clip, so that a loop closes.

use super::Clip;
use crate::diagnostic::Error;
use crate::geometry::{Frame, Point, Vec3, smoothstep};
use crate::model::{Model, Pose};
use crate::secondary::{ObjectId, Particles};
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
    let Some(sequence) = clip.sequence.filter(closes) else {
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
    let carried = carried_objects(model, &cycle, &sequence.cycle_frame(1.0));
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

/// An object either goes along with the figure, by `stride` in a cycle, or stays behind in the world.
fn carried_objects(model: &Model, cycle: &[Particles], stride: &Frame) -> Vec<ObjectId> {
    let goes_along = |object: &ObjectId| {
        let [start, end] = [&cycle[0], &cycle[cycle.len() - 1]].map(|particles| Point::from(particles.of(*object)[0]));
        (end - stride * start).norm() < (end - start).norm()
    };
    model.objects().map(|(object, _)| object).filter(goes_along).collect()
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
