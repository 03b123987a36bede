//! Ropes, props, soft bodies and walls.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::{BLOCK, Finish, LINK, Part, Scene, Shape};
use crate::geometry::{Detail, Mesh, Placement, Uv, Vec3};
use crate::model::{Anchor, Prop, Rope, ThingId};
use crate::physics::Particles;
use crate::pose::Pose;
use crate::spec::Color;
use crate::spec::things::RopeStyle;

const STEEL: Color = Color([0.8, 0.82, 0.86]);
const HEMP: Color = Color([0.8, 0.72, 0.56]);
const WALL: Color = Color([0.6, 0.72, 0.85]);
/// The half width of a chain's link, as a part of the distance from one link to the next.
const LINK_WIDTH: f64 = 0.36;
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
pub(crate) fn link(detail: Detail) -> Mesh {
    let wire = 0.1;
    oval(LINK_WIDTH - wire, 1.0 - 2.0 * (LINK_WIDTH - 2.0 * wire), wire, detail)
}

/// A prop's meshes, in its own axes: its body, its written face, its sleeve and its clip.
pub(crate) fn prop_meshes(prop: &Prop, detail: Detail) -> [Mesh; 4] {
    let half = prop.half_size;
    let mut face = Mesh::slab(half + Vec3::z() * 0.002 * half.xy().min(), detail);
    face.triangles.retain(|triangle| triangle.iter().all(|&index| face.vertices[index as usize].position.z > half.z));
    face.vertices.iter_mut().for_each(|vertex| {
        vertex.uv = Uv::new(vertex.position.x / half.x, vertex.position.y / half.y).add_scalar(1.0) / 2.0
    });

    let (mut sleeve, margin) = (Mesh::default(), 0.07 * half.xy().min());
    let outer = half + Vec3::new(margin, 2.4 * margin, 0.3 * margin);
    sleeve.add_placed(&Mesh::slab(outer, detail), &Placement::scaled(Vec3::y() * 1.4 * margin, Vec3::repeat(1.0)));

    let (mut clip, height) = (Mesh::default(), prop.clip_height());
    if prop.has_clip {
        let at = |part: f64| Placement::scaled(Vec3::y() * (half.y + part * height), Vec3::repeat(1.0));
        clip.add_placed(&Mesh::slab(Vec3::new(0.2 * height, 0.26 * height, half.z + 0.09 * height), detail), &at(0.28));
        clip.add_placed(&oval(0.15 * height, 0.12 * height, 0.04 * height, detail), &at(0.66));
        clip.add_placed(&Mesh::slab(Vec3::new(0.56 * height, 0.17 * height, 0.09 * height), detail), &at(1.02));
    }
    [Mesh::slab(half, detail), face, sleeve, clip]
}

/// For each of its meshes that it shows.
pub(crate) fn prop_looks(prop: &Prop) -> [Option<(Color, Finish)>; 4] {
    [
        Some((prop.color, Finish::Glossy)),
        prop.text.as_ref().map(|_| (Color([1.0; 3]), Finish::Printed)),
        prop.sheen.map(|sheen| (WALL, Finish::Clear(sheen))),
        prop.has_clip.then_some((STEEL, Finish::Metal)),
    ]
}

pub(crate) fn rope_look(rope: &Rope) -> (Color, Finish) {
    let (usual, finish) = if rope.style == RopeStyle::Links { (STEEL, Finish::Metal) } else { (HEMP, Finish::Matte) };
    (rope.color.unwrap_or(usual), finish)
}

/// What a rope's mesh is scaled by across it: along X, and along Z.
fn girth(rope: &Rope) -> [f64; 2] {
    match rope.style {
        RopeStyle::Cord => [rope.radius; 2],
        RopeStyle::Links => [rope.radius / LINK_WIDTH; 2],
        RopeStyle::Ribbon => [rope.radius, 0.09 * rope.radius],
    }
}

/// Takes a centred unit length along Y to each link. A chain's links are each turned a quarter from the last.
pub(crate) fn link_placements(rope: &Rope, points: &[Vec3], mut front: Vec3) -> impl Iterator<Item = Placement> {
    points.windows(2).map(move |ends| {
        let placement = Placement::along(0.5 * (ends[0] + ends[1]), ends[1] - ends[0], front, girth(rope));
        front = placement.axes.column(if rope.style == RopeStyle::Links { 0 } else { 2 }).normalize();
        placement
    })
}

pub(super) fn add_things(pose: Pose<'_>, particles: &Particles, first_prop_mesh: usize, scene: &mut Scene) {
    let things = &pose.model.things;
    for (index, (prop, frame)) in things.props.iter().zip(&particles.props).enumerate() {
        let (placement, layers) = (Placement::rigid(frame), prop_looks(prop));
        for (layer, (color, finish)) in layers.into_iter().enumerate().filter_map(|(layer, look)| Some((layer, look?)))
        {
            scene.shapes.push(Shape {
                mesh: first_prop_mesh + 4 * index + layer,
                placement,
                color,
                finish,
                part: Part::Thing(ThingId::Prop(index)),
            });
        }
    }
    for (index, (body, nodes)) in things.soft_bodies.iter().zip(&particles.soft_bodies).enumerate() {
        let finish = if body.texture.is_some() { Finish::Printed } else { Finish::Glossy };
        scene.add_mesh(body.mesh(nodes), body.color, finish, Part::Thing(ThingId::Soft(index)));
    }
    for (index, (rope, points)) in things.ropes.iter().zip(&particles.ropes).enumerate() {
        // A ribbon lies flat on the prop that it holds, or else faces as its bone does.
        let front = match (&rope.from, &rope.to) {
            (_, Some(Anchor::Prop(prop, _))) if !particles.cuts[index][1] => {
                particles.props[*prop].rotation * Vec3::z()
            }
            (Anchor::Bone(bone, _), _) => pose.state.frames[bone.0].rotation * Vec3::z(),
            _ => Vec3::z(),
        };
        add_rope(rope, points, front, Part::Thing(ThingId::Rope(index)), scene);
    }
    add_walls(things.walls, things.ground.unwrap_or(0.0), scene);
}

fn add_rope(rope: &Rope, points: &[Vec3], front: Vec3, part: Part, scene: &mut Scene) {
    let (color, finish) = rope_look(rope);
    if rope.style == RopeStyle::Links {
        return scene.shapes.extend(link_placements(rope, points, front).map(|placement| Shape {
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
                color: WALL,
                finish: Finish::Clear(0.3),
                part: Part::Scenery,
            });
        }
    }
}
