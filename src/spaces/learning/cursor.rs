//! Forward checking that, after a long time without a solution, asks the learning engine how much of its path is dead.
//!
//! That prunes only subtrees without a solution, so the solutions and their order are those of `Lookahead`.

use std::ops::Range;

use super::engine::{compute_effort_ratio, create_portfolio, list_atoms};
use crate::cp::learning::Portfolio;
use crate::problem::{Choice, Cube, Cursor, Node, Problem, Request, Verdict};
use crate::spaces::Lookahead;
use crate::spaces::lookahead::LookaheadCursor;

/// The least effort between two questions, beside that of one pass over all values.
const MIN_INTERVAL: u64 = 1 << 16;

/// The engine restarts after this many conflicts, and this many more each time.
const CONFLICT_LIMIT_STEP: u64 = 50;

pub(super) struct LearningCursor<'p, P: Problem + ?Sized> {
    inner: LookaheadCursor<'p, P>,
    space: Lookahead<'p, P>,
    request: Request,
    cube: Cube,
    oracle: Option<Portfolio<'p>>,
    /// The nodes of the path from this depth on have no solution below them.
    dead_depth: usize,
    /// The effort at the last solution or question, and how much more it takes to ask.
    last_progress: u64,
    interval: u64,
    min_interval: u64,
    /// Whether the last question pruned the path, and whether the next dead end should ask at once. Other threads split
    /// a dead subtree faster than an interval passes, so each new subproblem is suspected of being part of it.
    has_pruned: bool,
    is_suspect: bool,
}

impl<'p, P: Problem + ?Sized> LearningCursor<'p, P> {
    pub fn new(space: Lookahead<'p, P>, request: Request) -> Self {
        let inner = space.create_cursor(request.interrupt.clone());
        let (cube, oracle, last_progress, interval, min_interval) = Default::default();
        let (dead_depth, has_pruned, is_suspect) = (usize::MAX, false, false);
        Self {
            inner,
            space,
            request,
            cube,
            oracle,
            dead_depth,
            last_progress,
            interval,
            min_interval,
            has_pruned,
            is_suspect,
        }
    }

    /// Lowers `dead_depth` for as long as the engine refutes the path to it, within its share of the effort.
    #[cold]
    fn consult_oracle(&mut self) {
        let oracle = self.oracle.get_or_insert_with(|| create_portfolio(&self.space, &self.request, false));
        let to_atoms = |(variable, positions)| list_atoms(variable, positions, self.space.domains.size(variable));
        let (mut atoms, mut path) = (Vec::from_iter(self.cube.iter().flat_map(to_atoms)), Vec::new());
        let (cube_length, ratio) = (atoms.len(), compute_effort_ratio(oracle, self.space.domains.variables()));
        self.inner.decided(&mut path);
        atoms.extend(path.iter().flat_map(|&(variable, position)| to_atoms((variable, position..position + 1))));

        let effort_limit = oracle.effort() + (self.interval as f64 * ratio) as u64;
        let (mut dead_depth, mut conflict_limit, mut is_settled) = (path.len(), 0, false);
        while !is_settled && dead_depth > 0 && oracle.effort() < effort_limit && !self.request.interrupt.is_flagged() {
            conflict_limit += CONFLICT_LIMIT_STEP;
            match oracle.run(&atoms[..cube_length + dead_depth - 1], conflict_limit, effort_limit) {
                Verdict::NoSolution => {
                    dead_depth = oracle.core().iter().max().map_or(0, |index| (index + 1).saturating_sub(cube_length));
                    conflict_limit = 0;
                }
                verdict => is_settled = verdict == Verdict::Solution,
            }
        }
        (self.has_pruned, self.is_suspect) = (dead_depth < path.len(), false);
        let is_success = (is_settled || dead_depth == 0) && self.has_pruned;
        self.interval =
            if is_success { self.interval / 2 } else { self.interval.saturating_mul(2) }.max(self.min_interval);
        (self.dead_depth, self.last_progress) = (dead_depth, self.inner.effort);
    }
}

impl<P: Problem + ?Sized> Cursor for LearningCursor<'_, P> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        let effort_before = self.inner.effort;
        self.inner.start(cube);
        self.min_interval = MIN_INTERVAL + self.inner.effort - effort_before;
        self.interval = if self.request.needs_whole_tree() { u64::MAX } else { self.interval.max(self.min_interval) };
        (self.cube, self.dead_depth, self.last_progress) = (cube.clone(), usize::MAX, self.inner.effort);
        self.is_suspect = self.has_pruned;
    }

    fn pick(&mut self) -> Node {
        let node = self.inner.pick();
        match node {
            Node::Solution => (self.last_progress, self.is_suspect) = (self.inner.effort, false),
            Node::DeadEnd if self.is_suspect || self.inner.effort - self.last_progress > self.interval => {
                self.consult_oracle()
            }
            _ => {}
        }
        node
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        if self.inner.depth() >= self.dead_depth { None } else { self.inner.take(choice) }
    }

    fn undo(&mut self) {
        self.inner.undo();
        if self.inner.depth() < self.dead_depth {
            self.dead_depth = usize::MAX;
        }
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }
}
