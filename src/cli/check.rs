//! `sinew check`: what a rig can do.

use std::path::PathBuf;

use super::terminal::{self, count, table};
use crate::compile::Fault;
use crate::contraction::Control;
use crate::diagnostic::Error;
use crate::kinematics::{CoordinateId, MuscleId, Unit};
use crate::model::Model;
use crate::secondary::ObjectId;
use crate::{ClipOptions, Files, Project};

/// Smaller movements, in radians and metres, would print as none.
const LEAST_TURN: f64 = 1e-3;
const LEAST_SLIDE: f64 = 5e-4;
/// Metres. A moment arm is large from here on, or from half of its muscle's largest.
const LARGE_ARM: f64 = 0.01;

pub(super) fn run(files: &[PathBuf], options: &ClipOptions) -> Result<(), Error> {
    Project::load_all_with(files, options, &mut Files::on_disk())?.iter().try_for_each(check)
}

fn check(project: &Project) -> Result<(), Error> {
    let (model, mut warnings) = (&project.model, project.warnings());
    let (imported, own): (Vec<_>, Vec<_>) = model.path_faults().into_iter().partition(|fault| fault.is_imported);
    let news = own.into_iter().filter(|fault| fault.kind != Fault::Jump || !has_warned_of_jump(model, &fault.muscle));
    warnings.extend(news.map(|fault| fault.warning));
    terminal::report(&warnings);

    let imported = imported.into_iter().map(|fault| vec![fault.muscle, fault.what, fault.pose]);
    let sections = [
        muscles(model),
        hidden_arms(model),
        groups(model),
        coordinates(model),
        objects(model),
        table(&["imported path", "at worst", "in the pose"], imported),
        matchings(project),
        sequences(project),
        summary(model, warnings.len()),
    ];
    terminal::print(&sections.concat())
}

/// Loading finds some jumps by itself.
fn has_warned_of_jump(model: &Model, muscle: &str) -> bool {
    let start = format!("the path of `{muscle}` jumps");
    model.warnings().iter().any(|known| known.message().starts_with(&start))
}

fn summary(model: &Model, warning_count: usize) -> String {
    format!(
        "{}: {}, {}, {}; {}\n",
        model.source().name,
        count(model.skeleton.bones.len(), "bone"),
        count(model.skeleton.coordinates.len(), "coordinate"),
        count(model.muscles().len(), "muscle"),
        if warning_count == 0 { "all is well".to_owned() } else { count(warning_count, "warning") },
    )
}

fn sequences(project: &Project) -> String {
    let rows = project.sequences.iter().map(|sequence| {
        let ending = if sequence.is_looping() { "loops" } else { "holds" };
        vec![sequence.name().to_owned(), format!("{:.2} s", sequence.duration()), ending.to_owned()]
    });
    table(&["sequence", "duration", "at the end"], rows)
}

/// Which bone each joint of a clip plays. The clips of one file share a table.
fn matchings(project: &Project) -> String {
    let mut sequences: Vec<_> = project.sequences.iter().collect();
    sequences.dedup_by_key(|sequence| sequence.matching.clone());
    let rows = |sequence: &&crate::Sequence| {
        let heading = format!("joint of {}", sequence.name());
        table(&[&heading, "plays the bone"], sequence.matching.iter().map(|pair| pair.to_vec()))
    };
    sequences.iter().map(rows).collect()
}

fn key(control: &Control) -> String {
    control.key.map(String::from).unwrap_or_default()
}

fn describe(model: &Model, values: impl Iterator<Item = (usize, f64)>) -> Vec<String> {
    let is_seen = |&(index, value): &(usize, f64)| {
        let coordinate = &model.skeleton.coordinates[index];
        (value - coordinate.rest).abs() > if coordinate.unit == Unit::Angle { LEAST_TURN } else { LEAST_SLIDE }
    };
    let coordinates = values.filter(is_seen).map(|(index, value)| (&model.skeleton.coordinates[index], value));
    coordinates.map(|(coordinate, value)| format!("{} {}", coordinate.name, coordinate.unit.show(value))).collect()
}

fn muscles(model: &Model) -> String {
    let rows = model.contraction.travels.iter().zip(model.controls.muscles()).map(|(travel, control)| {
        let alone: Vec<_> = travel.offsets(1.0).map(|(action, offset)| (action.coordinate.0, offset)).collect();
        let mut moves = describe(
            model,
            alone.iter().map(|&(index, offset)| (index, model.skeleton.coordinates[index].rest + offset)),
        );
        let is_locked = |index: usize| model.skeleton.coordinates[index].min == model.skeleton.coordinates[index].max;
        let held = alone.iter().filter(|&&(index, offset)| offset == 0.0 && !is_locked(index));
        moves.extend(
            held.map(|&(index, _)| format!("{} held (no room to move)", model.skeleton.coordinates[index].name)),
        );
        vec![
            control.label.name.clone(),
            key(control),
            format!("{:.3} m", travel.rest_length),
            format!("{:.3}", travel.max_contraction),
            if moves.is_empty() { "nothing".to_owned() } else { moves.join(", ") },
        ]
    });
    table(&["muscle", "key", "length", "max_contraction", "alone, at full contraction"], rows)
}

/// Where `moves` keeps a muscle off a coordinate that it pulls on hard. Moving its tendon then changes nothing there.
fn hidden_arms(model: &Model) -> String {
    let mut state = model.state();
    let mut arms = model.pose(&mut state).moment_arms();
    let is_free_angle = |id: CoordinateId| {
        let coordinate = &model.skeleton.coordinates[id.0];
        coordinate.unit == Unit::Angle && !coordinate.is_locked() && !model.skeleton.is_unactuated(id)
    };
    arms.retain(|&(muscle, coordinate, _)| {
        model.contraction.travels[muscle.0].is_narrowed && is_free_angle(coordinate)
    });
    let rows = arms.chunk_by(|a, b| a.0 == b.0).filter_map(|own| {
        let (muscle, largest) = (own[0].0, own.iter().map(|(.., arm)| arm.abs()).fold(0.0, f64::max));
        let moves = |id| model.contraction.travels[muscle.0].actions.iter().any(|action| action.coordinate == id);
        let is_large = |arm: f64| arm.abs() >= LARGE_ARM.min(0.5 * largest).max(1e-5);
        let hidden = own.iter().filter(|&&(_, id, arm)| !moves(id) && is_large(arm));
        let named = hidden.map(|(_, id, arm)| format!("{} {:.0} mm", model.skeleton.coordinates[id.0].name, 1e3 * arm));
        let named = named.collect::<Vec<_>>().join(", ");
        (!named.is_empty()).then(|| vec![model.controls.muscle_label(muscle).name.clone(), named])
    });
    table(&["muscle", "moment arms at rest that its `moves` hides"], rows)
}

fn groups(model: &Model) -> String {
    let mut state = model.state();
    let rows = model.controls.groups().iter().map(|group| {
        state.relax();
        state.inputs.raise(&group.members, 1.0);
        model.update_coordinates(&mut state);
        let moves = describe(model, state.kinematics.coordinates.iter().copied().enumerate());
        vec![group.label.name.clone(), key(group), group.members.len().to_string(), moves.join(", ")]
    });
    table(&["group", "key", "muscles", "at full contraction"], rows)
}

fn coordinates(model: &Model) -> String {
    // On each side, the muscle that takes the coordinate farthest.
    let mut farthest: Vec<[Option<(f64, MuscleId)>; 2]> = vec![[None; 2]; model.skeleton.coordinates.len()];
    for (index, travel) in model.contraction.travels.iter().enumerate() {
        for (action, offset) in travel.offsets(1.0) {
            let best = &mut farthest[action.coordinate.0][action.side()];
            if best.is_none_or(|(other, _)| offset.abs() > other.abs()) {
                *best = Some((offset, MuscleId(index)));
            }
        }
    }
    let rows = model.skeleton.coordinates.iter().zip(farthest).map(|(coordinate, sides)| {
        if let Some(leader) = &coordinate.follows {
            return vec![
                coordinate.name.clone(),
                format!("follows {}", model.skeleton.coordinates[leader.coordinate.0].name),
                String::new(),
                String::new(),
            ];
        }
        if coordinate.min == coordinate.max {
            return vec![coordinate.name.clone(), "locked".to_owned(), String::new(), String::new()];
        }
        let [lowest, highest] = sides.map(|side| match side {
            Some((offset, muscle)) => {
                format!(
                    "{} by {}",
                    coordinate.unit.show(coordinate.rest + offset),
                    model.controls.muscle_label(muscle).name
                )
            }
            None => "no muscle".to_owned(),
        });
        vec![coordinate.name.clone(), coordinate.show_range(), lowest, highest]
    });
    table(&["coordinate", "range", "lowest", "highest"], rows)
}

fn objects(model: &Model) -> String {
    let secondary = &model.secondary;
    let rows = secondary.labels().map(|(id, label)| {
        let (kind, mass, facts) = match id {
            ObjectId::Rope(index) => {
                let rope = &secondary.ropes[index];
                ("rope", rope.mass, format!("{} m in {}", rope.length, count(rope.links, "link")))
            }
            ObjectId::Prop(index) => {
                ("prop", secondary.props[index].mass, format!("on {}", count(secondary.ties(id).count(), "rope")))
            }
            ObjectId::SoftBody(index) => {
                let body = &secondary.soft_bodies[index];
                let pinned = body.nodes.iter().filter(|node| node.pin.is_some()).count();
                let facts = format!("{} nodes, {pinned} pinned; {} springs", body.nodes.len(), body.springs.len());
                ("soft body", body.node_mass * body.nodes.len() as f64, facts)
            }
        };
        vec![label.name.clone(), kind.to_owned(), format!("{mass:.3} kg"), facts]
    });
    table(&["thing", "kind", "mass", ""], rows)
}
