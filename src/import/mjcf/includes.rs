//! Replaces each `<include>` with what its file holds.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Error, MAX_FILE_BYTES, Source};
use crate::spec::xml::{self, Element, MAX_ELEMENTS, MAX_NESTING};

const MAX_FILES: usize = 1000;

pub(super) fn expand(model: &mut Element, touched: &mut Vec<PathBuf>) -> Result<(), Error> {
    let main: Arc<Source> = model.source.clone();
    let mut seen: HashSet<PathBuf> = PathBuf::from(&main.name).canonicalize().into_iter().collect();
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
                return Err(child.error(message, "split it").into());
            }
            if child.tag != "include" {
                parent.children.push(child);
                continue;
            }
            let name = child.attribute("file").unwrap_or_default();
            let path =
                Some(main.beside(name)).filter(|path| path.is_file()).unwrap_or_else(|| child.source.beside(name));
            touched.push(path.clone());
            let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else {
                let message = format!("cannot find the included file `{name}`");
                return Err(child.error(message, "give its path relative to the main model file").into());
            };
            if !seen.insert(real) {
                let message = format!("`{name}` is included twice, or the includes form a cycle");
                return Err(child.error(message, "include each file once").into());
            }
            let source = Source::read_any_text(&path)?;
            bytes += source.text.len();
            waiting.extend(xml::parse(&source)?.children.into_iter().rev());
        }
        open.extend(parent.children.iter_mut().map(|child| (child, depth + 1)));
    }
    Ok(())
}
