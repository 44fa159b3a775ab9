//! Job-shop scheduling and bin packing.

use backtrail::Solver;
use backtrail::model::Model;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The steps of each job, as a machine and a duration. By Fisher and Thompson (1963).
pub const FT10: [[(usize, i64); 10]; 10] = [
    [(0, 29), (1, 78), (2, 9), (3, 36), (4, 49), (5, 11), (6, 62), (7, 56), (8, 44), (9, 21)],
    [(0, 43), (2, 90), (4, 75), (9, 11), (3, 69), (1, 28), (6, 46), (5, 46), (7, 72), (8, 30)],
    [(1, 91), (0, 85), (3, 39), (2, 74), (8, 90), (5, 10), (7, 12), (6, 89), (9, 45), (4, 33)],
    [(1, 81), (2, 95), (0, 71), (4, 99), (6, 9), (8, 52), (7, 85), (3, 98), (9, 22), (5, 43)],
    [(2, 14), (0, 6), (1, 22), (5, 61), (3, 26), (4, 69), (8, 21), (7, 49), (9, 72), (6, 53)],
    [(2, 84), (1, 2), (5, 52), (3, 95), (8, 48), (9, 72), (0, 47), (6, 65), (4, 6), (7, 25)],
    [(1, 46), (0, 37), (3, 61), (2, 13), (6, 32), (5, 21), (9, 32), (8, 89), (7, 30), (4, 55)],
    [(2, 31), (0, 86), (1, 46), (5, 74), (4, 32), (6, 88), (8, 19), (9, 48), (7, 36), (3, 79)],
    [(0, 76), (1, 69), (3, 76), (5, 51), (2, 85), (9, 11), (6, 40), (7, 89), (4, 26), (8, 74)],
    [(1, 85), (0, 13), (2, 61), (6, 7), (8, 64), (9, 76), (5, 47), (3, 52), (4, 90), (7, 45)],
];

/// The least makespan.
pub fn solve_job_shop<const MACHINES: usize>(jobs: &[[(usize, i64); MACHINES]]) -> i64 {
    let (mut model, horizon) = (Model::new(), jobs.as_flattened().iter().map(|step| step.1).sum::<i64>());
    let (makespan, mut tasks) = (model.int(0..=horizon), vec![Vec::new(); MACHINES]);
    for route in jobs {
        let starts = model.int_vec(MACHINES, 0..=horizon);
        for (index, &(machine, duration)) in route.iter().enumerate() {
            model.post((starts[index] + duration).le(starts.get(index + 1).unwrap_or(&makespan)));
            tasks[machine].push((starts[index], duration));
        }
    }
    tasks.into_iter().for_each(|tasks| model.disjunctive(tasks));
    let objective = model.minimize(makespan);
    Solver::new(model).threads(1).best(&objective).unwrap().unwrap().value
}

/// The sizes of 40 to 50 items, and the capacity of a bin. Four distributions take turns.
pub fn generate_items(seed: u64) -> (Vec<i64>, i64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (min, max, capacity) = [(20, 100, 150), (10, 60, 100), (1, 100, 100), (20, 70, 100)][seed as usize % 4];
    let sizes = (0..40 + seed * 7 % 11).map(|_| (min + random.next_u64() % (max - min + 1)) as i64);
    (sizes.collect(), capacity)
}

/// The least number of bins.
pub fn count_bins(sizes: &[i64], capacity: i64) -> i64 {
    let mut model = Model::new();
    let (bins, last_bin) = (model.int_vec(sizes.len(), 0..sizes.len()), model.int(0..sizes.len()));
    let loads = model.int_vec(sizes.len(), 0..=capacity);
    model.bin_packing(bins.iter().zip(sizes.iter().copied()), loads);
    model.max(bins, last_bin);
    let objective = model.minimize(last_bin + 1);
    Solver::new(model).threads(1).best(&objective).unwrap().unwrap().value
}
