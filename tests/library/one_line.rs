//! `Lookahead` and `Pairwise`, the spaces that take one line.

use backtrail::spaces::{Lookahead, Pairwise};
use backtrail::{Assignment, Either, Problem, Reason, Solver, Space, check};
use proptest::prelude::*;

use crate::support::{
    ClosureProblem, assert_solves, create_problem, create_seeded_config, hash_inputs, is_queen_consistent,
};

/// A problem in `Pairwise` if the flag is set, and otherwise in `Lookahead`.
pub struct OneLine<P>(pub P, pub bool);

impl<P: Problem> Problem for OneLine<P> {
    type Value = P::Value;

    fn variables(&self) -> usize {
        self.0.variables()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = P::Value> {
        self.0.domain(variable)
    }

    fn consistent(&self, assigned: &Assignment<P::Value>, variable: usize, value: &P::Value) -> bool {
        self.0.consistent(assigned, variable, value)
    }

    fn space(&self) -> impl Space<Value = P::Value> {
        if self.1 { Either::Left(Pairwise::new(self)) } else { Either::Right(Lookahead::new(self)) }
    }
}

/// Random rules on one variable and on two, and a bound on the sum of all.
fn create_random_check(
    seed: usize,
    conflict_period: usize,
    max_sum: usize,
) -> impl Fn(&Assignment<usize>, usize, usize) -> bool + Sync {
    move |assigned, variable, value| {
        let is_compatible = |(other, &other_value)| {
            let (a, b) = ((variable, value).min((other, other_value)), (variable, value).max((other, other_value)));
            !hash_inputs([seed, a.0, a.1, b.0, b.1]).is_multiple_of(conflict_period)
        };
        let sum = value + assigned.iter().map(|(_, other)| other).sum::<usize>();
        !hash_inputs([seed, variable, value, 0, 0]).is_multiple_of(9)
            && assigned.iter().all(is_compatible)
            && sum <= max_sum
    }
}

proptest! {
    #![proptest_config(create_seeded_config(60))]

    #[test]
    fn small_problems_match_brute_force(
        sizes in prop::collection::vec(1..7_usize, 0..8),
        seed: u8,
        conflict_period in 3..12_usize,
        max_sum in 5..30_usize,
        pairwise: bool,
    ) {
        let domains = sizes.iter().map(|&size| 0..size).collect();
        let check = create_random_check(seed.into(), conflict_period, max_sum);
        assert_solves(&OneLine(ClosureProblem { domains, check: Box::new(check) }, pairwise));
    }
}

proptest! {
    #![proptest_config(create_seeded_config(8))]

    /// From 60 to over 500 values in all, so the table has each of its layouts.
    #[test]
    fn wide_problems_match_brute_force(values in 6..50_usize, seed: u8, pairwise: bool) {
        let conflict_period = if values < 12 { 4 } else if values < 26 { 3 } else { 2 };
        let check = create_random_check(seed.into(), conflict_period, 6 * values);
        assert_solves(&OneLine(create_problem(11, values, check), pairwise));
    }
}

#[test]
fn queens_and_the_edge_cases() {
    for pairwise in [false, true] {
        assert_eq!(assert_solves(&OneLine(create_problem(10, 10, is_queen_consistent), pairwise)).len(), 724);
        check::agree(&OneLine(create_problem(7, 7, is_queen_consistent), pairwise)).unwrap();
        assert_eq!(assert_solves(&OneLine(create_problem(0, 0, is_queen_consistent), pairwise)).len(), 1);

        let mut problem = create_problem(50, 10, |_, _, _| true);
        problem.domains[49] = 0..0;
        assert_eq!(Solver::new(OneLine(problem, pairwise)).node_limit(10).count(), Ok(0));

        let stopped =
            Solver::new(OneLine(create_problem(11, 11, is_queen_consistent), pairwise)).node_limit(100).count();
        assert_eq!(stopped.unwrap_err().reason, Reason::NodeLimit);

        for length in [1000, 100_000] {
            let chain = create_problem(length, 2, |assigned, variable, value| {
                [variable.wrapping_sub(1), variable + 1].iter().all(|&next| assigned.get(next) != Some(&value))
            });
            assert_eq!(Solver::new(OneLine(chain, pairwise)).count(), Ok(2));
        }
    }
}

#[test]
fn an_order_dependent_check_yields_no_invalid_solution() {
    for pairwise in [false, true] {
        let mut problem = create_problem(6, 4, |assigned, variable, value| {
            let earlier = |back: usize| assigned.get(variable.wrapping_sub(back));
            earlier(1).zip(earlier(2)).is_none_or(|(a, b)| a + b != value)
        });
        problem.domains[5] = 1..3;
        assert_solves(&OneLine(problem, pairwise));
    }
}

#[test]
fn agree_names_a_solution_lost_to_index_order() {
    let problem = create_problem(3, 3, |assigned, _, value| value >= assigned.len());
    let error =
        check::agree(&OneLine(ClosureProblem { domains: vec![0..3, 1..3, 2..3], ..problem }, false)).unwrap_err();
    assert!(error.to_string().starts_with("the space misses the solution [0, 1, 2]"), "{error}");
}

#[test]
fn a_rule_on_many_variables_prunes_too() {
    // No pair of values exceeds the bound, so the table allows all 3^16 assignments.
    let small_sum =
        create_problem(16, 3, |assigned, _, value| value + assigned.iter().map(|(_, other)| other).sum::<usize>() <= 4);
    let problem = OneLine(small_sum, true);
    assert_eq!(Solver::new(&problem).threads(1).node_limit(1_000_000).count(), Ok(4573));
    assert_solves(&problem);
}
