//! What each value excludes by itself: the values that the check rejects when that one alone is set.

use std::ops::Range;

/// No more rows are kept once they take this many masks, which is 64 MB.
const MAX_MASK_COUNT: usize = 1 << 22;

/// Some of 64 consecutive positions of a variable.
#[derive(Clone, Copy)]
pub(super) struct Mask {
    pub variable: u32,
    pub first_position: u32,
    pub bits: u64,
}

#[derive(Clone, Default)]
enum Row {
    #[default]
    Unused,
    /// It was computed for the positions that were open then, and was not kept.
    UsedOnce,
    Kept(Range<u32>),
}

#[derive(Clone)]
pub(super) struct Exclusions {
    /// One for each value, laid out like the domains.
    rows: Vec<Row>,
    masks: Vec<Mask>,
    kept_count: usize,
}

impl Exclusions {
    pub fn new(value_count: usize) -> Self {
        Self { rows: vec![Row::Unused; value_count], masks: Vec::new(), kept_count: 0 }
    }

    /// The row of the value at `index`. `compute` appends it: whole if its flag is set, and else for open positions.
    #[inline]
    pub fn get_or_compute(&mut self, index: usize, compute: impl FnOnce(&mut Vec<Mask>, bool)) -> &[Mask] {
        let row = &mut self.rows[index];
        if let Row::Kept(range) = row {
            return &self.masks[range.start as usize..range.end as usize];
        }
        let (start, is_kept) = (self.kept_count, matches!(row, Row::UsedOnce) && self.kept_count < MAX_MASK_COUNT);
        self.masks.truncate(start);
        compute(&mut self.masks, is_kept);
        *row = Row::UsedOnce;
        if is_kept {
            (*row, self.kept_count) = (Row::Kept(start as u32..self.masks.len() as u32), self.masks.len());
        }
        &self.masks[start..]
    }
}
