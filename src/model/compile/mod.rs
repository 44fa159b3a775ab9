//! From a model's data to an engine.
//!
//! `presolve` finds the domains and the views. Each other file turns one family of constraints into propagators and
//! clauses, in the form that suits the [`Purpose`].

mod arithmetic;
mod globals;
mod linear;
mod packing;
mod presolve;
mod scheduling;
mod tables;

use std::collections::HashMap;
use std::sync::Arc;

use super::constraint::{Constraint, Operand};
use super::propagator::PropagatorAdapter;
use super::{Bool, Int, Model};
use crate::cp::learning::Ordering;
use crate::cp::propagators::{Equal, Precedences, Reification, Relation, Rule};
use crate::cp::{Atom, Difference, Domain, Engine, Literal, Phase, Propagator, Store, Term, Variable};
use presolve::Presolve;
pub(super) use presolve::{View, merge_terms};

/// The effort of compiling a constraint, and each cell of a table or edge of an automaton that becomes clauses.
const CONSTRAINT_EFFORT: u64 = 1 << 10;
const CLAUSAL_ELEMENT_EFFORT: u64 = 1 << 8;

/// What a compiled model is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Visiting many solutions: strong propagators, and no variables that only a learning search can use.
    Enumeration,
    /// Learning: more literals to learn about and to branch on, and fewer propagators with long reasons.
    Learning,
}

/// A sum that is at most `bound`, or equal to it.
pub(super) struct BoundedSum {
    pub terms: Vec<(i64, Variable)>,
    pub is_equation: bool,
    pub bound: i64,
}

/// A compiled model.
pub(super) struct Program {
    /// It is at the root, before any propagation.
    pub engine: Engine<'static>,
    /// For each of the model's variables, unless it exists only as a literal.
    pub views: Vec<Option<View<Variable>>>,
    /// The outputs, by their numbers.
    pub outputs: Vec<Term>,
    /// The declared phases, each variable with whether it is an output.
    pub phases: Vec<Phase<(Term, bool)>>,
    pub orderings: Vec<Ordering>,
    /// For learning: the sums that no condition guards.
    pub sums: Vec<BoundedSum>,
    /// Values that solve a part of the model, for a free search without hints to try first.
    pub suggestions: Vec<(Variable, i64)>,
}

impl Program {
    /// For each variable of the engine, the value that `values` gives it.
    pub fn translate_values(&self, values: impl IntoIterator<Item = (Int, i64)>) -> Vec<Option<i64>> {
        let mut translated = vec![None; self.engine.store.variable_count()];
        for (x, value) in values.into_iter().filter(|(_, value)| value.unsigned_abs() <= Domain::LIMIT as u64) {
            if let Some(view) = self.views[x.index()].filter(|view| view.base != CONSTANT) {
                translated[view.base.index()] = Some(view.sign() * (value - view.offset));
            }
        }
        translated
    }
}

/// The variable that is 0, so that a constant is a view of it.
const CONSTANT: Variable = Variable(0);

struct Compiler {
    purpose: Purpose,
    presolve: Presolve,
    engine: Engine<'static>,
    propagators: Vec<Box<dyn Propagator>>,
    differences: Vec<(Literal, Difference)>,
    /// For each base: its variable, once it needs one, and if a comparison defines it, the literal that it is high.
    variables: Vec<Option<Variable>>,
    literals: Vec<Option<Literal>>,
    /// The variables that were made for views.
    copies: HashMap<(Variable, bool, i64), Variable>,
    orderings: Vec<Ordering>,
    sums: Vec<BoundedSum>,
    suggestions: Vec<(Variable, i64)>,
}

impl Model {
    pub(super) fn get_program(&self, purpose: Purpose) -> &Program {
        self.programs[purpose as usize].get_or_init(|| Arc::new(self.compile(purpose)))
    }

    /// About the effort of compiling for learning, in the units of [`Engine::effort`].
    pub(super) fn predict_learning_compilation_effort(&self) -> u64 {
        let predict = |(_, constraint): &(_, Constraint)| {
            CONSTRAINT_EFFORT + CLAUSAL_ELEMENT_EFFORT * tables::count_clausal_elements(constraint) as u64
        };
        self.constraints.iter().map(predict).sum()
    }

    /// The numbers of variables and of propagators in the larger of the engines that have been compiled.
    #[cfg(feature = "flatzinc")]
    pub(crate) fn measure_engine(&self) -> (usize, usize) {
        let engines = self.programs.iter().filter_map(|program| Some(&program.get()?.engine));
        engines.map(|engine| (engine.store.variable_count() - 1, engine.propagator_count())).max().unwrap_or_default()
    }

    fn compile(&self, purpose: Purpose) -> Program {
        // A user's propagator may read any variable, and knows no views.
        let has_custom = self.constraints.iter().any(|(_, constraint)| matches!(constraint, Constraint::Custom(_)));
        let (count, mut engine) = (self.variables.len(), Engine::new());
        let Some(presolve) = Presolve::run(self, !has_custom) else {
            let ((phases, orderings, sums, suggestions), outputs) =
                (Default::default(), vec![Term::default(); self.outputs.len()]);
            engine.is_infeasible = true;
            return Program { engine, views: vec![None; count], outputs, phases, orderings, sums, suggestions };
        };
        let (propagators, differences, copies, orderings, sums, suggestions) = Default::default();
        let (variables, literals) = (vec![None; count], vec![None; count]);
        let mut compiler = Compiler {
            purpose,
            presolve,
            engine,
            propagators,
            differences,
            variables,
            literals,
            copies,
            orderings,
            sums,
            suggestions,
        };
        compiler.define_literals(self);
        let outputs = self.outputs.iter().map(|&x| compiler.get_term(x.into())).collect();
        let all_variables: Arc<[Variable]> =
            self.variables.iter().filter(|_| has_custom).map(|&x| compiler.get_variable(x.into())).collect();
        let polarities = (purpose == Purpose::Learning && !has_custom).then(|| compiler.presolve.find_polarities(self));
        for (index, (_, constraint)) in self.constraints.iter().enumerate() {
            if !compiler.presolve.is_absorbed[index] && !compiler.engine.is_infeasible {
                compiler.compile_constraint(constraint, polarities.as_deref(), &all_variables);
            }
        }
        let compile_phase = |phase: &Phase<Int>| {
            let variables = phase.variables.iter().map(|&x| (compiler.get_term(x.into()), !x.is_hidden())).collect();
            Phase { variables, pick: phase.pick, values: phase.values }
        };
        let phases = self.phases.iter().map(compile_phase).collect();
        self.hints.iter().for_each(|&(x, _)| _ = compiler.get_view(x));
        let views = self.variables.iter().map(|&x| compiler.find_view(x)).collect();

        let Compiler { mut engine, mut propagators, differences, orderings, sums, suggestions, .. } = compiler;
        if !differences.is_empty() {
            propagators.insert(0, Box::new(Precedences::new(differences)));
        }
        // After a failure, the domains need not be what the propagators rely on.
        propagators.retain(|_| !engine.is_infeasible);
        engine.add_propagators(propagators);
        Program { engine, views, outputs, phases, orderings, sums, suggestions }
    }
}

impl Compiler {
    fn compile_constraint(
        &mut self,
        constraint: &Constraint,
        polarities: Option<&[[bool; 2]]>,
        all_variables: &Arc<[Variable]>,
    ) {
        match constraint {
            Constraint::Restrict { .. } => unreachable!("presolve absorbs every restriction"),
            Constraint::Linear(linear) => self.compile_linear(linear, polarities),
            Constraint::Clause(literals) => {
                let literals = Vec::from_iter(literals.iter().map(|&literal| self.get_literal(literal)));
                self.add_clause(literals);
            }
            Constraint::Member { result, x, domain } => self.compile_member(*result, *x, domain),
            Constraint::Function(function, operands) => self.compile_function(*function, *operands),
            Constraint::Abs { x, magnitude } => self.compile_abs(*x, *magnitude),
            Constraint::Extremum { is_min, values, result } => self.compile_extremum(*is_min, values, *result),
            Constraint::Element { values, index, result } => self.compile_element(values, *index, *result),
            Constraint::AllDifferent { values, strength } => {
                let terms = self.get_terms(values);
                self.add_all_different(terms, *strength);
            }
            Constraint::Count { values, value, count } => self.compile_count(values, *value, *count),
            Constraint::Cardinality { values, counted, counts } => self.compile_cardinality(values, counted, counts),
            Constraint::BinPacking { bins, sizes, loads } => self.compile_bin_packing(bins, sizes, loads),
            Constraint::Table { variables, cells } => {
                let terms = self.get_terms(variables);
                self.add_table(&terms, cells);
            }
            Constraint::Regular { word, transitions, start, accepting } => {
                self.compile_regular(word, transitions, *start, accepting)
            }
            Constraint::Lex { is_strict, first, second } => self.compile_lex(*is_strict, first, second),
            Constraint::Inverse { forward, back } => self.compile_inverse(forward, back),
            Constraint::Circuit { next } => self.compile_circuit(next),
            Constraint::Cumulative { tasks, capacity } => {
                let (tasks, capacity) = (
                    tasks.iter().map(|task| task.map(|part| self.get_variable(part))).collect(),
                    self.get_variable(*capacity),
                );
                self.add_cumulative(tasks, capacity);
            }
            Constraint::Disjunctive { tasks } => {
                let tasks = tasks.iter().map(|task| task.map(|part| self.get_variable(part)).into()).collect();
                self.add_disjunctive(tasks);
            }
            Constraint::Diffn { rectangles } => self.compile_diffn(rectangles),
            Constraint::Rule { variables, holds } => {
                let variables = self.get_variables(variables);
                self.add_propagator(Rule::new(variables, holds.clone()));
            }
            Constraint::Custom(propagator) => {
                self.add_propagator(PropagatorAdapter::new(&**propagator, all_variables.clone()))
            }
        }
    }

    fn store(&self) -> &Store {
        &self.engine.store
    }

    fn is_learning(&self) -> bool {
        self.purpose == Purpose::Learning
    }

    fn add_propagator(&mut self, propagator: impl Propagator + 'static) {
        self.propagators.push(Box::new(propagator));
    }

    fn add_clause(&mut self, literals: impl Into<Vec<Literal>>) {
        self.engine.add_clause(&mut literals.into(), 0, 0);
    }

    fn intern(&mut self, atom: Atom) -> Literal {
        self.engine.store.intern(atom)
    }

    /// A new variable. An empty `domain` leaves no solution.
    fn add_variable(&mut self, domain: impl Into<Domain>) -> Variable {
        let domain = domain.into();
        self.engine.is_infeasible |= domain.len() == 0;
        if domain.len() == 0 { CONSTANT } else { self.engine.store.add_variable(&domain) }
    }

    fn add_boolean(&mut self) -> Literal {
        let x = self.add_variable(0..=1);
        self.intern(x.at_least(1))
    }

    fn restrict(&mut self, term: impl Into<Term>, domain: impl Into<Domain>) {
        let Term { variable, offset } = term.into();
        self.engine.is_infeasible |=
            self.engine.store.restrict(variable, &domain.into().transform(false, -offset)).is_err();
    }

    fn get_base_variable(&mut self, base: usize) -> Variable {
        if let Some(x) = self.variables[base] {
            return x;
        }
        let x = self.engine.store.add_variable(&self.presolve.domains[base]);
        if let Some(literal) = self.literals[base] {
            let is_high = self.intern(x.at_least(self.store().max(x)));
            self.add_clause([!literal, is_high]);
            self.add_clause([literal, !is_high]);
        }
        *self.variables[base].insert(x)
    }

    /// The view of `x`, if it is a constant or its base has a variable.
    fn find_view(&mut self, x: Int) -> Option<View<Variable>> {
        let view @ View { base, is_negated, offset } = self.presolve.resolve(x);
        match self.presolve.domains[base].bounds() {
            (min, max) if min == max => {
                Some(View { base: CONSTANT, is_negated: false, offset: offset + view.sign() * min })
            }
            _ => Some(View { base: self.variables[base]?, is_negated, offset }),
        }
    }

    fn get_view(&mut self, x: Int) -> View<Variable> {
        self.find_view(x).unwrap_or_else(|| {
            let View { base, is_negated, offset } = self.presolve.resolve(x);
            View { base: self.get_base_variable(base), is_negated, offset }
        })
    }

    fn get_operand_view(&mut self, Operand { variable, offset }: Operand) -> View<Variable> {
        let view = variable.map_or(View { base: CONSTANT, is_negated: false, offset: 0 }, |x| self.get_view(x));
        View { offset: view.offset + offset, ..view }
    }

    fn get_term(&mut self, operand: Operand) -> Term {
        match self.get_operand_view(operand) {
            View { base, is_negated: false, offset } if offset.abs() <= Domain::LIMIT => {
                Term { variable: base, offset }
            }
            view => self.materialize_view(view).into(),
        }
    }

    fn get_terms(&mut self, operands: &[Operand]) -> Vec<Term> {
        operands.iter().map(|&operand| self.get_term(operand)).collect()
    }

    fn get_variable(&mut self, operand: Operand) -> Variable {
        let view = self.get_operand_view(operand);
        self.materialize_view(view)
    }

    fn get_variables(&mut self, operands: &[Operand]) -> Vec<Variable> {
        operands.iter().map(|&operand| self.get_variable(operand)).collect()
    }

    fn get_constant(&mut self, value: i64) -> Variable {
        self.get_variable(Operand { variable: None, offset: value })
    }

    /// A variable that equals `view`, for a propagator that takes none.
    fn materialize_view(&mut self, View { base, is_negated, offset }: View<Variable>) -> Variable {
        if !is_negated && offset == 0 {
            return base;
        } else if let Some(&copy) = self.copies.get(&(base, is_negated, offset)) {
            return copy;
        }
        let (min, max) = self.store().bounds(base);
        let copy = self.add_variable(Domain::from(min..=max).transform(is_negated, offset));
        if min < max && is_negated {
            self.add_linear(vec![(1, copy), (1, base)], Relation::Equal, offset.into(), Reification::Always);
        } else if min < max {
            self.add_propagator(Equal::new(copy, base, offset, true, Reification::Always));
        }
        self.copies.insert((base, is_negated, offset), copy);
        copy
    }

    fn get_literal(&mut self, Bool { int, negated }: Bool) -> Literal {
        let view = self.presolve.resolve(int);
        let (min, max) = self.presolve.domains[view.base].bounds();
        let is_high = match self.literals[view.base] {
            _ if min == max => {
                return if (view.offset + view.sign() * min >= 1) != negated { Literal::TRUE } else { Literal::FALSE };
            }
            Some(literal)
                if max - min == 1 && view.offset + view.sign() * if view.is_negated { min } else { max } == 1 =>
            {
                literal
            }
            _ => {
                // Where an explanation leaves out the name that made it a Boolean, any positive value is true.
                let View { base, is_negated, offset } = self.get_view(int);
                let literal = self.intern(base.with_sign(is_negated).at_least(1 - offset));
                return if negated { !literal } else { literal };
            }
        };
        if negated != view.is_negated { !is_high } else { is_high }
    }
}
