use crate::problem::Goal;

/// Decides where to try finishing a subtree in bulk, and with what budget.
///
/// An overrun wastes its whole budget, so the budget is a small share of the effort spent so far, and after an
/// overrun no attempt is made that high in the tree until a subtree there turns out to be small.
pub(crate) struct BulkPolicy {
    min_budget: u64,
    max_budget: u64,
    /// The shallowest depth at which to try.
    min_depth: usize,
}

impl BulkPolicy {
    pub fn new(goal: Goal) -> Self {
        // For lists, `max_budget` also bounds the values held at once.
        let (min_budget, max_budget) = match goal {
            Goal::First | Goal::CountFew | Goal::Any | Goal::Explain | Goal::Optimize => (1 << 10, 1 << 19),
            Goal::List | Goal::Probe => (1 << 13, 1 << 19),
            Goal::Count | Goal::Sample => (1 << 16, 1 << 27),
        };
        Self { min_budget, max_budget, min_depth: 0 }
    }

    #[inline]
    pub fn should_attempt(&self, depth: usize) -> bool {
        depth >= self.min_depth
    }

    /// The budget for one attempt by a thread that has spent `effort`.
    #[inline]
    pub fn compute_budget(&self, effort: u64) -> u64 {
        (effort / 64).clamp(self.min_budget, self.max_budget)
    }

    pub fn record_overrun(&mut self, depth: usize) {
        self.min_depth = depth + 1;
    }

    /// Learns from a whole subtree at `depth` that was finished by branching, at a cost of `cost`.
    #[inline]
    pub fn record_branching(&mut self, depth: usize, cost: u64, effort: u64) {
        if depth + 1 == self.min_depth && cost < self.compute_budget(effort) / 4 {
            self.min_depth = depth;
        }
    }
}
