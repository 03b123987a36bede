//! What is written and drawn over a view: names, pins, and the particles with their constraints.

use kiss3d::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use super::theme::{JOINT, MUSCLE, SELECTED, TEXT, WELL, color32};
use super::view::View;
use crate::geometry::Vec3;
use crate::scene::{Figure, Scene};
use crate::viewer::labels::{Labels, Page};
use crate::viewer::presentation::Background;
use crate::viewer::studio::Studio;

/// More lines than this are a blur, and slow to draw, so only some are shown.
const MAX_SPRINGS: usize = 12_000;
/// The strain at which a spring has its full colour.
const FULL_STRAIN: f64 = 0.15;

/// `taken` is the height of what the view has in its upper right corner.
pub(super) fn label_parts(ui: &Ui, view: View, studio: &Studio, (scene, figure): (&Scene, &Figure), taken: f32) {
    let page = Page { camera: view.camera, size: view.area.size().into(), taken: [0.0, taken] };
    let Labels { labels, text_size, .. } = Labels::new(studio.model(), scene, figure, page);
    let (painter, background) = (ui.painter_at(view.area), studio.presentation.background);
    let (ink, halo) = (color32(background.ink()), color32(background.paper()).gamma_multiply(0.55));
    let placed = |pixel: [f32; 2]| view.area.min + Vec2::from(pixel);
    for (color, width) in [(halo, 2.4), (ink, 1.2)] {
        for label in &labels {
            painter.line_segment([label.elbow, label.spot].map(placed), Stroke::new(width, color));
            painter.circle_filled(placed(label.spot), 1.2 + width, color);
        }
    }
    for label in labels {
        let (anchor, gap) =
            if label.is_on_the_left { (Align2::RIGHT_CENTER, -5.0) } else { (Align2::LEFT_CENTER, 5.0) };
        // egui sizes letters by their em, which is about this much of a line.
        write(&painter, label.text, 0.9 * text_size, (placed(label.elbow) + vec2(gap, 0.0), anchor), background);
    }
}

/// "Before" or "After", in a what-if.
pub(super) fn caption_figure(ui: &Ui, view: View, studio: &Studio, figure: usize) {
    if studio.what_if().is_some() {
        let place = (view.area.left_top() + vec2(12.0, 10.0), Align2::LEFT_TOP);
        let text = ["Before", "After"][figure].to_owned();
        write(&ui.painter_at(view.area), text, 14.0, place, studio.presentation.background);
    }
}

/// On a plate, so that it reads over the figure too.
fn write(painter: &Painter, text: String, size: f32, (at, anchor): (Pos2, Align2), background: Background) {
    let laid_out = painter.layout_no_wrap(text, FontId::proportional(size), color32(background.ink()));
    let place = anchor.anchor_size(at, laid_out.size());
    painter.rect_filled(place.expand2(vec2(2.0, 0.0)), 2.0, color32(background.paper()).gamma_multiply(0.75));
    painter.galley(place.min, laid_out, TEXT);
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
