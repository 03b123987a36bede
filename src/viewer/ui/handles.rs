//! Draws the handles of edit mode, and drags them across the screen.

use kiss3d::egui::{self, Color32, PointerButton, Pos2, Response, Stroke, Ui};

use super::theme::{JOINT, SELECTED, TEXT, WELL};
use super::view::View;
use crate::geometry::{Point, Vec3};
use crate::scene::Part;
use crate::viewer::studio::{Handle, Handles, Studio, Tool};

/// In points.
const HANDLE_RADIUS: f32 = 6.0;
const GRAB_RADIUS: f32 = 14.0;
/// For a ball's x, y and z, as in most 3D tools. A hinge's range has the last.
const LIMITS: [Color32; 3] =
    [Color32::from_rgb(242, 110, 96), Color32::from_rgb(125, 217, 100), Color32::from_rgb(96, 150, 255)];
const AXIS: Color32 = Color32::from_rgb(214, 140, 255);

/// While a handle is dragged: how far ahead of the eye it is, and how far from the pointer it shows.
#[derive(Default)]
pub(super) struct Grip(Option<(f64, egui::Vec2)>);

impl Grip {
    pub fn is_held(&self) -> bool {
        self.0.is_some()
    }

    pub fn show(&mut self, ui: &Ui, response: &Response, view: View, studio: &mut Studio) {
        if response.drag_stopped() && self.0.take().is_some() {
            studio.finish_drag();
        }
        mark_tool(ui, response, view, studio);
        let Some(part) = studio.selected.filter(|_| studio.editing.is_on) else { return };
        let Handles { all, guides } = Handles::of(studio.pose(), part);
        let is_ball = all.iter().any(|(handle, _)| matches!(handle, Handle::Limit(_, 1, _)));
        let color = |handle: Handle| color_of(handle, is_ball);
        let painter = ui.painter_at(view.area);
        for (handle, line) in guides {
            painter.line(
                line.iter().filter_map(|point| Some(view.project(point)?.0)).collect(),
                Stroke::new(1.5, color(handle)),
            );
        }
        if studio.editing.tool != Tool::Select {
            return;
        }

        let shown: Vec<_> =
            all.iter().filter_map(|(handle, at)| view.project(at).map(|(at, depth)| (*handle, at, depth))).collect();
        let near = |pointer: Option<Pos2>| nearest(&shown, pointer?);
        let hovered = near(response.hover_pos()).map(|(handle, ..)| handle);
        for &(handle, at, _) in shown.iter().rev() {
            let fill = if hovered == Some(handle) { Color32::WHITE } else { color(handle) };
            painter.circle(at, HANDLE_RADIUS, fill, Stroke::new(1.5, WELL));
        }
        if let Some(handle) = hovered.filter(|_| !self.is_held() && !matches!(part, Part::Muscle(_))) {
            response.clone().on_hover_text_at_pointer(describe(handle));
        }

        let pressed_at =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started_by(PointerButton::Primary));
        if let Some(((handle, at, depth), pressed_at)) = near(pressed_at).zip(pressed_at) {
            self.0 = Some((depth, at - pressed_at));
            studio.begin_drag(handle);
        }
        let has_moved = response.drag_delta() != egui::Vec2::ZERO || pressed_at.is_some();
        if let Some(((depth, offset), pointer)) = self.0.zip(response.interact_pointer_pos()).filter(|_| has_moved) {
            studio.drag_to(view.camera.eye() + view.ray(pointer + offset) * depth, view.camera.eye());
        }
    }
}

/// Among handles with their places on the screen and their depths. Of two in nearly one place, such as a joint and the
/// tip of an axis that points at the eye, the earlier wins.
fn nearest(shown: &[(Handle, Pos2, f64)], pointer: Pos2) -> Option<(Handle, Pos2, f64)> {
    let within_reach = shown.iter().copied().filter(|&(_, at, _)| pointer.distance(at) < GRAB_RADIUS);
    within_reach.min_by_key(|&(_, at, _)| (pointer.distance(at) / 4.0) as u32)
}

fn color_of(handle: Handle, is_ball: bool) -> Color32 {
    match handle {
        Handle::Axis(_) => AXIS,
        Handle::Limit(_, component, _) => LIMITS[if is_ball { component } else { 2 }],
        Handle::WrapCenter(_) | Handle::WrapRadius(_) => JOINT,
        Handle::PathPoint(..) | Handle::Joint(_) | Handle::End(_) => SELECTED,
    }
}

fn describe(handle: Handle) -> &'static str {
    match handle {
        Handle::Joint(_) => "The joint",
        Handle::Axis(_) => "The joint's axis",
        Handle::Limit(.., 0) => "The start of its range",
        Handle::Limit(..) => "The end of its range",
        _ => "The bone's end",
    }
}

/// A thread to the pointer, from where the next bone or muscle starts.
fn mark_tool(ui: &Ui, response: &Response, view: View, studio: &Studio) {
    let pose = studio.pose();
    let start: Vec3 = match (studio.editing.tool, studio.selected) {
        (Tool::Bone(Some(start)), _) => start,
        (Tool::Bone(None), Some(Part::Bone(parent))) => pose.bone(parent).end.into(),
        (Tool::Muscle(Some((bone, rest))), _) => (pose.state.kinematics.frames[bone.0] * Point::from(rest)).coords,
        _ => return,
    };
    let painter = ui.painter_at(view.area);
    if let Some((start, _)) = view.project(&start) {
        painter.line([start].into_iter().chain(response.hover_pos()).collect(), Stroke::new(2.0, TEXT));
        painter.circle(start, 4.5, TEXT, Stroke::new(1.5, WELL));
    }
}
