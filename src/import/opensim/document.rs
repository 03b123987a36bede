//! Completes a model's XML as OpenSim does while it reads: with other files, with defaults, and with names.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::files::{Files, MAX_FILE_BYTES};
use crate::spec::xml::{self, Element, MAX_ELEMENTS, MAX_NESTING};

const MAX_FILES: usize = 1000;
/// The sets whose members Sinew keeps by name.
const NAMED_SETS: [&str; 4] = ["BodySet", "JointSet", "ForceSet", "ActuatorSet"];

pub(super) fn complete(model: &mut Element, files: &mut Files) -> Result<(), Diagnostic> {
    read_other_files(model, files)?;
    apply_defaults(model)?;
    for set in model.children.iter_mut().filter(|set| NAMED_SETS.contains(&set.tag.as_str())) {
        set.children
            .iter_mut()
            .filter(|holder| holder.tag == "objects")
            .for_each(|holder| name_each(&mut holder.children));
    }
    Ok(())
}

/// An element such as `<ForceSet file="muscles.xml"/>` stands for what that file holds.
fn read_other_files(model: &mut Element, files: &mut Files) -> Result<(), Diagnostic> {
    let (mut file_count, mut bytes, mut elements) = (0, 0, 0);
    let mut waiting = vec![(model, 0)];
    while let Some((element, depth)) = waiting.pop() {
        elements += 1;
        if file_count > MAX_FILES || bytes > MAX_FILE_BYTES || elements > MAX_ELEMENTS || depth > MAX_NESTING {
            let message = format!(
                "with the files that it names, this model is past the limit of {MAX_FILES} files, {} MB, or {MAX_ELEMENTS} \
                 elements nested {MAX_NESTING} deep",
                MAX_FILE_BYTES >> 20
            );
            return Err(element.past_limit(message, "check that no file leads back to itself"));
        }
        if let Some(name) = element.attribute("file").filter(|name| !name.is_empty()) {
            let source = files.read_text(&files.beside(&element.source, name)).map_err(|cause| {
                element.error(cause.message(), "give its path relative to this file").of_kind(cause.kind())
            })?;
            file_count += 1;
            bytes += source.text.len() as u64;
            let mut root = xml::parse(&source)?;
            if root.tag == "OpenSimDocument" && !root.children.is_empty() {
                root = root.children.swap_remove(0);
            }
            element.children = root.children;
        }
        waiting.extend(element.children.iter_mut().map(|child| (child, depth + 1)));
    }
    Ok(())
}

/// An object takes each property that it lacks from the object of its type in `<defaults>`.
fn apply_defaults(model: &mut Element) -> Result<(), Diagnostic> {
    let mut defaults: HashMap<String, Element> = HashMap::new();
    let mut copied = 0;
    let mut waiting = vec![model];
    while let Some(element) = waiting.pop() {
        for holder in element.children.extract_if(.., |child| child.tag == "defaults") {
            defaults.extend(holder.children.into_iter().map(|default| (default.tag.clone(), default)));
        }
        let written = element.children.len();
        if let Some(default) = defaults.get(&element.tag) {
            let own: HashSet<&str> = element.children.iter().map(|property| property.tag.as_str()).collect();
            let lacking: Vec<&Element> =
                default.children.iter().filter(|property| !own.contains(&*property.tag)).collect();
            copied += lacking.iter().map(|property| size(property)).sum::<usize>();
            if copied as u64 > MAX_FILE_BYTES {
                let message =
                    format!("with its defaults filled in, this model is past the limit of {} MB", MAX_FILE_BYTES >> 20);
                return Err(default
                    .error(message, "remove what it does not need from <defaults>")
                    .of_kind(ErrorKind::Limit));
            }
            element.children.extend(lacking.into_iter().cloned());
        }
        waiting.extend(&mut element.children[..written]);
    }
    Ok(())
}

/// Roughly its bytes in memory.
fn size(element: &Element) -> usize {
    let attributes: usize = element.attributes.iter().map(|(name, value)| name.len() + value.len()).sum();
    size_of::<Element>()
        + element.tag.len()
        + element.text.len()
        + attributes
        + element.children.iter().map(size).sum::<usize>()
}

/// An object with no name is called after its type, and a second `flexor` becomes `flexor_0`.
fn name_each(objects: &mut [Element]) {
    let mut taken = HashSet::new();
    let mut next_number: HashMap<String, usize> = HashMap::new();
    for object in objects {
        let wanted = if object.name().is_empty() { object.tag.to_lowercase() } else { object.name().to_owned() };
        let number = next_number.entry(wanted.clone()).or_default();
        let mut name = wanted.clone();
        while !taken.insert(name.clone()) {
            name = format!("{wanted}_{number}");
            *number += 1;
        }
        object.attributes.retain(|(key, _)| key != "name");
        object.attributes.push(("name".to_owned(), name));
    }
}
