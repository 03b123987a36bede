//! The only way from a skeleton's spec to the parts of a model, and the home of every check on its meaning.

mod axes;
mod belly;
mod bones;
pub(crate) mod budget;
mod contraction;
mod controls;
mod curves;
mod drives;
mod hill;
mod hull;
mod joints;
pub(crate) mod limits;
mod links;
mod masses;
mod meshes;
pub(crate) mod mirror;
mod muscle_look;
mod muscles;
pub(crate) mod paths;
mod secondary;
mod shapes;
mod skin;
mod soles;
mod surfaces;

use std::collections::BTreeMap;

use crate::appearance::Appearance;
use crate::contraction::{ContractionTables, Controls};
use crate::diagnostic::{Report, Span};
use crate::files::Files;
use crate::kinematics::{Muscles, Skeleton};
use crate::mechanics::{Ground, Mechanics};
use crate::secondary::SecondaryMotion;
use crate::spec::skeleton as spec;
use budget::Budget;
pub(crate) use contraction::{Fault, Finding, survey_paths};
pub(crate) use curves::{TIME_CONSTANTS, read as read_curves};
pub(crate) use hill::{MAX_VELOCITY, STRESS};
use mirror::{Side, with_twins};
pub(crate) use shapes::usual_proportions;

/// What a skeleton file compiles to.
#[derive(Default)]
pub(crate) struct Parts {
    pub skeleton: Skeleton,
    pub muscles: Muscles,
    pub controls: Controls,
    pub contraction: ContractionTables,
    pub mechanics: Mechanics,
    pub appearance: Appearance,
    pub secondary: SecondaryMotion,
}

/// As much of the model as can be built. If `report` gains an error, the parts may not fit each other.
pub(crate) fn compile(spec: &spec::Skeleton, files: &mut Files, report: &mut Report) -> Parts {
    compile_replacing(spec, &BTreeMap::new(), files, report)
}

/// As [`compile`], with other specs for the muscles of some indices. Each replaces one twin alone, and is written for the
/// same side as the spec that it replaces.
pub(crate) fn compile_replacing(
    spec: &spec::Skeleton,
    replacements: &BTreeMap<usize, spec::Muscle>,
    files: &mut Files,
    report: &mut Report,
) -> Parts {
    let mut parts = Parts::default();
    parts.skeleton.file_name.clone_from(&report.source().name);
    parts.controls.file_name.clone_from(&report.source().name);
    if spec.bones.is_empty() && spec.ropes.is_empty() && spec.props.is_empty() && spec.soft_bodies.is_empty() {
        report.error(Span::default(), "this skeleton has no bones", "add a [[bone]] with a `name` and an `end`");
    }
    if !is_within_limits(spec, report) {
        return parts;
    }

    parts.contraction.isolates_goals = spec.isolate_goals;
    let errors_before = report.error_count();
    let bones = bones::add_bones(&spec.bones, &mut parts, report);
    parts.mechanics.resistances = joints::add_joints(&bones, &mut parts.skeleton, report);
    // Sweeps over a broken skeleton would only report the same mistakes in other words.
    let skeleton_is_sound = report.error_count() == errors_before;
    meshes::add_meshes(&bones, &mut parts.appearance.bones, files, report);

    parts.appearance.skin = spec.skin.as_ref().map(|skin| skin::look(skin, &parts.skeleton, files, report));

    let mut muscles = with_twins(&spec.muscles, |muscle| (&muscle.name, &muscle.mirror), report);
    for (index, (muscle, _)) in muscles.iter_mut().enumerate() {
        *muscle = replacements.get(&index).unwrap_or(muscle);
    }
    let groups = with_twins(&spec.groups, |group| (&group.name, &group.mirror), report);
    controls::add_controls(&muscles, &groups, &mut parts.controls, report);
    let surfaces = surfaces::add_surfaces(&spec.wraps, &parts.skeleton, &mut parts.muscles, report);
    let carriers = muscles::add_muscles(&muscles, &surfaces, skeleton_is_sound, &mut parts, report);
    masses::add_masses(&bones, &carriers, &mut parts, report);
    if skeleton_is_sound {
        soles::add_soles(&mut parts);
        parts.mechanics.hull = hull::hull(&bones, &carriers, &parts);
    }
    if let Some(ground) = spec.physics.as_ref().and_then(|physics| physics.ground) {
        parts.mechanics.ground = ground.0.map_or(Ground::Absent, Ground::At);
    }

    // With a muscle left out for its errors, the others could not be found by name.
    if parts.muscles.paths.len() == muscles.len() {
        hill::add_muscles(&muscles, &mut parts, report);
        secondary::add_objects(spec, &mut parts, files, report);
    }
    parts
}

fn is_within_limits(spec: &spec::Skeleton, report: &mut Report) -> bool {
    let (mut bones, mut muscles) = (Budget::BONES, Budget::MUSCLES);
    spec.bones.iter().all(|bone| bones.spend(Side::of(&bone.mirror).len(), bone.name.span, report))
        && spec.muscles.iter().all(|muscle| muscles.spend(Side::of(&muscle.mirror).len(), muscle.name.span, report))
}
