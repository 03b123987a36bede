//! The compiled rig: immutable, in flat arrays with parents first. Metres and radians.

mod bone;
mod contact;
mod coordinate;
mod dimensions;
mod muscle;
mod names;
mod path;
mod routing;
mod things;
mod travel;
mod wrench;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::diagnostic::{self, Diagnostic, Source};
pub(crate) use bone::{Bone, BoneLook, Joint, Motion, MotionKind, Twist};
pub(crate) use contact::Skeleton;
pub(crate) use coordinate::{Coordinate, Driver, Unit};
pub(crate) use dimensions::Dimensions;
pub(crate) use muscle::{Belly, BellyShape, Muscle, point_along};
pub(crate) use path::{Condition, Crossing, Detour, Path, PathPoint, Span, Wrap, WrapSurface};
pub(crate) use routing::{ARC_STEP, Routes};
pub(crate) use things::{
    Anchor, Capsule, Embedding, Node, Prop, Rope, SoftBody, Spring, SpringKind, ThingId, Things, cell_edges,
};
pub(crate) use travel::{Leg, Pull, Rule, Travel};
pub(crate) use wrench::Wrench;

macro_rules! public_id {
    ($name:ident, $what:literal, $list:literal) => {
        #[doc = concat!("A ", $what, " of the model that handed it out. Another model may panic on it.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) usize);

        impl $name {
            #[doc = concat!("Its place in [`Model::", $list, "`], from 0, for arrays of your own.")]
            pub fn index(self) -> usize {
                self.0
            }
        }
    };
}

public_id!(BoneId, "bone", "bones");
public_id!(CoordinateId, "joint coordinate", "coordinates");
public_id!(MuscleId, "muscle", "muscles");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct JointId(pub usize);

/// A muscle or a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ControlId(pub usize);

/// A skeleton with its muscles, ready to pose. It never changes, so threads can share it.
#[derive(Clone)]
pub struct Model {
    /// Depth first, so that a bone's descendants follow it.
    pub(crate) bones: Vec<Bone>,
    pub(crate) joints: Vec<Joint>,
    pub(crate) coordinates: Vec<Coordinate>,
    /// For each twist of each bone, the coordinate that drives it.
    pub(crate) twist_coordinates: Vec<CoordinateId>,
    pub(crate) muscles: Vec<Muscle>,
    /// Every muscle's path, end to end.
    pub(crate) points: Vec<PathPoint>,
    pub(crate) surfaces: Vec<WrapSurface>,
    /// Every muscle's wraps, in the order of its path.
    pub(crate) wraps: Vec<Wrap>,
    /// The room that all detours need for their stops.
    pub(crate) stop_count: usize,
    /// The muscles, in their order, and then the groups.
    pub(crate) controls: Vec<Control>,
    pub(crate) things: Things,
    pub(crate) bone_ids: HashMap<String, BoneId>,
    pub(crate) coordinate_ids: HashMap<String, CoordinateId>,
    pub(crate) control_ids: HashMap<String, ControlId>,
    pub(crate) source: Arc<Source>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// What an element is called, and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub name: String,
    pub description: Option<String>,
    pub span: diagnostic::Span,
    /// Made by `mirror` from the element at `span`.
    pub is_twin: bool,
}

/// A muscle or a group: a name that can be contracted.
#[derive(Clone, Debug)]
pub(crate) struct Control {
    pub label: Label,
    /// Each muscle once, with the weight that multiplies its contraction.
    pub members: Vec<(MuscleId, f64)>,
    /// An upper-case letter or a digit.
    pub key: Option<char>,
    /// Seconds for a key to take it from 0 to 1, and back.
    pub contract_time: f64,
    pub release_time: f64,
}

impl Model {
    pub(crate) fn empty(source: Arc<Source>) -> Model {
        Model {
            bones: Vec::new(),
            joints: Vec::new(),
            coordinates: Vec::new(),
            twist_coordinates: Vec::new(),
            muscles: Vec::new(),
            points: Vec::new(),
            surfaces: Vec::new(),
            wraps: Vec::new(),
            stop_count: 0,
            controls: Vec::new(),
            things: Things::default(),
            bone_ids: HashMap::new(),
            coordinate_ids: HashMap::new(),
            control_ids: HashMap::new(),
            source,
            warnings: Vec::new(),
        }
    }

    /// What the file got away with, such as a muscle that cannot reach its commanded length.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub(crate) fn muscle_label(&self, muscle: MuscleId) -> &Label {
        &self.controls[muscle.0].label
    }

    pub(crate) fn origin(&self, muscle: MuscleId) -> &PathPoint {
        &self.points[self.muscles[muscle.0].path.points.start]
    }

    /// Whether it belongs to a root that both turns and slides, and so places the whole figure.
    pub(crate) fn is_of_free_root(&self, id: CoordinateId) -> bool {
        let joint = &self.joints[self.coordinates[id.0].joint.0];
        let slides = self.coordinates[joint.coordinates.clone()].iter().filter(|own| own.unit == Unit::Length).count();
        self.parent(joint.bone).is_none() && slides >= 2 && slides < joint.coordinates.len()
    }

    /// Whether it carries the whole figure along, which adds up in a loop.
    pub(crate) fn is_travel(&self, id: CoordinateId) -> bool {
        self.coordinates[id.0].unit == Unit::Length && self.is_of_free_root(id)
    }

    pub(crate) fn is_group(&self, control: ControlId) -> bool {
        control.0 >= self.muscles.len()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("file", &self.source.name)
            .field("bones", &self.bones.len())
            .field("muscles", &self.muscles.len())
            .finish_non_exhaustive()
    }
}
