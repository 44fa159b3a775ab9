//! The cursor of a count.
//!
//! A count of the whole problem branches on patterns, and uses the symmetries of the parts. A count within a cube
//! follows the tree of the inner space, and joins the parts that are left at a node where that is faster.

use std::ops::Range;
use std::sync::Arc;

use super::cost::predict_search_effort;
use super::counter::{Counter, SharedState};
use super::node::PatternNode;
use super::plan::{Plan, Region};
use crate::problem::{Budget, Choice, Cube, Cursor, Node, Request, SplitRule};

/// A subtree of the inner space that takes less effort than this is not worth planning a join for.
const MIN_SEARCH_EFFORT: f64 = 2e6;

/// A subtree whose join takes more effort than this is divided, so that threads share it and jobs save often.
const MAX_JOIN_EFFORT: f64 = 4e8;

pub(super) struct CountCursor<C> {
    inner: C,
    shared: Arc<SharedState>,
    counter: Counter,
    request: Request,
    /// The path in the tree over patterns, with `None` for a dead end. It is empty in the tree of `inner`.
    pattern_path: Vec<Option<PatternNode>>,
    /// The root of the tree of `inner`, and the branches taken from it.
    cube: Cube,
    inner_path: Vec<(usize, Range<usize>)>,
    /// From this depth of `inner_path` on, a join is known not to pay.
    search_depth: usize,
}

/// How to count a subtree of the inner space.
enum Strategy {
    Search,
    Branch,
    Join { plan: Box<Plan>, pattern_count: u64, effort: f64 },
}

impl<C: Cursor> CountCursor<C> {
    pub fn new(inner: C, shared: Arc<SharedState>, request: Request) -> Self {
        Self {
            inner,
            counter: Counter::new(&shared, &request),
            shared,
            request,
            pattern_path: Vec::new(),
            cube: Cube::new(),
            inner_path: Vec::new(),
            search_depth: usize::MAX,
        }
    }

    fn select_strategy(&mut self) -> Strategy {
        let depth = self.inner_path.len();
        if depth >= self.search_depth {
            return Strategy::Search;
        }
        let strategy = self.plan_join().unwrap_or(Strategy::Search);
        if let Strategy::Search = strategy {
            self.search_depth = depth;
        }
        strategy
    }

    fn plan_join(&self) -> Option<Strategy> {
        let cube: Cube = self.cube.iter().chain(self.inner_path.iter().cloned()).collect();
        let parts = self.shared.parts.reduce_to(&cube)?;
        let search_effort = Some(predict_search_effort(&parts)).filter(|&effort| effort >= MIN_SEARCH_EFFORT)?;
        let plan = Box::new(Plan::new(parts, self.counter.thread_count));
        let region = plan.trim(Region::WHOLE)?;
        match plan.predict_effort(&region) {
            effort if effort >= search_effort => None,
            effort if effort > MAX_JOIN_EFFORT => Some(Strategy::Branch),
            effort => Some(Strategy::Join { pattern_count: plan.count_patterns(&region), plan, effort }),
        }
    }
}

impl<C: Cursor> Cursor for CountCursor<C> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.pattern_path.clear();
        if cube.is_whole() || cube.has_pattern_variables() {
            self.pattern_path.push(PatternNode::new(self.shared.get_plan(self.counter.thread_count), cube));
        } else {
            self.inner.start(cube);
            self.inner_path.clear();
            (self.cube, self.search_depth) = (cube.clone(), usize::MAX);
        }
    }

    fn pick(&mut self) -> Node {
        match self.pattern_path.last() {
            None => self.inner.pick(),
            Some(None) => Node::DeadEnd,
            Some(Some(node)) => node.select_choice().map(Node::Branch).unwrap_or_else(|| {
                assert!(self.counter.interrupt.is_flagged(), "a solution has a weight, so it must be counted in bulk");
                Node::DeadEnd
            }),
        }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let Some(node) = self.pattern_path.last() else {
            return self.inner.take(choice).inspect(|taken| self.inner_path.push((choice.variable, taken.clone())));
        };
        let (taken, child) = node.as_ref()?.create_child(choice);
        self.pattern_path.push(child);
        Some(taken)
    }

    fn undo(&mut self) {
        if self.pattern_path.pop().is_none() {
            self.inner.undo();
            self.inner_path.pop();
            if self.inner_path.len() < self.search_depth {
                self.search_depth = usize::MAX;
            }
        }
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn get_split_rule(&self) -> SplitRule {
        if self.pattern_path.is_empty() { self.inner.get_split_rule() } else { SplitRule::Any }
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        if self.pattern_path.is_empty() {
            self.inner.decided(decided);
        }
    }

    fn get_branch_weight(&self) -> f64 {
        if self.pattern_path.is_empty() { self.inner.get_branch_weight() } else { 1.0 }
    }

    fn predict_effort(&mut self) -> Option<f64> {
        match self.pattern_path.last() {
            Some(node) => Some(node.as_ref().map_or(0.0, PatternNode::predict_effort)),
            None => {
                if let Strategy::Join { effort, .. } = self.select_strategy() {
                    Some(effort)
                } else {
                    None
                }
            }
        }
    }

    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        if let Some(node) = self.pattern_path.last() {
            return node.as_ref()?.count(&mut self.counter, budget);
        }
        match self.select_strategy() {
            Strategy::Search => self.inner.count(budget),
            Strategy::Branch => None,
            Strategy::Join { plan, pattern_count, effort } => {
                let count = Counter::with_private_caches(&self.shared, &self.request).count_whole(&plan, Region::WHOLE);
                count.inspect(|_| budget.charge(pattern_count, effort as u64))
            }
        }
    }
}
