use std::sync::Arc;
use std::time::Duration;

use crate::problem::Interrupt;
use crate::search::limits::control::Control;

/// A thread searches for about this long before it hands in what it found and shares work.
const SLICE: Duration = Duration::from_micros(500);

/// Nodes between two checks of the limits, when nodes are cheap.
const MAX_STRIDE: u64 = 1024;

/// One thread's counters, and its schedule for checking the limits.
pub(crate) struct Meter {
    pub control: Arc<Control>,
    interrupt: Interrupt,
    /// Nodes plus other bulk effort, since the thread began.
    pub effort: u64,
    /// Nodes and dead ends that `control` does not know of yet.
    nodes: u64,
    dead_ends: u64,
    pub peak_depth: usize,
    nodes_left: u64,
    /// The effort at which to check next.
    next_check: u64,
    /// Effort between checks. It starts small and grows only while that takes little time, so that a slow
    /// consistency check does not delay a stop.
    stride: u64,
    last_check: Duration,
    slice_end: Duration,
}

impl Meter {
    pub fn new(control: Arc<Control>) -> Self {
        let last_check = control.elapsed();
        let (slice_end, nodes_left) = (last_check + SLICE, control.nodes_left());
        Self {
            interrupt: control.get_interrupt(),
            control,
            effort: 0,
            nodes: 0,
            dead_ends: 0,
            peak_depth: 0,
            nodes_left,
            next_check: 1,
            stride: 1,
            last_check,
            slice_end,
        }
    }

    #[inline]
    pub fn add(&mut self, effort: u64, nodes: u64, dead_ends: u64) {
        self.effort += effort;
        self.nodes += nodes;
        self.dead_ends += dead_ends;
    }

    /// How many more nodes the node limit allowed at the last check.
    #[inline]
    pub fn nodes_allowed(&self) -> u64 {
        self.nodes_left.saturating_sub(self.nodes)
    }

    /// Whether the cursor's last step may have been cut short.
    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_flagged()
    }

    /// Whether the slice is over or the search has been halted.
    #[inline]
    pub fn must_pause(&mut self) -> bool {
        self.effort >= self.next_check && self.check()
    }

    pub fn publish(&mut self) {
        self.interrupt.add_nodes(std::mem::take(&mut self.nodes), std::mem::take(&mut self.dead_ends), self.peak_depth);
        self.nodes_left = self.control.nodes_left();
    }

    #[cold]
    fn check(&mut self) -> bool {
        self.publish();
        let now = self.control.elapsed();
        let quick = now - std::mem::replace(&mut self.last_check, now) < SLICE / 4;
        self.stride = if quick { (self.stride * 4).min(MAX_STRIDE) } else { self.stride.div_ceil(4) };
        self.next_check = self.effort + self.stride.min(self.nodes_left.saturating_add(1));
        let slice_over = now >= self.slice_end;
        if slice_over {
            self.slice_end = now + SLICE;
        }
        slice_over || self.control.is_halted()
    }
}
