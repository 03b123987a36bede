//! Tells which muscles, groups and coordinates a reload has renamed, so that what was made with them is kept.

use std::collections::HashMap;

use crate::geometry::Point;
use crate::model::Model;

/// From old names to new ones.
pub struct Renames {
    pub controls: NameChanges,
    pub coordinates: NameChanges,
}

pub struct NameChanges(HashMap<String, String>);

impl Renames {
    pub fn between(old: &Model, new: &Model) -> Renames {
        Renames {
            controls: NameChanges::between(controls(old), controls(new)),
            coordinates: NameChanges::between(coordinates(old), coordinates(new)),
        }
    }
}

/// Each name, with the points by which it is known: the ends of its muscles' paths.
fn controls(model: &Model) -> Vec<(&str, Vec<Point>)> {
    let ends = |muscle: usize| {
        let points = &model.muscles.paths[muscle].points;
        [points.start, points.end - 1].map(|point| model.muscles.points[point].rest)
    };
    let all = model.controls.all.iter();
    all.map(|control| (&*control.label.name, control.members.iter().flat_map(|(id, _)| ends(id.0)).collect())).collect()
}

/// Each name, with the ends of the bone that it moves.
fn coordinates(model: &Model) -> Vec<(&str, Vec<Point>)> {
    let bone = |id| &model.skeleton.bones[model.skeleton.joint_of(id).bone.0];
    model.coordinates().map(|(id, name)| (name, vec![bone(id).start, bone(id).end])).collect()
}

impl NameChanges {
    /// A name that has gone is matched to a new one with the same points, or else to the new one in its place.
    fn between(old: Vec<(&str, Vec<Point>)>, new: Vec<(&str, Vec<Point>)>) -> NameChanges {
        let only_in = |these: &[(&str, Vec<Point>)], those: &[(&str, Vec<Point>)]| -> Vec<usize> {
            let others: std::collections::HashSet<&str> = those.iter().map(|(name, _)| *name).collect();
            (0..these.len()).filter(|&index| !others.contains(these[index].0)).collect()
        };
        let mut appeared = only_in(&new, &old);
        let mut changes = HashMap::new();
        for gone in only_in(&old, &new) {
            let same_points = appeared.iter().position(|&index| new[index].1 == old[gone].1);
            let same_place = appeared.iter().position(|&index| index == gone && old.len() == new.len());
            if let Some(found) = same_points.or(same_place) {
                changes.insert(old[gone].0.to_owned(), new[appeared.remove(found)].0.to_owned());
            }
        }
        NameChanges(changes)
    }

    /// What is called `name` in the old model is called this in the new.
    pub fn apply(&self, name: &str) -> String {
        self.0.get(name).map_or(name, String::as_str).to_owned()
    }
}
