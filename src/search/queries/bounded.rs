//! Branch and bound.
//!
//! Threads hand in their solutions in tree order, and the shared bound moves only when one is accepted. So nothing
//! better than all before it is ever pruned, and the best solution is the same for any number of threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::objective::{Best, Objective};
use crate::problem::{
    Budget, Choice, Cube, Cursor, Interrupt, Node, Problem, Request, Solution, Space, SplitRule, value_at,
};
use crate::spaces::partial::PartialAssignment;

/// A subtree that is listed in bulk is not pruned, so with a bound it may take only this much effort.
const MAX_UNPRUNED: u64 = 1 << 15;

/// The incumbent's objective value, and the position of the objective's variable there.
#[derive(Clone, Copy)]
pub(super) struct IncumbentBound {
    pub value: i64,
    position: usize,
}

impl IncumbentBound {
    pub fn new<V>(objective: &Objective<V>, value: i64, positions: &[usize]) -> Self {
        Self { value, position: objective.variable.map_or(0, |variable| positions[variable]) }
    }
}

/// The best of the solutions that have been handed over.
#[derive(Default)]
pub(crate) struct Incumbent {
    bound: Mutex<Option<IncumbentBound>>,
    improvements: AtomicUsize,
}

impl Incumbent {
    pub(super) fn get(&self) -> Option<IncumbentBound> {
        self.bound.lock().ok().and_then(|bound| *bound)
    }

    pub(super) fn set(&self, bound: IncumbentBound) {
        self.bound.lock().iter_mut().for_each(|best| **best = Some(bound));
        self.improvements.fetch_add(1, Relaxed);
    }
}

/// A space whose solutions are the improving ones of another, each as one value.
pub(crate) struct Bounded<'a, S, P: Problem> {
    inner: S,
    problem: &'a P,
    objective: &'a Objective<'a, P::Value>,
    incumbent: &'a Incumbent,
}

impl<'a, S, P: Problem> Bounded<'a, S, P> {
    pub fn new(inner: S, problem: &'a P, objective: &'a Objective<P::Value>, incumbent: &'a Incumbent) -> Self {
        Self { inner, problem, objective, incumbent }
    }
}

impl<S: Clone, P: Problem> Clone for Bounded<'_, S, P> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), ..*self }
    }
}

impl<S: Space<Value = P::Value>, P: Problem> Space for Bounded<'_, S, P> {
    type Value = (Best<P::Value>, Vec<usize>);

    fn cursor(self, request: Request) -> impl Cursor<Value = Self::Value> {
        let Self { inner, problem, objective, incumbent } = self;

        let interrupt = request.interrupt.clone();
        let space = Bounded::new(inner.cursor(request), problem, objective, incumbent);
        BoundedCursor {
            space,
            interrupt,
            best: None,
            seen: 0,
            partial: PartialAssignment::new(problem.variables()),
            values: Vec::new(),
        }
    }

    fn learns(&self) -> bool {
        // A propagated bound changes the tree, and threads would learn of it at different moments.
        self.inner.learns() || self.objective.variable.is_some()
    }
}

struct BoundedCursor<'a, C, P: Problem> {
    space: Bounded<'a, C, P>,
    interrupt: Interrupt,
    /// The best of the incumbent, as of `seen` improvements, and of this subproblem's own solutions.
    best: Option<IncumbentBound>,
    seen: usize,
    /// The last assignment that was bounded.
    partial: PartialAssignment<P::Value>,
    values: Vec<P::Value>,
}

impl<C: Cursor<Value = P::Value>, P: Problem> BoundedCursor<'_, C, P> {
    fn require_improvement(&mut self, bound: IncumbentBound) {
        let objective = self.space.objective;
        if objective.is_improvement(bound.value, self.best.map(|best| best.value)) {
            self.best = Some(bound);
            let positions = if objective.maximize { bound.position + 1..usize::MAX } else { 0..bound.position };
            objective.variable.into_iter().for_each(|variable| self.space.inner.require(variable, positions.clone()));
        }
    }

    /// Whether the bound leaves a chance below this node.
    #[inline]
    fn is_promising(&mut self) -> bool {
        let improvements = self.space.incumbent.improvements.load(Relaxed);
        if std::mem::replace(&mut self.seen, improvements) != improvements {
            self.space.incumbent.get().into_iter().for_each(|bound| self.require_improvement(bound));
        }
        let Some(bound) = self.space.objective.bound.as_ref().filter(|_| self.best.is_some()) else { return true };
        let Bounded { inner, problem, objective, .. } = &self.space;
        self.partial.update(|decided| inner.decided(decided), |_, v, position| Some(value_at(*problem, v, position)));
        objective.is_improvement(bound(&self.partial.assigned), self.best.map(|best| best.value))
    }

    fn read_positions(&self) -> Vec<usize> {
        let (mut decided, mut positions) = (Vec::new(), vec![0; self.space.problem.variables()]);
        self.space.inner.decided(&mut decided);
        decided.into_iter().for_each(|(variable, position)| positions[variable] = position);
        positions
    }
}

impl<C: Cursor<Value = P::Value>, P: Problem> Cursor for BoundedCursor<'_, C, P> {
    type Value = (Best<P::Value>, Vec<usize>);

    fn start(&mut self, cube: &Cube) {
        // The subproblem may come before the last one, whose solutions then set no bound for it.
        (self.best, self.seen) = (None, 0);
        self.space.inner.start(cube);
    }

    fn pick(&mut self) -> Node {
        let is_promising = self.is_promising();
        match self.space.inner.pick() {
            _ if !is_promising => Node::DeadEnd,
            Node::Solution => {
                self.values.clear();
                self.space.inner.read(&mut self.values);
                let value = (self.space.objective.value)(&self.values);
                if !self.space.objective.is_improvement(value, self.best.map(|best| best.value)) {
                    return Node::DeadEnd;
                }
                self.require_improvement(IncumbentBound::new(self.space.objective, value, &self.read_positions()));
                Node::Solution
            }
            node => node,
        }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.space.inner.take(choice)
    }

    fn undo(&mut self) {
        self.space.inner.undo();
    }

    fn read(&self, found: &mut Vec<Self::Value>) {
        let solution = Solution::new(self.values.clone());
        found.extend(self.best.map(|IncumbentBound { value, .. }| (Best { solution, value }, self.read_positions())));
    }

    fn get_split_rule(&self) -> SplitRule {
        self.space.inner.get_split_rule()
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.space.inner.decided(decided);
    }

    /// Bulk work only shows that a subtree has nothing better. One that has is branched, to get the positions.
    fn list(&mut self, _: &mut Vec<Self::Value>, budget: &mut Budget) -> Option<usize> {
        if !self.is_promising() {
            return Some(0);
        } else if self.space.objective.bound.is_some() {
            budget.lower_limit(MAX_UNPRUNED);
        }
        self.values.clear();
        let (count, width) = (self.space.inner.list(&mut self.values, budget)?, self.space.problem.variables());
        let objective = self.space.objective;
        let better = |index: usize| {
            self.interrupt.is_flagged()
                || objective.is_improvement(
                    (objective.value)(&self.values[index * width..][..width]),
                    self.best.map(|best| best.value),
                )
        };
        (!(0..count).any(better)).then_some(0)
    }
}
