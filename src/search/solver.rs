use std::sync::{Arc, Mutex, PoisonError};

use crate::problem::{Cube, Problem, Solution, WeightedCube, value_at};
use crate::search::depth_first::subproblem::Subproblem;
use crate::search::limits::control::Control;
use crate::search::settings::{Settings, settings_methods};
use crate::search::{Statistics, Stopped};

/// Answers questions about a [`Problem`], as often as it is asked.
///
/// `Ok` always means a complete answer; a search that a limit cut short gives [`Stopped`]. Limits apply to each
/// question afresh, and none is on by default. Counts, solutions and their order depend on neither threads nor CPU.
///
/// ```
/// use std::time::Duration;
/// use backtrail::{Solver, puzzles::Queens};
///
/// let solver = Solver::new(Queens::new(8)).threads(2).time_limit(Duration::from_secs(60));
/// assert_eq!(solver.count()?, 92);
/// assert_eq!(solver.first()?.unwrap()[..], [0, 4, 7, 5, 2, 6, 1, 3]);
/// println!("{}", solver.statistics());
/// # Ok::<(), backtrail::Stopped>(())
/// ```
#[derive(Debug)]
pub struct Solver<P> {
    problem: P,
    /// The assumptions.
    cube: Cube,
    settings: Settings,
    pub(crate) record: StatisticsCell,
}

/// The statistics of the latest question.
#[derive(Debug, Default)]
pub(crate) struct StatisticsCell(Mutex<Statistics>);

impl StatisticsCell {
    pub fn get(&self) -> Statistics {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, statistics: Statistics) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = statistics;
    }
}

impl<P: Problem> Solver<P> {
    /// A solver for `problem`, on all cores and with no limits. Pass a reference to keep the problem.
    pub fn new(problem: P) -> Self {
        Self::with_settings(problem, Settings::default())
    }

    pub(crate) fn with_settings(problem: P, settings: Settings) -> Self {
        Self { problem, cube: Cube::new(), settings, record: StatisticsCell::default() }
    }

    settings_methods!();

    /// Decides whatever is random. The default is 0, and the same seed always gives the same answers.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// The problem.
    pub fn problem(&self) -> &P {
        &self.problem
    }

    /// The same solver with some variables fixed, each to its value. The problem is not rebuilt.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let solver = Solver::new(Queens::new(8));
    /// assert_eq!(solver.assuming([(0, 0)]).count()?, 4);
    /// assert_eq!(solver.assuming([(0, 0), (1, 1)]).first()?, None);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    ///
    /// # Panics
    /// If a variable does not exist. A value that is not in its domain only leaves no solution.
    pub fn assuming(&self, assumptions: impl IntoIterator<Item: Assumption<P::Value>>) -> Solver<&P>
    where
        P::Value: PartialEq,
    {
        let range =
            |variable, value| self.problem.position(self.check_variable(variable), &value).map_or(0..0, |p| p..p + 1);
        let pairs = assumptions.into_iter().map(Assumption::into_pair);
        self.within(pairs.map(|(variable, value)| (variable, range(variable, value))).collect())
    }

    /// The same solver, for only the part of the problem that lies in `cube`.
    ///
    /// # Panics
    /// If the cube names a variable that does not exist.
    pub fn within(&self, mut cube: Cube) -> Solver<&P> {
        cube.iter().for_each(|(variable, _)| _ = self.check_variable(variable));
        cube.extend(self.cube.iter());
        Solver { cube, ..Solver::with_settings(&self.problem, self.settings.clone()) }
    }

    fn check_variable(&self, variable: usize) -> usize {
        assert!(variable < self.problem.variables(), "there is no variable {variable}");
        variable
    }

    /// Goes on with the latest question by asking `question` of another problem, within what is left of the limits.
    pub(crate) fn run_subquery<Q: Problem, T>(
        &self,
        problem: Q,
        question: impl FnOnce(&Solver<Q>) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        self.run_subquery_within(problem, &Cube::new(), question)
    }

    /// Like `run_subquery`, for only the part of `problem` in `cube`.
    pub(crate) fn run_subquery_within<Q: Problem, T>(
        &self,
        problem: Q,
        cube: &Cube,
        question: impl FnOnce(&Solver<Q>) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        self.settings.run_subquery(&self.record, problem, cube, question)
    }

    /// Lets threads share the search in any space, though solutions may then differ from run to run.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn with_portfolio(mut self, has_portfolio: bool) -> Self {
        self.settings.has_portfolio = has_portfolio;
        self
    }

    /// The solution that has each variable at its position.
    pub(crate) fn decode_positions(&self, positions: &[usize]) -> Solution<P::Value> {
        Solution::new(
            (0..).zip(positions).map(|(variable, &position)| value_at(&self.problem, variable, position)).collect(),
        )
    }

    pub(crate) fn cube(&self) -> &Cube {
        &self.cube
    }

    pub(crate) fn create_root(&self) -> Subproblem {
        Subproblem::new(WeightedCube { cube: self.cube.clone(), weight: 1 })
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Starts a question's clock.
    pub(crate) fn create_control(&self) -> Arc<Control> {
        Control::new(self.settings.limits.clone())
    }

    /// Begins a question that consists of follow-ups.
    pub(crate) fn reset_statistics(&self) {
        self.record.set(Statistics::default());
    }

    /// Records a question's statistics.
    pub(crate) fn finish(&self, control: &Control) {
        self.record.set(control.statistics());
    }
}

impl Settings {
    /// Asks `question` of `problem` within what the work in `record` has left of the limits, and adds to that work.
    pub fn run_subquery<P: Problem, T>(
        &self,
        record: &StatisticsCell,
        problem: P,
        cube: &Cube,
        question: impl FnOnce(&Solver<P>) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let (spent, mut settings) = (record.get(), self.clone());
        settings.limits.time = settings.limits.time.map(|limit| limit.saturating_sub(spent.elapsed));
        settings.limits.nodes = settings.limits.nodes.map(|limit| limit.saturating_sub(spent.nodes));
        let solver = Solver { cube: cube.clone(), ..Solver::with_settings(problem, settings) };
        let answer = question(&solver);
        let statistics = spent + solver.statistics();
        record.set(statistics);
        answer.map_err(|stopped| Stopped { statistics, ..stopped })
    }
}

/// A variable with its value, for [`Solver::assuming`]: `(usize, V)`, or in a model `(Int, i64)` or `(Bool, bool)`.
pub trait Assumption<V> {
    /// The variable's index, and the value.
    fn into_pair(self) -> (usize, V);
}

impl<V> Assumption<V> for (usize, V) {
    fn into_pair(self) -> Self {
        self
    }
}
