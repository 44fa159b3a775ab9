//! A nonogram: each clue lists the runs of filled cells in a row or column, in order, with gaps between them.
//!
//! A clue is a regular expression, so each line is one `regular` constraint.

use std::error::Error;
use std::iter::repeat_n;

use backtrail::Solver;
use backtrail::model::{Int, Model};
use backtrail::render::{Cell, Grid};

const ROWS: [&[usize]; 12] =
    [&[1], &[2], &[4], &[1, 4], &[2, 5], &[3, 6], &[4, 7], &[5, 1], &[1], &[15], &[2, 2, 2, 4], &[11]];

#[rustfmt::skip]
const COLUMNS: [&[usize]; 15] = [
    &[1], &[1, 2], &[2, 3], &[3, 1, 1], &[4, 3], &[5, 3], &[1, 1, 1], &[12],
    &[6, 3], &[5, 1, 1], &[4, 3], &[3, 3], &[2, 3], &[1, 2], &[1],
];

/// The clue 2 1 is the pattern 0 1 1 0 1 0. A state is a place in the pattern, and may stay where it is on a 0.
fn post_clue(model: &mut Model, line: impl IntoIterator<Item = Int>, clue: &[usize]) {
    let mut pattern = vec![0];
    pattern.extend(clue.iter().flat_map(|&run| repeat_n(1, run).chain([0])));
    let advance = (0..).zip(&pattern[1..]).map(|(state, &cell)| [state, cell, state + 1]);
    let stay = (0..).zip(&pattern).filter(|&(_, &cell)| cell == 0).map(|(state, _)| [state, 0, state]);
    // The line may end with its last run, or in the gap after it.
    let last = pattern.len() as i64 - 1;
    model.regular(line, advance.chain(stay), 0, [last - 1, last]);
}

fn nonogram() -> (Model, [[Int; COLUMNS.len()]; ROWS.len()]) {
    let mut model = Model::new();
    let cells = ROWS.map(|_| model.ints(0..=1));
    for (row, clue) in cells.into_iter().zip(ROWS) {
        post_clue(&mut model, row, clue);
    }
    for (column, clue) in COLUMNS.into_iter().enumerate() {
        post_clue(&mut model, cells.map(|row| row[column]), clue);
    }
    (model, cells)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (model, cells) = nonogram();
    let solver = Solver::new(model);
    let solution = solver.first()?.ok_or("the clues contradict each other")?;
    let cell = |row: usize, column: usize| match solution[cells[row][column]] {
        1 => Cell::new('#'),
        _ => Cell::blank(),
    };
    println!("{}\nSolutions: {}", Grid::from_fn(ROWS.len(), COLUMNS.len(), cell), solver.count()?);
    Ok(())
}

#[test]
fn the_only_solution_has_the_runs_of_the_clues() {
    let (model, cells) = nonogram();
    let solutions: Vec<_> = Solver::new(model).solutions().map(Result::unwrap).collect();
    let [solution] = &solutions[..] else { panic!("{} solutions", solutions.len()) };
    let runs = |line: &[Int]| -> Vec<usize> {
        line.split(|&cell| solution[cell] == 0).map(<[_]>::len).filter(|&run| run > 0).collect()
    };
    assert_eq!(cells.map(|row| runs(&row)), ROWS);
    assert_eq!(Vec::from_iter((0..COLUMNS.len()).map(|column| runs(&cells.map(|row| row[column])))), COLUMNS);
}
