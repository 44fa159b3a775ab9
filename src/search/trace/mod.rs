//! A record of a search, step by step. [`Replay`](crate::render::Replay) makes it a page to watch.
//!
//! ```
//! use backtrail::trace::{Ending, Until};
//! use backtrail::{Solver, puzzles::Queens};
//!
//! let trace = Solver::new(Queens::new(6)).trace(Until::end())?;
//! assert_eq!((trace.solutions(), trace.ending()), (4, Ending::Exhausted));
//! # Ok::<(), backtrail::Stopped>(())
//! ```

mod dead_end;
mod recorder;

use std::sync::Arc;

use crate::problem::{Cursor, Goal, Problem, Request, Space};
use crate::search::depth_first::{DepthFirstSearch, SolutionBatch};
use crate::search::limits::control::Control;
use crate::search::queries::bounded::{Bounded, Incumbent};
use crate::search::{Objective, Solver, Stopped};
pub(crate) use dead_end::{Cause, DeadEnd};
use recorder::Recorder;

/// How far a trace follows the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Until {
    solutions: u64,
    steps: usize,
}

impl Until {
    /// The number of steps at which a trace is cut, unless [`or_steps`](Self::or_steps) gives another.
    pub const DEFAULT_STEPS: usize = 20_000;

    /// To the first solution.
    pub fn first() -> Self {
        Self::solutions(1)
    }

    /// To solution number `count`.
    pub fn solutions(count: u64) -> Self {
        Self { solutions: count, steps: Self::DEFAULT_STEPS }
    }

    /// Through the whole tree.
    pub fn end() -> Self {
        Self::solutions(u64::MAX)
    }

    /// Cuts the trace at `steps` steps. It is also cut once it holds a million forced values.
    #[must_use]
    pub fn or_steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }
}

/// One thing that a search did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step<V> {
    /// It went down a branch.
    Take(Branch<V>),
    /// The rules left each of these variables one value.
    Force(Vec<(usize, V)>),
    /// Every variable has a value, and all rules hold.
    Solution,
    /// Nothing below this node is searched.
    DeadEnd,
    /// It backtracked over the latest branch, which undid the assignments made there.
    Retreat,
}

/// What a branch decides. Values that the space skips as impossible get no branch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Branch<V> {
    /// A variable has this value.
    Value(usize, V),
    /// A variable is restricted to the part of its domain from one value to another, or to the end.
    Range(usize, V, Option<V>),
    /// A choice of the space's own, such as a restart.
    Other,
}

/// Why a trace ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The whole tree was searched.
    Exhausted,
    /// The solutions that were asked for are found.
    Found,
    /// The search goes on beyond the steps that a trace holds.
    Cut,
}

/// The steps of a search. See [`Solver::trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace<V> {
    variable_count: usize,
    /// The values that the solver's assumptions fix.
    pub(crate) givens: Vec<(usize, V)>,
    steps: Vec<Step<V>>,
    /// One for each `Step::DeadEnd`, in order.
    causes: Vec<Cause<V>>,
    ending: Ending,
}

impl<V> Trace<V> {
    /// The number of the problem's variables.
    pub fn variables(&self) -> usize {
        self.variable_count
    }

    /// What the search did, in order.
    pub fn steps(&self) -> &[Step<V>] {
        &self.steps
    }

    /// How many of the steps are solutions.
    pub fn solutions(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Solution)).count()
    }

    /// Why there are no more steps.
    pub fn ending(&self) -> Ending {
        self.ending
    }
}

impl<P: Problem> Solver<P> {
    /// Runs the search of [`first`](Self::first) and [`solutions`](Self::solutions), and records it.
    ///
    /// It is the same tree in the problem's own space, searched on one thread and one node at a time, without
    /// backjumping or a cache. Where a
    /// space has a [solver](Space::solver) that finds its first solution, that solution comes where the tree has it.
    pub fn trace(&self, until: Until) -> Result<Trace<P::Value>, Stopped> {
        let control = self.create_control();
        let space = self.create_space(&control);
        let cursor =
            space.clone().cursor(Request { is_traced: true, ..self.settings().create_request(Goal::List, &control) });
        self.record_trace(Recorder::new(cursor, space, self.problem(), until, false), &control)
    }

    /// Like [`trace`](Self::trace), for the search of [`optimize`](Self::optimize). Its solutions are the improvements,
    /// and a node that cannot improve on them is a dead end.
    pub fn trace_optimize(&self, objective: &Objective<P::Value>, until: Until) -> Result<Trace<P::Value>, Stopped> {
        let (control, incumbent) = (self.create_control(), Incumbent::default());
        let space = self.create_space(&control);
        let bounded = Bounded::new(space.clone(), self.problem(), objective, &incumbent);
        let cursor =
            bounded.cursor(Request { is_traced: true, ..self.settings().create_request(Goal::First, &control) });
        self.record_trace(Recorder::new(cursor, space, self.problem(), until, true), &control)
    }

    fn record_trace(
        &self,
        recorder: Recorder<impl Cursor, impl Space, P>,
        control: &Arc<Control>,
    ) -> Result<Trace<P::Value>, Stopped> {
        let mut search = DepthFirstSearch::new(recorder, Goal::List, control.clone());
        search.start(self.create_root());
        let mut finished = false;
        while !finished && !control.is_halted() {
            finished = search.advance(&mut SolutionBatch::default());
        }
        self.finish(control);
        let trace = search.cursor_mut().take_trace();
        if finished { Ok(trace) } else { Err(control.create_stop_error(trace.solutions() as u128)) }
    }
}
