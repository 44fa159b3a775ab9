//! [`Learning`]: a problem's check as one propagator of the learning engine.
//!
//! `propagator` calls the check, with `exclusions` for rules on two variables and `reasons` for all others. `engine`
//! sets up the search around it. `solver` lets that take turns with forward checking, `cursor` asks it where forward
//! checking makes no progress, and `conflict` asks it which variables conflict.

mod conflict;
mod cursor;
mod engine;
mod exclusions;
mod propagator;
mod reasons;
mod solver;

use super::Lookahead;
use crate::problem::{Cursor, IncrementalSolver, Mismatch, Problem, Request, Space, Verifier};
use cursor::LearningCursor;
use solver::LearningSolver;

/// Clause learning, from the variables that the check reads. Use it when the default space is too slow.
///
/// **The check must work whichever variables are set**, as for [`Lookahead`]. It is fastest if the check reads only
/// the variables that matter, with [`get`](crate::Assignment::get).
///
/// A rejected value is explained by calling the check again with fewer variables set, and each dead end then gives a
/// clause that prunes the rest of the search. Where those clauses turn out weak, forward checking gets most of the time
/// instead. Counts, lists and optimisations use forward checking, and learn only to get out of a part of the tree that
/// has no solution. All domains are held in memory.
///
/// ```
/// # use backtrail::{Assignment, Problem, Solver, Space, spaces::Learning};
/// /// Two colours for the seats of a round table, where neighbours differ.
/// struct Table(usize);
///
/// impl Problem for Table {
///     type Value = bool;
///     fn variables(&self) -> usize { self.0 }
///     fn domain(&self, _seat: usize) -> impl IntoIterator<Item = bool> { [false, true] }
///     fn consistent(&self, seats: &Assignment<bool>, seat: usize, colour: &bool) -> bool {
///         [seat + 1, seat + self.0 - 1].iter().all(|other| seats.get(other % self.0) != Some(colour))
///     }
///
///     fn space(&self) -> impl Space<Value = bool> { Learning::new(self) }
/// }
///
/// assert_eq!(Solver::new(Table(1000)).count()?, 2);
/// assert_eq!(Solver::new(Table(1001)).first()?, None);
/// # Ok::<(), backtrail::Stopped>(())
/// ```
pub struct Learning<'p, P: Problem + ?Sized>(Lookahead<'p, P>);

impl<'p, P: Problem + ?Sized> Learning<'p, P> {
    /// The space of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(Lookahead::new(problem))
    }
}

impl<P: Problem + ?Sized> Clone for Learning<'_, P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<P: Problem + ?Sized> Space for Learning<'_, P> {
    type Value = P::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = P::Value> {
        LearningCursor::new(self.0, request)
    }

    fn solver(self, request: Request) -> Option<impl IncrementalSolver> {
        request.objective.is_none().then(|| LearningSolver::new(self.0, request))
    }

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        self.0.verify(verifier)
    }
}
