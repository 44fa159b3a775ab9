//! A portfolio of incremental solvers, one on each thread, which share the best objective value.
//!
//! The calling thread is one of them. Between its runs it passes the solutions of all to the caller's code.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{SINGLE_THREAD_TIME, create_pool};
use crate::problem::{Cube, IncrementalSolver, Request, Space, Verdict};
use crate::search::limits::control::Control;
use crate::search::restarts::RestartingSolver;
use crate::search::settings::Settings;

/// How a portfolio ended.
#[derive(Clone, Copy, Default)]
pub(crate) struct PortfolioOutcome {
    /// The last solution is optimal or, without an objective, the answer. If there was none, there is none.
    pub is_complete: bool,
    /// A position of the objective that no solution can improve on.
    pub objective_bound: Option<usize>,
}

#[derive(Default)]
struct SharedResults {
    outcome: PortfolioOutcome,
    /// The position of the objective in the best solution.
    best: Option<usize>,
    /// The positions of improving solutions that the caller has not had yet.
    unreported: Vec<Vec<usize>>,
}

struct PortfolioRun<'a> {
    objective: Option<(usize, bool)>,
    assumptions: &'a Cube,
    control: &'a Control,
    results: Mutex<SharedResults>,
}

/// Ends the portfolio when a thread leaves it, by a panic too.
impl Drop for ExitGuard<'_, '_> {
    fn drop(&mut self) {
        self.0.control.set_ended(true);
    }
}

struct ExitGuard<'r, 'a>(&'r PortfolioRun<'a>);

impl PortfolioRun<'_> {
    fn lock(&self) -> MutexGuard<'_, SharedResults> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes one run, and returns whether the portfolio goes on.
    fn run_once(&self, restarting: &mut RestartingSolver<impl IncrementalSolver>) -> bool {
        if let Some(((_, is_maximized), best)) = self.objective.zip(self.lock().best) {
            restarting.solver.restrict_objective(if is_maximized { best + 1..usize::MAX } else { 0..best });
        }
        let Some(verdict) = restarting.run_once(self.assumptions) else { return false };
        let solution = (verdict == Verdict::Solution).then(|| restarting.solver.read_positions());
        let SharedResults { outcome, best, unreported } = &mut *self.lock();
        let Some((variable, is_maximized)) = self.objective else {
            unreported.extend(solution.filter(|_| !outcome.is_complete));
            outcome.is_complete |= verdict != Verdict::Interrupted;
            return !outcome.is_complete;
        };
        let is_better = |position: usize, other: usize| position != other && (position > other) == is_maximized;
        if let Some(solution) = solution.filter(|solution| best.is_none_or(|best| is_better(solution[variable], best)))
        {
            *best = Some(solution[variable]);
            unreported.push(solution);
        }
        let is_tighter = |&bound: &usize| outcome.objective_bound.is_none_or(|known| is_better(known, bound));
        outcome.objective_bound =
            restarting.solver.get_objective_bound().filter(is_tighter).or(outcome.objective_bound);
        let has_met_bound = outcome.objective_bound.zip(*best).is_some_and(|(bound, best)| !is_better(bound, best));
        outcome.is_complete |= verdict == Verdict::NoSolution || has_met_bound;
        !outcome.is_complete
    }
}

/// Gives `report` the positions of one solution or, if `request` has an objective, of each improvement.
///
/// It uses one thread if the request is ordered. `None` means that the space has no solver.
pub(crate) fn run_portfolio(
    space: &impl Space,
    request: Request,
    assumptions: &Cube,
    settings: &Settings,
    control: &Arc<Control>,
    report: &mut dyn FnMut(Vec<usize>),
) -> Option<PortfolioOutcome> {
    let create_solver = |thread_index| {
        space
            .clone()
            .solver(Request { thread_index, ..request.clone() })
            .map(|solver| RestartingSolver::new(solver, control))
    };
    let mut own = create_solver(0)?;
    let portfolio = PortfolioRun { objective: request.objective, assumptions, control, results: Mutex::default() };
    let mut report_solutions = || {
        let solutions = std::mem::take(&mut portfolio.lock().unreported);
        solutions.into_iter().for_each(&mut *report);
    };
    let mut step = || (portfolio.run_once(&mut own), report_solutions()).0;
    let (mut is_running, single_thread_end) = (step(), control.elapsed() + SINGLE_THREAD_TIME);
    while is_running && (request.ordered || control.elapsed() < single_thread_end) {
        is_running = step();
    }
    if let Some(pool) = is_running.then(|| create_pool(settings.count_threads() - 1)).flatten() {
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, context| {
                let (_guard, mut solver) = (ExitGuard(&portfolio), create_solver(context.index() + 1));
                while solver.as_mut().is_some_and(|solver| portfolio.run_once(solver)) {}
            });
            let _guard = ExitGuard(&portfolio);
            while step() {}
        });
        control.set_ended(false);
    } else {
        while is_running && step() {}
    }
    report_solutions();
    Some(portfolio.lock().outcome)
}
