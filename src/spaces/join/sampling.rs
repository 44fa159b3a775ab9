//! The cursor of a sample, in which every solution is a leaf.
//!
//! It follows the tree over patterns, without symmetry, and counts the tasks and their ranges of keys in bulk. Below a
//! single pattern, it branches on rows.

use std::ops::Range;
use std::sync::Arc;

use super::cost::predict_search_effort;
use super::counter::{Counter, SharedState};
use super::node::PatternNode;
use super::parts::Parts;
use super::plan::Plan;
use crate::problem::{Budget, Choice, Cube, Cursor, Node, Request};

/// Up to this effort the inner space samples, since it takes far less time for each solution that it descends to.
const MAX_SEARCH_EFFORT: f64 = 5e8;

pub(super) struct SampleCursor<C> {
    inner: C,
    shared: Arc<SharedState>,
    counter: Counter,
    /// It is empty in the tree of `inner`.
    path: Vec<SampleNode>,
}

enum SampleNode {
    Patterns(PatternNode),
    /// The squares that are left of one pattern, and its node unless some have been chosen.
    Squares(Parts, Option<PatternNode>),
    DeadEnd,
}

impl SampleNode {
    fn from_patterns(node: Option<PatternNode>) -> Self {
        let Some(node) = node else { return Self::DeadEnd };
        match node.restrict_to_pattern() {
            Some(parts) => Self::from_squares(parts, Some(node)),
            None => Self::Patterns(node),
        }
    }

    fn from_squares(mut parts: Parts, node: Option<PatternNode>) -> Self {
        parts.remove_forced_squares();
        if parts.has_empty_row() { Self::DeadEnd } else { Self::Squares(parts, node) }
    }
}

impl<C: Cursor> SampleCursor<C> {
    pub fn new(inner: C, shared: Arc<SharedState>, request: &Request) -> Self {
        Self { inner, counter: Counter::with_private_caches(&shared, request), shared, path: Vec::new() }
    }
}

/// Moves `cursor` to the solution that has the one allowed square of each row, so that it can give the values.
fn move_to_solution(cursor: &mut impl Cursor, parts: &Parts) -> Node {
    let columns = parts.allowed[..parts.size].iter().map(|columns| columns.trailing_zeros() as usize);
    cursor.start(&columns.map(|column| column..column + 1).enumerate().collect());
    loop {
        match cursor.pick() {
            Node::Branch(choice) if cursor.take(&choice).is_some() => {}
            Node::Branch(_) => return Node::DeadEnd,
            leaf => return leaf,
        }
    }
}

impl<C: Cursor> Cursor for SampleCursor<C> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.path.clear();
        let parts = self.shared.parts.reduce_to(cube).filter(|parts| predict_search_effort(parts) > MAX_SEARCH_EFFORT);
        // A sample runs on one thread, so its tree does not depend on the solver's threads.
        match parts.map(|parts| PatternNode::new(Arc::new(Plan::new(parts, 1)), &Cube::new())) {
            Some(root) => self.path.push(SampleNode::from_patterns(root)),
            None => self.inner.start(cube),
        }
    }

    fn pick(&mut self) -> Node {
        match self.path.last() {
            None => self.inner.pick(),
            Some(SampleNode::DeadEnd) => Node::DeadEnd,
            Some(SampleNode::Patterns(node)) => node.select_choice().map_or(Node::DeadEnd, Node::Branch),
            Some(SampleNode::Squares(parts, _)) => match parts.find_most_constrained_row() {
                Some(row) => Node::Branch(Choice { variable: row, positions: 0..parts.size }),
                None => move_to_solution(&mut self.inner, parts),
            },
        }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let (taken, child) = match self.path.last() {
            None => return self.inner.take(choice),
            Some(SampleNode::DeadEnd) => return None,
            Some(SampleNode::Patterns(node)) => {
                let (taken, child) = node.create_child(choice);
                (taken, SampleNode::from_patterns(child))
            }
            Some(SampleNode::Squares(parts, _)) => {
                let column =
                    choice.positions.clone().find(|column| parts.allowed[choice.variable] >> column & 1 == 1)?;
                let mut parts = parts.clone();
                parts.allowed[choice.variable] = 1 << column;
                (choice.positions.start..column + 1, SampleNode::from_squares(parts, None))
            }
        };
        self.path.push(child);
        Some(taken)
    }

    fn undo(&mut self) {
        if self.path.pop().is_none() {
            self.inner.undo();
        }
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        match self.path.last() {
            Some(SampleNode::Squares(parts, _)) if parts.find_most_constrained_row().is_none() => {
                self.inner.decided(decided)
            }
            Some(_) => {}
            None => self.inner.decided(decided),
        }
    }

    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        match self.path.last() {
            None => self.inner.count(budget),
            // A count of several tasks would be made again for each half of them that holds a sample.
            Some(SampleNode::Patterns(node) | SampleNode::Squares(_, Some(node))) if node.is_single_task() => {
                node.count(&mut self.counter, budget)
            }
            Some(_) => None,
        }
    }
}
