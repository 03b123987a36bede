//! Reads a MuJoCo model.

mod actuators;
mod bodies;
mod includes;
mod masses;
mod meshes;
mod settings;
mod tendons;

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;
use std::path::PathBuf;

use super::anatomy::Anatomy;
use crate::diagnostic::{Diagnostic, Error};
use crate::files::Files;
use crate::geometry::{Frame, Point, Rotation, Vec3};
use crate::spec::path::WrapRule;
use crate::spec::xml::Element;
use settings::{Settings, Styled};

/// Sections that are read, or that only say how MuJoCo should simulate and draw.
const ACCOUNTED_FOR: [&str; 11] = [
    "compiler",
    "default",
    "asset",
    "worldbody",
    "tendon",
    "actuator",
    "equality",
    "option",
    "size",
    "visual",
    "statistic",
];

struct Reader<'a> {
    anatomy: Anatomy,
    settings: &'a Settings<'a>,
    /// Where meshes may be, before the folders that the model names.
    folders: &'a [PathBuf],
    files: &'a mut Files,
    meshes: HashMap<&'a str, &'a Element>,
    /// Each on its body.
    sites: HashMap<&'a str, (usize, Point)>,
    geoms: HashMap<&'a str, (Styled<'a>, usize, Frame)>,
    coordinates: HashMap<&'a str, usize>,
    /// By body.
    masses: HashMap<usize, masses::BodyMass<'a>>,
    /// The geoms that tendons have wrapped so far.
    surfaces: HashMap<&'a str, usize>,
}

pub(super) fn read(mut model: Element, folders: &[PathBuf], files: &mut Files) -> Result<Anatomy, Error> {
    includes::expand(&mut model, files)?;
    let settings = Settings::read(&model)?;
    let anatomy = Anatomy {
        credits: credits(&model),
        // MuJoCo has Z up.
        upright: Rotation::new(Vec3::x() * -FRAC_PI_2),
        may_face_anywhere: true,
        gravity: gravity(&model)?,
        rule: WrapRule::MuJoCo,
        ..Anatomy::default()
    };
    let meshes = held(&model, "asset").filter(|asset| asset.tag == "mesh").map(|mesh| {
        let file = mesh.attribute("file").unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
        (mesh.attribute("name").unwrap_or(file.rsplit_once('.').map_or(file, |(stem, _)| stem)), mesh)
    });
    let mut reader = Reader {
        anatomy,
        settings: &settings,
        folders,
        files,
        meshes: meshes.collect(),
        sites: HashMap::new(),
        geoms: HashMap::new(),
        coordinates: HashMap::new(),
        masses: HashMap::new(),
        surfaces: HashMap::new(),
    };
    reader.add_bodies(&model)?;
    reader.finish_masses(&model)?;
    let equalities = held(&model, "equality").try_for_each(|equality| reader.add_equality(equality));
    if let Err(error) = equalities.and_then(|()| reader.add_muscles(&model)) {
        // What was left out may have held the name that is missing.
        Error::gather([error].into_iter().chain(reader.anatomy.warnings.drain(..)).map(Into::into).collect())?;
    }
    for section in model.children.iter().filter(|section| !ACCOUNTED_FOR.contains(&section.tag.as_str())) {
        for child in &section.children {
            reader.anatomy.leave_out(&format!("{} entry", section.tag), child.name());
        }
    }
    Ok(reader.anatomy)
}

/// What all the sections of one kind hold.
fn held<'a>(model: &'a Element, section: &'a str) -> impl Iterator<Item = &'a Element> {
    model.all(section).flat_map(|section| &section.children)
}

fn gravity(model: &Element) -> Result<Vec3, Diagnostic> {
    let switch = held(model, "option").filter_map(|flags| flags.attribute("gravity")).last();
    let written = model.all("option").filter_map(|option| Some(option.array("gravity", option.attribute("gravity")?)));
    let gravity = written.last().transpose()?.unwrap_or([0.0, 0.0, -9.81]);
    Ok(if switch == Some("disable") { Vec3::zeros() } else { gravity.into() })
}

/// MJCF has no place for credits, so authors put them in an early comment.
fn credits(model: &Element) -> String {
    let comments = model.source.text.split("<!--").skip(1).take(3).filter_map(|rest| Some(rest.split_once("-->")?.0));
    let is_credit =
        |text: &&str| ["copyright", "licen", "author"].iter().any(|word| text.to_lowercase().contains(word));
    comments.filter(is_credit).collect::<Vec<_>>().join("\n\n")
}

/// What `element` refers to by the name in its `key`, among the things of this `kind`.
fn find<T: Copy>(known: &HashMap<&str, T>, kind: &str, element: &Element, key: &str) -> Result<T, Diagnostic> {
    let name = element.attribute(key).unwrap_or_default();
    known.get(name).copied().ok_or_else(|| {
        let mut names: Vec<&str> = known.keys().copied().collect();
        names.sort_unstable();
        element.unknown_name(kind, name, names)
    })
}
