//! Keeps the files that a text names in reach, when it is saved in another place.

use std::path::Path;

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Item, KeyMut, Value};

use super::document;
use crate::diagnostic::{Error, Source};
use crate::files::Files;

const KEYS_OF_FILES: [&str; 4] = ["mesh", "file", "texture", "map"];

/// The text to save at `destination`. With a `skeleton`, it is a sequence's, and names that one.
pub fn moved(source: &Source, destination: &Path, skeleton: Option<&Path>) -> Result<String, Error> {
    let files = Files::on_disk();
    let new_name = |name: &str| files.relative_path(&files.beside(source, name), destination);
    document::edit(&source.text, |document| {
        FileNames { new_name: &new_name, is_in_one: false }.visit_document_mut(document);
        skeleton.into_iter().try_for_each(|path| {
            document::set(document.as_item_mut(), "skeleton", files.relative_path(path, destination))
        })
    })
}

struct FileNames<'a> {
    new_name: &'a dyn Fn(&str) -> String,
    is_in_one: bool,
}

impl VisitMut for FileNames<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        if key.get() != "extras" {
            let outer = std::mem::replace(&mut self.is_in_one, KEYS_OF_FILES.contains(&key.get()));
            self.visit_item_mut(item);
            self.is_in_one = outer;
        }
    }

    fn visit_value_mut(&mut self, value: &mut Value) {
        match value.as_str().filter(|_| self.is_in_one).map(self.new_name) {
            Some(new) if value.as_str() != Some(&new) => document::replace(value, new.into()),
            _ => visit_mut::visit_value_mut(self, value),
        }
    }
}
