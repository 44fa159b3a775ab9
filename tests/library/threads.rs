//! Threads change no answer, share unbalanced work, and propagate panics.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use backtrail::Solver;
use backtrail::puzzles::Queens;

use crate::support::{accept_after_reading_all, brute_force, collect_solutions, create_problem, is_queen_consistent};

#[test]
fn order_does_not_depend_on_threads() {
    let expected = brute_force(&Queens::new(12));
    for threads in [1, 2, 7] {
        assert!(collect_solutions(&Solver::new(Queens::new(12)).threads(threads)) == expected);
        assert!(
            collect_solutions(&Solver::new(create_problem(12, 12, is_queen_consistent)).threads(threads)) == expected
        );
    }
}

#[test]
fn all_threads_get_work_from_an_unbalanced_tree() {
    // Only the first of two values is consistent for each of the first 200 variables; all branching is below them.
    let checks = Mutex::new(HashMap::<_, usize>::new());
    let problem = create_problem(220, 2, |assigned, variable, value| {
        *checks.lock().unwrap().entry(thread::current().id()).or_default() += 1;
        accept_after_reading_all(assigned, variable, value) && (variable >= 200 || value == 0)
    });
    let solver = Solver::new(&problem).threads(3);
    for question in [|solver: &Solver<_>| solver.count(), |solver: &Solver<_>| solver.for_each(|_| ())] {
        assert_eq!(question(&solver), Ok(1 << 20));
        let checks = std::mem::take(&mut *checks.lock().unwrap());
        assert_eq!(checks.values().filter(|&&count| count > 1000).count(), 3, "{checks:?}");
    }
}

#[test]
fn a_small_problem_stays_on_the_calling_thread() {
    let caller = thread::current().id();
    let problem = create_problem(5, 5, |placed, row, column| {
        thread::current().id() == caller && is_queen_consistent(placed, row, column)
    });
    assert_eq!(Solver::new(problem).threads(8).count(), Ok(10));
}

#[test]
fn a_slow_visitor_applies_backpressure() {
    let leaves = AtomicUsize::new(0);
    let problem =
        create_problem(30, 10, |_, variable, _| leaves.fetch_add(usize::from(variable == 29), Relaxed) < usize::MAX);
    let mut seen = 0;
    let ahead = Solver::new(problem).threads(4).try_for_each(|_| {
        seen += 1;
        if seen < 200_000 {
            return ControlFlow::Continue(());
        }
        thread::sleep(Duration::from_millis(300));
        ControlFlow::Break(leaves.load(Relaxed) - seen)
    });
    assert!(ahead.unwrap().break_value().unwrap() < 100_000);
}

fn catch_panic_message(action: impl FnOnce()) -> &'static str {
    *catch_unwind(AssertUnwindSafe(action)).unwrap_err().downcast().unwrap()
}

#[test]
fn a_panic_reaches_the_caller() {
    let caller = thread::current().id();
    let helper_started = AtomicUsize::new(0);
    for on_caller in [false, true] {
        let problem = create_problem(40, 10, |assigned, variable, value| {
            let is_caller = thread::current().id() == caller;
            let started = helper_started.fetch_or(usize::from(!is_caller), Relaxed) == 1;
            assert!(!(started && is_caller == on_caller), "in the check");
            accept_after_reading_all(assigned, variable, value) && variable < 39
        });
        let solver = Solver::new(problem).threads(3);
        helper_started.store(0, Relaxed);
        assert_eq!(catch_panic_message(|| _ = solver.count()), "in the check");
        helper_started.store(0, Relaxed);
        assert_eq!(catch_panic_message(|| _ = solver.first()), "in the check");
    }
    let (solver, mut seen) = (Solver::new(Queens::new(20)).threads(3), 0);
    let visit = |_: &[usize]| {
        seen += 1;
        assert!(seen < 20_000, "in the visitor");
    };
    assert_eq!(catch_panic_message(|| _ = solver.for_each(visit)), "in the visitor");
}
