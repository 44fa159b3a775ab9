//! Runs clauses and propagators until none has more to remove.

use super::clauses::{Clauses, FalseClause};
use super::cycles::has_positive_cycle;
use super::propagation_queue::{PropagationQueue, Watcher, Watchers};
use super::propagator::Attachment;
use super::store::{Cells, Failure};
use super::{Difference, Literal, Propagator, Setup, Signed, State, Store, Variable};
use crate::weights::FailureWeights;

/// A propagation that takes this many steps, and some for each propagator, is searched for a cycle. So is one that
/// takes twice as many again, and so on.
const STEPS_BEFORE_CYCLE_CHECK: u64 = 1 << 12;

/// The default of [`Engine::max_new_trail_entries`].
const MAX_NEW_TRAIL_ENTRIES: usize = 1 << 22;

/// How propagation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Fixpoint,
    /// See [`Engine::conflict`].
    Conflict,
    /// The interrupt was flagged, or the trail grew past its limit. The state must be undone.
    Interrupted,
}

/// What failed.
#[derive(Clone, Copy)]
pub(super) enum Conflict {
    Clause(FalseClause),
    /// The one that the trail names.
    Propagator,
    /// A positive cycle, for which only the decisions are known as a reason.
    Cycle,
}

#[derive(Clone)]
pub(crate) struct Engine<'p> {
    pub store: Store,
    pub(super) propagators: Vec<Box<dyn Propagator + 'p>>,
    /// For each propagator: a cell that is 1 while it is entailed, and the variables whose weights a failure bumps.
    entailed: Vec<Cells>,
    pub(super) scopes: Vec<Box<[Variable]>>,
    /// For each propagator, about how many variables a reason looks at.
    pub(super) explanation_costs: Vec<u32>,
    pub(super) clauses: Clauses,
    woken: Watchers,
    notified: Watchers,
    /// For each variable, the events that notifications wait for.
    awaited: Vec<u8>,
    queue: PropagationQueue,
    /// The awaited events that have not been passed on yet.
    events: Vec<(Variable, u8)>,
    /// For each variable, its constraints plus their failures. `None` if the search has no use for them.
    pub weights: Option<FailureWeights>,
    /// The propagations since the last one that failed.
    pub(super) success_streak: usize,
    pub(super) conflict: Conflict,
    /// The calls of propagators so far.
    step_count: u64,
    /// What one propagation may add to the trail, beside some entries for each variable.
    pub max_new_trail_entries: usize,
    /// Set once the root has no solution.
    pub is_infeasible: bool,
}

impl<'p> Engine<'p> {
    pub fn new() -> Self {
        let (propagators, entailed, scopes, explanation_costs, clauses, woken, notified, awaited, queue, events) =
            Default::default();
        Self {
            store: Store::new(),
            propagators,
            entailed,
            scopes,
            explanation_costs,
            clauses,
            woken,
            notified,
            awaited,
            queue,
            events,
            weights: Some(FailureWeights::new(0)),
            success_streak: 0,
            conflict: Conflict::Cycle,
            step_count: 0,
            max_new_trail_entries: MAX_NEW_TRAIL_ENTRIES,
            is_infeasible: false,
        }
    }

    pub fn propagator_count(&self) -> usize {
        self.propagators.len()
    }

    /// A measure of the time taken so far that is the same on every run. A unit is a few nanoseconds.
    pub fn effort(&self) -> u64 {
        self.clauses.visit_count + 8 * self.step_count + self.store.extra_effort
    }

    /// Adds a clause at the root. `lbd` is 0 unless it is a learned one, which counts as used at `conflict_count`.
    pub fn add_clause(&mut self, literals: &mut Vec<Literal>, lbd: u32, conflict_count: u32) {
        literals.sort_unstable();
        literals.dedup();
        let truths = &self.store.literals;
        if literals.array_windows().any(|&[a, b]| a == !b)
            || literals.iter().any(|&literal| truths.truth(literal) == Some(true))
        {
            return;
        }
        literals.retain(|&literal| truths.truth(literal).is_none());
        match literals[..] {
            [] => self.is_infeasible = true,
            [unit] => self.is_infeasible |= self.store.assert(truths.atom(unit)).is_err(),
            _ => {
                self.clauses.add(literals, lbd, conflict_count);
                self.bump_weights_of(literals);
            }
        }
    }

    /// Adds `propagators` at the root, where each waits to run. It must follow the addition of variables.
    pub fn add_propagators(&mut self, propagators: impl IntoIterator<Item = Box<dyn Propagator + 'p>>) {
        let (mut woken, mut notified, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        let variable_count = self.store.variable_count();
        self.awaited.resize(variable_count, 0);
        self.weights.iter_mut().for_each(|weights| weights.grow_to(variable_count));
        for mut propagator in propagators {
            let mut attachment = Attachment::default();
            propagator.attach(&mut Setup { store: &mut self.store, attachment: &mut attachment });
            let (index, Attachment { mut watches, is_slow, reports_conflict_variables, has_short_reasons }) =
                (self.propagators.len() as u32, attachment);
            self.explanation_costs.push(if has_short_reasons { 1 } else { watches.len() as u32 });
            let entailed = self.store.add_cells([0]);
            let watcher = Watcher { propagator: index, entailed, tag: 0, events: 0, is_slow };
            watches.retain(|&(x, ..)| self.store.fixed(x).is_none());
            self.scopes.push(watches.iter().filter(|_| !reports_conflict_variables).map(|&(x, ..)| x).collect());
            for (x, events, tag) in watches {
                self.weights.iter_mut().for_each(|weights| _ = weights.bump(x.index(), 1));
                self.store.enable_events(x, events);
                self.awaited[x.index()] |= tag.map_or(0, |_| events);
                if tag.is_some() { &mut notified } else { &mut woken }
                    .push((x, Watcher { tag: tag.unwrap_or(0), events, ..watcher }));
            }
            self.propagators.push(propagator);
            self.entailed.push(entailed);
            waiting.push(watcher);
        }
        let is_live = |watcher: &Watcher| self.store.get(watcher.entailed, 0) == 0;
        self.woken.extend(variable_count, woken, is_live);
        self.notified.extend(variable_count, notified, is_live);
        self.queue.grow_to(self.propagators.len());
        self.queue.push_if(&waiting, |_| true);
    }

    /// The variables of each propagator, of each clause of the problem, and of each difference that always holds.
    pub(super) fn list_scopes(&self) -> impl Iterator<Item = Box<[Variable]>> {
        let clauses = self
            .clauses
            .list_original()
            .map(|clause| clause.iter().map(|&literal| self.store.literals.atom(literal).variable()).collect());
        let differences = self
            .collect_differences()
            .into_iter()
            .map(|difference| [difference.from, difference.to].map(Signed::variable).into());
        self.scopes.iter().cloned().chain(clauses).chain(differences)
    }

    /// At the root, turns off a propagator that others make redundant.
    pub(super) fn retire_propagator(&mut self, index: usize) {
        self.store.set(self.entailed[index], 0, 1);
    }

    /// Propagates at the root, which is then the state that no undo goes behind.
    pub fn propagate_root(&mut self) -> Outcome {
        let outcome = if self.is_infeasible { Outcome::Conflict } else { self.propagate() };
        self.is_infeasible = outcome == Outcome::Conflict;
        self.store.forget_marks();
        outcome
    }

    /// Propagates the changes made since the last call.
    pub fn propagate(&mut self) -> Outcome {
        let outcome = self.run_to_fixpoint().unwrap_or_else(|conflict| {
            self.conflict = conflict;
            self.bump_conflict_weights();
            Outcome::Conflict
        });
        let outcome = if self.store.trail.has_overflowed { Outcome::Interrupted } else { outcome };
        self.success_streak = if outcome == Outcome::Conflict { 0 } else { self.success_streak + 1 };
        self.queue.clear();
        self.events.clear();
        outcome
    }

    #[inline(always)]
    fn run_to_fixpoint(&mut self) -> Result<Outcome, Conflict> {
        let (first_step, first_entry) = (self.step_count, self.store.trail.entries.len());
        let mut next_check = first_step + STEPS_BEFORE_CYCLE_CHECK + 8 * self.propagators.len() as u64;
        self.wake_watchers(None);
        loop {
            while !self.events.is_empty() || self.store.literals.propagated_count < self.store.literals.assigned.len() {
                self.clauses.propagate(&mut self.store).map_err(Conflict::Clause)?;
                self.wake_watchers(None);
                self.notify_watchers().map_err(|Failure| Conflict::Propagator)?;
                self.wake_watchers(None);
            }
            if self.store.interrupt.is_flagged() {
                return Ok(Outcome::Interrupted);
            }
            let Some(index) = self.queue.pop() else { return Ok(Outcome::Fixpoint) };
            self.step_count += 1 + std::mem::take(&mut self.store.extra_step_count);
            if self.step_count >= next_check {
                std::hint::cold_path();
                next_check = self.step_count
                    + (self.step_count - first_step)
                        .min(MAX_NEW_TRAIL_ENTRIES as u64 / 4)
                        .max(8 * self.propagators.len() as u64);
                if has_positive_cycle(&self.collect_differences()) {
                    return Err(Conflict::Cycle);
                } else if self.store.trail.entries.len() - first_entry
                    > self.max_new_trail_entries.saturating_add(64 * self.awaited.len())
                {
                    self.store.trail.has_overflowed = true;
                    return Ok(Outcome::Interrupted);
                }
            }
            self.store.trail.propagator = index;
            let state =
                self.propagators[index as usize].propagate(&mut self.store).map_err(|Failure| Conflict::Propagator)?;
            if state == State::Entailed {
                self.store.set(self.entailed[index as usize], 0, 1);
            }
            self.wake_watchers((state != State::Active).then_some(index));
        }
    }

    /// Queues those that watch the changes so far, except the `settled` one that made them.
    #[inline(always)]
    fn wake_watchers(&mut self, settled: Option<u32>) {
        let settled = settled.unwrap_or(u32::MAX);
        while let Some(x) = self.store.changed.pop() {
            let happened = self.store.take_events(x);
            self.queue.push_if(self.woken.select(x, happened), |&Watcher { propagator, entailed, events, .. }| {
                (happened & events != 0) & (propagator != settled) & (self.store.get(entailed, 0) == 0)
            });
            if happened & self.awaited[x.index()] != 0 {
                self.events.push((x, happened));
            }
        }
    }

    #[inline(always)]
    fn notify_watchers(&mut self) -> Result<(), Failure> {
        while let Some((x, happened)) = self.events.pop() {
            for watcher @ &Watcher { propagator, entailed, tag, events, .. } in self.notified.select(x, happened) {
                if happened & events != 0 && self.store.get(entailed, 0) == 0 {
                    self.store.trail.propagator = propagator;
                    self.store.extra_effort += 3;
                    if self.propagators[propagator as usize].notify(&mut self.store, tag as usize)? {
                        self.queue.push_if(&[*watcher], |_| true);
                    }
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn collect_differences(&self) -> Vec<Difference> {
        let mut differences = Vec::new();
        self.propagators.iter().for_each(|propagator| propagator.collect_differences(&self.store, &mut differences));
        differences
    }

    fn bump_weights_of(&mut self, literals: &[Literal]) {
        let Some(weights) = &mut self.weights else { return };
        weights.grow_to(self.store.variable_count());
        literals.iter().for_each(|&literal| _ = weights.bump(self.store.literals.atom(literal).variable().index(), 1));
    }

    fn bump_conflict_weights(&mut self) {
        let Some(weights) = &mut self.weights else { return };
        let (store, mut bump) = (&self.store, |x: Variable| _ = weights.bump(x.index(), 1));
        let mut bump_literals =
            |literals: &[Literal]| literals.iter().for_each(|&literal| bump(store.literals.atom(literal).variable()));
        match self.conflict {
            Conflict::Clause(FalseClause::Binary(literals)) => bump_literals(&literals),
            Conflict::Clause(FalseClause::Long(offset)) => bump_literals(self.clauses.literals(offset)),
            Conflict::Propagator => match &self.scopes[store.trail.propagator as usize][..] {
                [] => store.conflict_variables.into_iter().for_each(bump),
                scope => scope.iter().copied().for_each(bump),
            },
            Conflict::Cycle => {}
        }
    }
}
