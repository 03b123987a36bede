//! Reads an OpenSim model. Up to format 30000 a body holds its joint, and elements name bodies. From
//! 40000 on, joints stand apart, and sockets hold paths to frames.

mod document;
mod external_loads;
mod forces;
mod frames;
mod functions;
mod joints;
mod muscles;
mod properties;

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use super::anatomy::Anatomy;
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::geometry::{Frame, Rotation, Vec3};
use crate::spec::path::WrapRule;
use crate::spec::xml::Element;
pub(crate) use external_loads::{ExternalForce, read_external_loads};
use properties::Properties;

const GRAVITY: [f64; 3] = [0.0, -9.80665, 0.0];

/// Elements that hold a model's parts. What they hold and nothing reads is listed as left out.
const HOLDERS: [&str; 11] = [
    "BodySet",
    "JointSet",
    "ForceSet",
    "ActuatorSet",
    "ConstraintSet",
    "MarkerSet",
    "ContactGeometrySet",
    "ControllerSet",
    "ProbeSet",
    "ComponentSet",
    "components",
];

struct Reader<'a> {
    /// Of the file's format, such as 40000.
    version: u32,
    anatomy: Anatomy,
    parts: &'a [Part<'a>],
    /// The parts that are frames, by their full paths and by their bare names.
    frames: HashMap<&'a str, usize>,
    /// Of each part that is a body or the ground.
    bodies: HashMap<usize, usize>,
    coordinates: HashMap<String, usize>,
    /// `None` for one that is switched off or not understood.
    surfaces: HashMap<String, Option<usize>>,
}

struct Part<'a> {
    element: &'a Element,
    /// Such as `/jointset/knee/femur_offset`.
    path: String,
    /// The part that holds it.
    owner: Option<usize>,
}

/// From OpenSim's axes, in which figures face +X, to ours.
pub(crate) fn opensim_upright() -> Rotation {
    Rotation::new(Vec3::y() * -FRAC_PI_2)
}

/// `folders` are where its meshes may be.
pub(super) fn read(mut root: Element, folders: &[PathBuf], files: &mut Files) -> Result<Anatomy, Diagnostic> {
    let version = root.attribute("Version").and_then(|version| version.parse().ok()).unwrap_or(0);
    if root.tag != "Model" {
        let place = root.children.iter().position(|child| child.tag == "Model");
        let help = if root.child("ExternalLoads").is_some() { "give it after --forces" } else { "name the .osim file" };
        let place = place.ok_or_else(|| root.error("this OpenSim file holds no <Model>", help))?;
        root = root.children.swap_remove(place);
    }
    document::complete(&mut root, files)?;
    let model = &root;
    if let Some(engine) = model.child("DynamicsEngine").filter(|_| model.child("BodySet").is_none()) {
        return Err(engine.error("this model is from before OpenSim 2", "open it in OpenSim, and save it again"));
    }
    let credits = ["credits", "publications"].into_iter().filter_map(|tag| model.word(tag));
    let anatomy = Anatomy {
        credits: credits.filter(|text| *text != "Unassigned").collect::<Vec<_>>().join("\n\n"),
        upright: opensim_upright(),
        gravity: model.values("gravity").ok().flatten().unwrap_or(GRAVITY).into(),
        rule: WrapRule::OpenSim,
        ..Anatomy::default()
    };
    let parts = parts(model)?;
    let mut reader = Reader {
        version,
        anatomy,
        parts: &parts,
        frames: HashMap::new(),
        bodies: HashMap::new(),
        coordinates: HashMap::new(),
        surfaces: HashMap::new(),
    };
    reader.add_bodies(model)?;
    reader.add_attachments(folders)?;
    reader.add_joints()?;
    for part in &parts {
        match part.element.tag.as_str() {
            "CoordinateCouplerConstraint" => reader.add_coupler(part.element)?,
            tag if frames::is_frame(part.element) || joints::is_joint(tag) || tag == "Mesh" => {}
            _ if muscles::is_muscle(part.element) => reader.add_muscle(part)?,
            tag => reader.anatomy.leave_out(tag, part.element.name()),
        }
    }
    reader.add_groups(model);
    Ok(reader.anatomy)
}

/// Every part, with owners before what they hold.
fn parts(model: &Element) -> Result<Vec<Part<'_>>, Diagnostic> {
    /// Each part holds its whole path.
    const LONGEST_PATH: usize = 1000;
    let mut parts: Vec<Part<'_>> = Vec::new();
    for owner in std::iter::once(None).chain((0..).map(Some)) {
        let (element, path) = match owner.map(|index: usize| parts.get(index)) {
            None => (model, String::new()),
            Some(Some(part)) => (part.element, part.path.clone()),
            Some(None) => break,
        };
        for holder in &element.children {
            let (held, folder) = match holder.tag.as_str() {
                "Ground" => (std::slice::from_ref(holder), String::new()),
                "components" | "ground" | "frames" | "attached_geometry" | "Joint" => {
                    (&holder.children[..], String::new())
                }
                tag if HOLDERS.contains(&tag) => (holder.objects(), format!("/{}", tag.to_lowercase())),
                _ => continue,
            };
            for element in held {
                if path.len() + element.name().len() > LONGEST_PATH {
                    let message = format!("this part's path is past the limit of {LONGEST_PATH} letters");
                    return Err(element.past_limit(message, "shorten its name, or those of the parts that hold it"));
                }
                parts.push(Part { element, path: format!("{path}{folder}/{}", element.name()), owner });
            }
        }
    }
    Ok(parts)
}

impl Reader<'_> {
    /// The coordinate that `element` names, by a path or a bare name.
    fn coordinate(&self, element: &Element, path: &str) -> Result<usize, Diagnostic> {
        let name = last_name(path);
        self.coordinates.get(name).copied().ok_or_else(|| {
            let known = self.anatomy.coordinates.iter().map(|each| each.origin.name.as_str());
            element.unknown_name("coordinate", name, known)
        })
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The angles are about X, the new Y and the new Z.
fn offset(translation: Vec3, angles: Vec3) -> Frame {
    let turn = |axis: usize| Rotation::new(Vec3::ith(axis, angles[axis]));
    Frame::from_parts(translation.into(), turn(0) * turn(1) * turn(2))
}
