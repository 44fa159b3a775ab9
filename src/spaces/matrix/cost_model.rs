//! When a new layer is worth building.
//!
//! The costs are rough counts of cycles. They must be the same on every CPU, since a new layer may find forced
//! options in another order, and so change the weights and the order of solutions.

use super::Matrix;
use super::layer::{LANES, MAX_ITEMS, Shape};

/// A layer has at most this many options, which keeps its effects within a few megabytes.
const MAX_OPTIONS: usize = 4096;

/// How many options are live at a node, and how many items are open.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub options: usize,
    pub items: usize,
}

impl Size {
    /// Four classes for each power of two.
    #[inline]
    pub fn size_class(self) -> usize {
        (((self.options.max(1) as f32).to_bits() - 1_f32.to_bits()) >> 21) as usize
    }

    /// The cost of a node in a layer of this size.
    #[inline]
    pub fn estimate_dense_cost(self) -> usize {
        let cost = 150 + self.items.div_ceil(LANES) * (12 + 4 * self.options.div_ceil(32));
        if Shape::new(self.options, self.items).small { cost / 2 } else { cost }
    }
}

/// Predicts the size of a subtree from recent ones that had about as many live options.
pub(super) struct CostModel {
    subtree_nodes: [f32; 4 * 33],
    /// The mean number of items in an option.
    items_per_option: usize,
}

impl CostModel {
    pub fn new(matrix: &Matrix) -> Self {
        Self { subtree_nodes: [0.0; _], items_per_option: matrix.entries.len().div_ceil(matrix.option_count().max(1)) }
    }

    #[inline]
    pub fn record_subtree(&mut self, class: usize, subtree_nodes: u64) {
        let mean = &mut self.subtree_nodes[class];
        *mean += (subtree_nodes as f32 - *mean) * if *mean == 0.0 { 1.0 } else { 0.125 };
    }

    /// The cost of a node in the sparse form: each item of an option removes its other options, and restores them.
    pub fn estimate_sparse_cost(&self, Size { options, items }: Size) -> usize {
        400 + 40 * self.items_per_option * options.min(self.items_per_option.pow(2).saturating_mul(options) / items)
    }

    /// Whether a new layer of `size` should save more than it costs to build, if a node now costs `cost`.
    #[inline]
    pub fn is_layer_profitable(&self, size: Size, cost: usize) -> bool {
        let Size { options, items } = size;
        let build_cost = || 1000 + options * self.items_per_option * (24 + options / 64) + items * (40 + options / 8);
        let saving = || self.subtree_nodes[size.size_class()] * cost.saturating_sub(size.estimate_dense_cost()) as f32;
        options <= MAX_OPTIONS && items <= MAX_ITEMS && saving() > 2.0 * build_cost() as f32
    }
}
