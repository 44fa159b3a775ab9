//! Functions of integers.

use super::Compiler;
use crate::cp::propagators::{Abs, Element, Maximum, Power, Reification, Relation, Times};
use crate::cp::{Domain, Literal, Signed, Term, Variable};
use crate::model::constraint::{BinaryFunction, Operand};

/// For learning, an element of constants with at most this many indices becomes clauses.
const MAX_CLAUSAL_ELEMENTS: u64 = 2048;

/// With more distinct results than this, a propagator on bounds is faster than those clauses.
const MAX_CLAUSAL_RESULTS: u64 = 64;

impl Compiler {
    pub(super) fn compile_function(&mut self, function: BinaryFunction, operands: [Operand; 3]) {
        let [a, b, result] = operands.map(|operand| self.get_variable(operand));
        match function {
            BinaryFunction::Times => self.add_times(a, b, result),
            BinaryFunction::Pow if self.store().fixed(b) == Some(2) => self.add_times(a, a, result),
            BinaryFunction::Pow => self.add_propagator(Power { base: a, exponent: b, power: result }),
            BinaryFunction::Div => {
                let remainder = self.add_variable(self.get_symmetric_range(b));
                self.add_division(a, b, result, remainder);
            }
            BinaryFunction::Modulo => {
                let quotient = self.add_variable(self.get_symmetric_range(a));
                self.add_division(a, b, quotient, result);
            }
        }
    }

    fn add_equation(&mut self, terms: impl Into<Vec<(i64, Variable)>>) {
        self.add_linear(terms.into(), Relation::Equal, 0, Reification::Always);
    }

    fn add_times(&mut self, a: Variable, b: Variable, product: Variable) {
        let is_boolean = |x| self.store().bounds(x) == (0, 1);
        match (self.store().fixed(a), self.store().fixed(b)) {
            (Some(factor), _) => self.add_equation([(factor, b), (-1, product)]),
            (_, Some(factor)) => self.add_equation([(factor, a), (-1, product)]),
            _ if is_boolean(a) && is_boolean(b) => {
                self.restrict(product, 0..=1);
                let [a, b, product] = [a, b, product].map(|x| self.intern(x.at_least(1)));
                [&[!a, !b, product][..], &[a, !product], &[b, !product]]
                    .into_iter()
                    .for_each(|clause| self.add_clause(clause));
            }
            _ => self.add_propagator(Times { a, b, product }),
        }
    }

    /// The numbers whose magnitude is at most the greatest of `x`.
    fn get_symmetric_range(&self, x: Variable) -> Domain {
        let (min, max) = self.store().bounds(x);
        (min.min(-max)..=max.max(-min)).into()
    }

    /// The absolute value of `x`, without a new variable if its sign is known.
    fn get_absolute(&mut self, x: Variable) -> (i64, Variable) {
        match self.store().bounds(x) {
            (0.., _) => (1, x),
            (_, ..=0) => (-1, x),
            (min, max) => {
                let magnitude = self.add_variable(0..=max.max(-min));
                self.add_propagator(Abs { x, magnitude });
                (1, magnitude)
            }
        }
    }

    fn add_division(&mut self, a: Variable, b: Variable, quotient: Variable, remainder: Variable) {
        self.add_reified_atom(b.different_from(0), Reification::Always);
        self.restrict(quotient, self.get_symmetric_range(a));
        let (min, max) = self.store().bounds(a);
        self.restrict(remainder, min.min(0)..=max.max(0));
        if let Some(divisor) = self.store().fixed(b) {
            self.add_equation([(-1, a), (divisor, quotient), (1, remainder)]);
        } else {
            let product = self.add_variable(min.min(0)..=max.max(0));
            self.add_times(b, quotient, product);
            self.add_equation([(-1, a), (1, product), (1, remainder)]);
        }
        let is_negative = self.intern(a.at_most(-1));
        self.add_reified_atom(remainder.at_most(0), Reification::If(is_negative));
        self.add_reified_atom(remainder.at_least(0), Reification::If(!is_negative));
        let (sign, magnitude) = self.get_absolute(b);
        for side in [1, -1] {
            self.add_linear(vec![(side, remainder), (-sign, magnitude)], Relation::AtMost, -1, Reification::Always);
        }
    }

    pub(super) fn compile_abs(&mut self, x: Operand, magnitude: Operand) {
        let (x, magnitude) = (self.get_variable(x), self.get_variable(magnitude));
        self.add_propagator(Abs { x, magnitude });
    }

    pub(super) fn compile_extremum(&mut self, is_min: bool, values: &[Operand], result: Operand) {
        let values: Vec<Signed> = self.get_variables(values).into_iter().map(|x| x.with_sign(is_min)).collect();
        let result = self.get_variable(result).with_sign(is_min);
        if values.is_empty() { self.add_clause([]) } else { self.add_propagator(Maximum { values, result }) }
    }

    pub(super) fn compile_element(&mut self, values: &[Operand], index: Operand, result: Operand) {
        let index @ Term { variable, offset } = self.get_term(index);
        self.restrict(index, 0..values.len() as i64);
        if self.engine.is_infeasible {
            return;
        }
        let (terms, result_term) = (self.get_terms(values), self.get_term(result));
        let get_constant = |index: i64| {
            let term = terms[(index + offset) as usize];
            Some((self.store().fixed(term.variable)?.checked_add(term.offset)?.checked_sub(result_term.offset)?, index))
        };
        if self.is_learning()
            && self.store().size(variable) <= MAX_CLAUSAL_ELEMENTS
            && let Some(rows) = self.store().values(variable).map(get_constant).collect::<Option<Vec<_>>>()
            && Domain::from_iter(rows.iter().map(|row| row.0)).len() <= MAX_CLAUSAL_RESULTS
        {
            return self.add_function_clauses(variable, result_term.variable, rows);
        }
        let (values, result) = (self.get_variables(values), self.get_variable(result));
        self.add_propagator(Element::new(values, variable, offset, result));
    }

    /// Says by clauses that `result` is a function of `index`. `rows` has each result with its index.
    fn add_function_clauses(&mut self, index: Variable, result: Variable, mut rows: Vec<(i64, i64)>) {
        rows.sort_unstable();
        self.restrict(result, Domain::from_iter(rows.iter().map(|row| row.0)));
        for same in rows.chunk_by(|a, b| a.0 == b.0) {
            let is_result = self.intern(result.equal_to(same[0].0));
            let mut supports: Vec<Literal> = same.iter().map(|row| self.intern(index.equal_to(row.1))).collect();
            supports.iter().for_each(|&support| self.add_clause([!support, is_result]));
            supports.push(!is_result);
            self.add_clause(supports);
        }
    }
}
