//! A bone for each body.

use super::Converter;
use super::values::COARSE;
use crate::geometry::{Frame, Vec3};
use crate::import::anatomy::{GROUND, Mesh, Site, Stop};
use crate::mechanics::MassProperties;
use crate::spec::path::WrapRule;
use crate::spec::skeleton::{Bone, BoneMesh, BoneShape, Triple};
use crate::spec::{OneOr, TableOr};

/// Metres. A body that points nowhere is made this long, and bodies closer than this are in one place.
const STUB: f64 = 0.01;

impl Converter<'_> {
    pub(super) fn add_bones(&mut self, mesh_files: &[Vec<Option<String>>]) {
        let (anatomy, layout) = (self.anatomy, self.layout);
        let mut child_starts = vec![Vec::new(); anatomy.bodies.len()];
        for joint in layout.joints_in_order(anatomy) {
            child_starts[joint.parent].push(layout.frames[joint.child].translation.vector);
        }
        let model_has_meshes = mesh_files.iter().flatten().any(Option::is_some);

        for joint in layout.joints_in_order(anatomy) {
            let body = joint.child;
            let mut bone = self.bone(body, &child_starts[body], &mesh_files[body], model_has_meshes);
            bone.parent = (joint.parent != GROUND).then(|| self.values.name(&self.bone_names[joint.parent]));
            self.values.move_to(&joint.origin);
            bone.joint = self.joint(&joint.origin.name, joint.parent, &joint.steps, &joint.coordinates);
            self.spec.bones.push(bone);
        }
        // Last, so that the first root is the figure's own.
        if self.uses_ground() {
            let ground = self.bone(GROUND, &[], &mesh_files[GROUND], model_has_meshes);
            self.spec.bones.push(ground);
        }
    }

    fn bone(&mut self, index: usize, child_starts: &[Vec3], files: &[Option<String>], model_has_meshes: bool) -> Bone {
        let (body, frame) = (&self.anatomy.bodies[index], &self.layout.frames[index]);
        self.values.move_to(&body.origin);
        let start = frame.translation.vector;
        let end = end_of_bone(start, start + frame * body.centre * 2.0, child_starts);

        let found = body.meshes.iter().zip(files).filter_map(|(mesh, file)| Some((mesh, file.as_ref()?)));
        let meshes: Vec<_> = found.map(|(mesh, file)| TableOr::Table(self.mesh(mesh, file, frame))).collect();
        // Among meshes, a body that shows none only carries joints or points.
        let is_only_a_carrier = body.meshes.iter().all(|mesh| mesh.is_hidden) && (model_has_meshes || end.is_none());
        let is_hidden = meshes.is_empty() && (is_only_a_carrier || index == GROUND);
        Bone {
            name: self.values.name(&self.bone_names[index]),
            start: Some(self.values.vector(start)),
            end: self.values.vector(end.unwrap_or(start - Vec3::y() * STUB)),
            shape: if is_hidden { BoneShape::None } else { BoneShape::default() },
            mesh: (!meshes.is_empty()).then_some(TableOr::Short(meshes)),
            force_axes: self.force_axes(frame),
            ..self.mass(if index == GROUND { Some(MassProperties::default()) } else { body.mass }, frame)
        }
    }

    /// A bone with only the keys of its mass.
    fn mass(&self, in_body: Option<MassProperties>, frame: &Frame) -> Bone {
        let Some(MassProperties { mass, center, inertia }) = in_body.map(|own| own.moved(frame)) else {
            return Bone::default();
        };
        let values = &self.values;
        // Turning a tensor leaves rounding where it has zeros.
        let cleaned = |entry: f64| if entry.abs() < 1e-12 * inertia.trace() { 0.0 } else { values.significant(entry) };
        let mut entries =
            [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|place| cleaned(inertia[place])).to_vec();
        if entries[3..] == [0.0; 3] {
            entries.truncate(3);
        }
        Bone {
            mass: Some(values.located(values.significant(mass))),
            center_of_mass: (mass > 0.0).then(|| values.vector(center.coords)),
            inertia: (mass > 0.0).then(|| values.located(entries)),
            ..Bone::default()
        }
    }

    /// Only OpenSim has files that give forces in a body's axes.
    fn force_axes(&self, frame: &Frame) -> Option<Triple> {
        let turn = (frame.rotation * self.anatomy.upright.inverse()).scaled_axis().map(f64::to_degrees);
        let written = self.values.triple(turn, COARSE);
        (self.anatomy.rule == WrapRule::OpenSim && written.value != [0.0; 3]).then_some(written)
    }

    fn mesh(&self, mesh: &Mesh, file: &str, body_frame: &Frame) -> BoneMesh {
        let placed = body_frame * mesh.frame;
        BoneMesh {
            file: self.values.name(file),
            scale: (mesh.scale != Vec3::repeat(1.0)).then(|| OneOr(self.values.vector(mesh.scale).value)),
            rotation: Some(self.values.triple(placed.rotation.scaled_axis().map(f64::to_degrees), 4)),
            at: Some(self.values.triple(placed.translation.vector, COARSE)),
        }
    }

    fn uses_ground(&self) -> bool {
        let is_on_ground = |stop: &Stop| {
            matches!(stop, Stop::Point(Site { body: GROUND, .. }) | Stop::Wrap { side: Some((GROUND, _)), .. })
        };
        !self.anatomy.bodies[GROUND].meshes.is_empty()
            || self.anatomy.surfaces.iter().any(|surface| surface.body == GROUND)
            || self.anatomy.muscles.iter().flat_map(|muscle| &muscle.stops).any(is_on_ground)
    }
}

/// A body has no end, and a bone needs one. A limb runs to its child, and a hub such as a pelvis to amid its children.
/// A body with no children runs through its centre to `far_side`. `None` if it points nowhere.
fn end_of_bone(start: Vec3, far_side: Vec3, child_starts: &[Vec3]) -> Option<Vec3> {
    let is_apart = |point: &Vec3| (point - start).norm() >= STUB;
    let apart: Vec<Vec3> = child_starts.iter().copied().filter(is_apart).collect();
    if let Some(&first) = apart.first() {
        let amid = apart.iter().sum::<Vec3>() / apart.len() as f64;
        return Some(if is_apart(&amid) { amid } else { first });
    }
    Some(far_side).filter(|end| child_starts.is_empty() && is_apart(end))
}
