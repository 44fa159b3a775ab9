//! Constraints as plain data.

use std::sync::Arc;

use super::propagator::CloneablePropagator;
use super::{Bool, Domain, Int};
use crate::cp::propagators::{Predicate, Reification, Relation};

/// How hard [`Model::all_different_with`](super::Model::all_different_with) works to remove values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// A value that one has taken leaves the others.
    Value,
    /// Also, bounds leave any range that other variables need all of, as long as all values span under 65,536.
    Bounds,
    /// Every value goes that is in no assignment of different values, as long as a bit for each term and value
    /// fits 32 MB.
    Domain,
}

/// A constant, or a variable plus a constant. Any other expression is given a hidden variable when it is posted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub variable: Option<Int>,
    pub offset: i64,
}

pub(super) type Operands = Box<[Operand]>;

/// A weighted sum against a bound. No variable is in two terms.
#[derive(Clone, Debug)]
pub(super) struct LinearConstraint {
    pub terms: Box<[(i64, Int)]>,
    pub relation: Relation,
    pub bound: i128,
    pub reification: Reification<Bool>,
    /// A short equation is to remove every value that has no support.
    pub is_domain_consistent: bool,
}

/// A function of two integers.
#[derive(Clone, Copy, Debug)]
pub(super) enum BinaryFunction {
    Times,
    Div,
    Modulo,
    Pow,
}

/// Each variant is documented at the method of [`Model`](super::Model) that has its name.
#[derive(Clone)]
pub(super) enum Constraint {
    Restrict {
        x: Int,
        domain: Domain,
    },
    Linear(LinearConstraint),
    Clause(Box<[Bool]>),
    Member {
        result: Bool,
        x: Operand,
        domain: Domain,
    },
    /// The two arguments, and the result.
    Function(BinaryFunction, [Operand; 3]),
    Abs {
        x: Operand,
        magnitude: Operand,
    },
    Extremum {
        is_min: bool,
        values: Operands,
        result: Operand,
    },
    Element {
        values: Operands,
        index: Operand,
        result: Operand,
    },
    /// Without a strength, compilation chooses one.
    AllDifferent {
        values: Operands,
        strength: Option<Strength>,
    },
    Count {
        values: Operands,
        value: Operand,
        count: Operand,
    },
    Cardinality {
        values: Operands,
        counted: Box<[i64]>,
        counts: Operands,
    },
    BinPacking {
        bins: Operands,
        sizes: Box<[i64]>,
        loads: Operands,
    },
    /// `cells` holds one row after another. There is at least one variable.
    Table {
        variables: Operands,
        cells: Arc<[i64]>,
    },
    Regular {
        word: Operands,
        transitions: Arc<[[i64; 3]]>,
        start: i64,
        accepting: Domain,
    },
    Lex {
        is_strict: bool,
        first: Operands,
        second: Operands,
    },
    Inverse {
        forward: Operands,
        back: Operands,
    },
    Circuit {
        next: Operands,
    },
    /// Each task's start, duration and demand.
    Cumulative {
        tasks: Box<[[Operand; 3]]>,
        capacity: Operand,
    },
    /// Each task's start and duration.
    Disjunctive {
        tasks: Box<[[Operand; 2]]>,
    },
    /// Each rectangle's x, y, width and height.
    Diffn {
        rectangles: Box<[[Operand; 4]]>,
    },
    Rule {
        variables: Operands,
        holds: Predicate,
    },
    Custom(Box<dyn CloneablePropagator>),
}

/// One argument of a constraint, for code that treats all constraints alike.
#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Number(i128),
    Numbers(&'a [i64]),
    Domain(&'a Domain),
    Operand(Operand),
    Operands(&'a [Operand]),
    Literal(Bool),
    Literals(&'a [Bool]),
    Sum(&'a [(i64, Int)]),
}

impl From<Int> for Operand {
    fn from(x: Int) -> Self {
        Self { variable: Some(x), offset: 0 }
    }
}

impl Constraint {
    /// Its name and its arguments: all that decides its solutions, but for a closure or a propagator.
    ///
    /// Job files hold a hash of these, so for a constraint that exists they must never change.
    pub fn describe(&self) -> (&'static str, Vec<Argument<'_>>) {
        use Argument::{Domain, Literal, Literals, Number, Numbers, Operand, Operands, Sum};
        match self {
            Self::Restrict { x, domain } => ("restrict", vec![Operand((*x).into()), Domain(domain)]),
            Self::Linear(LinearConstraint { terms, relation, bound, reification, .. }) => {
                let names = match relation {
                    Relation::Equal => ["eq", "eq_if", "eq_iff"],
                    Relation::NotEqual => ["ne", "ne_if", "ne_iff"],
                    Relation::AtMost => ["le", "le_if", "le_iff"],
                };
                match *reification {
                    Reification::Always => (names[0], vec![Sum(terms), Number(*bound)]),
                    Reification::If(condition) => (names[1], vec![Sum(terms), Number(*bound), Literal(condition)]),
                    Reification::Iff(condition) => (names[2], vec![Sum(terms), Number(*bound), Literal(condition)]),
                }
            }
            Self::Clause(literals) => ("clause", vec![Literals(literals)]),
            Self::Member { result, x, domain } => ("member_iff", vec![Literal(*result), Operand(*x), Domain(domain)]),
            Self::Function(function, operands) => {
                let name = match function {
                    BinaryFunction::Times => "times",
                    BinaryFunction::Div => "div",
                    BinaryFunction::Modulo => "modulo",
                    BinaryFunction::Pow => "pow",
                };
                (name, operands.map(Operand).into())
            }
            Self::Abs { x, magnitude } => ("abs", vec![Operand(*x), Operand(*magnitude)]),
            Self::Extremum { is_min, values, result } => {
                (if *is_min { "min" } else { "max" }, vec![Operands(values), Operand(*result)])
            }
            Self::Element { values, index, result } => {
                ("element", vec![Operands(values), Operand(*index), Operand(*result)])
            }
            Self::AllDifferent { values, .. } => ("all_different", vec![Operands(values)]),
            Self::Count { values, value, count } => ("count", vec![Operands(values), Operand(*value), Operand(*count)]),
            Self::Cardinality { values, counted, counts } => {
                ("cardinality", vec![Operands(values), Numbers(counted), Operands(counts)])
            }
            Self::BinPacking { bins, sizes, loads } => {
                ("bin_packing", vec![Operands(bins), Numbers(sizes), Operands(loads)])
            }
            Self::Table { variables, cells } => ("table", vec![Operands(variables), Numbers(cells)]),
            Self::Regular { word, transitions, start, accepting } => (
                "regular",
                vec![Operands(word), Numbers(transitions.as_flattened()), Number((*start).into()), Domain(accepting)],
            ),
            Self::Lex { is_strict, first, second } => {
                (if *is_strict { "lex_lt" } else { "lex_le" }, vec![Operands(first), Operands(second)])
            }
            Self::Inverse { forward, back } => ("inverse", vec![Operands(forward), Operands(back)]),
            Self::Circuit { next } => ("circuit", vec![Operands(next)]),
            Self::Cumulative { tasks, capacity } => {
                ("cumulative", tasks.iter().map(|task| Operands(task)).chain([Operand(*capacity)]).collect())
            }
            Self::Disjunctive { tasks } => ("disjunctive", tasks.iter().map(|task| Operands(task)).collect()),
            Self::Diffn { rectangles } => ("diffn", rectangles.iter().map(|rectangle| Operands(rectangle)).collect()),
            Self::Rule { variables, .. } => ("rule", vec![Operands(variables)]),
            Self::Custom(_) => ("propagator", Vec::new()),
        }
    }

    /// Calls `visit` for each occurrence of a variable. Those of a user's propagator are not known.
    pub fn for_each_variable(&self, mut visit: impl FnMut(Int)) {
        for argument in self.describe().1 {
            match argument {
                Argument::Number(_) | Argument::Numbers(_) | Argument::Domain(_) => {}
                Argument::Operand(operand) => operand.variable.into_iter().for_each(&mut visit),
                Argument::Operands(operands) => {
                    operands.iter().filter_map(|operand| operand.variable).for_each(&mut visit)
                }
                Argument::Literal(literal) => visit(literal.int),
                Argument::Literals(literals) => literals.iter().for_each(|literal| visit(literal.int)),
                Argument::Sum(terms) => terms.iter().for_each(|term| visit(term.1)),
            }
        }
    }
}
