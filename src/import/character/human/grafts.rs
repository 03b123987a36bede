//! Fits each of the humanoid's bones to a character, and fixes it to the joint that carries it.

use super::super::joints::Driven;
use super::super::{Converter, name, placeless, triple};
use super::joints::DrivenJoints;
use super::warp::{self, Body, Stretch, Trunk, Warp};
use super::{BLADE_SHARE, Graft, Grafts, Names, Template, blade_lift, nearest, sides};
use crate::character::human::Limb;
use crate::compile::mirror::Side;
use crate::compile::usual_proportions;
use crate::geometry::{Point, Rotation, Vec3};
use crate::spec::OneOr;
use crate::spec::skeleton::{Bone, BoneShape};
use crate::spec::text::significant;

pub(super) const FINGERS: [[&str; 3]; 5] = [
    ["thumb_metacarpal", "thumb_proximal", "thumb_distal"],
    ["index_proximal", "index_middle", "index_distal"],
    ["middle_proximal", "middle_middle", "middle_distal"],
    ["ring_proximal", "ring_middle", "ring_distal"],
    ["little_proximal", "little_middle", "little_distal"],
];

pub(super) struct Placer<'a> {
    template: &'a Template,
    from: Body<'a>,
    to: Body<'a>,
    trunk: &'a Trunk,
    vertices: &'a [Vec<Vec3>],
    names: Names,
    pub grafts: Grafts<'a>,
}

impl<'a> Placer<'a> {
    pub fn new(template: &'a Template, [from, to]: [Body<'a>; 2], trunk: &'a Trunk, vertices: &'a [Vec<Vec3>]) -> Self {
        let names = Names(to.rig.joints.iter().map(|joint| joint.name.clone()).collect());
        Placer { template, from, to, trunk, vertices, names, grafts: Grafts::new() }
    }

    fn add(&mut self, own: &str, new_name: &str, host: usize, warp: Warp<'a>) {
        self.grafts.insert(own.to_owned(), Graft { name: self.names.fresh(new_name), host, warp });
    }

    pub fn place_all(&mut self, converter: &Converter<'_>) {
        let Body { rig, human } = self.to;
        let nearest_below = |base: usize, top: usize, own: &str| {
            let joints = rig.between(Some(base), top);
            nearest(&joints[..joints.len().saturating_sub(1)], rig, &self.trunk.point(&self.template.bone(own).start))
        };
        let head = human.head.unwrap_or(human.chest);
        for (own, new_name, host) in [
            ("pelvis", "hip_bones", human.pelvis),
            ("lumbar", "lumbar_spine", nearest_below(human.pelvis, human.chest, "lumbar").unwrap_or(human.pelvis)),
            ("thorax", "rib_cage", human.chest),
            ("neck", "cervical_spine", nearest_below(human.chest, head, "neck").unwrap_or(human.chest)),
            ("head", "skull", head),
        ] {
            self.add(own, new_name, host, Warp::Trunk(self.trunk));
        }
        for ((side, own_leg, own_arm), (_, leg, arm)) in sides(self.from.human).zip(sides(human)) {
            self.place_leg(side, own_leg, leg);
            own_arm.zip(arm).into_iter().for_each(|(own, arm)| self.place_arm(side, own, arm, converter));
        }
    }

    fn place_leg(&mut self, side: &str, own: &Limb, leg: &Limb) {
        let [thigh, shin, foot] = warp::limb((self.from, own), (self.to, leg), self.vertices, self.trunk.size);
        for (own, new_name, host, stretch) in [
            ("thigh", "femur", leg.upper, thigh),
            ("patella", "patella", leg.upper, thigh),
            ("shin", "tibia", leg.lower, shin),
            ("foot", "tarsals", leg.end, foot),
            ("toes", "toe_bones", leg.toes.unwrap_or(leg.end), foot),
        ] {
            self.add(&format!("{own}_{side}"), &format!("{new_name}_{side}"), host, Warp::Limb(stretch));
        }
    }

    fn place_arm(&mut self, side: &str, own: &Limb, arm: &Limb, converter: &Converter<'_>) {
        let [upper, lower, hand] = warp::limb((self.from, own), (self.to, arm), self.vertices, self.trunk.size);
        let shoulders = [self.from.rig.joints[own.upper].start, self.to.rig.joints[arm.upper].start];
        let girdle = |lift| Warp::Girdle { trunk: self.trunk, shoulders, lift };
        let collar = arm.girdle.unwrap_or(self.to.human.chest);
        for (own, new_name, host, warp) in [
            ("clavicle", "collarbone", collar, girdle(Rotation::identity())),
            ("scapula", "scapula", collar, girdle(blade_lift(&Warp::Limb(upper).turn(), &self.trunk.axes))),
            ("upper_arm", "humerus", arm.upper, Warp::Limb(upper)),
            ("forearm", "ulna", arm.lower, Warp::Limb(lower)),
            ("radius", "radius", arm.lower, Warp::Limb(lower)),
            ("hand", "metacarpals", arm.end, Warp::Limb(hand)),
        ] {
            self.add(&format!("{own}_{side}"), &format!("{new_name}_{side}"), host, warp);
        }
        for (names, joints) in FINGERS.iter().zip(arm.fingers(self.to.rig)) {
            self.place_finger(names.map(|own| format!("{own}_{side}")), &joints, (arm.end, hand), converter);
        }
    }

    /// A bone that the character has no joint for goes on with the one before it.
    fn place_finger(
        &mut self,
        names: [String; 3],
        joints: &[usize],
        (mut host, hand): (usize, Stretch),
        converter: &Converter<'_>,
    ) {
        let mut stretch = hand;
        for (place, own) in names.iter().enumerate() {
            let bone = self.template.bone(own);
            if let Some(&joint) = joints.get(place) {
                let ends = [self.to.rig.joints[joint].start, converter.spec.bones[joint].end.value.into()];
                let is_long_enough = (ends[1] - ends[0]).norm() > 0.2 * hand.scale.y * bone.length();
                (host, stretch) =
                    (joint, if is_long_enough { warp::finger(&hand, [bone.start, bone.end], ends) } else { stretch });
            }
            self.add(own, own, host, Warp::Limb(stretch));
        }
    }
}

pub(super) fn add_bones(
    template: &Template,
    grafts: &Grafts<'_>,
    driven: &DrivenJoints,
    Converter { rig, spec, .. }: &mut Converter<'_>,
) {
    for (written, &side) in
        template.spec.bones.iter().flat_map(|bone| Side::of(&bone.mirror).iter().map(move |side| (bone, side)))
    {
        let own_name = side.name(&written.name);
        let (own, Graft { name: new_name, host, warp }) = (template.bone(&own_name), &grafts[&*own_name]);
        let middle = nalgebra::center(&own.start, &own.end);
        // The ribs must stay under the flesh at the waist too.
        let scale = if written.shape == BoneShape::Ribcage {
            warp.scale(&middle).inf(&warp.scale(&own.start.lerp(&own.end, 0.15)))
        } else {
            warp.scale(&middle)
        };
        let body = template.parts.mechanics.masses[template.parts.skeleton.bone_ids[&*own_name].0];
        let size = written
            .size
            .as_ref()
            .map_or(usual_proportions(written.shape).map(|part| part * own.length()), |size| size.value.0);
        // These shapes keep a human's proportions by themselves.
        let has_size = written.size.is_some()
            || matches!(written.shape, BoneShape::Pelvis | BoneShape::Skull | BoneShape::Instep | BoneShape::Toes);
        let is_lying = matches!(written.shape, BoneShape::Instep | BoneShape::Toes);
        let size =
            [size[0] * scale.x, size[1] * if is_lying { scale.y } else { scale.z }].map(|own| significant(own, 3));
        let start = warp.point(&own.start);
        let joint = own_joint(&own_name, start, grafts, driven, rig);
        spec.bones.push(Bone {
            name: name(new_name),
            parent: Some(name(&rig.joints[*host].name)),
            start: Some(triple(&start.coords)),
            end: triple(&warp.point(&own.end).coords),
            joint: joint.map(placeless),
            mass: Some(placeless(significant(body.mass * scale.product(), 3).min(1e9))),
            center_of_mass: Some(triple(&warp.point(&body.center).coords)),
            shape: written.shape,
            size: has_size.then(|| placeless(OneOr(size))),
            facing: Some(triple(
                &(warp.turn() * own.rest_frame.rotation * Vec3::z()).map(|own| (own * 1e3).round() / 1e3),
            )),
            ..Bone::default()
        });
    }
}

/// The kneecap, the radius and the shoulder blade move with a joint of the character.
fn own_joint(
    own_name: &str,
    start: Point,
    grafts: &Grafts<'_>,
    driven: &DrivenJoints,
    rig: &crate::character::human::Rig,
) -> Option<crate::spec::joint::Joint> {
    let (stem, side) = own_name.rsplit_once('_')?;
    let follow = |leader: &str, ratio: f64| {
        let leader = format!("{leader}_{side}");
        Some(Driven::default().follow(&leader, driven.axes.get(&leader)?, ratio).alone())
    };
    match stem {
        "patella" => follow("knee", 0.65),
        "radius" => follow("pronation", 1.0),
        "scapula" => {
            let (component, axis) = driven.component(&format!("shoulder_{side}"), 2);
            let mut joint = Driven::default().follow(&component, &axis.abs(), BLADE_SHARE).alone();
            let shoulder = grafts.get(&format!("upper_arm_{side}")).map_or(start, |arm| rig.joints[arm.host].start);
            joint.motions.iter_mut().for_each(|motions| motions.value[0].value.pivot = Some(triple(&shoulder.coords)));
            Some(joint)
        }
        _ => None,
    }
}
