//! One solution for a board of any size, or the givens that prevent one.

use std::borrow::Borrow;

use super::{Queens, Square};
use crate::{Conflicts, Moves, Problem, Reason, Solution, Solver, Stopped};

/// The queens on each diagonal. Swaps keep the columns different.
struct Diagonals<'q> {
    queens: &'q Queens,
    /// A move never adds conflicts, so no diagonal comes near 255 queens.
    falling: Vec<u8>,
    rising: Vec<u8>,
}

impl Diagonals<'_> {
    #[inline]
    fn update_counts(&mut self, row: usize, column: usize, change: i8) {
        for count in [&mut self.rising[row + column], &mut self.falling[self.queens.size + row - column]] {
            *count = count.wrapping_add_signed(change);
        }
    }
}

impl Conflicts for Diagonals<'_> {
    fn moves(&self) -> Moves {
        let (queens, mut positions) = (self.queens, Vec::from_iter(0..self.queens.size as u32));
        if !queens.placed().is_empty() {
            let [rows, columns] = queens.find_free_lines();
            let squares = rows.into_iter().zip(columns).chain(queens.placed().iter().copied());
            squares.for_each(|(row, column)| positions[row] = column as u32);
        }
        Moves::Swap { positions, fixed: queens.placed().iter().map(|&(row, _)| row).collect() }
    }

    #[inline]
    fn count(&self, row: usize, column: usize) -> usize {
        let is_forbidden = self.queens.is_blocked((row, column)) || self.queens.clash().is_some();
        usize::from(self.rising[row + column])
            + usize::from(self.falling[self.queens.size + row - column])
            + usize::from(is_forbidden)
    }

    #[inline]
    fn add(&mut self, row: usize, column: usize) {
        self.update_counts(row, column, 1);
    }

    #[inline]
    fn remove(&mut self, row: usize, column: usize) {
        self.update_counts(row, column, -1);
    }
}

impl Queens {
    /// With more rows than this to fill, [`Solver::complete`] tries local search first.
    pub const MOST_ROWS_IN_ORDER: usize = 20;
    /// The counts for [`Solver::repair`], at four bytes for each queen.
    ///
    /// # Panics
    /// If the board has 2³² rows or more.
    pub fn conflicts(&self) -> impl Conflicts {
        assert!(u32::try_from(self.size).is_ok(), "local search takes fewer than 2³² queens");
        Diagonals { queens: self, falling: vec![0; 2 * self.size], rising: vec![0; 2 * self.size] }
    }

    /// The board with only these squares, each placed or else blocked.
    fn with_givens(&self, givens: Vec<(Square, bool)>) -> Self {
        let mut board = Self::new(self.size);
        for (square, placed) in givens {
            if placed { board.place(square) } else { board.block(square) }.expect("the givens are on the board");
        }
        board
    }
}

impl<P: Problem<Value = usize> + Borrow<Queens>> Solver<P> {
    /// One solution for a board of any size, or `None` if there is none.
    ///
    /// With up to 20 rows to fill it is the [`first`](Self::first). With more it comes from local search, in time
    /// linear in the size and different for each seed, or from complete search if that gives up.
    pub fn complete(&self) -> Result<Option<Solution<usize>>, Stopped> {
        let queens: &Queens = self.problem().borrow();
        if queens.rows_left() <= Queens::MOST_ROWS_IN_ORDER {
            return self.first();
        }
        match self.run_local_search(queens.conflicts(), true) {
            Err(Stopped { reason: Reason::GaveUp, .. }) => self.run_subquery_within(queens, self.cube(), Solver::first),
            repaired => repaired.map(Some),
        }
    }

    /// The board with only givens that already leave no solution, or `None` if it has one.
    ///
    /// Without any one of those givens, the others have a solution.
    pub fn explain_givens(&self) -> Result<Option<Queens>, Stopped> {
        let queens: &Queens = self.problem().borrow();
        let placed =
            queens.clash().map_or(queens.placed().to_vec(), Vec::from).into_iter().map(|square| (square, true));
        let blocked = queens.blocked().filter(|_| queens.clash().is_none()).map(|square| (square, false));
        let solvable =
            |givens| Ok(self.run_subquery_within(queens.with_givens(givens), self.cube(), Solver::complete)?.is_some());
        Ok(self
            .explain_by(&Vec::from_iter(placed.chain(blocked)), solvable)?
            .map(|conflict| queens.with_givens(conflict)))
    }
}
