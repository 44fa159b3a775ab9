//! The learning engine, set up for a problem. Each of its variables holds a position.

use std::ops::Range;
use std::sync::Mutex;

use super::propagator::{CheckPropagator, SharedPropagator, to_engine_variable};
use crate::cp::learning::{Portfolio, SearchPlan};
use crate::cp::{Atom, Domain, Engine, Phase, Pick, Try};
use crate::problem::{Goal, InterruptibleCheck, Problem, Request};
use crate::spaces::Lookahead;

/// A decision compares this many variables. A check is cheap, so a scan of thousands would take most of the time.
const MAX_CANDIDATES: usize = 128;

/// With `allows_absence`, a variable may also be left out, by taking the position after its last.
pub(super) fn create_portfolio<'p, P: Problem + ?Sized>(
    space: &Lookahead<'p, P>,
    request: &Request,
    allows_absence: bool,
) -> Portfolio<'p> {
    let check = InterruptibleCheck { problem: space.problem, interrupt: request.interrupt.clone() };
    let (mut propagator, mut engine) = (CheckPropagator::new(check, space.domains.clone()), Engine::new());
    engine.store.interrupt = request.interrupt.clone();
    let variable_count = space.domains.variables();
    for variable in 0..variable_count {
        let absence = allows_absence.then_some(space.domains.size(variable));
        let positions = propagator.filter_at_root(variable).into_iter().chain(absence);
        let domain = Domain::of_runs(positions.map(|position| (position as i64, position as i64)));
        engine.is_infeasible |= domain.len() == 0;
        engine.store.add_variable(&if domain.len() == 0 { [0].into() } else { domain });
    }
    // A propagation removes each value at most once, and they are all in memory already.
    engine.max_new_trail_entries = usize::MAX;
    if let Some(weights) = &mut engine.weights {
        weights.grow_to(variable_count + 1);
        for variable in 0..variable_count {
            weights.bump(to_engine_variable(variable).index(), propagator.get_degree(variable) as u32);
        }
    }
    engine.add_propagators([Box::new(SharedPropagator(Mutex::new(propagator))) as Box<_>]);
    engine.propagate_root();
    let phase = Phase {
        variables: (0..variable_count).map(|variable| to_engine_variable(variable).into()).collect(),
        pick: Pick::WeightedDegree,
        values: if request.goal == Goal::Any { Try::Random } else { Try::Best },
    };
    let (phases, max_candidates) = (vec![phase], Some(MAX_CANDIDATES));
    Portfolio::new(engine, SearchPlan { phases, max_candidates, seed: request.seed, ..SearchPlan::default() })
}

/// The atoms that keep `variable`, which has `size` positions, to `positions`.
pub(super) fn list_atoms(variable: usize, positions: Range<usize>, size: usize) -> impl Iterator<Item = Atom> {
    let (x, start, end) =
        (to_engine_variable(variable), positions.start.min(size) as i64, positions.end.min(size) as i64);
    let atoms =
        if start + 1 == end { [x.equal_to(start), Atom::TRUE] } else { [x.at_least(start), x.at_most(end - 1)] };
    atoms.into_iter().filter(|&atom| atom != Atom::TRUE)
}

/// The effort that learning should get for each unit that forward checking gets.
///
/// A dead end of forward checking has up to one cause for each variable. A nogood prunes more by each variable that it
/// leaves out. One that is far longer is about single values of large domains, and costs more than it prunes.
pub(super) fn compute_effort_ratio(portfolio: &Portfolio, variable_count: usize) -> f64 {
    match (portfolio.get_mean_nogood_length(), variable_count as f64) {
        (length, count) if length + 20.0 < count => 16.0,
        (length, count) if length < 8.0 * count => 2.0 / 3.0,
        _ => 1.0 / 32.0,
    }
}
