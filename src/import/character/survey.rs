//! What a character's own clips do to each of its joints.

use nalgebra::Matrix3;

use crate::character::{Character, moves_too_far};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Vec3, bounds};
use crate::spec::LARGEST_NUMBER;

/// Of each clip.
const MAX_SAMPLES: usize = 1500;
/// Of the character's size. A joint that shifts less stays in its place.
const LEAST_SHIFT: f64 = 2e-5;

pub(super) struct Survey {
    pub joints: Vec<JointUse>,
    pub has_clips: bool,
    /// The largest extent of its joints.
    pub size: f64,
}

/// Against its parent, in the world's axes at rest.
#[derive(Clone, Default)]
pub(super) struct JointUse {
    /// The least and the greatest of each component of its rotation vector, and of its shift.
    pub turns: [Vec3; 2],
    pub shifts: [Vec3; 2],
    /// The sum of the rotation vector's outer products, which shows the axis that it turns about most.
    pub spread: Matrix3<f64>,
    pub is_shifted: bool,
}

impl Survey {
    pub fn new(character: &Character) -> Result<Survey, Diagnostic> {
        let mut joints = vec![JointUse::default(); character.joints.len()];
        for clip in &character.clips {
            let (player, times) = (character.player(clip), clip.key_times());
            // A cubic overshoots its keys.
            let between =
                times.windows(2).filter(|pair| pair[1] - pair[0] > 0.05).map(|pair| 0.4 * pair[0] + 0.6 * pair[1]);
            let times: Vec<f64> = between.chain(times.iter().copied()).collect();
            for &time in times.iter().step_by(times.len().div_ceil(MAX_SAMPLES)) {
                let frames = player.frames(time);
                for ((own, joint), frame) in joints.iter_mut().zip(&character.joints).zip(&frames) {
                    let local = joint.parent.map_or(Frame::identity(), |parent| frames[parent]).inv_mul(frame);
                    let (turn, shift) = (local.rotation.scaled_axis(), local * joint.start() - joint.start());
                    if !shift.iter().all(|metres| metres.abs() <= LARGEST_NUMBER) {
                        return Err(moves_too_far(&format!("the clip `{}` of {}", clip.name, character.source.name)));
                    }
                    own.turns = [own.turns[0].inf(&turn), own.turns[1].sup(&turn)];
                    own.shifts = [own.shifts[0].inf(&shift), own.shifts[1].sup(&shift)];
                    own.spread += turn * turn.transpose();
                }
            }
        }
        let [low, high] = bounds(&character.joints.iter().map(|joint| joint.bind.origin).collect::<Vec<_>>());
        let size = (high - low).amax();
        joints.iter_mut().for_each(|own| own.is_shifted = (own.shifts[1] - own.shifts[0]).amax() > LEAST_SHIFT * size);
        Ok(Survey { joints, has_clips: !character.clips.is_empty(), size })
    }
}

impl JointUse {
    /// The least and the greatest angle about a unit axis that its rotation vectors could have.
    pub fn range_about(&self, axis: &Vec3) -> [f64; 2] {
        let [low, high] = self.turns.map(|corner| corner.component_mul(axis));
        [low.inf(&high).sum(), low.sup(&high).sum()]
    }
}
