//! One solution, all of them or their number: what `queens` and `cover` share.

use std::ops::ControlFlow;

use backtrail::trace::Until;
use backtrail::{Problem, Solution, Solver, Stopped};
use clap::{Args, value_parser};

use crate::failure::{Failure, Outcome};
use crate::output::Output;

#[derive(Args)]
#[group(skip)]
pub struct Question {
    /// Print every solution
    #[arg(long, group = "question")]
    pub all: bool,

    /// With --all: stop after K solutions
    #[arg(long, value_name = "K", requires = "all", conflicts_with = "count")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    limit: Option<u64>,

    /// Print the number of solutions
    #[arg(long, group = "question")]
    pub count: bool,
}

impl Question {
    /// The stop condition of the search for this answer.
    pub fn get_stop_condition(&self) -> Until {
        if self.all || self.count { self.limit.map_or(Until::end(), Until::solutions) } else { Until::first() }
    }
    /// Prints all solutions, or the one that `find_one` finds. `print` appends a solution to the output, and
    /// `describe_unsolvable` says that there is none.
    pub fn list_solutions<P: Problem>(
        &self,
        solver: &Solver<P>,
        out: &mut Output,
        find_one: impl FnOnce(&Solver<P>) -> Result<Option<Solution<P::Value>>, Stopped>,
        mut print: impl FnMut(&mut Output, &[P::Value]) -> Outcome,
        describe_unsolvable: impl FnOnce() -> String,
    ) -> Outcome {
        if self.all {
            let flow = solver.try_for_each(|solution| match print(out, solution) {
                Ok(()) if Some(out.answer_count()) != self.limit => ControlFlow::Continue(()),
                outcome => ControlFlow::Break(outcome),
            })?;
            flow.break_value().transpose()?;
        } else if let Some(solution) = find_one(solver)? {
            print(out, &solution)?;
        }
        if out.answer_count() == 0 { Err(Failure::NoSolution(describe_unsolvable())) } else { Ok(()) }
    }
}
