//! The domains, as a user's propagator sees them.

use std::cell::RefCell;

use super::{Bool, Domain, Int};
use crate::cp::{Cells, Pruned, Store, Variable};

/// The current domains, for a [`Propagator`](super::Propagator) to read and narrow.
pub struct Context<'a> {
    pub(super) store: &'a mut Store,
    /// The engine's variable for each of the model's.
    pub(super) variables: &'a [Variable],
    /// The variables that the propagator has read or narrowed while the search learns, ascending.
    pub(super) scope: RefCell<&'a mut Vec<Variable>>,
}

impl Context<'_> {
    #[inline]
    fn resolve(&self, x: Int) -> Variable {
        let variable = self.variables[x.index()];
        if self.store.is_learning() {
            let mut scope = self.scope.borrow_mut();
            scope.binary_search(&variable).err().into_iter().for_each(|index| scope.insert(index, variable));
        }
        variable
    }

    /// The least value of `x`.
    #[inline]
    pub fn min(&self, x: Int) -> i64 {
        self.store.min(self.resolve(x))
    }

    /// The greatest value of `x`.
    #[inline]
    pub fn max(&self, x: Int) -> i64 {
        self.store.max(self.resolve(x))
    }

    /// The least and the greatest value of `x`.
    #[inline]
    pub fn bounds(&self, x: Int) -> (i64, i64) {
        self.store.bounds(self.resolve(x))
    }

    /// The value of `x`, if it has only one.
    #[inline]
    pub fn fixed(&self, x: Int) -> Option<i64> {
        self.store.fixed(self.resolve(x))
    }

    /// The value of `b`, if it has only one.
    #[inline]
    pub fn truth(&self, b: Bool) -> Option<bool> {
        self.fixed(b.int).map(|value| (value == 1) != b.negated)
    }

    /// How many values `x` has.
    #[inline]
    pub fn size(&self, x: Int) -> u64 {
        self.store.size(self.resolve(x))
    }

    /// Whether `x` may be `value`.
    #[inline]
    pub fn contains(&self, x: Int, value: i64) -> bool {
        self.store.contains(self.resolve(x), value)
    }

    /// The least value of `x` from `value` on.
    #[inline]
    pub fn next(&self, x: Int, value: i64) -> Option<i64> {
        self.store.next(self.resolve(x), value)
    }

    /// The values of `x`, ascending.
    #[inline]
    pub fn values(&self, x: Int) -> impl Iterator<Item = i64> {
        self.store.values(self.resolve(x))
    }

    /// A bit for each of the 64 numbers from `from` on that `x` may be.
    #[inline]
    pub fn window(&self, x: Int, from: i64) -> u64 {
        self.store.window(self.resolve(x), from)
    }

    /// Removes the values of `x` below `min`.
    #[inline]
    pub fn set_min(&mut self, x: Int, min: i64) -> Pruned {
        self.store.set_min(self.resolve(x), min)
    }

    /// Removes the values of `x` above `max`.
    #[inline]
    pub fn set_max(&mut self, x: Int, max: i64) -> Pruned {
        self.store.set_max(self.resolve(x), max)
    }

    /// Removes the values of `x` outside `min..=max`.
    #[inline]
    pub fn set_bounds(&mut self, x: Int, min: i64, max: i64) -> Pruned {
        self.store.set_bounds(self.resolve(x), min, max)
    }

    /// Removes all other values of `x`.
    #[inline]
    pub fn fix(&mut self, x: Int, value: i64) -> Pruned {
        self.set_bounds(x, value, value)
    }

    /// Makes `b` true.
    #[inline]
    pub fn assert(&mut self, b: Bool) -> Pruned {
        self.fix(b.int, i64::from(!b.negated))
    }

    /// Removes `value` from `x`.
    #[inline]
    pub fn remove(&mut self, x: Int, value: i64) -> Pruned {
        self.store.remove(self.resolve(x), value)
    }

    /// Removes the values of `x` in `first..=last`.
    #[inline]
    pub fn remove_range(&mut self, x: Int, first: i64, last: i64) -> Pruned {
        self.store.remove_range(self.resolve(x), first, last)
    }

    /// Of the 64 numbers from `from` on, removes those whose bits are not set in `kept`.
    #[inline]
    pub fn keep_window(&mut self, x: Int, from: i64, kept: u64) -> Pruned {
        self.store.keep_window(self.resolve(x), from, kept)
    }

    /// Removes the values of `x` that are not in `domain`.
    #[inline]
    pub fn restrict(&mut self, x: Int, domain: &Domain) -> Pruned {
        self.store.restrict(self.resolve(x), domain)
    }

    /// The number at `index` in `cells`.
    #[inline]
    pub fn get(&self, cells: Cells, index: usize) -> i64 {
        self.store.get(cells, index)
    }

    /// Changes the number at `index` in `cells`, until the search backtracks.
    #[inline]
    pub fn set(&mut self, cells: Cells, index: usize, value: i64) {
        self.store.set(cells, index, value);
    }
}
