//! Problems and references that several tests share.

use std::ops::Range;

use backtrail::{Assignment, Problem, Simd, Solver};
use proptest::test_runner::{Config, RngSeed};

/// A seeded run of `cases` cases.
pub fn create_seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

type Check<'a> = Box<dyn Fn(&Assignment<usize>, usize, usize) -> bool + Sync + 'a>;

/// A problem from its domains and a closure. That is boxed, so that the engine is compiled once for all of them.
pub struct ClosureProblem<'a> {
    pub domains: Vec<Range<usize>>,
    pub check: Check<'a>,
}

pub fn create_problem<'a>(
    variables: usize,
    values: usize,
    check: impl Fn(&Assignment<usize>, usize, usize) -> bool + Sync + 'a,
) -> ClosureProblem<'a> {
    ClosureProblem { domains: vec![0..values; variables], check: Box::new(check) }
}

impl Problem for ClosureProblem<'_> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.domains.len()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = usize> {
        self.domains[variable].clone()
    }

    fn consistent(&self, assigned: &Assignment<usize>, variable: usize, &value: &usize) -> bool {
        (self.check)(assigned, variable, value)
    }
}

pub fn is_queen_consistent(placed: &Assignment<usize>, row: usize, column: usize) -> bool {
    placed.iter().all(|(r, &c)| c != column && r.abs_diff(row) != c.abs_diff(column))
}

/// Every solution in lexicographic order, by a recursion that shares nothing with the engine.
pub fn brute_force<P: Problem>(problem: &P) -> Vec<Vec<P::Value>> {
    fn extend<P: Problem>(problem: &P, assigned: &mut Assignment<P::Value>, found: &mut Vec<Vec<P::Value>>) {
        let variable = assigned.len();
        if variable == problem.variables() {
            return found.push(assigned.iter().map(|(_, value)| value.clone()).collect());
        }
        for value in problem.domain(variable) {
            if problem.consistent(assigned, variable, &value) {
                assigned.push(variable, value);
                extend(problem, assigned, found);
                assigned.pop();
            }
        }
    }
    let mut found = Vec::new();
    extend(problem, &mut Assignment::new(problem.variables()), &mut found);
    found
}

/// The solutions in the order of `for_each`.
pub fn collect_solutions<P: Problem>(solver: &Solver<P>) -> Vec<Vec<P::Value>> {
    let mut found = Vec::new();
    let count = solver.for_each(|values| found.push(values.to_vec())).unwrap();
    assert_eq!(count, found.len() as u128);
    found
}

/// Asserts that every question, at every SIMD level and on one thread or three, gives the solutions of brute force
/// in one and the same order. Returns them in that order.
pub fn assert_solves<P: Problem<Value: Ord + std::fmt::Debug>>(problem: &P) -> Vec<Vec<P::Value>> {
    let order: Vec<_> = Solver::new(problem).solutions().map(|solution| solution.unwrap().into_vec()).collect();
    let (mut sorted, mut expected) = (order.clone(), brute_force(problem));
    sorted.sort();
    expected.sort();
    assert_eq!(sorted, expected);
    for (simd, threads) in Simd::available().into_iter().flat_map(|simd| [(simd, 1), (simd, 3)]) {
        let solver = Solver::new(problem).simd(simd).threads(threads);
        assert_eq!(solver.count(), Ok(order.len() as u128), "{simd:?} on {threads}");
        assert_eq!(collect_solutions(&solver), order, "{simd:?} on {threads}");
        assert_eq!(solver.first().unwrap().as_deref(), order.first().map(Vec::as_slice), "{simd:?} on {threads}");
    }
    order
}

/// A well-mixed function of its inputs, for random rules that need no table.
pub fn hash_inputs(inputs: [usize; 5]) -> usize {
    let mix = |state: u64, input: usize| {
        let state = (state ^ input as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state ^ state >> 29
    };
    (inputs.into_iter().fold(1, mix) >> 33) as usize
}

/// A check that accepts every value. It reads every variable, so the default space has to visit each solution.
pub fn accept_after_reading_all(assigned: &Assignment<usize>, _: usize, _: usize) -> bool {
    assigned.iter().len() < usize::MAX
}
