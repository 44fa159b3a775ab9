//! Conflict-driven search: decide, propagate, learn from a conflict, backjump.

use super::activity::Activities;
use super::analysis::Analyzer;
use super::audit::KnownSolution;
use super::exchange::ExchangePort;
use crate::cp::clauses::ClauseQuality;
use crate::cp::store::Cause;
use crate::cp::{Atom, Brancher, Engine, Literal, NodeCounter, Outcome, Variable};
use crate::problem::Verdict;

/// The first reduction comes at this many learned clauses. Each raises the limit by a step, up to a maximum.
const FIRST_CLAUSE_LIMIT: usize = 1500;
const CLAUSE_LIMIT_STEP: usize = 300;
const MAX_CLAUSE_LIMIT: usize = 100_000;

/// Learned clauses may take this many words in all.
const MAX_LEARNED_WORDS: usize = 1 << 23;

/// Unused literals are released after this many times the effort of finding them.
const RELEASE_PERIOD: u64 = 50;

/// Those of narrow variables hold activities, and stay until there are this many more than twice those in use.
const MAX_UNUSED_LITERALS: usize = 1 << 14;

/// Where decisions come from, after the assumptions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Decisions {
    /// The brancher's phases.
    Declared,
    /// The most active literal, in its phase in the best solution. The brancher decides what is left.
    ActivityGuided,
    /// The same, in the literal's saved phase.
    ActivitySaved,
}

/// One run from the root.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub assumptions: &'a [Atom],
    pub decisions: Decisions,
    pub conflict_limit: u64,
    /// The run ends once it has had a conflict, and the engine's effort has reached this.
    pub effort_limit: u64,
}

pub(super) struct LearningSearch<'p> {
    pub engine: Engine<'p>,
    pub brancher: Brancher,
    /// The first of the brancher's phases that were not declared.
    first_default_phase: usize,
    analyzer: Analyzer,
    pub activities: Activities,
    /// For each variable, whether it is the start of a task that has literals for its order. Activities decide those
    /// literals, and not its bounds.
    pub is_start: Vec<bool>,
    nodes: NodeCounter,
    pub port: Option<ExchangePort>,
    /// The variables and the literals of the problem. Later ones belong to this search alone.
    pub variable_count: usize,
    literal_count: usize,
    clause_limit: usize,
    word_limit: usize,
    literal_limit: usize,
    next_release_effort: u64,
    clause: Vec<Literal>,
    /// In [`search_part`](Self::search_part), the last level whose atoms count as facts. Otherwise 0.
    part_level: usize,
    /// After `NoSolution`: the indices of assumptions that cannot all hold. Empty if there is no solution at all.
    pub core: Vec<usize>,
    /// The sums, over all conflicts, of the nogood's length and LBD, and of the conflict's level.
    pub length_sum: u64,
    pub lbd_sum: u64,
    pub level_sum: u64,
    /// In the test mode, each nogood is checked against it.
    pub known_solution: Option<KnownSolution>,
}

impl<'p> LearningSearch<'p> {
    /// `engine` must be at a root that has been propagated.
    pub fn new(engine: Engine<'p>, brancher: Brancher, first_default_phase: usize) -> Self {
        let (variable_count, literal_count) = (engine.store.variable_count(), engine.store.literals.len());
        Self {
            word_limit: engine.clauses.word_count() + MAX_LEARNED_WORDS,
            engine,
            brancher,
            first_default_phase,
            analyzer: Analyzer::default(),
            activities: Activities::new(),
            is_start: vec![false; variable_count],
            nodes: NodeCounter::default(),
            port: None,
            variable_count,
            literal_count,
            clause_limit: FIRST_CLAUSE_LIMIT,
            literal_limit: literal_count + MAX_UNUSED_LITERALS,
            next_release_effort: 0,
            clause: Vec::new(),
            part_level: 0,
            core: Vec::new(),
            length_sum: 0,
            lbd_sum: 0,
            level_sum: 0,
            known_solution: None,
        }
    }

    pub fn conflict_count(&self) -> u64 {
        self.analyzer.conflict_count
    }

    /// Searches from the root. After `Solution` the engine stays there, until the next call of any method.
    pub fn search(&mut self, run: Run) -> Verdict {
        self.core.clear();
        let outcome = self.return_to_root();
        let verdict = self.run_conflict_loop(run, outcome);
        self.engine.is_infeasible |= verdict == Verdict::NoSolution && self.core.is_empty();
        verdict
    }

    /// Searches a part of the problem: under the run's assumptions, and as many of `preferred` as propagation allows.
    ///
    /// Those count as facts, which keeps the nogoods short. So what is learned holds only in this part, and is deleted
    /// afterwards. `NoSolution` is about the part too.
    pub fn search_part(&mut self, run: Run, preferred: &[Atom]) -> Verdict {
        if self.return_to_root() != Outcome::Fixpoint {
            return Verdict::NoSolution;
        }
        match self.assume_all(run.assumptions) {
            Outcome::Fixpoint => {}
            Outcome::Conflict => return Verdict::NoSolution,
            Outcome::Interrupted => return Verdict::Interrupted,
        }
        // One propagation for many atoms is cheaper than one for each. A batch that fails is tried again in parts.
        let (mut remaining, mut batch_size) = (preferred, 1);
        while !remaining.is_empty() {
            let (batch, rest) = remaining.split_at(batch_size.min(remaining.len()));
            let (level, store) = (self.engine.store.trail.level(), &self.engine.store);
            let batch = Vec::from_iter(batch.iter().copied().filter(|&atom| store.truth(atom).is_none()));
            match self.assume_all(&batch) {
                Outcome::Interrupted => return Verdict::Interrupted,
                Outcome::Fixpoint => (remaining, batch_size) = (rest, (2 * batch_size).min(1 + rest.len() / 4)),
                Outcome::Conflict => {
                    self.backjump(level);
                    (remaining, batch_size) =
                        (if batch.len() == 1 { rest } else { remaining }, batch.len().div_ceil(4));
                }
            }
        }
        // This level takes the nogoods of one atom.
        self.engine.store.push_level();
        self.part_level = self.engine.store.trail.level();
        self.engine.clauses.begin_temporary();
        self.run_conflict_loop(Run { assumptions: &[], ..run }, Outcome::Fixpoint)
    }

    /// Makes all `atoms` true in one new level, unless they are already, and propagates.
    fn assume_all(&mut self, atoms: &[Atom]) -> Outcome {
        let level = self.engine.store.trail.level();
        for &atom in atoms {
            match self.engine.store.truth(atom) {
                None if self.engine.store.trail.level() == level => self.make_decision(atom),
                None => self.engine.store.assign(atom, Cause::Decision),
                Some(true) => {}
                Some(false) => return Outcome::Conflict,
            }
        }
        self.engine.propagate()
    }

    /// `outcome` is that of the last propagation.
    fn run_conflict_loop(&mut self, run: Run, mut outcome: Outcome) -> Verdict {
        let conflict_start = self.conflict_count();
        let conflict_end = conflict_start.saturating_add(run.conflict_limit);
        let verdict = loop {
            let level = self.engine.store.trail.level();
            if outcome == Outcome::Conflict {
                if level == self.part_level || !self.learn_from_conflict() {
                    break Verdict::NoSolution;
                }
            } else if outcome == Outcome::Interrupted
                || self.conflict_count() >= conflict_end
                || self.conflict_count() > conflict_start && self.engine.effort() >= run.effort_limit
            {
                break Verdict::Interrupted;
            } else if self.part_level == 0 && self.has_too_many_clauses() {
                outcome = self.return_to_root();
                continue;
            } else if let Some(&assumption) = run.assumptions.get(level) {
                // Each assumption has the level of its index plus one, even if that level stays empty.
                match self.engine.store.truth(assumption) {
                    None => self.make_decision(assumption),
                    Some(true) => self.engine.store.push_level(),
                    Some(false) => {
                        let levels = self.analyzer.find_deciding_levels(&mut self.engine, !assumption);
                        self.core.extend(levels.into_iter().map(|level| level - 1).chain([level]));
                        break Verdict::NoSolution;
                    }
                }
            } else if let Some(decision) = self.choose_decision(run.decisions) {
                self.make_decision(decision);
            } else {
                break Verdict::Solution;
            }
            outcome = self.engine.propagate();
        };
        self.nodes.report(&self.engine.store.interrupt);
        verdict
    }

    #[inline]
    fn make_decision(&mut self, atom: Atom) {
        let store = &mut self.engine.store;
        store.push_level();
        store.extra_effort += 20;
        store.assign(atom, Cause::Decision);
        self.nodes.add_node(store.trail.level(), &store.interrupt);
    }

    #[inline]
    fn backjump(&mut self, level: usize) {
        self.engine.store.backjump(level, |literal| self.activities.restore(literal));
        if level < self.part_level {
            self.engine.clauses.delete_temporary();
            (self.part_level, self.analyzer.first_free_entry) = (0, 0);
        }
    }

    #[inline]
    fn choose_decision(&mut self, decisions: Decisions) -> Option<Atom> {
        if decisions == Decisions::Declared {
            return self.brancher.decide(&mut self.engine, 0..usize::MAX);
        }
        let literals = &self.engine.store.literals;
        let Some(literal) =
            std::iter::from_fn(|| self.activities.pop()).find(|&literal| literals.truth(literal).is_none())
        else {
            return self.brancher.decide(&mut self.engine, self.first_default_phase..usize::MAX);
        };
        let atom = literals.atom(literal);
        let preferred = self.brancher.preferred_values.get(atom.variable().index()).copied().flatten();
        let is_flipped =
            decisions == Decisions::ActivityGuided && preferred.is_some_and(|value| !atom.holds_for(value));
        Some(if is_flipped { !atom } else { atom })
    }

    /// Learns the conflict's clause, backjumps and asserts it. `false` if the clause is empty.
    fn learn_from_conflict(&mut self) -> bool {
        if self.part_level > 0 {
            self.analyzer.first_free_entry = self.engine.store.trail.level_start(self.part_level + 1);
        }
        let lbd = self.analyzer.analyze_conflict(&mut self.engine);
        let (store, nogood) = (&mut self.engine.store, &self.analyzer.nogood);
        let Some(&(_, uip)) = nogood.first() else { return false };
        self.nodes.add_dead_end();
        self.nodes.add_node(0, &store.interrupt);
        (self.lbd_sum, self.level_sum) = (self.lbd_sum + u64::from(lbd), self.level_sum + store.trail.level() as u64);
        self.length_sum += nogood.len() as u64;

        self.clause.clear();
        self.clause.extend(nogood.iter().map(|&(_, atom)| !store.intern(atom)));
        let is_candidate = |atom: &Atom| self.is_start.get(atom.variable().index()) != Some(&true);
        for atom in self.analyzer.list_involved_atoms().filter(is_candidate) {
            let literal =
                if store.is_wide(atom.variable()) { store.literals.find(atom) } else { Some(store.intern(atom)) };
            literal.into_iter().for_each(|literal| self.activities.bump(literal, 1.0));
        }
        self.activities.decay();
        if let (Some(port), 0) = (&mut self.port, self.part_level) {
            port.export_nogood(nogood.iter().map(|located| located.1), lbd, self.variable_count);
        }
        if let (Some(known), 0) = (&mut self.known_solution, self.part_level) {
            known.check_nogood(nogood.iter().map(|located| located.1));
        }

        let level = nogood.get(1).map_or(self.part_level, |located| store.trail.level_of(located.0));
        self.backjump(level);
        let conflict_count = self.analyzer.conflict_count as u32;
        let cause = if self.clause.len() == 1 {
            Cause::Decision
        } else {
            self.engine.clauses.add(&self.clause, lbd, conflict_count)
        };
        self.engine.store.assign(!uip, cause);
        true
    }

    /// Backjumps to the root, and there imports other threads' clauses and reduces the learned ones.
    pub fn return_to_root(&mut self) -> Outcome {
        self.backjump(0);
        for nogood in self.port.as_mut().map(ExchangePort::synchronize).unwrap_or_default() {
            let mut clause = nogood.iter().map(|&atom| !self.engine.store.intern(atom)).collect();
            self.engine.add_clause(&mut clause, nogood.len().min(3) as u32, self.analyzer.conflict_count as u32);
        }
        let outcome = self.engine.propagate_root();
        if outcome == Outcome::Fixpoint && self.has_too_many_clauses() {
            self.reduce_clauses();
        }
        if outcome == Outcome::Fixpoint && self.engine.effort() >= self.next_release_effort {
            self.release_literals();
        }
        outcome
    }

    /// Makes `atom` true at the root.
    pub fn require(&mut self, atom: Atom) {
        self.backjump(0);
        self.known_solution.iter_mut().for_each(|known| known.check_nogood([!atom].into_iter()));
        self.engine.is_infeasible |= self.engine.store.assert(atom).is_err();
    }

    /// The values of the problem's variables, at a solution.
    pub fn read_solution(&self) -> Vec<i64> {
        (0..self.variable_count as u32).map(|x| self.engine.store.min(Variable(x))).collect()
    }

    #[inline]
    fn has_too_many_clauses(&self) -> bool {
        self.engine.clauses.learned_count >= self.clause_limit || self.engine.clauses.word_count() >= self.word_limit
    }

    /// Deletes the worse half of the learned clauses, by their LBD and by how long ago they were used.
    fn reduce_clauses(&mut self) {
        let (Engine { store, clauses, .. }, now) = (&mut self.engine, self.analyzer.conflict_count as u32);
        let compute_deletion_score = |ClauseQuality { lbd, last_use, length }| {
            (u64::from(now.wrapping_sub(last_use)) + 200) * u64::from(lbd.min(30).pow(2) + length.isqrt())
        };
        let mut scores = Vec::from_iter(clauses.list_qualities().map(compute_deletion_score));
        let middle = scores.len() / 2;
        let median = if scores.is_empty() { 0 } else { *scores.select_nth_unstable(middle).1 };
        clauses.reduce(store, |quality| compute_deletion_score(quality) < median);
        self.clause_limit = (self.clause_limit + CLAUSE_LIMIT_STEP).min(MAX_CLAUSE_LIMIT);
        self.word_limit = self.word_limit.max(clauses.word_count() + MAX_LEARNED_WORDS / 16);
    }

    /// Frees the literals that no clause has. Each costs time whenever a bound passes it.
    fn release_literals(&mut self) {
        let Engine { store, clauses, .. } = &mut self.engine;
        let (keeps_narrow, mut is_kept) =
            (store.literals.live_count() <= self.literal_limit, clauses.find_used_pairs(store.literals.len()));
        for (pair, is_kept) in is_kept.iter_mut().enumerate() {
            let x = store.literals.atom(Literal(2 * pair as u32)).variable();
            *is_kept |= 2 * pair < self.literal_count || keeps_narrow && !store.is_wide(x);
        }
        store.literals.release_unused(|literal| is_kept[literal.pair_index()]);
        self.activities.retain(|pair| is_kept[pair]);
        if !keeps_narrow {
            self.literal_limit = 2 * store.literals.live_count() + MAX_UNUSED_LITERALS;
        }
        let effort = (clauses.word_count() + 4 * store.literals.len() + store.variable_count()) as u64;
        self.next_release_effort = self.engine.effort() + RELEASE_PERIOD * effort;
    }
}
