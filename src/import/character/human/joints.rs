//! Gives a human character's joints the humanoid's coordinates, turned into its own rest pose.

use std::collections::{HashMap, HashSet};

use super::super::Converter;
use super::super::joints::{self, Driven};
use super::grafts::FINGERS;
use super::warp::Body;
use super::{Grafts, Names, Template, nearest, sides};
use crate::character::human::Limb;
use crate::geometry::{Rotation, Vec3, bounds, corner_signs, nearest_axis, twist_about};
use crate::kinematics::AxisKind;

/// Radians. A limb that rests farther from the humanoid's has axes that mean something else: in a T pose, x twists the arm.
const RAISED: f64 = 0.5;
/// The left shoulder's x and y then, in degrees.
const RAISED_SHOULDER: [[f64; 2]; 2] = [[-110.0, 85.0], [-120.0, 70.0]];

/// What the muscles need to know of the new joints.
pub(super) struct DrivenJoints {
    body: Rotation,
    /// The humanoid's joints and hinges that the character has too.
    pub names: HashSet<String>,
    pub raised: HashSet<String>,
    /// Of each hinge.
    pub axes: HashMap<String, Vec3>,
}

impl DrivenJoints {
    /// The name of the component that is a ball's x, y or z in the humanoid, and the direction of that axis here.
    pub fn component(&self, ball: &str, axis: usize) -> (String, Vec3) {
        let direction = nearest_axis(&(self.body * Vec3::ith(axis, 1.0)));
        (format!("{ball}.{}", ["x", "y", "z"][direction.iamax()]), direction)
    }
}

struct Builder<'a, 'c> {
    template: &'a Template,
    grafts: &'a Grafts<'a>,
    converter: &'a mut Converter<'c>,
    /// For each of the character's joints that is no ball, its turns.
    turns: HashMap<usize, Driven>,
    balls: HashSet<usize>,
    driven: DrivenJoints,
}

pub(super) fn add_joints(
    template: &Template,
    grafts: &Grafts<'_>,
    Body { rig, human }: Body<'_>,
    converter: &mut Converter<'_>,
) -> DrivenJoints {
    let driven = DrivenJoints {
        body: human.body_axes(rig),
        names: HashSet::new(),
        raised: HashSet::new(),
        axes: HashMap::new(),
    };
    let mut builder = Builder { template, grafts, converter, turns: HashMap::new(), balls: HashSet::new(), driven };
    let [lumbar, neck, head] = ["lumbar", "neck", "head"].map(|bone| grafts[bone].host);
    let thorax = grafts["thorax"].warp.point(&template.bone("thorax").start);
    let thorax = nearest(&rig.between(Some(lumbar), human.chest), rig, &thorax).unwrap_or(human.chest);
    for (bone, joint) in [("lumbar", lumbar), ("thorax", thorax), ("neck", neck), ("head", head)] {
        if joint != human.pelvis && (joint != human.chest || bone == "thorax") {
            builder.add_ball(bone, "pelvis", joint);
        }
    }
    for (side, leg, arm) in sides(human) {
        builder.add_leg(side, leg);
        arm.into_iter().for_each(|arm| builder.add_arm(side, arm));
    }

    let Builder { mut turns, balls, driven, converter: Converter { spec, survey, .. }, .. } = builder;
    let mut names = Names(driven.names.iter().cloned().collect());
    let carrier = rig.fork(human.pelvis, human.chest);
    for (index, joint) in rig.joints.iter().enumerate().filter(|(index, _)| !balls.contains(index)) {
        let own_name = names.fresh(&joint.name);
        let mut made = match joint.parent.is_none() || Some(index) == carrier {
            true => joints::free(),
            false => turns.remove(&index).unwrap_or_default().with_slack(&own_name, &survey.joints[index]),
        };
        made.value.name = (own_name != joint.name).then(|| super::super::name(&own_name));
        spec.bones[index].joint = Some(made);
    }
    driven
}

impl Builder<'_, '_> {
    fn add_leg(&mut self, side: &str, leg: &Limb) {
        let bone = |stem: &str| format!("{stem}_{side}");
        self.add_ball(&bone("thigh"), "pelvis", leg.upper);
        self.add_hinge(&bone("shin"), &bone("thigh"), leg.lower);
        self.add_ball(&bone("foot"), &bone("shin"), leg.end);
        leg.toes.into_iter().for_each(|toes| self.add_hinge(&bone("toes"), &bone("foot"), toes));
    }

    fn add_arm(&mut self, side: &str, arm: &Limb) {
        let (bone, rig) = (|stem: &str| format!("{stem}_{side}"), self.converter.rig.clone());
        arm.girdle.into_iter().for_each(|girdle| self.add_ball(&bone("clavicle"), "pelvis", girdle));
        self.add_ball(&bone("upper_arm"), "pelvis", arm.upper);
        self.add_hinge(&bone("forearm"), &bone("upper_arm"), arm.lower);

        // The character's forearm is one bone, so its hand makes the radius's turn too.
        let (radius, hand) = (&self.grafts[&bone("radius")].warp, self.grafts[&bone("hand")].warp.turn());
        let along = (rig.joints[arm.end].start - radius.point(&self.template.bone(&bone("radius")).start)).normalize();
        self.add_turn(arm.end, &bone("pronation"), if side == "l" { along } else { -along }, 0.0);
        for (component, axis) in [("x", Vec3::x()), ("z", Vec3::z())] {
            self.add_turn(arm.end, &format!("wrist_{side}.{component}"), hand * axis, 0.0);
        }

        let fingers = arm.fingers(&rig);
        let first_knuckle = fingers[1..].iter().filter_map(|finger| finger.first()).min();
        for (finger, (names, joints)) in FINGERS.iter().zip(&fingers).enumerate() {
            let (leader, ratios) =
                if finger == 0 { (bone("thumb"), [1.0; 3]) } else { (bone("fingers"), [1.0, 1.1, 0.7]) };
            for (place, joint) in joints.iter().enumerate() {
                let own = bone(names[place]);
                let axis = self.grafts[&own].warp.turn() * self.hinge_axis(&own);
                if place == 0 && (finger == 0 || Some(joint) == first_knuckle) {
                    self.add_turn(*joint, &leader, axis, 0.0);
                } else {
                    self.turns.insert(*joint, Driven::default().follow(&leader, &axis, ratios[place]));
                }
            }
        }
    }

    fn hinge_axis(&self, bone: &str) -> Vec3 {
        match self.template.bone(bone).axes.first().map(|own| &own.kind) {
            Some(AxisKind::Turn { axis, .. }) => *axis,
            _ => Vec3::x(),
        }
    }

    fn joint_name(&self, bone: &str) -> String {
        self.template
            .bone(bone)
            .joint
            .map_or_else(String::new, |joint| self.template.parts.skeleton.joints[joint.0].name.clone())
    }

    /// With the range of the humanoid's coordinate of this name.
    fn add_turn(&mut self, joint: usize, name: &str, axis: Vec3, rest: f64) {
        let skeleton = &self.template.parts.skeleton;
        let own = &skeleton.coordinates[skeleton.coordinate_ids[name].0];
        let turns = self.turns.remove(&joint).unwrap_or_default().turn(name, &axis, [own.min, own.max], rest);
        self.turns.insert(joint, turns);
        self.driven.names.extend([name, name.split('.').next().unwrap_or(name)].map(str::to_owned));
        self.driven.axes.insert(name.to_owned(), axis);
    }

    /// A bend at rest counts, so that the coordinate means what the humanoid's does.
    fn add_hinge(&mut self, bone: &str, parent: &str, joint: usize) {
        let [own, parent] = [bone, parent].map(|name| self.grafts[name].warp.turn());
        let axis = parent * self.hinge_axis(bone);
        self.add_turn(joint, &self.joint_name(bone), axis, twist_about(&(own * parent.inverse()), &axis));
    }

    fn add_ball(&mut self, bone: &str, parent: &str, joint: usize) {
        let (name, skeleton) = (self.joint_name(bone), &self.template.parts.skeleton);
        let [own, parent] = [bone, parent].map(|name| self.grafts[name].warp.turn());
        let first = skeleton.coordinate_ids[&format!("{name}.x")].0;
        let at_rest = (parent.inverse() * own).scaled_axis();
        let mut ranges = [0, 1, 2].map(|axis| {
            [skeleton.coordinates[first + axis].min, skeleton.coordinates[first + axis].max]
                .map(|end| end - at_rest[axis])
        });
        if at_rest.norm() > RAISED && name.starts_with("shoulder") {
            let [x, [back, forwards]] = RAISED_SHOULDER.map(|range| range.map(f64::to_radians));
            (ranges[0], ranges[1]) = (x, if name.ends_with("_l") { [back, forwards] } else { [-forwards, -back] });
            self.driven.raised.insert(name.clone());
        }
        let corner = |index: usize| {
            self.driven.body * Vec3::from_fn(|axis, _| ranges[axis][usize::from(corner_signs(index)[axis] > 0.0)])
        };
        let corners = bounds(&(0..8).map(corner).collect::<Vec<_>>());
        self.converter.spec.bones[joint].joint =
            Some(joints::ball(&name, corners, &self.converter.survey.joints[joint]));
        self.balls.insert(joint);
        self.driven.names.insert(name);
    }
}
