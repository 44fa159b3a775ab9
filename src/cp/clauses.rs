//! Clauses over literals, with two watched literals each.

use smallvec::SmallVec;

use super::store::Cause;
use super::{Literal, Store};

/// In place of a clause's offset, it marks a binary clause, which has only its watches.
const BINARY: u32 = u32::MAX;

/// A clause that has only its watches is never deleted. So after this many, learned ones are stored like longer ones.
const MAX_LEARNED_BINARY_COUNT: usize = 1 << 18;

/// The words before a clause's literals: its length, where the last search for a watch ended, its LBD (0 for a clause
/// of the problem), and the conflict in which it was last used.
const HEADER_LENGTH: usize = 4;
const SEARCH_START: usize = 1;
const LBD: usize = 2;
const LAST_USE: usize = 3;

#[derive(Clone, Copy)]
struct Watch {
    /// Another literal of the clause: while it is true, the clause needs no visit.
    blocker: Literal,
    offset: u32,
}

/// A clause whose literals are all false.
#[derive(Clone, Copy)]
pub(crate) enum FalseClause {
    Binary([Literal; 2]),
    Long(u32),
}

/// What decides whether a learned clause is kept.
#[derive(Clone, Copy)]
pub(crate) struct ClauseQuality {
    /// The number of decision levels among its literals.
    pub lbd: u32,
    pub last_use: u32,
    pub length: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Clauses {
    /// Each clause's header and literals, of which the first two are watched.
    arena: Vec<Literal>,
    /// For each literal, the clauses to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    /// The learned clauses in `arena`, and the others.
    pub learned_count: usize,
    learned_binary_count: usize,
    /// While new clauses are temporary: the offset of the first, and the learned count before it.
    first_temporary: Option<(usize, usize)>,
    /// The watches visited so far, as a measure of time that is the same on every run.
    pub visit_count: u64,
}

impl Clauses {
    /// Adds a clause of two literals or more, and returns the cause with which it implies its first.
    ///
    /// The second must be false only if all later ones are, and at no higher level. `lbd` is 0 for a clause that is
    /// never to be deleted.
    pub fn add(&mut self, literals: &[Literal], lbd: u32, conflict_count: u32) -> Cause {
        let may_be_permanent = lbd == 0 || self.learned_binary_count < MAX_LEARNED_BINARY_COUNT;
        let offset = if literals.len() == 2 && self.first_temporary.is_none() && may_be_permanent {
            self.learned_binary_count += usize::from(lbd > 0);
            BINARY
        } else {
            u32::try_from(self.arena.len()).expect("fewer than 2³² literals")
        };
        if offset != BINARY {
            self.arena.extend([literals.len() as u32, 2, lbd, conflict_count].map(Literal));
            self.arena.extend(literals);
            self.learned_count += usize::from(lbd > 0);
        }
        let last = literals.iter().fold(0, |last, literal| last.max(literal.index() | 1));
        self.watches.resize_with(self.watches.len().max(last + 1), Vec::new);
        self.watches[literals[0].index()].push(Watch { blocker: literals[1], offset });
        self.watches[literals[1].index()].push(Watch { blocker: literals[0], offset });
        if offset == BINARY { Cause::Binary(!literals[1]) } else { Cause::Clause(offset) }
    }

    /// Makes the clauses that are added from now on temporary.
    pub fn begin_temporary(&mut self) {
        self.first_temporary = Some((self.arena.len(), self.learned_count));
    }

    /// Deletes the temporary clauses. None may be the cause of an entry of the trail.
    pub fn delete_temporary(&mut self) {
        let Some((start, learned_count)) = self.first_temporary.take() else { return };
        let offsets = Self::list_offsets(&self.arena[start..]).map(|offset| start + offset + HEADER_LENGTH);
        let mut watched = Vec::from_iter(offsets.flat_map(|first| [self.arena[first], self.arena[first + 1]]));
        watched.sort_unstable();
        watched.dedup();
        for literal in watched {
            self.watches[literal.index()].retain(|watch| watch.offset == BINARY || (watch.offset as usize) < start);
        }
        self.arena.truncate(start);
        self.learned_count = learned_count;
    }

    #[inline(always)]
    pub fn literals(&self, offset: u32) -> &[Literal] {
        &self.arena[offset as usize + HEADER_LENGTH..][..self.arena[offset as usize].index()]
    }

    /// The number of words that the clauses of three literals or more take.
    pub fn word_count(&self) -> usize {
        self.arena.len()
    }

    /// Notes that a clause took part in a conflict. `count_levels` gives its LBD now, which is kept if it is lower.
    #[inline]
    pub fn record_use(&mut self, offset: u32, conflict_count: u32, count_levels: impl FnOnce(&[Literal]) -> u32) {
        let lbd = self.arena[offset as usize + LBD].0;
        if lbd > 2 {
            self.arena[offset as usize + LBD].0 = lbd.min(count_levels(self.literals(offset)).max(1));
        }
        self.arena[offset as usize + LAST_USE].0 = conflict_count;
    }

    /// Unit propagation of the literals that were assigned since the last call.
    #[inline]
    pub fn propagate(&mut self, store: &mut Store) -> Result<(), FalseClause> {
        while let Some(&literal) = store.literals.assigned.get(store.literals.propagated_count) {
            store.literals.propagated_count += 1;
            if self.watches.get((!literal).index()).is_some_and(|watches| !watches.is_empty()) {
                self.visit_watches(store, !literal)?;
            }
        }
        Ok(())
    }

    fn visit_watches(&mut self, store: &mut Store, false_literal: Literal) -> Result<(), FalseClause> {
        let mut watches = std::mem::take(&mut self.watches[false_literal.index()]);
        let (mut index, mut kept_count, mut result) = (0, 0, Ok(()));
        self.visit_count += watches.len() as u64;
        while let Some(&watch @ Watch { blocker, offset }) = watches.get(index) {
            watches[kept_count] = watch;
            (index, kept_count) = (index + 1, kept_count + 1);
            let blocker_truth = store.literals.truth(blocker);
            if blocker_truth == Some(true) {
                continue;
            } else if offset == BINARY {
                if blocker_truth == Some(false) {
                    result = Err(FalseClause::Binary([blocker, false_literal]));
                    break;
                }
                store.assign_literal(blocker, Cause::Binary(!false_literal));
                continue;
            }
            let length = self.arena[offset as usize].index();
            let (header, clause) = self.arena[offset as usize..][..HEADER_LENGTH + length].split_at_mut(HEADER_LENGTH);
            let other = Literal(clause[0].0 ^ clause[1].0 ^ false_literal.0);
            let other_truth = store.literals.truth(other);
            watches[kept_count - 1].blocker = other;
            if other_truth == Some(true) {
                continue;
            }
            (clause[0], clause[1]) = (other, false_literal);
            // Going on from where the last search ended makes a descent linear in the length of the clause.
            let (start, is_open) =
                (header[SEARCH_START].index(), |&literal: &Literal| store.literals.truth(literal) != Some(false));
            let found = clause[start..].iter().position(is_open).map(|found| start + found);
            if let Some(found) = found.or_else(|| Some(2 + clause[2..start].iter().position(is_open)?)) {
                header[SEARCH_START].0 = found as u32;
                clause.swap(1, found);
                self.watches[clause[1].index()].push(Watch { blocker: other, offset });
                kept_count -= 1;
            } else if other_truth.is_none() {
                store.assign_literal(other, Cause::Clause(offset));
            } else {
                result = Err(FalseClause::Long(offset));
                break;
            }
        }
        watches.drain(kept_count..index);
        self.watches[false_literal.index()] = watches;
        result
    }

    fn list_offsets(arena: &[Literal]) -> impl Iterator<Item = usize> {
        let get_next = |&offset: &usize| Some(offset + HEADER_LENGTH + arena.get(offset)?.index());
        std::iter::successors(Some(0), get_next).take_while(|&offset| offset < arena.len())
    }

    fn get_quality(arena: &[Literal], offset: usize) -> Option<ClauseQuality> {
        let [length, lbd, last_use] = [0, LBD, LAST_USE].map(|word| arena[offset + word].0);
        (lbd > 0).then_some(ClauseQuality { lbd, last_use, length })
    }

    /// The binary clauses, and the longer ones that were not learned.
    pub fn list_original(&self) -> impl Iterator<Item = SmallVec<Literal, 2>> {
        let watches = (0..)
            .map(Literal)
            .zip(&self.watches)
            .flat_map(|(literal, watches)| watches.iter().map(move |watch| (literal, watch)));
        let binary = watches.filter(|(literal, watch)| watch.offset == BINARY && *literal < watch.blocker);
        let long = Self::list_offsets(&self.arena).filter(|&offset| Self::get_quality(&self.arena, offset).is_none());
        binary
            .map(|(literal, watch)| [literal, watch.blocker].into())
            .chain(long.map(|offset| self.literals(offset as u32).into()))
    }

    /// The qualities of the learned clauses of three literals or more.
    pub fn list_qualities(&self) -> impl Iterator<Item = ClauseQuality> {
        Self::list_offsets(&self.arena).filter_map(|offset| Self::get_quality(&self.arena, offset))
    }

    /// At a root where propagation is complete, deletes the learned clauses that are not `is_kept`, the clauses that
    /// are satisfied, and the literals that are false.
    pub fn reduce(&mut self, store: &Store, mut is_kept: impl FnMut(ClauseQuality) -> bool) {
        let is_open = |literal: Literal| store.literals.truth(literal).is_none();
        for (literal, watches) in (0..).map(Literal).zip(&mut self.watches) {
            watches.retain(|watch| watch.offset == BINARY && is_open(literal) && is_open(watch.blocker));
            watches.shrink_to(2 * watches.len() + 16);
        }
        let (arena, mut literals) = (std::mem::take(&mut self.arena), Vec::new());
        self.arena.reserve(arena.len());
        self.learned_count = 0;
        for offset in Self::list_offsets(&arena) {
            let clause = &arena[offset + HEADER_LENGTH..][..arena[offset].index()];
            let is_satisfied = || clause.iter().any(|&literal| store.literals.truth(literal) == Some(true));
            if Self::get_quality(&arena, offset).is_none_or(&mut is_kept) && !is_satisfied() {
                literals.clear();
                literals.extend(clause.iter().filter(|&&literal| is_open(literal)));
                self.add(&literals, arena[offset + LBD].0, arena[offset + LAST_USE].0);
            }
        }
    }

    /// For each pair of literals below `literal_count`, whether a clause has it.
    pub fn find_used_pairs(&self, literal_count: usize) -> Vec<bool> {
        let mut is_used = vec![false; literal_count / 2];
        let watched = (0..).map(Literal).zip(&self.watches).filter(|(_, watches)| !watches.is_empty());
        let in_clauses = Self::list_offsets(&self.arena).flat_map(|offset| self.literals(offset as u32)).copied();
        watched.map(|(literal, _)| literal).chain(in_clauses).for_each(|literal| is_used[literal.pair_index()] = true);
        is_used
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learned_binary_clauses_past_the_limit_can_be_deleted() {
        let (mut clauses, mut store) = (Clauses::default(), Store::new());
        let literals = [0, 1].map(|_| {
            let x = store.add_variable(&(0..2).into());
            store.intern(x.at_least(1))
        });
        (0..MAX_LEARNED_BINARY_COUNT + 10).for_each(|_| _ = clauses.add(&literals, 2, 0));
        clauses.add(&literals, 0, 0);
        assert_eq!(clauses.learned_count, 10);
        clauses.reduce(&store, |_| false);
        assert_eq!(clauses.list_original().count(), MAX_LEARNED_BINARY_COUNT + 1);
        assert_eq!(clauses.word_count(), 0);
    }
}
