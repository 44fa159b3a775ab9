//! A minimal set of variables that cannot all have a value.
//!
//! Each variable gets one more position, which leaves it out, and the search assumes that none takes it. The variables
//! of an unsatisfiable core are then left out one at a time, and each new core discards all that it lacks.

use super::Learning;
use super::engine::{create_portfolio, list_atoms};
use super::propagator::to_engine_variable;
use crate::problem::{Cube, Problem, Request, Restarts, Verdict};

impl<P: Problem + ?Sized> Learning<'_, P> {
    /// The variables, or `Some(None)` if there is a solution in `cube`. `None` if it was interrupted.
    pub(crate) fn find_conflict(&self, cube: &Cube, request: &Request) -> Option<Option<Vec<usize>>> {
        let (mut portfolio, domains) = (create_portfolio(&self.0, request, true), &self.0.domains);
        let get_absence = |variable| to_engine_variable(variable).at_least(domains.size(variable) as i64);
        let to_atoms = |&variable: &usize| {
            list_atoms(variable, cube.range(variable), domains.size(variable)).map(move |atom| (variable, atom))
        };
        let (mut candidates, mut necessary, mut omitted) = (Vec::from_iter(0..domains.variables()), Vec::new(), None);
        loop {
            let (variables, atoms): (Vec<usize>, Vec<_>) = candidates.iter().flat_map(to_atoms).unzip();
            let assumptions = [atoms, omitted.map(get_absence).into_iter().collect()].concat();
            let mut verdicts =
                Restarts::Luby(100).list_failure_limits().map(|limit| portfolio.run(&assumptions, limit, u64::MAX));
            let verdict = verdicts.find(|&verdict| request.interrupt.is_set() || verdict != Verdict::Interrupted);
            if request.interrupt.is_flagged() {
                return None;
            } else if verdict == Some(Verdict::NoSolution) {
                let mut core = Vec::from_iter(portfolio.core().iter().filter_map(|&index| variables.get(index)));
                core.sort_unstable();
                let discarded = candidates.extract_if(.., |variable| core.binary_search(&&*variable).is_err());
                discarded.chain(omitted).for_each(|variable| portfolio.require(get_absence(variable)));
            } else if let Some(variable) = omitted {
                to_atoms(&variable).for_each(|(_, atom)| portfolio.require(atom));
                necessary.push(variable);
            } else {
                return Some(None);
            }
            omitted = candidates.pop();
            if omitted.is_none() {
                necessary.sort_unstable();
                return Some(Some(necessary));
            }
        }
    }
}
