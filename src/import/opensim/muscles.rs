//! Muscles of every type, their paths, and their groups.

use super::properties::Properties;
use super::{Part, Reader, last_name};
use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::import::anatomy::{Drive, Muscle, Origin, Shape, Site, Step, Stop};
use crate::import::hill::Hill;
use crate::spec::xml::Element;

pub(super) fn is_muscle(element: &Element) -> bool {
    let is_named_so = element.tag.ends_with("Muscle") || element.tag.ends_with("Muscle_Deprecated");
    is_named_so || element.tag == "PathActuator" || element.child("max_isometric_force").is_some()
}

impl Reader<'_> {
    pub(super) fn add_muscle(&mut self, Part { element, path: from, .. }: &Part<'_>) -> Result<(), Diagnostic> {
        let origin = Origin::of(element);
        let path = element.child("path").unwrap_or(element).child("GeometryPath");
        let Some(path) = path.filter(|path| path.set("PathPointSet").len() >= 2) else {
            let message = format!("the muscle `{}` is left out: it has no path of two points or more", origin.name);
            self.anatomy.warn(&origin, message, "give it a GeometryPath");
            return Ok(());
        };
        let points = path.set("PathPointSet");
        let last = points.len() - 1;
        let mut wraps: Vec<Vec<Stop>> = points.iter().map(|_| Vec::new()).collect();
        for wrap in path.set("PathWrapSet") {
            let name = last_name(wrap.word("wrap_object").unwrap_or_default());
            let surface = *self.surfaces.get(name).ok_or_else(|| {
                let known = self.anatomy.surfaces.iter().map(|surface| surface.origin.name.as_str());
                wrap.unknown_name("wrap object", name, known)
            })?;
            // The range counts points from 1, and leaves an end open with less.
            let [from, to] = wrap.values("range")?.unwrap_or([-1.0; 2]);
            let [from, to] =
                [(from, 0), (to, last)].map(|(end, open)| if end < 1.0 { open } else { last.min(end as usize - 1) });
            let stop =
                surface.filter(|_| from < to).map(|surface| Stop::Wrap { surface, side: None, spans: Some(to - from) });
            wraps[from].extend(stop);
        }
        let mut stops = Vec::new();
        for (point, wraps) in points.iter().zip(wraps) {
            stops.push(Stop::Point(self.site(point, &format!("{from}/{}/{}", path.name(), point.name()))?));
            stops.extend(wraps);
        }
        let is_enabled = element.is_enabled("appliesForce")?;
        if !is_enabled {
            self.anatomy.leave_out("pull of a disabled muscle, which only stretches along", &origin.name);
        }
        let hill = if is_enabled { self.hill(element) } else { Hill { max_force: Some(0.0), ..Hill::default() } };
        self.anatomy.muscles.push(Muscle { origin, stops, hill, is_enabled });
        Ok(())
    }

    fn site(&mut self, point: &Element, path: &str) -> Result<Site, Diagnostic> {
        let parent = point.socket("parent_frame").or(point.word("body")).ok_or_else(|| {
            point.error(format!("the point `{}` is on no body", point.name()), "give it a <socket_parent_frame>")
        })?;
        let (body, frame) = self.frame(point, path, parent)?;
        let named = |socket: &str| point.socket(socket).or(point.word(socket));
        let (mut steps, mut location, mut when) = (vec![Step::Fixed(frame)], point.vector("location")?, None);
        match point.tag.as_str() {
            "PathPoint" => {}
            "ConditionalPathPoint" => {
                let coordinate = self.coordinate(point, named("coordinate").unwrap_or_default())?;
                when = Some((coordinate, point.range()?.unwrap_or_default()));
            }
            "MovingPathPoint" => {
                for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
                    let old_tag = format!("{}Attachment", letter.to_uppercase());
                    let Some(holder) = point.child(&format!("{letter}_location")).or(point.child(&old_tag)) else {
                        continue;
                    };
                    let Some(shape) = self.function(holder)? else { continue };
                    location[axis] = 0.0;
                    match named(&format!("{letter}_coordinate")).filter(|_| !shape.is_constant()) {
                        Some(name) => {
                            let coordinate = self.coordinate(point, name)?;
                            // The point stops at the ends of the range, even where its coordinate goes on.
                            let range = self.anatomy.coordinates[coordinate].range.unwrap_or_default();
                            let shape = Shape::Within(range, Box::new(shape));
                            steps.push(Step::Slide(Vec3::ith(axis, 1.0), Drive { coordinate, shape }));
                        }
                        None => location[axis] = shape.value(0.0),
                    }
                }
            }
            tag => {
                let help = "use a PathPoint, a ConditionalPathPoint or a MovingPathPoint";
                return Err(point.error(format!("{tag} is not a kind of path point"), help));
            }
        }
        steps.push(Step::shift(location));
        Ok(Site { name: point.name().to_owned(), body, steps, when, pulley: None })
    }

    pub(super) fn add_groups(&mut self, model: &Element) {
        let sets = ["ForceSet", "ActuatorSet"].into_iter().filter_map(|tag| model.child(tag)?.child("groups"));
        for group in sets.flat_map(|groups| &groups.children) {
            let members = group.word("members").unwrap_or_default().split_whitespace();
            self.anatomy.groups.push((group.name().to_owned(), members.map(str::to_owned).collect()));
        }
    }
}
