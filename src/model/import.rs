//! Another program's model, converted, with the skeleton file that it makes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::Model;
use crate::diagnostic::Error;
use crate::files::Files;
use crate::import::{Conversion, ImportOptions, import};
use crate::spec::skeleton::Skeleton;
use crate::spec::{TableOr, writer};

/// An OpenSim model, a MuJoCo model or a rigged character, converted.
///
/// [`Model::load`] opens such a model directly. Use this to keep it as a skeleton file that can be edited.
///
/// ```
/// use sinew::{Files, Import};
///
/// let import = Import::read("tests/models/hinge.osim", None, &mut Files::on_disk())?;
/// let text = import.to_toml("tests/models/hinge.toml");
/// assert!(text.contains("name = \"hamstring\""));
/// assert_eq!(import.model().muscles().len(), 2);
/// # Ok::<(), sinew::Error>(())
/// ```
pub struct Import {
    model: Model,
    spec: Skeleton,
    credits: String,
    left_out: BTreeMap<String, Vec<String>>,
    /// To find the way from a skeleton file to the meshes.
    files: Files,
}

impl Import {
    /// Reads and converts a model. Its meshes are looked for in the folder `geometry` first, if one is given.
    pub fn read(path: impl AsRef<Path>, geometry: Option<&Path>, files: &mut Files) -> Result<Import, Error> {
        let options = geometry.map_or_else(ImportOptions::new, |folder| ImportOptions::new().geometry(folder));
        Import::read_with(path, &options, files)
    }

    /// As [`Import::read`], with the options for a character too.
    pub fn read_with(path: impl AsRef<Path>, options: &ImportOptions, files: &mut Files) -> Result<Import, Error> {
        let Conversion { spec, parts, sources, warnings, credits, left_out, .. } =
            import(path.as_ref(), options, files)?;
        Ok(Import { model: Model::new(parts, sources, warnings), spec, credits, left_out, files: files.clone() })
    }

    /// The result. Its warnings point into the original files.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The result, to keep.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// What has no bearing on the geometry and was left out: each kind of element, with the names of its elements.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.left_out.iter().map(|(kind, names)| (kind.as_str(), names.as_slice()))
    }

    /// The text of a skeleton file that gives the same model. It names its meshes relative to `path`, where it is to
    /// be saved.
    pub fn to_toml(&self, path: impl AsRef<Path>) -> String {
        let source = self.model.source();
        let mut spec = self.spec.clone();
        for bone in spec.bones.iter_mut().filter(|bone| bone.mesh.is_some()) {
            let mut meshes = bone.meshes();
            for mesh in &mut meshes {
                mesh.file.value = self.files.relative_path(&self.files.beside(source, &mesh.file), path.as_ref());
            }
            bone.mesh = Some(TableOr::Short(meshes.into_iter().map(TableOr::Table).collect()));
        }
        if let Some(mesh) = spec.skin.as_mut().and_then(|skin| skin.value.mesh.as_mut()) {
            mesh.value = self.files.relative_path(&self.files.beside(source, mesh), path.as_ref());
        }
        let heading = format!(
            "Converted from {} by `sinew import`. Metres and degrees, in the world frame of the rest pose.\n\n{}",
            Path::new(&source.name).file_name().unwrap_or_default().display(),
            self.credits
        );
        writer::to_toml(&spec, &heading)
    }

    /// How many meshes its bones show.
    pub(crate) fn mesh_count(&self) -> usize {
        self.spec.bones.iter().map(|bone| bone.meshes().len()).sum()
    }
}

impl fmt::Debug for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Import").field("model", &self.model).finish_non_exhaustive()
    }
}
