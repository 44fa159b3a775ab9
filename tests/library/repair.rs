//! Local search.

use backtrail::puzzles::Queens;
use backtrail::{PairConflicts, Reason, Solver};

use crate::support::{create_problem, hash_inputs, is_queen_consistent};

fn assert_solves_board(queens: &Queens, columns: &[usize]) {
    let mut board = queens.clone();
    columns.iter().enumerate().for_each(|(row, &column)| board.place((row, column)).unwrap());
    assert!(columns.len() == queens.size() && board.clash().is_none());
    assert!(board.placed().iter().all(|&square| !queens.is_blocked(square)));
}

#[test]
fn every_size_gets_a_board_for_each_seed() {
    for size in (21..150).chain([2000, 100_000]) {
        let queens = Queens::new(size);
        let [first, again, other] =
            [0, 0, 1].map(|seed| Solver::new(&queens).seed(seed).repair(queens.conflicts()).unwrap());
        assert!(first == again && first != other);
        assert_solves_board(&queens, &first);
        assert_solves_board(&queens, &other);
    }
}

#[test]
fn givens_and_assumptions_are_kept() {
    let mut queens = Queens::new(503);
    (0..503).step_by(5).for_each(|row| queens.place((row, 2 * row % 503)).unwrap());
    let squares = (0..503 * 503).map(|square| (square / 503, square % 503));
    let blocked = squares.filter(|&(r, c)| hash_inputs([r, c, 0, 0, 0]).is_multiple_of(4) && c != 2 * r % 503);
    blocked.for_each(|square| queens.block(square).unwrap());
    let columns = Solver::new(&queens).assuming([(1, 2)]).repair(queens.conflicts()).unwrap();
    assert_solves_board(&queens, &columns);
    assert_eq!(columns[1], 2);
}

#[test]
fn local_search_failure_is_not_unsatisfiability() {
    let queens = Queens::new(3);
    assert_eq!(Solver::new(&queens).repair(queens.conflicts()).unwrap_err().reason, Reason::GaveUp);
    assert_eq!(Solver::new(&queens).repair(PairConflicts::new(&queens)).unwrap_err().reason, Reason::GaveUp);
    let stopped = Solver::new(&queens).node_limit(500_000).repair(queens.conflicts()).unwrap_err();
    assert_eq!(stopped.reason, Reason::NodeLimit);
    let queens = Queens::new(1000);
    assert_eq!(Solver::new(&queens).node_limit(10).repair(queens.conflicts()).unwrap_err().reason, Reason::NodeLimit);
}

#[test]
fn local_search_falls_back_to_complete_search() {
    let mut queens = Queens::new(41);
    let off_the_line =
        (0..41 * 41).map(|square| (square / 41, square % 41)).filter(|&(r, c)| c != 2 * r % 41 && c != 2 * r % 41 + 1);
    off_the_line.for_each(|square| queens.block(square).unwrap());
    assert_solves_board(&queens, &Solver::new(&queens).complete().unwrap().unwrap());
    (0..41).for_each(|row| queens.block((row, 6)).unwrap());
    assert_eq!(Solver::new(&queens).node_limit(u64::MAX).complete(), Ok(None));
}

#[test]
fn any_pairwise_problem_gets_its_conflicts_from_the_adapter() {
    for size in [4, 6, 30, 150] {
        let problem = create_problem(size, size, is_queen_consistent);
        assert_solves_board(&Queens::new(size), &Solver::new(&problem).repair(PairConflicts::new(&problem)).unwrap());
    }
    // The counts know nothing of this rule over three variables.
    let odd = create_problem(3, 4, |assigned, variable, value| {
        variable < 2 || assigned.len() < 2 || (assigned[0] + assigned[1] + value) % 2 == 1
    });
    for seed in 0..10 {
        assert_eq!(Solver::new(&odd).seed(seed).repair(PairConflicts::new(&odd)).unwrap().iter().sum::<usize>() % 2, 1);
    }
}
