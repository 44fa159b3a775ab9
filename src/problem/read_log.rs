//! The record of which variables a check has read.

use std::cell::Cell;

/// The variables that were asked for since [`restart`](Self::restart), whether or not they had a value.
///
/// The cells are behind a pointer. So the compiler knows that a shared [`Assignment`](super::Assignment) does not
/// change, and a stopped log costs a check's loops nothing.
#[derive(Default)]
pub(crate) struct ReadLog {
    active: Option<Box<Reads>>,
    stopped: Option<Box<Reads>>,
}

struct Reads {
    variables: Box<[Cell<usize>]>,
    /// Once it reaches the capacity, every variable counts as read.
    length: Cell<usize>,
    has_read_all: Cell<bool>,
}

impl ReadLog {
    /// A log that is stopped, and that has capacity for a few reads of each of `variable_count` variables.
    pub fn new(variable_count: usize) -> Self {
        let variables = vec![Cell::new(0); 64 + 4 * variable_count].into();
        let reads = Reads { variables, length: Cell::new(0), has_read_all: Cell::new(false) };
        Self { active: None, stopped: Some(Box::new(reads)) }
    }

    #[inline(always)]
    pub fn restart(&mut self) {
        if self.active.is_none() {
            std::mem::swap(&mut self.active, &mut self.stopped);
        }
        self.clear();
    }

    /// Like `restart`, for a log that is not stopped.
    #[inline(always)]
    pub fn clear(&self) {
        if let Some(reads) = &self.active {
            reads.length.set(0);
            reads.has_read_all.set(false);
        }
    }

    #[inline(always)]
    pub fn stop(&mut self) {
        if self.active.is_some() {
            std::mem::swap(&mut self.active, &mut self.stopped);
        }
    }

    #[inline(always)]
    pub(super) fn record(&self, variable: usize) {
        if let Some(reads) = &self.active
            && let Some(slot) = reads.variables.get(reads.length.get())
        {
            reads.length.update(|length| length + 1);
            slot.set(variable);
        }
    }

    #[inline(always)]
    pub(super) fn record_all(&self) {
        if let Some(reads) = &self.active {
            reads.has_read_all.set(true);
        }
    }

    /// Whether the check may depend on variables that [`iter`](Self::iter) lacks.
    #[inline(always)]
    pub fn has_read_all(&self) -> bool {
        self.active
            .as_ref()
            .is_none_or(|reads| reads.has_read_all.get() | (reads.length.get() == reads.variables.len()))
    }

    /// The variables that were asked for one by one, in that order and with repeats.
    #[inline(always)]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        self.active.as_ref().map_or(&[][..], |reads| &reads.variables[..reads.length.get()]).iter().map(Cell::get)
    }
}
