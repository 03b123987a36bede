//! The tree of bones, with its joints and coordinates.

use std::collections::HashMap;

use super::{Bone, BoneId, Coordinate, CoordinateId, Driver, Joint, JointKind, KinematicState, Twist, Unit};
use crate::diagnostic::{Diagnostic, unknown_name};
use crate::geometry::{Frame, Vec3, bounds};

#[derive(Clone, Debug, Default)]
pub(crate) struct Skeleton {
    /// Of the file that it came from, for messages.
    pub file_name: String,
    /// Depth first, so that a bone's descendants follow it.
    pub bones: Vec<Bone>,
    pub joints: Vec<Joint>,
    pub coordinates: Vec<Coordinate>,
    /// For each twist of each bone, the coordinate that drives it.
    pub twist_coordinates: Vec<CoordinateId>,
    pub bone_ids: HashMap<String, BoneId>,
    pub coordinate_ids: HashMap<String, CoordinateId>,
}

impl Skeleton {
    pub fn find_bone(&self, name: &str) -> Result<BoneId, Diagnostic> {
        let known = self.bones.iter().map(|bone| bone.label.name.as_str());
        self.bone_ids.get(name).copied().ok_or_else(|| unknown_name(&self.file_name, ["bone", "bones"], name, known))
    }

    pub fn find_coordinate(&self, name: &str) -> Result<CoordinateId, Diagnostic> {
        let known = self.coordinates.iter().map(|coordinate| coordinate.name.as_str());
        let unknown = || unknown_name(&self.file_name, ["coordinate", "coordinates"], name, known);
        self.coordinate_ids.get(name).copied().ok_or_else(unknown)
    }

    /// As [`Skeleton::find_coordinate`], but for one that follows no other, and so can be set.
    pub fn find_independent_coordinate(&self, name: &str) -> Result<CoordinateId, Diagnostic> {
        let id = self.find_coordinate(name)?;
        let Some(driver) = &self.coordinates[id.0].follows else { return Ok(id) };
        let leader = &self.coordinates[driver.coordinate.0].name;
        Err(Diagnostic::error(format!("`{name}` only follows `{leader}`"), format!("name `{leader}` instead")))
    }

    /// The bone, its parent, and so on up to its root.
    pub fn ancestry(&self, bone: BoneId) -> impl Iterator<Item = BoneId> {
        std::iter::successors(Some(bone), |bone| self.bones[bone.0].parent)
    }

    /// The twists of a bone and of all that carry it.
    pub fn carrying_twists(&self, bone: BoneId) -> impl Iterator<Item = usize> {
        self.ancestry(bone).flat_map(|bone| self.bones[bone.0].twists.clone())
    }

    pub fn joint_of(&self, coordinate: CoordinateId) -> &Joint {
        &self.joints[self.coordinates[coordinate.0].joint.0]
    }

    /// What sets this coordinate's value: itself, or the one that it follows.
    pub fn driver(&self, id: CoordinateId) -> Driver {
        let coordinate = &self.coordinates[id.0];
        coordinate.follows.clone().unwrap_or(Driver { coordinate: id, functions: Vec::new(), rest: coordinate.rest })
    }

    /// Whether it belongs to a root that both turns and slides, and so places the whole figure.
    pub fn is_of_free_root(&self, id: CoordinateId) -> bool {
        let joint = self.joint_of(id);
        let slides = self.coordinates[joint.coordinates.clone()].iter().filter(|own| own.unit == Unit::Length).count();
        self.bones[joint.bone.0].parent.is_none() && slides >= 2 && slides < joint.coordinates.len()
    }

    /// Whether the bone's joint places the figure: a free root's does, and so does a free joint below it that carries most
    /// of its bones, as the hips of a game character do.
    pub fn places_figure(&self, bone: BoneId) -> bool {
        let own = &self.bones[bone.0];
        let Some(joint) = own.joint.map(|joint| &self.joints[joint.0]).filter(|joint| !joint.coordinates.is_empty())
        else {
            return false;
        };
        let Some(BoneId(root)) =
            own.parent.filter(|_| joint.kind == JointKind::Free).and_then(|parent| self.ancestry(parent).last())
        else {
            return self.is_of_free_root(CoordinateId(joint.coordinates.start));
        };
        2 * (own.subtree_end - bone.0) > self.bones[root].subtree_end - root && self.places_figure(BoneId(root))
    }

    /// Whether it belongs to a joint that places the figure, and so needs no muscle.
    pub fn is_unactuated(&self, id: CoordinateId) -> bool {
        self.places_figure(self.joint_of(id).bone)
    }

    /// Whether it carries the whole figure along, which adds up in a loop.
    pub fn is_root_translation(&self, id: CoordinateId) -> bool {
        self.coordinates[id.0].unit == Unit::Length && self.is_of_free_root(id)
    }

    /// Gives each coordinate that follows another its value.
    pub fn update_followers(&self, values: &mut [f64]) {
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            if let Some(driver) = &coordinate.follows {
                values[index] = driver.value_and_derivative(values).0;
            }
        }
    }

    /// The corners of the box around all bones at rest.
    pub fn bounds(&self) -> [Vec3; 2] {
        bounds(&self.bones.iter().flat_map(|bone| [bone.start.coords, bone.end.coords]).collect::<Vec<_>>())
    }

    /// Forward kinematics: from the state's coordinates to its frames, and to the `twists` if they are wanted.
    pub fn place_bones(&self, state: &mut KinematicState, twists: Option<&mut [Twist]>) {
        // Each case gets a loop of its own, with no test in it.
        match twists {
            Some(twists) => {
                twists.fill(Twist::default());
                self.place_each(state, Some(twists));
            }
            None => self.place_each(state, None),
        }
    }

    #[inline(always)]
    fn place_each(
        &self,
        KinematicState { coordinates, frames, .. }: &mut KinematicState,
        mut twists: Option<&mut [Twist]>,
    ) {
        // Most bones follow their parent, whose frame is then still at hand.
        let mut frame = Frame::identity();
        for (index, bone) in self.bones.iter().enumerate() {
            if bone.parent.is_none_or(|parent| parent.0 + 1 != index) {
                frame = bone.parent_frame(frames);
            }
            frame = bone.place_adding_twists(frame, coordinates, twists.as_deref_mut());
            frames[index] = frame;
        }
    }
}
