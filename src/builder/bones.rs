//! Bones and joints.

use super::BoneShape;
use crate::spec::joint::{self, AxisRanges, Drive, JointKind};
use crate::spec::{Color, OneOr, TableOr, placeless, skeleton};

/// A `[[bone]]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Bone(pub(super) skeleton::Bone);

impl Bone {
    /// `end` is a position. It starts at its parent's end, or a root at the origin.
    pub fn new(name: &str, end: [f64; 3]) -> Bone {
        Bone(skeleton::Bone { name: placeless(name.into()), end: placeless(end), ..Default::default() })
    }

    setters! {
        /// The name of the bone that carries it.
        parent: &str;
        /// Where its joint sits.
        start: [f64; 3];
        /// Where the front of its shape points.
        facing: [f64; 3];
        /// Kilograms, with the flesh on it.
        mass: f64;
        /// A world position.
        center_of_mass: [f64; 3];
        /// `[xx, yy, zz, xy, xz, yz]` in kg m², about that centre and in the world's axes.
        inertia: [f64; 6];
        /// Of the capsule that ropes and props bump into; 0 for none.
        collision_radius: f64;
        /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
        mirror: bool;
    }

    /// With none, it is fixed to its parent.
    pub fn joint(self, joint: Joint) -> Bone {
        Bone(skeleton::Bone { joint: Some(placeless(joint.0)), ..self.0 })
    }

    /// What it looks like.
    pub fn shape(self, shape: BoneShape) -> Bone {
        Bone(skeleton::Bone { shape, ..self.0 })
    }

    /// Of its shape, in metres.
    pub fn size(self, width: f64, depth: f64) -> Bone {
        Bone(skeleton::Bone { size: Some(placeless(OneOr([width, depth]))), ..self.0 })
    }

    /// The path of an OBJ, STL or VTP file to draw in place of its shape.
    pub fn mesh(self, file: &str) -> Bone {
        Bone(skeleton::Bone { mesh: Some(TableOr::Short(vec![TableOr::Short(placeless(file.into()))])), ..self.0 })
    }

    /// Red, green and blue, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> Bone {
        Bone(skeleton::Bone { color: Some(Color(color)), ..self.0 })
    }
}

/// A bone's `joint`. Ranges are in degrees, or on a slide in metres.
#[derive(Clone, Debug)]
#[must_use]
pub struct Joint(joint::Joint);

impl Joint {
    /// Its coordinate is the right-handed angle about `axis`.
    pub fn hinge(axis: [f64; 3]) -> Joint {
        Joint(joint::Joint { kind: JointKind::Hinge, axis: Some(placeless(axis)), ..Default::default() })
    }

    /// Its coordinate is the distance along `axis`.
    pub fn slide(axis: [f64; 3]) -> Joint {
        Joint(joint::Joint { kind: JointKind::Slide, axis: Some(placeless(axis)), ..Default::default() })
    }

    /// Its coordinates are `NAME.x`, `.y` and `.z`: a rotation vector.
    pub fn ball() -> Joint {
        Joint(joint::Joint { kind: JointKind::Ball, ..Default::default() })
    }

    /// A ball that also slides, by `NAME.tx`, `.ty` and `.tz`. It lets a root travel.
    pub fn free() -> Joint {
        Joint(joint::Joint { kind: JointKind::Free, ..Default::default() })
    }

    setters! {
        /// Its bone's, unless this says otherwise.
        name: &str;
        /// The value that a hinge or a slide has in the pose as written.
        rest: f64;
        /// N m s per radian, or N s per metre.
        damping: f64;
        /// Holds it at rest.
        locked: bool;
    }

    /// Of a hinge or a slide, or of each of a ball's three coordinates.
    pub fn range(self, least: f64, greatest: f64) -> Joint {
        Joint(joint::Joint { range: Some(placeless(TableOr::Short([least, greatest]))), ..self.0 })
    }

    /// The least and the greatest value of each of a ball's coordinates.
    pub fn ranges(self, x: [f64; 2], y: [f64; 2], z: [f64; 2]) -> Joint {
        let [x, y, z] = [x, y, z].map(|range| Some(placeless(range)));
        Joint(joint::Joint {
            range: Some(placeless(TableOr::Table(AxisRanges { x, y, z, ..Default::default() }))),
            ..self.0
        })
    }

    /// Makes a hinge or a slide echo another coordinate, times `ratio`.
    pub fn follows(self, coordinate: &str, ratio: f64) -> Joint {
        let drive =
            Drive { coordinate: placeless(coordinate.into()), ratio: Some(placeless(ratio)), ..Default::default() };
        Joint(joint::Joint { follows: Some(placeless(drive)), ..self.0 })
    }
}
