//! Turns an [`Anatomy`] into the spec of a skeleton file, with every position in the world frame of the rest pose.
//!
//! Each value gets the span of the element that it came from, so the compiler's errors point into the user's model.

mod bones;
mod joints;
mod muscles;
mod values;

use std::sync::Arc;

use super::anatomy::{Anatomy, GROUND, Names};
use super::layout::Layout;
use crate::diagnostic::{Diagnostic, Source};
use crate::spec::FORMAT;
use crate::spec::secondary::Physics;
use crate::spec::skeleton::Skeleton;
use values::Values;

struct Converter<'a> {
    anatomy: &'a Anatomy,
    layout: &'a Layout,
    spec: Skeleton,
    values: Values,
    /// One for each body.
    bone_names: Vec<String>,
    taken_bone_names: Names,
    /// One for each wrap surface.
    surface_names: Vec<String>,
}

/// Each muscle moves all that it crosses, and there are no groups yet. `mesh_files` has the path of each body's
/// meshes, where they were found.
///
/// Also returns the files that the spans point into, starting with `main`.
pub(super) fn to_spec(
    anatomy: &Anatomy,
    layout: &Layout,
    mesh_files: &[Vec<Option<String>>],
    main: &Arc<Source>,
) -> Result<(Skeleton, Vec<Arc<Source>>), Diagnostic> {
    let mut bone_names: Vec<String> = anatomy.bodies.iter().map(|body| body.origin.name.clone()).collect();
    let mut taken_bone_names = Names::default();
    for name in &bone_names[1..] {
        taken_bone_names.claim(name);
    }
    // The ground claims its name last, since it is not the model's author who chose it.
    bone_names[GROUND] = taken_bone_names.claim(&bone_names[GROUND]);
    let mut taken_surface_names = Names::default();
    let surface_names =
        anatomy.surfaces.iter().map(|surface| taken_surface_names.claim(&surface.origin.name)).collect();

    let values = Values::new(main);
    let gravity = values.vector(layout.frames[GROUND] * anatomy.gravity);
    let physics = Physics { gravity: Some(gravity), ..Physics::default() };
    let spec = Skeleton { format: Some(FORMAT as f64), physics: Some(physics), ..Skeleton::default() };
    let mut converter = Converter { anatomy, layout, spec, values, bone_names, taken_bone_names, surface_names };
    converter.add_bones(mesh_files);
    (0..anatomy.surfaces.len()).for_each(|index| converter.add_surface(index));
    anatomy.muscles.iter().for_each(|muscle| converter.add_muscle(muscle));
    Ok((converter.spec, converter.values.finish()?))
}
