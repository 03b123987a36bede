//! Stands a model in its rest pose, in our axes.

use std::collections::{HashMap, VecDeque};
use std::f64::consts::FRAC_PI_2;

use super::anatomy::{Anatomy, GROUND, Joint, Step, reversed};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Vec3};

/// Followers of followers, past which the compiler finds a cycle.
const MAX_CHAIN: usize = 10;

pub(super) struct Layout {
    /// Each coordinate's rest value.
    pub values: Vec<f64>,
    /// Each body's frame in the world.
    pub frames: Vec<Frame>,
    /// Each body but the ground, parents first.
    order: Vec<usize>,
    /// The joint that hangs each body from its parent.
    joints: Vec<Option<usize>>,
}

impl Layout {
    /// Turns round any joint that leads towards the ground, and leaves out those that close a loop.
    pub fn new(anatomy: &mut Anatomy) -> Result<Layout, Diagnostic> {
        let mut values: Vec<f64> = anatomy.coordinates.iter().map(|coordinate| coordinate.rest).collect();
        for (index, coordinate) in (0..MAX_CHAIN).flat_map(|_| anatomy.coordinates.iter().enumerate()) {
            if let Some(drive) = &coordinate.follows {
                values[index] = drive.shape.value(values[drive.coordinate]);
            }
        }
        let count = anatomy.bodies.len();
        let ground = Frame::from_parts(Vec3::zeros().into(), anatomy.upright);
        let mut layout = Layout { values, frames: vec![ground; count], order: Vec::new(), joints: vec![None; count] };
        layout.hang_bodies(anatomy);
        if let Some(loose) =
            (1..count).find(|&body| layout.joints[body].is_none()).map(|body| &anatomy.bodies[body].origin)
        {
            let message = format!("no chain of joints leads from the ground to the body `{}`", loose.name);
            return Err(loose.error(message, "give it a joint whose parent is the ground, or hangs from it"));
        }
        if anatomy.may_face_anywhere {
            let turn = Frame::rotation(Vec3::y() * layout.turn_to_face_forwards(anatomy));
            layout.frames.iter_mut().for_each(|frame| *frame = turn * *frame);
        }
        Ok(layout)
    }

    fn hang_bodies(&mut self, anatomy: &mut Anatomy) {
        let mut touching = vec![Vec::new(); anatomy.bodies.len()];
        for (index, joint) in anatomy.joints.iter().enumerate() {
            touching[joint.parent].push(index);
            touching[joint.child].push(index);
        }
        let mut is_seen = vec![false; anatomy.joints.len()];
        let mut waiting: VecDeque<(usize, usize)> = touching[GROUND].iter().map(|&joint| (GROUND, joint)).collect();
        while let Some((parent, index)) = waiting.pop_front() {
            if std::mem::replace(&mut is_seen[index], true) {
                continue;
            }
            let joint = &mut anatomy.joints[index];
            if joint.parent != parent {
                (joint.parent, joint.child, joint.steps) = (parent, joint.parent, reversed(&joint.steps));
            }
            let child = joint.child;
            if child == GROUND || self.joints[child].is_some() {
                let origin = joint.origin.clone();
                let message = format!("the joint `{}` is left out: it closes a loop of bodies", origin.name);
                anatomy.warn(&origin, message, "a skeleton is a tree; tie coordinates together with `follows`");
                continue;
            }
            (self.frames[child], self.joints[child]) = (self.after(parent, &joint.steps), Some(index));
            self.order.push(child);
            // Depth first, so that each limb is written in one piece; joints that point backwards wait.
            for &next in touching[child].iter().rev() {
                if anatomy.joints[next].parent == child {
                    waiting.push_front((child, next));
                } else {
                    waiting.push_back((child, next));
                }
            }
        }
    }

    /// The joints that the bodies hang by, parents first.
    pub fn joints_in_order<'a>(&'a self, anatomy: &'a Anatomy) -> impl Iterator<Item = &'a Joint> {
        self.order.iter().filter_map(|&body| Some(&anatomy.joints[self.joints[body]?]))
    }

    /// Where these steps lead from a body.
    pub fn after(&self, body: usize, steps: &[Step]) -> Frame {
        steps.iter().fold(self.frames[body], |frame, step| frame * step.frame(&self.values))
    }

    /// The quarter turns about Y that put the bodies named `_l` towards +X from their twins.
    fn turn_to_face_forwards(&self, anatomy: &Anatomy) -> f64 {
        let places = anatomy.bodies.iter().zip(&self.frames);
        let places: HashMap<&str, Vec3> =
            places.map(|(body, frame)| (&*body.origin.name, frame.translation.vector)).collect();
        let across = anatomy.bodies.iter().filter_map(|body| {
            let twin = format!("{}_r", body.origin.name.strip_suffix("_l")?);
            Some(places[&*body.origin.name] - places.get(&*twin)?)
        });
        let left: Vec3 = across.sum();
        (left.z.atan2(left.x) / FRAC_PI_2).round() * FRAC_PI_2
    }
}
