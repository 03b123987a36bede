//! What both model formats say, in their own axes and local frames. Metres and radians.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::hill::Hill;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::files::Files;
use crate::geometry::{Curve, Frame, Function, Point, Rotation, Solid, Vec3};
use crate::kinematics::Unit;
use crate::mechanics::{MassProperties, Resistance};
use crate::spec::path::WrapRule;
use crate::spec::xml::Element;

/// The index of the body that never moves.
pub(super) const GROUND: usize = 0;

#[derive(Default)]
pub(super) struct Anatomy {
    pub credits: String,
    /// From the format's axes to ours.
    pub upright: Rotation,
    /// Set where the format does not say which way a figure faces.
    pub may_face_anywhere: bool,
    /// In m/s², and in the format's axes.
    pub gravity: Vec3,
    /// The `rule` of its wraps.
    pub rule: WrapRule,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub coordinates: Vec<Coordinate>,
    pub surfaces: Vec<Surface>,
    pub muscles: Vec<Muscle>,
    /// Each with its muscles' names.
    pub groups: Vec<(String, Vec<String>)>,
    /// What has no bearing on the geometry: names, by kind.
    pub left_out: BTreeMap<String, Vec<String>>,
    /// What does.
    pub warnings: Vec<Diagnostic>,
    /// What bears only on forces.
    pub doubts: Vec<Diagnostic>,
}

/// An element's name, and where the model defines it.
#[derive(Clone)]
pub(super) struct Origin {
    pub name: String,
    pub source: Arc<Source>,
    pub span: Span,
}

pub(super) struct Body {
    pub origin: Origin,
    /// Where most of it is, which a bone with no children points at.
    pub centre: Vec3,
    /// In its own frame, if the model says.
    pub mass: Option<MassProperties>,
    pub meshes: Vec<Mesh>,
}

impl Body {
    /// With no mass and no meshes yet.
    pub fn new(origin: Origin) -> Body {
        Body { origin, centre: Vec3::zeros(), mass: None, meshes: Vec::new() }
    }
}

pub(super) struct Mesh {
    pub origin: Origin,
    /// As the model names it.
    pub file: String,
    /// Where to look for it, in order.
    pub folders: Vec<PathBuf>,
    pub frame: Frame,
    pub scale: Vec3,
    /// It is neither looked for nor drawn, but its body still gets a bone.
    pub is_hidden: bool,
}

impl Mesh {
    pub fn find(&self, files: &Files) -> Option<PathBuf> {
        let named = PathBuf::from(self.file.replace('\\', "/"));
        let names = [named.as_path(), Path::new(named.file_name().unwrap_or_default())];
        let mut paths = names.iter().flat_map(|name| self.folders.iter().map(move |folder| folder.join(name)));
        paths.find_map(|path| files.find_in_any_case(&path))
    }
}

/// The child's frame is the parent's times each step in turn.
pub(super) struct Joint {
    pub origin: Origin,
    pub parent: usize,
    pub child: usize,
    pub steps: Vec<Step>,
    pub coordinates: Vec<usize>,
}

#[derive(Clone)]
pub(super) enum Step {
    Fixed(Frame),
    Turn(Vec3, Drive),
    Slide(Vec3, Drive),
    /// By the ball or the free joint that this coordinate stands for.
    Ball(usize),
}

pub(super) struct Coordinate {
    pub origin: Origin,
    pub kind: Kind,
    pub range: Option<[f64; 2]>,
    pub rest: f64,
    pub is_locked: bool,
    /// Whether its program keeps it within its range.
    pub is_clamped: bool,
    /// Set where OpenSim's motion files never turn it into degrees.
    pub is_recorded_in_radians: bool,
    pub resistance: Resistance,
    pub follows: Option<Drive>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// An angle or a length.
    Single(Unit),
    Ball,
    Free,
}

#[derive(Clone)]
pub(super) struct Drive {
    pub coordinate: usize,
    pub shape: Shape,
}

/// A function of one value. Keys rise, and there are at least two.
#[derive(Clone)]
pub(super) enum Shape {
    /// From the constant coefficient up.
    Polynomial(Vec<f64>),
    Spline(Vec<[f64; 2]>),
    Lines(Vec<[f64; 2]>),
    /// Of a value that is first clamped to a range.
    Within([f64; 2], Box<Shape>),
}

pub(super) struct Surface {
    pub origin: Origin,
    pub body: usize,
    pub frame: Frame,
    pub solid: Solid,
    /// In its own frame.
    pub side: Option<Vec3>,
}

pub(super) struct Muscle {
    pub origin: Origin,
    pub stops: Vec<Stop>,
    pub hill: Hill,
    pub is_enabled: bool,
}

pub(super) enum Stop {
    Point(Site),
    Wrap { surface: usize, side: Option<(usize, Point)>, spans: Option<usize> },
}

pub(super) struct Site {
    pub name: String,
    pub body: usize,
    /// Slides in these move it from the body's origin.
    pub steps: Vec<Step>,
    /// A coordinate, and the range of it in which the point counts.
    pub when: Option<(usize, [f64; 2])>,
    pub pulley: Option<f64>,
}

/// Hands out each name once.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        // Counting on from the number of names keeps many namesakes quick.
        for number in [2, 3].into_iter().chain(self.0.len()..) {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{wanted}_{number}");
        }
        name
    }
}

impl Anatomy {
    pub fn leave_out(&mut self, kind: &str, name: &str) {
        self.left_out.entry(kind.to_owned()).or_default().push(name.to_owned());
    }

    /// Constraints, prescribed motions and actuators move the model in its own program, and do not here.
    pub fn warning_of_what_is_left_out(&self) -> Option<Diagnostic> {
        let moves_the_model = |kind: &str| {
            kind.ends_with("Constraint")
                || kind.ends_with("Actuator")
                || kind.starts_with("prescribed")
                || kind.starts_with("actuator")
        };
        let counted = self.count_left_out(moves_the_model)?;
        let message = format!("these move the model in its own program, and are left out: {counted}");
        let Origin { source, span, .. } = &self.bodies[GROUND].origin;
        let warning = Diagnostic::warning(
            message,
            "`sinew import` names each of them; play a recording of the motion that they make",
        );
        Some(warning.at(source, *span))
    }

    pub fn warn_of_guessed_names(&mut self) {
        let bodies = self.bodies.iter().map(|body| &body.origin);
        let coordinates = self.coordinates.iter().map(|coordinate| &coordinate.origin);
        let mut origins = bodies.chain(coordinates).chain(self.muscles.iter().map(|muscle| &muscle.origin));
        let doubt = origins.find_map(|Origin { name, source, span }| Some(source.doubt_about(name)?.at(source, *span)));
        self.warnings.extend(doubt);
    }

    /// Ligaments, springs, contacts and the like bear loads in the model's own program, and do not here.
    pub fn doubt_what_is_left_out(&mut self) {
        let bears_loads = |kind: &str| {
            ["Force", "Ligament", "Spring", "Damper", "force curves", "stiffness"]
                .iter()
                .any(|word| kind.contains(word))
        };
        if let Some(counted) = self.count_left_out(bears_loads) {
            let origin = self.bodies[GROUND].origin.clone();
            let message = format!("these bear on forces in the model's own program, and are left out: {counted}");
            self.doubt(&origin, message, "expect the muscles' effort to differ where they act");
        }
    }

    /// Such as "2 × WeldConstraint, 1 × PointActuator".
    fn count_left_out(&self, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        let kinds = self.left_out.iter().filter(|(kind, _)| is_wanted(kind));
        let counted: Vec<String> = kinds.map(|(kind, names)| format!("{} × {kind}", names.len())).collect();
        (!counted.is_empty()).then(|| counted.join(", "))
    }

    /// A warning for those who ask for forces.
    pub fn doubt(&mut self, origin: &Origin, message: String, help: &str) {
        self.doubts.push(Diagnostic::warning(message, help).at(&origin.source, origin.span));
    }

    pub fn warn(&mut self, origin: &Origin, message: String, help: &str) {
        self.warnings.push(Diagnostic::warning(message, help).at(&origin.source, origin.span));
    }
}

impl Origin {
    pub fn of(element: &Element) -> Origin {
        Origin::named(element, element.name())
    }

    pub fn named(element: &Element, name: &str) -> Origin {
        Origin { name: name.to_owned(), source: element.source.clone(), span: element.span }
    }

    pub fn refuse_negative_mass(&self, mass: f64) -> Result<(), Diagnostic> {
        let error = || self.error(format!("`{}` has a negative mass", self.name), "give it one of 0 or more");
        if mass < 0.0 { Err(error()) } else { Ok(()) }
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message, help).at(&self.source, self.span)
    }
}

impl Coordinate {
    pub fn unit(&self) -> Unit {
        if let Kind::Single(unit) = self.kind { unit } else { Unit::Angle }
    }
}

impl Drive {
    pub fn direct(coordinate: usize) -> Drive {
        Drive { coordinate, shape: Shape::Polynomial(vec![0.0, 1.0]) }
    }
}

impl Shape {
    pub fn value(&self, input: f64) -> f64 {
        let function = match self.clone() {
            Shape::Polynomial(coefficients) => Function::Polynomial(coefficients),
            Shape::Spline(keys) => Function::Curve(Curve::spline(keys)),
            Shape::Lines(keys) => Function::Curve(Curve::lines(keys)),
            Shape::Within(range, shape) => return shape.value(Function::Clamp(range).value_and_slope(input).0),
        };
        function.value_and_slope(input).0
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Shape::Polynomial(coefficients) => coefficients.iter().skip(1).all(|&each| each == 0.0),
            Shape::Spline(keys) | Shape::Lines(keys) => keys.iter().all(|key| key[1] == keys[0][1]),
            Shape::Within(_, shape) => shape.is_constant(),
        }
    }

    pub fn scaled(mut self, factor: f64) -> Shape {
        match &mut self {
            Shape::Polynomial(coefficients) => coefficients.iter_mut().for_each(|each| *each *= factor),
            Shape::Spline(keys) | Shape::Lines(keys) => keys.iter_mut().for_each(|key| key[1] *= factor),
            Shape::Within(_, shape) => **shape = shape.clone().scaled(factor),
        }
        self
    }
}

impl Step {
    pub fn shift(by: Vec3) -> Step {
        Step::Fixed(Frame::from(by))
    }

    pub fn moves(&self) -> bool {
        !matches!(self, Step::Fixed(_))
    }

    pub fn frame(&self, values: &[f64]) -> Frame {
        let value = |drive: &Drive| drive.shape.value(values[drive.coordinate]);
        match self {
            Step::Fixed(frame) => *frame,
            Step::Turn(axis, drive) => Frame::rotation(axis * value(drive)),
            Step::Slide(axis, drive) => Frame::from(axis * value(drive)),
            Step::Ball(_) => Frame::identity(),
        }
    }
}

/// The steps that undo these.
pub(super) fn reversed(steps: &[Step]) -> Vec<Step> {
    let undo = |step: &Step| match step.clone() {
        Step::Fixed(frame) => Step::Fixed(frame.inverse()),
        Step::Turn(axis, drive) => Step::Turn(-axis, drive),
        Step::Slide(axis, drive) => Step::Slide(-axis, drive),
        ball @ Step::Ball(_) => ball,
    };
    steps.iter().rev().map(undo).collect()
}
