//! Joints, their coordinates, and the functions that drive them.

use super::Converter;
use super::values::{COARSE, FINE};
use crate::geometry::{Frame, Vec3};
use crate::import::anatomy::{Coordinate, Drive, Kind, Shape, Step};
use crate::kinematics::Unit;
use crate::spec::joint::{self as spec, CoordinateKind, JointKind};
use crate::spec::{Located, TableOr};

/// A step that moves, with the world frame that it starts from.
struct PlacedStep<'a> {
    step: &'a Step,
    frame: Frame,
}

impl PlacedStep<'_> {
    /// What it turns about, unless that is the bone's `start`.
    fn pivot(&self, start: &Vec3) -> Option<Vec3> {
        Some(self.frame.translation.vector).filter(|pivot| (pivot - start).norm() > 1e-10)
    }
}

impl Converter<'_> {
    /// The joint that `steps` make from the body `parent`. `None` for a weld.
    pub(super) fn joint(
        &mut self,
        name: &str,
        parent: usize,
        steps: &[Step],
        coordinates: &[usize],
    ) -> Option<Located<spec::Joint>> {
        let mut frame = self.layout.frames[parent];
        let mut moving = Vec::new();
        for step in steps {
            if step.moves() {
                moving.push(PlacedStep { step, frame });
            }
            frame *= step.frame(&self.layout.values);
        }
        let start = frame.translation.vector;

        if let ([only], &[own]) = (&moving[..], coordinates)
            && !self.is_recorded_in_radians(own)
            && let Some((kind, axis)) = self.plain_kind(only, own, &start)
        {
            let spec::Coordinate { name, range, rest, locked, clamped, follows, damping, armature, .. } =
                self.coordinate(own).value;
            let axis = axis.map(|axis| self.values.vector(axis));
            let joint = spec::Joint {
                name: Some(name),
                kind,
                axis,
                range,
                rest,
                locked,
                clamped,
                follows,
                damping,
                armature,
                ..Default::default()
            };
            return Some(self.values.located(joint));
        }
        if moving.is_empty() && coordinates.is_empty() {
            return None;
        }
        let motions = moving.iter().map(|step| self.values.located(self.motion(step, &start))).collect();
        let mut joint = self.values.located(spec::Joint {
            name: Some(self.values.name(name)),
            kind: JointKind::Custom,
            motions: Some(self.values.located(motions)),
            ..Default::default()
        });
        if !coordinates.is_empty() {
            let value = coordinates.iter().map(|&own| self.coordinate(own)).collect();
            joint.value.coordinates = Some(Located { value, span: joint.span });
        }
        Some(joint)
    }

    /// The type and the axis of a joint that needs no list of motions.
    fn plain_kind(&self, placed: &PlacedStep<'_>, own: usize, start: &Vec3) -> Option<(JointKind, Option<Vec3>)> {
        let direct_axis = |axis: &Vec3, drive: &Drive| match &drive.shape {
            Shape::Polynomial(terms) if drive.coordinate == own && matches!(terms[..], [_, 1.0 | -1.0]) => {
                Some(placed.frame * axis * terms[1])
            }
            _ => None,
        };
        match placed.step {
            Step::Slide(axis, drive) => Some((JointKind::Slide, Some(direct_axis(axis, drive)?))),
            _ if placed.pivot(start).is_some() => None,
            Step::Turn(axis, drive) => Some((JointKind::Hinge, Some(direct_axis(axis, drive)?))),
            _ if self.anatomy.coordinates[own].kind == Kind::Free => Some((JointKind::Free, None)),
            _ => Some((JointKind::Ball, None)),
        }
    }

    fn motion(&self, placed: &PlacedStep<'_>, start: &Vec3) -> spec::Motion {
        let pivot = placed.pivot(start).map(|pivot| self.values.vector(pivot));
        let in_world = |axis: &Vec3| Some(self.values.vector(placed.frame * axis));
        let driven = |drive: &Drive, unit: Unit| spec::Motion::driven_by(self.drive(drive, unit, false));
        match placed.step {
            Step::Turn(axis, drive) => spec::Motion { turn: in_world(axis), pivot, ..driven(drive, Unit::Angle) },
            Step::Slide(axis, drive) => spec::Motion { slide: in_world(axis), ..driven(drive, Unit::Length) },
            Step::Ball(own) => {
                let coordinate = self.values.name(&self.anatomy.coordinates[*own].origin.name);
                spec::Motion { coordinate, pivot, ..Default::default() }
            }
            Step::Fixed(_) => unreachable!("a fixed step is never placed"),
        }
    }

    fn coordinate(&mut self, index: usize) -> Located<spec::Coordinate> {
        let coordinate = &self.anatomy.coordinates[index];
        self.values.move_to(&coordinate.origin);
        let (values, unit) = (&self.values, coordinate.unit());
        let unless_zero = |value: f64| (value > 0.0).then(|| values.located(value));
        let mut converted = spec::Coordinate {
            name: values.name(&coordinate.origin.name),
            kind: match coordinate.kind {
                Kind::Single(Unit::Angle) => CoordinateKind::Angle,
                Kind::Single(Unit::Length) => CoordinateKind::Length,
                Kind::Ball | Kind::Free => CoordinateKind::Ball,
            },
            recorded_in_radians: self.is_recorded_in_radians(index),
            damping: coordinate.resistance.damping.map(|damping| values.located(damping.max(0.0))),
            armature: unless_zero(coordinate.resistance.armature),
            ..Default::default()
        };
        if let Some(drive) = &coordinate.follows {
            converted.follows = Some(values.located(self.drive(drive, unit, true)));
        } else {
            converted.range = self.range(coordinate).map(|range| values.located(TableOr::Short(range)));
            converted.rest = (coordinate.rest != 0.0).then(|| values.number(unit.to_file(coordinate.rest), FINE));
            converted.clamped = (!coordinate.is_clamped && !coordinate.is_locked).then(|| values.located(false));
            converted.locked = coordinate.is_locked.then(|| values.located(true));
        }
        values.located(converted)
    }

    fn is_recorded_in_radians(&self, index: usize) -> bool {
        let coordinate = &self.anatomy.coordinates[index];
        coordinate.is_recorded_in_radians && coordinate.unit() == Unit::Angle
    }

    /// In degrees or metres. It is widened to hold the pose as written.
    fn range(&self, coordinate: &Coordinate) -> Option<[f64; 2]> {
        let unit = coordinate.unit();
        let rest = unit.to_file(coordinate.rest);
        let usual_reach = if unit == Unit::Angle { 180.0 } else { 1.0 };
        let [least, most] = match coordinate.range {
            Some(range) => range.map(|limit| unit.to_file(limit)),
            None if rest != 0.0 => [rest - usual_reach, rest + usual_reach],
            None => return None,
        };
        // A limit at `rest` is rounded as that is, or it could shut it out.
        let limit = |value: f64, is_clear_of_rest: bool| match is_clear_of_rest {
            true => self.values.rounded(value, COARSE),
            false => self.values.rounded(rest, FINE),
        };
        Some([limit(least, least < rest - 1e-6), limit(most, most > rest + 1e-6)])
    }

    /// A motion counts from its rest value, so only a follower needs its constant term.
    fn drive(&self, drive: &Drive, output: Unit, needs_constant: bool) -> spec::Drive {
        let (values, leader) = (&self.values, &self.anatomy.coordinates[drive.coordinate]);
        let input = leader.unit();
        let key = |&[x, y]: &[f64; 2]| {
            values.located([input.to_file(x), output.to_file(y)].map(|own| values.significant(own)))
        };
        let mut converted = spec::Drive { coordinate: values.name(&leader.origin.name), ..Default::default() };
        match &drive.shape {
            Shape::Within(range, shape) => {
                converted = self.drive(&Drive { shape: (**shape).clone(), ..*drive }, output, needs_constant);
                converted.within =
                    Some(values.located(range.map(|limit| values.rounded(input.to_file(limit), COARSE))));
            }
            Shape::Spline(keys) => converted.spline = Some(values.located(keys.iter().map(key).collect())),
            Shape::Lines(keys) => converted.lines = Some(values.located(keys.iter().map(key).collect())),
            Shape::Polynomial(terms) => {
                let count = terms.iter().rposition(|&term| term != 0.0).map_or(0, |last| last + 1);
                let in_file_units =
                    |(&term, power): (&f64, i32)| output.to_file(term) * input.to_model(1.0).powi(power);
                let terms: Vec<f64> = terms[..count].iter().zip(0..).map(in_file_units).collect();
                match terms[..] {
                    [] => converted.ratio = Some(values.located(0.0)),
                    [constant, ratio] if constant == 0.0 || !needs_constant => {
                        converted.ratio =
                            Some(values.located(values.significant(ratio))).filter(|ratio| ratio.value != 1.0);
                    }
                    _ => {
                        converted.polynomial =
                            Some(values.located(terms.iter().map(|&term| values.significant(term)).collect()))
                    }
                }
            }
        }
        converted
    }
}
