//! The 3D views: their cameras, what the pointer does in them, and the handles of edit mode.

use kiss3d::egui::{self, Align2, Color32, FontId, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};

use super::theme::{FAINT, RAISED, SELECTED, WELL};
use crate::geometry::Vec3;
use crate::scene::{Figure, Part, Scene};
use crate::viewer::camera::{Camera, Spot, Viewpoint};
use crate::viewer::studio::Studio;

/// The free view comes last, and is the only one when there is one.
const VIEWS: [(Viewpoint, &str); 4] =
    [(Viewpoint::Front, "Front"), (Viewpoint::Left, "Side"), (Viewpoint::Top, "Top"), (Viewpoint::Free, "Free")];
const RADIANS_PER_POINT: f64 = 0.008;
const SPIN_PER_POINT: f64 = 0.02;
const ZOOM_PER_POINT: f64 = 0.012;
/// In points.
const HANDLE_RADIUS: f32 = 6.0;
const GRAB_RADIUS: f32 = 14.0;
/// Tried in turn, since the pointer easily falls between the bones of a hand.
const NEAR_MISSES: [[f32; 2]; 7] =
    [[0.0, 0.0], [2.0, 0.0], [-2.0, 0.0], [0.0, 3.0], [0.0, -3.0], [5.0, 1.0], [-5.0, -1.0]];

#[derive(Default)]
pub(super) struct Viewport {
    has_four_views: bool,
    /// Empty until it is framed for the space that it gets.
    views: Vec<View>,
    /// While a point is dragged: how far ahead of the eye it is, and how far from the pointer it shows.
    grip: Option<(f64, egui::Vec2)>,
    /// While a prop, a hinge or a limb is held: how far ahead of the eye.
    held_depth: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct View {
    camera: Camera,
    pub area: Rect,
}

impl View {
    fn aspect(&self) -> f64 {
        f64::from(self.area.aspect_ratio())
    }

    fn ray(&self, pointer: Pos2) -> Vec3 {
        let spot = (pointer - self.area.center()) / (0.5 * self.area.size());
        self.camera.ray(Spot::new(spot.x.into(), (-spot.y).into()), self.aspect())
    }

    /// Where a point shows, and its depth.
    pub fn project(&self, point: &Vec3) -> Option<(Pos2, f64)> {
        let (spot, depth) = self.camera.project(point, self.aspect())?;
        Some((self.area.center() + 0.5 * self.area.size() * vec2(spot.x as f32, -spot.y as f32), depth))
    }

    fn following(self, studio: &Studio) -> View {
        View { camera: self.camera.shifted(studio.steady_position()), ..self }
    }
}

impl Viewport {
    pub fn has_four_views(&self) -> bool {
        self.has_four_views
    }

    pub fn toggle_four_views(&mut self) {
        self.has_four_views ^= true;
        self.reframe();
    }

    pub fn reframe(&mut self) {
        self.views.clear();
    }

    pub fn orbit(&mut self, [yaw, pitch]: [f64; 2]) {
        if let Some(free) = self.views.last_mut() {
            free.camera.orbit(yaw, pitch);
        }
    }

    /// From rightwards, upwards and towards the eye in the free view, to the world.
    pub fn direction(&self, on_screen: [f64; 3]) -> Vec3 {
        self.views.last().map_or_else(Vec3::zeros, |free| free.camera.axes() * Vec3::from(on_screen))
    }

    pub fn followed_views(&self, studio: &Studio) -> impl Iterator<Item = View> {
        self.views.iter().map(|view| view.following(studio))
    }

    pub fn is_dragging_a_point(&self) -> bool {
        self.grip.is_some()
    }

    pub fn views(&self) -> impl Iterator<Item = (Camera, Rect)> {
        self.views.iter().map(|view| (view.camera, view.area))
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect, studio: &mut Studio, figure: &Figure, scene: &Scene) {
        if !area.is_positive() {
            return;
        }
        let (upper, lower) = area.split_top_bottom_at_fraction(0.5);
        let quarters =
            [upper, lower].into_iter().flat_map(|half| <[Rect; 2]>::from(half.split_left_right_at_fraction(0.5)));
        let areas: Vec<Rect> = if self.has_four_views { quarters.collect() } else { vec![area] };
        for (index, (&area, &(viewpoint, name))) in areas.iter().zip(&VIEWS[VIEWS.len() - areas.len()..]).enumerate() {
            if index == self.views.len() {
                self.views
                    .push(View { camera: Camera::framing(&studio.stage, viewpoint, area.aspect_ratio().into()), area });
            }
            self.views[index].area = area;
            let response = ui.interact(area, ui.id().with(name), Sense::click_and_drag());
            let view = self.views[index].following(studio);
            self.handles(ui, &response, view, studio);
            let pick = |pointer: Pos2| {
                NEAR_MISSES.iter().find_map(|&aside| {
                    let ray = view.ray(pointer + egui::Vec2::from(aside));
                    scene.pick(figure, view.camera.eye().into(), ray.into()).map(|(part, at)| (part, Vec3::from(at)))
                })
            };
            self.hold(&response, view, studio, pick);
            studio.input.camera_yaw = view.camera.yaw;
            if self.grip.is_none() && self.held_depth.is_none() {
                steer(&mut self.views[index].camera, &response, viewpoint == Viewpoint::Free, studio);
            }
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                match pick(pointer) {
                    Some((Part::Object(object), at)) => studio.click(object, at, view.ray(pointer)),
                    other => studio.selected = other.map(|(part, _)| part),
                }
            }
            if let Some((part, at)) =
                response.interact_pointer_pos().filter(|_| response.secondary_clicked()).and_then(pick)
            {
                studio.toggle_pin(part, at);
            }
            if self.has_four_views {
                ui.painter().rect_stroke(area, 0.0, Stroke::new(1.0, RAISED), egui::StrokeKind::Middle);
                ui.painter().text(area.min + vec2(8.0, 6.0), Align2::LEFT_TOP, name, FontId::proportional(12.0), FAINT);
            }
        }
    }

    /// In edit mode, the selected muscle's points, which move across the screen when dragged.
    fn handles(&mut self, ui: &Ui, response: &Response, view: View, studio: &mut Studio) {
        if response.drag_stopped() && self.grip.take().is_some() {
            studio.finish_drag();
        }
        let (Some(Part::Muscle(muscle)), true) = (studio.selected, studio.editing.is_on) else { return };
        let own = studio.model().muscles.paths[muscle.0].points.clone();
        let points = studio.pose().state.kinematics.paths.points[own].iter().enumerate();
        let handles: Vec<(usize, Pos2, f64)> = points
            .filter_map(|(index, point)| view.project(&point.coords).map(|(at, depth)| (index, at, depth)))
            .collect();
        let near = |pointer: Option<Pos2>| {
            let distance =
                |handle: &&(usize, Pos2, f64)| pointer.map_or(f32::MAX, |pointer| pointer.distance(handle.1));
            handles
                .iter()
                .filter(|handle| distance(handle) < GRAB_RADIUS)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let painter = ui.painter_at(view.area);
        painter.line(handles.iter().map(|handle| handle.1).collect(), Stroke::new(1.5, SELECTED));
        for handle in &handles {
            let color = if near(response.hover_pos()) == Some(handle) { Color32::WHITE } else { SELECTED };
            painter.circle(handle.1, HANDLE_RADIUS, color, Stroke::new(1.5, WELL));
        }

        let pressed_at =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started_by(PointerButton::Primary));
        if let Some((&(index, at, depth), pressed_at)) = near(pressed_at).zip(pressed_at) {
            self.grip = Some((depth, at - pressed_at));
            studio.begin_drag(muscle, index);
        }
        if let Some(((depth, offset), pointer)) = self.grip.zip(response.interact_pointer_pos()) {
            studio.drag_to(view.camera.eye() + view.ray(pointer + offset) * depth);
        }
    }

    /// A drag that starts on a prop holds it, one on a draggable hinge's bone spins it, and one on a limb poses it.
    fn hold(
        &mut self,
        response: &Response,
        view: View,
        studio: &mut Studio,
        pick: impl Fn(Pos2) -> Option<(Part, Vec3)>,
    ) {
        let pressed_at = response.ctx.input(|input| input.pointer.press_origin());
        if let Some((part, at)) = pressed_at
            .filter(|_| response.drag_started_by(PointerButton::Primary) && self.grip.is_none())
            .and_then(pick)
        {
            self.held_depth = view.project(&at).filter(|_| studio.take_hold(part, at)).map(|(_, depth)| depth);
        }
        if let Some((depth, pointer)) = self.held_depth.zip(response.interact_pointer_pos()) {
            studio.pull(
                view.camera.eye() + view.ray(pointer) * depth,
                f64::from(response.drag_delta().x) * SPIN_PER_POINT,
            );
        }
        if response.drag_stopped() && self.held_depth.take().is_some() {
            studio.let_go();
        }
    }
}

fn steer(camera: &mut Camera, response: &Response, can_orbit: bool, studio: &Studio) {
    let moved = Spot::new(response.drag_delta().x.into(), response.drag_delta().y.into());
    if can_orbit && response.dragged_by(PointerButton::Primary) {
        camera.orbit(-moved.x * RADIANS_PER_POINT, moved.y * RADIANS_PER_POINT);
    } else {
        camera.pan(Spot::new(moved.x, -moved.y) / f64::from(0.5 * response.rect.height()));
    }
    if response.hovered() {
        let turn = |event: &egui::Event| {
            if let egui::Event::MouseWheel { delta, .. } = event { f64::from(delta.y) } else { 0.0 }
        };
        let wheel: f64 = response.ctx.input(|input| input.raw.events.iter().map(turn).sum());
        if wheel != 0.0 {
            camera.zoom((wheel * ZOOM_PER_POINT).exp(), &studio.stage);
        }
    }
}
