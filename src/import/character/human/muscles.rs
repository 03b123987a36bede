//! The humanoid's muscles, wraps and groups, on its bones as they lie in a character.

use super::super::{name, placeless, triple};
use super::joints::DrivenJoints;
use super::warp::Warp;
use super::{Grafts, Template};
use crate::compile::Parts;
use crate::compile::mirror::Side;
use crate::geometry::{Point, Vec3};
use crate::spec::path::{self, Stop, When, Wrap};
use crate::spec::skeleton::{Moves, Muscle, Number, Skeleton, Triple, entries};
use crate::spec::text::significant;
use crate::spec::{Located, Name, TableOr};

/// Carries the elements of one side over.
struct Carrier<'a> {
    template: &'a Template,
    grafts: &'a Grafts<'a>,
    driven: &'a DrivenJoints,
    side: Side,
}

pub(super) fn add_muscles(template: &Template, grafts: &Grafts<'_>, driven: &DrivenJoints, spec: &mut Skeleton) {
    let carrier = |side: &Side| Carrier { template, grafts, driven, side: *side };
    for wrap in &template.spec.wraps {
        spec.wraps.extend(Side::of(&wrap.mirror).iter().map(|side| carrier(side).wrap(wrap)));
    }
    for muscle in &template.spec.muscles {
        spec.muscles.extend(Side::of(&muscle.mirror).iter().map(|side| carrier(side).muscle(muscle)));
    }
    spec.groups.clone_from(&template.spec.groups);
    spec.isolate_goals = true;
}

fn scaled(number: &Option<Number>, factor: f64) -> Option<Number> {
    number.as_ref().map(|number| placeless(significant(number.value * factor, 4).min(1e9)))
}

/// Fibres and tendons scale as their path does in the neutral pose. A muscle that can move nothing only stretches along.
pub(super) fn fit_fibers(spec: &mut Skeleton, parts: &Parts, neutral_lengths: &[f64], own: &Parts) {
    for (index, muscle) in spec.muscles.iter_mut().enumerate() {
        let ratio = neutral_lengths[index] / own.muscles.paths[index].rest_length;
        muscle.fiber_length = scaled(&muscle.fiber_length, ratio);
        if let TableOr::Table(tendon) = &mut muscle.tendon.value {
            tendon.slack_length = scaled(&tendon.slack_length, ratio);
        }
        if parts.contraction.travels[index].actions.is_empty() {
            muscle.moves = Some(placeless(TableOr::Short(Vec::new())));
        }
    }
}

impl Carrier<'_> {
    fn warp(&self, bone: &str) -> &Warp<'_> {
        &self.grafts[&*self.side.name(bone)].warp
    }

    /// In the humanoid.
    fn position(&self, point: &path::Point) -> Point {
        let bone = self.template.bone(&self.side.name(&point.bone));
        let vector = |triple: &Triple| self.side.vector(triple.value.into());
        let along = bone.start.lerp(&bone.end, point.along.as_ref().map_or(0.5, |along| along.value));
        point.at.as_ref().map_or(along + point.offset.as_ref().map(vector).unwrap_or_default(), |at| vector(at).into())
    }

    fn point(&self, point: &path::Point) -> path::Point {
        let graft = &self.grafts[&*self.side.name(&point.bone)];
        let at = graft.warp.point(&self.position(point)).coords.map(|own| significant(own, 5));
        path::Point { bone: name(&graft.name), at: Some(triple(&at)), along: None, offset: None }
    }

    fn direction(&self, direction: &[f64; 3], bone: &str) -> Triple {
        let turned = self.warp(bone).turn() * self.side.vector(Vec3::from(*direction).normalize());
        triple(&turned.map(|own| (own * 1e3).round() / 1e3))
    }

    fn side_of_wrap(&self, side: &Option<Located<path::WrapSide>>, bone: &str) -> Option<Located<path::WrapSide>> {
        side.as_ref().map(|side| match &side.value {
            TableOr::Short(direction) => placeless(TableOr::Short(self.direction(direction, bone).value)),
            TableOr::Table(point) => placeless(TableOr::Table(self.point(point))),
        })
    }

    fn wrap(&self, wrap: &Wrap) -> Wrap {
        let center = path::Point::new(&wrap.bone, &wrap.along, &wrap.offset, &wrap.at);
        let (path::Point { bone, at, .. }, thickness) =
            (self.point(&center), self.warp(&wrap.bone).thickness(&self.position(&center)));
        Wrap {
            name: name(&self.side.name(&wrap.name)),
            kind: wrap.kind,
            bone,
            at,
            radius: scaled(&wrap.radius, thickness),
            axis: wrap.axis.as_ref().map(|axis| self.direction(axis, &wrap.bone)),
            side: self.side_of_wrap(&wrap.side, &wrap.bone),
            ..Wrap::default()
        }
    }

    fn stop(&self, written: &Located<TableOr<Name, Stop>>) -> Located<TableOr<Name, Stop>> {
        let mut stop = Stop::of(written).value;
        if let Some(path::Point { bone, at, .. }) = stop.point().map(|point| self.point(&point)) {
            stop = Stop { bone: Some(bone), at, along: None, offset: None, ..stop };
        }
        if let Some(wrap) = self
            .template
            .spec
            .wraps
            .iter()
            .find(|own| stop.wrap.as_ref().is_some_and(|name| name.value == own.name.value))
        {
            (stop.wrap, stop.side) =
                (Some(name(&self.side.name(&wrap.name))), self.side_of_wrap(&stop.side, &wrap.bone));
        }
        stop.when = stop.when.and_then(|when| self.condition(&when).map(placeless));
        placeless(TableOr::Table(stop))
    }

    /// The humanoid's are all on a ball's x, which a mirror leaves as it is.
    fn condition(&self, When { coordinate, range }: &When) -> Option<When> {
        let (component, direction) = self.driven.component(&self.side.name(coordinate.strip_suffix(".x")?), 0);
        let range = if direction.sum() > 0.0 { range.value } else { [-range[1], -range[0]] };
        Some(When { coordinate: name(&component), range: placeless(range) })
    }

    /// `None` if the character has no such joint.
    fn moved(&self, written: &str) -> Option<Name> {
        let own = self.side.name(written);
        let (joint, component) = own.split_once('.').unwrap_or((&own, ""));
        let axis = ["x", "y", "z"].iter().position(|known| *known == component);
        self.driven.names.contains(joint).then(|| match axis {
            Some(axis) if axis == 2 || !self.driven.raised.contains(joint) => {
                name(&self.driven.component(joint, axis).0)
            }
            _ => name(joint),
        })
    }

    fn moves(&self, moves: &Moves) -> Moves {
        match moves {
            TableOr::Short(list) => TableOr::Short(list.iter().filter_map(|own| self.moved(own)).collect()),
            TableOr::Table(shares) => {
                let shares = entries(shares)
                    .into_iter()
                    .filter_map(|(own, share)| Some((self.moved(&own)?, TableOr::Short(placeless(share.value)))));
                TableOr::Table(shares.collect())
            }
        }
    }

    fn muscle(&self, muscle: &Muscle) -> Muscle {
        let points: Vec<path::Point> = muscle.path().iter().filter_map(|stop| stop.point()).collect();
        let thicknesses = points.iter().map(|point| self.warp(&point.bone).thickness(&self.position(point)));
        let thickness = thicknesses.sum::<f64>() / points.len() as f64;
        let line = |line: &Located<Vec<path::Point>>| placeless(line.iter().map(|point| self.point(point)).collect());
        let sheet = muscle.sheet.as_ref().map(|sheet| path::Sheet {
            origin: line(&sheet.origin),
            via: sheet.via.iter().map(line).collect(),
            insertion: sheet.insertion.as_ref().map(line),
        });
        let host = |point: &path::Point| self.grafts[&*self.side.name(&point.bone)].host;
        let turns_the_radius = points.iter().any(|point| point.bone.starts_with("radius"));
        let crosses_a_joint = turns_the_radius || points.iter().any(|point| host(point) != host(&points[0]));
        let moves = if crosses_a_joint {
            muscle.moves.as_ref().map(|moves| self.moves(moves))
        } else {
            Some(TableOr::Short(Vec::new()))
        };
        Muscle {
            name: name(&self.side.name(&muscle.name)),
            origin: self.stop(&muscle.origin),
            via: muscle.via.iter().map(|stop| self.stop(stop)).collect(),
            tendon: self.stop(&muscle.tendon),
            max_force: scaled(&muscle.max_force, thickness * thickness),
            moves: moves.map(placeless),
            radius: scaled(&muscle.radius, thickness),
            facing: muscle.facing.as_ref().map(|facing| self.direction(facing, &points[0].bone)),
            sheet: sheet.map(placeless),
            key: if self.side == Side::Twin { muscle.mirror_key.clone() } else { muscle.key.clone() },
            mirror_key: None,
            mirror: None,
            ..muscle.clone()
        }
    }
}
