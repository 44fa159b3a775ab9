//! FlatZinc's constraints on floats. Each either defines a float variable, or compares fractions.

use super::builtins::{Arguments, find_relation};
use super::floats::Fraction;
use super::scope::{Operand, Scope};
use super::syntax::Call;
use super::{Checked, NO_FLOATS, ParseError};
use crate::model::{Expr, Model};

/// A sum of products that is compared with 0.
type Products = Vec<(Fraction, Operand)>;

pub(super) fn is_float_constraint(call: &Call) -> bool {
    call.name.contains("float")
}

/// Posts `calls` in an order in which each float is defined before it is used.
pub(super) fn post_all(mut calls: Vec<&Call>, scope: &mut Scope, model: &mut Model) -> Result<(), ParseError> {
    let mut first_error = None;
    // MiniZinc writes most definitions before their uses, so this takes few rounds.
    for _ in 0..calls.len() {
        let count = calls.len();
        first_error = None;
        calls.retain(|call| {
            post(call, scope, model)
                .map_err(|cause| _ = first_error.get_or_insert(ParseError::from_call(call, &cause)))
                .is_err()
        });
        if calls.is_empty() || calls.len() == count {
            break;
        }
    }
    first_error.map_or(Ok(()), Err)?;
    for float in &scope.floats {
        float
            .definition
            .as_ref()
            .ok_or_else(|| ParseError { byte_offset: float.byte_offset, cause: NO_FLOATS.into() })?
            .restrict(float.bounds, model);
    }
    Ok(())
}

/// An error leaves the model as it was, or with only an unused definition more.
fn post(call: &Call, scope: &mut Scope, model: &mut Model) -> Checked {
    let arguments = Arguments::new(scope, call);
    let (name, reification) =
        call.name.rsplit_once('_').filter(|(_, suffix)| matches!(*suffix, "reif" | "imp")).unwrap_or((call.name, ""));
    let [one, minus_one] = [1, -1].map(|factor| Fraction::from(Expr::from(factor)));
    let get_constants = |index| -> Checked<Vec<Fraction>> {
        arguments.read_operands(index)?.iter().map(|&operand| scope.to_fraction(operand)).collect()
    };
    let (mut products, relation, arity): (Products, _, _) = match name.rsplit_once('_').unwrap_or(("", name)) {
        ("", "int2float") => (vec![(one.clone(), arguments.read_operand(0)?)], "eq", 2),
        ("float", "plus") => {
            (vec![(one.clone(), arguments.read_operand(0)?), (one.clone(), arguments.read_operand(1)?)], "eq", 3)
        }
        ("float", "times") => {
            let product = scope
                .to_fraction(arguments.read_operand(0)?)?
                .multiply(&scope.to_fraction(arguments.read_operand(1)?)?)?;
            (vec![(product, Operand::Constant(1))], "eq", 3)
        }
        ("array_float" | "array_var_float", "element") => (
            vec![(
                Fraction::select_element(&get_constants(1)?, arguments.read_int(0)? - 1, model)?,
                Operand::Constant(1),
            )],
            "eq",
            3,
        ),
        ("float", relation) => (vec![(one.clone(), arguments.read_operand(0)?)], relation, 2),
        ("float_lin", relation) => {
            let (weights, terms) = (get_constants(0)?, arguments.read_operands(1)?);
            super::builtins::check_same_length(&[weights.len(), terms.len()])?;
            (weights.into_iter().zip(terms.iter().copied()).collect(), relation, 3)
        }
        _ => return Err(NO_FLOATS.into()),
    };
    products.push((minus_one, arguments.read_operand(arity - 1)?));
    let compare = find_relation(relation).ok_or(NO_FLOATS)?;
    let is_undefined = |product: &(Fraction, Operand)| matches!(product.1, Operand::FloatVariable(index) if scope.floats[index].definition.is_none());
    let defined = products
        .iter()
        .position(is_undefined)
        .filter(|_| relation == "eq" && reification.is_empty())
        .map(|index| products.swap_remove(index));
    let sum = products.iter().try_fold(Fraction::default(), |sum, (weight, operand)| {
        sum.add(&weight.multiply(&scope.to_fraction(*operand)?)?)
    })?;
    match (defined, reification) {
        (Some((weight, Operand::FloatVariable(index))), _) => {
            // A weight of 1 or -1 is its own inverse.
            weight
                .multiply(&weight)?
                .add(&one.negate()?)?
                .numerator()
                .as_constant()
                .filter(|&rest| rest == 0)
                .ok_or(NO_FLOATS)?;
            scope.floats[index].definition = Some(sum.multiply(&weight.negate()?)?);
        }
        (_, "") => model.post(sum.compare(compare)),
        (_, "reif") => {
            arguments.read_bool(model, arity).map(|condition| model.post_iff(condition, sum.compare(compare)))?
        }
        _ => arguments.read_bool(model, arity).map(|condition| model.post_if(condition, sum.compare(compare)))?,
    }
    Ok(())
}
