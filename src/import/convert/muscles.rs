//! Muscles, and the surfaces that they wrap over.

use super::Converter;
use super::values::{COARSE, FINE};
use crate::geometry::{Point, Solid, Vec3};
use crate::import::anatomy::{Muscle, Origin, Site, Step, Stop};
use crate::spec::TableOr;
use crate::spec::path::{self, When, Wrap, WrapKind};
use crate::spec::skeleton::{self, Bone, BoneShape};

impl Converter<'_> {
    pub(super) fn add_surface(&mut self, index: usize) {
        let surface = &self.anatomy.surfaces[index];
        self.values.move_to(&surface.origin);
        let (values, frame) = (&self.values, self.layout.frames[surface.body] * surface.frame);
        let metres = |value: f64| Some(values.number(value, FINE));
        let in_world = |direction: Vec3| Some(values.vector(frame * direction));
        let shape = match surface.solid {
            Solid::Sphere { radius } => Wrap { kind: WrapKind::Sphere, radius: metres(radius), ..Wrap::default() },
            Solid::Cylinder { radius, length } => Wrap {
                kind: WrapKind::Cylinder,
                radius: metres(radius),
                axis: in_world(Vec3::z()),
                length: if length > 0.0 { metres(length) } else { None },
                ..Wrap::default()
            },
            Solid::Ellipsoid { radii } => Wrap {
                kind: WrapKind::Ellipsoid,
                radii: Some(values.vector(radii)),
                axis: in_world(Vec3::z()),
                facing: in_world(Vec3::x()),
                ..Wrap::default()
            },
            Solid::Torus { radius, tube } => Wrap {
                kind: WrapKind::Torus,
                radius: metres(radius),
                tube: metres(tube),
                axis: in_world(Vec3::z()),
                ..Wrap::default()
            },
        };
        self.spec.wraps.push(Wrap {
            name: values.name(&self.surface_names[index]),
            bone: values.name(&self.bone_names[surface.body]),
            at: Some(values.vector(frame.translation.vector)),
            side: surface.side.and_then(in_world).map(|side| values.located(TableOr::Short(side.value))),
            rule: self.anatomy.rule,
            ..shape
        });
    }

    pub(super) fn add_muscle(&mut self, muscle: &Muscle) {
        self.values.move_to(&muscle.origin);
        let mut stops = Vec::new();
        for stop in &muscle.stops {
            let converted = match stop {
                Stop::Point(site) => self.point(site, &muscle.origin),
                Stop::Wrap { surface, side, spans } => self.wrap(*surface, *side, *spans),
            };
            stops.push(self.values.located(TableOr::Table(converted)));
        }
        // The readers give every muscle two points or more.
        let tendon = stops.pop().unwrap_or_default();
        self.spec.muscles.push(skeleton::Muscle {
            name: self.values.name(&muscle.origin.name),
            origin: stops.remove(0),
            via: stops,
            tendon,
            strength: muscle
                .hill
                .max_force
                .filter(|&force| force >= 1e-6)
                .map(|force| self.values.number(force, COARSE)),
            moves: (!muscle.is_enabled).then(|| self.values.located(TableOr::Short(Vec::new()))),
            ..Default::default()
        });
    }

    fn point(&mut self, site: &Site, muscle: &Origin) -> path::Stop {
        let at = self.values.vector(self.layout.after(site.body, &site.steps).translation.vector);
        let mut bone = self.values.name(&self.bone_names[site.body]);
        // A point that moves gets a hidden bone to ride on.
        if site.steps.iter().any(Step::moves) {
            let name = self.taken_bone_names.claim(if site.name.is_empty() { &muscle.name } else { &site.name });
            let joint = self.joint(&name, site.body, &site.steps, &[]);
            let parent = std::mem::replace(&mut bone, self.values.name(&name));
            self.spec.bones.push(Bone {
                name: bone.clone(),
                parent: Some(parent),
                start: Some(at.clone()),
                end: at.clone(),
                joint,
                shape: BoneShape::None,
                ..Bone::default()
            });
        }

        let values = &self.values;
        let when = site.when.map(|(index, range)| {
            let coordinate = &self.anatomy.coordinates[index];
            let range = range.map(|limit| values.rounded(coordinate.unit().to_file(limit), COARSE));
            values.located(When { coordinate: values.name(&coordinate.origin.name), range: values.located(range) })
        });
        let pulley = site.pulley.map(|divisor| values.number(divisor, FINE));
        path::Stop { bone: Some(bone), at: Some(at), when, pulley, ..Default::default() }
    }

    /// `side` is a point on a body.
    fn wrap(&self, index: usize, side: Option<(usize, Point)>, spans: Option<usize>) -> path::Stop {
        let (values, surface) = (&self.values, &self.anatomy.surfaces[index]);
        let mut stop = path::Stop {
            wrap: Some(values.name(&self.surface_names[index])),
            spans: spans.map(|spans| values.located(spans as f64)),
            ..Default::default()
        };
        let Some((body, point)) = side else { return stop };
        let at = (self.layout.frames[body] * point).coords;
        let centre = (self.layout.frames[surface.body] * surface.frame).translation.vector;
        match surface.solid {
            // A site on another body may move in and out, which each pose decides.
            Solid::Sphere { radius } | Solid::Cylinder { radius, .. }
                if body == surface.body && (at - centre).norm() < radius =>
            {
                stop.inside = Some(values.located(true));
            }
            _ => {
                let bone = values.name(&self.bone_names[body]);
                let point = path::Point { bone, at: Some(values.vector(at)), ..Default::default() };
                stop.side = Some(values.located(TableOr::Table(point)));
            }
        }
        stop
    }
}
