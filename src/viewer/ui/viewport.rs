//! The 3D views: their cameras, and what the pointer does in them.

use kiss3d::egui::{self, Align2, FontId, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};

use super::handles::Grip;
use super::theme::{FAINT, RAISED};
use super::view::View;
use crate::geometry::Vec3;
use crate::scene::{Figure, Part, Scene, balls_around};
use crate::viewer::camera::{Camera, CameraSetting, Spot, Viewpoint};
use crate::viewer::studio::{Aim, Studio, Tool};

/// The free view comes last, and is the only one when there is one.
const VIEWS: [(Viewpoint, &str); 4] =
    [(Viewpoint::Front, "Front"), (Viewpoint::Left, "Side"), (Viewpoint::Top, "Top"), (Viewpoint::Free, "Free")];
const RADIANS_PER_POINT: f64 = 0.008;
const SPIN_PER_POINT: f64 = 0.02;
const ZOOM_PER_POINT: f64 = 0.012;
/// Tried in turn, since the pointer easily falls between the bones of a hand.
const NEAR_MISSES: [[f32; 2]; 7] =
    [[0.0, 0.0], [2.0, 0.0], [-2.0, 0.0], [0.0, 3.0], [0.0, -3.0], [5.0, 1.0], [-5.0, -1.0]];

#[derive(Default)]
pub(in crate::viewer) struct Viewport {
    has_four_views: bool,
    /// Empty until it is framed for the space that it gets.
    views: Vec<View>,
    /// For the free view, once it is there.
    setting: Option<CameraSetting>,
    /// Where a what-if's figure shows. It shares the free view's camera.
    beside: Option<Rect>,
    grip: Grip,
    /// While a prop, a hinge or a limb is held: how far ahead of the eye.
    held_depth: Option<f64>,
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

    /// For a pinch.
    #[cfg(target_arch = "wasm32")]
    pub fn zoom(&mut self, factor: f64, studio: &Studio) {
        self.views.iter_mut().for_each(|view| view.camera.zoom(factor, &studio.stage));
    }

    /// From rightwards, upwards and towards the eye in the free view, to the world.
    pub fn direction(&self, on_screen: [f64; 3]) -> Vec3 {
        self.views.last().map_or_else(Vec3::zeros, |free| free.camera.axes() * Vec3::from(on_screen))
    }

    /// Each with the index of the figure that it shows.
    pub fn views(&self) -> impl Iterator<Item = (View, usize)> {
        let beside = self.views.last().zip(self.beside).map(|(free, area)| (View { area, ..*free }, 1));
        self.views.iter().map(|&view| (view, 0)).chain(beside)
    }

    pub fn followed_views(&self, studio: &Studio) -> Vec<(View, usize)> {
        self.views().map(|(view, figure)| (view.following(studio), figure)).collect()
    }

    pub fn is_dragging_a_point(&self) -> bool {
        self.grip.is_held()
    }

    pub fn free_camera(&self, studio: &Studio) -> Camera {
        self.views.last().map_or_else(|| Camera::framing(&studio.stage, Viewpoint::Free, 1.0), |free| free.camera)
    }

    pub fn set_camera(&mut self, setting: CameraSetting) {
        self.setting = Some(setting);
    }

    /// It goes on looking at the same place, from as far away.
    pub fn look_from(&mut self, viewpoint: Viewpoint, studio: &Studio) {
        if let Some(free) = self.views.last_mut() {
            free.camera.turn_as(&Camera::framing(&studio.stage, viewpoint, 1.0));
        }
    }

    /// The selected part, or else the muscles that are shown alone.
    pub fn frame_selection(&mut self, studio: &Studio) {
        let shown = studio.presentation.muscles(studio.model()).into_iter().map(Part::Muscle).collect();
        let balls =
            balls_around(studio.pose(), &studio.selected.map_or(shown, |part| vec![part]), studio.steady_position());
        let share = studio.presentation.figure_share();
        self.views.iter_mut().for_each(|view| view.camera.frame(&balls, share * view.aspect()));
    }

    /// Shares the area out among the views, and frames any that is new.
    pub fn lay_out(&mut self, area: Rect, studio: &Studio) {
        if !area.is_positive() {
            return;
        }
        let halves = |area: Rect| <[Rect; 2]>::from(area.split_left_right_at_fraction(0.5));
        self.beside = studio.what_if().map(|_| halves(area)[1]);
        let areas: Vec<Rect> = match self.beside {
            Some(_) => vec![halves(area)[0]],
            None if self.has_four_views => {
                <[Rect; 2]>::from(area.split_top_bottom_at_fraction(0.5)).into_iter().flat_map(halves).collect()
            }
            None => vec![area],
        };
        if self.views.len() != areas.len() {
            let framed = |(&area, &(viewpoint, _)): (&Rect, &(Viewpoint, &str))| View {
                camera: Camera::framing(&studio.stage, viewpoint, area.aspect_ratio().into()),
                area,
            };
            self.views = areas.iter().zip(&VIEWS[VIEWS.len() - areas.len()..]).map(framed).collect();
        }
        self.views.iter_mut().zip(areas).for_each(|(view, area)| view.area = area);
        if let Some((setting, free)) = self.setting.take().zip(self.views.last_mut()) {
            free.camera.set(&setting, &studio.stage, &[], free.aspect());
        }
    }

    /// `scenes` may be fewer than the figures, if they are out of date.
    pub fn interact(&mut self, ui: &Ui, studio: &mut Studio, figure: &Figure, scenes: &[Scene]) {
        let (views, revision) = (self.followed_views(studio), studio.revision);
        for (index, &(view, shown)) in views.iter().enumerate() {
            let own = index.min(self.views.len() - 1);
            let (viewpoint, name) = VIEWS[VIEWS.len() - self.views.len() + own];
            let response = ui.interact(view.area, ui.id().with((name, shown)), Sense::click_and_drag());
            self.grip.show(ui, &response, view, studio);
            if let Some(scene) = scenes.get(shown).filter(|_| studio.revision == revision) {
                self.point(&response, view, studio, (scene, figure), shown == 1);
            }
            studio.input.camera_yaw = view.camera.yaw;
            if !self.grip.is_held() && self.held_depth.is_none() {
                steer(&mut self.views[own].camera, &response, viewpoint == Viewpoint::Free, studio);
            }
            if views.len() > 1 {
                ui.painter().rect_stroke(view.area, 0.0, Stroke::new(1.0, RAISED), egui::StrokeKind::Middle);
            }
            if self.views.len() > 1 {
                ui.painter().text(
                    view.area.min + vec2(8.0, 6.0),
                    Align2::LEFT_TOP,
                    name,
                    FontId::proportional(12.0),
                    FAINT,
                );
            }
        }
    }

    /// Clicks and drags on the figure. A what-if's figure only follows the other, so it cannot be posed.
    fn point(
        &mut self,
        response: &Response,
        view: View,
        studio: &mut Studio,
        (scene, figure): (&Scene, &Figure),
        is_changed: bool,
    ) {
        let meet = |scene: &Scene, pointer: Pos2| {
            scene
                .pick(figure, view.camera.eye().into(), view.ray(pointer).into())
                .map(|(part, at)| (part, Vec3::from(at)))
        };
        let pick = |pointer: Pos2| NEAR_MISSES.iter().find_map(|&aside| meet(scene, pointer + egui::Vec2::from(aside)));
        let clicked_at = response.interact_pointer_pos().filter(|_| response.clicked());
        if studio.editing.tool != Tool::Select {
            if let Some(pointer) = clicked_at {
                let mut bones = scene.clone();
                bones.keep_muscles(|_| false);
                let hit = meet(&bones, pointer)
                    .and_then(|(part, at)| if let Part::Bone(bone) = part { Some((bone, at)) } else { None });
                studio.use_tool(Aim { eye: view.camera.eye(), ray: view.ray(pointer), hit }, is_changed);
            }
            return;
        }
        if let Some(pointer) = clicked_at {
            studio.editing.marks.clear();
            match pick(pointer) {
                Some((Part::Object(object), at)) => studio.click(object, at, view.ray(pointer)),
                other => studio.selected = other.map(|(part, _)| part),
            }
        }
        if !is_changed {
            self.hold(response, view, studio, pick);
            if let Some((part, at)) =
                response.interact_pointer_pos().filter(|_| response.secondary_clicked()).and_then(pick)
            {
                studio.toggle_pin(part, at);
            }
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
            .filter(|_| response.drag_started_by(PointerButton::Primary) && !self.grip.is_held())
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
