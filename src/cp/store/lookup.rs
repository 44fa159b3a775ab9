//! Finds the entry of the trail that made an atom true, and reads back earlier bounds.

use std::collections::HashMap;

use super::trail::Entry;
use super::{ROOT, Store, TrailIndex, VariableState, select_bit};
use crate::cp::{Atom, AtomKind, Signed, Variable};

/// Up to this span, a variable has a table from each value to the entry that removed it.
const MAX_INDEXED_SPAN: u16 = 1 << 12;

/// The entries that removed single values. Nothing is undone in it, so an element is checked against its entry.
#[derive(Clone, Default)]
pub(super) struct RemovalIndex {
    /// By variable and then by value. A table is empty until its variable loses a value.
    tables: Vec<Box<[TrailIndex]>>,
    /// For variables that are too wide for a table, by the index of the variable and the value.
    wide: HashMap<(u32, i64), TrailIndex>,
}

fn is_removal(entries: &[Entry], index: TrailIndex, x: Variable, value: i64) -> bool {
    entries.get(index as usize).is_some_and(|entry| entry.atom() == x.different_from(value))
}

impl RemovalIndex {
    /// Adds the last of `entries`, which removes `value` from `x`.
    #[inline(always)]
    pub fn insert(&mut self, entries: &[Entry], state: &VariableState, x: Variable, value: i64) {
        match self.tables.get_mut(x.index()).and_then(|table| table.get_mut((value - state.base) as usize)) {
            Some(element) => *element = entries.len() as TrailIndex - 1,
            None => self.insert_without_table(entries, state, x, value),
        }
    }

    #[inline(never)]
    fn insert_without_table(&mut self, entries: &[Entry], state: &VariableState, x: Variable, value: i64) {
        if state.span < MAX_INDEXED_SPAN {
            self.tables.resize(self.tables.len().max(x.index() + 1), Box::default());
            self.tables[x.index()] = vec![ROOT; usize::from(state.span) + 1].into();
            return self.insert(entries, state, x, value);
        }
        // Stale elements are dropped once they far outnumber the entries, so memory follows the length of the trail.
        if self.wide.len() > 4 * entries.len().max(usize::from(MAX_INDEXED_SPAN)) {
            self.wide.retain(|&(variable, value), &mut index| is_removal(entries, index, Variable(variable), value));
        }
        self.wide.insert((x.0, value), entries.len() as TrailIndex - 1);
    }

    #[inline(always)]
    fn find(&self, entries: &[Entry], state: &VariableState, x: Variable, value: i64) -> Option<TrailIndex> {
        let index = match state.span {
            ..MAX_INDEXED_SPAN => self.tables.get(x.index())?.get(value.wrapping_sub(state.base) as usize),
            _ => self.wide.get(&(x.0, value)),
        };
        index.copied().filter(|&index| is_removal(entries, index, x, value))
    }
}

impl Store {
    /// The entry that made `atom` true, which it must be, and the form in which that entry implies it.
    #[inline(always)]
    pub fn locate(&self, atom: Atom) -> (TrailIndex, Atom) {
        let atom = self.normalize(atom);
        debug_assert!(self.truth(atom) == Some(true), "{atom:?} is not true");
        match atom.kind() {
            AtomKind::Bound(_) => (self.locate_bound(atom), atom),
            AtomKind::Equal => (self.trail.head(atom.code), atom),
            AtomKind::NotEqual => self.locate_removal(atom),
        }
    }

    #[inline(always)]
    fn locate_bound(&self, atom: Atom) -> TrailIndex {
        let mut index = self.trail.head(atom.code);
        while let Some(entry) = self.trail.entries.get(index as usize).filter(|entry| entry.old >= atom.value) {
            index = entry.previous;
        }
        index
    }

    fn locate_removal(&self, atom: Atom) -> (TrailIndex, Atom) {
        let (x, value, state) = (atom.variable(), atom.value, &self.variables[atom.variable().index()]);
        let Some(root_bits) = self.trail.get_root_bits(x) else { return (ROOT, atom) };
        if state.values.bits != 0 && root_bits & select_bit(value, state.base) == 0 {
            return (ROOT, atom);
        }
        let removal = self.trail.removals.find(&self.trail.entries, state, x, value);
        if let Some(index) = removal {
            return (index, atom);
        } else if state.values.bits == 0 && self.is_wide_hole(x, value) {
            return (ROOT, atom);
        }
        let bound = if value < self.min(x) { x.at_least(value + 1) } else { x.at_most(value - 1) };
        // A wide variable would get a literal for every value that its bounds pass.
        (self.locate_bound(bound), if self.is_wide(x) { bound } else { atom })
    }

    /// The entries that removed single values of `x`, latest first.
    pub fn list_removals(&self, x: Variable) -> impl Iterator<Item = TrailIndex> {
        let latest = Some(self.trail.head(x.different_from(0).code));
        let get_previous = |&index: &TrailIndex| Some(self.trail.entries.get(index as usize)?.previous);
        std::iter::successors(latest, get_previous).take_while(|&index| index != ROOT)
    }

    /// The lower bound of `x` just before the entry `moment`, and the entry that had set it.
    #[inline(always)]
    pub fn find_lower_before(&self, x: Signed, moment: TrailIndex) -> (i64, TrailIndex) {
        let (mut lower, mut index) = (self.lower(x), self.trail.head(x.at_least(0).code));
        while let Some(entry) = self.trail.entries.get(index as usize).filter(|_| index >= moment) {
            (lower, index) = (entry.old, entry.previous);
        }
        (lower, index)
    }
}
