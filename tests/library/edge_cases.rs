//! The default space on random problems, and on the small inputs that solvers tend to get wrong.

use backtrail::{Assignment, Problem, Solver};
use proptest::prelude::*;

use crate::support::{
    ClosureProblem, assert_solves, brute_force, collect_solutions, create_problem, create_seeded_config, hash_inputs,
    is_queen_consistent,
};

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn in_order_matches_brute_force(sizes in prop::collection::vec(0..6_usize, 0..7), seed in 0..1000_usize) {
        let check = |assigned: &Assignment<usize>, variable, value| {
            let sum = assigned.iter().map(|(_, earlier)| earlier).sum();
            !hash_inputs([seed, variable, value, sum, 0]).is_multiple_of(4)
        };
        let problem = ClosureProblem { domains: sizes.iter().map(|&size| 3..3 + size).collect(), check: Box::new(check) };
        prop_assert_eq!(assert_solves(&problem), brute_force(&problem));
    }
}

#[test]
fn no_variables_have_one_solution() {
    assert_eq!(assert_solves(&create_problem(0, 0, |_, _, _| false)), [Vec::<usize>::new()]);
}

#[test]
fn an_empty_domain_is_detected_at_the_root() {
    for (start, end) in [(0, 0), (3, 1)] {
        let mut problem = create_problem(50, 10, |_, _, _| true);
        problem.domains[49] = start..end;
        let solver = Solver::new(problem).node_limit(10);
        assert_eq!((solver.count(), solver.first()), (Ok(0), Ok(None)));
    }
}

#[test]
fn a_deep_problem_needs_no_stack() {
    let problem =
        create_problem(100_000, 2, |assigned, variable, value| variable == 0 || assigned[variable - 1] != value);
    for threads in [1, 4] {
        let solver = Solver::new(&problem).threads(threads);
        assert_eq!(solver.count(), Ok(2));
        assert_eq!(collect_solutions(&solver).iter().map(|solution| solution[99_999]).collect::<Vec<_>>(), [1, 0]);
    }
}

struct SingleVariable<I>(I);

impl<I: IntoIterator<Item = i64> + Clone + Sync> Problem for SingleVariable<I> {
    type Value = i64;

    fn variables(&self) -> usize {
        1
    }

    fn domain(&self, _: usize) -> impl IntoIterator<Item = i64> {
        self.0.clone()
    }

    fn consistent(&self, _: &Assignment<i64>, _: usize, value: &i64) -> bool {
        !(1000..1_000_000).contains(value)
    }
}

#[test]
fn domains_cost_by_use_and_not_by_span() {
    assert_eq!(Solver::new(SingleVariable([1, 200])).count(), Ok(2));
    assert_eq!(Solver::new(SingleVariable([-1_600_000_000, 700_000_000])).count(), Ok(2));
    assert_eq!(Solver::new(SingleVariable(1000..)).threads(3).first().unwrap().unwrap()[..], [1_000_000]);
}

#[test]
fn a_domain_of_unknown_length_can_be_split() {
    let unknown_length = (0..).take_while(|&value| value < 1_000_500);
    assert_eq!(assert_solves(&SingleVariable(unknown_length)).len(), 1500);
}

#[test]
fn a_solver_is_reusable() {
    let solver = Solver::new(create_problem(8, 8, is_queen_consistent)).threads(1);
    for _ in 0..2 {
        assert_eq!(solver.count(), Ok(92));
        let statistics = solver.statistics();
        // The tree of 8 queens has 2,056 nodes below its root, and 736 leaves.
        assert_eq!((statistics.nodes, statistics.dead_ends), (2056, 736 - 92));
        assert_eq!(solver.first().unwrap().unwrap()[..], [0, 4, 7, 5, 2, 6, 1, 3]);
    }
}

#[test]
fn solutions_are_lazy() {
    let solver = Solver::new(create_problem(40, 10, |_, _, _| true));
    assert_eq!(solver.solutions().nth(12).unwrap().unwrap()[38..], [1, 2]);
    assert!(solver.statistics().nodes < 100);
}
