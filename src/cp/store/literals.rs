//! Interned atoms. A change to a domain assigns the literals that it decides at once, so they always agree with it.
//!
//! Only atoms that a clause or a decision names are interned, so a wide domain costs nothing by its width.

use smallvec::SmallVec;

use super::{ROOT, Store, TrailIndex, Values};
use crate::bits::ones;
use crate::cp::{Atom, AtomKind, Literal, Signed, Variable};

/// Literals by ascending value.
type SortedLiterals = SmallVec<(i64, Literal), 1>;

#[derive(Clone, Default)]
struct VariableLiterals {
    /// Those of `x ≥ value`.
    bounds: SortedLiterals,
    /// Those of `x = value`.
    values: SortedLiterals,
}

/// The index of the first of `literals` whose value is at least `value`.
#[inline(always)]
fn find_first_from(literals: &[(i64, Literal)], value: i64) -> usize {
    let Some(&(first, _)) = literals.first().filter(|first| first.0 < value) else { return 0 };
    // Where every value has a literal, no search is needed.
    let guess = value.abs_diff(first) as usize;
    if literals.get(guess).is_some_and(|entry| entry.0 == value) {
        guess
    } else {
        literals.partition_point(|entry| entry.0 < value)
    }
}

/// The literals whose values are in `first..=last`.
#[inline(always)]
fn select_range(literals: &[(i64, Literal)], first: i64, last: i64) -> impl Iterator<Item = Literal> {
    literals[find_first_from(literals, first)..].iter().take_while(move |entry| entry.0 <= last).map(|entry| entry.1)
}

#[derive(Clone)]
pub(crate) struct Literals {
    by_variable: Vec<VariableLiterals>,
    /// By literal: its atom, and its truth.
    atoms: Vec<Atom>,
    truths: Vec<Option<bool>>,
    /// By pair of literals: the trail entry that assigned it.
    entries: Vec<TrailIndex>,
    /// The true literals in order of assignment, and how many of them the clauses have seen.
    pub assigned: Vec<Literal>,
    pub propagated_count: usize,
    /// By level: literals that were true there before they were interned, and so are not in `assigned`.
    interned_late: Vec<Vec<Literal>>,
    released: Vec<Literal>,
}

impl Literals {
    pub(super) fn new() -> Self {
        let (by_variable, assigned, interned_late, released) = Default::default();
        let (atoms, truths, entries) = (vec![Atom::TRUE, !Atom::TRUE], vec![Some(true), Some(false)], vec![ROOT]);
        Self { by_variable, atoms, truths, entries, assigned, propagated_count: 0, interned_late, released }
    }

    /// The number of literals, negations included.
    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    /// The number of those that are in use.
    pub fn live_count(&self) -> usize {
        self.atoms.len() - 2 * self.released.len()
    }

    #[inline(always)]
    pub fn atom(&self, literal: Literal) -> Atom {
        self.atoms[literal.index()]
    }

    #[inline(always)]
    pub fn truth(&self, literal: Literal) -> Option<bool> {
        self.truths[literal.index()]
    }

    /// The trail entry that assigned `literal`.
    #[inline(always)]
    pub fn entry(&self, literal: Literal) -> TrailIndex {
        self.entries[literal.pair_index()]
    }

    /// The literal of `atom`, if it has one in just that form.
    #[inline]
    pub fn find(&self, atom: Atom) -> Option<Literal> {
        let is_negated = atom.code & 1 == 1;
        let (positive, lists) = (if is_negated { !atom } else { atom }, self.by_variable.get(atom.variable().index())?);
        let list = if atom.is_bound() { &lists.bounds } else { &lists.values };
        let literal = select_range(list, positive.value, positive.value).next()?;
        Some(if is_negated { !literal } else { literal })
    }

    #[inline(always)]
    fn set_truth(truths: &mut [Option<bool>], literal: Literal, truth: Option<bool>) {
        truths[literal.index()] = truth;
        truths[(!literal).index()] = truth.map(|truth| !truth);
    }

    #[inline(always)]
    pub(super) fn assign_one(&mut self, literal: Literal, entry: TrailIndex) {
        Self::set_truth(&mut self.truths, literal, Some(true));
        self.entries[literal.pair_index()] = entry;
        self.assigned.push(literal);
    }

    /// Gives `truth` to those of the bounds of `x`, or of its values, in `first..=last` that are not assigned yet.
    #[inline(always)]
    fn assign_range(
        &mut self,
        x: Variable,
        are_bounds: bool,
        (first, last): (i64, i64),
        truth: bool,
        entry: TrailIndex,
    ) {
        let Self { by_variable, truths, entries, assigned, .. } = self;
        let lists = &by_variable[x.index()];
        for literal in select_range(if are_bounds { &lists.bounds } else { &lists.values }, first, last) {
            if truths[literal.index()].is_none() {
                Self::set_truth(truths, literal, Some(truth));
                entries[literal.pair_index()] = entry;
                assigned.push(if truth { literal } else { !literal });
            }
        }
    }

    /// The lower bound of `x` has risen from `old` to `new`.
    #[inline]
    pub(super) fn assign_bound(&mut self, x: Signed, old: i64, new: i64, entry: TrailIndex) {
        let (bounds, values) =
            if x.is_negated() { ((1 - new, -old), (1 - new, -old)) } else { ((old + 1, new), (old, new - 1)) };
        self.assign_range(x.variable(), true, bounds, !x.is_negated(), entry);
        self.assign_range(x.variable(), false, values, false, entry);
    }

    /// `x` has lost `first..=last`.
    #[inline(always)]
    pub(super) fn assign_removed(&mut self, x: Variable, first: i64, last: i64, entry: TrailIndex) {
        self.assign_range(x, false, (first, last), false, entry);
    }

    #[inline(always)]
    pub(super) fn assign_fixed(&mut self, x: Variable, value: i64, entry: TrailIndex) {
        self.assign_range(x, false, (value, value), true, entry);
    }

    #[inline(always)]
    pub(super) fn unassign_from(&mut self, length: usize, mut on_unassign: impl FnMut(Literal)) {
        if self.assigned.len() > length {
            for literal in self.assigned.drain(length..) {
                Self::set_truth(&mut self.truths, literal, None);
                on_unassign(literal);
            }
            self.propagated_count = self.propagated_count.min(length);
        }
    }

    pub(super) fn unassign_late_above(&mut self, level: usize, mut on_unassign: impl FnMut(Literal)) {
        for literal in self.interned_late.drain((level + 1).min(self.interned_late.len())..).flatten() {
            Self::set_truth(&mut self.truths, literal, None);
            on_unassign(literal);
        }
    }

    /// At the root, frees the literals that are not `is_used`, for other atoms. Until then they are true or false.
    pub fn release_unused(&mut self, is_used: impl Fn(Literal) -> bool) {
        for list in self.by_variable.iter_mut().flat_map(|lists| [&mut lists.bounds, &mut lists.values]) {
            list.retain(|&(_, literal)| {
                if !is_used(literal) {
                    Self::set_truth(&mut self.truths, literal, Some(true));
                    self.released.push(literal);
                }
                is_used(literal)
            });
        }
    }

    fn insert(&mut self, atom: Atom) -> Literal {
        let is_negated = atom.code & 1 == 1;
        let positive = if is_negated { !atom } else { atom };
        let literal = self.released.pop().unwrap_or_else(|| {
            self.atoms.extend([Atom::TRUE; 2]);
            self.truths.extend([None; 2]);
            self.entries.push(ROOT);
            Literal(u32::try_from(self.atoms.len() - 2).expect("fewer than 2³² literals"))
        });
        (self.atoms[literal.index()], self.atoms[(!literal).index()]) = (positive, !positive);
        Self::set_truth(&mut self.truths, literal, None);
        self.by_variable.resize_with(self.by_variable.len().max(atom.variable().index() + 1), Default::default);
        let lists = &mut self.by_variable[atom.variable().index()];
        let list = if atom.is_bound() { &mut lists.bounds } else { &mut lists.values };
        list.insert(find_first_from(list, positive.value), (positive.value, literal));
        if is_negated { !literal } else { literal }
    }
}

impl Store {
    /// The literal of `atom`. It must be called at the root, or while the search learns.
    pub fn intern(&mut self, atom: Atom) -> Literal {
        let atom = self.normalize(atom);
        if let Some(literal) = self.literals.find(atom) {
            return literal;
        }
        let assignment = self.truth(atom).map(|truth| (truth, self.locate(if truth { atom } else { !atom }).0));
        if let Some((truth, ROOT)) = assignment {
            return if truth { Literal::TRUE } else { Literal::FALSE };
        }
        let literal = self.literals.insert(atom);
        self.variables[atom.variable().index()].has_literals = true;
        if let Some((truth, entry)) = assignment {
            let (literals, level) = (&mut self.literals, self.trail.level_of(entry));
            Literals::set_truth(&mut literals.truths, literal, Some(truth));
            literals.entries[literal.pair_index()] = entry;
            literals.interned_late.resize(literals.interned_late.len().max(level + 1), Vec::new());
            literals.interned_late[level].push(if truth { literal } else { !literal });
        }
        literal
    }

    /// `atom`, as a bound if its variable is a Boolean.
    #[inline(always)]
    pub fn normalize(&self, atom: Atom) -> Atom {
        let x = atom.variable();
        if atom.is_bound() || !self.is_boolean(x) {
            return atom;
        }
        let base = self.variables[x.index()].base;
        match [base, base + 1].map(|value| atom.holds_for(value)) {
            [false, true] => x.at_least(base + 1),
            [true, false] => x.at_most(base),
            [true, true] => Atom::TRUE,
            [false, false] => !Atom::TRUE,
        }
    }

    /// Assigns the literals of `x` that its `new` values decide, for a change that the trail does not record.
    #[inline(never)]
    pub(super) fn assign_literals(&mut self, x: Variable, new: Values) {
        let (old, base) = (self.variables[x.index()].values, self.variables[x.index()].base);
        for side in [0, 1].into_iter().filter(|&side| new.bounds[side] != old.bounds[side]) {
            self.literals.assign_bound(x.with_sign(side == 1), old.bounds[side], new.bounds[side], ROOT);
        }
        if !self.literals.by_variable[x.index()].values.is_empty() {
            let within_bounds =
                if new.bits == 0 { 0 } else { super::select_bits(new.bounds[0] - base, -new.bounds[1] - base) };
            for value in ones(old.bits & !new.bits & within_bounds).map(|bit| base + bit as i64) {
                self.literals.assign_removed(x, value, value, ROOT);
            }
            if new.bounds[0] == -new.bounds[1] {
                self.literals.assign_fixed(x, new.bounds[0], ROOT);
            }
        }
    }

    /// The events after which `atom` may have become true or false.
    pub fn get_deciding_events(&self, atom: Atom) -> u8 {
        match atom.kind() {
            _ if self.is_boolean(atom.variable()) => super::FIXED,
            AtomKind::Bound(_) => super::MIN | super::MAX,
            _ => super::ANY,
        }
    }
}
