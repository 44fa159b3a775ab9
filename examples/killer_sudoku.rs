//! Killer Sudoku: a Sudoku with no givens, cut into cages. The digits of a cage differ, and add up to its sum.

use std::error::Error;

use backtrail::Solver;
use backtrail::model::{Expr, Int, Model};
use backtrail::render::{Cell, Grid};

/// The cells with one letter are a cage.
const CAGES: [&str; 9] = [
    "abcddeeef",
    "abcgghiif",
    "jkclmhino",
    "jkplmhqnn",
    "rrpsmtquu",
    "vwxsytqzA",
    "vwxyyBBzz",
    "CCDDEFFGG",
    "HHIIEJJKK",
];

const SUMS: &str = "\
a7 b15 c16 d10 e15 f6 g10 h14 i18 j11 k4 l10 m15 n16 o6 p10 q13 r8 s5
t13 u15 v17 w6 x14 y21 z6 A7 B7 C14 D5 E11 F11 G6 H8 I8 J10 K17";

/// The cells of each cage, numbered row by row, and its sum.
fn cages() -> impl Iterator<Item = (Vec<usize>, i64)> {
    SUMS.split_whitespace().map(|cage| {
        let (letter, sum) = cage.split_at(1);
        let cells = CAGES.concat().match_indices(letter).map(|(cell, _)| cell).collect();
        (cells, sum.parse().expect("a number follows each letter"))
    })
}

fn killer() -> (Model, [Int; 81]) {
    let mut model = Model::new();
    let digits = model.ints(1..=9);
    for i in 0..9 {
        model.all_different((0..9).map(|j| digits[9 * i + j]));
        model.all_different((0..9).map(|j| digits[9 * j + i]));
        model.all_different((0..9).map(|j| digits[9 * (i / 3 * 3 + j / 3) + i % 3 * 3 + j % 3]));
    }
    for (cells, sum) in cages() {
        let cage = cells.iter().map(|&cell| digits[cell]);
        model.all_different(cage.clone());
        model.post(cage.sum::<Expr>().eq(sum));
    }
    (model, digits)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (model, digits) = killer();
    let solver = Solver::new(model);
    let solution = solver.first()?.ok_or("the puzzle has no solution")?;
    println!("{}", Grid::from_fn(9, 9, |row, column| Cell::new(&CAGES[row][column..=column])).boxes(3, 3));
    println!("{SUMS}\n");
    println!("{}", Grid::from_fn(9, 9, |row, column| Cell::new(solution[digits[9 * row + column]])).boxes(3, 3));
    println!("Solutions: {}", solver.count()?);
    Ok(())
}

#[test]
fn the_only_solution_keeps_the_rules() {
    let solutions: Vec<_> = Solver::new(killer().0).solutions().map(Result::unwrap).collect();
    let [digits] = &solutions[..] else { panic!("{} solutions", solutions.len()) };
    let units =
        |cell: usize| [cell / 9, cell % 9, cell / 27 * 3 + cell % 9 / 3, CAGES.concat().as_bytes()[cell].into()];
    for (a, b) in (0..81).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert!(digits[a] != digits[b] || (0..4).all(|kind| units(a)[kind] != units(b)[kind]), "cells {a} and {b}");
    }
    assert!(cages().all(|(cells, sum)| cells.iter().map(|&cell| digits[cell]).sum::<i64>() == sum));
    assert_eq!(cages().map(|(_, sum)| sum).sum::<i64>(), 9 * 45);
}
