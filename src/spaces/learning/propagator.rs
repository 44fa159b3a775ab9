//! The check as a propagator.
//!
//! Each newly fixed variable is checked against those fixed before it, and removes the values that it excludes alone.
//! That is forward checking for rules on two variables. For as long as other rules keep rejecting values, the least and
//! the greatest value of each variable that reads a fixed one are checked too, which finds those that are forced.
//! A full assignment is checked once more in index order, so none of the other checks is needed for a right answer.

use std::sync::{Arc, Mutex, PoisonError};

use super::exclusions::{Exclusions, Mask};
use super::reasons::Rejection;
use crate::bits::ones;
use crate::cp::prelude::*;
use crate::problem::{Assignment, InterruptibleCheck, Problem};
use crate::spaces::domains::Domains;
use crate::spaces::read_graph::ReadGraph;

/// Each rejection pays for this many checks of open variables, and some for each variable.
const CHECKS_PER_REJECTION: u64 = 64;
const CHECKS_PER_REJECTION_AND_VARIABLE: u64 = 8;

/// The cells: how many of `fixed` there are, how many of them are in `trail` or absent, how many of `trail` are
/// current, how many of those have had their readers revised, and how many `rejections` there are.
const FIXED_COUNT: usize = 0;
const PROCESSED_COUNT: usize = 1;
const TRAIL_LENGTH: usize = 2;
const REVISED_COUNT: usize = 3;
const REJECTION_COUNT: usize = 4;

pub(super) fn to_engine_variable(variable: usize) -> Variable {
    Variable(variable as u32 + 1)
}

/// A tag is twice the variable that excludes a value alone, or else twice the index of a rejection, plus 1.
pub(super) struct CheckPropagator<'p, P: Problem + ?Sized> {
    check: InterruptibleCheck<'p, P>,
    domains: Arc<Domains<P::Value>>,
    graph: ReadGraph,
    /// The variables whose checks read all that are set, and those of them that read none by its index.
    global_readers: Vec<u32>,
    blind_readers: Vec<u32>,
    is_global_reader: Vec<bool>,
    exclusions: Exclusions,
    cells: Cells,
    fixed: Vec<u32>,
    /// The values of the fixed variables, in the order in which they were fixed.
    trail: Assignment<P::Value>,
    scratch: Assignment<P::Value>,
    rejections: Vec<Rejection>,
    /// How many more checks of open variables may be made before the next rejection.
    revision_credit: u64,
    /// For each variable, the number of the last run that revised it.
    revision_stamps: Vec<u64>,
    run_count: u64,
    /// Effort that the store does not know of yet.
    effort: u64,
}

impl<'p, P: Problem + ?Sized> CheckPropagator<'p, P> {
    pub fn new(check: InterruptibleCheck<'p, P>, domains: Arc<Domains<P::Value>>) -> Self {
        let (count, (global_readers, blind_readers, cells, fixed, rejections)) =
            (domains.variables(), Default::default());
        Self {
            graph: ReadGraph::new(count),
            is_global_reader: vec![false; count],
            exclusions: Exclusions::new(domains.values.len()),
            trail: Assignment::with_log(count),
            scratch: Assignment::with_log(count),
            revision_credit: 0,
            revision_stamps: vec![0; count],
            run_count: 0,
            effort: 0,
            check,
            domains,
            global_readers,
            blind_readers,
            cells,
            fixed,
            rejections,
        }
    }

    /// The positions of `variable` that the check accepts while no other is set.
    pub fn filter_at_root(&mut self, variable: usize) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..self.domains.size(variable));
        positions.retain(|&position| {
            self.trail.reads.restart();
            let is_accepted = self.check.accepts(&self.trail, variable, self.domains.value(variable, position));
            self.effort += 4 + self.trail.reads.iter().len() as u64;
            self.subscribe(variable);
            is_accepted
        });
        if self.is_global_reader[variable] && self.graph.get_degree(variable) == 0 {
            self.blind_readers.push(variable as u32);
        }
        positions
    }

    pub fn get_degree(&self, variable: usize) -> usize {
        self.graph.get_readers(variable).len()
    }

    /// Notes what the latest check of `variable` has read of `trail`.
    fn subscribe(&mut self, variable: usize) {
        self.graph.add_reads(variable, &self.trail.reads);
        if self.trail.reads.has_read_all() && !std::mem::replace(&mut self.is_global_reader[variable], true) {
            self.global_readers.push(variable as u32);
        }
    }

    /// Removes what `position` of `variable` excludes alone, and returns whether that fixed a variable.
    fn apply_exclusions(&mut self, store: &mut Store, variable: usize, position: usize) -> Result<bool, Failure> {
        let Self { check, domains, graph, blind_readers, scratch, effort, .. } = self;
        let compute = |masks: &mut Vec<Mask>, is_whole: bool| {
            scratch.clear();
            scratch.push(variable, domains.value(variable, position).clone());
            scratch.reads.stop();
            for &reader in
                graph.get_readers(variable).iter().chain(&*blind_readers).filter(|&&v| v as usize != variable)
            {
                let (x, values) = (to_engine_variable(reader as usize), &domains.values[domains.span(reader as usize)]);
                for (first, values) in (0..).step_by(64).zip(values.chunks(64)) {
                    let open =
                        if is_whole { u64::MAX } else { store.window(x, first) } & u64::MAX >> (64 - values.len());
                    let rejected = ones(open).filter(|&bit| !check.accepts(scratch, reader as usize, &values[bit]));
                    let bits = rejected.fold(0, |bits, bit| bits | 1 << bit);
                    *effort += u64::from(open.count_ones()) * (2 + graph.get_degree(reader as usize) as u64);
                    masks.extend((bits != 0).then_some(Mask { variable: reader, first_position: first as u32, bits }));
                }
            }
        };
        let (masks, mut has_fixed) =
            (self.exclusions.get_or_compute(domains.starts[variable] + position, compute), false);
        store.extra_effort += 2 * masks.len() as u64;
        store.set_tag(2 * variable);
        for &Mask { variable: other, first_position, bits } in masks {
            let (x, first) = (to_engine_variable(other as usize), first_position.into());
            let removed = store.window(x, first) & bits;
            if removed != 0 {
                store.extra_effort += 8 * u64::from(removed.count_ones());
                store
                    .keep_window(x, first, !bits)
                    .inspect_err(|_| store.conflict_variables = [to_engine_variable(variable), x, x])?;
                has_fixed |= store.fixed(x).is_some();
            }
        }
        Ok(has_fixed)
    }

    /// Checks `position` of `variable` against `trail`, and removes it unless it is accepted or stands for absence.
    fn check_position(&mut self, store: &mut Store, variable: usize, position: usize) -> Result<bool, Failure> {
        let Some(value) = self.domains.values[self.domains.span(variable)].get(position) else { return Ok(true) };
        self.trail.reads.restart();
        let is_accepted = self.check.accepts(&self.trail, variable, value);
        let prefix_length = if self.trail.reads.has_read_all() { self.trail.depth() } else { 0 };
        store.extra_effort += (4 + self.trail.reads.iter().len() + prefix_length) as u64;
        if !is_accepted {
            self.subscribe(variable);
            let rejection = Rejection::new(variable, self.domains.starts[variable] + position, &self.trail, true);
            self.remove_rejected(store, variable, position, rejection)?;
        }
        Ok(is_accepted)
    }

    fn remove_rejected(&mut self, store: &mut Store, variable: usize, position: usize, rejection: Rejection) -> Pruned {
        let reward = CHECKS_PER_REJECTION + CHECKS_PER_REJECTION_AND_VARIABLE * self.domains.variables() as u64;
        self.revision_credit = (self.revision_credit + reward).min(64 * reward);
        let index = store.get(self.cells, REJECTION_COUNT) as usize;
        self.rejections.truncate(index);
        self.rejections.push(rejection);
        store.set(self.cells, REJECTION_COUNT, index as i64 + 1);
        store.set_tag(2 * index + 1);
        store.conflict_variables = [to_engine_variable(variable); 3];
        store.remove(to_engine_variable(variable), position as i64)
    }

    /// Makes both bounds of an open `variable` values that the check accepts.
    fn revise(&mut self, store: &mut Store, variable: usize) -> Pruned {
        let x = to_engine_variable(variable);
        if std::mem::replace(&mut self.revision_stamps[variable], self.run_count) != self.run_count {
            for get_bound in [Store::min, Store::max] {
                while self.revision_credit > 0 && store.fixed(x).is_none() {
                    self.revision_credit -= 1;
                    if self.check_position(store, variable, get_bound(store, x) as usize)? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn revise_readers(&mut self, store: &mut Store) -> Pruned {
        let depths = store.get(self.cells, REVISED_COUNT) as usize..self.trail.depth();
        store.set(self.cells, REVISED_COUNT, depths.end as i64);
        if self.revision_credit == 0 || depths.is_empty() {
            return Ok(());
        }
        self.run_count += 1;
        for depth in depths {
            let variable = self.trail.get_variable_at(depth);
            for index in 0..self.graph.get_readers(variable).len() {
                self.revise(store, self.graph.get_readers(variable)[index] as usize)?;
            }
        }
        (0..self.global_readers.len()).try_for_each(|index| self.revise(store, self.global_readers[index] as usize))
    }

    fn check_in_index_order(&mut self, store: &mut Store) -> Pruned {
        self.scratch.clear();
        for variable in (0..self.domains.variables()).filter(|&variable| self.trail.get_depth_of(variable).is_some()) {
            let position = store.min(to_engine_variable(variable)) as usize;
            let value = self.domains.value(variable, position);
            self.scratch.reads.restart();
            if !self.check.accepts(&self.scratch, variable, value) {
                let rejection =
                    Rejection::new(variable, self.domains.starts[variable] + position, &self.scratch, false);
                return self.remove_rejected(store, variable, position, rejection);
            }
            store.extra_effort += 4 + self.scratch.reads.iter().len() as u64;
            self.scratch.push(variable, value.clone());
        }
        Ok(())
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.extra_effort += std::mem::take(&mut self.effort);
        self.trail.truncate(store.get(self.cells, TRAIL_LENGTH) as usize);
        let [first, end] = [PROCESSED_COUNT, FIXED_COUNT].map(|cell| store.get(self.cells, cell) as usize);
        let mut has_fixed = false;
        for index in first..end {
            let variable = self.fixed[index] as usize;
            let position = store.min(to_engine_variable(variable)) as usize;
            if position < self.domains.size(variable) {
                has_fixed |= self.apply_exclusions(store, variable, position)?;
            }
        }
        for index in first..end {
            let variable = self.fixed[index] as usize;
            let position = store.min(to_engine_variable(variable)) as usize;
            if position < self.domains.size(variable) {
                self.check_position(store, variable, position)?;
                self.trail.push(variable, self.domains.value(variable, position).clone());
            }
        }
        store.set(self.cells, PROCESSED_COUNT, end as i64);
        store.set(self.cells, TRAIL_LENGTH, self.trail.depth() as i64);
        match end == self.domains.variables() {
            true => self.check_in_index_order(store),
            // It runs again, and the cheaper exclusions go first.
            false if has_fixed => Ok(()),
            false => self.revise_readers(store),
        }
    }
}

/// An engine may be shared between threads, and an [`Assignment`] may not. The lock is never taken.
pub(super) struct SharedPropagator<'p, P: Problem + ?Sized>(pub Mutex<CheckPropagator<'p, P>>);

impl<'p, P: Problem + ?Sized> SharedPropagator<'p, P> {
    #[inline]
    fn get_mut(&mut self) -> &mut CheckPropagator<'p, P> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<P: Problem + ?Sized> Clone for SharedPropagator<'_, P> {
    fn clone(&self) -> Self {
        unreachable!("each search of a problem's check builds its own engine")
    }
}

impl<P: Problem + ?Sized> Propagator for SharedPropagator<'_, P> {
    fn attach(&mut self, setup: &mut Setup) {
        let this = self.get_mut();
        for variable in 0..this.domains.variables() {
            setup.notify(to_engine_variable(variable), Event::Fixed, variable);
            this.fixed.extend(setup.store.fixed(to_engine_variable(variable)).map(|_| variable as u32));
        }
        this.cells = setup.add_cells([this.fixed.len() as i64, 0, 0, 0, 0]);
        setup.report_conflict_variables();
        setup.promise_short_reasons();
    }

    fn notify(&mut self, store: &mut Store, variable: usize) -> Result<bool, Failure> {
        let CheckPropagator { fixed, cells, .. } = self.get_mut();
        fixed.truncate(store.get(*cells, FIXED_COUNT) as usize);
        fixed.push(variable as u32);
        store.set(*cells, FIXED_COUNT, fixed.len() as i64);
        Ok(true)
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        self.get_mut().propagate(store).map(|()| State::Active)
    }

    fn explain(&mut self, _: Option<Atom>, explainer: &mut Explainer) {
        let (CheckPropagator { check, domains, trail, scratch, rejections, effort, .. }, tag) =
            (self.get_mut(), explainer.tag());
        let variables = match tag % 2 {
            0 => &[tag / 2],
            _ => rejections[tag / 2].minimize((check, &domains.values), trail, scratch, effort),
        };
        variables.iter().for_each(|&variable| explainer.push_value(to_engine_variable(variable)));
    }
}
