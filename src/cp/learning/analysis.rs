//! Conflict analysis: from a conflict to a nogood with one atom of the conflict's level (the first UIP).
//!
//! It works on trail entries, and keeps for each the weakest atom that the conflict needs of it. So a propagator is
//! asked for the reason of `x ≥ 3`, if that is enough, though it had set `x ≥ 7`.

use crate::cp::clauses::FalseClause;
use crate::cp::engine::Conflict;
use crate::cp::explainer::LocatedAtom;
use crate::cp::store::{Cause, ROOT, TrailIndex};
use crate::cp::{Atom, AtomKind, Engine, Explainer};

/// Minimisation follows reasons this deep, and only through propagators whose reasons cost at most this much.
const MAX_MINIMIZATION_DEPTH: usize = 30;
const MAX_MINIMIZATION_COST: u32 = 16;

/// Up to this many holes that a bound has skipped are looked up one by one. More are found in the chain of removals.
const MAX_LOOKED_UP_HOLES: u64 = 32;

/// The marks of an entry.
const NEEDED: u8 = 1;
const IMPLIED: u8 = 2;
const NOT_IMPLIED: u8 = 4;

#[derive(Default)]
pub(super) struct Analyzer {
    /// For each entry: its marks and, if it is `NEEDED`, the atom that is.
    marks: Vec<u8>,
    needed: Vec<Atom>,
    /// The entries that have marks. Those that are `NEEDED` come first.
    marked: Vec<TrailIndex>,
    needed_count: usize,
    /// A stack of reasons.
    reasons: Vec<LocatedAtom>,
    /// Atoms that cannot all hold. The first is the only one of its level, and the second has the next highest level.
    pub nogood: Vec<LocatedAtom>,
    /// For each code of an atom, the latest entry of the nogood that has it, plus one.
    latest_entries: Vec<u32>,
    levels: LevelSet,
    pub conflict_count: u64,
    /// The entries before this one count as facts, like those of the root.
    pub first_free_entry: TrailIndex,
}

/// A set of decision levels that is emptied in constant time.
#[derive(Default)]
struct LevelSet {
    stamps: Vec<u64>,
    stamp: u64,
}

impl LevelSet {
    /// Becomes the set of `levels` other than the root, and returns its size.
    #[inline]
    fn assign(&mut self, levels: impl Iterator<Item = usize>) -> u32 {
        self.stamp += 1;
        levels
            .filter(|&level| level > 0 && std::mem::replace(&mut self.stamps[level], self.stamp) != self.stamp)
            .count() as u32
    }

    fn contains(&self, level: usize) -> bool {
        self.stamps[level] == self.stamp
    }
}

impl Engine<'_> {
    /// Appends the reason why the entry `index` implies `needed`.
    #[inline]
    pub(super) fn append_reason(&mut self, index: TrailIndex, needed: Atom, reason: &mut Vec<LocatedAtom>) {
        let (entry, x) = (self.store.trail.entries[index as usize], needed.variable());
        let tag = if let Cause::Propagator { tag, .. } = entry.cause { tag } else { 0 };
        let mut explainer = Explainer::new(&self.store, index, tag, reason);
        match entry.cause {
            Cause::Decision => {}
            Cause::Binary(literal) => explainer.push_literal(literal),
            Cause::Clause(offset) => {
                self.clauses.literals(offset)[1..].iter().for_each(|&literal| explainer.push_literal(!literal))
            }
            Cause::Propagator { index, .. } => {
                self.propagators[index as usize].explain(Some(entry.restate_atom(needed)), &mut explainer);
                self.store.extra_effort += 4 * u64::from(self.explanation_costs[index as usize]);
            }
            Cause::Equality => explainer.push_value(x),
            Cause::Bounds => explainer.push_bounds(x),
            Cause::SkippedHoles => {
                let (bound, before) = (entry.weaken_to(needed), Atom { value: entry.old, ..entry.atom() });
                explainer.push(before);
                if let (AtomKind::Bound(side), ..=MAX_LOOKED_UP_HOLES) = (bound.kind(), bound.value.abs_diff(entry.old))
                {
                    let sign = if side.is_negated() { -1 } else { 1 };
                    (entry.old..bound.value).for_each(|value| explainer.push(x.different_from(sign * value)));
                } else {
                    explainer.push_holes(x, |value| before.holds_for(value) && !bound.holds_for(value));
                }
            }
        }
    }

    /// Appends atoms that are true and cannot all hold, after propagation has failed.
    fn append_conflict(&mut self, reason: &mut Vec<LocatedAtom>) {
        let (failed_atom, trail) = (self.store.trail.failed_atom.take(), &self.store.trail);
        let mut explainer = Explainer::new(&self.store, trail.entries.len() as TrailIndex, trail.tag, reason);
        match self.conflict {
            Conflict::Clause(FalseClause::Binary(literals)) => {
                literals.iter().for_each(|&literal| explainer.push_literal(!literal))
            }
            Conflict::Clause(FalseClause::Long(offset)) => {
                self.clauses.literals(offset).iter().for_each(|&literal| explainer.push_literal(!literal));
            }
            Conflict::Propagator => {
                self.propagators[trail.propagator as usize].explain(failed_atom, &mut explainer);
                failed_atom.into_iter().for_each(|atom| explainer.push(!atom));
            }
            Conflict::Cycle => explainer.push_decisions(),
        }
    }
}

impl Analyzer {
    /// Finds the nogood of the engine's conflict, and returns its LBD. An empty nogood means that there is no solution.
    pub fn analyze_conflict(&mut self, engine: &mut Engine) -> u32 {
        self.prepare(engine);
        self.conflict_count += 1;
        engine.append_conflict(&mut self.reasons);
        if let Conflict::Clause(FalseClause::Long(offset)) = engine.conflict {
            self.record_use(engine, offset);
        }
        let Some(mut index) =
            self.reasons.iter().map(|located| located.0).max().filter(|&index| index >= self.first_free_entry)
        else {
            return 0;
        };
        let level_start = engine.store.trail.level_start(engine.store.trail.level_of(index));
        let mut open_count = 0;
        loop {
            open_count += self.mark_reasons(engine, level_start);
            while self.marks[index as usize] == 0 {
                index -= 1;
            }
            open_count -= 1;
            if open_count == 0 {
                break;
            } else if let Cause::Clause(offset) = engine.store.trail.entries[index as usize].cause {
                self.record_use(engine, offset);
            }
            engine.append_reason(index, self.needed[index as usize], &mut self.reasons);
            index -= 1;
        }
        self.needed_count = self.marked.len();
        let lower = self.marked.iter().filter(|&&entry| entry < level_start);
        self.nogood.extend([&index].into_iter().chain(lower).map(|&entry| (entry, self.needed[entry as usize])));
        self.minimize_nogood(engine);
        if let Some(latest) = (1..self.nogood.len()).max_by_key(|&index| self.nogood[index].0) {
            self.nogood.swap(1, latest);
        }
        self.levels.assign(self.nogood.iter().map(|located| engine.store.trail.level_of(located.0)))
    }

    /// The atoms that the last conflict needed, those of its nogood included.
    pub fn list_involved_atoms(&self) -> impl Iterator<Item = Atom> {
        self.marked[..self.needed_count].iter().map(|&entry| self.needed[entry as usize])
    }

    /// The levels of the decisions from which `atom`, which is true, follows.
    pub fn find_deciding_levels(&mut self, engine: &mut Engine, atom: Atom) -> Vec<usize> {
        self.prepare(engine);
        self.reasons.extend(Some(engine.store.locate(atom)).filter(|located| located.0 != ROOT));
        let (mut open_count, mut levels) = (self.mark_reasons(engine, 0), Vec::new());
        for index in (0..engine.store.trail.entries.len() as TrailIndex).rev() {
            if open_count == 0 {
                break;
            } else if self.marks[index as usize] != 0 {
                let is_decision = engine.store.trail.entries[index as usize].cause == Cause::Decision;
                levels.extend(is_decision.then(|| engine.store.trail.level_of(index)));
                engine.append_reason(index, self.needed[index as usize], &mut self.reasons);
                open_count = open_count + self.mark_reasons(engine, 0) - 1;
            }
        }
        levels
    }

    fn prepare(&mut self, engine: &Engine) {
        self.marked.drain(..).for_each(|entry| self.marks[entry as usize] = 0);
        let entry_count = engine.store.trail.entries.len().max(self.marks.len());
        self.marks.resize(entry_count, 0);
        self.needed.resize(entry_count, Atom::TRUE);
        self.latest_entries.resize(4 * engine.store.variable_count(), 0);
        self.levels.stamps.resize(self.levels.stamps.len().max(engine.store.trail.level() + 1), 0);
        self.nogood.clear();
        self.reasons.clear();
        self.needed_count = 0;
    }

    /// Marks the atoms of `reasons` as needed, and returns how many entries from `level_start` on that adds.
    #[inline(always)]
    fn mark_reasons(&mut self, engine: &mut Engine, level_start: TrailIndex) -> usize {
        let mut added_count = 0;
        engine.store.extra_effort += 2 * self.reasons.len() as u64 + 8;
        for (index, atom) in self.reasons.drain(..).filter(|located| located.0 >= self.first_free_entry) {
            let needed = &mut self.needed[index as usize];
            if std::mem::replace(&mut self.marks[index as usize], NEEDED) == 0 {
                *needed = atom;
                self.marked.push(index);
                added_count += usize::from(index >= level_start);
            } else if *needed != atom {
                let entry = &engine.store.trail.entries[index as usize];
                *needed = entry.weaken_to(*needed).max(entry.weaken_to(atom));
            }
        }
        added_count
    }

    fn record_use(&mut self, engine: &mut Engine, offset: u32) {
        let (store, levels) = (&engine.store, &mut self.levels);
        engine.clauses.record_use(offset, self.conflict_count as u32, |literals| {
            levels.assign(literals.iter().map(|&literal| store.trail.level_of(store.literals.entry(literal))))
        });
    }

    /// Drops the atoms that follow from the others, by their reasons or within one domain.
    fn minimize_nogood(&mut self, engine: &mut Engine) {
        let mut nogood = std::mem::take(&mut self.nogood);
        let uip = nogood[0].0;
        self.levels.assign(nogood[1..].iter().map(|located| engine.store.trail.level_of(located.0)));
        self.index_latest_entries(&nogood, true);
        nogood.retain(|&(index, atom)| {
            let is_kept = index == uip || !self.is_implied(engine, index, atom, 0);
            let latest = &mut self.latest_entries[atom.code as usize];
            *latest = if is_kept || *latest != index + 1 { *latest } else { 0 };
            is_kept
        });
        self.index_latest_entries(&nogood, true);
        self.nogood.extend(
            nogood
                .iter()
                .filter(|&&(index, atom)| index == uip || !self.is_subsumed(index, atom, ROOT))
                .collect::<Vec<_>>(),
        );
        self.index_latest_entries(&nogood, false);
    }

    fn index_latest_entries(&mut self, nogood: &[LocatedAtom], is_present: bool) {
        for &(index, atom) in nogood {
            let latest = &mut self.latest_entries[atom.code as usize];
            *latest = if is_present { (*latest).max(index + 1) } else { 0 };
        }
    }

    /// Whether an atom of the nogood whose entry is before `end`, and is not `index`, implies `atom` by itself.
    #[inline]
    fn is_subsumed(&self, index: TrailIndex, atom: Atom, end: TrailIndex) -> bool {
        let first_code = atom.code & !3;
        let codes = match atom.kind() {
            AtomKind::Bound(_) => [atom.code, first_code + 2, first_code + 2],
            AtomKind::NotEqual => [first_code, first_code + 1, first_code + 2],
            AtomKind::Equal => return false,
        };
        let mut others = codes.into_iter().map(|code| self.latest_entries[code as usize].wrapping_sub(1));
        others.any(|other| other < end && other != index && self.needed[other as usize].implies(atom))
    }

    /// Whether the reason why the entry `index` implies `atom` follows from earlier atoms of the nogood.
    fn is_implied(&mut self, engine: &mut Engine, index: TrailIndex, atom: Atom, depth: usize) -> bool {
        match engine.store.trail.entries[index as usize].cause {
            Cause::Decision => return false,
            Cause::Propagator { index, .. } if engine.explanation_costs[index as usize] > MAX_MINIMIZATION_COST => {
                return false;
            }
            _ => {}
        }
        let start = self.reasons.len();
        engine.append_reason(index, atom, &mut self.reasons);
        engine.store.extra_effort += 8;
        let is_implied = (start..self.reasons.len()).all(|position| {
            let (other, other_atom) = self.reasons[position];
            let marks = self.marks[other as usize];
            if other < self.first_free_entry
                || marks & IMPLIED != 0
                || marks & NEEDED != 0 && self.needed[other as usize].implies(other_atom)
                || !engine.store.is_boolean(other_atom.variable()) && self.is_subsumed(other, other_atom, index)
            {
                return true;
            } else if marks & NOT_IMPLIED != 0
                || depth >= MAX_MINIMIZATION_DEPTH
                || !self.levels.contains(engine.store.trail.level_of(other))
            {
                return false;
            }
            let entry_atom = engine.store.trail.entries[other as usize].atom();
            let is_implied = self.is_implied(engine, other, other_atom, depth + 1);
            // Only a success for the entry's own atom holds for whatever else is needed of it.
            let mark = if !is_implied { NOT_IMPLIED } else { IMPLIED * u8::from(other_atom == entry_atom) };
            self.marked.extend((marks == 0).then_some(other));
            self.marks[other as usize] |= mark;
            is_implied
        });
        self.reasons.truncate(start);
        is_implied
    }
}
