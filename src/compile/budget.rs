//! Limits on a whole file, so that a small file cannot ask for hours of work or all the memory.

use crate::diagnostic::{ErrorKind, Report, Span};

/// A count that may not pass its limit.
pub(crate) struct Budget {
    limit: usize,
    spent: usize,
    what: &'static str,
    remedy: &'static str,
}

impl Budget {
    const fn new(limit: usize, what: &'static str, remedy: &'static str) -> Budget {
        Budget { limit, spent: 0, what, remedy }
    }

    pub const BONES: Budget = Budget::new(50_000, "bones", "split the skeleton");
    pub const MUSCLES: Budget = Budget::new(50_000, "muscles", "split the skeleton");
    pub const STOPS: Budget = Budget::new(10_000, "points in one path", "use fewer, or a wrap surface");
    /// Each muscle keeps a list of what it reaches across.
    pub const CROSSINGS: Budget =
        Budget::new(1_000_000, "bones and coordinates that muscles reach across", "use shorter muscles");
    /// Each joint that a muscle may move is swept, and each step of a sweep places its whole path.
    pub const SWEEPS: Budget = Budget::new(
        10_000_000,
        "coordinates that muscles move, times the bones and points along them",
        "split the longest muscles, or name a few joints in their `moves`",
    );
    pub const MEMBERS: Budget =
        Budget::new(2_000_000, "muscles that groups, steps and tracks stand for", "use smaller groups, or fewer");

    /// Each is tested against all the others.
    pub const PROPS: Budget = Budget::new(1000, "props", "use fewer");
    pub const ROPES_AND_SOFT_BODIES: Budget = Budget::new(2000, "ropes and soft bodies", "use fewer");
    pub const EVENTS: Budget =
        Budget::new(100_000, "cuts, attachments, pokes and pushes, with their repeats", "use fewer");

    /// Returns whether there was room. The first overrun is reported.
    pub fn spend(&mut self, amount: usize, span: Span, report: &mut Report) -> bool {
        let had_room = self.spent <= self.limit;
        self.spent = self.spent.saturating_add(amount);
        if had_room && self.spent > self.limit {
            report.error_of_kind(
                ErrorKind::Limit,
                span,
                format!("this is past the limit of {} {}", self.limit, self.what),
                self.remedy,
            );
        }
        self.spent <= self.limit
    }
}
