//! Bit-sliced placements.

use super::layout::Layout;
use super::placements::{Part, Placement};
use crate::bits::ones;

pub(super) const LANE_BITS: usize = u32::BITS as usize;

/// Blocks of supports.
pub(super) struct Blocks {
    /// Indexed by block, row and lane. The last row of a block has the bit of every support set.
    pub words: Vec<u32>,
    pub row_count: usize,
}

/// Bit-slices one list of up to 64 placements, or two of up to 32. Returns for each claim the placements that lack it,
/// and then the bits that stand for a placement.
pub(super) fn slice_claims(lists: &[&[Placement]]) -> ([u64; 64], u64) {
    let (mut rows, mut present) = ([0; 64], 0);
    for (start, list) in [0, LANE_BITS].into_iter().zip(lists) {
        rows[start..].iter_mut().zip(*list).for_each(|(row, placement)| *row = !placement.claims);
        present |= !u64::MAX.unbounded_shl(list.len() as u32) << start;
    }
    swap_submatrices::<32>(&mut rows);
    swap_submatrices::<16>(&mut rows);
    swap_submatrices::<8>(&mut rows);
    swap_submatrices::<4>(&mut rows);
    swap_submatrices::<2>(&mut rows);
    swap_submatrices::<1>(&mut rows);
    (rows, present)
}

/// One step of the transposition of a bit matrix: in each square of `2 * SIZE` rows and columns, it exchanges the two
/// quarters that are off the diagonal.
#[inline(always)]
fn swap_submatrices<const SIZE: usize>(rows: &mut [u64; 64]) {
    let low_columns = u64::MAX / ((1 << SIZE) + 1);
    for square in rows.chunks_exact_mut(2 * SIZE) {
        let (upper_rows, lower_rows) = square.split_at_mut(SIZE);
        for (upper, lower) in upper_rows.iter_mut().zip(lower_rows) {
            let difference = (*upper >> SIZE ^ *lower) & low_columns;
            *upper ^= difference << SIZE;
            *lower ^= difference;
        }
    }
}

impl Blocks {
    pub fn new(probed_part: &Part, block_count: usize, layout: Layout) -> Self {
        let row_count = probed_part.claims.len() + 1;
        Self { words: Vec::with_capacity(block_count * row_count * layout.lane_count), row_count }
    }

    /// As many blocks as `lanes` fill.
    pub fn from_lanes(probed_part: &Part, layout: Layout, lanes: &[&[Placement]]) -> Self {
        let mut blocks = Self::new(probed_part, lanes.len().div_ceil(layout.lane_count), layout);
        lanes.chunks(layout.lane_count).for_each(|lanes| blocks.push(probed_part, layout, lanes));
        blocks
    }

    /// Appends a block. `lanes` has up to 32 supports for each of its first lanes.
    pub fn push(&mut self, probed_part: &Part, layout: Layout, lanes: &[&[Placement]]) {
        // For each claim the supports that lack it, and then all supports.
        let mut claim_rows = vec![0; 65 * layout.lane_count];
        for (lane, lists) in (0..).step_by(2).zip(lanes.chunks(2)) {
            if lists.iter().any(|list| !list.is_empty()) {
                let (lacking, present) = slice_claims(lists);
                for (row, bits) in claim_rows.chunks_exact_mut(layout.lane_count).zip(lacking.iter().chain([&present]))
                {
                    (row[lane], row[lane + 1]) = (*bits as u32, (bits >> LANE_BITS) as u32);
                }
            }
        }
        let get_claim_row = |claim: usize| &claim_rows[claim * layout.lane_count..][..layout.lane_count];
        for &claims in probed_part.claims.iter().chain([&0]) {
            let start = self.words.len();
            self.words.extend(get_claim_row(64));
            for claim in ones(claims) {
                self.words[start..].iter_mut().zip(get_claim_row(claim)).for_each(|(word, lacking)| *word &= lacking);
            }
        }
    }
}
