//! Lays a path over posed bones, and measures its length.

use std::ops::Range;

use super::contact::{Contact, Skeleton};
use super::wrench::{Pulls, Wrench, straight};
use super::{BoneId, Detour, Model, Path};
use crate::geometry::{Point, Solid};

/// Wraps that follow each other settle by turns. Most need three rounds; a slanting pair may need dozens.
const MAX_ROUNDS: usize = 40;
/// Of the detour's length: how little its contacts still move when it counts as settled.
const SETTLED: f64 = 1e-7;

/// Radians between the points that stand for an arc. Their chords fall short of it by 0.03%.
pub(crate) const ARC_STEP: f64 = 0.08;

/// The model's paths in one pose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routes {
    pub points: Vec<Point>,
    contacts: Vec<Contact>,
    stops: Vec<Stop>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stop {
    Point(usize),
    Wrap(usize),
    /// It fills a detour's room after its last stop.
    #[default]
    Unused,
}

impl Routes {
    /// Makes room for all of the model's paths.
    pub fn fit(&mut self, model: &Model) {
        self.points.resize(model.points.len(), Point::origin());
        self.contacts.resize(model.wraps.len(), Contact::default());
        self.stops.resize(model.stop_count, Stop::Unused);
    }

    /// Puts these of the model's points on their bones. A path's must be placed before it is laid.
    #[inline]
    pub fn place(&mut self, points: Range<usize>, skeleton: Skeleton<'_>) {
        for (placed, point) in self.points[points.clone()].iter_mut().zip(&skeleton.model.points[points]) {
            *placed = skeleton.placements[point.bone.0].point(&point.rest.coords).into();
        }
    }

    /// Lays the path, and returns its length.
    #[inline(always)]
    pub fn lay(&mut self, path: &Path, skeleton: Skeleton<'_>) -> f64 {
        self.lay_with(path, skeleton, &mut ())
    }

    /// As [`Routes::lay`], and adds its pull on each of its links to `wrenches`.
    #[inline(always)]
    pub fn lay_and_pull(&mut self, path: &Path, skeleton: Skeleton<'_>, wrenches: &mut [Wrench]) -> f64 {
        self.lay_with(path, skeleton, wrenches)
    }

    #[inline(always)]
    fn lay_with<P: Pulls + ?Sized>(&mut self, path: &Path, skeleton: Skeleton<'_>, pulls: &mut P) -> f64 {
        let mut length = path.fixed_length;
        for span in &path.spans {
            length += straight([&self.points[span.from], &self.points[span.from + 1]], span.links, span.weight, pulls);
        }
        for detour in &path.detours {
            length += if detour.is_single {
                self.lay_single(detour, skeleton, pulls)
            } else {
                self.lay_detour(detour, skeleton, pulls)
            };
        }
        length
    }

    /// The common detour, which needs no search.
    #[inline]
    fn lay_single<P: Pulls + ?Sized>(&mut self, detour: &Detour, skeleton: Skeleton<'_>, pulls: &mut P) -> f64 {
        let (model, first, index, weight) = (skeleton.model, *detour.points.start(), detour.wraps.start, detour.weight);
        let (wrap, ends) = (&model.wraps[index], [&self.points[first], &self.points[first + 1]]);
        let links = [model.points[first].link, model.points[first + 1].link];
        let stops = &mut self.stops[detour.stops.start..][..3];
        let Some(contact) = skeleton.contact(wrap, ends) else {
            (stops[0], stops[1], stops[2]) = (Stop::Point(first), Stop::Point(first + 1), Stop::Unused);
            return straight(ends, links, weight, pulls);
        };
        (stops[0], stops[1], stops[2]) = (Stop::Point(first), Stop::Wrap(index), Stop::Point(first + 1));
        let length = straight([ends[0], &contact.ends[0]], [links[0], wrap.link], weight, pulls)
            + straight([&contact.ends[1], ends[1]], [wrap.link, links[1]], weight, pulls)
            + weight * contact.touch.length;
        self.contacts[index] = contact;
        if P::ARE_WANTED && contact.touch.presses() {
            skeleton.press(wrap, &self.contacts[index].touch, ends, links, weight, pulls);
        }
        length
    }

    #[inline(never)]
    fn lay_detour<P: Pulls + ?Sized>(&mut self, detour: &Detour, skeleton: Skeleton<'_>, pulls: &mut P) -> f64 {
        let (model, weight) = (skeleton.model, detour.weight);
        let count = self.settle(detour, skeleton);
        let stops = &self.stops[detour.stops.start..detour.stops.start + count];
        let link = |stop: Stop| match stop {
            Stop::Point(point) => model.points[point].link,
            Stop::Wrap(wrap) => model.wraps[wrap].link,
            Stop::Unused => 0,
        };
        let mut length = 0.0;
        for (index, pair) in stops.windows(2).enumerate() {
            length +=
                straight([self.end(pair[0], 1), self.end(pair[1], 0)], [link(pair[0]), link(pair[1])], weight, pulls);
            let Stop::Wrap(wrap) = pair[1] else { continue };
            let touch = &self.contacts[wrap].touch;
            length += weight * touch.length;
            if P::ARE_WANTED && touch.presses() {
                let (before, after) = (pair[0], stops[index + 2]);
                skeleton.press(
                    &model.wraps[wrap],
                    touch,
                    [self.end(before, 1), self.end(after, 0)],
                    [link(before), link(after)],
                    weight,
                    pulls,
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

    /// Fills the detour's stops, and returns how many there are. Each wrap in turn is lifted off the path and
    /// laid on it again.
    fn settle(&mut self, detour: &Detour, skeleton: Skeleton<'_>) -> usize {
        let (model, room) = (skeleton.model, detour.stops.clone());
        let active = detour.points.clone().filter(|&point| model.points[point].is_active(skeleton.coordinates));
        self.stops[room.clone()].fill(Stop::Unused);
        let mut count =
            self.stops[room.clone()].iter_mut().zip(active).map(|(stop, point)| *stop = Stop::Point(point)).count();
        let size = (self.points[*detour.points.end()] - self.points[*detour.points.start()]).norm();
        let mut unchanged = 0;
        for wrap in detour.wraps.clone().cycle().take(MAX_ROUNDS * detour.wraps.len()) {
            let old_place = self.stops[room.clone()].iter().position(|&stop| stop == Stop::Wrap(wrap));
            if let Some(place) = old_place {
                self.stops[room.start + place] = Stop::Unused;
                self.stops[room.start + place..room.end].rotate_left(1);
                count -= 1;
            }
            let found = self.best_contact(wrap, &self.stops[room.start..room.start + count], skeleton);
            let mut has_moved = old_place != found.map(|(place, _)| place);
            if let Some((place, contact)) = found {
                has_moved |=
                    (0..2).any(|end| (contact.ends[end] - self.contacts[wrap].ends[end]).norm() > SETTLED * size);
                self.contacts[wrap] = contact;
                self.stops[room.start + place..room.end].rotate_right(1);
                self.stops[room.start + place] = Stop::Wrap(wrap);
                count += 1;
            }
            unchanged = if has_moved { 1 } else { unchanged + 1 };
            if unchanged == detour.wraps.len() {
                break;
            }
        }
        count
    }

    /// The wrap's contact, and the stop that it comes before. One that may choose takes the span that it
    /// lengthens least. As in OpenSim, any but a sphere takes the first that cuts it.
    fn best_contact(&self, index: usize, stops: &[Stop], skeleton: Skeleton<'_>) -> Option<(usize, Contact)> {
        let wrap = &skeleton.model.wraps[index];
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
        let mut best: Option<(f64, usize, Contact)> = None;
        for place in places {
            let [from, to] = [self.end(stops[place - 1], 1), self.end(stops[place], 0)];
            let Some(contact) = skeleton.contact(wrap, [from, to]) else { continue };
            if contact.touch.cuts && !matches!(skeleton.model.surfaces[wrap.surface].solid, Solid::Sphere { .. }) {
                return Some((place, contact));
            }
            let added = (contact.ends[0] - from).norm() + contact.touch.length + (to - contact.ends[1]).norm()
                - (to - from).norm();
            if best.is_none_or(|(least, ..)| added < least) {
                best = Some((added, place, contact));
            }
        }
        best.map(|(_, place, contact)| (place, contact))
    }

    /// One branch of a path that has been laid, as at least one point, each with the bone that it lies on.
    /// Arcs have a point every `turn` radians.
    pub fn trace(&self, path: &Path, branch: usize, skeleton: Skeleton<'_>, turn: f64) -> Vec<(Point, BoneId)> {
        let (model, points, mut line) = (skeleton.model, path.branches[branch].0.clone(), Vec::new());
        let fixed = |point: usize| (self.points[point], model.points[point].bone);
        let mut next = points.start;
        for detour in path.detours.iter().filter(|detour| points.contains(detour.points.start())) {
            line.extend((next..*detour.points.start()).map(fixed));
            let stops = &self.stops[detour.stops.clone()];
            for (index, &stop) in stops.iter().enumerate() {
                match (stop, line.last()) {
                    (Stop::Point(point), _) if point >= next => line.push(fixed(point)),
                    (Stop::Wrap(wrap), Some((from, _))) => {
                        let (Contact { ends, touch }, wrap) = (&self.contacts[wrap], &model.wraps[wrap]);
                        let (frame, surface) = (skeleton.surface_frame(wrap), &model.surfaces[wrap.surface]);
                        let outer = [from, self.end(stops[index + 1], 0)].map(|end| frame.undo_rigid(&end.coords));
                        let between = surface.solid.trace(&outer, skeleton.passage(wrap, &frame), touch, turn);
                        let between = between.iter().map(|point| Point::from(frame.point(point)));
                        let arc = [ends[0]].into_iter().chain(between).chain((touch.length > 0.0).then_some(ends[1]));
                        line.extend(arc.map(|point| (point, surface.bone)));
                    }
                    _ => {}
                }
            }
            next = detour.points.end() + 1;
        }
        line.extend((next..points.end).map(fixed));
        if line.is_empty() {
            line.push(fixed(points.start));
        }
        line
    }
}
