//! `--gpu`, in builds with and without the feature `gpu`.

use backtrail::{Problem, Solver};

use crate::failure::{Failure, Outcome};

/// Runs `question` on `solver`, which counts on the most powerful GPU.
#[cfg(feature = "gpu")]
pub fn run_on_gpu<P: Problem, T>(solver: Solver<P>, question: impl FnOnce(Solver<P>) -> Outcome<T>) -> Outcome<T> {
    use backtrail::{Gpu, GpuError, Space};

    use crate::failure::warn;

    let gpu = Gpu::open().map_err(|error| Failure::InvalidInput(error.to_string()))?;
    if !solver.problem().space().is_join() {
        warn(
            "this problem is counted on the CPU: the GPU takes mostly open boards with 13 to 32 rows to fill, and --unique only without givens",
        );
    } else if gpu.is_emulated() {
        warn(format_args!("the GPU {} is emulated, and slower than counting without --gpu", gpu.get_name()));
    }
    question(solver.gpu(&gpu)).map_err(|failure| match (failure, gpu.get_failure()) {
        (Failure::Stopped(_), Some(error @ GpuError::Mismatch { .. })) => {
            Failure::InvalidInput(format!("{error}: start any job that it has worked on again"))
        }
        (Failure::Stopped(_), Some(error)) => Failure::InvalidInput(error.to_string()),
        (failure, _) => failure,
    })
}

#[cfg(not(feature = "gpu"))]
pub fn run_on_gpu<P: Problem, T>(_: Solver<P>, _: impl FnOnce(Solver<P>) -> Outcome<T>) -> Outcome<T> {
    Err(Failure::InvalidInput("this build has no GPU support: install backtrail with `--features gpu`".into()))
}
