//! The search for one solution of a model, or for the best.
//!
//! A free search is a portfolio that learns. A search in the declared order can be done with learning or by plain
//! backtracking, and either can be many times as fast as the other, so the two take turns.

use std::ops::Range;
use std::sync::Arc;

use super::compile::{Program, Purpose};
use super::objective::expand_objective;
use super::space::SharedState;
use super::{Model, Pick, Try};
use crate::cp::learning::{Portfolio, SearchPlan, StrategySet};
use crate::cp::{Atom, Backtracker, Brancher, Engine, Phase, Store, Term, Variable};
use crate::problem::{Cube, Goal, IncrementalSolver, Request, Restarts, Verdict};

const DEFAULT_RESTARTS: Restarts = Restarts::Luby(100);

/// The effort of the first turn of plain backtracking, beside that of compiling for learning. Later turns grow.
const FIRST_TURN_EFFORT: u64 = 1 << 22;

/// The share of the effort that learning gets before it has run.
const FIRST_LEARNING_SHARE: f64 = 1.0 / 16.0;

/// After this many improvements within one turn, plain backtracking yields to learning, which can probe.
const MAX_IMPROVEMENTS_PER_TURN: u32 = 256;

struct PlainSearch {
    engine: Engine<'static>,
    brancher: Brancher,
    backtracker: Backtracker,
    assumptions: Cube,
    improvement_count: u32,
}

pub(super) struct ModelSolver<'m> {
    model: &'m Model,
    request: Request,
    shared: Arc<SharedState>,
    /// Each is made when it first has a turn.
    plain: Option<PlainSearch>,
    learning: Option<Portfolio<'static>>,
    /// Whose turn it is, and at which of its efforts the turn ends.
    turn: Purpose,
    turn_end: u64,
    objective_positions: Range<usize>,
    /// The output that each assumption of the last run of `learning` is about.
    assumed_variables: Vec<usize>,
}

impl<'m> ModelSolver<'m> {
    pub fn new(model: &'m Model, request: Request, shared: Arc<SharedState>) -> Self {
        let (plain, learning, assumed_variables) = Default::default();
        let (turn, objective_positions) = (Purpose::Learning, 0..usize::MAX);
        let mut solver = Self {
            model,
            request,
            shared,
            plain,
            learning,
            turn,
            turn_end: u64::MAX,
            objective_positions,
            assumed_variables,
        };
        if solver.restarts() == Restarts::Never && solver.follows_declared_order() && model.hints.is_empty() {
            (solver.turn, solver.turn_end) =
                (Purpose::Enumeration, FIRST_TURN_EFFORT + model.predict_learning_compilation_effort());
        }
        solver
    }

    fn follows_declared_order(&self) -> bool {
        let is_ordered_goal = matches!(self.request.goal, Goal::First | Goal::List | Goal::Optimize);
        !self.model.phases.is_empty() && !self.model.is_search_free && self.request.thread_index == 0 && is_ordered_goal
    }

    fn list_assumptions(&self, program: &Program, cube: &Cube) -> Vec<(usize, Atom)> {
        let to_atoms = |(variable, positions)| {
            self.model.to_atoms(variable, program.outputs[variable], &positions).map(|atom| (variable, atom))
        };
        cube.iter().flat_map(to_atoms).filter(|(_, atom)| *atom != Atom::TRUE).collect()
    }

    /// The bound that a better solution has.
    fn get_improvement_atom(&self, program: &Program) -> Atom {
        let Some((variable, is_maximized)) = self.request.objective else { return Atom::TRUE };
        let (domain, Term { variable: x, offset }) =
            (self.model.domain_of(self.model.outputs[variable]), program.outputs[variable]);
        match (is_maximized, self.objective_positions.end.checked_sub(1)) {
            (true, _) => {
                domain.value(self.objective_positions.start).map_or(!Atom::TRUE, |first| x.at_least(first - offset))
            }
            (false, Some(last)) => domain.value(last).map_or(Atom::TRUE, |last| x.at_most(last - offset)),
            (false, None) => !Atom::TRUE,
        }
    }

    fn run_plain(&mut self, assumptions: &Cube) -> Verdict {
        let program = self.model.get_program(Purpose::Enumeration);
        if self.plain.as_ref().is_none_or(|plain| plain.assumptions != *assumptions) {
            let (mut engine, brancher, _) = self.model.prepare_enumeration(&self.request, &self.model.hints);
            engine.is_infeasible |= self
                .list_assumptions(program, assumptions)
                .into_iter()
                .any(|(_, atom)| engine.store.assert(atom).is_err());
            engine.propagate_root();
            self.turn_end = self.turn_end.saturating_add(engine.effort());
            self.plain = Some(PlainSearch {
                engine,
                brancher,
                backtracker: Backtracker::default(),
                assumptions: assumptions.clone(),
                improvement_count: 0,
            });
        }
        let bound = self.get_improvement_atom(program);
        let Some(PlainSearch { engine, brancher, backtracker, improvement_count, .. }) =
            self.plain.as_mut().filter(|plain| !plain.engine.is_infeasible)
        else {
            return Verdict::NoSolution;
        };
        *improvement_count += 1;
        let has_choice = !self.learning.as_ref().is_some_and(Portfolio::has_overflowed);
        if has_choice && *improvement_count > MAX_IMPROVEMENTS_PER_TURN || engine.store.interrupt.is_flagged() {
            return Verdict::Interrupted;
        }
        let verdict =
            backtracker.find_next(engine, |engine| brancher.decide(engine, 0..usize::MAX), bound, self.turn_end);
        if verdict == Verdict::Solution {
            brancher.prefer_current_values(&engine.store);
        }
        verdict
    }

    fn run_learning(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        let program = self.model.get_program(Purpose::Learning);
        let (bound, (variables, atoms)): (_, (_, Vec<_>)) =
            (self.get_improvement_atom(program), self.list_assumptions(program, assumptions).into_iter().unzip());
        let mut portfolio = self.learning.take().unwrap_or_else(|| self.create_portfolio(program));
        portfolio.require(bound);
        let verdict = portfolio.run(&atoms, failure_limit, self.turn_end);
        (self.learning, self.assumed_variables) = (Some(portfolio), variables);
        verdict
    }

    /// Switches to the search that is behind its share of the effort.
    fn switch_search(&mut self) {
        let plain_effort = self.plain.as_ref().map_or(0, |plain| plain.engine.effort()) as f64;
        let (learning_effort, share) = self
            .learning
            .as_ref()
            .map_or((0.0, FIRST_LEARNING_SHARE), |learning| (learning.effort() as f64, learning.get_effort_share()));
        let turn_effort = FIRST_TURN_EFFORT as f64 + (plain_effort + learning_effort) / 4.0;
        (self.turn, self.turn_end) = match self.turn {
            _ if self.learning.as_ref().is_some_and(Portfolio::has_overflowed) => (Purpose::Enumeration, u64::MAX),
            Purpose::Enumeration => (Purpose::Learning, (learning_effort + share * turn_effort) as u64),
            Purpose::Learning => (Purpose::Enumeration, (plain_effort + (1.0 - share) * turn_effort) as u64),
        };
        self.plain.iter_mut().for_each(|plain| plain.improvement_count = 0);
    }

    pub fn create_portfolio(&self, program: &Program) -> Portfolio<'static> {
        let (model, request, mut engine) = (self.model, &self.request, program.engine.clone());
        engine.store.interrupt = request.interrupt.clone();
        engine.propagate_root();
        let (mut phases, _) = model.plan_phases(program, request.objective);
        let mut declared_phase_count = 0;
        if !self.follows_declared_order() {
            let to_terms = |phase: &Phase<(Term, bool)>| Phase {
                variables: phase.variables.iter().map(|variable| variable.0).collect(),
                pick: phase.pick,
                values: phase.values,
            };
            let declared = program.phases.iter().filter(|_| request.goal != Goal::Any).map(to_terms);
            let mut defaults = phases.split_off(program.phases.len());
            defaults
                .iter_mut()
                .filter(|phase| request.goal == Goal::Any && phase.pick == Pick::WeightedDegree)
                .for_each(|phase| phase.values = Try::Random);
            phases = declared.collect();
            declared_phase_count = phases.len();
            phases.extend(defaults);
        }
        let objective = request.objective.map(|(variable, is_maximized)| {
            expand_objective(program.outputs[variable].variable.with_sign(is_maximized), &program.sums, &engine.store)
        });
        let declared = Vec::from_iter(
            program.phases.iter().flat_map(|phase| &phase.variables).map(|variable| variable.0.variable),
        );
        let mut decision_variables =
            if declared.len() > 1 { declared } else { program.outputs.iter().map(|term| term.variable).collect() };
        let mut seen = std::collections::HashSet::<Variable>::from_iter(
            objective.iter().map(|objective| objective.variable.variable()),
        );
        decision_variables.retain(|&x| seen.insert(x));
        let mut hints = program.translate_values(model.hints.iter().copied());
        if model.hints.is_empty() && !self.follows_declared_order() && request.goal != Goal::Any {
            program.suggestions.iter().for_each(|&(x, value)| hints[x.index()] = Some(value));
        }
        let plan = SearchPlan {
            phases,
            declared_phase_count,
            max_candidates: None,
            strategies: if self.follows_declared_order() { StrategySet::Declared } else { StrategySet::All },
            objective,
            decision_variables,
            orderings: program.orderings.clone(),
            hints,
            seed: request.seed,
            thread_index: request.thread_index,
            exchange: (!request.ordered).then(|| self.shared.exchange.clone()),
        };
        Portfolio::new(engine, plan)
    }

    /// The program and the store of the search whose turn it is.
    fn get_state(&self) -> Option<(&Program, &Store)> {
        let store = match self.turn {
            Purpose::Enumeration => &self.plain.as_ref()?.engine.store,
            Purpose::Learning => self.learning.as_ref()?.store(),
        };
        Some((self.model.get_program(self.turn), store))
    }
}

impl IncrementalSolver for ModelSolver<'_> {
    fn restarts(&self) -> Restarts {
        match self.model.restarts {
            Some(restarts)
                if self.follows_declared_order() || self.model.phases.is_empty() && self.request.thread_index == 0 =>
            {
                restarts
            }
            _ if self.follows_declared_order() => Restarts::Never,
            _ => DEFAULT_RESTARTS,
        }
    }

    fn solve(&mut self, assumptions: &Cube, failure_limit: u64) -> Verdict {
        let verdict = match self.turn {
            Purpose::Enumeration => self.run_plain(assumptions),
            Purpose::Learning => self.run_learning(assumptions, failure_limit),
        };
        let is_turn_over = self
            .learning
            .as_ref()
            .is_some_and(|learning| learning.effort() >= self.turn_end || learning.has_overflowed());
        match (verdict, self.get_state()) {
            (Verdict::Interrupted, _) if self.turn == Purpose::Enumeration || is_turn_over => self.switch_search(),
            (Verdict::Solution, Some((program, store))) if self.request.goal == Goal::List => {
                let views = self.model.variables.iter().zip(&program.views);
                let values = views
                    .filter_map(|(&x, view)| view.map(|view| (x, view.offset + view.sign() * store.min(view.base))));
                self.shared.first_solution.get_or_init(|| values.collect());
            }
            _ => {}
        }
        verdict
    }

    fn read_positions(&self) -> Vec<usize> {
        let (program, store) = self.get_state().expect("a search has found a solution");
        let outputs = self.model.outputs.iter().zip(&program.outputs);
        outputs.map(|(&x, term)| self.model.domain_of(x).rank(store.min(term.variable) + term.offset)).collect()
    }

    fn read_core(&self) -> Option<Vec<usize>> {
        let core = self.learning.as_ref().filter(|_| self.turn == Purpose::Learning)?.core();
        Some(core.iter().map(|&index| self.assumed_variables[index]).collect())
    }

    fn restrict_objective(&mut self, positions: Range<usize>) {
        self.objective_positions = positions;
    }

    fn get_objective_bound(&self) -> Option<usize> {
        let (variable, is_maximized) = self.request.objective?;
        let (purpose, store) = match (&self.learning, &self.plain) {
            (Some(learning), _) => (Purpose::Learning, learning.store()),
            _ => (Purpose::Enumeration, &self.model.get_program(Purpose::Enumeration).engine.store),
        };
        let (Term { variable: x, offset }, domain) =
            (self.model.get_program(purpose).outputs[variable], self.model.domain_of(self.model.outputs[variable]));
        let lower = store.find_lower_before(x.with_sign(is_maximized), 0).0;
        if is_maximized { domain.rank(offset - lower + 1).checked_sub(1) } else { Some(domain.rank(offset + lower)) }
    }
}
