//! Gives each figure one root that can tumble any way.
//!
//! Three turns in a row lock when the figure lies on its side, and a free joint on another leaves both undecided. So the
//! simulation has a skeleton of its own, in which a root is three slides and a ball. Its bones move as the file's do.

use nalgebra::{Matrix6, Vector6};

use crate::geometry::{Frame, Vec3};
use crate::kinematics::{AxisKind, BoneId, CoordinateId, FreeRoot, JointAxis, JointKind, Skeleton, Twist, Unit};
use crate::model::Model;

const MAX_ROUNDS: usize = 30;

/// A figure whose root has other coordinates in the simulation than in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct RefittedRoot {
    bone: usize,
    /// The bone whose frame the root takes: itself, or the lowest one whose joint places the figure.
    placed: usize,
    /// The first of its six coordinates.
    first: usize,
}

/// The simulation's skeleton, and the roots in which it differs.
pub(super) fn refit(model: &Model) -> (Skeleton, Vec<RefittedRoot>) {
    let (written, mut skeleton, mut refitted) = (&model.skeleton, model.skeleton.clone(), Vec::new());
    for root in FreeRoot::all(written) {
        let joint = &written.joints[root.joint.0];
        let (BoneId(bone), first) = (joint.bone, joint.coordinates.start);
        let is_plain = |index: usize| {
            let own = &written.coordinates[index];
            !own.is_locked() && own.follows.is_none() && !model.muscles.any_crosses(CoordinateId(index))
        };
        if joint.coordinates.len() != 6
            || written.bones[bone].twists.len() != 6
            || !joint.coordinates.clone().all(is_plain)
        {
            continue;
        }
        let lower = (bone + 1..written.bones[bone].subtree_end).filter(|&own| written.places_figure(BoneId(own)));
        let mut placed = bone;
        for own in lower {
            placed = own;
            skeleton.bones[own].axes.clear();
            skeleton.bones[own].twists = 0..0;
        }
        if joint.kind != JointKind::Free || placed != bone {
            make_free(&mut skeleton, bone, first, placed);
            refitted.push(RefittedRoot { bone, placed, first });
        }
    }
    (skeleton, refitted)
}

/// It turns about the pivot of the bone `placed`.
fn make_free(skeleton: &mut Skeleton, bone: usize, first: usize, placed: usize) {
    let (pivot, first_twist) = (skeleton.bones[placed].start, skeleton.bones[bone].twists.start);
    for component in 0..6 {
        let own = &mut skeleton.coordinates[first + component];
        own.unit = if component < 3 { Unit::Angle } else { Unit::Length };
        own.ball = (component < 3).then_some(CoordinateId(first));
        (own.min, own.max, own.rest) = (f64::NEG_INFINITY, f64::INFINITY, 0.0);
        skeleton.twist_coordinates[first_twist + component] = CoordinateId(first + component);
    }
    let slide = |axis: usize| {
        let driver = skeleton.driver(CoordinateId(first + 3 + axis));
        JointAxis { kind: AxisKind::Slide { axis: Vec3::ith(axis, 1.0), driver }, pivot, twist: first_twist + 3 + axis }
    };
    let ball = JointAxis { kind: AxisKind::Ball(CoordinateId(first)), pivot, twist: first_twist };
    skeleton.bones[bone].axes = vec![slide(0), slide(1), slide(2), ball];
    let joint = skeleton.coordinates[first].joint;
    skeleton.joints[joint.0].kind = JointKind::Free;
}

impl RefittedRoot {
    /// From the file's coordinates to the simulation's. `skeletons` are the file's and the simulation's.
    pub fn read(&self, [written, simulated]: [&Skeleton; 2], coordinates: &mut [f64]) {
        fn frame_of(skeleton: &Skeleton, bone: usize, coordinates: &[f64]) -> Frame {
            let own = &skeleton.bones[bone];
            let parent = own.parent.map_or_else(Frame::identity, |parent| frame_of(skeleton, parent.0, coordinates));
            own.place(parent, coordinates, None)
        }
        let (frame, pivot) = (frame_of(written, self.placed, coordinates), simulated.bones[self.bone].pivot());
        for bone in written.ancestry(BoneId(self.placed)) {
            for id in &written.twist_coordinates[written.bones[bone.0].twists.clone()] {
                coordinates[id.0] = written.coordinates[id.0].rest;
            }
        }
        coordinates[self.first..][..3].copy_from_slice(frame.rotation.scaled_axis().as_slice());
        coordinates[self.first + 3..][..3].copy_from_slice((frame * pivot - pivot).as_slice());
    }

    pub fn coordinates(&self) -> std::ops::Range<usize> {
        self.first..self.first + 6
    }

    /// Finds the file's coordinates that put the root where `frames` has it, by Newton's method from those that
    /// `coordinates` holds. `twists` is room for the whole skeleton's.
    pub fn write(&self, written: &Skeleton, frames: &[Frame], coordinates: &mut [f64], twists: &mut [Twist]) {
        let (bone, wanted) = (&written.bones[self.bone], &frames[self.bone]);
        for _ in 0..MAX_ROUNDS {
            let frame = bone.place(Frame::identity(), coordinates, Some(twists));
            let (pivot, turn) = (frame * bone.pivot(), (wanted.rotation * frame.rotation.inverse()).scaled_axis());
            let stacked = |angular: Vec3, linear: Vec3| Vector6::from_iterator(angular.iter().chain(&linear).copied());
            let error = stacked(turn, wanted * bone.pivot() - pivot);
            if error.amax() < 1e-12 {
                break;
            }
            let columns: [Vector6<f64>; 6] = std::array::from_fn(|index| {
                let twist = &twists[bone.twists.start + index];
                stacked(twist.angular, twist.velocity(&pivot.coords))
            });
            let jacobian = Matrix6::from_columns(&columns);
            // The damping keeps the step short where two of the turns line up.
            let normal = jacobian.tr_mul(&jacobian) + Matrix6::identity() * (0.1 * turn.norm_squared() + 1e-14);
            let Some(factored) = normal.cholesky() else { break };
            let changes = factored.solve(&jacobian.tr_mul(&error));
            bone.twists
                .clone()
                .zip(&changes)
                .for_each(|(twist, by)| coordinates[written.twist_coordinates[twist].0] += by);
        }
    }
}
