//! VSIDS: a heap of literals by how much they took part in recent conflicts, with their saved phases.

use crate::cp::Literal;

const DECAY: f64 = 0.95;
const RESCALE_THRESHOLD: f64 = 1e100;
const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Record {
    activity: f64,
    heap_index: u32,
    /// Whether the negated literal of the pair was the true one when it was last assigned.
    was_negated: bool,
}

/// A pair of literals is a candidate from its first bump on.
pub(super) struct Activities {
    records: Vec<Record>,
    /// A binary max-heap of pair indices, with their activities.
    heap: Vec<(f64, u32)>,
    increment: f64,
}

impl Activities {
    pub fn new() -> Self {
        Self { records: Vec::new(), heap: Vec::new(), increment: 1.0 }
    }

    /// Raises the activity of `literal`, and saves it as its pair's phase. `weight` is 1 for one conflict.
    #[inline]
    pub fn bump(&mut self, literal: Literal, weight: f64) {
        let pair = literal.pair_index();
        if pair >= self.records.len() {
            self.records.resize(pair + 1, Record { activity: 0.0, heap_index: ABSENT, was_negated: false });
        }
        let record = &mut self.records[pair];
        (record.activity, record.was_negated) = (record.activity + weight * self.increment, literal.0 & 1 == 1);
        self.raise(pair);
    }

    /// Makes all earlier bumps count for less.
    pub fn decay(&mut self) {
        self.increment /= DECAY;
        if self.increment > RESCALE_THRESHOLD {
            let activities = self
                .records
                .iter_mut()
                .map(|record| &mut record.activity)
                .chain(self.heap.iter_mut().map(|node| &mut node.0));
            activities
                .filter(|activity| **activity > 0.0)
                .for_each(|activity| *activity = (*activity / RESCALE_THRESHOLD).max(f64::MIN_POSITIVE));
            self.increment /= RESCALE_THRESHOLD;
        }
    }

    /// `literal` is true no longer.
    #[inline]
    pub fn restore(&mut self, literal: Literal) {
        if let Some(record) = self.records.get_mut(literal.pair_index()) {
            record.was_negated = literal.0 & 1 == 1;
            if record.heap_index == ABSENT && record.activity > 0.0 {
                self.raise(literal.pair_index());
            }
        }
    }

    /// Forgets the pairs that are not `is_used`.
    pub fn retain(&mut self, is_used: impl Fn(usize) -> bool) {
        self.heap.clear();
        for pair in 0..self.records.len() {
            let record = &mut self.records[pair];
            (record.heap_index, record.activity) = (ABSENT, if is_used(pair) { record.activity } else { 0.0 });
            if record.activity > 0.0 {
                self.raise(pair);
            }
        }
    }

    /// Removes the most active pair, and returns the literal of its saved phase.
    #[inline]
    pub fn pop(&mut self) -> Option<Literal> {
        let (top, last) = (self.heap.first()?.1, self.heap.pop()?);
        let mut index = 0;
        while let Some(left) = self.heap.get(2 * index + 1) {
            let child = 2 * index + 1 + usize::from(self.heap.get(2 * index + 2).is_some_and(|right| right.0 > left.0));
            if self.heap[child].0 <= last.0 {
                break;
            }
            self.write_node(index, self.heap[child]);
            index = child;
        }
        if !self.heap.is_empty() {
            self.write_node(index, last);
        }
        self.records[top as usize].heap_index = ABSENT;
        Some(Literal(2 * top + u32::from(self.records[top as usize].was_negated)))
    }

    /// Moves `pair` up the heap to where its activity belongs, inserting it if it is absent.
    #[inline]
    fn raise(&mut self, pair: usize) {
        let Record { activity, heap_index, .. } = self.records[pair];
        let mut index = heap_index as usize;
        if heap_index == ABSENT {
            index = self.heap.len();
            self.heap.push((activity, pair as u32));
        }
        while index > 0 && self.heap[(index - 1) / 2].0 < activity {
            self.write_node(index, self.heap[(index - 1) / 2]);
            index = (index - 1) / 2;
        }
        self.write_node(index, (activity, pair as u32));
    }

    #[inline(always)]
    fn write_node(&mut self, index: usize, node: (f64, u32)) {
        self.heap[index] = node;
        self.records[node.1 as usize].heap_index = index as u32;
    }
}
