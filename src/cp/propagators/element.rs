use std::sync::Arc;

use super::equal::{MAX_COMPARED_SPAN, can_be_equal, equate, explain_disjoint, list_equality_differences};
use crate::bits::ones;
use crate::cp::prelude::*;

/// With more values than this, it lets cheaper propagators run first.
const MAX_SHORT_LENGTH: usize = 8;

/// While the search learns, it makes holes only in a result of up to this span, since each is an entry of the trail.
const MAX_LEARNING_SPAN: u64 = 128;

/// The tags of the rules.
const INDEX_EXCLUDED: usize = 0;
const RESULT_UNSUPPORTED: usize = 1;
const INDEX_FIXED: usize = 2;

/// The value at `index + offset` is the result. The index is kept within the list elsewhere.
#[derive(Clone)]
pub(crate) struct Element {
    values: Arc<[Variable]>,
    index: Variable,
    offset: i64,
    result: Variable,
    /// No variable stands in two roles.
    distinct: bool,
    supported: Vec<u64>,
}

impl Element {
    pub fn new(values: Vec<Variable>, index: Variable, offset: i64, result: Variable) -> Self {
        let distinct = index != result && !values.contains(&index) && !values.contains(&result);
        Self { values: values.into(), index, offset, result, distinct, supported: Vec::new() }
    }
}

impl Propagator for Element {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all([self.index, self.result], Event::Any);
        self.values.iter().enumerate().for_each(|(tag, &x)| setup.notify(x, Event::Any, tag));
        if self.values.len() > MAX_SHORT_LENGTH {
            setup.run_late();
        }
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        Ok(store.contains(self.index, tag as i64 - self.offset))
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let ((base, top), (first, last)) = (store.bounds(self.result), store.bounds(self.index));
        if first == last {
            let chosen = self.values[(first + self.offset) as usize];
            store.set_tag(INDEX_FIXED);
            equate(store, self.result, chosen, 0)?;
            let done = store.fixed(chosen).is_some() && store.fixed(chosen) == store.fixed(self.result);
            return Ok(if done { State::Entailed } else { State::Active });
        }
        store.set_tag(INDEX_EXCLUDED);
        store.extra_effort += 2 * store.size(self.index);
        let has_support_set =
            top.abs_diff(base) <= if store.is_learning() { MAX_LEARNING_SPAN } else { MAX_COMPARED_SPAN };
        if top.abs_diff(base) < 64 {
            self.narrow_in_one_word(store)?;
        } else {
            self.narrow(store, has_support_set)?;
        }
        let settled = self.distinct && has_support_set && store.fixed(self.index).is_none();
        Ok(if settled { State::Settled } else { State::Active })
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let atom = atom.expect("it fails only by emptying a domain");
        match explainer.tag() {
            INDEX_EXCLUDED => {
                explain_disjoint(self.result, self.values[(atom.value + self.offset) as usize], 0, explainer)
            }
            INDEX_FIXED => {
                let chosen = self.values[(explainer.min(self.index) + self.offset) as usize];
                explainer.push_value(self.index);
                explainer.push(atom.shift_to(if atom.variable() == chosen { self.result } else { chosen }, 0));
            }
            _ => {
                for (index, &x) in (-self.offset..).zip(self.values.iter()) {
                    let candidates = [atom.shift_to(x, 0), self.index.different_from(index)];
                    if !explainer.try_push_earliest(candidates) {
                        // The bound also skips those values of `x` that the result lacks.
                        explain_skipped_values(x, self.result, atom, explainer);
                    }
                }
            }
        }
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        let chosen = store.fixed(self.index).map(|index| self.values[(index + self.offset) as usize]);
        differences.extend(chosen.into_iter().flat_map(|chosen| list_equality_differences(chosen, self.result, 0)));
    }
}

impl Element {
    /// `narrow`, for a result whose values fit one word.
    fn narrow_in_one_word(&self, store: &mut Store) -> Pruned {
        let (base, (first, last)) = (store.min(self.result), store.bounds(self.index));
        let (possible, mut supported) = (store.window(self.result, base), 0);
        for from in (0..=(last - first) / 64).map(|word| first + 64 * word) {
            let (values, mut kept) = (&self.values[(from + self.offset) as usize..], 0);
            for bit in ones(store.window(self.index, from)) {
                let common = store.window(values[bit], base) & possible;
                (kept, supported) = (kept | u64::from(common != 0) << bit, supported | common);
            }
            store.keep_window(self.index, from, kept)?;
        }
        store.set_tag(RESULT_UNSUPPORTED);
        if store.is_learning() && supported != possible && supported != 0 {
            // A bound has one reason, where the holes up to it would each have their own.
            store.set_bounds(
                self.result,
                base + i64::from(supported.trailing_zeros()),
                base + i64::from(supported.ilog2()),
            )?;
        }
        store.keep_window(self.result, base, supported)
    }

    /// Keeps the indices whose value could be the result, and the results that one of those could be.
    fn narrow(&mut self, store: &mut Store, has_support_set: bool) -> Pruned {
        let ((base, top), (first, last)) = (store.bounds(self.result), store.bounds(self.index));
        self.supported.clear();
        self.supported.resize(if has_support_set { (top - base) as usize / 64 + 1 } else { 0 }, 0);
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        for from in (first..=last).step_by(64) {
            let mut kept = 0;
            for bit in ones(store.window(self.index, from)) {
                let x = self.values[(from + self.offset) as usize + bit];
                let (min, max) = store.bounds(x);
                if if min == max { !store.contains(self.result, min) } else { !can_be_equal(store, x, self.result, 0) }
                {
                    continue;
                }
                (kept, low, high) = (kept | 1 << bit, low.min(min), high.max(max));
                let words = self.supported.iter_mut().enumerate().take((max.min(top) - base) as usize / 64 + 1);
                for (index, word) in words.skip((min.max(base) - base) as usize / 64) {
                    *word |= store.window(x, base + 64 * index as i64);
                }
            }
            store.keep_window(self.index, from, kept)?;
        }
        store.set_tag(RESULT_UNSUPPORTED);
        store.set_bounds(self.result, low, high)?;
        (base..)
            .step_by(64)
            .zip(&self.supported)
            .try_for_each(|(from, &kept)| store.keep_window(self.result, from, kept))
    }
}

/// The reason why `result` satisfies `bound` if it equals `x`: the two have no common value that breaks it.
fn explain_skipped_values(x: Variable, result: Variable, bound: Atom, explainer: &mut Explainer) {
    let sign = if bound.kind() == AtomKind::Bound(result.positive()) { 1 } else { -1 };
    let sides = [x, result].map(|x| x.with_sign(sign < 0));
    let first = sides.map(|x| explainer.lower(x)).into_iter().fold(i64::MIN, i64::max);
    explainer.push_earliest(sides.map(|x| x.at_least(first)));
    (first..bound.value).for_each(|value| explainer.push_earliest([x, result].map(|x| x.different_from(sign * value))));
}
