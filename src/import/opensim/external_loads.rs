//! Reads an `ExternalLoads` file, which says which columns of a table are forces, and on which bodies they act.

use std::sync::Arc;

use super::last_name;
use super::properties::Properties;
use crate::diagnostic::{Diagnostic, Source};
use crate::spec::xml::{self, Element};
use crate::spec::{Located, Name};

pub(crate) struct ExternalLoadsFile {
    /// The table, relative to this file.
    pub data_file: Name,
    /// Without those that are switched off.
    pub forces: Vec<ExternalForce>,
}

pub(crate) struct ExternalForce {
    pub body: Name,
    /// What the names of three columns start with.
    pub force: Option<Name>,
    pub point: Option<Name>,
    pub torque: Option<Name>,
    /// The body in whose axes the force and the torque are given, unless that is the ground.
    pub force_frame: Option<Name>,
    pub point_frame: Option<Name>,
}

pub(crate) fn read_external_loads(source: &Arc<Source>) -> Result<ExternalLoadsFile, Diagnostic> {
    let root = xml::parse(source)?;
    let Some(loads) = [&root].into_iter().chain(&root.children).find(|element| element.tag == "ExternalLoads") else {
        let help = "name the file that OpenSim's tools take as their external loads";
        return Err(root.error("this XML holds no <ExternalLoads>", help));
    };
    let data_file = name(loads, "datafile")
        .ok_or_else(|| loads.error("these loads name no table of forces", "add <datafile>FORCES.mot</datafile>"))?;
    if loads.objects().is_empty() {
        return Err(loads.error("these loads hold no force", "add an <ExternalForce> to its <objects>"));
    }
    let mut forces = Vec::new();
    for element in loads.objects() {
        if element.is_enabled("appliesForce")? {
            forces.push(external_force(element)?);
        }
    }
    Ok(ExternalLoadsFile { data_file, forces })
}

fn external_force(element: &Element) -> Result<ExternalForce, Diagnostic> {
    if element.tag != "ExternalForce" {
        return Err(element.error(format!("a <{}> cannot be applied", element.tag), "make it an <ExternalForce>"));
    }
    let body = |tag: &str| name(element, tag).map(|path| Located { value: last_name(&path).to_owned(), ..path });
    let frame = |tag: &str| body(tag).filter(|name| !name.eq_ignore_ascii_case("ground"));
    let force = ExternalForce {
        body: body("applied_to_body").ok_or_else(|| {
            element.error(format!("the force `{}` acts on no body", element.name()), "give it an <applied_to_body>")
        })?,
        force: name(element, "force_identifier"),
        point: name(element, "point_identifier"),
        torque: name(element, "torque_identifier"),
        force_frame: frame("force_expressed_in_body"),
        point_frame: frame("point_expressed_in_body"),
    };
    if force.force.is_none() && force.torque.is_none() {
        let message = format!("the force `{}` names no columns", element.name());
        return Err(element.error(message, "give it a <force_identifier> or a <torque_identifier>"));
    }
    Ok(force)
}

/// OpenSim writes `Unassigned` for none.
fn name(element: &Element, tag: &str) -> Option<Name> {
    let word = element.word(tag).filter(|word| !word.eq_ignore_ascii_case("unassigned"))?;
    Some(Located { value: word.to_owned(), span: element.child(tag)?.span })
}
