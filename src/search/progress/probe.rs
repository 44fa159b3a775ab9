//! Knuth's random probes: follow one path down, and let each node stand for all its siblings.

use std::sync::Arc;

use crate::problem::{Budget, Choice, Cube, Cursor, Node};
use crate::random::Random;
use crate::search::limits::control::Control;

/// A node's first branches are all enumerated, up to this many. Its other positions are sampled.
const MAX_ENUMERATED_BRANCHES: usize = 1 << 9;

/// The sample is one window of positions from each of this many strata.
const STRATUM_COUNT: usize = 64;
const WINDOW_LENGTH: usize = 8;

/// A domain of unknown length is taken to end by this position, since seeking in it takes linear time.
const MAX_UNKNOWN_LENGTH: usize = 1 << 26;

/// A branch that is no dead end.
struct LiveBranch {
    /// What to offer the cursor so that it takes this branch.
    offered: Choice,
    /// How many branches of the node it stands for.
    multiplicity: f64,
    /// Its multiplicity times the cursor's weight for it.
    mass: f64,
}

/// One probe's unbiased estimate of a whole tree.
#[derive(Clone, Copy, Default)]
pub(crate) struct ProbeEstimate {
    /// Nodes plus bulk effort.
    pub effort: f64,
    /// It leaves out a subtree whose effort the cursor predicts, which only the cursor of a count does.
    pub solutions: f64,
}

pub(crate) struct Prober<C> {
    pub cursor: C,
    pub random: Random,
    pub control: Arc<Control>,
    /// The budget for counting a subtree in bulk, or 0 to follow every path to its end.
    pub budget: u64,
    /// The effort of the probes themselves.
    pub spent: u64,
    branches: Vec<LiveBranch>,
}

impl<C: Cursor> Prober<C> {
    pub fn new(cursor: C, random: Random, control: Arc<Control>, budget: u64) -> Self {
        Self { cursor, random, control, budget, spent: 0, branches: Vec::new() }
    }

    /// The cursor's own prediction of the effort of `cube`, if it has one.
    pub fn predict_effort(&mut self, cube: &Cube) -> Option<f64> {
        self.cursor.start(cube);
        self.cursor.predict_effort()
    }

    /// `None` if the search was halted.
    pub fn probe(&mut self, cube: &Cube) -> Option<ProbeEstimate> {
        self.cursor.start(cube);
        let (mut estimate, mut weight) = (ProbeEstimate::default(), 1.0);
        loop {
            if self.control.is_halted() {
                return None;
            } else if let Some(effort) = self.cursor.predict_effort() {
                return Some(ProbeEstimate { effort: estimate.effort + weight * effort, ..estimate });
            } else if let Some((count, effort)) = self.count_in_bulk() {
                return Some(ProbeEstimate { effort: estimate.effort + weight * effort, solutions: weight * count });
            }
            let choice = match self.cursor.pick() {
                _ if self.control.is_halted() => return None,
                Node::Branch(choice) => choice,
                leaf => {
                    return Some(ProbeEstimate {
                        solutions: if leaf == Node::Solution { weight } else { 0.0 },
                        ..estimate
                    });
                }
            };
            estimate.effort += weight * self.collect_branches(choice);
            let total_mass: f64 = self.branches.iter().map(|branch| branch.mass).sum();
            let mut draw = self.random.next_f64() * total_mass;
            let is_drawn = |branch: &&LiveBranch| {
                draw -= branch.mass;
                draw < 0.0
            };
            match self.branches.iter().find(is_drawn).or(self.branches.last()) {
                _ if self.control.is_halted() => return None,
                Some(branch) if self.cursor.take(&branch.offered).is_some() => {
                    weight *= branch.multiplicity * total_mass / branch.mass;
                }
                _ => return (!self.control.is_halted()).then_some(estimate),
            }
        }
    }

    /// Fills `branches`, and returns an unbiased estimate of the number of branches of `choice`. Dead ends are counted
    /// here and never followed, which saves probes and reduces variance.
    fn collect_branches(&mut self, mut choice: Choice) -> f64 {
        self.branches.clear();
        self.spent += 1;
        let mut branch_count = self.enumerate_branches(&mut choice, 1.0);
        let (start, end) = (choice.positions.start, self.find_end(&choice));
        let stratum_length = (start..end).len().div_ceil(STRATUM_COUNT).max(1);
        for stratum_start in (start..end).step_by(stratum_length) {
            let stratum_end = end.min(stratum_start.saturating_add(stratum_length));
            let window_count = (stratum_end - stratum_start).div_ceil(WINDOW_LENGTH);
            let window_start = stratum_start + WINDOW_LENGTH * self.random.next_below(window_count);
            choice.positions = window_start..stratum_end.min(window_start.saturating_add(WINDOW_LENGTH));
            branch_count += self.enumerate_branches(&mut choice, window_count as f64);
        }
        branch_count
    }

    /// Enumerates the first branches of `choice` and removes them from it. Returns their number times `multiplicity`.
    fn enumerate_branches(&mut self, choice: &mut Choice, multiplicity: f64) -> f64 {
        let mut branch_count = 0;
        while branch_count < MAX_ENUMERATED_BRANCHES && !choice.positions.is_empty() {
            let Some(taken) = self.cursor.take(choice) else {
                choice.positions = 0..0;
                break;
            };
            let mass = multiplicity * self.cursor.get_branch_weight();
            if self.cursor.pick() != Node::DeadEnd {
                self.branches.push(LiveBranch { offered: choice.clone(), multiplicity, mass });
            }
            self.cursor.undo();
            choice.remove(&taken);
            branch_count += 1;
        }
        self.spent += branch_count as u64;
        self.control.record(if self.budget == 0 { branch_count as u64 } else { 0 }, 0);
        multiplicity * branch_count as f64
    }

    /// A position from which `choice` has no branch. A domain of unknown length is searched by doubling.
    fn find_end(&mut self, Choice { variable, positions }: &Choice) -> usize {
        if positions.end != usize::MAX {
            return positions.end;
        }
        let mut end = positions.start.max(1);
        while end < MAX_UNKNOWN_LENGTH
            && self.cursor.take(&Choice { variable: *variable, positions: end..usize::MAX }).is_some()
        {
            self.cursor.undo();
            end *= 2;
        }
        end
    }

    fn count_in_bulk(&mut self) -> Option<(f64, f64)> {
        let is_interrupted = || self.control.is_halted();
        let mut budget = Budget::new(Some(self.budget).filter(|&budget| budget > 0)?, &is_interrupted);
        let count = self.cursor.count(&mut budget);
        self.spent += budget.effort;
        Some((count.filter(|_| !self.control.is_halted())? as f64, budget.effort as f64))
    }
}
