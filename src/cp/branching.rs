//! Which variable to branch on, and how.

use super::{Atom, Cells, Engine, Store, Term, Variable};
use crate::random::Random;

/// After this many propagations without a failure, weighted degree looks only at a number of variables that is in
/// proportion to the last decision's changes. A long and easy descent then takes linear time.
const LONG_SUCCESS_STREAK: usize = 1000;

/// A bound beyond this is taken to stand for no bound at all.
const UNBOUNDED: i64 = 1 << 32;

/// A domain with more values than this is not counted through: its span stands in.
const MAX_COUNTED_VALUES: u64 = 4096;

/// Which open variable to branch on. Ties go to the earliest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The first.
    InputOrder,
    /// The one with the fewest values.
    FirstFail,
    /// The one with the most values.
    AntiFirstFail,
    /// The one with the least value.
    Smallest,
    /// The one with the greatest value.
    Largest,
    /// The one with the widest gap between its two least values.
    MaxRegret,
    /// The one with the fewest values for the number of its constraints and their failures: dom/wdeg.
    WeightedDegree,
    /// The one that is in the most constraints.
    Occurrence,
    /// The one with the fewest values and, among those, the one that is in the most constraints.
    MostConstrained,
}

/// Which values to try first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Try {
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The middle one.
    Median,
    /// The one nearest to the mean of the bounds.
    Middle,
    /// The lower half.
    Split,
    /// The upper half.
    ReverseSplit,
    /// One drawn by the solver's seed.
    Random,
    /// The one that the variable had in the best solution so far, or else its hint, or else the least.
    Best,
    /// Those up to the first hole or, if there is none, the lower half.
    FirstInterval,
    /// All but the least.
    ExceptMin,
    /// All but the greatest.
    ExceptMax,
    /// All but the middle one.
    ExceptMedian,
    /// All but one drawn by the solver's seed.
    ExceptRandom,
}

/// Variables to branch on, and how.
#[derive(Clone, Debug)]
pub(crate) struct Phase<V = Term> {
    pub variables: Vec<V>,
    pub pick: Pick,
    pub values: Try,
}

/// Makes decisions by a list of phases. A decision is an atom, and the other branch is its negation.
pub(crate) struct Brancher {
    phases: Vec<Phase>,
    /// For each phase, how many of its first variables are known to be fixed.
    fixed_counts: Cells,
    random: Random,
    /// The store's changes at the last decision.
    change_count: usize,
    /// Weighted degree looks at no more than this many open variables for one decision.
    pub max_candidates: usize,
    /// Wider domains are halved, whatever the phase says.
    pub max_enumerated_size: u64,
    /// For each variable, the value that [`Try::Best`] tries.
    pub preferred_values: Vec<Option<i64>>,
}

impl Brancher {
    pub fn new(mut phases: Vec<Phase>, engine: &mut Engine, random: Random) -> Self {
        for Phase { variables, pick, .. } in &mut phases {
            variables.retain(|term| engine.store.fixed(term.variable).is_none());
            // Before the first failure, a weight is one more than the number of the variable's constraints.
            if let (Pick::Occurrence | Pick::MostConstrained, Some(weights)) = (*pick, &engine.weights) {
                variables.sort_by_key(|term| weights.inverse(term.variable.index()).to_bits());
            }
        }
        let fixed_counts = engine.store.add_cells(phases.iter().map(|_| 0));
        let (max_candidates, max_enumerated_size) = (2048, u64::MAX);
        Self {
            phases,
            fixed_counts,
            random,
            change_count: 0,
            max_candidates,
            max_enumerated_size,
            preferred_values: Vec::new(),
        }
    }

    /// From now on, prefers the values that the variables are fixed to.
    pub fn prefer_current_values(&mut self, store: &Store) {
        self.preferred_values.clear();
        self.preferred_values.extend((0..store.variable_count() as u32).map(|x| store.fixed(Variable(x))));
    }

    /// The next decision in `phases`, or `None` if their variables are all fixed.
    #[inline]
    pub fn decide(&mut self, engine: &mut Engine, phases: std::ops::Range<usize>) -> Option<Atom> {
        let before = std::mem::replace(&mut self.change_count, engine.store.change_count());
        let is_easy = engine.success_streak > LONG_SUCCESS_STREAK;
        let reach = if is_easy { 64 + 16 * self.change_count.abs_diff(before) } else { usize::MAX };
        for index in phases.start..phases.end.min(self.phases.len()) {
            let (Phase { variables, pick, values }, store) = (&self.phases[index], &mut engine.store);
            let known = store.get(self.fixed_counts, index) as usize;
            let fixed_count =
                known + variables[known..].iter().take_while(|term| store.fixed(term.variable).is_some()).count();
            if fixed_count > known {
                store.set(self.fixed_counts, index, fixed_count as i64);
            }
            let open = &variables[fixed_count..];
            store.extra_effort += (fixed_count - known
                + if *pick == Pick::InputOrder { 0 } else { open.len().min(self.max_candidates) })
                as u64;
            if let Some(term) = choose_variable(engine, open, *pick, reach, self.max_candidates) {
                return Some(self.choose_value(&engine.store, term, *values));
            }
        }
        None
    }

    fn choose_value(&mut self, store: &Store, Term { variable: x, offset }: Term, values: Try) -> Atom {
        let (min, max) = store.bounds(x);
        let get_nth = |index: u64| match store.size(x) {
            ..=MAX_COUNTED_VALUES => store.values(x).nth(index as usize),
            _ => store.next(x, min + index as i64),
        };
        let value = match values {
            _ if max.abs_diff(min) > self.max_enumerated_size && store.size(x) > self.max_enumerated_size => {
                return x.at_most((min + max) >> 1);
            }
            Try::FirstInterval if store.size(x) <= max.abs_diff(min).min(MAX_COUNTED_VALUES) => {
                return x.at_most(store.values(x).find(|&value| !store.contains(x, value + 1)).unwrap_or(min));
            }
            Try::Split | Try::FirstInterval => return x.at_most((min + max) >> 1),
            Try::ReverseSplit => return !x.at_most((min + max) >> 1),
            Try::Min | Try::ExceptMin => Some(min),
            Try::Max | Try::ExceptMax => Some(max),
            Try::Median | Try::ExceptMedian => get_nth((store.size(x) - 1) / 2),
            Try::Middle if store.size(x) <= MAX_COUNTED_VALUES => {
                store.values(x).min_by_key(|value| (2 * value).abs_diff(min + max))
            }
            Try::Middle => store.next(x, (min + max) >> 1),
            Try::Random | Try::ExceptRandom => get_nth(self.random.next_below(store.size(x) as usize) as u64),
            Try::Best => {
                self.preferred_values.get(x.index()).copied().flatten().and_then(|value| store.next(x, value.min(max)))
            }
        };
        let decision = match value {
            // Without a lower bound, values near zero make better answers than those near the limit.
            None if min < -UNBOUNDED && max + offset >= 0 => x.at_least(-offset),
            None if min < -UNBOUNDED => x.at_least(max),
            Some(value) if value == max => x.at_least(max),
            Some(value) if value > min && values == Try::Best && store.is_wide(x) => x.at_least(value),
            Some(value) if value > min => x.equal_to(value),
            _ => x.at_most(min),
        };
        let is_excluded = matches!(values, Try::ExceptMin | Try::ExceptMax | Try::ExceptMedian | Try::ExceptRandom);
        if is_excluded { !decision } else { decision }
    }
}

/// The first of `terms` is open. Weighted degree looks no further than `reach`, and at `max_candidates` open ones.
#[inline]
fn choose_variable(engine: &Engine, terms: &[Term], pick: Pick, reach: usize, max_candidates: usize) -> Option<Term> {
    fn find_least<K: PartialOrd>(
        store: &Store,
        terms: &[Term],
        limit: usize,
        key: impl Fn(Variable, i64) -> K,
    ) -> Option<Term> {
        let open = terms.iter().filter(|term| store.fixed(term.variable).is_none()).take(limit);
        let keyed = open.map(|term| (key(term.variable, term.offset), term));
        keyed.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| *best.1)
    }
    let (store, all) = (&engine.store, usize::MAX);
    match pick {
        Pick::InputOrder | Pick::Occurrence => terms.first().copied(),
        Pick::FirstFail | Pick::MostConstrained => {
            // Fixed variables wrap around to the maximum, and no open one has fewer than two values.
            let mut best = (u64::MAX, None);
            for term in terms {
                let excess_size = store.size(term.variable).wrapping_sub(2);
                best = if excess_size < best.0 { (excess_size, Some(term)) } else { best };
                if excess_size == 0 {
                    break;
                }
            }
            best.1.copied()
        }
        Pick::AntiFirstFail => find_least(store, terms, all, |x, _| u64::MAX - store.size(x)),
        Pick::Smallest => find_least(store, terms, all, |x, offset| store.min(x) + offset),
        Pick::Largest => find_least(store, terms, all, |x, offset| -store.max(x) - offset),
        Pick::MaxRegret => {
            find_least(store, terms, all, |x, _| store.next(x, store.min(x) + 1).map(|next| store.min(x) - next))
        }
        Pick::WeightedDegree => {
            let get_inverse_weight =
                |x: Variable| engine.weights.as_ref().map_or(1.0, |weights| weights.inverse(x.index()));
            find_least(store, &terms[..reach.min(terms.len())], max_candidates, |x, _| {
                store.size(x) as f32 * get_inverse_weight(x)
            })
        }
    }
}
