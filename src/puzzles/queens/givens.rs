use std::collections::HashSet;

use super::{Queens, Square};

/// A square that is not on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the square {square:?} is not on a board of size {size}: rows and columns count from 0")]
#[non_exhaustive]
pub struct OffBoard {
    /// The square.
    pub square: Square,
    /// The size of the board.
    pub size: usize,
}

/// The queens and blocked squares of a board. Without any, it takes no memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Givens {
    placed: Vec<Square>,
    /// The placed queens that are not the first in their rows.
    extra: HashSet<Square>,
    /// For each of a board's lines, the index in `placed` of the first queen on it.
    first_queens: Vec<Option<u32>>,
    clash: Option<[Square; 2]>,
    /// For each row, a bit for each column, up to the last word that has one set.
    blocked: Vec<Vec<u64>>,
}

impl Queens {
    /// Puts a queen on `square` in every solution. If queens then attack each other, there is none.
    pub fn place(&mut self, square: Square) -> Result<(), OffBoard> {
        self.check_square(square)?;
        if !self.is_placed(square) {
            let (lines, givens) = (self.list_lines(square), &mut self.givens);
            givens.first_queens.resize(6 * self.size, None);
            for line in lines {
                match givens.first_queens[line] {
                    Some(first) => _ = givens.clash.get_or_insert([givens.placed[first as usize], square]),
                    None => givens.first_queens[line] = Some(givens.placed.len() as u32),
                }
            }
            givens.extra.extend((givens.first_queens[square.0] != Some(givens.placed.len() as u32)).then_some(square));
            givens.placed.push(square);
        }
        Ok(())
    }

    /// Keeps queens off `square`.
    pub fn block(&mut self, square: Square) -> Result<(), OffBoard> {
        let (row, column) = self.check_square(square)?;
        self.givens.blocked.resize(self.size, Vec::new());
        let words = &mut self.givens.blocked[row];
        words.resize(words.len().max(column / 64 + 1), 0);
        words[column / 64] |= 1 << (column % 64);
        Ok(())
    }

    /// The placed queens, in the order in which they were placed.
    pub fn placed(&self) -> &[Square] {
        &self.givens.placed
    }

    /// The blocked squares, row by row.
    pub fn blocked(&self) -> impl Iterator<Item = Square> {
        let rows = self.givens.blocked.iter().enumerate();
        rows.flat_map(|(row, words)| (0..64 * words.len()).map(move |column| (row, column)))
            .filter(|&s| self.is_blocked(s))
    }

    /// Two placed queens that attack each other, if there are any.
    pub fn clash(&self) -> Option<[Square; 2]> {
        self.givens.clash
    }

    /// Whether `square` is blocked.
    #[inline]
    pub fn is_blocked(&self, (row, column): Square) -> bool {
        let word = self.givens.blocked.get(row).and_then(|words| words.get(column / 64));
        word.is_some_and(|word| word >> (column % 64) & 1 != 0)
    }

    pub(super) fn is_placed(&self, square: Square) -> bool {
        self.get_first_queen(square.0) == Some(square) || self.givens.extra.contains(&square)
    }

    /// Whether any square is placed or blocked.
    pub fn has_givens(&self) -> bool {
        !self.givens.placed.is_empty() || !self.givens.blocked.is_empty()
    }

    /// The column of the first queen placed in `row`.
    #[inline]
    pub(super) fn placed_in_row(&self, row: usize) -> Option<usize> {
        self.get_first_queen(row).map(|square| square.1)
    }

    /// Whether the givens allow a queen on `square`.
    #[inline]
    pub(super) fn is_open(&self, square: Square) -> bool {
        let unattacked = || {
            self.list_lines(square).iter().all(|&line| self.get_first_queen(line).is_none_or(|queen| queen == square))
        };
        self.givens.clash.is_none() && !self.is_blocked(square) && (self.givens.placed.is_empty() || unattacked())
    }

    /// The rows and the columns in which no queen is placed.
    pub(super) fn find_free_lines(&self) -> [Vec<usize>; 2] {
        [0, self.size].map(|first| (0..self.size).filter(|line| self.get_first_queen(first + line).is_none()).collect())
    }

    /// The numbers of the row, the column and the two diagonals through a square: rows from 0, columns from `size`,
    /// and diagonals from `2 * size` to below `6 * size`.
    #[inline]
    pub(super) fn list_lines(&self, (row, column): Square) -> [usize; 4] {
        [row, self.size + column, 2 * self.size + row + column, 5 * self.size + row - column]
    }

    #[inline]
    fn get_first_queen(&self, line: usize) -> Option<Square> {
        self.givens.first_queens.get(line)?.map(|index| self.givens.placed[index as usize])
    }

    fn check_square(&self, square: Square) -> Result<Square, OffBoard> {
        if square.0.max(square.1) < self.size { Ok(square) } else { Err(OffBoard { square, size: self.size }) }
    }
}
