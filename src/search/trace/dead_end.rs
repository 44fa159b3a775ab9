//! What a trace knows about its dead ends.

use super::{Branch, Step, Trace};
use crate::problem::{Assignment, Problem};

/// The work limit of [`Trace::explain_dead_ends`]. One call of the check costs `CHECK_COST`, plus 1 for each assigned
/// variable.
const MAX_EXPLANATION_COST: usize = 32_000_000;
const CHECK_COST: usize = 16;

/// Why a node has no solution below it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause<V> {
    /// The cursor reported a dead end, which says nothing about the constraint that failed.
    Unknown,
    /// An optimisation has an incumbent, so a constraint or the bound may have failed.
    Bound,
    /// The check rejects every value of this variable.
    EmptyDomain(usize),
    /// The cursor selected this variable, and then skipped each of its values as impossible.
    AllValuesFail(usize),
    /// Every solution needs one of these assignments, and the cursor skipped each as impossible.
    AllAlternativesFail(Vec<(usize, V)>),
}

/// The state of the search at a [`Step::DeadEnd`].
pub(crate) struct DeadEnd<'s, 't, V> {
    pub cause: &'t Cause<V>,
    /// The branches from the root to the node.
    pub path: &'s [&'t Branch<V>],
    /// The chosen and forced values, oldest first.
    pub assigned: &'s [(usize, &'t V)],
}

impl<V> Trace<V> {
    /// Finds a variable with no consistent value at each dead end for which the space named none, so that a
    /// [`Replay`](crate::render::Replay) can name it. `problem` must be the one that was traced.
    ///
    /// Its check must work whichever variables are assigned, as for [`Lookahead`](crate::spaces::Lookahead). It is
    /// called at most two million times; dead ends beyond that limit keep a less specific reason.
    #[must_use]
    pub fn explain_dead_ends<P: Problem<Value = V>>(mut self, problem: &P) -> Self
    where
        V: Clone,
    {
        let (mut assignment, mut remaining_cost) = (Assignment::new(self.variable_count), MAX_EXPLANATION_COST);
        let failed_variables = self.map_dead_ends(|dead_end| {
            if remaining_cost == 0 || !matches!(dead_end.cause, Cause::Unknown | Cause::Bound) {
                return None;
            }
            assignment.clear();
            dead_end.assigned.iter().for_each(|&(variable, value)| assignment.push(variable, value.clone()));
            find_empty_domain(problem, &assignment, &mut remaining_cost)
        });
        for (cause, variable) in self.causes.iter_mut().zip(failed_variables) {
            if let Some(variable) = variable {
                *cause = Cause::EmptyDomain(variable);
            }
        }
        self
    }

    /// The result of `visit` for each dead end, in the order of the steps.
    pub(crate) fn map_dead_ends<T>(&self, mut visit: impl FnMut(&DeadEnd<V>) -> T) -> Vec<T> {
        let (mut path, mut assigned, mut level_starts, mut results) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for step in &self.steps {
            match step {
                Step::Take(branch) => {
                    path.push(branch);
                    level_starts.push(assigned.len());
                    if let Branch::Value(variable, value) = branch {
                        assigned.push((*variable, value));
                    }
                }
                Step::Force(values) => assigned.extend(values.iter().map(|(variable, value)| (*variable, value))),
                Step::Retreat => {
                    path.pop();
                    assigned.truncate(level_starts.pop().unwrap_or(0));
                }
                Step::DeadEnd => {
                    let cause = &self.causes[results.len()];
                    results.push(visit(&DeadEnd { cause, path: &path, assigned: &assigned }));
                }
                Step::Solution => {}
            }
        }
        results
    }
}

/// The first unassigned variable with no consistent value, unless `remaining_cost` reaches 0 first.
fn find_empty_domain<P: Problem>(
    problem: &P,
    assignment: &Assignment<P::Value>,
    remaining_cost: &mut usize,
) -> Option<usize> {
    'variables: for variable in (0..problem.variables()).filter(|&variable| assignment.get(variable).is_none()) {
        for value in problem.domain(variable) {
            *remaining_cost = remaining_cost.saturating_sub(CHECK_COST + assignment.len());
            if *remaining_cost == 0 {
                return None;
            } else if problem.consistent(assignment, variable, &value) {
                continue 'variables;
            }
        }
        return Some(variable);
    }
    None
}
