//! Where a path lies on one wrap surface, in the world.

use super::wrench::Tensions;
use super::{Muscles, Wrap, WrapSurface};
use crate::geometry::{Passage, Placement, Point, Touch};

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

impl PlacedBones<'_> {
    #[inline(always)]
    pub(super) fn surface_frame(&self, wrap: &Wrap) -> Placement {
        let surface = &self.muscles.surfaces[wrap.surface];
        self.placements[surface.bone.0].after(&surface.placement)
    }

    #[inline(always)]
    pub(super) fn passage(&self, wrap: &Wrap, frame: &Placement) -> Passage {
        wrap.side_point.map_or(wrap.passage, |(bone, point)| {
            Passage::Side(frame.undo_rigid(&self.placements[bone.0].point(&point.coords)))
        })
    }

    #[inline(always)]
    pub(super) fn contact(&self, wrap: &Wrap, ends: [&Point; 2]) -> Option<Contact> {
        let (surface, frame) = (&self.muscles.surfaces[wrap.surface], self.surface_frame(wrap));
        let passage = self.passage(wrap, &frame);
        let ends = [frame.undo_rigid(&ends[0].coords), frame.undo_rigid(&ends[1].coords)];
        let touch = surface.solid.touch(&ends, passage, surface.convention).filter(|touch| touch.length.is_finite())?;
        Some(Contact { ends: [frame.point(&touch.entry).into(), frame.point(&touch.exit).into()], touch })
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
