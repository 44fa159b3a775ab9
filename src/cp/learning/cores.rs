//! Core-guided search for a weighted sum, after OLL.
//!
//! It assumes that every term is at its least. If some of those cannot all hold, their sum is at least one more: a new
//! variable stands for that sum and takes over part of their weights, so the objective's lower bound rises. Heavy terms
//! are assumed first (stratification), and new sums are made only when no more cores are found without them.

use super::search::{Decisions, LearningSearch, Run};
use crate::cp::propagators::LongLinear;
use crate::cp::{Atom, Literal, Outcome, Propagator, Signed};
use crate::problem::Verdict;

/// It stops once a sum could pass this in magnitude.
const MAX_MAGNITUDE: i128 = 1 << 59;

/// A core of up to this many terms is shrunk, by leaving out each in turn for a run of this many conflicts.
const MAX_MINIMIZED_LENGTH: usize = 100;
const MINIMIZATION_CONFLICT_LIMIT: u64 = 20;

/// While sums are pending, a hard core is not worth waiting for: a run gets this many conflicts.
const PENDING_CONFLICT_LIMIT: u64 = 30;

/// The propagators that it adds are never freed. So it stops once they have this many terms in all, and this many more
/// for each term of the objective.
const MAX_ADDED_TERMS: usize = 1 << 19;
const MAX_ADDED_TERMS_PER_TERM: usize = 32;

pub(super) struct CoreSearch {
    objective: Signed,
    /// The objective is at least `constant`, plus each of `terms` and of `pending_sums` times its weight.
    terms: Vec<(i64, Signed)>,
    constant: i128,
    /// The cores that have no variable yet: the weight, the terms, and the least value of their sum.
    pending_sums: Vec<(i64, Vec<Signed>, i64)>,
    /// Only terms of at least this weight are assumed.
    min_weight: i64,
    /// The propagator that ties the objective to the latest `terms`.
    link: Option<usize>,
    /// The last run found no core.
    is_stratum_done: bool,
    /// The terms that new propagators may still have.
    term_budget: usize,
    pub is_exhausted: bool,
}

impl CoreSearch {
    pub fn new(objective: Signed, terms: Vec<(i64, Signed)>, constant: i128, search: &LearningSearch) -> Self {
        let min_weight = terms.iter().map(|term| term.0).max().unwrap_or(1);
        let mut cores = Self {
            objective,
            term_budget: MAX_ADDED_TERMS + MAX_ADDED_TERMS_PER_TERM * terms.len(),
            terms,
            constant,
            pending_sums: Vec::new(),
            min_weight,
            link: None,
            is_stratum_done: false,
            is_exhausted: false,
        };
        cores.is_exhausted = cores.terms.len() < 2 || !cores.fits_in_64_bits(search);
        cores
    }

    fn fits_in_64_bits(&self, search: &LearningSearch) -> bool {
        let store = &search.engine.store;
        let get_magnitude = |(weight, x): (i64, Signed)| {
            i128::from(weight) * i128::from(store.lower(x).abs().max(store.upper(x).abs()))
        };
        let magnitudes = self.terms.iter().copied().chain([(1, self.objective)]).map(get_magnitude);
        magnitudes.fold(self.constant.abs(), i128::saturating_add) < MAX_MAGNITUDE
    }

    /// Looks for one core. `NoSolution` means that the problem itself has none.
    pub fn run(&mut self, search: &mut LearningSearch, conflict_limit: u64) -> Verdict {
        if std::mem::take(&mut self.is_stratum_done) {
            self.advance_stratum(search);
        }
        if search.return_to_root() != Outcome::Fixpoint {
            return if search.engine.is_infeasible { Verdict::NoSolution } else { Verdict::Interrupted };
        }
        let conflict_limit =
            if self.pending_sums.is_empty() { conflict_limit } else { conflict_limit.min(PENDING_CONFLICT_LIMIT) };
        let store = &search.engine.store;
        let is_assumed = |&index: &usize| {
            self.terms[index].0 >= self.min_weight && store.fixed(self.terms[index].1.variable()).is_none()
        };
        let mut assumed = Vec::from_iter((0..self.terms.len()).filter(is_assumed));
        assumed.sort_by_key(|&index| -self.terms[index].0);
        let assumptions =
            Vec::from_iter(assumed.iter().map(|&index| self.terms[index].1.at_most(store.lower(self.terms[index].1))));
        let run = Run {
            assumptions: &assumptions,
            decisions: Decisions::ActivityGuided,
            conflict_limit,
            effort_limit: u64::MAX,
        };
        match search.search(run) {
            Verdict::NoSolution if !search.core.is_empty() => {
                let core = minimize_core(search, run);
                let least_sum = 1 - core.iter().map(|&index| assumptions[index].value).sum::<i64>();
                self.relax_core(search, Vec::from_iter(core.iter().map(|&index| assumed[index])), least_sum);
                Verdict::Interrupted
            }
            verdict => {
                self.is_stratum_done = true;
                verdict
            }
        }
    }

    /// After a run without a core: makes the pending sums or, without any, assumes lighter terms too.
    fn advance_stratum(&mut self, search: &mut LearningSearch) {
        if !self.pending_sums.is_empty() {
            return self.create_sums(search);
        }
        let lighter = self.terms.iter().map(|term| term.0).filter(|&weight| weight < self.min_weight).max();
        self.min_weight = lighter.map_or(1, |weight| weight.min(self.min_weight / 2).max(1));
    }

    /// The terms of `core` add up to at least `least_sum`.
    fn relax_core(&mut self, search: &mut LearningSearch, core: Vec<usize>, least_sum: i64) {
        if let [index] = core[..] {
            search.require(self.terms[index].1.at_least(least_sum));
        } else {
            let weight = core.iter().map(|&index| self.terms[index].0).min().unwrap_or(0);
            core.iter().for_each(|&index| self.terms[index].0 -= weight);
            self.pending_sums.push((weight, core.iter().map(|&index| self.terms[index].1).collect(), least_sum));
            self.terms.retain(|term| term.0 > 0);
        }
        if search.return_to_root() == Outcome::Fixpoint {
            let lowers = self.terms.iter().map(|&(weight, x)| (weight, search.engine.store.lower(x)));
            let sums = self.pending_sums.iter().map(|&(weight, _, least_sum)| (weight, least_sum));
            let lower: i128 = lowers.chain(sums).map(|(weight, lower)| i128::from(weight) * i128::from(lower)).sum();
            search.require(self.objective.at_least(crate::cp::clamp_to_i64(lower + self.constant)));
        }
    }

    fn create_sums(&mut self, search: &mut LearningSearch) {
        if search.return_to_root() != Outcome::Fixpoint {
            return;
        }
        let to_term = |weight: i64, x: Signed| (if x.is_negated() { -weight } else { weight }, x.variable());
        let (store, mut propagators) = (&mut search.engine.store, Vec::<Box<dyn Propagator>>::new());
        for (weight, members, least_sum) in self.pending_sums.drain(..) {
            let (lower, upper) =
                members.iter().fold((0, 0), |(lower, upper), &x| (lower + store.lower(x), upper + store.upper(x)));
            let sum = store.add_variable(&(lower.max(least_sum)..=upper.max(least_sum)).into()).positive();
            for sign in [1, -1] {
                let terms = members.iter().map(|&x| to_term(sign, x)).chain([to_term(-sign, sum)]);
                propagators.push(Box::new(LongLinear::new(store, terms, 0, Literal::TRUE)));
            }
            self.terms.push((weight, sum));
            self.term_budget = self.term_budget.saturating_sub(2 * members.len());
        }
        self.term_budget = self.term_budget.saturating_sub(self.terms.len());
        self.is_exhausted = self.term_budget == 0 || !self.fits_in_64_bits(search);
        if !self.is_exhausted {
            let terms = self.terms.iter().map(|&(weight, x)| to_term(weight, x)).chain([to_term(-1, self.objective)]);
            propagators.push(Box::new(LongLinear::new(
                &search.engine.store,
                terms,
                -self.constant as i64,
                Literal::TRUE,
            )));
            let link = search.engine.propagator_count() + propagators.len() - 1;
            self.link.replace(link).into_iter().for_each(|old| search.engine.retire_propagator(old));
        }
        search.engine.add_propagators(propagators);
    }
}

/// A part of the search's core that is one too, as indices of the run's assumptions.
fn minimize_core(search: &mut LearningSearch, run: Run) -> Vec<usize> {
    let (mut core, mut necessary_count) = (search.core.clone(), 0);
    // The assumptions are by falling weight, so the lightest are tried first.
    core.sort_unstable_by(|a, b| b.cmp(a));
    while necessary_count < core.len() && (2..=MAX_MINIMIZED_LENGTH).contains(&core.len()) {
        let kept = Vec::from_iter(core.iter().rev().copied().filter(|&index| index != core[necessary_count]));
        let assumptions: Vec<Atom> = kept.iter().map(|&index| run.assumptions[index]).collect();
        let effort_limit = search.engine.effort() + 20_000;
        match search.search(Run {
            assumptions: &assumptions,
            conflict_limit: MINIMIZATION_CONFLICT_LIMIT,
            effort_limit,
            ..run
        }) {
            Verdict::NoSolution if !search.core.is_empty() => {
                let is_kept = |index: &usize| search.core.iter().any(|&position| kept[position] == *index);
                necessary_count = core[..necessary_count].iter().filter(|index| is_kept(index)).count();
                core.retain(is_kept);
            }
            _ => necessary_count += 1,
        }
    }
    core
}
