//! Magic squares: the numbers from 1 to n², with the same sum in every row, every column and both diagonals.

use std::error::Error;

use backtrail::Solver;
use backtrail::model::{Int, Model, sum};
use backtrail::render::{Cell, Grid};

/// The model, and its cells row by row. `n` is at least 2.
fn magic_square(n: usize) -> (Model, Vec<Int>) {
    let mut model = Model::new();
    let largest = (n * n) as i64;
    let cells = model.int_vec(n * n, 1..=largest);
    model.all_different(&cells);

    // Each line is a first cell and a stride.
    let (rows, columns) = ((0..n).map(|row| (row * n, 1)), (0..n).map(|column| (column, n)));
    for (first, stride) in rows.chain(columns).chain([(0, n + 1), (n - 1, n - 1)]) {
        let line = sum(cells[first..].iter().step_by(stride).take(n));
        model.post(line.eq(n as i64 * (largest + 1) / 2));
    }

    // Of the eight ways to turn and flip a square, these keep one.
    let [top_left, top_right, bottom_left, bottom_right] = [0, n - 1, n * n - n, n * n - 1].map(|cell| cells[cell]);
    model.post(top_left.lt(top_right));
    model.post(top_right.lt(bottom_left));
    model.post(top_left.lt(bottom_right));
    (model, cells)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (model, cells) = magic_square(5);
    let solution = Solver::new(model).first()?.ok_or("there is no such square")?;
    println!("{}", Grid::from_fn(5, 5, |row, column| Cell::new(solution[cells[5 * row + column]])));
    println!("Squares of order 4, up to turns and flips: {}", Solver::new(magic_square(4).0).count()?);
    Ok(())
}

#[test]
fn the_square_is_magic() {
    let square = Solver::new(magic_square(5).0).first().unwrap().unwrap();
    assert!((1..=25).all(|number| square.contains(&number)));
    for i in 0..5 {
        let lines = (0..5).map(|j| [5 * i + j, 5 * j + i, 5 * j + j, 5 * j + 4 - j]);
        assert_eq!([0, 1, 2, 3].map(|kind| lines.clone().map(|cells| square[cells[kind]]).sum::<i64>()), [65; 4]);
    }
}

#[test]
fn the_counts_are_the_known_ones() {
    assert_eq!([2, 3, 4].map(|n| Solver::new(magic_square(n).0).count().unwrap()), [0, 1, 880]);
}
