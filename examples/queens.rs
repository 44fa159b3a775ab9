//! N-Queens in three methods: a variable for each row, whose value is the column of its queen.

use backtrail::{Assignment, Problem, Solver, Stopped};

/// A board of this many rows and columns.
pub struct Queens(pub usize);

impl Problem for Queens {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0
    }

    fn domain(&self, _row: usize) -> impl IntoIterator<Item = usize> {
        0..self.0
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
        placed.iter().all(|(r, &c)| c != column && r.abs_diff(row) != c.abs_diff(column))
    }
}

fn main() -> Result<(), Stopped> {
    let solver = Solver::new(Queens(8));
    println!("8 queens can stand in {} ways. The first three:", solver.count()?);
    for solution in solver.solutions().take(3) {
        println!("{:?}", solution?);
    }
    Ok(())
}
