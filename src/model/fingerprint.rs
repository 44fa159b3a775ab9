//! A model's fingerprint: a hash of its data. Stored jobs hold it, so the procedure must never change.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::constraint::{Argument, Constraint, LinearConstraint, Operand};
use super::propagator::PropagatorTester;
use super::{Bool, Domain, Model};
use crate::cp::propagators::{Reification, Relation};
use crate::problem::Fingerprint;
use crate::random::Random;

/// A domain of up to this many values is sampled evenly. In a larger one, small magnitudes are preferred.
const MAX_UNIFORM_SIZE: u64 = 1 << 16;

fn write_list<T>(
    fingerprint: &mut Fingerprint,
    items: impl ExactSizeIterator<Item = T>,
    flatten: impl Fn(T) -> [i64; 2],
) {
    fingerprint.write_integer(items.len() as i64);
    items.flat_map(flatten).for_each(|number| fingerprint.write_integer(number));
}

fn write_argument(fingerprint: &mut Fingerprint, argument: Argument) {
    let flatten_operand = |operand: &Operand| [operand.variable.map_or(-1, |x| x.index() as i64), operand.offset];
    let flatten_literal = |literal: &Bool| [literal.int.index() as i64, literal.negated.into()];
    match argument {
        Argument::Number(number) => {
            write_list(fingerprint, [number].into_iter(), |number| [(number >> 64) as i64, number as i64])
        }
        Argument::Numbers(numbers) => write_list(fingerprint, numbers.iter(), |&number| [0, number]),
        Argument::Domain(domain) => write_list(fingerprint, domain.runs(), Into::into),
        Argument::Operand(operand) => write_list(fingerprint, [operand].iter(), flatten_operand),
        Argument::Operands(operands) => write_list(fingerprint, operands.iter(), flatten_operand),
        Argument::Literal(literal) => write_list(fingerprint, [literal].iter(), flatten_literal),
        Argument::Literals(literals) => write_list(fingerprint, literals.iter(), flatten_literal),
        Argument::Sum(terms) => {
            write_list(fingerprint, terms.iter(), |&(coefficient, x)| [coefficient, x.index() as i64])
        }
    }
}

/// `domain` must not be empty.
fn draw_value(domain: &Domain, random: &mut Random) -> i64 {
    let position = if domain.len() <= MAX_UNIFORM_SIZE {
        random.next_below(domain.len() as usize)
    } else {
        let magnitude = 1 << random.next_below(20);
        (domain.rank(0) + random.next_below(2 * magnitude)).saturating_sub(magnitude).min(domain.len() as usize - 1)
    };
    domain.value(position).unwrap_or(0)
}

impl Model {
    pub(super) fn hash_data(&self, fingerprint: &mut Fingerprint) {
        for (x, domain) in self.variables.iter().zip(&self.domains) {
            fingerprint.write_integer(x.is_hidden().into());
            write_argument(fingerprint, Argument::Domain(domain));
        }
        for (name, arguments) in self.constraints.iter().map(|(_, constraint)| constraint.describe()) {
            fingerprint.write_text(name);
            fingerprint.write_integer(arguments.len() as i64);
            arguments.into_iter().for_each(|argument| write_argument(fingerprint, argument));
        }
        fingerprint.has_version_1_strength =
            self.constraints.iter().all(|(_, constraint)| has_version_1_strength(constraint));
        if self.domains.iter().all(|domain| domain.len() > 0) {
            self.sample_users_code(fingerprint);
        }
    }

    /// Asks each closure and each user's propagator in turn about a random assignment.
    ///
    /// The assignment may break other constraints that the code relies on. So a panic only ends its sampling.
    fn sample_users_code(&self, fingerprint: &mut Fingerprint) {
        let constraints = self.constraints.iter().map(|(_, constraint)| constraint);
        let mut opaque = Vec::from_iter(
            constraints.filter(|constraint| matches!(constraint, Constraint::Rule { .. } | Constraint::Custom(_))),
        );
        let (mut random, mut tester) = (Random::new(0, 0), None);
        while !opaque.is_empty() && fingerprint.needs_answers() {
            opaque.retain(|constraint| {
                let mut draw = |index: usize| draw_value(&self.domains[index], &mut random);
                let call = || match constraint {
                    Constraint::Rule { variables, holds } => {
                        let mut drawn = std::collections::BTreeMap::new();
                        let mut draw_once = |index| *drawn.entry(index).or_insert_with(|| draw(index));
                        holds(&Vec::from_iter(
                            variables.iter().map(|x| x.offset + x.variable.map_or(0, |x| draw_once(x.index()))),
                        ))
                    }
                    Constraint::Custom(propagator) => {
                        tester.get_or_insert_with(|| PropagatorTester::new(&self.domains)).accepts(&**propagator, draw)
                    }
                    _ => true,
                };
                !fingerprint.needs_answers()
                    || catch_unwind(AssertUnwindSafe(call)).map(|answer| fingerprint.record_answer(answer)).is_ok()
            });
        }
    }
}

/// Whether it prunes just what it did in the release that wrote job files of version 1, whose fingerprints hash what
/// propagation refutes. A change to a propagator's strength, or to presolve, must take its constraint off this list.
fn has_version_1_strength(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::Linear(LinearConstraint { terms, relation, reification, .. }) => {
            let may_be_merged = *relation == Relation::Equal && terms.len() == 2;
            *reification == Reification::Always && !may_be_merged
        }
        Constraint::AllDifferent { .. }
        | Constraint::Restrict { .. }
        | Constraint::Clause(_)
        | Constraint::Table { .. }
        | Constraint::Rule { .. } => true,
        _ => false,
    }
}
