//! Objective probing: while improvements come easily, each is assumed to be twice the last.

use crate::cp::{Atom, Signed, Store};

/// Probing begins after more than this many improvements in a row that each took fewer conflicts than this.
const EASY_STREAK_BEFORE_PROBING: u32 = 3;
const EASY_CONFLICT_COUNT: u64 = 30;

pub(super) struct ObjectiveProbe {
    /// By how much the next solution is assumed to improve.
    step: i64,
    easy_streak: u32,
}

impl ObjectiveProbe {
    pub fn new() -> Self {
        Self { step: 1, easy_streak: 0 }
    }

    /// The bound to assume on `objective`, which is at most halfway to its lower bound. `None` if it is not probing.
    pub fn create_assumption(&mut self, store: &Store, objective: Signed) -> Option<Atom> {
        let [lower, upper] = [store.find_lower_before(objective, 0).0, -store.find_lower_before(-objective, 0).0];
        self.step = self.step.min((upper - lower) / 2 + 1);
        (self.step > 1).then(|| objective.at_most(upper + 1 - self.step))
    }

    pub fn record_improvement(&mut self, conflict_count: u64) {
        self.easy_streak = if conflict_count < EASY_CONFLICT_COUNT { self.easy_streak + 1 } else { 0 };
        if self.easy_streak > EASY_STREAK_BEFORE_PROBING || self.step > 1 {
            self.step = self.step.saturating_mul(2);
        }
    }

    /// After a run without an improvement, divides the step by `divisor`.
    pub fn record_failure(&mut self, divisor: i64) {
        (self.step, self.easy_streak) = ((self.step / divisor).max(1), 0);
    }
}
