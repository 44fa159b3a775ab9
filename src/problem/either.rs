use std::ops::Range;

use ::either::for_both;

use super::{
    Budget, Choice, Cube, Cursor, IncrementalSolver, Mismatch, Node, Problem, Request, Restarts, Space, SplitRule,
    Verdict, Verifier,
};

/// One of two spaces, for a problem that chooses at run time.
///
/// ```
/// # use backtrail::{Assignment, Either, InOrder, Problem, Space, spaces::Lookahead};
/// # struct Board(usize);
/// # impl Problem for Board {
/// #     type Value = usize;
/// #     fn variables(&self) -> usize { self.0 }
/// #     fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> { 0..self.0 }
/// #     fn consistent(&self, _: &Assignment<usize>, _: usize, _: &usize) -> bool { true }
/// fn space(&self) -> impl Space<Value = usize> {
///     if self.0 <= 8 { Either::Left(InOrder::new(self)) } else { Either::Right(Lookahead::new(self)) }
/// }
/// # }
/// ```
pub use ::either::Either;

impl<L: Space, R: Space<Value = L::Value>> Space for Either<L, R> {
    type Value = L::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = L::Value> {
        match self {
            Self::Left(space) => Either::Left(space.cursor(request)),
            Self::Right(space) => Either::Right(space.cursor(request)),
        }
    }

    fn solver(self, request: Request) -> Option<impl IncrementalSolver> {
        match self {
            Self::Left(space) => space.solver(request).map(Either::Left),
            Self::Right(space) => space.solver(request).map(Either::Right),
        }
    }

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        for_both!(self, space => space.verify(verifier))
    }

    fn learns(&self) -> bool {
        for_both!(self, space => space.learns())
    }

    fn restate(&self, choice: &Choice) -> Option<Vec<Choice>> {
        for_both!(self, space => space.restate(choice))
    }

    fn is_join(&self) -> bool {
        for_both!(self, space => space.is_join())
    }
}

impl<L: Cursor, R: Cursor<Value = L::Value>> Cursor for Either<L, R> {
    type Value = L::Value;

    fn start(&mut self, cube: &Cube) {
        for_both!(self, cursor => cursor.start(cube))
    }

    #[inline]
    fn pick(&mut self) -> Node {
        for_both!(self, cursor => cursor.pick())
    }

    #[inline]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        for_both!(self, cursor => cursor.take(choice))
    }

    #[inline]
    fn undo(&mut self) {
        for_both!(self, cursor => cursor.undo())
    }

    fn read(&self, values: &mut Vec<L::Value>) {
        for_both!(self, cursor => cursor.read(values))
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        for_both!(self, cursor => cursor.decided(decided))
    }

    fn require(&mut self, variable: usize, positions: Range<usize>) {
        for_both!(self, cursor => cursor.require(variable, positions))
    }

    fn get_branch_weight(&self) -> f64 {
        for_both!(self, cursor => cursor.get_branch_weight())
    }

    fn get_split_rule(&self) -> SplitRule {
        for_both!(self, cursor => cursor.get_split_rule())
    }

    fn predict_effort(&mut self) -> Option<f64> {
        for_both!(self, cursor => cursor.predict_effort())
    }

    #[inline]
    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        for_both!(self, cursor => cursor.count(budget))
    }

    #[inline]
    fn list(&mut self, values: &mut Vec<L::Value>, budget: &mut Budget) -> Option<usize> {
        for_both!(self, cursor => cursor.list(values, budget))
    }
}

impl<L: IncrementalSolver, R: IncrementalSolver> IncrementalSolver for Either<L, R> {
    fn restarts(&self) -> Restarts {
        for_both!(self, solver => solver.restarts())
    }

    fn solve(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        for_both!(self, solver => solver.solve(assumptions, failure_limit))
    }

    fn read_positions(&self) -> Vec<usize> {
        for_both!(self, solver => solver.read_positions())
    }

    fn read_core(&self) -> Option<Vec<usize>> {
        for_both!(self, solver => solver.read_core())
    }

    fn restrict_objective(&mut self, positions: Range<usize>) {
        for_both!(self, solver => solver.restrict_objective(positions))
    }

    fn get_objective_bound(&self) -> Option<usize> {
        for_both!(self, solver => solver.get_objective_bound())
    }
}
