//! Seven classic models, with the constraints and the branching that they usually have in Gecode.

use backtrail::Solver;
use backtrail::model::{Expr, Int, Model, Pick, Strength, Try};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

fn build_queens(size: i64, values: Try) -> Model {
    let mut model = Model::new();
    let columns = model.int_vec(size as usize, 0..size);
    for slope in [0, 1, -1] {
        model.all_different((0..).zip(&columns).map(|(row, &column)| column + slope * row));
    }
    model.branch(columns, Pick::FirstFail, values);
    model
}

fn solve_golomb(marks: usize) -> i64 {
    let mut model = Model::new();
    let x = model.int_vec(marks, 0..=marks.pow(2) as i64);
    model.post(x[0].eq(0));
    x.array_windows().for_each(|[a, b]| model.post(a.lt(b)));
    let pairs = (0..marks).flat_map(|a| (a + 1..marks).map(move |b| (a, b)));
    let gap = |(a, b): (usize, usize)| {
        let gap = if a == 0 { x[b] } else { model.hidden(0..=marks.pow(2) as i64) };
        model.post(gap.eq(if a == 0 { x[b].into() } else { x[b] - x[a] }));
        model.post(gap.ge(((b - a) * (b - a + 1) / 2) as i64));
        gap
    };
    let gaps: Vec<Int> = pairs.map(gap).collect();
    model.all_different_with(&gaps, Strength::Bounds);
    model.post(gaps[0].lt(gaps[gaps.len() - 1]));
    model.branch(&x, Pick::InputOrder, Try::Min);
    let length = model.minimize(x[marks - 1]);
    Solver::new(model).threads(1).best(&length).unwrap().unwrap().value
}

fn build_langford(n: i64) -> Model {
    let mut model = Model::new();
    let firsts = model.int_vec(n as usize, 0..2 * n);
    let positions: Vec<Expr> = (2..).zip(&firsts).flat_map(|(span, &first)| [first + 0, first + span]).collect();
    positions.iter().for_each(|position| model.post(position.lt(2 * n)));
    model.all_different(positions);
    model.branch(firsts, Pick::FirstFail, Try::Min);
    model
}

fn build_magic_square(n: usize) -> Model {
    let mut model = Model::new();
    let cells = model.int_vec(n * n, 1..=(n * n) as i64);
    let lines = (0..n).flat_map(|index| [(index * n, 1), (index, n)]).chain([(0, n + 1), (n - 1, n - 1)]);
    for (first, step) in lines {
        model.post(cells[first..].iter().step_by(step).take(n).sum::<Expr>().eq((n * (n * n + 1) / 2) as i64));
    }
    model.all_different(&cells);
    model.branch(cells, Pick::FirstFail, Try::Min);
    model
}

fn build_half_costas(n: usize) -> Model {
    let mut model = Model::new();
    let x = model.int_vec(n, 1..=n as i64);
    model.post(x[0].le(n as i64 / 2));
    model.all_different(&x);
    (1..n - 1).for_each(|step| model.all_different((0..n - step).map(|index| x[index + step] - x[index])));
    model.branch(x, Pick::InputOrder, Try::Min);
    model
}

fn bench_models(c: &mut Criterion) {
    let mut group = c.benchmark_group("model");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let count = |model| Solver::new(model).threads(1).count().unwrap();
    let first = |model| Solver::new(model).threads(1).first().unwrap();
    group.bench_function("queens 13", |b| b.iter(|| assert_eq!(count(build_queens(13, Try::Min)), 73_712)));
    group.bench_function("queens 1000, first", |b| b.iter(|| assert!(first(build_queens(1000, Try::Min)).is_some())));
    group.bench_function("golomb 10", |b| b.iter(|| assert_eq!(solve_golomb(10), 55)));
    group.bench_function("golomb 11", |b| b.iter(|| assert_eq!(solve_golomb(11), 72)));
    group.bench_function("langford 11", |b| b.iter(|| assert_eq!(count(build_langford(11)), 35_584)));
    group.bench_function("magic 4", |b| b.iter(|| assert_eq!(count(build_magic_square(4)), 7040)));
    group.bench_function("costas-half 12", |b| b.iter(|| assert_eq!(count(build_half_costas(12)), 3926)));
}

criterion_group!(benches, bench_models);
criterion_main!(benches);
