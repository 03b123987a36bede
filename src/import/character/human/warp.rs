//! Carries the points of each of the humanoid's bones to their places in a character.

use super::super::flesh::radius;
use crate::character::human::{Human, Limb, Rig, hanging};
use crate::geometry::{Curve, NO_LENGTH, Point, Rotation, Vec3};

// The humanoid with its skin on, in metres.
/// The mean radius of the thigh and of the shin, and of the upper arm and of the forearm.
const LEG_RADII: [f64; 2] = [0.08, 0.056];
const ARM_RADII: [f64; 2] = [0.047, 0.039];
/// At the waist, the chest and the head: the height, the half width, and the back and the front.
const SECTIONS: [[f64; 4]; 3] = [[1.12, 0.145, -0.105, 0.1], [1.32, 0.165, -0.125, 0.125], [1.68, 0.078, -0.112, 0.1]];
/// How much thinner or thicker than its size suggests a character's muscles can be.
const BUILDS: [f64; 2] = [0.7, 1.3];

/// A rig with the parts of a human.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub rig: &'a Rig,
    pub human: &'a Human,
}

/// A turn and a stretch about a bone's start.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    from: (Point, Rotation),
    to: (Point, Rotation),
    /// Across, along and through, in the part's axes.
    pub scale: Vec3,
}

/// The trunk is stretched by height, so that its parts stay joined.
pub(super) struct Trunk {
    from_hips: Point,
    to_hips: Point,
    pub axes: Rotation,
    /// By the height above the humanoid's hips: the character's height, and its scales and forward shift there.
    height: Curve,
    width: Curve,
    depth: Curve,
    shift: Curve,
    /// The ratio of the legs' lengths.
    pub size: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Warp<'a> {
    Trunk(&'a Trunk),
    /// Goes with the trunk at the spine, and with the shoulder joint out there. It is then turned about that joint.
    Girdle {
        trunk: &'a Trunk,
        shoulders: [Point; 2],
        lift: Rotation,
    },
    Limb(Stretch),
}

impl Warp<'_> {
    pub fn point(&self, point: &Point) -> Point {
        match self {
            Warp::Trunk(trunk) => trunk.point(point),
            Warp::Girdle { trunk, shoulders: [from, to], lift } => {
                let placed = trunk.point(point) + (to - trunk.point(from)) * (point.x / from.x).clamp(0.0, 1.0);
                to + lift * (placed - to)
            }
            Warp::Limb(Stretch { from, to, scale }) => {
                to.0 + to.1 * (from.1.inverse() * (point - from.0)).component_mul(scale)
            }
        }
    }

    /// What it does to a direction.
    pub fn turn(&self) -> Rotation {
        match self {
            Warp::Trunk(trunk) => trunk.axes,
            Warp::Girdle { trunk, lift, .. } => lift * trunk.axes,
            Warp::Limb(Stretch { from, to, .. }) => to.1 * from.1.inverse(),
        }
    }

    /// What it does to widths, lengths and depths near a point.
    pub fn scale(&self, near: &Point) -> Vec3 {
        match self {
            Warp::Trunk(trunk) | Warp::Girdle { trunk, .. } => {
                let height = near.y - trunk.from_hips.y;
                Vec3::new(trunk.width.value(height), trunk.height.value_and_slope(height).1, trunk.depth.value(height))
            }
            Warp::Limb(stretch) => stretch.scale,
        }
    }

    pub fn thickness(&self, near: &Point) -> f64 {
        (self.scale(near).x * self.scale(near).z).sqrt()
    }
}

fn build(measured: Option<f64>, size: f64) -> f64 {
    measured.map_or(size, |ratio| ratio.clamp(BUILDS[0] * size, BUILDS[1] * size))
}

impl Trunk {
    /// `vertices` are those of each of the character's joints.
    pub fn new(from: Body<'_>, to: Body<'_>, vertices: &[Vec<Vec3>]) -> Trunk {
        let (from_hips, to_hips, axes) = (from.human.hips(from.rig), to.human.hips(to.rig), to.human.body_axes(to.rig));
        let size = to.human.leg_length(to.rig) / from.human.leg_length(from.rig);
        let local = |point: Point| axes.inverse() * (point - to_hips);
        let is_of_trunk = |joint: &usize| !to.human.limbs().any(|limb| to.rig.carries(limb.upper, *joint));
        let skin: Vec<Vec3> = (0..vertices.len())
            .filter(is_of_trunk)
            .flat_map(|joint| &vertices[joint])
            .map(|&vertex| local(vertex.into()))
            .collect();

        let [own_shoulders, shoulders] =
            [from.human.shoulders(from.rig) - from_hips, local(to.human.shoulders(to.rig))];
        let own_crown = from.rig.far_end(from.human.head.unwrap_or(from.human.chest)).y - from_hips.y;
        let neck = (own_crown - own_shoulders.y) * size;
        let by_skin = skin.iter().map(|vertex| vertex.y - shoulders.y).reduce(f64::max).map(|own| 0.96 * own / neck);
        let crown = shoulders.y + neck * build(by_skin, 1.0);
        let height = Curve::lines(vec![
            [-1.0, -size],
            [0.0; 2],
            [own_shoulders.y, shoulders.y.max(0.1 * size)],
            [own_crown, crown.max(0.2 * size)],
        ]);

        let span = |body: Body<'_>, [left, right]: &[Limb; 2]| {
            (body.rig.joints[left.upper].start - body.rig.joints[right.upper].start).norm()
        };
        let hip_width = build(Some(span(to, &to.human.legs) / span(from, &from.human.legs)), size);
        let head = to.human.head.map_or(shoulders, |head| local(to.rig.joints[head].start));
        let mut levels = vec![[0.0, hip_width, size, 0.0]];
        for ([level, half_width, back, front], by_joints) in
            SECTIONS.into_iter().zip([0.4 * shoulders.z, 0.8 * shoulders.z + 0.02 * size, head.z + 0.01 * size])
        {
            let own = level - from_hips.y;
            let section = section(&skin, height.value(own), size);
            let depth = build(section.map(|[_, low, high]| (high - low) / (front - back)), size);
            let shift = section.map_or(by_joints, |[_, low, high]| 0.5 * (low + high) - 0.5 * (back + front) * depth);
            levels.push([own, build(section.map(|[half, ..]| half / half_width), size), depth, shift]);
        }
        let [width, depth, shift] =
            [1, 2, 3].map(|column| Curve::linear(levels.iter().map(|level| [level[0], level[column]]).collect()));
        Trunk { from_hips, to_hips, axes, height, width, depth, shift, size }
    }

    pub fn point(&self, point: &Point) -> Point {
        let own = point - self.from_hips;
        let forwards = own.z * self.depth.value(own.y) + self.shift.value(own.y);
        self.to_hips + self.axes * Vec3::new(own.x * self.width.value(own.y), self.height.value(own.y), forwards)
    }
}

/// The half width, the back and the front of the skin at a height.
fn section(skin: &[Vec3], height: f64, size: f64) -> Option<[f64; 3]> {
    let near: Vec<Vec3> = skin.iter().copied().filter(|vertex| (vertex.y - height).abs() < 0.035 * size).collect();
    let [low, high] = crate::geometry::bounds(&near);
    (near.len() >= 8).then(|| [0.5 * (high.x - low.x), low.z, high.z])
}

/// Those of a limb's upper bone, its lower bone, and its hand or its foot.
pub(super) fn limb(from: (Body<'_>, &Limb), to: (Body<'_>, &Limb), vertices: &[Vec<Vec3>], size: f64) -> [Stretch; 3] {
    let ((own, own_limb), (body, limb)) = (from, to);
    let joints = [limb.upper, limb.lower, limb.end];
    let measured = |part: usize| {
        let carried =
            body.rig.ancestry(joints[part + 1]).skip(1).take_while(|&joint| body.rig.carries(joints[part], joint));
        let ends = [joints[part], joints[part + 1]].map(|joint| body.rig.joints[joint].start.coords);
        Some(
            radius(carried.flat_map(|joint| &vertices[joint]), &ends)?
                / if limb.is_leg { LEG_RADII } else { ARM_RADII }[part],
        )
    };
    // One thickness for the whole limb keeps its paths on the wraps at the knee and the elbow.
    let thickness = build(measured(0).zip(measured(1)).map(|(upper, lower)| 0.5 * (upper + lower)), size);
    let (own_axes, axes) = (own.human.limb_axes(own_limb, own.rig), body.human.limb_axes(limb, body.rig));
    let [own_joints, joints] = [(own, own_limb), (body, limb)]
        .map(|(body, limb)| [limb.upper, limb.lower, limb.end].map(|joint| body.rig.joints[joint].start));
    let mut all: [Stretch; 3] = std::array::from_fn(|part| Stretch {
        from: (own_joints[part], own_axes[part]),
        to: (joints[part], axes[part]),
        scale: Vec3::repeat(thickness),
    });
    for (part, warp) in all.iter_mut().enumerate().take(2) {
        warp.scale.y = limb.bones(body.rig)[part].norm() / own_limb.bones(own.rig)[part].norm();
    }
    let landmark = |body: Body<'_>, limb: &Limb| {
        limb.toes.or(limb.fingers(body.rig)[2].first().copied()).map(|joint| body.rig.joints[joint].start)
    };
    let reach = landmark(body, limb)
        .zip(landmark(own, own_limb))
        .map(|(point, own)| (point - joints[2]).norm() / (own - own_joints[2]).norm());
    all[2].scale = Vec3::repeat(build(reach, size));
    if limb.is_leg {
        // The sole comes to the ground, if the character stands on it.
        let ankle_height = joints[2].y / own_joints[2].y;
        all[2].scale.y = if (0.3 * size..2.5 * size).contains(&ankle_height) { ankle_height } else { size };
    }
    all
}

/// From one bone of a finger to another, each given by its ends.
pub(super) fn finger(hand: &Stretch, from: [Point; 2], to: [Point; 2]) -> Stretch {
    let [own, span] = [from, to].map(|[start, end]| end - start);
    let scale = Vec3::new(hand.scale.x, (span.norm() / own.norm()).max(NO_LENGTH), hand.scale.z);
    Stretch {
        from: (from[0], hanging(&own, &(hand.from.1 * Vec3::x()))),
        to: (to[0], hanging(&span, &(hand.to.1 * Vec3::x()))),
        scale,
    }
}
