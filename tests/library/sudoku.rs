use std::time::Duration;

use backtrail::puzzles::sudoku::{self, Generator, Shape, Sudoku};
use backtrail::{Batch, Reason, Simd, Solver, check};
use proptest::prelude::*;

use crate::one_line::OneLine;
use crate::support::{assert_solves, create_seeded_config, hash_inputs};

fn parse_shape(text: &str) -> Shape {
    text.parse().unwrap()
}

fn generate_puzzle(shape: Shape, seed: u64) -> Sudoku {
    Generator::new(shape).seed(seed).puzzles(&Batch::new(), 0..1).unwrap().remove(0)
}

fn with_cells(puzzle: &Sudoku, changes: impl IntoIterator<Item = (usize, u8)>) -> Sudoku {
    let mut cells = puzzle.cells().to_vec();
    changes.into_iter().for_each(|(cell, digit)| cells[cell] = digit);
    Sudoku::new(puzzle.shape(), &cells).unwrap()
}

/// Checks a grid by the rules alone.
fn assert_completes(puzzle: &Sudoku, digits: &[u8]) {
    let (size, (rows, columns)) = (puzzle.shape().size(), puzzle.shape().boxes());
    for (a, &digit) in digits.iter().enumerate() {
        assert!((1..=size as u8).contains(&digit) && [0, digit].contains(&puzzle.cells()[a]));
        let units = |cell: usize| [cell / size, cell % size, cell / size / rows * size + cell % size / columns];
        assert!((0..a).all(|b| digits[b] != digit || (0..3).all(|kind| units(a)[kind] != units(b)[kind])));
    }
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    /// A full grid with about half of its cells cleared, and sometimes one changed.
    #[test]
    fn puzzles_match_brute_force(
        size in prop::sample::select(&["4", "6", "3x2", "8", "9", "9", "9", "10"][..]),
        seed: u16,
    ) {
        let (puzzle, seed) = (generate_puzzle(parse_shape(size), seed.into()), usize::from(seed));
        let grid = Sudoku::new(puzzle.shape(), &Solver::new(&puzzle).first().unwrap().unwrap()).unwrap();
        let is_cleared = |&cell: &usize| hash_inputs([seed, cell, 0, 0, 0]) % 100 < 58;
        let cleared = (0..grid.cells().len()).filter(is_cleared).map(|cell| (cell, 0));
        assert_solves(&with_cells(&grid, cleared.chain(seed.is_multiple_of(3).then_some((seed % 16, 1)))));
    }
}

/// Hard puzzles with one solution, with several and with none.
fn generate_mixed_puzzles() -> Vec<Sudoku> {
    let puzzles = Generator::new(Shape::CLASSIC).seed(1).puzzles(&Batch::new(), 0..150).unwrap();
    let vary = |(index, puzzle): (usize, &Sudoku)| {
        let cell = |given: bool| (0..81).filter(|&cell| (puzzle.cells()[cell] != 0) == given).nth(index % 17).unwrap();
        [
            puzzle.clone(),
            with_cells(puzzle, [(cell(true), 0)]),
            with_cells(puzzle, [(cell(false), index as u8 % 9 + 1)]),
        ]
    };
    puzzles.iter().enumerate().flat_map(vary).collect()
}

#[test]
fn a_batch_gives_each_puzzle_the_answer_that_it_has_alone() {
    let mut puzzles = generate_mixed_puzzles();
    puzzles.insert(100, generate_puzzle(parse_shape("6"), 0));
    let counts: Vec<u128> = puzzles.iter().map(|p| Solver::new(OneLine(p, true)).count_up_to(50).unwrap()).collect();
    assert!([0, 1, 2, 50].iter().all(|count| counts.contains(count)));
    let firsts: Vec<_> =
        puzzles.iter().map(|puzzle| Solver::new(puzzle).first().unwrap().map(|s| s.into_vec())).collect();
    for ((puzzle, first), &count) in puzzles.iter().zip(&firsts).zip(&counts) {
        assert_eq!(first.as_ref().map(|digits| assert_completes(puzzle, digits)).is_some(), count > 0);
    }
    for (simd, threads) in Simd::available().into_iter().flat_map(|simd| [(simd, 1), (simd, 3)]) {
        let batch = Batch::new().simd(simd).threads(threads);
        for skipped in [0, 5] {
            let solved = sudoku::solve_all(&batch, &puzzles[skipped..]).map(|s| s.unwrap().map(|s| s.cells().to_vec()));
            assert!(solved.eq(firsts[skipped..].iter().cloned()), "{simd:?} on {threads}");
        }
        assert!(sudoku::count_all(&batch, &puzzles, 50).map(Result::unwrap).eq(counts.iter().copied()));
    }
}

#[test]
fn a_puzzle_with_very_many_solutions_leaves_its_lane() {
    let puzzle = generate_puzzle(Shape::CLASSIC, 3);
    let underconstrained =
        with_cells(&puzzle, (0..81).filter(|&cell| puzzle.cells()[cell] != 0).take(5).map(|cell| (cell, 0)));
    let expected = Solver::new(&underconstrained).simd(Simd::Off).for_each(|_| ()).unwrap();
    assert!(expected > 10_000, "{expected}");
    for simd in Simd::available() {
        let (batch, puzzles) =
            (Batch::new().simd(simd).threads(3), [puzzle.clone(), underconstrained.clone(), underconstrained.clone()]);
        let counts = |limit| sudoku::count_all(&batch, &puzzles, limit).map(Result::unwrap).collect::<Vec<_>>();
        assert_eq!((counts(u128::MAX), counts(9000)), (vec![1, expected, expected], vec![1, 9000, 9000]));
    }
}

#[test]
fn a_stopped_batch_keeps_the_answers_before_the_stop() {
    let puzzles =
        [generate_puzzle(Shape::CLASSIC, 0), Sudoku::empty(Shape::CLASSIC), generate_puzzle(Shape::CLASSIC, 1)];
    let counts = |batch: Batch| {
        sudoku::count_all(&batch, &puzzles, u128::MAX).map(|c| c.map_err(|e| e.reason)).collect::<Vec<_>>()
    };
    assert_eq!(counts(Batch::new().node_limit(100_000)), [Ok(1), Err(Reason::NodeLimit)]);
    assert_eq!(counts(Batch::new().time_limit(Duration::ZERO)), [Err(Reason::TimeLimit)]);
}

#[test]
fn clashing_and_sparse_givens_are_decided_at_once() {
    for size in ["4", "9", "16"] {
        let (empty, last) = (Sudoku::empty(parse_shape(size)), parse_shape(size).size().pow(2) - 1);
        let count = |puzzle| Solver::new(puzzle).node_limit(5000).count_up_to(2);
        assert_eq!(count(with_cells(&empty, [(last - 3, 4), (last, 4)])), Ok(0));
        assert_eq!(count(with_cells(&empty, [(last - 1, 1), (last, 2)])), Ok(2));
    }
    assert_eq!(Solver::new("1134\n3412\n2143\n432.".parse::<Sudoku>().unwrap()).count(), Ok(0));
    assert_eq!(Solver::new(Sudoku::empty(parse_shape("4"))).count(), Ok(288));
    check::agree(&Sudoku::empty(parse_shape("4"))).unwrap();
}

#[test]
fn generated_puzzles_are_proper_and_minimal() {
    for (size, many, symmetric) in
        [("4", 60, false), ("6", 10, true), ("9", 20, false), ("9", 20, true), ("12", 1, false)]
    {
        let generator = Generator::new(parse_shape(size)).seed(7).symmetric(symmetric);
        let puzzles = generator.puzzles(&Batch::new(), 0..many).unwrap();
        assert_eq!(
            generator.puzzles(&Batch::new().simd(Simd::Off), many - 1..many).unwrap(),
            puzzles[many as usize - 1..]
        );
        for puzzle in &puzzles {
            let (cells, count) = (puzzle.cells(), |puzzle: &Sudoku| Solver::new(puzzle).count_up_to(2).unwrap());
            assert_eq!(count(puzzle), 1);
            for cell in (0..cells.len()).filter(|&cell| cells[cell] != 0) {
                let opposite = if symmetric { cells.len() - 1 - cell } else { cell };
                assert!(cells[opposite] != 0 && count(&with_cells(puzzle, [(cell, 0), (opposite, 0)])) == 2);
            }
        }
    }
    for seed in 0..4 {
        let puzzle = generate_puzzle(parse_shape("16"), seed);
        assert_eq!(Solver::new(&puzzle).count(), Ok(1));
        assert_completes(&puzzle, &Solver::new(&puzzle).first().unwrap().unwrap());
        assert_ne!(puzzle, generate_puzzle(parse_shape("16"), seed + 1));
    }
}

#[test]
fn shapes_and_cells_are_checked() {
    assert_eq!(
        ["9", "9x9", "3x3", "12", "4x3", "4x4"].map(|text| parse_shape(text).boxes()),
        [(3, 3), (3, 3), (3, 3), (3, 4), (4, 3), (2, 2)]
    );
    assert!(["7", "36", "1x9", "2x13", "0", "nine", ""].iter().all(|text| text.parse::<Shape>().is_err()));
    assert!(Sudoku::new(parse_shape("4"), &[0; 15]).is_err() && Sudoku::new(parse_shape("4"), &[5; 16]).is_err());
}

#[test]
fn draws_each_shape() {
    let puzzle = generate_puzzle(parse_shape("6"), 0);
    let grid = puzzle.draw(&Solver::new(&puzzle).first().unwrap().unwrap());
    insta::assert_snapshot!(format!(
        "{}\n{grid}\n{}",
        puzzle.draw(&[]).caption("<six>"),
        grid.clone().caption("<six>").svg()
    ));
}
