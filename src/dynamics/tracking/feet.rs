//! A figure's feet, as the corners of their soles.

use std::ops::Range;

use crate::dynamics::Rig;
use crate::geometry::{Frame, Point, Vec3};
use crate::kinematics::BoneId;

/// Metres, on a human.
const TOUCHING: f64 = 0.002;

/// The height below which a corner is on the ground, and can take a load.
pub(super) fn touching_height(rig: &Rig) -> f64 {
    rig.ground.unwrap_or(0.0) + TOUCHING * rig.scale
}

#[derive(Clone, Debug, Default)]
pub(super) struct Feet {
    /// Each with its bone, and its place at rest. Those of one foot come together, in fours, with its toes' last.
    pub corners: Vec<(usize, Point)>,
    /// Each foot's part of the corners.
    pub all: Vec<Range<usize>>,
    /// For each freedom, whether it belongs to a leg: it carries a sole, and is not the root's.
    pub is_of_leg: Vec<bool>,
}

impl Feet {
    /// None, where there is no ground.
    pub fn new(rig: &Rig) -> Feet {
        let mut feet = Feet { is_of_leg: vec![false; rig.freedoms.len()], ..Feet::default() };
        let soles = rig.mechanics.soles.iter().filter(|_| rig.ground.is_some());
        let mut bones: Vec<BoneId> = soles.clone().map(|sole| sole.foot).collect();
        bones.sort_unstable();
        bones.dedup();
        for foot in bones {
            let first = feet.corners.len();
            let mut own: Vec<_> = soles.clone().filter(|sole| sole.foot == foot).collect();
            own.sort_by_key(|sole| rig.carriers[sole.bone.0].len());
            for sole in own {
                feet.corners.extend(sole.corners.map(|corner| (sole.bone.0, corner)));
                rig.carriers[sole.bone.0]
                    .iter()
                    .for_each(|&(place, _)| feet.is_of_leg[place] = !rig.freedoms[place].is_of_root);
            }
            feet.all.push(first..feet.corners.len());
        }
        feet
    }

    /// The corners in the world.
    pub fn placed<'a>(&'a self, frames: &'a [Frame]) -> impl Iterator<Item = Vec3> + 'a {
        self.corners.iter().map(|(bone, rest)| (frames[*bone] * rest).coords)
    }

    pub fn is_biped(&self) -> bool {
        self.all.len() == 2
    }
}
