//! The question that restarts and optimisation are built on: is there a solution under these assumptions?

use std::ops::Range;

use super::Cube;

/// The result of one run of an [`IncrementalSolver`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has found a solution.
    Solution,
    /// It has proved that there is none.
    NoSolution,
    /// It knows neither: the run is over, or the interrupt is set.
    Interrupted,
}

/// A search for one solution that keeps what it has learned from one run to the next.
///
/// The engine calls [`solve`](Self::solve) until a run has an answer, with the failure limits of
/// [`restarts`](Self::restarts). See [`Space::solver`](crate::Space::solver).
pub trait IncrementalSolver {
    /// The schedule of its runs.
    fn restarts(&self) -> Restarts;

    /// Looks for a solution in `assumptions`, for a run of about `failure_limit` dead ends.
    fn solve(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict;

    /// After [`Verdict::Solution`], each variable's position in it.
    fn read_positions(&self) -> Vec<usize>;

    /// After [`Verdict::NoSolution`], variables whose assumptions already leave no solution, if it knows such a core.
    fn read_core(&self) -> Option<Vec<usize>> {
        None
    }

    /// From now on, only solutions with the request's [objective](crate::Request::objective) at `positions` count. A
    /// solver that is made for a request with an objective must implement it.
    fn restrict_objective(&mut self, positions: Range<usize>) {
        let _ = positions;
    }

    /// A position of the objective that no solution that still counts can improve on.
    fn get_objective_bound(&self) -> Option<usize> {
        None
    }
}

/// The solver of a space that has none.
impl IncrementalSolver for std::convert::Infallible {
    fn restarts(&self) -> Restarts {
        match *self {}
    }

    fn solve(&mut self, _: &Cube, _: u64) -> Verdict {
        match *self {}
    }

    fn read_positions(&self) -> Vec<usize> {
        match *self {}
    }
}

/// When a search starts afresh, keeping what it has learned and its best solution. It stays complete.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Restarts {
    /// Never.
    Never,
    /// After this many failures, times 1, 1, 2, 1, 1, 2, 4 and so on.
    Luby(u64),
    /// After this many failures, and then each time after that factor more, which is at least 1.01.
    Geometric(u64, f64),
}

impl Restarts {
    /// The number of failures that each run may have.
    pub(crate) fn list_failure_limits(self) -> impl Iterator<Item = u64> {
        // Plain products round alike on every platform, which `powi` does not promise.
        let mut growth = 1.0;
        (1_u64..).map(move |mut run| match self {
            Self::Never => u64::MAX,
            Self::Luby(scale) => {
                while !(run + 1).is_power_of_two() {
                    run -= (1 << run.ilog2()) - 1;
                }
                scale.max(1).saturating_mul(run.div_ceil(2))
            }
            Self::Geometric(scale, factor) => {
                let limit = scale.max(1) as f64 * growth;
                growth *= factor.max(1.01);
                limit as u64
            }
        })
    }
}
