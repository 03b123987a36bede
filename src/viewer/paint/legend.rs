//! The legend of the effort colours and of the signs for loads. Pictures and the window show the same one.

use image::{GrayImage, Rgba, RgbaImage};

use super::lettering::Lettering;
use super::prints::opaque;
use crate::loads::Loads;
use crate::scene::{CENTER_OF_MASS, GROUND_FORCE, NO_RECORD, WEIGHT, effort_color, place_on_scale};
use crate::spec::Color;

const PAPER: Color = Color([0.07, 0.078, 0.098]);
const INK: Color = Color([0.88, 0.89, 0.91]);
const TICKS: [f64; 5] = [0.0, 0.05, 0.25, 0.5, 1.0];

// These are in points, from the legend's top left corner.
const WIDTH: f32 = 196.0;
const MARGIN: f32 = 12.0;
const TITLE_BASELINE: f32 = 22.0;
const BAR: [f32; 2] = [30.0, 42.0];
const TICK_BASELINE: f32 = 57.0;
const FIRST_ROW: f32 = 64.0;
const ROW_HEIGHT: f32 = 19.0;
const SYMBOL_RADIUS: f32 = 6.0;

/// What a legend has to explain. It is the same all through a motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::viewer) struct Legend {
    are_activations_recorded: bool,
    are_forces_measured: bool,
    are_simulated: bool,
    has_ground: bool,
    has_weights: bool,
}

#[derive(Clone, Copy)]
enum Symbol {
    Patch(Color),
    /// With 1 for down, and −1 for up.
    Arrow(Color, f32),
    CenterOfMass,
}

impl Legend {
    pub fn of(loads: &Loads) -> Legend {
        Legend {
            are_activations_recorded: loads.are_activations_recorded,
            are_forces_measured: loads.are_forces_measured,
            are_simulated: loads.are_simulated,
            has_ground: !loads.ground().is_empty(),
            has_weights: !loads.weights.is_empty(),
        }
    }

    /// At a size that suits a picture, with the margin to leave around it.
    pub(super) fn picture_for(self, [width, height]: [f32; 2]) -> (RgbaImage, f32) {
        let scale = (height / 620.0).max(0.85).min(0.45 * width / WIDTH).min(height / 300.0);
        (self.picture(scale), MARGIN * scale)
    }

    /// With `scale` pixels to a point.
    pub fn picture(self, scale: f32) -> RgbaImage {
        let rows = self.rows();
        let height = FIRST_ROW + ROW_HEIGHT * rows.len() as f32 + 0.6 * MARGIN;
        let mut ink = GrayImage::new((WIDTH * scale).ceil() as u32, (height * scale).ceil() as u32);
        self.write(&mut ink, &rows, scale);
        RgbaImage::from_fn(ink.width(), ink.height(), |x, y| {
            // Nine samples of each pixel smooth the edges.
            let samples = (0..9).map(|index| [(x, index % 3), (y, index / 3)]);
            let points =
                samples.map(|both| both.map(|(pixel, third)| (pixel as f32 + (third as f32 + 0.5) / 3.0) / scale));
            let (mut color, mut inside) = (PAPER, 0.0);
            for point in points.filter(|&point| is_on_card(point, height)) {
                inside += 1.0;
                color = color.towards(color_at(point, &rows), 1.0 / inside);
            }
            let Rgba([red, green, blue, _]) = opaque(color.towards(INK, f32::from(ink.get_pixel(x, y).0[0]) / 255.0));
            Rgba([red, green, blue, (255.0 * inside / 9.0) as u8])
        })
    }

    fn rows(self) -> Vec<(Symbol, &'static str)> {
        let ground = if self.are_simulated {
            "Ground force, simulated"
        } else if self.are_forces_measured {
            "Ground force, measured"
        } else {
            "Ground force, estimated"
        };
        let rows = [
            self.are_activations_recorded.then_some((Symbol::Patch(NO_RECORD), "No record")),
            self.has_ground.then_some((Symbol::Arrow(GROUND_FORCE, -1.0), ground)),
            self.has_weights.then_some((Symbol::Arrow(WEIGHT, 1.0), "Held weight")),
            Some((Symbol::CenterOfMass, "Centre of mass")),
        ];
        rows.into_iter().flatten().collect()
    }

    fn write(self, ink: &mut GrayImage, rows: &[(Symbol, &str)], scale: f32) {
        let [large, small] = [14.5, 13.0].map(|points| Lettering::plain(points * scale));
        let in_pixels = |point: [f32; 2]| point.map(|points| (points * scale).round());
        let title = if self.are_simulated {
            "Activation, simulated"
        } else if self.are_activations_recorded {
            "Activation, recorded"
        } else {
            "Activation, estimated"
        };
        large.write(ink, title, in_pixels([MARGIN, TITLE_BASELINE]));
        for tick in TICKS {
            let label = tick.to_string();
            let half_width = 0.5 * small.width(&label) / scale;
            small.write(ink, &label, in_pixels([on_bar(tick) - half_width, TICK_BASELINE]));
        }
        for (index, (_, label)) in rows.iter().enumerate() {
            small.write(ink, label, in_pixels([MARGIN + 20.0, FIRST_ROW + ROW_HEIGHT * (index as f32 + 0.72)]));
        }
    }
}

/// In points from the left.
fn on_bar(activation: f64) -> f32 {
    MARGIN + (WIDTH - 2.0 * MARGIN) * place_on_scale(activation) as f32
}

/// Its corners are round.
fn is_on_card([x, y]: [f32; 2], height: f32) -> bool {
    const RADIUS: f32 = 5.0;
    (x - x.clamp(RADIUS, WIDTH - RADIUS)).hypot(y - y.clamp(RADIUS, height - RADIUS)) <= RADIUS
}

/// Of all but the text.
fn color_at([x, y]: [f32; 2], rows: &[(Symbol, &str)]) -> Color {
    let place = (x - MARGIN) / (WIDTH - 2.0 * MARGIN);
    if (BAR[0]..BAR[1]).contains(&y) && (0.0..=1.0).contains(&place) {
        return effort_color(f64::from(place * place));
    }
    if (BAR[1]..BAR[1] + 3.0).contains(&y) && TICKS.iter().any(|&tick| (x - on_bar(tick)).abs() < 0.5) {
        return INK;
    }
    let row = (y - FIRST_ROW) / ROW_HEIGHT;
    let from_middle = [x - MARGIN - SYMBOL_RADIUS, (row.fract() - 0.5) * ROW_HEIGHT];
    let symbol = rows.get(row as usize).filter(|_| row >= 0.0).map(|(symbol, _)| symbol);
    symbol.and_then(|symbol| symbol.color_at(from_middle.map(|points| points / SYMBOL_RADIUS))).unwrap_or(PAPER)
}

impl Symbol {
    /// It reaches about 1 from its middle.
    fn color_at(self, [across, down]: [f32; 2]) -> Option<Color> {
        match self {
            Symbol::Patch(color) => (across.abs().max(down.abs()) < 0.9).then_some(color),
            Symbol::Arrow(color, way) => {
                let along = way * down;
                let half_width = if along > 0.1 { 0.7 * (1.2 - along) } else { 0.22 };
                (along > -1.2 && across.abs() < half_width).then_some(color)
            }
            Symbol::CenterOfMass => {
                let distance = across.hypot(down);
                (distance < 1.0).then_some(CENTER_OF_MASS[usize::from(distance < 0.85 && across * down > 0.0)])
            }
        }
    }
}
