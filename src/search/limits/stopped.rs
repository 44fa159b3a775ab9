use std::fmt;
use std::ops::Add;
use std::time::Duration;

use crate::problem::Mismatch;

/// A search ended before it had the complete answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the search stopped before the end: {reason}")]
#[non_exhaustive]
pub struct Stopped {
    /// What stopped it.
    pub reason: Reason,
    /// The work done until then.
    pub statistics: Statistics,
    /// The solutions counted or handed over until then: a lower bound on their number.
    pub count: u128,
    /// In an optimisation, the best solution found until then.
    pub best: Option<Box<Unproved>>,
}

/// The best solution that a stopped search had found. It is not proved to be the best there is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unproved {
    /// Each variable's position in its domain. [`Solver::decode`](crate::Solver::decode) gives the values.
    pub positions: Vec<usize>,
    /// Its objective value.
    pub value: i64,
    /// A value that no solution can improve on, if the search has proved one.
    pub bound: Option<i64>,
}

impl Stopped {
    pub(crate) fn new(reason: Reason, statistics: Statistics, count: u128) -> Self {
        Self { reason, statistics, count, best: None }
    }

    /// The answers up to and including the first that was stopped.
    pub(crate) fn take_until_stopped<T>(
        mut answers: impl Iterator<Item = Result<T, Self>>,
    ) -> impl Iterator<Item = Result<T, Self>> {
        let mut stopped = false;
        std::iter::from_fn(
            move || if stopped { None } else { answers.next().inspect(|answer| stopped = answer.is_err()) },
        )
    }
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// See [`Solver::time_limit`](crate::Solver::time_limit).
    #[error("the time limit was reached")]
    TimeLimit,
    /// See [`Solver::node_limit`](crate::Solver::node_limit).
    #[error("the node limit was reached")]
    NodeLimit,
    /// See [`Cancel`](crate::Cancel).
    #[error("it was cancelled")]
    Cancelled,
    /// Local search made no headway. There may or may not be a solution.
    #[error("local search gave up")]
    GaveUp,
    /// The count passed `u128::MAX`.
    #[error("the count does not fit in 128 bits")]
    Overflow,
    /// The problem's space contradicts its check. See [`Space::verify`](crate::Space::verify).
    #[error(transparent)]
    Mismatch(Mismatch),
    /// The GPU was lost, or counted wrongly. `Gpu::get_failure` says which.
    #[error("the GPU failed")]
    GpuFailure,
}

/// The work that a search did. Unlike answers, it may depend on the threads and the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Branches taken: one for each value tried, or for each decision of a [`Model`](crate::model::Model). SIMD lanes
    /// take them in batches, also beyond the solution at which a plain search would end. A [`Join`](crate::spaces::Join)
    /// counts one for each choice of black rows and columns.
    pub nodes: u64,
    /// Nodes that were neither a solution nor had a branch.
    pub dead_ends: u64,
    /// Runs after the first, in a search that restarts.
    pub restarts: u64,
    /// The most branches that were open at once, not counting those of work in bulk.
    pub peak_depth: u64,
    /// Wall-clock time.
    pub elapsed: Duration,
}

impl Add for Statistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nodes: self.nodes + other.nodes,
            dead_ends: self.dead_ends + other.dead_ends,
            restarts: self.restarts + other.restarts,
            peak_depth: self.peak_depth.max(other.peak_depth),
            elapsed: self.elapsed + other.elapsed,
        }
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} nodes, {} dead ends, {:.3?}", self.nodes, self.dead_ends, self.elapsed)
    }
}
