//! The check, tabulated on pairs of values.

use std::sync::{Arc, OnceLock};

use crate::problem::{Assignment, InterruptibleCheck, Problem};
use crate::spaces::domains::Domains;
use crate::spaces::matrix::{Effect, EffectTable, Matrix};

/// The table that all cursors of a space share.
pub(super) struct PairTable {
    /// An item for each variable, and an option for each value that the check accepts in an empty assignment.
    pub matrix: Arc<Matrix>,
    /// For each option, the options that it excludes. A row is computed on first use.
    rows: Vec<OnceLock<Effect>>,
}

impl PairTable {
    /// `None` if `check` was interrupted, since the matrix may then lack options.
    pub fn new<P: Problem + ?Sized>(check: &InterruptibleCheck<P>, domains: &Domains<P::Value>) -> Option<Self> {
        let (mut matrix, empty_assignment) =
            (Matrix::new(domains.variables()), Assignment::in_any_order(domains.variables()));
        for variable in 0..domains.variables() {
            for position in 0..domains.size(variable) {
                if check.accepts(&empty_assignment, variable, domains.value(variable, position)) {
                    matrix.add_value(variable, position, []);
                }
            }
        }
        let rows = (0..matrix.option_count()).map(|_| OnceLock::new()).collect();
        (!check.interrupt.is_flagged()).then(|| Self { matrix: Arc::new(matrix), rows })
    }
}

/// One cursor's access to a [`PairTable`]. It computes missing rows with that cursor's check.
pub(super) struct Tabulator<'p, P: Problem + ?Sized> {
    pub check: InterruptibleCheck<'p, P>,
    pub domains: Arc<Domains<P::Value>>,
    pub table: Arc<PairTable>,
    /// Replaces a row whose computation was interrupted, which must not enter the shared table.
    interrupted_row: OnceLock<Effect>,
}

impl<'p, P: Problem + ?Sized> Tabulator<'p, P> {
    pub fn new(check: InterruptibleCheck<'p, P>, domains: Arc<Domains<P::Value>>, table: Arc<PairTable>) -> Self {
        Self { check, domains, table, interrupted_row: OnceLock::new() }
    }

    #[cold]
    fn compute_row(&self, option: usize) -> &Effect {
        let (domains, matrix) = (&*self.domains, &*self.table.matrix);
        let mut assigned = Assignment::in_any_order(domains.variables());
        let get_value = |option| {
            let (variable, position) = matrix.first_position(option);
            (variable, domains.value(variable, position))
        };
        let excludes = |other| self.check.rejects_pair(get_value(option), get_value(other), &mut assigned);
        let row = Effect::new(matrix, option, excludes);
        if self.check.interrupt.is_flagged() {
            return self.interrupted_row.get_or_init(|| Effect::new(matrix, option, |_| true));
        }
        self.table.rows[option].get_or_init(|| row)
    }
}

impl<P: Problem + ?Sized> EffectTable for Tabulator<'_, P> {
    fn get_effect(&self, option: usize) -> &Effect {
        self.table.rows[option].get().unwrap_or_else(|| self.compute_row(option))
    }
}
