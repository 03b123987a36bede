//! A glTF file under construction: its lists of objects, and the one buffer behind them.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use base64::Engine;
use serde_json::{Value, json};

use crate::character::GltfFile;
use crate::geometry::Mesh;
use crate::scene::Finish;
use crate::spec::Color;

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What a buffer view is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Vertices,
    Indices,
    /// All of this shares one view, since each would cost more JSON than its data.
    Keys,
    Other,
}

#[derive(Default)]
pub(crate) struct Document {
    lists: BTreeMap<String, Vec<Value>>,
    /// What an original file has besides its lists.
    others: serde_json::Map<String, Value>,
    buffer: Vec<u8>,
    /// The view of [`Use::Keys`], and its bytes, which go last in the buffer.
    shared: Option<(usize, Vec<u8>)>,
    /// Accessors of key times, by their bits.
    times: HashMap<Vec<u32>, usize>,
    /// By their JSON, so that each is written once.
    materials: HashMap<String, usize>,
}

impl Document {
    pub(super) fn add(&mut self, list: &'static str, object: Value) -> usize {
        let list = self.lists.entry(list.to_owned()).or_default();
        list.push(object);
        list.len() - 1
    }

    pub(super) fn node(&mut self, index: usize) -> &mut Value {
        self.object("nodes", index)
    }

    pub(super) fn object(&mut self, list: &str, index: usize) -> &mut Value {
        &mut self.lists.entry(list.to_owned()).or_default()[index]
    }

    /// All of a file but its animations, with its buffers and its images in one buffer.
    pub(super) fn from_original(file: &GltfFile) -> Document {
        let mut document = Document::default();
        for (key, value) in file
            .json
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| !["animations", "buffers"].contains(&key.as_str()))
        {
            match value {
                Value::Array(list) => drop(document.lists.insert(key.clone(), list.clone())),
                other => drop(document.others.insert(key.clone(), other.clone())),
            }
        }
        let mut starts = Vec::new();
        for buffer in &file.buffers {
            starts.push(document.buffer.len() as u64);
            document.buffer.extend(buffer);
            document.buffer.resize(document.buffer.len().next_multiple_of(4), 0);
        }
        for view in document.lists.get_mut("bufferViews").into_iter().flatten() {
            let start =
                starts[view["buffer"].as_u64().unwrap_or(0) as usize] + view["byteOffset"].as_u64().unwrap_or(0);
            (view["buffer"], view["byteOffset"]) = (0.into(), start.into());
        }
        for (index, bytes) in file.images.iter().enumerate() {
            if let Some(bytes) = bytes.as_ref().filter(|_| file.json["images"][index]["uri"].is_string()) {
                *document.object("images", index) = document.image(bytes);
            }
        }
        document
    }

    /// Adds a texture, from the bytes of its image's file.
    pub(super) fn texture(&mut self, bytes: &[u8]) -> usize {
        let image = self.image(bytes);
        let source = self.add("images", image);
        self.add("textures", json!({ "source": source }))
    }

    /// An accessor of the mesh's, with v downwards as glTF has it.
    pub(super) fn texture_coordinates(&mut self, mesh: &Mesh) -> usize {
        let uvs: Vec<f32> = mesh.texture_coordinates().flat_map(|[u, v]| [u, 1.0 - v]).collect();
        self.floats(&uvs, 2, Use::Vertices, false)
    }

    /// An image's object, for the bytes of its file.
    fn image(&mut self, bytes: &[u8]) -> Value {
        let kind = match bytes {
            [0xff, 0xd8, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', ..] => "image/webp",
            [0xab, b'K', b'T', b'X', ..] => "image/ktx2",
            _ => "image/png",
        };
        json!({ "bufferView": self.view(bytes, Use::Other), "mimeType": kind })
    }

    /// An accessor of `count` vectors that are 0, but for those at the rising `indices`.
    pub(super) fn sparse_vectors(&mut self, count: usize, indices: &[u32], vectors: &[[f32; 3]]) -> usize {
        let (indices, vectors) = if indices.is_empty() { (&[0][..], &[[0.0; 3]][..]) } else { (indices, vectors) };
        let (component, size) = if count <= 65_536 { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let index_bytes: Vec<u8> =
            indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(size)).collect();
        let value_bytes: Vec<u8> = vectors.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let [of_indices, of_values] = [index_bytes, value_bytes].map(|bytes| self.view(&bytes, Use::Other));
        let first = if indices.len() < count { [0.0; 3] } else { vectors[0] };
        let bound = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| vectors.iter().map(|own| own[axis]).fold(first[axis], pick))
        };
        let sparse = json!({
            "count": indices.len(),
            "indices": { "bufferView": of_indices, "componentType": component },
            "values": { "bufferView": of_values },
        });
        let accessor = json!({
            "componentType": FLOAT,
            "count": count,
            "type": "VEC3",
            "min": bound(f32::min),
            "max": bound(f32::max),
            "sparse": sparse,
        });
        self.add("accessors", accessor)
    }

    fn view(&mut self, bytes: &[u8], usage: Use) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        if matches!(usage, Use::Vertices | Use::Indices) {
            view["target"] = json!(if usage == Use::Vertices { ARRAY_BUFFER } else { ELEMENT_ARRAY_BUFFER });
        }
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, [count, width]: [usize; 2], usage: Use) -> Value {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let mut accessor = json!({ "componentType": component, "count": count, "type": kind });
        if usage == Use::Keys {
            let (view, mut shared) =
                self.shared.take().unwrap_or_else(|| (self.add("bufferViews", Value::Null), Vec::new()));
            (accessor["bufferView"], accessor["byteOffset"]) = (view.into(), shared.len().into());
            shared.extend(bytes);
            self.shared = Some((view, shared));
        } else {
            accessor["bufferView"] = self.view(bytes, usage).into();
        }
        accessor
    }

    /// `bounded` adds the least and greatest values, which positions and key times must state.
    pub(super) fn floats(&mut self, numbers: &[f32], width: usize, usage: Use, bounded: bool) -> usize {
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let mut accessor = self.accessor(&bytes, FLOAT, [numbers.len() / width, width], usage);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)].into_iter().filter(|_| bounded)
        {
            accessor[key] =
                (0..width).map(|part| numbers.iter().copied().skip(part).step_by(width).reduce(pick)).collect();
        }
        self.add("accessors", accessor)
    }

    /// In the smallest type that holds them. The largest value of a type is no valid index.
    pub(super) fn whole_numbers(&mut self, numbers: &[u32], width: usize, usage: Use) -> usize {
        let (component, size) = match numbers.iter().max() {
            Some(0..255) if usage == Use::Vertices => (UNSIGNED_BYTE, 1),
            Some(0..65_535) => (UNSIGNED_SHORT, 2),
            _ => (UNSIGNED_INT, 4),
        };
        let bytes: Vec<u8> = numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(size)).collect();
        let accessor = self.accessor(&bytes, component, [numbers.len() / width, width], usage);
        self.add("accessors", accessor)
    }

    /// Skin weights that give each of `count` vertices wholly to its first joint.
    pub(super) fn whole_weights(&mut self, count: usize) -> usize {
        let mut accessor = self.accessor(&[255, 0, 0, 0].repeat(count), UNSIGNED_BYTE, [count, 4], Use::Vertices);
        accessor["normalized"] = true.into();
        self.add("accessors", accessor)
    }

    pub(super) fn key_times(&mut self, times: &[f32]) -> usize {
        let bits: Vec<u32> = times.iter().map(|time| time.to_bits()).collect();
        let known = self.times.get(&bits).copied();
        let accessor = known.unwrap_or_else(|| self.floats(times, 1, Use::Keys, true));
        *self.times.entry(bits).or_insert(accessor)
    }

    pub(super) fn material(
        &mut self,
        name: &str,
        Color(color): Color,
        finish: Finish,
        texture: Option<usize>,
    ) -> usize {
        let [red, green, blue] = color.map(|channel| channel.powf(2.2));
        let (roughness, alpha) = match finish {
            Finish::Matte => (0.7, 1.0),
            Finish::Clear { sheen } => (0.6 - 0.5 * sheen, 0.15),
            _ => (0.4, 1.0),
        };
        let mut surface = json!({
            "baseColorFactor": [red, green, blue, alpha],
            "metallicFactor": f64::from(finish == Finish::Metal),
            "roughnessFactor": roughness,
        });
        if let Some(texture) = texture {
            surface["baseColorTexture"] = json!({ "index": texture });
        }
        let mode = if alpha < 1.0 { "BLEND" } else { "OPAQUE" };
        let material = json!({ "name": name, "pbrMetallicRoughness": surface, "alphaMode": mode });
        let known = self.materials.get(&material.to_string()).copied();
        let index = known.unwrap_or_else(|| self.add("materials", material.clone()));
        *self.materials.entry(material.to_string()).or_insert(index)
    }

    pub(super) fn primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let positions: Vec<f32> = mesh.positions().flatten().collect();
        let normals: Vec<f32> = mesh.normals().flatten().collect();
        // The poles of round forms have triangles with no area.
        let has_area = |triangle: &&[u32; 3]| {
            (0..3).all(|corner| {
                mesh.vertices[triangle[corner] as usize].position
                    != mesh.vertices[triangle[(corner + 1) % 3] as usize].position
            })
        };
        let indices: Vec<u32> = mesh.triangles.iter().filter(has_area).flatten().copied().collect();
        json!({
            "attributes": {
                "POSITION": self.floats(&positions, 3, Use::Vertices, true),
                "NORMAL": self.floats(&normals, 3, Use::Vertices, false),
            },
            "indices": self.whole_numbers(&indices, 1, Use::Indices),
            "material": material,
        })
    }

    /// As one file either way: binary, or JSON with the buffer inside it.
    pub fn write(mut self, is_binary: bool, out: &mut dyn Write) -> io::Result<()> {
        if let Some((view, bytes)) = self.shared.take() {
            *self.object("bufferViews", view) =
                json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
            self.buffer.extend(bytes);
        }
        let mut buffer = json!({ "byteLength": self.buffer.len() });
        if !is_binary {
            buffer["uri"] = format!(
                "data:application/octet-stream;base64,{}",
                base64::prelude::BASE64_STANDARD.encode(&self.buffer)
            )
            .into();
        }
        let mut root: Value = self.lists.into_iter().collect();
        let is_original = !self.others.is_empty();
        if !is_original {
            (root["asset"], root["scene"]) = (json!({ "version": "2.0" }), 0.into());
        }
        self.others.into_iter().for_each(|(key, value)| root[key] = value);
        (root["asset"]["generator"], root["buffers"]) = ("Sinew".into(), json!([buffer]));
        let text = root.to_string();
        // Through the crate's checks, so that nothing malformed is ever written. It does not know all that an original may hold.
        if !is_original {
            gltf::Document::from_json(gltf::json::Root::from_str(&text)?).map_err(io::Error::other)?;
        }
        if !is_binary {
            return out.write_all(text.as_bytes());
        }
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::binary::Glb { header, json: text.into_bytes().into(), bin: Some(self.buffer.into()) }
            .to_writer(out)
            .map_err(io::Error::other)
    }
}
