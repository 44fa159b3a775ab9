use fearless_simd::Simd;

use crate::spaces::word::{LaneMask, MAX_LANES, Vector};

/// How many nodes are expanded in one batch.
pub(super) const BATCH_SIZE: usize = 512;

/// A frontier gets children only while it has less than a batch, so it never holds this many nodes.
const CAPACITY: usize = 2 * BATCH_SIZE;

/// One word of every node. The padding takes the last vector, and keeps columns from sharing cache sets.
pub(super) type Column = [u32; CAPACITY + 3 * MAX_LANES];

/// The open nodes of one depth.
#[repr(C, align(64))]
pub(super) struct Frontier<const K: usize> {
    pub state: [Column; K],
    /// The candidates not yet tried: never zero.
    pub untried: Column,
    /// When listing, the positions taken on the way to each node.
    pub path: Vec<Column>,
    pub len: usize,
}

/// Changes no index below `CAPACITY`, and lets the compiler drop the bounds check.
#[inline(always)]
pub(super) fn bound_index(index: usize) -> usize {
    index % CAPACITY
}

impl<const K: usize> Frontier<K> {
    pub const EMPTY_COLUMN: Column = [0; _];

    pub fn new() -> Self {
        Self { state: [Self::EMPTY_COLUMN; K], untried: Self::EMPTY_COLUMN, path: Vec::new(), len: 0 }
    }

    /// Makes the lanes after the last node read as nodes without candidates.
    #[inline(always)]
    pub fn clear_padding<S: Simd>(&mut self, simd: S) {
        Vector::splat(simd, 0).store(&mut self.untried, bound_index(self.len));
    }

    /// The states and untried candidates of the nodes from `offset` on.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, offset: usize) -> ([Vector<S>; K], Vector<S>) {
        let untried = Vector::load(simd, &self.untried, bound_index(offset));
        let mut state = [untried; K];
        for (word, column) in state.iter_mut().zip(&self.state) {
            *word = Vector::load(simd, column, bound_index(offset));
        }
        (state, untried)
    }

    /// Writes the nodes that have candidates from `offset` on, and returns their lanes.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, offset: usize, state: [Vector<S>; K], untried: Vector<S>) -> LaneMask<S> {
        // Compressing everything before the first store lets the words share one permutation.
        let (live, mut state) = (untried.nonzero_lanes(), state);
        let untried = live.compress(untried);
        for word in &mut state {
            *word = live.compress(*word);
        }
        for (word, column) in state.into_iter().zip(&mut self.state) {
            word.store(column, bound_index(offset));
        }
        untried.store(&mut self.untried, bound_index(offset));
        live
    }
}
