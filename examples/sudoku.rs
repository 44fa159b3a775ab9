//! Sudoku in three methods: a variable for each cell. A given is a cell whose domain has one digit.

use backtrail::render::{Cell, Grid};
use backtrail::{Assignment, Problem, Solver, Stopped};

const PUZZLE: [[u8; 9]; 9] = [
    [2, 5, 0, 3, 0, 0, 8, 0, 0],
    [3, 0, 0, 0, 0, 8, 0, 4, 0],
    [9, 0, 6, 0, 0, 4, 1, 0, 0],
    [6, 0, 5, 1, 0, 0, 3, 9, 7],
    [0, 0, 0, 0, 9, 0, 0, 0, 0],
    [7, 2, 9, 0, 0, 5, 6, 0, 8],
    [0, 0, 8, 5, 0, 0, 7, 0, 3],
    [0, 3, 0, 2, 0, 0, 0, 0, 1],
    [0, 0, 2, 0, 0, 3, 0, 6, 4],
];

struct Sudoku([[u8; 9]; 9]);

/// Whether two cells share a row, a column or a box.
fn peers(a: usize, b: usize) -> bool {
    a / 9 == b / 9 || a % 9 == b % 9 || (a / 27, a % 9 / 3) == (b / 27, b % 9 / 3)
}

impl Problem for Sudoku {
    type Value = u8;

    fn variables(&self) -> usize {
        81
    }

    fn domain(&self, cell: usize) -> impl IntoIterator<Item = u8> {
        match self.0[cell / 9][cell % 9] {
            0 => 1..=9,
            given => given..=given,
        }
    }

    fn consistent(&self, filled: &Assignment<u8>, cell: usize, digit: &u8) -> bool {
        filled.iter().all(|(other, d)| d != digit || !peers(cell, other))
    }
}

fn main() -> Result<(), Stopped> {
    let solver = Solver::new(Sudoku(PUZZLE));
    if let Some(digits) = solver.first()? {
        let cell = |row: usize, column: usize| Cell::new(digits[row * 9 + column]).given(PUZZLE[row][column] != 0);
        print!("{}", Grid::from_fn(9, 9, cell).boxes(3, 3));
    }
    println!("Solutions: {}", solver.count()?);
    Ok(())
}
