//! The changes to domains. While the search learns, each goes through `trail`, which calls back here.

use super::{ANY, FIXED, Failure, MAX, MIN, Pruned, Store, Values, VariableState, select_bit, select_bits, shift_bits};
use crate::cp::{Atom, AtomKind, Domain, Signed, Variable};

/// A longer range of values overflows the trail.
const MAX_RECORDED_RANGE: i64 = 1 << 12;

impl Store {
    /// Removes the values of `x` below `min`.
    #[inline(always)]
    pub fn set_min(&mut self, x: Variable, min: i64) -> Pruned {
        if min <= self.min(x) { Ok(()) } else { self.narrow(x, min, self.max(x)) }
    }

    /// Removes the values of `x` above `max`.
    #[inline(always)]
    pub fn set_max(&mut self, x: Variable, max: i64) -> Pruned {
        if max >= self.max(x) { Ok(()) } else { self.narrow(x, self.min(x), max) }
    }

    /// Removes the values of `x` below `lower`.
    #[inline(always)]
    pub fn set_lower(&mut self, x: Signed, lower: i64) -> Pruned {
        if lower <= self.lower(x) {
            return Ok(());
        }
        let (min, max) = if x.is_negated() { (-self.upper(x), -lower) } else { (lower, self.upper(x)) };
        self.narrow(x.variable(), min, max)
    }

    /// Removes the values of `x` above `upper`.
    #[inline(always)]
    pub fn set_upper(&mut self, x: Signed, upper: i64) -> Pruned {
        self.set_lower(-x, upper.saturating_neg())
    }

    /// Removes the values of `x` outside `min..=max`.
    #[inline(always)]
    pub fn set_bounds(&mut self, x: Variable, min: i64, max: i64) -> Pruned {
        let (old_min, old_max) = self.bounds(x);
        if min <= old_min && max >= old_max { Ok(()) } else { self.narrow(x, min.max(old_min), max.min(old_max)) }
    }

    /// Removes all other values of `x`.
    #[inline(always)]
    pub fn fix(&mut self, x: Variable, value: i64) -> Pruned {
        if self.is_learning() { self.record_fix(x, value) } else { self.set_bounds(x, value, value) }
    }

    /// Removes `value` from `x`.
    #[inline(always)]
    pub fn remove(&mut self, x: Variable, value: i64) -> Pruned {
        let &VariableState { values: Values { bits, .. }, base, .. } = &self.variables[x.index()];
        match bits & select_bit(value, base) {
            0 if bits != 0 => Ok(()),
            _ if self.is_learning() => self.record_removal(x, value),
            0 => self.wide_remove(x, value),
            removed => self.set_bits(x, bits ^ removed),
        }
    }

    /// Makes `atom` true.
    #[inline]
    pub fn assert(&mut self, atom: Atom) -> Pruned {
        match atom.kind() {
            AtomKind::Bound(x) => self.set_lower(x, atom.value),
            AtomKind::Equal => self.fix(atom.variable(), atom.value),
            AtomKind::NotEqual => self.remove(atom.variable(), atom.value),
        }
    }

    /// Removes the values of `x` in `first..=last`. While the search learns, those inside the bounds go one by one.
    pub fn remove_range(&mut self, x: Variable, first: i64, last: i64) -> Pruned {
        let ((min, max), state) = (self.bounds(x), &self.variables[x.index()]);
        if first > max || last < min || first > last {
            Ok(())
        } else if first <= min {
            self.narrow(x, last.saturating_add(1), max)
        } else if last >= max {
            self.narrow(x, min, first - 1)
        } else if self.is_learning() {
            self.trail.has_overflowed |= self.next(x, first) <= Some(last) && last - first > MAX_RECORDED_RANGE;
            (first..=last.min(first + MAX_RECORDED_RANGE)).try_for_each(|value| self.remove(x, value))
        } else if state.values.bits == 0 {
            self.make_hole(x, first, last);
            Ok(())
        } else {
            self.keep_bits(x, !select_bits(first - state.base, last - state.base))
        }
    }

    /// Of the 64 numbers from `from` on, removes those whose bits are not set in `kept`.
    #[inline(always)]
    pub fn keep_window(&mut self, x: Variable, from: i64, kept: u64) -> Pruned {
        let &VariableState { values: Values { bits, .. }, base, .. } = &self.variables[x.index()];
        if bits != 0 && !self.is_learning() {
            return self.keep_bits(x, !shift_bits(!kept, from.saturating_sub(base)));
        }
        match self.window(x, from) & !kept {
            0 => Ok(()),
            removed => self.remove_window(x, from, removed),
        }
    }

    fn remove_window(&mut self, x: Variable, from: i64, mut removed: u64) -> Pruned {
        if self.is_learning() {
            // The least goes last, so that the lower bound moves once.
            let rest = crate::bits::ones(removed & (removed - 1));
            return rest
                .chain([removed.trailing_zeros() as usize])
                .try_for_each(|bit| self.remove(x, from + bit as i64));
        }
        while removed != 0 {
            let first = removed.trailing_zeros();
            let length = (removed >> first).trailing_ones();
            self.remove_range(x, from + i64::from(first), from + i64::from(first + length - 1))?;
            removed &= u64::MAX.unbounded_shl(first + length);
        }
        Ok(())
    }

    /// Removes the values of `x` that are not in `domain`.
    pub fn restrict(&mut self, x: Variable, domain: &Domain) -> Pruned {
        let (min, max) = domain.bounds();
        self.set_bounds(x, min, max)?;
        domain.gaps().try_for_each(|(first, last)| self.remove_range(x, first, last))
    }

    /// The new bounds must not be outside the old ones.
    #[inline(always)]
    fn narrow(&mut self, x: Variable, min: i64, max: i64) -> Pruned {
        if self.is_learning() {
            return self.record_bounds(x, min, max);
        }
        let values = self.compute_values_within(x, min, max).ok_or(Failure)?;
        self.change_values(x, values);
        Ok(())
    }

    /// The values of `x` from `min` to `max`, which must not be outside its bounds. `None` if there is none.
    #[inline(always)]
    pub(super) fn compute_values_within(&self, x: Variable, min: i64, max: i64) -> Option<Values> {
        let &VariableState { values: Values { bits, .. }, base, wide, .. } = &self.variables[x.index()];
        if min > max {
            return None;
        } else if bits != 0 {
            return Values::from_bits(base, bits & select_bits(min - base, max - base));
        }
        let (min, max) = if wide == 0 { (min, max) } else { self.wide_within(x, min, max) };
        (min <= max).then_some(Values { bounds: [min, -max], bits })
    }

    #[inline(always)]
    fn keep_bits(&mut self, x: Variable, kept: u64) -> Pruned {
        let bits = self.variables[x.index()].values.bits;
        if bits & !kept == 0 { Ok(()) } else { self.set_bits(x, bits & kept) }
    }

    #[inline(always)]
    fn set_bits(&mut self, x: Variable, bits: u64) -> Pruned {
        self.change_values(x, Values::from_bits(self.variables[x.index()].base, bits).ok_or(Failure)?);
        Ok(())
    }

    #[inline(always)]
    fn change_values(&mut self, x: Variable, new: Values) {
        if self.variables[x.index()].has_literals {
            self.assign_literals(x, new);
        }
        self.write_values(x, new);
    }

    /// The only function in which a domain changes, but for the holes of wide ones.
    #[inline(always)]
    pub(super) fn write_values(&mut self, x: Variable, new: Values) {
        let state = &mut self.variables[x.index()];
        let old = std::mem::replace(&mut state.values, new);
        if std::mem::replace(&mut state.saved, self.epoch) != self.epoch {
            self.old_values.push((x, old));
        }
        let [min, negated_max] = new.bounds;
        let bounds = MIN * u8::from(min != old.bounds[0]) + MAX * u8::from(negated_max != old.bounds[1]);
        self.add_events(x, bounds + FIXED * u8::from(min == -negated_max));
    }

    #[inline(always)]
    pub(super) fn add_events(&mut self, x: Variable, events: u8) {
        let state = &mut self.variables[x.index()];
        if (ANY | events) & state.watched_events != 0 {
            if state.events == 0 {
                self.changed.push(x);
            }
            state.events |= ANY | events;
        }
    }
}

impl Values {
    #[inline(always)]
    pub(super) fn from_bits(base: i64, bits: u64) -> Option<Self> {
        let highest = bits.checked_ilog2()?;
        Some(Self { bounds: [base + i64::from(bits.trailing_zeros()), -(base + i64::from(highest))], bits })
    }
}
