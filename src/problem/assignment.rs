use std::fmt;
use std::ops::Index;

use super::ReadLog;

const UNSET: usize = usize::MAX;

/// The variables that have a value so far.
///
/// Indexing by a variable gives its value, and panics if it has none; [`get`](Self::get) does not.
///
/// The search records which variables a check reads, and learns from that. So read only those that matter, by index or
/// with `get`: [`iter`](Self::iter) counts as reading them all.
pub struct Assignment<V> {
    /// Variables and their values, oldest first.
    entries: Vec<(usize, V)>,
    /// For each variable, its index in `entries`, or `UNSET`.
    indices: Vec<usize>,
    pub(crate) reads: ReadLog,
    /// Whether its space assigns variables in any order, so that its length says something about them all.
    is_any_order: bool,
    /// Entry `i` is variable `i`, and no read is recorded. A read then takes one load, and not two that depend.
    pub(super) is_direct: bool,
}

impl<V> Assignment<V> {
    /// An assignment of none of `variables` variables.
    pub fn new(variables: usize) -> Self {
        let (entries, indices) = (Vec::with_capacity(variables), vec![UNSET; variables]);
        Self { entries, indices, reads: ReadLog::default(), is_any_order: false, is_direct: false }
    }

    /// Like `new`, for a space that assigns variables in index order.
    pub(super) fn in_index_order(variables: usize) -> Self {
        Self { is_direct: true, ..Self::new(variables) }
    }

    /// Like `new`, for a space that assigns variables in any order.
    pub(crate) fn in_any_order(variables: usize) -> Self {
        Self { is_any_order: true, ..Self::new(variables) }
    }

    /// Like `in_any_order`, with a log of reads.
    pub(crate) fn with_log(variables: usize) -> Self {
        Self { reads: ReadLog::new(variables), ..Self::in_any_order(variables) }
    }

    /// The number of assigned variables, without a record of the read.
    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.entries.len()
    }

    /// The variable that was assigned at `depth`.
    #[inline]
    pub(crate) fn get_variable_at(&self, depth: usize) -> usize {
        self.entries[depth].0
    }

    /// How many variables were assigned before `variable`, if it is assigned. The read is not recorded.
    #[inline]
    pub(crate) fn get_depth_of(&self, variable: usize) -> Option<usize> {
        Some(self.indices[variable]).filter(|&depth| depth != UNSET)
    }

    /// Keeps only the `depth` oldest assignments.
    #[inline]
    pub(crate) fn truncate(&mut self, depth: usize) {
        while self.entries.len() > depth {
            self.pop();
        }
    }

    /// The assigned variables with their values, in the order in which they were assigned.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, &V)> + ExactSizeIterator + Clone {
        self.reads.record_all();
        self.entries.iter().map(|(variable, value)| (*variable, value))
    }

    /// How many variables have a value.
    #[inline]
    pub fn len(&self) -> usize {
        if self.is_any_order {
            self.reads.record_all();
        }
        self.entries.len()
    }

    /// Whether no variable has a value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value of `variable`, if there is such a variable and it has one.
    #[inline]
    pub fn get(&self, variable: usize) -> Option<&V> {
        if self.is_direct {
            return self.entries.get(variable).map(|(_, value)| value);
        }
        let index = *self.indices.get(variable)?;
        self.reads.record(variable);
        self.entries.get(index).map(|(_, value)| value)
    }

    /// Assigns a variable.
    ///
    /// # Panics
    /// If there is no such variable, or it has a value already.
    #[inline]
    pub fn push(&mut self, variable: usize, value: V) {
        assert!(self.indices[variable] == UNSET, "the variable has a value already");
        self.indices[variable] = self.entries.len();
        self.entries.push((variable, value));
    }

    /// Removes the newest assignment.
    #[inline]
    pub fn pop(&mut self) -> Option<(usize, V)> {
        let (variable, value) = self.entries.pop()?;
        self.indices[variable] = UNSET;
        Some((variable, value))
    }

    /// Removes every assignment.
    pub fn clear(&mut self) {
        self.truncate(0);
    }
}

impl<V> Index<usize> for Assignment<V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, variable: usize) -> &V {
        match self.get(variable) {
            Some(value) => value,
            None => panic_unassigned(variable, self.is_any_order, self.indices.len()),
        }
    }
}

#[cold]
#[track_caller]
fn panic_unassigned(variable: usize, is_any_order: bool, variable_count: usize) -> ! {
    assert!(
        !is_any_order || variable >= variable_count,
        "variable {variable} has no value, because the problem's space assigns variables in any order: read it with \
         `get`, or use the default space"
    );
    panic!("variable {variable} has no value yet: use `get` for a variable that may be unassigned")
}

impl<V: Clone> Clone for Assignment<V> {
    fn clone(&self) -> Self {
        self.reads.record_all();
        Self {
            entries: self.entries.clone(),
            indices: self.indices.clone(),
            reads: ReadLog::default(),
            is_direct: false,
            ..*self
        }
    }
}

impl<V: fmt::Debug> fmt::Debug for Assignment<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
