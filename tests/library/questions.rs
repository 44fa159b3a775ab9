//! The best solution, a random one, assumptions, explanations and estimates, in every kind of space.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::ControlFlow;

use backtrail::puzzles::sudoku::{self, Shape};
use backtrail::puzzles::{Queens, Sudoku};
use backtrail::{Assignment, Batch, Cube, Objective, Problem, Reason, Simd, Solver};

use crate::one_line::OneLine;
use crate::support::{brute_force, collect_solutions, create_problem, hash_inputs, is_queen_consistent};

/// Runs a generic test on a problem in each space.
macro_rules! in_every_space {
    ($test:ident) => {{
        $test(&create_problem(10, 10, is_queen_consistent));
        $test(&OneLine(create_problem(9, 9, is_queen_consistent), false));
        $test(&OneLine(create_problem(10, 10, is_queen_consistent), true));
        $test(&Queens::new(12));
        $test(&build_sparse_board());
        $test(&build_underconstrained_sudoku());
    }};
}

/// It is searched as exact cover, with branches on columns too.
pub fn build_sparse_board() -> Queens {
    let mut queens = Queens::new(13);
    (0..169)
        .filter(|&square| hash_inputs([square, 0, 0, 0, 0]) % 10 < 3)
        .for_each(|s| queens.block((s / 13, s % 13)).unwrap());
    queens
}

fn build_underconstrained_sudoku() -> Sudoku {
    format!("{}{}", ".".repeat(25), "46986724135645182397813697452729435618468519723537246981192873564".split_at(9).1)
        .parse()
        .unwrap()
}

/// A cost for each value of each variable, from -5 to 14.
fn compute_cost<V: Copy + TryInto<usize>>(variable: usize, value: V) -> i64 {
    (hash_inputs([variable, value.try_into().unwrap_or(0), 1, 2, 3]) % 20) as i64 - 5
}

fn compute_total_cost<V: Copy + TryInto<usize>>(values: &[V]) -> i64 {
    values.iter().enumerate().map(|(variable, &value)| compute_cost(variable, value)).sum()
}

fn assert_optimum<P: Problem<Value: Copy + Ord + Debug + TryInto<usize>>>(problem: &P) {
    let all = brute_force(problem);
    let (minimum, maximum) =
        (all.iter().map(|s| compute_total_cost(s)).min(), all.iter().map(|s| compute_total_cost(s)).max());
    let bound = |partial: &Assignment<P::Value>| {
        partial.iter().map(|(variable, &value)| compute_cost(variable, value) + 5).sum::<i64>()
            - 5 * problem.variables() as i64
    };
    let mut histories = Vec::new();
    for (simd, threads) in [(Simd::Auto, 1), (Simd::Auto, 3), (Simd::Off, 3)] {
        let (solver, mut history) = (Solver::new(problem).simd(simd).threads(threads), Vec::new());
        let best = solver
            .optimize(&Objective::minimize(compute_total_cost).bound(bound), |better| history.push(better.clone()))
            .unwrap();
        assert!(history.is_sorted_by(|a, b| a.value > b.value) && history.last() == best.as_ref());
        assert!(
            history
                .iter()
                .all(|best| all.contains(&best.solution.to_vec()) && compute_total_cost(&best.solution) == best.value)
        );
        assert_eq!(best.map(|best| best.value), minimum);
        assert_eq!(solver.maximize(compute_total_cost).unwrap().map(|best| best.value), maximum);
        assert_eq!(solver.minimize(compute_total_cost).unwrap().map(|best| best.value), minimum);
        histories.push(history);
    }
    assert!(histories.array_windows().all(|[a, b]| a == b));
}

#[test]
fn optima_match_brute_force() {
    in_every_space!(assert_optimum);
    assert_eq!(Solver::new(Queens::new(3)).minimize(compute_total_cost), Ok(None));
    for extreme in [i64::MIN, i64::MAX] {
        let solver = Solver::new(Queens::new(4));
        assert_eq!(
            [solver.minimize(|_| extreme), solver.maximize(|_| extreme)].map(|b| b.unwrap().unwrap().value),
            [extreme; 2]
        );
    }
}

#[test]
fn a_stopped_optimisation_keeps_its_best() {
    let (solver, mut last) = (Solver::new(Queens::new(16)).node_limit(300_000), None);
    let stopped =
        solver.optimize(&Objective::maximize(compute_total_cost), |better| last = Some(better.clone())).unwrap_err();
    let (best, last) = (stopped.best.unwrap(), last.unwrap());
    assert_eq!((stopped.reason, best.value, solver.decode(&best)), (Reason::NodeLimit, last.value, last.solution));
}

fn assert_assumptions_hold<P: Problem<Value: Ord + Debug>>(problem: &P) {
    let (all, solver) = (brute_force(problem), Solver::new(problem));
    for (first, second) in [(0, 0), (0, all.len() / 2), (all.len() - 1, 1)] {
        let fixed = [(1, all[first][1].clone()), (5, all[second][5].clone())];
        let expected: Vec<_> = all.iter().filter(|s| fixed.iter().all(|(v, value)| s[*v] == *value)).cloned().collect();
        let half = solver.assuming([fixed[0].clone()]);
        let both = half.assuming([fixed[1].clone()]);
        let mut found = collect_solutions(&both);
        found.sort();
        assert_eq!(
            (both.count(), both.solutions().count(), &found),
            (Ok(expected.len() as u128), expected.len(), &expected)
        );
        let drawn = both.sample(3).unwrap().into_iter().chain(both.any().unwrap());
        assert_eq!(drawn.filter(|s| expected.contains(&s.to_vec())).count(), if expected.is_empty() { 0 } else { 4 });
    }
}

#[test]
fn assumptions_hold_for_every_question() {
    in_every_space!(assert_assumptions_hold);
    let solver = Solver::new(Queens::new(8));
    assert_eq!(solver.assuming([(0, 8)]).count(), Ok(0));
    assert_eq!(solver.assuming([(0, 0)]).count_unique(), Ok(2));
    assert_eq!(solver.within(Cube::new().with(0, 0..4)).count(), Ok(46));
}

fn assert_random_order<P: Problem<Value: Ord + Debug>>(problem: &P) {
    let (all, any) =
        (brute_force(problem), |seed, simd| Solver::new(problem).seed(seed).simd(simd).any().unwrap().unwrap());
    let mut found: Vec<_> = (0..20).map(|seed| any(seed, Simd::Auto)).collect();
    assert!(found.iter().all(|solution| all.contains(&solution.to_vec())) && found[7] == any(7, Simd::Off));
    found.sort();
    found.dedup();
    assert!(found.len() > 10.min(all.len() / 4), "{} of {}", found.len(), all.len());
}

#[test]
fn any_finds_a_solution_or_proves_that_there_is_none() {
    in_every_space!(assert_random_order);
    let pigeons = create_problem(8, 7, |assigned, _, hole| assigned.iter().all(|(_, &other)| other != hole));
    assert_eq!(Solver::new(&pigeons).any(), Ok(None));
    assert_eq!(Solver::new(OneLine(&pigeons, true)).any(), Ok(None));
    assert_eq!(Solver::new(&pigeons).node_limit(500).any().unwrap_err().reason, Reason::NodeLimit);
}

#[test]
fn restarts_escape_a_bad_first_decision() {
    let thrashing_problem =
        create_problem(30, 10, |assigned, variable, _| variable < 29 || assigned.iter().next() == Some((0, &9)));
    assert!(Solver::new(&thrashing_problem).node_limit(100_000).first().is_err());
    assert!(
        (0..10).all(|seed| Solver::new(&thrashing_problem).node_limit(100_000).seed(seed).any().unwrap().is_some())
    );
}

/// Pearson's statistic must lie within four standard deviations of its mean.
fn assert_uniform<P: Problem<Value: Ord + Debug>>(problem: &P) {
    let mut counts: BTreeMap<_, f64> = brute_force(problem).into_iter().map(|solution| (solution, 0.0)).collect();
    let samples = Solver::new(problem).seed(1).sample(10 * counts.len()).unwrap();
    samples.iter().for_each(|sample| *counts.get_mut(&sample[..]).unwrap() += 1.0);
    let (statistic, degrees_of_freedom) =
        (counts.values().map(|count| (count - 10.0).powi(2) / 10.0).sum::<f64>(), counts.len() as f64 - 1.0);
    assert!(
        (statistic - degrees_of_freedom).abs() < 4.0 * (2.0 * degrees_of_freedom).sqrt(),
        "{statistic} with {degrees_of_freedom} degrees of freedom"
    );
    assert_eq!(Solver::new(problem).simd(Simd::Off).threads(3).sample(20), Solver::new(problem).threads(1).sample(20));
}

#[test]
fn samples_are_uniform() {
    // Each 1 fixes all later variables, so half of the first branches lead to one solution in 121.
    assert_uniform(&create_problem(5, 4, |assigned, _, value| {
        assigned.iter().all(|(_, &earlier)| earlier != 1) || value == 0
    }));
    in_every_space!(assert_uniform);
    assert_eq!(Solver::new(Queens::new(3)).sample(5), Ok(Vec::new()));
    assert_eq!(Solver::new(Queens::new(13)).node_limit(1_500_000).sample(5).unwrap_err().reason, Reason::NodeLimit);
}

#[test]
fn an_explanation_is_minimal() {
    let (solver, mut explained) = (Solver::new(Queens::new(8)), 0);
    for seed in 0..40 {
        let assumptions: Vec<_> = (0..1 + seed % 6).map(|row| (row, hash_inputs([seed, row, 0, 0, 0]) % 8)).collect();
        let count = |subset: &[(usize, usize)]| solver.assuming(subset.iter().copied()).count().unwrap();
        let Some(conflict) = solver.explain(&assumptions).unwrap() else {
            assert!(count(&assumptions) > 0);
            continue;
        };
        assert!(count(&conflict) == 0 && conflict.iter().all(|one| assumptions.contains(one)));
        assert!(
            (0..conflict.len()).all(|dropped| count(&[&conflict[..dropped], &conflict[dropped + 1..]].concat()) > 0)
        );
        explained += 1;
    }
    assert!((10..40).contains(&explained));
    assert_eq!(Solver::new(Queens::new(3)).explain(&[(0, 0)]), Ok(Some(Vec::new())));
    assert!(Solver::new(Queens::new(12)).node_limit(3).explain(&[(0, 0)]).is_err());
}

#[test]
fn a_sudoku_is_explained_by_its_clashing_givens() {
    let hidden: Sudoku =
        "12345678.........9..............5....3...........................7..............1".parse().unwrap();
    let puzzles = [hidden, Sudoku::empty(Shape::CLASSIC)];
    let conflicts: Vec<_> = sudoku::explain_all(&Batch::new(), &puzzles).map(Result::unwrap).collect();
    let [Some(conflict), None] = &conflicts[..] else { panic!("{conflicts:?}") };
    assert_eq!(Solver::new(conflict).count_up_to(1), Ok(0));
    for cell in (0..81).filter(|&cell| conflict.cells()[cell] != 0) {
        let mut cells = conflict.cells().to_vec();
        assert_eq!(std::mem::take(&mut cells[cell]), puzzles[0].cells()[cell]);
        assert_eq!(Solver::new(Sudoku::new(Shape::CLASSIC, &cells).unwrap()).count_up_to(1), Ok(1));
    }
}

fn assert_estimate<P: Problem>(problem: &P) {
    let solver = Solver::new(problem);
    let (solutions, count) = (solver.estimate().unwrap().solutions.unwrap(), solver.count().unwrap() as f64);
    assert!(
        (solutions.value - count).abs() <= 4.0 * solutions.error && solutions.error < count / 5.0,
        "{solutions} for {count}"
    );
}

#[test]
fn estimates_lie_within_their_error_bars() {
    in_every_space!(assert_estimate);
    let nodes = Solver::new(create_problem(8, 8, is_queen_consistent)).estimate().unwrap().nodes;
    assert!((nodes.value - 2056.0).abs() < 4.0 * nodes.error && nodes.error < 20.0, "{nodes}");
    assert_eq!(Solver::new(Queens::new(3)).estimate().unwrap().solutions, None);
    let wide = Solver::new(create_problem(3, 1 << 20, |_, _, _| true)).estimate().unwrap();
    assert_eq!(wide.solutions.unwrap().value, 2_f64.powi(60));
}

#[test]
fn estimates_of_models_are_near_the_exact_counts() {
    use backtrail::model::Model;
    for (variable_count, value_count) in [(1, 101), (4, 1000), (2, 1_000_000_000), (12, 7)] {
        let mut model = Model::new();
        model.int_vec(variable_count, 0..value_count);
        let (estimate, count) =
            (Solver::new(model).estimate().unwrap(), (value_count as f64).powi(variable_count as i32));
        assert!((estimate.solutions.unwrap().value / count - 1.0).abs() < 0.02, "{estimate:?} for {count}");
    }
    assert_estimate(&crate::model::build_queens(10).0);
    assert_estimate(&crate::stored_models::build_tour_and_schedule());
}

#[test]
fn estimates_sample_all_of_a_wide_domain() {
    let build_upper_part = || {
        create_problem(
            2,
            20_000,
            |placed, variable, value| if variable == 0 { value >= 15_000 } else { value < placed[0] / 10 },
        )
    };
    let count = (15_000..20_000).map(|first| f64::from(first / 10)).sum::<f64>();
    let estimates =
        [Solver::new(build_upper_part()).estimate(), Solver::new(UnknownLength(build_upper_part())).estimate()];
    for solutions in estimates.map(|estimate| estimate.unwrap().solutions.unwrap()) {
        assert!(
            (solutions.value - count).abs() < 4.0 * solutions.error && solutions.error < count / 20.0,
            "{solutions}"
        );
    }
}

/// A problem whose domains give no upper bound on their length.
struct UnknownLength<P>(P);

impl<P: Problem> Problem for UnknownLength<P> {
    type Value = P::Value;

    fn variables(&self) -> usize {
        self.0.variables()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = P::Value> {
        let mut values = self.0.domain(variable).into_iter();
        std::iter::from_fn(move || values.next())
    }

    fn consistent(&self, assigned: &Assignment<P::Value>, variable: usize, value: &P::Value) -> bool {
        self.0.consistent(assigned, variable, value)
    }
}

#[test]
fn streamed_samples_are_those_of_one_batch() {
    // With 4,096 variables, a batch has 256 solutions.
    for (free_count, sample_count) in [(3, 600), (9, 600), (9, 100)] {
        let domains = (0..4096).map(|variable| 0..if variable >= 4096 - free_count { 2 } else { 1 }).collect();
        let solver = Solver::new(crate::support::ClosureProblem { domains, check: Box::new(|_, _, _| true) }).seed(3);
        let mut expected = solver.sample(sample_count).unwrap().into_iter();
        let flow = solver.try_for_each_sample(sample_count as u64, |values| {
            if expected.next().unwrap()[..] == *values { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        assert_eq!((flow, expected.len()), (Ok(ControlFlow::Continue(())), 0));
    }
}
