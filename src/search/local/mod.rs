//! Min-conflicts local search. See [`Solver::repair`].

mod pairs;
mod search;

pub use pairs::PairConflicts;

use crate::problem::{Interrupt, Problem, Solution, value_at};
use crate::search::{Solver, Stopped};

/// The conflicts among the variables that are placed, kept up to date as they move.
///
/// Values are given by their positions in the domains. If each method takes constant time, so does a move. For rules
/// on pairs of variables, [`PairConflicts`] implements it from the problem's own check.
pub trait Conflicts {
    /// Is called before the first move. Once `interrupt` is set, a slow method may return early with any counts, if
    /// [`accepts`](Self::accepts) then returns `false`.
    fn start_search(&mut self, interrupt: &Interrupt) {
        let _ = interrupt;
    }

    /// How variables move.
    fn moves(&self) -> Moves;

    /// How many rules `variable`, which is not placed, would break at `position`.
    fn count(&self, variable: usize, position: usize) -> usize;

    /// Places `variable`.
    fn add(&mut self, variable: usize, position: usize);

    /// Takes `variable` off `position`, where it is placed.
    fn remove(&mut self, variable: usize, position: usize);

    /// Whether an assignment without conflicts is a solution, for rules that the counts leave out.
    fn accepts(&mut self, positions: &[u32]) -> bool {
        let _ = positions;
        true
    }
}

/// The moves of a local search.
#[derive(Clone, Debug)]
pub enum Moves {
    /// A variable takes another of its positions. This holds the size of each domain.
    Change(Vec<u32>),
    /// Two variables swap positions, so a rule that all differ needs no counting.
    Swap {
        /// A position for each variable, in any order.
        positions: Vec<u32>,
        /// The variables that keep theirs.
        fixed: Vec<usize>,
    },
}

impl<P: Problem> Solver<P> {
    /// A solution by min-conflicts local search, for problems far too large to search completely.
    ///
    /// Each [`seed`](Self::seed) gives another. It cannot show that there is no solution. It goes on until the time or
    /// node limit or, if there is none, stops with [`Reason::GaveUp`](super::Reason::GaveUp) after many non-improving
    /// moves. A move counts as a node. It uses one thread.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let queens = Queens::new(100_000);
    /// let columns = Solver::new(&queens).repair(queens.conflicts())?;
    /// assert_eq!(columns.len(), 100_000);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn repair(&self, conflicts: impl Conflicts) -> Result<Solution<P::Value>, Stopped> {
        let limits = &self.settings().limits;
        self.run_local_search(conflicts, limits.time.is_none() && limits.nodes.is_none())
    }

    /// Unless it `may_give_up`, only a solution or a limit ends it.
    pub(crate) fn run_local_search(
        &self,
        mut conflicts: impl Conflicts,
        may_give_up: bool,
    ) -> Result<Solution<P::Value>, Stopped> {
        let control = self.create_control();
        conflicts.start_search(&control.get_interrupt());
        let positions = search::run(conflicts, self.cube(), self.settings().seed, may_give_up, &control);
        self.finish(&control);
        let positions = positions.ok_or_else(|| control.create_stop_error(0))?.into_iter().enumerate();
        Ok(Solution::new(positions.map(|(v, position)| value_at(self.problem(), v, position as usize)).collect()))
    }
}
