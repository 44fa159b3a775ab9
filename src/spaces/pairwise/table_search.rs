//! Exact-cover search of the pair table, with a recheck of each cover.

use std::ops::Range;

use super::table::Tabulator;
use crate::problem::{Assignment, Budget, Choice, Cube, Cursor, Node, Problem, Simd};
use crate::spaces::matrix::CoverSearch;

/// Enumerates the covers of the pair table. The table omits constraints on three or more variables, so a cover is a
/// solution only if the check also accepts it in index order.
pub(super) struct TableSearchCursor<'p, P: Problem + ?Sized> {
    pub tabulator: Tabulator<'p, P>,
    search: CoverSearch,
    /// The position of each variable in the current cover.
    positions: Vec<usize>,
    recheck: Recheck<P::Value>,
}

struct Recheck<V> {
    /// The values of the cover last accepted.
    solution: Assignment<V>,
    rejected_count: u32,
}

impl<V: Clone> Recheck<V> {
    fn accepts<P: Problem<Value = V> + ?Sized>(&mut self, tabulator: &Tabulator<P>, positions: &[usize]) -> bool {
        let values = tabulator.domains.decode(positions.iter().copied());
        let is_solution = tabulator.check.accepts_all(values, &mut self.solution);
        self.rejected_count = self.rejected_count.saturating_add(u32::from(!is_solution));
        is_solution
    }
}

impl<'p, P: Problem + ?Sized> TableSearchCursor<'p, P> {
    pub fn new(tabulator: Tabulator<'p, P>, simd: Simd) -> Self {
        let variable_count = tabulator.domains.variables();
        Self {
            search: CoverSearch::new(tabulator.table.matrix.clone(), simd, true),
            tabulator,
            positions: vec![0; variable_count],
            recheck: Recheck { solution: Assignment::new(variable_count), rejected_count: 0 },
        }
    }

    /// The number of covers that the recheck has rejected, in all cubes so far.
    #[inline]
    pub fn rejected_count(&self) -> u32 {
        self.recheck.rejected_count
    }
}

impl<P: Problem + ?Sized> Cursor for TableSearchCursor<'_, P> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        self.search.start(cube, Some(&self.tabulator));
    }

    #[inline]
    fn pick(&mut self) -> Node {
        let node = self.search.select_node();
        if node == Node::Solution {
            self.search.write_positions(&mut self.positions);
            if !self.recheck.accepts(&self.tabulator, &self.positions) {
                return Node::DeadEnd;
            }
        }
        node
    }

    #[inline]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        Some(choice.positions.start..self.search.take(choice.positions.clone(), Some(&self.tabulator))? + 1)
    }

    #[inline]
    fn undo(&mut self) {
        self.search.undo();
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        values.extend(self.recheck.solution.iter().map(|(_, value)| value.clone()));
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.search.append_covered_items(self.positions.len(), decided);
    }

    #[inline]
    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        self.search.count(Some(&self.tabulator), budget)?;
        self.search.write_positions(&mut self.positions);
        let mut solution_count = 0;
        for options in self.search.iter_covers() {
            self.tabulator.table.matrix.write_positions(options, &mut self.positions);
            solution_count += u128::from(self.recheck.accepts(&self.tabulator, &self.positions));
            budget.spend(self.positions.len())?;
        }
        Some(solution_count)
    }
}
