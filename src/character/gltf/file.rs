//! A glTF file with its buffers, checked so that the `gltf` crate can read it without a panic.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use gltf::accessor::{DataType, Dimensions};
use gltf::{Accessor, Document};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, ErrorKind, Source};
use crate::files::Files;

const AGAIN: &str = "export it again as glTF 2.0; Khronos's glTF Validator says what is wrong with it";
const GLB_HEADER_BYTES: usize = 12;
/// Of all the accessors that are read.
const MAX_ELEMENTS: usize = 30_000_000;
/// Of all the buffers and images. A small file can name the same large data over and over.
const MAX_DATA_BYTES: usize = 1 << 30;

pub(crate) struct GltfFile {
    /// It names the file, and has no text.
    pub source: Arc<Source>,
    /// All of it, with what the crate does not know.
    pub json: Value,
    pub buffers: Vec<Vec<u8>>,
    /// The bytes of each image's file, unless that is missing.
    pub images: Vec<Option<Arc<[u8]>>>,
    /// For each node of the file, its parent and its placement in the world where no clip moves it.
    pub nodes: Vec<(Option<usize>, crate::geometry::Placement)>,
    /// For each joint, its node in the file.
    pub joint_nodes: Vec<usize>,
}

pub(super) struct OpenFile {
    pub file: GltfFile,
    pub document: Document,
    pub warnings: Vec<Diagnostic>,
    elements_read: std::cell::Cell<usize>,
}

fn damaged(source: &Source, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("{} is not a sound glTF file: {cause}", source.name), AGAIN).of_kind(ErrorKind::Syntax)
}

/// Adds `bytes` to the `total` that is kept in memory.
fn count_data(total: &mut usize, bytes: usize, source: &Source) -> Result<(), Diagnostic> {
    *total += bytes;
    if *total <= MAX_DATA_BYTES {
        return Ok(());
    }
    let message = format!("{} is past the limit of {} MB of buffers and images", source.name, MAX_DATA_BYTES >> 20);
    Err(Diagnostic::past_limit(message, "export it with fewer or smaller textures"))
}

impl OpenFile {
    pub fn read(path: &Path, files: &mut Files) -> Result<OpenFile, Diagnostic> {
        let bytes = files.read_character(path)?;
        let source = Source::new(path.display().to_string(), "");
        let (json, mut binary) = split(&bytes, &source)?;
        let warnings = check_extensions(&json, &source)?;
        let document = validated(&json, &source)?;

        let (mut buffers, mut data_bytes) = (Vec::new(), 0);
        for buffer in document.buffers() {
            let bytes = match buffer.source() {
                gltf::buffer::Source::Bin => binary.take().ok_or_else(|| damaged(&source, "a buffer has no data"))?,
                gltf::buffer::Source::Uri(uri) => read_uri(uri, "buffer", &source, files)?,
            };
            if bytes.len() < buffer.length() {
                let (index, length) = (buffer.index(), buffer.length());
                let message =
                    format!("buffer {index} of {} is cut short: it has {} of {length} bytes", source.name, bytes.len());
                return Err(Diagnostic::error(message, "copy or export the character again"));
            }
            count_data(&mut data_bytes, bytes.len(), &source)?;
            buffers.push(bytes);
        }
        let file = GltfFile { source, json, buffers, images: Vec::new(), nodes: Vec::new(), joint_nodes: Vec::new() };
        let mut open = OpenFile { file, document, warnings, elements_read: 0.into() };
        open.read_images(data_bytes, files)?;
        Ok(open)
    }

    /// One that cannot be read gets a warning. `data_bytes` are those of the buffers.
    fn read_images(&mut self, mut data_bytes: usize, files: &mut Files) -> Result<(), Diagnostic> {
        for image in &self.document.as_json().images {
            let view = image.buffer_view.and_then(|view| self.document.views().nth(view.value()));
            let bytes: Result<Arc<[u8]>, Diagnostic> = match (view, &image.uri) {
                (Some(view), _) => self
                    .view_bytes(&view)
                    .map(Arc::from)
                    .ok_or_else(|| self.damaged("an image lies outside its buffer")),
                (None, uri) => {
                    read_uri(uri.as_deref().unwrap_or_default(), "texture", &self.file.source, files).map(Arc::from)
                }
            };
            self.warnings.extend(bytes.as_ref().err().map(Diagnostic::as_warning));
            count_data(&mut data_bytes, bytes.as_ref().map_or(0, |bytes| bytes.len()), &self.file.source)?;
            self.file.images.push(bytes.ok());
        }
        Ok(())
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Diagnostic {
        damaged(&self.file.source, cause)
    }

    pub fn buffer(&self, buffer: gltf::Buffer<'_>) -> Option<&[u8]> {
        self.file.buffers.get(buffer.index()).map(Vec::as_slice)
    }

    fn view_bytes(&self, view: &gltf::buffer::View<'_>) -> Option<&[u8]> {
        self.buffer(view.buffer())?.get(view.offset()..view.offset().checked_add(view.length())?)
    }

    /// Fails unless `accessor` holds one of these `shapes` and `types`, within its buffer. `what` names its use.
    pub fn check(
        &self,
        accessor: &Accessor<'_>,
        shapes: &[Dimensions],
        types: &[DataType],
        what: &str,
    ) -> Result<(), Diagnostic> {
        if !shapes.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
            return Err(self.damaged(format!("accessor {} is of the wrong type for {what}", accessor.index())));
        }
        self.elements_read.set(self.elements_read.get().saturating_add(accessor.count()));
        if self.elements_read.get() > MAX_ELEMENTS {
            let message =
                format!("{} is past the limit of {MAX_ELEMENTS} keys and vertex attributes", self.file.source.name);
            return Err(Diagnostic::past_limit(message, "export fewer clips, or a lighter mesh"));
        }
        if !self.lies_in_its_buffers(accessor) {
            return Err(self.damaged(format!("accessor {}, for {what}, lies outside its buffer", accessor.index())));
        }
        Ok(())
    }

    fn lies_in_its_buffers(&self, accessor: &Accessor<'_>) -> bool {
        let (count, size) = (accessor.count(), accessor.size());
        let dense_part_fits = accessor.view().map(|view| self.view_holds(&view, accessor.offset(), count, size));
        let Some(sparse) = accessor.sparse() else { return dense_part_fits == Some(true) };
        let (indices, values) = (sparse.indices(), sparse.values());
        dense_part_fits != Some(false)
            && count > 0
            && self.view_holds(&indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
            && self.view_holds(&values.view(), values.offset(), sparse.count(), size)
    }

    /// Whether it has `count` elements of `size` bytes from `offset` on. The crate needs at least one.
    fn view_holds(&self, view: &gltf::buffer::View<'_>, offset: usize, count: usize, size: usize) -> bool {
        let stride = view.stride().unwrap_or(size);
        let end =
            count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size));
        stride >= size && end.zip(self.view_bytes(view)).is_some_and(|(end, bytes)| end <= bytes.len())
    }
}

/// The JSON of a `.gltf` or a `.glb` file, and the latter's binary chunk.
fn split(bytes: &[u8], source: &Source) -> Result<(Value, Option<Vec<u8>>), Diagnostic> {
    let parse = |json: &[u8]| {
        serde_json::from_slice::<Value>(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)).map_err(|cause| {
            match cause.is_eof() {
                true => Diagnostic::error(format!("{} is cut short", source.name), "copy or export it again"),
                false => damaged(source, cause),
            }
        })
    };
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes)?, None));
    }
    let stated =
        bytes.get(8..GLB_HEADER_BYTES).and_then(|length| length.try_into().ok()).map_or(u32::MAX, u32::from_le_bytes);
    if !(GLB_HEADER_BYTES..=bytes.len()).contains(&(stated as usize)) {
        let message =
            format!("{} is cut short: it has {} bytes, and its header promises more", source.name, bytes.len());
        return Err(Diagnostic::error(message, "copy or export it again").of_kind(ErrorKind::Syntax));
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(|cause| damaged(source, cause))?;
    Ok((parse(&glb.json)?, glb.bin.map(Into::into)))
}

/// An extension that only changes the looks gets a warning, and any other that the file needs is refused.
fn check_extensions(json: &Value, source: &Source) -> Result<Vec<Diagnostic>, Diagnostic> {
    let names = |key: &str| json[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_for_looks = |name: &&str| {
        ["KHR_materials", "KHR_lights", "KHR_texture", "EXT_texture"].iter().any(|kind| name.starts_with(kind))
    };
    if let Some(name) = names("extensionsRequired").find(|name| !is_for_looks(name)) {
        let message = format!("{} needs the extension {name}, which Sinew does not read", source.name);
        let help = "export it with no Draco or meshopt compression and no quantisation; Blender can open it and do so";
        return Err(Diagnostic::error(message, help));
    }
    let changes_textures = |name: &&str| name.contains("_texture_") || name.ends_with("pbrSpecularGlossiness");
    let warning = |name: &str| {
        let message = format!("{} uses the extension {name}, so its textures may look wrong here", source.name);
        Diagnostic::warning(
            message,
            "export it with plain PNG or JPEG textures; an export from Sinew keeps them as they are",
        )
    };
    Ok(names("extensionsUsed").filter(changes_textures).map(warning).collect())
}

fn validated(json: &Value, source: &Source) -> Result<Document, Diagnostic> {
    if !json["asset"]["version"].as_str().is_some_and(|version| version.starts_with("2.")) {
        return Err(damaged(source, "it does not say that it is of version 2"));
    }
    let mut root =
        <gltf::json::Root as serde::Deserialize>::deserialize(json).map_err(|cause| damaged(source, cause))?;
    root.extensions_required.clear();
    // Textures are read from the JSON, where one of an extension's formats does no harm.
    root.textures.retain(|texture| texture.source.value() < root.images.len());
    root.materials.iter_mut().for_each(|material| *material = Default::default());
    // The crate follows these indices before it checks them, or does not check them at all.
    let attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    let targets = root.animations.iter().flat_map(|animation| &animation.channels).map(|channel| &channel.target);
    if attributes.into_iter().any(|index| index.value() >= root.accessors.len())
        || targets.into_iter().any(|target| target.node.value() >= root.nodes.len())
    {
        return Err(damaged(source, "a mesh or a clip refers to something that is not there"));
    }
    for animation in &mut root.animations {
        animation.channels.retain(|channel| channel.target.path != gltf::json::validation::Checked::Invalid);
    }
    Document::from_json(root).map_err(|cause| damaged(source, cause))
}

/// Only data, or a file beside the character. Nothing is fetched from a network.
fn read_uri(uri: &str, kind: &str, source: &Source, files: &mut Files) -> Result<Vec<u8>, Diagnostic> {
    if let Some(data) = uri.strip_prefix("data:") {
        let encoded = data.split_once(";base64,").map_or("?", |(_, encoded)| encoded);
        let decoded = base64::engine::general_purpose::STANDARD.decode(encoded);
        return decoded.map_err(|_| damaged(source, format!("the data of a {kind} is not base64")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    if name.contains(':') || name.starts_with(['/', '\\']) {
        let message = format!("{} names the {kind} `{uri}`, which is not a path relative to it", source.name);
        return Err(Diagnostic::error(message, "put that file beside it and name it so, or export one .glb file"));
    }
    let path = files.beside(source, &name);
    let path = files.find_in_any_case(&path).unwrap_or(path);
    files.read_character(&path).map_err(|cause| {
        let message = format!("{} needs a {kind}, but Sinew {}", source.name, cause.message());
        Diagnostic::error(message, "keep the files that were exported with it beside it, or export one .glb file")
            .of_kind(cause.kind())
    })
}

impl GltfFile {
    /// Of any one of its meshes.
    pub fn most_morph_targets(&self) -> usize {
        let meshes = self.json["meshes"].as_array().into_iter().flatten();
        meshes.filter_map(|mesh| mesh["primitives"][0]["targets"].as_array()).map(Vec::len).max().unwrap_or(0)
    }
}
