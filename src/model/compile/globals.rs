//! All-different, counting, ordering and permutations.

use std::collections::BTreeMap;

use super::Compiler;
use super::packing::{Packing, pack_items};
use crate::cp::propagators::{Circuit, Distinct, HallIntervals, Inverse, Lex, Loads, Matching, Reification, Relation};
use crate::cp::{Domain, Literal, Term, Variable};
use crate::model::Strength;
use crate::model::constraint::Operand;

/// For learning, a permutation of up to this many terms gets a clause for each value, which says that some term has it.
const MAX_CLAUSAL_PERMUTATION: usize = 200;

impl Compiler {
    pub(super) fn add_all_different(&mut self, terms: Vec<Term>, strength: Option<Strength>) {
        let ends = terms.iter().map(|term| (self.store().bounds(term.variable), term.offset));
        let (min, max) = ends
            .fold((i64::MAX, i64::MIN), |all, ((min, max), offset)| (all.0.min(min + offset), all.1.max(max + offset)));
        let (mut sorted, count) = (terms.clone(), terms.len() as u64);
        sorted.sort_unstable();
        if count < 2 {
            return;
        } else if sorted.array_windows().any(|[a, b]| a == b) || max.abs_diff(min) < count - 1 {
            return self.add_clause([]);
        }
        self.add_propagator(Distinct::new(&terms));
        let is_permutation = max.abs_diff(min) == count - 1;
        if self.is_learning() && is_permutation {
            self.add_value_clauses(&terms, min);
        }
        let has_few_values = max.abs_diff(min) < (3 * count / 2).min(256);
        let default = match self.is_learning() {
            true if is_permutation => Strength::Value,
            false if has_few_values => Strength::Domain,
            _ => Strength::Bounds,
        };
        match strength.unwrap_or(default) {
            Strength::Value => {}
            Strength::Bounds => self.add_propagator(HallIntervals::new(terms)),
            Strength::Domain => self.add_propagator(Matching::new(&terms)),
        }
    }

    /// Each value from `min` on, one for each of `terms`, is that of some term.
    fn add_value_clauses(&mut self, terms: &[Term], min: i64) {
        for value in (min..min + terms.len() as i64).filter(|_| terms.len() <= MAX_CLAUSAL_PERMUTATION) {
            let literals: Vec<Literal> =
                terms.iter().map(|term| self.intern(term.variable.equal_to(value - term.offset))).collect();
            self.add_clause(literals);
        }
    }

    pub(super) fn compile_count(&mut self, values: &[Operand], value: Operand, count: Operand) {
        let (terms, value, count) = (self.get_terms(values), self.get_term(value), self.get_variable(count));
        if let Some(fixed) = self.store().fixed(value.variable) {
            return self.add_propagator(Loads::new(
                terms.into_iter().map(|term| (term, 1)).collect(),
                vec![(fixed + value.offset, count)],
            ));
        }
        let mut sum = vec![(-1, count)];
        for term in terms {
            let is_equal = self.add_variable(0..=1);
            let (bound, condition) =
                (i128::from(value.offset) - i128::from(term.offset), self.intern(is_equal.at_least(1)));
            self.add_linear(
                vec![(1, term.variable), (-1, value.variable)],
                Relation::Equal,
                bound,
                Reification::Iff(condition),
            );
            sum.push((1, is_equal));
        }
        self.add_linear(sum, Relation::Equal, 0, Reification::Always);
    }

    pub(super) fn compile_cardinality(&mut self, values: &[Operand], counted: &[i64], counts: &[Operand]) {
        let (terms, mut bins) = (self.get_terms(values), BTreeMap::new());
        for (&value, count) in counted.iter().zip(self.get_variables(counts)) {
            if value.unsigned_abs() > Domain::LIMIT as u64 {
                self.restrict(count, [0]);
            } else if let Some(other) = bins.insert(value, count) {
                self.add_linear(vec![(1, count), (-1, other)], Relation::Equal, 0, Reification::Always);
            }
        }
        let counted = Domain::from_iter(bins.keys().copied());
        let is_covered = |term: &Term| {
            let (min, max) = self.store().bounds(term.variable);
            (counted.rank(max + term.offset + 1) - counted.rank(min + term.offset)) as u64 > max.abs_diff(min)
        };
        let relation = if terms.iter().all(is_covered) { Relation::Equal } else { Relation::AtMost };
        self.add_loads(terms.into_iter().map(|term| (term, 1)).collect(), bins.into_iter().collect(), relation);
    }

    pub(super) fn compile_bin_packing(&mut self, bins: &[Operand], sizes: &[i64], loads: &[Operand]) {
        let (terms, loads) = (self.get_indices(bins, loads.len()), self.get_variables(loads));
        let items = Vec::from_iter(terms.into_iter().zip(sizes.iter().copied()).filter(|item| item.1 > 0));
        self.add_loads(items.clone(), (0..).zip(loads.iter().copied()).collect(), Relation::Equal);
        if self.is_learning() {
            self.add_min_bin_count(&items, &loads);
        }
    }

    /// Solves the packing without the other constraints. That gives a bound on the bins in use, and values to try.
    fn add_min_bin_count(&mut self, items: &[(Term, i64)], loads: &[Variable]) {
        let capacity = loads.iter().map(|&load| self.store().max(load)).max().unwrap_or(0);
        let sizes = Vec::from_iter(items.iter().map(|item| item.1));
        if sizes.iter().any(|&size| size > capacity) || sizes.iter().sum::<i64>() <= capacity {
            return;
        }
        let Packing { min_bin_count, bins } = pack_items(&sizes, capacity);
        let create_usage_term = |&load: &Variable| {
            let is_used = self.add_variable(0..=1);
            let literal = self.intern(is_used.at_least(1));
            self.add_reified_atom(load.at_least(1), Reification::Iff(literal));
            (-1, is_used)
        };
        let terms = loads.iter().map(create_usage_term).collect();
        self.add_linear(terms, Relation::AtMost, -(min_bin_count as i128), Reification::Always);
        let pairs = items.iter().zip(bins.into_iter().flatten());
        self.suggestions.extend(pairs.map(|((term, _), bin)| (term.variable, bin as i64 - term.offset)));
    }

    /// `relation` says how the sum of the loads compares with that of the weights. That follows from the loads, and
    /// prunes what they cannot see one by one.
    fn add_loads(&mut self, items: Vec<(Term, i64)>, bins: Vec<(i64, Variable)>, relation: Relation) {
        let total: i64 = items.iter().map(|item| item.1).sum();
        bins.iter().for_each(|bin| self.restrict(bin.1, 0..=total));
        self.add_linear(bins.iter().map(|bin| (1, bin.1)).collect(), relation, total.into(), Reification::Always);
        self.add_propagator(Loads::new(items, bins));
    }

    pub(super) fn compile_lex(&mut self, is_strict: bool, first: &[Operand], second: &[Operand]) {
        let is_prefix_strict = first.len() > second.len() || is_strict && first.len() == second.len();
        let (first, second) = (self.get_variables(first), self.get_variables(second));
        self.add_propagator(Lex::new(&first, &second, is_prefix_strict));
    }

    pub(super) fn compile_inverse(&mut self, forward: &[Operand], back: &[Operand]) {
        if forward.len() != back.len() {
            return self.add_clause([]);
        }
        let (forward, back) = (self.get_indices(forward, forward.len()), self.get_indices(back, back.len()));
        self.add_propagator(Inverse::new(&[&forward[..], &back].concat()));
        if !self.is_learning() {
            self.add_propagator(Matching::new(&forward));
        }
    }

    pub(super) fn compile_circuit(&mut self, next: &[Operand]) {
        let next = self.get_indices(next, next.len());
        for (node, term) in (0..).zip(&next) {
            self.add_reified_atom(term.variable.different_from(node - term.offset), Reification::Always);
        }
        self.add_all_different(next.clone(), Some(Strength::Value));
        self.add_propagator(Circuit::new(&next));
    }

    /// The terms of `operands`, kept to the indices of a list of `length`.
    fn get_indices(&mut self, operands: &[Operand], length: usize) -> Vec<Term> {
        let terms = self.get_terms(operands);
        terms.iter().for_each(|&term| self.restrict(term, 0..length as i64));
        terms
    }
}
