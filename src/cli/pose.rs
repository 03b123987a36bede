//! `sinew pose`.

use serde_json::{Map, Value, json};

use super::arguments::Input;
use super::dynamics::{Physics, simulate};
use super::loads::ground_to_json;
use super::posing::Posing;
use super::terminal::{self, table};
use crate::sequence::Script;
use crate::simulation::{Timeline, check_time};
use crate::{Dynamics, Error, LoadOptions, Model, Particles, Pose, Simulation};

pub(super) fn run(input: &Input, posing: &Posing, physics: &Physics, as_json: bool) -> Result<(), Error> {
    let (project, ..) = super::load(input, &Default::default(), None)?;
    let model = &project.model;

    check_time(model, posing.time)?;
    let sequence = super::first_sequence(&project);
    if let Some(options) = physics.options(sequence, &LoadOptions::new())? {
        let (body, recorded) = simulate(model, sequence, posing, &options, posing.time)?;
        let particles = Simulation::new(model, Some(&recorded)).at(posing.time)?;
        let mut state = body.pose(model).state.clone();
        let pose = if input.in_place {
            recorded.apply(posing.time, &mut state);
            model.pose(&mut state)
        } else {
            body.pose(model)
        };
        return terminal::print(&match as_json {
            true => format!("{:#}\n", with_dynamics(to_json(pose, &particles), &body, model)),
            false => to_tables(pose, &particles) + &effort_table(&body, model),
        });
    }
    let fill = posing.prepare(model, sequence)?;
    let particles = Timeline::default().particles(&Script { model, sequence, posing: &fill }, posing.time);
    let mut state = model.state();
    fill(posing.time, &mut state);
    let pose = model.pose(&mut state);
    terminal::print(&if as_json { format!("{:#}\n", to_json(pose, &particles)) } else { to_tables(pose, &particles) })
}

fn with_dynamics(mut fields: Value, body: &Dynamics, model: &Model) -> Value {
    let (loads, report) = (body.loads(), body.report());
    for (id, name) in model.muscles() {
        fields["muscles"][name]["activation"] = loads.activation(id).into();
        fields["muscles"][name]["force"] = loads.force(id).into();
    }
    let joints =
        model.coordinates().filter(|(id, _)| loads.coordinates().contains(id) && !model.skeleton.is_unactuated(*id));
    let at_limit: Vec<_> = report.muscles_at_limit.iter().map(|&id| &model.controls.muscle_label(id).name).collect();
    fields["dynamics"] = json!({
        "mode": body.mode().name(), "center_of_mass": loads.center_of_mass(), "velocity": body.velocity(),
        "ground": ground_to_json(model, loads),
        "reserves": joints.map(|(id, name)| (name, loads.reserve(id))).collect::<Value>(),
        "rms_error": report.rms_error, "mean_assist": report.mean_assist, "peak_assist": report.peak_assist,
        "fell_at": report.fell_at, "muscles_at_limit": at_limit,
    });
    fields
}

fn effort_table(body: &Dynamics, model: &Model) -> String {
    let loads = body.loads();
    let row = |(id, name): (_, &str)| {
        vec![name.to_owned(), format!("{:.3}", loads.activation(id)), format!("{:.1} N", loads.force(id))]
    };
    table(&["muscle", "activation", "force"], model.muscles().map(row))
}

fn to_json(pose: Pose<'_>, particles: &Particles) -> Value {
    let model = pose.model;
    let mut arms = vec![Map::new(); model.muscles().len()];
    for (muscle, coordinate, arm) in pose.moment_arms() {
        arms[muscle.0].insert(model.skeleton.coordinates[coordinate.0].name.clone(), arm.into());
    }
    let muscles = model.muscles().zip(arms).map(|((id, name), arms)| {
        let (muscle, path) = (pose.muscle(id), pose.path(id));
        let mut fields = json!({
            "contraction": muscle.contraction, "length": muscle.length, "path": path,
            "belly": pose.belly(id), "moment_arms": arms,
        });
        let branches = pose.branches(id);
        if branches.len() > 1 {
            fields["branches"] = json!(branches);
        }
        (name, fields)
    });
    json!({
        "coordinates": model.coordinates().map(|(id, name)| (name, pose.coordinate(id))).collect::<Value>(),
        "bones": model.bones().map(|(id, name)| (name, json!(pose.bone(id)))).collect::<Value>(),
        "muscles": muscles.collect::<Value>(),
        "particles": model.objects().map(|(id, name)| (name, json!(particles.points(id)))).collect::<Value>(),
    })
}

fn to_tables(pose: Pose<'_>, particles: &Particles) -> String {
    let model = pose.model;
    let coordinates =
        model.skeleton.coordinates.iter().zip(&pose.state.kinematics.coordinates).map(|(coordinate, &value)| {
            vec![coordinate.name.clone(), coordinate.unit.show(value), coordinate.show_range()]
        });
    let point = |at: [f64; 3]| at.map(|metres| format!(" {:6.3}", (metres * 1e3).round() / 1e3 + 0.0)).concat();
    let bones =
        model.bones().map(|(id, name)| vec![name.to_owned(), point(pose.bone(id).start), point(pose.bone(id).end)]);
    let muscles = model.muscles().map(|(id, name)| {
        let (muscle, belly) = (pose.muscle(id), pose.belly(id));
        let lengths = [muscle.length, belly.length, belly.radius].map(|metres| format!("{metres:.4} m"));
        [name.to_owned(), format!("{:.3}", muscle.contraction)].into_iter().chain(lengths).collect()
    });
    let objects = model.objects().map(|(id, name)| {
        let points = particles.points(id);
        vec![name.to_owned(), points.len().to_string(), point(points[0]), point(points[points.len() - 1])]
    });
    [
        table(&["coordinate", "value", "range"], coordinates),
        table(&["bone", "start (m)", "end (m)"], bones),
        table(&["muscle", "contraction", "length", "belly length", "belly radius"], muscles),
        table(&["thing", "particles", "first (m)", "last (m)"], objects),
    ]
    .concat()
}
