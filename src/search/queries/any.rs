//! Some solution, by a search that restarts.

use std::sync::Arc;

use crate::problem::{Either, Goal, IncrementalSolver, Problem, Solution, Space, Verdict};
use crate::random::Random;
use crate::search::limits::control::Control;
use crate::search::restarts::{RandomizedSolver, RestartingSolver};
use crate::search::{Solver, Stopped};

impl<P: Problem> Solver<P> {
    /// Some solution, or `None` if there is none. Each [`seed`](Self::seed) tries values in another order.
    ///
    /// The search starts afresh now and then, so one unlucky early choice cannot cost hours. Its runs grow without
    /// limit, so it still proves that there is no solution, in a few times as long as [`first`](Self::first).
    /// Solutions are not equally likely: see [`sample`](Self::sample). It uses one thread.
    pub fn any(&self) -> Result<Option<Solution<P::Value>>, Stopped> {
        let control = self.create_control();
        let mut restarting = self.create_restarting_solver(Goal::Any, &control);
        let verdict = restarting.run_to_verdict(self.cube(), u64::MAX);
        self.finish(&control);
        let is_solved = verdict.ok_or_else(|| control.create_stop_error(0))? == Verdict::Solution;
        Ok(is_solved.then(|| self.decode_positions(&restarting.solver.read_positions())))
    }

    /// The space's own solver or, if it has none, random runs of its cursor.
    pub(super) fn create_restarting_solver<'c>(
        &self,
        goal: Goal,
        control: &'c Arc<Control>,
    ) -> RestartingSolver<'c, impl IncrementalSolver> {
        let (space, settings) = (self.create_space(control), self.settings());
        let solver = match space.clone().solver(settings.create_request(goal, control)) {
            Some(solver) => Either::Left(solver),
            None => {
                let cursor = space.cursor(settings.create_request(Goal::First, control));
                Either::Right(RandomizedSolver::new(
                    cursor,
                    self.problem(),
                    Random::new(settings.seed, 0),
                    control.clone(),
                ))
            }
        };
        RestartingSolver::new(solver, control)
    }
}
