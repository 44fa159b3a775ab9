//! Counts regions on the back end that the request names.

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;

use super::Parts;
use super::cpu::{CpuCounter, TableCaches};
#[cfg(feature = "gpu")]
use super::gpu::{GpuCounter, SharedGpuJoin};
use super::plan::{Plan, Region};
use crate::problem::{Interrupt, Request, count_threads};

/// The tables that the CPU back end keeps for later tasks: for all threads, and for a plan of one thread.
const MAX_CACHE_BYTES: usize = 768 << 20;
const MAX_PRIVATE_CACHE_BYTES: usize = 32 << 20;

/// The CPU counts several tasks in one step up to this effort, which is a fraction of a thread's time slice.
const MAX_CPU_STEP_EFFORT: f64 = 250e3;

/// What the threads of one question share.
pub(super) struct SharedState {
    pub parts: Parts,
    plan: OnceLock<Arc<Plan>>,
    caches: Arc<TableCaches>,
    #[cfg(feature = "gpu")]
    pub gpu_join: SharedGpuJoin,
}

impl SharedState {
    pub fn new(parts: Parts) -> Self {
        Self {
            parts,
            plan: OnceLock::new(),
            caches: Arc::new(TableCaches::new(MAX_CACHE_BYTES)),
            #[cfg(feature = "gpu")]
            gpu_join: SharedGpuJoin::default(),
        }
    }

    /// The plan of the whole problem.
    pub fn get_plan(&self, thread_count: usize) -> Arc<Plan> {
        self.plan.get_or_init(|| Arc::new(Plan::new(self.parts.clone(), thread_count))).clone()
    }
}

pub(super) struct Counter {
    /// The most threads that build tables at once.
    pub thread_count: usize,
    pub interrupt: Interrupt,
    cpu: CpuCounter,
    #[cfg(feature = "gpu")]
    gpu: Option<GpuCounter>,
}

impl Counter {
    pub fn new(shared: &SharedState, request: &Request) -> Self {
        Self::with_caches(shared, request, shared.caches.clone())
    }

    /// A counter for a plan that no other thread has.
    pub fn with_private_caches(shared: &SharedState, request: &Request) -> Self {
        Self::with_caches(shared, request, Arc::new(TableCaches::new(MAX_PRIVATE_CACHE_BYTES)))
    }

    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    fn with_caches(shared: &SharedState, request: &Request, caches: Arc<TableCaches>) -> Self {
        let (level, interrupt) = (request.simd.level().unwrap_or(Level::baseline()), request.interrupt.clone());
        let thread_count = count_threads(request.thread_limit);
        Self {
            cpu: CpuCounter::new(level, caches, interrupt.clone()),
            #[cfg(feature = "gpu")]
            gpu: request
                .gpu
                .clone()
                .map(|gpu| GpuCounter::new(gpu, shared.gpu_join.clone(), thread_count, level, interrupt.clone())),
            thread_count,
            interrupt,
        }
    }

    /// The weighted count of `region`, if it is small enough for one step and the search is not interrupted.
    pub fn count_step(&mut self, plan: &Plan, region: &Region) -> Option<u128> {
        if plan.find_required_cut(region).is_some() {
            return None;
        }
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &mut self.gpu {
            return gpu.count(plan, region);
        }
        (region.is_single_task() || plan.predict_effort(region) <= MAX_CPU_STEP_EFFORT).then_some(())?;
        self.cpu.count(plan, region)
    }

    /// The weighted count of `region` in as many steps as it takes, unless the search is interrupted or one pattern has
    /// too many placements.
    pub fn count_whole(&mut self, plan: &Plan, region: Region) -> Option<u128> {
        let Some(region) = plan.trim(region) else { return Some(0) };
        self.count_step(plan, &region).or_else(|| {
            let cut = plan.select_cut(&region).filter(|_| !self.interrupt.is_flagged())?;
            let ranks = &region.0[cut.axis];
            let halves = [ranks.start..cut.rank, cut.rank..ranks.end];
            halves.into_iter().map(|ranks| self.count_whole(plan, region.with(cut.axis, ranks))).sum()
        })
    }
}
