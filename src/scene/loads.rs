//! What shows a body's loads: the colours of effort, arrows for the forces, and the centre of mass.

use super::figure::{CYLINDER, SPHERE, figure_size};
use super::{Finish, Part, Scene, Shape};
use crate::geometry::{Frame, Mesh, NO_LENGTH, Placement, Point, Vec3};
use crate::loads::Loads;
use crate::model::Pose;
use crate::spec::Color;

/// From rest to full activation. Each is lighter than the last, so the order survives colour blindness and a grey
/// print, and none is the red of a contraction.
const SCALE: [Color; 5] = [
    Color([0.27, 0.33, 0.55]),
    Color([0.52, 0.3, 0.72]),
    Color([0.92, 0.3, 0.52]),
    Color([1.0, 0.6, 0.2]),
    Color([1.0, 0.95, 0.35]),
];
pub(crate) const NO_RECORD: Color = Color([0.5, 0.5, 0.5]);
pub(crate) const GROUND_FORCE: Color = Color([0.25, 0.9, 0.55]);
pub(crate) const WEIGHT: Color = Color([0.35, 0.8, 1.0]);
pub(crate) const CENTER_OF_MASS: [Color; 2] = [Color([1.0, 1.0, 1.0]), Color([0.1, 0.1, 0.12])];
const IRON: Color = Color([0.42, 0.45, 0.5]);
/// kg/m³, for the size of a held weight.
const IRON_DENSITY: f64 = 7800.0;

// These are parts of the figure's size.
/// The length of an arrow that bears the whole weight.
const BODY_WEIGHT_ARROW: f64 = 0.4;
const ARROW_RADIUS: f64 = 0.0055;
const CORD_LENGTH: f64 = 0.05;
const SYMBOL_RADIUS: f64 = 0.017;

/// From 0 to 1. Most everyday work is light, so the scale is that of the square root.
pub(crate) fn place_on_scale(activation: f64) -> f64 {
    activation.clamp(0.0, 1.0).sqrt()
}

pub(crate) fn effort_color(activation: f64) -> Color {
    if activation.is_nan() {
        return NO_RECORD;
    }
    let place = place_on_scale(activation) as f32 * (SCALE.len() - 1) as f32;
    let below = (place as usize).min(SCALE.len() - 2);
    SCALE[below].towards(SCALE[below + 1], place - below as f32)
}

/// The bellies, or with none of those the tendons.
pub(super) fn color_by_effort(loads: &Loads, shapes: &mut [Shape]) {
    let has_bellies = shapes.iter().any(|shape| shape.finish == Finish::Flesh);
    for shape in shapes.iter_mut().filter(|shape| shape.finish == Finish::Flesh || !has_bellies) {
        if let Part::Muscle(id) = shape.part {
            shape.color = effort_color(loads.activation(id));
        }
    }
}

pub(super) fn add_signs(pose: Pose<'_>, loads: &Loads, scene: &mut Scene) {
    if loads.mass() <= 0.0 {
        return;
    }
    let (frames, gravity) = (&pose.state.kinematics.frames, pose.model.secondary.gravity);
    let size = figure_size(pose.model).max(1e3 * NO_LENGTH);
    let metres_per_newton = BODY_WEIGHT_ARROW * size / (loads.mass() * gravity.norm().max(1.0));
    // The figure may be drawn elsewhere than its motion has it, as when it walks on the spot.
    let to_drawn = loads.root.map_or_else(Frame::identity, |(root, frame)| frames[root.0] * frame.inverse());

    for own in loads.ground() {
        let (point, force) = (to_drawn * Point::from(own.point), to_drawn * Vec3::from(own.force));
        add_arrow(point.coords, force * metres_per_newton, size, GROUND_FORCE, scene);
    }
    let down = gravity.try_normalize(NO_LENGTH).unwrap_or(-Vec3::y());
    for &(bone, rest, kilograms) in loads.weights.iter().filter(|(_, _, kilograms)| *kilograms > 0.0) {
        let hook = (frames[bone.0] * rest).coords;
        let radius = (kilograms / IRON_DENSITY * 0.75 / std::f64::consts::PI).cbrt().min(0.08 * size);
        let center = hook + down * (CORD_LENGTH * size + radius);
        let cord = Placement::along(hook, center - hook, Vec3::z(), [0.4 * ARROW_RADIUS * size; 2]);
        let knot = Placement::scaled(hook, Vec3::repeat(1.3 * ARROW_RADIUS * size));
        let ball = Placement::scaled(center, Vec3::repeat(radius));
        for (mesh, placement, color) in [(CYLINDER, cord, WEIGHT), (SPHERE, knot, WEIGHT), (SPHERE, ball, IRON)] {
            scene.shapes.push(Shape { mesh, placement, color, finish: Finish::Overlay, part: Part::Scenery });
        }
        add_arrow(center + down * radius, gravity * kilograms * metres_per_newton, size, WEIGHT, scene);
    }
    add_center_of_mass((to_drawn * loads.center_of_mass).coords, SYMBOL_RADIUS * size, scene);
}

fn add_arrow(tail: Vec3, along: Vec3, figure_size: f64, color: Color, scene: &mut Scene) {
    let length = along.norm();
    // A short arrow shrinks as a whole, so that a foot's force fades away as it lifts.
    let radius = (ARROW_RADIUS * figure_size).min(0.1 * length);
    if radius < 0.1 * ARROW_RADIUS * figure_size {
        return;
    }
    let (neck, barb) = (length - 7.0 * radius, 2.7 * radius);
    let outline = [[0.0, 0.0], [radius, 0.0], [radius, neck], [barb, neck], [0.0, length]];
    let placement = Placement::along(tail, along / length, Vec3::z(), [1.0; 2]);
    let mut arrow = Mesh::default();
    // A piece for each stretch of the outline keeps the edges sharp.
    outline.windows(2).for_each(|stretch| arrow.add_placed(&Mesh::lathe(stretch, 20), &placement));
    scene.add_mesh(arrow, color, Finish::Overlay, Part::Scenery);
}

/// The usual symbol: a ball whose quarters are black and white.
fn add_center_of_mass(center: Vec3, radius: f64, scene: &mut Scene) {
    let sphere = Mesh::sphere(24);
    // Only the far half of a larger ball that is inside out shows: a rim, which parts the black from a dark room.
    let mut rim = Mesh::default();
    rim.add_placed(&sphere, &Placement::scaled(center, Vec3::repeat(1.15 * radius)));
    rim.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    rim.vertices.iter_mut().for_each(|vertex| vertex.normal.neg_mut());
    scene.add_mesh(rim, CENTER_OF_MASS[0], Finish::Overlay, Part::Scenery);
    for (color, sign) in CENTER_OF_MASS.into_iter().zip([1.0, -1.0]) {
        let is_of_this_color = |triangle: &[u32; 3]| {
            let middle: Vec3 = triangle.iter().map(|&index| sphere.vertices[index as usize].position).sum();
            sign * middle.product() > 0.0
        };
        let triangles = sphere.triangles.iter().copied().filter(is_of_this_color).collect();
        let mut octants = Mesh::default();
        octants.add_placed(&Mesh { triangles, ..sphere.clone() }, &Placement::scaled(center, Vec3::repeat(radius)));
        scene.add_mesh(octants, color, Finish::Overlay, Part::Scenery);
    }
}
