//! The greatest of some values, by reasoning on bounds. On negations it is the least.

use crate::cp::prelude::*;

/// The tags of the rules. The last is followed by one for each value that can be the only one to reach the result.
const RESULT_LOWER: usize = 0;
const RESULT_UPPER: usize = 1;
const VALUE_UPPER: usize = 2;
const FIRST_LEADER: usize = 3;

/// There must be at least one value.
#[derive(Clone)]
pub(crate) struct Maximum {
    pub values: Vec<Signed>,
    pub result: Signed,
}

impl Propagator for Maximum {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.values.iter().chain([&self.result]).map(|x| x.variable()), Event::Bounds);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let (mut low, mut high, mut runner_up, mut leader, mut is_aliased) =
            (-i64::MAX, -i64::MAX, -i64::MAX, 0, false);
        for (index, &x) in self.values.iter().enumerate() {
            let (min, max) = (store.lower(x), store.upper(x));
            leader = if max > high { index } else { leader };
            (low, runner_up, high) = (low.max(min), runner_up.max(max.min(high)), high.max(max));
            is_aliased |= x.variable() == self.result.variable();
        }
        store.extra_effort += self.values.len() as u64;
        store.set_tag(RESULT_LOWER);
        store.set_lower(self.result, low)?;
        store.set_tag(RESULT_UPPER);
        store.set_upper(self.result, high)?;
        let (min, max) = (store.lower(self.result), store.upper(self.result));
        if max < high {
            store.set_tag(VALUE_UPPER);
            self.values.iter().try_for_each(|&x| store.set_upper(x, max))?;
        }
        if runner_up < min {
            store.set_tag(FIRST_LEADER + leader);
            store.set_lower(self.values[leader], min)?;
        }
        Ok(if (min, max) == (low, high) && !is_aliased && runner_up >= min { State::Settled } else { State::Active })
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let bound = atom.expect("it fails only by emptying a domain").value;
        match explainer.tag() {
            RESULT_LOWER => explainer.push_earliest(self.values.iter().map(|x| x.at_least(bound))),
            RESULT_UPPER => self.values.iter().for_each(|x| explainer.push(x.at_most(-bound))),
            VALUE_UPPER => explainer.push(self.result.at_most(-bound)),
            tag => {
                let others = self.values.iter().enumerate().filter(|&(index, _)| FIRST_LEADER + index != tag);
                let reached = others.clone().fold(bound, |reached, (_, &x)| reached.max(explainer.upper(x) + 1));
                explainer.push(self.result.at_least(reached));
                others.for_each(|(_, x)| explainer.push(x.at_most(reached - 1)));
            }
        }
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        differences.extend(self.values.iter().map(|&from| Difference { from, gap: 0, to: self.result }));
        let mut candidates = self.values.iter().filter(|&&x| store.upper(x) >= store.lower(self.result));
        if let (Some(&to), None) = (candidates.next(), candidates.next()) {
            differences.push(Difference { from: self.result, gap: 0, to });
        }
    }
}
