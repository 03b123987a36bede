//! Measures the batches in one pose, with the widest vector instructions that the machine has.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::{Batches, Ends, Levers, Points, SpanBatch, WrapBatch};
use crate::geometry::Placement;
use crate::geometry::lanes::{LANES, Placementx4, Vec3x4};
use crate::kinematics::Twist;

/// What the batches add to.
pub(in crate::kinematics) struct Sums<'a> {
    pub lengths: &'a mut [f64],
    pub arms: &'a mut [f64],
    /// For each muscle: whether its sums are of no use, so that it must be routed by itself.
    pub needs_routing: &'a mut [bool],
}

struct Measuring<'a, S> {
    simd: S,
    placements: &'a [Placement],
    twists: &'a [Twist],
    levers: &'a [Levers],
    sums: Sums<'a>,
}

impl Batches {
    pub(in crate::kinematics) fn measure<'a>(
        &'a self,
        placements: &'a [Placement],
        twists: &'a [Twist],
        sums: Sums<'a>,
    ) {
        sums.lengths.copy_from_slice(&self.fixed_lengths);
        sums.arms.fill(0.0);
        sums.needs_routing.copy_from_slice(&self.is_left_out);
        dispatch!(Level::new(), simd => Measuring { simd, placements, twists, levers: &self.levers, sums }.add_all(self));
    }
}

impl<S: Simd> Measuring<'_, S> {
    #[inline(always)]
    fn add_all(mut self, batches: &Batches) {
        for batch in &batches.spans {
            self.add_spans(batch);
        }
        for batch in &batches.wraps {
            self.add_wraps(batch);
        }
    }

    #[inline(always)]
    fn add_spans(&mut self, SpanBatch { ends, levers }: &SpanBatch) {
        let (from, to) = (self.place(&ends.points[0]), self.place(&ends.points[1]));
        let (length, weight) = ((to - from).norm_squared().sqrt(), f64x4::simd_from(self.simd, ends.weights));
        add_at(self.sums.lengths, ends.muscles, length * weight);
        // A span of no length pulls nowhere.
        let force = (to - from) * length.simd_gt(0.0).select(weight / length, length);
        self.add_arms(&self.levers[levers.clone()], from, force);
    }

    #[inline(always)]
    fn add_wraps(&mut self, WrapBatch { ends, solids, centers, axes, levers }: &WrapBatch) {
        let simd = self.simd;
        let bones = Placementx4::gather(simd, self.placements, centers.bones);
        let (x, y) = (bones.vector(axes[0].load(simd)), bones.vector(axes[1].load(simd)));
        let frames = Placementx4 { axes: [x, y, x.cross(y)], origin: bones.point(centers.rest.load(simd)) };
        let (from, to) = (self.place(&ends.points[0]), self.place(&ends.points[1]));
        let mut strings = solids.measure(simd, [frames.undo(from), frames.undo(to)]);
        if strings.is_unusual.any_true() {
            self.leave_out(ends, strings.is_unusual.to_bitmask());
            // They may not be numbers, and a spare lever adds to another muscle's moment arm.
            for heading in &mut strings.headings {
                *heading = Vec3x4::select(strings.is_unusual, x, *heading);
            }
        }
        let weight = f64x4::simd_from(simd, ends.weights);
        add_at(self.sums.lengths, ends.muscles, strings.length * weight);
        // Where it runs straight, both spans are one line to the bit, and so leave the solid's bone alone.
        let on_last_span = Vec3x4::select(strings.touches, to, from);
        self.add_arms(&self.levers[levers[0].clone()], from, frames.vector(strings.headings[0] * weight));
        self.add_arms(&self.levers[levers[1].clone()], on_last_span, frames.vector(strings.headings[1] * weight));
    }

    #[inline(always)]
    fn place(&self, points: &Points) -> Vec3x4<S> {
        Placementx4::gather(self.simd, self.placements, points.bones).point(points.rest.load(self.simd))
    }

    /// A moment arm is the power of a span's pull at a unit rate of the coordinate.
    #[inline(always)]
    fn add_arms(&mut self, levers: &[Levers], through: Vec3x4<S>, force: Vec3x4<S>) {
        let moment = through.cross(force);
        for &Levers { twists: [a, b, c, d], arms, signs } in levers {
            let [a, b, c, d] = [
                &self.twists[a as usize],
                &self.twists[b as usize],
                &self.twists[c as usize],
                &self.twists[d as usize],
            ];
            let linear =
                Vec3x4::gather(self.simd, [a.linear.as_ref(), b.linear.as_ref(), c.linear.as_ref(), d.linear.as_ref()]);
            let angular = Vec3x4::gather(
                self.simd,
                [a.angular.as_ref(), b.angular.as_ref(), c.angular.as_ref(), d.angular.as_ref()],
            );
            add_at(
                self.sums.arms,
                arms,
                (force.dot(linear) + moment.dot(angular)) * f64x4::simd_from(self.simd, signs),
            );
        }
    }

    #[inline(always)]
    fn leave_out(&mut self, ends: &Ends, lanes: u64) {
        for (lane, &muscle) in ends.muscles.iter().enumerate() {
            self.sums.needs_routing[muscle as usize] |= lanes >> lane & 1 == 1;
        }
    }
}

#[inline(always)]
fn add_at<S: Simd>(sums: &mut [f64], indices: [u32; LANES], values: f64x4<S>) {
    for (index, value) in indices.into_iter().zip(values.to_array()) {
        sums[index as usize] += value;
    }
}
