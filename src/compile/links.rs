//! Works out once which bones and coordinates a path depends on, and which of its spans ever change.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::Stops;
use crate::model::{BoneId, Crossing, Detour, Model, Path, Span};

/// The bones that carry some of the path's stops but not all, parents first.
pub(super) fn chain(stops: &Stops, model: &Model) -> Vec<BoneId> {
    let wrapped = stops
        .wraps
        .iter()
        .flat_map(|wrap| [Some(model.surfaces[wrap.surface].bone), wrap.side_point.map(|(bone, _)| bone)]);
    let touched: BTreeSet<BoneId> = stops.points.iter().map(|point| point.bone).chain(wrapped.flatten()).collect();
    let (Some(first), Some(last)) = (touched.first(), touched.last()) else { return Vec::new() };
    let mut chain = BTreeSet::new();
    for &bone in &touched {
        for bone in std::iter::successors(Some(bone), |&bone| model.parent(bone)) {
            let carries_all = bone <= *first && last.0 < model.bones[bone.0].subtree_end;
            if carries_all || !chain.insert(bone) {
                break;
            }
        }
    }
    chain.into_iter().collect()
}

/// Adds the stops to the model.
pub(super) fn add_path(mut stops: Stops, chain: &[BoneId], model: &mut Model) -> Path {
    let first = model.points.len();
    let mut path = Path { points: first..first + stops.points.len(), link_parents: vec![0], ..Path::default() };
    let links = add_links(chain, &mut path, model);
    let link = |bone: BoneId| links.get(&bone).copied().unwrap_or(0);
    stops.points.iter_mut().for_each(|point| point.link = link(point.bone));
    for wrap in &mut stops.wraps {
        wrap.link = link(model.surfaces[wrap.surface].bone);
        (wrap.after, wrap.until) = (first + wrap.after, wrap.until.map(|until| first + until));
    }
    let mut next_wrap = model.wraps.len();
    model.points.extend(stops.points);
    model.wraps.extend(stops.wraps);

    let ends = stops.branches.iter().skip(1).map(|&(start, _)| first + start).chain([path.points.end]);
    for (&(start, weight), end) in stops.branches.iter().zip(ends) {
        path.branches.push((first + start..end, weight));
        let mut from = first + start;
        while from + 1 < end {
            // A stretch ends at the first point that is always there, and that no wrap reaches past.
            let (mut to, first_wrap) = (from + 1, next_wrap);
            loop {
                while let Some(wrap) = model.wraps.get(next_wrap).filter(|wrap| wrap.after < to) {
                    to = to.max(wrap.until.unwrap_or(to));
                    next_wrap += 1;
                }
                if to + 1 == end || model.points[to].when.is_none() {
                    break;
                }
                to += 1;
            }
            let (points, wraps) = (&model.points[from..=to], first_wrap..next_wrap);
            let is_one_span = points.len() == 2 && points.iter().all(|point| point.when.is_none());
            if !is_one_span || !wraps.is_empty() {
                let room = model.stop_count..model.stop_count + points.len() + wraps.len();
                model.stop_count = room.end;
                path.detours.push(Detour {
                    points: from..=to,
                    is_single: is_one_span && wraps.len() == 1,
                    wraps,
                    stops: room,
                    weight,
                });
            } else if points[0].link == points[1].link {
                path.fixed_length += weight * (points[1].rest - points[0].rest).norm();
            } else {
                path.spans.push(Span { from, links: [points[0].link, points[1].link], weight });
            }
            from = to;
        }
    }
    path
}

/// A bone with no joint is one link with its parent. Returns each bone's link.
fn add_links(chain: &[BoneId], path: &mut Path, model: &Model) -> BTreeMap<BoneId, usize> {
    let mut links = BTreeMap::new();
    for &id in chain {
        let bone = &model.bones[id.0];
        let mut link = bone.parent.and_then(|parent| links.get(&parent).copied()).unwrap_or(0);
        if !bone.twists.is_empty() {
            path.link_parents.push(link);
            link = path.link_parents.len() - 1;
            path.crossings.extend(bone.twists.clone().map(|twist| Crossing { link, twist, slot: 0 }));
        }
        links.insert(id, link);
    }
    path.crossed = path.crossings.iter().map(|crossing| model.twist_coordinates[crossing.twist]).collect();
    path.crossed.sort();
    path.crossed.dedup();
    for crossing in &mut path.crossings {
        crossing.slot = path.crossed.partition_point(|&id| id < model.twist_coordinates[crossing.twist]);
    }
    links
}
