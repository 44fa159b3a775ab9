//! FlatZinc's constraints, and those that our MiniZinc library declares.

use std::borrow::Cow;
use std::cell::Cell;

use super::Checked;
use super::scope::{Operand, Scope};
use super::syntax::{Call, Term};
use crate::model::{Bool, Comparison, Domain, Expr, Model, Rectangle, Strength, Task};

/// Reads the arguments of a constraint as the model's types.
pub(super) struct Arguments<'a> {
    scope: &'a Scope<'a>,
    call: &'a Call<'a>,
    /// How many of the arguments have been asked for.
    used: Cell<usize>,
}

impl<'a> Arguments<'a> {
    pub fn new(scope: &'a Scope<'a>, call: &'a Call<'a>) -> Self {
        Self { scope, call, used: Cell::new(0) }
    }

    fn read_term(&self, index: usize) -> Checked<&Term<'_>> {
        self.used.set(self.used.get().max(index + 1));
        self.call.arguments.get(index).ok_or_else(|| "there are too few arguments".into())
    }

    pub fn read_operand(&self, index: usize) -> Checked<Operand> {
        self.scope.get_operand(self.read_term(index)?)
    }

    pub fn read_operands(&self, index: usize) -> Checked<Cow<'_, [Operand]>> {
        self.scope.get_operands(self.read_term(index)?)
    }

    pub fn read_int(&self, index: usize) -> Checked<Expr> {
        self.scope.to_expr(self.read_operand(index)?)
    }

    fn read_ints(&self, index: usize) -> Checked<Vec<Expr>> {
        self.read_operands(index)?.iter().map(|&operand| self.scope.to_expr(operand)).collect()
    }

    fn read_number(&self, index: usize) -> Checked<i64> {
        to_constant(&self.read_operand(index)?)
    }

    fn read_numbers(&self, index: usize) -> Checked<Vec<i64>> {
        self.read_operands(index)?.iter().map(to_constant).collect()
    }

    fn read_set(&self, index: usize) -> Checked<Domain> {
        self.scope.get_set(self.read_term(index)?)
    }

    pub fn read_bool(&self, model: &mut Model, index: usize) -> Checked<Bool> {
        Ok(to_bool(model, self.read_int(index)?))
    }

    fn read_bools(&self, model: &mut Model, index: usize) -> Checked<Vec<Bool>> {
        Ok(self.read_ints(index)?.into_iter().map(|x| to_bool(model, x)).collect())
    }

    /// The weighted sum of the first two arguments.
    fn read_sum(&self) -> Checked<Expr> {
        let (weights, terms) = (self.read_numbers(0)?, self.read_operands(1)?);
        check_same_length(&[weights.len(), terms.len()])?;
        let total = weights
            .iter()
            .try_fold(0_i64, |total, weight| total.checked_add(weight.abs()).filter(|&t| t <= Domain::LIMIT));
        total.ok_or_else(|| format!("the coefficients add up to more than {}", Domain::LIMIT))?;
        weights
            .iter()
            .zip(terms.iter())
            .try_fold(Expr::default(), |sum, (&weight, &term)| Ok(sum + weight * self.scope.to_expr(term)?))
    }

    /// The values of a permutation, counted from 0 and not from the constant at `first`.
    fn read_indices(&self, index: usize, first: usize) -> Checked<Vec<Expr>> {
        let first = self.read_number(first)?;
        Ok(self.read_ints(index)?.into_iter().map(|x| x - first).collect())
    }

    fn is_annotated(&self, strength: &str) -> bool {
        self.call.annotations.iter().any(|annotation| annotation.head().trim_end_matches("_propagation") == strength)
    }
}

pub(super) fn to_constant(operand: &Operand) -> Checked<i64> {
    match *operand {
        Operand::Constant(constant) => Ok(constant),
        Operand::Truth(truth) => Ok(truth.into()),
        _ => Err("expected a constant".into()),
    }
}

type Relation = fn(&Expr, Expr) -> Comparison;

pub(super) fn find_relation(name: &str) -> Option<Relation> {
    let relations: [(&str, Relation); 6] =
        [("eq", Expr::eq), ("ne", Expr::ne), ("le", Expr::le), ("lt", Expr::lt), ("ge", Expr::ge), ("gt", Expr::gt)];
    relations.into_iter().find(|known| known.0 == name).map(|known| known.1)
}

fn to_bool(model: &mut Model, value: Expr) -> Bool {
    let x = model.convert_to_variable(value);
    model.as_bool(x)
}

pub(super) fn check_same_length(lengths: &[usize]) -> Checked {
    lengths.array_windows().all(|[a, b]| a == b).then_some(()).ok_or_else(|| "the arrays differ in length".into())
}

/// What a constraint says, if it is one that has `_reif` and `_imp` forms.
enum Statement {
    Comparison(Comparison),
    /// At least one literal is true or, if the flag is clear, none is.
    Some(Vec<Bool>, bool),
    /// The two are equal.
    Same(Bool, Bool),
    Member(Expr, Domain),
}

/// The statement, and the number of its arguments. One more is the Boolean that it is tied to.
fn read_statement(name: &str, arguments: &Arguments, model: &mut Model) -> Checked<Option<(Statement, usize)>> {
    let compare = |relation: &str, a: Expr, b: Expr| Some(Statement::Comparison(find_relation(relation)?(&a, b)));
    let negated = |literals: Vec<Bool>| Vec::from_iter(literals.into_iter().map(|literal| !literal));
    let mut pair = || Ok::<_, String>((arguments.read_bool(model, 0)?, arguments.read_bool(model, 1)?));
    Ok(Some(match name {
        "bool_eq" | "bool2int" => pair().map(|(a, b)| (Statement::Same(a, b), 2))?,
        "bool_not" | "bool_ne" | "bool_xor" => pair().map(|(a, b)| (Statement::Same(a, !b), 2))?,
        "bool_le" => pair().map(|(a, b)| (Statement::Some(vec![!a, b], true), 2))?,
        "bool_lt" => pair().map(|(a, b)| (Statement::Some(vec![a, !b], false), 2))?,
        "bool_or" => pair().map(|(a, b)| (Statement::Some(vec![a, b], true), 2))?,
        "bool_and" => pair().map(|(a, b)| (Statement::Some(vec![!a, !b], false), 2))?,
        "array_bool_or" => (Statement::Some(arguments.read_bools(model, 0)?, true), 1),
        "array_bool_and" => (Statement::Some(negated(arguments.read_bools(model, 0)?), false), 1),
        "bool_clause" => (
            Statement::Some([arguments.read_bools(model, 0)?, negated(arguments.read_bools(model, 1)?)].concat(), true),
            2,
        ),
        "set_in" => (Statement::Member(arguments.read_int(0)?, arguments.read_set(1)?), 2),
        _ => {
            return Ok(match name.rsplit_once('_') {
                Some(("int", relation)) if relation.len() == 2 => {
                    compare(relation, arguments.read_int(0)?, arguments.read_int(1)?).map(|s| (s, 2))
                }
                Some(("int_lin" | "bool_lin", relation)) => {
                    compare(relation, arguments.read_sum()?, arguments.read_int(2)?).map(|s| (s, 3))
                }
                _ => None,
            });
        }
    }))
}

/// The statement holds exactly if `condition` does.
fn post_iff(model: &mut Model, condition: Bool, statement: Statement) {
    match statement {
        Statement::Comparison(comparison) => model.post_iff(condition, comparison),
        Statement::Some(literals, some) => model.clause_iff(if some { condition } else { !condition }, literals),
        Statement::Member(x, set) => model.member_iff(condition, x, set),
        Statement::Same(a, b) => {
            for clause in [[!condition, !a, b], [!condition, a, !b], [condition, a, b], [condition, !a, !b]] {
                model.clause(clause);
            }
        }
    }
}

pub(super) fn post(call: &Call, scope: &Scope, model: &mut Model) -> Checked {
    let arguments = Arguments::new(scope, call);
    post_constraint(&arguments, model)?;
    if arguments.used.get() < call.arguments.len() { Err("there are too many arguments".into()) } else { Ok(()) }
}

fn post_constraint(arguments: &Arguments, model: &mut Model) -> Checked {
    let (call, half) = (arguments.call, arguments.call.name.ends_with("_imp"));
    let name = call
        .name
        .strip_suffix("_reif")
        .or(call.name.strip_suffix("_imp").map(|name| name.trim_start_matches("backtrail_")))
        .unwrap_or(call.name);
    let Some((statement, arity)) = read_statement(name, arguments, model)? else {
        return post_global(arguments, model);
    };

    let is_tied = name != call.name || call.arguments.len() > arity;
    match (statement, is_tied.then(|| arguments.read_bool(model, arity)).transpose()?) {
        (Statement::Comparison(equation), None) if name == "int_lin_eq" && arguments.is_annotated("domain") => {
            model.post_domain_consistent(equation)
        }
        (Statement::Comparison(comparison), None) => model.post(comparison),
        (Statement::Comparison(comparison), Some(condition)) if half => model.post_if(condition, comparison),
        (Statement::Member(x, set), None) => {
            let x = model.convert_to_variable(x);
            model.restrict(x, set);
        }
        (Statement::Same(a, b), None) => model.post(a.eq(b)),
        (Statement::Some(literals, true), None) => model.clause(literals),
        (Statement::Some(literals, false), None) => literals.into_iter().for_each(|literal| model.clause([!literal])),
        (Statement::Some(literals, true), Some(condition)) if half => {
            model.clause(literals.into_iter().chain([!condition]))
        }
        (Statement::Some(literals, false), Some(condition)) if half => {
            literals.into_iter().for_each(|literal| model.clause([!condition, !literal]))
        }
        (Statement::Same(a, b), Some(condition)) if half => {
            [[a, !b], [!a, b]].into_iter().for_each(|[a, b]| model.clause([!condition, a, b]))
        }
        (statement, Some(condition)) if half => {
            let holds = model.create_hidden_bool();
            post_iff(model, holds, statement);
            model.clause([!condition, holds]);
        }
        (statement, Some(condition)) => post_iff(model, condition, statement),
    }
    Ok(())
}

fn post_global(a: &Arguments, model: &mut Model) -> Checked {
    match a.call.name {
        "int_plus" => model.post((a.read_int(0)? + a.read_int(1)?).eq(a.read_int(2)?)),
        "int_times" => model.times(a.read_int(0)?, a.read_int(1)?, a.read_int(2)?),
        "int_div" => model.div(a.read_int(0)?, a.read_int(1)?, a.read_int(2)?),
        "int_mod" => model.modulo(a.read_int(0)?, a.read_int(1)?, a.read_int(2)?),
        "int_pow" | "int_pow_fixed" => model.pow(a.read_int(0)?, a.read_int(1)?, a.read_int(2)?),
        "int_abs" => model.abs(a.read_int(0)?, a.read_int(1)?),
        "int_min" => model.min([a.read_int(0)?, a.read_int(1)?], a.read_int(2)?),
        "int_max" => model.max([a.read_int(0)?, a.read_int(1)?], a.read_int(2)?),
        "array_int_minimum" => model.min(a.read_ints(1)?, a.read_int(0)?),
        "array_int_maximum" => model.max(a.read_ints(1)?, a.read_int(0)?),
        "array_int_element" | "array_bool_element" | "array_var_int_element" | "array_var_bool_element" => {
            model.element(a.read_ints(1)?, a.read_int(0)? - 1, a.read_int(2)?);
        }
        "backtrail_element" => model.element(a.read_ints(1)?, a.read_int(0)? - a.read_number(3)?, a.read_int(2)?),
        "array_bool_xor" => {
            let mut odd = to_bool(model, 0.into());
            for literal in a.read_bools(model, 0)? {
                let before = std::mem::replace(&mut odd, model.create_hidden_bool());
                post_iff(model, odd, Statement::Same(before, !literal));
            }
            model.clause([odd]);
        }
        "fzn_all_different_int" => {
            let strengths = [("domain", Strength::Domain), ("bounds", Strength::Bounds), ("value", Strength::Value)];
            let annotated = strengths.into_iter().find(|(name, _)| a.is_annotated(name));
            model.add_all_different(a.read_ints(0)?, annotated.map(|annotated| annotated.1));
        }
        "backtrail_table" => {
            let (variables, cells) = (a.read_ints(0)?, a.read_numbers(1)?);
            let width = Some(variables.len()).filter(|&width| width > 0 && cells.len() % width == 0);
            model.table(variables, cells.chunks(width.ok_or("the cells do not fill whole rows")?));
        }
        "backtrail_regular" => {
            let (symbols, next) = (a.read_number(1)?.max(1), a.read_numbers(2)?);
            let transitions = (0..).zip(next).map(|(index, next)| [index / symbols + 1, index % symbols + 1, next]);
            model.regular(
                a.read_ints(0)?,
                transitions.filter(|transition| transition[2] != 0),
                a.read_number(3)?,
                a.read_set(4)?,
            );
        }
        "fzn_count_eq" => model.count(a.read_ints(0)?, a.read_int(1)?, a.read_int(2)?),
        "fzn_global_cardinality" => {
            check_same_length(&[a.read_ints(1)?.len(), a.read_ints(2)?.len()])?;
            model.cardinality(a.read_ints(0)?, a.read_numbers(1)?.into_iter().zip(a.read_ints(2)?));
        }
        "backtrail_lex_less" => model.lex_lt(a.read_ints(0)?, a.read_ints(1)?),
        "backtrail_lex_lesseq" => model.lex_le(a.read_ints(0)?, a.read_ints(1)?),
        "backtrail_inverse" => model.inverse(a.read_indices(0, 1)?, a.read_indices(2, 3)?),
        "backtrail_circuit" => model.circuit(a.read_indices(0, 1)?),
        "fzn_cumulative" => {
            let [starts, durations, demands] = [a.read_ints(0)?, a.read_ints(1)?, a.read_ints(2)?];
            check_same_length(&[starts.len(), durations.len(), demands.len()])?;
            let tasks = starts.into_iter().zip(durations).zip(demands).map(|((s, d), r)| Task::new(s, d, r));
            model.cumulative(tasks, a.read_int(3)?);
        }
        "fzn_disjunctive" => {
            check_same_length(&[a.read_ints(0)?.len(), a.read_ints(1)?.len()])?;
            model.disjunctive(a.read_ints(0)?.into_iter().zip(a.read_ints(1)?));
        }
        "fzn_diffn" => {
            let [x, y, widths, heights] = [a.read_ints(0)?, a.read_ints(1)?, a.read_ints(2)?, a.read_ints(3)?];
            check_same_length(&[x.len(), y.len(), widths.len(), heights.len()])?;
            model
                .diffn((0..x.len()).map(|index| Rectangle::new(&x[index], &y[index], &widths[index], &heights[index])));
        }
        "backtrail_bin_packing" => {
            let (bins, sizes) = (a.read_indices(1, 3)?, a.read_numbers(2)?);
            check_same_length(&[bins.len(), sizes.len()])?;
            let total = sizes.iter().try_fold(0_i64, |total, &size| {
                total.checked_add(size).filter(|&total| size >= 0 && total <= Domain::LIMIT)
            });
            total.ok_or_else(|| format!("the sizes must be non-negative, and add up to at most {}", Domain::LIMIT))?;
            model.bin_packing(bins.into_iter().zip(sizes), a.read_ints(0)?);
        }
        _ => return Err("this constraint is not supported: flatten the model for this solver".into()),
    }
    Ok(())
}
