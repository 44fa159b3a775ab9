//! Large-neighbourhood search: keep most of the best solution as assumptions, and search the rest.

use super::search::LearningSearch;
use crate::cp::{Atom, Engine, Literal, Variable};
use crate::random::Random;

/// How the variables that are set free are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Random,
    /// A run of them in the order of their declaration, which often is a row of a table.
    Segment,
    /// Those whose values are near one another: a window of time, or some bins.
    NearValues,
    /// Those that are near one of them in the graph of the constraints.
    Connected,
}

const KINDS: [Kind; 4] = [Kind::Random, Kind::Segment, Kind::NearValues, Kind::Connected];

/// A constraint on more variables than this says little about which belong together.
const MAX_CONNECTING_SCOPE: usize = 200;

/// A literal that orders two tasks, with the variables of their starts.
pub(crate) type Ordering = (Literal, [Variable; 2]);

pub(super) struct Neighborhoods {
    variables: Vec<Variable>,
    orderings: Vec<Ordering>,
    /// For each variable, whether it is the start of an ordered task. A schedule keeps its order, and not its times.
    is_start: Vec<bool>,
    /// The scopes of the constraints, and for each variable the indices of those that have it.
    scopes: Vec<Box<[Variable]>>,
    occurrences: Vec<Vec<u32>>,
    /// For each kind: the share of the variables that it sets free, and how often it was tried.
    shares: [(f64, u32); KINDS.len()],
    last_kind: usize,
    random: Random,
}

impl Neighborhoods {
    pub fn new(
        search: &LearningSearch,
        mut variables: Vec<Variable>,
        orderings: Vec<Ordering>,
        random: Random,
    ) -> Self {
        let (engine, is_start) = (&search.engine, search.is_start.clone());
        let variable_count = engine.store.variable_count();
        variables.retain(|&x| engine.store.fixed(x).is_none());
        let scopes =
            Vec::from_iter(engine.list_scopes().filter(|scope| (2..=MAX_CONNECTING_SCOPE).contains(&scope.len())));
        let mut occurrences = vec![Vec::new(); variable_count];
        (0..).zip(&scopes).for_each(|(index, scope)| scope.iter().for_each(|x| occurrences[x.index()].push(index)));
        Self {
            variables,
            orderings,
            is_start,
            scopes,
            occurrences,
            shares: [(0.25, 0); KINDS.len()],
            last_kind: 0,
            random,
        }
    }

    /// Assumptions that keep a part of `solution`, in random order.
    pub fn choose_assumptions(&mut self, engine: &Engine, solution: &[i64]) -> Vec<Atom> {
        self.last_kind = self.random.next_below(KINDS.len());
        let count = self.variables.len();
        let free_count = ((self.shares[self.last_kind].0 * count as f64).ceil() as usize).min(count);
        let (mut order, mut is_free) = (self.variables.clone(), vec![false; solution.len()]);
        match KINDS[self.last_kind] {
            Kind::Random => self.random.shuffle(&mut order),
            Kind::Segment => order.rotate_left(self.random.next_below(count.max(1))),
            Kind::NearValues => {
                self.random.shuffle(&mut order);
                order.sort_by_key(|x| solution[x.index()]);
                order.rotate_left(self.random.next_below(count.max(1)));
            }
            Kind::Connected => {
                self.random.shuffle(&mut order);
                let distances = self.rank_by_distance(order.first().copied());
                order.sort_by_key(|x| distances[x.index()]);
            }
        }
        order[..free_count].iter().for_each(|x| is_free[x.index()] = true);
        let kept = order[free_count..].iter().filter(|x| !self.is_start[x.index()]);
        let mut assumptions = Vec::from_iter(kept.map(|&x| x.equal_to(solution[x.index()])));
        for &(literal, _) in self.orderings.iter().filter(|(_, starts)| starts.iter().all(|x| !is_free[x.index()])) {
            let atom = engine.store.literals.atom(literal);
            assumptions.push(if atom.holds_for(solution[atom.variable().index()]) { atom } else { !atom });
        }
        self.random.shuffle(&mut assumptions);
        assumptions
    }

    /// For each variable, when a randomised breadth-first search from `start` reaches it.
    fn rank_by_distance(&mut self, start: Option<Variable>) -> Vec<usize> {
        let (mut ranks, mut is_visited) = (vec![usize::MAX; self.occurrences.len()], vec![false; self.scopes.len()]);
        let (mut queue, mut next) = (Vec::from_iter(start), 0);
        while next < queue.len() {
            let drawn = next + self.random.next_below((queue.len() - next).min(4));
            queue.swap(next, drawn);
            ranks[queue[next].index()] = next;
            for &scope in self.occurrences[queue[next].index()]
                .iter()
                .filter(|&&scope| !std::mem::replace(&mut is_visited[scope as usize], true))
            {
                for &x in &self.scopes[scope as usize] {
                    if ranks[x.index()] == usize::MAX {
                        ranks[x.index()] = usize::MAX - 1;
                        queue.push(x);
                    }
                }
            }
            next += 1;
        }
        ranks
    }

    /// Makes the last kind of neighbourhood larger if it `was_exhausted`, and smaller if it was too hard.
    pub fn adapt_size(&mut self, was_exhausted: bool) {
        let (share, try_count) = &mut self.shares[self.last_kind];
        *try_count += 1;
        let factor = 1.0 + (1.0 / f64::from(*try_count + 1).sqrt()).max(0.05);
        let odds = *share / (1.0 - *share) * if was_exhausted { factor } else { 1.0 / factor };
        *share = (odds / (1.0 + odds)).clamp(0.001, 0.99);
    }
}
