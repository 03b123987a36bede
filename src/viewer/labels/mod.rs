//! Names in a column on each side of the figure, each with a leader line to a spot of its part that can be seen.

mod columns;
mod visible;

use std::collections::HashMap;

use super::camera::Camera;
use super::paint::Lettering;
use crate::model::Model;
use crate::scene::{Figure, Part, Scene};
use visible::PartMap;

/// Of the picture's width, that a column may take at most.
const WIDEST_COLUMN: f32 = 0.28;
/// Of the text's size.
const LINE_SPACING: f32 = 1.3;
/// The text's size, as a share of the picture's height.
const LARGEST_TEXT: f32 = 0.034;
const SMALLEST_TEXT: f32 = 0.017;

/// Pixels from the picture's upper left corner.
pub(super) type Pixel = [f32; 2];

#[derive(Clone, Debug)]
pub(super) struct Label {
    pub text: String,
    /// The leader's ends: on the part, and beside the text.
    pub spot: Pixel,
    pub elbow: Pixel,
    pub is_on_the_left: bool,
}

#[derive(Default)]
pub(super) struct Labels {
    pub labels: Vec<Label>,
    /// In pixels.
    pub text_size: f32,
    /// The names of the parts that cannot be seen, and of those that there was no room for.
    pub hidden: Vec<String>,
    pub crowded_out: Vec<String>,
}

/// The picture that labels go on.
#[derive(Clone, Copy)]
pub(super) struct Page {
    /// Where the figure is, and not where it started.
    pub camera: Camera,
    pub size: Pixel,
    /// Pixels at the top of each column that a caption or a legend takes.
    pub taken: [f32; 2],
}

impl Labels {
    /// Of the scene's muscles, or of its bones if it has none.
    pub fn new(model: &Model, scene: &Scene, figure: &Figure, page: Page) -> Labels {
        let (parts, [width, height]) = (named_parts(model, scene), page.size);
        let map = PartMap::new(scene, figure, page);
        let seen = map.parts();
        let texts = texts(&parts.iter().filter(|(part, _)| seen.contains(part)).copied().collect::<Vec<_>>());

        let free_height = height - page.taken[0].max(page.taken[1]);
        let to_fit = free_height / (LINE_SPACING * (texts.len().div_ceil(2) + 2) as f32);
        let widest = texts.values().map(|text| Lettering::plain(100.0).width(text) / 100.0).fold(1.0, f32::max);
        let text_size = to_fit.clamp(SMALLEST_TEXT * height, LARGEST_TEXT * height).min(WIDEST_COLUMN * width / widest);
        // A column holds its text, and a margin on each side.
        let column = (widest + 1.5) * text_size;

        let mut spots = map.spots(column + text_size..width - column - text_size);
        spots.retain(|spot| texts.contains_key(&spot.part));
        let is_seen = |part: Part| spots.iter().any(|spot| spot.part == part);
        let hidden = parts.iter().filter(|(part, _)| !is_seen(*part)).map(|(_, name)| (*name).to_owned()).collect();
        let spacing = LINE_SPACING * text_size;
        let room = 2 * (free_height / spacing - 1.5).max(0.0) as usize;
        let crowded_out = spots.iter().skip(room).map(|spot| texts[&spot.part].clone()).collect();
        spots.truncate(room);

        // The columns stand just clear of the figure, as far as the picture allows.
        let [left, right] = map.extent();
        let edges = [(left - text_size).max(column), (right + text_size).min(width - column)];
        let named = spots.iter().map(|spot| (texts[&spot.part].clone(), spot.at)).collect();
        let rows = page.taken.map(|taken| taken + spacing..height - spacing);
        Labels { labels: columns::arrange(named, edges, rows, spacing), text_size, hidden, crowded_out }
    }
}

fn named_parts<'a>(model: &'a Model, scene: &Scene) -> Vec<(Part, &'a str)> {
    let drawn: std::collections::HashSet<Part> = scene.shapes.iter().map(|shape| shape.part).collect();
    let muscles = model.muscles().map(|(id, name)| (Part::Muscle(id), name));
    let muscles: Vec<_> = muscles.filter(|(part, _)| drawn.contains(part)).collect();
    if muscles.is_empty() { model.bones().map(|(id, name)| (Part::Bone(id), name)).collect() } else { muscles }
}

/// `biceps_femoris_l` reads "biceps femoris", with "(left)" after it only if the right side is named too.
fn texts(parts: &[(Part, &str)]) -> HashMap<Part, String> {
    const SIDES: [(&str, &str); 2] = [("_l", " (left)"), ("_r", " (right)")];
    let has_both_sides = SIDES.iter().all(|(ending, _)| parts.iter().any(|(_, name)| name.ends_with(ending)));
    let text = |name: &str| {
        let sided = SIDES.iter().find_map(|&(ending, side)| Some((name.strip_suffix(ending)?, side)));
        let (stem, side) = sided.unwrap_or((name, ""));
        stem.replace(|letter: char| letter == '_' || letter.is_control(), " ") + if has_both_sides { side } else { "" }
    };
    parts.iter().map(|&(part, name)| (part, text(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Detail, Vec3};
    use crate::scene::{SceneOptions, Stage};
    use crate::secondary::World;
    use crate::viewer::camera::{Spot, Viewpoint};

    /// By the parameters at which the two lines meet.
    fn cross(a: &Label, b: &Label) -> bool {
        let [p, r, q, s] = [a.elbow, a.spot, b.elbow, b.spot].map(nalgebra::Vector2::from);
        let meeting = nalgebra::Matrix2::from_columns(&[r - p, q - s]).try_inverse().map(|inverse| inverse * (q - p));
        meeting.is_some_and(|shares| shares.iter().all(|share| (1e-4..0.9999).contains(share)))
    }

    #[test]
    fn on_a_whole_body_no_leaders_cross_and_a_ray_through_each_spot_meets_its_muscle() {
        let model = Model::from_toml(crate::spec::HUMANOID).unwrap();
        let (figure, mut state) = (Figure::new(&model, Detail::Coarse), model.state());
        let scene = Scene::new(model.pose(&mut state), None, SceneOptions::default());
        let particles = World::settled(&model.secondary, model.pose(&mut state).posed()).particles();
        let stage = Stage::for_viewer(&model, &[], &particles, Vec3::zeros());
        for viewpoint in [Viewpoint::Free, Viewpoint::Back, Viewpoint::Left] {
            let page =
                Page { camera: Camera::framing(&stage, viewpoint, 1.5), size: [1200.0, 800.0], taken: [0.0, 90.0] };
            let Labels { labels, text_size, hidden, .. } = Labels::new(&model, &scene, &figure, page);
            assert!(labels.len() > 40 && hidden.len() > 10, "{} and {}", labels.len(), hidden.len());
            for (index, label) in labels.iter().enumerate() {
                let spot = Spot::new(f64::from(label.spot[0]) / 600.0 - 1.0, 1.0 - f64::from(label.spot[1]) / 400.0);
                let hit = scene.pick(&figure, page.camera.eye().into(), page.camera.ray(spot, 1.5).into());
                let Some((Part::Muscle(id), _)) = hit else { panic!("{label:?} points at {hit:?}") };
                let name = label.text.replace(" (left)", "_l").replace(" (right)", "_r").replace(' ', "_");
                assert!(model.controls.muscle_label(id).name.starts_with(&name), "{label:?}");
                for other in &labels[..index] {
                    let shares_a_row = (other.elbow[1] - label.elbow[1]).abs() < text_size;
                    assert!(
                        !(cross(label, other) || shares_a_row && other.elbow[0] == label.elbow[0]),
                        "{label:?} {other:?}"
                    );
                }
            }
        }
    }
}
