//! What is amiss with a path that has just been routed.

use super::{Path, PathGeometry, PlacedBones, Wrap};
use crate::geometry::{Convention, Passage, Point, Solid};

impl PathGeometry {
    /// Of the points that the path's wraps run between, the one that is deepest inside its wrap. Returns that surface,
    /// and the depth in metres.
    pub fn deepest_point_inside(&self, path: &Path, bones: PlacedBones<'_>) -> Option<(usize, f64)> {
        let muscles = bones.muscles;
        let depths = muscles.wraps_of(path).iter().filter_map(|wrap| {
            let (frame, solid) = (bones.surface_frame(wrap), &muscles.surfaces[wrap.surface].solid);
            // A path that is led through a surface may well end in it.
            if matches!(bones.passage(wrap, &frame), Passage::Inside) {
                return None;
            }
            let deepest = self.points_around(wrap, bones).map(|point| solid.depth_of(&frame.undo_rigid(&point.coords)));
            Some((wrap.surface, deepest.reduce(f64::max)?))
        });
        depths.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// For a path whose only wrap is one of OpenSim's cylinders: that surface, and how many metres longer OpenSim
    /// makes the path.
    pub fn excess_in_opensim(&self, path: &Path, bones: PlacedBones<'_>) -> Option<(usize, f64)> {
        let [wrap] = bones.muscles.wraps_of(path) else { return None };
        let surface = &bones.muscles.surfaces[wrap.surface];
        if !matches!((surface.solid, surface.convention), (Solid::Cylinder { .. }, Convention::OpenSim)) {
            return None;
        }
        let (ends, taut) = self.contact_of(path.wraps.start, bones.muscles.sections_of(path))?;
        let frame = bones.surface_frame(wrap);
        let added_in_opensim = |ends: [&Point; 2]| {
            let contact = bones.contact(wrap, ends)?;
            Some(
                contact.added_length(ends)
                    + contact.touch.excess_in_opensim(&ends.map(|end| frame.undo_rigid(&end.coords))),
            )
        };
        // Unless a span cuts the cylinder, OpenSim takes the one that it lengthens least by its own reckoning.
        let points: Vec<&Point> = self.points_around(wrap, bones).collect();
        let added = match taut.touch.cuts {
            true => added_in_opensim(ends),
            false => points.windows(2).filter_map(|span| added_in_opensim([span[0], span[1]])).reduce(f64::min),
        };
        Some((wrap.surface, added? - taut.added_length(ends)))
    }

    /// The ends of the spans that a wrap may lie on.
    fn points_around<'a>(&'a self, wrap: &Wrap, bones: PlacedBones<'a>) -> impl Iterator<Item = &'a Point> {
        let ends = wrap.after..=wrap.until.unwrap_or(wrap.after + 1);
        ends.filter(move |&point| bones.muscles.points[point].is_active(bones.coordinates))
            .map(|point| &self.points[point])
    }
}
