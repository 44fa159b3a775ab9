//! A long weighted sum with an upper bound. Its least value is kept up to date, so a change costs constant time.

use std::sync::Arc;

use super::linear::{collect_widest_difference, explain_at_most};
use super::{CONDITION_TAG, Reification};
use crate::cp::prelude::*;

const LOW: usize = 0;
/// No term has a wider range than this.
const MAX_RANGE: usize = 1;
/// The terms before this one are fixed.
const FIRST_OPEN: usize = 2;

/// If the condition holds, the sum is at most `bound`. No sum of its terms may pass 2⁶¹ in magnitude.
#[derive(Clone)]
pub(crate) struct LongLinear {
    /// Each term's positive coefficient, its variable and its range at the root. The widest come first.
    terms: Arc<[(i64, Signed, i64)]>,
    bound: i64,
    condition: Literal,
    state: Cells,
    /// The lower bound with which each term counts in `LOW`.
    counted: Cells,
}

impl LongLinear {
    pub fn new(
        store: &Store,
        terms: impl IntoIterator<Item = (i64, Variable)>,
        bound: i64,
        condition: Literal,
    ) -> Self {
        let to_signed = |(coefficient, x): (i64, Variable)| {
            (coefficient.abs(), x.with_sign(coefficient < 0), coefficient.abs() * (store.max(x) - store.min(x)))
        };
        let mut terms = Vec::from_iter(terms.into_iter().map(to_signed));
        terms.sort_by_key(|term| std::cmp::Reverse(term.2));
        Self { terms: terms.into(), bound, condition, state: Cells::default(), counted: Cells::default() }
    }

    fn list_terms(&self) -> impl Iterator<Item = (i128, Signed)> + Clone {
        self.terms.iter().rev().map(|&(coefficient, x, _)| (coefficient.into(), x))
    }
}

impl Propagator for LongLinear {
    fn attach(&mut self, setup: &mut Setup) {
        let lowers = Vec::from_iter(self.terms.iter().map(|term| setup.store.lower(term.1)));
        let low = self.terms.iter().zip(&lowers).map(|(term, lower)| term.0 * lower).sum();
        self.state = setup.add_cells([low, self.terms.first().map_or(0, |term| term.2), 0]);
        self.counted = setup.add_cells(lowers);
        (0..).zip(self.terms.iter()).for_each(|(tag, &(_, x, _))| setup.notify(x.variable(), Event::lower_of(x), tag));
        setup.watch_literal(self.condition, None);
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let (coefficient, x, _) = self.terms[tag];
        let low = store.get(self.state, LOW) + coefficient * (store.lower(x) - store.get(self.counted, tag));
        store.set(self.counted, tag, store.lower(x));
        store.set(self.state, LOW, low);
        Ok(self.bound - low < store.get(self.state, MAX_RANGE))
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let slack = self.bound - store.get(self.state, LOW);
        store.set_tag(0);
        match store.literals.truth(self.condition) {
            Some(false) => return Ok(State::Entailed),
            Some(true) => ensure(slack >= 0)?,
            None => return Reification::If(self.condition).observe(store, (slack < 0).then_some(false)),
        }
        let known = store.get(self.state, FIRST_OPEN) as usize;
        let first_open =
            known + self.terms[known..].iter().take_while(|term| store.fixed(term.1.variable()).is_some()).count();
        let mut max_range = 0;
        for &(coefficient, x, root_range) in &self.terms[first_open..] {
            if root_range <= slack {
                max_range = max_range.max(root_range);
                break;
            }
            let (lower, upper) = (store.lower(x), store.upper(x));
            if coefficient * (upper - lower) > slack {
                store.set_upper(x, lower + slack / coefficient)?;
            }
            max_range = max_range.max(coefficient * (store.upper(x) - lower));
            store.extra_effort += 1;
        }
        store.set(self.state, FIRST_OPEN, first_open as i64);
        store.set(self.state, MAX_RANGE, max_range);
        Ok(State::Settled)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        Reification::If(self.condition).explain_condition(explainer);
        explain_at_most(
            self.list_terms(),
            self.bound.into(),
            atom.filter(|_| explainer.tag() != CONDITION_TAG),
            explainer,
        );
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        if store.literals.truth(self.condition) == Some(true) {
            differences.extend(collect_widest_difference(self.list_terms(), self.bound.into(), store));
        }
    }
}
