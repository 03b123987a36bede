//! What never changes in a simulation: the degrees of freedom, their limits and their damping, and the ground.

use std::f64::consts::TAU;

use nalgebra::DMatrix;

use super::DynamicsOptions;
use super::collision::{Pair, pairs};
use super::roots::{RefittedRoot, refit};
use crate::diagnostic::{Diagnostic, Error};
use crate::geometry::{Point, Vec3};
use crate::kinematics::{BoneId, CoordinateId, FreeRoot, KinematicState, Muscles, Skeleton, Twist, Unit};
use crate::loads::hang_weights;
use crate::mechanics::{Ground, MassMatrix, Mechanics};
use crate::model::Model;

/// A step costs the cube of their number.
const MAX_FREEDOMS: usize = 300;
/// Per second. Times a coordinate's own inertia, it is the damping of a joint that states none.
const USUAL_DAMPING: f64 = 10.0;
/// Of the whole figure's inertia. Below it, rounding would decide how a bone moves.
const LEAST_INERTIA: f64 = 1e-12;
/// Metres: the size of the figure that lengths in this stage are written for.
const HUMAN_SIZE: f64 = 1.75;

#[derive(Debug)]
pub(super) struct Rig {
    pub skeleton: Skeleton,
    /// With the held weights, and a damping for every coordinate.
    pub mechanics: Mechanics,
    pub weights: Vec<(BoneId, Point, f64)>,
    pub gravity: Vec3,
    pub freedoms: Vec<Freedom>,
    /// For each coordinate that moves by itself, its place among the freedoms.
    pub places: Vec<Option<usize>>,
    /// For each bone: the freedom and the twist of all that carries it.
    pub carriers: Vec<Vec<(usize, usize)>>,
    /// The first coordinate of each ball that can turn all the way round.
    pub spinning_balls: Vec<usize>,
    pub roots: Vec<FreeRoot>,
    pub refitted: Vec<RefittedRoot>,
    pub ground: Option<f64>,
    pub pairs: Vec<Pair>,
    /// Kilograms, of all that can move.
    pub mass: f64,
    /// Its size over a human's.
    pub scale: f64,
}

/// A degree of freedom.
#[derive(Clone, Copy, Debug)]
pub(super) struct Freedom {
    pub coordinate: usize,
    pub limits: Option<[f64; 2]>,
    pub is_of_root: bool,
    /// Radians' worth in one of its units: 1 for an angle.
    pub per_unit: f64,
}

impl Rig {
    /// `start` holds the file's coordinates, and is left with the simulation's.
    pub fn new(model: &Model, options: &DynamicsOptions, start: &mut [f64]) -> Result<Rig, Error> {
        let (skeleton, refitted) = refit(model);
        let mut mechanics = model.mechanics.clone();
        let weights = hang_weights(&options.loading.weights, model, &mut mechanics);
        let [low, high] = skeleton.bounds();
        let scale = ((high - low).max() / HUMAN_SIZE).max(1e-6);
        refitted.iter().for_each(|root| root.read([&model.skeleton, &skeleton], start));

        let freedoms = freedoms(&skeleton, start, scale);
        if freedoms.len() > MAX_FREEDOMS {
            let message = format!("for dynamics, this is past the limit of {MAX_FREEDOMS} coordinates that can move");
            return Err(Error::past_limit(message, "lock some joints, or split the skeleton"));
        }
        let mut places = vec![None; skeleton.coordinates.len()];
        freedoms.iter().enumerate().for_each(|(place, own)| places[own.coordinate] = Some(place));
        let carriers_of = |bone: usize| -> Vec<(usize, usize)> {
            let with_place = |twist: usize| Some((places[skeleton.twist_coordinates[twist].0]?, twist));
            skeleton.carrying_twists(BoneId(bone)).filter_map(with_place).collect()
        };
        let carriers: Vec<_> = (0..skeleton.bones.len()).map(carriers_of).collect();
        let moving = mechanics.masses.iter().zip(&carriers).filter(|(_, carriers)| !carriers.is_empty());
        let is_spinning = |&first: &usize| {
            let turns_freely = |index: usize| places[index].is_some_and(|place| freedoms[place].limits.is_none());
            skeleton.coordinates[first].ball == Some(CoordinateId(first)) && (first..first + 3).all(turns_freely)
        };
        let roots = FreeRoot::all(&skeleton);
        let mut rig = Rig {
            mass: moving.map(|(body, _)| body.mass).sum(),
            spinning_balls: (0..skeleton.coordinates.len()).filter(is_spinning).collect(),
            ground: ground(&mechanics, &carriers, !roots.is_empty()),
            pairs: pairs(&skeleton, &mechanics, &roots),
            gravity: model.secondary.gravity,
            skeleton,
            mechanics,
            weights,
            freedoms,
            places,
            carriers,
            roots,
            refitted,
            scale,
        };
        let at_rest = rig.mass_matrix(&rig.skeleton.coordinates.iter().map(|own| own.rest).collect::<Vec<_>>());
        rig.check_masses(&at_rest, model)?;
        for (place, own) in rig.freedoms.iter().enumerate().filter(|(_, own)| !own.is_of_root) {
            let damping = &mut rig.mechanics.resistances[own.coordinate].damping;
            damping.get_or_insert(USUAL_DAMPING * at_rest[(place, place)]);
        }
        Ok(rig)
    }

    fn mass_matrix(&self, coordinates: &[f64]) -> DMatrix<f64> {
        let mut pose = KinematicState::new(&self.skeleton, &Muscles::default());
        pose.coordinates.copy_from_slice(coordinates);
        let mut twists = vec![Twist::default(); self.skeleton.twist_coordinates.len()];
        self.skeleton.place_bones(&mut pose, Some(&mut twists));
        let mut matrix = DMatrix::zeros(self.freedoms.len(), self.freedoms.len());
        let mut algorithm = MassMatrix::new(&self.skeleton, &self.mechanics, &self.places);
        algorithm.fill(&self.mechanics, &pose.frames, &twists, &mut matrix);
        self.add_joint_terms(&pose.coordinates, 0.0, &mut matrix);
        matrix
    }

    /// Adds each joint's armature to a mass matrix, and its damping over so many `seconds`.
    pub fn add_joint_terms(&self, coordinates: &[f64], seconds: f64, matrix: &mut DMatrix<f64>) {
        for (index, (own, resistance)) in self.skeleton.coordinates.iter().zip(&self.mechanics.resistances).enumerate()
        {
            let term = resistance.armature + seconds * resistance.damping.unwrap_or(0.0);
            if term == 0.0 {
                continue;
            }
            let (leader, ratio) = own.leader(index, coordinates);
            if let Some(place) = self.places[leader] {
                matrix[(place, place)] += ratio * ratio * term;
            }
        }
    }

    /// Every way of moving must meet some inertia.
    fn check_masses(&self, matrix: &DMatrix<f64>, model: &Model) -> Result<(), Error> {
        let whole = self.mass * (self.scale * HUMAN_SIZE).powi(2);
        let mut left = matrix.clone();
        for (place, own) in self.freedoms.iter().enumerate().rev() {
            // What it meets while all the later ones give way.
            let inertia = left[(place, place)];
            if inertia / own.per_unit.powi(2) <= LEAST_INERTIA * whole || inertia.is_nan() {
                return Err(self.too_light(own.coordinate, model).into());
            }
            let column = left.column(place).clone_owned();
            left.ger(-1.0 / inertia, &column, &column, 1.0);
        }
        Ok(())
    }

    fn too_light(&self, coordinate: usize, model: &Model) -> Diagnostic {
        let (skeleton, masses) = (&model.skeleton, &self.mechanics.masses);
        let BoneId(bone) = skeleton.joint_of(CoordinateId(coordinate)).bone;
        let (label, name) = (&skeleton.bones[bone].label, &skeleton.coordinates[coordinate].name);
        let heaviest = (0..masses.len()).max_by(|&a, &b| masses[a].mass.total_cmp(&masses[b].mass)).unwrap_or(bone);
        let (own, most) = (masses[bone].mass, masses[heaviest].mass);
        let fault = if own == 0.0 {
            "it has no mass".to_owned()
        } else if own < 1e-5 * most {
            format!("its {own:e} kg is too little beside the {most:e} kg of `{}`", skeleton.bones[heaviest].label.name)
        } else {
            "it has no inertia that way".to_owned()
        };
        let message = format!("dynamics cannot move the bone `{}` by `{name}`, since {fault}", label.name);
        let help = "give it a real `mass` and `inertia`, give its joint an `armature`, or lock that coordinate";
        Diagnostic::error(message, help).at(&model.sources[label.span.file], label.span)
    }

    /// Newtons, on Earth. Sizes that are set by a weight stay the same under another gravity.
    pub fn weight(&self) -> f64 {
        9.81 * self.mass
    }

    /// Of all that can move.
    pub fn center_of_mass(&self, pose: &KinematicState) -> Vec3 {
        self.mean_over_mass(|bone| (pose.frames[bone] * self.mechanics.masses[bone].center).coords)
    }

    /// The mean of a value over the bones that can move, each weighted by its mass.
    pub fn mean_over_mass(&self, value: impl Fn(usize) -> Vec3) -> Vec3 {
        let bodies = self.mechanics.masses.iter().enumerate();
        let moving = bodies.filter(|(bone, body)| body.mass > 0.0 && !self.carriers[*bone].is_empty());
        moving.map(|(bone, body)| value(bone) * body.mass).sum::<Vec3>() / self.mass.max(f64::MIN_POSITIVE)
    }

    /// Moves a free root by a vector of the world, as far as its slides allow.
    pub fn shift_root(&self, root: &FreeRoot, by: &Vec3, coordinates: &mut [f64]) {
        for slide in root.slides.iter().filter(|slide| self.places[slide.coordinate.0].is_some()) {
            coordinates[slide.coordinate.0] += slide.direction.dot(by);
        }
    }

    pub fn bone_of(&self, root: &FreeRoot) -> usize {
        self.skeleton.joints[root.joint.0].bone.0
    }
}

fn freedoms(skeleton: &Skeleton, start: &[f64], scale: f64) -> Vec<Freedom> {
    let mut is_moving = vec![false; skeleton.coordinates.len()];
    let twists = skeleton.bones.iter().flat_map(|bone| bone.twists.clone());
    twists.for_each(|twist| is_moving[skeleton.twist_coordinates[twist].0] = true);
    let goes_round = |index: usize| skeleton.coordinates[index].max - skeleton.coordinates[index].min >= TAU - 1e-3;
    let freedom = |(index, own): (usize, &crate::kinematics::Coordinate)| {
        let is_of_root = skeleton.is_of_free_root(CoordinateId(index));
        let is_unlimited = match own.ball {
            Some(CoordinateId(first)) => (first..first + 3).all(goes_round),
            None => !own.is_clamped && (own.unit == Unit::Length || goes_round(index)),
        };
        // A range that is not clamped gives way to a start beyond it.
        let limits = [own.min.min(start[index]), own.max.max(start[index])];
        Freedom {
            coordinate: index,
            limits: (!is_of_root && !is_unlimited).then_some(limits),
            is_of_root,
            per_unit: if own.unit == Unit::Angle { 1.0 } else { 1.0 / (scale * HUMAN_SIZE) },
        }
    };
    skeleton
        .coordinates
        .iter()
        .enumerate()
        .filter(|(index, own)| is_moving[*index] && !own.is_locked())
        .map(freedom)
        .collect()
}

/// Where the file states none, a free figure has y = 0, or if it reaches below that at rest, what it would stand on.
fn ground(mechanics: &Mechanics, carriers: &[Vec<(usize, usize)>], has_free_root: bool) -> Option<f64> {
    match mechanics.ground {
        Ground::At(height) => Some(height),
        Ground::Unstated if has_free_root => {
            let moving = mechanics.hull.spheres.iter().filter(|sphere| !carriers[sphere.bone.0].is_empty());
            Some(moving.map(|sphere| sphere.center.y - sphere.radius).fold(0.0, f64::min))
        }
        Ground::Unstated | Ground::Absent => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::sequence::DynamicsMode;

    #[test]
    fn the_mass_matrix_is_mujocos() {
        // From `mj_mulM` of MuJoCo 3.17.
        const THEIRS: [[f64; 4]; 4] = [
            [0.378_401_415_600_450_26, -0.020_571_588_576_182_277, 0.120_201_046_701_011_23, -0.021_037_310_718_087_73],
            [
                -0.020_571_588_576_182_277,
                0.374_225_047_246_432_13,
                0.000_496_074_229_782_657_3,
                0.216_934_803_972_040_07,
            ],
            [0.120_201_046_701_011_23, 0.000_496_074_229_782_657_3, 0.063_44, 0.0],
            [-0.021_037_310_718_087_73, 0.216_934_803_972_040_07, 0.0, 0.4],
        ];
        let (model, mut pose) = (Model::load("tests/models/swing.xml").unwrap(), [0.5, -0.3, 0.7, 0.02]);
        let rig = Rig::new(&model, &DynamicsOptions::new(DynamicsMode::Limp), &mut pose).unwrap();
        assert!((rig.mass_matrix(&pose) - nalgebra::Matrix4::from(THEIRS)).amax() < 1e-9);
    }
}
