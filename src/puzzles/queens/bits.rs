//! The rules as bit arithmetic, for boards of up to 32 rows.
//!
//! The search crosses the board line by line. Its state is three words, with a bit for each square of the next line
//! that is attacked straight on, along one diagonal, and along the other:
//!
//! ```text
//! . . Q . .
//! . f s r .     one line on:  straight 00100, rising 01000, falling 00010 (square 0 is the lowest bit)
//! f . s . r     two lines on: each diagonal word has moved by one more bit
//! ```

use super::Queens;
use crate::Cube;
use crate::bits::ones;
use crate::spaces::Word;
use crate::spaces::lanes::{Plan, Step, mask};

/// A row, which has no candidates unless the next two rows to fill still have some.
#[derive(Clone, Copy)]
pub(super) struct Row {
    allowed: u32,
    /// The allowed squares of each of those rows, and its distance from this row.
    lookahead: [(u32, u32); 2],
}

impl Step<3> for Row {
    #[inline(always)]
    fn candidates<W: Word>(self, [straight, rising, falling]: [W; 3]) -> W {
        let mut open = !(straight | rising | falling) & self.allowed;
        for (allowed, distance) in self.lookahead {
            open = open.only_if(!(straight | rising << distance | falling >> distance) & allowed);
        }
        open
    }

    #[inline(always)]
    fn place<W: Word>(self, [straight, rising, falling]: [W; 3], queen: W) -> [W; 3] {
        let gap = self.lookahead[0].1;
        [straight | queen, (rising | queen) << gap, (falling | queen) >> gap]
    }
}

/// The squares that are left, and the rows that have no fixed queen.
#[derive(Clone, Copy)]
pub(super) struct Board {
    size: usize,
    /// For each row, its open columns.
    open: [u32; 32],
    free_rows: u32,
}

impl Board {
    pub fn new(queens: &Queens) -> Self {
        let (size, all) = (queens.size, mask(0..queens.size));
        let mut board = Self { size, open: [all; 32], free_rows: all };
        for row in (0..size).filter(|_| queens.has_givens()) {
            board.open[row] = (0..size).map(|column| u32::from(queens.is_open((row, column))) << column).sum();
        }
        board
    }

    /// What `cube` leaves of the board, unless some row has no square left. The queens that it fixes are removed.
    fn restrict_to_cube(mut self, cube: &Cube) -> Option<Self> {
        for (row, range) in cube.iter() {
            self.free_rows &= !(u32::from(range.len() == 1) << row);
            self.open[row] &= mask(range);
        }
        for row in ones(mask(0..self.size) & !self.free_rows) {
            let queen = self.open[row];
            for other in (0..self.size).filter(|&other| other != row) {
                self.open[other] &= !(queen | queen << row.abs_diff(other) | queen >> row.abs_diff(other));
            }
        }
        (!self.open[..self.size].contains(&0)).then_some(self)
    }

    /// Fills the rows that the cube does not fix, from the top.
    pub fn plan(&self, cube: &Cube) -> Plan<Row, 3> {
        let Some(Self { open, free_rows, .. }) = self.restrict_to_cube(cube) else { return Plan::impossible() };
        let step = |row: usize| {
            let mut later = ones(free_rows & mask(row + 1..32)).map(|next| (open[next], (next - row) as u32));
            // Past the last row, testing this one again excludes nothing.
            let lookahead = [(); 2].map(|()| later.next().unwrap_or((open[row], 0)));
            (row, Row { allowed: open[row], lookahead })
        };
        Plan::new([0; 3], ones(free_rows).map(step))
    }
}
