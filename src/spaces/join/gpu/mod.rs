//! The GPU back end.
//!
//! A few threads take turns on the device. Each builds the missing tables of a region on all cores, submits the
//! region's tasks, and counts one of them again on the CPU while it waits.

mod device;
mod packing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fearless_simd::Level;
use rayon::prelude::*;

use super::cpu::{CpuCounter, TableCaches};
use super::plan::{Plan, Region, TableId};
use super::probes::ProbeTables;
use super::supports::SupportTables;
use crate::problem::{Gpu, GpuError, Interrupt};
use crate::random::Random;
use device::{JoinDevice, SHADER, Task, catch_device_loss, convert_error};
use packing::{PackedTables, TaskSize};

/// A step should take this long, with the wait for the steps of other threads. Drivers reset a GPU after two seconds.
const STEP_DURATION: Duration = Duration::from_millis(100);

/// The effort of the first step, which takes an emulated GPU about as long as a step should.
const INITIAL_STEP_EFFORT: f64 = 2e7;

const MAX_STEP_TASK_COUNT: usize = 1 << 14;

/// The tables of a step take about this share of the device's buffer at most, and this many words for a placement.
const STEP_TABLE_SHARE: f64 = 0.125;
const WORDS_PER_PLACEMENT: f64 = 6.0;

/// The share of the effort that the CPU counts again. One core is some hundred times slower than a GPU.
const RECOUNT_SHARE: f64 = 1.0 / 2000.0;

/// A table's axis, and its identity on that axis.
type TableKey = (usize, TableId);

/// What the threads of one count share.
struct GpuJoin {
    device: JoinDevice,
    builders: rayon::ThreadPool,
    /// It is held from the first upload of a step to its submission, so that no other step replaces its tables.
    resident: Mutex<ResidentTables>,
    pacing: Mutex<Pacing>,
}

/// The tables on the device. They are all dropped when the buffer is full.
#[derive(Default)]
struct ResidentTables {
    tables: HashMap<TableKey, (Vec<u32>, TaskSize)>,
    word_count: usize,
}

struct Pacing {
    max_step_effort: f64,
    /// The effort that recounts may still spend. The first is always made.
    recount_credit: f64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl GpuJoin {
    fn new(gpu: Gpu, shader: &str, thread_count: usize) -> Result<Self, GpuError> {
        Ok(Self {
            device: JoinDevice::new(gpu, shader),
            builders: rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().map_err(convert_error)?,
            resident: Mutex::default(),
            pacing: Mutex::new(Pacing { max_step_effort: INITIAL_STEP_EFFORT, recount_credit: 0.0 }),
        })
    }

    fn fits_step(&self, plan: &Plan, region: &Region, effort: f64) -> bool {
        let max_word_count = STEP_TABLE_SHARE * self.device.get_table_capacity() as f64;
        effort <= lock(&self.pacing).max_step_effort
            && region.0[0].len() * region.0[1].len() <= MAX_STEP_TASK_COUNT
            && WORDS_PER_PLACEMENT * plan.predict_placement_count(region) <= max_word_count
    }

    /// Follows the speed of the device.
    fn adjust_step_effort(&self, effort: f64, duration: Duration) {
        let attainable_effort = effort * STEP_DURATION.div_duration_f64(duration);
        let max_effort = &mut lock(&self.pacing).max_step_effort;
        if duration > STEP_DURATION {
            *max_effort = attainable_effort.clamp(*max_effort / 2.0, *max_effort);
        } else {
            // A short step says little about one that is many times as long.
            *max_effort = attainable_effort.min(8.0 * effort).max(*max_effort);
        }
    }

    /// Whether to recount a task of `task_effort` in a step of `step_effort`.
    fn should_recount(&self, step_effort: f64, task_effort: f64) -> bool {
        let credit = &mut lock(&self.pacing).recount_credit;
        let should_recount = *credit >= 0.0;
        *credit += RECOUNT_SHARE * step_effort - if should_recount { task_effort } else { 0.0 };
        should_recount
    }

    /// Puts the tables of `region` on the device. `None` if they are too large or the search is interrupted.
    fn upload_tables(
        &self,
        plan: &Plan,
        region: &Region,
        interrupt: &Interrupt,
    ) -> Option<MutexGuard<'_, ResidentTables>> {
        let keys =
            (0..2).flat_map(|axis| region.0[axis].clone().map(move |rank| (axis, plan.get_table_id(region, rank))));
        let build = |key: TableKey| {
            let (rank, layout) = (key.1.rank, self.device.layout);
            let tables = match key.0 {
                0 => PackedTables::from_supports(&SupportTables::build(plan, region, rank, layout, interrupt)?),
                _ => PackedTables::from_probes(&ProbeTables::build(plan, region, rank, layout, interrupt)?),
            };
            Some((key, tables))
        };
        // The lock is released while tables are built, and other threads may then drop some that this step needs.
        let mut built: HashMap<TableKey, PackedTables> = HashMap::new();
        loop {
            let built_word_count: usize = built.values().map(|tables| tables.words.len()).sum();
            let free_word_count = self.device.get_table_capacity().checked_sub(built_word_count)?;
            let mut resident = lock(&self.resident);
            if resident.word_count > free_word_count {
                *resident = ResidentTables::default();
            }
            let is_missing = |key: &TableKey| !resident.tables.contains_key(key) && !built.contains_key(key);
            let missing: Vec<TableKey> = keys.clone().filter(is_missing).collect();
            if missing.is_empty() {
                for (key, tables) in built {
                    let start = resident.word_count;
                    self.device.write_tables(start, &tables.words);
                    resident.word_count += tables.words.len();
                    resident.tables.insert(key, (tables.resolve_fields(start), tables.size));
                }
                return Some(resident);
            }
            drop(resident);
            built.extend(self.builders.install(|| missing.into_par_iter().map(build).collect::<Option<Vec<_>>>())?);
        }
    }
}

/// The [`GpuJoin`] of a space, which its first step on a GPU creates.
#[derive(Clone, Default)]
pub(super) struct SharedGpuJoin(Arc<Mutex<Option<Arc<GpuJoin>>>>);

impl SharedGpuJoin {
    fn get_or_create(&self, gpu: &Gpu, thread_count: usize) -> Result<Arc<GpuJoin>, GpuError> {
        let mut slot = lock(&self.0);
        // A problem that stores its space may count on another GPU later.
        match slot.as_ref().filter(|join| Arc::ptr_eq(&join.device.gpu.adapter, &gpu.adapter)) {
            Some(join) => Ok(join.clone()),
            None => Ok(slot.insert(Arc::new(GpuJoin::new(gpu.clone(), SHADER, thread_count)?)).clone()),
        }
    }
}

/// Runs tasks on the GPU, for one thread.
pub(super) struct GpuCounter {
    gpu: Gpu,
    join: SharedGpuJoin,
    thread_count: usize,
    interrupt: Interrupt,
    /// It builds tables of its own, and keeps none.
    recounter: CpuCounter,
}

impl GpuCounter {
    pub fn new(gpu: Gpu, join: SharedGpuJoin, thread_count: usize, level: Level, interrupt: Interrupt) -> Self {
        let recounter = CpuCounter::new(level, Arc::new(TableCaches::new(0)), interrupt.clone());
        Self { gpu, join, thread_count, interrupt, recounter }
    }

    /// The weighted count of a region that needs no cut. `None` if it is too large for one step, or the search is
    /// interrupted, which a failure of the GPU causes.
    pub fn count(&mut self, plan: &Plan, region: &Region) -> Option<u128> {
        catch_device_loss(|| self.try_count(plan, region)).unwrap_or_else(|error| {
            self.gpu.record_failure(error);
            self.interrupt.report_gpu_failure();
            None
        })
    }

    fn try_count(&mut self, plan: &Plan, region: &Region) -> Result<Option<u128>, GpuError> {
        let (join, effort) = (self.join.get_or_create(&self.gpu, self.thread_count)?, plan.predict_effort(region));
        if !region.is_single_task() && !join.fits_step(plan, region, effort) {
            return Ok(None);
        }
        let Some(resident) = join.upload_tables(plan, region, &self.interrupt) else { return Ok(None) };
        let get_tables = |axis: usize, rank| &resident.tables[&(axis, plan.get_table_id(region, rank))];
        let probes: Vec<_> = region.0[1].clone().map(|rank| get_tables(1, rank)).collect();
        let (mut tasks, mut task_ranks) = (Vec::new(), Vec::new());
        for (rank, second_ranks, _) in plan.list_tasks(region) {
            let (support_fields, size) = get_tables(0, rank);
            for second_rank in second_ranks.filter(|_| size.matrix_length > 0) {
                let probe_fields = &probes[second_rank - region.0[1].start].0;
                let weights = plan.patterns.first_sets[rank].get_weights(second_rank);
                tasks.push(Task { support_fields, probe_fields, weights, size: *size });
                task_ranks.push([rank, second_rank]);
            }
        }
        if tasks.is_empty() {
            return Ok(Some(0));
        }
        let (submission, start_time) = (join.device.submit(&tasks), Instant::now());
        drop(resident);

        let task_index = Random::new(effort.to_bits(), 0).next_below(task_ranks.len());
        let [rank, second_rank] = task_ranks[task_index];
        let task = region.with(0, rank..rank + 1).with(1, second_rank..second_rank + 1);
        let is_recounted = join.should_recount(effort, plan.predict_isolated_effort(&task));
        let cpu_count = if is_recounted { self.recounter.count(plan, &task) } else { None };
        let counts = join.device.read_counts(submission)?;
        join.adjust_step_effort(effort, start_time.elapsed());
        match (cpu_count, counts[task_index]) {
            (Some(cpu_count), gpu_count) if cpu_count != gpu_count => Err(GpuError::Mismatch { gpu_count, cpu_count }),
            _ => Ok(Some(counts.iter().sum())),
        }
    }
}
