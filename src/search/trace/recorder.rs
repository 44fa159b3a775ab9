use std::ops::Range;

use super::{Branch, Cause, Ending, Step, Trace, Until};
use crate::problem::{Choice, Cube, Cursor, Node, Problem, Space};

/// A trace is cut once it holds this many forced values, however few its steps.
const MAX_FORCED_VALUES: usize = 1_000_000;

/// The cause of a dead end lists at most this many alternatives, which bounds its memory.
const MAX_ALTERNATIVES: usize = 128;

/// Records the calls to a cursor as steps. It does no bulk work, and once the trace has ended it has no more branches.
pub(super) struct Recorder<'p, C, S, P: Problem> {
    inner: C,
    space: S,
    problem: &'p P,
    is_optimizing: bool,
    has_incumbent: bool,
    givens: Vec<(usize, P::Value)>,
    steps: Vec<Step<P::Value>>,
    causes: Vec<Cause<P::Value>>,
    ending: Option<Ending>,
    /// The steps and solutions that the trace may still record.
    remaining: Until,
    forced_count: usize,
    /// The branch that led to this node, until the node is picked.
    pending_branch: Option<Choice>,
    /// The choice that the latest `pick` returned.
    picked_choice: Option<Choice>,
    /// The variables that the steps have assigned, oldest first, and their number before each branch of the path.
    trail: Vec<usize>,
    level_starts: Vec<usize>,
    is_assigned: Vec<bool>,
    decided: Vec<(usize, usize)>,
}

impl<'p, C: Cursor, S: Space, P: Problem> Recorder<'p, C, S, P> {
    /// `inner` is a cursor of `space`, wrapped in a bound on the objective if `is_optimizing`.
    pub fn new(inner: C, space: S, problem: &'p P, until: Until, is_optimizing: bool) -> Self {
        Self {
            inner,
            space,
            problem,
            is_optimizing,
            has_incumbent: false,
            givens: Vec::new(),
            steps: Vec::new(),
            causes: Vec::new(),
            ending: (until.solutions == 0).then_some(Ending::Found),
            remaining: until,
            forced_count: 0,
            pending_branch: None,
            picked_choice: None,
            trail: Vec::new(),
            level_starts: Vec::new(),
            is_assigned: vec![false; problem.variables()],
            decided: Vec::new(),
        }
    }

    /// Moves the steps into a trace, once the search has ended.
    pub fn take_trace(&mut self) -> Trace<P::Value> {
        self.close_node();
        Trace {
            variable_count: self.is_assigned.len(),
            givens: std::mem::take(&mut self.givens),
            steps: std::mem::take(&mut self.steps),
            causes: std::mem::take(&mut self.causes),
            ending: self.ending.unwrap_or(Ending::Exhausted),
        }
    }

    fn record_step(&mut self, step: Step<P::Value>) {
        if self.ending.is_some() {
            return;
        } else if self.remaining.steps == 0 || self.forced_count >= MAX_FORCED_VALUES {
            self.ending = Some(Ending::Cut);
            return;
        }
        self.remaining.steps -= 1;
        match &step {
            Step::Force(values) => self.forced_count += values.len(),
            Step::Solution => {
                self.remaining.solutions -= 1;
                self.has_incumbent = self.is_optimizing;
            }
            Step::DeadEnd => self.causes.push(self.find_cause()),
            _ => {}
        }
        self.ending = (self.remaining.solutions == 0).then_some(Ending::Found);
        self.steps.push(step);
    }

    /// A node with neither a solution nor a branch is a dead end, whatever `pick` returned.
    fn close_node(&mut self) {
        if matches!(self.steps.last(), None | Some(Step::Take(_) | Step::Force(_))) {
            self.record_step(Step::DeadEnd);
        }
    }

    /// Why the current node has no branch. It never calls the check, which may rely on the order of assignment.
    fn find_cause(&self) -> Cause<P::Value> {
        match &self.picked_choice {
            _ if self.has_incumbent => Cause::Bound,
            Some(choice) if choice.variable < self.is_assigned.len() => Cause::AllValuesFail(choice.variable),
            Some(choice) => self.list_alternatives(choice).map_or(Cause::Unknown, Cause::AllAlternativesFail),
            None => Cause::Unknown,
        }
    }

    /// The assignments that a choice of one of the space's own variables stands for.
    fn list_alternatives(&self, choice: &Choice) -> Option<Vec<(usize, P::Value)>> {
        let choices = self.space.restate(choice).filter(|choices| (1..=MAX_ALTERNATIVES).contains(&choices.len()))?;
        let to_assignment = |Choice { variable, positions }| {
            Some((variable, self.get_value(variable, positions.start).filter(|_| positions.len() == 1)?))
        };
        choices.into_iter().map(to_assignment).collect()
    }

    fn get_value(&self, variable: usize, position: usize) -> Option<P::Value> {
        (variable < self.is_assigned.len()).then(|| self.problem.domain(variable).into_iter().nth(position))?
    }

    /// Pushes on the trail the variables that the cursor has decided and no step has assigned, and returns them.
    fn collect_new_assignments(&mut self) -> Vec<(usize, P::Value)> {
        let mut assignments = Vec::new();
        self.decided.clear();
        self.inner.decided(&mut self.decided);
        for &(variable, position) in &self.decided {
            if !self.is_assigned[variable]
                && let Some(value) = self.get_value(variable, position)
            {
                self.is_assigned[variable] = true;
                self.trail.push(variable);
                assignments.push((variable, value));
            }
        }
        assignments
    }

    /// The branch that `choice` stands for. A value that it assigns is moved out of `assignments`.
    fn resolve_branch(&self, choice: Choice, assignments: &mut Vec<(usize, P::Value)>) -> Branch<P::Value> {
        let Choice { variable, positions } = choice;
        // A choice of the space's own variable is reported as the first of the problem's variables that it decides.
        let is_auxiliary = variable >= self.is_assigned.len();
        if let Some(index) = assignments.iter().position(|entry| entry.0 == variable || is_auxiliary) {
            let (variable, value) = assignments.remove(index);
            return Branch::Value(variable, value);
        }
        self.get_value(variable, positions.start).map_or(Branch::Other, |first| {
            let size = self.problem.domain(variable).into_iter().size_hint().1.unwrap_or(usize::MAX);
            let end = Some(positions.end.min(size)).filter(|&end| end < usize::MAX);
            Branch::Range(variable, first, end.and_then(|end| self.get_value(variable, end - 1)))
        })
    }
}

impl<C: Cursor, S: Space, P: Problem> Cursor for Recorder<'_, C, S, P> {
    type Value = ();

    fn start(&mut self, cube: &Cube) {
        let fixed = cube.iter().filter(|(_, positions)| positions.len() == 1);
        let givens = fixed.filter_map(|(variable, range)| Some((variable, self.get_value(variable, range.start)?)));
        self.givens = givens.collect();
        self.inner.start(cube);
    }

    fn pick(&mut self) -> Node {
        let mut assignments = self.collect_new_assignments();
        if let Some(choice) = self.pending_branch.take() {
            let branch = self.resolve_branch(choice, &mut assignments);
            self.record_step(Step::Take(branch));
        }
        // `pick` may propagate. After a failure, the cursor's state is unspecified.
        let node = self.inner.pick();
        if node != Node::DeadEnd {
            assignments.extend(self.collect_new_assignments());
        }
        if !assignments.is_empty() {
            self.record_step(Step::Force(assignments));
        }
        if node == Node::Solution {
            self.record_step(Step::Solution);
        }
        self.picked_choice = if let Node::Branch(choice) = &node { Some(choice.clone()) } else { None };
        node
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let positions = self.ending.is_none().then(|| self.inner.take(choice))??;
        self.pending_branch = Some(Choice { variable: choice.variable, positions: positions.clone() });
        self.level_starts.push(self.trail.len());
        Some(positions)
    }

    fn undo(&mut self) {
        self.close_node();
        self.record_step(Step::Retreat);
        let level_start = self.level_starts.pop().unwrap_or(0);
        self.trail.drain(level_start..).for_each(|variable| self.is_assigned[variable] = false);
        self.inner.undo();
    }

    fn read(&self, _: &mut Vec<()>) {}

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }
}
