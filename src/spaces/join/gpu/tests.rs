//! Faults of a GPU, which only the crate itself can cause.

use std::assert_matches;

use super::*;
use crate::problem::{Assignment, InOrder, Problem, Space};
use crate::puzzles::Queens;
use crate::spaces::join::{Join, Parts};
use crate::{Reason, Solver};

/// All permutations of eight positions, counted by `shader`.
struct Permutations {
    gpu: Gpu,
    shader: String,
}

impl Problem for Permutations {
    type Value = usize;

    fn variables(&self) -> usize {
        8
    }

    fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> {
        0..8
    }

    fn consistent(&self, placed: &Assignment<usize>, _: usize, column: &usize) -> bool {
        placed.iter().all(|(_, other)| other != column)
    }

    fn space(&self) -> impl Space<Value = usize> {
        let parts = Parts::new(8, |row| row >= 4, |column| column >= 4, |_, _| Some(0)).unwrap();
        let space = Join::new(InOrder::new(self), parts);
        let join = GpuJoin::new(self.gpu.clone(), &self.shader, 1).unwrap();
        *lock(&space.shared.as_ref().unwrap().gpu_join.0) = Some(Arc::new(join));
        space
    }
}

fn count_permutations(shader: String) -> (Result<u128, Reason>, Option<GpuError>) {
    let gpu = Gpu::open().unwrap();
    let count = Solver::new(Permutations { gpu: gpu.clone(), shader }).gpu(&gpu).count();
    (count.map_err(|stopped| stopped.reason), gpu.get_failure().cloned())
}

#[test]
#[ignore = "needs Vulkan"]
fn a_wrong_count_stops_the_search() {
    assert_eq!(count_permutations(SHADER.into()), (Ok(40_320), None));
    assert_matches!(
        count_permutations(SHADER.replace("low_sum += entry", "low_sum += entry + 1")),
        (Err(Reason::GpuFailure), Some(GpuError::Mismatch { .. }))
    );
}

#[test]
#[ignore = "needs Vulkan"]
fn an_error_of_the_device_stops_the_search() {
    assert_matches!(count_permutations("no shader".into()), (Err(Reason::GpuFailure), Some(GpuError::Failed(_))));
}

#[cfg(feature = "jobs")]
#[test]
#[ignore = "needs Vulkan"]
fn a_lost_device_loses_no_saved_work() {
    use crate::job::{Job, JobError, JobFile};

    let (directory, gpu) = (tempfile::tempdir().unwrap(), Gpu::open().unwrap());
    let (path, solver) = (directory.path().join("job.json"), || Solver::new(Queens::new(14)));
    let run = |solver: Solver<Queens>| solver.work_on(&mut JobFile::open_or_create(&path, Job::new(&solver, ""))?);
    let Err(JobError::Stopped(saved)) = run(solver().gpu(&gpu).threads(1).node_limit(1000)) else { panic!("no stop") };
    assert!(saved.reason == Reason::NodeLimit && saved.count > 0);

    gpu.device.destroy();
    let Err(JobError::Stopped(lost)) = run(solver().gpu(&gpu)) else { panic!("no stop") };
    assert_eq!((lost.reason, lost.count), (Reason::GpuFailure, saved.count));
    assert_matches!(gpu.get_failure(), Some(GpuError::Failed(_)));
    assert_eq!(run(solver()).unwrap(), 365_596);
}
