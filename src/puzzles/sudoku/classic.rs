//! The rules of 9x9 Sudoku as bit arithmetic.
//!
//! A state has a word for each of the 27 cells of a band. The word holds that cell of all three bands, in fields of
//! ten bits: nine candidates, and above them a flag that is set while the cell has several.
//!
//! ```text
//!   bit 29                 19                  9                 0
//!       f 9 8 7 6 5 4 3 2 1 f 9 8 7 6 5 4 3 2 1 f 9 8 7 6 5 4 3 2 1
//!       '---bottom band---' '---middle band---' '-----top band----'
//! ```
//!
//! So whatever concerns rows and boxes is plain logic between words, for all digits and bands at once. Only columns
//! cross fields.

use std::array::from_fn;
use std::ops::Range;

use super::{Cells, Sudoku};
use crate::spaces::Word;
use crate::spaces::lanes::mask;
use crate::spaces::narrowing::{Rules, Sweep};

/// The lowest bit of each field, its candidates, and its flag.
const ONES: u32 = 1 | 1 << 10 | 1 << 20;
const DIGITS: u32 = ONES * 0x1ff;
const FLAGS: u32 = ONES << 9;

pub(super) struct Classic;

pub(super) fn encode_state(puzzle: &Sudoku) -> [u32; 27] {
    if let Some(masks) = puzzle.candidates() {
        let field = |cell: usize| u32::from(masks[cell]) | u32::from(masks[cell].count_ones() > 1) << 9;
        return from_fn(|word| field(word) | field(27 + word) << 10 | field(54 + word) << 20);
    }
    // Adding 2^23 moves the float 2^(digit - 1) into the mantissa. Unlike a variable shift, that vectorises on any CPU.
    let to_bit = |digit: u8| (f32::from_bits((u32::from(digit) + 126) << 23) + 8_388_608.0).to_bits() & 0x1ff;
    let (mut padded, mut words) = ([0; 96], [0; 32]);
    padded[..81].copy_from_slice(&puzzle.cells[..81]);
    for band in 0..3 {
        for (word, &digit) in words.iter_mut().zip(&padded[27 * band..][..32]) {
            *word |= (to_bit(digit) | (u32::from(digit == 0) * 0x3ff)) << (10 * band);
        }
    }
    from_fn(|index| words[index])
}

pub(super) fn decode_digits(state: &[u32; 27]) -> Cells {
    // A float's exponent is the index of the one candidate, plus 127. Unlike a bit scan, that vectorises on any CPU.
    let digit = |field: u32| ((((field & 0x1ff) as i32 as f32).to_bits() >> 23) as u8).wrapping_sub(126);
    let (mut padded, mut cells) = ([0; 32], [0; 96]);
    padded[..27].copy_from_slice(state);
    for band in 0..3 {
        cells[27 * band..][..32].iter_mut().zip(padded).for_each(|(cell, word)| *cell = digit(word >> (10 * band)));
    }
    Cells::from(&cells[..81])
}

/// The flag of each field that has a candidate. The word must have no flags.
#[inline(always)]
fn flag_nonempty<W: Word>(word: W) -> W {
    word.wrapping_add(word.constant(DIGITS)) & FLAGS
}

/// All candidates of each field that is flagged. The word must have only flags.
#[inline(always)]
fn expand_flags<W: Word>(flags: W) -> W {
    flags.wrapping_sub(flags >> 9)
}

/// Moves each band's field to the band above, and the top one to the bottom.
#[inline(always)]
fn rotate_bands<W: Word>(word: W) -> W {
    (word >> 10 | word << 20) & DIGITS
}

/// A digit takes one of three lines in each of three boxes, and each line once. Given where it is possible in the
/// other two lines, this is where it is possible in box `index` of the first.
#[inline(always)]
fn find_support<W: Word>(second: [W; 3], third: [W; 3], index: usize) -> W {
    let (next, last) = ((index + 1) % 3, (index + 2) % 3);
    second[next] & third[last] | second[last] & third[next]
}

/// A decided cell takes its digit from the rest of its row. This clears the flags. It returns their number in each
/// field, and the digits that a row has twice.
#[inline(always)]
fn clear_rows<W: Word>(state: &mut [W; 27]) -> (W, W) {
    let zero = state[0].constant(0);
    let (mut open, mut repeated) = (zero, zero);
    for row in state.as_chunks_mut::<9>().0 {
        let mut taken = zero;
        for &word in row.iter() {
            let decided = word & !expand_flags(word & FLAGS);
            open = open.wrapping_add((word & FLAGS) >> 9);
            repeated |= taken & decided;
            taken |= decided;
        }
        for word in row {
            *word &= !(taken & expand_flags(*word & FLAGS) | FLAGS);
        }
    }
    (open, repeated)
}

/// Matches rows with boxes, in each band.
#[inline(always)]
fn match_rows<W: Word>(state: &mut [W; 27]) {
    let mut triads = [[state[0]; 3]; 3];
    for (triad, &[a, b, c]) in triads.as_flattened_mut().iter_mut().zip(state.as_chunks().0) {
        *triad = a | b | c;
    }
    for row in 0..3 {
        for index in 0..3 {
            let possible = find_support(triads[(row + 1) % 3], triads[(row + 2) % 3], index);
            state[9 * row + 3 * index..][..3].iter_mut().for_each(|word| *word &= possible);
        }
    }
}

/// Matches columns with boxes, in each stack.
#[inline(always)]
fn match_columns<W: Word>(state: &mut [W; 27]) {
    for stack in [0, 3, 6] {
        let (mut second, mut third) = ([state[0]; 3], [state[0]; 3]);
        for index in 0..3 {
            second[index] = rotate_bands(state[stack + index] | state[stack + index + 9] | state[stack + index + 18]);
            third[index] = rotate_bands(second[index]);
        }
        for index in 0..3 {
            let possible = find_support(second, third, index);
            [0, 9, 18].into_iter().for_each(|row| state[row + stack + index] &= possible);
        }
    }
}

impl Rules<27> for Classic {
    /// A decided digit leaves its box and its column through the matchings, and a digit with one cell in a row or a
    /// column ends up with one cell in a box, so neither needs a rule of its own.
    #[inline(always)]
    fn narrow<W: Word>(&self, state: &mut [W; 27]) -> Sweep<W> {
        let (open_before, repeated) = clear_rows(state);
        match_rows(state);
        match_columns(state);
        match_rows(state);

        let zero = open_before.constant(0);
        let (mut open, mut present, mut filled) = (zero, !zero, !zero);
        for stack in [0, 3, 6] {
            const BOX: [usize; 9] = [0, 1, 2, 9, 10, 11, 18, 19, 20];
            let (mut once, mut twice) = (zero, zero);
            for offset in BOX {
                twice |= once & state[stack + offset];
                once |= state[stack + offset];
            }
            present &= once;
            for offset in BOX {
                // A cell that is the box's only one for a digit drops the digits that have another cell.
                let word = state[stack + offset];
                let word = word & !(twice & expand_flags(flag_nonempty(word & !twice)));
                let several = flag_nonempty(word & word.wrapping_sub(zero.constant(ONES)));
                filled &= word.wrapping_add(zero.constant(DIGITS));
                open = open.wrapping_add(several >> 9);
                state[stack + offset] = word | several;
            }
        }
        Sweep { failed: (!present | repeated) & DIGITS | !filled & FLAGS, progress: open ^ open_before, open }
    }

    /// The cell with two candidates that has the most undecided peers, or else one with the fewest candidates.
    #[inline(always)]
    fn guess(&self, state: &[u32; 27]) -> (usize, usize) {
        let (mut open, mut three_or_more_cells) = ([0_u32; 3], [0_u32; 3]);
        for (index, &word) in state.iter().enumerate() {
            let all_but_one = word & word.wrapping_sub(ONES) & DIGITS;
            let three_or_more = flag_nonempty(all_but_one & (all_but_one | FLAGS).wrapping_sub(ONES));
            for band in 0..3 {
                open[band] |= (word >> (10 * band + 9) & 1) << index;
                three_or_more_cells[band] |= (three_or_more >> (10 * band + 9) & 1) << index;
            }
        }
        let joined =
            |[top, middle, bottom]: [u32; 3]| u128::from(top) | u128::from(middle) << 27 | u128::from(bottom) << 54;
        let (open, three_or_more_cells) = (joined(open), joined(three_or_more_cells));
        let cell = if open != three_or_more_cells {
            find_best_cell(open & !three_or_more_cells, |cell| (open & PEERS[cell]).count_ones())
        } else {
            find_best_cell(open, |cell| 9 - get_field(state, cell).count_ones())
        };
        (cell, self.position(state, cell) + 1)
    }

    #[inline(always)]
    fn restrict(&self, state: &mut [u32; 27], cell: usize, positions: Range<usize>) {
        let (kept, shift) = (get_field(state, cell) & mask(positions), cell / 27 * 10);
        let flag = u32::from(kept & kept.wrapping_sub(1) != 0) << 9;
        state[cell % 27] = state[cell % 27] & !(0x3ff << shift) | (kept | flag) << shift;
    }

    #[inline(always)]
    fn position(&self, state: &[u32; 27], cell: usize) -> usize {
        get_field(state, cell).trailing_zeros() as usize
    }
}

/// The one of `cells` with the highest score.
#[inline(always)]
fn find_best_cell(mut cells: u128, score: impl Fn(usize) -> u32) -> usize {
    let mut best = 0;
    while cells != 0 {
        let cell = cells.trailing_zeros();
        best = best.max(score(cell as usize) << 7 | cell);
        cells &= cells - 1;
    }
    best as usize % 128
}

#[inline(always)]
fn get_field(state: &[u32; 27], cell: usize) -> u32 {
    state[cell % 27] >> (cell / 27 * 10) & 0x1ff
}

/// For each cell, a bit for each cell of its row, its column and its box.
const PEERS: [u128; 81] = {
    let (row, column, square) = (0x1ff, ((1 << 81) - 1) / 0x1ff, 0b111 * (1 | 1 << 9 | 1 << 18));
    let (mut peers, mut cell) = ([0; 81], 0);
    while cell < 81 {
        peers[cell] = row << (cell / 9 * 9) | column << (cell % 9) | square << (cell / 27 * 27 + cell % 9 / 3 * 3);
        cell += 1;
    }
    peers
};
