//! Where the ropes, props and soft bodies are at one moment.

use super::rope::shift_with_ends;
use super::{Anchor, ObjectId, SecondaryMotion};
use crate::geometry::{Frame, Point, Vec3, corner_signs};
use crate::kinematics::Posed;

/// Where a model's ropes, props and soft bodies are at one moment.
#[derive(Clone, Debug, Default)]
pub struct Particles {
    pub(crate) ropes: Vec<Vec<Vec3>>,
    /// For each rope, whether each end has been let go.
    pub(crate) cuts: Vec<[bool; 2]>,
    pub(crate) props: Vec<Frame>,
    /// Those of the props.
    pub(crate) half_sizes: Vec<Vec3>,
    pub(crate) soft_bodies: Vec<Vec<Vec3>>,
}

pub(super) fn anchor_position<'a>(
    anchor: &Anchor,
    secondary: &SecondaryMotion,
    pose: Posed<'_>,
    prop: impl Fn(usize) -> Frame,
    nodes: impl Fn(usize) -> &'a [Vec3],
) -> Vec3 {
    match *anchor {
        Anchor::World(at) => at,
        Anchor::Bone(bone, rest) => (pose.state.frames[bone.0] * rest).coords,
        Anchor::Belly(muscle, spot) => pose.belly_placement(muscle).point(&spot),
        Anchor::SoftBody(body, vertex) => secondary.soft_bodies[body].vertex(vertex, nodes(body)),
        Anchor::Prop(index, own) => (prop(index) * Point::from(own)).coords,
    }
}

impl Particles {
    /// `fraction` of the way to `next`, with each rope's ends exactly on their anchors in `pose`.
    pub(crate) fn towards(
        &self,
        mut next: Particles,
        fraction: f64,
        secondary: &SecondaryMotion,
        pose: Posed<'_>,
    ) -> Particles {
        let from_points = self.ropes.iter().chain(&self.soft_bodies).flatten();
        let to_points = next.ropes.iter_mut().chain(&mut next.soft_bodies).flatten();
        for (to, from) in to_points.zip(from_points) {
            *to = from.lerp(to, fraction);
        }
        for (to, from) in next.props.iter_mut().zip(&self.props) {
            *to = from.try_lerp_slerp(to, fraction, 1e-9).unwrap_or(*to);
        }
        for ((points, cuts), rope) in next.ropes.iter_mut().zip(&next.cuts).zip(&secondary.ropes) {
            let gaps = [(0, 0), (1, rope.links)].map(|(end, index)| {
                let anchor = rope.anchors()[end].filter(|_| !cuts[end])?;
                let position =
                    anchor_position(anchor, secondary, pose, |prop| next.props[prop], |body| &next.soft_bodies[body]);
                Some(position - points[index])
            });
            // The whole rope moves with its ends, so that no link is drawn stretched.
            shift_with_ends(points, gaps);
        }
        next
    }

    /// In the world: a rope's points from its `from` end, a prop's eight corners, or a soft body's nodes.
    ///
    /// # Panics
    ///
    /// It may, on an id from another model.
    pub fn points(&self, object: ObjectId) -> Vec<[f64; 3]> {
        self.of(object).into_iter().map(Into::into).collect()
    }

    pub(crate) fn of(&self, object: ObjectId) -> Vec<Vec3> {
        match object {
            ObjectId::Rope(index) => self.ropes[index].clone(),
            ObjectId::Prop(index) => {
                let corner = |corner: usize| Point::from(corner_signs(corner).component_mul(&self.half_sizes[index]));
                (0..8).map(|own| (self.props[index] * corner(own)).coords).collect()
            }
            ObjectId::SoftBody(index) => self.soft_bodies[index].clone(),
        }
    }
}
