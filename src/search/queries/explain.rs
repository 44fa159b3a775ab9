//! Why there is no solution.

use std::cell::RefCell;

use crate::problem::{Cube, Goal, IncrementalSolver, Problem, Verdict};
use crate::quickxplain::find_minimal_conflict;
use crate::search::{Solver, Stopped};
use crate::spaces::Learning;

/// In the search for a shorter conflict: how many members are left out in turn, and the failures that each try gets.
const MAX_EXCLUSIONS: usize = 12;
const EXCLUSION_FAILURE_LIMIT: u64 = 2000;

impl<P: Problem> Solver<P> {
    /// Some of `assumptions` that already leave no solution, or `None` if there is one under them all.
    ///
    /// The set is minimal: without any one of them, the rest have a solution. It is empty if the problem has none by
    /// itself. Each assumption is a variable and its value, and earlier ones are preferred. It takes a few searches
    /// for each one in the set, and with fewer assumptions those can be far longer than the search with all.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let clash = Solver::new(Queens::new(8)).explain(&[(0, 0), (1, 4), (2, 2), (3, 5)])?;
    /// assert_eq!(clash, Some(vec![(0, 0), (2, 2)]));
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    #[expect(clippy::type_complexity, reason = "the answer has the type of the question")]
    pub fn explain(&self, assumptions: &[(usize, P::Value)]) -> Result<Option<Vec<(usize, P::Value)>>, Stopped>
    where
        P::Value: PartialEq,
    {
        let control = self.create_control();
        // One solver answers every query, and a query that has all of a known core needs no search.
        let state = RefCell::new((self.create_restarting_solver(Goal::Explain, &control), Vec::<Cube>::new()));
        let conflict = self.explain_by(assumptions, |some| {
            let ((restarting, cores), cube) = (&mut *state.borrow_mut(), self.assuming(some).cube().clone());
            if cores.iter().any(|core| core.iter().all(|(variable, positions)| cube.range(variable) == positions)) {
                return Ok(false);
            }
            let verdict = restarting.run_to_verdict(&cube, u64::MAX).ok_or_else(|| control.create_stop_error(0))?;
            let core = restarting.solver.read_core().filter(|_| verdict == Verdict::NoSolution);
            cores.extend(core.map(|core| core.into_iter().map(|variable| (variable, cube.range(variable))).collect()));
            Ok(verdict == Verdict::Solution)
        });
        self.finish(&control);
        conflict
    }

    /// Some variables that cannot all have a value, ascending, or `None` if the problem has a solution.
    ///
    /// The set is minimal: without any one of them, the check accepts some values for the rest. Whichever space the
    /// problem has, this uses [`Learning`], so the check must work whichever variables are set.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let mut board = Queens::new(8);
    /// // Rows 2 and 5 have only their first squares left.
    /// (1..8).flat_map(|column| [(2, column), (5, column)]).for_each(|square| board.block(square).unwrap());
    /// assert_eq!(Solver::new(board).explain_conflict()?, Some(vec![2, 5]));
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn explain_conflict(&self) -> Result<Option<Vec<usize>>, Stopped> {
        let (control, space) = (self.create_control(), Learning::new(self.problem()));
        self.verify_foreign_space(&space, &control)?;
        let conflict = space.find_conflict(self.cube(), &self.settings().create_request(Goal::Explain, &control));
        self.finish(&control);
        conflict.ok_or_else(|| control.create_stop_error(0))
    }

    /// Like [`explain`](Self::explain), for clues of any kind: `with_only` builds the problem that has just some of
    /// them.
    ///
    /// More clues must never allow more solutions. Of this solver, only the settings and limits are used.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let blocked = [(0, 1), (1, 1), (0, 2), (3, 3)];
    /// let with_only = |squares: &[(usize, usize)]| {
    ///     let mut board = Queens::new(4);
    ///     squares.iter().for_each(|&square| board.block(square).unwrap());
    ///     board
    /// };
    /// let clash = Solver::new(with_only(&blocked)).explain_clues(&blocked, with_only)?;
    /// assert_eq!(clash, Some(vec![(0, 1), (0, 2)]));
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn explain_clues<T: Clone, Q: Problem>(
        &self,
        clues: &[T],
        with_only: impl Fn(&[T]) -> Q,
    ) -> Result<Option<Vec<T>>, Stopped> {
        self.explain_by(clues, |some| Ok(self.run_subquery(with_only(&some), Solver::any)?.is_some()))
    }

    /// A minimal part of `givens` that is not `solvable`, unless all of them together are. `solvable` should ask its
    /// questions through `run_subquery`, so that they share the limits.
    pub(crate) fn explain_by<T: Clone>(
        &self,
        givens: &[T],
        solvable: impl Fn(Vec<T>) -> Result<bool, Stopped>,
    ) -> Result<Option<Vec<T>>, Stopped> {
        self.reset_statistics();
        let all: Vec<usize> = (0..givens.len()).collect();
        let chosen = |indices: &[usize]| indices.iter().map(|&index| givens[index].clone()).collect::<Vec<T>>();
        let solvable = |indices: &[usize]| solvable(chosen(indices)).map_err(|stopped| Stopped { count: 0, ..stopped });
        if solvable(&all)? {
            return Ok(None);
        }
        Ok(Some(chosen(&find_minimal_conflict(&all, solvable)?)))
    }

    /// Variables whose restrictions in the solver's cube leave no solution. `None` if there is a solution, or if
    /// `max_failures` are not enough to tell.
    pub(crate) fn find_core(&self, max_failures: u64) -> Result<Option<Vec<usize>>, Stopped> {
        let control = self.create_control();
        let mut restarting = self.create_restarting_solver(Goal::Explain, &control);
        let verdict = restarting.run_to_verdict(self.cube(), max_failures);
        self.finish(&control);
        let list_all = || self.cube().iter().map(|(variable, _)| variable).collect();
        Ok((verdict.ok_or_else(|| control.create_stop_error(0))? == Verdict::NoSolution)
            .then(|| restarting.solver.read_core().unwrap_or_else(list_all)))
    }

    /// A minimal part of `0..count` that has no solution, ascending, unless all of them together have one.
    ///
    /// `find_core` is given some of them and a limit, and answers as [`find_core`](Self::find_core) does, through
    /// `run_subquery`. Once there is a conflict, a few tries without one of its members look for a shorter one.
    pub(crate) fn find_short_conflict(
        &self,
        count: usize,
        find_core: impl Fn(&[usize], u64) -> Result<Option<Vec<usize>>, Stopped>,
    ) -> Result<Option<Vec<usize>>, Stopped> {
        self.reset_statistics();
        let minimize = |core: Vec<usize>| find_minimal_conflict(&core, |some| Ok(find_core(some, u64::MAX)?.is_none()));
        let mut candidates = Vec::from_iter(0..count);
        let Some(mut shortest) = find_core(&candidates, u64::MAX)?.map(minimize).transpose()? else { return Ok(None) };
        let mut untried = shortest.clone();
        for _ in 0..MAX_EXCLUSIONS {
            let Some(excluded) = untried.pop().filter(|_| shortest.len() > 1) else { break };
            let others = Vec::from_iter(candidates.iter().copied().filter(|&candidate| candidate != excluded));
            if let Some(conflict) = find_core(&others, EXCLUSION_FAILURE_LIMIT)?.map(minimize).transpose()? {
                (candidates, untried) = (others, conflict.clone());
                shortest = if conflict.len() < shortest.len() { conflict } else { shortest };
            }
        }
        Ok(Some(shortest))
    }
}
