//! A space that contradicts the check gives an error, and never a wrong answer.

use std::assert_matches;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use backtrail::job::{Job, JobError, JobFile};
use backtrail::spaces::join::{Join, Parts, Symmetry};
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::spaces::{Learning, Lookahead, Pairwise, Word};
use backtrail::{Cube, InOrder, Mismatch, Problem, Reason, Solver, Stopped};

use crate::support::{create_problem, is_queen_consistent};

#[track_caller]
fn get_mismatch(problem: impl Problem) -> Mismatch {
    let solver = Solver::new(problem);
    let Reason::Mismatch(mismatch) = solver.count().unwrap_err().reason else {
        panic!("it stopped for another reason")
    };
    let errors = [
        solver.first().err(),
        solver.any().err(),
        solver.solutions().next().unwrap().err(),
        solver.minimize(|_| 0).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error.as_ref().map(|error| error.reason), Some(Reason::Mismatch(_)))));
    mismatch
}

#[test]
fn a_check_that_depends_on_order_is_an_error() {
    type Check = fn(&backtrail::Assignment<usize>, usize, usize) -> bool;
    let enumerating: Check = |placed, row, column| {
        placed.iter().enumerate().all(|(r, (_, &c))| c != column && r.abs_diff(row) != c.abs_diff(column))
    };
    let growing: Check = |earlier, _, value| value <= earlier.iter().map(|(_, value)| value + 1).max().unwrap_or(0);
    for (problem, count) in [(create_problem(8, 8, enumerating), 92), (create_problem(4, 4, growing), 15)] {
        assert_eq!(Solver::new(&problem).count(), Ok(count));
        assert_matches!(get_mismatch(problem.with_space(Lookahead::new)), Mismatch::DependsOnOrder { .. });
        assert_matches!(get_mismatch(problem.with_space(Pairwise::new)), Mismatch::DependsOnOrder { .. });
        assert!(get_mismatch(problem.with_space(Learning::new)).to_string().contains("or else use the default space"));
    }
}

/// The step of N-Queens if `right_shift` is 1 and there are no knight moves.
#[derive(Clone, Copy)]
struct FaultyRow {
    right_shift: u32,
    has_knight_moves: bool,
}

impl Step<4> for FaultyRow {
    fn candidates<W: Word>(self, [columns, left, right, last]: [W; 4]) -> W {
        let attacked = columns | left | right;
        if self.has_knight_moves { !(attacked | last << 2 | last >> 2) } else { !attacked }
    }

    fn place<W: Word>(self, [columns, left, right, _]: [W; 4], queen: W) -> [W; 4] {
        [columns | queen, (left | queen) << 1, (right | queen) >> self.right_shift, queen]
    }
}

#[test]
fn a_wrong_step_is_an_error() {
    let queens = create_problem(8, 8, is_queen_consistent);
    let with_step = |step: FaultyRow| {
        queens.with_space(move |p| Lanes::new(p, move |_| Plan::new([0; 4], (0..8).map(|row| (row, step)))))
    };
    assert_eq!(Solver::new(with_step(FaultyRow { right_shift: 1, has_knight_moves: false })).count(), Ok(92));
    assert_matches!(
        get_mismatch(with_step(FaultyRow { right_shift: 9, has_knight_moves: false })),
        Mismatch::WrongSolution { .. }
    );
    assert_matches!(
        get_mismatch(with_step(FaultyRow { right_shift: 1, has_knight_moves: true })),
        Mismatch::MissingSolution { .. }
    );
}

#[test]
#[should_panic(expected = "because the problem's space assigns variables in any order")]
fn indexing_an_unset_variable_names_the_space() {
    let chain = create_problem(3, 2, |assigned, variable, value| variable == 0 || assigned[variable - 1] != value);
    _ = Solver::new(chain.with_space(Learning::new)).count();
}

#[test]
fn wrong_parts_of_a_join_are_an_error() {
    let distinct_sums =
        create_problem(7, 7, |placed, row, column| placed.iter().all(|(r, &c)| c != column && r + c != row + column));
    let with_parts = |get_claims: fn(usize, usize) -> u64, symmetry: Symmetry| {
        let is_odd = |line| line % 2 == 1;
        let parts = Parts::new(7, is_odd, is_odd, |row, column| Some(get_claims(row, column))).unwrap();
        let parts = parts.with_symmetries([symmetry]).unwrap();
        distinct_sums.with_space(move |problem| Join::new(InOrder::new(problem), parts.clone()))
    };
    let claim_sum = |row: usize, column: usize| 1_u64 << ((row + column) / 2);
    assert_eq!(Solver::new(with_parts(claim_sum, Symmetry::HALF_TURN)).count(), Solver::new(&distinct_sums).count());
    assert_matches!(get_mismatch(with_parts(|_, _| 0, Symmetry::HALF_TURN)), Mismatch::WrongSolution { .. });
    assert_matches!(get_mismatch(with_parts(claim_sum, Symmetry::QUARTER_TURN)), Mismatch::MissingSolution { .. });
}

#[test]
fn a_split_of_a_space_that_contradicts_the_check_is_an_error() {
    let problem = create_problem(6, 2, |assigned, variable, _| assigned.len() == variable);
    let solver = Solver::new(problem.with_space(Lookahead::new));
    assert_matches!(Job::new(&solver, "").split(&solver, 2).unwrap_err().reason, Reason::Mismatch(_));
}

#[test]
fn a_job_keeps_no_count_that_the_final_comparison_rejects() {
    // The check agrees with the space until the count begins, which takes long enough for a final comparison.
    let (has_counted, row) = (AtomicBool::new(false), FaultyRow { right_shift: 1, has_knight_moves: false });
    let problem = create_problem(8, 8, |placed, row, column| {
        !has_counted.load(Relaxed) && is_queen_consistent(placed, row, column)
    });
    let create_plan = |cube: &Cube| {
        if cube.range(0) == (0..4) && !has_counted.swap(true, Relaxed) {
            std::thread::sleep(Duration::from_millis(1200));
        }
        Plan::new([0; 4], (0..8).map(move |index| (index, row)))
    };
    let whole = Solver::new(problem.with_space(|p| Lanes::new(p, &create_plan)));
    let solver = whole.within(Cube::new().with(0, 0..4));
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("job");
    let mut file = JobFile::create(&path, Job::holding(&solver, "queens".into())).unwrap();
    assert_matches!(solver.work_on(&mut file), Err(JobError::Stopped(Stopped { reason: Reason::Mismatch(_), .. })));
    drop(file);
    assert_eq!(JobFile::open(&path).unwrap().job().total(), None);
}
