//! Reads a BVH file: a tree of joints, and then a row of numbers for each frame.

use std::path::Path;
use std::sync::Arc;

use super::clip::{Channel, Clip, Interpolation, Property};
use super::{Character, Joint, MAX_JOINTS, Node, place_nodes, too_many_joints};
use crate::diagnostic::{Diagnostic, ErrorKind, Source, Span};
use crate::files::Files;
use crate::geometry::{Placement, Rotation, Vec3};
use crate::spec::LARGEST_NUMBER;

const CUT_SHORT: &str = "the file may be cut short: copy or export it again";
/// Seconds.
const FRAME_TIMES: std::ops::RangeInclusive<f64> = 1e-5..=60.0;
/// Frames times channels. In memory, each can take 40 bytes.
const MAX_NUMBERS: usize = 20_000_000;

/// A column of the frames.
#[derive(Clone, Copy)]
struct Column {
    is_rotation: bool,
    axis: usize,
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    /// What has not been read yet.
    rest: &'a str,
    /// The word that was read last.
    word: &'a str,
    nodes: Vec<Node>,
    joints: Vec<Joint>,
    /// Those of each joint.
    columns: Vec<Vec<Column>>,
}

pub(super) fn read(path: &Path, files: &mut Files) -> Result<Character, Diagnostic> {
    let source = files.read_table(path)?;
    let text = source.text.as_str();
    let mut reader = Reader {
        source: &source,
        rest: text,
        word: &text[..0],
        nodes: Vec::new(),
        joints: Vec::new(),
        columns: Vec::new(),
    };
    reader.read_hierarchy()?;
    let clip = reader.read_motion(path.file_stem().unwrap_or_default().to_string_lossy().into())?;

    let Reader { nodes, mut joints, .. } = reader;
    let world = Placement::identity();
    joints.iter_mut().zip(place_nodes(&nodes, &world)).for_each(|(joint, placed)| joint.bind = placed);
    let warnings = joints.iter().find_map(|joint| source.doubt_about(&joint.name)).into_iter().collect();
    let (source, clips) = (Source::new(&source.name, ""), clip.into_iter().collect());
    Ok(Character { source, nodes, joints, clips, parts: Vec::new(), world, gltf: None, warnings })
}

/// A comma can only mark decimals here.
fn parse_number(word: &str) -> Option<f64> {
    let number: f64 = word.parse().or_else(|_| word.replace(',', ".").parse()).ok()?;
    (number.abs() <= LARGEST_NUMBER).then_some(number)
}

impl<'a> Reader<'a> {
    /// Empty at the end of the file. A brace is a word of its own, and a colon ends one.
    fn next(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let length = match rest.find(|letter: char| letter.is_whitespace() || "{}:".contains(letter)) {
            Some(0) => 1,
            found => found.unwrap_or(rest.len()),
        };
        (self.word, self.rest) = rest.split_at(length);
        self.word
    }

    /// The rest of the line, up to any brace.
    fn name(&mut self) -> &'a str {
        let (name, rest) = self.rest.split_at(self.rest.find(['\n', '\r', '{']).unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim()
    }

    /// At the word that was read last.
    fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        let start = self.word.as_ptr().addr() - self.source.text.as_ptr().addr();
        Diagnostic::error(message, help)
            .of_kind(ErrorKind::Syntax)
            .at(self.source, Span::from(start..start + self.word.len()))
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        match self.word {
            "" => self.error(format!("the file ends where {wanted} should be"), CUT_SHORT),
            _ => self.error(format!("{wanted} should be here"), "mend this line, or export the BVH file again"),
        }
    }

    fn expect(&mut self, words: &[&str]) -> Result<(), Diagnostic> {
        let are_there = words.iter().all(|word| self.next().eq_ignore_ascii_case(word));
        if are_there { Ok(()) } else { Err(self.unexpected(&format!("`{}`", words.join(" ").replace(" :", ":")))) }
    }

    fn number(&mut self) -> Result<f64, Diagnostic> {
        parse_number(self.next()).ok_or_else(|| self.unexpected("a number of at most 1e9"))
    }

    fn offset(&mut self) -> Result<Vec3, Diagnostic> {
        self.expect(&["{"])?;
        self.expect(&["OFFSET"])?;
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    fn read_hierarchy(&mut self) -> Result<(), Diagnostic> {
        // Some programs write a title first.
        while !self.next().eq_ignore_ascii_case("HIERARCHY") {
            if self.word.is_empty() {
                self.word = &self.source.text[..0];
                return Err(self.error("this is no BVH file: it has no `HIERARCHY`", "check that it is the right file"));
            }
        }
        let mut open: Vec<usize> = Vec::new();
        loop {
            match (self.next().to_ascii_uppercase().as_str(), open.last().copied()) {
                ("ROOT", parent @ None) | ("JOINT", parent @ Some(_)) => open.push(self.read_joint(parent)?),
                ("CHANNELS", Some(joint)) if joint + 1 == self.joints.len() => {
                    self.columns[joint] = self.read_columns()?
                }
                ("END", Some(joint)) => {
                    self.name();
                    self.joints[joint].end_site = Some(self.offset()?);
                    self.expect(&["}"])?;
                }
                ("}", Some(_)) => drop(open.pop()),
                ("MOTION", None) if !self.joints.is_empty() => return Ok(()),
                (_, Some(_)) => return Err(self.unexpected("`JOINT`, `End Site` or `}`")),
                (_, None) => return Err(self.unexpected(if self.joints.is_empty() { "`ROOT`" } else { "`MOTION`" })),
            }
        }
    }

    fn read_joint(&mut self, parent: Option<usize>) -> Result<usize, Diagnostic> {
        let (node, name) = (self.nodes.len(), self.name());
        if node == MAX_JOINTS {
            return Err(too_many_joints(self.source));
        }
        let name = if name.is_empty() { format!("joint_{node}") } else { name.to_owned() };
        let translation = self.offset()?;
        self.nodes.push(Node { parent, translation, rotation: Rotation::identity(), scale: Vec3::repeat(1.0) });
        self.joints.push(Joint { name, parent, node, bind: Placement::identity(), end_site: None, is_helper: false });
        self.columns.push(Vec::new());
        Ok(node)
    }

    fn read_columns(&mut self) -> Result<Vec<Column>, Diagnostic> {
        let count = self.next().parse().ok().filter(|count| *count <= 6);
        let column = |reader: &mut Self| {
            let name = reader.next().to_ascii_lowercase();
            let axis = ["x", "y", "z"].iter().position(|axis| name.starts_with(axis));
            match (axis, name.get(1..)) {
                (Some(axis), Some(kind @ ("position" | "rotation"))) => {
                    Ok(Column { is_rotation: kind == "rotation", axis })
                }
                _ => Err(reader.unexpected("a channel such as `Xposition` or `Zrotation`")),
            }
        };
        let count: usize = count.ok_or_else(|| self.unexpected("a number of channels from 0 to 6"))?;
        (0..count).map(|_| column(self)).collect()
    }

    /// A file with no frames has no clip.
    fn read_motion(&mut self, name: String) -> Result<Option<Clip>, Diagnostic> {
        self.expect(&["Frames", ":"])?;
        let stated: usize = self.next().parse().map_err(|_| self.unexpected("the number of frames"))?;
        let count_word = self.word;
        let width: usize = self.columns.iter().map(Vec::len).sum();
        if stated.saturating_mul(width) > MAX_NUMBERS {
            let message = format!("{stated} frames of {width} channels are past the limit of {MAX_NUMBERS} numbers");
            return Err(self.error(message, "cut the motion into shorter ones").of_kind(ErrorKind::Limit));
        }
        self.expect(&["Frame", "Time", ":"])?;
        let frame_time = self.number()?;
        if stated > 1 && !FRAME_TIMES.contains(&frame_time) {
            return Err(self.error("this is no time from frame to frame", "give it in seconds, such as 0.0333333"));
        }

        let (numbers, count) = self.read_rows(stated, width)?;
        if count != stated {
            self.word = count_word;
            let message = format!("this says that there are {stated} frames, and the file has {count}");
            let help = format!("if none is missing, write `Frames: {count}`; otherwise export the file again");
            return Err(self.error(message, help));
        }
        let times: Arc<[f64]> = (0..count).map(|frame| frame as f64 * frame_time).collect();
        let channels = self.channels(&numbers, &times);
        Ok(times.last().map(|&duration| Clip { name, duration, frame_time: Some(frame_time), channels }))
    }

    /// The numbers of the `stated` rows, and how many rows there really are. Any more are only checked and counted.
    fn read_rows(&mut self, stated: usize, width: usize) -> Result<(Vec<f64>, usize), Diagnostic> {
        let (mut numbers, mut count) = (Vec::new(), 0);
        for line in self.rest.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
            let mut found = 0;
            for word in line.split_whitespace() {
                self.word = word;
                let number = parse_number(word).ok_or_else(|| self.unexpected("a number of at most 1e9"))?;
                if count < stated && found < width {
                    numbers.push(number);
                }
                found += 1;
            }
            if found != width {
                let message = format!("this frame has {found} numbers, and the joints have {width} channels");
                return Err(
                    self.error(message, if found < width { CUT_SHORT } else { "check each joint's `CHANNELS`" })
                );
            }
            count += 1;
        }
        Ok((numbers, count))
    }

    fn channels(&self, numbers: &[f64], times: &Arc<[f64]>) -> Vec<Channel> {
        let (mut channels, mut first) = (Vec::new(), 0);
        let rows = || numbers.chunks_exact((numbers.len() / times.len().max(1)).max(1));
        for (node, columns) in self.columns.iter().enumerate() {
            let cells = |row: &[f64], is_rotation: bool| -> Vec<(usize, f64)> {
                let own = columns.iter().zip(&row[first..]).filter(|(column, _)| column.is_rotation == is_rotation);
                own.map(|(column, &value)| (column.axis, value)).collect()
            };
            // A position takes the place of the joint's offset, and the rotations apply in the order of their columns.
            let position = |row: &[f64]| {
                let mut position = self.nodes[node].translation.push(0.0);
                cells(row, false).into_iter().for_each(|(axis, value)| position[axis] = value);
                position
            };
            let rotation = |row: &[f64]| {
                let turns = cells(row, true).into_iter().map(|(axis, degrees)| Vec3::ith(axis, degrees.to_radians()));
                turns.fold(Rotation::identity(), |all, turn| all * Rotation::new(turn)).coords
            };
            let mut add = |property, values| {
                channels.push(Channel {
                    node,
                    property,
                    interpolation: Interpolation::Linear,
                    times: times.clone(),
                    values,
                });
            };
            if columns.iter().any(|column| !column.is_rotation) {
                add(Property::Translation, rows().map(position).collect());
            }
            if columns.iter().any(|column| column.is_rotation) {
                add(Property::Rotation, rows().map(rotation).collect());
            }
            first += columns.len();
        }
        channels
    }
}
