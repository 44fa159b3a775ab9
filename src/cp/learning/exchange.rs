//! What the threads of a portfolio share: short nogoods, and the best solution.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cp::Atom;

/// A nogood is shared if it has at most this LBD and this many atoms.
const MAX_SHARED_LBD: u32 = 3;
const MAX_SHARED_LENGTH: usize = 16;

/// A thread that falls further behind than this many nogoods misses the oldest.
const MAX_HELD_NOGOODS: usize = 1 << 14;

#[derive(Default)]
struct Shared {
    /// Each with the index of the thread that learned it, and how many came before the first.
    nogoods: VecDeque<(usize, Arc<[Atom]>)>,
    dropped_count: usize,
    /// The objective value and the values of all variables.
    best: Option<(i64, Arc<[i64]>)>,
}

/// The threads must search copies of one engine, for one objective.
#[derive(Clone, Default)]
pub(crate) struct Exchange(Arc<Mutex<Shared>>);

/// One thread's end of an [`Exchange`].
pub(super) struct ExchangePort {
    exchange: Exchange,
    thread_index: usize,
    seen_count: usize,
    outbox: Vec<Arc<[Atom]>>,
}

impl Exchange {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ExchangePort {
    pub fn new(exchange: Exchange, thread_index: usize) -> Self {
        Self { exchange, thread_index, seen_count: 0, outbox: Vec::new() }
    }

    /// Queues `nogood` for the other threads, if it is short and has only variables below `variable_count`.
    pub fn export_nogood(
        &mut self,
        nogood: impl ExactSizeIterator<Item = Atom> + Clone,
        lbd: u32,
        variable_count: usize,
    ) {
        let is_short =
            lbd <= MAX_SHARED_LBD && nogood.len() <= MAX_SHARED_LENGTH && self.outbox.len() < MAX_HELD_NOGOODS;
        if is_short && nogood.clone().all(|atom| atom.variable().index() < variable_count) {
            self.outbox.push(nogood.collect());
        }
    }

    /// Publishes the queued nogoods, and returns those of other threads that are new.
    pub fn synchronize(&mut self) -> Vec<Arc<[Atom]>> {
        let shared = &mut *self.exchange.lock();
        let unseen = shared.nogoods.range(self.seen_count.saturating_sub(shared.dropped_count)..);
        let imported = unseen.filter(|nogood| nogood.0 != self.thread_index).map(|nogood| nogood.1.clone()).collect();
        shared.nogoods.extend(self.outbox.drain(..).map(|nogood| (self.thread_index, nogood)));
        self.seen_count = shared.dropped_count + shared.nogoods.len();
        shared.dropped_count += shared.nogoods.drain(..shared.nogoods.len().saturating_sub(MAX_HELD_NOGOODS)).len();
        imported
    }

    /// Publishes `solution` if it is the best so far, and returns the best.
    pub fn exchange_best(&self, solution: Option<(i64, Arc<[i64]>)>) -> Option<(i64, Arc<[i64]>)> {
        let best = &mut self.exchange.lock().best;
        *best = best.take().into_iter().chain(solution).min_by_key(|solution| solution.0);
        best.clone()
    }
}
