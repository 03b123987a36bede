//! The parts of a human body in a rig, and how each lies in the rig's rest pose.
//!
//! A part's *axes* are the rotation that takes it from the neutral pose to that rest pose. In the neutral pose a person
//! stands on Y and faces +Z, with the arms hanging and the thumbs forwards. Axes let a T pose meet an A pose.

mod rig;
mod roles;
mod words;

use crate::geometry::{NO_LENGTH, Placement, Point, Rotation, Vec3, nearest_axis, turn_between};
pub(crate) use rig::Rig;
pub(crate) use roles::Roles;
pub(crate) use words::without_prefix;

/// The sine of the bend from which an elbow or a knee shows its plane.
const BENT: f64 = 0.45;

/// Indices of a rig's joints. Of each pair, the left comes first.
#[derive(Clone, Debug)]
pub(crate) struct Human {
    pub pelvis: usize,
    /// The pelvis again, in a model of the legs alone.
    pub chest: usize,
    pub head: Option<usize>,
    pub arms: Option<[Limb; 2]>,
    pub legs: [Limb; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub is_leg: bool,
    /// An arm's collarbone.
    pub girdle: Option<usize>,
    pub upper: usize,
    pub lower: usize,
    /// The hand or the foot.
    pub end: usize,
    pub toes: Option<usize>,
}

/// The axes of a part that points `along` what hangs down in the neutral pose.
pub(crate) fn hanging(along: &Vec3, front: &Vec3) -> Rotation {
    let up = -along.try_normalize(NO_LENGTH).unwrap_or(-Vec3::y());
    super::nearest_rotation(&Placement::along(Vec3::zeros(), up, *front, [1.0; 2]).axes)
}

impl Human {
    /// Radians. A dog's trunk is at a right angle to its legs, and no person's is in a rest pose.
    pub const MOST_SLOUCH: f64 = 0.9;

    /// `None` unless both legs are whole. Arms count only as a whole pair.
    pub fn new(roles: &Roles) -> Option<Human> {
        let leg = |[upper, lower, end, toes]: [Option<usize>; 4]| {
            Some(Limb { is_leg: true, girdle: None, upper: upper?, lower: lower?, end: end?, toes })
        };
        let arm = |[girdle, upper, lower, end]: [Option<usize>; 4]| {
            Some(Limb { is_leg: false, girdle, upper: upper?, lower: lower?, end: end?, toes: None })
        };
        Some(Human {
            pelvis: roles.pelvis?,
            chest: roles.chest.or(roles.pelvis)?,
            head: roles.head,
            arms: arm(roles.arms[0]).zip(arm(roles.arms[1])).map(Into::into),
            legs: [leg(roles.legs[0])?, leg(roles.legs[1])?],
        })
    }

    pub fn find(rig: &Rig) -> Option<Human> {
        Human::new(&Human::roles(rig)).filter(|human| human.slouch(rig) < Human::MOST_SLOUCH)
    }

    /// As far as they can be found, with each limb on the side where it really is. A mirrored rig's names are wrong.
    pub fn roles(rig: &Rig) -> Roles {
        let mut roles = Roles::by_structure(rig);
        let Some(human) = Human::new(&roles) else { return roles };
        let up = nearest_axis(&human.rise(rig));
        let feet: Vec3 = human.legs.iter().map(|leg| rig.far_end(leg.end) - rig.joints[leg.end].start).sum();
        let across = |[left, right]: &[Limb; 2]| rig.joints[left.upper].start - rig.joints[right.upper].start;
        let is_named = rig.joints[human.legs[0].upper].words.side() != 0.0;
        let left = match up.cross(&feet).try_normalize(0.05 * human.leg_length(rig)) {
            Some(left) => left,
            None if is_named => across(&human.legs),
            None => Vec3::x(),
        };
        if across(&human.legs).dot(&left) < 0.0 {
            roles.legs.swap(0, 1);
        }
        if human.arms.is_some_and(|arms| across(&arms).dot(&left) < 0.0) {
            roles.arms.swap(0, 1);
        }
        roles
    }

    pub fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.legs.iter().chain(self.arms.iter().flatten())
    }

    /// Halfway between the hip joints.
    pub fn hips(&self, rig: &Rig) -> Point {
        middle(&self.legs, |leg| rig.joints[leg.upper].start)
    }

    /// Halfway between the shoulder joints, or else the top of the trunk.
    pub fn shoulders(&self, rig: &Rig) -> Point {
        match &self.arms {
            Some(arms) => middle(arms, |arm| rig.joints[arm.upper].start),
            None if self.chest == self.pelvis => self.hips(rig),
            None => rig.far_end(self.chest),
        }
    }

    /// From the ankles to the shoulders.
    pub fn rise(&self, rig: &Rig) -> Vec3 {
        self.shoulders(rig) - middle(&self.legs, |leg| rig.joints[leg.end].start)
    }

    /// Radians by which the worst of the thighs and the shins strays from the line of the trunk.
    pub fn slouch(&self, rig: &Rig) -> f64 {
        let down = if self.arms.is_some() { self.hips(rig) - self.shoulders(rig) } else { -self.rise(rig) };
        self.legs.iter().flat_map(|leg| leg.bones(rig)).map(|bone| bone.angle(&down)).fold(0.0, f64::max)
    }

    /// From the hip to the ankle.
    pub fn leg_length(&self, rig: &Rig) -> f64 {
        0.5 * self.legs.iter().flat_map(|leg| leg.bones(rig)).map(|bone| bone.norm()).sum::<f64>()
    }

    /// Those of the pelvis, the chest and the head.
    pub fn body_axes(&self, rig: &Rig) -> Rotation {
        let up = nearest_axis(&self.rise(rig));
        let front = (rig.joints[self.legs[0].upper].start - rig.joints[self.legs[1].upper].start).cross(&up);
        // Captured hips are seldom quite level or square.
        let is_nearly_square = front.angle(&nearest_axis(&front)) < 0.1;
        hanging(&-up, &if is_nearly_square { nearest_axis(&front) } else { front })
    }

    /// Those of its upper bone, its lower bone, and its hand or foot.
    pub fn limb_axes(&self, limb: &Limb, rig: &Rig) -> [Rotation; 3] {
        let (body, [upper, lower]) = (self.body_axes(rig), limb.bones(rig));
        let by_swing = turn_between(&(body * -Vec3::y()), &upper) * body * Vec3::z();
        let by_bend = Some(limb.front_by_bend(&upper, &lower)).filter(|front| front.norm() > BENT);
        let upper_axes = hanging(&upper, &by_bend.unwrap_or(by_swing));
        let lower_axes = turn_between(&upper, &lower) * upper_axes;
        let start = rig.joints[limb.end].start;
        let end_axes = if limb.is_leg {
            let ahead = rig.far_end(limb.end) - start;
            hanging(&(body * -Vec3::y()), &(ahead + body * Vec3::z() * 0.05 * lower.norm()))
        } else {
            let knuckles = limb.fingers(rig).map(|finger| finger.first().map(|&joint| rig.joints[joint].start));
            let along = knuckles[2].map_or(lower, |middle| middle - start);
            hanging(
                &along,
                &knuckles[1].zip(knuckles[4]).map_or(lower_axes * Vec3::z(), |(index, little)| index - little),
            )
        };
        [upper_axes, lower_axes, end_axes]
    }
}

fn middle([left, right]: &[Limb; 2], point: impl Fn(&Limb) -> Point) -> Point {
    nalgebra::center(&point(left), &point(right))
}

impl Limb {
    /// From joint to joint: the upper bone and the lower one.
    pub fn bones(&self, rig: &Rig) -> [Vec3; 2] {
        let [upper, lower, end] = [self.upper, self.lower, self.end].map(|joint| rig.joints[joint].start);
        [lower - upper, end - lower]
    }

    /// Where the front of the upper bone points, to judge by the bend. Its length is the sine of that bend.
    pub fn front_by_bend(&self, upper: &Vec3, lower: &Vec3) -> Vec3 {
        let [upper, lower] = [upper, lower].map(|bone| bone.try_normalize(NO_LENGTH).unwrap_or_default());
        (lower - upper * lower.dot(&upper)) * if self.is_leg { -1.0 } else { 1.0 }
    }

    /// Up to three joints of the thumb and of each finger, from the hand outwards. They are found by their names.
    pub fn fingers(&self, rig: &Rig) -> [Vec<usize>; 5] {
        let hand = &rig.joints[self.end];
        let of_hand: Vec<usize> =
            (self.end + 1..rig.joints.len()).take_while(|&joint| rig.carries(self.end, joint)).collect();
        let fingers = words::FINGERS.map(|words| {
            // A bone that starts near the wrist lies in the palm.
            let is_in_palm = |joint: &usize| {
                words != words::FINGERS[0] && (rig.joints[*joint].start - hand.start).norm() < 0.3 * hand.reach
            };
            let first = of_hand.iter().copied().find(|joint| rig.joints[*joint].words.has(words) && !is_in_palm(joint));
            first.into_iter().flat_map(|first| rig.chain(first)).take(3).collect::<Vec<_>>()
        });
        // A lone finger stands for the whole hand.
        if fingers.iter().filter(|finger| !finger.is_empty()).count() < 3 { Default::default() } else { fingers }
    }

    /// The joint that carries the sole or the palm. A model may have a joint more between that and the ankle or the wrist.
    pub fn carrier(&self, rig: &Rig) -> usize {
        let firsts = self.fingers(rig).into_iter().skip(1).filter_map(|finger| finger.first().copied());
        let palm = firsts.reduce(|a, b| rig.fork(a, b).unwrap_or(a));
        self.toes.and_then(|toes| rig.joints[toes].parent).or(palm).unwrap_or(self.end)
    }
}
