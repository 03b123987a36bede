//! Ropes, props and soft bodies, as compiled. They follow the skeleton and never push it.

use crate::diagnostic::{Diagnostic, Label, unknown_name};
use crate::geometry::{Point, Surface, Vec3, corner_signs};
use crate::kinematics::{BoneId, MuscleId};
use crate::spec::secondary::Falloff;

/// An object with secondary motion, by its place among the model's objects of that kind.
///
/// Get one from [`Model::object`](crate::Model::object), and tell its kind with a pattern such as `ObjectId::Rope { .. }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectId {
    /// A `[[rope]]`.
    #[non_exhaustive]
    Rope(usize),
    /// A `[[prop]]`.
    #[non_exhaustive]
    Prop(usize),
    /// A `[[soft_body]]`.
    #[non_exhaustive]
    SoftBody(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SecondaryMotion {
    /// Of the file that it came from, for messages.
    pub file_name: String,
    pub gravity: Vec3,
    /// The part of a velocity that is lost in 1/60 s.
    pub damping: f64,
    pub substeps: usize,
    pub friction: f64,
    pub ground: Option<f64>,
    /// The least and the greatest x, and then z.
    pub walls: [Option<[f64; 2]>; 2],
    pub capsules: Vec<Capsule>,
    pub ropes: Vec<Rope>,
    pub props: Vec<Prop>,
    pub soft_bodies: Vec<SoftBody>,
}

/// What objects bump into on a bone.
#[derive(Clone, Debug)]
pub(crate) struct Capsule {
    pub bone: BoneId,
    pub ends: [Point; 2],
    pub radius: f64,
}

/// What the end of a rope is tied to.
#[derive(Clone, Debug)]
pub(crate) enum Anchor {
    World(Vec3),
    Bone(BoneId, Point),
    /// A point of the unit sphere that the belly is stretched from.
    Belly(MuscleId, Vec3),
    /// A vertex of the body's surface.
    SoftBody(usize, usize),
    /// Relative to the prop's centre.
    Prop(usize, Vec3),
}

#[derive(Clone, Debug)]
pub(crate) struct Rope {
    pub label: Label,
    pub from: Anchor,
    pub to: Option<Anchor>,
    pub length: f64,
    pub links: usize,
    /// Fewer than `links` where those are too short to stay stiff. The written points then lie along these.
    pub simulated_links: usize,
    /// Metres of stretch per newton; 0 is rigid.
    pub compliance: f64,
    pub mass: f64,
    /// How far its points keep from what they touch.
    pub collision_radius: f64,
    /// Capsules that hold one of its ends inside them, and so cannot keep it out.
    pub ignored: Vec<usize>,
}

/// A rigid box, square to the world's axes at rest.
#[derive(Clone, Debug)]
pub(crate) struct Prop {
    pub label: Label,
    pub center: Vec3,
    pub half_size: Vec3,
    pub mass: f64,
    /// Where a rope is tied unless the file says otherwise, relative to its centre.
    pub top: Vec3,
    pub is_detachable: bool,
}

/// A lattice of nodes and springs, which carries a surface.
#[derive(Clone, Debug)]
pub(crate) struct SoftBody {
    pub label: Label,
    pub nodes: Vec<Node>,
    pub node_mass: f64,
    /// The lattice's spacing.
    pub cell_size: f64,
    /// Each cell's corners, with x changing fastest and then y.
    pub cells: Vec<[u32; 8]>,
    pub springs: Vec<Spring>,
    pub kinds: Vec<SpringKind>,
    pub surface: Surface,
    /// One for each vertex of the surface.
    pub embedding: Vec<Embedding>,
    /// Capsules that it overlaps at rest.
    pub ignored: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub rest: Vec3,
    pub pin: Option<BoneId>,
    pub falloff: Falloff,
    /// Metres over which a poke fades.
    pub reach: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spring {
    pub ends: [u32; 2],
    pub kind: u32,
    /// A cell that tears when it breaks.
    pub cell: u32,
}

/// Lengths are multiples of the spring's rest length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpringKind {
    /// Pascals, so that a body is as stiff at any resolution.
    pub stiffness: f64,
    /// Seconds: the force against a rate of stretch, over the force against a stretch.
    pub damping: f64,
    pub min_length: f64,
    pub max_length: f64,
    pub breaks_at: f64,
    /// The part of any strain past `yields_at` that becomes lasting in one step.
    pub plasticity: f64,
    pub yields_at: f64,
}

/// Where a vertex lies in a cell: a blend of the corners, plus a remainder in the cell's own axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Embedding {
    pub cell: usize,
    pub blend: Vec3,
    pub remainder: Vec3,
}

impl SecondaryMotion {
    pub fn is_empty(&self) -> bool {
        self.ropes.is_empty() && self.props.is_empty() && self.soft_bodies.is_empty()
    }

    /// The most links of a rope this long that a substep can hold against the rope's own weight.
    pub fn most_links(&self, length: f64) -> usize {
        /// The top link's pull, as a multiple of its length.
        const GREATEST_PULL: f64 = 4.0;
        const FEWEST: usize = 64;
        let fall = self.gravity.norm().max(9.81) * (super::STEP / self.substeps as f64).powi(2);
        ((GREATEST_PULL * length / fall).sqrt() as usize).max(FEWEST)
    }

    pub fn labels(&self) -> impl Iterator<Item = (ObjectId, &Label)> {
        let ropes = self.ropes.iter().enumerate().map(|(index, rope)| (ObjectId::Rope(index), &rope.label));
        let props = self.props.iter().enumerate().map(|(index, prop)| (ObjectId::Prop(index), &prop.label));
        ropes
            .chain(props)
            .chain(self.soft_bodies.iter().enumerate().map(|(index, body)| (ObjectId::SoftBody(index), &body.label)))
    }

    pub fn find(&self, name: &str) -> Result<ObjectId, Diagnostic> {
        let (ids, labels): (Vec<ObjectId>, Vec<&Label>) = self.labels().unzip();
        Ok(ids[self.position("rope, prop or soft body", name, labels)?])
    }

    pub fn find_prop(&self, name: &str) -> Result<usize, Diagnostic> {
        self.position("prop", name, self.props.iter().map(|prop| &prop.label).collect())
    }

    pub fn find_soft_body(&self, name: &str) -> Result<usize, Diagnostic> {
        self.position("soft body", name, self.soft_bodies.iter().map(|body| &body.label).collect())
    }

    fn position(&self, kind: &str, name: &str, labels: Vec<&Label>) -> Result<usize, Diagnostic> {
        let names = || labels.iter().map(|label| label.name.as_str());
        names().position(|own| own == name).ok_or_else(|| unknown_name(&self.file_name, [kind, "names"], name, names()))
    }

    /// The rope itself, or those that end on a prop or a soft body, each with the end to let go of.
    pub fn ties(&self, object: ObjectId) -> impl Iterator<Item = (usize, usize)> {
        self.ropes.iter().enumerate().filter_map(move |(index, rope)| {
            let points = |anchor: Option<&Anchor>| match (anchor, object) {
                (Some(Anchor::Prop(own, _)), ObjectId::Prop(other))
                | (Some(Anchor::SoftBody(own, _)), ObjectId::SoftBody(other)) => *own == other,
                (Some(_), ObjectId::Rope(other)) => index == other,
                _ => false,
            };
            Some((index, rope.anchors().into_iter().rposition(points)?))
        })
    }
}

impl Rope {
    pub fn anchors(&self) -> [Option<&Anchor>; 2] {
        [Some(&self.from), self.to.as_ref()]
    }

    /// The indices of those that it is tied to.
    pub fn props(&self) -> impl Iterator<Item = usize> {
        self.anchors().into_iter().filter_map(|anchor| match anchor? {
            Anchor::Prop(prop, _) => Some(*prop),
            _ => None,
        })
    }

    pub fn holds_a_prop(&self) -> bool {
        self.props().next().is_some()
    }
}

impl Prop {
    /// Relative to its centre, with x changing fastest and then y.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|corner| corner_signs(corner).component_mul(&self.half_size))
    }
}

/// The mean of a cell's four edges along each of its axes.
#[inline]
pub(crate) fn cell_edges([a, b, c, d, e, f, g, h]: &[Vec3; 8]) -> [Vec3; 3] {
    // The four long diagonals hold all that is needed.
    let (first, second, third, fourth) = (h - a, g - b, f - c, e - d);
    [
        (first - second + third - fourth) * 0.25,
        (first + second - third - fourth) * 0.25,
        (first + second + third + fourth) * 0.25,
    ]
}

impl Embedding {
    /// The blended point, and right-angled unit axes that turn with the cell.
    pub fn base(blend: &Vec3, corners: &[Vec3; 8]) -> (Vec3, nalgebra::Matrix3<f64>) {
        let along_x = [0, 2, 4, 6].map(|first| corners[first].lerp(&corners[first + 1], blend.x));
        let [near, far] = [0, 2].map(|first| along_x[first].lerp(&along_x[first + 1], blend.y));
        let [x, y, _] = cell_edges(corners);
        let y = y.try_normalize(f64::MIN_POSITIVE).unwrap_or_else(Vec3::y);
        (near.lerp(&far, blend.z), crate::geometry::Placement::along(Vec3::zeros(), y, x, [1.0; 2]).axes)
    }
}

impl SoftBody {
    pub fn vertex(&self, index: usize, nodes: &[Vec3]) -> Vec3 {
        let Embedding { cell, blend, remainder } = &self.embedding[index];
        let (base, axes) = Embedding::base(blend, &self.cells[*cell].map(|node| nodes[node as usize]));
        base + axes * remainder
    }

    /// Its surface, with the nodes at `nodes`.
    pub fn deformed(&self, nodes: &[Vec3]) -> Surface {
        Surface {
            positions: (0..self.embedding.len()).map(|index| self.vertex(index, nodes)).collect(),
            ..self.surface.clone()
        }
    }
}
