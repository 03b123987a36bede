//! Opposing muscles for any creature: a pair that bends each moving joint, and a pair that swings it sideways.

use std::collections::HashSet;

use super::bones::descendant_counts;
use super::flesh::{radius, vertices_by_joint};
use super::joints::{self, Driven};
use super::{Converter, name, placeless, triple};
use crate::geometry::{NO_LENGTH, Vec3};
use crate::spec::path::Stop;
use crate::spec::skeleton::{BoneShape, Muscle};
use crate::spec::text::significant;
use crate::spec::{Located, Name, TableOr};

/// Radians: a joint that clips swing less needs no second pair, and muscles can turn any joint at least that far.
const STILL: f64 = 0.03;
const LEAST_RANGE: f64 = 0.6;
/// Past this, a straight tendon would cross the joint.
const MOST_RANGE: f64 = 2.4;
/// The endings of each pair's coordinate, and of the muscles that raise it and lower it.
const PAIRS: [[&str; 3]; 2] = [["bend", "flexor", "extensor"], ["swing", "abductor", "adductor"]];

/// A bone as the muscles see it.
#[derive(Clone, Copy)]
struct Segment {
    start: Vec3,
    end: Vec3,
    /// Of the flesh.
    radius: f64,
}

impl Segment {
    fn span(&self) -> Vec3 {
        self.end - self.start
    }
}

pub(super) fn add_muscles(Converter { character, rig, survey, spec }: &mut Converter<'_>) {
    let (vertices, counts) = (vertices_by_joint(character), descendant_counts(rig));
    let segment = |(index, bone): (usize, &crate::spec::skeleton::Bone)| {
        let (start, end) = (rig.joints[index].start.coords, Vec3::from(bone.end.value));
        let radius = radius(vertices[index].iter(), &[start, end]).unwrap_or(0.18 * (end - start).norm());
        (bone.shape != BoneShape::None).then_some(Segment { start, end, radius })
    };
    let segments: Vec<Option<Segment>> = spec.bones.iter().enumerate().map(segment).collect();
    let mut taken: HashSet<String> = rig.joints.iter().map(|joint| joint.name.clone()).collect();

    for (index, joint) in rig.joints.iter().enumerate().filter(|(_, joint)| joint.parent.is_some()) {
        let (used, base) =
            (&survey.joints[index], rig.ancestry(index).skip(1).find(|&above| segments[above].is_some()));
        let Some((base, own)) = base.zip(segments[index]) else {
            // With no flesh above it, a joint that carries the body places it.
            let carries_the_body = base.is_none() && 2 * counts[index] >= rig.joints.len() - 1;
            spec.bones[index].joint =
                Some(if carries_the_body { joints::free() } else { Driven::default().with_slack(&joint.name, used) });
            continue;
        };
        let mut driven = Driven::default();
        let base_segment = segments[base].unwrap_or(own);
        for (axis, [ending, raiser, lowerer]) in axes(&base_segment, &own, &used.spread).into_iter().zip(PAIRS) {
            let [low, high] = used.range_about(&axis);
            let coordinate = format!("{}.{ending}", joint.name);
            if (ending != PAIRS[0][0] && survey.has_clips && high - low < STILL) || !taken.insert(coordinate.clone()) {
                continue;
            }
            driven = driven.turn(
                &coordinate,
                &axis,
                [low.clamp(-MOST_RANGE, -LEAST_RANGE), high.clamp(LEAST_RANGE, MOST_RANGE)],
                0.0,
            );
            for (sign, kind) in [(1.0, raiser), (-1.0, lowerer)] {
                let bones = [&rig.joints[base].name, &joint.name];
                let mut muscle = muscle(bones, [&base_segment, &own], &(axis * sign), &coordinate);
                muscle.name = name(&format!("{}_{kind}", joint.name));
                spec.muscles.push(muscle);
            }
        }
        spec.bones[index].joint = Some(driven.with_slack(&joint.name, used));
    }
}

/// The two axes across a bone. The first is the one that clips turn it about most, or else that of its bend at rest.
fn axes(base: &Segment, own: &Segment, spread: &nalgebra::Matrix3<f64>) -> [Vec3; 2] {
    let along = own.span().normalize();
    let across = |vector: Vec3| (vector - along * vector.dot(&along)).try_normalize(NO_LENGTH);
    let bend = base.span().normalize().cross(&along);
    let any = along.cross(&Vec3::ith(along.iamin(), 1.0)).normalize();
    let mut axis = Some(bend).filter(|bend| bend.norm() > 0.2).and_then(across).or(across(Vec3::x())).unwrap_or(any);
    // Power iteration, in the plane across the bone.
    for _ in 0..30 {
        axis = across(spread * axis).unwrap_or(axis);
    }
    // A flexor deepens the bend.
    let axis = if axis.dot(&bend) < 0.0 { -axis } else { axis };
    [axis, along.cross(&axis)]
}

/// One that turns the second bone about `axis`. Its belly lies on the first.
fn muscle(bones: [&String; 2], [base, own]: [&Segment; 2], axis: &Vec3, coordinate: &str) -> Muscle {
    let to_joint =
        Some(own.start - base.start).filter(|span| span.norm() > 0.2 * base.span().norm()).unwrap_or(own.span());
    let side_of =
        |span: &Vec3| axis.cross(span).try_normalize(NO_LENGTH).unwrap_or_else(|| axis.cross(&own.span()).normalize());
    let (base_side, own_side) = (side_of(&to_joint), side_of(&own.span()));
    let depth = (0.5 * own.radius.min(base.radius)).min(0.3 * own.span().norm());
    let belly_radius = (0.42 * base.radius.min(1.6 * own.radius)).min(0.25 * to_joint.norm());
    let stop = |bone: &String, at: Vec3| -> Located<TableOr<Name, Stop>> {
        placeless(TableOr::Table(Stop { bone: Some(name(bone)), at: Some(triple(&at)), ..Stop::default() }))
    };
    let outside = (base_side + own_side).try_normalize(NO_LENGTH).unwrap_or(own_side);
    Muscle {
        origin: stop(bones[0], own.start - to_joint * 0.9 + base_side * (1.15 * belly_radius).max(depth)),
        via: vec![stop(bones[0], own.start - to_joint * 0.08 + outside * depth.max(0.8 * belly_radius))],
        tendon: stop(bones[1], own.start + own.span() * 0.35 + own_side * 0.6 * depth),
        moves: Some(placeless(TableOr::Short(vec![name(coordinate)]))),
        radius: Some(placeless(significant(belly_radius, 3))),
        belly: Some(placeless([0.02, 0.75])),
        bend: true,
        ..Muscle::default()
    }
}
