//! Each part's own mesh, colour and finish, for whatever draws or exports it.

use super::{Finish, bones, secondary};
#[cfg(feature = "viewer")]
pub(crate) use crate::appearance::PropLook;
use crate::geometry::{Detail, Mesh, Vec3};
use crate::kinematics::{BoneId, MuscleId};
use crate::model::Model;
use crate::spec::Color;
use crate::spec::secondary::RopeStyle;

const BONE: Color = Color([0.91, 0.87, 0.77]);
const RELAXED: Color = Color([0.83, 0.5, 0.46]);
const CONTRACTED: Color = Color([0.78, 0.06, 0.09]);
const STEEL: Color = Color([0.8, 0.82, 0.86]);
const HEMP: Color = Color([0.8, 0.72, 0.56]);
pub(super) const GLASS: Color = Color([0.6, 0.72, 0.85]);

/// In the world's axes at rest, relative to the bone's start.
pub(crate) fn bone_mesh(model: &Model, id: BoneId, detail: Detail) -> Mesh {
    bones::mesh(&model.appearance.bones[id.0], &model.skeleton.bones[id.0].start, detail)
}

pub(crate) fn bone_color(model: &Model, id: BoneId) -> Color {
    model.appearance.bones[id.0].color.unwrap_or(BONE)
}

/// A muscle's own colour deepens as the usual one does: its weaker channels fade.
pub(crate) fn belly_color(model: &Model, id: MuscleId, contraction: f64) -> Color {
    let (relaxed, contracted) = model.appearance.muscles[id.0].color.map_or((RELAXED, CONTRACTED), |Color(own)| {
        let peak = own.into_iter().fold(1e-3, f32::max);
        (Color(own), Color(own.map(|channel| 0.9 * peak * (channel / peak).powi(3))))
    });
    // Most work is done at light contractions, so those must show too.
    relaxed.towards(contracted, contraction.powf(0.7) as f32)
}

/// A sheet has its tendons in its own surface.
pub(crate) fn is_sheet(model: &Model, id: MuscleId) -> bool {
    matches!(model.appearance.muscles[id.0].form, crate::appearance::BellyForm::Sheet(_))
}

pub(crate) fn rope_material(model: &Model, rope: usize) -> (Color, Finish) {
    let look = &model.appearance.ropes[rope];
    let (usual, finish) = if look.style == RopeStyle::Links { (STEEL, Finish::Metal) } else { (HEMP, Finish::Matte) };
    (look.color.unwrap_or(usual), finish)
}

/// Half its width, in metres.
pub(crate) fn rope_radius(model: &Model, rope: usize) -> f64 {
    model.appearance.ropes[rope].radius
}

/// In its own axes: its body, its written face, its sleeve and its clip.
pub(crate) fn prop_meshes(model: &Model, prop: usize, detail: Detail) -> [Mesh; 4] {
    secondary::card_meshes(model.secondary.props[prop].half_size, model.appearance.props[prop].clip_height, detail)
}

/// For each of those meshes that it shows.
pub(crate) fn prop_materials(model: &Model, prop: usize) -> [Option<(Color, Finish)>; 4] {
    let look = &model.appearance.props[prop];
    [
        Some((look.color, Finish::Glossy)),
        look.text.as_ref().map(|_| (Color([1.0; 3]), Finish::Printed)),
        look.sheen.map(|sheen| (GLASS, Finish::Clear { sheen })),
        (look.clip_height > 0.0).then_some((STEEL, Finish::Metal)),
    ]
}

/// For the viewer, which lets the user try other text.
#[cfg(feature = "viewer")]
pub(crate) fn prop_look_mut(model: &mut Model, prop: usize) -> &mut PropLook {
    &mut model.appearance.props[prop]
}

/// With its nodes at `nodes`.
pub(crate) fn soft_body_mesh(model: &Model, body: usize, nodes: &[Vec3]) -> Mesh {
    let surface = model.secondary.soft_bodies[body].deformed(nodes);
    if model.appearance.soft_bodies[body].texture.is_some() { surface.textured_mesh() } else { surface.mesh() }
}

/// Its colour, and the bytes of its PNG texture if it has one.
pub(crate) fn soft_body_material(model: &Model, body: usize) -> (Color, Option<&[u8]>) {
    let look = &model.appearance.soft_bodies[body];
    (look.color, look.texture.as_deref())
}
