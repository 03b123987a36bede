//! Seeded random rigs, with every kind of joint and a good share of awkward geometry.

use fastrand::Rng;
use sinew::Model;

use crate::harness::Vec3;

pub const SEEDS: std::ops::Range<u64> = 0..150;

#[derive(Clone)]
pub struct Rig {
    pub bones: Vec<Bone>,
    pub muscles: Vec<Muscle>,
}

#[derive(Clone)]
pub struct Bone {
    pub parent: Option<usize>,
    pub start: Vec3,
    pub end: Vec3,
    pub joint: Joint,
}

/// Ranges are in degrees, and metres on a slide.
#[derive(Clone)]
pub enum Joint {
    Fixed,
    Hinge(Vec3, [f64; 2]),
    Slide(Vec3, [f64; 2]),
    Ball([[f64; 2]; 3]),
    Free,
}

#[derive(Clone)]
pub struct Muscle {
    pub path: Vec<(usize, Vec3)>,
    pub max_contraction: Option<f64>,
    pub strength: f64,
}

/// How a rig is written down, which must not change what it does.
#[derive(Clone, Copy)]
pub struct Writing {
    pub scale: f64,
    pub shift: Vec3,
    pub shuffle: Option<u64>,
    pub mirror: bool,
}

pub const PLAIN: Writing = Writing { scale: 1.0, shift: Vec3::new(0.0, 0.0, 0.0), shuffle: None, mirror: false };

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub fn vector(rng: &mut Rng, size: f64) -> Vec3 {
    Vec3::from_fn(|_, _| between(rng, -size, size))
}

fn range(rng: &mut Rng, widest: f64) -> [f64; 2] {
    match rng.usize(0..5) {
        0 => [0.0, between(rng, 0.1, 1.0) * widest],
        1 => [-between(rng, 0.1, 1.0) * widest, 0.0],
        2 => [-widest, widest],
        _ => [-between(rng, 0.05, 1.0) * widest, between(rng, 0.05, 1.0) * widest],
    }
}

impl Rig {
    pub fn new(seed: u64) -> Rig {
        let rng = &mut Rng::with_seed(seed);
        // A third of the rigs lie along the world's axes, where products cancel exactly.
        let is_square = seed.is_multiple_of(3);
        let axis =
            |rng: &mut Rng| if is_square { Vec3::ith(rng.usize(0..3), 1.0) } else { vector(rng, 1.0).normalize() };
        let mut bones: Vec<Bone> = Vec::new();
        for index in 0..rng.usize(2..7) {
            let parent = (index > 0).then(|| if rng.f64() < 0.7 { index - 1 } else { rng.usize(0..index) });
            let start = parent.map_or(Vec3::new(0.5, 1.0, 0.0), |parent| bones[parent].end);
            let joint = match (index, rng.usize(0..10)) {
                (0, 7..) => Joint::Free,
                (0, _) | (2.., 0) => Joint::Fixed,
                (_, 1) => Joint::Slide(axis(rng), range(rng, 0.1)),
                (_, 2..=4) => Joint::Ball([(); 3].map(|()| range(rng, 180.0))),
                _ => Joint::Hinge(axis(rng), range(rng, 180.0)),
            };
            bones.push(Bone { parent, start, end: start + axis(rng) * between(rng, 0.1, 0.4), joint });
        }
        let mut rig = Rig { bones, muscles: Vec::new() };
        let wanted = rng.usize(1..6);
        while rig.muscles.len() < wanted {
            let path: Vec<_> =
                (0..rng.usize(2..5).saturating_sub(rng.usize(0..2)).max(2)).map(|_| rig.point(rng)).collect();
            let muscle = Muscle {
                path,
                max_contraction: rng.bool().then(|| between(rng, 0.01, 0.4)),
                strength: between(rng, 0.2, 3.0),
            };
            if !rig.crossed(&muscle).is_empty() {
                rig.muscles.push(muscle);
            }
        }
        rig
    }

    fn point(&self, rng: &mut Rng) -> (usize, Vec3) {
        let index = rng.usize(0..self.bones.len());
        let bone = &self.bones[index];
        (index, bone.start.lerp(&bone.end, between(rng, 0.1, 0.9)) + vector(rng, 0.05))
    }

    /// The jointed bones that carry one end of a span and not the other, once for each such span.
    pub fn crossed(&self, muscle: &Muscle) -> Vec<usize> {
        let lineage =
            |bone| std::iter::successors(Some(bone), |&bone: &usize| self.bones[bone].parent).collect::<Vec<_>>();
        let of_span = |ends: &[(usize, Vec3)]| {
            let (first, second) = (lineage(ends[0].0), lineage(ends[1].0));
            (0..self.bones.len()).filter(move |bone| first.contains(bone) != second.contains(bone))
        };
        muscle
            .path
            .windows(2)
            .flat_map(of_span)
            .filter(|&bone| !matches!(self.bones[bone].joint, Joint::Fixed))
            .collect()
    }

    pub fn model(&self, writing: Writing) -> Model {
        let text = self.toml(writing);
        Model::from_toml(&text).unwrap_or_else(|error| panic!("{error}\n{text}"))
    }

    /// Bones are `b0_l`, `b1_l` and so on, and muscles `m0_l`.
    pub fn toml(&self, writing: Writing) -> String {
        let list = |vector: Vec3| format!("{:?}", vector.as_slice());
        let place = |at: Vec3| list(at * writing.scale + writing.shift);
        let mirror = writing.mirror;
        let bones = self.bones.iter().enumerate().map(|(index, bone)| {
            let parent = bone.parent.map(|parent| format!("parent = 'b{parent}_l'\n")).unwrap_or_default();
            let joint = match &bone.joint {
                Joint::Fixed => String::new(),
                Joint::Free => "joint = { type = 'free' }".to_owned(),
                Joint::Hinge(axis, range) => {
                    format!("joint = {{ type = 'hinge', axis = {}, range = {range:?} }}", list(*axis))
                }
                Joint::Slide(axis, range) => {
                    format!(
                        "joint = {{ type = 'slide', axis = {}, range = {:?} }}",
                        list(*axis),
                        range.map(|end| end * writing.scale)
                    )
                }
                Joint::Ball([x, y, z]) => {
                    format!("joint = {{ type = 'ball', range = {{ x = {x:?}, y = {y:?}, z = {z:?} }} }}")
                }
            };
            let (start, end) = (place(bone.start), place(bone.end));
            format!("[[bone]]\nname = 'b{index}_l'\nmirror = {mirror}\n{parent}start = {start}\nend = {end}\n{joint}\n")
        });
        let muscles = self.muscles.iter().enumerate().map(|(index, muscle)| {
            let points: Vec<_> = muscle.path.iter().map(|&(bone, at)| format!("{{ bone = 'b{bone}_l', at = {} }}", place(at))).collect();
            let [origin, via @ .., tendon] = &points[..] else { unreachable!() };
            let limit = muscle.max_contraction.map(|limit| format!("max_contraction = {limit}")).unwrap_or_default();
            let (via, strength) = (via.join(", "), muscle.strength);
            format!(
                "[[muscle]]\nname = 'm{index}_l'\nmirror = {mirror}\norigin = {origin}\nvia = [{via}]\ntendon = {tendon}\n\
                 strength = {strength}\n{limit}\n"
            )
        });
        let mut elements: Vec<String> = bones.chain(muscles).collect();
        if let Some(seed) = writing.shuffle {
            Rng::with_seed(seed).shuffle(&mut elements);
        }
        elements.concat()
    }

    /// One for each muscle, often exactly 0 or 1.
    pub fn contractions(&self, rng: &mut Rng) -> Vec<f64> {
        self.muscles.iter().map(|_| between(rng, -0.3, 1.3).clamp(0.0, 1.0)).collect()
    }

    /// Each coordinate's name, its range, and whether it is a slide's.
    pub fn coordinates(&self) -> Vec<(String, [f64; 2], bool)> {
        let of_bone = |(index, bone): (usize, &Bone)| match &bone.joint {
            Joint::Fixed | Joint::Free => vec![],
            Joint::Hinge(_, range) => vec![(format!("b{index}_l"), *range, false)],
            Joint::Slide(_, range) => vec![(format!("b{index}_l"), *range, true)],
            Joint::Ball(ranges) => ["x", "y", "z"]
                .iter()
                .zip(ranges)
                .map(|(axis, range)| (format!("b{index}_l.{axis}"), *range, false))
                .collect(),
        };
        self.bones.iter().enumerate().flat_map(of_bone).collect()
    }
}

/// The state with muscle `i` of this side at `contractions[i]`.
pub fn state(model: &Model, side: &str, contractions: &[f64]) -> sinew::State {
    let mut state = model.state();
    for (index, &contraction) in contractions.iter().enumerate() {
        model.contract(&mut state, &format!("m{index}_{side}"), contraction).unwrap();
    }
    state
}
