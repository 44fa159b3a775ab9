//! Sudoku in memory, on one thread.
//!
//! `SUDOKU_SETS=DIRECTORY cargo bench --bench sudoku` times each file in the directory. Without it, the puzzles are
//! generated.

use std::hint::black_box;

use backtrail::puzzles::sudoku::{self, Generator, Reader, Shape, Sudoku};
use backtrail::{Batch, Solver};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

fn load_sets(batch: &Batch) -> Vec<(String, Vec<Sudoku>)> {
    let Some(directory) = std::env::var_os("SUDOKU_SETS") else {
        return vec![("generated".into(), Generator::new(Shape::CLASSIC).puzzles(batch, 0..2000).unwrap())];
    };
    let files = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let read = |path: std::path::PathBuf| {
        let (mut reader, mut puzzles) = (Reader::new(None), Vec::new());
        reader.feed(&std::fs::read_to_string(&path).unwrap(), &mut puzzles).unwrap();
        reader.finish(&mut puzzles).unwrap();
        (path.file_stem().unwrap().to_string_lossy().into_owned(), puzzles)
    };
    files.map(read).collect()
}

fn bench_sudokus(c: &mut Criterion) {
    let batch = Batch::new().threads(1);
    for (name, puzzles) in load_sets(&batch) {
        let mut group = c.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10).throughput(Throughput::Elements(puzzles.len() as u64));
        group
            .bench_function("solve", |b| b.iter(|| sudoku::solve_all(&batch, &puzzles).for_each(|s| _ = black_box(s))));
        group.bench_function("count to two", |b| {
            b.iter(|| sudoku::count_all(&batch, &puzzles, 2).flatten().sum::<u128>())
        });
        group.bench_function("one at a time", |b| {
            b.iter(|| puzzles.iter().flat_map(|puzzle| Solver::new(puzzle).threads(1).count_up_to(2)).sum::<u128>())
        });
    }
    let mut group = c.benchmark_group("generate");
    for count in [1, 1000] {
        group.sample_size(10).throughput(Throughput::Elements(count));
        group
            .bench_function(count.to_string(), |b| b.iter(|| Generator::new(Shape::CLASSIC).puzzles(&batch, 0..count)));
    }
}

criterion_group!(benches, bench_sudokus);
criterion_main!(benches);
