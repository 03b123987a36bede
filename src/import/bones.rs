//! Writes bodies as bones, with every position in the world frame of the rest pose.

use super::anatomy::{Coordinate, Drive, GROUND, Kind, Shape, Step};
use super::writer::Writer;
use crate::geometry::{Frame, Vec3};
use crate::model::Unit;
use crate::spec::text::{digits, list, number, quoted, vector};

/// Metres. A body that points nowhere is written this long, and bodies closer than this are in one place.
const STUB: f64 = 0.01;

/// A step that moves, with the world frame that it starts from.
struct Motion<'a> {
    step: &'a Step,
    frame: Frame,
}

impl Writer<'_> {
    pub(super) fn bones(&mut self) {
        let (anatomy, layout) = (self.anatomy, self.layout);
        let mut child_starts = vec![Vec::new(); anatomy.bodies.len()];
        let joints = || layout.order.iter().filter_map(|&body| Some(&anatomy.joints[layout.joints[body]?]));
        joints().for_each(|joint| child_starts[joint.parent].push(layout.frames[joint.child].translation.vector));
        for joint in joints() {
            self.bone(joint.child, (joint.parent != GROUND).then_some(joint.parent), &child_starts[joint.child]);
            self.text.mark(&joint.origin);
            self.joint(&joint.origin.name, joint.parent, &joint.steps, &joint.coordinates);
        }
        // Last, so that the first root is the figure's own.
        if self.uses_ground() {
            self.bone(GROUND, None, &[]);
        }
    }

    fn bone(&mut self, index: usize, parent: Option<usize>, child_starts: &[Vec3]) {
        let (body, frame) = (&self.anatomy.bodies[index], &self.layout.frames[index]);
        let start = frame.translation.vector;
        let is_apart = |point: &Vec3| (point - start).norm() >= STUB;
        // A limb runs to its farthest child; a hub such as a pelvis, to amid its children.
        let apart: Vec<Vec3> = child_starts.iter().copied().filter(is_apart).collect();
        let amid = Some(apart.iter().sum::<Vec3>() / apart.len().max(1) as f64).filter(|_| !apart.is_empty());
        let own_end = Some(start + frame * body.centre * 2.0).filter(|_| apart.len() == child_starts.len());
        let end = amid.filter(is_apart).or(apart.first().copied()).or(own_end.filter(is_apart));
        self.text.element("bone", &body.origin, &self.bone_names[index]);
        if let Some(parent) = parent {
            self.text.key("parent", quoted(&self.bone_names[parent]));
        }
        self.text.key("start", vector(&start));
        self.text.key("end", vector(&end.unwrap_or(start - Vec3::y() * STUB)));
        let files = body.meshes.iter().zip(self.mesh_files.get(index).into_iter().flatten());
        let meshes: Vec<String> = files
            .filter_map(|(mesh, file)| {
                let placed = frame * mesh.frame;
                let scale = if mesh.scale == Vec3::repeat(1.0) {
                    String::new()
                } else {
                    format!(", scale = {}", vector(&mesh.scale))
                };
                let rotation = list(placed.rotation.scaled_axis().iter().map(|part| number(part.to_degrees(), 4)));
                let at = list(placed.translation.vector.iter().map(|&part| number(part, 6)));
                Some(format!("{{ file = {}{scale}, rotation = {rotation}, at = {at} }}", quoted(file.as_ref()?)))
            })
            .collect();
        // Among meshes, a body that never had one only carries joints or points.
        let has_meshes = self.mesh_files.iter().flatten().any(Option::is_some);
        if !meshes.is_empty() {
            self.text.key("mesh", rows(meshes));
        } else if body.meshes.is_empty() && (has_meshes || end.is_none()) || index == GROUND {
            self.text.key("shape", quoted("none"));
        }
    }

    /// The joint of the bone that was written last, which `steps` lead to from the body `parent`.
    pub(super) fn joint(&mut self, name: &str, parent: usize, steps: &[Step], coordinates: &[usize]) {
        let (mut frame, mut motions) = (self.layout.frames[parent], Vec::new());
        for step in steps {
            if !matches!(step, Step::Fixed(_)) {
                motions.push(Motion { step, frame });
            }
            frame *= step.frame(&self.layout.values);
        }
        let start = frame.translation.vector;
        if let ([motion], &[own]) = (&motions[..], coordinates)
            && let Some(kind) = self.plain_kind(motion, own, &start)
        {
            let coordinate = &self.anatomy.coordinates[own];
            self.text.mark(&coordinate.origin);
            self.text.key(
                "joint",
                format!("{{ name = {}, {kind}{} }}", quoted(&coordinate.origin.name), self.limits(coordinate)),
            );
        } else if !motions.is_empty() || !coordinates.is_empty() {
            self.text.key("joint.name", quoted(name));
            self.text.key("joint.type", quoted("custom"));
            let declared = coordinates.iter().map(|&own| &self.anatomy.coordinates[own]).map(|coordinate| {
                let kind = match coordinate.kind {
                    Kind::Lone(Unit::Angle) => "",
                    Kind::Lone(Unit::Length) => ", type = \"length\"",
                    Kind::Ball | Kind::Free => ", type = \"ball\"",
                };
                format!("{{ name = {}{kind}{} }}", quoted(&coordinate.origin.name), self.limits(coordinate))
            });
            if !coordinates.is_empty() {
                self.text.key("joint.coordinates", rows(declared.collect()));
            }
            self.text.key("joint.motions", rows(motions.iter().map(|motion| self.motion(motion, &start)).collect()));
        }
    }

    /// The `type` and the `axis` of a joint that needs no list of motions.
    fn plain_kind(&self, Motion { step, frame }: &Motion<'_>, own: usize, start: &Vec3) -> Option<String> {
        let kind = self.anatomy.coordinates[own].kind;
        let axis = |axis: &Vec3, drive: &Drive| match &drive.shape {
            Shape::Polynomial(terms) if drive.coordinate == own && matches!(terms[..], [_, 1.0 | -1.0]) => {
                Some(vector(&(frame * axis * terms[1])))
            }
            _ => None,
        };
        match step {
            Step::Slide(along, drive) => Some(format!("type = \"slide\", axis = {}", axis(along, drive)?)),
            _ if pivot(frame, start).is_some() => None,
            Step::Turn(about, drive) => Some(format!("type = \"hinge\", axis = {}", axis(about, drive)?)),
            _ => Some(format!("type = \"{}\"", if kind == Kind::Free { "free" } else { "ball" })),
        }
    }

    fn motion(&self, Motion { step, frame }: &Motion<'_>, start: &Vec3) -> String {
        let pivot = pivot(frame, start).unwrap_or_default();
        match step {
            Step::Turn(axis, drive) => {
                format!("{{ turn = {}, {}{pivot} }}", vector(&(frame * axis)), self.drive(drive, Unit::Angle, false))
            }
            Step::Slide(axis, drive) => {
                format!("{{ slide = {}, {} }}", vector(&(frame * axis)), self.drive(drive, Unit::Length, false))
            }
            Step::Ball(own) => {
                format!("{{ coordinate = {}{pivot} }}", quoted(&self.anatomy.coordinates[*own].origin.name))
            }
            Step::Fixed(_) => String::new(),
        }
    }

    fn limits(&self, coordinate: &Coordinate) -> String {
        let unit = coordinate.unit();
        if let Some(drive) = &coordinate.follows {
            return format!(", follows = {{ {} }}", self.drive(drive, unit, true));
        }
        let (rest, usual) = (unit.to_file(coordinate.rest), if unit == Unit::Angle { 180.0 } else { 1.0 });
        let range = coordinate.range.map(|range| range.map(|limit| unit.to_file(limit)));
        let range = range.or((rest != 0.0).then_some([rest - usual, rest + usual])).map(|[least, most]| {
            // The pose as written must be in range. Rounding to fewer decimals than `rest` could take it out.
            let limit = |value: f64, holds: bool| if holds { number(value, 6) } else { number(rest, 9) };
            format!(", range = [{}, {}]", limit(least, least < rest - 1e-6), limit(most, most > rest + 1e-6))
        });
        let rest = if rest == 0.0 { String::new() } else { format!(", rest = {}", number(rest, 9)) };
        format!("{}{rest}{}", range.unwrap_or_default(), if coordinate.is_locked { ", locked = true" } else { "" })
    }

    /// A motion counts from its rest value, so only a follower needs its constant term.
    fn drive(&self, drive: &Drive, output: Unit, needs_constant: bool) -> String {
        let leader = &self.anatomy.coordinates[drive.coordinate];
        let input = leader.unit();
        let keys = |keys: &[[f64; 2]]| {
            list(keys.iter().map(|&[x, y]| list([digits(input.to_file(x)), digits(output.to_file(y))])))
        };
        let function = match &drive.shape {
            Shape::Spline(own) => format!(", spline = {}", keys(own)),
            Shape::Lines(own) => format!(", lines = {}", keys(own)),
            Shape::Polynomial(terms) => {
                let count = terms.iter().rposition(|&term| term != 0.0).map_or(0, |last| last + 1);
                let scaled = terms[..count]
                    .iter()
                    .zip(0..)
                    .map(|(&term, power)| output.to_file(term) * input.to_model(1.0).powi(power));
                match &scaled.map(digits).collect::<Vec<_>>()[..] {
                    [] => ", ratio = 0".to_owned(),
                    [constant, ratio] if constant == "0" || !needs_constant => {
                        if ratio == "1" {
                            String::new()
                        } else {
                            format!(", ratio = {ratio}")
                        }
                    }
                    terms => format!(", polynomial = {}", list(terms)),
                }
            }
        };
        format!("coordinate = {}{function}", quoted(&leader.origin.name))
    }
}

/// The key for a turn that is not about the bone's start.
fn pivot(frame: &Frame, start: &Vec3) -> Option<String> {
    let pivot = frame.translation.vector;
    ((pivot - start).norm() > 1e-10).then(|| format!(", pivot = {}", vector(&pivot)))
}

/// A list with one item on each line.
pub(super) fn rows(items: Vec<String>) -> String {
    if items.len() < 2 { list(items) } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}
