//! Converts OpenSim and MuJoCo models to skeleton files.
//!
//! Each reader fills an [`Anatomy`]. It is written as TOML and compiled once to survey what its muscles can
//! do, and then again with their shares, groups and keys. So a model that is opened directly is the same
//! as its converted file.

mod anatomy;
mod bones;
mod controls;
mod layout;
mod mjcf;
mod opensim;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::compile::{build, compile};
use crate::diagnostic::{Diagnostic, Error, Source};
use crate::geometry::NO_LENGTH;
use crate::model::{Model, Rule};
use crate::spec::skeleton::Skeleton;
use crate::spec::text::{comment, relative_path};
use crate::spec::{Document, Parsed, mesh, xml};
use anatomy::{Anatomy, GROUND, Muscle, Step, Stop};
use layout::Layout;
use writer::Text;

const MAX_PARTS: usize = 20_000;

pub(crate) struct Import {
    pub toml: String,
    /// Its warnings point into the original files.
    pub model: Model,
    /// Names, by kind, of what has no bearing on the geometry.
    pub left_out: BTreeMap<String, Vec<String>>,
}

pub(crate) fn is_model(path: &Path) -> bool {
    matches!(mesh::extension(path).as_str(), "osim" | "xml" | "mjcf")
}

/// Meshes are looked for in `geometry` first, and their paths written relative to the file `output`.
/// `touched` gains each other file that is read.
pub(crate) fn import(
    path: &Path,
    output: &Path,
    geometry: Option<&Path>,
    touched: &mut Vec<PathBuf>,
) -> Result<Import, Error> {
    let source = Source::read_any_text(path)?;
    let document = xml::parse(&source)?;
    let mut folders: Vec<PathBuf> = geometry.into_iter().map(Path::to_owned).collect();
    let mut anatomy = match document.tag.as_str() {
        "OpenSimDocument" | "Model" => {
            folders.extend(["Geometry", "", "../Geometry"].map(|folder| source.beside(folder)));
            opensim::read(&document, &folders)?
        }
        "mujoco" => mjcf::read(document, &folders, touched)?,
        tag => {
            let message = format!("this XML holds a <{tag}>, and is neither an OpenSim nor a MuJoCo model");
            return Err(document.error(message, "name a file that starts with <OpenSimDocument> or <mujoco>").into());
        }
    };
    if anatomy.bodies.len() == 1 {
        return Err(anatomy.bodies[GROUND]
            .origin
            .error("this model has no bodies", "check that it is the main file")
            .into());
    }
    if anatomy.bodies.len().max(anatomy.coordinates.len()).max(anatomy.muscles.len()) > MAX_PARTS {
        let message = format!("this model is past the limit of {MAX_PARTS} bodies, coordinates or muscles");
        return Err(anatomy.bodies[GROUND].origin.error(message, "split it").into());
    }
    let layout = Layout::new(&mut anatomy)?;
    settle_idle_muscles(&mut anatomy, &layout);
    let mesh_files = find_meshes(&mut anatomy, output);
    let header = comment(&format!(
        "Converted from {} by `sinew import`. Metres and degrees, in the world frame of the rest pose.\n\n{}",
        path.file_name().unwrap_or_default().display(),
        anatomy.credits
    ));

    let plain = writer::write("", &anatomy, &layout, &[], None);
    let (survey, report) = build(parse(&plain, output)?, &mut Vec::new());
    if survey.muscles.len() < anatomy.muscles.len() {
        return Err(report.into_error().map(|each| traced(each, &plain)));
    }
    let mut controls = controls::plan(&anatomy, &survey);
    let mut text = writer::write(&header, &anatomy, &layout, &mesh_files, Some(&controls));
    let mut model = compile(parse(&text, output)?, touched).map_err(|error| error.map(|each| traced(each, &text)))?;
    // Raised shares can take a path over a jump that the survey did not meet.
    let mut has_changed = false;
    for (habits, muscle) in controls.muscles.iter_mut().zip(&model.muscles) {
        let is_proportional = muscle.travel.legs.iter().any(|leg| matches!(leg.rule, Rule::Proportional(_)));
        has_changed |= is_proportional && !std::mem::replace(&mut habits.is_proportional, is_proportional);
    }
    if has_changed {
        text = writer::write(&header, &anatomy, &layout, &mesh_files, Some(&controls));
        model =
            compile(parse(&text, output)?, &mut Vec::new()).map_err(|error| error.map(|each| traced(each, &text)))?;
    }
    anatomy.warnings.extend(model.warnings.drain(..).map(|each| traced(each, &text)));
    model.warnings = anatomy.warnings;
    Ok(Import { toml: text.toml, model, left_out: anatomy.left_out })
}

fn parse(text: &Text, output: &Path) -> Result<Parsed<Skeleton>, Error> {
    let parsed =
        Document::parse(Source::new(output.display().to_string(), &text.toml)).and_then(Document::into_skeleton);
    parsed.map_err(|error| error.map(|each| traced(each, text)))
}

/// Points a finding about the converted text at the element that it came from.
fn traced(diagnostic: Diagnostic, text: &Text) -> Diagnostic {
    match diagnostic.span().and_then(|span| text.origin(span)) {
        Some(origin) => diagnostic.at(&origin.source, origin.span),
        None => diagnostic,
    }
}

/// Disables each muscle that lies on one rigid body, and leaves out any that has no length.
fn settle_idle_muscles(anatomy: &mut Anatomy, layout: &Layout) {
    let moves = |steps: &[Step]| steps.iter().any(|step| !matches!(step, Step::Fixed(_)));
    let mut rigid = vec![GROUND; anatomy.bodies.len()];
    for joint in layout.order.iter().filter_map(|&body| Some(&anatomy.joints[layout.joints[body]?])) {
        rigid[joint.child] = if moves(&joint.steps) { joint.child } else { rigid[joint.parent] };
    }
    for muscle in std::mem::take(&mut anatomy.muscles) {
        let (mut carriers, mut places) = (Vec::new(), Vec::new());
        for stop in &muscle.stops {
            match stop {
                Stop::Point(site) => {
                    carriers.push(Some(rigid[site.body]).filter(|_| !moves(&site.steps)));
                    places.push(layout.after(site.body, &site.steps).translation.vector);
                }
                Stop::Wrap { surface, .. } => carriers.push(Some(rigid[anatomy.surfaces[*surface].body])),
            }
        }
        if places.iter().all(|place| (place - places[0]).norm() < 10.0 * NO_LENGTH) {
            let message = format!("the muscle `{}` is left out: it has no length", muscle.origin.name);
            anatomy.warn(&muscle.origin, message, "move its points apart");
            continue;
        }
        let crosses_a_joint = carriers.iter().any(|carrier| carrier.is_none() || *carrier != carriers[0]);
        anatomy.muscles.push(Muscle { is_enabled: muscle.is_enabled && crosses_a_joint, ..muscle });
    }
}

/// For each body's meshes, the path from `output` to it. Those that are missing share one warning.
fn find_meshes(anatomy: &mut Anatomy, output: &Path) -> Vec<Vec<Option<String>>> {
    let mut missing = Vec::new();
    let mut files = Vec::new();
    for body in &anatomy.bodies {
        let paths = body.meshes.iter().map(|mesh| {
            let named = PathBuf::from(mesh.file.replace('\\', "/"));
            let names = [named.as_path(), Path::new(named.file_name().unwrap_or_default())];
            let found = names
                .iter()
                .flat_map(|name| mesh.folders.iter().map(move |folder| folder.join(name)))
                .find(|path| path.is_file());
            missing.extend(found.is_none().then(|| (mesh.origin.clone(), mesh.file.clone())));
            found.map(|path| relative_path(&path, output))
        });
        files.push(paths.collect());
    }
    if let Some((origin, _)) = missing.first() {
        let names: Vec<&str> = missing.iter().map(|(_, file)| file.as_str()).collect();
        let message =
            format!("cannot find the mesh of each of these, so its bone is drawn plain: {}", names.join(", "));
        anatomy.warn(
            origin,
            message,
            "put them in a folder named Geometry beside the model, or give `sinew import` their folder with --geometry",
        );
    }
    files
}
