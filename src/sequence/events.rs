//! Events that happen at one moment: a cut, a re-attachment, a poke, a push or a change of mode.

use super::Sequence;
use super::clock::Clock;
use crate::compile::mirror::Side;
use crate::diagnostic::Report;
use crate::geometry::Vec3;
use crate::kinematics::BoneId;
use crate::model::Model;
use crate::secondary;
use crate::spec::Name;
use crate::spec::sequence::{DynamicsMode, Step};

/// Far past the limit on events, which refuses such a repeat. This only keeps the count a small whole number.
const MAX_REPEATS: f64 = 1e9;

#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    OfObject(secondary::Event),
    OfBody(BodyEvent),
}

/// One that only dynamics heeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BodyEvent {
    /// With an impulse in N s.
    Push(BoneId, Vec3),
    Mode(DynamicsMode),
}

pub(super) fn events_of(step: &Step, side: Side, model: &Model, report: &mut Report) -> Vec<Event> {
    use secondary::Event::{Attach, Cut, Poke};
    let mut find = |name: &Name| report.look_up(name.span, || model.secondary.find(&side.name(name)));
    let mut of_objects: Vec<_> = step.cut.iter().filter_map(&mut find).map(Cut).collect();
    of_objects.extend(step.attach.iter().filter_map(&mut find).map(Attach));
    of_objects.extend(step.poke.as_ref().and_then(|poke| {
        let at = poke.at.map(|at| side.vector(at.into()));
        Some(Poke { object: find(&poke.name)?, at, push: side.vector(poke.push.into()) })
    }));
    let push = step.push.as_ref().and_then(|push| {
        let bone = report.look_up(push.bone.span, || model.skeleton.find_bone(&side.name(&push.bone)))?;
        Some(BodyEvent::Push(bone, side.vector(push.impulse.into())))
    });
    let of_body = step.dynamics.map(BodyEvent::Mode).into_iter().chain(push);
    of_objects.into_iter().map(Event::OfObject).chain(of_body.map(Event::OfBody)).collect()
}

/// Each time in one cycle at which this written time is played.
pub(super) fn played_times(clock: &Clock, written: f64) -> impl Iterator<Item = f64> {
    let first = clock.played_time(written);
    let inside = clock.repeats.iter().find(|repeat| (repeat.from..repeat.to).contains(&written));
    let (extra, period) = inside.map_or((0.0, 0.0), |repeat| (repeat.extra.min(MAX_REPEATS), repeat.to - repeat.from));
    (0..=extra as u32).map(move |count| first + f64::from(count) * period)
}

impl Sequence {
    pub(crate) fn cuts_something(&self) -> bool {
        self.animation.events.iter().any(|(_, event)| matches!(event, Event::OfObject(secondary::Event::Cut(_))))
    }

    /// Whether it has steps that only dynamics heeds.
    pub(crate) fn needs_dynamics(&self) -> bool {
        self.animation.events.iter().any(|(_, event)| matches!(event, Event::OfBody(_)))
    }

    /// The mode that a step at time 0 asks for. The commands then simulate it with no flag.
    pub fn starting_mode(&self) -> Option<DynamicsMode> {
        self.mode_changes().filter(|&(time, _)| time == 0.0).map(|(_, mode)| mode).last()
    }

    pub(crate) fn changes_to(&self, mode: DynamicsMode) -> bool {
        self.mode_changes().any(|(time, own)| time > 0.0 && own == mode)
    }

    fn mode_changes(&self) -> impl Iterator<Item = (f64, DynamicsMode)> {
        self.animation.events.iter().filter_map(|&(time, event)| match event {
            Event::OfBody(BodyEvent::Mode(mode)) => Some((time, mode)),
            _ => None,
        })
    }

    /// What happens to ropes, props and soft bodies from `from` up to but not including `to`.
    pub(crate) fn events(&self, from: f64, to: f64) -> impl Iterator<Item = secondary::Event> {
        self.all_events(from, to).filter_map(|event| if let Event::OfObject(own) = event { Some(own) } else { None })
    }

    /// The same for the body.
    pub(crate) fn body_events(&self, from: f64, to: f64) -> impl Iterator<Item = BodyEvent> {
        self.all_events(from, to).filter_map(|event| if let Event::OfBody(own) = event { Some(own) } else { None })
    }

    /// The two times are less than a cycle apart.
    fn all_events(&self, from: f64, to: f64) -> impl Iterator<Item = Event> {
        let duration = self.duration();
        let is_due = move |time: f64| {
            let cycles =
                if self.is_looping() && duration > 0.0 { ((from - time) / duration).ceil().max(0.0) } else { 0.0 };
            (from..to).contains(&(time + cycles * duration))
        };
        // A mode at time 0 only says how to start, and a flag may have said otherwise.
        let is_start = |time: f64, event: &Event| time == 0.0 && matches!(event, Event::OfBody(BodyEvent::Mode(_)));
        self.animation
            .events
            .iter()
            .filter(move |(time, event)| is_due(*time) && !is_start(*time, event))
            .map(|&(_, event)| event)
    }
}
