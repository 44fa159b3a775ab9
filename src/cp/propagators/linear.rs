//! A weighted sum against a bound, by reasoning on bounds.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use super::{Action, CONDITION_TAG, Reification};
use crate::cp::prelude::*;

/// A sum of more terms than this sets aside those that are fixed.
const MAX_SHORT_LENGTH: usize = 6;

/// A few rounds nearly always settle an equation. More are left to the engine, which checks the limits.
pub(super) const MAX_ROUND_COUNT: usize = 8;

/// How a sum compares with its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    AtMost,
}

/// `i64` where no sum can come near its limits, and otherwise `i128`.
pub(crate) trait Number:
    Copy
    + Ord
    + From<i64>
    + TryInto<i64>
    + Into<i128>
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Neg<Output = Self>
{
}
impl Number for i64 {}
impl Number for i128 {}

/// The terms are an array if they are few, so that the loops over them unroll. No variable is in two.
#[derive(Clone)]
pub(crate) struct Linear<T, N> {
    terms: T,
    relation: Relation,
    bound: N,
    reification: Reification,
    /// For a long sum in 64 bits: how many of the first terms may be open, and the sum of the others.
    cells: Option<Cells>,
}

impl<T, N> Linear<T, N> {
    pub fn new(terms: T, relation: Relation, bound: N, reification: Reification) -> Self {
        Self { terms, relation, bound, reification, cells: None }
    }
}

impl<T: AsRef<[(i64, Variable)]> + AsMut<[(i64, Variable)]> + Clone + Send + Sync + 'static, N: Number> Propagator
    for Linear<T, N>
{
    fn attach(&mut self, setup: &mut Setup) {
        let terms = self.terms.as_mut();
        for &(coefficient, x) in terms.iter() {
            let event = match (self.relation, self.reification) {
                (Relation::NotEqual, Reification::Always | Reification::If(_)) => Event::Fixed,
                (Relation::AtMost, Reification::Always | Reification::If(_)) if coefficient > 0 => Event::Min,
                (Relation::AtMost, Reification::Always | Reification::If(_)) => Event::Max,
                _ => Event::Bounds,
            };
            setup.watch(x, event);
        }
        self.reification.attach(setup);
        if terms.len() > MAX_SHORT_LENGTH {
            setup.run_late();
            self.cells = (size_of::<N>() == 8).then(|| setup.add_cells([terms.len() as i64, 0]));
        }
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let (mut terms, mut bound) = (self.terms.as_mut(), self.bound);
        if let Some(cells) = self.cells.filter(|_| terms.len() > MAX_SHORT_LENGTH) {
            let (open, fixed) = partition_fixed(store, terms, cells);
            (terms, bound) = (&mut terms[..open], bound - fixed.into());
        }
        store.set_tag(0);
        store.extra_effort += terms.len() as u64;
        match (self.reification.choose_action(store), self.relation) {
            (Action::Nothing, _) => Ok(State::Entailed),
            (Action::Enforce, Relation::AtMost) => propagate_at_most::<N, false>(store, terms, bound),
            (Action::EnforceOpposite, Relation::AtMost) => {
                propagate_at_most::<N, true>(store, terms, -bound - 1.into())
            }
            (Action::Enforce, Relation::Equal) | (Action::EnforceOpposite, Relation::NotEqual) => {
                propagate_equal(store, terms, bound)
            }
            (Action::Enforce | Action::EnforceOpposite, _) => propagate_not_equal(store, terms, bound),
            (Action::Observe, relation) => {
                let (low, high, _) = compute_range::<N>(store, terms);
                let truth = match relation {
                    Relation::AtMost => (high <= bound || low > bound).then_some(high <= bound),
                    _ => (low == high || bound < low || bound > high)
                        .then_some((low == bound) == (relation == Relation::Equal)),
                };
                self.reification.observe(store, truth)
            }
        }
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (terms, bound) = (self.terms.as_ref(), self.bound.into());
        let is_stated = self.reification.explain_condition(explainer);
        let atom = atom.filter(|_| explainer.tag() != CONDITION_TAG);
        let (is_negated, bound) = match (self.relation, atom) {
            (Relation::AtMost, _) => (!is_stated, if is_stated { bound } else { -bound - 1 }),
            // A disequality acts only on values.
            (relation, _) if is_stated == (relation == Relation::NotEqual) => {
                let others = terms.iter().filter(|term| atom.is_none_or(|atom| atom.variable() != term.1));
                return others.for_each(|term| explainer.push_value(term.1));
            }
            (_, atom) => {
                let is_negated = match atom {
                    Some(atom) => list_signed(terms, false).any(|(_, x)| x.at_least(atom.value) == atom),
                    None => {
                        list_signed(terms, false).map(|(size, x)| size * i128::from(explainer.lower(x))).sum::<i128>()
                            <= bound
                    }
                };
                (is_negated, if is_negated { -bound } else { bound })
            }
        };
        explain_at_most(list_signed(terms, is_negated), bound, atom, explainer);
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        let bound: i128 = self.bound.into();
        let sides: &[(bool, i128)] = match (self.reification.choose_action(store), self.relation) {
            (Action::Enforce, Relation::AtMost) => &[(false, bound)],
            (Action::EnforceOpposite, Relation::AtMost) => &[(true, -bound - 1)],
            (Action::Enforce, Relation::Equal) | (Action::EnforceOpposite, Relation::NotEqual) => {
                &[(false, bound), (true, -bound)]
            }
            _ => &[],
        };
        for &(is_negated, bound) in sides {
            differences.extend(collect_widest_difference(list_signed(self.terms.as_ref(), is_negated), bound, store));
        }
    }
}

/// The terms, or their negations, with positive coefficients.
fn list_signed(terms: &[(i64, Variable)], is_negated: bool) -> impl Iterator<Item = (i128, Signed)> + Clone {
    terms
        .iter()
        .map(move |&(coefficient, x)| (i128::from(coefficient).abs(), x.with_sign((coefficient < 0) != is_negated)))
}

/// The reason for `atom`, an upper bound of one of `terms`, given that their sum is at most `bound`; for `None`, the
/// reason why it is more. Whatever slack there is makes the reason's bounds weaker, or drops them.
pub(super) fn explain_at_most(
    terms: impl Iterator<Item = (i128, Signed)> + Clone,
    bound: i128,
    atom: Option<Atom>,
    explainer: &mut Explainer,
) {
    let get_excluded = |x: Signed| atom.filter(|atom| atom.variable() == x.variable()).map(|atom| 1 - atom.value);
    let products =
        terms.clone().map(|(size, x)| size * i128::from(get_excluded(x).unwrap_or_else(|| explainer.lower(x))));
    let mut slack = products.sum::<i128>() - bound - 1;
    debug_assert!(slack >= 0, "the sum is {} short", -slack);
    terms
        .filter(|&(_, x)| get_excluded(x).is_none())
        .for_each(|(size, x)| explainer.push_relaxed_lower(x, size, &mut slack));
}

/// What a sum of at most `bound` says of its two widest terms, if their coefficients are the same.
pub(super) fn collect_widest_difference(
    terms: impl Iterator<Item = (i128, Signed)>,
    bound: i128,
    store: &Store,
) -> Option<Difference> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_by_key(|&(size, x)| -size * i128::from(store.upper(x) - store.lower(x)));
    let (&[(size, from), (other_size, other)], rest) = terms.split_first_chunk()?;
    let slack = bound - rest.iter().map(|&(size, x)| size * i128::from(store.lower(x))).sum::<i128>();
    (size == other_size).then_some(Difference { from, gap: (-slack.div_euclid(size)).try_into().ok()?, to: -other })
}

/// Moves the terms that are fixed to the end. Returns the number of the others, and the sum of these.
#[inline]
fn partition_fixed(store: &mut Store, terms: &mut [(i64, Variable)], cells: Cells) -> (usize, i64) {
    let (before, mut open, mut sum) = (store.get(cells, 0) as usize, 0, store.get(cells, 1));
    for index in 0..before {
        let (coefficient, x) = terms[index];
        let (min, max) = store.bounds(x);
        terms.swap(open, index);
        open += usize::from(min != max);
        sum += if min == max { coefficient * min } else { 0 };
    }
    if open < before {
        store.set(cells, 0, open as i64);
        store.set(cells, 1, sum);
    }
    (open, sum)
}

/// The least and the greatest value of the sum, and the widest range of any term.
#[inline(always)]
fn compute_range<N: Number>(store: &Store, terms: &[(i64, Variable)]) -> (N, N, N) {
    terms.iter().fold((0.into(), 0.into(), 0.into()), |(low, high, widest), &(coefficient, x)| {
        let (min, max) = store.bounds(x);
        let (a, b) = (N::from(coefficient) * min.into(), N::from(coefficient) * max.into());
        (low + a.min(b), high + a.max(b), widest.max(a.max(b) - a.min(b)))
    })
}

/// How far a variable with this coefficient, which is not negative, can move within `slack`.
#[inline(always)]
fn count_steps<N: Number>(slack: N, coefficient: N, max_steps: i64) -> i64 {
    let steps = if coefficient == 1.into() { slack } else { slack / coefficient };
    steps.min(max_steps.into()).try_into().unwrap_or(max_steps)
}

/// The sum, or its negation, is at most `bound`.
#[inline(always)]
fn propagate_at_most<N: Number, const NEGATED: bool>(
    store: &mut Store,
    terms: &[(i64, Variable)],
    bound: N,
) -> Result<State, Failure> {
    let (low, high, widest) = compute_range::<N>(store, terms);
    let (low, high) = if NEGATED { (-high, -low) } else { (low, high) };
    let slack = bound - low;
    ensure(slack >= 0.into())?;
    if widest <= slack {
        return Ok(if high <= bound { State::Entailed } else { State::Settled });
    }
    for &(coefficient, x) in terms {
        let ((min, max), size) = (store.bounds(x), N::from(coefficient).max(-N::from(coefficient)));
        if size * (max - min).into() > slack {
            let steps = count_steps(slack, size, max - min);
            if (coefficient > 0) != NEGATED { store.set_max(x, min + steps) } else { store.set_min(x, max - steps) }?;
        }
    }
    Ok(State::Settled)
}

#[inline(always)]
fn propagate_equal<N: Number>(store: &mut Store, terms: &[(i64, Variable)], bound: N) -> Result<State, Failure> {
    for _ in 0..MAX_ROUND_COUNT {
        let (low, high, widest) = compute_range::<N>(store, terms);
        let (above, below) = (bound - low, high - bound);
        ensure(above.min(below) >= 0.into())?;
        if widest <= above.min(below) {
            return Ok(State::Settled);
        }
        let mut exact = true;
        for &(coefficient, x) in terms {
            let ((min, max), size) = (store.bounds(x), N::from(coefficient).max(-N::from(coefficient)));
            if size * (max - min).into() > above.min(below) {
                let (up, down) = std::hint::select_unpredictable(coefficient > 0, (above, below), (below, above));
                let narrowed = (max - count_steps(down, size, max - min), min + count_steps(up, size, max - min));
                store.set_bounds(x, narrowed.0, narrowed.1)?;
                exact &= size == 1.into() && store.bounds(x) == narrowed;
            }
        }
        // Without rounding or holes, each new bound has its support in the others.
        if exact {
            return Ok(State::Settled);
        }
    }
    Ok(State::Active)
}

#[inline(always)]
fn propagate_not_equal<N: Number>(
    store: &mut Store,
    terms: &[(i64, Variable)],
    mut bound: N,
) -> Result<State, Failure> {
    let mut open = None;
    for &(coefficient, x) in terms {
        match store.fixed(x) {
            Some(value) => bound = bound - N::from(coefficient) * value.into(),
            None if open.replace((N::from(coefficient), x)).is_some() => return Ok(State::Settled),
            None => {}
        }
    }
    match open {
        None => ensure(bound != 0.into())?,
        Some((coefficient, x)) if bound % coefficient == 0.into() => {
            (bound / coefficient).try_into().map_or(Ok(()), |value| store.remove(x, value))?
        }
        Some(_) => {}
    }
    Ok(State::Entailed)
}
