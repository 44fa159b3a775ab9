//! Functions of integers. Each takes its result as the last argument.

use crate::model::constraint::{BinaryFunction, Constraint, Operand};
use crate::model::{Domain, Expr, Int, Model};

impl Model {
    /// `a` times `b` is `product`.
    pub fn times(&mut self, a: impl Into<Expr>, b: impl Into<Expr>, product: impl Into<Expr>) {
        self.add_function(BinaryFunction::Times, [a.into(), b.into(), product.into()]);
    }

    pub(super) fn define_product(&mut self, a: Operand, b: Operand) -> Int {
        let [a_ends, b_ends] = [a, b].map(|Operand { variable, offset }| {
            let (min, max) = variable.map_or((0, 0), |x| self.domain_of(x).bounds());
            [min + offset, max + offset]
        });
        let corners = a_ends.map(|a| b_ends.map(|b| a.saturating_mul(b).clamp(-Domain::LIMIT, Domain::LIMIT)));
        let (min, max) = corners
            .as_flattened()
            .iter()
            .fold((i64::MAX, i64::MIN), |(min, max), &corner| (min.min(corner), max.max(corner)));
        let product = self.hidden(min..=max);
        self.add_constraint(Constraint::Function(BinaryFunction::Times, [a, b, product.into()]));
        product
    }

    /// `a` divided by `b`, rounded toward zero, is `quotient`. `b` is not zero.
    pub fn div(&mut self, a: impl Into<Expr>, b: impl Into<Expr>, quotient: impl Into<Expr>) {
        self.add_function(BinaryFunction::Div, [a.into(), b.into(), quotient.into()]);
    }

    /// The remainder of that division, which has the sign of `a`, is `remainder`.
    pub fn modulo(&mut self, a: impl Into<Expr>, b: impl Into<Expr>, remainder: impl Into<Expr>) {
        self.add_function(BinaryFunction::Modulo, [a.into(), b.into(), remainder.into()]);
    }

    /// `base` to the power `exponent` is `power`. With a negative exponent, that is 1 divided by the positive power.
    pub fn pow(&mut self, base: impl Into<Expr>, exponent: impl Into<Expr>, power: impl Into<Expr>) {
        self.add_function(BinaryFunction::Pow, [base.into(), exponent.into(), power.into()]);
    }

    fn add_function(&mut self, function: BinaryFunction, arguments: [Expr; 3]) {
        let operands = arguments.map(|argument| self.convert_to_operand(argument));
        self.add_constraint(Constraint::Function(function, operands));
    }

    /// The absolute value of `x` is `magnitude`.
    pub fn abs(&mut self, x: impl Into<Expr>, magnitude: impl Into<Expr>) {
        let (x, magnitude) = (self.convert_to_operand(x), self.convert_to_operand(magnitude));
        self.add_constraint(Constraint::Abs { x, magnitude });
    }

    /// The least of `values` is `least`. With no values, there is no solution.
    pub fn min(&mut self, values: impl IntoIterator<Item: Into<Expr>>, least: impl Into<Expr>) {
        let (values, result) = (self.convert_to_operands(values), self.convert_to_operand(least));
        self.add_constraint(Constraint::Extremum { is_min: true, values, result });
    }

    /// The greatest of `values` is `greatest`. With no values, there is no solution.
    pub fn max(&mut self, values: impl IntoIterator<Item: Into<Expr>>, greatest: impl Into<Expr>) {
        let (values, result) = (self.convert_to_operands(values), self.convert_to_operand(greatest));
        self.add_constraint(Constraint::Extremum { is_min: false, values, result });
    }

    /// The one of `values` at `index`, counted from 0, is `result`.
    pub fn element(
        &mut self,
        values: impl IntoIterator<Item: Into<Expr>>,
        index: impl Into<Expr>,
        result: impl Into<Expr>,
    ) {
        let (values, index, result) =
            (self.convert_to_operands(values), self.convert_to_operand(index), self.convert_to_operand(result));
        self.add_constraint(Constraint::Element { values, index, result });
    }
}
