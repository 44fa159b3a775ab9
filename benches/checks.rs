//! Problems that have only the three methods, in the spaces that learn from what a check reads.

mod problems {
    pub mod counting;
    pub mod planted;
}

use std::time::Duration;

use backtrail::spaces::{InOrder, Learning, Lookahead, Pairwise};
use backtrail::{Problem, Solver};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use problems::{counting, planted};

/// A space that needs longer than this for an instance is left out.
const TIME_LIMIT: Duration = Duration::from_secs(3);

struct Group<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Group<'a> {
    fn new(criterion: &'a mut Criterion, name: &str) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(200));
        Self(group)
    }

    fn add_count(&mut self, name: &str, problem: impl Problem, expected: u128, has_reference: bool) {
        self.0.bench_function(name, |b| b.iter(|| assert_eq!(Solver::new(&problem).threads(1).count(), Ok(expected))));
        if has_reference {
            let solver = Solver::new(problem.with_space(InOrder::new)).threads(1);
            self.0.bench_function(format!("{name}, InOrder"), |b| b.iter(|| assert_eq!(solver.count(), Ok(expected))));
        }
    }

    fn add_search<P: Problem>(&mut self, name: String, create_problem: impl Fn() -> P, is_solvable: bool) {
        let solve =
            || Solver::new(create_problem()).threads(1).time_limit(TIME_LIMIT).first().map(|first| first.is_some());
        if solve().is_ok() {
            self.0.bench_function(name, |b| b.iter(|| assert_ne!(solve(), Ok(!is_solvable))));
        }
    }
}

impl planted::Visitor for Group<'_> {
    fn visit(&mut self, name: String, problem: impl Problem, is_solvable: bool) {
        self.add_search(format!("{name}, Learning"), || problem.with_space(Learning::new), is_solvable);
        self.add_search(format!("{name}, Lookahead"), || problem.with_space(Lookahead::new), is_solvable);
        self.add_search(format!("{name}, Pairwise"), || problem.with_space(Pairwise::new), is_solvable);
        if !is_solvable {
            let solver = Solver::new(&problem);
            self.0.bench_function(format!("{name}, explained"), |b| {
                b.iter(|| solver.explain_conflict().unwrap().unwrap())
            });
        }
    }
}

fn bench_counts(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "count");
    group.add_count("queens 12", counting::build_queens(12), 14_200, true);
    group.add_count("indexed queens 12", counting::build_indexed_queens(12), 14_200, true);
    group.add_count("latin squares 5", counting::build_latin_square(5), 161_280, true);
    group.add_count("grid 10", counting::build_grid(10), 508_279_521_493_590_763_140, false);
}

fn bench_searches(criterion: &mut Criterion) {
    planted::visit_instances(&mut Group::new(criterion, "first"), 0);
}

criterion_group!(benches, bench_counts, bench_searches);
criterion_main!(benches);
