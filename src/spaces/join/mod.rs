//! Counting by joins of tables, on CPUs and GPUs. See [`Join`].

mod blocks;
mod cache;
mod clusters;
mod cost;
mod counter;
mod cpu;
mod cursor;
#[cfg(feature = "gpu")]
mod gpu;
mod layout;
mod node;
mod parts;
mod patterns;
mod placements;
mod plan;
mod probes;
mod sampling;
mod supports;
mod symmetry;
mod verification;

use std::sync::Arc;

pub use parts::{Parts, PartsError};
pub use symmetry::Symmetry;

use crate::problem::{
    Choice, Cube, Cursor, Either, Goal, IncrementalSolver, Mismatch, Problem, Request, Space, Verifier,
};
use counter::SharedState;
use cursor::CountCursor;
use sampling::SampleCursor;

/// A space that counts by joining tables of placements, and never visits a solution. For all other questions it is the
/// space that it wraps.
///
/// It suits a problem that [`Parts`] can describe: a permutation of up to 32 positions, whose squares have two colours
/// that do not conflict. Once it is fixed which rows and which columns have a black square, the colours are
/// independent and their counts multiply. Each colour has two parts, and each part gives a table of placements, with a
/// set of columns as its key and the claims of its squares. The count of a colour is the number of pairs of
/// placements that have the right keys and no claim in common.
///
/// The parts are compared with the problem's check only on a few solutions, which is no proof: test them with
/// [`check::agree`](crate::check::agree). The tables of one count take at most 2 GB.
///
/// ```
/// use backtrail::spaces::join::{Join, Parts};
/// use backtrail::{Assignment, InOrder, Problem, Solver, Space};
///
/// /// Permutations in which `row + column` differs from row to row.
/// struct DistinctSums(usize);
///
/// impl Problem for DistinctSums {
///     type Value = usize;
///     fn variables(&self) -> usize { self.0 }
///     fn domain(&self, _row: usize) -> impl IntoIterator<Item = usize> { 0..self.0 }
///     fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
///         placed.iter().all(|(r, &c)| c != column && r + c != row + column)
///     }
///
///     fn space(&self) -> impl Space<Value = usize> {
///         // Black squares have the even sums, and white squares the odd ones.
///         let is_odd = |line| line % 2 == 1;
///         let parts = Parts::new(self.0, is_odd, is_odd, |row, column| Some(1 << ((row + column) / 2)));
///         Join::new(InOrder::new(self), parts.ok())
///     }
/// }
///
/// backtrail::check::agree(&DistinctSums(7))?;
/// assert_eq!(Solver::new(DistinctSums(12)).count()?, 4_698_655);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Join<S> {
    inner: S,
    shared: Option<Arc<SharedState>>,
}

impl<S: Space> Join<S> {
    /// Counts by `parts`, and searches by `inner`. Both must have the solutions of the problem. With `None` for
    /// `parts`, it also counts by `inner`.
    pub fn new(inner: S, parts: impl Into<Option<Parts>>) -> Self {
        Self { inner, shared: parts.into().map(|parts| Arc::new(SharedState::new(parts))) }
    }
}

impl<S: Space> Space for Join<S> {
    type Value = S::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = S::Value> {
        let inner = self.inner.cursor(request.clone());
        match (self.shared, request.goal) {
            (Some(shared), Goal::Count) => Either::Right(Either::Left(CountCursor::new(inner, shared, request))),
            (Some(shared), Goal::Sample) => Either::Right(Either::Right(SampleCursor::new(inner, shared, &request))),
            _ => Either::Left(inner),
        }
    }

    fn solver(self, request: Request) -> Option<impl IncrementalSolver> {
        self.inner.solver(request)
    }

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        let Some(shared) = &self.shared else { return self.inner.verify(verifier) };
        let verifier = verifier.divide_time(3);
        self.inner.verify(&verifier)?;
        verification::verify_parts(&shared.parts, &verifier)
    }

    fn learns(&self) -> bool {
        self.inner.learns()
    }

    fn restate(&self, choice: &Choice) -> Option<Vec<Choice>> {
        if Cube::PATTERN_VARIABLES.contains(&choice.variable) { None } else { self.inner.restate(choice) }
    }

    fn is_join(&self) -> bool {
        self.shared.is_some()
    }
}
