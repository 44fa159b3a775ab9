//! The tree over patterns.

use std::ops::Range;
use std::sync::Arc;

use super::counter::Counter;
use super::parts::Parts;
use super::plan::{Plan, Region};
use crate::bits::ones;
use crate::problem::{Budget, Choice, Cube};
use crate::spaces::lanes::mask;

/// A region with work in it. The tree cuts regions down to single patterns and then, if the tables of one pattern are
/// too large, branches on the squares of its rows.
pub(super) struct PatternNode {
    plan: Arc<Plan>,
    region: Region,
    /// The share of the region's effort that the restrictions on rows leave.
    effort_share: f64,
}

impl PatternNode {
    /// `None` for a dead end.
    pub fn new(plan: Arc<Plan>, cube: &Cube) -> Option<Self> {
        Self { plan, region: Region::from_cube(cube), effort_share: 1.0 }.restrict_rows(cube)
    }

    fn restrict_rows(mut self, cube: &Cube) -> Option<Self> {
        let mut rows = cube.iter().filter(|&(variable, _)| variable < self.plan.parts.size).peekable();
        if rows.peek().is_some() {
            let get_share = |(row, columns): (usize, Range<usize>)| {
                let allowed = self.plan.parts.allowed[row];
                f64::from((allowed & mask(columns)).count_ones()) / f64::from(allowed.count_ones())
            };
            self.effort_share *= rows.map(get_share).product::<f64>();
            self.plan = Arc::new(self.plan.restrict(cube));
        }
        Some(Self { region: self.plan.trim(self.region)?, ..self })
    }

    /// `None` if every row has one square, and then [`count`](Self::count) fails only if it is interrupted.
    pub fn select_choice(&self) -> Option<Choice> {
        Some(match self.plan.select_cut(&self.region) {
            Some(cut) => {
                Choice { variable: Cube::PATTERN_VARIABLES[cut.axis], positions: self.region.0[cut.axis].clone() }
            }
            None => Choice { variable: self.plan.select_row(&self.region)?, positions: 0..self.plan.parts.size },
        })
    }

    /// The positions of the first branch of `choice`, and its node unless that is a dead end.
    pub fn create_child(&self, choice: &Choice) -> (Range<usize>, Option<Self>) {
        let (start, plan) = (choice.positions.start, self.plan.clone());
        let Some(cut) = plan.select_cut(&self.region) else {
            let child = Self { plan, region: self.region.clone(), ..*self };
            return (start..start + 1, child.restrict_rows(&Cube::new().with(choice.variable, start..start + 1)));
        };
        let ranks = cut.select_branch(choice.positions.clone());
        let region = plan.trim(self.region.with(cut.axis, ranks.clone()));
        (ranks, region.map(|region| Self { plan, region, ..*self }))
    }

    pub fn is_single_task(&self) -> bool {
        self.region.is_single_task()
    }

    /// If the node is a single pattern, the parts with only the squares that fit it.
    pub fn restrict_to_pattern(&self) -> Option<Parts> {
        self.region.0.iter().all(|ranks| ranks.len() == 1).then_some(())?;
        let mut parts = self.plan.parts.clone();
        let black_lines = [0, 1, 2, 3].map(|axis| self.plan.get_black_lines(&self.region, axis));
        for axis in 0..2 {
            let white_columns = parts.get_free_lines(3 - axis) & !black_lines[3 - axis];
            for row in ones(parts.get_free_lines(axis)) {
                let is_black = black_lines[axis] >> row & 1 == 1;
                parts.allowed[row] &= if is_black { black_lines[2 + axis] } else { white_columns };
            }
        }
        Some(parts)
    }

    pub fn predict_effort(&self) -> f64 {
        self.effort_share * self.plan.predict_effort(&self.region)
    }

    /// The weighted count, if the node is small enough for one step.
    pub fn count(&self, counter: &mut Counter, budget: &mut Budget) -> Option<u128> {
        let count = counter.count_step(&self.plan, &self.region)?;
        budget.charge(self.plan.count_patterns(&self.region), self.predict_effort() as u64);
        Some(count)
    }
}
