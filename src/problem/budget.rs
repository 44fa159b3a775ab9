/// How much effort may pass between two polls of the clock and the cancel flag.
const POLL_INTERVAL: u64 = 1 << 15;

/// The effort that a [`Cursor`](crate::Cursor) may spend on finishing one subtree in bulk.
///
/// Visiting a node costs one unit, and so does listing one value, which bounds the memory of a bulk listing. Every
/// method returns `None` once the cursor must abort, so `?` ends the attempt.
pub struct Budget<'a> {
    limit: u64,
    next_poll: u64,
    is_interrupted: &'a dyn Fn() -> bool,
    pub(crate) effort: u64,
    pub(crate) nodes: u64,
    pub(crate) dead_ends: u64,
    pub(crate) overrun: bool,
}

impl<'a> Budget<'a> {
    #[inline]
    pub(crate) fn new(limit: u64, is_interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { limit, next_poll: POLL_INTERVAL, is_interrupted, effort: 0, nodes: 0, dead_ends: 0, overrun: false }
    }

    /// Charges for `nodes` visited nodes, of which `dead_ends` were dead ends.
    #[inline]
    #[must_use]
    pub fn visit(&mut self, nodes: usize, dead_ends: usize) -> Option<()> {
        self.nodes += nodes as u64;
        self.dead_ends += dead_ends as u64;
        self.spend(nodes)
    }

    /// Charges for work that is not a node, such as listing `effort` values.
    #[inline]
    #[must_use]
    pub fn spend(&mut self, effort: usize) -> Option<()> {
        self.effort += effort as u64;
        if self.effort >= self.next_poll {
            self.next_poll = self.effort + POLL_INTERVAL;
            self.overrun |= (self.is_interrupted)();
        }
        self.overrun |= self.effort > self.limit;
        (!self.overrun).then_some(())
    }

    /// Charges for finished work that the cursor has bounded itself, whatever the limit is.
    pub(crate) fn charge(&mut self, nodes: u64, effort: u64) {
        self.nodes += nodes;
        self.effort += effort;
    }

    pub(crate) fn lower_limit(&mut self, limit: u64) {
        self.limit = self.limit.min(limit);
    }

    /// Reports that the subtree is too large for another reason, such as memory.
    #[must_use]
    pub fn give_up<T>(&mut self) -> Option<T> {
        self.overrun = true;
        None
    }
}
