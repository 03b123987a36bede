//! Ropes, props and soft bodies.

use super::{Point, RopeStyle};
use crate::spec::secondary::{self, Attachment, End, Place, Region, SoftShape};
use crate::spec::{Color, OneOr, TableOr, path, placeless};

/// What the end of a [`Rope`] is tied to.
#[derive(Clone, Debug)]
pub struct RopeEnd(End);

impl RopeEnd {
    /// A position that never moves.
    pub fn world(at: [f64; 3]) -> RopeEnd {
        RopeEnd(TableOr::Short(Place::World(at)))
    }

    /// A point on a bone.
    pub fn bone(Point(point): Point) -> RopeEnd {
        let path::Point { bone, along, offset, at } = point;
        RopeEnd(TableOr::Table(Attachment { bone: Some(bone), along, offset, at, ..Default::default() }))
    }

    /// The top of the [`Prop`] of this name.
    pub fn prop(name: &str) -> RopeEnd {
        RopeEnd(TableOr::Table(Attachment { prop: Some(placeless(name.into())), ..Default::default() }))
    }
}

/// A `[[rope]]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rope(pub(super) secondary::Rope);

impl Rope {
    /// `length` is in metres. It hangs free, unless [`Rope::to`] ties its other end.
    pub fn new(name: &str, from: RopeEnd, length: f64) -> Rope {
        Rope(secondary::Rope {
            name: placeless(name.into()),
            from: placeless(from.0),
            length: placeless(length),
            ..Default::default()
        })
    }

    /// Ties its other end.
    pub fn to(self, to: RopeEnd) -> Rope {
        Rope(secondary::Rope { to: Some(placeless(to.0)), ..self.0 })
    }

    setters! {
        /// How many pieces it is made of.
        links: u32;
        /// Newtons per metre of stretch. With none, it is rigid.
        stiffness: f64;
        /// Kilograms.
        mass: f64;
        /// Half its width, in metres.
        radius: f64;
    }

    /// What it looks like.
    pub fn style(self, style: RopeStyle) -> Rope {
        Rope(secondary::Rope { style, ..self.0 })
    }

    /// Red, green and blue, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> Rope {
        Rope(secondary::Rope { color: Some(Color(color)), ..self.0 })
    }
}

/// A `[[prop]]`: a rigid box.
#[derive(Clone, Debug)]
#[must_use]
pub struct Prop(pub(super) secondary::Prop);

impl Prop {
    /// `at` is its centre, and `size` is in metres along X, Y and Z.
    pub fn new(name: &str, at: [f64; 3], size: [f64; 3]) -> Prop {
        Prop(secondary::Prop {
            name: placeless(name.into()),
            at: placeless(at),
            size: placeless(OneOr(size)),
            ..Default::default()
        })
    }

    setters! {
        /// Kilograms.
        mass: f64;
    }

    /// Red, green and blue, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> Prop {
        Prop(secondary::Prop { color: Some(Color(color)), ..self.0 })
    }
}

/// A `[[soft_body]]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct SoftBody(pub(super) secondary::SoftBody);

impl SoftBody {
    /// A box with its centre `at`, and its `size` in metres along X, Y and Z.
    pub fn cuboid(name: &str, at: [f64; 3], size: [f64; 3]) -> SoftBody {
        let (at, size) = (Some(placeless(at)), Some(placeless(OneOr(size))));
        SoftBody(secondary::SoftBody { name: placeless(name.into()), at, size, ..Default::default() })
    }

    /// A ball with its centre `at`.
    pub fn sphere(name: &str, at: [f64; 3], diameter: f64) -> SoftBody {
        SoftBody(secondary::SoftBody {
            shape: Some(placeless(SoftShape::Sphere)),
            ..SoftBody::cuboid(name, at, [diameter; 3]).0
        })
    }

    /// From the path of a closed OBJ mesh, where that mesh lies.
    pub fn mesh(name: &str, file: &str) -> SoftBody {
        SoftBody(secondary::SoftBody {
            name: placeless(name.into()),
            mesh: Some(placeless(file.into())),
            ..Default::default()
        })
    }

    setters! {
        /// Cells along its longest side.
        resolution: u32;
        /// Kilograms.
        mass: f64;
        /// The path of a PNG file.
        texture: &str;
    }

    /// Roughly Young's modulus, in pascals.
    pub fn stiffness(mut self, stiffness: f64) -> SoftBody {
        self.0.springs.get_or_insert_default().stiffness = Some(placeless(stiffness));
        self
    }

    /// Fixes to a bone the nodes inside a box, whose centre is `at`.
    pub fn pin(mut self, bone: &str, at: [f64; 3], size: [f64; 3]) -> SoftBody {
        let pin = Some(placeless(bone.into()));
        self.0.regions.push(placeless(Region {
            at: placeless(at),
            size: placeless(OneOr(size)),
            pin,
            ..Default::default()
        }));
        self
    }

    /// Red, green and blue, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> SoftBody {
        SoftBody(secondary::SoftBody { color: Some(Color(color)), ..self.0 })
    }
}
