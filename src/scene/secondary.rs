//! Ropes, props, soft bodies and walls.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::figure::{BLOCK, LINK, MESHES_PER_PROP};
use super::looks::GLASS;
use super::{Finish, Part, Scene, Shape, prop_materials, rope_material, soft_body_material, soft_body_mesh};
use crate::appearance::{LINK_WIDTH, RopeLook};
use crate::geometry::{Detail, Mesh, Placement, Uv, Vec3};
use crate::model::{Model, Pose};
use crate::secondary::{Anchor, ObjectId, Particles};
use crate::spec::secondary::RopeStyle;

/// A smooth rope is drawn through about this many points.
const SMOOTH_POINTS: usize = 64;

/// A wire bent around an oval in the XY plane, whose straight sides are `straight` long.
fn oval(radius: f64, straight: f64, wire: f64, detail: Detail) -> Mesh {
    let steps = detail.steps(5);
    let centres: Vec<(Vec3, Vec3)> = (0..2 * steps + 3)
        .map(|index| {
            let (half, step) = (index / (steps + 1) % 2, index % (steps + 1));
            let (sine, cosine) = (0.5 * TAU * (half as f64 + step as f64 / steps as f64)).sin_cos();
            let outwards = Vec3::new(cosine, sine, 0.0);
            (outwards * radius + Vec3::y() * straight * (0.5 - half as f64), outwards)
        })
        .collect();
    Mesh::rings(centres.len(), detail.steps(5), |ring, cosine, sine| {
        centres[ring].0 + (centres[ring].1 * sine + Vec3::z() * cosine) * wire
    })
}

/// Centred, and one unit from its neighbours along Y.
pub(super) fn chain_link(detail: Detail) -> Mesh {
    let wire = 0.1;
    oval(LINK_WIDTH - wire, 1.0 - 2.0 * (LINK_WIDTH - 2.0 * wire), wire, detail)
}

/// One link of any rope by itself, for [`link_placements`] to place.
pub(crate) fn link_mesh(model: &Model, rope: usize) -> Mesh {
    match model.appearance.ropes[rope].style {
        RopeStyle::Links => chain_link(Detail::Coarse),
        // A little longer than its link, so that a bend shows no gap.
        _ => Mesh::lathe(&[[0.0, -0.56], [1.0, -0.52], [1.0, -0.48], [1.0, 0.48], [1.0, 0.52], [0.0, 0.56]], 8),
    }
}

/// See [`super::prop_meshes`].
pub(super) fn card_meshes(half: Vec3, clip_height: f64, detail: Detail) -> [Mesh; MESHES_PER_PROP] {
    let mut face = Mesh::slab(half + Vec3::z() * 0.002 * half.xy().min(), detail);
    face.triangles.retain(|triangle| triangle.iter().all(|&index| face.vertices[index as usize].position.z > half.z));
    face.vertices.iter_mut().for_each(|vertex| {
        vertex.uv = Uv::new(vertex.position.x / half.x, vertex.position.y / half.y).add_scalar(1.0) / 2.0
    });

    let (mut sleeve, margin) = (Mesh::default(), 0.07 * half.xy().min());
    let outer = half + Vec3::new(margin, 2.4 * margin, 0.3 * margin);
    sleeve.add_placed(&Mesh::slab(outer, detail), &Placement::scaled(Vec3::y() * 1.4 * margin, Vec3::repeat(1.0)));

    let (mut clip, height) = (Mesh::default(), clip_height);
    if height > 0.0 {
        let at = |part: f64| Placement::scaled(Vec3::y() * (half.y + part * height), Vec3::repeat(1.0));
        clip.add_placed(&Mesh::slab(Vec3::new(0.2 * height, 0.26 * height, half.z + 0.09 * height), detail), &at(0.28));
        clip.add_placed(&oval(0.15 * height, 0.12 * height, 0.04 * height, detail), &at(0.66));
        clip.add_placed(&Mesh::slab(Vec3::new(0.56 * height, 0.17 * height, 0.09 * height), detail), &at(1.02));
    }
    [Mesh::slab(half, detail), face, sleeve, clip]
}

/// What a rope's mesh is scaled by across it: along X, and along Z.
fn girth(rope: &RopeLook) -> [f64; 2] {
    match rope.style {
        RopeStyle::Cord => [rope.radius; 2],
        RopeStyle::Links => [rope.radius / LINK_WIDTH; 2],
        RopeStyle::Ribbon => [rope.radius, 0.09 * rope.radius],
    }
}

/// Takes a centred unit length along Y to each link. A chain's links are each turned a quarter from the last.
pub(crate) fn link_placements(
    model: &Model,
    rope: usize,
    points: &[Vec3],
    mut front: Vec3,
) -> impl Iterator<Item = Placement> {
    let rope = &model.appearance.ropes[rope];
    points.windows(2).map(move |ends| {
        let placement = Placement::along(0.5 * (ends[0] + ends[1]), ends[1] - ends[0], front, girth(rope));
        front = placement.axes.column(if rope.style == RopeStyle::Links { 0 } else { 2 }).normalize();
        placement
    })
}

pub(super) fn add_objects(pose: Pose<'_>, particles: &Particles, first_prop_mesh: usize, scene: &mut Scene) {
    let (model, secondary) = (pose.model, &pose.model.secondary);
    for (index, frame) in particles.props.iter().enumerate() {
        let (placement, part) = (Placement::rigid(frame), Part::Object(ObjectId::Prop(index)));
        for (mesh, material) in (first_prop_mesh + MESHES_PER_PROP * index..).zip(prop_materials(model, index)) {
            scene.shapes.extend(material.map(|(color, finish)| Shape { mesh, placement, color, finish, part }));
        }
    }
    for (index, nodes) in particles.soft_bodies.iter().enumerate() {
        let (color, texture) = soft_body_material(model, index);
        let finish = if texture.is_some() { Finish::Printed } else { Finish::Glossy };
        scene.add_mesh(soft_body_mesh(model, index, nodes), color, finish, Part::Object(ObjectId::SoftBody(index)));
    }
    for (index, (rope, points)) in secondary.ropes.iter().zip(&particles.ropes).enumerate() {
        // A ribbon lies flat on the prop that it holds, or else faces as its bone does.
        let front = match (&rope.from, &rope.to) {
            (_, Some(Anchor::Prop(prop, _))) if !particles.cuts[index][1] => {
                particles.props[*prop].rotation * Vec3::z()
            }
            (Anchor::Bone(bone, _), _) => pose.state.kinematics.frames[bone.0].rotation * Vec3::z(),
            _ => Vec3::z(),
        };
        add_rope(model, index, points, front, scene);
    }
    add_walls(secondary.walls, secondary.ground.unwrap_or(0.0), scene);
}

fn add_rope(model: &Model, index: usize, points: &[Vec3], front: Vec3, scene: &mut Scene) {
    let (rope, part) = (&model.appearance.ropes[index], Part::Object(ObjectId::Rope(index)));
    let (color, finish) = rope_material(model, index);
    if rope.style == RopeStyle::Links {
        return scene.shapes.extend(link_placements(model, index, points, front).map(|placement| Shape {
            mesh: LINK,
            placement,
            color,
            finish,
            part,
        }));
    }
    let centres = smoothed(points);
    // Carrying the front along from point to point keeps the rope from twisting.
    let (last, mut front) = (centres.len() - 1, front);
    let rings: Vec<Placement> = (0..=last)
        .map(|index| {
            let along = (centres[(index + 1).min(last)] - centres[index.saturating_sub(1)])
                .try_normalize(f64::MIN_POSITIVE)
                .unwrap_or_else(Vec3::y);
            let ring = Placement::along(centres[index], along, front, girth(rope));
            front = ring.axes.column(2).normalize();
            ring
        })
        .collect();
    let mesh = Mesh::rings(last + 3, 8, |ring, cosine, sine| {
        let is_cap = ring == 0 || ring == last + 2;
        rings[ring.saturating_sub(1).min(last)].point(&if is_cap {
            Vec3::zeros()
        } else {
            Vec3::new(sine, 0.0, cosine)
        })
    });
    scene.add_mesh(mesh, color, finish, part);
}

/// A Catmull-Rom curve through the points.
fn smoothed(points: &[Vec3]) -> Vec<Vec3> {
    let (last, steps) = (points.len() - 1, SMOOTH_POINTS.div_ceil(points.len()));
    let between = |index: usize| {
        let [a, b, c, d] =
            [index.saturating_sub(1), index, index + 1, (index + 2).min(last)].map(|index| points[index]);
        (0..steps).map(move |step| step as f64 / steps as f64).map(move |t| {
            b + ((c - a) + ((a * 2.0 - b * 5.0 + c * 4.0 - d) + ((b - c) * 3.0 + d - a) * t) * t) * (0.5 * t)
        })
    };
    (0..last).flat_map(between).chain([points[last]]).collect()
}

/// Walls have no top. They are drawn as low panes, so that they hide nothing.
fn add_walls(walls: [Option<[f64; 2]>; 2], ground: f64, scene: &mut Scene) {
    for (axis, own) in [0, 2].into_iter().zip(walls).filter_map(|(axis, own)| Some((axis, own?))) {
        let half_room = 0.5 * (own[1] - own[0]);
        let [start, end] = walls[1 - axis / 2].unwrap_or([-half_room, half_room]);
        let (height, half_thickness) = (0.035 * (half_room + 0.5 * (end - start)), 0.004 * half_room);
        let turn = nalgebra::Rotation3::new(Vec3::y() * if axis == 0 { FRAC_PI_2 } else { 0.0 });
        let axes = turn * nalgebra::Matrix3::from_diagonal(&Vec3::new(0.5 * (end - start), height, half_thickness));
        for place in [own[0] - half_thickness, own[1] + half_thickness] {
            let origin =
                Vec3::ith(axis, place) + Vec3::ith(2 - axis, 0.5 * (start + end)) + Vec3::y() * (ground + height);
            scene.shapes.push(Shape {
                mesh: BLOCK,
                placement: Placement { axes, origin },
                color: GLASS,
                finish: Finish::Clear { sheen: 0.3 },
                part: Part::Scenery,
            });
        }
    }
}
