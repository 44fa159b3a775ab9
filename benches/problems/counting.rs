//! Counts in the default space: where it can learn nothing, and where it can learn much.

use backtrail::{Assignment, Problem};

/// A problem from its numbers of variables and of values, and its check.
pub struct Rules<F>(pub usize, pub usize, pub F);

impl<F: Fn(&Assignment<usize>, usize, usize) -> bool + Sync> Problem for Rules<F> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0
    }

    fn domain(&self, _variable: usize) -> impl IntoIterator<Item = usize> {
        0..self.1
    }

    fn consistent(&self, assigned: &Assignment<usize>, variable: usize, &value: &usize) -> bool {
        self.2(assigned, variable, value)
    }
}

/// Its check reads everything at once.
pub fn build_queens(size: usize) -> impl Problem {
    Rules(size, size, |placed: &Assignment<usize>, row: usize, column| {
        placed.iter().all(|(r, &c)| c != column && r.abs_diff(row) != c.abs_diff(column))
    })
}

/// Its check reads everything, one by one.
pub fn build_indexed_queens(size: usize) -> impl Problem {
    Rules(size, size, |placed: &Assignment<usize>, row: usize, column| {
        (0..row).all(|r| placed[r] != column && row - r != placed[r].abs_diff(column))
    })
}

/// Its check reads a few variables.
pub fn build_latin_square(size: usize) -> impl Problem {
    Rules(size * size, size, move |cells: &Assignment<usize>, cell: usize, value| {
        (cell - cell % size..cell).chain((cell % size..cell).step_by(size)).all(|other| cells[other] != value)
    })
}

/// The 3-colourings of a square grid.
pub fn build_grid(size: usize) -> impl Problem {
    Rules(size * size, 3, move |cells: &Assignment<usize>, cell: usize, colour| {
        (cell.is_multiple_of(size) || cells[cell - 1] != colour) && (cell < size || cells[cell - size] != colour)
    })
}
