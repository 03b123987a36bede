//! The facts about the selected muscle or bone, and live plots.

use kiss3d::egui::{RichText, ScrollArea, Slider, Ui};

use super::plots::{plot, plot_coordinate};
use super::rows::coordinate_row;
use super::theme::{MUSCLE, SELECTED, facts, faint, heading};
use super::{building, effort, what_if};
use crate::diagnostic::Label;
use crate::geometry::Vec3;
use crate::kinematics::{BoneId, CoordinateId, MuscleId};
use crate::scene::Part;
use crate::spec::text::number;
use crate::viewer::studio::Studio;

/// `towards_eye` is what a new hinge turns about.
pub(super) fn show(ui: &mut Ui, studio: &mut Studio, towards_eye: Vec3) {
    let clicked = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let revision = studio.revision;
        if studio.selected.is_none() {
            ui.add_space(8.0);
            ui.label(faint("Select a bone or a muscle, to name it and to set its joint."));
        }
        match studio.selected? {
            part @ Part::Muscle(id) => {
                title(ui, studio, studio.model().controls.muscle_label(id));
                if studio.editing.is_on {
                    building::name_field(ui, studio, part);
                } else if studio.physics.body.is_some() {
                    strength(ui, studio, id);
                } else {
                    what_if::buttons(ui, studio, id);
                    if studio.what_if().is_some() {
                        heading(ui, "Before the what-if");
                    }
                }
                // After an edit, the id may mean another part.
                (studio.revision == revision).then(|| muscle(ui, studio, id))?
            }
            Part::Bone(id) => {
                title(ui, studio, &studio.model().skeleton.bones[id.0].label);
                if studio.editing.is_on {
                    building::bone_settings(ui, studio, id, towards_eye);
                } else {
                    effort::of_bone(ui, studio, id);
                }
                (studio.revision == revision).then(|| bone(ui, studio, id))?
            }
            Part::Object(_) | Part::Skin(_) | Part::Scenery => None,
        }
    });
    studio.selected = clicked.inner.or(studio.selected);
}

fn title(ui: &mut Ui, studio: &Studio, label: &Label) {
    ui.add_space(6.0);
    ui.label(RichText::new(&label.name).size(16.0).color(SELECTED));
    let source = &studio.model().sources[label.span.file];
    ui.label(faint(format!(
        "{}:{}{}",
        source.name,
        source.line(label.span),
        if label.is_twin { ", mirrored" } else { "" }
    )));
    if let Some(description) = &label.description {
        ui.label(description);
    }
    ui.add_space(4.0);
}

/// Under dynamics, a slider that weakens the muscle.
fn strength(ui: &mut Ui, studio: &mut Studio, id: MuscleId) {
    let name = &studio.model().controls.muscle_label(id).name;
    let mut percent = 100.0 * studio.physics.strengths.get(name).copied().unwrap_or(1.0);
    ui.spacing_mut().slider_width = 110.0;
    let slider = Slider::new(&mut percent, 0.0..=100.0).integer().suffix("%").text("strength");
    if ui.add(slider).changed() {
        studio.set_strength(id, percent / 100.0);
    }
}

fn millimetres(metres: f64) -> String {
    format!("{:.1} mm", (metres * 1e4).round() / 10.0 + 0.0)
}

/// Returns a part that was clicked.
fn muscle(ui: &mut Ui, studio: &Studio, id: MuscleId) -> Option<Part> {
    let (model, pose) = (studio.model(), studio.pose());
    let (muscle, now) = (&model.contraction.travels[id.0], pose.muscle(id));
    effort::of_muscle(ui, studio, id);
    let rows = [
        ("Contraction", format!("{:.2}", now.contraction)),
        ("Length", millimetres(now.length)),
        ("At rest", millimetres(muscle.rest_length)),
        ("Can shorten by", format!("{:.1}%", 100.0 * muscle.max_contraction)),
        ("Strength", muscle.strength.to_string()),
        ("Maximum force", format!("{:.0} N", model.mechanics.muscles[id.0].max_force)),
    ];
    facts(ui, "facts", rows.map(|(name, value)| [name.to_owned(), value]));

    heading(ui, "Moves, alone and in full");
    let alone: Vec<_> = muscle.offsets(1.0).collect();
    let moves = alone.iter().map(|&(action, offset)| {
        let coordinate = &model.skeleton.coordinates[action.coordinate.0];
        [
            coordinate.name.clone(),
            if offset == 0.0 {
                "holds it".to_owned()
            } else {
                format!("to {}", coordinate.unit.show(coordinate.rest + offset))
            },
        ]
    });
    facts(ui, "moves", moves);

    heading(ui, "Moment arms");
    let arms = pose.moment_arms().into_iter().filter(|arm| arm.0 == id).map(|(_, coordinate, arm)| {
        let coordinate = &model.skeleton.coordinates[coordinate.0];
        [coordinate.name.clone(), coordinate.unit.show_moment_arm(arm)]
    });
    facts(ui, "arms", arms);

    plot(ui, studio, "Length, mm", MUSCLE, 1, |moment| Some(1e3 * moment.lengths[id.0]));
    let strongest = alone.iter().max_by(|a, b| a.0.leverage.total_cmp(&b.0.leverage));
    if let Some((action, _)) = strongest {
        plot_coordinate(ui, studio, action.coordinate);
    }
    None
}

fn bone(ui: &mut Ui, studio: &Studio, id: BoneId) -> Option<Part> {
    let (model, pose) = (studio.model(), studio.pose());
    let bone = &model.skeleton.bones[id.0];
    let joint = bone.joint.map(|joint| &model.skeleton.joints[joint.0]);
    let rows = [
        ("Length", millimetres((bone.end - bone.start).norm())),
        ("Mass", format!("{} kg", number(model.mechanics.masses[id.0].mass, 3))),
        ("Parent", bone.parent.map_or("none", |parent| &model.skeleton.bones[parent.0].label.name).to_owned()),
        (
            "Joint",
            joint.map_or("fixed".to_owned(), |joint| {
                format!("{}, {}", joint.name, format!("{:?}", joint.kind).to_lowercase())
            }),
        ),
    ];
    facts(ui, "facts", rows.map(|(name, value)| [name.to_owned(), value]));

    let coordinates = joint?.coordinates.clone();
    heading(ui, "Coordinates");
    for index in coordinates.clone() {
        coordinate_row(ui, &model.skeleton.coordinates[index], pose.state.kinematics.coordinates[index]);
    }
    let swing = |&index: &usize| {
        studio.history.moments.iter().map(|moment| moment.coordinates[index].abs()).fold(0.0, f64::max)
    };
    plot_coordinate(ui, studio, CoordinateId(coordinates.clone().max_by(|a, b| swing(a).total_cmp(&swing(b)))?));

    heading(ui, "Moved by");
    let moves_it = |id: &MuscleId| {
        model.contraction.travels[id.0].actions.iter().any(|action| coordinates.contains(&action.coordinate.0))
    };
    let mut clicked = None;
    for (id, name) in model.muscles().filter(|(id, _)| moves_it(id)) {
        if ui.link(name).clicked() {
            clicked = Some(Part::Muscle(id));
        }
    }
    clicked
}
