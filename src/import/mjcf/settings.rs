//! The compiler's settings and the default classes, which together say what an attribute means.

use std::collections::HashMap;

use nalgebra::Quaternion;

use super::find;
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, NO_LENGTH, Rotation, Vec3};
use crate::spec::xml::Element;

/// The class that every other one inherits from.
pub(super) const MAIN: usize = 0;
/// An attribute is looked for in each class above its own.
const MAX_CLASS_DEPTH: usize = 64;
const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "xyaxes", "zaxis", "euler"];

pub(super) struct Settings<'a> {
    /// Radians in the unit of its angles.
    pub angle_unit: f64,
    euler_axes: &'a str,
    pub mesh_folder: &'a str,
    pub strips_paths: bool,
    /// The first and the last group whose geoms add to a body's mass.
    pub inertia_groups: [f64; 2],
    classes: Vec<Class<'a>>,
    class_ids: HashMap<&'a str, usize>,
}

#[derive(Default)]
struct Class<'a> {
    parent: Option<usize>,
    /// The top-level `<default>` that defines it. It inherits nothing from later ones.
    section: usize,
    /// By tag, in the order of the file, each with its section. Each included file may add to the main class.
    defaults: HashMap<&'a str, Vec<(usize, &'a Element)>>,
}

/// An element with its class.
#[derive(Clone, Copy)]
pub(super) struct Styled<'a> {
    pub element: &'a Element,
    settings: &'a Settings<'a>,
    class: usize,
}

/// The last `<compiler>` that sets `key`, and what it says.
pub(super) fn compiler_setting<'a>(model: &'a Element, key: &str) -> Option<(&'a Element, &'a str)> {
    model.all("compiler").filter_map(|own| Some((own, own.attribute(key)?))).last()
}

impl<'a> Settings<'a> {
    pub fn read(model: &'a Element) -> Result<Self, Diagnostic> {
        let setting = |key: &str| compiler_setting(model, key);
        let angle_unit = match setting("angle") {
            None | Some((_, "degree")) => 1f64.to_radians(),
            Some((_, "radian")) => 1.0,
            Some((compiler, other)) => {
                return Err(compiler.error(format!("`{other}` is not a unit of angle"), "write degree or radian"));
            }
        };
        if let Some((compiler, "global")) = setting("coordinate") {
            return Err(
                compiler.error("global coordinates are not supported", "save the model again from MuJoCo 2.3.3")
            );
        }
        let is_sequence = |axes: &str| axes.len() == 3 && axes.chars().all(|axis| "xyzXYZ".contains(axis));
        if let Some((compiler, axes)) = setting("eulerseq").filter(|(_, axes)| !is_sequence(axes)) {
            return Err(compiler.error(format!("`{axes}` is not an `eulerseq`"), "write three of x, y, z, X, Y and Z"));
        }
        let mut settings = Settings {
            angle_unit,
            euler_axes: setting("eulerseq").map_or("xyz", |(_, axes)| axes),
            mesh_folder: setting("meshdir").or(setting("assetdir")).map_or("", |(_, folder)| folder),
            strips_paths: matches!(setting("strippath"), Some((_, "true"))),
            inertia_groups: setting("inertiagrouprange")
                .map_or(Ok([0.0, 5.0]), |(compiler, text)| compiler.array("inertiagrouprange", text))?,
            classes: vec![Class { section: usize::MAX, ..Class::default() }],
            class_ids: HashMap::from([("main", MAIN)]),
        };
        model.all("default").enumerate().try_for_each(|(section, top)| settings.add_class(top, MAIN, section, 0))?;
        Ok(settings)
    }

    fn add_class(
        &mut self,
        element: &'a Element,
        class: usize,
        section: usize,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        if depth > MAX_CLASS_DEPTH {
            return Err(
                element.past_limit(format!("default classes nest past the limit of {MAX_CLASS_DEPTH}"), "flatten them")
            );
        }
        self.class_ids.extend(element.attribute("class").map(|name| (name, class)));
        for child in &element.children {
            if child.tag == "default" {
                self.classes.push(Class { parent: Some(class), section, ..Class::default() });
                self.add_class(child, self.classes.len() - 1, section, depth + 1)?;
            } else {
                let earlier = self.classes[class].defaults.entry(&child.tag).or_default();
                earlier.push((section, child));
                if earlier.len() > MAX_CLASS_DEPTH {
                    let message = format!("this class is past the limit of {MAX_CLASS_DEPTH} <{}> elements", child.tag);
                    return Err(child.past_limit(message, "merge them"));
                }
            }
        }
        Ok(())
    }

    /// The class that the element names in `key`, or else the one that it inherits.
    pub fn class(&self, element: &Element, key: &str, inherited: usize) -> Result<usize, Diagnostic> {
        element.attribute(key).map_or(Ok(inherited), |_| find(&self.class_ids, "default class", element, key))
    }

    pub fn styled(&'a self, element: &'a Element, inherited: usize) -> Result<Styled<'a>, Diagnostic> {
        Ok(Styled { element, settings: self, class: self.class(element, "class", inherited)? })
    }
}

impl<'a> Styled<'a> {
    /// The element, and then its defaults from the nearest class outwards.
    pub fn layers(self) -> impl Iterator<Item = &'a Element> {
        let tags: [&str; 2] = match self.element.tag.as_str() {
            // Every kind of actuator shares one default.
            "muscle" | "general" => ["muscle", "general"],
            _ if self.element.attribute("joint1").is_some() => ["equality", ""],
            tag => [tag, ""],
        };
        let classes = std::iter::successors(Some(self.class), move |&class| self.settings.classes[class].parent);
        let defaults = classes.flat_map(move |class| tags.map(|tag| self.settings.classes[class].defaults.get(tag)));
        let last_section = self.settings.classes[self.class].section;
        let inherited =
            defaults.flatten().flat_map(|own| own.iter().rev()).filter(move |(section, _)| *section <= last_section);
        std::iter::once(self.element).chain(inherited.map(|&(_, default)| default))
    }

    pub fn word(self, key: &str) -> Option<&'a str> {
        self.layers().find_map(|layer| layer.attribute(key))
    }

    pub fn values<const N: usize>(self, key: &str) -> Result<Option<[f64; N]>, Diagnostic> {
        self.layers().find_map(|layer| Some(layer.array(key, layer.attribute(key)?))).transpose()
    }

    /// One number of a list that may be written in part, with the rest left to the defaults.
    pub fn item(self, key: &str, index: usize) -> Result<Option<f64>, Diagnostic> {
        let item =
            |layer: &Element| layer.numbers(key, layer.attribute(key)?).map(|all| all.get(index).copied()).transpose();
        self.layers().find_map(item).transpose()
    }

    pub fn direction(self, key: &str, vector: Vec3) -> Result<Vec3, Diagnostic> {
        let zero = || self.element.error(format!("`{key}` points nowhere"), "give it a direction that is not zero");
        vector.try_normalize(NO_LENGTH).ok_or_else(zero)
    }

    /// Its place in what holds it.
    pub fn frame(self) -> Result<Frame, Diagnostic> {
        if let Some(ends) = self.values::<6>("fromto")? {
            let (from, to) = (Vec3::from_column_slice(&ends[..3]), Vec3::from_column_slice(&ends[3..]));
            return Ok(Frame::from_parts(from.lerp(&to, 0.5).into(), z_onto(&self.direction("fromto", from - to)?)));
        }
        Ok(Frame::from_parts(self.values("pos")?.unwrap_or([0.0; 3]).into(), self.orientation()?))
    }

    pub fn quaternion(self, key: &str) -> Result<Rotation, Diagnostic> {
        let [w, x, y, z] = self.values(key)?.unwrap_or([1.0, 0.0, 0.0, 0.0]);
        let zero = || self.element.error(format!("`{key}` is zero"), "write 1 0 0 0 for no turn");
        Rotation::try_new(Quaternion::new(w, x, y, z), NO_LENGTH).ok_or_else(zero)
    }

    fn orientation(self) -> Result<Rotation, Diagnostic> {
        let written =
            |layer: &'a Element| ORIENTATIONS.into_iter().find_map(|key| Some((layer, key, layer.attribute(key)?)));
        let Some((layer, key, text)) = self.layers().find_map(written) else { return Ok(Rotation::identity()) };
        let unit = self.settings.angle_unit;
        Ok(match key {
            "quat" => self.quaternion(key)?,
            "axisangle" => {
                let [x, y, z, angle] = layer.array(key, text)?;
                Rotation::new(self.direction(key, Vec3::new(x, y, z))? * (angle * unit))
            }
            "xyaxes" => {
                let axes: [f64; 6] = layer.array(key, text)?;
                let x = self.direction(key, Vec3::from_column_slice(&axes[..3]))?;
                let z = self.direction(key, x.cross(&Vec3::from_column_slice(&axes[3..])))?;
                Rotation::from_basis_unchecked(&[x, z.cross(&x), z])
            }
            "zaxis" => z_onto(&self.direction(key, layer.array::<3>(key, text)?.into())?),
            _ => {
                let turns = self.settings.euler_axes.bytes().zip(layer.array::<3>(key, text)?);
                turns.fold(Rotation::identity(), |before, (axis, angle)| {
                    let turn = Rotation::new(Vec3::ith(usize::from(axis.to_ascii_lowercase() - b'x'), angle * unit));
                    // Lower-case axes turn along, and upper-case ones stay.
                    if axis.is_ascii_lowercase() { before * turn } else { turn * before }
                })
            }
        })
    }
}

/// The least turn that does it, or half a turn about X.
fn z_onto(direction: &Vec3) -> Rotation {
    let axis = Vec3::z().cross(direction);
    Rotation::new(axis.try_normalize(1e-7).unwrap_or_else(Vec3::x) * axis.norm().atan2(direction.z))
}
