//! Comparisons: plain, reified and half-reified.

use super::presolve::merge_terms;
use super::{BoundedSum, Compiler, Model};
use crate::bits::gcd;
use crate::cp::propagators::{Equal, Linear, LongLinear, NotEqual, Reification, Relation, UnitSum};
use crate::cp::{Atom, Difference, Domain, Literal, Term, Variable, clamp_to_i64};
use crate::model::Bool;
use crate::model::constraint::{Constraint, LinearConstraint, Operand};

/// A sum of more terms than this is kept up to date, and not added up at each run: for enumeration, and for learning.
const MAX_RECOMPUTED_TERMS: [usize; 2] = [48, 6];

/// An equation becomes a table only if that takes at most this many tries.
const MAX_TABULATED_ROWS: u64 = 1 << 14;

/// The atom that says how `coefficient` times `x` compares with `bound`.
fn to_atom(coefficient: i64, x: Variable, relation: Relation, bound: i128) -> Atom {
    let (coefficient, clamp) =
        (i128::from(coefficient), |value: i128| clamp_to_i64(value).clamp(-Domain::LIMIT - 1, Domain::LIMIT + 1));
    let equality = if bound % coefficient == 0 { x.equal_to(clamp(bound / coefficient)) } else { !Atom::TRUE };
    match relation {
        Relation::Equal => equality,
        Relation::NotEqual => !equality,
        Relation::AtMost => x.with_sign(coefficient < 0).at_most(clamp(bound.div_euclid(coefficient.abs()))),
    }
}

impl Compiler {
    /// Gives each condition that is defined by a comparison of one variable that atom's literal, and no variable.
    pub(super) fn define_literals(&mut self, model: &Model) {
        for (index, (_, constraint)) in model.constraints.iter().enumerate() {
            let Constraint::Linear(linear @ LinearConstraint { reification: Reification::Iff(condition), .. }) =
                constraint
            else {
                continue;
            };
            let view = self.presolve.resolve(condition.int);
            let is_boolean =
                self.presolve.domains[view.base].transform(view.is_negated, view.offset).bounds() == (0, 1);
            if linear.terms.len() <= 2
                && is_boolean
                && (self.variables[view.base], self.literals[view.base]) == (None, None)
                && let (terms, bound) = self.presolve.substitute(linear)
                && let [(coefficient, base)] = terms[..]
                && base != view.base
            {
                let x = self.get_base_variable(base);
                let literal = self.intern(to_atom(coefficient, x, linear.relation, bound));
                self.literals[view.base] = Some(if condition.negated != view.is_negated { !literal } else { literal });
                self.presolve.is_absorbed[index] = true;
            }
        }
    }

    pub(super) fn compile_linear(&mut self, linear: &LinearConstraint, polarities: Option<&[[bool; 2]]>) {
        let (terms, bound) = self.presolve.substitute(linear);
        let terms =
            Vec::from_iter(terms.into_iter().map(|(coefficient, base)| (coefficient, self.get_base_variable(base))));
        let reification = linear.reification.map(|condition| self.get_literal(condition));
        if let (Reification::Iff(condition), Reification::Iff(literal), Some(polarities)) =
            (linear.reification, reification, polarities)
        {
            let view = self.presolve.resolve(condition.int);
            let is_true_high = usize::from(condition.negated == view.is_negated);
            let is_open = self.literals[view.base].is_none() && self.store().literals.truth(literal).is_none();
            if is_open && !polarities[view.base][1 - is_true_high] {
                return self.add_linear(terms, linear.relation, bound, Reification::If(literal));
            } else if is_open && !polarities[view.base][is_true_high] {
                return self.add_opposite(terms, linear.relation, bound, Reification::If(!literal));
            }
        }
        if !(linear.is_domain_consistent && linear.relation == Relation::Equal && self.try_tabulate(&terms, bound)) {
            self.add_linear(terms, linear.relation, bound, reification);
        }
    }

    fn add_opposite(
        &mut self,
        mut terms: Vec<(i64, Variable)>,
        relation: Relation,
        bound: i128,
        reification: Reification,
    ) {
        match relation {
            Relation::Equal => self.add_linear(terms, Relation::NotEqual, bound, reification),
            Relation::NotEqual => self.add_linear(terms, Relation::Equal, bound, reification),
            // The coefficient -2⁶³ has no negation, but a propagator can enforce the opposite by itself.
            Relation::AtMost if terms.iter().any(|term| term.0 == i64::MIN) => {
                let holds = self.add_boolean();
                self.add_clause([!reification.condition().unwrap_or(Literal::TRUE), !holds]);
                self.add_propagator(Linear::new(terms, relation, bound, Reification::Iff(holds)));
            }
            Relation::AtMost => {
                terms.iter_mut().for_each(|term| term.0 = -term.0);
                self.add_linear(terms, relation, -bound - 1, reification);
            }
        }
    }

    pub(super) fn add_linear(
        &mut self,
        mut terms: Vec<(i64, Variable)>,
        relation: Relation,
        mut bound: i128,
        reification: Reification,
    ) {
        match (reification.condition().and_then(|condition| self.store().literals.truth(condition)), reification) {
            (Some(true), _) => return self.add_linear(terms, relation, bound, Reification::Always),
            (Some(false), Reification::Iff(_)) => {
                return self.add_opposite(terms, relation, bound, Reification::Always);
            }
            (Some(false), _) => return,
            (None, _) => {}
        }
        terms.retain(|&(coefficient, x)| {
            self.store().fixed(x).map(|value| bound -= i128::from(coefficient) * i128::from(value)).is_none()
        });
        merge_terms(&mut terms);
        let divisor = i128::from(terms.iter().fold(0, |divisor, term| gcd(divisor, term.0.unsigned_abs())).max(1));
        terms.iter_mut().for_each(|term| term.0 = (i128::from(term.0) / divisor) as i64);
        let (is_divisible, bound) = (bound % divisor == 0, bound.div_euclid(divisor));

        let (low, high, magnitude) = terms.iter().fold((0, 0, 0), |(low, high, magnitude), &(coefficient, x)| {
            let [a, b] = <[i64; 2]>::from(self.store().bounds(x)).map(|end| i128::from(coefficient) * i128::from(end));
            (low + a.min(b), high + a.max(b), magnitude + a.abs().max(b.abs()))
        });
        let is_possible = is_divisible && (low..=high).contains(&bound);
        let truth = match relation {
            Relation::AtMost => (high <= bound || low > bound).then_some(high <= bound),
            _ => (!is_possible || terms.is_empty()).then_some(is_possible == (relation == Relation::Equal)),
        };
        let small_bound = i64::try_from(bound).ok().filter(|bound| bound.abs() <= Domain::LIMIT);
        match (truth, &terms[..], relation, small_bound) {
            (Some(truth), ..) => self.add_reified_atom(if truth { Atom::TRUE } else { !Atom::TRUE }, reification),
            (_, &[(coefficient, x)], ..) => {
                self.add_reified_atom(to_atom(coefficient, x, relation, bound), reification)
            }
            (_, _, Relation::AtMost, _) if self.try_add_as_clause(&terms, high - bound, reification) => {}
            (_, &[(a @ (1 | -1), x), (b @ (1 | -1), y)], Relation::AtMost, Some(bound)) => {
                let difference @ Difference { from, to, .. } =
                    Difference { from: x.with_sign(a < 0), gap: -bound, to: y.with_sign(b > 0) };
                self.differences.push((reification.condition().unwrap_or(Literal::TRUE), difference));
                if let Reification::Iff(condition) = reification {
                    self.differences.push((!condition, Difference { from: to, gap: bound + 1, to: from }));
                }
            }
            (_, &[(1, x), (-1, y)] | &[(-1, y), (1, x)], _, Some(offset)) => {
                match (relation == Relation::Equal, reification) {
                    (false, Reification::Always) => self.add_propagator(NotEqual { x, y, offset }),
                    (is_equal, _) => self.add_propagator(Equal::new(x, y, offset, is_equal, reification)),
                }
            }
            _ if magnitude > 1 << 60 => self.add_propagator(Linear::new(terms, relation, bound, reification)),
            _ => self.add_sum(terms, relation, bound as i64, reification),
        }
    }

    /// Adds a sum that stays within 64 bits.
    fn add_sum(&mut self, terms: Vec<(i64, Variable)>, relation: Relation, bound: i64, reification: Reification) {
        if self.is_learning() && reification == Reification::Always && relation != Relation::NotEqual {
            self.sums.push(BoundedSum { terms: terms.clone(), is_equation: relation == Relation::Equal, bound });
        }
        let (condition, is_iff) =
            (reification.condition().unwrap_or(Literal::TRUE), matches!(reification, Reification::Iff(_)));
        let is_convex = relation == Relation::AtMost || relation == Relation::Equal && !is_iff;
        match terms[..] {
            [a, b] => self.add_propagator(Linear::new([a, b], relation, bound, reification)),
            [a, b, c]
                if (relation, reification) == (Relation::Equal, Reification::Always)
                    && let Some(sum) = UnitSum::new([a, b, c], bound) =>
            {
                self.add_propagator(sum);
            }
            [a, b, c] => self.add_propagator(Linear::new([a, b, c], relation, bound, reification)),
            _ if is_convex && terms.len() > MAX_RECOMPUTED_TERMS[self.purpose as usize] => {
                self.add_propagator(LongLinear::new(self.store(), terms.iter().copied(), bound, condition));
                let negated = terms.iter().map(|&(coefficient, x)| (-coefficient, x));
                if relation == Relation::Equal {
                    self.add_propagator(LongLinear::new(self.store(), negated, -bound, condition));
                } else if is_iff {
                    self.add_propagator(LongLinear::new(self.store(), negated, -bound - 1, !condition));
                }
            }
            _ => self.add_propagator(Linear::new(terms, relation, bound, reification)),
        }
    }

    /// Adds a sum that is `excess` too large at its greatest as a clause, if any one term that is not so is enough.
    fn try_add_as_clause(&mut self, terms: &[(i64, Variable)], excess: i128, reification: Reification) -> bool {
        if terms.iter().any(|term| i128::from(term.0).abs() < excess) {
            return false;
        }
        let get_literal = |&(coefficient, x): &(i64, Variable)| {
            let x = x.with_sign(coefficient < 0);
            self.intern(x.at_most(self.store().upper(x) - 1))
        };
        let mut literals = Vec::from_iter(terms.iter().map(get_literal));
        if let Reification::Iff(condition) = reification {
            literals.iter().for_each(|&literal| self.add_clause([!literal, condition]));
        }
        literals.extend(reification.condition().map(|condition| !condition));
        self.add_clause(literals);
        true
    }

    pub(super) fn add_reified_atom(&mut self, atom: Atom, reification: Reification) {
        let Some(condition) = reification.condition() else {
            return self.engine.is_infeasible |= self.engine.store.assert(atom).is_err();
        };
        let literal = self.intern(atom);
        self.add_clause([!condition, literal]);
        if let Reification::Iff(_) = reification {
            self.add_clause([condition, !literal]);
        }
    }

    /// Adds an equation of a few small variables as a table.
    fn try_tabulate(&mut self, terms: &[(i64, Variable)], bound: i128) -> bool {
        let (store, mut terms) = (self.store(), terms.to_vec());
        terms.sort_by_key(|&(_, x)| store.size(x));
        let is_offset = matches!(terms[..], [(a, _), (b, _)] if a == b.wrapping_neg());
        let Some((&(last, _), others)) = terms.split_last().filter(|_| !is_offset && terms.len() > 1) else {
            return false;
        };
        if others.iter().fold(1_u64, |count, &(_, x)| count.saturating_mul(store.size(x))) > MAX_TABULATED_ROWS {
            return false;
        }
        let mut rows = vec![(Vec::new(), bound)];
        for &(coefficient, x) in others {
            let extend_row =
                |(row, rest): &(Vec<i64>, i128)| {
                    Vec::from_iter(store.values(x).map(|value| {
                        ([&row[..], &[value]].concat(), rest - i128::from(coefficient) * i128::from(value))
                    }))
                };
            rows = rows.iter().flat_map(extend_row).collect();
        }
        let complete_row = |(mut row, rest): (Vec<i64>, i128)| {
            row.push(i64::try_from(rest / i128::from(last)).ok().filter(|_| rest % i128::from(last) == 0)?);
            Some(row)
        };
        let cells = Vec::from_iter(rows.into_iter().filter_map(complete_row).flatten());
        self.add_table(&Vec::from_iter(terms.iter().map(|term| Term::from(term.1))), &cells);
        true
    }

    pub(super) fn compile_member(&mut self, result: Bool, x: Operand, domain: &Domain) {
        /// A run of up to this many values is excluded value by value, so that it makes holes.
        const MAX_ENUMERATED_RUN: i64 = 64;
        let (result, Term { variable: x, offset }) = (self.get_literal(result), self.get_term(x));
        let (inside, (min, max)) = (domain.transform(false, -offset), self.store().bounds(x));
        let sides = [(result, inside.complement()), (!result, inside)]
            .map(|(literal, excluded)| (literal, excluded.intersection(&(min..=max).into())));
        for (condition, excluded) in &sides {
            let count_holes = |(first, last): (i64, i64)| {
                if first == min || last == max { 0 } else { (last - first + 1).min(MAX_ENUMERATED_RUN + 1) }
            };
            for run @ (first, last) in excluded.runs() {
                if (1..=MAX_ENUMERATED_RUN).contains(&count_holes(run)) {
                    (first..=last)
                        .for_each(|value| self.add_reified_atom(x.different_from(value), Reification::If(*condition)));
                } else {
                    let [below, above] = [x.at_most(first - 1), x.at_least(last + 1)].map(|atom| self.intern(atom));
                    self.add_clause([!*condition, below, above]);
                }
            }
        }
        // The condition follows as soon as the last value of the other side has gone.
        for (condition, values) in sides.iter().filter(|(_, values)| values.len() <= MAX_ENUMERATED_RUN as u64) {
            let literals =
                Vec::from_iter(values.values().map(|value| self.intern(x.equal_to(value))).chain([*condition]));
            self.add_clause(literals);
        }
    }
}
