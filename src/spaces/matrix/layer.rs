//! Some options and items of a matrix, renumbered and laid out as bit sets.

use super::{Matrix, NO_COLOUR};
use crate::spaces::lanes::mask;
use crate::weights::FailureWeights;

pub(super) const LANES: usize = 8;

/// One vector: 256 bits of a set, or a word for each of eight items.
pub(super) type Block = [u32; LANES];

/// The low bits of an item's key hold its index, so a layer has at most this many items.
pub(super) const MAX_ITEMS: usize = 1 << 15;

/// A set of options, and after it a set of items. As a node's *state* it holds the live options and the open items.
/// As an option's *effect* it holds the options that are excluded, itself included, and the items that are covered.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub option_words: usize,
    pub blocks: usize,
    /// It is one of the `SMALL_SHAPES`, and every band has every word.
    pub small: bool,
}

/// Evaluates `$body` with `$shape` bound to a layer's shape, as a constant if it is small. The loops over words and
/// blocks then unroll, which halves the instructions.
macro_rules! with_shape {
    ($layer:expr, $shape:ident => $body:expr, else $large:expr) => {
        with_shape!($layer, $shape, $body, $large, 0 1 2 3 4)
    };
    ($layer:expr, $shape:ident, $body:expr, $large:expr, $($index:literal)*) => {
        match $layer.shape {
            $(Shape { small: true, option_words, .. } if option_words == SMALL_SHAPES[$index] => {
                let $shape = Shape { option_words: SMALL_SHAPES[$index], blocks: 1, small: true };
                $body
            })*
            _ => $large,
        }
    };
}
pub(super) use with_shape;

/// The numbers of option words for which the search has code of its own, where a state is one block.
pub(super) const SMALL_SHAPES: [usize; 5] = [2, 4, 5, 6, 7];

impl Shape {
    #[inline]
    pub fn new(options: usize, items: usize) -> Self {
        let (words, item_words) = (options.div_ceil(32).max(1), items.div_ceil(32));
        let small = SMALL_SHAPES.into_iter().find(|&small| words <= small && small + item_words <= LANES);
        let option_words = small.unwrap_or(words);
        Self { option_words, blocks: (option_words + item_words).div_ceil(LANES), small: small.is_some() }
    }

    /// A state's live options and open items.
    #[inline(always)]
    pub fn split_state(self, state: &[Block]) -> (&[u32], &[u32]) {
        state[..self.blocks].as_flattened().split_at(self.option_words)
    }

    /// The index of the bit that stands for `item`.
    #[inline(always)]
    pub fn item_bit(self, item: usize) -> usize {
        32 * self.option_words + item
    }
}

#[inline(always)]
pub(super) fn set_bit(set: &mut [Block], bit: usize) {
    set.as_flattened_mut()[bit / 32] |= 1 << (bit % 32);
}

/// An option's effect on a state of the whole matrix.
pub(crate) struct Effect(pub(super) Box<[Block]>);

impl Effect {
    pub fn new(matrix: &Matrix, option: usize, mut excludes: impl FnMut(usize) -> bool) -> Self {
        let shape = Shape::new(matrix.option_count(), matrix.primary());
        let mut blocks = vec![[0; LANES]; shape.blocks];
        (0..matrix.option_count()).filter(|&other| excludes(other)).for_each(|other| set_bit(&mut blocks, other));
        matrix.primary_entries(option).for_each(|entry| set_bit(&mut blocks, shape.item_bit(entry.item as usize)));
        Self(blocks.into())
    }
}

/// The effects of options, where their items do not imply all conflicts.
pub(crate) trait EffectTable {
    fn get_effect(&self, option: usize) -> &Effect;
}

/// The words in which eight items have options.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub first_word: u32,
    pub words: u32,
}

#[derive(Default)]
pub(super) struct Layer {
    /// The matrix's index for each option and item.
    pub options: Vec<u32>,
    pub items: Vec<u32>,
    pub shape: Shape,
    /// The options of each item, and after those of each secondary item and colour in use.
    pub sets: Vec<Block>,
    /// Each option's effect. Empty where an `EffectTable` has them.
    pub effects: Vec<Block>,
    /// The items' options again, one item in each lane: a block for each word of each band.
    pub columns: Vec<Block>,
    pub bands: Vec<Band>,
    pub inverse_weights: Vec<[f32; LANES]>,
}

/// Assigns the indices of a layer's `sets` while it is built.
pub(super) struct SetIndexer {
    /// For each item of the matrix, and after them each colour, the index of its set.
    slots: Vec<u32>,
    used: Vec<u32>,
    next: u32,
    /// For each entry of each option: the set of its item, and that of the options that give it the same colour.
    entries: Vec<[u32; 2]>,
}

impl SetIndexer {
    const UNASSIGNED: u32 = u32::MAX;

    pub fn new(matrix: &Matrix) -> Self {
        let slots = vec![Self::UNASSIGNED; matrix.uses.len() + matrix.colours];
        Self { slots, used: Vec::new(), next: 0, entries: Vec::new() }
    }

    /// Gives `items` the first sets, and leaves those from `next` on to others.
    fn reset(&mut self, items: &[u32], next: usize) {
        self.used.drain(..).for_each(|set| self.slots[set as usize] = Self::UNASSIGNED);
        self.used.extend(items);
        (0..).zip(items).for_each(|(slot, &item)| self.slots[item as usize] = slot);
        self.next = next as u32;
        self.entries.clear();
    }

    #[inline(always)]
    fn get_or_assign(&mut self, set: usize) -> u32 {
        if self.slots[set] == Self::UNASSIGNED {
            (self.slots[set], self.next) = (self.next, self.next + 1);
            self.used.push(set as u32);
        }
        self.slots[set]
    }
}

impl Layer {
    /// Builds the layer for its `options`, which must ascend, and `items`, which must include all of theirs.
    #[inline(always)]
    pub fn build(&mut self, matrix: &Matrix, slots: &mut SetIndexer, has_table: bool) {
        self.shape = Shape::new(self.options.len(), self.items.len());
        let (shape, blocks) = (self.shape, self.shape.blocks);
        // After the items' sets come empty ones that fill the last band, at least one.
        let empty = self.items.len();
        slots.reset(&self.items, (empty + 1).next_multiple_of(LANES));
        for &option in &self.options {
            for entry in matrix.entries(option as usize) {
                let coloured = matrix.colours > 0 && entry.tag != NO_COLOUR && entry.item as usize >= matrix.primary();
                let same_colour =
                    if coloured { slots.get_or_assign(matrix.uses.len() + entry.tag as usize) } else { empty as u32 };
                let users = slots.get_or_assign(entry.item as usize);
                slots.entries.push([users, same_colour]);
            }
        }
        self.sets.clear();
        self.sets.resize(slots.next as usize * blocks, [0; LANES]);

        let (mut entries, words) = (&slots.entries[..], self.sets.as_flattened_mut());
        for (local, &option) in self.options.iter().enumerate() {
            for &[users, same_colour] in entries.split_off(..matrix.entries(option as usize).len()).unwrap_or_default()
            {
                words[users as usize * blocks * LANES + local / 32] |= 1 << (local % 32);
                if same_colour as usize != empty {
                    words[same_colour as usize * blocks * LANES + local / 32] |= 1 << (local % 32);
                }
            }
        }
        self.transpose();

        // With its own bit in each item's set, an effect is the union of the sets of the option's items.
        (0..empty).for_each(|item| set_bit(&mut self.sets[item * blocks..], shape.item_bit(item)));
        self.effects.clear();
        let mut entries = &slots.entries[..];
        for &option in self.options.iter().filter(|_| !has_table) {
            let entries = entries.split_off(..matrix.entries(option as usize).len()).unwrap_or_default();
            for block_index in 0..blocks {
                let mut union = [0; LANES];
                for entry in entries {
                    let [users, same_colour] = entry.map(|slot| &self.sets[slot as usize * blocks + block_index]);
                    (0..LANES).for_each(|lane| union[lane] |= users[lane] & !same_colour[lane]);
                }
                self.effects.push(union);
            }
        }
    }

    #[inline(always)]
    fn transpose(&mut self) {
        let (shape, stride) = (self.shape, self.shape.blocks * LANES);
        self.columns.clear();
        self.bands.clear();
        for rows in self.sets.as_flattened().chunks_exact(LANES * stride).take(self.items.len().div_ceil(LANES)) {
            let rows: [&[u32]; LANES] = std::array::from_fn(|lane| &rows[lane * stride..][..shape.option_words]);
            let mut words = 0..shape.option_words;
            if !shape.small {
                let mut used = words.filter(|&word| rows.iter().any(|row| row[word] != 0));
                let first = used.next().unwrap_or(0);
                words = first..used.next_back().unwrap_or(first) + 1;
            }
            self.bands.push(Band { first_word: words.start as u32, words: words.len() as u32 });
            self.columns.extend(words.map(|word| rows.map(|row| row[word])));
        }
    }

    /// What choosing `option` removes from a state.
    #[inline(always)]
    pub fn get_effect<'a>(&'a self, option: usize, table: Option<&'a dyn EffectTable>) -> &'a [Block] {
        match table {
            Some(table) => &table.get_effect(option).0,
            None => &self.effects[option * self.shape.blocks..],
        }
    }

    pub fn load_weights(&mut self, weights: &FailureWeights) {
        self.inverse_weights.resize(self.bands.len(), [1.0; LANES]);
        for (inverse, &item) in self.inverse_weights.as_flattened_mut().iter_mut().zip(&self.items) {
            *inverse = weights.inverse(item as usize);
        }
    }

    #[inline]
    pub fn bump_weight(&mut self, item: usize, failure_count: u32, weights: &mut FailureWeights) {
        self.inverse_weights.as_flattened_mut()[item] = weights.bump(self.items[item] as usize, failure_count);
    }

    /// Writes the state in which every option is live and every item open.
    pub fn write_initial_state(&self, state: &mut [Block]) {
        let (live, open) = state[..self.shape.blocks].as_flattened_mut().split_at_mut(self.shape.option_words);
        for (set, size) in [(live, self.options.len()), (open, self.items.len())] {
            (0..).step_by(32).zip(set).for_each(|(first, word)| *word = mask(0..size.saturating_sub(first)));
        }
    }
}
