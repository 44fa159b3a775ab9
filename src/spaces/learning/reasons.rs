//! Why the check rejected a value: the variables that it read, made minimal once conflict analysis asks.

use std::convert::Infallible;

use smallvec::SmallVec;

use crate::problem::{Assignment, InterruptibleCheck, Problem};
use crate::quickxplain::find_minimal_conflict;

#[derive(Clone)]
pub(super) struct Rejection {
    variable: usize,
    /// The index of the value, in the layout of the domains.
    value_index: usize,
    /// The check has read this many of the oldest assigned variables, and then `reads`, in that order.
    prefix_length: usize,
    reads: SmallVec<usize, 4>,
    is_minimal: bool,
}

impl Rejection {
    /// The latest call of the check, which was given `seen`. Unless `is_trail`, that may change before it is explained.
    pub fn new<V>(variable: usize, value_index: usize, seen: &Assignment<V>, is_trail: bool) -> Self {
        let (prefix_length, reads) = match (seen.reads.has_read_all(), is_trail) {
            (true, true) => (seen.depth(), SmallVec::new()),
            (true, false) => (0, (0..seen.depth()).map(|depth| seen.get_variable_at(depth)).collect()),
            (false, _) => (0, seen.reads.iter().filter(|&read| seen.get_depth_of(read).is_some()).collect()),
        };
        Self { variable, value_index, prefix_length, reads, is_minimal: false }
    }

    /// A minimal set of the variables of `trail` with which the check rejects the value. It adds to `effort`.
    pub fn minimize<P: Problem + ?Sized>(
        &mut self,
        (check, values): (&InterruptibleCheck<P>, &[P::Value]),
        trail: &Assignment<P::Value>,
        scratch: &mut Assignment<P::Value>,
        effort: &mut u64,
    ) -> &[usize] {
        if std::mem::replace(&mut self.is_minimal, true) {
            return &self.reads;
        }
        scratch.clear();
        let mut is_accepted = |variables: &[usize]| {
            let is_kept = |&depth: &usize| scratch.get_variable_at(depth) == variables[depth];
            let kept_count = (0..scratch.depth().min(variables.len())).take_while(is_kept).count();
            scratch.truncate(kept_count);
            variables[kept_count..].iter().for_each(|&variable| scratch.push(variable, trail[variable].clone()));
            scratch.reads.restart();
            let is_accepted = check.accepts(scratch, self.variable, &values[self.value_index]);
            *effort += (4 + 2 * variables.len() + scratch.reads.iter().len()) as u64;
            is_accepted
        };
        // Most checks stop at the first rule that fails, and many rules are on two variables.
        if let Some(&last) = self.reads.last().filter(|&&last| !is_accepted(&[last])) {
            self.reads = [last].into();
            return &self.reads;
        }
        self.reads.sort_unstable_by_key(|&variable| trail.get_depth_of(variable));
        self.reads.dedup();
        self.reads.extend((0..self.prefix_length).map(|depth| trail.get_variable_at(depth)));
        let Ok(minimal) = find_minimal_conflict::<Infallible>(&self.reads, |variables| Ok(is_accepted(variables)));
        // A check may reject with fewer variables set what it accepts with more, which misleads that search.
        if !is_accepted(&minimal) {
            self.reads = minimal.into();
        }
        &self.reads
    }
}
