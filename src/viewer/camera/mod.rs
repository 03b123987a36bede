//! An orbit camera that can frame a rig of any size.

mod setting;

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Matrix3, Matrix4, Vector2};

use crate::geometry::{NO_LENGTH, Vec3, bounds};
use crate::scene::Stage;
pub(crate) use setting::CameraSetting;

/// A place in a view, from −1 to 1 rightwards and upwards.
pub(crate) type Spot = Vector2<f64>;

/// The part of the view that a framed rig fills.
const FILL: f64 = 0.9;
/// The tangents of half the vertical field of view. The long lens is nearly a flat projection.
const PORTRAIT_LENS: f64 = 0.22;
const LONG_LENS: f64 = 0.07;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Viewpoint {
    Free,
    Front,
    Back,
    Left,
    Right,
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub target: Vec3,
    /// Radians from +Z towards +X, and up from the horizon.
    pub yaw: f64,
    pitch: f64,
    distance: f64,
    lens: f64,
}

impl Camera {
    /// `aspect` is the view's width over its height.
    pub fn framing(stage: &Stage, viewpoint: Viewpoint, aspect: f64) -> Camera {
        // A rig that moves mostly fore and aft reads best from nearer its side.
        let extent = stage.high - stage.low;
        let three_quarters = if extent.z > 1.5 * extent.x { 1.1 } else { 0.5 };
        let is_low = extent.y < 0.4 * extent.xz().max();
        let (yaw, pitch, lens) = match viewpoint {
            Viewpoint::Free => (three_quarters, if is_low { 0.42 } else { 0.19 }, PORTRAIT_LENS),
            Viewpoint::Front => (0.0, 0.08, LONG_LENS),
            Viewpoint::Back => (PI, 0.08, LONG_LENS),
            Viewpoint::Left => (FRAC_PI_2, 0.08, LONG_LENS),
            Viewpoint::Right => (-FRAC_PI_2, 0.08, LONG_LENS),
            Viewpoint::Top => (0.0, FRAC_PI_2, LONG_LENS),
        };
        let mut camera = Camera { target: stage.center(), yaw, pitch, distance: 0.0, lens };
        camera.frame_stage(stage, aspect);
        camera
    }

    fn frame_stage(&mut self, stage: &Stage, aspect: f64) {
        self.frame(&stage.balls, aspect);
        self.distance = self.distance.max(1.2 * stage.radius());
    }

    /// Moves, without turning, so that these balls fill the view. With none, it stays.
    pub fn frame(&mut self, balls: &[(Vec3, f64)], aspect: f64) {
        if balls.is_empty() {
            return;
        }
        // Each edge of the view is a plane, slid inwards until it touches a ball.
        let [low, high] = bounds(&balls.iter().map(|(center, _)| *center).collect::<Vec<_>>());
        (self.target, self.distance) = (0.5 * (low + high), (0.6 * (high - low).norm()).max(1e3 * NO_LENGTH));
        let (axes, slopes) = (self.axes(), [FILL * self.lens * aspect, FILL * self.lens]);
        let local: Vec<(Vec3, f64)> =
            balls.iter().map(|(center, radius)| (axes.tr_mul(&(center - self.target)), *radius)).collect();
        for (axis, slope) in slopes.into_iter().enumerate() {
            let reach = |sign: f64| {
                local.iter().map(|(at, radius)| sign * at[axis] + radius + slope * at.z).fold(f64::MIN, f64::max)
            };
            self.target += axes.column(axis) * 0.5 * (reach(1.0) - reach(-1.0));
            self.distance = self.distance.max(0.5 * (reach(1.0) + reach(-1.0)) / slope);
        }
    }

    /// The tangent of half the vertical field of view.
    pub fn lens(&self) -> f64 {
        self.lens
    }

    /// Columns that point right, up, and back at the eye.
    pub fn axes(&self) -> Matrix3<f64> {
        let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        let back = Vec3::new(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch);
        let right = Vec3::new(cos_yaw, 0.0, -sin_yaw);
        Matrix3::from_columns(&[right, back.cross(&right), back])
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.axes().column(2) * self.distance
    }

    pub fn shifted(self, by: Vec3) -> Camera {
        Camera { target: self.target + by, ..self }
    }

    pub fn turn_as(&mut self, other: &Camera) {
        (self.yaw, self.pitch) = (other.yaw, other.pitch);
    }

    pub fn orbit(&mut self, yaw: f64, pitch: f64) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Moves the scene by this much of the view's half height.
    pub fn pan(&mut self, by: Spot) {
        self.target -= self.axes() * by.push(0.0) * (self.lens * self.distance);
    }

    pub fn zoom(&mut self, factor: f64, stage: &Stage) {
        self.distance = (self.distance / factor).clamp(0.02 * stage.radius(), 200.0 * stage.radius());
    }

    /// From points relative to `origin` and in units of `unit`, to clip space with depth from 0 to 1.
    pub fn projection(&self, aspect: f64, origin: &Vec3, unit: f64) -> Matrix4<f64> {
        let eye = (self.eye() - origin) / unit;
        let (near, far) = (0.05 * self.distance / unit, eye.norm() + 12.0);
        let mut lens =
            Matrix4::from_diagonal(&[1.0 / (self.lens * aspect), 1.0 / self.lens, far / (near - far), 0.0].into());
        (lens[(2, 3)], lens[(3, 2)]) = (near * far / (near - far), -1.0);
        lens * self.axes().transpose().to_homogeneous() * Matrix4::new_translation(&-eye)
    }

    /// Where a point shows, and how far ahead of the eye it is. `None` behind the eye.
    pub fn project(&self, point: &Vec3, aspect: f64) -> Option<(Spot, f64)> {
        let local = self.axes().tr_mul(&(point - self.eye()));
        (local.z < 0.0).then(|| (Spot::new(local.x / aspect, local.y) / (-local.z * self.lens), -local.z))
    }

    /// The direction from the eye through a spot, scaled to get 1 m ahead.
    pub fn ray(&self, spot: Spot, aspect: f64) -> Vec3 {
        self.axes() * Vec3::new(spot.x * aspect * self.lens, spot.y * self.lens, -1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn a_rig_of_any_size_fills_the_view_and_stays_inside_it() {
        for (size, aspect) in [(1e-3, 2.0), (1.0, 0.4), (1e4, 1.0)] {
            let text = format!("[[bone]]\nname = 'b'\nstart = [{size}, {size}, 0]\nend = [{}, 0, {size}]", 3.0 * size);
            let model = Model::from_toml(&text).unwrap();
            let stage = Stage::for_viewer(&model, &[], &Default::default(), Vec3::zeros());
            for viewpoint in [Viewpoint::Free, Viewpoint::Left, Viewpoint::Top] {
                let camera = Camera::framing(&stage, viewpoint, aspect);
                let reach = stage
                    .balls
                    .iter()
                    .map(|(center, _)| camera.project(center, aspect).unwrap().0.amax())
                    .fold(0.0, f64::max);
                assert!((0.7..1.0).contains(&reach), "{reach}");
                let (point, (spot, depth)) = (stage.balls[0].0, camera.project(&stage.balls[0].0, aspect).unwrap());
                assert!((camera.eye() + camera.ray(spot, aspect) * depth - point).norm() < 1e-9 * size);
            }
        }
    }
}
