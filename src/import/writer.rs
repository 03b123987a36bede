//! Writes a model as a skeleton file, and remembers where each piece of it came from.

use std::fmt::{Display, Write};

use super::anatomy::{Anatomy, GROUND, Muscle, Names, Origin, Site, Step, Stop, Surface};
use super::bones::rows;
use super::controls::{Controls, Habits};
use super::layout::Layout;
use crate::diagnostic::Span;
use crate::geometry::{Point, Solid, Vec3};
use crate::spec::text::{bare_or_quoted, list, number, quoted, vector};

#[derive(Default)]
pub(super) struct Text {
    pub toml: String,
    /// In order: a byte of the text, and what it is about from there on.
    marks: Vec<(usize, Origin)>,
}

pub(super) struct Writer<'a> {
    pub anatomy: &'a Anatomy,
    pub layout: &'a Layout,
    /// For each body's meshes, the path to write if it was found. Empty to write none.
    pub mesh_files: &'a [Vec<Option<String>>],
    pub text: Text,
    pub bone_names: Vec<String>,
    taken_bone_names: Names,
    surface_names: Vec<String>,
}

impl Text {
    pub fn mark(&mut self, origin: &Origin) {
        self.marks.push((self.toml.len(), origin.clone()));
    }

    pub fn element(&mut self, kind: &str, origin: &Origin, name: &str) {
        self.mark(origin);
        // Writing to a string cannot fail.
        let _ = write!(self.toml, "\n[[{kind}]]\nname = {}\n", quoted(name));
    }

    pub fn key(&mut self, key: &str, value: impl Display) {
        let _ = writeln!(self.toml, "{key} = {value}");
    }

    pub fn origin(&self, span: Span) -> Option<&Origin> {
        self.marks[..self.marks.partition_point(|(start, _)| *start <= span.start)].last().map(|(_, origin)| origin)
    }
}

/// With no `controls`, each muscle moves all that it crosses.
pub(super) fn write(
    header: &str,
    anatomy: &Anatomy,
    layout: &Layout,
    mesh_files: &[Vec<Option<String>>],
    controls: Option<&Controls>,
) -> Text {
    let (mut taken_bone_names, mut taken) = (Names::default(), Names::default());
    // The ground claims its name last, since it is not the model's author who chose it.
    let mut bone_names: Vec<String> = anatomy.bodies.iter().map(|body| body.origin.name.clone()).collect();
    bone_names[1..].iter().for_each(|name| drop(taken_bone_names.claim(name)));
    bone_names[GROUND] = taken_bone_names.claim(&bone_names[GROUND]);
    let surface_names = anatomy.surfaces.iter().map(|surface| taken.claim(&surface.origin.name)).collect();
    let text = Text { toml: format!("{header}\nformat = 1\n"), marks: Vec::new() };
    let mut writer = Writer { anatomy, layout, mesh_files, text, bone_names, taken_bone_names, surface_names };
    writer.bones();
    anatomy.surfaces.iter().enumerate().for_each(|(index, surface)| writer.surface(index, surface));
    for (index, muscle) in anatomy.muscles.iter().enumerate() {
        writer.muscle(muscle, controls.map(|controls| &controls.muscles[index]));
    }
    for group in controls.iter().flat_map(|controls| &controls.groups) {
        writer.text.element("group", &anatomy.bodies[GROUND].origin, &group.name);
        let names: Vec<String> =
            group.muscles.iter().map(|&index| quoted(&anatomy.muscles[index].origin.name)).collect();
        writer.text.key("muscles", rows(names.chunks(6).map(|line| line.join(", ")).collect()));
        group.key.into_iter().for_each(|key| writer.text.key("key", format!("\"{key}\"")));
    }
    writer.text
}

impl Writer<'_> {
    pub(super) fn uses_ground(&self) -> bool {
        let is_on_ground = |stop: &Stop| {
            matches!(stop, Stop::Point(Site { body: GROUND, .. }) | Stop::Wrap { side: Some((GROUND, _)), .. })
        };
        !self.anatomy.bodies[GROUND].meshes.is_empty()
            || self.anatomy.surfaces.iter().any(|surface| surface.body == GROUND)
            || self.anatomy.muscles.iter().flat_map(|muscle| &muscle.stops).any(is_on_ground)
    }

    fn surface(&mut self, index: usize, surface: &Surface) {
        let (frame, text) = (self.layout.frames[surface.body] * surface.frame, &mut self.text);
        let (metres, axis) = (|value: f64| number(value, 9), ("axis", vector(&(frame * Vec3::z()))));
        let (kind, sizes) = match surface.solid {
            Solid::Sphere { radius } => ("sphere", vec![("radius", metres(radius))]),
            Solid::Cylinder { radius, length } => {
                let length = (length > 0.0).then(|| ("length", metres(length)));
                ("cylinder", [("radius", metres(radius)), axis].into_iter().chain(length).collect())
            }
            Solid::Ellipsoid { radii } => {
                ("ellipsoid", vec![("radii", vector(&radii)), axis, ("facing", vector(&(frame * Vec3::x())))])
            }
            Solid::Torus { radius, tube } => ("torus", vec![("radius", metres(radius)), ("tube", metres(tube)), axis]),
        };
        text.element("wrap", &surface.origin, &self.surface_names[index]);
        text.key("type", quoted(kind));
        text.key("bone", quoted(&self.bone_names[surface.body]));
        text.key("at", vector(&frame.translation.vector));
        sizes.into_iter().for_each(|(key, value)| text.key(key, value));
        surface.side.into_iter().for_each(|side| text.key("side", vector(&(frame * side))));
        text.key("rule", quoted(self.anatomy.rule));
    }

    fn muscle(&mut self, muscle: &Muscle, habits: Option<&Habits>) {
        let stop = |stop: &Stop| match stop {
            Stop::Point(site) => self.site(site, &muscle.origin),
            Stop::Wrap { surface, side, spans } => self.wrap(*surface, *side, *spans),
        };
        let mut stops: Vec<String> = muscle.stops.iter().map(stop).collect();
        let (text, tendon) = (&mut self.text, stops.pop().unwrap_or_default());
        text.element("muscle", &muscle.origin, &muscle.origin.name);
        text.key("origin", stops.remove(0));
        if !stops.is_empty() {
            text.key("via", rows(stops));
        }
        text.key("tendon", tendon);
        if let Some(force) = muscle.force.filter(|&force| force >= 1e-6) {
            text.key("strength", number(force, 6));
        }
        let Some(Habits { moves, radius, is_proportional, key }) = habits else {
            if !muscle.is_enabled {
                text.key("moves", "[]");
            }
            return;
        };
        let shares: Vec<String> =
            moves.iter().map(|(name, share)| format!("{} = {}", bare_or_quoted(name), number(*share, 3))).collect();
        text.key("moves", if shares.is_empty() { list(shares) } else { format!("{{ {} }}", shares.join(", ")) });
        if *is_proportional {
            text.key("proportional", true);
        }
        radius.iter().for_each(|&radius| text.key("radius", number(radius, 5)));
        key.iter().for_each(|key| text.key("key", format!("\"{key}\"")));
    }

    /// A point that moves gets a hidden bone to ride on.
    fn site(&mut self, site: &Site, muscle: &Origin) -> String {
        let at = vector(&self.layout.after(site.body, &site.steps).translation.vector);
        let mut bone = self.bone_names[site.body].clone();
        if site.steps.iter().any(|step| !matches!(step, Step::Fixed(_))) {
            let carrier = self.taken_bone_names.claim(if site.name.is_empty() { &muscle.name } else { &site.name });
            self.text.element("bone", muscle, &carrier);
            self.text.key("parent", quoted(&bone));
            ["start", "end"].into_iter().for_each(|key| self.text.key(key, &at));
            self.text.key("shape", quoted("none"));
            self.joint(&carrier, site.body, &site.steps, &[]);
            bone = carrier;
        }
        let when = site.when.map(|(index, range)| {
            let coordinate = &self.anatomy.coordinates[index];
            let range = list(range.map(|limit| number(coordinate.unit().to_file(limit), 6)));
            format!(", when = {{ coordinate = {}, range = {range} }}", quoted(&coordinate.origin.name))
        });
        let pulley = site.pulley.map(|divisor| format!(", pulley = {}", number(divisor, 9)));
        format!("{{ bone = {}, at = {at}{}{} }}", quoted(&bone), when.unwrap_or_default(), pulley.unwrap_or_default())
    }

    fn wrap(&self, index: usize, side: Option<(usize, Point)>, spans: Option<usize>) -> String {
        let surface = &self.anatomy.surfaces[index];
        let frame = self.layout.frames[surface.body] * surface.frame;
        let side = side.map(|(body, point)| {
            let at = self.layout.frames[body] * point;
            match surface.solid {
                Solid::Sphere { radius } | Solid::Cylinder { radius, .. }
                    if (at.coords - frame.translation.vector).norm() < radius =>
                {
                    ", inside = true".to_owned()
                }
                _ => format!(", side = {{ bone = {}, at = {} }}", quoted(&self.bone_names[body]), vector(&at.coords)),
            }
        });
        let spans = spans.map(|spans| format!(", spans = {spans}"));
        format!(
            "{{ wrap = {}{}{} }}",
            quoted(&self.surface_names[index]),
            side.unwrap_or_default(),
            spans.unwrap_or_default()
        )
    }
}
