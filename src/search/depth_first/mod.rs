//! The depth-first loop.

pub(crate) mod bulk;
pub(crate) mod subproblem;

use std::ops::Range;
use std::sync::Arc;

use crate::problem::{Budget, Choice, Cursor, Goal, Node, SplitRule};
use crate::search::depth_first::bulk::BulkPolicy;
use crate::search::depth_first::subproblem::{OpenBranches, Remainder, Step, Subproblem};
use crate::search::limits::control::Control;
use crate::search::limits::meter::Meter;

/// A listing search pauses once it holds this many values.
const MAX_BATCH_VALUES: usize = 1 << 15;

/// One split makes at most this many subproblems.
const MAX_SPLIT_WIDTH: usize = 64;

/// What a search found between two pauses.
pub(crate) struct SolutionBatch<V> {
    /// The number of solutions, not yet weighted.
    pub count: u128,
    /// Their values, one solution after another; empty when counting.
    pub values: Vec<V>,
}

impl<V> Default for SolutionBatch<V> {
    fn default() -> Self {
        Self { count: 0, values: Vec::new() }
    }
}

/// A node on the current path.
struct Frame {
    /// The branches not taken yet.
    rest: Choice,
    /// What the cursor was offered for the current branch, and what it took. `taken` is empty before the first.
    offered: Range<usize>,
    taken: Range<usize>,
    /// The thread's effort on arrival, or `None` if some branches are searched elsewhere.
    entry_effort: Option<u64>,
}

impl Frame {
    #[inline]
    fn new(rest: Choice, entry_effort: Option<u64>) -> Self {
        Self { rest, offered: 0..0, taken: 0..0, entry_effort }
    }
}

/// Depth-first search of one subproblem after another, on one thread. It can pause at any node.
pub(crate) struct DepthFirstSearch<C> {
    cursor: C,
    goal: Goal,
    pub meter: Meter,
    policy: BulkPolicy,
    subproblem: Subproblem,
    frames: Vec<Frame>,
    /// The cursor is at a node that has not been visited.
    is_node_pending: bool,
    /// Whether the subproblems that it splits off are cubes, not paths to replay.
    pub splits_into_cubes: bool,
}

impl<C: Cursor> DepthFirstSearch<C> {
    pub fn new(cursor: C, goal: Goal, control: Arc<Control>) -> Self {
        let (meter, policy) = (Meter::new(control), BulkPolicy::new(goal));
        Self {
            cursor,
            goal,
            meter,
            policy,
            subproblem: Subproblem::whole(),
            frames: Vec::new(),
            is_node_pending: false,
            splits_into_cubes: false,
        }
    }

    pub fn cursor(&self) -> &C {
        &self.cursor
    }

    pub fn cursor_mut(&mut self) -> &mut C {
        &mut self.cursor
    }

    /// What is left of the subproblem of a paused search.
    pub fn compute_remainder(&self) -> Remainder {
        let level = |frame: &Frame| {
            (Choice { variable: frame.rest.variable, positions: frame.taken.clone() }, frame.rest.clone())
        };
        Remainder { subproblem: self.subproblem.clone(), levels: self.frames.iter().map(level).collect() }
    }

    pub fn weight(&self) -> u64 {
        self.subproblem.root.weight
    }

    /// Goes to the start of `subproblem`. The path to its open branches is replayed, so its tree is the one that it was
    /// split from.
    pub fn start(&mut self, mut subproblem: Subproblem) {
        self.cursor.start(&subproblem.cube());
        self.frames.clear();
        self.is_node_pending = subproblem.branches.is_none();
        if let Some(OpenBranches { path, depth, rest }) = subproblem.branches.take() {
            for Step { offered, taken } in &path[..depth] {
                self.cursor.pick();
                let replayed = if self.meter.is_interrupted() { None } else { self.cursor.take(offered) };
                if self.meter.is_interrupted() {
                    break;
                }
                assert!(replayed.as_ref() == Some(taken), "a domain, check or space gave two answers to the same call");
                let rest = Choice { variable: offered.variable, positions: 0..0 };
                self.frames.push(Frame {
                    rest,
                    offered: offered.positions.clone(),
                    taken: taken.clone(),
                    entry_effort: None,
                });
            }
            if !self.meter.is_interrupted() {
                self.cursor.pick();
            }
            self.frames.push(Frame::new(rest, None));
        }
        self.subproblem = subproblem;
    }

    /// Searches until it is time to pause, and returns whether the subproblem is finished.
    ///
    /// Invariant: what is left of the subproblem is the cursor's node, if it has just arrived there, and then the
    /// `rest` of each frame, deepest first. A step of the cursor during which the interrupt was set changes neither.
    pub fn advance(&mut self, batch: &mut SolutionBatch<C::Value>) -> bool {
        let max_count = if matches!(self.goal, Goal::First | Goal::CountFew) { 1 } else { u128::MAX };
        let finished = loop {
            if self.meter.is_interrupted() || self.is_node_pending && !self.visit_node(batch) {
                break false;
            }
            self.is_node_pending = self.take_next_branch();
            if !self.is_node_pending {
                break self.frames.is_empty();
            }
            self.meter.add(1, 1, 0);
            self.meter.peak_depth = self.meter.peak_depth.max(self.frames.len());
            if self.meter.must_pause() || batch.count >= max_count || batch.values.len() >= MAX_BATCH_VALUES {
                break false;
            }
        };
        self.meter.publish();
        finished
    }

    /// Finishes the cursor's node or pushes its frame. `false` if it was interrupted.
    #[inline(always)]
    fn visit_node(&mut self, batch: &mut SolutionBatch<C::Value>) -> bool {
        if self.finish_in_bulk(batch) {
            return true;
        }
        match self.cursor.pick() {
            _ if self.meter.is_interrupted() => return false,
            Node::Branch(choice) => self.frames.push(Frame::new(choice, Some(self.meter.effort))),
            Node::DeadEnd => self.meter.add(0, 0, 1),
            Node::Solution => {
                self.add_solutions(batch, 1);
                if !self.goal.counts() {
                    self.cursor.read(&mut batch.values);
                }
            }
        }
        true
    }

    /// Backtracks to the deepest frame that has a branch left, and takes it. After `false`, frames are left only if it
    /// was interrupted.
    #[inline]
    fn take_next_branch(&mut self) -> bool {
        while let Some(frame) = self.frames.last_mut() {
            let has_no_child = frame.taken.is_empty();
            if !has_no_child {
                self.cursor.undo();
            }
            if !frame.rest.positions.is_empty() {
                let taken = self.cursor.take(&frame.rest);
                if self.meter.is_interrupted() {
                    frame.taken = 0..0;
                    return false;
                } else if let Some(taken) = taken {
                    frame.offered = frame.rest.positions.clone();
                    frame.rest.remove(&taken);
                    frame.taken = taken;
                    return true;
                }
            }
            let entry_effort = frame.entry_effort;
            self.frames.pop();
            if let Some(entry_effort) = entry_effort {
                self.meter.add(0, 0, u64::from(has_no_child));
                self.policy.record_branching(self.depth(), self.meter.effort - entry_effort, self.meter.effort);
            }
        }
        false
    }

    #[inline]
    fn depth(&self) -> usize {
        self.subproblem.root_depth + self.frames.len()
    }

    #[inline]
    fn add_solutions(&self, batch: &mut SolutionBatch<C::Value>, count: u128) {
        match batch.count.checked_add(count) {
            Some(sum) => batch.count = sum,
            None => self.meter.control.report_overflow(),
        }
    }

    #[inline]
    fn finish_in_bulk(&mut self, batch: &mut SolutionBatch<C::Value>) -> bool {
        let depth = self.depth();
        if !self.policy.should_attempt(depth) {
            return false;
        }
        let (previous_len, meter) = (batch.values.len(), &self.meter);
        let is_interrupted = || meter.control.is_halted();
        let mut budget =
            Budget::new(self.policy.compute_budget(meter.effort).min(meter.nodes_allowed()), &is_interrupted);
        let count = match self.goal {
            Goal::Count | Goal::CountFew | Goal::Sample => self.cursor.count(&mut budget),
            _ => self.cursor.list(&mut batch.values, &mut budget).map(|count| count as u128),
        };
        let count = count.filter(|_| !meter.is_interrupted());
        let Budget { effort, nodes, dead_ends, overrun, .. } = budget;
        self.meter.add(effort, nodes, dead_ends);
        match count {
            Some(count) => self.add_solutions(batch, count),
            None => batch.values.truncate(previous_len),
        }
        if overrun {
            self.policy.record_overrun(depth);
        }
        count.is_some()
    }

    /// How to split now, if at all. `has_recent_solutions` says whether the last slice found any.
    pub fn select_split_depth(&self, has_recent_solutions: bool) -> Option<SplitDepth> {
        match self.cursor.get_split_rule() {
            SplitRule::Never => None,
            SplitRule::Shallowest if !has_recent_solutions => Some(SplitDepth::Shallow),
            _ => Some(if self.goal.counts() { SplitDepth::Shallow } else { SplitDepth::Deep }),
        }
    }

    /// Splits off untried branches of a paused search, as subproblems in the order in which it would have reached them.
    pub fn split(&mut self, split_depth: SplitDepth) -> Vec<Subproblem> {
        let is_shallow = split_depth == SplitDepth::Shallow;
        let open = (0..self.frames.len()).filter(|&depth| !self.frames[depth].rest.positions.is_empty());
        let depths: Vec<usize> = open.take(if is_shallow { 1 } else { MAX_SPLIT_WIDTH }).collect();
        let Some(&deepest) = depths.last() else { return Vec::new() };
        let step = |frame: &Frame| Step {
            offered: Choice { variable: frame.rest.variable, positions: frame.offered.clone() },
            taken: frame.taken.clone(),
        };
        let path: Arc<[Step]> = self.frames[..deepest].iter().map(step).collect();
        self.frames[..=deepest].iter_mut().for_each(|frame| frame.entry_effort = None);
        let split_off = |&depth: &usize| {
            let kept = &mut self.frames[depth].rest;
            let Range { start, end } = kept.positions;
            // A domain of unknown length runs to `usize::MAX`, and has no middle.
            let should_halve = is_shallow && end != usize::MAX;
            kept.positions.end = if should_halve { start.midpoint(end) } else { start };
            let rest = Choice { variable: kept.variable, positions: kept.positions.end..end };
            self.subproblem.restrict_to(OpenBranches { path: path.clone(), depth, rest }, self.splits_into_cubes)
        };
        depths.iter().rev().map(split_off).collect()
    }
}

/// Which untried branches a search gives away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SplitDepth {
    /// Half of the shallowest: the largest share that one subproblem can hold. It suits a count.
    Shallow,
    /// All but the deepest. It suits a list, since other threads then work just ahead and little output has to wait.
    Deep,
}
