//! Comparisons, clauses and what is built from them.

use std::sync::Arc;

use crate::cp::propagators::Reification;
use crate::model::constraint::{Constraint, LinearConstraint};
use crate::model::expression::expect_no_overflow;
use crate::model::{Bool, Comparison, Domain, Expr, Int, Model};

/// Something that is true or false in each solution: a [`Bool`] or a [`Comparison`].
pub trait Condition: Sized {
    /// The Boolean that says whether it holds.
    fn truth(self, model: &mut Model) -> Bool;

    /// Requires that it holds.
    fn require(self, model: &mut Model) {
        let truth = self.truth(model);
        model.clause([truth]);
    }
}

impl Condition for Bool {
    fn truth(self, _: &mut Model) -> Bool {
        self
    }
}

impl Condition for Comparison {
    fn truth(self, model: &mut Model) -> Bool {
        model.reify(self)
    }

    fn require(self, model: &mut Model) {
        model.add_comparison(self, Reification::Always, false);
    }
}

impl<C: Condition + Clone> Condition for &C {
    fn truth(self, model: &mut Model) -> Bool {
        self.clone().truth(model)
    }

    fn require(self, model: &mut Model) {
        self.clone().require(model);
    }
}

impl Model {
    /// The comparison, or the Boolean, holds.
    ///
    /// # Panics
    /// If a comparison's terms could add up to more than 2¹²⁵.
    pub fn post(&mut self, condition: impl Condition) {
        condition.require(self);
    }

    /// The comparison holds if `condition` does.
    pub fn post_if(&mut self, condition: impl Condition, comparison: Comparison) {
        let condition = condition.truth(self);
        self.add_comparison(comparison, Reification::If(condition), false);
    }

    /// The comparison holds exactly if `condition` does.
    pub fn post_iff(&mut self, condition: impl Condition, comparison: Comparison) {
        let condition = condition.truth(self);
        self.add_comparison(comparison, Reification::Iff(condition), false);
    }

    /// Like `post`, but an equation of a few small variables removes every value that has no support.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn post_domain_consistent(&mut self, comparison: Comparison) {
        self.add_comparison(comparison, Reification::Always, true);
    }

    /// A new hidden Boolean that says whether the comparison holds.
    pub fn reify(&mut self, comparison: Comparison) -> Bool {
        // That is a definition, which no name can take away.
        let (holds, name) = (self.create_hidden_bool(), self.current_name.take());
        self.post_iff(holds, comparison);
        self.current_name = name;
        holds
    }

    fn add_comparison(
        &mut self,
        Comparison { difference, relation }: Comparison,
        reification: Reification<Bool>,
        is_domain_consistent: bool,
    ) {
        let sum = self.linearize(difference);
        let get_magnitude = |&(coefficient, x): &(i64, Int)| {
            let (min, max) = self.domain_of(x).bounds();
            u128::from(coefficient.unsigned_abs()) * u128::from(min.unsigned_abs().max(max.unsigned_abs()))
        };
        expect_no_overflow(
            sum.terms.iter().map(get_magnitude).try_fold(0, u128::checked_add).filter(|&total| total <= 1 << 125),
        );
        reification.map(|condition| self.check_owned(condition.int));
        // Beyond any sum of the terms, one bound is as good as another.
        let (terms, bound) =
            (sum.terms[..].into(), sum.constant.saturating_neg().clamp(-(1 << 125) - 1, (1 << 125) + 1));
        self.add_constraint(Constraint::Linear(LinearConstraint {
            terms,
            relation,
            bound,
            reification,
            is_domain_consistent,
        }));
    }

    /// Keeps `x` to the values of `domain`.
    pub fn restrict(&mut self, x: Int, domain: impl Into<Domain>) {
        let domain = domain.into();
        if self.domain_of(x).intersection(&domain) != *self.domain_of(x) {
            self.add_constraint(Constraint::Restrict { x, domain });
        }
    }

    /// At least one of `literals` is true. With none, there is no solution.
    pub fn clause(&mut self, literals: impl IntoIterator<Item = Bool>) {
        let literals = literals.into_iter().inspect(|literal| _ = self.check_owned(literal.int)).collect();
        self.add_constraint(Constraint::Clause(literals));
    }

    /// `result` says whether at least one of `literals` is true.
    pub fn clause_iff(&mut self, result: Bool, literals: impl IntoIterator<Item = Bool>) {
        let literals = Vec::from_iter(literals);
        literals.iter().for_each(|&literal| self.clause([!literal, result]));
        self.clause(literals.into_iter().chain([!result]));
    }

    /// At least one of `conditions` holds.
    pub fn any_of(&mut self, conditions: impl IntoIterator<Item: Condition>) {
        let literals: Vec<Bool> = conditions.into_iter().map(|condition| condition.truth(self)).collect();
        self.clause(literals);
    }

    /// `result` says whether `x` is in `domain`.
    pub fn member_iff(&mut self, result: Bool, x: impl Into<Expr>, domain: impl Into<Domain>) {
        let x = self.convert_to_operand(x);
        self.check_owned(result.int);
        self.add_constraint(Constraint::Member { result, x, domain: domain.into() });
    }

    /// A rule of your own: `holds` accepts the values of `variables`, in that order.
    ///
    /// It prunes once all but one of them are fixed, if that one has at most 1,024 values. A
    /// [`Propagator`](crate::model::Propagator) can do more.
    ///
    /// ```
    /// # use backtrail::{Solver, model::Model};
    /// let mut model = Model::new();
    /// let sides: [_; 3] = model.ints(1..=20);
    /// model.rule(sides, |s| s[0] < s[1] && s[0] * s[0] + s[1] * s[1] == s[2] * s[2]);
    /// assert_eq!(Solver::new(model).count()?, 6);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn rule(
        &mut self,
        variables: impl IntoIterator<Item: Into<Expr>>,
        holds: impl Fn(&[i64]) -> bool + Send + Sync + 'static,
    ) {
        let variables = self.convert_to_operands(variables);
        self.add_constraint(Constraint::Rule { variables, holds: Arc::new(holds) });
    }

    pub(crate) fn create_hidden_bool(&mut self) -> Bool {
        Bool { int: self.hidden(0..=1), negated: false }
    }
}
