//! The only way from a skeleton's spec to a model, and the home of every check on its meaning.

mod belly;
mod bones;
pub(crate) mod budget;
mod controls;
mod drives;
mod joints;
pub(crate) mod limits;
mod links;
mod meshes;
pub(crate) mod mirror;
mod motions;
mod moves;
mod muscles;
pub(crate) mod paths;
mod probe;
mod surfaces;
mod sweep;
mod things;
mod travel;

use std::path::PathBuf;

use crate::diagnostic::{Error, Report, Span};
use crate::model::Model;
use crate::spec::Parsed;
use crate::spec::skeleton::Skeleton;
use budget::Budget;
use mirror::Side;

/// `files` gains each other file that the skeleton refers to, whether or not it can be read.
pub(crate) fn compile(parsed: Parsed<Skeleton>, files: &mut Vec<PathBuf>) -> Result<Model, Error> {
    let (model, report) = build(parsed, files);
    Ok(Model { warnings: report.finish()?, ..model })
}

/// As much of the model as can be built, and what is wrong with it.
pub(crate) fn build(Parsed { spec, mut report }: Parsed<Skeleton>, files: &mut Vec<PathBuf>) -> (Model, Report) {
    let mut model = Model::empty(report.source().clone());
    if spec.bones.is_empty() && spec.ropes.is_empty() && spec.props.is_empty() && spec.soft_bodies.is_empty() {
        report.error(Span::default(), "this skeleton has no bones", "add a [[bone]] with a `name` and an `end`");
    }
    let (mut bones, mut muscles) = (Budget::BONES, Budget::MUSCLES);
    if !spec.bones.iter().all(|bone| bones.spend(Side::of(&bone.mirror).len(), bone.name.span, &mut report))
        || !spec
            .muscles
            .iter()
            .all(|muscle| muscles.spend(Side::of(&muscle.mirror).len(), muscle.name.span, &mut report))
    {
        return (model, report);
    }
    let errors_before = report.error_count();
    let bones = bones::add_bones(&spec.bones, &mut model, &mut report);
    joints::add_joints(&bones, &mut model, &mut report);
    // Sweeps over a broken skeleton would only report the same mistakes in other words.
    let skeleton_is_sound = report.error_count() == errors_before;

    meshes::add_meshes(&bones, &mut model, files, &mut report);
    let muscles = mirror::with_twins(&spec.muscles, |muscle| (&muscle.name, &muscle.mirror), &mut report);
    let groups = mirror::with_twins(&spec.groups, |group| (&group.name, &group.mirror), &mut report);
    controls::add_controls(&muscles, &groups, &mut model, &mut report);
    let surfaces = surfaces::add_surfaces(&spec.wraps, &mut model, &mut report);
    muscles::add_muscles(&muscles, &surfaces, skeleton_is_sound, &mut model, &mut report);
    // A copy's lists are allocated one after another, in the order that posing reads them. That counts once a rig
    // outgrows the cache.
    model.muscles = model.muscles.clone();

    // With a muscle left out for its errors, the others could not be found by name.
    if model.muscles.len() == muscles.len() {
        things::add_things(&spec, &mut model, files, &mut report);
    }

    (model, report)
}
