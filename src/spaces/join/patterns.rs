//! The patterns of solutions, their order, and their weights under symmetry.
//!
//! The *pattern* of a solution is four sets, one on each axis: the free lines of that axis whose square is black. A set
//! is named by its *rank* on its axis. Job files hold ranks, so their order must never change; `docs/cluster.md`
//! defines it.
//!
//! A symmetry maps a pattern to a pattern. The *score* of a set is the least first set, by size and then by value, that
//! a symmetry can turn it into. Only patterns whose first set is the least of all their images are counted, so each of
//! the other sets must have at least the score of the first. Sets of one size are ranked by score, which makes those a
//! suffix of the ranks, and the ties a prefix of that suffix.

use std::ops::Range;

use super::{Parts, Symmetry};
use crate::bits::ones;

/// The sets of one axis, as bit masks over its free lines.
pub(super) struct Axis {
    /// The set of each rank.
    pub sets: Vec<u16>,
    /// The rank of each set, or `u32::MAX` for a set that a symmetric one stands for.
    pub ranks: Vec<u32>,
    /// For each rank, the number of sets that it stands for.
    pub multiplicities: Vec<u8>,
}

/// The ranks on one axis that go with a first set.
#[derive(Clone, Copy)]
pub(super) struct Suffix {
    pub start: usize,
    /// The end of the ranks whose score equals that of the first set.
    pub tie_end: usize,
    pub end: usize,
}

impl Suffix {
    /// Those of `ranks` that are in the suffix.
    pub fn intersect(&self, ranks: &Range<usize>) -> Range<usize> {
        let start = self.start.clamp(ranks.start, ranks.end);
        start..self.end.clamp(start, ranks.end)
    }
}

/// What follows from the set on axis 0.
pub(super) struct FirstSet {
    /// The number of black squares in the first rows, and in the second rows.
    pub sizes: [usize; 2],
    /// For each axis, the ranks of the sets of the right size. On axes 1 to 3, they have at least this set's score.
    pub suffixes: [Suffix; 4],
    /// The number of images of a pattern, divided by the number of those that have the same first set.
    base_weight: u32,
}

impl FirstSet {
    /// The weights of the patterns that have the rank `second_rank` on axis 1, by the number of their column sets
    /// that tie with the first set. Images with fewer ties in the rows than in the columns are left to their
    /// transposes.
    pub fn get_weights(&self, second_rank: usize) -> [u32; 3] {
        let weight = self.base_weight;
        if second_rank < self.suffixes[1].tie_end {
            [weight / 2, weight / 2, weight / 4]
        } else {
            [weight, weight / 2, 0]
        }
    }
}

pub(super) struct Patterns {
    pub axes: [Axis; 4],
    /// One for each rank on axis 0.
    pub first_sets: Vec<FirstSet>,
}

/// How a symmetry maps the sets of one axis.
struct SetMap {
    target_axis: usize,
    line_count: u32,
    is_reversed: bool,
    swaps_colors: bool,
}

impl SetMap {
    fn new(parts: &Parts, symmetry: Symmetry, axis: usize) -> Self {
        let map_axis = |axis| parts.map_axis(symmetry, axis).expect("`Parts` has checked its symmetries");
        let ((target_axis, is_reversed), line_count) = (map_axis(axis), parts.get_free_lines(axis).count_ones());
        Self { target_axis, line_count, is_reversed, swaps_colors: (map_axis(0).0 + map_axis(2).0) % 2 == 1 }
    }

    fn apply(&self, set: u16) -> u16 {
        let set = if self.swaps_colors { !set } else { set };
        let unused_bit_count = u16::BITS - self.line_count;
        let aligned = if self.is_reversed { set.reverse_bits() } else { set.unbounded_shl(unused_bit_count) };
        aligned.unbounded_shr(unused_bit_count)
    }
}

/// Orders sets by size, and then by value.
fn compute_order_key(set: u16) -> u32 {
    set.count_ones() << u16::BITS | u32::from(set)
}

impl Patterns {
    pub fn new(parts: &Parts) -> Self {
        let maps: Vec<[SetMap; 4]> =
            parts.symmetries.iter().map(|s| std::array::from_fn(|axis| SetMap::new(parts, s, axis))).collect();
        let line_counts: [usize; 4] = std::array::from_fn(|axis| ones(parts.get_free_lines(axis)).count());
        // The white squares of the first rows fill the second columns that the black squares leave.
        let get_second_size = |size: usize| {
            let second_size = (size + line_counts[3]).checked_sub(line_counts[0])?;
            (size <= line_counts[2] && second_size <= line_counts[1]).then_some(second_size)
        };
        // A symmetry that leaves the row sets alone, such as the mirror of an odd board, is broken on axis 2.
        let keeps_rows = |maps: &&[SetMap; 4]| {
            (0..4).all(|axis| maps[axis].target_axis == axis) && !maps[0].is_reversed && maps[2].is_reversed
        };
        let mirror = maps.iter().find(keeps_rows).map(|maps| &maps[2]);

        let sorted_sets: [Vec<(u32, u32, u16, u8)>; 4] = std::array::from_fn(|axis| {
            let describe_set = |set: u16| {
                let to_first_axis = maps.iter().map(|maps| &maps[axis]).filter(|map| map.target_axis == 0);
                let score = to_first_axis.map(|map| compute_order_key(map.apply(set))).min().unwrap_or(u32::MAX);
                let mirrored = mirror.filter(|_| axis == 2).map_or(set, |map| map.apply(set));
                let is_least = || score == compute_order_key(set) && get_second_size(ones(set).count()).is_some();
                let multiplicity = 1 + u8::from(mirrored != set);
                (set <= mirrored && (axis > 0 || is_least())).then_some((set.count_ones(), score, set, multiplicity))
            };
            let mut sets: Vec<_> = (0..1_u32 << line_counts[axis]).filter_map(|set| describe_set(set as u16)).collect();
            sets.sort_unstable();
            sets
        });

        let describe_first_set = |&(size, score, set, _): &(u32, u32, u16, u8)| {
            let sizes = [size as usize, get_second_size(size as usize).unwrap_or(0)];
            let suffixes = std::array::from_fn(|axis| {
                let size = sizes[axis % 2] as u32;
                let find = |key| sorted_sets[axis].partition_point(|entry| (entry.0, entry.1) < key);
                let start = find((size, if axis == 0 { 0 } else { score }));
                Suffix { start, tie_end: find((size, score + 1)), end: find((size + 1, 0)) }
            });
            let stabilizer = maps.iter().filter(|maps| maps[0].target_axis == 0 && maps[0].apply(set) == set);
            FirstSet { sizes, suffixes, base_weight: (maps.len() / stabilizer.count()) as u32 }
        };
        let first_sets = sorted_sets[0].iter().map(describe_first_set).collect();
        let axes = std::array::from_fn(|axis| {
            let (sets, multiplicities): (Vec<_>, _) = sorted_sets[axis].iter().map(|entry| (entry.2, entry.3)).unzip();
            let mut ranks = vec![u32::MAX; 1 << line_counts[axis]];
            (0..).zip(&sets).for_each(|(rank, &set)| ranks[usize::from(set)] = rank);
            Axis { sets, ranks, multiplicities }
        });
        Self { axes, first_sets }
    }
}
