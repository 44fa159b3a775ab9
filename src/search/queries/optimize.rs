//! The best solution: by a space's solver where the objective is a variable, and otherwise by branch and bound.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::bounded::{Bounded, Incumbent, IncumbentBound};
use super::objective::{Best, Objective};
use crate::problem::{Assignment, Goal, Problem, Request, Solution, Space, value_at};
use crate::search::limits::control::Control;
use crate::search::parallel::{portfolio, work_splitting};
use crate::search::{Solver, Stopped, Unproved};

/// How far an optimisation got. See [`Solver::best_within_limits`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Optimization<V> {
    /// No solution is better.
    Optimal(Best<V>),
    /// The search was stopped. This is the best solution that it had found, and there may be better ones.
    Feasible {
        /// The solution and its value.
        best: Best<V>,
        /// A value that no solution can improve on, if the search has proved one.
        bound: Option<i64>,
    },
    /// There is no solution.
    Infeasible,
    /// The search was stopped before it found a solution.
    Unknown(Stopped),
}

impl<P: Problem> Solver<P> {
    /// The solution with the least `value`, or `None` if there is none.
    ///
    /// It looks at every solution. To prune, give [`best`](Self::best) an objective with a [bound](Objective::bound),
    /// or one from [`Model::minimize`](crate::model::Model::minimize).
    pub fn minimize(&self, value: impl Fn(&[P::Value]) -> i64 + Sync) -> Result<Option<Best<P::Value>>, Stopped> {
        self.best(&Objective::minimize(value))
    }

    /// Like [`minimize`](Self::minimize), for the greatest `value`.
    pub fn maximize(&self, value: impl Fn(&[P::Value]) -> i64 + Sync) -> Result<Option<Best<P::Value>>, Stopped> {
        self.best(&Objective::maximize(value))
    }

    /// The best solution by `objective`, or `None` if there is none. Its value never depends on the threads.
    /// Which of several optimal solutions of a [`Model`](crate::model::Model) it is may, unless there is only one thread.
    pub fn best(&self, objective: &Objective<P::Value>) -> Result<Option<Best<P::Value>>, Stopped> {
        self.optimize(objective, |_| ())
    }

    /// Like [`best`](Self::best), and `improved` gets each solution that improves on those before it.
    ///
    /// If the search is stopped, the best so far is in [`Stopped::best`].
    ///
    /// ```
    /// use backtrail::{Objective, Solver, puzzles::Queens};
    ///
    /// // The queens' distance from the main diagonal can only grow as more are placed.
    /// let off = |(row, &column): (usize, &usize)| row.abs_diff(column) as i64;
    /// let objective = Objective::minimize(|columns| (0..).zip(columns).map(off).sum())
    ///     .bound(|placed| placed.iter().map(off).sum());
    /// let best = Solver::new(Queens::new(8)).optimize(&objective, |better| println!("{}", better.value))?;
    /// assert_eq!(best.unwrap().value, 20);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn optimize(
        &self,
        objective: &Objective<P::Value>,
        mut improved: impl FnMut(&Best<P::Value>),
    ) -> Result<Option<Best<P::Value>>, Stopped> {
        let (control, mut best, mut count) = (self.create_control(), None, 0);
        let space = self.create_space(&control);
        let mut accept = |found: Best<P::Value>, positions: Vec<usize>| {
            improved(&found);
            (best, count) = (Some((found, positions)), count + 1);
        };
        let objective_variable = objective.variable.map(|variable| (variable, objective.maximize));
        let request = Request {
            objective: objective_variable,
            ordered: false,
            ..self.settings().create_request(Goal::Optimize, &control)
        };
        let portfolio_outcome = objective_variable.and_then(|_| {
            portfolio::run_portfolio(&space, request, self.cube(), self.settings(), &control, &mut |positions| {
                let solution = self.decode_positions(&positions);
                accept(Best { value: (objective.value)(&solution), solution }, positions);
            })
        });
        let is_complete = portfolio_outcome
            .map_or_else(|| self.branch_and_bound(space, objective, &control, accept), |outcome| outcome.is_complete);
        self.finish(&control);
        if is_complete {
            return Ok(best.map(|(best, _)| best));
        }
        let best = best.map(|(Best { solution, value }, positions)| {
            let bound = match objective.variable.zip(portfolio_outcome.and_then(|outcome| outcome.objective_bound)) {
                Some((variable, position)) => {
                    let mut values = solution.into_vec();
                    values[variable] = value_at(self.problem(), variable, position);
                    Some((objective.value)(&values))
                }
                None => objective.bound.as_ref().map(|bound| bound(&Assignment::new(positions.len()))),
            };
            Box::new(Unproved { positions, value, bound })
        });
        Err(Stopped { best, ..control.create_stop_error(count) })
    }

    /// Gives `accept` each improvement, and returns whether the search was complete.
    fn branch_and_bound(
        &self,
        space: impl Space<Value = P::Value>,
        objective: &Objective<P::Value>,
        control: &Arc<Control>,
        mut accept: impl FnMut(Best<P::Value>, Vec<usize>),
    ) -> bool {
        let incumbent = Incumbent::default();
        let space = Bounded::new(space, self.problem(), objective, &incumbent);
        work_splitting::search(space, Goal::First, [self.create_root()], self.settings(), control, &mut |batch| {
            for (found, positions) in batch.values {
                if objective.is_improvement(found.value, incumbent.get().map(|best| best.value)) {
                    incumbent.set(IncumbentBound::new(objective, found.value, &positions));
                    accept(found, positions);
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// The best solution that the limits allow it to find, with whether that is proved to be optimal.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use backtrail::{Optimization, Solver, model::Model};
    /// let mut model = Model::new();
    /// let [x, y] = model.ints(0..);
    /// model.post((3 * x + 5 * y).eq(44));
    /// let fewest = model.minimize(x + y);
    /// match Solver::new(model).time_limit(Duration::from_secs(10)).best_within_limits(&fewest) {
    ///     Optimization::Optimal(best) => assert_eq!(best.value, 10),
    ///     Optimization::Feasible { best, bound } => println!("{}, and at least {bound:?}", best.value),
    ///     Optimization::Infeasible => panic!("there is no solution"),
    ///     Optimization::Unknown(stopped) => return Err(stopped),
    /// }
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn best_within_limits(&self, objective: &Objective<P::Value>) -> Optimization<P::Value> {
        match self.best(objective) {
            Ok(best) => best.map_or(Optimization::Infeasible, Optimization::Optimal),
            Err(Stopped { best: Some(best), .. }) => Optimization::Feasible {
                best: Best { solution: self.decode(&best), value: best.value },
                bound: best.bound,
            },
            Err(stopped) => Optimization::Unknown(stopped),
        }
    }

    /// The solution that a stopped optimisation of this problem had reached.
    pub fn decode(&self, best: &Unproved) -> Solution<P::Value> {
        self.decode_positions(&best.positions)
    }
}
