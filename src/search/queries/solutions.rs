use std::iter::FusedIterator;
use std::sync::Arc;

use crate::problem::{Cursor, Goal, Solution};
use crate::search::Stopped;
use crate::search::depth_first::subproblem::Subproblem;
use crate::search::depth_first::{DepthFirstSearch, SolutionBatch};
use crate::search::limits::control::Control;
use crate::search::solver::StatisticsCell;

/// The solutions of a problem, found as they are asked for.
pub(crate) struct Solutions<'s, C: Cursor> {
    search: DepthFirstSearch<C>,
    variables: usize,
    /// Solutions that are found and not yet given out, and their values.
    held: u128,
    values: std::vec::IntoIter<C::Value>,
    given: u128,
    /// No more solutions will be found.
    ended: bool,
    record: &'s StatisticsCell,
}

impl<'s, C: Cursor> Solutions<'s, C> {
    pub fn new(
        cursor: C,
        root: Subproblem,
        variables: usize,
        control: Arc<Control>,
        record: &'s StatisticsCell,
    ) -> Self {
        // `Goal::First` makes the search pause at each solution, so that it never runs far ahead of the caller.
        let mut search = DepthFirstSearch::new(cursor, Goal::First, control);
        search.start(root);
        Self { search, variables, held: 0, values: Vec::new().into_iter(), given: 0, ended: false, record }
    }

    /// There is no solution.
    pub fn end(&mut self) {
        self.ended = true;
    }

    /// Gives `solution` before those of the cursor.
    pub fn begin_with(&mut self, solution: Solution<C::Value>) {
        (self.held, self.values) = (1, solution.into_iter());
    }

    fn create_stop_error(&mut self) -> Stopped {
        (self.held, self.ended) = (0, true);
        self.record.set(self.search.meter.control.statistics());
        self.search.meter.control.create_stop_error(self.given)
    }
}

impl<C: Cursor> Iterator for Solutions<'_, C> {
    type Item = Result<Solution<C::Value>, Stopped>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.held == 0 {
            if self.ended {
                return None;
            } else if self.search.meter.control.is_halted() {
                return Some(Err(self.create_stop_error()));
            }
            let mut batch = SolutionBatch::default();
            self.ended = self.search.advance(&mut batch);
            (self.held, self.values) = (batch.count, batch.values.into_iter());
            self.record.set(self.search.meter.control.statistics());
        }
        if self.search.meter.control.is_interrupted() {
            return Some(Err(self.create_stop_error()));
        }
        (self.held, self.given) = (self.held - 1, self.given + 1);
        Some(Ok(Solution::new(self.values.by_ref().take(self.variables).collect())))
    }
}

impl<C: Cursor> FusedIterator for Solutions<'_, C> {}
