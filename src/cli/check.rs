//! `sinew check`: what a rig can do.

use std::path::PathBuf;

use super::terminal::{self, count, table};
use crate::diagnostic::Error;
use crate::load::Project;
use crate::model::{Control, Model, MuscleId, ThingId, Unit};

/// Smaller movements, in radians and metres, would print as none.
const LEAST_TURN: f64 = 1e-3;
const LEAST_SLIDE: f64 = 5e-4;

pub(super) fn run(files: &[PathBuf]) -> Result<(), Error> {
    for project in Project::load_all(files)? {
        let (model, warnings) = (&project.model, project.warnings());
        terminal::report(&warnings);
        let sequences = project.sequences.iter().map(|sequence| {
            let ending = if sequence.is_looping() { "loops" } else { "holds" };
            vec![sequence.name.clone(), format!("{:.2} s", sequence.duration()), ending.to_owned()]
        });
        let summary = format!(
            "{}: {}, {}, {}; {}\n",
            model.source.name,
            count(model.bones.len(), "bone"),
            count(model.coordinates.len(), "coordinate"),
            count(model.muscles.len(), "muscle"),
            if warnings.is_empty() { "all is well".to_owned() } else { count(warnings.len(), "warning") },
        );
        let sequences = table(&["sequence", "duration", "at the end"], sequences);
        terminal::print(
            &[muscles(model), groups(model), coordinates(model), things(model), sequences, summary].concat(),
        )?;
    }
    Ok(())
}

fn key(control: &Control) -> String {
    control.key.map(String::from).unwrap_or_default()
}

fn describe(model: &Model, values: impl Iterator<Item = (usize, f64)>) -> Vec<String> {
    let is_seen = |&(index, value): &(usize, f64)| {
        let coordinate = &model.coordinates[index];
        (value - coordinate.rest).abs() > if coordinate.unit == Unit::Angle { LEAST_TURN } else { LEAST_SLIDE }
    };
    let coordinates = values.filter(is_seen).map(|(index, value)| (&model.coordinates[index], value));
    coordinates.map(|(coordinate, value)| format!("{} {}", coordinate.name, coordinate.unit.show(value))).collect()
}

fn muscles(model: &Model) -> String {
    let rows = model.muscles.iter().zip(&model.controls).map(|(muscle, control)| {
        let alone: Vec<_> =
            muscle.travel.offsets(muscle.rest_length, 1.0).map(|(pull, offset)| (pull.coordinate.0, offset)).collect();
        let mut moves =
            describe(model, alone.iter().map(|&(index, offset)| (index, model.coordinates[index].rest + offset)));
        let is_locked = |index: usize| model.coordinates[index].min == model.coordinates[index].max;
        let held = alone.iter().filter(|&&(index, offset)| offset == 0.0 && !is_locked(index));
        moves.extend(held.map(|&(index, _)| format!("{} held (no room to move)", model.coordinates[index].name)));
        vec![
            control.label.name.clone(),
            key(control),
            format!("{:.3} m", muscle.rest_length),
            format!("{:.3}", muscle.max_contraction),
            if moves.is_empty() { "nothing".to_owned() } else { moves.join(", ") },
        ]
    });
    table(&["muscle", "key", "length", "max_contraction", "alone, at full contraction"], rows)
}

fn groups(model: &Model) -> String {
    let mut state = model.state();
    let rows = model.controls[model.muscles.len()..].iter().map(|group| {
        state.relax();
        state.raise(&group.members, 1.0);
        model.settle_coordinates(&mut state);
        let moves = describe(model, state.coordinates.iter().copied().enumerate());
        vec![group.label.name.clone(), key(group), group.members.len().to_string(), moves.join(", ")]
    });
    table(&["group", "key", "muscles", "at full contraction"], rows)
}

fn coordinates(model: &Model) -> String {
    // On each side, the muscle that takes the coordinate farthest.
    let mut farthest: Vec<[Option<(f64, MuscleId)>; 2]> = vec![[None; 2]; model.coordinates.len()];
    for (index, muscle) in model.muscles.iter().enumerate() {
        for (pull, offset) in muscle.travel.offsets(muscle.rest_length, 1.0) {
            let best = &mut farthest[pull.coordinate.0][usize::from(pull.is_positive)];
            if best.is_none_or(|(other, _)| offset.abs() > other.abs()) {
                *best = Some((offset, MuscleId(index)));
            }
        }
    }
    let rows = model.coordinates.iter().zip(farthest).map(|(coordinate, sides)| {
        if let Some(leader) = &coordinate.follows {
            return vec![
                coordinate.name.clone(),
                format!("follows {}", model.coordinates[leader.coordinate.0].name),
                String::new(),
                String::new(),
            ];
        }
        if coordinate.min == coordinate.max {
            return vec![coordinate.name.clone(), "locked".to_owned(), String::new(), String::new()];
        }
        let [lowest, highest] = sides.map(|side| match side {
            Some((offset, muscle)) => {
                format!("{} by {}", coordinate.unit.show(coordinate.rest + offset), model.muscle_label(muscle).name)
            }
            None => "no muscle".to_owned(),
        });
        vec![coordinate.name.clone(), coordinate.show_range(), lowest, highest]
    });
    table(&["coordinate", "range", "lowest", "highest"], rows)
}

fn things(model: &Model) -> String {
    let things = &model.things;
    let rows = things.labels().map(|(id, label)| {
        let (kind, mass, facts) = match id {
            ThingId::Rope(index) => {
                let rope = &things.ropes[index];
                ("rope", rope.mass, format!("{} m in {}", rope.length, count(rope.links, "link")))
            }
            ThingId::Prop(index) => {
                ("prop", things.props[index].mass, format!("on {}", count(things.ties(id).count(), "rope")))
            }
            ThingId::Soft(index) => {
                let body = &things.soft_bodies[index];
                let pinned = body.nodes.iter().filter(|node| node.pin.is_some()).count();
                let facts = format!("{} nodes, {pinned} pinned; {} springs", body.nodes.len(), body.springs.len());
                ("soft body", body.node_mass * body.nodes.len() as f64, facts)
            }
        };
        vec![label.name.clone(), kind.to_owned(), format!("{mass:.3} kg"), facts]
    });
    table(&["thing", "kind", "mass", ""], rows)
}
