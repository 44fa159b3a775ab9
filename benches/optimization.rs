//! Optima that are proved by a free search, with models as a user would write them.

mod problems {
    pub mod packing;
}

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use problems::packing;

fn bench_optimization(c: &mut Criterion) {
    let mut group = c.benchmark_group("optimization");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.bench_function("ft10", |b| b.iter(|| assert_eq!(packing::solve_job_shop(&packing::FT10), 930)));
    for seed in 0..8 {
        let (sizes, capacity) = packing::generate_items(seed);
        group.bench_function(format!("bin packing {seed}"), |b| b.iter(|| packing::count_bins(&sizes, capacity)));
    }
}

criterion_group!(benches, bench_optimization);
criterion_main!(benches);
