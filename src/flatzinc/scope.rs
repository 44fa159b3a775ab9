//! What a program's names stand for.

use std::borrow::Cow;

use fnv::FnvHashMap;

use super::floats::Fraction;
use super::syntax::{Call, Declaration, Kind, ONLY_INTEGERS, Program, Term};
use super::{Checked, NO_FLOATS, ParseError};
use crate::model::{Domain, Expr, Int, Model};

/// A constant, or the index of a declared variable.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Constant(i64),
    Truth(bool),
    Variable(usize),
    FloatConstant(f64),
    FloatVariable(usize),
}

enum Value {
    One(Operand),
    Array(Vec<Operand>),
    Set(Domain),
    /// An array of sets, which no supported constraint takes.
    Sets,
}

/// Something that each solution prints.
pub(super) struct Output<'t> {
    pub name: &'t str,
    pub is_array: bool,
    /// An array's index ranges, if the program has them.
    pub ranges: Vec<(i64, i64)>,
    pub operands: Vec<Operand>,
}

/// An integer or Boolean variable, as it is declared.
struct DeclaredVariable {
    domain: Domain,
    is_bool: bool,
    is_introduced: bool,
}

pub(super) struct FloatVariable {
    pub byte_offset: usize,
    pub bounds: (f64, f64),
    pub definition: Option<Fraction>,
}

#[derive(Default)]
pub(super) struct Scope<'t> {
    names: FnvHashMap<&'t str, Value>,
    /// The values of the names `X_INTRODUCED_n_` by their numbers, which avoids a cache miss or two for each use.
    introduced: Vec<Option<Value>>,
    declared: Vec<DeclaredVariable>,
    pub floats: Vec<FloatVariable>,
    pub outputs: Vec<Output<'t>>,
    /// The model's variable for each declared one.
    ints: Vec<Int>,
    /// A constant lies outside its declared domain.
    has_contradiction: bool,
}

impl<'t> Scope<'t> {
    /// Adds the program's variables to `model`. Those that are printed become its outputs and, unless `is_listing`,
    /// so do those that the modeller declared or that the solve item names.
    pub fn declare(program: &Program<'t>, model: &mut Model, is_listing: bool) -> Result<Self, ParseError> {
        let mut scope = Self::default();
        scope.introduced.resize_with(4 * program.declarations.len(), || None);
        for declaration in &program.declarations {
            scope
                .add_declaration(declaration)
                .map_err(|cause| ParseError { byte_offset: declaration.byte_offset, cause })?;
        }
        let mut is_output =
            Vec::from_iter(scope.declared.iter().map(|variable| !is_listing && !variable.is_introduced));
        let mut named = Vec::from_iter(scope.outputs.iter().flat_map(|output| &output.operands).copied());
        if !is_listing {
            let Call { arguments, annotations, .. } = &program.goal;
            arguments.iter().chain(annotations).for_each(|term| scope.collect_operands(term, &mut named));
        }
        for operand in named {
            if let Operand::Variable(index) = operand {
                is_output[index] = true;
            }
        }
        let domains = scope.declared.iter().map(|variable| variable.domain.clone());
        scope.ints = domains
            .zip(is_output)
            .map(|(domain, is_output)| if is_output { model.int(domain) } else { model.hidden(domain) })
            .collect();
        if scope.has_contradiction {
            model.clause([]);
        }
        Ok(scope)
    }

    fn collect_operands(&self, term: &Term, operands: &mut Vec<Operand>) {
        match (term, self.look_up(term)) {
            (Term::Array(terms) | Term::Call(_, terms), _) => {
                terms.iter().for_each(|term| self.collect_operands(term, operands))
            }
            (_, Ok(Some(Value::One(operand)))) => operands.push(*operand),
            (_, Ok(Some(Value::Array(members)))) => operands.extend(members),
            _ => {}
        }
    }

    fn add_declaration(&mut self, declaration: &Declaration<'t>) -> Checked {
        let Declaration { byte_offset, name, is_variable, kind, annotations, .. } = declaration;
        let domain = if let Kind::Int(domain) = kind { Cow::Borrowed(domain) } else { Cow::Owned((0..=1).into()) };
        let value = match (&declaration.value, kind) {
            (None, _) if !is_variable => return Err(format!("the parameter {name} has no value")),
            (None, Kind::Float(..)) => {
                self.floats.push(FloatVariable {
                    byte_offset: *byte_offset,
                    bounds: (f64::NEG_INFINITY, f64::INFINITY),
                    definition: None,
                });
                Value::One(Operand::FloatVariable(self.floats.len() - 1))
            }
            (None, _) => {
                let is_introduced =
                    annotations.iter().any(|one| matches!(one.head(), "var_is_introduced" | "is_defined_var"));
                self.declared.push(DeclaredVariable {
                    domain: (..).into(),
                    is_bool: matches!(kind, Kind::Bool),
                    is_introduced,
                });
                Value::One(Operand::Variable(self.declared.len() - 1))
            }
            (Some(Term::Array(terms)), _) if terms.first().is_some_and(|first| self.get_set(first).is_ok()) => {
                Value::Sets
            }
            (Some(term), _) => (self.get_operand(term).map(Value::One))
                .or_else(|_| self.get_set(term).map(Value::Set))
                .or_else(|_| self.get_operands(term).map(|operands| Value::Array(operands.into_owned())))?,
        };
        let operands = match &value {
            Value::One(operand) => std::slice::from_ref(operand),
            Value::Array(operands) => operands,
            _ => &[],
        };
        for &operand in operands {
            match (operand, kind) {
                (Operand::FloatVariable(index), &Kind::Float(min, max)) => {
                    let bounds = &mut self.floats[index].bounds;
                    *bounds = (bounds.0.max(min), bounds.1.min(max));
                }
                (Operand::FloatConstant(constant), &Kind::Float(min, max)) => {
                    self.has_contradiction |= !(min..=max).contains(&constant)
                }
                (Operand::FloatVariable(_) | Operand::FloatConstant(_) | Operand::Truth(_), _)
                | (_, Kind::Float(..)) => {}
                (Operand::Constant(constant), _) => self.has_contradiction |= !domain.contains(constant),
                (Operand::Variable(index), _) => {
                    self.declared[index].domain = self.declared[index].domain.intersection(&domain)
                }
            }
        }
        for annotation in annotations {
            let (is_array, ranges) = match (annotation, &value) {
                (Term::Name("output_var"), Value::One(_)) => (false, Vec::new()),
                (Term::Call("output_array", arguments), Value::Array(_)) => {
                    (true, read_index_ranges(arguments, operands.len())?)
                }
                _ => continue,
            };
            self.outputs.push(Output { name, is_array, ranges, operands: operands.to_vec() });
        }
        let old = match self.find_introduced_index(name) {
            Some(index) => self.introduced[index].replace(value),
            None => self.names.insert(name, value),
        };
        old.map_or(Ok(()), |_| Err(format!("{name} is declared twice")))
    }

    #[inline]
    fn find_introduced_index(&self, name: &str) -> Option<usize> {
        let digits = name.strip_prefix("X_INTRODUCED_")?.strip_suffix('_').filter(|digits| !digits.starts_with('0'))?;
        digits.parse().ok().filter(|&index| index < self.introduced.len())
    }

    fn look_up(&self, term: &Term) -> Checked<Option<&Value>> {
        match term {
            Term::Name(name) => {
                let value = self
                    .find_introduced_index(name)
                    .map_or_else(|| self.names.get(*name), |index| self.introduced[index].as_ref());
                value.map(Some).ok_or_else(|| format!("{name} is not declared"))
            }
            Term::FloatRange(..) => Err(NO_FLOATS.into()),
            Term::OtherSet => Err(ONLY_INTEGERS.into()),
            _ => Ok(None),
        }
    }

    pub fn get_operand(&self, term: &Term) -> Checked<Operand> {
        match (term, self.look_up(term)?) {
            (&Term::Int(constant), _) => Ok(Operand::Constant(constant)),
            (&Term::Bool(truth), _) => Ok(Operand::Truth(truth)),
            (&Term::Float(constant), _) => Ok(Operand::FloatConstant(constant)),
            (_, Some(&Value::One(operand))) => Ok(operand),
            _ => Err("expected an integer or a Boolean".into()),
        }
    }

    pub fn get_operands(&self, term: &Term) -> Checked<Cow<'_, [Operand]>> {
        match (term, self.look_up(term)?) {
            (Term::Array(terms), _) => {
                terms.iter().map(|term| self.get_operand(term)).collect::<Checked<Vec<_>>>().map(Cow::Owned)
            }
            (_, Some(Value::Array(operands))) => Ok(operands.into()),
            _ => Err("expected an array".into()),
        }
    }

    pub fn get_set(&self, term: &Term) -> Checked<Domain> {
        match (term, self.look_up(term)?) {
            (&Term::Range(first, last), _) => Ok((first..=last).into()),
            (Term::Set(set), _) | (_, Some(Value::Set(set))) => Ok(set.clone()),
            _ => Err("expected a constant set".into()),
        }
    }

    /// The model's variable, if it is an integer or Boolean variable.
    pub fn get_int(&self, operand: Operand) -> Option<Int> {
        if let Operand::Variable(index) = operand { Some(self.ints[index]) } else { None }
    }

    pub fn is_bool(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Truth(_))
            || matches!(operand, Operand::Variable(index) if self.declared[index].is_bool)
    }

    /// The model's variables that were declared without a bound.
    pub fn list_unbounded(&self) -> impl Iterator<Item = Int> {
        let is_unbounded = |variable: &DeclaredVariable| variable.domain == (..).into();
        self.declared.iter().zip(&self.ints).filter(move |(variable, _)| is_unbounded(variable)).map(|(_, &x)| x)
    }

    pub fn to_expr(&self, operand: Operand) -> Checked<Expr> {
        match operand {
            Operand::Constant(constant) => Ok(constant.into()),
            Operand::Truth(truth) => Ok(i64::from(truth).into()),
            Operand::Variable(index) => Ok(self.ints[index].into()),
            Operand::FloatConstant(_) | Operand::FloatVariable(_) => Err(NO_FLOATS.into()),
        }
    }

    pub fn to_fraction(&self, operand: Operand) -> Checked<Fraction> {
        match operand {
            Operand::FloatConstant(constant) => Fraction::from_float(constant),
            Operand::FloatVariable(index) => self.floats[index].definition.clone().ok_or_else(|| NO_FLOATS.into()),
            _ => self.to_expr(operand).map(Fraction::from),
        }
    }
}

fn read_index_ranges(arguments: &[Term], len: usize) -> Checked<Vec<(i64, i64)>> {
    if arguments.is_empty() {
        return Ok(Vec::new());
    }
    let range = |term: &Term| match term {
        &Term::Range(first, last) => Some((first, last)),
        Term::Set(members) if members.len() == 0 => Some((1, 0)),
        _ => None,
    };
    let ranges = if let [Term::Array(ranges)] = arguments { ranges.iter().map(range).collect() } else { None };
    let size = |&(first, last): &(i64, i64)| if first <= last { last.abs_diff(first).saturating_add(1) } else { 0 };
    let fits = |ranges: &Vec<(i64, i64)>| ranges.iter().map(size).fold(1, u64::saturating_mul) == len as u64;
    ranges.filter(fits).ok_or_else(|| "output_array takes a list of ranges that fit the array".into())
}
