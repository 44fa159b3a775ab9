//! FlatZinc in JSON, read into the same program as its text form.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::ParseError;
use super::syntax::{Call, Declaration, Kind, Program, Term};
use crate::model::Domain;

#[derive(Deserialize)]
#[serde(untagged)]
enum Value<'t> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Name(&'t str),
    Array(Vec<Value<'t>>),
    Set {
        set: Vec<[i64; 2]>,
    },
    Call {
        id: &'t str,
        args: Vec<Value<'t>>,
    },
    /// A string, or a set of floats.
    Other(IgnoredAny),
}

#[derive(Deserialize)]
struct Variable<'t> {
    #[serde(rename = "type")]
    kind: &'t str,
    domain: Option<Vec<[Value<'t>; 2]>>,
    rhs: Option<Value<'t>>,
    #[serde(default)]
    introduced: bool,
    #[serde(default)]
    defined: bool,
}

#[derive(Deserialize)]
struct Array<'t> {
    #[serde(borrow)]
    a: Vec<Value<'t>>,
}

#[derive(Deserialize)]
struct Constraint<'t> {
    id: &'t str,
    args: Vec<Value<'t>>,
    #[serde(default)]
    ann: Vec<Value<'t>>,
}

#[derive(Deserialize)]
struct Solve<'t> {
    method: &'t str,
    objective: Option<Value<'t>>,
    #[serde(default)]
    ann: Vec<Value<'t>>,
}

#[derive(Deserialize)]
struct Document<'t> {
    #[serde(borrow, default)]
    variables: HashMap<&'t str, Variable<'t>>,
    #[serde(default)]
    arrays: HashMap<&'t str, Array<'t>>,
    #[serde(default)]
    constraints: Vec<Constraint<'t>>,
    #[serde(default)]
    output: HashSet<&'t str>,
    solve: Solve<'t>,
}

fn to_term(value: Value) -> Term {
    match value {
        Value::Bool(truth) => Term::Bool(truth),
        Value::Int(number) if number.unsigned_abs() <= Domain::LIMIT as u64 => Term::Int(number),
        Value::Int(_) | Value::Other(_) => Term::String,
        Value::Float(number) => Term::Float(number),
        Value::Name(name) => Term::Name(name),
        Value::Array(values) => Term::Array(to_terms(values)),
        Value::Set { set } => Term::Set(to_domain(set)),
        Value::Call { id, args } => Term::Call(id, to_terms(args)),
    }
}

fn to_terms(values: Vec<Value>) -> Vec<Term> {
    values.into_iter().map(to_term).collect()
}

fn to_domain(mut runs: Vec<[i64; 2]>) -> Domain {
    runs.sort_unstable();
    Domain::of_runs(runs.into_iter().map(Into::into))
}

fn to_kind(kind: &str, domain: Option<Vec<[Value; 2]>>) -> Result<Kind, &'static str> {
    let runs = domain.map(|runs| Vec::from_iter(runs.into_iter().map(|run| run.map(to_term))));
    match (kind, runs.as_deref()) {
        ("bool", _) => Ok(Kind::Bool),
        ("int", None) => Ok(Kind::Int((..).into())),
        ("int", Some(runs)) => {
            let to_run = |run: &[Term; 2]| {
                if let [Term::Int(first), Term::Int(last)] = *run { Some([first, last]) } else { None }
            };
            runs.iter()
                .map(to_run)
                .collect::<Option<_>>()
                .map(to_domain)
                .map(Kind::Int)
                .ok_or("expected a domain of integers within the limits")
        }
        ("float", None) => Ok(Kind::Float(f64::NEG_INFINITY, f64::INFINITY)),
        ("float", Some([[first, last]])) => {
            first.to_float().zip(last.to_float()).map(|(first, last)| Kind::Float(first, last)).ok_or(super::NO_FLOATS)
        }
        ("float", _) => Err(super::NO_FLOATS),
        _ => Err(super::syntax::NO_SETS),
    }
}

pub(super) fn parse(text: &str) -> Result<Program<'_>, ParseError> {
    let Document { variables, arrays, constraints, output, solve } = serde_json::from_str(text).map_err(|error| {
        let byte_offset = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        ParseError { byte_offset, cause: format!("this is not FlatZinc in JSON: {error}") }
    })?;
    // Every name is a slice of the text, so its address gives its offset, and with that the order of declaration.
    let locate = |name: &str| name.as_ptr().addr() - text.as_ptr().addr();
    let mut declarations = Vec::new();
    for (name, Variable { kind, domain, rhs, introduced, defined }) in variables {
        let kind =
            to_kind(kind, domain).map_err(|cause| ParseError { byte_offset: locate(name), cause: cause.into() })?;
        let flags = [(output.contains(name), "output_var"), (introduced || defined, "var_is_introduced")];
        let annotations = flags.into_iter().filter(|flag| flag.0).map(|flag| Term::Name(flag.1)).collect();
        declarations.push(Declaration {
            byte_offset: locate(name),
            name,
            is_variable: true,
            kind,
            annotations,
            value: rhs.map(to_term),
        });
    }
    let variable_count = declarations.len();
    for (name, Array { a }) in arrays {
        // JSON has no dimensions. MiniZinc restores them from its own output model.
        let annotations = output.contains(name).then(|| Term::Call("output_array", Vec::new())).into_iter().collect();
        let (kind, value) = (Kind::Int((..).into()), Some(Term::Array(to_terms(a))));
        declarations.push(Declaration { byte_offset: locate(name), name, is_variable: true, kind, annotations, value });
    }
    declarations[..variable_count].sort_by_key(|declaration| (declaration.value.is_some(), declaration.byte_offset));
    declarations[variable_count..].sort_by_key(|declaration| declaration.byte_offset);
    let to_call = |name, arguments, annotations| Call {
        byte_offset: locate(name),
        name,
        arguments: to_terms(arguments),
        annotations: to_terms(annotations),
    };
    let goal = to_call(solve.method, solve.objective.into_iter().collect(), solve.ann);
    let constraints = constraints.into_iter().map(|Constraint { id, args, ann }| to_call(id, args, ann)).collect();
    Ok(Program { declarations, constraints, goal })
}
