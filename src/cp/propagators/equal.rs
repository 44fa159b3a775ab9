//! Two variables that are equal, or not, up to an offset.

use super::{Action, CONDITION_TAG, Reification};
use crate::cp::prelude::*;

/// Holes are compared only in domains of up to this span.
pub(super) const MAX_COMPARED_SPAN: u64 = 1 << 12;

/// `x` is not `y + offset`. They must be two variables.
#[derive(Clone)]
pub(crate) struct NotEqual {
    pub x: Variable,
    pub y: Variable,
    pub offset: i64,
}

impl Propagator for NotEqual {
    fn attach(&mut self, setup: &mut Setup) {
        setup.notify(self.x, Event::Fixed, 0);
        setup.notify(self.y, Event::Fixed, 1);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        enforce_difference(store, self.x, self.y, self.offset)
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let (fixed, other, offset) =
            if tag == 0 { (self.x, self.y, -self.offset) } else { (self.y, self.x, self.offset) };
        store.remove(other, store.min(fixed) + offset).map(|()| false)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        explainer.push_value(if atom.is_some_and(|atom| atom.variable() == self.x) { self.y } else { self.x });
    }
}

fn enforce_difference(store: &mut Store, x: Variable, y: Variable, offset: i64) -> Result<State, Failure> {
    match (store.fixed(x), store.fixed(y)) {
        (Some(value), _) => store.remove(y, value - offset)?,
        (_, Some(value)) => store.remove(x, value + offset)?,
        _ => return Ok(State::Settled),
    }
    Ok(State::Entailed)
}

/// `x` is `y + offset` if `equal`, and otherwise it is not.
#[derive(Clone)]
pub(crate) struct Equal {
    pub x: Variable,
    pub y: Variable,
    pub offset: i64,
    pub equal: bool,
    pub reification: Reification,
    /// The holes that the two had been given when they were last compared.
    pub holes: Cells,
}

impl Equal {
    pub fn new(x: Variable, y: Variable, offset: i64, equal: bool, reification: Reification) -> Self {
        Self { x, y, offset, equal, reification, holes: Cells::default() }
    }
}

impl Propagator for Equal {
    fn attach(&mut self, setup: &mut Setup) {
        let only_differs = !self.equal && !matches!(self.reification, Reification::Iff(_));
        setup.watch_all([self.x, self.y], if only_differs { Event::Fixed } else { Event::Any });
        self.reification.attach(setup);
        self.holes = setup.add_cells([-1]);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let Self { x, y, offset, equal, reification, holes } = *self;
        store.set_tag(0);
        match (reification.choose_action(store), equal) {
            (Action::Nothing, _) => Ok(State::Entailed),
            (Action::Enforce, true) | (Action::EnforceOpposite, false) => {
                let count_holes = |store: &Store| Some(store.hole_count(x)? + store.hole_count(y)?);
                if count_holes(store) == Some(store.get(holes, 0)) {
                    equate_bounds(store, x, y, offset)?;
                } else {
                    equate(store, x, y, offset)?;
                    count_holes(store).into_iter().for_each(|count| store.set(holes, 0, count));
                }
                let (min, max) = store.bounds(y);
                Ok(if store.bounds(x) == (min + offset, max + offset) { State::Settled } else { State::Active })
            }
            (Action::Enforce | Action::EnforceOpposite, _) => enforce_difference(store, x, y, offset),
            (Action::Observe, _) => {
                let meet = can_be_equal(store, x, y, offset);
                let decided = !meet || store.fixed(x).is_some() && store.fixed(y).is_some();
                reification.observe(store, decided.then_some(meet == equal))
            }
        }
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let Self { x, y, offset, .. } = *self;
        let is_equality = self.reification.explain_condition(explainer) == self.equal;
        let atom = atom.expect("it fails only by emptying a domain");
        let (other, shift) = if atom.variable() == x { (y, -offset) } else { (x, offset) };
        match (explainer.tag() == CONDITION_TAG, is_equality) {
            (true, true) => explain_disjoint(x, y, offset, explainer),
            (true, false) => [x, y].into_iter().for_each(|x| explainer.push_value(x)),
            (false, true) => explainer.push(atom.shift_to(other, shift)),
            (false, false) => explainer.push_value(other),
        }
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        if let (Action::Enforce, true) | (Action::EnforceOpposite, false) =
            (self.reification.choose_action(store), self.equal)
        {
            differences.extend(list_equality_differences(self.x, self.y, self.offset));
        }
    }
}

/// Whether `x` could be `y + offset`.
#[inline]
pub(super) fn can_be_equal(store: &Store, x: Variable, y: Variable, offset: i64) -> bool {
    let (first, last) = (store.min(x).max(store.min(y) + offset), store.max(x).min(store.max(y) + offset));
    let meet = |from: i64| store.window(x, from) & store.window(y, from - offset) != 0;
    first <= last
        && (meet(first) || last.abs_diff(first) > MAX_COMPARED_SPAN || (first + 64..=last).step_by(64).any(meet))
}

#[inline(always)]
fn equate_bounds(store: &mut Store, x: Variable, y: Variable, offset: i64) -> Pruned {
    store.set_bounds(x, store.min(y) + offset, store.max(y) + offset)?;
    store.set_bounds(y, store.min(x) - offset, store.max(x) - offset)
}

/// Narrows both so that `x` can be `y + offset`.
#[inline]
pub(super) fn equate(store: &mut Store, x: Variable, y: Variable, offset: i64) -> Pruned {
    equate_bounds(store, x, y, offset)?;
    let (first, last) = store.bounds(x);
    if last.abs_diff(first) <= MAX_COMPARED_SPAN && (store.may_have_holes(x) || store.may_have_holes(y)) {
        for from in (0..=(last - first) / 64).map(|window| first + 64 * window) {
            let both = store.window(x, from) & store.window(y, from - offset);
            store.keep_window(x, from, both)?;
            store.keep_window(y, from - offset, both)?;
        }
    }
    Ok(())
}

/// The two inequalities that say that `x` is `y + offset`.
pub(super) fn list_equality_differences(x: Variable, y: Variable, offset: i64) -> [Difference; 2] {
    [(y, offset, x), (x, -offset, y)].map(|(from, gap, to)| Difference {
        from: from.positive(),
        gap,
        to: to.positive(),
    })
}

/// The reason why `x` cannot be `y + offset`.
pub(super) fn explain_disjoint(x: Variable, y: Variable, offset: i64, explainer: &mut Explainer) {
    let ((x_min, x_max), (y_min, y_max)) = (explainer.bounds(x), explainer.bounds(y));
    let (first, last) = (x_min.max(y_min + offset), x_max.min(y_max + offset));
    let is_narrow = !explainer.is_wide(x) && !explainer.is_wide(y);
    if y_min == y_max && (first <= last || is_narrow || explainer.is_root_fixed(y)) {
        explainer.push(y.equal_to(y_min));
        explainer.push(x.different_from(y_min + offset));
    } else if x_min == x_max && (first <= last || is_narrow) {
        explainer.push(x.equal_to(x_min));
        explainer.push(y.different_from(x_min - offset));
    } else if first > last {
        explainer.push_violation(list_equality_differences(x, y, offset)[usize::from(x_min > y_max + offset)]);
    } else {
        explainer.push_earliest([x.at_least(first), y.at_least(first - offset)]);
        explainer.push_earliest([x.at_most(last), y.at_most(last - offset)]);
        (first..=last)
            .for_each(|value| explainer.push_earliest([x.different_from(value), y.different_from(value - offset)]));
    }
}
