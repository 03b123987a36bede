//! Samples the physics for a clip, so that a loop closes.

use super::Take;
use crate::diagnostic::Error;
use crate::geometry::{Vec3, smoothstep};
use crate::model::ThingId;
use crate::physics::{Particles, Script, Timeline, check_time};
use crate::sequence::play;

/// Seconds that a loop plays before it is sampled, so that its swing has built up.
const PRE_ROLL: f64 = 3.0;
/// The last part of a loop, which fades into what led up to its start.
const FADE: f64 = 0.3;

/// One for each frame.
pub(super) fn sample(take: &Take<'_>) -> Result<Vec<Particles>, Error> {
    let (model, sequence) = (take.model, take.sequence);
    if model.things.is_empty() {
        return Ok(Vec::new());
    }
    let posing = |time, state: &mut _| play(sequence, time, state);
    let (script, mut timeline) = (Script { model, sequence, posing: &posing }, Timeline::default());
    let duration = sequence.map_or(0.0, |sequence| sequence.duration());
    // What is cut loose does not come round again.
    let Some(sequence) =
        sequence.filter(|sequence| sequence.is_looping() && duration > 0.0 && !sequence.cuts_something())
    else {
        check_time(model, duration)?;
        return Ok(take.frames.times().map(|time| timeline.particles(&script, time)).collect());
    };

    let (cycles, stride) = ((PRE_ROLL / duration).ceil(), sequence.drift(model, duration));
    check_time(model, (cycles + 1.0) * duration)?;
    let fade = |time: f64| ((time / duration - 1.0) / FADE + 1.0).clamp(0.0, 1.0);
    let lead_in: Vec<_> = take
        .frames
        .times()
        .map(|time| (fade(time) > 0.0).then(|| timeline.particles(&script, (cycles - 1.0) * duration + time)))
        .collect();
    let own: Vec<_> = take.frames.times().map(|time| timeline.particles(&script, cycles * duration + time)).collect();
    // A thing either goes along with the walk or stays behind in the world.
    let goes_along = |thing: &ThingId| {
        let moved = own[own.len() - 1].of(model, *thing)[0] - own[0].of(model, *thing)[0];
        (moved - stride).norm() < moved.norm()
    };
    let travellers: Vec<ThingId> = model.things.labels().map(|(thing, _)| thing).filter(goes_along).collect();
    let mut state = model.state();
    let frames = take.frames.times().zip(own).zip(lead_in).map(|((time, own), lead_in)| {
        let own = shifted(own, &travellers, -stride * cycles);
        let Some(lead_in) = lead_in else { return own };
        sequence.apply(time, &mut state);
        let part = smoothstep(fade(time));
        let lead_in = shifted(lead_in, &travellers, -stride * (cycles - 1.0));
        let mut blend = own.towards(lead_in.clone(), part, model.pose(&mut state));
        for (index, points) in blend.ropes.iter_mut().enumerate() {
            let spans = own.ropes[index].windows(2).zip(lead_in.ropes[index].windows(2));
            let lengths: Vec<f64> =
                spans.map(|(a, b)| (1.0 - part) * (a[1] - a[0]).norm() + part * (b[1] - b[0]).norm()).collect();
            restore_links(points, &lengths, model.things.ropes[index].to.is_some());
        }
        blend
    });
    Ok(frames.collect())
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

fn shifted(mut particles: Particles, things: &[ThingId], by: Vec3) -> Particles {
    for &thing in things {
        match thing {
            ThingId::Rope(index) => particles.ropes[index].iter_mut().for_each(|point| *point += by),
            ThingId::Prop(index) => particles.props[index].translation.vector += by,
            ThingId::Soft(index) => particles.soft_bodies[index].iter_mut().for_each(|point| *point += by),
        }
    }
    particles
}
