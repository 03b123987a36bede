//! Poses only the bones that one muscle crosses, to measure its path.

use crate::geometry::{Frame, Placement, Point, Vec3, find_root};
use crate::model::{ARC_STEP, BoneId, Model, Path, Routes, Skeleton, Twist, Unit, Wrench};

/// A straight span's length has one minimum in a whole turn, so steps of 10° cannot pass over it.
const ANGLE_STEP: f64 = 10.0 * std::f64::consts::PI / 180.0;
const MIN_STEPS: f64 = 4.0;
const MAX_STEPS: f64 = 100.0;
/// A slope below this part of the path's length per radian is rounding, not a pull.
const LEVEL: f64 = 1e-10;

/// Scratch space the size of the model, left at rest between muscles.
pub(super) struct Workbench {
    coordinates: Vec<f64>,
    frames: Vec<Frame>,
    placements: Vec<Placement>,
    twists: Vec<Twist>,
    wrenches: Vec<Wrench>,
    routes: Routes,
    /// For each joint, how far the bones that it carries reach from it, once that is known.
    reaches: Vec<Option<f64>>,
}

/// Its methods take offsets from rest, one for each of the muscle's crossed coordinates.
pub(super) struct Probe<'a> {
    pub model: &'a Model,
    pub path: &'a Path,
    pub rest_length: f64,
    bench: &'a mut Workbench,
    /// Parents first.
    chain: Vec<BoneId>,

    arms: Vec<f64>,
}

/// A straight span, and the one bone whose joint changes it.
#[derive(Clone, Copy)]
pub(super) struct SoleSpan {
    from: usize,
    start_moves: bool,
    pub bone: BoneId,
}

/// A span's ends relative to the pivot of a bone that it crosses, while no other bone has moved.
pub(super) struct SpanEnds {
    pub moving: Vec3,
    pub still: Vec3,
}

impl Workbench {
    pub fn new(model: &Model) -> Self {
        Workbench {
            coordinates: model.coordinates.iter().map(|coordinate| coordinate.rest).collect(),
            frames: vec![Frame::identity(); model.bones.len()],
            twists: vec![Twist::default(); model.twist_coordinates.len()],
            placements: vec![Placement::rigid(&Frame::identity()); model.bones.len()],
            wrenches: Vec::new(),
            routes: Routes::default(),
            reaches: vec![None; model.joints.len()],
        }
    }

    pub fn probe<'a>(&'a mut self, model: &'a Model, path: &'a Path, chain: Vec<BoneId>) -> Probe<'a> {
        self.routes.fit(model);
        let mut probe =
            Probe { model, path, rest_length: 0.0, bench: self, chain, arms: vec![0.0; path.crossed.len()] };
        probe.rest_length = probe.length(&probe.rest());
        probe
    }
}

impl Probe<'_> {
    pub fn rest(&self) -> Vec<f64> {
        vec![0.0; self.arms.len()]
    }

    /// Returns the path's length. It also finds the moment arms, if they are wanted.
    fn place(&mut self, offsets: impl Iterator<Item = f64>, with_arms: bool) -> f64 {
        let Workbench { coordinates, frames, placements, twists, wrenches, routes, .. } = &mut *self.bench;
        for (id, offset) in self.path.crossed.iter().zip(offsets) {
            coordinates[id.0] = self.model.coordinates[id.0].rest + offset;
        }
        for &BoneId(index) in &self.chain {
            let bone = &self.model.bones[index];
            frames[index] = bone.place(bone.parent_frame(frames), coordinates, with_arms.then_some(&mut twists[..]));
            placements[index] = Placement::rigid(&frames[index]);
        }
        let skeleton = Skeleton { model: self.model, placements, coordinates };
        routes.place(self.path.points.clone(), skeleton);
        if !with_arms {
            return routes.lay(self.path, skeleton);
        }
        wrenches.clear();
        wrenches.resize(self.path.link_parents.len(), Wrench::default());
        self.arms.fill(0.0);
        let length = routes.lay_and_pull(self.path, skeleton, wrenches);
        self.path.add_moment_arms(wrenches, twists, &mut self.arms);
        length
    }

    /// The points of the first branch.
    pub fn rest_line(&mut self) -> Vec<Point> {
        self.place(std::iter::repeat(0.0), false);
        let Workbench { coordinates, placements, routes, .. } = &*self.bench;
        routes
            .trace(self.path, 0, Skeleton { model: self.model, placements, coordinates }, ARC_STEP)
            .into_iter()
            .map(|(point, _)| point)
            .collect()
    }

    /// The distance from the joint of the coordinate in `slot` to the farthest end of a bone that it carries.
    pub fn reach(&mut self, slot: usize) -> f64 {
        let (model, joint) = (self.model, self.model.coordinates[self.path.crossed[slot].0].joint);
        *self.bench.reaches[joint.0].get_or_insert_with(|| {
            let BoneId(bone) = model.joints[joint.0].bone;
            let (carried, pivot) = (&model.bones[bone..model.bones[bone].subtree_end], model.bones[bone].pivot());
            let tips = carried.iter().flat_map(|bone| [&bone.start, &bone.end]);
            tips.map(|tip| (tip - pivot).norm_squared()).fold(0.0, f64::max).sqrt()
        })
    }

    pub fn length(&mut self, offsets: &[f64]) -> f64 {
        self.length_between(offsets, offsets, 0.0)
    }

    pub fn length_between(&mut self, from: &[f64], to: &[f64], progress: f64) -> f64 {
        self.place(between(from, to, progress), false)
    }

    pub fn moment_arms(&mut self, offsets: impl Iterator<Item = f64>) -> &[f64] {
        self.place(offsets, true);
        &self.arms
    }

    /// The least moment arm that counts as one, about the coordinate in `slot`.
    pub fn least_arm(&self, slot: usize) -> f64 {
        match self.model.coordinates[self.path.crossed[slot].0].unit {
            Unit::Angle => LEVEL * self.rest_length,
            Unit::Length => LEVEL,
        }
    }

    /// In radians, with a slide by the path's whole length counted as one.
    fn extent(&self, from: &[f64], to: &[f64]) -> f64 {
        let steps = from.iter().zip(to).enumerate().map(|(slot, (from, to))| (to - from).abs() * self.least_arm(slot));
        steps.fold(0.0, f64::max) / (LEVEL * self.rest_length)
    }

    /// The gain is the rate at which the path shortens with `progress`.
    fn length_and_gain(&mut self, from: &[f64], to: &[f64], progress: f64) -> (f64, f64) {
        let length = self.place(between(from, to, progress), true);
        (length, self.arms.iter().zip(from.iter().zip(to)).map(|(arm, (from, to))| arm * (to - from)).sum())
    }

    /// How much the path has shortened at even steps `from` one place `to` another. A jump is no work of
    /// the muscle's, so the moment arms stand in for a step that they cannot explain.
    fn shortenings(&mut self, from: &[f64], to: &[f64]) -> Vec<f64> {
        let steps = (self.extent(from, to) / ANGLE_STEP).ceil().clamp(MIN_STEPS, MAX_STEPS);
        let (mut before, mut all) = (self.length_and_gain(from, to, 0.0), vec![0.0]);
        for step in 1..=steps as usize {
            let here = self.length_and_gain(from, to, step as f64 / steps);
            let (measured, expected) = (before.0 - here.0, 0.5 * (before.1 + here.1) / steps);
            let doubt = (0.5 * (before.1 - here.1).abs() + 0.1 * before.1.abs().max(here.1.abs())) / steps;
            all.push(all[step - 1] + if (measured - expected).abs() <= doubt { measured } else { expected });
            before = here;
        }
        all
    }

    /// A place on the straight way `from` one `to` another where the length jumps by more than `least`, and by how much.
    pub fn jump(&mut self, from: &[f64], to: &[f64], least: f64) -> Option<(f64, f64)> {
        let steps = (self.extent(from, to) / ANGLE_STEP).ceil().clamp(MIN_STEPS, MAX_STEPS);
        let mut sample = |progress: f64| (progress, self.length_and_gain(from, to, progress));
        // The change of length that the moment arms do not explain.
        let surprise = |(start, before): (f64, (f64, f64)), (end, after): (f64, (f64, f64))| {
            (before.0 - after.0 - 0.5 * (before.1 + after.1) * (end - start)).abs()
        };
        let samples: Vec<_> = (0..=steps as usize).map(|step| sample(step as f64 / steps)).collect();
        samples.windows(2).find_map(|pair| {
            let (mut low, mut high) = (pair[0], pair[1]);
            for _ in 0..12 {
                if surprise(low, high) <= least {
                    return None;
                }
                let middle = sample(0.5 * (low.0 + high.0));
                *(if surprise(low, middle) > surprise(middle, high) { &mut high } else { &mut low }) = middle;
            }
            Some((low.0, surprise(low, high)))
        })
    }

    /// Leaves out any jumps on the way.
    pub fn shortening(&mut self, from: &[f64], to: &[f64]) -> f64 {
        if self.path.detours.is_empty() {
            return self.length(from) - self.length(to);
        }
        self.shortenings(from, to).pop().unwrap_or(0.0)
    }

    /// Where the path is shortest on the straight way `from` one place `to` another, jumps aside.
    pub fn shortest(&mut self, from: &[f64], to: &[f64]) -> Vec<f64> {
        let all = self.shortenings(from, to);
        let (last, level) = (all.len() - 1, LEVEL * self.rest_length);
        let best = (0..=last).fold(0, |best, step| if all[step] > all[best] + level { step } else { best });
        let at = |step: usize| -> Vec<f64> {
            if step == last { to.to_vec() } else { between(from, to, step as f64 / last as f64).collect() }
        };
        let goes_on = self.length_and_gain(from, to, best as f64 / last as f64).1 >= 0.0;
        self.descend(&at(best), &at(if goes_on { (best + 1).min(last) } else { best.saturating_sub(1) }))
    }

    /// Goes straight `from` one place `to` another, and returns where the path stops shortening.
    pub fn descend(&mut self, from: &[f64], to: &[f64]) -> Vec<f64> {
        let extent = self.extent(from, to);
        let level = LEVEL * self.rest_length * extent;
        let mut gain = |progress: f64| self.length_and_gain(from, to, progress).1;
        let steps = (extent / ANGLE_STEP).ceil().clamp(MIN_STEPS, MAX_STEPS);
        let mut before = (0.0, gain(0.0));
        if extent == 0.0 || before.1 < -level {
            return from.to_vec();
        }
        for progress in (1..=steps as usize).map(|step| step as f64 / steps) {
            let here = (progress, gain(progress));
            if here.1 <= level {
                let end = match () {
                    _ if before.1 <= level => before.0,
                    _ if here.1 >= 0.0 => here.0,
                    _ => find_root(&mut gain, before, here, 0.5 * (before.0 + here.0), 1e-5 * level),
                };
                return between(from, to, end).collect();
            }
            before = here;
        }
        to.to_vec()
    }

    /// The span that the coordinates in `slots` change, if it is the only one, and they move one bone.
    pub fn sole_span(&self, slots: &[usize]) -> Option<SoleSpan> {
        let mut crossings = self.path.crossings.iter().filter(|crossing| slots.contains(&crossing.slot));
        let first = *crossings.next()?;
        if crossings.any(|other| other.link != first.link) {
            return None;
        }
        let parent = |&link: &usize| (link > first.link).then(|| self.path.link_parents[link]);
        let moves = |link: usize| std::iter::successors(Some(link), parent).last() == Some(first.link);
        let in_detours = self.path.detours.iter().any(|detour| {
            let (points, wraps) = (&self.model.points[detour.points.clone()], &self.model.wraps[detour.wraps.clone()]);
            let mut links = points.iter().map(|point| point.link).chain(wraps.iter().map(|wrap| wrap.link));
            links.any(|link| moves(link) != moves(points[0].link))
                || points.iter().any(|point| point.when.is_some())
                || wraps.iter().any(|wrap| wrap.side_point.is_some())
        });
        let mut spans = self.path.spans.iter().filter(|span| moves(span.links[0]) != moves(span.links[1]));
        let span = spans.next().filter(|span| span.weight == 1.0 && !in_detours && spans.next().is_none())?;
        let bone = *self.chain.iter().find(|bone| self.model.bones[bone.0].twists.contains(&first.twist))?;
        Some(SoleSpan { from: span.from, start_moves: moves(span.links[0]), bone })
    }

    pub fn span_ends(&mut self, offsets: &[f64], span: SoleSpan) -> SpanEnds {
        self.place(offsets.iter().copied(), false);
        let pivot = self.model.bones[span.bone.0].pivot();
        let [start, end] = [0, 1].map(|end| self.bench.routes.points[span.from + end] - pivot);
        if span.start_moves { SpanEnds { moving: start, still: end } } else { SpanEnds { moving: end, still: start } }
    }
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        for id in &self.path.crossed {
            self.bench.coordinates[id.0] = self.model.coordinates[id.0].rest;
        }
        for bone in &self.chain {
            (self.bench.frames[bone.0], self.bench.placements[bone.0]) =
                (Frame::identity(), Placement::rigid(&Frame::identity()));
        }
    }
}

fn between<'a>(from: &'a [f64], to: &'a [f64], progress: f64) -> impl Iterator<Item = f64> + 'a {
    from.iter().zip(to).map(move |(from, to)| from + (to - from) * progress)
}
