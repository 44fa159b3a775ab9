//! Expressions and comparisons.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg, Not, Sub, SubAssign};

use smallvec::SmallVec;

use super::{Bool, Int};
use crate::cp::propagators::Relation;

/// An expression of variables and constants. Build one with `+`, `-`, `*` and [`sum`]. Numbers are `i64`.
///
/// A product of two factors that both have variables gets a hidden variable each time that it is posted.
///
/// Building one panics if a coefficient passes 64 bits; nothing ever wraps.
#[derive(Clone, Debug, Default)]
pub struct Expr {
    pub(super) terms: SmallVec<(i64, Int), 3>,
    /// Each is a coefficient and two factors. Posting turns them into terms.
    pub(super) products: Vec<(i64, [Expr; 2])>,
    pub(super) constant: i128,
}

#[track_caller]
pub(super) fn expect_no_overflow<T>(result: Option<T>) -> T {
    result.expect("the coefficients of an expression are too large")
}

impl From<i64> for Expr {
    fn from(constant: i64) -> Self {
        Self { constant: constant.into(), ..Self::default() }
    }
}

impl From<Int> for Expr {
    fn from(int: Int) -> Self {
        Self { terms: [(1, int)].into(), ..Self::default() }
    }
}

impl From<Bool> for Expr {
    fn from(Bool { int, negated }: Bool) -> Self {
        if negated { 1 - int } else { int.into() }
    }
}

impl<T: Clone + Into<Expr>> From<&T> for Expr {
    fn from(term: &T) -> Self {
        term.clone().into()
    }
}

impl<T: Into<Expr>> Sum<T> for Expr {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

/// The sum of `terms`, which are variables, constants or expressions.
///
/// ```
/// # use backtrail::{Solver, model::{Model, sum}};
/// let mut model = Model::new();
/// let (taken, weights) = (model.bool_vec(3), [4, 5, 6]);
/// let load = sum(taken.iter().zip(&weights).map(|(taken, weight)| taken * weight));
/// model.post(load.ge(9));
/// model.post(sum(&taken).le(2));
/// assert_eq!(Solver::new(model).solutions().map(|solution| load.value(&solution.unwrap())).sum::<i64>(), 9 + 10 + 11);
/// ```
pub fn sum(terms: impl IntoIterator<Item: Into<Expr>>) -> Expr {
    terms.into_iter().sum()
}

impl<T: Into<Expr>> AddAssign<T> for Expr {
    fn add_assign(&mut self, other: T) {
        *self = std::mem::take(self) + other;
    }
}

impl<T: Into<Expr>> SubAssign<T> for Expr {
    fn sub_assign(&mut self, other: T) {
        *self += -other.into();
    }
}

/// A comparison of expressions, for [`Model::post`](super::Model::post). `!` negates it.
#[derive(Clone, Debug)]
#[must_use = "a comparison does nothing until it is posted"]
pub struct Comparison {
    /// It is compared with zero.
    pub(super) difference: Expr,
    pub(super) relation: Relation,
}

impl Not for Comparison {
    type Output = Self;

    fn not(self) -> Self {
        match self.relation {
            Relation::Equal => Self { relation: Relation::NotEqual, ..self },
            Relation::NotEqual => Self { relation: Relation::Equal, ..self },
            Relation::AtMost => self.difference.gt(0),
        }
    }
}

macro_rules! operators {
    ($($type:ty),*) => {$(
        impl<T: Into<Expr>> Add<T> for $type {
            type Output = Expr;

            fn add(self, other: T) -> Expr {
                let (mut sum, other): (Expr, Expr) = (self.into(), other.into());
                sum.terms.extend(other.terms);
                sum.products.extend(other.products);
                Expr { constant: expect_no_overflow(sum.constant.checked_add(other.constant)), ..sum }
            }
        }

        impl<T: Into<Expr>> Sub<T> for $type {
            type Output = Expr;

            fn sub(self, other: T) -> Expr {
                self.add(-other.into())
            }
        }

        impl<T: Into<Expr>> Mul<T> for $type {
            type Output = Expr;

            fn mul(self, other: T) -> Expr {
                Expr::from(self).multiply(other.into())
            }
        }

        impl Neg for $type {
            type Output = Expr;

            fn neg(self) -> Expr {
                self * -1
            }
        }

        impl Add<$type> for i64 {
            type Output = Expr;

            fn add(self, other: $type) -> Expr {
                other + self
            }
        }

        impl Sub<$type> for i64 {
            type Output = Expr;

            fn sub(self, other: $type) -> Expr {
                Expr::from(self) - other
            }
        }

        impl Mul<$type> for i64 {
            type Output = Expr;

            fn mul(self, other: $type) -> Expr {
                other * self
            }
        }

        impl Mul<$type> for &i64 {
            type Output = Expr;

            fn mul(self, other: $type) -> Expr {
                other * self
            }
        }
    )*};
}
operators!(Int, Bool, Expr, &Int, &Bool, &Expr);

// These take `&self`, or else on a reference `eq` and `ne` would be those of `PartialEq`.
macro_rules! comparisons {
    ($($type:ty),*) => {$(
        impl $type {
            /// It equals `other`.
            pub fn eq(&self, other: impl Into<Expr>) -> Comparison {
                Comparison { difference: self - other, relation: Relation::Equal }
            }

            /// It differs from `other`.
            pub fn ne(&self, other: impl Into<Expr>) -> Comparison {
                !self.eq(other)
            }

            /// It is at most `other`.
            pub fn le(&self, other: impl Into<Expr>) -> Comparison {
                Comparison { difference: self - other, relation: Relation::AtMost }
            }

            /// It is less than `other`.
            pub fn lt(&self, other: impl Into<Expr>) -> Comparison {
                self.le(other.into() - 1)
            }

            /// It is at least `other`.
            pub fn ge(&self, other: impl Into<Expr>) -> Comparison {
                other.into().le(self)
            }

            /// It is greater than `other`.
            pub fn gt(&self, other: impl Into<Expr>) -> Comparison {
                other.into().lt(self)
            }
        }
    )*};
}
comparisons!(Int, Bool, Expr);

impl Expr {
    /// Its value in `solution`.
    ///
    /// # Panics
    /// If it has a hidden variable, or the value passes 64 bits.
    #[track_caller]
    pub fn value(&self, solution: &[i64]) -> i64 {
        let terms = self.terms.iter().map(|&(coefficient, x)| [coefficient, solution[x], 1]);
        let products =
            self.products.iter().map(|(coefficient, [a, b])| [*coefficient, a.value(solution), b.value(solution)]);
        let add =
            |sum: i128, [a, b, c]: [i64; 3]| sum.checked_add((i128::from(a) * i128::from(b)).checked_mul(c.into())?);
        expect_no_overflow(terms.chain(products).try_fold(self.constant, add).and_then(|value| value.try_into().ok()))
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && self.products.is_empty()).then(|| self.constant.try_into().ok())?
    }

    fn multiply(self, other: Self) -> Self {
        let (mut product, factor) = match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => (self, factor),
            (Some(factor), _) => (other, factor),
            _ => return Self { products: vec![(1, [self, other])], ..Self::default() },
        };
        let terms = product.terms.iter_mut().map(|term| &mut term.0);
        for coefficient in terms.chain(product.products.iter_mut().map(|term| &mut term.0)) {
            *coefficient = expect_no_overflow(coefficient.checked_mul(factor));
        }
        Self { constant: expect_no_overflow(product.constant.checked_mul(factor.into())), ..product }
    }

    /// Appends each occurrence of a variable.
    pub(super) fn collect_variables(&self, variables: &mut Vec<Int>) {
        variables.extend(self.terms.iter().map(|term| term.1));
        self.products.iter().flat_map(|product| &product.1).for_each(|factor| factor.collect_variables(variables));
    }

    /// `None` if the magnitudes of the coefficients and the constant would add up to more than [`super::Domain::LIMIT`].
    #[cfg(feature = "flatzinc")]
    pub(crate) fn checked_mul(&self, factor: i64) -> Option<Self> {
        (self.get_magnitude().checked_mul(factor.unsigned_abs().into())? <= super::Domain::LIMIT as u128)
            .then(|| self * factor)
    }

    /// Like [`checked_mul`](Self::checked_mul), for a sum.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn checked_add(self, other: Self) -> Option<Self> {
        Some(self + other).filter(|sum| sum.get_magnitude() <= super::Domain::LIMIT as u128)
    }

    #[cfg(feature = "flatzinc")]
    fn get_magnitude(&self) -> u128 {
        self.terms.iter().fold(self.constant.unsigned_abs(), |sum, term| sum + u128::from(term.0.unsigned_abs()))
    }

    /// The same sum with each variable once, and none with the coefficient 0.
    pub(super) fn merge_terms(mut self) -> Self {
        self.terms.sort_by_key(|term| term.1.id);
        self.terms.dedup_by(|later, kept| {
            (later.1 == kept.1).then(|| kept.0 = expect_no_overflow(kept.0.checked_add(later.0))).is_some()
        });
        self.terms.retain(|term| term.0 != 0);
        self
    }
}
