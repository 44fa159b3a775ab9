use std::sync::atomic::{
    AtomicBool, AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::stopped::{Reason, Statistics, Stopped};
use super::watchdog;
use crate::problem::{Interrupt, LimitMonitor};

/// A flag that stops searches from another thread. Clones share the flag, and it stays set.
///
/// ```
/// use backtrail::{Cancel, Reason, Solver, puzzles::Queens};
///
/// let cancel = Cancel::new();
/// let solver = Solver::new(Queens::new(30)).cancel_on(&cancel);
/// std::thread::spawn(move || cancel.cancel());
/// assert_eq!(solver.count().unwrap_err().reason, Reason::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search that watches this flag, now and later.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether the flag is set.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Watches a flag that other code sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// What may stop a search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub time: Option<Duration>,
    pub nodes: Option<u64>,
    pub cancel: Option<Cancel>,
}

/// The limits and running totals of one question, shared by its threads.
#[derive(Debug)]
pub(crate) struct Control {
    limits: Limits,
    started: Instant,
    nodes: AtomicU64,
    dead_ends: AtomicU64,
    restarts: AtomicU64,
    peak_depth: AtomicU64,
    has_overflowed: AtomicBool,
    /// The first limit that was reached.
    reason: OnceLock<Reason>,
    /// Set with `reason`, or once the running search needs no more work. It is cleared only between searches.
    flag: Arc<AtomicBool>,
}

impl Control {
    pub fn new(limits: Limits) -> Arc<Self> {
        let (nodes, dead_ends, restarts, peak_depth, has_overflowed, reason, flag) = Default::default();
        let control = Arc::new(Self {
            limits,
            started: Instant::now(),
            nodes,
            dead_ends,
            restarts,
            peak_depth,
            has_overflowed,
            reason,
            flag,
        });
        if control.limits.time.is_some() || control.limits.cancel.is_some() {
            watchdog::register_search(Arc::<Self>::downgrade(&control));
        }
        control
    }

    pub fn get_interrupt(self: &Arc<Self>) -> Interrupt {
        Interrupt::new(self.flag.clone(), self.clone())
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn record(&self, nodes: u64, dead_ends: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
        self.dead_ends.fetch_add(dead_ends, Relaxed);
    }

    pub fn add_restart(&self) {
        self.restarts.fetch_add(1, Relaxed);
    }

    pub fn nodes_left(&self) -> u64 {
        self.limits.nodes.map_or(u64::MAX, |limit| limit.saturating_sub(self.nodes.load(Relaxed)))
    }

    /// Ends the running search because no more work is needed or, once its threads are gone, allows another.
    pub fn set_ended(&self, ended: bool) {
        self.flag.store(ended || self.reason.get().is_some(), Relaxed);
    }

    pub fn halt(&self, reason: Reason) {
        let _ = self.reason.set(reason);
        self.flag.store(true, Release);
    }

    /// Aborts the search: unlike a limit, this also invalidates a search that finishes at the same moment.
    #[cold]
    pub fn report_overflow(&self) {
        self.has_overflowed.store(true, Relaxed);
        self.halt(Reason::Overflow);
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.load(Relaxed)
    }

    /// Whether the user wants control back now, even with solutions still to deliver.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        let reason = if self.limits.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Reason::Cancelled
        } else if self.limits.time.is_some_and(|limit| self.elapsed() >= limit) {
            Reason::TimeLimit
        } else {
            return false;
        };
        self.halt(reason);
        true
    }

    /// Whether searching must end.
    pub fn is_halted(&self) -> bool {
        if self.limits.nodes.is_some_and(|limit| self.nodes.load(Relaxed) > limit) {
            self.halt(Reason::NodeLimit);
        }
        self.reason.get().into_iter().for_each(|&reason| self.halt(reason));
        self.flag.load(Acquire) || self.is_interrupted()
    }

    pub fn statistics(&self) -> Statistics {
        let [nodes, dead_ends, restarts, peak_depth] =
            [&self.nodes, &self.dead_ends, &self.restarts, &self.peak_depth].map(|counter| counter.load(Relaxed));
        Statistics { nodes, dead_ends, restarts, peak_depth, elapsed: self.elapsed() }
    }

    /// The error for a search that a limit has halted, after `count` solutions.
    pub fn create_stop_error(&self, count: u128) -> Stopped {
        // This synchronises with the thread that set the flag, so that its reason is visible.
        self.flag.load(Acquire);
        let reason = *self.reason.get().expect("only a limit ends a search early");
        Stopped::new(reason, self.statistics(), count)
    }
}

impl LimitMonitor for Control {
    fn is_halted(&self) -> bool {
        self.is_halted()
    }

    fn poll_clock(&self) -> bool {
        self.is_interrupted()
    }

    #[cfg(feature = "gpu")]
    fn report_gpu_failure(&self) {
        self.halt(Reason::GpuFailure);
    }

    fn raise_peak_depth(&self, depth: usize) {
        self.peak_depth.fetch_max(depth as u64, Relaxed);
    }

    fn add_nodes(&self, node_count: u64, dead_end_count: u64) {
        self.record(node_count, dead_end_count);
    }
}
