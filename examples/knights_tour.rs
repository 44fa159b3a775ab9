//! A knight visits every square once and comes home. A variable is a square, and its value is the next square.

use backtrail::render::{Cell, Grid};
use backtrail::spaces::Lookahead;
use backtrail::{Assignment, Problem, Solver, Space, Stopped};

struct Tour {
    rows: usize,
    columns: usize,
}

impl Problem for Tour {
    type Value = usize;

    fn variables(&self) -> usize {
        self.rows * self.columns
    }

    fn domain(&self, from: usize) -> impl IntoIterator<Item = usize> {
        let width = self.columns;
        (0..self.variables())
            .filter(move |to| (from / width).abs_diff(to / width) * (from % width).abs_diff(to % width) == 2)
    }

    /// No square is entered twice, and no loop closes early. It asks with `get`, so any moves may be known.
    fn consistent(&self, moves: &Assignment<usize>, from: usize, &to: &usize) -> bool {
        let onwards = || std::iter::successors(Some(to), |&square| moves.get(square).copied());
        moves.iter().all(|(_, &entered)| entered != to)
            && (onwards().last() != Some(from) || onwards().count() == self.variables())
    }

    fn space(&self) -> impl Space<Value = usize> {
        Lookahead::new(self)
    }
}

fn main() -> Result<(), Stopped> {
    if let Some(next) = Solver::new(Tour { rows: 8, columns: 8 }).first()? {
        let (mut numbers, mut square) = ([0; 64], 0);
        for number in 1..=64 {
            (numbers[square], square) = (number, next[square]);
        }
        print!("{}", Grid::from_fn(8, 8, |row, column| Cell::new(numbers[8 * row + column])));
    }
    println!("\nTours of a 5 x 6 board, in either direction: {}", Solver::new(Tour { rows: 5, columns: 6 }).count()?);
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&Tour { rows: 10, columns: 3 }).unwrap();
}
