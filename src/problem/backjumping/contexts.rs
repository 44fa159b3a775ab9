//! The context of a depth: the earlier variables that a check at that depth, or deeper, has ever read.
//!
//! ```text
//! depth        0     1     2      3      4        a grid of width 2, whose cells read
//! context      {}    {0}   {0,1}  {1,2}  {2,3}    their neighbours above and to the left
//! ```

use std::collections::HashMap;
use std::ops::Range;

use smallvec::SmallVec;

use super::cache::Key;
use crate::problem::Problem;

const MAX_CONTEXT_LENGTH: usize = 64;

/// A domain that does not know its length is counted up to this many values.
const MAX_COUNTED_VALUES: usize = 1 << 12;

/// The identifiers of this many suffixes of cubes are remembered.
const MAX_SUFFIXES: usize = 1 << 16;

#[derive(Clone, Default)]
struct Context {
    /// Each variable, and the bits of its position in a key.
    variables: SmallVec<(u32, u8), 2>,
    bit_count: u32,
    /// The least depth from this one on whose context still fits a key, or some depth on the way there.
    next_open_depth: usize,
    /// Identifies the ranges that the cube leaves to the variables from this depth on.
    suffix_id: u64,
}

pub(super) struct Contexts {
    /// One for each depth, and one more that stays open.
    contexts: Vec<Context>,
    /// For each variable, the deepest whose check has read it, or else itself.
    deepest_readers: Vec<usize>,
    /// The contexts above this depth have every variable.
    first_partial_depth: usize,
    /// For a variable, its range and the suffix after it, the suffix that begins there. An unrestricted suffix is 0.
    suffix_ids: HashMap<(usize, Range<usize>, u64), u64>,
    last_suffix_id: u64,
}

impl Contexts {
    pub fn new(variable_count: usize) -> Self {
        let create_context = |depth| Context { next_open_depth: depth, ..Context::default() };
        Self {
            contexts: (0..=variable_count).map(create_context).collect(),
            deepest_readers: (0..variable_count).collect(),
            first_partial_depth: 0,
            suffix_ids: HashMap::new(),
            last_suffix_id: 0,
        }
    }

    /// From now on, keys are those of subtrees within `ranges`.
    pub fn set_ranges(&mut self, ranges: &[Range<usize>]) {
        if self.suffix_ids.len() > MAX_SUFFIXES {
            self.suffix_ids.clear();
        }
        let mut suffix_id = 0;
        for (variable, range) in ranges.iter().enumerate().rev() {
            if *range != (0..usize::MAX) {
                self.last_suffix_id += 1;
                suffix_id = *self.suffix_ids.entry((variable, range.clone(), suffix_id)).or_insert(self.last_suffix_id);
            }
            self.contexts[variable].suffix_id = suffix_id;
        }
    }

    /// The check of `reader` has read `variable`, which is before it.
    #[inline(always)]
    pub fn add_read(&mut self, problem: &(impl Problem + ?Sized), reader: usize, variable: usize) {
        if self.deepest_readers[variable] < reader {
            self.extend(reader, variable, count_position_bits(problem, variable));
        }
    }

    #[inline(always)]
    pub fn add_read_of_all(&mut self, reader: usize) {
        self.first_partial_depth = self.first_partial_depth.max(reader + 1);
    }

    #[cold]
    fn extend(&mut self, reader: usize, variable: usize, bit_count: u8) {
        let mut depth = std::mem::replace(&mut self.deepest_readers[variable], reader);
        loop {
            depth = self.find_open_depth(depth + 1);
            let Some(context) = self.contexts.get_mut(depth).filter(|_| depth <= reader) else { return };
            context.variables.push((variable as u32, bit_count));
            context.bit_count += u32::from(bit_count);
            if context.variables.len() > MAX_CONTEXT_LENGTH || context.bit_count > u128::BITS {
                *context = Context { next_open_depth: depth + 1, ..Context::default() };
            }
        }
    }

    /// Path halving keeps all extensions together near linear in the number of variables.
    fn find_open_depth(&mut self, mut depth: usize) -> usize {
        while self.contexts[depth].next_open_depth != depth {
            let next = self.contexts[self.contexts[depth].next_open_depth].next_open_depth;
            (self.contexts[depth].next_open_depth, depth) = (next, next);
        }
        depth
    }

    /// The key of the subtree at `depth`, unless its context is too large, or has every earlier variable.
    #[inline]
    pub fn compute_key(&self, depth: usize, get_position: impl Fn(usize) -> usize) -> Option<Key> {
        let Context { variables, next_open_depth, suffix_id, .. } = &self.contexts[depth];
        if depth < self.first_partial_depth || *next_open_depth != depth || variables.len() == depth {
            return None;
        }
        let add_position = |packed: u128, &(variable, bit_count): &(u32, u8)| {
            let position = get_position(variable as usize) as u128;
            (position >> bit_count == 0).then_some(packed << bit_count | position)
        };
        // A context only grows, so its length tells its versions apart.
        let context_id = (depth * (MAX_CONTEXT_LENGTH + 1) + variables.len()) as u64;
        Key::new(variables.iter().try_fold(0, add_position)?, context_id, *suffix_id)
    }

    pub fn list_variables(&self, depth: usize) -> impl ExactSizeIterator<Item = usize> {
        self.contexts[depth].variables.iter().map(|entry| entry.0 as usize)
    }
}

#[cold]
fn count_position_bits(problem: &(impl Problem + ?Sized), variable: usize) -> u8 {
    let values = problem.domain(variable).into_iter();
    let size = values.size_hint().1.unwrap_or_else(|| values.take(MAX_COUNTED_VALUES).count());
    size.saturating_sub(1).bit_width() as u8
}
