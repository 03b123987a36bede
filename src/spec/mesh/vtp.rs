//! Reads the polygons and strips of a VTK PolyData file: as text, base64 or raw, with or without zlib.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::diagnostic::{Diagnostic, Source};
use crate::geometry::{Surface, Vec3};
use crate::spec::reader::LARGEST_NUMBER;
use crate::spec::xml::{self, Element};

/// Bytes of all of a file's arrays, once unpacked.
const MAX_UNPACKED: usize = 64 << 20;
const REMEDY: &str = "save the mesh again, as VTP, OBJ or STL";

/// How a file stores its binary arrays.
struct Arrays<'a> {
    is_big_endian: bool,
    is_compressed: bool,
    /// Bytes in each number of an array's header.
    word: usize,
    appended: &'a [u8],
    is_appended_raw: bool,
    room: usize,
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Surface, Diagnostic> {
    // Appended data need not be text, so the XML is closed before it.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    let (head, tail) = text.split_once("<AppendedData").map_or((&*text, None), |(head, tail)| (head, Some(tail)));
    let source = if tail.is_some() { Source::new(name, &format!("{head}</VTKFile>")) } else { Source::new(name, head) };
    let root = xml::parse(&source)?;
    let data = root.child("PolyData").ok_or_else(|| root.error("this file holds no VTK PolyData", REMEDY))?;
    let after_head = bytes.get(head.len()..).unwrap_or_default();
    let mut arrays = Arrays {
        is_big_endian: root.attribute("byte_order") == Some("BigEndian"),
        is_compressed: root.attribute("compressor").is_some_and(|compressor| !compressor.is_empty()),
        word: if root.attribute("header_type") == Some("UInt64") { 8 } else { 4 },
        appended: after_head.splitn(2, |&byte| byte == b'_').nth(1).unwrap_or_default(),
        is_appended_raw: tail.and_then(|tail| tail.split('>').next()).is_some_and(|tag| tag.contains("raw")),
        room: MAX_UNPACKED,
    };
    let mut surface = Surface::default();
    for piece in data.all("Piece") {
        let first = surface.positions.len();
        let Some(points) = piece.child("Points").and_then(|points| points.child("DataArray")) else { continue };
        surface.positions.extend(arrays.read(points)?.chunks_exact(3).map(Vec3::from_column_slice));
        for cells in piece.all("Polys").chain(piece.all("Strips")) {
            add_cells(cells, first, &mut arrays, &mut surface)?;
        }
    }
    Ok(surface)
}

fn add_cells(cells: &Element, first: usize, arrays: &mut Arrays<'_>, surface: &mut Surface) -> Result<(), Diagnostic> {
    let [corners, ends] = ["connectivity", "offsets"].map(|name| {
        cells
            .all("DataArray")
            .find(|array| array.attribute("Name") == Some(name))
            .map_or(Ok(Vec::new()), |array| arrays.read(array))
    });
    let (corners, mut start) = (corners?, 0);
    if !corners.iter().all(|&corner| (0.0..(surface.positions.len() - first) as f64).contains(&corner)) {
        return Err(cells.error("a face here names a point that the mesh does not have", REMEDY));
    }
    for end in ends? {
        let cell = corners
            .get(start..end as usize)
            .ok_or_else(|| cells.error("the offsets here do not fit the faces", REMEDY))?;
        start = end as usize;
        surface.triangles.extend((2..cell.len()).map(|last| {
            let places = match (cells.tag == "Strips", last % 2) {
                (false, _) => [0, last - 1, last],
                (true, 0) => [last - 2, last - 1, last],
                (true, _) => [last - 1, last - 2, last],
            };
            places.map(|place| (first + cell[place] as usize) as u32)
        }));
    }
    Ok(())
}

impl Arrays<'_> {
    fn read(&mut self, array: &Element) -> Result<Vec<f64>, Diagnostic> {
        let offset = array.attribute("offset").and_then(|offset| offset.trim().parse::<usize>().ok());
        let appended = offset.and_then(|offset| self.appended.get(offset..));
        let bytes = match array.attribute("format").unwrap_or("ascii") {
            "ascii" => return array.numbers("DataArray", &array.text),
            "appended" if self.is_appended_raw => appended.and_then(|raw| self.unpack(raw)),
            "appended" => appended.and_then(|text| self.unpack(&from_base64(text))),
            _ => self.unpack(&from_base64(array.text.as_bytes())),
        };
        let kind = array.attribute("type").unwrap_or_default();
        let size = [("8", 1), ("16", 2), ("32", 4), ("64", 8)].into_iter().find(|(bits, _)| kind.ends_with(bits));
        let numbers = bytes.zip(size).and_then(|(bytes, (_, size))| {
            // Each number takes eight bytes from here on.
            self.room = self.room.checked_sub(bytes.len() / size * 4)?;
            let number = |bytes: &[u8]| match (kind, self.whole(bytes)) {
                ("Float32", bits) => f64::from(f32::from_bits(bits as u32)),
                ("Float64", bits) => f64::from_bits(bits),
                (_, whole) => whole as f64,
            };
            bytes
                .chunks_exact(size)
                .map(|bytes| Some(number(bytes)).filter(|number| number.abs() <= LARGEST_NUMBER))
                .collect()
        });
        numbers.ok_or_else(|| {
            array.error("this array is damaged, too large, or compressed with something other than zlib", REMEDY)
        })
    }

    fn whole(&self, bytes: &[u8]) -> u64 {
        let join = |whole: u64, &byte: &u8| whole << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) }
    }

    /// A size and the data; or a count of blocks, two sizes, each block's packed size, and the blocks.
    fn unpack(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let word = |index: usize| usize::try_from(self.whole(bytes.chunks_exact(self.word).nth(index)?)).ok();
        if !self.is_compressed {
            return Some(bytes.get(self.word..)?.get(..word(0)?)?.to_vec());
        }
        let (mut blocks, mut all) = (bytes.get(word(0)?.checked_add(3)?.checked_mul(self.word)?..)?, Vec::new());
        for block in 0..word(0)? {
            let packed;
            (packed, blocks) = blocks.split_at_checked(word(3 + block)?)?;
            let room = self.room.checked_sub(all.len())?;
            flate2::read::ZlibDecoder::new(packed).take(room as u64 + 1).read_to_end(&mut all).ok()?;
        }
        Some(all)
    }
}

/// A header and its data are padded separately, so each padded run is decoded by itself.
fn from_base64(text: &[u8]) -> Vec<u8> {
    let letters: Vec<u8> =
        text.iter().copied().take_while(|&byte| byte != b'<').filter(|byte| !byte.is_ascii_whitespace()).collect();
    let (quads, mut bytes) = (letters.as_chunks::<4>().0, Vec::new());
    for run in quads.split_inclusive(|quad| quad[3] == b'=') {
        if STANDARD.decode_vec(run.as_flattened(), &mut bytes).is_err() {
            return Vec::new();
        }
    }
    bytes
}
