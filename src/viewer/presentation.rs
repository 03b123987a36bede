//! The choices that make a picture a slide: which muscles, their labels, and the background.

use crate::kinematics::MuscleId;
use crate::loads::Loads;
use crate::model::{Model, Pose};
use crate::scene::{Part, Scene, SceneOptions, Show, Skin};
use crate::secondary::Particles;
use crate::spec::Color;
use crate::what_if::WhatIf;

const CUT_MUSCLE: Color = Color([0.5, 0.52, 0.55]);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Presentation {
    /// The muscles and groups that are shown. With none, all are.
    pub only: Vec<String>,
    pub has_labels: bool,
    pub background: Background,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Background {
    /// Dark, with a lit floor.
    #[default]
    Studio,
    /// With nothing on it but the figure's shadow.
    Color(Color),
    Transparent,
}

/// All that a scene is made from, besides its pose.
#[derive(Clone, Copy)]
pub(super) struct Dressing<'a> {
    pub options: SceneOptions,
    pub show: Show,
    pub skin: Option<&'a Skin>,
    pub only: &'a [MuscleId],
}

impl Presentation {
    /// Of a view's width, what the figure may take. Labels need the rest.
    pub fn figure_share(&self) -> f64 {
        if self.has_labels { 0.5 } else { 1.0 }
    }

    /// Those of `only`. A name that a reload has taken away counts for nothing.
    pub fn muscles(&self, model: &Model) -> Vec<MuscleId> {
        let known = |name: &&String| model.controls.find_all(std::slice::from_ref(name)).is_ok();
        model.controls.find_all(&self.only.iter().filter(known).cloned().collect::<Vec<_>>()).unwrap_or_default()
    }
}

impl Background {
    /// Whether dark writing reads better on it. A transparent picture usually ends up on a white page.
    pub fn is_light(self) -> bool {
        match self {
            Background::Studio => false,
            Background::Color(Color([red, green, blue])) => 0.3 * red + 0.59 * green + 0.11 * blue > 0.5,
            Background::Transparent => true,
        }
    }

    /// For labels and captions.
    pub fn ink(self) -> Color {
        if self.is_light() { Color([0.1, 0.11, 0.14]) } else { Color([0.92, 0.93, 0.95]) }
    }

    /// Behind that ink, where it would be lost on the figure.
    pub fn paper(self) -> Color {
        match self {
            Background::Studio => Color([0.14, 0.155, 0.19]),
            Background::Color(color) => color,
            Background::Transparent => Color([1.0; 3]),
        }
    }
}

impl Dressing<'_> {
    pub fn scene(self, pose: Pose<'_>, particles: Option<&Particles>, loads: Option<&Loads>) -> Scene {
        let mut scene = Scene::new(pose, particles.filter(|_| self.only.is_empty()), self.show.limit(self.options));
        loads.into_iter().for_each(|loads| scene.show_loads(pose, loads));
        self.skin.into_iter().for_each(|skin| scene.show_skin(skin, self.show, pose, loads));
        scene.keep_muscles(|id| self.only.is_empty() || self.only.contains(&id));
        scene
    }

    /// Of a what-if's last pose. A muscle that is cut is grey.
    pub fn changed_scene(self, what_if: &WhatIf, shows_effort: bool) -> Scene {
        let mut scene = self.scene(what_if.pose(), None, what_if.loads().filter(|_| shows_effort));
        let is_cut = |part: Part| matches!(part, Part::Muscle(id) if what_if.shares[id.0] == 0.0);
        scene.shapes.iter_mut().filter(|shape| is_cut(shape.part)).for_each(|shape| shape.color = CUT_MUSCLE);
        scene
    }
}
