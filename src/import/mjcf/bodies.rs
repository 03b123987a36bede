//! The tree of bodies, with their joints, sites and geoms.

use super::settings::{MAIN, Styled};
use super::{Reader, find, held};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Point, Vec3};
use crate::import::anatomy::{Body, Coordinate, Drive, GROUND, Joint, Kind, Origin, Shape, Step};
use crate::kinematics::Unit;
use crate::mechanics::Resistance;
use crate::spec::xml::Element;

/// Where an element stands in the tree.
#[derive(Clone, Copy)]
struct Within {
    body: usize,
    /// Of the `<frame>` elements around it.
    frame: Frame,
    class: usize,
}

impl<'a> Reader<'a> {
    /// Body `n` gets joint `n − 1`, which holds all of its `<joint>` elements.
    pub(super) fn add_bodies(&mut self, model: &'a Element) -> Result<(), Diagnostic> {
        self.anatomy.bodies.push(Body::new(Origin::named(model, "world")));
        let world = Within { body: GROUND, frame: Frame::identity(), class: MAIN };
        let mut waiting: Vec<(&Element, Within)> = held(model, "worldbody").map(|child| (child, world)).collect();
        waiting.reverse();
        while let Some((element, within)) = waiting.pop() {
            let styled = self.settings.styled(element, within.class)?;
            let frame = within.frame * styled.frame()?;
            match element.tag.as_str() {
                "body" => {
                    let class = self.settings.class(element, "childclass", within.class)?;
                    let inner =
                        Within { body: self.add_body(element, within.body, frame), frame: Frame::identity(), class };
                    waiting.extend(element.children.iter().rev().map(|child| (child, inner)));
                }
                "frame" => {
                    let own_class = self.settings.class(element, "class", within.class)?;
                    let class = self.settings.class(element, "childclass", own_class)?;
                    let inner = Within { frame, class, ..within };
                    waiting.extend(element.children.iter().rev().map(|child| (child, inner)));
                }
                "joint" | "freejoint" => self.add_joint(styled, within, frame)?,
                "site" => {
                    self.sites.insert(element.name(), (within.body, frame * Point::origin()));
                    self.reach_towards(within.body, 0.5 * frame.translation.vector);
                }
                "geom" => {
                    self.geoms.insert(element.name(), (styled, within.body, frame));
                    self.reach_towards(within.body, frame.translation.vector);
                    self.add_look(styled, within.body, frame)?;
                    self.add_geom_mass(styled, within.body, frame)?;
                }
                "inertial" => {
                    self.reach_towards(within.body, frame.translation.vector);
                    self.add_inertial(styled, within.body, frame)?;
                }
                tag @ ("camera" | "light") => self.anatomy.leave_out(tag, element.name()),
                tag => self.anatomy.warn(
                    &Origin::of(element),
                    format!("this <{tag}> is left out, with all that it holds"),
                    "save the model from MuJoCo, which writes it out as plain bodies",
                ),
            }
        }
        Ok(())
    }

    fn add_body(&mut self, element: &Element, parent: usize, frame: Frame) -> usize {
        let child = self.anatomy.bodies.len();
        let origin = Origin::named(element, element.attribute("name").unwrap_or(&format!("body_{child}")));
        self.anatomy.bodies.push(Body::new(origin.clone()));
        self.anatomy.joints.push(Joint {
            origin,
            parent,
            child,
            steps: vec![Step::Fixed(frame)],
            coordinates: Vec::new(),
        });
        child
    }

    fn reach_towards(&mut self, body: usize, centre: Vec3) {
        let own = &mut self.anatomy.bodies[body].centre;
        if centre.norm() > own.norm() {
            *own = centre;
        }
    }

    fn add_joint(&mut self, joint: Styled<'a>, within: Within, frame: Frame) -> Result<(), Diagnostic> {
        let (element, index) = (joint.element, self.anatomy.coordinates.len());
        if within.body == GROUND {
            return Err(element.error("the world cannot have a joint", "move it into a <body>"));
        }
        let kind = kind_of(joint)?;
        let is_in_angle_units = matches!(kind, Kind::Single(Unit::Angle) | Kind::Ball);
        let scale = if is_in_angle_units { self.settings.angle_unit } else { 1.0 };
        let is_limited = |range: &[f64; 2]| joint.word("limited") != Some("false") && range[0] != range[1];
        let range = joint.values("range")?.filter(is_limited).map(|range| range.map(|limit| limit * scale));
        // The body stands as written when its joint is at `ref`.
        let rest = joint.item("ref", 0)?.filter(|_| matches!(kind, Kind::Single(_))).unwrap_or(0.0) * scale;
        let drive = Drive { coordinate: index, shape: Shape::Polynomial(vec![-rest, 1.0]) };
        let axis = || Ok(within.frame * joint.direction("axis", joint.values("axis")?.map_or(Vec3::z(), Vec3::from))?);
        let (step, range, pivot) = match kind {
            Kind::Single(Unit::Angle) => (Step::Turn(axis()?, drive), range, frame.translation.vector),
            Kind::Single(Unit::Length) => (Step::Slide(axis()?, drive), range, Vec3::zeros()),
            Kind::Ball => (Step::Ball(index), range.map(|[_, most]| [-most, most]), frame.translation.vector),
            Kind::Free => (Step::Ball(index), None, Vec3::zeros()),
        };
        let own = &mut self.anatomy.joints[within.body - 1];
        let unnamed = if own.coordinates.is_empty() { own.origin.name.clone() } else { format!("joint_{index}") };
        own.steps.extend([Step::shift(pivot), step, Step::shift(-pivot)]);
        own.coordinates.push(index);
        self.coordinates.insert(element.name(), index);
        let origin = Origin::named(element, element.attribute("name").unwrap_or(&unnamed));
        let number = |key: &str| Ok::<_, Diagnostic>(joint.item(key, 0)?.unwrap_or(0.0));
        let resistance = Resistance { damping: Some(number("damping")?), armature: number("armature")? };
        if number("stiffness")? != 0.0 || number("frictionloss")? != 0.0 {
            self.anatomy.leave_out("joint's stiffness or friction", &origin.name);
        }
        let is_clamped = range.is_some() || !matches!(kind, Kind::Single(_));
        self.anatomy.coordinates.push(Coordinate {
            origin,
            kind,
            range,
            rest,
            is_locked: false,
            is_clamped,
            is_recorded_in_radians: false,
            resistance,
            follows: None,
        });
        Ok(())
    }

    /// MuJoCo's polynomial takes and gives offsets from `ref`.
    pub(super) fn add_equality(&mut self, element: &'a Element) -> Result<(), Diagnostic> {
        let equality = self.settings.styled(element, MAIN)?;
        if equality.word("active") == Some("false") {
            self.anatomy.leave_out("inactive equality", element.name());
            return Ok(());
        }
        let follower = element.attribute("joint1").map(|_| find(&self.coordinates, "joint", element, "joint1"));
        let Some(follower) = follower.transpose()?.filter(|&own| self.anatomy.coordinates[own].follows.is_none())
        else {
            let message = format!("the <{}> equality `{}` is left out", element.tag, element.name());
            self.anatomy.warn(&Origin::of(element), message, "a joint can follow one other joint, and nothing else");
            return Ok(());
        };
        let leader =
            element.attribute("joint2").map(|_| find(&self.coordinates, "joint", element, "joint2")).transpose()?;
        let leader_rest = leader.map_or(0.0, |leader| self.anatomy.coordinates[leader].rest);
        let mut terms = polynomial(equality, leader_rest)?;
        let own = &mut self.anatomy.coordinates[follower];
        terms[0] += own.rest;
        match leader {
            Some(coordinate) => own.follows = Some(Drive { coordinate, shape: Shape::Polynomial(terms.to_vec()) }),
            None => (own.rest, own.is_locked) = (terms[0], true),
        }
        Ok(())
    }
}

fn kind_of(joint: Styled<'_>) -> Result<Kind, Diagnostic> {
    let word = if joint.element.tag == "freejoint" { "free" } else { joint.word("type").unwrap_or("hinge") };
    match word {
        "hinge" => Ok(Kind::Single(Unit::Angle)),
        "slide" => Ok(Kind::Single(Unit::Length)),
        "ball" => Ok(Kind::Ball),
        "free" => Ok(Kind::Free),
        _ => Err(joint.element.error(format!("`{word}` is not a type of joint"), "write hinge, slide, ball or free")),
    }
}

/// An equality's `polycoef` is in powers of x − `leader_rest`. These are in powers of x, from the constant one up.
fn polynomial(equality: Styled<'_>, leader_rest: f64) -> Result<[f64; 5], Diagnostic> {
    let mut terms = [0.0; 5];
    // Horner's rule: multiply by x − `leader_rest`, and add the next coefficient.
    for power in (0..terms.len()).rev() {
        let coefficient = equality.item("polycoef", power)?.unwrap_or(if power == 1 { 1.0 } else { 0.0 });
        let raised = [coefficient, terms[0], terms[1], terms[2], terms[3]];
        terms = std::array::from_fn(|own| raised[own] - leader_rest * terms[own]);
    }
    Ok(terms)
}
