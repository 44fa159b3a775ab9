//! An objective as a weighted sum, for core-guided search.

use std::collections::{HashMap, VecDeque};

use super::compile::{BoundedSum, merge_terms};
use crate::cp::learning::Objective;
use crate::cp::{Signed, Store, Variable};

/// An objective is expanded through at most this many definitions, and while its weights stay below this.
const MAX_EXPANDED_SUMS: usize = 32;
const MAX_WEIGHT: u64 = 1 << 40;

/// A constraint that bounds a term from below: the sum at `index` and its bound, both times `sign`.
#[derive(Clone, Copy)]
struct Definition {
    index: usize,
    sign: i64,
}

/// The definition of each term that has one. An equation prevails, and several inequalities define nothing.
///
/// A sum can define only its widest term or, if it is an equation, `objective`.
fn find_definitions(objective: Variable, sums: &[BoundedSum], store: &Store) -> HashMap<Signed, Option<Definition>> {
    let get_range =
        |&&(coefficient, x): &&(i64, Variable)| i128::from(coefficient).abs() * i128::from(store.max(x) - store.min(x));
    let mut definitions = HashMap::<Signed, Option<Definition>>::new();
    for (index, sum) in sums.iter().enumerate() {
        let own = sum.terms.iter().find(|term| term.1 == objective && sum.is_equation);
        let Some(&(coefficient @ (1 | -1), x)) = own.or(sum.terms.iter().max_by_key(get_range)) else { continue };
        for sign in [1].into_iter().chain(sum.is_equation.then_some(-1)) {
            let definition = Definition { index, sign };
            let choose = |known: &mut Option<Definition>| {
                *known = known.filter(|known| sums[known.index].is_equation).or(sum.is_equation.then_some(definition));
            };
            definitions.entry(x.with_sign(sign * coefficient > 0)).and_modify(choose).or_insert(Some(definition));
        }
    }
    definitions
}

/// `variable`, which is minimised, with a weighted sum that it is at least.
pub(super) fn expand_objective(variable: Signed, sums: &[BoundedSum], store: &Store) -> Objective {
    let definitions = find_definitions(variable.variable(), sums, store);
    let (mut pending, mut terms, mut constant) = (VecDeque::from([(1_i64, variable)]), Vec::new(), 0);
    let mut expanded = Vec::new();
    while let Some((weight, x)) = pending.pop_front() {
        let is_usable = |&Definition { index, .. }: &Definition| {
            expanded.len() < MAX_EXPANDED_SUMS
                && !expanded.contains(&index)
                && sums[index].terms.iter().all(|term| weight.saturating_mul(term.0).unsigned_abs() < MAX_WEIGHT)
        };
        let Some(Definition { index, sign }) = definitions.get(&x).copied().flatten().filter(is_usable) else {
            terms.push((if x.is_negated() { -weight } else { weight }, x.variable()));
            continue;
        };
        expanded.push(index);
        constant -= i128::from(weight * sign) * i128::from(sums[index].bound);
        let others = sums[index].terms.iter().filter(|term| term.1 != x.variable());
        pending
            .extend(others.map(|&(coefficient, y)| (weight * coefficient.abs(), y.with_sign(sign * coefficient < 0))));
    }
    merge_terms(&mut terms);
    if terms.iter().any(|term| term.1 == variable.variable()) {
        terms.clear();
    }
    let terms = terms.into_iter().map(|(weight, x)| (weight.abs(), x.with_sign(weight < 0))).collect();
    Objective { variable, terms, constant }
}
