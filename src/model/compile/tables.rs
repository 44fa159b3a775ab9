//! Constraints that list what they allow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Compiler;
use crate::cp::propagators::{Table, Tuples};
use crate::cp::{Domain, Literal, Term, Variable};
use crate::model::constraint::{Constraint, Operand};

/// For learning, a table of up to this many cells becomes clauses, and so does an automaton of up to this many edges.
const MAX_CLAUSAL_CELLS: usize = 1 << 12;
const MAX_CLAUSAL_EDGES: usize = 1 << 16;

/// About how many cells or edges of `constraint` become clauses for learning.
pub(super) fn count_clausal_elements(constraint: &Constraint) -> usize {
    match constraint {
        Constraint::Table { cells, .. } if cells.len() <= MAX_CLAUSAL_CELLS => cells.len(),
        Constraint::Regular { word, transitions, .. } if word.len() * transitions.len() <= MAX_CLAUSAL_EDGES => {
            word.len() * transitions.len()
        }
        _ => 0,
    }
}

impl Compiler {
    /// `cells` holds one row of values of `terms` after another.
    pub(super) fn add_table(&mut self, terms: &[Term], cells: &[i64]) {
        // A variable that stands twice needs the same value in both columns, and then one of them is enough.
        let mut first_columns = HashMap::new();
        let firsts = Vec::from_iter(
            (0..).zip(terms).map(|(column, term)| *first_columns.entry(term.variable).or_insert(column)),
        );
        let columns = Vec::from_iter(
            (0..terms.len())
                .filter(|&column| firsts[column] == column && self.store().fixed(terms[column].variable).is_none()),
        );
        let (mut kept_cells, mut has_row) = (Vec::new(), false);
        for row in cells.chunks_exact(terms.len()) {
            let get_value = |column: usize| row[column].saturating_sub(terms[column].offset);
            let is_possible = |column| {
                get_value(column) == get_value(firsts[column])
                    && self.store().contains(terms[column].variable, get_value(column))
            };
            if (0..terms.len()).all(is_possible) {
                kept_cells.extend(columns.iter().map(|&column| get_value(column)));
                has_row = true;
            }
        }
        let variables = Vec::from_iter(columns.iter().map(|&column| terms[column].variable));
        if !has_row {
            return self.add_clause([]);
        } else if variables.is_empty() {
            return;
        }
        let tuples = Arc::new(Tuples::new(variables.len(), &kept_cells));
        if self.is_learning() && kept_cells.len() <= MAX_CLAUSAL_CELLS * if variables.len() == 2 { 16 } else { 1 } {
            self.restrict_to_columns(&variables, &tuples);
            self.add_table_clauses(&variables, &kept_cells);
        } else {
            self.add_tuples(variables, tuples);
        }
    }

    fn restrict_to_columns(&mut self, variables: &[Variable], tuples: &Tuples) {
        variables.iter().enumerate().for_each(|(column, &x)| self.restrict(x, tuples.values(column)));
    }

    fn add_tuples(&mut self, variables: Vec<Variable>, tuples: Arc<Tuples>) {
        self.restrict_to_columns(&variables, &tuples);
        self.add_propagator(Table::new(variables, tuples));
    }

    /// Each value needs a support: with two columns a value of the other, and with more a literal for a row.
    fn add_table_clauses(&mut self, variables: &[Variable], cells: &[i64]) {
        let mut supports = BTreeMap::<Literal, Vec<Literal>>::new();
        for row in cells.chunks_exact(variables.len()).filter(|_| variables.len() > 1) {
            let values: Vec<Literal> =
                variables.iter().zip(row).map(|(x, &value)| self.intern(x.equal_to(value))).collect();
            if let [a, b] = values[..] {
                [(a, b), (b, a)]
                    .into_iter()
                    .for_each(|(value, support)| supports.entry(value).or_default().push(support));
            } else {
                self.add_row_literal(&values, &mut supports);
            }
        }
        self.add_support_clauses(supports);
    }

    /// Makes a literal that implies each of `values`, and is one of its supports.
    fn add_row_literal(&mut self, values: &[Literal], supports: &mut BTreeMap<Literal, Vec<Literal>>) {
        let is_row = self.add_boolean();
        for &value in values {
            self.add_clause([!is_row, value]);
            supports.entry(value).or_default().push(is_row);
        }
    }

    fn add_support_clauses(&mut self, supports: BTreeMap<Literal, Vec<Literal>>) {
        for (value, mut clause) in supports {
            clause.push(!value);
            self.add_clause(clause);
        }
    }

    pub(super) fn compile_regular(
        &mut self,
        word: &[Operand],
        transitions: &[[i64; 3]],
        start: i64,
        accepting: &Domain,
    ) {
        let is_in_limits =
            |transition: &&[i64; 3]| transition.iter().all(|number| number.unsigned_abs() <= Domain::LIMIT as u64);
        let (word, transitions) =
            (self.get_variables(word), Vec::from_iter(transitions.iter().filter(is_in_limits).copied()));
        let mut state = self.get_constant(start.clamp(-Domain::LIMIT - 1, Domain::LIMIT + 1));
        if self.is_learning() && word.len() * transitions.len() <= MAX_CLAUSAL_EDGES {
            for (&symbol, edges) in word.iter().zip(self.unroll_automaton(&word, &transitions, start, accepting)) {
                let next = self.add_variable(Domain::from_iter(edges.iter().map(|edge| edge[2])));
                self.add_table(&[state, symbol, next].map(Term::from), edges.as_flattened());
                state = next;
            }
        } else {
            let (states, tuples) = (
                Domain::from_iter(transitions.iter().map(|edge| edge[2])),
                Arc::new(Tuples::new(3, transitions.as_flattened())),
            );
            for symbol in word {
                let next = self.add_variable(states.clone());
                self.add_tuples(vec![state, symbol, next], tuples.clone());
                state = next;
            }
        }
        self.restrict(state, accepting.clone());
    }

    /// For each symbol of `word`, the transitions that are on a path from `start` to one of `accepting`.
    fn unroll_automaton(
        &self,
        word: &[Variable],
        transitions: &[[i64; 3]],
        start: i64,
        accepting: &Domain,
    ) -> Vec<Vec<[i64; 3]>> {
        let (mut layers, mut states) = (Vec::new(), BTreeSet::from([start]));
        for &symbol in word {
            let edges = Vec::from_iter(
                transitions
                    .iter()
                    .copied()
                    .filter(|edge| states.contains(&edge[0]) && self.store().contains(symbol, edge[1])),
            );
            states = edges.iter().map(|edge| edge[2]).collect();
            layers.push(edges);
        }
        states.retain(|&state| accepting.contains(state));
        for edges in layers.iter_mut().rev() {
            edges.retain(|edge| states.contains(&edge[2]));
            states = edges.iter().map(|edge| edge[0]).collect();
        }
        layers
    }
}
