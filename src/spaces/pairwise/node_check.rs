//! The check at every node, for problems whose pair table allows many non-solutions.

use std::ops::Range;

use super::table::Tabulator;
use super::table_search::TableSearchCursor;
use crate::problem::{Assignment, Budget, Choice, Cube, Cursor, Node, Problem};
use crate::spaces::partial::PartialAssignment;

/// Once the recheck has rejected this many covers, the check is called at every node.
const MAX_REJECTED_COVERS: u32 = 256;

/// Passes every call to `inner` until that has rejected [`MAX_REJECTED_COVERS`] covers. From then on it also prunes
/// each node whose partial assignment the check rejects.
pub(super) struct NodeCheckCursor<'p, P: Problem + ?Sized> {
    inner: TableSearchCursor<'p, P>,
    partial: PartialAssignment<P::Value>,
}

impl<'p, P: Problem + ?Sized> NodeCheckCursor<'p, P> {
    pub fn new(inner: TableSearchCursor<'p, P>) -> Self {
        Self { partial: PartialAssignment::new(inner.tabulator.domains.variables()), inner }
    }

    #[inline]
    fn is_enabled(&self) -> bool {
        self.inner.rejected_count() >= MAX_REJECTED_COVERS
    }

    /// Whether the check accepts the variables that are decided at this node.
    fn is_node_consistent(&mut self) -> bool {
        let Tabulator { check, domains, .. } = &self.inner.tabulator;
        let get_consistent_value = |assigned: &Assignment<_>, variable, position| {
            Some(domains.value(variable, position)).filter(|value| check.accepts(assigned, variable, value)).cloned()
        };
        self.partial.update(|decided| self.inner.decided(decided), get_consistent_value).is_some()
    }
}

impl<P: Problem + ?Sized> Cursor for NodeCheckCursor<'_, P> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        self.inner.start(cube);
    }

    #[inline]
    fn pick(&mut self) -> Node {
        if self.is_enabled() && !self.is_node_consistent() { Node::DeadEnd } else { self.inner.pick() }
    }

    #[inline]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.inner.take(choice)
    }

    #[inline]
    fn undo(&mut self) {
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }

    #[inline]
    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        // A bulk count would skip the nodes that are to be checked.
        if self.is_enabled() { None } else { self.inner.count(budget) }
    }
}
