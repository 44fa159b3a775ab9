use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Assignment, Problem};

/// Tells a cursor that a limit was reached, or that the search was cancelled.
///
/// Once it is set, a step may return early with any answer but a false solution. The engine discards that step, so an
/// incomplete one never passes for a dead end.
#[derive(Clone, Debug)]
pub struct Interrupt {
    /// Set whenever `monitor` has answered that the search is to stop, and by a timer thread.
    flag: Arc<AtomicBool>,
    monitor: Arc<dyn LimitMonitor>,
}

/// The limits of a running search.
pub(crate) trait LimitMonitor: Debug + Send + Sync {
    fn is_halted(&self) -> bool;

    /// Checks only the time limit and the cancel flag, and returns whether either ends the search.
    fn poll_clock(&self) -> bool;

    fn add_nodes(&self, node_count: u64, dead_end_count: u64);

    fn raise_peak_depth(&self, depth: usize);

    #[cfg(feature = "gpu")]
    fn report_gpu_failure(&self) {}
}

#[derive(Debug)]
struct NoLimits;

impl LimitMonitor for NoLimits {
    fn is_halted(&self) -> bool {
        false
    }

    fn poll_clock(&self) -> bool {
        false
    }

    fn add_nodes(&self, _: u64, _: u64) {}

    fn raise_peak_depth(&self, _: usize) {}
}

impl Interrupt {
    pub(crate) fn new(flag: Arc<AtomicBool>, monitor: Arc<dyn LimitMonitor>) -> Self {
        Self { flag, monitor }
    }

    /// An interrupt that is never set.
    pub(crate) fn never() -> Self {
        Self::new(Arc::default(), Arc::new(NoLimits))
    }

    /// Whether the search is to stop. It may read the clock, so ask only now and then.
    pub fn is_set(&self) -> bool {
        self.monitor.is_halted()
    }

    /// Like [`is_set`](Self::is_set), at the cost of one load. It may lag by 10 ms, and misses a node limit until
    /// `is_set` or the engine has checked that.
    #[inline(always)]
    pub fn is_flagged(&self) -> bool {
        self.flag.load(Relaxed)
    }

    /// Counts nodes that the cursor visits within one step.
    pub fn visit(&self, nodes: u64) {
        self.monitor.add_nodes(nodes, 0);
    }

    /// Stops the search, because the GPU has failed.
    #[cfg(feature = "gpu")]
    pub(crate) fn report_gpu_failure(&self) {
        self.monitor.report_gpu_failure();
    }

    pub(crate) fn add_nodes(&self, node_count: u64, dead_end_count: u64, peak_depth: usize) {
        self.monitor.add_nodes(node_count, dead_end_count);
        self.monitor.raise_peak_depth(peak_depth);
    }
}

/// A problem's check, which rejects every value without a call once the search is interrupted. A loop over a slow
/// check then ends after the call that is running.
pub(crate) struct InterruptibleCheck<'p, P: ?Sized> {
    pub problem: &'p P,
    pub interrupt: Interrupt,
}

impl<P: Problem + ?Sized> InterruptibleCheck<'_, P> {
    #[inline(always)]
    pub fn accepts(&self, assigned: &Assignment<P::Value>, variable: usize, value: &P::Value) -> bool {
        !self.interrupt.is_flagged() && self.problem.consistent(assigned, variable, value)
    }

    /// Whether the check accepts `values` in index order. It leaves them in `assigned`.
    pub fn accepts_all(&self, values: impl Iterator<Item = P::Value>, assigned: &mut Assignment<P::Value>) -> bool {
        assigned.clear();
        values.enumerate().all(|(variable, value)| {
            let is_consistent = self.accepts(assigned, variable, &value);
            assigned.push(variable, value);
            is_consistent
        })
    }

    /// Whether two variables cannot have these values together. `assigned` is scratch space.
    #[inline]
    pub fn rejects_pair(
        &self,
        a: (usize, &P::Value),
        b: (usize, &P::Value),
        assigned: &mut Assignment<P::Value>,
    ) -> bool {
        // The earlier variable is the one that is set, as it would be in index order.
        let (first, second) = if a.0 < b.0 { (a, b) } else { (b, a) };
        assigned.clear();
        assigned.push(first.0, first.1.clone());
        first.0 == second.0 || !self.accepts(assigned, second.0, second.1)
    }
}
