//! A model as text, for people. An output is `x` and its number, and a hidden variable is `h` and its index.

use std::fmt::{self, Display, Formatter};

use super::constraint::{Argument, Constraint, LinearConstraint, Operand};
use super::{Bool, Domain, Int, Model};
use crate::cp::propagators::{Reification, Relation};

fn write_list<T: Display>(
    f: &mut Formatter,
    items: impl IntoIterator<Item = T>,
    [open, close]: [&str; 2],
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index > 0 { ", " } else { "" })?;
    }
    f.write_str(close)
}

impl Display for Int {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.is_hidden() { write!(f, "h{}", self.index()) } else { write!(f, "x{}", self.variable()) }
    }
}

impl Display for Bool {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.negated { "!" } else { "" }, self.int)
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let format_run = |run: (i64, i64)| match run {
            (first, last) if first == last => first.to_string(),
            (first, Self::LIMIT) if first == -Self::LIMIT => "..".into(),
            (first, Self::LIMIT) => format!("{first}.."),
            (first, last) if first == -Self::LIMIT => format!("..={last}"),
            (first, last) => format!("{first}..={last}"),
        };
        write_list(
            f,
            self.runs().map(format_run),
            if self.runs().len() == 1 && self.len() > 1 { ["", ""] } else { ["{", "}"] },
        )
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match (self.variable, self.offset) {
            (None, constant) => write!(f, "{constant}"),
            (Some(x), 0) => write!(f, "{x}"),
            (Some(x), offset) => write!(f, "{x} {} {}", if offset < 0 { '-' } else { '+' }, offset.abs()),
        }
    }
}

impl Display for Argument<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Number(number) => number.fmt(f),
            Self::Numbers(numbers) => write_list(f, numbers, ["[", "]"]),
            Self::Domain(domain) => domain.fmt(f),
            Self::Operand(operand) => operand.fmt(f),
            Self::Operands(operands) => write_list(f, operands, ["[", "]"]),
            Self::Literal(literal) => literal.fmt(f),
            Self::Literals(literals) => write_list(f, literals, ["[", "]"]),
            Self::Sum([]) => f.write_str("0"),
            Self::Sum(terms) => terms.iter().enumerate().try_for_each(|(index, &(coefficient, x))| {
                f.write_str([["", "-"], [" + ", " - "]][usize::from(index > 0)][usize::from(coefficient < 0)])?;
                match coefficient.unsigned_abs() {
                    1 => write!(f, "{x}"),
                    magnitude => write!(f, "{magnitude} * {x}"),
                }
            }),
        }
    }
}

impl Display for Constraint {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self::Linear(LinearConstraint { terms, relation, bound, reification, .. }) = self else {
            let (name, arguments) = self.describe();
            return write_list(f, arguments, [&format!("{name}("), ")"]);
        };
        match reification {
            Reification::Always => {}
            Reification::If(condition) => write!(f, "{condition} -> ")?,
            Reification::Iff(condition) => write!(f, "{condition} <-> ")?,
        }
        let symbol = match relation {
            Relation::Equal => "==",
            Relation::NotEqual => "!=",
            Relation::AtMost => "<=",
        };
        write!(f, "{} {symbol} {bound}", Argument::Sum(terms))
    }
}

/// One line for each variable, constraint, phase and hint, and one for the objective.
///
/// ```
/// let mut model = backtrail::model::Model::new();
/// let [x, y] = model.ints(0..10);
/// model.named("budget", |model| model.post((3 * x - y).le(7)));
/// model.all_different([x + 1, y.into()]);
/// assert_eq!(model.to_string(), "x0 in 0..=9\nx1 in 0..=9\n\"budget\": 3 * x0 - x1 <= 7\nall_different([x0 + 1, x1])\n");
/// ```
impl Display for Model {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.variables.iter().zip(&self.domains).try_for_each(|(x, domain)| writeln!(f, "{x} in {domain}"))?;
        for (name, constraint) in &self.constraints {
            name.iter().try_for_each(|&name| write!(f, "{:?}: ", self.names[name as usize].text))?;
            writeln!(f, "{constraint}")?;
        }
        for phase in &self.phases {
            write_list(f, &phase.variables, ["branch([", &format!("], {:?}, {:?})\n", phase.pick, phase.values)])?;
        }
        self.hints.iter().try_for_each(|(x, value)| writeln!(f, "hint({x}, {value})"))?;
        self.objective.iter().try_for_each(|&(x, is_maximized)| {
            writeln!(f, "{}({x})", if is_maximized { "maximize" } else { "minimize" })
        })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "Model of {} variables and {} constraints", self.variables.len(), self.constraints.len())
    }
}
