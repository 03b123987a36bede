//! Lays a path over posed bones, and measures its length and its moment arms.

use super::{BoneId, Detour, Model, Path, Twist, Wrap};
use crate::geometry::{Passage, Placement, Point, Touch, Vec3};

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

#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    /// Where the path meets the surface and leaves it, in the world.
    ends: [Point; 2],
    touch: Touch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stop {
    Point(usize),
    Wrap(usize),
    /// It fills a detour's room after its last stop.
    #[default]
    Unused,
}

/// The pull of a unit tension on one link, with its moment about the world's origin.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wrench {
    force: Vec3,
    moment: Vec3,
}

/// Posed bones.
#[derive(Clone, Copy)]
pub(crate) struct Skeleton<'a> {
    pub model: &'a Model,
    pub placements: &'a [Placement],
    pub coordinates: &'a [f64],
}

/// Hears of a pull along a line: on one link, and the opposite on another.
trait Pulls {
    const ARE_WANTED: bool;
    fn add(&mut self, links: [usize; 2], through: &Point, force: Vec3);
}

impl Pulls for () {
    const ARE_WANTED: bool = false;
    fn add(&mut self, _: [usize; 2], _: &Point, _: Vec3) {}
}

impl Pulls for [Wrench] {
    const ARE_WANTED: bool = true;

    #[inline]
    fn add(&mut self, [pulled, other]: [usize; 2], through: &Point, force: Vec3) {
        let moment = through.coords.cross(&force);
        self[pulled].force += force;
        self[pulled].moment += moment;
        self[other].force -= force;
        self[other].moment -= moment;
    }
}

impl Routes {
    /// Makes room for all of the model's paths.
    pub fn fit(&mut self, model: &Model) {
        self.points.resize(model.points.len(), Point::origin());
        self.contacts.resize(model.wraps.len(), Contact::default());
        self.stops.resize(model.stop_count, Stop::Unused);
    }

    /// Lays the path, and returns its length.
    #[inline]
    pub fn lay(&mut self, path: &Path, skeleton: Skeleton<'_>) -> f64 {
        self.lay_with(path, skeleton, &mut ())
    }

    /// As [`Routes::lay`], and writes −d(length)/d(coordinate) for each crossed coordinate.
    ///
    /// A taut path is as short as it can be, so its contacts may be held still on their bones for that.
    #[inline]
    pub fn lay_with_arms(
        &mut self,
        path: &Path,
        skeleton: Skeleton<'_>,
        twists: &[Twist],
        wrenches: &mut Vec<Wrench>,
        arms: &mut [f64],
    ) -> f64 {
        wrenches.clear();
        wrenches.resize(path.link_parents.len(), Wrench::default());
        let length = self.lay_with(path, skeleton, &mut wrenches[..]);
        for (link, &parent) in path.link_parents.iter().enumerate().rev().filter(|&(_, &parent)| parent > 0) {
            let carried = wrenches[link];
            wrenches[parent].force += carried.force;
            wrenches[parent].moment += carried.moment;
        }
        arms.fill(0.0);
        for crossing in &path.crossings {
            let (wrench, twist) = (&wrenches[crossing.link], &twists[crossing.twist]);
            arms[crossing.slot] += wrench.force.dot(&twist.linear) + wrench.moment.dot(&twist.angular);
        }
        length
    }

    #[inline]
    fn lay_with<P: Pulls + ?Sized>(&mut self, path: &Path, skeleton: Skeleton<'_>, pulls: &mut P) -> f64 {
        for (placed, point) in
            self.points[path.points.clone()].iter_mut().zip(&skeleton.model.points[path.points.clone()])
        {
            *placed = skeleton.placements[point.bone.0].point(&point.rest.coords).into();
        }
        let mut length = path.fixed_length;
        for span in &path.spans {
            length += straight([&self.points[span.from], &self.points[span.from + 1]], span.links, span.weight, pulls);
        }
        for detour in &path.detours {
            length += self.lay_detour(detour, skeleton, pulls);
        }
        length
    }

    #[inline]
    fn lay_detour<P: Pulls + ?Sized>(&mut self, detour: &Detour, skeleton: Skeleton<'_>, pulls: &mut P) -> f64 {
        let (model, weight) = (skeleton.model, detour.weight);
        let count = if detour.is_single { self.settle_single(detour, skeleton) } else { self.settle(detour, skeleton) };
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
            if P::ARE_WANTED && (touch.shrink < 1.0 || touch.is_guided) {
                let (neighbours, frame) = ([pair[0], stops[index + 2]], skeleton.surface_frame(&model.wraps[wrap]));
                let ends = [self.end(neighbours[0], 1), self.end(neighbours[1], 0)];
                let solid = &model.surfaces[model.wraps[wrap].surface].solid;
                let passage = skeleton.passage(&model.wraps[wrap], &frame);
                for (end, force) in
                    solid.press(&ends.map(|end| frame.undo_rigid(&end.coords)), passage, touch).iter().enumerate()
                {
                    pulls.add([link(neighbours[end]), link(pair[1])], ends[end], frame.axes * force * weight);
                }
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

    /// Fills the detour's stops, and returns how many there are.
    #[inline]
    fn settle_single(&mut self, detour: &Detour, skeleton: Skeleton<'_>) -> usize {
        let (from, wrap) = (*detour.points.start(), detour.wraps.start);
        let contact = skeleton.contact(&skeleton.model.wraps[wrap], [&self.points[from], &self.points[from + 1]]);
        let (first, last) = (Stop::Point(from), Stop::Point(from + 1));
        let stops = if contact.is_some() { [first, Stop::Wrap(wrap), last] } else { [first, last, Stop::Unused] };
        self.stops[detour.stops.clone()].copy_from_slice(&stops);
        contact.map_or(2, |contact| {
            self.contacts[wrap] = contact;
            3
        })
    }

    /// As [`Routes::settle_single`]. Each wrap in turn is lifted off the path and laid on it again.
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

    /// The wrap's contact, and the stop that it comes before. One that may choose takes the first span
    /// that cuts it, or else the one that it lengthens least.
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
            if contact.touch.cuts {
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

#[inline]
fn straight<P: Pulls + ?Sized>([from, to]: [&Point; 2], links: [usize; 2], weight: f64, pulls: &mut P) -> f64 {
    let span = to - from;
    let length = span.norm();
    if P::ARE_WANTED && links[0] != links[1] && length > 0.0 {
        pulls.add(links, from, span * (weight / length));
    }
    weight * length
}

impl Skeleton<'_> {
    #[inline]
    fn surface_frame(&self, wrap: &Wrap) -> Placement {
        let surface = &self.model.surfaces[wrap.surface];
        self.placements[surface.bone.0].after(&surface.placement)
    }

    #[inline]
    fn passage(&self, wrap: &Wrap, frame: &Placement) -> Passage {
        wrap.side_point.map_or(wrap.passage, |(bone, point)| {
            Passage::Side(frame.undo_rigid(&self.placements[bone.0].point(&point.coords)))
        })
    }

    #[inline]
    fn contact(&self, wrap: &Wrap, ends: [&Point; 2]) -> Option<Contact> {
        let (surface, frame) = (&self.model.surfaces[wrap.surface], self.surface_frame(wrap));
        let passage = self.passage(wrap, &frame);
        let ends = [frame.undo_rigid(&ends[0].coords), frame.undo_rigid(&ends[1].coords)];
        let touch = surface.solid.touch(&ends, passage, surface.convention).filter(|touch| touch.length.is_finite())?;
        Some(Contact { ends: [frame.point(&touch.entry).into(), frame.point(&touch.exit).into()], touch })
    }
}
