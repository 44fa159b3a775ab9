//! The handles of variables.

use std::ops::{Index, Not};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::search::Assumption;

/// An integer variable of a [`Model`](super::Model). Index a solution with it to get its value.
///
/// It has no order, since `x.max(y)` would compare handles and not values: use [`Model::max`](super::Model::max).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub(super) id: u32,
    /// The low bits are its number among the model's outputs, or `HIDDEN`. The others are its model's [`ModelId`].
    tag: u32,
}

/// Tells the variables of a model from those of the 63 models before and after it. A clone keeps it.
#[derive(Clone, Copy)]
pub(super) struct ModelId(u32);

impl Default for ModelId {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(Int::HIDDEN + 1, Relaxed))
    }
}

impl Int {
    const HIDDEN: u32 = (1 << 26) - 1;

    /// A variable of the model that has `model_id`, with its number if it is an output.
    pub(super) fn new(id: usize, output: Option<usize>, ModelId(model_id): ModelId) -> Self {
        assert!(id < Self::HIDDEN as usize, "a model has fewer than 2²⁶ variables");
        Self { id: id as u32, tag: model_id | output.map_or(Self::HIDDEN, |output| output as u32) }
    }

    #[inline(always)]
    pub(super) fn is_hidden(self) -> bool {
        self.tag & Self::HIDDEN == Self::HIDDEN
    }

    /// Its number as a variable of the [`Problem`](crate::Problem), for cubes and explanations.
    ///
    /// # Panics
    /// If it is hidden.
    #[inline]
    #[track_caller]
    pub fn variable(self) -> usize {
        assert!(!self.is_hidden(), "a hidden variable is no part of a solution: make it with `Model::int` or `bool`");
        (self.tag & Self::HIDDEN) as usize
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.id as usize
    }
}

/// A Boolean variable, or with `!` its negation. In an expression it is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bool {
    pub(super) int: Int,
    pub(super) negated: bool,
}

impl Not for Bool {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

impl Index<Int> for [i64] {
    type Output = i64;

    #[track_caller]
    fn index(&self, int: Int) -> &i64 {
        &self[int.variable()]
    }
}

impl Index<Bool> for [i64] {
    type Output = bool;

    #[track_caller]
    fn index(&self, bool: Bool) -> &bool {
        if (self[bool.int] == 1) != bool.negated { &true } else { &false }
    }
}

macro_rules! index_by_reference {
    ($($type:ty),*) => {$(
        impl Index<&$type> for [i64] {
            type Output = <Self as Index<$type>>::Output;

            #[track_caller]
            fn index(&self, &variable: &$type) -> &Self::Output {
                &self[variable]
            }
        }
    )*};
}
index_by_reference!(Int, Bool);

impl Assumption<i64> for (Int, i64) {
    #[track_caller]
    fn into_pair(self) -> (usize, i64) {
        (self.0.variable(), self.1)
    }
}

impl Assumption<i64> for (Bool, bool) {
    #[track_caller]
    fn into_pair(self) -> (usize, i64) {
        (self.0.int.variable(), (self.1 != self.0.negated).into())
    }
}
