//! Where a path lies on one wrap surface, in the world.

use std::f64::consts::TAU;

use super::wrench::Tensions;
use super::{Muscles, Wrap, WrapSurface};
use crate::geometry::{Convention, Passage, Placement, Point, Solid, Touch, Vec3};

/// What a path needs to know of a pose.
#[derive(Clone, Copy)]
pub(crate) struct PlacedBones<'a> {
    pub muscles: &'a Muscles,
    pub placements: &'a [Placement],
    pub coordinates: &'a [f64],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    /// Where the path meets the surface and leaves it, in the world.
    pub ends: [Point; 2],
    pub touch: Touch,
}

impl Contact {
    /// How much longer it makes the straight span between these points.
    pub fn added_length(&self, [from, to]: [&Point; 2]) -> f64 {
        (self.ends[0] - from).norm() + self.touch.length + (to - self.ends[1]).norm() - (to - from).norm()
    }
}

impl PlacedBones<'_> {
    #[inline(always)]
    pub(super) fn surface_frame(&self, wrap: &Wrap) -> Placement {
        let surface = &self.muscles.surfaces[wrap.surface];
        self.placements[surface.bone.0].after(&surface.placement)
    }

    #[inline(always)]
    pub(super) fn passage(&self, wrap: &Wrap, frame: &Placement) -> Passage {
        wrap.side_point.map_or(wrap.passage, |(bone, point)| {
            let (side, surface) =
                (frame.undo_rigid(&self.placements[bone.0].point(&point.coords)), &self.muscles.surfaces[wrap.surface]);
            match (surface.convention, surface.solid) {
                // MuJoCo leads a path through the surface for as long as its side site is within the radius.
                (Convention::MuJoCo, Solid::Sphere { radius } | Solid::Cylinder { radius, .. })
                    if side.norm() < radius =>
                {
                    Passage::Inside
                }
                _ => Passage::Side(side),
            }
        })
    }

    /// `point`, or if the surface would shrink to let that in, a point outside it along `direction`.
    pub(super) fn led_out_of(&self, wrap: &Wrap, point: Point, direction: Vec3) -> Point {
        let (surface, frame) = (&self.muscles.surfaces[wrap.surface], self.surface_frame(wrap));
        if !surface.solid.gives_way(self.passage(wrap, &frame), surface.convention) {
            return point;
        }
        let distance = surface.solid.way_out(&frame.undo_rigid(&point.coords), &frame.axes.tr_mul(&direction));
        point + direction * distance
    }

    #[inline(always)]
    pub(super) fn contact(&self, wrap: &Wrap, ends: [&Point; 2]) -> Option<Contact> {
        let (surface, frame) = (&self.muscles.surfaces[wrap.surface], self.surface_frame(wrap));
        let passage = self.passage(wrap, &frame);
        let ends = [frame.undo_rigid(&ends[0].coords), frame.undo_rigid(&ends[1].coords)];
        let touch = surface.solid.touch(&ends, passage, surface.convention).filter(|touch| touch.length.is_finite())?;
        Some(Contact { ends: [frame.point(&touch.entry).into(), frame.point(&touch.exit).into()], touch })
    }

    /// Whether a span that passes a cylinder of OpenSim's on the wrong side would be dragged far out of its way.
    ///
    /// OpenSim does that to some distant span whenever the near one just clears the cylinder, and authors tune their
    /// models until it never does. Beside other wraps, Sinew's span clears it at slightly other poses, so it leaves such
    /// detours out.
    pub(super) fn is_detour(&self, wrap: &Wrap, added_length: f64, span_length: f64) -> bool {
        let surface = &self.muscles.surfaces[wrap.surface];
        let (Solid::Cylinder { radius, .. }, Convention::OpenSim) = (surface.solid, surface.convention) else {
            return false;
        };
        wrap.until.is_some() && added_length > TAU * radius + 0.25 * span_length
    }

    /// Adds the forces that a straight pull on each end leaves out: see [`crate::geometry::Solid::contact_forces`].
    #[cold]
    pub(super) fn add_contact_forces<T: Tensions + ?Sized>(
        &self,
        wrap: &Wrap,
        touch: &Touch,
        ends: [&Point; 2],
        links: [usize; 2],
        weight: f64,
        tensions: &mut T,
    ) {
        let (frame, WrapSurface { solid, convention, .. }) =
            (self.surface_frame(wrap), &self.muscles.surfaces[wrap.surface]);
        let forces = solid.contact_forces(
            &ends.map(|end| frame.undo_rigid(&end.coords)),
            self.passage(wrap, &frame),
            *convention,
            touch,
        );
        for end in 0..2 {
            tensions.add([links[end], wrap.link], ends[end], frame.axes * forces[end] * weight);
        }
    }
}
