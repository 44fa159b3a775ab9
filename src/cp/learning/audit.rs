//! Tests of reasons and nogoods: against every solution of a small problem, or one known solution of a large one.

use super::analysis::Analyzer;
use crate::cp::explainer::LocatedAtom;
use crate::cp::store::{Cause, TrailIndex};
use crate::cp::{Atom, Backtracker, Engine, Outcome, Variable};
use crate::problem::Verdict;
use crate::random::Random;

const DESCENT_COUNT: usize = 8;

/// Reasons are tested against up to this many solutions.
const MAX_SOLUTIONS: usize = 5000;

/// What the audit of an engine has found.
pub(crate) struct Audit {
    /// The values of all variables in each solution, and whether those are all the solutions.
    pub solutions: Vec<Vec<i64>>,
    pub is_complete: bool,
    /// A reason that does not imply its atom, with the solution that shows it.
    pub invalid_reason: Option<(String, Vec<i64>)>,
}

/// A solution that nothing that a search learns may exclude.
pub(crate) struct KnownSolution {
    /// The values of the problem's variables.
    pub values: Vec<i64>,
    /// The first nogood that excludes it.
    pub invalid_nogood: Option<String>,
}

impl KnownSolution {
    /// Fixes the variables that are open in `engine`, by plain backtracking. `None` if that finds no solution.
    pub fn complete(mut engine: Engine) -> Option<Self> {
        let is_solved = engine.propagate_root() == Outcome::Fixpoint
            && Backtracker::default().find_next(&mut engine, decide_in_order, Atom::TRUE, u64::MAX)
                == Verdict::Solution;
        is_solved.then(|| Self { values: read_values(&engine), invalid_nogood: None })
    }

    /// A nogood on a variable that the search has added is not checked.
    pub(super) fn check_nogood(&mut self, nogood: impl Iterator<Item = Atom> + Clone) {
        let holds = |atom: Atom| self.values.get(atom.variable().index()).is_some_and(|&value| atom.holds_for(value));
        if nogood.clone().all(holds) {
            self.invalid_nogood.get_or_insert_with(|| Vec::from_iter(nogood.map(|atom| atom.to_string())).join(", "));
        }
    }
}

fn decide_in_order(engine: &mut Engine) -> Option<Atom> {
    list_open_variables(engine).next().map(|x| x.at_most(engine.store.min(x)))
}

fn read_values(engine: &Engine) -> Vec<i64> {
    (0..engine.store.variable_count() as u32).map(|x| engine.store.min(Variable(x))).collect()
}

fn list_open_variables(engine: &Engine) -> impl Iterator<Item = Variable> {
    (0..engine.store.variable_count() as u32).map(Variable).filter(|&x| engine.store.fixed(x).is_none())
}

impl Audit {
    /// Lists the solutions of `engine` without learning. Then it makes random decisions, and tests the reason for each
    /// change, each conflict and each nogood.
    pub fn run(mut engine: Engine, random: &mut Random) -> Self {
        let mut audit = Self { solutions: Vec::new(), is_complete: true, invalid_reason: None };
        if engine.propagate_root() != Outcome::Fixpoint {
            return audit;
        }
        let (mut enumerated, mut backtracker) = (engine.clone(), Backtracker::default());
        while audit.is_complete
            && backtracker.find_next(&mut enumerated, decide_in_order, Atom::TRUE, u64::MAX) == Verdict::Solution
        {
            audit.solutions.push(read_values(&enumerated));
            audit.is_complete = audit.solutions.len() < MAX_SOLUTIONS;
        }
        audit.invalid_reason = (0..DESCENT_COUNT).try_for_each(|_| audit.check_descent(&mut engine, random)).err();
        audit
    }

    fn check_descent(&self, engine: &mut Engine, random: &mut Random) -> Result<(), (String, Vec<i64>)> {
        let mut outcome = Outcome::Fixpoint;
        while outcome == Outcome::Fixpoint {
            let open = Vec::from_iter(list_open_variables(engine));
            let Some(&x) = open.get(random.next_below(open.len().max(1))) else { break };
            let value = engine.store.next(
                x,
                engine.store.min(x) + random.next_below((engine.store.max(x) - engine.store.min(x)) as usize) as i64,
            );
            let value = value.filter(|&value| value < engine.store.max(x)).unwrap_or(engine.store.min(x));
            let decision =
                [x.at_most(value), !x.at_most(value), x.equal_to(value), x.different_from(value)][random.next_below(4)];
            engine.store.push_level();
            engine.store.assign(decision, Cause::Decision);
            outcome = engine.propagate();
        }
        if outcome == Outcome::Conflict {
            let mut analyzer = Analyzer::default();
            analyzer.analyze_conflict(engine);
            self.check_reason(&analyzer.nogood, !Atom::TRUE)?;
        }
        for index in 0..engine.store.trail.entries.len() as TrailIndex {
            let entry = engine.store.trail.entries[index as usize];
            // An analysis may need only a weaker bound than the one that was set.
            let weakest =
                if entry.atom().is_bound() { Atom { value: entry.old + 1, ..entry.atom() } } else { entry.atom() };
            for atom in [entry.atom(), weakest].into_iter().filter(|_| entry.cause != Cause::Decision) {
                let mut reason = Vec::new();
                engine.append_reason(index, atom, &mut reason);
                assert!(reason.iter().all(|located| located.0 < index), "the reason for {atom} has a later atom");
                self.check_reason(&reason, atom)?;
            }
        }
        engine.store.backjump(0, |_| ());
        Ok(())
    }

    fn check_reason(&self, reason: &[LocatedAtom], atom: Atom) -> Result<(), (String, Vec<i64>)> {
        let holds = |atom: Atom, solution: &[i64]| atom.holds_for(solution[atom.variable().index()]);
        let refutes =
            |solution: &&Vec<i64>| !holds(atom, solution) && reason.iter().all(|located| holds(located.1, solution));
        let Some(solution) = self.solutions.iter().find(refutes) else { return Ok(()) };
        let premises = Vec::from_iter(reason.iter().map(|located| located.1.to_string()));
        Err((format!("[{}] implies {atom}", premises.join(", ")), solution.clone()))
    }
}
