//! Makes a muscle of each actuator that pulls a spatial tendon.

use std::collections::{HashMap, HashSet};

use super::actuators::hill;
use super::settings::MAIN;
use super::{Reader, find, held};
use crate::diagnostic::Diagnostic;
use crate::geometry::Solid;
use crate::import::anatomy::{Muscle, Origin, Site, Step, Stop, Surface};
use crate::spec::xml::{Element, MAX_ELEMENTS};

impl<'a> Reader<'a> {
    pub(super) fn add_muscles(&mut self, model: &'a Element) -> Result<(), Diagnostic> {
        let tendons: HashMap<&str, &Element> = held(model, "tendon").map(|tendon| (tendon.name(), tendon)).collect();
        let (mut pulled, mut stop_count) = (HashSet::new(), 0);
        for element in held(model, "actuator") {
            let tendon =
                element.attribute("tendon").map(|_| find(&tendons, "tendon", element, "tendon")).transpose()?;
            let Some(tendon) = tendon.filter(|tendon| tendon.tag == "spatial") else {
                self.anatomy.leave_out("actuator with no spatial tendon", element.name());
                continue;
            };
            stop_count += tendon.children.len();
            if stop_count > MAX_ELEMENTS {
                return Err(element.past_limit(
                    format!("the muscles are past the limit of {MAX_ELEMENTS} path points"),
                    "split the model",
                ));
            }
            pulled.insert(tendon.name());
            let muscle = Muscle {
                origin: Origin::named(element, element.attribute("name").unwrap_or(tendon.name())),
                stops: self.stops(tendon)?,
                hill: hill(self.settings.styled(element, MAIN)?)?,
                is_enabled: true,
            };
            self.anatomy.muscles.push(muscle);
        }
        for tendon in held(model, "tendon").filter(|tendon| !pulled.contains(tendon.name())) {
            let kind = if tendon.tag == "spatial" { "tendon with no actuator" } else { "fixed tendon" };
            self.anatomy.leave_out(kind, tendon.name());
        }
        Ok(())
    }

    fn stops(&mut self, tendon: &'a Element) -> Result<Vec<Stop>, Diagnostic> {
        let (mut stops, mut pulley) = (Vec::new(), None);
        for stop in &tendon.children {
            match stop.tag.as_str() {
                "pulley" => {
                    pulley = Some(stop.array::<1>("divisor", stop.attribute("divisor").unwrap_or_default())?[0])
                }
                "site" => {
                    let (body, at) = find(&self.sites, "site", stop, "site")?;
                    let steps = vec![Step::shift(at.coords)];
                    stops.push(Stop::Point(Site {
                        name: String::new(),
                        body,
                        steps,
                        when: None,
                        pulley: pulley.take(),
                    }));
                }
                "geom" => {
                    let side =
                        stop.attribute("sidesite").map(|_| find(&self.sites, "site", stop, "sidesite")).transpose()?;
                    stops.push(Stop::Wrap { surface: self.surface(stop)?, side, spans: None });
                }
                tag => {
                    return Err(stop.error(format!("<{tag}> is no part of a tendon"), "use <site>, <geom> or <pulley>"));
                }
            }
        }
        if !matches!(stops[..], [Stop::Point(_), .., Stop::Point(_)]) {
            let message = format!("the tendon `{}` does not run from a site to a site", tendon.name());
            return Err(tendon.error(message, "start it and end it with a <site>"));
        }
        Ok(stops)
    }

    fn surface(&mut self, stop: &'a Element) -> Result<usize, Diagnostic> {
        let (geom, body, frame) = find(&self.geoms, "geom", stop, "geom")?;
        if let Some(&known) = self.surfaces.get(geom.element.name()) {
            return Ok(known);
        }
        let radius = geom.item("size", 0)?.unwrap_or(0.0);
        let solid = match geom.word("type").unwrap_or("sphere") {
            "sphere" => Solid::Sphere { radius },
            "cylinder" => Solid::Cylinder { radius, length: 2.0 * geom.item("size", 1)?.unwrap_or(0.0) },
            other => {
                return Err(
                    stop.error(format!("a tendon cannot wrap a {other}"), "make the geom a sphere or a cylinder")
                );
            }
        };
        self.surfaces.insert(geom.element.name(), self.anatomy.surfaces.len());
        self.anatomy.surfaces.push(Surface { origin: Origin::of(geom.element), body, frame, solid, side: None });
        Ok(self.anatomy.surfaces.len() - 1)
    }
}
