//! The board as the parts of a join.
//!
//! Squares of two colours share no diagonal. The parities of the row and of the column cut each colour into two parts,
//! which share diagonals but no row or column:
//!
//! ```text
//! B w B w      B and b are the black parts,
//! W b W b      W and w are the white parts.
//! B w B w
//! W b W b
//! ```

use super::Queens;
use super::symmetry::list_symmetries;
use crate::spaces::join::Parts;

/// With fewer rows to fill than this, building the tables of a join costs more than it saves.
const MIN_JOINED_ROWS: usize = 13;

impl Queens {
    pub(super) fn should_join(&self) -> bool {
        self.rows_left() >= MIN_JOINED_ROWS && self.should_use_lanes()
    }

    /// The parts of a board that is counted by a join.
    pub(super) fn build_parts(&self) -> Option<Parts> {
        let (size, is_odd) = (self.should_join().then_some(self.size)?, |line| line % 2 == 1);
        // Each colour has every second diagonal in either direction, and at most `size` of each.
        let get_diagonals = |row: usize, column: usize| {
            let (rising, falling) = ((row + column) / 2, (row + size - 1 - column) / 2);
            self.is_open((row, column)).then_some(1 << rising | 1 << (size + falling))
        };
        let parts =
            Parts::new(size, is_odd, is_odd, get_diagonals).and_then(|p| p.with_symmetries(list_symmetries(self)));
        Some(
            parts.expect("a board that fits lanes has 16 lines of each parity at most, and symmetries keep its givens"),
        )
    }
}
