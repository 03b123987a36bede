//! Muscles, their paths and their groups.

use crate::spec::path::{self, Stop, WrapKind};
use crate::spec::{Color, Located, Name, TableOr, placeless, skeleton};

/// A place on a bone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Point(pub(super) path::Point);

impl Point {
    /// From 0 at the bone's start to 1 at its end.
    pub fn along(bone: &str, along: f64) -> Point {
        Point(path::Point { bone: placeless(bone.into()), along: Some(placeless(along)), ..Default::default() })
    }

    /// A world position in the rest pose, which moves with the bone.
    pub fn at(bone: &str, at: [f64; 3]) -> Point {
        Point(path::Point { bone: placeless(bone.into()), at: Some(placeless(at)), ..Default::default() })
    }

    setters! {
        /// Moves a point from [`Point::along`] off the bone's line.
        offset: [f64; 3];
    }

    fn into_stop(self) -> Located<TableOr<Name, Stop>> {
        let path::Point { bone, along, offset, at } = self.0;
        placeless(TableOr::Table(Stop { bone: Some(bone), along, offset, at, ..Stop::default() }))
    }
}

/// A `[[muscle]]`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Muscle(pub(super) skeleton::Muscle);

impl Muscle {
    /// Its path runs from its `origin` to where its `tendon` attaches.
    pub fn new(name: &str, origin: Point, tendon: Point) -> Muscle {
        let (origin, tendon) = (origin.into_stop(), tendon.into_stop());
        Muscle(skeleton::Muscle { name: placeless(name.into()), origin, tendon, ..Default::default() })
    }

    /// Adds a point for the path to run through, after those so far.
    pub fn via(mut self, point: Point) -> Muscle {
        self.0.via.push(point.into_stop());
        self
    }

    /// Draws its belly along its path, so that it goes round a joint and not through it.
    pub fn bend(mut self) -> Muscle {
        self.0.bend = true;
        self
    }

    /// Draws its belly as a fan, from a line of two points or more to its tendon.
    pub fn sheet(mut self, origin: impl IntoIterator<Item = Point>) -> Muscle {
        let origin = placeless(origin.into_iter().map(|point| point.0).collect());
        self.0.sheet = Some(placeless(path::Sheet { origin, ..Default::default() }));
        self
    }

    /// Adds the name of a [`Wrap`] for the path to slide over, after the points so far.
    pub fn via_wrap(mut self, wrap: &str) -> Muscle {
        self.0.via.push(placeless(TableOr::Table(Stop { wrap: Some(placeless(wrap.into())), ..Stop::default() })));
        self
    }

    setters! {
        /// How much shorter the whole path is at full contraction, from 0 to 1.
        max_contraction: f64;
        /// Its weight against an opponent.
        strength: f64;
        /// Newtons, at the optimal length and a standstill.
        max_force: f64;
        /// The fibres' optimal length, in metres.
        fiber_length: f64;
        /// Degrees between the fibres and the tendon, at that length.
        pennation: f64;
        /// Of the belly at rest, in metres.
        radius: f64;
        /// Where the belly starts and ends, as parts of the path.
        belly: [f64; 2];
        /// The belly's thickness over its width.
        flatten: f64;
        /// Where a flattened belly's broad side points.
        facing: [f64; 3];
        /// A letter or a digit to hold in the studio.
        key: char;
        /// The twin's key.
        mirror_key: char;
        /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
        mirror: bool;
    }

    /// Its tendon's: the metres of the path that are not fibre.
    pub fn slack_length(mut self, slack_length: f64) -> Muscle {
        if let TableOr::Table(tendon) = &mut self.0.tendon.value {
            tendon.slack_length = Some(placeless(slack_length));
        }
        self
    }

    /// The only joints or coordinates that it may move, each with its share from 0 to 1.
    pub fn moves<'a>(self, shares: impl IntoIterator<Item = (&'a str, f64)>) -> Muscle {
        let shares: skeleton::ByCoordinate = shares
            .into_iter()
            .map(|(name, share)| (placeless(name.into()), TableOr::Short(placeless(share))))
            .collect();
        let moves = if shares.is_empty() { TableOr::Short(Vec::new()) } else { TableOr::Table(shares) };
        Muscle(skeleton::Muscle { moves: Some(placeless(moves)), ..self.0 })
    }

    /// Of the belly at rest: red, green and blue, from 0 to 1.
    pub fn color(self, color: [f32; 3]) -> Muscle {
        Muscle(skeleton::Muscle { color: Some(Color(color)), ..self.0 })
    }
}

/// A `[[wrap]]`: a surface on a bone, for paths to slide over.
#[derive(Clone, Debug)]
#[must_use]
pub struct Wrap(pub(super) path::Wrap);

impl Wrap {
    fn new(name: &str, kind: WrapKind, Point(centre): Point) -> Wrap {
        let path::Point { bone, along, offset, at } = centre;
        Wrap(path::Wrap { name: placeless(name.into()), kind, bone, along, offset, at, ..Default::default() })
    }

    /// With this `radius` in metres.
    pub fn sphere(name: &str, centre: Point, radius: f64) -> Wrap {
        Wrap(path::Wrap { radius: Some(placeless(radius)), ..Wrap::new(name, WrapKind::Sphere, centre).0 })
    }

    /// An endless one along `axis`.
    pub fn cylinder(name: &str, centre: Point, radius: f64, axis: [f64; 3]) -> Wrap {
        Wrap(path::Wrap { radius: Some(placeless(radius)), ..Wrap::new(name, WrapKind::Cylinder, centre).0 }).axis(axis)
    }

    /// Its `radii` lie along X, Y and Z, unless [`Wrap::facing`] and [`Wrap::axis`] turn it.
    pub fn ellipsoid(name: &str, centre: Point, radii: [f64; 3]) -> Wrap {
        Wrap(path::Wrap { radii: Some(placeless(radii)), ..Wrap::new(name, WrapKind::Ellipsoid, centre).0 })
    }

    /// A ring of this `radius` about `axis`, whose own thickness has the radius `tube`. Paths go through its hole.
    pub fn torus(name: &str, centre: Point, radius: f64, tube: f64, axis: [f64; 3]) -> Wrap {
        let [radius, tube] = [radius, tube].map(|metres| Some(placeless(metres)));
        Wrap(path::Wrap { radius, tube, ..Wrap::new(name, WrapKind::Torus, centre).0 }).axis(axis)
    }

    setters! {
        /// The direction of an ellipsoid's third radius.
        axis: [f64; 3];
        /// The direction of an ellipsoid's first radius.
        facing: [f64; 3];
        /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
        mirror: bool;
    }

    /// The direction from its centre in which paths pass it. With none, they take the shorter way.
    pub fn side(self, side: [f64; 3]) -> Wrap {
        Wrap(path::Wrap { side: Some(placeless(TableOr::Short(side))), ..self.0 })
    }
}

/// A `[[group]]`: a name that contracts several muscles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Group(pub(super) skeleton::Group);

impl Group {
    /// `muscles` are the names of muscles or of other groups.
    pub fn new(name: &str, muscles: impl IntoIterator<Item = impl AsRef<str>>) -> Group {
        let muscles = placeless(muscles.into_iter().map(|name| placeless(name.as_ref().into())).collect());
        Group(skeleton::Group { name: placeless(name.into()), muscles, ..Default::default() })
    }

    setters! {
        /// A letter or a digit to hold in the studio.
        key: char;
        /// The twin's key.
        mirror_key: char;
        /// Also makes its twin across x = 0, with `_l` and `_r` swapped.
        mirror: bool;
    }

    /// One for each member in order, from 0 to 1. They multiply the contraction.
    pub fn weights(self, weights: impl IntoIterator<Item = f64>) -> Group {
        let weights = TableOr::Short(weights.into_iter().map(placeless).collect());
        Group(skeleton::Group { weights: Some(placeless(weights)), ..self.0 })
    }
}
