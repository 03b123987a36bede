//! A camera with its place on the screen, to go between the pointer and the world.

use kiss3d::egui::{Pos2, Rect, vec2};

use crate::geometry::Vec3;
use crate::viewer::camera::{Camera, Spot};
use crate::viewer::studio::Studio;

#[derive(Clone, Copy)]
pub(in crate::viewer) struct View {
    pub camera: Camera,
    pub area: Rect,
}

impl View {
    pub fn aspect(&self) -> f64 {
        f64::from(self.area.aspect_ratio())
    }

    pub fn ray(&self, pointer: Pos2) -> Vec3 {
        let spot = (pointer - self.area.center()) / (0.5 * self.area.size());
        self.camera.ray(Spot::new(spot.x.into(), (-spot.y).into()), self.aspect())
    }

    /// Where a point shows, and its depth.
    pub fn project(&self, point: &Vec3) -> Option<(Pos2, f64)> {
        let (spot, depth) = self.camera.project(point, self.aspect())?;
        Some((self.area.center() + 0.5 * self.area.size() * vec2(spot.x as f32, -spot.y as f32), depth))
    }

    pub fn following(self, studio: &Studio) -> View {
        View { camera: self.camera.shifted(studio.steady_position()), ..self }
    }
}
