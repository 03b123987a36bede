//! Each body's mass: its `<inertial>`, or else the sum of its geoms.

use std::collections::HashMap;

use nalgebra::Matrix3;

use super::Reader;
use super::settings::{Styled, compiler_setting};
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Placement, Point, Vec3};
use crate::import::anatomy::Origin;
use crate::mechanics::MassProperties;
use crate::spec::xml::Element;

/// kg/m³: water's.
const USUAL_DENSITY: f64 = 1000.0;

/// What has been read of one body's mass, in its own frame.
#[derive(Default)]
pub(super) struct BodyMass<'a> {
    inertial: Option<MassProperties>,
    /// Those that count, with their frames. They are weighed only if they are needed, since that may read a mesh.
    geoms: Vec<(Styled<'a>, Frame)>,
}

impl<'a> Reader<'a> {
    pub(super) fn add_inertial(&mut self, inertial: Styled<'a>, body: usize, frame: Frame) -> Result<(), Diagnostic> {
        let mass = inertial.item("mass", 0)?.unwrap_or(0.0);
        Origin::named(inertial.element, &self.anatomy.bodies[body].origin.name).refuse_negative_mass(mass)?;
        let inertia = match inertial.values("fullinertia")? {
            Some(all) => MassProperties::inertia_from(all),
            None => Matrix3::from_diagonal(&inertial.values("diaginertia")?.unwrap_or([0.0; 3]).into()),
        };
        let own = MassProperties { mass, center: Point::origin(), inertia }.moved(&frame);
        self.masses.entry(body).or_default().inertial = Some(own);
        Ok(())
    }

    pub(super) fn add_geom_mass(&mut self, geom: Styled<'a>, body: usize, frame: Frame) -> Result<(), Diagnostic> {
        let [first_group, last_group] = self.settings.inertia_groups;
        let (mass, density) = (geom.item("mass", 0)?, geom.item("density", 0)?.unwrap_or(USUAL_DENSITY));
        Origin::named(geom.element, &self.anatomy.bodies[body].origin.name)
            .refuse_negative_mass(mass.unwrap_or(density))?;
        let counts = (first_group..=last_group).contains(&geom.item("group", 0)?.unwrap_or(0.0));
        if !counts || mass.unwrap_or(density) == 0.0 {
            return Ok(());
        }
        self.masses.entry(body).or_default().geoms.push((geom, frame));
        Ok(())
    }

    /// `None` if one of them cannot be weighed. `solids` keeps those of the meshes that were read before, by name.
    fn weigh(
        &mut self,
        geoms: &[(Styled<'a>, Frame)],
        solids: &mut HashMap<&'a str, Option<MassProperties>>,
    ) -> Result<Option<MassProperties>, Diagnostic> {
        let mut sum = MassProperties::default();
        for &(geom, frame) in geoms {
            let density = geom.item("density", 0)?.unwrap_or(USUAL_DENSITY);
            let own = match geom.word("mesh").zip(self.mesh_asset(geom)?) {
                // MuJoCo fits any other shape to the mesh.
                Some(_) if geom.word("type") != Some("mesh") => None,
                Some((name, asset)) => {
                    if !solids.contains_key(name) {
                        solids.insert(name, self.mesh_solid(asset)?);
                    }
                    solids[name].map(|own| own.with_mass(own.mass * density))
                }
                None => solid(geom, density)?,
            };
            let Some(own) = own else { return Ok(None) };
            sum = sum.joined(&geom.item("mass", 0)?.map_or(own, |mass| own.with_mass(mass)).moved(&frame));
        }
        Ok(Some(sum))
    }

    /// Gives each body its mass, by the compiler's settings.
    pub(super) fn finish_masses(&mut self, model: &Element) -> Result<(), Diagnostic> {
        let setting = |key: &str| compiler_setting(model, key);
        let number = |key: &str| setting(key).map_or(Ok([0.0]), |(compiler, text)| compiler.array(key, text));
        let ([least_mass], [least_inertia], [total]) =
            (number("boundmass")?, number("boundinertia")?, number("settotalmass")?);
        let from_geoms = setting("inertiafromgeom").map_or("auto", |(_, word)| word);

        let mut solids = HashMap::new();
        for body in 1..self.anatomy.bodies.len() {
            let BodyMass { inertial, geoms } = self.masses.remove(&body).unwrap_or_default();
            let uses_geoms =
                !geoms.is_empty() && (from_geoms == "true" || (from_geoms == "auto" && inertial.is_none()));
            let own = if uses_geoms { self.weigh(&geoms, &mut solids)? } else { Some(inertial.unwrap_or_default()) };
            let Some(own) = own else {
                let origin = self.anatomy.bodies[body].origin.clone();
                let message =
                    format!("a geom of `{}` cannot be weighed, so its mass is estimated from its size", origin.name);
                self.anatomy.doubt(
                    &origin,
                    message,
                    "save the model from MuJoCo with `saveinertial`, or add an <inertial>",
                );
                continue;
            };
            let mut principal = own.inertia.symmetric_eigen();
            principal.eigenvalues.apply(|moment| *moment = moment.max(least_inertia));
            if !MassProperties::is_possible(&principal.recompose()) {
                // MuJoCo does the same under `balanceinertia`, and refuses the model without it.
                principal.eigenvalues.fill(principal.eigenvalues.mean());
            }
            self.anatomy.bodies[body].mass =
                Some(MassProperties { mass: own.mass.max(least_mass), inertia: principal.recompose(), ..own });
        }

        let sum: f64 = self.anatomy.bodies.iter().filter_map(|body| Some(body.mass?.mass)).sum();
        for own in self.anatomy.bodies.iter_mut().filter_map(|body| body.mass.as_mut()) {
            if total > 0.0 && sum > 0.0 {
                *own = own.with_mass(own.mass * total / sum);
            }
        }
        Ok(())
    }
}

/// In its own frame, with its axis along Z. `None` for a shape with no closed form.
fn solid(geom: Styled<'_>, density: f64) -> Result<Option<MassProperties>, Diagnostic> {
    if geom.word("shellinertia") == Some("true") {
        return Ok(None);
    }
    let size = |index: usize| Ok::<_, Diagnostic>(geom.item("size", index)?.unwrap_or(0.0));
    let (radius, mut half_length, mut half_size) = (size(0)?, size(1)?, Vec3::new(size(0)?, size(1)?, size(2)?));
    if let Some(ends) = geom.values::<6>("fromto")? {
        half_length = 0.5 * (Vec3::from_column_slice(&ends[..3]) - Vec3::from_column_slice(&ends[3..])).norm();
        half_size = Vec3::new(radius, radius, half_length);
    }
    let scaled = |half_size: Vec3| Placement::scaled(Vec3::zeros(), half_size);
    let ball = MassProperties::ellipsoid(&scaled(Vec3::repeat(radius)), density);
    let shaft = Placement::along(Vec3::zeros(), Vec3::z() * half_length, Vec3::x(), [radius; 2]);
    Ok(Some(match geom.word("type").unwrap_or("sphere") {
        "sphere" => ball,
        "ellipsoid" => MassProperties::ellipsoid(&scaled(half_size), density),
        "box" => MassProperties::cuboid(&scaled(half_size), density),
        "cylinder" => MassProperties::cylinder(&shaft, density),
        "capsule" => {
            // The ball's halves move out to the ends. Each has its centre 3/8 of the radius from its flat face.
            let added = ball.mass * half_length * (half_length + 0.75 * radius);
            let caps = MassProperties {
                inertia: ball.inertia + Matrix3::from_diagonal(&Vec3::new(added, added, 0.0)),
                ..ball
            };
            MassProperties::cylinder(&shaft, density).joined(&caps)
        }
        "plane" => MassProperties::default(),
        _ => return Ok(None),
    }))
}
