//! The first solution, and all of them.
//!
//! Where a space has a solver, that finds the first. The depth-first loop then lists the others.

use std::convert::Infallible;
use std::iter::FusedIterator;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::solutions::Solutions;
use crate::problem::{Budget, Choice, Cube, Cursor, Goal, Node, Problem, Request, Solution, Space, SplitRule};
use crate::search::depth_first::SolutionBatch;
use crate::search::limits::control::Control;
use crate::search::parallel::{portfolio, work_splitting};
use crate::search::{Solver, Stopped};

/// What a space's solver has said of the first solution.
enum FirstSolution {
    /// There is no solver, or it was stopped.
    Unknown,
    NoSolution,
    Positions(Vec<usize>),
}

impl<P: Problem> Solver<P> {
    /// The first solution, or `None` if there is none. It is the first that [`solutions`](Self::solutions) gives.
    pub fn first(&self) -> Result<Option<Solution<P::Value>>, Stopped> {
        let first = self.list(Goal::First, |values| ControlFlow::Break(Solution::new(values.to_vec())))?;
        Ok(first.break_value())
    }

    /// Every solution, found on the calling thread as the iterator is advanced.
    ///
    /// If the search is stopped, the last item is the error.
    pub fn solutions(&self) -> impl FusedIterator<Item = Result<Solution<P::Value>, Stopped>> {
        let control = self.create_control();
        let create_iterator = move || {
            let space = self.create_space(&control);
            let first = self.solve_first(&space, Goal::List, &control);
            self.finish(&control);
            let cursor = Excluding::new(space, &first).cursor(self.settings().create_request(Goal::List, &control));
            let mut solutions =
                Solutions::new(cursor, self.create_root(), self.problem().variables(), control, &self.record);
            match first {
                FirstSolution::Unknown => {}
                FirstSolution::NoSolution => solutions.end(),
                FirstSolution::Positions(positions) => solutions.begin_with(self.decode_positions(&positions)),
            }
            solutions
        };
        std::iter::once_with(create_iterator).flatten()
    }

    /// Calls `visit` with every solution, in the order of [`solutions`](Self::solutions), and counts them.
    ///
    /// The search uses all threads and bounded memory; `visit` runs on the calling thread.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let mut in_corner = 0;
    /// let total = Solver::new(Queens::new(8)).for_each(|columns| in_corner += usize::from(columns[0] == 0))?;
    /// assert_eq!((in_corner, total), (4, 92));
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn for_each(&self, mut visit: impl FnMut(&[P::Value])) -> Result<u128, Stopped> {
        let mut count = 0;
        let ControlFlow::Continue(()) = self.try_for_each(|values| {
            visit(values);
            count += 1;
            ControlFlow::<Infallible>::Continue(())
        })?;
        Ok(count)
    }

    /// Like [`for_each`](Self::for_each), until `visit` breaks.
    pub fn try_for_each<B>(&self, visit: impl FnMut(&[P::Value]) -> ControlFlow<B>) -> Result<ControlFlow<B>, Stopped> {
        self.list(Goal::List, visit)
    }

    fn list<B>(
        &self,
        goal: Goal,
        mut visit: impl FnMut(&[P::Value]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        let (control, width) = (self.create_control(), self.problem().variables());
        let space = self.create_space(&control);
        let (mut visited, mut broke) = (0, None);
        let mut visit_batch = |values: &[P::Value], count: u128| {
            for index in 0..count as usize {
                if control.is_interrupted() {
                    return ControlFlow::Break(());
                }
                visit(&values[index * width..][..width]).map_break(|value| broke = Some(value))?;
                visited += 1;
            }
            ControlFlow::Continue(())
        };
        let complete = match &self.solve_first(&space, goal, &control) {
            FirstSolution::NoSolution => true,
            FirstSolution::Positions(positions) if visit_batch(&self.decode_positions(positions), 1).is_break() => {
                false
            }
            first => {
                let consume = &mut |batch: SolutionBatch<_>| visit_batch(&batch.values, batch.count);
                work_splitting::search(
                    Excluding::new(space.clone(), first),
                    goal,
                    [self.create_root()],
                    self.settings(),
                    &control,
                    consume,
                )
            }
        };
        self.finish(&control);
        match broke {
            Some(value) => Ok(ControlFlow::Break(value)),
            None if complete => self.confirm_space(&space, &control).map(ControlFlow::Continue),
            None => Err(control.create_stop_error(visited)),
        }
    }

    fn solve_first(&self, space: &impl Space, goal: Goal, control: &Arc<Control>) -> FirstSolution {
        let (settings, mut first) = (self.settings(), FirstSolution::Unknown);
        let request = settings.create_request(goal, control);
        let outcome = portfolio::run_portfolio(space, request, self.cube(), settings, control, &mut |positions| {
            first = FirstSolution::Positions(positions)
        });
        match first {
            FirstSolution::Unknown if outcome.is_some_and(|outcome| outcome.is_complete) => FirstSolution::NoSolution,
            first => first,
        }
    }
}

/// Another space, or its cursor, without the solution at some positions.
#[derive(Clone)]
struct Excluding<S> {
    inner: S,
    excluded: Option<Arc<[usize]>>,
    decided: Vec<(usize, usize)>,
}

impl<S> Excluding<S> {
    fn new(inner: S, first: &FirstSolution) -> Self {
        let excluded = if let FirstSolution::Positions(positions) = first { Some(positions[..].into()) } else { None };
        Self { inner, excluded, decided: Vec::new() }
    }
}

impl<S: Space> Space for Excluding<S> {
    type Value = S::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = S::Value> {
        Excluding { inner: self.inner.cursor(request), excluded: self.excluded, decided: self.decided }
    }

    fn learns(&self) -> bool {
        self.inner.learns()
    }
}

impl<C: Cursor> Cursor for Excluding<C> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.inner.start(cube);
    }

    #[inline(always)]
    fn pick(&mut self) -> Node {
        let node = self.inner.pick();
        if let (Node::Solution, Some(excluded)) = (&node, &self.excluded) {
            self.decided.clear();
            self.inner.decided(&mut self.decided);
            if self.decided.iter().all(|&(variable, position)| excluded[variable] == position) {
                return Node::DeadEnd;
            }
        }
        node
    }

    #[inline(always)]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.inner.take(choice)
    }

    #[inline(always)]
    fn undo(&mut self) {
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn get_split_rule(&self) -> SplitRule {
        self.inner.get_split_rule()
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }

    #[inline(always)]
    fn list(&mut self, values: &mut Vec<C::Value>, budget: &mut Budget) -> Option<usize> {
        if self.excluded.is_some() { None } else { self.inner.list(values, budget) }
    }
}
