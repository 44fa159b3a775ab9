//! A trace is the search itself: replaying its steps gives the solver's solutions, in the solver's order.

use std::fmt::Debug;

use backtrail::cover::Dlx;
use backtrail::model::{Model, Pick, Restarts, Try};
use backtrail::puzzles::{Queens, Sudoku};
use backtrail::render::Replay;
use backtrail::trace::{Branch, Ending, Step, Trace, Until};
use backtrail::{Cancel, Objective, Problem, Reason, Simd, Solver};
use proptest::prelude::*;

use crate::support::{collect_solutions, create_problem, create_seeded_config, hash_inputs, is_queen_consistent};

/// The values that are assigned at each `Solution` step. It also asserts that the steps are well formed.
fn replay_solutions<V: Clone + Debug>(trace: &Trace<V>) -> Vec<Vec<V>> {
    let (mut assigned, mut path, mut solutions) = (Vec::<(usize, V)>::new(), Vec::new(), Vec::new());
    for step in trace.steps() {
        match step {
            Step::Take(branch) => {
                path.push(assigned.len());
                if let Branch::Value(variable, value) = branch {
                    assigned.push((*variable, value.clone()));
                }
            }
            Step::Force(values) => assigned.extend(values.iter().cloned()),
            Step::Retreat => assigned.truncate(path.pop().expect("a branch to undo")),
            Step::Solution => {
                let mut values = assigned.clone();
                values.sort_by_key(|entry| entry.0);
                assert!(values.iter().map(|entry| entry.0).eq(0..trace.variables()), "{values:?}");
                solutions.push(values.into_iter().map(|entry| entry.1).collect());
            }
            _ => {}
        }
    }
    assert!(trace.ending() != Ending::Exhausted || path.is_empty());
    solutions
}

fn assert_trace_matches_search<P: Problem<Value: Debug + PartialEq>>(problem: P) {
    let solver = Solver::new(problem).simd(Simd::Off).threads(1);
    let (solutions, statistics) = (collect_solutions(&solver), solver.statistics());
    let trace = solver.trace(Until::end().or_steps(usize::MAX)).unwrap();
    assert_eq!((replay_solutions(&trace), trace.ending()), (solutions, Ending::Exhausted));
    let count_steps = |predicate: fn(&&Step<P::Value>) -> bool| trace.steps().iter().filter(predicate).count() as u64;
    assert_eq!(count_steps(|step| matches!(step, Step::Take(_))), statistics.nodes);
    assert_eq!(count_steps(|step| matches!(step, Step::DeadEnd)), statistics.dead_ends);
    assert_eq!(Solver::new(solver.problem()).trace(Until::end().or_steps(usize::MAX)).unwrap(), trace);
    Replay::new(&trace).html();
}

#[test]
fn every_space_is_traced_as_it_searches() {
    assert_trace_matches_search(create_problem(6, 6, is_queen_consistent));
    assert_trace_matches_search(create_problem(0, 0, is_queen_consistent));
    assert_trace_matches_search(create_problem(2, 0, is_queen_consistent));
    assert_trace_matches_search(create_problem(2, 200, |_, _, value| value == 150));
    assert_trace_matches_search(Queens::new(7));
    let mut blocked = Queens::new(11);
    (0..121).filter(|&i| hash_inputs([i; 5]).is_multiple_of(3)).for_each(|i| blocked.block((i / 11, i % 11)).unwrap());
    assert_trace_matches_search(blocked);
    for puzzle in [
        "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9.......",
        "88...............................................................................",
        "1...............",
    ] {
        assert_trace_matches_search(puzzle.parse::<Sudoku>().unwrap());
    }
    assert_trace_matches_search(Dlx::parse("a b c | x\na b x:red\nc x:red\nc x:blue\na\nb c").unwrap().cover);
    for values in [Try::Min, Try::Median, Try::Split] {
        let mut model = Model::new();
        let xs = model.int_vec(4, [1, 2, 3, 5, 8]);
        model.all_different(&xs);
        model.post((xs[0] + xs[1]).eq(xs[2]));
        model.branch(xs, Pick::FirstFail, values);
        model.restarts(Restarts::Luby(1));
        // The first solution of a model comes from its solver, whose nodes are in no trace.
        let solver = Solver::new(model);
        let mut found = [replay_solutions(&solver.trace(Until::end()).unwrap()), collect_solutions(&solver)];
        let first = found[1].remove(0);
        found[0].retain(|solution| *solution != first);
        assert!(found[0] == found[1] && found[0].len() == 11, "{found:?}");
    }
}

proptest! {
    #![proptest_config(create_seeded_config(60))]

    #[test]
    fn random_problems_are_traced_as_they_search(seed: usize, variables in 0..6_usize, values in 1..5_usize) {
        assert_trace_matches_search(create_problem(variables, values, |assigned, variable, value| {
            assigned.iter().all(|(other, &other_value)| !hash_inputs([seed, variable, value, other, other_value]).is_multiple_of(4))
        }));
    }
}

#[test]
fn a_shorter_trace_is_the_start_of_the_whole_and_says_why_it_ends() {
    let solver = Solver::new(Queens::new(6));
    let whole = solver.trace(Until::end()).unwrap();
    let step_count = whole.steps().len();
    for (until, ending, solutions) in [
        (Until::solutions(0), Ending::Found, 0),
        (Until::first(), Ending::Found, 1),
        (Until::solutions(4), Ending::Found, 4),
        (Until::solutions(5), Ending::Exhausted, 4),
        (Until::end().or_steps(step_count), Ending::Exhausted, 4),
        (Until::end().or_steps(step_count - 1), Ending::Cut, 4),
        (Until::first().or_steps(0), Ending::Cut, 0),
    ] {
        let trace = solver.trace(until).unwrap();
        assert_eq!((trace.ending(), trace.solutions()), (ending, solutions), "{until:?}");
        assert!(whole.steps().starts_with(trace.steps()));
    }
    let endless = Solver::new(Queens::new(30)).trace(Until::end()).unwrap();
    assert_eq!((endless.ending(), endless.steps().len()), (Ending::Cut, Until::DEFAULT_STEPS));
}

#[test]
fn assumptions_and_limits_hold() {
    let solver = Solver::new(Queens::new(8));
    let corner = solver.assuming([(0, 0)]);
    assert_eq!(replay_solutions(&corner.trace(Until::end()).unwrap()), collect_solutions(&corner));
    assert_eq!(corner.node_limit(10).trace(Until::end()).unwrap_err().reason, Reason::NodeLimit);
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(solver.cancel_on(&cancel).trace(Until::first()).unwrap_err().reason, Reason::Cancelled);
}

#[test]
fn an_optimisation_shows_its_improvements() {
    let objective = Objective::maximize(|columns: &[usize]| (columns[0] * columns[3]) as i64);
    let (solver, mut improvements) = (Solver::new(Queens::new(7)), Vec::new());
    solver.optimize(&objective, |better| improvements.push(better.solution.to_vec())).unwrap();
    assert!(improvements.len() > 2);
    assert_eq!(replay_solutions(&solver.trace_optimize(&objective, Until::end()).unwrap()), improvements);
}
