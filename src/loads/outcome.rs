//! The loads at one instant.

use crate::geometry::{Frame, Point, Vec3};
use crate::kinematics::{BoneId, CoordinateId, MuscleId};

/// What a body bears at one instant, and how its muscles share that. It comes from a
/// [`LoadAnalysis`](crate::LoadAnalysis).
///
/// Its methods may panic on an id from another model.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    pub(crate) mass: f64,
    pub(crate) center_of_mass: Point,
    pub(crate) free_coordinates: Vec<CoordinateId>,
    /// One for each coordinate, as the next two are.
    pub(crate) moments: Vec<f64>,
    pub(crate) reserves: Vec<f64>,
    pub(crate) capacities: Vec<f64>,
    /// One for each muscle, as the next is. Where they are recorded ones, that of a muscle with no record is NaN.
    pub(crate) activations: Vec<f64>,
    pub(crate) forces: Vec<f64>,
    pub(crate) ground: Vec<GroundForce>,
    pub(crate) are_activations_recorded: bool,
    pub(crate) are_forces_measured: bool,
    /// Whether dynamics has found them, and not the analysis of a motion.
    pub(crate) are_simulated: bool,
    /// Each with its point at rest, and its kilograms.
    pub(crate) weights: Vec<(BoneId, Point, f64)>,
    /// The figure's root and its frame, to find the same places on a figure that is drawn elsewhere.
    pub(crate) root: Option<(BoneId, Frame)>,
}

/// The force of the ground on a foot, or any other measured force on a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundForce {
    /// A foot's force includes that on its toes.
    pub bone: BoneId,
    /// Newtons, in the world's axes.
    pub force: [f64; 3],
    /// Where it acts: the centre of pressure. With no force, it means nothing.
    pub point: [f64; 3],
}

/// A reserve counts once it is this part of the moment, and this part of the capacity.
const LEANING: [f64; 2] = [0.05, 0.01];

impl Loads {
    /// Kilograms: of all the bones, and of what they hold.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// Of that mass, in the world.
    pub fn center_of_mass(&self) -> [f64; 3] {
        self.center_of_mass.into()
    }

    /// Those that need a moment: all but the locked ones and those that follow another. The others' are 0.
    pub fn coordinates(&self) -> &[CoordinateId] {
        &self.free_coordinates
    }

    /// What the muscles and the reserve must supply, positive along the coordinate, in N m or on a slide in N.
    pub fn moment(&self, coordinate: CoordinateId) -> f64 {
        self.moments[coordinate.0]
    }

    /// The part of that moment which the muscles leave. On a free root, it is the force that nothing explains.
    pub fn reserve(&self, coordinate: CoordinateId) -> f64 {
        self.reserves[coordinate.0]
    }

    /// Whether the reserve is over 5% of the moment and 1% of the capacity: the muscles cannot bear this load.
    pub fn leans_on_reserve(&self, coordinate: CoordinateId) -> bool {
        let [of_moment, of_capacity] = LEANING;
        let least = (of_moment * self.moment(coordinate).abs()).max(of_capacity * self.capacities[coordinate.0]);
        self.reserve(coordinate).abs() > least
    }

    /// From 0 to 1.
    pub fn activation(&self, muscle: MuscleId) -> f64 {
        self.activations[muscle.0]
    }

    /// In the muscle's tendon, in newtons.
    pub fn force(&self, muscle: MuscleId) -> f64 {
        self.forces[muscle.0]
    }

    /// One for each foot, or for each bone with a measured force. The bones are the same at every instant.
    pub fn ground(&self) -> &[GroundForce] {
        &self.ground
    }

    /// A warning, if the colours of the muscles leave out a part of the load on a joint that they cross.
    pub(crate) fn doubt_about_reserves(&self, model: &crate::model::Model) -> Option<crate::diagnostic::Diagnostic> {
        let leans = |id: &&CoordinateId| self.leans_on_reserve(**id) && model.muscles.any_crosses(**id);
        let mut leaning =
            self.coordinates().iter().filter(leans).filter(|_| !self.are_activations_recorded && !self.are_simulated);
        let first = &model.skeleton.coordinates[leaning.next()?.0].name;
        let message = match leaning.count() {
            0 => format!("`{first}` leans on its reserve"),
            others => format!("`{first}` and {others} more lean on their reserves"),
        };
        Some(crate::diagnostic::Diagnostic::warning(
            message,
            "the muscles cannot bear that load; `sinew loads` has the figures",
        ))
    }
}

impl GroundForce {
    pub(crate) fn none_on(bone: BoneId) -> GroundForce {
        GroundForce { bone, force: [0.0; 3], point: [0.0; 3] }
    }

    /// The point moves towards the new force's, by that one's share of the two sizes.
    pub(crate) fn add(&mut self, force: &Vec3, point: &Point) {
        let before = Vec3::from(self.force);
        let share = if force.norm() > 0.0 { force.norm() / (force.norm() + before.norm()) } else { 0.0 };
        (self.force, self.point) = ((before + force).into(), Point::from(self.point).lerp(point, share).into());
    }
}
