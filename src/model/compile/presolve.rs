//! What can be settled on a model's data: domains, variables that are views of others, and one-sided conditions.

use crate::cp::Domain;
use crate::cp::propagators::{Reification, Relation};
use crate::model::constraint::{Constraint, LinearConstraint};
use crate::model::{Bool, Int, Model};

/// Offsets and coefficients up to this keep every substitution within 64 bits.
const MAX_MAGNITUDE: i64 = 1 << 31;

/// The constraints are gone through at most this often.
const MAX_ROUNDS: usize = 3;

/// `offset + base`, or `offset - base` if it `is_negated`.
#[derive(Clone, Copy, Debug)]
pub(in crate::model) struct View<B> {
    pub base: B,
    pub is_negated: bool,
    pub offset: i64,
}

impl<B> View<B> {
    pub fn sign(&self) -> i64 {
        if self.is_negated { -1 } else { 1 }
    }
}

pub(super) struct Presolve {
    /// For each variable, a view of an earlier one or of itself. It is a union-find forest.
    views: Vec<View<usize>>,
    /// For each variable that is its own base, its values.
    pub domains: Vec<Domain>,
    /// The variables that must stay as they are.
    is_pinned: Vec<bool>,
    /// For each constraint, whether the domains and views say all that it does.
    pub is_absorbed: Vec<bool>,
}

impl Presolve {
    /// `None` if a domain is empty.
    pub fn run(model: &Model, merges_variables: bool) -> Option<Self> {
        let views = (0..model.variables.len()).map(|base| View { base, is_negated: false, offset: 0 }).collect();
        let (is_pinned, is_absorbed) =
            (vec![!merges_variables; model.variables.len()], vec![false; model.constraints.len()]);
        let mut presolve = Self { views, domains: model.domains.clone(), is_pinned, is_absorbed };
        for (_, constraint) in &model.constraints {
            if let Constraint::Linear(linear) = constraint {
                let large = linear.terms.iter().filter(|term| term.0.unsigned_abs() > MAX_MAGNITUDE as u64);
                large.for_each(|term| presolve.is_pinned[term.1.index()] = true);
            }
        }
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for (index, (_, constraint)) in model.constraints.iter().enumerate() {
                if !presolve.is_absorbed[index] && presolve.absorb(constraint) {
                    (presolve.is_absorbed[index], has_changed) = (true, true);
                }
            }
            if !has_changed {
                break;
            }
        }
        presolve.domains.iter().all(|domain| domain.len() > 0).then_some(presolve)
    }

    /// `x` as a view of the variable that stands for it.
    pub fn resolve(&mut self, x: Int) -> View<usize> {
        let mut view = self.views[x.index()];
        while self.views[view.base].base != view.base {
            let parent = self.views[view.base];
            view = View {
                base: parent.base,
                is_negated: view.is_negated != parent.is_negated,
                offset: view.offset + view.sign() * parent.offset,
            };
        }
        self.views[x.index()] = view;
        view
    }

    fn get_value(&self, base: usize) -> Option<i64> {
        let (min, max) = self.domains[base].bounds();
        (min == max).then_some(min)
    }

    fn get_truth(&mut self, literal: Bool) -> Option<bool> {
        let view = self.resolve(literal.int);
        self.get_value(view.base).map(|value| (view.offset + view.sign() * value == 1) != literal.negated)
    }

    /// The same sum on bases that are not fixed, each once, and what that leaves of the bound.
    pub fn substitute(&mut self, linear: &LinearConstraint) -> (Vec<(i64, usize)>, i128) {
        let (mut terms, mut bound) = (Vec::with_capacity(linear.terms.len()), linear.bound);
        for &(coefficient, x) in &linear.terms {
            let view = self.resolve(x);
            let value = self.get_value(view.base);
            bound -= i128::from(coefficient) * i128::from(view.offset + view.sign() * value.unwrap_or(0));
            terms.extend(value.is_none().then(|| (view.sign() * coefficient, view.base)));
        }
        merge_terms(&mut terms);
        (terms, bound)
    }

    fn restrict(&mut self, x: Int, domain: &Domain) {
        let view = self.resolve(x);
        let allowed = domain.transform(view.is_negated, -view.sign() * view.offset);
        self.domains[view.base] = self.domains[view.base].intersection(&allowed);
    }

    fn absorb(&mut self, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::Restrict { x, domain } => self.restrict(*x, domain),
            Constraint::Clause(literals) if literals.len() == 1 => {
                // The variable is 0 or 1 by another constraint.
                self.restrict(literals[0].int, &[i64::from(!literals[0].negated)].into());
            }
            Constraint::Linear(linear) if linear.terms.len() <= 3 => {
                let is_enforced =
                    linear.reification.condition().is_none_or(|condition| self.get_truth(condition) == Some(true));
                return is_enforced && self.absorb_linear(linear);
            }
            _ => return false,
        }
        true
    }

    fn absorb_linear(&mut self, linear: &LinearConstraint) -> bool {
        let (terms, bound) = self.substitute(linear);
        match (&terms[..], linear.relation, i64::try_from(bound)) {
            (&[(sign @ (1 | -1), base)], relation, Ok(bound)) if bound.unsigned_abs() <= Domain::LIMIT as u64 => {
                let allowed = match relation {
                    Relation::Equal => [bound].into(),
                    Relation::NotEqual => Domain::from([bound]).complement(),
                    Relation::AtMost => (-Domain::LIMIT..=bound).into(),
                };
                self.domains[base] = self.domains[base].intersection(&allowed.transform(sign < 0, 0));
            }
            (&[(kept_sign @ (1 | -1), kept), (sign @ (1 | -1), merged)], Relation::Equal, Ok(bound))
                if bound.unsigned_abs() <= MAX_MAGNITUDE as u64 && !self.is_pinned[kept] && !self.is_pinned[merged] =>
            {
                let view = View { base: kept, is_negated: sign == kept_sign, offset: sign * bound };
                let allowed = self.domains[merged].transform(view.is_negated, -view.sign() * view.offset);
                (self.views[merged], self.domains[kept]) = (view, self.domains[kept].intersection(&allowed));
            }
            _ => return false,
        }
        true
    }

    /// For each base, whether something needs it to be low, and whether to be high, beside its reified comparisons.
    ///
    /// A hidden condition that is needed only high need not become true when its comparison holds (half-reification).
    /// A base with two reified comparisons is needed both ways.
    pub fn find_polarities(&mut self, model: &Model) -> Vec<[bool; 2]> {
        let (mut polarities, mut is_defined) = (vec![[false; 2]; self.views.len()], vec![false; self.views.len()]);
        let searched = model.outputs.iter().chain(model.phases.iter().flat_map(|phase| &phase.variables));
        searched.for_each(|&x| polarities[self.resolve(x).base] = [true; 2]);
        for (index, (_, constraint)) in model.constraints.iter().enumerate() {
            let mut add_polarity = |presolve: &mut Self, x: Int, is_high: Option<bool>| {
                let view = presolve.resolve(x);
                match is_high {
                    Some(is_high) => polarities[view.base][usize::from(is_high != view.is_negated)] = true,
                    None => polarities[view.base] = [true; 2],
                }
            };
            match constraint {
                _ if self.is_absorbed[index] => {}
                Constraint::Clause(literals) => {
                    literals.iter().for_each(|literal| add_polarity(self, literal.int, Some(!literal.negated)))
                }
                Constraint::Linear(LinearConstraint { terms, relation, reification, .. }) => {
                    let is_monotone = *relation == Relation::AtMost && !matches!(reification, Reification::Iff(_));
                    terms
                        .iter()
                        .for_each(|&(coefficient, x)| add_polarity(self, x, is_monotone.then_some(coefficient < 0)));
                    match *reification {
                        Reification::If(condition) => add_polarity(self, condition.int, Some(condition.negated)),
                        Reification::Iff(condition)
                            if std::mem::replace(&mut is_defined[self.resolve(condition.int).base], true) =>
                        {
                            add_polarity(self, condition.int, None);
                        }
                        _ => {}
                    }
                }
                _ => constraint.for_each_variable(|x| add_polarity(self, x, None)),
            }
        }
        polarities
    }
}

/// Makes each variable stand in one term, and drops the terms whose coefficient is 0.
pub(in crate::model) fn merge_terms<V: Ord + Copy>(terms: &mut Vec<(i64, V)>) {
    terms.sort_by_key(|term| term.1);
    terms.dedup_by(|later, kept| (later.1 == kept.1).then(|| kept.0 += later.0).is_some());
    terms.retain(|term| term.0 != 0);
}
