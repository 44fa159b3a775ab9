//! Variables, and the statements about them that clauses and reasons are made of.

use std::fmt;
use std::ops::{Neg, Not};

/// An integer variable of a [`Store`](super::Store). A Boolean is one with two consecutive values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable(pub u32);

impl Variable {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The variable, or its negation if `is_negated`.
    #[inline(always)]
    pub fn with_sign(self, is_negated: bool) -> Signed {
        Signed(2 * self.0 + u32::from(is_negated))
    }

    #[inline(always)]
    pub fn positive(self) -> Signed {
        self.with_sign(false)
    }

    #[inline(always)]
    pub fn at_least(self, value: i64) -> Atom {
        self.positive().at_least(value)
    }

    #[inline(always)]
    pub fn at_most(self, value: i64) -> Atom {
        self.positive().at_most(value)
    }

    #[inline(always)]
    pub fn equal_to(self, value: i64) -> Atom {
        Atom { code: 4 * self.0 + 2, value }
    }

    #[inline(always)]
    pub fn different_from(self, value: i64) -> Atom {
        Atom { code: 4 * self.0 + 3, value }
    }
}

/// A variable plus a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term {
    pub variable: Variable,
    pub offset: i64,
}

impl From<Variable> for Term {
    fn from(variable: Variable) -> Self {
        Self { variable, offset: 0 }
    }
}

/// A variable or its negation. An upper bound is a lower bound of the negation, so a rule is written for one side only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Signed(pub u32);

impl Signed {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn variable(self) -> Variable {
        Variable(self.0 / 2)
    }

    #[inline(always)]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub fn at_least(self, value: i64) -> Atom {
        Atom { code: 4 * self.variable().0 + (self.0 & 1), value }
    }

    #[inline(always)]
    pub fn at_most(self, value: i64) -> Atom {
        (-self).at_least(value.saturating_neg())
    }
}

impl Neg for Signed {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What an [`Atom`] says of its variable `x` and its `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomKind {
    /// `x ≥ value`, or `-x ≥ value`.
    Bound(Signed),
    Equal,
    NotEqual,
}

/// A bound, an equality or a disequality on one variable. It needs no Boolean variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom {
    /// Four times the variable, plus 0 for `x ≥ value`, 1 for `-x ≥ value`, 2 for `=` and 3 for `≠`.
    pub code: u32,
    pub value: i64,
}

impl Atom {
    /// Variable 0 of every store is the constant 0.
    pub const TRUE: Self = Self { code: 0, value: 0 };

    #[inline(always)]
    pub fn variable(self) -> Variable {
        Variable(self.code / 4)
    }

    #[inline(always)]
    pub fn kind(self) -> AtomKind {
        match self.code % 4 {
            2 => AtomKind::Equal,
            3 => AtomKind::NotEqual,
            sign => AtomKind::Bound(self.variable().with_sign(sign == 1)),
        }
    }

    #[inline(always)]
    pub fn is_bound(self) -> bool {
        self.code & 2 == 0
    }

    /// The same statement about `other`, given that `other` is this atom's variable plus `offset`.
    #[inline]
    pub fn shift_to(self, other: Variable, offset: i64) -> Self {
        let value = if self.code % 4 == 1 { self.value - offset } else { self.value + offset };
        Self { code: 4 * other.0 + self.code % 4, value }
    }

    /// Whether it holds where its variable is `value`.
    #[inline]
    pub fn holds_for(self, value: i64) -> bool {
        match self.code % 4 {
            0 => value >= self.value,
            1 => -value >= self.value,
            kind => (value == self.value) == (kind == 2),
        }
    }

    /// Whether `other`, which is about the same variable, follows from it.
    #[inline]
    pub fn implies(self, other: Self) -> bool {
        match (self.kind(), other.kind()) {
            (AtomKind::Equal, _) => other.holds_for(self.value),
            (AtomKind::Bound(_), AtomKind::Bound(_)) => self.code == other.code && self.value >= other.value,
            (AtomKind::Bound(_), AtomKind::NotEqual) => !self.holds_for(other.value),
            _ => self == other,
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (symbol, sign) = [(">=", 1), ("<=", -1), ("==", 1), ("!=", 1)][self.code as usize % 4];
        write!(f, "v{} {symbol} {}", self.variable().0, sign * self.value)
    }
}

impl Not for Atom {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { code: self.code ^ 1, value: if self.is_bound() { 1_i64.saturating_sub(self.value) } else { self.value } }
    }
}

/// An atom that a store has interned, so that clauses can watch it and its truth is one load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The index that it shares with its negation.
    #[inline(always)]
    pub fn pair_index(self) -> usize {
        self.0 as usize / 2
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
