//! Works out once which bones and coordinates a path depends on, and which of its spans ever change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::paths::Stops;
use crate::kinematics::{BoneId, Branch, Crossing, Muscles, Path, PathPoint, Section, Skeleton, Span, Wrap};

/// The bones that carry some of the path's stops but not all, parents first.
pub(super) fn chain(points: &[PathPoint], wraps: &[Wrap], skeleton: &Skeleton, muscles: &Muscles) -> Vec<BoneId> {
    let mut touched: BTreeSet<BoneId> = points.iter().map(|point| point.bone).collect();
    for wrap in wraps {
        touched.insert(muscles.surfaces[wrap.surface].bone);
        touched.extend(wrap.side_point.map(|(bone, _)| bone));
    }
    let (Some(first), Some(last)) = (touched.first(), touched.last()) else { return Vec::new() };
    let mut chain = BTreeSet::new();
    for &bone in &touched {
        for bone in skeleton.ancestry(bone) {
            let carries_all = bone <= *first && last.0 < skeleton.bones[bone.0].subtree_end;
            if carries_all || !chain.insert(bone) {
                break;
            }
        }
    }
    chain.into_iter().collect()
}

/// Adds the stops to the lists of `muscles`. The path's rest length is yet to be measured.
pub(super) fn add_path(mut stops: Stops, chain: &[BoneId], skeleton: &Skeleton, muscles: &mut Muscles) -> Path {
    let first = muscles.points.len();
    let mut path = Path { points: first..first + stops.points.len(), link_parents: vec![0], ..Path::default() };
    let links = add_links(chain, &mut path, skeleton);
    let link = |bone: BoneId| links.get(&bone).copied().unwrap_or(0);
    for point in &mut stops.points {
        point.link = link(point.bone);
    }
    for wrap in &mut stops.wraps {
        wrap.link = link(muscles.surfaces[wrap.surface].bone);
        wrap.after += first;
        wrap.until = wrap.until.map(|until| first + until);
    }
    let (first_span, first_section, first_wrap) = (muscles.spans.len(), muscles.sections.len(), muscles.wraps.len());
    let mut next_wrap = first_wrap;
    muscles.points.extend(stops.points);
    muscles.wraps.extend(stops.wraps);

    let ends = stops.branches.iter().skip(1).map(|&(start, _)| first + start).chain([path.points.end]);
    for (&(start, weight), end) in stops.branches.iter().zip(ends) {
        path.branches.push(Branch { points: first + start..end, weight });
        let mut from = first + start;
        while from + 1 < end {
            let (to, wraps) = end_of_section(from, end, next_wrap, muscles);
            next_wrap = wraps.end;
            add_section([from, to], wraps, weight, &mut path, muscles);
            from = to;
        }
    }
    Path {
        spans: first_span..muscles.spans.len(),
        sections: first_section..muscles.sections.len(),
        wraps: first_wrap..next_wrap,
        ..path
    }
}

/// The first point after `from` that is always there and that no wrap reaches past, with the wraps before it.
fn end_of_section(from: usize, branch_end: usize, first_wrap: usize, muscles: &Muscles) -> (usize, Range<usize>) {
    let (mut to, mut next_wrap) = (from + 1, first_wrap);
    loop {
        while let Some(wrap) = muscles.wraps.get(next_wrap).filter(|wrap| wrap.after < to) {
            to = to.max(wrap.until.unwrap_or(to));
            next_wrap += 1;
        }
        if to + 1 == branch_end || muscles.points[to].when.is_none() {
            return (to, first_wrap..next_wrap);
        }
        to += 1;
    }
}

/// Files the part between two points under the cheapest kind that it is: fixed, straight, or a section.
fn add_section([from, to]: [usize; 2], wraps: Range<usize>, weight: f64, path: &mut Path, muscles: &mut Muscles) {
    let points = &muscles.points[from..=to];
    let is_one_span = points.len() == 2 && points.iter().all(|point| point.when.is_none());
    if !is_one_span || !wraps.is_empty() {
        let stops = muscles.stop_count..muscles.stop_count + points.len() + wraps.len();
        muscles.stop_count = stops.end;
        let is_single = is_one_span && wraps.len() == 1;
        muscles.sections.push(Section { points: from..=to, is_single, wraps, stops, weight });
    } else if points[0].link == points[1].link {
        path.fixed_length += weight * (points[1].rest - points[0].rest).norm();
    } else {
        muscles.spans.push(Span { from, links: [points[0].link, points[1].link], weight });
    }
}

/// A bone with no joint is one link with its parent. Returns each bone's link.
fn add_links(chain: &[BoneId], path: &mut Path, skeleton: &Skeleton) -> BTreeMap<BoneId, usize> {
    let mut links = BTreeMap::new();
    for &id in chain {
        let bone = &skeleton.bones[id.0];
        let mut link = bone.parent.and_then(|parent| links.get(&parent).copied()).unwrap_or(0);
        if !bone.twists.is_empty() {
            path.link_parents.push(link);
            link = path.link_parents.len() - 1;
            path.crossings.extend(bone.twists.clone().map(|twist| Crossing { link, twist, slot: 0 }));
        }
        links.insert(id, link);
    }
    path.crossed = path.crossings.iter().map(|crossing| skeleton.twist_coordinates[crossing.twist]).collect();
    path.crossed.sort();
    path.crossed.dedup();
    for crossing in &mut path.crossings {
        crossing.slot = path.crossed.partition_point(|&id| id < skeleton.twist_coordinates[crossing.twist]);
    }
    links
}
