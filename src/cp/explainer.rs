//! How a propagator gives the reason for a change, some time after it made it.

use super::store::{Cause, ROOT, TrailIndex};
use super::{Atom, Difference, Literal, Signed, Store, Variable};

/// A true atom, with the trail entry that made it so.
pub(crate) type LocatedAtom = (TrailIndex, Atom);

/// The domains as they were just before a change, and the reason that is being collected for it.
///
/// Those domains may be narrower than the ones from which the propagator deduced the change, because its own earlier
/// changes are in them.
pub(crate) struct Explainer<'a> {
    store: &'a Store,
    moment: TrailIndex,
    tag: u32,
    reason: &'a mut Vec<LocatedAtom>,
}

impl<'a> Explainer<'a> {
    pub fn new(store: &'a Store, moment: TrailIndex, tag: u32, reason: &'a mut Vec<LocatedAtom>) -> Self {
        Self { store, moment, tag, reason }
    }

    /// What the propagator gave to [`Store::set_tag`].
    pub fn tag(&self) -> usize {
        self.tag as usize
    }

    /// What the propagator gave to [`Store::set_hint`].
    pub fn hint<const N: usize>(&self) -> [i64; N] {
        *self.store.trail.hints_from(self.tag).first_chunk().expect("the propagator set a hint of this length")
    }

    #[inline(always)]
    pub fn lower(&self, x: Signed) -> i64 {
        self.store.find_lower_before(x, self.moment).0
    }

    #[inline(always)]
    pub fn upper(&self, x: Signed) -> i64 {
        -self.lower(-x)
    }

    #[inline(always)]
    pub fn min(&self, x: Variable) -> i64 {
        self.lower(x.positive())
    }

    #[inline(always)]
    pub fn max(&self, x: Variable) -> i64 {
        self.upper(x.positive())
    }

    pub fn bounds(&self, x: Variable) -> (i64, i64) {
        (self.min(x), self.max(x))
    }

    pub fn fixed(&self, x: Variable) -> Option<i64> {
        self.store.fixed(x).filter(|&value| self.is_true(x.equal_to(value)))
    }

    /// The lower bound of `x` at the root.
    pub fn root_lower(&self, x: Signed) -> i64 {
        self.store.find_lower_before(x, 0).0
    }

    /// If `atom` is true, a number that is lower the earlier it became so, and 0 if that was at the root.
    #[inline]
    pub fn get_age_rank(&self, atom: Atom) -> Option<u32> {
        let rank = (self.store.truth(atom) == Some(true)).then(|| self.store.locate(atom).0.wrapping_add(1))?;
        (rank <= self.moment).then_some(rank)
    }

    #[inline]
    pub fn is_true(&self, atom: Atom) -> bool {
        self.get_age_rank(atom).is_some()
    }

    /// Whether `literal` is true in the store as it is now.
    pub fn is_true_now(&self, literal: Literal) -> bool {
        self.store.literals.truth(literal) == Some(true)
    }

    pub fn is_wide(&self, x: Variable) -> bool {
        self.store.is_wide(x)
    }

    pub fn is_root_fixed(&self, x: Variable) -> bool {
        self.root_lower(x.positive()) == -self.root_lower(-x.positive())
    }

    /// The values of `x`, or none if it has more than `max_count`.
    pub fn list_values(&self, x: Variable, max_count: usize) -> Vec<i64> {
        let (min, max) = self.bounds(x);
        let candidates = std::iter::successors(Some(min), |&value| Some(self.store.skip_wide_gap(x, value + 1)));
        let values =
            candidates.take_while(|&value| value <= max).filter(|&value| !self.is_true(x.different_from(value)));
        Some(Vec::from_iter(values.take(max_count + 1))).filter(|values| values.len() <= max_count).unwrap_or_default()
    }

    /// Adds `atom`, which must be true, to the reason.
    #[inline]
    pub fn push(&mut self, atom: Atom) {
        let located @ (entry, _) = self.store.locate(atom);
        debug_assert!(entry == ROOT || entry < self.moment, "{atom:?} became true after the change that it explains");
        if entry != ROOT {
            self.reason.push(located);
        }
    }

    /// Adds `literal`, which must be true.
    #[inline]
    pub fn push_literal(&mut self, literal: Literal) {
        let entry = self.store.literals.entry(literal);
        self.reason.extend((entry != ROOT).then(|| (entry, self.store.literals.atom(literal))));
    }

    /// Adds the one of `atoms` that became true first, and returns whether one is true.
    #[inline]
    pub fn try_push_earliest(&mut self, atoms: impl IntoIterator<Item = Atom>) -> bool {
        let mut earliest = None;
        for atom in atoms {
            match self.get_age_rank(atom) {
                Some(0) => return true,
                Some(rank) if earliest.is_none_or(|(earliest, _)| rank < earliest) => earliest = Some((rank, atom)),
                _ => {}
            }
        }
        earliest.map(|(_, atom)| self.push(atom)).is_some()
    }

    /// Adds the one of `atoms` that became true first. One must be true.
    #[inline]
    pub fn push_earliest(&mut self, atoms: impl IntoIterator<Item = Atom>) {
        assert!(self.try_push_earliest(atoms), "a propagator's reason has an atom that is true");
    }

    /// Adds two bounds that break `difference`. The later one is as weak as the earlier allows.
    pub fn push_violation(&mut self, Difference { from, gap, to }: Difference) {
        let [(lower, from_entry), (negated_upper, to_entry)] =
            [from, -to].map(|x| self.store.find_lower_before(x, self.moment));
        let lower = if from_entry.wrapping_add(1) > to_entry.wrapping_add(1) { 1 - negated_upper - gap } else { lower };
        self.push(from.at_least(lower));
        self.push(to.at_most(lower + gap - 1));
    }

    #[inline]
    pub fn push_lower(&mut self, x: Signed) {
        self.push_relaxed_lower(x, 1, &mut 0);
    }

    /// Adds the earliest lower bound of `x` that is at most `slack / weight` below the current one, and takes the
    /// weighted difference from `slack`.
    #[inline(always)]
    pub fn push_relaxed_lower(&mut self, x: Signed, weight: i128, slack: &mut i128) {
        let (mut lower, mut index) = self.store.find_lower_before(x, self.moment);
        while let Some(entry) = self.store.trail.entries.get(index as usize) {
            let cost = weight * i128::from(lower - entry.old);
            if cost > *slack {
                return self.reason.push((index, x.at_least(lower)));
            }
            (*slack, lower, index) = (*slack - cost, entry.old, entry.previous);
        }
    }

    pub fn push_bounds(&mut self, x: Variable) {
        self.push_lower(x.positive());
        self.push_lower(-x.positive());
    }

    /// Adds the value of `x`, which must be fixed.
    pub fn push_value(&mut self, x: Variable) {
        self.push(x.equal_to(self.store.min(x)));
    }

    /// Adds the holes of `x` for whose values `is_needed` holds.
    pub fn push_holes(&mut self, x: Variable, is_needed: impl Fn(i64) -> bool) {
        let removals = self.store.list_removals(x).filter(|&index| index < self.moment);
        let holes = removals.map(|index| (index, self.store.trail.entries[index as usize].atom()));
        self.reason.extend(holes.filter(|(_, atom)| is_needed(atom.value)));
    }

    /// Adds every decision, which is a reason for whatever propagation has found.
    pub fn push_decisions(&mut self) {
        let entries =
            (0..self.moment).zip(&self.store.trail.entries).filter(|(_, entry)| entry.cause == Cause::Decision);
        self.reason.extend(entries.map(|(index, entry)| (index, entry.atom())));
    }

    /// Adds all that is known of `x`.
    pub fn push_domain(&mut self, x: Variable) {
        if self.fixed(x).is_some() {
            return self.push_value(x);
        }
        let (min, max) = self.bounds(x);
        self.push_bounds(x);
        self.push_holes(x, |value| min < value && value < max);
    }
}
