//! The engine beside hand-written searches of the same trees. Each group is one ratio in `docs/performance.md`.

use std::hint::black_box;

use backtrail::spaces::Pairwise;
use backtrail::{Assignment, Problem, Solver, Space, puzzles};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

#[allow(dead_code, reason = "only the example's problem is used")]
#[path = "../examples/langford.rs"]
mod langford;
#[allow(dead_code, reason = "only the example's problem is used")]
#[path = "../examples/queens.rs"]
mod queens;

/// The three-method queens, and one more line.
struct PairwiseQueens(queens::Queens);

impl Problem for PairwiseQueens {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0.variables()
    }

    fn domain(&self, row: usize) -> impl IntoIterator<Item = usize> {
        self.0.domain(row)
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, column: &usize) -> bool {
        self.0.consistent(placed, row, column)
    }

    fn space(&self) -> impl Space<Value = usize> {
        Pairwise::new(self)
    }
}

fn count_queens_baseline(size: usize, placed: &mut Vec<usize>) -> u128 {
    let (row, mut total) = (placed.len(), 0);
    if row == size {
        return 1;
    }
    for column in 0..size {
        if placed.iter().enumerate().all(|(r, &c)| c != column && r.abs_diff(row) != c.abs_diff(column)) {
            placed.push(column);
            total += count_queens_baseline(size, placed);
            placed.pop();
        }
    }
    total
}

/// Places the pairs of `span` and less, the first of them in one of the slots `allowed`.
fn count_langford_baseline(span: u32, free: u32, allowed: u32) -> u64 {
    let mut slots = free & free >> span & allowed;
    if span == 2 {
        return slots.count_ones().into();
    }
    let mut total = 0;
    while slots != 0 {
        let slot = slots.isolate_lowest_one();
        total += count_langford_baseline(span - 1, free ^ slot ^ slot << span, !0);
        slots ^= slot;
    }
    total
}

fn bench_three_methods(c: &mut Criterion) {
    let mut group = c.benchmark_group("three-method queens 12");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    let solver = Solver::new(queens::Queens(12)).threads(1);
    assert_eq!(solver.count(), Ok(count_queens_baseline(12, &mut Vec::new())));
    group.bench_function("backtrail", |b| b.iter(|| solver.count()));
    let pairwise = Solver::new(PairwiseQueens(queens::Queens(12))).threads(1);
    group.bench_function("pairwise count", |b| b.iter(|| pairwise.count()));
    group.bench_function("pairwise visit", |b| b.iter(|| pairwise.for_each(|columns| _ = black_box(columns))));
    group.bench_function("by hand", |b| b.iter(|| count_queens_baseline(black_box(12), &mut Vec::new())));
}

fn bench_langford(c: &mut Criterion) {
    for n in [11, 15] {
        let mut group = c.benchmark_group(format!("langford {n}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let solver = Solver::new(langford::Langford(n as usize)).threads(1);
        let baseline =
            || 2 * u128::from(count_langford_baseline(black_box(n + 1), (1 << (2 * n)) - 1, (1 << (n / 2)) - 1));
        if n == 11 {
            assert_eq!(solver.count(), Ok(baseline()));
        }
        group.bench_function("backtrail", |b| b.iter(|| solver.count()));
        group.bench_function("by hand", |b| b.iter(baseline));
    }
}

fn bench_built_in_queens(c: &mut Criterion) {
    let mut group = c.benchmark_group("queens");
    let solver = |size| Solver::new(puzzles::Queens::new(black_box(size)));
    group.bench_function("count 8", |b| b.iter(|| solver(8).count()));
    group.bench_function("first 8", |b| b.iter(|| solver(8).first()));
    group.bench_function("first 20", |b| b.iter(|| solver(20).first()));
    group.bench_function("solutions 12", |b| b.iter(|| solver(12).solutions().count()));
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    for threads in [1, 2] {
        group.bench_function(format!("count 16 on {threads}"), |b| b.iter(|| solver(16).threads(threads).count()));
        group.bench_function(format!("visit 14 on {threads}"), |b| {
            b.iter(|| solver(14).threads(threads).for_each(|columns| _ = black_box(columns)))
        });
    }
}

criterion_group!(benches, bench_three_methods, bench_langford, bench_built_in_queens);
criterion_main!(benches);
