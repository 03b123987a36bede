//! The spans and the common wraps of all paths, packed four at a time for vector instructions.
//!
//! A batch goes from the bones' placements straight to lengths and moment arms, and keeps no points. A path with any
//! other kind of section is routed by itself instead, and so is one that is in an unusual case in some pose.

mod measure;

use std::ops::Range;

use super::{Muscles, Path, Wrap};
use crate::geometry::lanes::{LANES, PackedVectors};
use crate::geometry::{BatchKind, SolidBatch};
pub(super) use measure::Sums;

/// For each of a path's crossings and points. A path that goes back and forth over many joints would need more, and then
/// passing its pull from link to link is quicker.
const MAX_LEVERS: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Batches {
    spans: Vec<SpanBatch>,
    wraps: Vec<WrapBatch>,
    /// Every batch's, end to end.
    levers: Vec<Levers>,
    /// For each muscle, whether it is in no batch.
    pub(super) is_left_out: Vec<bool>,
    /// For each muscle, the length of its spans that never change.
    pub(super) fixed_lengths: Vec<f64>,
    /// Where each muscle's moment arms start, and where the last one's end.
    pub(super) arm_starts: Vec<usize>,
}

/// Parts of paths from one point to the next. A spare lane repeats another, with a weight of 0.
#[derive(Clone, Debug)]
struct Ends {
    muscles: [u32; LANES],
    weights: [f64; LANES],
    points: [Points; 2],
}

#[derive(Clone, Debug)]
struct Points {
    bones: [u32; LANES],
    rest: PackedVectors,
}

#[derive(Clone, Debug)]
struct SpanBatch {
    ends: Ends,
    levers: Range<usize>,
}

#[derive(Clone, Debug)]
struct WrapBatch {
    ends: Ends,
    solids: SolidBatch,
    centers: Points,
    /// The solids' X and Y, at rest.
    axes: [PackedVectors; 2],
    /// Of the spans before and after the solids.
    levers: [Range<usize>; 2],
}

/// A twist between a span's two links, which gives the span a moment arm.
#[derive(Clone, Copy, Default)]
struct Lever {
    twist: u32,
    /// Among all muscles' moment arms.
    arm: u32,
    /// 1 if it moves the span's start, −1 if it moves its end, and 0 in a spare lane.
    sign: f64,
}

/// One [`Lever`] for each lane.
#[derive(Clone, Debug)]
struct Levers {
    twists: [u32; LANES],
    arms: [u32; LANES],
    signs: [f64; LANES],
}

/// A span or a wrap that waits for its lane.
struct Member<'a> {
    muscle: usize,
    from: usize,
    weight: f64,
    wrap: Option<(BatchKind, &'a Wrap)>,
    /// A span has only the first list.
    levers: [Vec<Lever>; 2],
}

impl Batches {
    pub fn new(muscles: &Muscles) -> Batches {
        let mut batches = Batches { arm_starts: vec![0], ..Batches::default() };
        let mut all = Vec::new();
        for (muscle, path) in muscles.paths.iter().enumerate() {
            let first_arm = batches.arm_starts[muscle];
            let own = members(muscle, first_arm, muscles);
            batches.is_left_out.push(own.is_none());
            batches.fixed_lengths.push(path.fixed_length);
            batches.arm_starts.push(first_arm + path.crossed.len());
            all.extend(own.into_iter().flatten());
        }
        // Neighbours with as many levers leave few lanes spare.
        all.sort_by_key(|member| (member.kind(), member.levers[0].len(), member.levers[1].len()));
        for four in all.chunk_by(|a, b| a.kind() == b.kind()).flat_map(|alike| alike.chunks(LANES)) {
            batches.add(four, muscles);
        }
        batches
    }

    /// Up to four of one kind.
    fn add(&mut self, members: &[Member<'_>], muscles: &Muscles) {
        let lanes: [&Member<'_>; LANES] = std::array::from_fn(|lane| members.get(lane).unwrap_or(&members[0]));
        let points = |end: usize| {
            let points = lanes.map(|member| &muscles.points[member.from + end]);
            Points {
                bones: points.map(|own| own.bone.0 as u32),
                rest: PackedVectors::new(points.map(|own| own.rest.coords)),
            }
        };
        let ends = Ends {
            muscles: lanes.map(|member| member.muscle as u32),
            weights: std::array::from_fn(|lane| members.get(lane).map_or(0.0, |member| member.weight)),
            points: [points(0), points(1)],
        };
        let [before, after] = [0, 1].map(|span| self.add_levers(members, span));
        let Some((kind, first)) = members[0].wrap else { return self.spans.push(SpanBatch { ends, levers: before }) };

        let wraps = lanes.map(|member| member.wrap.map_or(first, |(_, wrap)| wrap));
        let surfaces = wraps.map(|wrap| &muscles.surfaces[wrap.surface]);
        self.wraps.push(WrapBatch {
            ends,
            solids: SolidBatch::new(kind, std::array::from_fn(|lane| (surfaces[lane].solid, wraps[lane].passage))),
            centers: Points {
                bones: surfaces.map(|own| own.bone.0 as u32),
                rest: PackedVectors::new(surfaces.map(|own| own.placement.origin)),
            },
            axes: [0, 1].map(|axis| PackedVectors::new(surfaces.map(|own| own.placement.axes.column(axis).into()))),
            levers: [before, after],
        });
    }

    fn add_levers(&mut self, members: &[Member<'_>], span: usize) -> Range<usize> {
        let first = self.levers.len();
        for row in 0..members.iter().map(|member| member.levers[span].len()).max().unwrap_or(0) {
            let of_lane = |lane: usize| members.get(lane)?.levers[span].get(row).copied();
            let lanes: [Lever; LANES] = std::array::from_fn(|lane| of_lane(lane).unwrap_or_default());
            self.levers.push(Levers {
                twists: lanes.map(|lever| lever.twist),
                arms: lanes.map(|lever| lever.arm),
                signs: lanes.map(|lever| lever.sign),
            });
        }
        first..self.levers.len()
    }
}

impl Member<'_> {
    fn kind(&self) -> Option<BatchKind> {
        self.wrap.map(|(kind, _)| kind)
    }
}

/// `None` if any part of the muscle's path fits no batch.
fn members(muscle: usize, first_arm: usize, muscles: &Muscles) -> Option<Vec<Member<'_>>> {
    let path = &muscles.paths[muscle];
    let mut room = MAX_LEVERS * (path.crossings.len() + path.points.len());
    let mut levers = |links: [usize; 2]| {
        let levers = levers_between(links, path, first_arm);
        room = room.checked_sub(levers.len())?;
        Some(levers)
    };
    let mut members = Vec::new();
    for span in muscles.spans_of(path) {
        let levers = [levers(span.links)?, Vec::new()];
        members.push(Member { muscle, from: span.from, weight: span.weight, wrap: None, levers });
    }
    for section in muscles.sections_of(path) {
        let wrap =
            muscles.wraps.get(section.wraps.start).filter(|wrap| section.is_single && wrap.side_point.is_none())?;
        let (surface, from) = (&muscles.surfaces[wrap.surface], *section.points.start());
        let kind = BatchKind::of(&surface.solid, wrap.passage, surface.convention)?;
        let levers =
            [levers([muscles.points[from].link, wrap.link])?, levers([wrap.link, muscles.points[from + 1].link])?];
        members.push(Member { muscle, from, weight: section.weight, wrap: Some((kind, wrap)), levers });
    }
    Some(members)
}

/// Climbs from both links to the one that carries both.
fn levers_between([mut start, mut end]: [usize; 2], path: &Path, first_arm: usize) -> Vec<Lever> {
    let mut levers = Vec::new();
    while start != end {
        // A parent comes before its children, so the later link cannot carry the other.
        let (link, sign) = if start > end { (&mut start, 1.0) } else { (&mut end, -1.0) };
        let from_link = &path.crossings[path.crossings.partition_point(|crossing| crossing.link < *link)..];
        let own = from_link.iter().take_while(|crossing| crossing.link == *link);
        levers.extend(own.map(|crossing| Lever {
            twist: crossing.twist as u32,
            arm: (first_arm + crossing.slot) as u32,
            sign,
        }));
        *link = path.link_parents[*link];
    }
    levers
}

#[cfg(test)]
mod tests {
    use crate::Model;
    use crate::kinematics::MomentArms;

    /// Two ball joints, and muscles that each cross them over a wrap of their own, in every way that a batch takes.
    fn tangle(random: &mut fastrand::Rng) -> Model {
        let mut text = String::from(
            "bone = [{ name = 'b0', end = [0, 0.1, 0] },
                { name = 'b1', parent = 'b0', end = [0, 0.2, 0], joint = { type = 'ball' } },
                { name = 'b2', parent = 'b1', end = [0, 0.3, 0], joint = { type = 'ball' } }]\n",
        );
        let mut vector = |size: f64| [(); 3].map(|()| size * (2.0 * random.f64() - 1.0));
        for index in 0..61 {
            let solid = ["'sphere'".to_owned(), format!("'cylinder'\naxis = {:?}", vector(1.0))];
            let way = [String::new(), ", inside = true".to_owned(), format!(", side = {:?}", vector(1.0))];
            let (solid, way, rule) = (&solid[index % 2], &way[index / 2 % 3], ["continuous", "mujoco"][index / 6 % 2]);
            let ([center, origin, via, tendon], bone) = ([0.03, 0.15, 0.15, 0.15].map(&mut vector), index / 12 % 3);
            text += &format!(
                "[[wrap]]\nname = 'w{index}'\ntype = {solid}\nrule = '{rule}'\nradius = 0.05\nbone = 'b{bone}'\noffset = {center:?}
                [[muscle]]\nname = 'm{index}'\nmoves = []\norigin = {{ bone = 'b0', offset = {origin:?} }}
                via = [{{ wrap = 'w{index}'{way} }}, {{ bone = 'b2', offset = {via:?} }}]
                tendon = {{ bone = 'b1', offset = {tendon:?} }}\n"
            );
        }
        Model::from_toml(&text).unwrap()
    }

    #[test]
    fn batches_give_what_routing_each_path_gives() {
        let mut random = fastrand::Rng::with_seed(21);
        for Model { skeleton, muscles, .. } in [tangle(&mut random), Model::load("skeletons/humanoid.toml").unwrap()] {
            let mut routed = muscles.clone();
            routed.batches.is_left_out.fill(true);
            let mut pose = crate::kinematics::KinematicState::new(&skeleton, &muscles);
            let (mut arms, mut batched) = (MomentArms::new(&skeleton, &muscles), 0);
            for _ in 0..500 {
                let [expected, found] = [&routed, &muscles].map(|muscles| {
                    pose.update_with_moment_arms(&skeleton, muscles, &mut arms);
                    [&pose.lengths[..], &arms.values].concat()
                });
                for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                    assert!((found - expected).abs() < 1e-11, "value {index} is {found}, and not {expected}");
                }
                batched += arms.needs_routing.iter().filter(|needs| !**needs).count();
                pose.coordinates.fill_with(|| 3.0 * random.f64() - 1.5);
            }
            assert!(
                batched > 400 * muscles.paths.len(),
                "most paths must come from the batches, for this to test them"
            );
        }
    }
}
