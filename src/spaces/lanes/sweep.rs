//! The vector loop: depth-first search over batches of nodes that are all at one depth.

use fearless_simd::Simd;

use super::frontier::{BATCH_SIZE, Frontier, bound_index};
use super::plan::{Stage, Step};
use crate::problem::Budget;
use crate::spaces::word::{Vector, Word};

/// What a sweep does with the nodes that it reaches in the last stages.
pub(super) trait Leaves<T, const K: usize> {
    /// How many of the last stages `finish` handles.
    const STAGES: usize;

    /// Whether nodes carry their path.
    const PATHS: bool = false;

    /// Finishes the subtrees of all of `nodes`. `stages` is shorter than `STAGES` only if the whole tree is.
    fn finish<S: Simd>(&mut self, simd: S, stages: &[Stage<T>], nodes: &Frontier<K>, budget: &mut Budget)
    -> Option<()>;
}

/// Where the position taken at one depth is kept in a node's path. Earlier depths get higher bits and earlier words,
/// so paths compare like the solutions that they lead to.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub const BEFORE_FIRST: Self = Self { word: 0, shift: 32, bits: 0 };

    /// The field after this one, for a variable that may take the positions in `allowed`.
    pub fn next(self, allowed: u32) -> Self {
        let bits = (allowed | 2).ilog2().bit_width();
        match self.shift.checked_sub(bits) {
            Some(shift) => Self { word: self.word, shift, bits },
            None => Self { word: self.word + 1, shift: 32 - bits, bits },
        }
    }
}

/// The buffers of sweeps, reused from one to the next.
#[derive(Default)]
pub(super) struct Sweeper<const K: usize> {
    /// In one block, so that the cache sets which neighbours share do not depend on the state of the heap.
    frontiers: Vec<Frontier<K>>,
}

impl<const K: usize> Sweeper<K> {
    /// Searches the tree of `stages`, which must not be empty, below the state `root`.
    ///
    /// It goes deeper only with a full batch, except from the shallowest depth that has nodes left. `fields` has one
    /// entry for each stage if `L::PATHS` is set.
    #[inline(always)]
    pub fn sweep<S: Simd, T: Step<K>, L: Leaves<T, K>>(
        &mut self,
        simd: S,
        root: [u32; K],
        stages: &[Stage<T>],
        fields: &[Field],
        leaves: &mut L,
        budget: &mut Budget,
    ) -> Option<()> {
        let last = stages.len().saturating_sub(L::STAGES);
        let frontiers = self.reset_frontiers(root, stages[0].candidates(root), last, fields);
        let (mut depth, mut shallowest) = (0, 0);
        while shallowest <= last {
            let (parents, below) = frontiers[depth..].split_first_mut()?;
            if depth == shallowest && parents.len == 0 {
                (shallowest, depth) = (depth + 1, depth + 1);
            } else if depth > shallowest && parents.len < BATCH_SIZE {
                depth -= 1;
            } else if depth == last {
                parents.clear_padding(simd);
                leaves.finish(simd, &stages[last..], parents, budget)?;
                parents.len = 0;
            } else {
                let (children, field) = (&mut below[0], if L::PATHS { Some(fields[depth]) } else { None });
                let (nodes, previous_len) = (parents.len.min(BATCH_SIZE), children.len);
                expand(simd, [stages[depth], stages[depth + 1]], field, parents, children);
                budget.visit(nodes, nodes - (children.len - previous_len))?;
                depth += usize::from(children.len >= BATCH_SIZE);
            }
        }
        Some(())
    }

    /// Empties the frontiers down to depth `last`, and puts the root in the first.
    fn reset_frontiers(
        &mut self,
        root: [u32; K],
        candidates: u32,
        last: usize,
        fields: &[Field],
    ) -> &mut [Frontier<K>] {
        if self.frontiers.len() <= last {
            self.frontiers.resize_with(last + 1, Frontier::new);
        }
        let frontiers = &mut self.frontiers[..=last];
        for (depth, frontier) in frontiers.iter_mut().enumerate() {
            frontier.len = 0;
            if let Some(field) = fields.get(depth.saturating_sub(1)).filter(|field| field.word >= frontier.path.len()) {
                frontier.path.resize(field.word + 1, Frontier::<K>::EMPTY_COLUMN);
            }
        }
        let first = &mut frontiers[0];
        first.state.iter_mut().zip(root).for_each(|(column, word)| column[0] = word);
        (first.untried[0], first.len) = (candidates, usize::from(candidates != 0));
        frontiers
    }
}

/// Takes one candidate from each of the newest `BATCH_SIZE` parents. Parents with none left and children with none at
/// all are dropped.
///
/// Reads run ahead of writes, so no load waits for a recent store: popping and pushing one vector at a time is
/// several times slower.
#[inline(always)]
fn expand<S: Simd, T: Step<K>, const K: usize>(
    simd: S,
    [stage, next]: [Stage<T>; 2],
    field: Option<Field>,
    parents: &mut Frontier<K>,
    children: &mut Frontier<K>,
) {
    parents.clear_padding(simd);
    let end = parents.len;
    let mut read = end.saturating_sub(BATCH_SIZE);
    let (mut parent_count, mut child_count) = (read, children.len);
    while read < end {
        let (state, untried) = parents.load(simd, read);
        let choice = untried.lowest_bit();
        let child = stage.step.place(state, choice);
        let live_parents = parents.store(parent_count, state, untried ^ choice);
        let live_children = children.store(child_count, child, next.candidates(child).only_if(choice));
        if let Some(Field { word, shift, bits }) = field {
            let mut path = choice.bit_index() << shift;
            // The word that holds this depth's field is in the parents too, unless the field is its first.
            let inherited = word + usize::from(shift + bits < 32);
            for (index, (from, to)) in parents.path[..inherited].iter_mut().zip(&mut children.path).enumerate() {
                let prefix = Vector::load(simd, from, bound_index(read));
                live_parents.compress(prefix).store(from, bound_index(parent_count));
                if index == word {
                    path |= prefix;
                } else {
                    live_children.compress(prefix).store(to, bound_index(child_count));
                }
            }
            live_children.compress(path).store(&mut children.path[word], bound_index(child_count));
        }
        (read, parent_count, child_count) =
            (read + Vector::<S>::LANES, parent_count + live_parents.len(), child_count + live_children.len());
    }
    (parents.len, children.len) = (parent_count, child_count);
}
