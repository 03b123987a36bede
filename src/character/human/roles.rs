//! Finds which joint plays which part of a human, from the tree and the lengths of its bones, with names as hints.
//!
//! Nothing here depends on the pose, so the sides are only those that the names give.

use super::Rig;
use super::words::{ARM, LEG, MINOR, NO_LIMB};

/// For each part, its joint if that is known. Of each pair, the left comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Roles {
    pub pelvis: Option<usize>,
    pub chest: Option<usize>,
    pub head: Option<usize>,
    /// The collarbone, the upper arm, the forearm and the hand.
    pub arms: [[Option<usize>; 4]; 2],
    /// The thigh, the shin, the foot and the toes.
    pub legs: [[Option<usize>; 4]; 2],
}

/// What to expect of an arm or a leg.
struct LimbKind {
    words: &'static [&'static str],
    other_words: &'static [&'static str],
    /// For its upper bone, its lower bone and its end.
    joint_words: [&'static [&'static str]; 3],
    /// The lower bone's length over the upper's.
    ratio: f64,
    /// The lengths before and after those two, as parts of both together, each with its spread.
    before: [f64; 2],
    after: [f64; 2],
}

const LEGS: LimbKind = LimbKind {
    words: LEG,
    other_words: ARM,
    joint_words: [
        &["thigh", "upleg", "upperleg", "femur"],
        &["knee", "shin", "calf", "lowerleg", "lowleg", "tibia"],
        &["foot", "ankle", "talus"],
    ],
    ratio: 0.98,
    before: [0.15, 0.15],
    after: [0.22, 0.2],
};
const ARMS: LimbKind = LimbKind {
    words: ARM,
    other_words: LEG,
    joint_words: [
        &["upperarm", "uparm", "humerus"],
        &["forearm", "elbow", "lowerarm", "lowarm", "ulna"],
        &["hand", "wrist", "lunate"],
    ],
    ratio: 0.85,
    before: [0.55, 0.3],
    after: [0.28, 0.2],
};
/// A misfit is a sum of squared deviations in spreads. A fitting name takes this much off.
const NAME_WORTH: f64 = 4.0;
const WORST_MISFIT: f64 = 12.0;
/// Limits that keep the search quick on any tree.
const MAX_CHAIN: usize = 24;
const MAX_BRANCHES: usize = 12;

/// Two limbs that leave one joint.
struct Pair {
    fork: usize,
    /// The upper bone, the lower bone and the end of each.
    limbs: [[usize; 3]; 2],
    /// Of the upper and the lower bone together.
    length: f64,
    is_named: bool,
}

impl Roles {
    pub fn by_structure(rig: &Rig) -> Roles {
        let mut roles = Roles::default();
        let merit = |pair: &Pair| pair.length * if pair.is_named { 4.0 } else { 1.0 };
        // Where nothing is named, the legs are the pair that leaves the trunk first.
        let as_legs = |pair: &Pair| merit(pair) / (1.0 + 0.2 * rig.ancestry(pair.fork).count() as f64);
        let legs = pairs(rig, &LEGS).into_iter().max_by(|a, b| as_legs(a).total_cmp(&as_legs(b)));
        let goes_with_legs = |arms: &Pair| {
            legs.as_ref().is_none_or(|legs| {
                let is_on_a_leg = legs.limbs.iter().any(|leg| rig.carries(leg[0], arms.limbs[0][2]));
                !is_on_a_leg && (0.3..1.5).contains(&(arms.length / legs.length))
            })
        };
        let arms = pairs(rig, &ARMS).into_iter().filter(goes_with_legs).max_by(|a, b| merit(a).total_cmp(&merit(b)));

        if let Some(Pair { fork, limbs, length, .. }) = legs {
            roles.pelvis = Some(fork);
            roles.legs =
                limbs.map(|[thigh, shin, foot]| [Some(thigh), Some(shin), Some(foot), toes(rig, foot, length)]);
        }
        if let Some(Pair { fork, limbs, .. }) = arms {
            // Some rigs hang the collarbones from the neck.
            roles.chest = rig.joints[fork].parent.filter(|_| rig.joints[fork].words.has(&["neck"])).or(Some(fork));
            roles.arms =
                limbs.map(|[upper, lower, hand]| [collarbone(rig, fork, upper), Some(upper), Some(lower), Some(hand)]);
        }
        roles.find_the_rest_of_the_trunk(rig);
        roles
    }

    /// The chest of a figure with no arms, and the head.
    fn find_the_rest_of_the_trunk(&mut self, rig: &Rig) {
        let limbs: Vec<usize> =
            self.legs.iter().map(|leg| leg[0]).chain(self.arms.iter().map(|arm| arm[1])).flatten().collect();
        let branch_of = |joint: usize| {
            let is_free = |child: &usize| {
                !limbs.iter().any(|&limb| rig.carries(*child, limb)) && !rig.joints[*child].words.has_whole(NO_LIMB)
            };
            rig.joints[joint].children.iter().copied().find(is_free)
        };
        let is_head = |joint: &usize| {
            rig.joints[*joint].words.has(&["head", "skull"]) && !limbs.iter().any(|&limb| rig.carries(limb, *joint))
        };
        let arms_fork = self.arms[0][1].zip(self.arms[1][1]).and_then(|(left, right)| rig.fork(left, right));
        if self.chest.is_none() {
            let trunk = self.pelvis.and_then(branch_of).into_iter().flat_map(|first| rig.chain(first));
            self.chest = trunk.take_while(|joint| !is_head(joint) && !rig.joints[*joint].words.has(&["neck"])).last();
        }
        let Some(chest) = self.chest else { return };
        let named = (chest + 1..rig.joints.len()).find(|joint| is_head(joint) && rig.carries(chest, *joint));
        self.head = named.or_else(|| rig.chain(branch_of(arms_fork?)?).take(2).last());
    }

    /// In a fixed order, so that those of two rigs can be zipped.
    pub fn all(&self) -> impl Iterator<Item = Option<usize>> {
        [self.pelvis, self.chest, self.head].into_iter().chain(self.arms.into_iter().chain(self.legs).flatten())
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Option<usize>> {
        [&mut self.pelvis, &mut self.chest, &mut self.head]
            .into_iter()
            .chain(self.arms.iter_mut().chain(&mut self.legs).flatten())
    }
}

fn pairs(rig: &Rig, kind: &LimbKind) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (fork, joint) in rig.joints.iter().enumerate().filter(|(_, joint)| joint.children.len() > 1) {
        let limbs: Vec<Branch> =
            joint.children.iter().take(MAX_BRANCHES).filter_map(|&first| Branch::new(rig, first, kind)).collect();
        for (a, b) in limbs.iter().enumerate().flat_map(|(index, a)| limbs[index + 1..].iter().map(move |b| (a, b))) {
            let ratio = a.length.min(b.length) / a.length.max(b.length);
            let are_twins =
                if a.side * b.side < 0.0 { ratio > 0.7 } else { a.side == 0.0 && b.side == 0.0 && a.is_shaped_like(b) };
            if are_twins {
                let limbs = if a.side < 0.0 { [b.joints, a.joints] } else { [a.joints, b.joints] };
                pairs.push(Pair { fork, limbs, length: a.length, is_named: a.is_named });
            }
        }
    }
    pairs
}

/// A chain that could be a limb.
struct Branch {
    joints: [usize; 3],
    length: f64,
    /// Along its chain: the distances to those joints and to its tip.
    distances: [f64; 4],
    joint_count: usize,
    side: f64,
    is_named: bool,
}

impl Branch {
    /// Takes the three joints of the chain from `first` that are spaced most like those of this kind of limb.
    fn new(rig: &Rig, first: usize, kind: &LimbKind) -> Option<Branch> {
        let chain: Vec<usize> = rig.chain(first).take(MAX_CHAIN).collect();
        let step = |joint: usize| {
            rig.joints[joint].parent.map_or(0.0, |parent| (rig.joints[joint].start - rig.joints[parent].start).norm())
        };
        let whole = step(first) + rig.joints[first].reach;
        let along = |place: usize| whole - rig.joints[chain[place]].reach;
        let misfit = |places @ [upper, lower, end]: [usize; 3]| {
            let length = along(end) - along(upper);
            let ratio = (along(end) - along(lower)) / (along(lower) - along(upper));
            let deviation = |value: f64, [usual, spread]: [f64; 2]| ((value - usual) / spread).powi(2);
            let hint = |(place, wanted): (usize, &[&str])| {
                let words = &rig.joints[chain[place]].words;
                NAME_WORTH * if words.has(MINOR) { 1.0 } else { -f64::from(words.has(wanted)) }
            };
            // Of joints in one place, the last turns a long bone, and the first turns a hand or a foot.
            let tie = 1e-6 * (end as f64 - lower as f64 - upper as f64);
            deviation((ratio / kind.ratio).ln(), [0.0, 0.25])
                + deviation(along(upper) / length, kind.before)
                + deviation((whole - along(end)) / length, kind.after)
                + places.into_iter().zip(kind.joint_words).map(hint).sum::<f64>()
                + tie
        };
        let count = chain.len();
        let all = (0..count).flat_map(|upper| {
            (upper + 1..count).flat_map(move |lower| (lower + 1..count).map(move |end| [upper, lower, end]))
        });
        let fitting = all.map(|places| (misfit(places), places)).filter(|(misfit, _)| *misfit < WORST_MISFIT);
        let (_, places) = fitting.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let joints = places.map(|place| chain[place]);
        let words = || joints.iter().map(|&joint| &rig.joints[joint].words);
        let is_named = words().any(|own| own.has(kind.words));
        let is_something_else = words().any(|own| own.has_whole(NO_LIMB) || (!is_named && own.has(kind.other_words)));
        let side = words().map(|own| own.side()).find(|&side| side != 0.0).unwrap_or(0.0);
        let distances = [along(places[0]), along(places[1]), along(places[2]), whole];
        let length = distances[2] - distances[0];
        (!is_something_else).then_some(Branch { joints, length, distances, joint_count: count, side, is_named })
    }

    fn is_shaped_like(&self, other: &Branch) -> bool {
        let is_near = |(own, other): (&f64, &f64)| (own - other).abs() < 0.1 * self.length;
        self.joint_count == other.joint_count && self.distances.iter().zip(&other.distances).all(is_near)
    }
}

/// The first joint that is well away from the ankle.
fn toes(rig: &Rig, foot: usize, leg_length: f64) -> Option<usize> {
    let is_away = |joint: &usize| (rig.joints[*joint].start - rig.joints[foot].start).norm() > 0.1 * leg_length;
    rig.chain(foot).find(|joint| is_away(joint) && !rig.joints[*joint].words.has(&["heel", "calc"]))
}

fn collarbone(rig: &Rig, chest: usize, upper_arm: usize) -> Option<usize> {
    let before = rig.between(Some(chest), rig.joints[upper_arm].parent?);
    before.iter().copied().find(|&joint| rig.joints[joint].words.has(&["clav", "collar"])).or(before.first().copied())
}
