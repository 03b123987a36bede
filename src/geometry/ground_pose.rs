//! Where a figure stands and which way it faces: the rigid motions that keep it upright.

use std::ops::Mul;

use super::{Frame, Point, Rotation, Vec3, angle_near};

/// A turn about +Y, and then a shift. As for any rigid motion, `a * b` does `b` first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GroundPose {
    /// Metres.
    pub shift: Vec3,
    /// Radians, with no limit. A positive one turns +Z towards +X.
    pub heading: f64,
}

fn turned(vector: &Vec3, angle: f64) -> Vec3 {
    let (sine, cosine) = angle.sin_cos();
    Vec3::new(cosine * vector.x + sine * vector.z, vector.y, cosine * vector.z - sine * vector.x)
}

impl GroundPose {
    /// The motion that takes the pose `from` to the pose `to`, in the world.
    pub fn between(from: GroundPose, to: GroundPose) -> GroundPose {
        to * from.inverse()
    }

    pub fn inverse(self) -> GroundPose {
        GroundPose { shift: -turned(&self.shift, -self.heading), heading: -self.heading }
    }

    pub fn point(self, point: &Vec3) -> Vec3 {
        turned(point, self.heading) + self.shift
    }

    pub fn rotation(self) -> Rotation {
        Rotation::new(Vec3::y() * self.heading)
    }

    /// As a motion of the world, whose turn is about `pivot`.
    pub fn about(self, pivot: &Point) -> Frame {
        Frame::from(self.shift) * Frame::rotation_wrt_point(self.rotation(), *pivot)
    }

    /// The same step, taken `count` times. A fraction of a step goes along the circle that the whole ones lie on.
    pub fn repeated(self, count: f64) -> GroundPose {
        // The steps are chords of one circle, so they add up to the chord over all of their arcs.
        let half_turn = 0.5 * angle_near(self.heading, 0.0);
        let chords = if half_turn.abs() < 1e-9 { count } else { (count * half_turn).sin() / half_turn.sin() };
        let mut shift = turned(&self.shift, (count - 1.0) * half_turn) * chords;
        shift.y = count * self.shift.y;
        GroundPose { shift, heading: count * self.heading }
    }

    pub fn lerp(self, other: GroundPose, weight: f64) -> GroundPose {
        GroundPose {
            shift: self.shift.lerp(&other.shift, weight),
            heading: self.heading + (other.heading - self.heading) * weight,
        }
    }
}

impl Mul for GroundPose {
    type Output = GroundPose;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "composing two turns adds their angles")]
    fn mul(self, first: GroundPose) -> GroundPose {
        GroundPose { shift: self.point(&first.shift), heading: self.heading + first.heading }
    }
}
