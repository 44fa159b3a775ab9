//! Counts the covers below a node of a small layer, many nodes at a time.
//!
//! One node after another is a chain of dependent steps with a mispredicted branch between each. Here a batch of
//! nodes is evaluated, and then a batch expanded, without a branch on any of them, so the CPU overlaps their steps.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::dense::{Dense, pop_lowest_bit};
use super::layer::{Block, LANES, set_bit};
use crate::bits::ones;
use crate::problem::Budget;

const BATCH_SIZE: usize = 32;

/// With a table, a count holds its covers for a second check, and aborts beyond this many.
const MAX_COVERS: usize = 1 << 16;

/// A node with options still to try.
#[derive(Clone, Copy, Default)]
struct OpenNode {
    state: Block,
    /// The untried options of its item, and the words that have any.
    untried: Block,
    live: u32,
}

#[derive(Default)]
pub(super) struct BulkCounter {
    stack: Vec<OpenNode>,
    /// For each option, what choosing it keeps of a state. That includes the option, so the live options of a solved
    /// state are those that were chosen.
    keep_masks: Vec<Block>,
    covers: Vec<Block>,
    failures: Vec<u32>,
}

impl BulkCounter {
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, dense: Dense<S>, root: Block, budget: &mut Budget) -> Option<u64> {
        let Dense { simd, layer, shape, table } = dense;
        self.keep_masks.resize(32 * LANES, [0; LANES]);
        for option in iter_set_bits(&root[..shape.option_words]) {
            self.keep_masks[option] = layer.get_effect(option, table)[0].map(|word| !word);
            set_bit(&mut self.keep_masks[option..], option);
        }
        self.covers.clear();
        self.failures.clear();
        self.failures.resize(32 * LANES, 0);
        let (keep_masks, failures) = (&self.keep_masks[..32 * LANES], &mut self.failures[..32 * LANES]);

        let (mut states, mut batch_len, mut open, mut count) = ([root; BATCH_SIZE], 1, 0, 0);
        while batch_len > 0 {
            if self.stack.len() < open + BATCH_SIZE {
                self.stack.resize(open + 4 * BATCH_SIZE, OpenNode::default());
            }
            let (mut solved, mut failed) = (0_u32, 0);
            for (index, state) in states[..batch_len].iter().enumerate() {
                let key = dense.select_item(std::slice::from_ref(state));
                let item = key.item().min(layer.items.len() - 1);
                let (untried, live) = dense.get_live_words(item, std::slice::from_ref(state), 0);
                self.stack[open] = OpenNode { state: *state, untried, live };
                open += usize::from(!key.is_solved() & !key.is_failed());
                solved |= u32::from(key.is_solved()) << index;
                failures[item % (32 * LANES)] += u32::from(key.is_failed());
                failed += usize::from(key.is_failed());
            }
            count += u64::from(solved.count_ones());
            budget.visit(batch_len, failed)?;
            if table.is_some() {
                self.covers.extend(ones(solved).map(|index| states[index]));
                if self.covers.len() > MAX_COVERS {
                    return budget.give_up();
                }
            }

            let first = open.saturating_sub(BATCH_SIZE);
            let batch = &mut self.stack[first..open];
            (batch_len, open) = (batch.len(), first);
            for (index, child) in states.iter_mut().enumerate().take(batch.len()) {
                let OpenNode { state, untried, live } = &mut batch[index];
                let keep = u32x8::load_array_ref(simd, &keep_masks[pop_lowest_bit(untried, live)]);
                (u32x8::load_array_ref(simd, state) & keep).store_array(child);
            }
            for index in 0..batch.len() {
                let node = batch[index];
                batch[open - first] = node;
                open += usize::from(node.live != 0);
            }
        }
        Some(count)
    }

    /// The items that ran out of options in the last count, and how often.
    pub fn failures(&self) -> impl Iterator<Item = (usize, u32)> {
        self.failures.iter().copied().enumerate().filter(|&(_, failure_count)| failure_count > 0)
    }

    /// The options of each cover that the last count with a table found.
    pub fn iter_covers(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        self.covers.iter().map(|state| iter_set_bits(state))
    }
}

#[inline(always)]
fn iter_set_bits(set: &[u32]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| 32 * index + bit))
}
