//! The equation `x + y ± z = c`, which is the most frequent one: it defines every sum and difference of two variables.

use super::linear::MAX_ROUND_COUNT;
use super::{Linear, Reification, Relation};
use crate::cp::prelude::*;

/// Prunes as [`Linear`] does, without multiplying or dividing, and so has the same reasons.
#[derive(Clone)]
pub(crate) struct UnitSum {
    addends: [Variable; 2],
    third: Signed,
    total: i64,
    linear: Linear<[(i64, Variable); 3], i64>,
}

impl UnitSum {
    /// `None` unless each coefficient is 1 or -1. No sum of the terms may come near the limits of `i64`.
    pub fn new(mut terms: [(i64, Variable); 3], total: i64) -> Option<Self> {
        terms.iter().all(|term| term.0.unsigned_abs() == 1).then_some(())?;
        let (linear, sign) = (
            Linear::new(terms, Relation::Equal, total, Reification::Always),
            terms.iter().map(|term| term.0).sum::<i64>().signum(),
        );
        terms.sort_by_key(|term| term.0 != sign);
        let [(_, x), (_, y), (coefficient, z)] = terms;
        Some(Self { addends: [x, y], third: z.with_sign(coefficient != sign), total: sign * total, linear })
    }
}

/// Keeps `x` within `up` of its least value and `down` of its greatest. Returns whether a hole moved a bound further.
#[inline(always)]
fn narrow_term(store: &mut Store, x: Variable, (up, down): (i64, i64)) -> Result<bool, Failure> {
    let (min, max) = store.bounds(x);
    if max - min <= up.min(down) {
        return Ok(false);
    }
    let narrowed = (min.max(max - down), max.min(min + up));
    store.set_bounds(x, narrowed.0, narrowed.1)?;
    Ok(store.bounds(x) != narrowed)
}

impl Propagator for UnitSum {
    fn attach(&mut self, setup: &mut Setup) {
        self.linear.attach(setup);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let ([x, y], z) = (self.addends, self.third);
        store.set_tag(0);
        store.extra_effort += 3;
        for _ in 0..MAX_ROUND_COUNT {
            let ((x_min, x_max), (y_min, y_max)) = (store.bounds(x), store.bounds(y));
            let above = self.total - (x_min + y_min + store.lower(z));
            let below = x_max + y_max + store.upper(z) - self.total;
            ensure(above.min(below) >= 0)?;
            let third_slacks = if z.is_negated() { (below, above) } else { (above, below) };
            let has_skipped_hole = narrow_term(store, x, (above, below))?
                | narrow_term(store, y, (above, below))?
                | narrow_term(store, z.variable(), third_slacks)?;
            if !has_skipped_hole {
                return Ok(State::Settled);
            }
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        self.linear.explain(atom, explainer);
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        self.linear.collect_differences(store, differences);
    }
}
