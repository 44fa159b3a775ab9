//! Semi-queens: one piece in each row and each column, and no two on a rising diagonal. A join counts them.

use std::error::Error;

use backtrail::render::{Cell, Grid};
use backtrail::spaces::join::{Join, Parts, Symmetry};
use backtrail::{Assignment, InOrder, Problem, Solver, Space};

struct SemiQueens(usize);

impl Problem for SemiQueens {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0
    }

    fn domain(&self, _row: usize) -> impl IntoIterator<Item = usize> {
        0..self.0
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
        placed.iter().all(|(r, &c)| c != column && r + c != row + column)
    }

    fn space(&self) -> impl Space<Value = usize> {
        // A diagonal has squares of one colour only, and the parities of the row and the column tell the colour.
        let is_odd = |line| line % 2 == 1;
        let get_diagonal = |row: usize, column: usize| Some(1 << ((row + column) / 2));
        // These two symmetries keep the direction of a diagonal, which makes a count four times as fast.
        let parts = Parts::new(self.0, is_odd, is_odd, get_diagonal)
            .and_then(|parts| parts.with_symmetries([Symmetry::TRANSPOSITION, Symmetry::HALF_TURN]));
        // A board of more than 32 rows has no parts, and is counted by plain backtracking.
        Join::new(InOrder::new(self), parts.ok())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let columns = Solver::new(SemiQueens(6)).seed(1).sample(1)?.pop().ok_or("there is no solution")?;
    println!("{}", Grid::from_fn(6, 6, |row, column| Cell::new(if columns[row] == column { 'S' } else { '.' })));
    for size in 10..=14 {
        println!("{size} semi-queens: {}", Solver::new(SemiQueens(size)).count()?);
    }
    Ok(())
}

#[test]
fn the_join_agrees_with_plain_backtracking() {
    (0..=9).for_each(|size| backtrail::check::agree(&SemiQueens(size)).unwrap());
}
