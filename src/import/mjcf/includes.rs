//! Replaces each `<include>` with what its file holds.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Error, ErrorKind, Source};
use crate::files::{Files, MAX_FILE_BYTES};
use crate::spec::xml::{self, Element, MAX_ELEMENTS, MAX_NESTING};

const MAX_FILES: usize = 1000;

pub(super) fn expand(model: &mut Element, files: &mut Files) -> Result<(), Error> {
    let main: Arc<Source> = model.source.clone();
    let mut seen = HashSet::from([files.real_path(Path::new(&main.name))]);
    let (mut bytes, mut elements) = (main.text.len(), 0);
    let mut open = vec![(model, 0)];
    while let Some((parent, depth)) = open.pop() {
        let mut waiting: Vec<Element> = std::mem::take(&mut parent.children).into_iter().rev().collect();
        while let Some(child) = waiting.pop() {
            elements += 1;
            if depth >= MAX_NESTING
                || elements > MAX_ELEMENTS
                || seen.len() > MAX_FILES
                || bytes as u64 > MAX_FILE_BYTES
            {
                let message = format!(
                    "with its includes, this model is past the limit of {MAX_FILES} files, {} MB, or {MAX_ELEMENTS} \
                     elements nested {MAX_NESTING} deep",
                    MAX_FILE_BYTES >> 20
                );
                return Err(child.past_limit(message, "split it").into());
            }
            if child.tag != "include" {
                parent.children.push(child);
                continue;
            }
            let name = child.attribute("file").unwrap_or_default();
            let beside_main = files.beside(&main, name);
            let path = if files.contains(&beside_main) { beside_main } else { files.beside(&child.source, name) };
            let source = files.read_text(&path);
            if !files.contains(&path) {
                let message = format!("cannot find the included file `{name}`");
                let help = "give its path relative to the main model file";
                return Err(child.error(message, help).of_kind(ErrorKind::FileNotFound).into());
            }
            if !seen.insert(files.real_path(&path)) {
                let message = format!("`{name}` is included twice, or the includes form a cycle");
                return Err(child.error(message, "include each file once").into());
            }
            let source = source?;
            bytes += source.text.len();
            waiting.extend(xml::parse(&source)?.children.into_iter().rev());
        }
        open.extend(parent.children.iter_mut().map(|child| (child, depth + 1)));
    }
    Ok(())
}
