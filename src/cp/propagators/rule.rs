use std::sync::Arc;

use crate::cp::prelude::*;

/// The last open variable is filtered only if it has at most this many values.
const MAX_FILTERED_VALUES: u64 = 1 << 10;

pub(crate) type Predicate = Arc<dyn Fn(&[i64]) -> bool + Send + Sync>;

/// A closure as a constraint.
#[derive(Clone)]
pub(crate) struct Rule {
    variables: Vec<Variable>,
    holds: Predicate,
    values: Vec<i64>,
}

impl Rule {
    pub fn new(variables: Vec<Variable>, holds: Predicate) -> Self {
        Self { variables, holds, values: Vec::new() }
    }

    /// Asks the closure, with `value` for every variable that is open.
    fn accepts(&mut self, store: &Store, value: i64) -> bool {
        self.values.clear();
        self.values.extend(self.variables.iter().map(|&x| store.fixed(x).unwrap_or(value)));
        (self.holds)(&self.values)
    }
}

impl Propagator for Rule {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.variables.iter().copied(), Event::Fixed);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let mut open = self.variables.iter().copied().filter(|&x| store.fixed(x).is_none());
        let Some(last) = open.next() else { return ensure(self.accepts(store, 0)).map(|()| State::Entailed) };
        if open.any(|x| x != last) || store.size(last) > MAX_FILTERED_VALUES {
            return Ok(State::Settled);
        }
        let mut next = Some(store.min(last));
        while let Some(value) = next.filter(|_| !store.interrupt.is_flagged()) {
            if !self.accepts(store, value) {
                store.remove(last, value)?;
            }
            next = store.next(last, value + 1);
        }
        Ok(State::Entailed)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let others = self.variables.iter().filter(|&&x| atom.is_none_or(|atom| atom.variable() != x));
        others.for_each(|&x| explainer.push_value(x));
    }
}
