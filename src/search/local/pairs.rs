use super::{Conflicts, Moves};
use crate::problem::{Assignment, Interrupt, InterruptibleCheck, Problem};
use crate::spaces::domains::Domains;

/// [`Conflicts`] for any problem whose rules concern pairs of variables, from its own check.
///
/// The check must work whichever variables are set, as for [`Pairwise`](crate::spaces::Pairwise). The first time that a
/// value is placed, it is checked against every other; after that a move costs the number of values it excludes. A
/// rule over more variables guides nothing, and lets no wrong solution through.
///
/// ```
/// # use backtrail::{PairConflicts, Solver, puzzles::Queens};
/// let queens = Queens::new(50);
/// let columns = Solver::new(&queens).repair(PairConflicts::new(&queens))?;
/// # Ok::<(), backtrail::Stopped>(())
/// ```
pub struct PairConflicts<'p, P: Problem + ?Sized> {
    check: InterruptibleCheck<'p, P>,
    domains: Domains<P::Value>,
    /// For each value, laid out like the domains: its conflicts now, and the values that it excludes.
    counts: Vec<u32>,
    excluded: Vec<Option<Box<[u32]>>>,
    assigned: Assignment<P::Value>,
}

impl<'p, P: Problem + ?Sized> PairConflicts<'p, P> {
    /// The conflicts of `problem`, with no variable placed.
    pub fn new(problem: &'p P) -> Self {
        let (domains, assigned) =
            (Domains::from_problem(problem, usize::MAX), Assignment::in_any_order(problem.variables()));
        let check = InterruptibleCheck { problem, interrupt: Interrupt::never() };
        let counts = domains
            .iter_values()
            .map(|(variable, value)| u32::from(!check.accepts(&assigned, variable, value)))
            .collect();
        Self { check, excluded: vec![None; domains.values.len()], domains, counts, assigned }
    }

    fn update_counts(&mut self, variable: usize, position: usize, change: i32) {
        let Self { check, domains, counts, excluded, assigned } = self;
        let excluded = excluded[domains.starts[variable] + position].get_or_insert_with(|| {
            let placed = (variable, domains.value(variable, position));
            let others = (0..)
                .zip(domains.iter_values())
                .filter(|&(_, other)| other.0 != variable && check.rejects_pair(placed, other, assigned));
            others.map(|(index, _)| index).collect()
        });
        excluded.iter().for_each(|&other| counts[other as usize] = counts[other as usize].wrapping_add_signed(change));
    }
}

impl<P: Problem + ?Sized> Conflicts for PairConflicts<'_, P> {
    fn start_search(&mut self, interrupt: &Interrupt) {
        self.check.interrupt = interrupt.clone();
    }

    fn moves(&self) -> Moves {
        Moves::Change((0..self.domains.variables()).map(|variable| self.domains.size(variable) as u32).collect())
    }

    fn count(&self, variable: usize, position: usize) -> usize {
        self.counts[self.domains.starts[variable] + position] as usize
    }

    fn add(&mut self, variable: usize, position: usize) {
        self.update_counts(variable, position, 1);
    }

    fn remove(&mut self, variable: usize, position: usize) {
        self.update_counts(variable, position, -1);
    }

    fn accepts(&mut self, positions: &[u32]) -> bool {
        let values = self.domains.decode(positions.iter().map(|&position| position as usize));
        self.check.accepts_all(values, &mut self.assigned)
    }
}
