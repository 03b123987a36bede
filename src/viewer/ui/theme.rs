//! Colours, and the small widgets that the panels share.

use kiss3d::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use kiss3d::egui::{self, Align2, Color32, FontData, FontId, Rect, RichText, Ui, vec2};

use crate::model::Model;
use crate::spec::Color;
use crate::viewer::paint::system_font_for;

pub const PANEL: Color32 = Color32::from_rgb(27, 30, 37);
pub const WELL: Color32 = Color32::from_rgb(18, 20, 25);
pub const RAISED: Color32 = Color32::from_rgb(46, 51, 62);
pub const TEXT: Color32 = Color32::from_rgb(219, 222, 228);
pub const FAINT: Color32 = Color32::from_rgb(142, 150, 165);
pub const MUSCLE: Color32 = Color32::from_rgb(214, 76, 70);
pub const JOINT: Color32 = Color32::from_rgb(107, 168, 194);
pub const SELECTED: Color32 = Color32::from_rgb(255, 196, 84);
pub const FAILURE: Color32 = Color32::from_rgb(255, 128, 116);

pub fn install(context: &egui::Context) {
    // kiss3d puts a proportional font in the monospace family, which would misalign an error's marks.
    context.set_fonts(egui::FontDefinitions::default());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        // Frames are drawn only on input, so an animation would be left half done.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.tooltip_delay = 0.0;
        style.interaction.show_tooltips_only_when_still = false;
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(8.0, 3.0);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        visuals.selection.bg_fill = Color32::from_rgb(62, 88, 112);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.inactive.weak_bg_fill = RAISED;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = RAISED;
        visuals.text_cursor.blink = false;
    });
}

/// Adds the system's fonts for any letters in the model's names that egui's own lack.
pub fn add_fonts_for(context: &egui::Context, model: &Model) {
    let controls = model.controls.all.iter().map(|control| control.label.name.as_str());
    let names = controls.chain(model.bones().map(|(_, name)| name)).chain(model.coordinates().map(|(_, name)| name));
    for system in names.flat_map(str::chars).filter(|letter| !letter.is_ascii()).filter_map(system_font_for) {
        let data = FontData { index: system.index, ..FontData::from_static(system.font.as_slice()) };
        let family = InsertFontFamily { family: egui::FontFamily::Proportional, priority: FontPriority::Lowest };
        context.add_font(FontInsert::new(&system.name, data, vec![family]));
    }
}

pub fn color32(Color(channels): Color) -> Color32 {
    let [red, green, blue] = channels.map(|channel| (255.0 * channel).round() as u8);
    Color32::from_rgb(red, green, blue)
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(text.to_uppercase()).size(10.5).color(FAINT).extra_letter_spacing(0.8));
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

/// A well that is filled between two parts of its width.
pub fn bar(ui: &Ui, area: Rect, [from, to]: [f64; 2], color: Color32) {
    ui.painter().rect_filled(area, 2.0, WELL);
    let [from, to] = [from.min(to), from.max(to)].map(|part| egui::lerp(area.x_range(), part.clamp(0.0, 1.0) as f32));
    if to - from > 0.3 {
        ui.painter().rect_filled(Rect::from_x_y_ranges(from..=to, area.y_range()), 2.0, color);
    }
}

/// One line of text inside `area`, cut off at its edge.
pub fn text_in(ui: &Ui, area: Rect, anchor: Align2, text: &str, color: Color32) {
    let painter = ui.painter().with_clip_rect(area.intersect(ui.clip_rect()));
    painter.text(anchor.pos_in_rect(&area), anchor, text, FontId::proportional(12.5), color);
}

/// Names and their values.
pub fn facts(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = [String; 2]>) {
    egui::Grid::new(id).min_col_width(100.0).min_row_height(14.0).show(ui, |ui| {
        for [name, value] in rows {
            ui.label(faint(name));
            ui.label(value);
            ui.end_row();
        }
    });
}
