//! `Lanes` on random packing problems that have nothing to do with queens.

use backtrail::spaces::Word;
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::{Assignment, Problem, Solver, Space};
use proptest::prelude::*;

use crate::support::{assert_solves, brute_force, create_problem, create_seeded_config};

/// Each variable slides a shape along two tracks of 32 slots. Shapes must not overlap.
#[derive(Clone, Debug)]
struct Packing {
    shapes: Vec<Shape>,
    reversed: bool,
}

/// At position `p` it takes the slot `p + offset` of each track, unless that is past the end.
#[derive(Clone, Copy, Debug)]
struct Shape {
    offsets: [u32; 2],
    positions: usize,
}

impl Step<2> for Shape {
    #[inline(always)]
    fn candidates<W: Word>(self, [a, b]: [W; 2]) -> W {
        !(a >> self.offsets[0] | b >> self.offsets[1])
    }

    #[inline(always)]
    fn place<W: Word>(self, [a, b]: [W; 2], position: W) -> [W; 2] {
        [a | position << self.offsets[0], b | position << self.offsets[1]]
    }
}

impl Packing {
    fn create_plan(&self) -> Plan<Shape, 2> {
        let mut steps: Vec<_> = self.shapes.iter().copied().enumerate().collect();
        if self.reversed {
            steps.reverse();
        }
        Plan::new([0; 2], steps)
    }
}

impl Problem for Packing {
    type Value = usize;

    fn variables(&self) -> usize {
        self.shapes.len()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = usize> {
        0..self.shapes[variable].positions
    }

    fn consistent(&self, placed: &Assignment<usize>, variable: usize, &position: &usize) -> bool {
        let slot = |v: usize, p: usize, track: usize| p + self.shapes[v].offsets[track] as usize;
        let conflicts = |v, p, track| slot(v, p, track) < 32 && slot(v, p, track) == slot(variable, position, track);
        placed.iter().all(|(v, &p)| !conflicts(v, p, 0) && !conflicts(v, p, 1))
    }

    fn space(&self) -> impl Space<Value = usize> {
        Lanes::new(self, |_| self.create_plan())
    }
}

fn generate_packing(
    variables: std::ops::Range<usize>,
    positions: impl Strategy<Value = usize>,
    spread: u32,
) -> impl Strategy<Value = Packing> {
    let shape = ([0..spread, 0..spread], positions).prop_map(|(offsets, positions)| Shape { offsets, positions });
    (prop::collection::vec(shape, variables), any::<bool>()).prop_map(|(shapes, reversed)| Packing { shapes, reversed })
}

proptest! {
    #![proptest_config(create_seeded_config(40))]

    #[test]
    fn narrow_domains_match_brute_force(problem in generate_packing(0..8, 0..8_usize, 4)) {
        assert_solves(&problem);
    }

    #[test]
    fn wide_domains_match_brute_force(problem in generate_packing(1..4, 17..=32_usize, 32)) {
        assert_solves(&problem);
    }
}

/// Non-decreasing sequences from the top few of 32 values: paths of many words, most of them alike.
struct NonDecreasing(usize);

#[derive(Clone, Copy)]
struct NonDecreasingStep;

impl Step<1> for NonDecreasingStep {
    #[inline(always)]
    fn candidates<W: Word>(self, [previous]: [W; 1]) -> W {
        previous.constant(0).wrapping_sub(previous)
    }

    #[inline(always)]
    fn place<W: Word>(self, _: [W; 1], choice: W) -> [W; 1] {
        [choice]
    }
}

impl Problem for NonDecreasing {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0
    }

    fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> {
        0..32
    }

    fn consistent(&self, earlier: &Assignment<usize>, _: usize, &value: &usize) -> bool {
        value >= earlier.iter().next_back().map_or(30, |(_, &previous)| previous)
    }

    fn space(&self) -> impl Space<Value = usize> {
        Lanes::new(self, |_| Plan::new([1 << 30], (0..self.0).map(|variable| (variable, NonDecreasingStep))))
    }
}

#[test]
fn long_paths_are_listed_in_order() {
    for length in [6, 7, 12, 13, 19, 40, 300] {
        assert_eq!(assert_solves(&NonDecreasing(length)), brute_force(&NonDecreasing(length)));
    }
}

#[test]
fn a_deep_problem_needs_no_frontier_for_each_depth() {
    assert_eq!(Solver::new(NonDecreasing(100_000)).first().unwrap().unwrap()[99_999], 30);
}

#[test]
#[should_panic(expected = "at most 32 values")]
fn a_domain_of_33_values_is_rejected() {
    let _ = Lanes::new(&create_problem(1, 33, |_, _, _| true), |_| Plan::new([1], [(0, NonDecreasingStep)]));
}
