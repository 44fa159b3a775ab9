//! A model as a problem.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cursor::ModelCursor;
use super::solver::ModelSolver;
use super::{Int, Model, Pick, Try};
use crate::cp::learning::Exchange;
use crate::cp::{Atom, Term};
use crate::problem::{Assignment, Cube, Cursor, Fingerprint, IncrementalSolver, Node, Problem, Request, Space};

impl Problem for Model {
    type Value = i64;

    fn variables(&self) -> usize {
        self.outputs.len()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = i64> {
        self.domain_of(self.outputs[variable]).values()
    }

    /// Propagates the whole model afresh, which is slow. The model's own space never calls it.
    fn consistent(&self, assigned: &Assignment<i64>, variable: usize, value: &i64) -> bool {
        let fixed = assigned.iter().chain([(variable, value)]);
        let cube: Cube = fixed.map(|(v, value)| (v, self.position(v, value).map_or(0..0, |p| p..p + 1))).collect();
        let mut cursor = ModelCursor::new(self, &Request::unlimited(), &[]);
        cursor.start(&cube);
        cursor.pick() != Node::DeadEnd
    }

    fn position(&self, variable: usize, &value: &i64) -> Option<usize> {
        let domain = self.domain_of(self.outputs[variable]);
        domain.contains(value).then(|| domain.rank(value))
    }

    fn space(&self) -> impl Space<Value = i64> {
        ModelSpace { model: self, shared: Arc::default() }
    }

    fn write_fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.hash_data(fingerprint);
    }
}

/// What the cursors and the solvers of one question share.
#[derive(Default)]
pub(super) struct SharedState {
    pub exchange: Exchange,
    /// The first solution of a list. The cursors that list the others start near it.
    pub first_solution: OnceLock<Vec<(Int, i64)>>,
}

#[derive(Clone)]
struct ModelSpace<'m> {
    model: &'m Model,
    shared: Arc<SharedState>,
}

impl Space for ModelSpace<'_> {
    type Value = i64;

    fn cursor(self, request: Request) -> impl Cursor<Value = i64> {
        ModelCursor::new(self.model, &request, self.shared.first_solution.get().unwrap_or(&self.model.hints))
    }

    fn solver(self, request: Request) -> Option<impl IncrementalSolver> {
        Some(ModelSolver::new(self.model, request, self.shared))
    }

    fn learns(&self) -> bool {
        self.model.has_adaptive_branching()
    }
}

impl Model {
    /// Whether a cursor's choice depends on more than the current domains.
    pub(super) fn has_adaptive_branching(&self) -> bool {
        let mut is_covered = vec![false; self.variables.len()];
        self.phases.iter().flat_map(|phase| &phase.variables).for_each(|x| is_covered[x.index()] = true);
        self.phases
            .iter()
            .any(|phase| phase.pick == Pick::WeightedDegree || matches!(phase.values, Try::Random | Try::ExceptRandom))
            || self.outputs.iter().any(|&x| !is_covered[x.index()] && self.domain_of(x).len() > 1)
    }

    /// The two bounds, or the equality, that keep output `variable`, which is `term`, to `positions`.
    pub(super) fn to_atoms(
        &self,
        variable: usize,
        Term { variable: x, offset }: Term,
        positions: &Range<usize>,
    ) -> [Atom; 2] {
        let domain = self.domain_of(self.outputs[variable]);
        match domain.value(positions.start).filter(|_| !positions.is_empty()) {
            None => [!Atom::TRUE; 2],
            Some(value) if positions.len() == 1 => [x.equal_to(value - offset), Atom::TRUE],
            Some(first) => [
                x.at_least(first - offset),
                domain.value(positions.end - 1).map_or(Atom::TRUE, |last| x.at_most(last - offset)),
            ],
        }
    }
}
