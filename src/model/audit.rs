//! The audits of the learning engine, in terms of a model's outputs.

use super::Model;
use super::compile::Purpose;
use super::solver::ModelSolver;
use crate::cp::learning::{Audit, KnownSolution};
use crate::problem::{Goal, Request, Verdict};
use crate::random::Random;

/// An audited search restarts after this many conflicts.
const CONFLICTS_PER_RUN: u64 = 50;

impl Model {
    /// Audits the engine for learning. The audit's solutions have only the outputs.
    pub(crate) fn audit_reasons(&self, random: &mut Random) -> Audit {
        let program = self.get_program(Purpose::Learning);
        let mut audit = Audit::run(program.engine.clone(), random);
        for values in audit.solutions.iter_mut().chain(audit.invalid_reason.as_mut().map(|(_, values)| values)) {
            *values = program.outputs.iter().map(|term| values[term.variable.index()] + term.offset).collect();
        }
        audit
    }

    /// Searches until it has a solution as good as `solution`. The error says what excluded that one.
    pub(crate) fn audit_nogoods(&self, solution: &[i64]) -> Result<(), String> {
        let program = self.get_program(Purpose::Learning);
        let mut engine = program.engine.clone();
        let mut pairs = program.outputs.iter().zip(solution);
        engine.is_infeasible |= solution.len() != program.outputs.len()
            || pairs.any(|(term, value)| engine.store.fix(term.variable, value.saturating_sub(term.offset)).is_err());
        let known = KnownSolution::complete(engine).ok_or("propagation")?;

        let objective = self.objective.map(|(x, is_maximized)| (x.variable(), is_maximized));
        let minimized = objective.map(|(output, is_maximized)| {
            let x = program.outputs[output].variable;
            (x.with_sign(is_maximized), known.values[x.index()] * if is_maximized { -1 } else { 1 })
        });
        let request = Request { goal: Goal::Optimize, objective, ..Request::unlimited() };
        let mut portfolio = ModelSolver::new(self, request, Default::default()).create_portfolio(program);
        *portfolio.known_solution_mut() = Some(known);
        loop {
            let verdict = portfolio.run(&[], CONFLICTS_PER_RUN, u64::MAX);
            if let Some(nogood) = portfolio.known_solution_mut().as_mut().and_then(|known| known.invalid_nogood.take())
            {
                return Err(format!("the nogood [{nogood}]"));
            }
            match (verdict, minimized) {
                (Verdict::NoSolution, _) => return Err("a proof that there is no solution".into()),
                (Verdict::Interrupted, _) if !portfolio.has_overflowed() => {}
                (Verdict::Solution, Some((x, known_value))) if portfolio.store().lower(x) > known_value => {
                    portfolio.require(x.at_most(portfolio.store().lower(x) - 1));
                }
                _ => return Ok(()),
            }
        }
    }
}
