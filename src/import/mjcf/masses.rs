//! Each body's mass: its `<inertial>`, or else the sum of its geoms.

use nalgebra::Matrix3;

use super::Reader;
use super::settings::Styled;
use crate::diagnostic::Diagnostic;
use crate::geometry::{Frame, Placement, Point, Vec3};
use crate::import::anatomy::Origin;
use crate::mechanics::MassProperties;
use crate::spec::xml::Element;

/// kg/m³: water's.
const USUAL_DENSITY: f64 = 1000.0;

/// What has been read of one body's mass, in its own frame.
#[derive(Default)]
pub(super) struct BodyMass {
    inertial: Option<MassProperties>,
    of_geoms: MassProperties,
    /// Whether a geom's mass depends on the volume of a mesh.
    has_a_mesh: bool,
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
        let own = self.masses.entry(body).or_default();
        match solid(geom, density)? {
            Some(solid) => {
                let solid = mass.map_or(solid, |mass| solid.with_mass(mass));
                own.of_geoms = own.of_geoms.joined(&solid.moved(&frame));
            }
            None => own.has_a_mesh = true,
        }
        Ok(())
    }

    /// Gives each body its mass, by the compiler's settings.
    pub(super) fn finish_masses(&mut self, model: &Element) -> Result<(), Diagnostic> {
        let setting = |key: &str| model.all("compiler").filter_map(|own| Some((own, own.attribute(key)?))).last();
        let number = |key: &str| setting(key).map_or(Ok([0.0]), |(compiler, text)| compiler.array(key, text));
        let ([least_mass], [least_inertia], [total]) =
            (number("boundmass")?, number("boundinertia")?, number("settotalmass")?);
        let from_geoms = setting("inertiafromgeom").map_or("auto", |(_, word)| word);

        for body in 1..self.anatomy.bodies.len() {
            let BodyMass { inertial, of_geoms, has_a_mesh } = self.masses.remove(&body).unwrap_or_default();
            let has_geoms = has_a_mesh || of_geoms.mass > 0.0;
            let uses_geoms = has_geoms && (from_geoms == "true" || (from_geoms == "auto" && inertial.is_none()));
            if uses_geoms && has_a_mesh {
                let origin = self.anatomy.bodies[body].origin.clone();
                let message =
                    format!("the mass of `{}` depends on a mesh, and is estimated from its size", origin.name);
                self.anatomy.doubt(
                    &origin,
                    message,
                    "save the model from MuJoCo with `saveinertial`, or add an <inertial>",
                );
                continue;
            }
            let own = if uses_geoms { of_geoms } else { inertial.unwrap_or_default() };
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

/// In its own frame, with its axis along Z. `None` for a mesh, or another shape with no closed form.
fn solid(geom: Styled<'_>, density: f64) -> Result<Option<MassProperties>, Diagnostic> {
    if geom.word("mesh").is_some() || geom.word("shellinertia") == Some("true") {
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
