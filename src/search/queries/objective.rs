//! What an optimisation is about, and its answer.

use crate::problem::{Assignment, Solution};

type Score<'a, T> = Box<dyn Fn(&T) -> i64 + Sync + 'a>;

/// What [`Solver::best`](crate::Solver::best) makes as small or as large as can be.
#[must_use = "an objective does nothing until it is given to `Solver::best` or `Solver::optimize`"]
pub struct Objective<'a, V> {
    pub(super) maximize: bool,
    pub(super) value: Score<'a, [V]>,
    pub(super) bound: Option<Score<'a, Assignment<V>>>,
    /// A variable whose position rises with the value, for spaces that can propagate it.
    pub(crate) variable: Option<usize>,
}

impl<'a, V> Objective<'a, V> {
    /// The solution with the least `value`.
    pub fn minimize(value: impl Fn(&[V]) -> i64 + Sync + 'a) -> Self {
        Self { maximize: false, value: Box::new(value), bound: None, variable: None }
    }

    /// The solution with the greatest `value`.
    pub fn maximize(value: impl Fn(&[V]) -> i64 + Sync + 'a) -> Self {
        Self { maximize: true, ..Self::minimize(value) }
    }

    /// Prunes by `bound`, which gives a value that no solution extending a partial assignment can improve on.
    ///
    /// It is asked with whichever variables the space has set, and with none too.
    pub fn bound(self, bound: impl Fn(&Assignment<V>) -> i64 + Sync + 'a) -> Self {
        Self { bound: Some(Box::new(bound)), ..self }
    }

    pub(super) fn is_improvement(&self, value: i64, best: Option<i64>) -> bool {
        best.is_none_or(|best| if self.maximize { value > best } else { value < best })
    }
}

/// A solution and its objective value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Best<V> {
    /// The solution.
    pub solution: Solution<V>,
    /// Its value.
    pub value: i64,
}
