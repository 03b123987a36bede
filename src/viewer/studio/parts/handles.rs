//! The handles of the selected bone or muscle in edit mode, and what dragging each one does to the file.

use super::Aim;
use crate::geometry::{Frame, Point, Rotation, Solid, Vec3, angle_near, nearest_axis};
use crate::kinematics::{AxisKind, BoneId, Coordinate, JointKind, MuscleId, Unit};
use crate::model::{Model, Pose};
use crate::scene::Part;
use crate::viewer::studio::rewrite::point::with_point_moved;
use crate::viewer::studio::rewrite::rig::Rig;

/// In bone lengths.
const AXIS_LENGTH: f64 = 0.45;
const ARC_RADII: [f64; 3] = [0.6, 0.45, 0.3];
const ARC_STEPS: u32 = 32;
/// Radians. An axis that is dragged this near to one of the world's snaps to it.
const SNAP: f64 = 0.2;
/// Where the handles of a turn with no limits stand, in radians.
const NO_LIMIT: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// With the point's index in the path.
    PathPoint(MuscleId, usize),
    Joint(BoneId),
    End(BoneId),
    Axis(BoneId),
    /// Which of the joint's coordinates, and 0 for its least value or 1 for its greatest.
    Limit(BoneId, usize, usize),
    /// With the surface's index.
    WrapCenter(usize),
    WrapRadius(usize),
}

/// In the world, as posed.
#[derive(Default)]
pub struct Handles {
    pub all: Vec<(Handle, Vec3)>,
    /// Lines that show what the handles set, each with one of its handles.
    pub guides: Vec<(Handle, Vec<Vec3>)>,
}

/// The way that one coordinate of a hinge, a slide or a ball takes its bone, at rest.
struct Travel<'a> {
    coordinate: &'a Coordinate,
    pivot: Vec3,
    axis: Vec3,
    /// From the pivot to the rest value's place on the arc.
    spoke: Vec3,
}

impl<'a> Travel<'a> {
    fn all(model: &'a Model, id: BoneId) -> Vec<Travel<'a>> {
        let bone = &model.skeleton.bones[id.0];
        let Some(joint) = bone.joint.map(|joint| &model.skeleton.joints[joint.0]) else { return Vec::new() };
        let axes = match (joint.kind, bone.axes.first().map(|own| &own.kind)) {
            (JointKind::Hinge | JointKind::Slide, Some(AxisKind::Turn { axis, .. } | AxisKind::Slide { axis, .. })) => {
                vec![*axis]
            }
            (JointKind::Ball, _) => vec![Vec3::x(), Vec3::y(), Vec3::z()],
            _ => Vec::new(),
        };
        let along = bone.end - bone.start;
        let travel = |((axis, coordinate), radius): ((Vec3, &'a Coordinate), f64)| {
            let across = |vector: Vec3| (vector - axis * axis.dot(&vector)).try_normalize(0.2 * vector.norm());
            let spoke = across(along).or(across(Vec3::z())).or(across(Vec3::x())).unwrap_or_default();
            Travel { coordinate, pivot: bone.start.coords, axis, spoke: spoke * radius * along.norm() }
        };
        axes.into_iter()
            .zip(&model.skeleton.coordinates[joint.coordinates.clone()])
            .zip(ARC_RADII)
            .map(travel)
            .collect()
    }

    /// In radians or metres.
    fn limits(&self) -> [f64; 2] {
        let reach = if self.coordinate.unit == Unit::Angle { NO_LIMIT } else { self.spoke.norm() };
        let or = |limit: f64, sign: f64| if limit.is_finite() { limit } else { self.coordinate.rest + sign * reach };
        [or(self.coordinate.min, -1.0), or(self.coordinate.max, 1.0)]
    }

    fn place(&self, value: f64) -> Vec3 {
        let shift = self.axis * (value - self.coordinate.rest);
        match self.coordinate.unit {
            Unit::Angle => self.pivot + Rotation::from_scaled_axis(shift) * self.spoke,
            Unit::Length => self.pivot + 0.3 * self.spoke + shift,
        }
    }

    /// The value whose place lies under the pointer. An angle is the one nearest to `near`.
    fn value_at(&self, position: Vec3, eye: Vec3, near: f64) -> f64 {
        if self.coordinate.unit == Unit::Length {
            return self.coordinate.rest + self.axis.dot(&(position - self.pivot));
        }
        // An arc that is seen nearly edge on cannot be aimed at.
        let ray = (position - eye).normalize();
        let slope = ray.dot(&self.axis);
        let on_plane =
            if slope.abs() > 0.2 { eye + ray * (self.pivot - eye).dot(&self.axis) / slope } else { position };
        let aimed = on_plane - self.pivot;
        angle_near(self.coordinate.rest + self.spoke.cross(&aimed).dot(&self.axis).atan2(self.spoke.dot(&aimed)), near)
    }
}

impl Handles {
    pub fn of(pose: Pose<'_>, part: Part) -> Handles {
        let mut at_rest = Handles::default();
        match part {
            Part::Muscle(id) => at_rest.add_muscle(pose.model, id),
            Part::Bone(id) => at_rest.add_bone(pose.model, id),
            _ => {}
        }
        let posed = |handle: Handle, rest: Vec3| (handle.frame(pose) * Point::from(rest)).coords;
        let all: Vec<_> = at_rest.all.into_iter().map(|(handle, rest)| (handle, posed(handle, rest))).collect();
        let guide =
            |(handle, line): (Handle, Vec<Vec3>)| (handle, line.into_iter().map(|rest| posed(handle, rest)).collect());
        let mut guides: Vec<_> = at_rest.guides.into_iter().map(guide).collect();
        if let Part::Muscle(id) = part {
            guides.push((Handle::PathPoint(id, 0), pose.path(id).into_iter().map(Vec3::from).collect()));
        }
        Handles { all, guides }
    }

    fn add_muscle(&mut self, model: &Model, id: MuscleId) {
        let (muscles, path) = (&model.muscles, &model.muscles.paths[id.0]);
        let points = muscles.points[path.points.clone()].iter().enumerate();
        self.all.extend(points.map(|(index, point)| (Handle::PathPoint(id, index), point.rest.coords)));
        for index in muscles.wraps_of(path).iter().map(|wrap| wrap.surface) {
            let surface = &muscles.surfaces[index];
            self.all.push((Handle::WrapCenter(index), surface.placement.origin));
            if let Solid::Sphere { radius } | Solid::Cylinder { radius, .. } = surface.solid {
                let angles = (0..=ARC_STEPS)
                    .map(|step| (std::f64::consts::TAU * f64::from(step) / f64::from(ARC_STEPS)).sin_cos());
                let rim: Vec<Vec3> = angles
                    .map(|(sine, cosine)| surface.placement.point(&(radius * Vec3::new(cosine, sine, 0.0))))
                    .collect();
                self.all.push((Handle::WrapRadius(index), rim[0]));
                self.guides.push((Handle::WrapRadius(index), rim));
            }
        }
    }

    fn add_bone(&mut self, model: &Model, id: BoneId) {
        let (bone, travels) = (&model.skeleton.bones[id.0], Travel::all(model, id));
        self.all.extend([(Handle::Joint(id), bone.start.coords), (Handle::End(id), bone.end.coords)]);
        if let [only] = &travels[..] {
            let tip = only.pivot + only.axis * AXIS_LENGTH * (bone.end - bone.start).norm();
            self.all.push((Handle::Axis(id), tip));
            self.guides.push((Handle::Axis(id), vec![only.pivot, tip]));
        }
        for (index, travel) in travels.iter().enumerate() {
            let [least, most] = travel.limits();
            self.all.extend([
                (Handle::Limit(id, index, 0), travel.place(least)),
                (Handle::Limit(id, index, 1), travel.place(most)),
            ]);
            let arc = (0..=ARC_STEPS)
                .map(|step| travel.place(least + (most - least) * f64::from(step) / f64::from(ARC_STEPS)));
            self.guides.push((
                Handle::Limit(id, index, 0),
                [travel.pivot].into_iter().chain(arc).chain([travel.pivot]).collect(),
            ));
        }
    }
}

impl Handle {
    /// From the rest pose to `pose`, for the bone that carries it.
    pub fn frame(self, Pose { model, state }: Pose<'_>) -> Frame {
        let (frames, muscles) = (&state.kinematics.frames, &model.muscles);
        match self {
            Handle::PathPoint(id, index) => frames[muscles.points[muscles.paths[id.0].points.start + index].bone.0],
            Handle::End(bone) => frames[bone.0],
            Handle::Joint(bone) | Handle::Axis(bone) | Handle::Limit(bone, ..) => {
                model.parent(bone).map_or(Frame::identity(), |parent| frames[parent.0])
            }
            Handle::WrapCenter(surface) | Handle::WrapRadius(surface) => frames[muscles.surfaces[surface].bone.0],
        }
    }

    /// The model's text with it dragged to `position`, as seen from `eye`. Both are in the rest pose.
    pub fn moved(self, model: &Model, position: Vec3, eye: Vec3) -> Option<String> {
        let rig = Rig::new(model);
        let in_its_plane = |from: Vec3| Aim { eye, ray: position - eye, hit: None }.on_plane(from);
        let text = match self {
            Handle::PathPoint(muscle, index) => return with_point_moved(model, muscle, index, position),
            Handle::Joint(bone) => rig.move_joint(bone, in_its_plane(model.skeleton.bones[bone.0].start.coords)),
            Handle::End(bone) => rig.move_end(bone, in_its_plane(model.skeleton.bones[bone.0].end.coords)),
            Handle::Axis(id) => {
                let bone = &model.skeleton.bones[id.0];
                let radius = AXIS_LENGTH * (bone.end - bone.start).norm();
                let axis = on_ball(position - bone.start.coords, (position - eye).normalize(), radius);
                rig.set_axis(
                    id,
                    Some(nearest_axis(&axis)).filter(|snapped| snapped.angle(&axis) < SNAP).unwrap_or(axis),
                )
            }
            Handle::Limit(bone, index, end) => {
                let travels = Travel::all(model, bone);
                let (travel, mut limits) = (travels.get(index)?, travels.get(index)?.limits());
                let (value, rest) = (travel.value_at(position, eye, limits[end]), travel.coordinate.rest);
                limits[end] = if end == 0 { value.min(rest) } else { value.max(rest) };
                let unit = travel.coordinate.unit;
                let range = limits.map(|limit| if unit == Unit::Angle { limit.to_degrees().round() } else { limit });
                rig.set_range(bone, (travels.len() > 1).then_some(index), range)
            }
            Handle::WrapCenter(surface) => {
                rig.move_wrap(surface, in_its_plane(model.muscles.surfaces[surface].placement.origin))
            }
            Handle::WrapRadius(index) => {
                let surface = &model.muscles.surfaces[index];
                let local = surface.placement.undo_rigid(&position);
                rig.set_wrap_radius(
                    index,
                    if matches!(surface.solid, Solid::Sphere { .. }) { local.norm() } else { local.xy().norm() },
                )
            }
        };
        text.ok()
    }
}

/// Where a ray through `point` meets a ball about the origin, on the point's side of it. Beside the ball, it is the rim.
fn on_ball(point: Vec3, ray: Vec3, radius: f64) -> Vec3 {
    let beside = point - ray * point.dot(&ray);
    beside + ray * (radius * radius - beside.norm_squared()).max(0.0).sqrt().copysign(point.dot(&ray))
}
