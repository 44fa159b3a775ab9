//! Random solutions of the plain check, by backtracking in index order.

use super::timer::Timer;
use crate::problem::{Assignment, Problem};
use crate::random::Random;

/// Only this many values of each domain are tried.
const MAX_VALUES: usize = 256;

/// The first variables, with positions and values that the check accepts in index order.
pub(super) struct Path<V> {
    pub steps: Vec<(usize, V)>,
    pub is_solution: bool,
}

pub(super) struct PathSearch<'p, P: Problem + ?Sized> {
    problem: &'p P,
    /// Those of the variables that have been reached.
    domains: Vec<Vec<P::Value>>,
    assigned: Assignment<P::Value>,
}

impl<'p, P: Problem + ?Sized> PathSearch<'p, P> {
    pub fn new(problem: &'p P) -> Self {
        Self { problem, domains: Vec::new(), assigned: Assignment::new(problem.variables()) }
    }

    /// A solution or, if there is none or the time is up, the path that the search is on.
    pub fn find_path(&mut self, random: &mut Random, timer: &mut Timer) -> Path<P::Value> {
        // For each variable that has been reached: its latest position, and how many are still to be tried.
        let (mut frames, variable_count) = (Vec::<(usize, usize)>::new(), self.problem.variables());
        self.assigned.clear();
        while self.assigned.depth() < variable_count && timer.has_time() {
            let variable = self.assigned.depth();
            if variable == self.domains.len() {
                self.domains.push(self.problem.domain(variable).into_iter().take(MAX_VALUES).collect());
            }
            let values = &self.domains[variable];
            if variable == frames.len() {
                frames.push((random.next_below(values.len().max(1)), values.len()));
            }
            let (position, untried_count) = &mut frames[variable];
            if *untried_count > 0 {
                (*position, *untried_count) = (position.checked_sub(1).unwrap_or(values.len() - 1), *untried_count - 1);
                if self.problem.consistent(&self.assigned, variable, &values[*position]) {
                    self.assigned.push(variable, values[*position].clone());
                }
            } else if frames.pop().and(self.assigned.pop()).is_none() {
                break;
            }
        }
        let steps = frames.iter().zip(self.assigned.iter()).map(|(frame, (_, value))| (frame.0, value.clone()));
        Path { steps: steps.collect(), is_solution: self.assigned.depth() == variable_count }
    }
}
