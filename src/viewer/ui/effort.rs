//! What the panels show of loads: the legend, the hardest workers, the inspector's plots, and the held weights.

use kiss3d::egui::{self, Align2, Color32, ColorImage, Rect, Slider, TextureHandle, Ui, pos2, vec2};

use super::plots::plot;
use super::rows::{ROW_HEIGHT, row};
use super::theme::{self, JOINT, SELECTED, TEXT, facts, heading};
use crate::kinematics::{BoneId, CoordinateId, MuscleId};
use crate::loads::{Loads, Weight};
use crate::scene::{Part, effort_color, place_on_scale};
use crate::viewer::paint::Legend;
use crate::viewer::studio::Studio;

const ACTIVATION: Color32 = Color32::from_rgb(240, 96, 146);
const FORCE: Color32 = Color32::from_rgb(255, 163, 66);
const RANKED_MUSCLES: usize = 6;
const FIRST_KILOGRAMS: f64 = 5.0;

/// The legend's picture, with what it shows and the pixels to a point that it was made for.
#[derive(Default)]
pub(super) struct LegendCard(Option<((Legend, f32), TextureHandle)>);

impl LegendCard {
    /// Returns how far down the area it reaches.
    pub fn show(&mut self, ui: &Ui, area: Rect, studio: &Studio) -> f32 {
        let Some(loads) = studio.effort.loads() else { return 0.0 };
        let key @ (legend, scale) = (Legend::of(loads), ui.ctx().pixels_per_point());
        self.0.take_if(|(own, _)| *own != key);
        let (_, texture) = self.0.get_or_insert_with(|| {
            let picture = legend.picture(scale);
            let size = [picture.width(), picture.height()].map(|side| side as usize);
            (
                key,
                ui.ctx().load_texture("legend", ColorImage::from_rgba_unmultiplied(size, &picture), Default::default()),
            )
        });
        let place = Align2::RIGHT_TOP.align_size_within_rect(texture.size_vec2() / scale, area.shrink(10.0));
        let painter = ui.painter_at(area);
        painter.image(texture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        let loads = studio.what_if().and_then(|what_if| what_if.loads()).unwrap_or(loads);
        if let Some(doubt) = loads.doubt_about_reserves(studio.model()) {
            let (corner, font) = (place.right_bottom() + vec2(-2.0, 5.0), egui::FontId::proportional(12.5));
            painter.text(corner, Align2::RIGHT_TOP, doubt.message().replace('`', ""), font, SELECTED);
        }
        place.bottom() - area.top()
    }
}

/// The muscles that work hardest. A click selects one.
pub(super) fn ranking(ui: &mut Ui, studio: &mut Studio) {
    let Some(loads) = studio.effort.loads() else { return };
    let mut ranked: Vec<_> = studio.model().muscles().filter(|(id, _)| !loads.activation(*id).is_nan()).collect();
    ranked.sort_by(|a, b| loads.activation(b.0).total_cmp(&loads.activation(a.0)));
    heading(ui, "Working hardest");
    ui.add_space(3.0);
    let mut clicked = None;
    for &(id, name) in ranked.iter().take(RANKED_MUSCLES) {
        let Some((response, text, bar)) = row(ui, ROW_HEIGHT) else { continue };
        let (activation, part) = (loads.activation(id), Some(Part::Muscle(id)));
        let (text, figure) = text.translate(vec2(2.0, 0.0)).split_left_right_at_x(text.right() - 28.0);
        theme::text_in(ui, text, Align2::LEFT_CENTER, name, if part == studio.selected { SELECTED } else { TEXT });
        theme::text_in(ui, figure, Align2::RIGHT_CENTER, &format!("{activation:.2}"), TEXT);
        theme::bar(
            ui,
            bar.shrink2(vec2(0.0, 5.5)),
            [0.0, place_on_scale(activation)],
            theme::color32(effort_color(activation)),
        );
        clicked = part.filter(|_| response.clicked()).or(clicked);
    }
    studio.selected = clicked.or(studio.selected);
}

pub(super) fn of_muscle(ui: &mut Ui, studio: &Studio, id: MuscleId) {
    let Some(loads) = studio.effort.loads() else { return };
    let shown = |value: f64, text: String| if value.is_nan() { "no record".to_owned() } else { text };
    let (activation, force) = (loads.activation(id), loads.force(id));
    let rows = [
        ["Activation".to_owned(), shown(activation, format!("{activation:.2}"))],
        ["Force".to_owned(), shown(force, format!("{force:.0} N"))],
    ];
    facts(ui, "effort", rows);
    plot(ui, studio, "Activation", ACTIVATION, 2, |moment| Some(moment.loads.as_ref()?.activation(id)));
    plot(ui, studio, "Force, N", FORCE, 0, |moment| Some(moment.loads.as_ref()?.force(id)));
    let arms =
        studio.pose().moment_arms().into_iter().filter(|arm| arm.0 == id && loads.coordinates().contains(&arm.1));
    if let Some((_, coordinate, _)) = arms.max_by(|a, b| a.2.abs().total_cmp(&b.2.abs())) {
        plot_moment(ui, studio, coordinate);
    }
    ui.separator();
}

pub(super) fn of_bone(ui: &mut Ui, studio: &mut Studio, id: BoneId) {
    held_weights(ui, studio, id);
    if let Some(loads) = studio.effort.loads() {
        joint_moments(ui, studio, loads, id);
    }
    ui.separator();
}

fn held_weights(ui: &mut Ui, studio: &mut Studio, bone: BoneId) {
    let mut weights = studio.effort.weights().to_vec();
    ui.spacing_mut().slider_width = 120.0;
    let has_none = weights.iter().all(|weight| weight.bone != bone);
    weights.retain_mut(|weight| {
        if weight.bone != bone {
            return true;
        }
        let kilograms = Slider::new(&mut weight.kilograms, 0.0..=200.0).logarithmic(true).smallest_positive(0.05);
        ui.add(kilograms.clamping(egui::SliderClamping::Edits).text("kg"));
        ui.add(Slider::new(&mut weight.along, 0.0..=1.0).clamping(egui::SliderClamping::Edits).text("along"));
        !ui.button("Take the weight off").clicked()
    });
    if has_none && ui.button("Hang a weight here").clicked() {
        weights.push(Weight { bone, along: 0.5, kilograms: FIRST_KILOGRAMS });
    }
    if weights != studio.effort.weights() {
        studio.effort.set_weights(weights);
        studio.physics.restart();
    }
}

fn joint_moments(ui: &mut Ui, studio: &Studio, loads: &Loads, bone: BoneId) {
    let skeleton = &studio.model().skeleton;
    let own: Vec<_> = loads.coordinates().iter().copied().filter(|&id| skeleton.joint_of(id).bone == bone).collect();
    let peak = |id: &&CoordinateId| {
        let past = studio.history.moments.iter().filter_map(|moment| moment.loads.as_ref());
        past.map(|loads| loads.moment(**id).abs()).fold(0.0, f64::max)
    };
    let Some(&most_loaded) = own.iter().max_by(|a, b| peak(a).total_cmp(&peak(b))) else { return };
    heading(ui, "Joint moments");
    let rows = own.iter().map(|&id| {
        let reserve = loads.leans_on_reserve(id).then(|| format!(", reserve {:.1}", loads.reserve(id)));
        let moment = format!("{:.1} {}{}", loads.moment(id), unit(studio, id), reserve.unwrap_or_default());
        [skeleton.coordinates[id.0].name.clone(), moment]
    });
    facts(ui, "moments", rows);
    plot_moment(ui, studio, most_loaded);
}

fn plot_moment(ui: &mut Ui, studio: &Studio, id: CoordinateId) {
    let title = format!("{}, {}", studio.model().skeleton.coordinates[id.0].name, unit(studio, id));
    plot(ui, studio, &title, JOINT, 1, |moment| Some(moment.loads.as_ref()?.moment(id)));
}

fn unit(studio: &Studio, id: CoordinateId) -> &'static str {
    studio.model().skeleton.coordinates[id.0].unit.of_load()
}
