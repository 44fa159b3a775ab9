//! The two ways in which a sweep ends: counting, and listing paths.

use fearless_simd::{Simd, prelude::*};

use super::frontier::Frontier;
use super::plan::{Stage, Step};
use super::sweep::{Field, Leaves};
use crate::problem::Budget;
use crate::spaces::word::{Vector, Word};

/// Calls `visit_nodes` with the nodes at the last of one or two stages, and their candidates.
///
/// Nothing is written to memory on the way: this close to the leaves a node has few candidates, so idle lanes cost less
/// than compressing would.
#[inline(always)]
fn expand_last_stages<S: Simd, T: Step<K>, const K: usize>(
    simd: S,
    stages: &[Stage<T>],
    nodes: &Frontier<K>,
    budget: &mut Budget,
    mut visit_nodes: impl FnMut([Vector<S>; K], Vector<S>),
) -> Option<()> {
    let vectors = (0..nodes.len).step_by(Vector::<S>::LANES);
    let &[stage, next] = stages else {
        for offset in vectors {
            let (state, untried) = nodes.load(simd, offset);
            visit_nodes(state, untried);
        }
        return Some(());
    };
    let (one, zero) = (Vector::splat(simd, 1), Vector::splat(simd, 0));
    let (mut visited, mut non_failed) = (zero, zero);
    for offset in vectors {
        let (state, mut untried) = nodes.load(simd, offset);
        loop {
            // Two at a time, since a test after each would be mispredicted more often than it saves work.
            for _ in 0..2 {
                let choice = untried.lowest_bit();
                untried ^= choice;
                let child = stage.step.place(state, choice);
                let candidates = next.candidates(child).only_if(choice);
                visited = visited.wrapping_add(choice.smaller(one));
                non_failed = non_failed.wrapping_add(candidates.smaller(one));
                visit_nodes(child, candidates);
            }
            if untried.nonzero_lanes().bits() == 0 {
                break;
            }
        }
    }
    budget.visit(visited.0.reduce_sum() as usize, (visited.0 - non_failed.0).reduce_sum() as usize)
}

/// Counts solutions.
pub(super) struct Count(pub u64);

impl<T: Step<K>, const K: usize> Leaves<T, K> for Count {
    const STAGES: usize = 2;

    #[inline(always)]
    fn finish<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<T>],
        nodes: &Frontier<K>,
        budget: &mut Budget,
    ) -> Option<()> {
        let mut sums = Vector::splat(simd, 0);
        expand_last_stages(
            simd,
            stages,
            nodes,
            budget,
            #[inline(always)]
            |_, candidates| sums = sums.wrapping_add(candidates.count_ones()),
        )?;
        let solutions = sums.0.reduce_sum();
        self.0 += u64::from(solutions);
        budget.visit(solutions as usize, 0)
    }
}

/// Lists solutions as paths of `last.word + 1` words each, in no particular order.
pub(super) struct Paths<'a> {
    pub words: &'a mut Vec<u32>,
    /// The field of the last stage.
    pub last: Field,
    /// What one solution will cost the budget.
    pub cost: usize,
}

impl<T: Step<K>, const K: usize> Leaves<T, K> for Paths<'_> {
    const STAGES: usize = 1;
    const PATHS: bool = true;

    #[inline(always)]
    fn finish<S: Simd>(&mut self, _: S, _: &[Stage<T>], nodes: &Frontier<K>, budget: &mut Budget) -> Option<()> {
        let Field { word, shift, bits } = self.last;
        let solutions: usize = nodes.untried[..nodes.len].iter().map(|untried| untried.count_ones() as usize).sum();
        budget.visit(solutions, 0)?;
        budget.spend(solutions * self.cost)?;
        for (node, &untried) in nodes.untried[..nodes.len].iter().enumerate() {
            let prefix = if shift + bits < 32 { nodes.path[word][node] } else { 0 };
            let mut untried = untried;
            while untried != 0 {
                self.words.extend(nodes.path[..word].iter().map(|column| column[node]));
                self.words.push(prefix | untried.trailing_zeros() << shift);
                untried &= untried - 1;
            }
        }
        Some(())
    }
}
