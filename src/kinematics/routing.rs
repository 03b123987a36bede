//! Routes a path over the posed bones and round its wraps, and measures its length.

use std::ops::Range;

use super::contact::{Contact, PlacedBones};
use super::wrench::{Tensions, Wrench, straight};
use super::{BoneId, Muscles, Path, Section, Twist, Wrap};
use crate::geometry::{Point, Solid};

/// Wraps that follow each other settle by turns. Most need three rounds; a slanting pair may need dozens.
const MAX_ROUNDS: usize = 40;
/// Of the section's length: how little its contacts still move when it counts as settled.
const SETTLED: f64 = 1e-7;

/// Radians between the points that stand for an arc. Their chords fall short of it by 0.03%.
pub(crate) const ARC_STEP: f64 = 0.08;

/// Where all paths run in one pose.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathGeometry {
    pub points: Vec<Point>,
    contacts: Vec<Contact>,
    /// For each contact that has been settled, the two points that it was laid between.
    laid_between: Vec<[Point; 2]>,
    stops: Vec<Stop>,
}

/// Something that a path runs to, by its index among all points or all wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stop {
    Point(usize),
    Wrap(usize),
    /// It fills a section's room after its last stop.
    #[default]
    Unused,
}

impl PathGeometry {
    pub fn new(muscles: &Muscles) -> Self {
        PathGeometry {
            points: vec![Point::origin(); muscles.points.len()],
            contacts: vec![Contact::default(); muscles.wraps.len()],
            laid_between: vec![[Point::origin(); 2]; muscles.wraps.len()],
            stops: vec![Stop::Unused; muscles.stop_count],
        }
    }

    /// Puts these points on their bones. A path's must be placed before it is measured.
    #[inline]
    pub fn place_points(&mut self, points: Range<usize>, bones: PlacedBones<'_>) {
        for (placed, point) in self.points[points.clone()].iter_mut().zip(&bones.muscles.points[points]) {
            *placed = bones.placements[point.bone.0].point(&point.rest.coords).into();
        }
    }

    /// Routes the path, and returns its length.
    #[inline(always)]
    pub fn measure(&mut self, path: &Path, bones: PlacedBones<'_>) -> f64 {
        self.measure_with(path, bones, &mut ())
    }

    /// As [`PathGeometry::measure`], and fills `arms` with one for each coordinate that the path crosses. `wrenches` is
    /// room for at least one for each of its links.
    pub fn measure_with_moment_arms(
        &mut self,
        path: &Path,
        bones: PlacedBones<'_>,
        twists: &[Twist],
        wrenches: &mut [Wrench],
        arms: &mut [f64],
    ) -> f64 {
        wrenches[..path.link_parents.len()].fill(Wrench::default());
        arms.fill(0.0);
        let length = self.measure_with(path, bones, wrenches);
        path.add_moment_arms(wrenches, twists, arms);
        length
    }

    #[inline(always)]
    fn measure_with<T: Tensions + ?Sized>(&mut self, path: &Path, bones: PlacedBones<'_>, tensions: &mut T) -> f64 {
        let mut length = path.fixed_length;
        for span in bones.muscles.spans_of(path) {
            length +=
                straight([&self.points[span.from], &self.points[span.from + 1]], span.links, span.weight, tensions);
        }
        for section in bones.muscles.sections_of(path) {
            length += if section.is_single {
                self.measure_single_wrap(section, bones, tensions)
            } else {
                self.measure_section(section, bones, tensions)
            };
        }
        length
    }

    /// The common section, which needs no search.
    #[inline]
    fn measure_single_wrap<T: Tensions + ?Sized>(
        &mut self,
        section: &Section,
        bones: PlacedBones<'_>,
        tensions: &mut T,
    ) -> f64 {
        let (muscles, weight) = (bones.muscles, section.weight);
        let (first, index) = (*section.points.start(), section.wraps.start);
        let (wrap, ends) = (&muscles.wraps[index], [&self.points[first], &self.points[first + 1]]);
        let links = [muscles.points[first].link, muscles.points[first + 1].link];
        let stops = &mut self.stops[section.stops.start..][..3];
        let Some(contact) = bones.contact(wrap, ends) else {
            (stops[0], stops[1], stops[2]) = (Stop::Point(first), Stop::Point(first + 1), Stop::Unused);
            return straight(ends, links, weight, tensions);
        };
        (stops[0], stops[1], stops[2]) = (Stop::Point(first), Stop::Wrap(index), Stop::Point(first + 1));
        let length = straight([ends[0], &contact.ends[0]], [links[0], wrap.link], weight, tensions)
            + straight([&contact.ends[1], ends[1]], [wrap.link, links[1]], weight, tensions)
            + weight * contact.touch.length;
        self.contacts[index] = contact;
        if T::ARE_WANTED && contact.touch.has_contact_forces() {
            bones.add_contact_forces(wrap, &self.contacts[index].touch, ends, links, weight, tensions);
        }
        length
    }

    #[inline(never)]
    fn measure_section<T: Tensions + ?Sized>(
        &mut self,
        section: &Section,
        bones: PlacedBones<'_>,
        tensions: &mut T,
    ) -> f64 {
        let (muscles, weight) = (bones.muscles, section.weight);
        let count = self.settle(section, bones);
        let stops = &self.stops[section.stops.start..section.stops.start + count];
        let link = |stop: Stop| match stop {
            Stop::Point(point) => muscles.points[point].link,
            Stop::Wrap(wrap) => muscles.wraps[wrap].link,
            Stop::Unused => 0,
        };
        let mut length = 0.0;
        for (index, pair) in stops.windows(2).enumerate() {
            length += straight(
                [self.end(pair[0], 1), self.end(pair[1], 0)],
                [link(pair[0]), link(pair[1])],
                weight,
                tensions,
            );
            let Stop::Wrap(wrap) = pair[1] else { continue };
            let touch = &self.contacts[wrap].touch;
            length += weight * touch.length;
            if T::ARE_WANTED && touch.has_contact_forces() {
                let (before, after) = (pair[0], stops[index + 2]);
                bones.add_contact_forces(
                    &muscles.wraps[wrap],
                    touch,
                    [self.end(before, 1), self.end(after, 0)],
                    [link(before), link(after)],
                    weight,
                    tensions,
                );
            }
        }
        length
    }

    /// Where the path meets a stop (0) or leaves it (1).
    #[inline]
    fn end(&self, stop: Stop, end: usize) -> &Point {
        match stop {
            Stop::Wrap(wrap) => &self.contacts[wrap].ends[end],
            Stop::Point(point) => &self.points[point],
            Stop::Unused => &self.points[0],
        }
    }

    /// Fills the section's stops, and returns how many there are. Each wrap in turn is lifted off the path and
    /// laid on it again, until a whole round moves none of them.
    fn settle(&mut self, section: &Section, bones: PlacedBones<'_>) -> usize {
        let room = section.stops.clone();
        let mut count = self.list_active_points(section, bones);
        let size = (self.points[*section.points.end()] - self.points[*section.points.start()]).norm();
        let mut wraps_at_rest = 0;
        for wrap in section.wraps.clone().cycle().take(MAX_ROUNDS * section.wraps.len()) {
            let old_place = remove_wrap(&mut self.stops[room.clone()], wrap);
            count -= usize::from(old_place.is_some());
            let found =
                self.best_contact(wrap, section.wraps.len() > 1, &self.stops[room.start..room.start + count], bones);
            let mut has_moved = old_place != found.map(|(place, ..)| place);
            if let Some((place, contact, ends)) = found {
                let shift = |end: usize| (contact.ends[end] - self.contacts[wrap].ends[end]).norm();
                has_moved |= shift(0) > SETTLED * size || shift(1) > SETTLED * size;
                (self.contacts[wrap], self.laid_between[wrap]) = (contact, ends);
                insert_wrap(&mut self.stops[room.clone()], place, wrap);
                count += 1;
            }
            wraps_at_rest = if has_moved { 1 } else { wraps_at_rest + 1 };
            if wraps_at_rest == section.wraps.len() {
                break;
            }
        }
        count
    }

    /// Leaves the section with no stops but the points that count in this pose. Returns how many those are.
    #[inline]
    fn list_active_points(&mut self, section: &Section, bones: PlacedBones<'_>) -> usize {
        let stops = &mut self.stops[section.stops.clone()];
        stops.fill(Stop::Unused);
        let mut count = 0;
        for point in section.points.clone().filter(|&point| bones.muscles.points[point].is_active(bones.coordinates)) {
            stops[count] = Stop::Point(point);
            count += 1;
        }
        count
    }

    /// The stop that the wrap comes before, its contact, and the points that it lies between. One that may choose takes the span that it
    /// lengthens least. As in OpenSim, any but a sphere takes the first that cuts it.
    fn best_contact(
        &self,
        index: usize,
        is_one_of_several: bool,
        stops: &[Stop],
        bones: PlacedBones<'_>,
    ) -> Option<(usize, Contact, [Point; 2])> {
        let wrap = &bones.muscles.wraps[index];
        let places = match wrap.until {
            Some(until) => {
                let is_in_range =
                    |stop: &Stop| matches!(stop, Stop::Point(point) if (wrap.after..=until).contains(point));
                stops.iter().position(is_in_range)? + 1..stops.iter().rposition(is_in_range)? + 1
            }
            None => {
                let is_later = |stop: &Stop| match *stop {
                    Stop::Point(point) => point > wrap.after,
                    Stop::Wrap(other) => other > index,
                    Stop::Unused => true,
                };
                stops.iter().position(is_later).filter(|&place| place > 0).map(|place| place..place + 1)?
            }
        };
        let mut best: Option<(f64, usize, Contact, [Point; 2])> = None;
        for place in places {
            let [from, to] = &[(stops[place - 1], 1), (stops[place], 0)]
                .map(|(stop, end)| self.end_clear_of(wrap, stop, end, bones));
            let Some(contact) = bones.contact(wrap, [from, to]) else { continue };
            if contact.touch.cuts && !matches!(bones.muscles.surfaces[wrap.surface].solid, Solid::Sphere { .. }) {
                return Some((place, contact, [*from, *to]));
            }
            let added = contact.added_length([from, to]);
            let is_needless = is_one_of_several && bones.is_detour(wrap, added, (to - from).norm());
            if !is_needless && best.is_none_or(|(least, ..)| added < least) {
                best = Some((added, place, contact, [*from, *to]));
            }
        }
        best.map(|(_, place, contact, ends)| (place, contact, ends))
    }

    /// As [`PathGeometry::end`], for laying `wrap` next to that stop. Where two surfaces overlap, the neighbour's contact
    /// may be inside this one. A point farther back on its tangent then stands in for it, until the two have settled.
    #[inline]
    fn end_clear_of(&self, wrap: &Wrap, stop: Stop, end: usize, bones: PlacedBones<'_>) -> Point {
        let point = *self.end(stop, end);
        let Stop::Wrap(neighbour) = stop else { return point };
        bones.led_out_of(wrap, point, point - self.laid_between[neighbour][end])
    }

    /// Where the path lies on this wrap, if it touches it, and the points before and after.
    pub(super) fn contact_of(&self, wrap: usize, sections: &[Section]) -> Option<([&Point; 2], &Contact)> {
        let mut triples = sections.iter().flat_map(|section| self.stops[section.stops.clone()].windows(3));
        let around = triples.find(|stops| stops[1] == Stop::Wrap(wrap))?;
        Some(([self.end(around[0], 1), self.end(around[2], 0)], &self.contacts[wrap]))
    }

    /// One branch of a path that has been measured, as at least one point, each with the bone that it lies on.
    /// Arcs have a point every `arc_step` radians.
    pub fn trace(&self, path: &Path, branch: usize, bones: PlacedBones<'_>, arc_step: f64) -> Vec<(Point, BoneId)> {
        let (muscles, points) = (bones.muscles, path.branches[branch].points.clone());
        let mut line = Vec::new();
        let fixed = |point: usize| (self.points[point], muscles.points[point].bone);
        let mut next = points.start;
        for section in muscles.sections_of(path).iter().filter(|section| points.contains(section.points.start())) {
            line.extend((next..*section.points.start()).map(fixed));
            let stops = &self.stops[section.stops.clone()];
            for (index, &stop) in stops.iter().enumerate() {
                match (stop, line.last()) {
                    (Stop::Point(point), _) if point >= next => line.push(fixed(point)),
                    (Stop::Wrap(wrap), Some((from, _))) => {
                        let (Contact { ends, touch }, wrap) = (&self.contacts[wrap], &muscles.wraps[wrap]);
                        let (frame, surface) = (bones.surface_frame(wrap), &muscles.surfaces[wrap.surface]);
                        let outer = [from, self.end(stops[index + 1], 0)].map(|end| frame.undo_rigid(&end.coords));
                        let between = surface.solid.trace(&outer, bones.passage(wrap, &frame), touch, arc_step);
                        let between = between.iter().map(|point| Point::from(frame.point(point)));
                        let arc = [ends[0]].into_iter().chain(between).chain((touch.length > 0.0).then_some(ends[1]));
                        line.extend(arc.map(|point| (point, surface.bone)));
                    }
                    _ => {}
                }
            }
            next = section.points.end() + 1;
        }
        line.extend((next..points.end).map(fixed));
        if line.is_empty() {
            line.push(fixed(points.start));
        }
        line
    }
}

/// Returns the place that it had, if it was among the stops.
#[inline]
fn remove_wrap(stops: &mut [Stop], wrap: usize) -> Option<usize> {
    let place = stops.iter().position(|&stop| stop == Stop::Wrap(wrap))?;
    stops[place] = Stop::Unused;
    stops[place..].rotate_left(1);
    Some(place)
}

/// The last of the stops must be unused.
#[inline]
fn insert_wrap(stops: &mut [Stop], place: usize, wrap: usize) {
    stops[place..].rotate_right(1);
    stops[place] = Stop::Wrap(wrap);
}
