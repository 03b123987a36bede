//! Joints, their coordinates, and the constraints that couple those.

use super::properties::Properties;
use super::{Part, Reader, offset};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, NO_LENGTH, Vec3};
use crate::import::anatomy::{Coordinate, Drive, Joint, Kind, Origin, Shape, Step, reversed};
use crate::kinematics::Unit;
use crate::spec::xml::Element;

/// Radians or metres.
const DEFAULT_RANGE: [f64; 2] = [-10.0, 10.0];
/// From this format on, OpenSim ignores `<reverse>`.
const NO_REVERSE_FROM: u32 = 30514;

pub(super) fn is_joint(tag: &str) -> bool {
    tag.ends_with("Joint")
}

/// The axes that a joint's first coordinates turn about, and those that the rest slide along.
fn axes(tag: &str) -> Option<(&'static [usize], &'static [usize])> {
    Some(match tag {
        "WeldJoint" => (&[], &[]),
        "PinJoint" => (&[2], &[]),
        "SliderJoint" => (&[], &[0]),
        "UniversalJoint" => (&[0, 1], &[]),
        "BallJoint" | "GimbalJoint" => (&[0, 1, 2], &[]),
        "PlanarJoint" => (&[2], &[0, 1]),
        "FreeJoint" => (&[0, 1, 2], &[0, 1, 2]),
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn add_joints(&mut self) -> Result<(), Diagnostic> {
        for part in self.parts.iter().filter(|part| is_joint(&part.element.tag)) {
            let (element, origin) = (part.element, Origin::of(part.element));
            let ((parent, in_parent), (child, in_child)) = self.ends(part)?;
            let coordinates = self.add_coordinates(element)?;
            let mut steps = match axes(&element.tag) {
                Some((turns, slides)) => {
                    let (turning, sliding) = coordinates.split_at(turns.len());
                    let along = |(&axis, &coordinate)| (Vec3::ith(axis, 1.0), Drive::direct(coordinate));
                    let slides = slides.iter().zip(sliding).map(along).map(|(axis, drive)| Step::Slide(axis, drive));
                    let turns = turns.iter().zip(turning).map(along).map(|(axis, drive)| Step::Turn(axis, drive));
                    slides.chain(turns).collect()
                }
                None if element.tag == "CustomJoint" => self.custom_steps(element)?,
                None => {
                    let message = format!("`{}` is welded: {} is not supported", origin.name, element.tag);
                    self.anatomy.warn(&origin, message, "make it a CustomJoint, or give the bone a joint by hand");
                    Vec::new()
                }
            };
            for &index in &coordinates {
                self.anatomy.coordinates[index].kind = Kind::Single(unit(index, &steps));
            }
            if self.version < NO_REVERSE_FROM && element.flag("reverse")? == Some(true) {
                steps = reversed(&steps);
            }
            steps.insert(0, Step::Fixed(in_parent));
            steps.push(Step::Fixed(in_child.inverse()));
            self.anatomy.joints.push(Joint { origin, parent, child, steps, coordinates });
        }
        Ok(())
    }

    /// The parent's body and the joint's frame on it, and the same for the child.
    #[expect(clippy::type_complexity)]
    fn ends(&self, Part { element, path, owner }: &Part<'_>) -> Result<((usize, Frame), (usize, Frame)), Diagnostic> {
        if let (Some(parent), Some(child)) = (element.socket("parent_frame"), element.socket("child_frame")) {
            return Ok((self.frame(element, path, parent)?, self.frame(element, path, child)?));
        }
        if let (Some(parent), Some(child)) = (element.connector("parent_body"), element.connector("child_body")) {
            let in_parent = upgraded(element, "location_in_parent", "orientation_in_parent")?;
            let in_child = upgraded(element, "location_in_child", "orientation_in_child")?;
            return Ok((
                (self.frame(element, "", parent)?.0, in_parent),
                (self.frame(element, "", child)?.0, in_child),
            ));
        }
        match (element.word("parent_body"), owner.and_then(|owner| self.bodies.get(&owner))) {
            (Some(parent), Some(&child)) => Ok((
                (self.frame(element, "", parent)?.0, upgraded(element, "location_in_parent", "orientation_in_parent")?),
                (child, upgraded(element, "location", "orientation")?),
            )),
            _ => Err(element.error(
                format!("the joint `{}` does not say which frames it joins", element.name()),
                "give it a <socket_parent_frame> and a <socket_child_frame>",
            )),
        }
    }

    fn add_coordinates(&mut self, joint: &Element) -> Result<Vec<usize>, Diagnostic> {
        let listed = joint.child("coordinates").map_or(joint.set("CoordinateSet"), |list| &list.children);
        let count = axes(&joint.tag).map_or(listed.len(), |(turns, slides)| turns.len() + slides.len());
        let first = self.anatomy.coordinates.len();
        for place in 0..count {
            let own = listed.get(place).unwrap_or(joint);
            let unnamed = || Origin::named(joint, &format!("{}_coord_{place}", joint.name()));
            let origin = if place < listed.len() { Origin::of(own) } else { unnamed() };
            if own.flag("prescribed")? == Some(true) {
                self.anatomy.leave_out("prescribed function", &origin.name);
            }

            self.coordinates.insert(origin.name.clone(), first + place);
            self.anatomy.coordinates.push(Coordinate {
                origin,
                kind: Kind::Single(Unit::Angle),
                range: Some(own.range()?.unwrap_or(DEFAULT_RANGE)),
                is_clamped: own.flag("clamped")?.unwrap_or(false),
                rest: own.value("default_value")?.unwrap_or(0.0),
                is_locked: own.flag("locked")?.unwrap_or(false),
                is_recorded_in_radians: joint.tag == "CustomJoint" && !is_rotational(joint, own.name()),
                resistance: Default::default(),
                follows: None,
            });
        }
        Ok((first..first + count).collect())
    }

    /// Three slides in the parent's frame, and then three turns.
    fn custom_steps(&mut self, joint: &Element) -> Result<Vec<Step>, Diagnostic> {
        let (mut slides, mut turns) = (Vec::new(), Vec::new());
        for (place, (own, is_turn)) in transform_axes(joint).enumerate() {
            let axis = own.values("axis")?.map_or(Vec3::ith(place % 3, 1.0), Vec3::from).try_normalize(NO_LENGTH);
            let axis = axis.ok_or_else(|| own.error("this axis is zero", "give it a direction, such as 0 0 1"))?;
            let name = own.word("coordinates").and_then(|names| names.split_whitespace().next());
            let coordinate = name.map(|name| self.coordinate(own, name)).transpose()?;
            let step = match (coordinate, self.function(own)?) {
                (Some(coordinate), Some(shape)) if !shape.is_constant() => {
                    let drive = Drive { coordinate, shape };
                    if is_turn { Step::Turn(axis, drive) } else { Step::Slide(axis, drive) }
                }
                // An axis with no function stays at 0, even if it names a coordinate.
                (_, shape) => {
                    let by = axis * shape.map_or(0.0, |shape| shape.value(0.0));
                    if is_turn { Step::Fixed(Frame::rotation(by)) } else { Step::shift(by) }
                }
            };
            if is_turn { &mut turns } else { &mut slides }.push((own.name(), step));
        }
        turns.sort_by_key(|&(name, _)| name);
        Ok(slides.into_iter().chain(turns).map(|(_, step)| step).collect())
    }

    pub(super) fn add_coupler(&mut self, coupler: &Element) -> Result<(), Diagnostic> {
        if !coupler.is_enabled("isEnforced")? {
            self.anatomy.leave_out("disabled constraint", coupler.name());
            return Ok(());
        }
        let follower = self.coordinate(coupler, coupler.word("dependent_coordinate_name").unwrap_or_default())?;
        let leaders: Vec<&str> =
            coupler.word("independent_coordinate_names").unwrap_or_default().split_whitespace().collect();
        let holder = coupler.child("coupled_coordinates_function").filter(|_| leaders.len() == 1);
        match holder.map(|holder| self.function(holder)).transpose()?.flatten() {
            Some(shape) if self.anatomy.coordinates[follower].follows.is_none() => {
                let shape = shape.scaled(coupler.value("scale_factor")?.unwrap_or(1.0));
                let coordinate = self.coordinate(coupler, leaders[0])?;
                self.anatomy.coordinates[follower].follows = Some(Drive { coordinate, shape });
            }
            _ => self.anatomy.warn(
                &Origin::of(coupler),
                format!("the constraint `{}` is left out", coupler.name()),
                "a coordinate can follow one function of one other coordinate",
            ),
        }
        Ok(())
    }
}

/// Whether OpenSim gives a custom joint's coordinate the motion type Rotational: the last axis that it drives through
/// a `LinearFunction` of slope ±1 is a turn.
fn is_rotational(joint: &Element, coordinate: &str) -> bool {
    let is_driven_directly = |axis: &Element| {
        let function = axis.child("function").unwrap_or(axis).child("LinearFunction");
        let slope =
            function.map(|own| own.values("coefficients").ok().flatten().map_or(1.0, |[slope, _]: [f64; 2]| slope));
        axis.word("coordinates").is_some_and(|names| names.split_whitespace().any(|name| name == coordinate))
            && slope.is_some_and(|slope| slope.abs() == 1.0)
    };
    let direct: Vec<bool> =
        transform_axes(joint).filter(|(axis, _)| is_driven_directly(axis)).map(|(_, is_turn)| is_turn).collect();
    !direct.is_empty() && !direct.contains(&false)
}

/// A custom joint's axes, each with whether it is a turn.
fn transform_axes(joint: &Element) -> impl Iterator<Item = (&Element, bool)> {
    let listed = joint.child("SpatialTransform").into_iter().flat_map(|transform| transform.all("TransformAxis"));
    listed.enumerate().map(|(place, own)| {
        (own, own.name().starts_with("rotation") || (place < 3 && !own.name().starts_with("translation")))
    })
}

/// An old joint's frame. OpenSim 4 keeps six digits of these when it opens such a file.
fn upgraded(joint: &Element, translation: &str, orientation: &str) -> Result<Frame, Diagnostic> {
    let rounded = |tag: &str| Ok(joint.vector(tag)?.map(|part| format!("{part:.5e}").parse().unwrap_or(part)));
    Ok(offset(rounded(translation)?, rounded(orientation)?))
}

/// A coordinate is a length if it only slides, or if it slides directly and turns only through curves.
fn unit(coordinate: usize, steps: &[Step]) -> Unit {
    let claims = steps.iter().filter_map(|step| match step {
        Step::Turn(_, drive) => Some((drive, Unit::Angle)),
        Step::Slide(_, drive) => Some((drive, Unit::Length)),
        _ => None,
    });
    let is_direct =
        |drive: &Drive| matches!(drive.shape, Shape::Polynomial(ref terms) if matches!(terms[..], [_, 1.0 | -1.0]));
    let own = claims.filter(|(drive, _)| drive.coordinate == coordinate);
    own.max_by_key(|&(drive, unit)| (is_direct(drive), unit == Unit::Angle)).map_or(Unit::Angle, |(_, unit)| unit)
}
