//! The implication graph of a search that learns: one entry for each change to a domain, with its cause.
//!
//! An entry asserts one atom. What follows from it within the same domain gets entries of its own:
//!
//! ```text
//! x in {2, 4, 5}, and a propagator removes 5:    x ≠ 5    by the propagator
//!                                                x ≤ 4    by x ≤ 5 and the holes skipped
//! and another sets x ≥ 3:                        x ≥ 3    by that propagator
//!                                                x ≥ 4    by x ≥ 3 and the holes skipped
//!                                                x = 4    by both bounds
//! ```
//!
//! The entries of each bound form a chain, so the domain at any earlier moment can be read back. That is what lets a
//! propagator give its reason only when conflict analysis asks. Nothing is recorded at the root.

use super::lookup::RemovalIndex;
use super::{Failure, Mark, Pruned, Store, Values, select_bit};
use crate::cp::{Atom, AtomKind, Literal, Signed, Variable};

/// The index of an entry, or `ROOT`.
pub(crate) type TrailIndex = u32;

/// Stands for what holds at the root, and so has no entry.
pub(crate) const ROOT: TrailIndex = u32::MAX;

/// Why an entry's atom holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Cause {
    #[default]
    Decision,
    /// The clause at this offset, whose first literal is the atom.
    Clause(u32),
    /// A binary clause, whose other literal is the negation of this one.
    Binary(Literal),
    /// A propagator, with the tag that it had set.
    Propagator { index: u32, tag: u32 },
    /// The bound before it, and the holes in between.
    SkippedHoles,
    /// The bound follows from the variable's equality.
    Equality,
    /// The equality follows from the variable's bounds.
    Bounds,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// With `value`, the atom.
    code: u32,
    value: i64,
    /// For a bound, its value before.
    pub old: i64,
    /// The entry before it with the same `code`.
    pub previous: TrailIndex,
    level: u32,
    pub cause: Cause,
    /// A Boolean has only bound entries. If it was fixed or lost a value, this is that atom's `code % 4`, and else 0.
    asserted_kind: u8,
}

impl Entry {
    #[inline(always)]
    pub fn atom(&self) -> Atom {
        Atom { code: self.code, value: self.value }
    }

    /// The weakest atom of its own kind that implies `needed`, which it must imply.
    #[inline(always)]
    pub fn weaken_to(&self, needed: Atom) -> Atom {
        if needed.code == self.code { needed } else { Atom { code: self.code, value: self.sign() * needed.value + 1 } }
    }

    /// The atom to ask its propagator about, if `needed` is what the analysis needs of it.
    #[inline(always)]
    pub fn restate_atom(&self, needed: Atom) -> Atom {
        match self.asserted_kind {
            2 => needed.variable().equal_to(self.sign() * self.value),
            3 => needed.variable().different_from(self.sign() * self.old),
            _ => self.weaken_to(needed),
        }
    }

    #[inline(always)]
    fn sign(&self) -> i64 {
        if self.code % 4 == 1 { -1 } else { 1 }
    }
}

#[derive(Clone, Copy)]
struct VariableHistory {
    /// The latest entry of each kind of atom.
    heads: [TrailIndex; 4],
    /// Its bits at the root. It is valid while the variable has entries.
    root_bits: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Trail {
    pub entries: Vec<Entry>,
    histories: Vec<VariableHistory>,
    pub(super) removals: RemovalIndex,
    /// For each decision: the state before it, and the lengths of `entries` and `hints`.
    levels: Vec<(Mark, u32, u32)>,
    /// Numbers that propagators keep for their reasons.
    hints: Vec<i64>,
    /// The propagator that is running, and the tag for its next changes.
    pub propagator: u32,
    pub tag: u32,
    /// After a failure: the atom that the propagator could not make true, if that is how it failed.
    pub failed_atom: Option<Atom>,
    /// Set permanently once a propagation needs too many entries. The trail is then incomplete.
    pub has_overflowed: bool,
}

impl Trail {
    /// The number of decisions.
    #[inline(always)]
    pub fn level(&self) -> usize {
        self.levels.len()
    }

    #[inline(always)]
    pub fn level_of(&self, entry: TrailIndex) -> usize {
        self.entries.get(entry as usize).map_or(0, |entry| entry.level as usize)
    }

    /// The first entry of `level`, which is counted from 1.
    pub fn level_start(&self, level: usize) -> TrailIndex {
        self.levels[level - 1].1
    }

    /// The latest entry whose atom has `code`.
    #[inline(always)]
    pub fn head(&self, code: u32) -> TrailIndex {
        self.histories.get(code as usize / 4).map_or(ROOT, |history| history.heads[code as usize % 4])
    }

    /// The bits that `x` has at the root, if it has entries.
    #[inline(always)]
    pub(super) fn get_root_bits(&self, x: Variable) -> Option<u64> {
        self.histories.get(x.index()).filter(|history| history.heads != [ROOT; 4]).map(|history| history.root_bits)
    }

    /// The hint that begins at `tag`, with all later ones.
    pub fn hints_from(&self, tag: u32) -> &[i64] {
        &self.hints[tag as usize..]
    }

    #[inline(always)]
    fn push(&mut self, atom: Atom, old: i64, cause: Cause, asserted_kind: u8) -> TrailIndex {
        let (index, Atom { code, value }) = (self.entries.len() as TrailIndex, atom);
        let previous = std::mem::replace(&mut self.histories[code as usize / 4].heads[code as usize % 4], index);
        self.entries.push(Entry { code, value, old, previous, level: self.levels.len() as u32, cause, asserted_kind });
        index
    }

    #[inline(always)]
    fn propagator_cause(&self) -> Cause {
        Cause::Propagator { index: self.propagator, tag: self.tag }
    }

    #[cold]
    fn fail_on(&mut self, atom: Atom) -> Pruned {
        self.failed_atom = Some(atom);
        Err(Failure)
    }
}

impl Store {
    /// Whether changes are recorded, so that propagators must be able to explain them.
    #[inline(always)]
    pub fn is_learning(&self) -> bool {
        !self.trail.levels.is_empty()
    }

    /// Tells the reasons of the propagator's next changes apart.
    #[inline(always)]
    pub fn set_tag(&mut self, tag: usize) {
        self.trail.tag = tag as u32;
    }

    /// Keeps `hint` for the reasons of the propagator's next changes, in place of a tag.
    #[inline(always)]
    pub fn set_hint<const N: usize>(&mut self, hint: [i64; N]) {
        if self.is_learning() {
            self.trail.tag = self.trail.hints.len() as u32;
            self.trail.hints.extend(hint);
        }
    }

    /// Begins a decision level. From the first on, changes are recorded.
    pub fn push_level(&mut self) {
        let (mark, trail) = (self.mark(), &mut self.trail);
        let history = VariableHistory { heads: [ROOT; 4], root_bits: 0 };
        trail.histories.resize(self.variables.len(), history);
        trail.levels.push((mark, trail.entries.len() as u32, trail.hints.len() as u32));
    }

    /// Undoes the levels above `level`. `on_unassign` gets each literal that is true no longer.
    pub fn backjump(&mut self, level: usize, mut on_unassign: impl FnMut(Literal)) {
        let Some(&(mark, entry_count, hint_count)) = self.trail.levels.get(level) else { return };
        for entry in self.trail.entries.drain(entry_count as usize..).rev() {
            self.trail.histories[entry.code as usize / 4].heads[entry.code as usize % 4] = entry.previous;
        }
        self.trail.levels.truncate(level);
        self.trail.hints.truncate(hint_count as usize);
        self.trail.failed_atom = None;
        self.literals.unassign_late_above(level, &mut on_unassign);
        self.undo_with(mark, on_unassign);
    }

    /// Makes `literal` true, which must be neither true nor false.
    #[inline(always)]
    pub fn assign_literal(&mut self, literal: Literal, cause: Cause) {
        let atom @ Atom { code, value } = self.literals.atom(literal);
        if !self.is_boolean(atom.variable()) {
            return self.assign(atom, cause);
        }
        // A Boolean has no other literal, and no hole to skip.
        let (is_low, entry) =
            (code % 4 == 1, if self.is_learning() { self.trail.push(atom, value - 1, cause, 0) } else { ROOT });
        let value = if is_low { -value } else { value };
        self.literals.assign_one(literal, entry);
        self.write_values(atom.variable(), Values { bounds: [value, -value], bits: if is_low { 1 } else { 2 } });
    }

    /// Makes `atom` true, which must be neither true nor false.
    #[inline(never)]
    pub fn assign(&mut self, atom: Atom, cause: Cause) {
        let result = match atom.kind() {
            _ if !self.is_learning() => self.assert(atom),
            AtomKind::Bound(x) => self.record_lower(x, atom.value, cause, 0),
            AtomKind::Equal => self.record_equality(atom.variable(), atom.value, cause),
            AtomKind::NotEqual => self.record_hole(atom.variable(), atom.value, cause),
        };
        debug_assert!(result.is_ok(), "{atom:?} was false");
    }

    #[inline(never)]
    pub(super) fn record_bounds(&mut self, x: Variable, min: i64, max: i64) -> Pruned {
        if min > self.min(x) {
            self.record_lower(x.positive(), min, self.trail.propagator_cause(), 0)?;
        }
        if max < self.max(x) {
            self.record_lower(-x.positive(), max.saturating_neg(), self.trail.propagator_cause(), 0)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn record_fix(&mut self, x: Variable, value: i64) -> Pruned {
        match self.truth(x.equal_to(value)) {
            Some(true) => Ok(()),
            Some(false) => self.trail.fail_on(x.equal_to(value)),
            None => self.record_equality(x, value, self.trail.propagator_cause()),
        }
    }

    #[inline(never)]
    pub(super) fn record_removal(&mut self, x: Variable, value: i64) -> Pruned {
        match self.truth(x.different_from(value)) {
            Some(true) => Ok(()),
            Some(false) => self.trail.fail_on(x.different_from(value)),
            None => self.record_hole(x, value, self.trail.propagator_cause()),
        }
    }

    /// `lower` must be above the lower bound of `x`.
    #[inline(always)]
    fn record_lower(&mut self, x: Signed, lower: i64, cause: Cause, asserted_kind: u8) -> Pruned {
        let (variable, old, upper) = (x.variable(), self.lower(x), self.upper(x));
        let (min, max) = if x.is_negated() { (-upper, -lower) } else { (lower, upper) };
        let Some(new) = self.compute_values_within(variable, min, max) else {
            return self.trail.fail_on(x.at_least(upper + 1));
        };
        self.save_root_bits(variable);
        self.push_bound(x, old, lower, cause, asserted_kind);
        self.finish_change(x, lower, new);
        Ok(())
    }

    /// `value` must be one of several that `x` has.
    fn record_equality(&mut self, x: Variable, value: i64, cause: Cause) -> Pruned {
        if self.is_boolean(x) {
            let side = x.with_sign(value == self.min(x));
            return self.record_lower(side, self.upper(side), cause, 2);
        }
        let new = self.compute_values_within(x, value, value).ok_or(Failure)?;
        self.save_root_bits(x);
        self.push_equality(x, value, cause);
        for (side, lower) in [(x.positive(), value), (-x.positive(), -value)] {
            if lower > self.lower(side) {
                self.push_bound(side, self.lower(side), lower, Cause::Equality, 0);
            }
        }
        self.write_values(x, new);
        Ok(())
    }

    /// `value` must be one of several that `x` has.
    fn record_hole(&mut self, x: Variable, value: i64, cause: Cause) -> Pruned {
        let ((min, max), state) = (self.bounds(x), self.variables[x.index()]);
        let side = x.with_sign(value == max);
        if self.is_boolean(x) {
            return self.record_lower(side, self.upper(side), cause, 3);
        }
        self.save_root_bits(x);
        let entry = self.trail.push(x.different_from(value), 0, cause, 0);
        self.trail.removals.insert(&self.trail.entries, &state, x, value);
        if state.has_literals {
            self.literals.assign_removed(x, value, value, entry);
        }
        if value == min || value == max {
            let new = self.compute_values_within(x, min + i64::from(value == min), max - i64::from(value == max));
            self.finish_change(side, self.lower(side), new.ok_or(Failure)?);
        } else if state.values.bits == 0 {
            self.make_hole(x, value, value);
        } else {
            self.write_values(x, Values { bits: state.values.bits ^ select_bit(value, state.base), ..state.values });
        }
        Ok(())
    }

    /// Records what follows once the trail has `x ≥ recorded`, and writes the `new` values.
    #[inline(always)]
    fn finish_change(&mut self, x: Signed, recorded: i64, new: Values) {
        let (variable, lower) = (x.variable(), new.bounds[x.index() % 2]);
        if lower > recorded {
            self.push_bound(x, recorded, lower, Cause::SkippedHoles, 0);
        }
        if new.bounds[0] == -new.bounds[1] && !self.is_boolean(variable) {
            self.push_equality(variable, new.bounds[0], Cause::Bounds);
        }
        self.write_values(variable, new);
    }

    #[inline(always)]
    fn push_bound(&mut self, x: Signed, old: i64, new: i64, cause: Cause, asserted_kind: u8) {
        let entry = self.trail.push(x.at_least(new), old, cause, asserted_kind);
        if self.variables[x.variable().index()].has_literals {
            self.literals.assign_bound(x, old, new, entry);
        }
    }

    fn push_equality(&mut self, x: Variable, value: i64, cause: Cause) {
        let entry = self.trail.push(x.equal_to(value), 0, cause, 0);
        if self.variables[x.index()].has_literals {
            self.literals.assign_fixed(x, value, entry);
        }
    }

    #[inline(always)]
    fn save_root_bits(&mut self, x: Variable) {
        let history = &mut self.trail.histories[x.index()];
        if history.heads == [ROOT; 4] {
            history.root_bits = self.variables[x.index()].values.bits;
        }
    }
}
