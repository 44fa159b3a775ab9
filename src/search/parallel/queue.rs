use std::collections::VecDeque;

use crate::search::depth_first::subproblem::{Remainder, Subproblem};
use crate::search::depth_first::{SolutionBatch, SplitDepth};

/// Threads that are ahead wait once the batches in the queue hold about this many values.
const MAX_BUFFERED_VALUES: usize = 1 << 20;

/// What a batch is assumed to cost in addition to its values.
const BATCH_OVERHEAD: usize = 256;

/// Identifies a subproblem while a thread works on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SubproblemId(u64);

enum State {
    Waiting(Subproblem),
    /// With what was left at its last pause, if that is tracked.
    Running(SubproblemId, Option<Remainder>),
    Finished,
}

struct Slot<V> {
    state: State,
    batches: VecDeque<SolutionBatch<V>>,
}

impl<V> Slot<V> {
    fn new(subproblem: Subproblem) -> Self {
        Self { state: State::Waiting(subproblem), batches: VecDeque::new() }
    }
}

/// The unfinished subproblems of a search in tree order, each with the solutions that it has found and not yet
/// delivered.
///
/// Threads take the earliest waiting subproblem, and the subproblems split from one go right behind it. So the first
/// unfinished subproblem always has a thread, and that thread never waits for capacity: the search cannot deadlock.
pub(crate) struct Queue<V> {
    slots: VecDeque<Slot<V>>,
    /// Whether batches must be delivered in tree order.
    ordered: bool,
    /// Whether `get_open_work` will be asked for.
    pub is_tracked: bool,
    /// Batches that can be consumed in any order.
    ready: Vec<SolutionBatch<V>>,
    waiting_count: usize,
    buffered_values: usize,
    next_id: u64,
}

impl<V> Queue<V> {
    pub fn new(subproblems: impl IntoIterator<Item = Subproblem>, ordered: bool) -> Self {
        let slots: VecDeque<_> = subproblems.into_iter().map(Slot::new).collect();
        Self {
            waiting_count: slots.len(),
            slots,
            ordered,
            is_tracked: false,
            ready: Vec::new(),
            buffered_values: 0,
            next_id: 0,
        }
    }

    /// Whether every subproblem is finished and every batch delivered.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.ready.is_empty()
    }

    /// Whether a running subproblem should be split to keep `threads` threads busy.
    pub fn needs_work(&self, threads: usize, split_depth: SplitDepth) -> bool {
        // A list needs work just behind each running subproblem, however much waits further on.
        self.waiting_count < if self.ordered && split_depth == SplitDepth::Deep { 256 * threads } else { threads - 1 }
    }

    pub fn take(&mut self) -> Option<(SubproblemId, Subproblem)> {
        let slot = self.slots.iter_mut().find(|slot| matches!(slot.state, State::Waiting(_)))?;
        let id = SubproblemId(self.next_id);
        let State::Waiting(subproblem) = std::mem::replace(&mut slot.state, State::Finished) else { return None };
        slot.state = State::Running(
            id,
            self.is_tracked.then(|| Remainder { subproblem: subproblem.clone(), levels: Vec::new() }),
        );
        self.next_id += 1;
        self.waiting_count -= 1;
        Some((id, subproblem))
    }

    /// Whether the thread on `id` may submit a batch without the memory growing unboundedly.
    pub fn has_capacity(&self, id: SubproblemId) -> bool {
        self.buffered_values < MAX_BUFFERED_VALUES || self.find_slot(id) == 0 && self.slots[0].batches.is_empty()
    }

    pub fn submit_batch(&mut self, id: SubproblemId, batch: SolutionBatch<V>) {
        if self.ordered {
            let index = self.find_slot(id);
            self.buffered_values += batch.values.len() + BATCH_OVERHEAD;
            self.slots[index].batches.push_back(batch);
        } else {
            self.ready.push(batch);
        }
    }

    pub fn insert_after(&mut self, id: SubproblemId, subproblems: Vec<Subproblem>) {
        let next_index = self.find_slot(id) + 1;
        self.waiting_count += subproblems.len();
        for (offset, subproblem) in subproblems.into_iter().enumerate() {
            self.slots.insert(next_index + offset, Slot::new(subproblem));
        }
    }

    pub fn set_remainder(&mut self, id: SubproblemId, remainder: Remainder) {
        let index = self.find_slot(id);
        self.slots[index].state = State::Running(id, Some(remainder));
    }

    /// All work of a tracked count whose solutions have not been submitted.
    pub fn get_open_work(&self) -> Vec<Remainder> {
        let open = self.slots.iter().filter_map(|slot| match &slot.state {
            State::Waiting(subproblem) => Some(Remainder { subproblem: subproblem.clone(), levels: Vec::new() }),
            State::Running(_, remainder) => remainder.clone(),
            State::Finished => None,
        });
        open.collect()
    }

    pub fn finish(&mut self, id: SubproblemId) {
        let index = self.find_slot(id);
        self.slots[index].state = State::Finished;
        self.remove_if_drained(index);
    }

    /// The next batch in delivery order.
    pub fn pop_batch(&mut self) -> Option<SolutionBatch<V>> {
        self.ready.pop().or_else(|| {
            let batch = self.slots.front_mut()?.batches.pop_front()?;
            self.buffered_values -= batch.values.len() + BATCH_OVERHEAD;
            self.remove_if_drained(0);
            Some(batch)
        })
    }

    fn remove_if_drained(&mut self, index: usize) {
        if matches!(self.slots[index].state, State::Finished) && self.slots[index].batches.is_empty() {
            self.slots.remove(index);
        }
    }

    fn find_slot(&self, id: SubproblemId) -> usize {
        let is_match = |slot: &Slot<V>| matches!(slot.state, State::Running(running, _) if running == id);
        self.slots.iter().position(is_match).expect("a `SubproblemId` is valid until its subproblem is finished")
    }
}
