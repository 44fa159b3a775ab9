//! The methods that add constraints to a model. They only check and store their arguments.

mod arithmetic;
mod globals;
mod logic;

pub use globals::{Rectangle, Task};
pub use logic::Condition;

use super::constraint::{Operand, Operands};
use super::expression::expect_no_overflow;
use super::{Domain, Expr, Int, Model};
use crate::cp::clamp_to_i64;

impl Model {
    /// `value` with a hidden variable for each product, and each variable in one term.
    pub(super) fn linearize(&mut self, mut value: Expr) -> Expr {
        // Those are definitions, which no name can take away.
        let name = self.current_name.take();
        for (coefficient, factors) in std::mem::take(&mut value.products) {
            let [a, b] = factors.map(|factor| self.convert_to_operand(factor));
            value.terms.push((coefficient, self.define_product(a, b)));
        }
        self.current_name = name;
        value.merge_terms()
    }

    /// `value` as a constant, or a variable plus a constant of moderate size.
    fn convert_to_operand(&mut self, value: impl Into<Expr>) -> Operand {
        let value = self.linearize(value.into());
        match (&value.terms[..], value.constant) {
            ([], constant) if constant.abs() <= Domain::LIMIT.into() => {
                Operand { variable: None, offset: constant as i64 }
            }
            (&[(1, x)], offset) if offset.abs() <= i32::MAX.into() => {
                Operand { variable: Some(self.check_owned(x)), offset: offset as i64 }
            }
            _ => self.define_variable(value, Self::hidden).into(),
        }
    }

    /// `value` as one variable.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn convert_to_variable(&mut self, value: Expr) -> Int {
        match self.convert_to_operand(value.clone()) {
            Operand { variable: Some(x), offset: 0 } => x,
            Operand { variable: None, offset } => self.hidden([offset]),
            _ => self.define_variable(value, Self::hidden),
        }
    }

    /// A new output that equals `value`.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn define_output(&mut self, value: Expr) -> Int {
        self.define_variable(value, Self::int)
    }

    /// The number of `x` among the outputs, unless it is hidden.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn find_output(&self, x: Int) -> Option<usize> {
        (!self.check_owned(x).is_hidden()).then(|| x.variable())
    }

    fn convert_to_operands(&mut self, values: impl IntoIterator<Item: Into<Expr>>) -> Operands {
        values.into_iter().map(|value| self.convert_to_operand(value)).collect()
    }

    /// A new variable that equals the linear `value`. If no value of it is within [`Domain::LIMIT`], that equation
    /// fails, under the current name, and not the variable's domain.
    pub(super) fn define_variable(&mut self, value: Expr, create: fn(&mut Self, Domain) -> Int) -> Int {
        let (min, max) = value.terms.iter().fold((value.constant, value.constant), |(low, high), &(coefficient, x)| {
            let (min, max) = self.domain_of(x).bounds();
            let ends = [min, max].map(|end| i128::from(coefficient) * i128::from(end));
            expect_no_overflow(low.checked_add(ends[0].min(ends[1])).zip(high.checked_add(ends[0].max(ends[1]))))
        });
        let domain = Domain::from(clamp_to_i64(min)..=clamp_to_i64(max));
        let x = create(self, if domain.len() == 0 { [0].into() } else { domain });
        self.post(value.eq(x));
        x
    }
}
