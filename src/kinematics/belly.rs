//! A muscle's belly: an ellipsoid on its path that keeps its volume.

use crate::geometry::{Frame, NO_LENGTH, Placement, Point, Vec3, line_length};

/// A belly is never drawn shorter than this part of its rest length, so at most twice as thick.
const SHORTEST_BELLY: f64 = 0.25;

/// The fleshy part of a path. The rest is tendon.
#[derive(Clone, Debug)]
pub(crate) struct Belly {
    /// The line that it lies on at rest: the first branch of its path.
    pub rest_line: Vec<Point>,
    /// Both tendons together, at rest.
    pub tendon_length: f64,
    /// The part of that which lies at the origin.
    pub origin_share: f64,
    /// The tendons' share of the path's change in length.
    pub stretch: f64,
    pub rest_radius: f64,
    /// The straight distance between its ends at rest.
    pub rest_chord: f64,
    /// Thickness over width; 1 is round.
    pub flatten: f64,
    /// Where its broad side faces at rest.
    pub facing: Vec3,
}

/// A belly in one pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BellyShape {
    pub center: Point,
    /// Unit length, towards the tendon's attachment.
    pub direction: Vec3,
    pub length: f64,
    pub radius: f64,
    /// Metres along the path at which it starts and ends.
    pub distances: [f64; 2],
}

impl Belly {
    /// Stretches the unit sphere into `shape`, along its Y. The broad side turns with the origin's bone.
    pub fn placement(&self, shape: &BellyShape, origin: &Frame) -> Placement {
        let (half, squash) = (shape.direction * 0.5 * shape.length, self.flatten.sqrt());
        Placement::along(
            shape.center.coords,
            half,
            origin * self.facing,
            [shape.radius / squash, shape.radius * squash],
        )
    }

    /// Where it starts and ends at rest, as parts of the path.
    pub fn rest_part(&self) -> [f64; 2] {
        let tendons = self.tendon_length / line_length(&self.rest_line);
        [self.origin_share * tendons, 1.0 - (1.0 - self.origin_share) * tendons]
    }

    pub fn shape(&self, path: &[Point]) -> BellyShape {
        let length = line_length(path);
        let rest_length = line_length(&self.rest_line);
        let shortest = SHORTEST_BELLY * (rest_length - self.tendon_length);
        let stretched_tendons = self.tendon_length + self.stretch * (length - rest_length);
        let tendons = stretched_tendons.min(length - shortest).max(0.0);
        let distances = [self.origin_share * tendons, length - (1.0 - self.origin_share) * tendons];
        let [start, end] = distances.map(|distance| point_along(path, distance));
        let chord = (end - start).norm().max(shortest).max(f64::MIN_POSITIVE);
        BellyShape {
            center: nalgebra::center(&start, &end),
            direction: (end - start).try_normalize(NO_LENGTH).unwrap_or_else(Vec3::y),
            length: chord,
            // An ellipsoid's volume goes with length × radius².
            radius: self.rest_radius * (self.rest_chord / chord).sqrt(),
            distances,
        }
    }
}

/// The point that lies `distance` metres along a path of at least one point.
pub(crate) fn point_along(path: &[Point], mut distance: f64) -> Point {
    for ends in path.windows(2) {
        let span = ends[1] - ends[0];
        let length = span.norm();
        if distance < length {
            return ends[0] + span * (distance.max(0.0) / length);
        }
        distance -= length;
    }
    path[path.len() - 1]
}
