//! Bodies and offset frames, and the meshes and wrap objects that they carry.

use std::path::PathBuf;

use super::properties::Properties;
use super::{Part, Reader, last_name, offset};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Solid, Vec3};
use crate::import::anatomy::{Body, GROUND, Mesh, Origin, Surface};
use crate::spec::xml::Element;

/// Offset frames on offset frames. More is a cycle.
const MAX_OFFSETS: usize = 64;

pub(super) fn is_frame(element: &Element) -> bool {
    matches!(element.tag.as_str(), "Ground" | "Body" | "PhysicalOffsetFrame")
}

impl Reader<'_> {
    pub(super) fn add_bodies(&mut self, model: &Element) -> Result<(), Diagnostic> {
        self.anatomy.bodies.push(Body::new(Origin::named(model, "ground")));
        for (index, Part { element, path, .. }) in self.parts.iter().enumerate() {
            if !is_frame(element) {
                continue;
            }
            self.frames.insert(path, index);
            if element.tag == "PhysicalOffsetFrame" {
                self.frames.entry(element.name()).or_insert(index);
                continue;
            }
            self.frames.insert(element.name(), index);
            if element.tag == "Ground" || element.name() == "ground" {
                self.bodies.insert(index, GROUND);
            } else {
                self.bodies.insert(index, self.anatomy.bodies.len());
                // It only says where the bone is drawn, so it may be NaN.
                let centre = element.vector("mass_center").unwrap_or_default();
                let mass = self.mass(element)?;
                self.anatomy.bodies.push(Body { origin: Origin::of(element), centre, mass, meshes: Vec::new() });
            }
        }
        Ok(())
    }

    /// The body under the frame that `element`, in the part at the path `from`, names; and the frame on it.
    pub(super) fn frame(&self, element: &Element, from: &str, path: &str) -> Result<(usize, Frame), Diagnostic> {
        self.find_frame(element, from, path)?.map_or(Ok((GROUND, Frame::identity())), |part| self.place_of(part))
    }

    /// `None` for a ground that the file leaves unwritten.
    fn find_frame(&self, element: &Element, from: &str, path: &str) -> Result<Option<usize>, Diagnostic> {
        let mut names: Vec<&str> = if path.starts_with('/') { vec![""] } else { from.split('/').collect() };
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." {
                names.pop();
            } else {
                names.push(name);
            }
        }
        let name = last_name(path);
        match self.frames.get(names.join("/").as_str()).or_else(|| self.frames.get(name)) {
            Some(&part) => Ok(Some(part)),
            None if name == "ground" => Ok(None),
            None => {
                let known = self.parts.iter().filter(|part| is_frame(part.element)).map(|part| part.element.name());
                Err(element.unknown_name("body or frame", name, known))
            }
        }
    }

    pub(super) fn place_of(&self, first: usize) -> Result<(usize, Frame), Diagnostic> {
        let (mut part, mut frame) = (first, Frame::identity());
        for _ in 0..MAX_OFFSETS {
            if let Some(&body) = self.bodies.get(&part) {
                return Ok((body, frame));
            }
            let Part { element, path, .. } = &self.parts[part];
            frame = element.offset("translation", "orientation")? * frame;
            match self.find_frame(element, path, element.socket("parent").unwrap_or(".."))? {
                Some(parent) => part = parent,
                None => return Ok((GROUND, frame)),
            }
        }
        Err(self.parts[first].element.error("this frame's parents form a cycle", "make its `socket_parent` a body"))
    }

    pub(super) fn add_attachments(&mut self, folders: &[PathBuf]) -> Result<(), Diagnostic> {
        for (index, Part { element, path, .. }) in self.parts.iter().enumerate() {
            let scale = |of: &Element| Ok(of.values("scale_factors")?.map_or(Vec3::repeat(1.0), Vec3::from));
            let mesh = |of: &Element, file: &str, frame: Frame, scale: Vec3| Mesh {
                origin: Origin::of(of),
                file: file.to_owned(),
                folders: folders.to_vec(),
                frame,
                scale,
                is_hidden: !is_shown(of, file),
            };
            if let Some(file) = element.word("mesh_file").filter(|_| element.tag == "Mesh") {
                let (body, frame) = self.frame(element, path, element.socket("frame").unwrap_or(".."))?;
                self.anatomy.bodies[body].meshes.push(mesh(element, file, frame, scale(element)?));
            }
            if !is_frame(element) {
                continue;
            }
            let (body, frame) = self.place_of(index)?;
            if let Some(look) = element.child("VisibleObject") {
                let (shared, meshes) = (scale(look)?, &mut self.anatomy.bodies[body].meshes);
                for file in look.word("geometry_files").unwrap_or_default().split_whitespace() {
                    meshes.push(mesh(look, file, transform(look)?, shared));
                }
                for own in look.set("GeometrySet") {
                    let (frame, scale) = (transform(look)? * transform(own)?, shared.component_mul(&scale(own)?));
                    let Some(file) = own.word("geometry_file") else { continue };
                    let is_hidden = !is_shown(look, file) || !is_shown(own, file);
                    meshes.push(Mesh { is_hidden, ..mesh(own, file, frame, scale) });
                }
            }
            for object in element.set("WrapObjectSet") {
                let surface = self.add_surface(object, body, frame)?;
                self.surfaces.entry(object.name().to_owned()).or_insert(surface);
            }
        }
        Ok(())
    }

    fn add_surface(&mut self, object: &Element, body: usize, frame: Frame) -> Result<Option<usize>, Diagnostic> {
        let origin = Origin::of(object);
        if object.flag("active")? == Some(false) {
            self.anatomy.leave_out("inactive wrap object", object.name());
            return Ok(None);
        }
        if object.tag == "WrapCylinder" && object.value("length")? == Some(0.0) {
            self.anatomy.leave_out("cylinder of no length, which wraps nothing", object.name());
            return Ok(None);
        }
        let size = |tag: &str| Ok::<_, Diagnostic>(object.value(tag)?.unwrap_or(0.0));
        let solid = match object.tag.as_str() {
            "WrapSphere" => Solid::Sphere { radius: size("radius")? },
            "WrapCylinder" => {
                Solid::Cylinder { radius: size("radius")?, length: object.value("length")?.unwrap_or(1.0) }
            }
            "WrapEllipsoid" => Solid::Ellipsoid { radii: object.vector("dimensions")? },
            "WrapTorus" => Solid::Torus { radius: size("outer_radius")?, tube: size("inner_radius")? },
            tag => {
                let message =
                    format!("`{}` is left out, and paths run straight through it: {tag} is not supported", origin.name);
                self.anatomy.warn(&origin, message, "use a sphere, a cylinder, an ellipsoid or a torus");
                return Ok(None);
            }
        };
        let quadrant = object.word("quadrant").unwrap_or("all").to_lowercase();
        let axis = ["x", "y", "z"].iter().position(|axis| *axis == quadrant.trim_start_matches(['+', '-']));
        if axis.is_none() && !matches!(quadrant.as_str(), "all" | "unassigned") {
            return Err(origin.error(format!("`{quadrant}` is not a quadrant"), "write all, x, -x, y, -y, z or -z"));
        }
        let is_torus = matches!(solid, Solid::Torus { .. });
        if axis.is_some() && is_torus {
            let message =
                format!("the quadrant of the torus `{}` is ignored, so paths always go through it", origin.name);
            self.anatomy.warn(
                &origin,
                message,
                "OpenSim lets go of a path that passes its other half; compare the lengths",
            );
        }
        let side =
            axis.filter(|_| !is_torus).map(|axis| Vec3::ith(axis, if quadrant.starts_with('-') { -1.0 } else { 1.0 }));
        let frame = frame * object.offset("translation", "xyz_body_rotation")?;
        self.anatomy.surfaces.push(Surface { origin, body, frame, solid, side });
        Ok(Some(self.anatomy.surfaces.len() - 1))
    }
}

/// Format 4 hides a mesh by `visible`, and older ones by a `display_preference` of 0.
fn is_shown(element: &Element, file: &str) -> bool {
    let is_invisible = element.child("Appearance").is_some_and(|look| matches!(look.flag("visible"), Ok(Some(false))));
    !is_invisible && element.word("display_preference") != Some("0") && file != "Unassigned"
}

/// Three angles, then three distances.
fn transform(element: &Element) -> Result<Frame, Diagnostic> {
    let [rx, ry, rz, x, y, z] = element.values("transform")?.unwrap_or_default();
    Ok(offset(Vec3::new(x, y, z), Vec3::new(rx, ry, rz)))
}
