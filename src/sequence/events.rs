//! Events that happen at one moment: a cut, a re-attachment or a poke.

use super::Sequence;
use super::clock::Clock;
use crate::compile::mirror::Side;
use crate::diagnostic::Report;
use crate::model::Model;
use crate::secondary::Event;
use crate::spec::Name;
use crate::spec::sequence::Step;

/// Far past the limit on events, which refuses such a repeat. This only keeps the count a small whole number.
const MAX_REPEATS: f64 = 1e9;

pub(super) fn events_of(step: &Step, side: Side, model: &Model, report: &mut Report) -> Vec<Event> {
    let mut find = |name: &Name| report.look_up(name.span, || model.secondary.find(&side.name(name)));
    let mut events: Vec<Event> = step.cut.iter().filter_map(&mut find).map(Event::Cut).collect();
    events.extend(step.attach.iter().filter_map(&mut find).map(Event::Attach));
    events.extend(step.poke.as_ref().and_then(|poke| {
        let at = poke.at.map(|at| side.vector(at.into()));
        Some(Event::Poke { object: find(&poke.name)?, at, push: side.vector(poke.push.into()) })
    }));
    events
}

/// Each time in one cycle at which this written time is played.
pub(super) fn played_times(clock: &Clock, written: f64) -> impl Iterator<Item = f64> {
    let earlier = clock.repeats.iter().filter(|repeat| repeat.to <= written);
    let first = written + earlier.map(|repeat| repeat.extra * (repeat.to - repeat.from)).sum::<f64>();
    let inside = clock.repeats.iter().find(|repeat| (repeat.from..repeat.to).contains(&written));
    let (extra, period) = inside.map_or((0.0, 0.0), |repeat| (repeat.extra.min(MAX_REPEATS), repeat.to - repeat.from));
    (0..=extra as u32).map(move |count| first + f64::from(count) * period)
}

impl Sequence {
    pub(crate) fn cuts_something(&self) -> bool {
        self.animation.events.iter().any(|(_, event)| matches!(event, Event::Cut(_)))
    }

    /// What happens from `from` up to but not including `to`, which are less than a cycle apart.
    pub(crate) fn events(&self, from: f64, to: f64) -> impl Iterator<Item = Event> {
        let duration = self.duration();
        let is_due = move |time: f64| {
            let cycles =
                if self.is_looping() && duration > 0.0 { ((from - time) / duration).ceil().max(0.0) } else { 0.0 };
            (from..to).contains(&(time + cycles * duration))
        };
        self.animation.events.iter().filter(move |(time, _)| is_due(*time)).map(|&(_, event)| event)
    }
}
