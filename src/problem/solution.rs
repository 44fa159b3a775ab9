use std::fmt;
use std::ops::Deref;

/// A value for every variable, in variable order. It derefs to a slice.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution<V>(Vec<V>);

impl<V> Solution<V> {
    pub(crate) fn new(values: Vec<V>) -> Self {
        Self(values)
    }

    /// The values, as a vector.
    pub fn into_vec(self) -> Vec<V> {
        self.0
    }
}

impl<V> Deref for Solution<V> {
    type Target = [V];

    fn deref(&self) -> &[V] {
        &self.0
    }
}

impl<V> IntoIterator for Solution<V> {
    type Item = V;
    type IntoIter = std::vec::IntoIter<V>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a Solution<V> {
    type Item = &'a V;
    type IntoIter = std::slice::Iter<'a, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<V: fmt::Debug> fmt::Debug for Solution<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
