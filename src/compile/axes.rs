//! Gives each bone its turns and slides, and a twist for each coordinate that drives them.

use super::bones::SidedBone;
use super::mirror::Side;
use super::{drives, limits};
use crate::diagnostic::Report;
use crate::geometry::{Point, Vec3};
use crate::kinematics::{AxisKind, CoordinateId, JointAxis, Skeleton, Unit};
use crate::spec::Located;
use crate::spec::joint::{self as spec, JointKind};

/// In one joint. OpenSim's have six, and a MuJoCo body has at most six.
const MAX_MOTIONS: usize = 64;

pub(super) fn add_axes(bones: &[SidedBone<'_>], skeleton: &mut Skeleton, report: &mut Report) {
    for (index, &(bone, side)) in bones.iter().enumerate() {
        let first = skeleton.twist_coordinates.len();
        let start = skeleton.bones[index].start;
        let kinds = match (&bone.joint, skeleton.bones[index].joint) {
            (Some(spec), _) if spec.kind == JointKind::Custom => custom(spec, start, side, skeleton, report),
            (Some(spec), Some(joint)) => {
                let joint = &skeleton.joints[joint.0];
                let kinds = plain(spec, &joint.name, CoordinateId(joint.coordinates.start), side, skeleton, report);
                kinds.into_iter().map(|kind| (kind, start)).collect()
            }
            _ => Vec::new(),
        };
        for (kind, pivot) in kinds {
            let (id, count) = match &kind {
                AxisKind::Turn { driver, .. } | AxisKind::Slide { driver, .. } => (driver.coordinate, 1),
                AxisKind::Ball(first) => (*first, 3),
            };
            let twists = &mut skeleton.twist_coordinates;
            let twist = (first..twists.len()).find(|&twist| twists[twist] == id).unwrap_or_else(|| {
                twists.extend((id.0..id.0 + count).map(CoordinateId));
                twists.len() - count
            });
            skeleton.bones[index].axes.push(JointAxis { kind, pivot, twist });
        }
        skeleton.bones[index].twists = first..skeleton.twist_coordinates.len();
    }
}

fn plain(
    spec: &Located<spec::Joint>,
    name: &str,
    first: CoordinateId,
    side: Side,
    skeleton: &Skeleton,
    report: &mut Report,
) -> Vec<AxisKind> {
    let mut axis = || {
        if spec.axis.is_none() {
            let help = "add the direction that it turns about or slides along: `axis = [1, 0, 0]`";
            report.error(spec.span, format!("the joint `{name}` has no `axis`"), help);
        }
        limits::direction("axis", spec.axis.as_ref(), report).unwrap_or_else(Vec3::x)
    };
    let slide = |component: usize| AxisKind::Slide {
        axis: Vec3::ith(component, 1.0),
        driver: skeleton.driver(CoordinateId(first.0 + 3 + component)),
    };
    match spec.kind {
        JointKind::Hinge => vec![AxisKind::Turn { axis: side.turn_axis(axis()), driver: skeleton.driver(first) }],
        JointKind::Slide => vec![AxisKind::Slide { axis: side.vector(axis()), driver: skeleton.driver(first) }],
        JointKind::Free => vec![slide(0), slide(1), slide(2), AxisKind::Ball(first)],
        JointKind::Ball | JointKind::Custom => vec![AxisKind::Ball(first)],
    }
}

fn custom(
    spec: &Located<spec::Joint>,
    start: Point,
    side: Side,
    skeleton: &Skeleton,
    report: &mut Report,
) -> Vec<(AxisKind, Point)> {
    let listed = spec.motions.as_ref().map_or(&[][..], |motions| &motions.value);
    if spec.motions.is_none() || listed.len() > MAX_MOTIONS {
        let help = "list them, such as `motions = [{ turn = [1, 0, 0], coordinate = \"knee\" }]`";
        report.error(spec.span, format!("a custom joint needs a list of up to {MAX_MOTIONS} `motions`"), help);
        return Vec::new();
    }
    let motion = |motion: &Located<spec::Motion>| {
        let drive = motion.drive();
        let ball = skeleton.coordinate_ids.get(&format!("{}.x", side.name(&drive.coordinate)));
        let kind = match (&motion.turn, &motion.slide, ball.and_then(|id| skeleton.coordinates[id.0].ball)) {
            (Some(axis), None, _) => AxisKind::Turn {
                axis: side.turn_axis(limits::direction("turn", Some(axis), report)?),
                driver: drives::driver(&drive, Unit::Angle, side, skeleton, report)?,
            },
            (None, Some(axis), _) => AxisKind::Slide {
                axis: side.vector(limits::direction("slide", Some(axis), report)?),
                driver: drives::driver(&drive, Unit::Length, side, skeleton, report)?,
            },
            (None, None, Some(first)) => AxisKind::Ball(first),
            _ => {
                let help = "give it one of the two, or neither and the name of a ball as its `coordinate`";
                report.error(
                    motion.span,
                    "a motion needs either an axis to `turn` about or one to `slide` along",
                    help,
                );
                return None;
            }
        };
        Some((kind, motion.pivot.as_ref().map_or(start, |pivot| side.vector(pivot.value.into()).into())))
    };
    listed.iter().filter_map(motion).collect()
}
