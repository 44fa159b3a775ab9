//! A stopped search never looks like an answer.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use backtrail::job::Job;
use backtrail::model::Model;
use backtrail::puzzles::Queens;
use backtrail::{Cancel, PairConflicts, Problem, Reason, Solver, Stopped};

use crate::one_line::OneLine;
use crate::support::{accept_after_reading_all, collect_solutions, create_problem, is_queen_consistent};

/// The stop reason of each question.
fn collect_stop_reasons<P: Problem>(solver: &Solver<P>) -> [Option<Reason>; 3] {
    let get_stop_reason = |result: Result<_, Stopped>| result.err().map(|stopped| stopped.reason);
    let last = solver.solutions().last().unwrap().map(|_| 0);
    [get_stop_reason(solver.count()), get_stop_reason(solver.for_each(|_| ())), get_stop_reason(last)]
}

#[test]
fn a_node_limit_stops_every_question() {
    let stopped = [Some(Reason::NodeLimit); 3];
    assert_eq!(collect_stop_reasons(&Solver::new(Queens::new(11)).node_limit(100)), stopped);
    assert_eq!(collect_stop_reasons(&Solver::new(Queens::new(18)).node_limit(5_000_000).threads(3)), stopped);
    assert_eq!(
        collect_stop_reasons(&Solver::new(create_problem(11, 11, is_queen_consistent)).node_limit(100)),
        stopped
    );
    assert_eq!(Solver::new(Queens::new(20)).node_limit(100).first().unwrap_err().reason, Reason::NodeLimit);
}

#[test]
fn under_any_node_limit_an_answer_is_right() {
    let (mut answered, mut stopped) = (0, 0);
    for limit in (0..22).map(|power| 1 << power) {
        let solver = Solver::new(Queens::new(12)).node_limit(limit).threads(2);
        for (result, expected) in [(solver.count(), 14_200), (solver.count_unique(), 1787)] {
            match result {
                Ok(count) => answered += usize::from(count == expected),
                Err(error) => stopped += usize::from(error.count <= expected && error.statistics.nodes > limit),
            }
        }
    }
    assert!(answered > 0 && stopped > 0 && answered + stopped == 44, "{answered} and {stopped}");
}

#[test]
fn a_node_limit_is_exact_on_one_thread_in_order() {
    let solver = |limit| Solver::new(create_problem(8, 8, is_queen_consistent)).threads(1).node_limit(limit);
    assert_eq!(solver(2056).count(), Ok(92));
    assert_eq!(solver(2055).count().unwrap_err().statistics.nodes, 2056);
}

#[test]
fn a_stopped_visit_has_seen_a_prefix() {
    let all = collect_solutions(&Solver::new(Queens::new(13)));
    let mut seen = Vec::new();
    let solver = Solver::new(Queens::new(13)).threads(3).node_limit(2_000_000);
    let stopped = solver.for_each(|columns| seen.push(columns.to_vec())).unwrap_err();
    assert!(!seen.is_empty() && all.starts_with(&seen));
    assert_eq!(stopped.count, seen.len() as u128);
}

#[test]
fn a_time_limit_stops_endless_searches() {
    let (limit, stopped) = (Duration::from_millis(20), [Some(Reason::TimeLimit); 3]);
    assert_eq!(collect_stop_reasons(&Solver::new(Queens::new(32)).time_limit(limit)), stopped);
    assert_eq!(
        collect_stop_reasons(&Solver::new(create_problem(1, usize::MAX, |_, _, _| false)).time_limit(limit)),
        stopped
    );
    assert_eq!(
        collect_stop_reasons(&Solver::new(create_problem(40, 10, accept_after_reading_all)).time_limit(limit)),
        stopped
    );
    assert_eq!(Solver::new(Queens::new(8)).time_limit(Duration::MAX).count(), Ok(92));
}

#[test]
fn cancelling_before_the_start_does_no_work() {
    let cancel = Cancel::new();
    cancel.cancel();
    let solver = Solver::new(Queens::new(30)).cancel_on(&cancel);
    assert_eq!(collect_stop_reasons(&solver), [Some(Reason::Cancelled); 3]);
    assert_eq!(solver.first().unwrap_err().statistics.nodes, 0);
}

#[test]
fn cancelling_stops_a_visit_at_the_next_solution() {
    let cancel = Cancel::new();
    let solver = Solver::new(Queens::new(8)).cancel_on(&cancel);
    assert_eq!(solver.for_each(|_| cancel.cancel()).unwrap_err().count, 1);
}

/// A check that is fast until its call number `fast_call_count`, which cancels the search, and slow from then on.
#[derive(Clone)]
struct SlowingCheck {
    call_count: std::sync::Arc<AtomicUsize>,
    fast_call_count: usize,
    cancel: Cancel,
}

impl SlowingCheck {
    fn new(fast_call_count: usize) -> Self {
        Self { call_count: Default::default(), fast_call_count, cancel: Cancel::new() }
    }

    fn record_call(&self) {
        if self.call_count.fetch_add(1, Relaxed) >= self.fast_call_count {
            self.cancel.cancel();
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The timer thread needs one slow call. The bound allows for a loaded machine, and is below any loop's
    /// length.
    #[track_caller]
    fn assert_few_slow_calls(&self) {
        let slow_call_count = self.call_count.load(Relaxed) - self.fast_call_count;
        assert!((1..30).contains(&slow_call_count), "{slow_call_count} calls after {}", self.fast_call_count);
    }
}

#[test]
fn a_slow_check_is_not_called_after_a_stop() {
    fn ask_question<P: Problem>(problem: P, question: usize, check: &SlowingCheck) {
        let solver = Solver::new(&problem).threads(1).cancel_on(&check.cancel);
        let stopped = match question {
            0 => solver.count().err(),
            1 => solver.first().err(),
            2 => solver.any().err(),
            3 => solver.estimate().err(),
            _ => solver.minimize(|_| 0).err(),
        };
        assert_eq!(stopped.unwrap().reason, Reason::Cancelled);
        check.assert_few_slow_calls();
    }
    for (question, fast_call_count) in [0, 1, 2, 3, 4].into_iter().zip([40_000, 3, 700, 5000, 300]) {
        for space in 0..4 {
            let check = SlowingCheck::new(fast_call_count);
            // Each variable has two values, at the end of its domain, and the last has none.
            let problem = create_problem(30, 500, |assigned, variable, value| {
                check.record_call();
                accept_after_reading_all(assigned, variable, value) && variable < 29 && value >= 498
            });
            let unsolvable = create_problem(100, 99, |placed, row, column| {
                check.record_call();
                is_queen_consistent(placed, row, column)
            });
            match space {
                0 => ask_question(problem, question, &check),
                1 | 2 => ask_question(OneLine(unsolvable, space == 2), question, &check),
                _ => {
                    let (mut model, rule_check) = (Model::new(), check.clone());
                    let variables: [_; 4] = model.ints(0..1000);
                    model.rule(variables, move |_| (rule_check.record_call(), false).1);
                    ask_question(model, question, &check);
                }
            }
        }
    }
}

#[test]
fn local_search_and_fingerprints_obey_limits() {
    for is_repair in [true, false] {
        let check = SlowingCheck::new(if is_repair { 10_100 } else { 10 });
        let problem = create_problem(100, 100, |placed, row, column| {
            check.record_call();
            is_queen_consistent(placed, row, column)
        });
        let solver = Solver::new(&problem).cancel_on(&check.cancel);
        if is_repair {
            assert_eq!(solver.repair(PairConflicts::new(&problem)).unwrap_err().reason, Reason::Cancelled);
        } else {
            assert_eq!(Job::new(&solver, "").total(), None);
        }
        check.assert_few_slow_calls();
    }
}
