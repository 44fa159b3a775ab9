//! [`Lookahead`], and its cursor.

mod cursor;
mod selection;

use std::sync::Arc;

use super::domains::Domains;
use crate::problem::{Cursor, Interrupt, InterruptibleCheck, Mismatch, Problem, Request, Space, Verifier};
pub(super) use cursor::LookaheadCursor;

/// Forward checking, fewest values first.
///
/// **The check must work whichever variables are set.** It may reject a value only if no solution has that value
/// together with those in `assigned`. A check that relies on index order would lose solutions here. The
/// [comparison](Space::verify) before each question finds most such checks, and
/// [`check::agree`](crate::check::agree) tests for them.
///
/// After each assignment, the check is asked again about the open values of each variable whose check has read the
/// assigned one. All domains are held in memory.
///
/// ```
/// # use backtrail::{Assignment, Problem, Solver, Space, spaces::Lookahead};
/// /// Different digits that add up to 20.
/// struct Sum(usize);
///
/// impl Problem for Sum {
///     type Value = u32;
///     fn variables(&self) -> usize { self.0 }
///     fn domain(&self, _: usize) -> impl IntoIterator<Item = u32> { 1..=9 }
///     fn consistent(&self, digits: &Assignment<u32>, _: usize, &digit: &u32) -> bool {
///         let sum = digit + digits.iter().map(|(_, d)| d).sum::<u32>();
///         let last = digits.len() + 1 == self.0;
///         digits.iter().all(|(_, &d)| d != digit) && if last { sum == 20 } else { sum < 20 }
///     }
///
///     fn space(&self) -> impl Space<Value = u32> { Lookahead::new(self) }
/// }
///
/// backtrail::check::agree(&Sum(3))?;
/// assert_eq!(Solver::new(Sum(5)).count()?, 6 * 120);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Lookahead<'p, P: Problem + ?Sized> {
    pub(super) problem: &'p P,
    pub(super) domains: Arc<Domains<P::Value>>,
}

impl<'p, P: Problem + ?Sized> Lookahead<'p, P> {
    /// The space of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self::with_domains(problem, Arc::new(Domains::from_problem(problem, usize::MAX)))
    }

    pub(super) fn with_domains(problem: &'p P, domains: Arc<Domains<P::Value>>) -> Self {
        Self { problem, domains }
    }

    pub(super) fn create_cursor(&self, interrupt: Interrupt) -> LookaheadCursor<'p, P> {
        LookaheadCursor::new(InterruptibleCheck { problem: self.problem, interrupt }, self.domains.clone())
    }
}

impl<P: Problem + ?Sized> Clone for Lookahead<'_, P> {
    fn clone(&self) -> Self {
        Self { problem: self.problem, domains: self.domains.clone() }
    }
}

impl<P: Problem + ?Sized> Space for Lookahead<'_, P> {
    type Value = P::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = P::Value> {
        self.create_cursor(request.interrupt)
    }

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        verifier.compare_orders(self.problem)
    }
}
