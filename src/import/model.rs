//! The steps from an OpenSim or a MuJoCo file to its spec.
//!
//! Each format's reader fills an [`Anatomy`], which becomes a spec. That is compiled once to survey what its muscles can
//! do, and then again with their shares, groups and keys.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::anatomy::{Anatomy, GROUND, Muscle, Step, Stop};
use super::layout::Layout;
use super::{Conversion, accept_proportional_muscles, bellies, controls, convert, hill, mjcf, opensim};
use crate::compile::{Parts, compile};
use crate::diagnostic::{Error, ErrorKind, Report, Source};
use crate::files::Files;
use crate::geometry::NO_LENGTH;
use crate::spec::skeleton::Skeleton;
use crate::spec::xml;

const MAX_PARTS: usize = 20_000;

/// Meshes are looked for in `geometry` first.
pub(super) fn import_model(path: &Path, geometry: Option<&Path>, files: &mut Files) -> Result<Conversion, Error> {
    let source = files.read_text(path)?;
    let mut anatomy = read_anatomy(&source, geometry, files)?;
    let layout = Layout::new(&mut anatomy)?;
    disable_idle_muscles(&mut anatomy, &layout);

    anatomy.warn_of_guessed_names();
    let mesh_files = find_meshes(&mut anatomy, path, files);
    let (mut spec, sources) = convert::to_spec(&anatomy, &layout, &mesh_files, &source)?;

    let survey = survey(&mut spec, &sources, files)?;
    controls::add_controls(&mut spec, &anatomy, &survey);
    hill::add_constants(&mut spec, &mut anatomy, &survey);
    bellies::add_bellies(&mut spec, &anatomy, &survey);
    let mut report = Report::with_sources(sources.clone());
    let mut parts = compile(&spec, files, &mut report);
    // Raised shares can take a path over a jump that the survey did not meet.
    if report.error_count() == 0 && accept_proportional_muscles(&mut spec, &parts) {
        report = Report::with_sources(sources.clone());
        parts = compile(&spec, files, &mut report);
    }
    let left_out_warning = anatomy.warning_of_what_is_left_out();
    anatomy.doubt_what_is_left_out();
    let Anatomy { mut warnings, doubts, credits, left_out, .. } = anatomy;
    warnings.extend(report.finish()?);
    parts.mechanics.warnings = doubts;
    Ok(Conversion { spec, parts, sources, warnings, credits, left_out, left_out_warning })
}

fn read_anatomy(source: &Arc<Source>, geometry: Option<&Path>, files: &mut Files) -> Result<Anatomy, Error> {
    let document = xml::parse(source)?;
    let mut folders: Vec<PathBuf> = geometry.into_iter().map(Path::to_owned).collect();
    let anatomy = match document.tag.as_str() {
        "OpenSimDocument" | "Model" => {
            folders.extend(["Geometry", "", "../Geometry"].map(|folder| files.beside(source, folder)));
            opensim::read(document, &folders, files)?
        }
        "mujoco" => mjcf::read(document, &folders, files)?,
        tag => {
            let message = format!("this XML holds a <{tag}>, and is neither an OpenSim nor a MuJoCo model");
            return Err(document.error(message, "name a file that starts with <OpenSimDocument> or <mujoco>").into());
        }
    };
    let model = &anatomy.bodies[GROUND].origin;
    if anatomy.bodies.len() == 1 {
        return Err(model.error("this model has no bodies", "check that it is the main file").into());
    }
    if anatomy.bodies.len().max(anatomy.coordinates.len()).max(anatomy.muscles.len()) > MAX_PARTS {
        let message = format!("this model is past the limit of {MAX_PARTS} bodies, coordinates or muscles");
        return Err(model.error(message, "split it").of_kind(ErrorKind::Limit).into());
    }
    Ok(anatomy)
}

/// Compiles the spec without its meshes, which would only take time. Errors that spare every muscle are left for
/// later, since the controls may mend them.
fn survey(spec: &mut Skeleton, sources: &[Arc<Source>], files: &mut Files) -> Result<Parts, Error> {
    let meshes: Vec<_> = spec.bones.iter_mut().map(|bone| bone.mesh.take()).collect();
    let mut report = Report::with_sources(sources.to_vec());
    let parts = compile(spec, files, &mut report);
    spec.bones.iter_mut().zip(meshes).for_each(|(bone, mesh)| bone.mesh = mesh);
    if parts.skeleton.bones.is_empty() || parts.muscles.paths.len() < spec.muscles.len() {
        Err(report.into_error())
    } else {
        Ok(parts)
    }
}

/// Disables each muscle that lies on one rigid body, and leaves out any that has no length.
fn disable_idle_muscles(anatomy: &mut Anatomy, layout: &Layout) {
    let moves = |steps: &[Step]| steps.iter().any(Step::moves);
    let mut rigid = vec![GROUND; anatomy.bodies.len()];
    for joint in layout.joints_in_order(anatomy) {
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

/// For each body's meshes, the path from the model's file to it. Those that are missing share one warning.
fn find_meshes(anatomy: &mut Anatomy, model_path: &Path, files: &Files) -> Vec<Vec<Option<String>>> {
    let mut missing = Vec::new();
    let mut found_paths = Vec::new();
    for body in &anatomy.bodies {
        let paths = body.meshes.iter().map(|mesh| {
            if mesh.is_hidden {
                return None;
            }
            let found = mesh.find(files);
            missing.extend(found.is_none().then(|| (mesh.origin.clone(), mesh.file.clone())));
            found.map(|path| files.relative_path(&path, model_path))
        });
        found_paths.push(paths.collect());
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
    found_paths
}
