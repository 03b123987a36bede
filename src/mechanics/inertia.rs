//! The inertia that coordinates meet, by the composite rigid body algorithm.

use nalgebra::DMatrix;

use super::{MassProperties, Mechanics};
use crate::geometry::Frame;
use crate::kinematics::{BoneId, Skeleton, Twist, Wrench};

/// Each coordinate's inertia while all the others are held: the diagonal of the mass matrix.
pub(crate) fn own_inertias(skeleton: &Skeleton, mechanics: &Mechanics, frames: &[Frame], twists: &[Twist]) -> Vec<f64> {
    let mut inertias: Vec<f64> = mechanics.resistances.iter().map(|own| own.armature).collect();
    // A coordinate that drives two bones of one chain also couples them, which this leaves out.
    for (bone, carried) in skeleton.bones.iter().zip(composites(skeleton, mechanics, frames)) {
        for index in bone.twists.clone() {
            inertias[skeleton.twist_coordinates[index].0] += momentum(&carried, &twists[index]).power(&twists[index]);
        }
    }
    inertias
}

/// A coordinate that follows another has only its armature here: its bones count for the one that it follows.
pub(crate) fn mass_matrix(
    skeleton: &Skeleton,
    mechanics: &Mechanics,
    frames: &[Frame],
    twists: &[Twist],
) -> DMatrix<f64> {
    let armatures: Vec<f64> = mechanics.resistances.iter().map(|own| own.armature).collect();
    let mut matrix = DMatrix::zeros(armatures.len(), armatures.len());
    let places: Vec<_> = (0..armatures.len()).map(Some).collect();
    MassMatrix::new(skeleton, mechanics, &places).fill(mechanics, frames, twists, &mut matrix);
    matrix + DMatrix::from_diagonal(&armatures.into())
}

/// The room and the order of work for finding a mass matrix again and again.
#[derive(Clone, Debug)]
pub(crate) struct MassMatrix {
    /// The bones that have or carry some mass, with children first.
    links: Vec<Link>,
    /// One for each bone.
    composites: Vec<MassProperties>,
}

#[derive(Clone, Debug)]
struct Link {
    bone: usize,
    parent: Option<BoneId>,
    /// The place in the matrix and the twist of all that carries the bone. Its own so many come first.
    carriers: Vec<(usize, usize)>,
    own_count: usize,
}

impl MassMatrix {
    /// `places` has the row of each coordinate that the matrix holds.
    pub fn new(skeleton: &Skeleton, mechanics: &Mechanics, places: &[Option<usize>]) -> MassMatrix {
        let mut is_massive: Vec<bool> = mechanics.masses.iter().map(|body| body.mass > 0.0).collect();
        let with_place = |twist: usize| Some((places[skeleton.twist_coordinates[twist].0]?, twist));
        let mut links = Vec::new();
        for (index, bone) in skeleton.bones.iter().enumerate().rev() {
            if is_massive[index] {
                bone.parent.iter().for_each(|parent| is_massive[parent.0] = true);
                let own_count = bone.twists.clone().filter_map(with_place).count();
                let carriers = skeleton.carrying_twists(BoneId(index)).filter_map(with_place).collect();
                links.push(Link { bone: index, parent: bone.parent, carriers, own_count });
            }
        }
        MassMatrix { links, composites: mechanics.masses.clone() }
    }

    /// With the bones' inertia alone.
    pub fn fill(&mut self, mechanics: &Mechanics, frames: &[Frame], twists: &[Twist], matrix: &mut DMatrix<f64>) {
        let (count, cells) = (matrix.nrows(), matrix.as_mut_slice());
        cells.fill(0.0);
        self.links
            .iter()
            .for_each(|own| self.composites[own.bone] = mechanics.masses[own.bone].moved(&frames[own.bone]));
        for Link { bone, parent, carriers, own_count } in &self.links {
            let carried = self.composites[*bone];
            for &(row, twist) in &carriers[..*own_count] {
                let momentum = momentum(&carried, &twists[twist]);
                for (index, &(column, other)) in carriers.iter().enumerate() {
                    let entry = momentum.power(&twists[other]);
                    cells[column * count + row] += entry;
                    if index >= *own_count {
                        cells[row * count + column] += entry;
                    }
                }
            }
            if let Some(BoneId(parent)) = *parent {
                self.composites[parent] = self.composites[parent].joined(&carried);
            }
        }
    }
}

/// Each bone with all that it carries, as one rigid body.
fn composites(skeleton: &Skeleton, mechanics: &Mechanics, frames: &[Frame]) -> Vec<MassProperties> {
    let mut bodies: Vec<_> = mechanics.masses.iter().zip(frames).map(|(body, frame)| body.moved(frame)).collect();
    for (index, bone) in skeleton.bones.iter().enumerate().rev() {
        if let Some(BoneId(parent)) = bone.parent {
            bodies[parent] = bodies[parent].joined(&bodies[index]);
        }
    }
    bodies
}

/// What a twist gives the body.
#[inline]
fn momentum(body: &MassProperties, twist: &Twist) -> Wrench {
    let center = &body.center.coords;
    Wrench::new(center, twist.velocity(center) * body.mass, body.inertia * twist.angular)
}
