//! Restarts: the runs of an incremental solver, and such a solver for a space that has only a cursor.

use std::ops::Range;
use std::sync::Arc;

use super::depth_first::subproblem::Subproblem;
use super::depth_first::{DepthFirstSearch, SolutionBatch};
use super::limits::control::Control;
use crate::problem::{Choice, Cube, Cursor, Goal, IncrementalSolver, Node, Problem, Restarts, Verdict, WeightedCube};
use crate::random::Random;

/// An incremental solver, with its position in its schedule of restarts.
pub(super) struct RestartingSolver<'c, S> {
    pub solver: S,
    failure_limits: Box<dyn Iterator<Item = u64>>,
    control: &'c Control,
    /// The sum of the failure limits of its runs so far.
    pub allowed_failures: u64,
}

impl<'c, S: IncrementalSolver> RestartingSolver<'c, S> {
    pub fn new(solver: S, control: &'c Control) -> Self {
        Self { failure_limits: Box::new(solver.restarts().list_failure_limits()), solver, control, allowed_failures: 0 }
    }

    /// Makes the next run, unless the search has been halted.
    pub fn run_once(&mut self, assumptions: &Cube) -> Option<Verdict> {
        let failure_limit = self.failure_limits.next().filter(|_| !self.control.is_halted())?;
        if self.allowed_failures > 0 {
            self.control.add_restart();
        }
        self.allowed_failures = self.allowed_failures.saturating_add(failure_limit);
        Some(self.solver.solve(assumptions, failure_limit))
    }

    /// Makes runs until one has an answer, or they have been allowed `max_failures` more. `None` if it was halted.
    pub fn run_to_verdict(&mut self, assumptions: &Cube, max_failures: u64) -> Option<Verdict> {
        let end = self.allowed_failures.checked_add(max_failures).filter(|&end| end < u64::MAX);
        loop {
            let verdict = self.run_once(assumptions)?;
            if verdict != Verdict::Interrupted || end.is_some_and(|end| self.allowed_failures >= end) {
                return Some(verdict);
            }
        }
    }
}

/// Runs of a depth-first search in random order. Between runs it keeps whatever the cursor learns.
pub(super) struct RandomizedSolver<'p, C, P> {
    search: DepthFirstSearch<Shuffled<'p, C, P>>,
}

impl<'p, C: Cursor, P: Problem> RandomizedSolver<'p, C, P> {
    pub fn new(inner: C, problem: &'p P, random: Random, control: Arc<Control>) -> Self {
        let (untried, marks, solution) = Default::default();
        let cursor = Shuffled { inner, problem, random, untried, marks, dead_ends_left: 0, solution };
        Self { search: DepthFirstSearch::new(cursor, Goal::CountFew, control) }
    }
}

impl<C: Cursor, P: Problem> IncrementalSolver for RandomizedSolver<'_, C, P> {
    fn restarts(&self) -> Restarts {
        Restarts::Luby(64)
    }

    fn solve(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        let mut batch = SolutionBatch::default();
        self.search.cursor_mut().dead_ends_left = failure_limit;
        self.search.start(Subproblem::new(WeightedCube { cube: assumptions.clone(), weight: 1 }));
        loop {
            let is_finished = self.search.advance(&mut batch);
            if batch.count > 0 {
                return Verdict::Solution;
            } else if is_finished && self.search.cursor_mut().dead_ends_left > 0 {
                return Verdict::NoSolution;
            } else if is_finished || self.search.meter.control.is_halted() {
                return Verdict::Interrupted;
            }
        }
    }

    fn read_positions(&self) -> Vec<usize> {
        let mut solution = self.search.cursor().solution.clone();
        solution.sort_unstable();
        solution.into_iter().map(|(_, position)| position).collect()
    }
}

/// Takes each node's branches in random order, and none once its dead ends are used up.
struct Shuffled<'p, C, P> {
    inner: C,
    problem: &'p P,
    random: Random,
    /// The ranges still to try at each node of the path, and for each node below the root where its own begin
    /// and whether it has had a branch.
    untried: Vec<Range<usize>>,
    marks: Vec<(usize, bool)>,
    dead_ends_left: u64,
    /// The variables of the last solution, with their positions.
    solution: Vec<(usize, usize)>,
}

impl<C: Cursor, P: Problem> Cursor for Shuffled<'_, C, P> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.untried.clear();
        self.marks.clear();
        self.inner.start(cube);
    }

    fn pick(&mut self) -> Node {
        match self.inner.pick() {
            Node::Branch(Choice { variable, positions }) => {
                self.untried.extend((!positions.is_empty()).then_some(positions));
                Node::Branch(Choice { variable, positions: 0..usize::MAX })
            }
            Node::Solution => {
                self.solution.clear();
                self.inner.decided(&mut self.solution);
                Node::Solution
            }
            Node::DeadEnd => Node::DeadEnd,
        }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let (variable, first) = (choice.variable, self.marks.last().map_or(0, |mark| mark.0));
        while self.dead_ends_left > 0 && self.untried.len() > first {
            let Range { start, end } =
                self.untried.swap_remove(first + self.random.next_below(self.untried.len() - first));
            // A range that runs past the end of the domain is cut near its start, until its end is found.
            let size = || self.problem.domain(variable).into_iter().size_hint().1.unwrap_or(2 * start + 8);
            let likely_end = if end == usize::MAX && variable < self.problem.variables() { size() } else { end };
            let pivot = start + self.random.next_below(likely_end.saturating_sub(start).max(1));
            self.untried.extend((start < pivot).then_some(start..pivot));
            if let Some(taken) = self.inner.take(&Choice { variable, positions: pivot..end }) {
                let rest = if taken.start == pivot { taken.end..end } else { pivot..taken.start };
                self.untried.extend((!rest.is_empty()).then_some(rest));
                self.marks.last_mut().into_iter().for_each(|mark| mark.1 = true);
                self.marks.push((self.untried.len(), false));
                return Some(choice.positions.start..choice.positions.start + 1);
            }
        }
        None
    }

    fn undo(&mut self) {
        if let Some((first, had_branches)) = self.marks.pop() {
            self.untried.truncate(first);
            self.dead_ends_left = self.dead_ends_left.saturating_sub(u64::from(!had_branches));
        }
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }
}
