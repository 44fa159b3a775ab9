//! A short comparison of a space with the plain check, before the space is trusted.
//!
//! Only a whole solution proves a mismatch, since a space may rightly prune earlier or later than the check does.

mod paths;
mod timer;

use std::time::Duration;

use super::{Assignment, Cube, CursorSearch, Problem, Request, Space, Verdict, value_at};
use crate::random::Random;
use paths::{Path, PathSearch};
use timer::Timer;

/// A comparison takes this many solutions for each millisecond that it may last, and at least the first number.
const MIN_SOLUTION_COUNT: usize = 3;
const SOLUTIONS_PER_MILLISECOND: usize = 16;

/// If a check appears to depend on the order, a solution that proves it is sought for this many times as long.
const RECHECK_TIME_FACTOR: u32 = 200;

/// A space contradicts the problem's check, so its answers would be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// The space assigns variables in any order, and the check relies on index order.
    #[error(
        "the check accepts a solution in index order, but rejects its value at position {position} of variable \
         {variable} when other variables are set. This space needs a check that works whichever variables are set: \
         take variables from `iter` or `get`, not from `enumerate` or `len`, or else use the default space"
    )]
    DependsOnOrder {
        /// The variable.
        variable: usize,
        /// The position of its value in its domain.
        position: usize,
    },
    /// The space gives a solution that the check rejects.
    #[error(
        "the space gives a solution whose value at position {position} of variable {variable} the check rejects: add \
         the missing rule to the space, and test it with `check::agree`"
    )]
    WrongSolution {
        /// The first variable that the check rejects.
        variable: usize,
        /// The position of its value in its domain.
        position: usize,
    },
    /// The space lacks a solution that the check accepts.
    #[error(
        "the space excludes a solution of the check, at or after its value at position {position} of variable \
         {variable}: make the space's rules no stricter than the check, and test it with `check::agree`"
    )]
    MissingSolution {
        /// The last variable that the space got to.
        variable: usize,
        /// The position of its value in its domain.
        position: usize,
    },
}

/// Compares a space with a problem's check, along a few random paths. See [`Space::verify`].
pub struct Verifier<'p, P: ?Sized> {
    problem: &'p P,
    request: Request,
    duration: Duration,
}

impl<'p, P: Problem + ?Sized> Verifier<'p, P> {
    /// One that takes about `duration`.
    pub(crate) fn new(problem: &'p P, request: Request, duration: Duration) -> Self {
        Self { problem, request, duration }
    }

    /// One for each of `part_count` comparisons that together take as long as this one.
    pub(crate) fn divide_time(&self, part_count: u32) -> Self {
        Self::new(self.problem, self.request.clone(), self.duration / part_count)
    }

    fn create_timer(&self, duration: Duration) -> Timer {
        Timer::new(duration, self.request.interrupt.clone())
    }

    fn count_rounds(&self) -> usize {
        MIN_SOLUTION_COUNT + SOLUTIONS_PER_MILLISECOND * (self.duration.as_millis() as usize).saturating_sub(4)
    }

    /// Tests that the check of `problem` accepts its solutions whichever of their variables are set.
    pub fn compare_orders(&self, problem: &(impl Problem + ?Sized)) -> Result<(), Mismatch> {
        let (mut search, mut random) = (PathSearch::new(problem), Random::new(self.request.seed, 1));
        let mut timer = self.create_timer(self.duration * 2 / 3);
        for round in 0..self.count_rounds() {
            let mut path = search.find_path(&mut random, &mut timer);
            let mut find_mismatch = |path: &Path<_>| {
                find_order_dependence(problem, path, &mut random, &mut self.create_timer(self.duration / 3))
            };
            if !path.is_solution && round == 0 && find_mismatch(&path).is_some() {
                let mut timer = self.create_timer(self.duration.max(Duration::from_micros(100)) * RECHECK_TIME_FACTOR);
                path = search.find_path(&mut Random::new(self.request.seed, 2), &mut timer);
            }
            if !path.is_solution {
                break;
            }
            find_mismatch(&path).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Tests that the check accepts solutions of `space`, and that `space` has solutions of the check.
    pub fn compare_solutions(&self, space: &impl Space) -> Result<(), Mismatch> {
        let (problem, mut random) = (self.problem, Random::new(self.request.seed, 1));
        let mut search = CursorSearch::new(space.clone().cursor(self.request.clone()), Some(random.clone()));
        let (mut timer, mut assigned) = (self.create_timer(self.duration / 2), Assignment::new(problem.variables()));
        for _ in 0..self.count_rounds() {
            search.start(&Cube::new());
            if search.find_solution(|_| timer.has_time()) != Verdict::Solution {
                break;
            }
            assigned.clear();
            for (variable, position) in search.read_positions().into_iter().enumerate().take_while(|_| timer.has_time())
            {
                let value = value_at(problem, variable, position);
                if !problem.consistent(&assigned, variable, &value) {
                    return Err(Mismatch::WrongSolution { variable, position });
                }
                assigned.push(variable, value);
            }
        }

        let (mut timer, mut plain) = (self.create_timer(self.duration / 2), PathSearch::new(problem));
        for _ in 0..self.count_rounds() {
            let Path { steps, is_solution: true } = plain.find_path(&mut random, &mut timer) else { break };
            search.start(&steps.iter().map(|step| step.0..step.0 + 1).enumerate().collect());
            if search.find_solution(|_| timer.has_time()) == Verdict::NoSolution && !self.request.interrupt.is_flagged()
            {
                let variable = search.last_variable.min(steps.len().saturating_sub(1));
                return Err(Mismatch::MissingSolution {
                    variable,
                    position: steps.get(variable).map_or(0, |step| step.0),
                });
            }
        }
        Ok(())
    }
}

/// A value of `path` that the check rejects in reverse order, in a random order, or beside one other variable.
fn find_order_dependence<P: Problem + ?Sized>(
    problem: &P,
    Path { steps, .. }: &Path<P::Value>,
    random: &mut Random,
    timer: &mut Timer,
) -> Option<Mismatch> {
    let reversed = Vec::from_iter((0..steps.len()).rev());
    let (mut shuffled, mut assigned) = (reversed.clone(), Assignment::in_any_order(problem.variables()));
    random.shuffle(&mut shuffled);
    for order in [&reversed[..], &shuffled].into_iter().chain(shuffled.windows(2)) {
        assigned.clear();
        for &variable in order {
            let (position, value) = steps[variable].clone();
            if !timer.has_time() {
                return None;
            } else if !problem.consistent(&assigned, variable, &value) {
                return Some(Mismatch::DependsOnOrder { variable, position });
            }
            assigned.push(variable, value);
        }
    }
    None
}
