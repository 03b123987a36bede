//! What is written and drawn over a view: names, pins, and the particles with their constraints.

use kiss3d::egui::{Color32, FontId, Rect, Stroke, Ui, vec2};

use super::theme::{JOINT, MUSCLE, SELECTED, TEXT, WELL};
use super::viewport::View;
use crate::geometry::Vec3;
use crate::scene::SceneOptions;
use crate::viewer::studio::Studio;

/// More lines than this are a blur, and slow to draw, so only some are shown.
const MAX_SPRINGS: usize = 12_000;
/// The strain at which a spring has its full colour.
const FULL_STRAIN: f64 = 0.15;

/// Names the parts, nearest first, leaving out any name that would cover another.
pub(super) fn label_parts(ui: &Ui, view: View, studio: &Studio, options: SceneOptions) {
    let pose = studio.pose();
    let muscles =
        pose.model.muscles().filter(|_| options.muscles).map(|(id, name)| (name, Vec3::from(pose.belly(id).center)));
    let middle = |id| 0.5 * (Vec3::from(pose.bone(id).start) + Vec3::from(pose.bone(id).end));
    let parts: Vec<_> =
        muscles.chain(pose.model.bones().filter(|_| options.bones).map(|(id, name)| (name, middle(id)))).collect();

    let mut seen: Vec<_> = parts.iter().filter_map(|(name, at)| Some((*name, view.project(at)?))).collect();
    seen.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    let (painter, mut taken) = (ui.painter_at(view.area), Vec::<Rect>::new());
    for (name, (at, _)) in seen {
        let text = painter.layout_no_wrap(name.to_owned(), FontId::proportional(11.0), TEXT);
        // Each name stands on the side of its dot that is away from the middle.
        let side = if at.x < view.area.center().x { -1.0 } else { 1.0 };
        let plate =
            Rect::from_center_size(at + vec2(side * (0.5 * text.size().x + 16.0), 0.0), text.size() + vec2(6.0, 1.0));
        if taken.iter().all(|other| !other.intersects(plate)) {
            painter.line_segment([at, at + vec2(side * 14.0, 0.0)], Stroke::new(1.0, TEXT));
            painter.circle_filled(at, 2.0, TEXT);
            painter.rect_filled(plate, 3.0, WELL.gamma_multiply(0.85));
            painter.galley(plate.min + vec2(3.0, 0.5), text, TEXT);
            taken.push(plate);
        }
    }
}

/// Each pin, and a thread from the held point to the pointer.
pub(super) fn mark_posing(ui: &Ui, view: View, studio: &Studio) {
    let (painter, (pins, held)) = (ui.painter_at(view.area), studio.input.posing.marks(studio.pose()));
    for (at, _) in pins.iter().filter_map(|pin| view.project(pin)) {
        let head = at + vec2(6.0, -15.0);
        painter.line_segment([at, head], Stroke::new(2.0, TEXT));
        painter.circle(head, 5.5, JOINT, Stroke::new(1.5, WELL));
    }
    if let Some([Some((point, _)), Some((goal, _))]) =
        held.or(studio.body_grip()).map(|ends| ends.map(|end| view.project(&end)))
    {
        painter.line_segment([point, goal], Stroke::new(1.5, SELECTED));
        painter.circle_filled(point, 3.5, SELECTED);
        painter.circle_stroke(goal, 9.0, Stroke::new(2.0, SELECTED));
    }
}

/// Springs are blue where they are squeezed and red where they are stretched. Pinned nodes are amber.
pub(super) fn mark_particles(ui: &Ui, view: View, studio: &Studio) {
    let (painter, model, particles) = (ui.painter_at(view.area), studio.model(), &studio.live.particles);
    let line = |from: &Vec3, to: &Vec3, color: Color32| {
        if let Some((from, to)) = view.project(from).zip(view.project(to)) {
            painter.line_segment([from.0, to.0], Stroke::new(1.0, color));
        }
    };
    let dot = |at: &Vec3, color: Color32| {
        if let Some((at, _)) = view.project(at) {
            painter.rect_filled(Rect::from_center_size(at, vec2(3.5, 3.5)), 0.0, color);
        }
    };
    for points in &particles.ropes {
        points.windows(2).for_each(|ends| line(&ends[0], &ends[1], JOINT));
        points.iter().for_each(|point| dot(point, Color32::WHITE));
    }
    for index in 0..particles.props.len() {
        let corners = particles.of(crate::ObjectId::Prop(index));
        for (corner, at) in corners.iter().enumerate() {
            [1, 2, 4]
                .into_iter()
                .filter(|bit| corner & bit == 0)
                .for_each(|bit| line(at, &corners[corner | bit], JOINT));
            dot(at, Color32::WHITE);
        }
    }
    for (index, (body, nodes)) in model.secondary.soft_bodies.iter().zip(&particles.soft_bodies).enumerate() {
        let stride = body.springs.len().div_ceil(MAX_SPRINGS);
        for (spring, &rest) in body
            .springs
            .iter()
            .zip(studio.live.world.rest_lengths(index))
            .step_by(stride)
            .filter(|(_, rest)| **rest > 0.0)
        {
            let [from, to] = spring.ends.map(|end| &nodes[end as usize]);
            let strain = ((to - from).norm() / rest - 1.0) / FULL_STRAIN;
            line(
                from,
                to,
                TEXT.gamma_multiply(0.22)
                    .lerp_to_gamma(if strain > 0.0 { MUSCLE } else { JOINT }, strain.abs().min(1.0) as f32),
            );
        }
        nodes
            .iter()
            .zip(&body.nodes)
            .step_by(stride)
            .for_each(|(at, node)| dot(at, if node.pin.is_some() { SELECTED } else { Color32::WHITE }));
    }
}
