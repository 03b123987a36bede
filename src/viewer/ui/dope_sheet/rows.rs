//! Draws the keys and the steps under a ruler, and lets the pointer select and move them.

use kiss3d::egui::{
    self, Align2, Color32, Painter, Pos2, Rangef, Rect, Response, ScrollArea, Sense, Shape, Stroke, Ui, pos2, vec2,
};

use crate::spec::text::{number, rounded};
use crate::viewer::studio::{DopeSheet, Mark, Selection, Studio};
use crate::viewer::ui::plots::round_ticks;
use crate::viewer::ui::theme::{self, FAINT, JOINT, MUSCLE, RAISED, SELECTED, TEXT, WELL};

// These are in points.
const ROW_HEIGHT: f32 = 18.0;
const NAME_WIDTH: f32 = 170.0;
const KEY_RADIUS: f32 = 5.5;
const LEAST_TICK_SPACING: f32 = 56.0;
const MOST_DOUBLINGS: i32 = 9;

#[derive(Default)]
pub(super) struct Rows {
    /// How often the zoom has been doubled.
    doublings: i32,
    gesture: Option<Gesture>,
    /// Whether Shift was held at the last press. kiss3d tells that only in the press's own event.
    adds: bool,
}

#[derive(Clone, Copy)]
enum Gesture {
    /// The selection has been dragged by so many seconds.
    Move {
        from: Pos2,
        seconds: f64,
    },
    Box {
        corners: [Pos2; 2],
    },
}

/// Between the file's seconds and the screen.
#[derive(Clone, Copy)]
struct Scale {
    times: [f64; 2],
    across: Rangef,
}

impl Scale {
    fn x(self, time: f64) -> f32 {
        egui::lerp(self.across, ((time - self.times[0]) / (self.times[1] - self.times[0])) as f32)
    }

    fn seconds_per_point(self) -> f64 {
        (self.times[1] - self.times[0]) / f64::from(self.across.span().max(1.0))
    }

    /// To a hundredth of a second.
    fn time(self, x: f32) -> f64 {
        rounded(self.times[0] + f64::from(x - self.across.min) * self.seconds_per_point(), 2).max(0.0)
    }

    fn ticks(self) -> impl Iterator<Item = f64> {
        round_ticks(self.times, f64::from(LEAST_TICK_SPACING) * self.seconds_per_point())
    }
}

/// Where the marks are on the screen.
struct Layout<'a> {
    sheet: &'a DopeSheet,
    scale: Scale,
    top: f32,
}

impl Layout<'_> {
    fn middle(&self, row: usize) -> f32 {
        self.top + ROW_HEIGHT * (row as f32 + 0.5)
    }

    fn row_at(&self, pointer: Pos2) -> usize {
        ((pointer.y - self.top) / ROW_HEIGHT) as usize
    }

    fn place(&self, mark: Mark, shift: f64) -> Rect {
        let row = match mark {
            Mark::Key { track, .. } => track,
            Mark::Step(index) => self.sheet.tracks.len() + index,
        };
        let [start, end] = self.sheet.times(mark).map(|time| pos2(self.scale.x(time + shift), self.middle(row)));
        Rect::from_two_pos(start, end).expand2(vec2(if start == end { KEY_RADIUS } else { 0.0 }, KEY_RADIUS))
    }

    fn mark_at(&self, pointer: Pos2) -> Option<Mark> {
        let distance = |&mark: &Mark| self.place(mark, 0.0).center().distance(pointer);
        let under = self.sheet.marks().filter(|&mark| self.place(mark, 0.0).expand(2.5).contains(pointer));
        under.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

impl Rows {
    pub fn zoom_buttons(&mut self, ui: &mut Ui) {
        ui.label(theme::faint("Zoom"));
        for (text, by) in [("−", -1), ("+", 1)] {
            if ui.button(text).clicked() {
                self.doublings = (self.doublings + by).clamp(0, MOST_DOUBLINGS);
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, studio: &mut Studio) {
        let Some(sheet) = &studio.editing.sheet else { return };
        let row_count = sheet.tracks.len() + sheet.steps.len();
        let length = sheet.length().max(0.1);
        // Zoomed in, it shows the page that has the play head.
        let page = length / 2f64.powi(self.doublings);
        let start = page * (studio.written_time() / page).floor().min(2f64.powi(self.doublings) - 1.0);
        let whole = ui.available_rect_before_wrap();
        let across = Rangef::new(whole.left() + NAME_WIDTH + 10.0, whole.right() - 16.0);
        let scale = Scale { times: [start, start + 1.08 * page], across };

        ruler(ui, scale, studio);
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource {
                drag: egui::scroll_area::DragScroll::Never,
                ..Default::default()
            })
            .show(ui, |ui| {
                let height = (ROW_HEIGHT * row_count as f32).max(ui.available_height());
                let (area, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
                self.point(ui, &response, scale, studio);
                self.draw(ui, area, scale, length, studio);
            });
    }

    fn point(&mut self, ui: &Ui, response: &Response, scale: Scale, studio: &mut Studio) {
        let (Some(sheet), Some(pointer)) = (&studio.editing.sheet, response.interact_pointer_pos()) else { return };
        let (layout, marks) = (Layout { sheet, scale, top: response.rect.top() }, &mut studio.editing.marks);
        let pressed_at = ui.input(|input| {
            for event in &input.events {
                if let egui::Event::PointerButton { pressed: true, modifiers, .. } = event {
                    self.adds = modifiers.shift;
                }
            }
            input.pointer.press_origin().unwrap_or(pointer)
        });
        let row = layout.row_at(pointer);
        if response.drag_started() || response.clicked() {
            self.select(response, &layout, [pressed_at, pointer], marks);
        }
        match &mut self.gesture {
            Some(Gesture::Move { from, seconds }) => {
                let earliest = sheet.span(marks.iter().copied()).map_or(0.0, |[start, _]| start);
                *seconds = rounded(f64::from(pointer.x - from.x) * scale.seconds_per_point(), 2).max(-earliest);
            }
            Some(Gesture::Box { corners }) => corners[1] = pointer,
            None => {}
        }
        match self.gesture.take_if(|_| response.drag_stopped()) {
            Some(Gesture::Move { seconds, .. }) => {
                studio.edit_sequence(|sheet, marks| sheet.retime(marks, |time| time + seconds))
            }
            Some(Gesture::Box { corners: [from, to] }) => {
                marks.extend(
                    sheet.marks().filter(|&mark| layout.place(mark, 0.0).intersects(Rect::from_two_pos(from, to))),
                );
            }
            None if response.double_clicked() && marks.is_empty() && row < sheet.tracks.len() => {
                studio.edit_sequence(|sheet, _| sheet.add_key(row, scale.time(pointer.x)));
            }
            None => {}
        }
    }

    /// At a click or the start of a drag. A drag from a mark moves the selection, and any other draws a box.
    fn select(
        &mut self,
        response: &Response,
        layout: &Layout<'_>,
        [pressed_at, pointer]: [Pos2; 2],
        marks: &mut Selection,
    ) {
        let under = layout.mark_at(pressed_at);
        if !self.adds && (response.clicked() || under.is_none_or(|mark| !marks.contains(&mark))) {
            marks.clear();
        }
        marks.extend(under);
        let is_on_a_name = pointer.x < layout.scale.across.min - KEY_RADIUS - 3.0;
        if response.clicked() && is_on_a_name {
            let middle = layout.middle(layout.row_at(pointer));
            marks.extend(layout.sheet.marks().filter(|&mark| layout.place(mark, 0.0).center().y == middle));
        }
        let gesture = match under {
            Some(_) => Gesture::Move { from: pressed_at, seconds: 0.0 },
            None => Gesture::Box { corners: [pressed_at; 2] },
        };
        self.gesture = response.drag_started().then_some(gesture);
    }

    fn draw(&self, ui: &Ui, area: Rect, scale: Scale, length: f64, studio: &Studio) {
        let Some(sheet) = &studio.editing.sheet else { return };
        let (layout, (names, lanes)) =
            (Layout { sheet, scale, top: area.top() }, area.split_left_right_at_x(area.left() + NAME_WIDTH));
        let painter = ui.painter_at(lanes);
        painter.rect_filled(lanes.with_max_x(scale.x(length)), 0.0, WELL);
        for time in scale.ticks() {
            painter.vline(scale.x(time), lanes.y_range(), Stroke::new(1.0, RAISED));
        }
        let all_names = sheet
            .tracks
            .iter()
            .map(|track| (&track.name, TEXT))
            .chain(sheet.steps.iter().map(|step| (&step.name, FAINT)));
        for (row, (name, color)) in all_names.enumerate() {
            let place =
                Rect::from_center_size(pos2(names.center().x, layout.middle(row)), vec2(NAME_WIDTH - 4.0, ROW_HEIGHT));
            if ui.is_rect_visible(place) {
                theme::text_in(ui, place, Align2::LEFT_CENTER, name, color);
                painter.hline(lanes.x_range(), place.bottom(), Stroke::new(1.0, RAISED.gamma_multiply(0.5)));
            }
        }

        self.draw_marks(ui, &painter, &layout, studio);
        if let Some(Gesture::Box { corners: [from, to] }) = self.gesture {
            painter.rect(
                Rect::from_two_pos(from, to),
                0.0,
                SELECTED.gamma_multiply(0.1),
                Stroke::new(1.0, SELECTED),
                egui::StrokeKind::Inside,
            );
        }
        painter.vline(scale.x(studio.written_time()), lanes.y_range(), Stroke::new(1.5, Color32::WHITE));
    }

    /// Steps as bars and keys as diamonds. Those that are being dragged show where they would land.
    fn draw_marks(&self, ui: &Ui, painter: &Painter, layout: &Layout<'_>, studio: &Studio) {
        let mut last_drawn = Pos2::ZERO;
        for mark in layout.sheet.marks() {
            let is_selected = studio.editing.marks.contains(&mark);
            let shift = match self.gesture {
                Some(Gesture::Move { seconds, .. }) if is_selected => seconds,
                _ => 0.0,
            };
            let place = layout.place(mark, shift);
            // A recorded take has more keys than pixels.
            if !ui.is_rect_visible(place) || place.center().distance(last_drawn) < 1.5 {
                continue;
            }
            last_drawn = place.center();
            match mark {
                Mark::Step(_) => {
                    painter.rect_filled(place, 3.0, if is_selected { SELECTED } else { JOINT });
                }
                Mark::Key { .. } => {
                    let diamond =
                        vec![place.center_top(), place.right_center(), place.center_bottom(), place.left_center()];
                    painter.add(Shape::convex_polygon(
                        diamond,
                        if is_selected { SELECTED } else { MUSCLE },
                        Stroke::NONE,
                    ));
                }
            }
        }
    }
}

/// A drag on it scrubs.
fn ruler(ui: &mut Ui, scale: Scale, studio: &mut Studio) {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::click_and_drag());
    for time in scale.ticks() {
        let place =
            Rect::from_center_size(pos2(scale.x(time), area.center().y), vec2(LEAST_TICK_SPACING, area.height()));
        theme::text_in(ui, place, Align2::CENTER_CENTER, &number(time, 3), FAINT);
    }
    let tip = pos2(scale.x(studio.written_time()), area.bottom() + 3.0);
    ui.painter().add(Shape::convex_polygon(
        vec![tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0), tip],
        Color32::WHITE,
        Stroke::NONE,
    ));
    if let Some((pointer, sequence)) = response.interact_pointer_pos().zip(studio.playhead.sequence()) {
        let time = sequence.played_time(scale.time(pointer.x)).min(sequence.duration());
        studio.playhead.scrub_to(time);
    }
}
