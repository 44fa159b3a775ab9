//! Rectangles that must not overlap: of each pair, one is left of, right of, below or above the other.

use crate::cp::prelude::*;

/// For each axis, a rectangle's origin and its extent.
pub(crate) type Rectangle = [(Variable, Variable); 2];

/// An origin plus an extent is at most another origin.
#[derive(Clone, Copy)]
struct Separation {
    origin: Variable,
    extent: Variable,
    other: Variable,
}

#[derive(Clone)]
pub(crate) struct NoOverlap {
    rectangles: Vec<Rectangle>,
    /// The rectangles that have changed. An entry that a backjump leaves is harmless.
    pending: Vec<usize>,
    is_pending: Vec<bool>,
}

impl NoOverlap {
    pub fn new(rectangles: Vec<Rectangle>) -> Self {
        Self { pending: (0..rectangles.len()).collect(), is_pending: vec![true; rectangles.len()], rectangles }
    }

    #[inline(always)]
    fn list_separations(&self, a: usize, b: usize) -> [Separation; 4] {
        let (a, b) = (self.rectangles[a], self.rectangles[b]);
        [(a[0], b[0]), (b[0], a[0]), (a[1], b[1]), (b[1], a[1])].map(|((origin, extent), (other, _))| Separation {
            origin,
            extent,
            other,
        })
    }

    /// The hint is the two rectangles, the separation that is enforced, and which of its three variables is narrowed.
    fn propagate_pair(&self, store: &mut Store, a: usize, b: usize) -> Pruned {
        let separations = self.list_separations(a, b);
        let is_possible = |&direction: &usize| {
            let Separation { origin, extent, other } = separations[direction];
            store.min(origin) + store.min(extent) <= store.max(other)
        };
        let mut possible = (0..4).filter(is_possible);
        let (direction, None) = (possible.next().unwrap_or(0), possible.next()) else { return Ok(()) };
        let Separation { origin, extent, other } = separations[direction];
        let terms = [origin.positive(), extent.positive(), -other.positive()];
        for (index, &x) in terms.iter().enumerate() {
            let upper = -store.lower(terms[(index + 1) % 3]) - store.lower(terms[(index + 2) % 3]);
            if upper < store.upper(x) {
                store.set_hint([a, b, direction, index].map(|number| number as i64));
                store
                    .set_upper(x, upper)
                    .inspect_err(|_| store.conflict_variables = [origin, other, separations[direction ^ 2].origin])?;
            }
        }
        Ok(())
    }
}

impl Propagator for NoOverlap {
    fn attach(&mut self, setup: &mut Setup) {
        for (tag, &(origin, extent)) in self.rectangles.as_flattened().iter().enumerate() {
            setup.notify(origin, Event::Bounds, tag / 2);
            setup.notify(extent, Event::Min, tag / 2);
        }
        setup.run_late();
        setup.report_conflict_variables();
        setup.promise_short_reasons();
    }

    fn notify(&mut self, _: &mut Store, tag: usize) -> Result<bool, Failure> {
        self.pending.extend((!std::mem::replace(&mut self.is_pending[tag], true)).then_some(tag));
        Ok(true)
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        while let Some(a) = self.pending.pop() {
            self.is_pending[a] = false;
            store.extra_effort += 4 * self.rectangles.len() as u64;
            if !store.interrupt.is_flagged() {
                (0..self.rectangles.len()).filter(|&b| b != a).try_for_each(|b| self.propagate_pair(store, a, b))?;
            }
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let [a, b, enforced, narrowed] = explainer.hint().map(|number| number as usize);
        for (direction, Separation { origin, extent, other }) in self.list_separations(a, b).into_iter().enumerate() {
            let terms = [origin.positive(), extent.positive(), -other.positive()];
            let kept = terms.into_iter().enumerate().filter(|&(index, _)| (direction, index) != (enforced, narrowed));
            let bound = atom.filter(|_| direction == enforced).map_or(0, |atom| atom.value - 1);
            super::linear::explain_at_most(kept.map(|(_, x)| (1, x)), bound.into(), None, explainer);
        }
    }
}
