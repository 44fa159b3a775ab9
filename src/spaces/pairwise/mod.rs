//! [`Pairwise`] combines three algorithms:
//!
//! - [`table_search`] searches the pair [`table`] as exact cover, and rechecks each cover.
//! - [`node_check`] wraps that search, and calls the check at every node once many covers were rejected.
//! - [`Lookahead`] replaces both if there is no table.

mod node_check;
mod table;
mod table_search;

use std::sync::{Arc, OnceLock};

use super::Lookahead;
use super::domains::Domains;
use crate::problem::{Cursor, Either, InterruptibleCheck, Mismatch, Problem, Request, Space, Verifier};
use node_check::NodeCheckCursor;
use table::{PairTable, Tabulator};
use table_search::TableSearchCursor;

/// With more values than this in all domains together, the table could exceed 128 MB.
const MAX_VALUES: usize = 1 << 15;

/// Tabulates the check on pairs of values, so that a choice is one AND over a bit matrix.
///
/// **The check must work whichever variables are set**, as for [`Lookahead`]; one that relies on index order can lose
/// solutions, so test it with [`check::agree`](crate::check::agree). Each solution is checked again in index order,
/// so a rule over three or more variables lets no wrong one through. Such a rule is not in the table: if it rejects
/// many assignments, the check is called at every node, and [`Lookahead`] may well be faster.
///
/// It branches on the variable with the fewest values for its number of failures. A row of the table is filled when
/// its value is first tried. A problem with more than 32,768 values in all is searched by `Lookahead` instead.
///
/// ```
/// # use backtrail::{Assignment, Problem, Solver, Space, spaces::Pairwise};
/// struct Queens(usize);
///
/// impl Problem for Queens {
///     type Value = usize;
///     fn variables(&self) -> usize { self.0 }
///     fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> { 0..self.0 }
///     fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
///         placed.iter().all(|(r, &c)| c != column && r.abs_diff(row) != c.abs_diff(column))
///     }
///
///     fn space(&self) -> impl Space<Value = usize> { Pairwise::new(self) }
/// }
///
/// backtrail::check::agree(&Queens(6))?;
/// assert!(Solver::new(Queens(60)).first()?.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pairwise<'p, P: Problem + ?Sized> {
    problem: &'p P,
    domains: Arc<Domains<P::Value>>,
    /// Built by the first cursor, since calls of the check must obey its limits.
    table: Arc<OnceLock<Arc<PairTable>>>,
}

impl<'p, P: Problem + ?Sized> Pairwise<'p, P> {
    /// The space of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self { problem, domains: Arc::new(Domains::from_problem(problem, usize::MAX)), table: Arc::default() }
    }

    fn fits_table(&self) -> bool {
        self.domains.values.len().max(self.domains.variables()) <= MAX_VALUES
    }

    /// `None` if the problem is too large, or the search was interrupted before the table was built.
    fn get_or_build_table(&self, check: &InterruptibleCheck<P>) -> Option<Arc<PairTable>> {
        if self.table.get().is_none()
            && self.fits_table()
            && let Some(table) = PairTable::new(check, &self.domains)
        {
            self.table.get_or_init(|| Arc::new(table));
        }
        self.table.get().cloned()
    }
}

impl<P: Problem + ?Sized> Clone for Pairwise<'_, P> {
    fn clone(&self) -> Self {
        Self { problem: self.problem, domains: self.domains.clone(), table: self.table.clone() }
    }
}

impl<P: Problem + ?Sized> Space for Pairwise<'_, P> {
    type Value = P::Value;

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        verifier.compare_orders(self.problem)
    }

    fn cursor(self, request: Request) -> impl Cursor<Value = P::Value> {
        let check = InterruptibleCheck { problem: self.problem, interrupt: request.interrupt.clone() };
        let Some(table) = self.get_or_build_table(&check) else {
            return Either::Left(Lookahead::with_domains(self.problem, self.domains).cursor(request));
        };
        let table_search = TableSearchCursor::new(Tabulator::new(check, self.domains, table), request.simd);
        Either::Right(NodeCheckCursor::new(table_search))
    }

    fn learns(&self) -> bool {
        self.fits_table()
    }
}
