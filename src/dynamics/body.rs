//! All that one step hands to the next.

use std::f64::consts::{PI, TAU};

use super::report::Tally;
use super::rig::Rig;
use super::tracking::Memory;
use crate::geometry::{Point, Vec3, rotation_vector_axes};
use crate::kinematics::BoneId;
use crate::spec::sequence::DynamicsMode;

/// It is small, so the studio keeps many to scrub back through.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(super) steps: u64,
    /// Seconds on the sequence's clock.
    pub(super) time: f64,
    pub(super) mode: DynamicsMode,
    /// The simulation's own, in radians or metres. The next three also have one for each coordinate.
    pub(super) coordinates: Vec<f64>,
    pub(super) speeds: Vec<f64>,
    /// The same as the file has them.
    pub(super) written: Vec<f64>,
    /// N m or N. Those of a root are the assist.
    pub(super) reserves: Vec<f64>,
    /// One for each muscle, as the next two have.
    pub(super) activations: Vec<f64>,
    /// The share of its force that it has left.
    pub(super) strengths: Vec<f64>,
    /// The contractions of the last pose to follow.
    pub(super) held: Vec<f64>,
    /// The file's coordinates in that pose, if there is one.
    pub(super) followed: Vec<f64>,
    pub(super) is_following: bool,
    /// Newtons from the ground on each sphere of the hull.
    pub(super) contact_forces: Vec<Vec3>,
    /// For each bone, the impulse that the next step starts with, in N s.
    pub(super) pushes: Vec<Vec3>,
    pub(super) grip: Option<Grip>,
    pub(super) memory: Memory,
    pub(super) tally: Tally,
}

/// A hand from outside, which pulls a point of a bone to a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grip {
    pub bone: BoneId,
    pub rest: Point,
    pub to: Vec3,
}

impl Body {
    /// At rest in these `coordinates`, which are `written` in the file's terms.
    pub(super) fn new(rig: &Rig, mode: DynamicsMode, time: f64, coordinates: Vec<f64>, written: Vec<f64>) -> Body {
        let (count, muscles) = (coordinates.len(), rig.mechanics.muscles.len());
        Body {
            steps: 0,
            time,
            mode,
            coordinates,
            speeds: vec![0.0; count],
            written,
            reserves: vec![0.0; count],
            activations: vec![0.0; muscles],
            strengths: vec![1.0; muscles],
            held: vec![0.0; muscles],
            followed: vec![0.0; count],
            is_following: false,
            contact_forces: vec![Vec3::zeros(); rig.mechanics.hull.spheres.len()],
            pushes: vec![Vec3::zeros(); rig.skeleton.bones.len()],
            grip: None,
            memory: Memory::default(),
            tally: Tally::new(muscles),
        }
    }

    /// Radians' worth a second, with the place of the freedom that is so fast. NaN counts as the fastest of all.
    pub(super) fn fastest(&self, rig: &Rig) -> (f64, usize) {
        let speeds = rig.freedoms.iter().map(|own| (self.speeds[own.coordinate] * own.per_unit).abs());
        speeds.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    /// Carries the coordinates along at their speeds.
    pub(super) fn glide(&mut self, rig: &Rig, seconds: f64) {
        rig.freedoms.iter().for_each(|own| self.coordinates[own.coordinate] += self.speeds[own.coordinate] * seconds);
        // A rotation vector is singular at a whole turn, so past half of one it goes over to the other side.
        for &first in &rig.spinning_balls {
            let vector = Vec3::from_column_slice(&self.coordinates[first..first + 3]);
            if vector.norm() > PI {
                let spin = rotation_vector_axes(&vector) * Vec3::from_column_slice(&self.speeds[first..first + 3]);
                let shorter = vector * (1.0 - TAU / vector.norm());
                let rates = rotation_vector_axes(&shorter).try_inverse().unwrap_or_default() * spin;
                self.coordinates[first..first + 3].copy_from_slice(shorter.as_slice());
                self.speeds[first..first + 3].copy_from_slice(rates.as_slice());
            }
        }
    }

    /// Lets the activations follow these excitations.
    pub(super) fn excite(&mut self, rig: &Rig, excitations: &[f64], seconds: f64) {
        for ((muscle, activation), &excitation) in
            rig.mechanics.muscles.iter().zip(&mut self.activations).zip(excitations)
        {
            *activation = muscle.activation_after(*activation, excitation, seconds);
        }
    }

    /// Sets the speeds to those that lead here from `earlier` coordinates, in so many `seconds`.
    pub(super) fn set_speeds_from(&mut self, rig: &Rig, earlier: &mut [f64], seconds: f64) {
        rig.roots.iter().for_each(|root| root.unwrap(&self.coordinates, earlier));
        for index in rig.freedoms.iter().map(|own| own.coordinate) {
            self.speeds[index] = (self.coordinates[index] - earlier[index]) / seconds;
        }
    }
}
