//! Strategies that take turns on one learning search, so that each profits from the clauses of all.
//!
//! A turn is one run between restarts. The next goes to the strategy that has had the least effort for its weight, and
//! a weight follows the strategy's success. Effort is counted and not timed, so one thread always does the same.

use std::sync::Arc;

use super::audit::KnownSolution;
use super::cores::CoreSearch;
use super::exchange::{Exchange, ExchangePort};
use super::neighborhoods::{Neighborhoods, Ordering};
use super::probing::ObjectiveProbe;
use super::search::{Decisions, LearningSearch, Run};
use crate::cp::{Atom, Brancher, Engine, Outcome, Phase, Signed, Store, Variable};
use crate::problem::Verdict;
use crate::random::Random;

/// A neighbourhood gets this many conflicts.
const NEIGHBORHOOD_CONFLICT_LIMIT: u64 = 100;

/// The search around the hints gets this many, and a probe of the objective at most this many.
const HINT_CONFLICT_LIMIT: u64 = 1000;
const MAX_PROBE_CONFLICTS: u64 = 1000;

/// One run of `Activity` in this many follows the saved phases, and not the best solution.
const SAVED_PHASE_PERIOD: u64 = 4;

/// The factors by which a success and a failure change a strategy's weight, and the limits of that weight.
struct WeightRule {
    reward: f64,
    decay: f64,
    min: f64,
    max: f64,
}

const NEIGHBORHOOD_WEIGHT: WeightRule = WeightRule { reward: 1.5, decay: 0.95, min: 0.2, max: 4.0 };
const LOWER_BOUND_WEIGHT: WeightRule = WeightRule { reward: 1.1, decay: 0.95, min: 0.1, max: 1.5 };

impl WeightRule {
    fn update(&self, weight: f64, has_succeeded: bool) -> f64 {
        (weight * if has_succeeded { self.reward } else { self.decay }).clamp(self.min, self.max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Strategy {
    Declared,
    Activity,
    LowerBound,
    Neighborhoods,
}

const STRATEGIES: [Strategy; 4] =
    [Strategy::Declared, Strategy::Activity, Strategy::LowerBound, Strategy::Neighborhoods];

/// Which strategies a portfolio may use.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum StrategySet {
    /// Only the declared phases decide.
    Declared,
    #[default]
    All,
}

/// What is minimised. It is at least `constant` plus each of `terms` times its positive weight, if there are any.
#[derive(Clone)]
pub(crate) struct Objective {
    pub variable: Signed,
    pub terms: Vec<(i64, Signed)>,
    pub constant: i128,
}

/// What a portfolio knows of a problem beside its constraints.
#[derive(Default)]
pub(crate) struct SearchPlan {
    /// The declared phases, and then those that fix every variable.
    pub phases: Vec<Phase>,
    pub declared_phase_count: usize,
    /// Replaces the default of [`Brancher::max_candidates`].
    pub max_candidates: Option<usize>,
    pub strategies: StrategySet,
    pub objective: Option<Objective>,
    /// The variables that a neighbourhood keeps or sets free.
    pub decision_variables: Vec<Variable>,
    pub orderings: Vec<Ordering>,
    /// For each variable, its value in a solution to start from.
    pub hints: Vec<Option<i64>>,
    pub seed: u64,
    pub thread_index: usize,
    /// Set if other threads may search the same problem.
    pub exchange: Option<Exchange>,
}

#[derive(Clone, Copy)]
struct Share {
    weight: f64,
    /// Its effort, each part divided by the weight that it had then.
    virtual_time: f64,
    run_count: u64,
}

pub(crate) struct Portfolio<'p> {
    search: LearningSearch<'p>,
    objective: Option<Signed>,
    shares: [Share; STRATEGIES.len()],
    cores: Option<CoreSearch>,
    /// It is built from the plan's parts when it is first needed.
    neighborhoods: Result<Neighborhoods, (Vec<Variable>, Vec<Ordering>, Random)>,
    /// The best solution of any thread, with its objective value.
    best: Option<(i64, Arc<[i64]>)>,
    /// Assumptions for a first run, from the hints.
    hints: Vec<Atom>,
    /// The probes of complete runs, and of neighbourhoods.
    probe: ObjectiveProbe,
    neighborhood_probe: ObjectiveProbe,
    conflicts_at_best: u64,
    /// How far above its lower bound the objective may be in the next run of `LowerBound`.
    bound_step: i64,
}

impl<'p> Portfolio<'p> {
    pub fn new(mut engine: Engine<'p>, plan: SearchPlan) -> Self {
        let create_random = |stream: u64| Random::new(plan.seed, 2 * plan.thread_index as u64 + stream);
        let is_free = plan.strategies == StrategySet::All;
        let mut brancher = Brancher::new(plan.phases, &mut engine, create_random(0));
        brancher.max_candidates = plan.max_candidates.unwrap_or(brancher.max_candidates);
        let hints = (0..).zip(&plan.hints).filter_map(|(x, &value)| Some(Variable(x).equal_to(value?))).collect();
        brancher.preferred_values = plan.hints;
        brancher.preferred_values.resize(engine.store.variable_count(), None);
        for &(_, x) in plan.objective.iter().flat_map(|objective| &objective.terms).filter(|(_, x)| x.is_negated()) {
            brancher.preferred_values[x.variable().index()].get_or_insert(engine.store.max(x.variable()));
        }
        let mut search = LearningSearch::new(engine, brancher, plan.declared_phase_count);
        search.port = plan.exchange.map(|exchange| ExchangePort::new(exchange, plan.thread_index));
        for &(literal, starts) in &plan.orderings {
            search.activities.bump(literal, 1e-3);
            starts.into_iter().for_each(|start| search.is_start[start.index()] = true);
        }

        let objective = plan.objective.as_ref().map(|objective| objective.variable);
        let cores = plan.objective.filter(|_| is_free);
        let cores =
            cores.map(|Objective { variable, terms, constant }| CoreSearch::new(variable, terms, constant, &search));
        let declared_weight = if plan.declared_phase_count > 0 { 0.5 } else { 0.0 };
        let weights = if is_free { [declared_weight, 1.0, 0.5, 1.0] } else { [1.0, 0.0, 0.0, 0.0] };
        let mut shares = weights.map(|weight| Share { weight, virtual_time: 0.0, run_count: 0 });
        shares[0].virtual_time = 1.0;
        Self {
            search,
            objective,
            shares,
            cores,
            neighborhoods: Err((plan.decision_variables, plan.orderings, create_random(1))),
            best: None,
            hints,
            probe: ObjectiveProbe::new(),
            neighborhood_probe: ObjectiveProbe::new(),
            conflicts_at_best: 0,
            bound_step: 0,
        }
    }

    /// At a solution, it has every variable fixed.
    pub fn store(&self) -> &Store {
        &self.search.engine.store
    }

    pub fn effort(&self) -> u64 {
        self.search.engine.effort()
    }

    /// After `NoSolution`: the indices of assumptions that cannot all hold.
    pub fn core(&self) -> &[usize] {
        &self.search.core
    }

    /// Whether a propagation was too long for the trail, so that this search cannot go on.
    pub fn has_overflowed(&self) -> bool {
        self.store().trail.has_overflowed
    }

    pub fn get_mean_nogood_length(&self) -> f64 {
        self.search.length_sum as f64 / self.search.conflict_count().max(1) as f64
    }

    /// The share of the effort that it should get beside a search that learns nothing.
    ///
    /// That goes by how many of its conflict's levels a nogood has. With all, it prunes no more than backtracking.
    pub fn get_effort_share(&self) -> f64 {
        match self.search.lbd_sum as f64 / self.search.level_sum.max(1) as f64 {
            ..=0.5 => 0.5,
            ..=0.8 => 1.0 / 16.0,
            _ => 1.0 / 64.0,
        }
    }

    /// No solution that is still allowed has a lower objective value.
    pub fn get_objective_bound(&self) -> Option<i64> {
        self.objective.map(|objective| self.store().find_lower_before(objective, 0).0)
    }

    /// The solution of the test mode, against which each nogood is checked.
    pub fn known_solution_mut(&mut self) -> &mut Option<KnownSolution> {
        &mut self.search.known_solution
    }

    /// Allows only solutions in which `atom` holds, from now on.
    pub fn require(&mut self, atom: Atom) {
        self.search.require(atom);
    }

    /// Gives the next strategy one run under `assumptions`.
    pub fn run(&mut self, assumptions: &[Atom], conflict_limit: u64, effort_limit: u64) -> Verdict {
        self.adopt_best(None);
        let run = Run { assumptions, decisions: Decisions::ActivityGuided, conflict_limit, effort_limit };
        let (index, effort_before) = (self.choose_strategy(assumptions), self.effort());
        let bound_before = self.get_objective_bound();
        let verdict = match STRATEGIES[index] {
            _ if !self.hints.is_empty() => {
                let hints = std::mem::take(&mut self.hints);
                self.search_part(Run { conflict_limit: HINT_CONFLICT_LIMIT, ..run }, &hints).0
            }
            Strategy::Declared => self.search_with_probe(Run { decisions: Decisions::Declared, ..run }),
            Strategy::Activity if (self.shares[index].run_count + 1).is_multiple_of(SAVED_PHASE_PERIOD) => {
                self.search_with_probe(Run { decisions: Decisions::ActivitySaved, ..run })
            }
            Strategy::Activity => self.search_with_probe(run),
            Strategy::LowerBound => self.raise_bound(run),
            Strategy::Neighborhoods => self.search_neighborhood(run),
        };
        if verdict == Verdict::Solution {
            self.record_solution();
        }
        let has_raised_bound = self.get_objective_bound() > bound_before;
        let (effort, share) = (self.effort() - effort_before + 100, &mut self.shares[index]);
        share.run_count += 1;
        share.virtual_time += effort as f64 / share.weight;
        share.weight = match STRATEGIES[index] {
            Strategy::Neighborhoods => NEIGHBORHOOD_WEIGHT.update(share.weight, verdict == Verdict::Solution),
            Strategy::LowerBound => LOWER_BOUND_WEIGHT.update(share.weight, has_raised_bound),
            _ => share.weight,
        };
        verdict
    }

    fn choose_strategy(&mut self, assumptions: &[Atom]) -> usize {
        let is_available = |index: &usize| {
            self.shares[*index].weight > 0.0
                && match STRATEGIES[*index] {
                    Strategy::LowerBound => assumptions.is_empty() && self.best.is_some(),
                    Strategy::Neighborhoods => self.best.is_some() && self.objective.is_some(),
                    _ => true,
                }
        };
        let get_time = |index: &usize| self.shares[*index].virtual_time.to_bits();
        let chosen = (0..STRATEGIES.len()).filter(is_available).min_by_key(get_time).unwrap_or(0);
        // A strategy that has to wait saves up no time.
        let now = self.shares[chosen].virtual_time;
        self.shares.iter_mut().for_each(|share| share.virtual_time = share.virtual_time.max(now));
        chosen
    }

    /// Searches where `probe` holds too. Also returns whether that was what left no solution.
    fn search_under(&mut self, run: Run, probe: Atom) -> (Verdict, bool) {
        let verdict = self.search.search(Run { assumptions: &[run.assumptions, &[probe]].concat(), ..run });
        let is_refuted = self.search.core.contains(&run.assumptions.len());
        (if is_refuted { Verdict::Interrupted } else { verdict }, is_refuted)
    }

    /// Searches where most of `preferred` hold. Also returns whether that part has no solution.
    fn search_part(&mut self, run: Run, preferred: &[Atom]) -> (Verdict, bool) {
        match self.search.search_part(run, preferred) {
            Verdict::NoSolution => (Verdict::Interrupted, true),
            verdict => (verdict, false),
        }
    }

    fn search_with_probe(&mut self, run: Run) -> Verdict {
        let store = &self.search.engine.store;
        let Some(probe) = self.objective.and_then(|objective| self.probe.create_assumption(store, objective)) else {
            return self.search.search(run);
        };
        let (verdict, is_refuted) =
            self.search_under(Run { conflict_limit: run.conflict_limit.min(MAX_PROBE_CONFLICTS), ..run }, probe);
        if verdict == Verdict::Interrupted {
            self.probe.record_failure(if is_refuted { 2 } else { 8 });
        }
        verdict
    }

    /// Works on the lower bound: by cores if the objective is a sum, and otherwise by assuming a value near the bound.
    fn raise_bound(&mut self, run: Run) -> Verdict {
        if let Some(cores) = self.cores.as_mut().filter(|cores| !cores.is_exhausted) {
            return cores.run(&mut self.search, run.conflict_limit);
        }
        let Some(objective) = self.objective.filter(|_| self.search.return_to_root() == Outcome::Fixpoint) else {
            return self.search.search(run);
        };
        let (lower, upper) = (self.store().lower(objective), self.store().upper(objective));
        self.bound_step = self.bound_step.min((upper - lower) / 2);
        let (verdict, is_refuted) = self.search_under(run, objective.at_most(lower + self.bound_step));
        self.bound_step = if is_refuted { 2 * self.bound_step + 1 } else { self.bound_step / 2 };
        verdict
    }

    fn search_neighborhood(&mut self, run: Run) -> Verdict {
        if let Err((variables, orderings, random)) = &mut self.neighborhoods {
            self.search.return_to_root();
            self.neighborhoods = Ok(Neighborhoods::new(
                &self.search,
                std::mem::take(variables),
                std::mem::take(orderings),
                random.clone(),
            ));
        }
        let (Ok(neighborhoods), Some((_, solution))) = (&mut self.neighborhoods, &self.best) else {
            return Verdict::Interrupted;
        };
        let (engine, conflict_start) = (&self.search.engine, self.search.conflict_count());
        let probe =
            self.objective.and_then(|objective| self.neighborhood_probe.create_assumption(&engine.store, objective));
        let kept = Vec::from_iter(probe.into_iter().chain(neighborhoods.choose_assumptions(engine, solution)));
        self.search.engine.store.extra_effort += 4 * solution.len() as u64;
        let (verdict, is_refuted) = self.search_part(Run { conflict_limit: NEIGHBORHOOD_CONFLICT_LIMIT, ..run }, &kept);
        if verdict == Verdict::Solution {
            self.neighborhood_probe.record_improvement(self.search.conflict_count() - conflict_start);
        } else {
            self.neighborhood_probe.record_failure(4);
            // A failure under a probe says little about the size.
            self.neighborhoods.iter_mut().filter(|_| probe.is_none()).for_each(|all| all.adapt_size(is_refuted));
        }
        verdict
    }

    fn record_solution(&mut self) {
        let Some(objective) = self.objective else {
            return self.search.brancher.prefer_current_values(&self.search.engine.store);
        };
        let conflict_count = self.search.conflict_count();
        self.probe.record_improvement(conflict_count - std::mem::replace(&mut self.conflicts_at_best, conflict_count));
        self.adopt_best(Some((self.store().lower(objective), self.search.read_solution().into())));
    }

    /// Makes the best of `solution` and of the other threads' the one that guides the search.
    fn adopt_best(&mut self, solution: Option<(i64, Arc<[i64]>)>) {
        let best = match &self.search.port {
            Some(port) => port.exchange_best(solution),
            None => solution,
        };
        if let Some((value, values)) = best.filter(|best| self.best.as_ref().is_none_or(|old| best.0 < old.0)) {
            self.search.brancher.preferred_values = values.iter().copied().map(Some).collect();
            self.best = Some((value, values));
        }
    }
}
