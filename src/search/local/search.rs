//! The local search itself: assign every variable greedily, then move those in conflict.

use std::sync::Arc;

use super::{Conflicts, Moves};
use crate::problem::Cube;
use crate::random::Random;
use crate::search::Reason;
use crate::search::limits::control::Control;
use crate::search::limits::meter::Meter;

/// A variable evaluates at most this many positions for one move.
const MAX_SAMPLED_POSITIONS: usize = 128;

/// One change in this many goes to a random position, to leave a local minimum.
const RANDOM_WALK_PERIOD: usize = 50;

/// The search restarts after this many moves without a new least number of conflicts, and a few for each variable.
const MAX_NON_IMPROVING_MOVES: usize = 2000;

/// A search that may give up does so after this many restarts.
const MAX_TRIES: usize = 60;

/// Each variable's position in a solution. `None` means that `control` has the reason why there is none.
pub(super) fn run(
    conflicts: impl Conflicts,
    cube: &Cube,
    seed: u64,
    may_give_up: bool,
    control: &Arc<Control>,
) -> Option<Vec<u32>> {
    let (sizes, positions, mut fixed) = match conflicts.moves() {
        Moves::Change(sizes) => (Some(sizes.clone()), sizes, Vec::new()),
        Moves::Swap { positions, fixed } => (None, positions, fixed),
    };
    fixed.sort_unstable();
    fixed.dedup();
    let movable = (0..positions.len() as u32).filter(|&variable| fixed.binary_search(&(variable as usize)).is_err());
    let movable = (!fixed.is_empty()).then(|| movable.collect());
    let (random, meter) = (Random::new(seed, 0), Meter::new(control.clone()));
    let mut search = MinConflicts {
        conflicts,
        cube,
        positions,
        sizes,
        movable,
        conflict_candidates: Vec::new(),
        conflict_count: 0,
        random,
        meter,
    };

    let solved = !control.is_halted() && search.solve(&fixed, may_give_up) == Some(true);
    search.meter.publish();
    if !solved {
        control.halt(Reason::GaveUp);
    }
    solved.then_some(search.positions)
}

struct MinConflicts<'a, C> {
    conflicts: C,
    cube: &'a Cube,
    positions: Vec<u32>,
    /// The sizes of the domains if variables change, or `None` if they swap.
    sizes: Option<Vec<u32>>,
    /// `None` means all variables.
    movable: Option<Vec<u32>>,
    /// Every conflict involves one of these.
    conflict_candidates: Vec<u32>,
    /// The number of conflicts, up to a constant.
    conflict_count: isize,
    random: Random,
    meter: Meter,
}

impl<C: Conflicts> MinConflicts<'_, C> {
    fn solve(&mut self, fixed: &[usize], may_give_up: bool) -> Option<bool> {
        let is_feasible = fixed.iter().all(|&variable| self.assign(variable) == 0)
            && self.sizes.iter().flatten().all(|&size| size > 0);
        let try_count = if may_give_up || self.len() == 0 { MAX_TRIES } else { usize::MAX };
        for _ in (0..try_count).take_while(|_| is_feasible) {
            self.assign_greedily()?;
            if self.remove_conflicts()? && self.conflicts.accepts(&self.positions) {
                return Some(true);
            }
            (0..self.len()).for_each(|index| self.unassign(self.get_variable(index)));
        }
        Some(false)
    }

    /// The number of movable variables.
    fn len(&self) -> usize {
        self.movable.as_ref().map_or(self.positions.len(), Vec::len)
    }

    #[inline]
    fn get_variable(&self, index: usize) -> usize {
        self.movable.as_ref().map_or(index, |movable| movable[index] as usize)
    }

    #[inline]
    fn compute_cost(&self, variable: usize, position: u32) -> usize {
        let assumed = self.cube.is_whole() || self.cube.range(variable).contains(&(position as usize));
        self.conflicts.count(variable, position as usize) + usize::from(!assumed)
    }

    /// Assigns `variable` its position, and returns its conflicts.
    #[inline]
    fn assign(&mut self, variable: usize) -> usize {
        let cost = self.compute_cost(variable, self.positions[variable]);
        self.conflicts.add(variable, self.positions[variable] as usize);
        cost
    }

    #[inline]
    fn unassign(&mut self, variable: usize) {
        self.conflicts.remove(variable, self.positions[variable] as usize);
    }

    /// Unassigns `variable`, and returns the conflicts that it had.
    fn unassign_counting(&mut self, variable: usize) -> usize {
        self.unassign(variable);
        self.compute_cost(variable, self.positions[variable])
    }

    #[inline]
    fn record_move(&mut self) -> Option<()> {
        self.meter.add(1, 1, 0);
        (!(self.meter.is_interrupted() || self.meter.must_pause() && self.meter.control.is_halted())).then_some(())
    }

    fn assign_greedily(&mut self) -> Option<()> {
        let len = self.len();
        self.conflict_candidates.clear();
        for index in 0..if self.sizes.is_none() { len } else { 0 } {
            let (variable, other) = (self.get_variable(index), self.random.next_below(index + 1));
            let other = self.get_variable(other);
            self.positions.swap(variable, other);
            (index % 4096 != 0 || !self.meter.control.is_halted()).then_some(())?;
        }
        for index in 0..len {
            let variable = self.get_variable(index);
            if self.sizes.is_some() {
                self.positions[variable] = self.select_position(variable);
            } else {
                // The next few of the shuffled positions are as random as any, and those that the last variable
                // rejected are still in the cache.
                let mut later = (index..len.min(index + MAX_SAMPLED_POSITIONS)).map(|index| self.get_variable(index));
                let free = later.find(|&other| self.compute_cost(variable, self.positions[other]) == 0);
                self.positions.swap(variable, free.unwrap_or(variable));
            }
            if self.assign(variable) > 0 {
                self.conflict_candidates.push(variable as u32);
            }
            self.record_move()?;
        }
        Some(())
    }

    /// Returns whether it removed all conflicts.
    fn remove_conflicts(&mut self) -> Option<bool> {
        let (len, mut min_conflict_count, mut non_improving_count, mut since_scan) =
            (self.len(), self.conflict_count, 0, 0);
        while !self.conflict_candidates.is_empty() && non_improving_count < MAX_NON_IMPROVING_MOVES + 8 * len {
            let index = self.random.next_below(self.conflict_candidates.len());
            let variable = self.conflict_candidates[index] as usize;
            match self.unassign_counting(variable) {
                0 => {
                    self.assign(variable);
                    self.conflict_candidates.swap_remove(index);
                }
                previous_cost if self.sizes.is_some() => self.change_position(variable, previous_cost),
                previous_cost => self.swap_positions(variable, previous_cost),
            }
            (min_conflict_count, non_improving_count) = if self.conflict_count < min_conflict_count {
                (self.conflict_count, 0)
            } else {
                (min_conflict_count, non_improving_count + 1)
            };
            // The other side of a conflict must get to move too. Looking for it costs a constant for each move.
            since_scan += if self.sizes.is_some() { 16 } else { 1 };
            if since_scan > len {
                since_scan = 0;
                self.find_conflict_candidates();
            }
            self.record_move()?;
        }
        Some(self.conflict_candidates.is_empty())
    }

    fn find_conflict_candidates(&mut self) {
        self.conflict_candidates.clear();
        for index in 0..self.len() {
            let variable = self.get_variable(index);
            self.unassign(variable);
            if self.assign(variable) > 0 {
                self.conflict_candidates.push(variable as u32);
            }
        }
    }

    fn domain_size(&self, variable: usize) -> usize {
        self.sizes.as_ref().map_or(0, |sizes| sizes[variable] as usize)
    }

    /// A position with the fewest conflicts, among all or a sample, with ties broken at random.
    fn select_position(&mut self, variable: usize) -> u32 {
        let range = self.cube.range(variable);
        let range = Some(range.start..range.end.min(self.domain_size(variable)))
            .filter(|range| !range.is_empty())
            .unwrap_or(0..1);
        let (mut best, mut ties) = ((usize::MAX, 0), 0);
        for tried in 0..range.len().min(MAX_SAMPLED_POSITIONS) {
            let position = (range.start
                + if range.len() > MAX_SAMPLED_POSITIONS { self.random.next_below(range.len()) } else { tried })
                as u32;
            let cost = self.compute_cost(variable, position);
            ties = if cost < best.0 { 1 } else { ties + usize::from(cost == best.0) };
            if cost <= best.0 && self.random.next_below(ties) == 0 {
                best = (cost, position);
            }
        }
        best.1
    }

    /// Moves `variable`, which is unassigned and had `previous_cost` conflicts.
    fn change_position(&mut self, variable: usize, previous_cost: usize) {
        let is_random_walk = self.random.next_below(RANDOM_WALK_PERIOD) == 0;
        self.positions[variable] = if is_random_walk {
            self.random.next_below(self.domain_size(variable)) as u32
        } else {
            self.select_position(variable)
        };
        self.conflict_count += self.assign(variable) as isize - previous_cost as isize;
    }

    /// Swaps `variable`, which is unassigned and had `previous_cost` conflicts, with a random other, unless that is
    /// worse.
    fn swap_positions(&mut self, variable: usize, previous_cost: usize) {
        let other = self.random.next_below(self.len());
        let other = self.get_variable(other);
        if other == variable {
            self.assign(variable);
            return;
        }
        let previous_cost = previous_cost + self.unassign_counting(other);
        self.positions.swap(variable, other);
        let (variable_cost, other_cost) = (self.assign(variable), self.assign(other));
        if variable_cost + other_cost <= previous_cost {
            self.conflict_count += (variable_cost + other_cost) as isize - previous_cost as isize;
            self.conflict_candidates.extend((other_cost > 0).then_some(other as u32));
        } else {
            [variable, other].into_iter().for_each(|moved| self.unassign(moved));
            self.positions.swap(variable, other);
            [variable, other].into_iter().for_each(|moved| _ = self.assign(moved));
        }
    }
}
