//! The search for one solution. Clause learning and forward checking take turns, by how strong the clauses are.

use super::engine::{compute_effort_ratio, create_portfolio, list_atoms};
use super::propagator::to_engine_variable;
use crate::cp::Atom;
use crate::cp::learning::Portfolio;
use crate::problem::{Cube, CursorSearch, Goal, IncrementalSolver, Problem, Request, Restarts, Verdict};
use crate::random::Random;
use crate::spaces::Lookahead;
use crate::spaces::lookahead::LookaheadCursor;

/// The first turn has the effort of this many passes over all values, and this much more.
const FIRST_TURN_PASSES: u64 = 16;
const FIRST_TURN_EFFORT: u64 = 1 << 14;

/// It goes on up to this effort, a few milliseconds, while it has met fewer dead ends than this.
const MAX_FIRST_TURN_EFFORT: u64 = 1 << 21;
const FIRST_TURN_DEAD_ENDS: u64 = 256;

pub(super) struct LearningSolver<'p, P: Problem + ?Sized> {
    space: Lookahead<'p, P>,
    request: Request,
    /// Forward checking, and the assumptions that it is searching under.
    forward: CursorSearch<LookaheadCursor<'p, P>>,
    forward_assumptions: Option<Cube>,
    forward_dead_end_count: u64,
    /// It is made when it first has a turn.
    learning: Option<Portfolio<'p>>,
    /// Whose turn it is, and at which of its efforts the turn ends.
    is_learning: bool,
    turn_end: u64,
    /// The variable that each assumption of the last run of `learning` is about.
    assumed_variables: Vec<usize>,
}

impl<'p, P: Problem + ?Sized> LearningSolver<'p, P> {
    pub fn new(space: Lookahead<'p, P>, request: Request) -> Self {
        let random = (request.goal == Goal::Any).then(|| Random::new(request.seed, 0));
        let forward = CursorSearch::new(space.create_cursor(request.interrupt.clone()), random);
        let (forward_assumptions, forward_dead_end_count, learning, is_learning, turn_end, assumed_variables) =
            Default::default();
        Self {
            space,
            request,
            forward,
            forward_assumptions,
            forward_dead_end_count,
            learning,
            is_learning,
            turn_end,
            assumed_variables,
        }
    }

    fn run_forward(&mut self, assumptions: &Cube) -> Verdict {
        if self.forward_assumptions.as_ref() != Some(assumptions) {
            self.forward.start(assumptions);
            self.forward_assumptions = Some(assumptions.clone());
        }
        if self.turn_end == 0 {
            self.turn_end = FIRST_TURN_EFFORT + FIRST_TURN_PASSES * self.forward.cursor.effort;
        }
        let (interrupt, turn_end) = (&self.request.interrupt, self.turn_end);
        let verdict = self.forward.find_solution(|cursor| cursor.effort < turn_end && !interrupt.is_flagged());
        let (node_count, dead_end_count) = std::mem::take(&mut self.forward.node_counts);
        self.forward_dead_end_count += dead_end_count;
        interrupt.add_nodes(node_count, dead_end_count, self.forward.cursor.depth());
        self.forward_assumptions.take_if(|_| verdict != Verdict::Interrupted);
        verdict
    }

    fn run_learning(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        let to_atoms = |(variable, positions)| {
            list_atoms(variable, positions, self.space.domains.size(variable)).map(move |atom| (variable, atom))
        };
        let atoms: Vec<Atom>;
        (self.assumed_variables, atoms) = assumptions.iter().flat_map(to_atoms).unzip();
        let learning = self.learning.get_or_insert_with(|| create_portfolio(&self.space, &self.request, false));
        learning.run(&atoms, failure_limit, self.turn_end)
    }

    fn switch_search(&mut self) {
        let (forward_effort, learning_effort) =
            (self.forward.cursor.effort, self.learning.as_ref().map_or(0, Portfolio::effort));
        let is_promising = self.forward_dead_end_count < FIRST_TURN_DEAD_ENDS;
        if self.learning.is_none() && is_promising && forward_effort < MAX_FIRST_TURN_EFFORT {
            self.turn_end = forward_effort + forward_effort / 4;
            return;
        }
        let get_ratio = |learning| compute_effort_ratio(learning, self.space.domains.variables());
        let ratio = self.learning.as_ref().map_or(1.0, get_ratio);
        // The one that is behind catches up, and gets a quarter ahead.
        let learning_due = forward_effort as f64 * ratio;
        self.is_learning = (learning_effort as f64) < learning_due;
        let due = if self.is_learning { learning_due } else { learning_effort as f64 / ratio };
        self.turn_end = (1.25 * due) as u64;
    }
}

impl<P: Problem + ?Sized> IncrementalSolver for LearningSolver<'_, P> {
    fn restarts(&self) -> Restarts {
        Restarts::Luby(100)
    }

    fn solve(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        let effort = match &self.learning {
            Some(learning) if self.is_learning => learning.effort(),
            _ => self.forward.cursor.effort,
        };
        if effort >= self.turn_end && self.turn_end > 0 {
            self.switch_search();
        }
        let verdict = if self.is_learning {
            self.run_learning(assumptions, failure_limit)
        } else {
            self.run_forward(assumptions)
        };
        // An interrupted check rejects every value, which proves nothing.
        if self.request.interrupt.is_flagged() { Verdict::Interrupted } else { verdict }
    }

    fn read_positions(&self) -> Vec<usize> {
        let Some(learning) = self.learning.as_ref().filter(|_| self.is_learning) else {
            return self.forward.read_positions();
        };
        (0..self.space.domains.variables())
            .map(|variable| learning.store().min(to_engine_variable(variable)) as usize)
            .collect()
    }

    fn read_core(&self) -> Option<Vec<usize>> {
        let core = self.learning.as_ref().filter(|_| self.is_learning)?.core();
        Some(core.iter().map(|&index| self.assumed_variables[index]).collect())
    }
}
