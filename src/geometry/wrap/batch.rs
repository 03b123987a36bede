//! Strings over four spheres or four cylinders at once, with no branch between the lanes.
//!
//! It follows `disc` in the common cases, and gives only lengths and headings. A lane in any other case is marked, and
//! left to [`Solid::touch`].

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use super::disc::{LAST_NEWTON_TURN, MAX_NEWTON_STEPS};
use super::{Convention, Passage, SKIN_DEEP, Solid};
use crate::geometry::Vec3;
use crate::geometry::lanes::{LANES, PackedVectors, Vec2x4, Vec3x4, atan2};

/// The squared sine of the angle between a string's ends, seen from the centre. Below it, rounding would choose the way.
const IN_LINE: f64 = 1e-10;

/// What the four have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchKind {
    is_sphere: bool,
    way: Way,
}

/// A lane with no side takes the shortest way, under either rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    OnSide,
    OnMuJoCoSide,
    Through,
}

#[derive(Clone, Debug)]
pub(crate) struct SolidBatch {
    kind: BatchKind,
    radii: [f64; LANES],
    sides: PackedVectors,
}

/// In the solids' own frames.
pub(crate) struct Strings<S: Simd> {
    /// From end to end.
    pub length: f64x4<S>,
    /// The unit vectors along which it leaves its first end and reaches its last.
    pub headings: [Vec3x4<S>; 2],
    pub touches: mask64x4<S>,
    /// Where the rest means nothing.
    pub is_unusual: mask64x4<S>,
}

/// A string in the plane of its disc.
struct FlatString<S: Simd> {
    length: f64x4<S>,
    headings: [Vec2x4<S>; 2],
    touches: mask64x4<S>,
    is_unusual: mask64x4<S>,
}

/// Of strings in the planes of their discs, each of which has its centre at the origin.
struct Ends<S: Simd> {
    radius: f64x4<S>,
    from: Vec2x4<S>,
    to: Vec2x4<S>,
    /// The point between them that is nearest to the centre.
    nearest: Vec2x4<S>,
    cuts: mask64x4<S>,
    are_outside: mask64x4<S>,
}

impl BatchKind {
    /// `None` for a wrap that no batch can take.
    pub fn of(solid: &Solid, passage: Passage, convention: Convention) -> Option<BatchKind> {
        let is_sphere = match solid {
            Solid::Sphere { .. } => true,
            Solid::Cylinder { .. } => false,
            Solid::Ellipsoid { .. } | Solid::Torus { .. } => return None,
        };
        let way = match (passage, convention) {
            (_, Convention::OpenSim) => return None,
            (Passage::Side(side), _) if side == Vec3::zeros() => return None,
            (Passage::Inside, _) => Way::Through,
            (_, Convention::Continuous) => Way::OnSide,
            (_, Convention::MuJoCo) => Way::OnMuJoCoSide,
        };
        Some(BatchKind { is_sphere, way })
    }
}

impl SolidBatch {
    /// Each must be of this `kind`.
    pub fn new(kind: BatchKind, members: [(Solid, Passage); LANES]) -> SolidBatch {
        let radii = members.map(|(solid, _)| match solid {
            Solid::Sphere { radius } | Solid::Cylinder { radius, .. } => radius,
            Solid::Ellipsoid { .. } | Solid::Torus { .. } => unreachable!("these have no `BatchKind`"),
        });
        let sides = members.map(|(_, passage)| if let Passage::Side(side) = passage { side } else { Vec3::zeros() });
        SolidBatch { kind, radii, sides: PackedVectors::new(sides) }
    }

    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, [from, to]: [Vec3x4<S>; 2]) -> Strings<S> {
        let (side, zero) = (self.sides.load(simd), f64x4::splat(simd, 0.0));
        // On a sphere the string stays in the plane through the centre and both ends.
        let (plane, flat_ends, flat_side) = if self.kind.is_sphere {
            // Neither square root waits for the other, since they are the slowest step.
            let (squared, along) = (from.norm_squared(), from.dot(to));
            let across = to * squared - from * along;
            let (x, y) = (from * squared.sqrt().recip(), across * across.norm_squared().sqrt().recip());
            let ends = [Vec2x4 { x: x.dot(from), y: zero }, Vec2x4 { x: x.dot(to), y: y.dot(to) }];
            (Some([x, y]), ends, Vec2x4 { x: x.dot(side), y: y.dot(side) })
        } else {
            (None, [from.xy(), to.xy()], side.xy())
        };
        let FlatString { length, headings: [first, last], touches, is_unusual } =
            self.in_plane(flat_ends, flat_side, side.norm_squared().simd_gt(0.0));
        if let Some([x, y]) = plane {
            return Strings {
                length,
                headings: [x * first.x + y * first.y, x * last.x + y * last.y],
                touches,
                is_unusual,
            };
        }
        // Unrolled, the whole string is straight, so it climbs the axis at one rate.
        let rise = to.z - from.z;
        let whole = (length * length + rise * rise).sqrt();
        let inverse = whole.recip();
        let (first, last, z) = (first * (length * inverse), last * (length * inverse), rise * inverse);
        let headings = [Vec3x4 { x: first.x, y: first.y, z }, Vec3x4 { x: last.x, y: last.y, z }];
        Strings { length: whole, headings, touches, is_unusual }
    }

    #[inline(always)]
    fn in_plane<S: Simd>(&self, [from, to]: [Vec2x4<S>; 2], side: Vec2x4<S>, has_side: mask64x4<S>) -> FlatString<S> {
        let (radius, span): (f64x4<S>, _) = (self.radii.simd_into(side.x.simd), to - from);
        let distance = span.norm_squared().sqrt();
        let heading = span * distance.recip();
        let nearest = from + span * (-from.dot(span) / span.norm_squared()).max(0.0).min(1.0);
        let (squared, inner) = (radius * radius, from.norm_squared().min(to.norm_squared()));
        let (cuts, are_outside) = (nearest.norm_squared().simd_lt(squared), inner.simd_ge(squared));
        let ends = Ends { radius, from, to, nearest, cuts, are_outside };

        let area = from.perp(to);
        // Written so that NaN counts as unusual.
        let mut is_unusual = !(area * area).simd_gt(from.norm_squared() * to.norm_squared() * IN_LINE);
        if self.kind.way == Way::OnSide {
            // The solid would shrink to let in an end.
            is_unusual |= inner.simd_lt(squared * (1.0 + SKIN_DEEP));
        }
        let wrapped = if self.kind.way == Way::Through { ends.through() } else { ends.over(self.kind, side, has_side) };
        let Some(FlatString { length, headings, touches, is_unusual: is_unsolved }) = wrapped else {
            let touches = mask64x4::splat(radius.simd, false);
            return FlatString { length: distance, headings: [heading; 2], touches, is_unusual };
        };
        FlatString {
            length: touches.select(length, distance),
            headings: [Vec2x4::select(touches, headings[0], heading), Vec2x4::select(touches, headings[1], heading)],
            touches,
            is_unusual: is_unusual | is_unsolved,
        }
    }
}

impl<S: Simd> Ends<S> {
    /// `None` if no lane touches.
    #[inline(always)]
    fn over(&self, kind: BatchKind, side: Vec2x4<S>, has_side: mask64x4<S>) -> Option<FlatString<S>> {
        let Ends { radius, from, to, nearest, cuts, are_outside } = *self;
        let one = f64x4::splat(radius.simd, 1.0);
        // 1 for anticlockwise, and −1 for clockwise.
        let short_sense = from.perp(to).simd_ge(0.0).select(one, -one);
        // Whether the straight line passes the centre on the wrong side.
        let is_behind = match kind.way {
            Way::OnSide => (short_sense * side.perp(from)).simd_gt(0.0) & (short_sense * to.perp(side)).simd_gt(0.0),
            Way::OnMuJoCoSide | Way::Through => nearest.dot(side).simd_lt(0.0),
        };
        let mut touches = (cuts | is_behind) & are_outside;
        if touches.all_false() {
            return None;
        }
        let tangents = [Tangents::new(radius, from), Tangents::new(radius, to)];
        let mut goes_long_way = is_behind;
        if kind.way == Way::OnMuJoCoSide {
            let (short, long) =
                (self.mujoco_way(&tangents, short_sense, side), self.mujoco_way(&tangents, -short_sense, side));
            let short_crosses_itself = short.crosses_itself & !cuts;
            let is_long_nearer = (long.towards * short.scale).simd_gt(short.towards * long.scale);
            goes_long_way = has_side & !long.crosses_itself & (short_crosses_itself | is_long_nearer);
            touches &= goes_long_way | !short_crosses_itself;
        }

        let sense = goes_long_way.select(-short_sense, short_sense);
        let arc = self.arc(&tangents, sense);
        let angle = atan2(arc.y, arc.x);
        // Rounding must not make a whole turn of a string that only grazes.
        let angle = (angle.simd_ge(0.0) | (cuts & !goes_long_way)).select(angle.abs(), angle + TAU);
        Some(FlatString {
            length: tangents[0].length + radius * angle + tangents[1].length,
            headings: [tangents[0].normal(sense).turned() * sense, tangents[1].normal(-sense).turned() * sense],
            touches,
            // It may be swinging over the sphere's flank.
            is_unusual: is_behind & mask64x4::splat(radius.simd, kind.is_sphere && kind.way == Way::OnSide),
        })
    }

    /// The cosine and the sine of the angle that the string turns by, times the squares of both ends' distances. It is the
    /// angle between the ends, less that from each end to its tangent's foot.
    #[inline(always)]
    fn arc(&self, [first, last]: &[Tangents<S>; 2], sense: f64x4<S>) -> Vec2x4<S> {
        let between_ends = Vec2x4 { x: self.from.dot(self.to), y: sense * self.from.perp(self.to) };
        let to_feet = Vec2x4 {
            x: self.radius * self.radius - first.length * last.length,
            y: self.radius * (first.length + last.length),
        };
        Vec2x4 { x: to_feet.dot(between_ends), y: to_feet.perp(between_ends) }
    }

    #[inline(always)]
    fn mujoco_way(&self, tangents: &[Tangents<S>; 2], sense: f64x4<S>, side: Vec2x4<S>) -> MuJoCoWay<S> {
        let arc = self.arc(tangents, sense);
        let one_plus_cosine = self.from.norm_squared() * self.to.norm_squared() + arc.x;
        // Past half a turn the tangents meet, at r sin / (1 + cos) from their feet.
        let both_reach = (tangents[0].length.min(tangents[1].length) * one_plus_cosine).simd_ge(-arc.y * self.radius);
        let along_side = (tangents[0].normal(sense) + tangents[1].normal(-sense)).dot(side);
        MuJoCoWay {
            towards: along_side * along_side.abs(),
            scale: one_plus_cosine,
            crosses_itself: arc.y.simd_lt(0.0) & both_reach,
        }
    }

    /// Newton's method for the point of the rim that a string is drawn to. Each lane stops at its own last step.
    #[inline(always)]
    fn through(&self) -> Option<FlatString<S>> {
        let touches = !self.cuts & self.are_outside;
        if touches.all_false() {
            return None;
        }
        let mut point = self.nearest * (self.radius / self.nearest.norm_squared().sqrt());
        let (mut is_open, mut has_failed) = (touches, mask64x4::splat(self.radius.simd, false));
        for _ in 0..MAX_NEWTON_STEPS {
            // The turn is `slope / bend`. Both are multiplied by the cubes of both distances, which saves dividing.
            let (first, last) = (Shortening::new(point, self.from), Shortening::new(point, self.to));
            let slope = first.slope * last.distance_cubed + last.slope * first.distance_cubed;
            let bend = first.bend * last.distance_cubed + last.bend * first.distance_cubed;
            has_failed |= is_open & !bend.simd_gt(0.0);
            let moved = (point * bend + point.turned() * slope) * (bend * bend + slope * slope).sqrt().recip();
            point = Vec2x4::select(is_open, moved, point);
            is_open &= !slope.abs().simd_lt(bend * LAST_NEWTON_TURN);
            if is_open.all_false() {
                break;
            }
        }
        let (first, last) = (point - self.from, self.to - point);
        let lengths = [first.norm_squared().sqrt(), last.norm_squared().sqrt()];
        Some(FlatString {
            length: lengths[0] + lengths[1],
            headings: [first * lengths[0].recip(), last * lengths[1].recip()],
            touches,
            is_unusual: is_open | has_failed,
        })
    }
}

/// The two lines from a point that touch a disc.
struct Tangents<S: Simd> {
    length: f64x4<S>,
    /// The parts of the disc's normal there that lie towards the point and across.
    towards: Vec2x4<S>,
    across: Vec2x4<S>,
}

impl<S: Simd> Tangents<S> {
    #[inline(always)]
    fn new(radius: f64x4<S>, point: Vec2x4<S>) -> Self {
        let (length, scaled) =
            ((point.norm_squared() - radius * radius).max(0.0).sqrt(), point * point.norm_squared().recip());
        Tangents { length, towards: scaled * radius, across: scaled.turned() * length }
    }

    /// Where a string meets the disc, if it then turns anticlockwise (`sense` 1) or clockwise (−1).
    #[inline(always)]
    fn normal(&self, sense: f64x4<S>) -> Vec2x4<S> {
        self.towards + self.across * sense
    }
}

/// One way round. `towards / scale` goes with the signed square of the cosine between its chord's middle and the side.
struct MuJoCoWay<S: Simd> {
    towards: f64x4<S>,
    scale: f64x4<S>,
    crosses_itself: mask64x4<S>,
}

/// The rates at which the line from a point of the rim to an end shortens, and that slows, as the point goes round. Both
/// are multiplied by the cube of the line's length.
struct Shortening<S: Simd> {
    slope: f64x4<S>,
    bend: f64x4<S>,
    distance_cubed: f64x4<S>,
}

impl<S: Simd> Shortening<S> {
    #[inline(always)]
    fn new(point: Vec2x4<S>, end: Vec2x4<S>) -> Self {
        let (squared, area) = ((end - point).norm_squared(), point.perp(end));
        Shortening {
            slope: area * squared,
            bend: point.dot(end) * squared - area * area,
            distance_cubed: squared * squared.sqrt(),
        }
    }
}
