//! Each muscle's contraction as a curve to scrub along.

use egui_plot::{HoverPosition, Line, MarkerShape, Plot, PlotBounds, PlotUi, Points, VLine};
use kiss3d::egui::{Color32, Ui, ecolor::Hsva};

use super::plots::fixed;
use super::theme::{JOINT, SELECTED, faint};
use super::transport::transport;
use crate::kinematics::MuscleId;
use crate::scene::Part;
use crate::viewer::studio::Studio;

const SAMPLES: u32 = 120;

#[derive(Default)]
pub(super) struct Timeline {
    /// Muscles that move as one share a curve.
    curves: Vec<(Vec<MuscleId>, Vec<[f64; 2]>)>,
    /// The revision and the sequence that they show.
    sampled: Option<(u64, usize)>,
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, studio: &mut Studio) {
        ui.add_space(4.0);
        ui.horizontal(|ui| transport(ui, studio));
        if studio.physics.body.is_some() {
            return simulated_time(ui, studio);
        }
        if self.sampled.replace((studio.sequence_revision, studio.playhead.index())) != self.sampled {
            self.sample(studio);
        }
        let Some(sequence) = studio.playhead.sequence() else {
            ui.label(faint("No sequence is playing. Hold the keys on the left, or drag the sliders."));
            return;
        };
        let (duration, time) = (sequence.duration(), studio.playhead.shown_time());
        let plot = fixed(Plot::new(("timeline", self.sampled)))
            .show_axes([true, false])
            .show_grid([true, false])
            .default_x_bounds(0.0, duration.max(0.1))
            .default_y_bounds(-0.03, 1.05)
            .label_formatter(|hover| match hover {
                HoverPosition::NearDataPoint { plot_name, position, .. } => {
                    Some(format!("{plot_name}\n{:.2}", position.y))
                }
                HoverPosition::Elsewhere { .. } => None,
            });
        let shown = plot.show(ui, |plot| {
            self.draw_curves(plot, studio);
            if studio.shows_key_poses() {
                let keys: Vec<[f64; 2]> = studio.key_poses.times().into_iter().map(|time| [time, 0.5]).collect();
                plot.points(
                    Points::new("", keys).shape(MarkerShape::Diamond).radius(7.0).color(SELECTED).allow_hover(false),
                );
            }
            plot.vline(VLine::new("", time).color(Color32::WHITE).width(1.5).allow_hover(false));
        });
        if let Some(pointer) = shown.response.interact_pointer_pos() {
            let time = shown.transform.value_from_position(pointer).x.clamp(0.0, duration);
            studio.playhead.scrub_to(time);
        }
    }

    /// The selected muscle's stands out.
    fn draw_curves(&self, plot: &mut PlotUi<'_>, studio: &Studio) {
        for (index, (muscles, points)) in self.curves.iter().enumerate() {
            let is_selected = muscles.iter().any(|&muscle| studio.selected == Some(Part::Muscle(muscle)));
            // Steps of the golden ratio keep neighbours apart in hue.
            let own = Color32::from(Hsva::new((0.618 * index as f32).fract(), 0.7, 0.55, 1.0));
            let (color, width) = match studio.selected {
                _ if is_selected => (SELECTED, 2.6),
                Some(Part::Muscle(_)) => (own.gamma_multiply(0.35), 1.2),
                _ => (own, 1.4),
            };
            let names: Vec<&str> = muscles
                .iter()
                .take(6)
                .map(|&muscle| studio.model().controls.muscle_label(muscle).name.as_str())
                .collect();
            plot.line(Line::new(names.join("\n"), points.clone()).color(color).width(width));
        }
    }

    fn sample(&mut self, studio: &Studio) {
        self.curves.clear();
        let Some(sequence) = studio.playhead.sequence() else { return };
        let mut state = studio.model().state();
        let mut curves = vec![Vec::new(); state.inputs.contractions.len()];
        for time in (0..=SAMPLES).map(|sample| sequence.duration() * f64::from(sample) / f64::from(SAMPLES)) {
            sequence.apply(time, &mut state);
            curves.iter_mut().zip(&state.inputs.contractions).for_each(|(curve, &level)| curve.push([time, level]));
        }
        for (index, mut curve) in
            curves.into_iter().enumerate().filter(|(_, curve)| curve.iter().any(|point| point[1] > 0.0))
        {
            // A level stretch needs only its ends, which matters when drawing in software.
            let levels: Vec<f64> = curve.iter().map(|point| point[1]).collect();
            let mut is_level =
                (0..levels.len()).map(|at| at > 0 && levels.get(at - 1..=at + 1) == Some(&[levels[at]; 3]));
            curve.retain(|_| is_level.next() != Some(true));
            match self.curves.iter_mut().find(|(_, other)| *other == curve) {
                Some((muscles, _)) => muscles.push(MuscleId(index)),
                None => self.curves.push((vec![MuscleId(index)], curve)),
            }
        }
    }
}

/// All that has been simulated, to scrub back through.
fn simulated_time(ui: &mut Ui, studio: &mut Studio) {
    let Some([first, last]) = studio.physics.body.as_ref().map(|body| body.known_times()) else { return };
    let end = first + (last - first + 0.5).max(4.0);
    let plot =
        fixed(Plot::new("simulated")).show_axes([true, false]).show_grid([true, false]).show_x(false).show_y(false);
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max([first, 0.0], [end, 1.0]));
        plot.line(Line::new("", vec![[first, 0.5], [last, 0.5]]).color(JOINT).width(10.0));
        plot.vline(VLine::new("", studio.playhead.time()).color(Color32::WHITE).width(1.5));
    });
    if let Some(pointer) = shown.response.interact_pointer_pos() {
        studio.playhead.scrub_to(shown.transform.value_from_position(pointer).x.clamp(first, last));
    }
}
