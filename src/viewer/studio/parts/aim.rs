//! From a ray under the pointer to a place on the rig.

use crate::geometry::{Point, Vec3, nearest_axis};
use crate::kinematics::BoneId;
use crate::model::Pose;
use crate::viewer::studio::rewrite::rig::Place;

/// A click in a view.
#[derive(Clone, Copy)]
pub struct Aim {
    pub eye: Vec3,
    pub ray: Vec3,
    /// The bone that the ray meets, through any muscle, and where.
    pub hit: Option<(BoneId, Vec3)>,
}

impl Aim {
    /// The world's axis that points most nearly at the eye.
    pub fn facing(&self) -> Vec3 {
        nearest_axis(&-self.ray)
    }

    /// On the plane across that axis, so that one coordinate stays that of `through`.
    pub fn on_plane(&self, through: Vec3) -> Vec3 {
        self.eye + self.ray * (through - self.eye).dot(&self.facing()) / self.ray.dot(&self.facing())
    }

    /// From the ray.
    pub fn distance(&self, point: &Vec3) -> f64 {
        (point - self.eye).cross(&self.ray.normalize()).norm()
    }

    /// On the bone that it meets, or else in the air beside the bone that it passes nearest to.
    pub fn place(&self, pose: Pose<'_>, is_shown: impl Fn(BoneId) -> bool) -> Option<Place> {
        const SAMPLES: u32 = 40;
        let beside = || {
            let along_bones = pose
                .model
                .bones()
                .map(|(id, _)| (id, pose.bone(id)))
                .filter(|(id, bone)| bone.start != bone.end && is_shown(*id));
            let points = along_bones.flat_map(|(id, bone)| {
                let share = |sample: u32| (f64::from(sample) + 0.5) / f64::from(SAMPLES);
                (0..SAMPLES).map(move |sample| (id, Vec3::from(bone.start).lerp(&bone.end.into(), share(sample))))
            });
            let (bone, nearest) = points.min_by(|a, b| self.distance(&a.1).total_cmp(&self.distance(&b.1)))?;
            Some((bone, self.on_plane(nearest)))
        };
        self.hit.or_else(beside).map(|(bone, at)| (bone, at_rest(pose, bone, at)))
    }
}

pub fn at_rest(pose: Pose<'_>, bone: BoneId, at: Vec3) -> Vec3 {
    pose.state.kinematics.frames[bone.0].inverse_transform_point(&Point::from(at)).coords
}
