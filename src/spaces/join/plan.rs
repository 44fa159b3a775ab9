//! Divides the patterns of a problem into regions whose tables fit in memory.
//!
//! A *task* is one set on each of the two row axes, with ranges of keys on the two column axes. All tasks with the
//! same set on one axis share its tables. So regions are bisected along their longer row axis, which keeps the tables
//! of consecutive tasks few, for a cache of any size.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cost::{ColorModel, SizeClass};
use super::parts::{MAX_PART_SIZE, Parts};
use super::patterns::Patterns;
use super::placements::{Part, TableLimit};
use crate::bits::ones;
use crate::problem::{Cube, Interrupt};

/// The most entries of a task's matrix, apart from padding.
const MAX_MATRIX_SIZE: usize = 1 << 20;

/// Bounds the predicted placements of one table, and of one table on each thread. A placement takes about 100 bytes
/// while its table is built.
const MAX_TABLE_SIZE: usize = 1 << 19;
const MAX_TOTAL_TABLE_SIZE: usize = 1 << 22;

/// A table may be this many times as large as the bound on its prediction.
const TABLE_SIZE_TOLERANCE: usize = 2;

/// A range of ranks on each axis.
#[derive(Clone, Debug)]
pub(super) struct Region(pub [Range<usize>; 4]);

impl Region {
    pub const WHOLE: Self = Self([const { 0..usize::MAX }; 4]);

    pub fn from_cube(cube: &Cube) -> Self {
        Self(Cube::PATTERN_VARIABLES.map(|variable| cube.range(variable)))
    }

    /// The part of the region that has `ranks` on `axis`.
    pub fn with(&self, axis: usize, ranks: Range<usize>) -> Self {
        let mut region = self.clone();
        region.0[axis] = ranks;
        region
    }

    pub fn is_single_task(&self) -> bool {
        self.0[0].len() == 1 && self.0[1].len() == 1
    }

    fn get_key_counts(&self) -> [usize; 2] {
        [self.0[2].len(), self.0[3].len()]
    }

    /// Cuts the longer of two axes in the middle, unless both have one rank.
    fn bisect(&self, axes: [usize; 2]) -> Option<Cut> {
        let axis = axes[usize::from(self.0[axes[1]].len() > self.0[axes[0]].len())];
        let Range { start, end } = self.0[axis];
        (end - start > 1).then(|| Cut { axis, rank: start.midpoint(end), is_upper_first: false })
    }
}

/// Divides a region into the ranks on `axis` below `rank`, and the others.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub axis: usize,
    pub rank: usize,
    pub is_upper_first: bool,
}

impl Cut {
    /// The first branch among `ranks`: a prefix or a suffix of them, or all.
    pub fn select_branch(self, Range { start, end }: Range<usize>) -> Range<usize> {
        match start < self.rank && self.rank < end {
            true if self.is_upper_first => self.rank..end,
            true => start..self.rank,
            false => start..end,
        }
    }
}

/// Identifies the tables of one set of rows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TableId {
    plan_id: u64,
    pub rank: usize,
    keys: [Range<usize>; 2],
}

/// The two parts of one colour.
pub(super) struct Color {
    pub supports: Part,
    pub probes: Part,
    /// The claims that both parts have.
    pub shared_claims: u64,
}

pub(super) struct Plan {
    id: u64,
    pub parts: Parts,
    pub patterns: Arc<Patterns>,
    /// Black, and then white.
    pub colors: [Color; 2],
    /// By the size of the set on axis 0.
    size_classes: [SizeClass; MAX_PART_SIZE + 1],
    max_table_size: usize,
}

fn build_colors(parts: &Parts) -> [Color; 2] {
    [0, 1].map(|color| {
        let (supports, probes) = (Part::new(parts, 0, 2 + color), Part::new(parts, 1, 3 - color));
        let unite_claims = |part: &Part| part.claims.iter().fold(0, |union, claims| union | claims);
        Color { shared_claims: unite_claims(&supports) & unite_claims(&probes), supports, probes }
    })
}

fn create_plan_id() -> u64 {
    static NEXT_ID: AtomicU64 = AtomicU64::new(0);
    NEXT_ID.fetch_add(1, Relaxed)
}

impl Plan {
    pub fn new(parts: Parts, thread_count: usize) -> Self {
        let (patterns, colors) = (Arc::new(Patterns::new(&parts)), build_colors(&parts));
        let (models, mut size_classes) = (colors.each_ref().map(ColorModel::new), [SizeClass::default(); _]);
        for same_size in patterns.first_sets.chunk_by(|a, b| a.sizes == b.sizes) {
            let black_sizes = same_size[0].sizes;
            let white_sizes = [0, 1].map(|axis| ones(parts.get_free_lines(axis)).count() - black_sizes[axis]);
            let key_counts = [2, 3].map(|axis| same_size[0].suffixes[axis].end - same_size[0].suffixes[axis].start);
            size_classes[black_sizes[0]] = SizeClass::new(&models, [black_sizes, white_sizes], key_counts);
        }
        let max_table_size = MAX_TABLE_SIZE.min(MAX_TOTAL_TABLE_SIZE / thread_count);
        Self { id: create_plan_id(), parts, patterns, colors, size_classes, max_table_size }
    }

    /// The plan for the squares in `cube`. Its patterns, their weights and its predictions stay the same.
    pub fn restrict(&self, cube: &Cube) -> Self {
        let mut parts = self.parts.clone();
        parts.restrict(cube);
        Self { id: create_plan_id(), colors: build_colors(&parts), parts, patterns: self.patterns.clone(), ..*self }
    }

    /// The same work without the ranks at either end that have none, or `None` if no rank has any. The other methods
    /// take only regions that this returns.
    pub fn trim(&self, Region(mut ranks): Region) -> Option<Region> {
        ranks.iter_mut().zip(&self.patterns.axes).for_each(|(ranks, axis)| ranks.end = ranks.end.min(axis.sets.len()));
        if self.parts.has_empty_row() || ranks.iter().any(Range::is_empty) {
            return None;
        }
        let first_sets = &self.patterns.first_sets;
        let has_work = |&rank: &usize| (1..4).all(|i| !first_sets[rank].suffixes[i].intersect(&ranks[i]).is_empty());
        let (first, last) = (ranks[0].clone().find(has_work)?, ranks[0].clone().rfind(has_work)?);
        ranks[0] = first..last + 1;
        let suffixes = &first_sets[first].suffixes;
        if last < suffixes[0].end {
            ranks[1] = suffixes[1].intersect(&ranks[1]);
            // The keys are trimmed to their size alone, so that tasks with other first sets share the probes.
            let least_suffixes = &first_sets[suffixes[0].start].suffixes;
            (2..4).for_each(|axis| ranks[axis] = least_suffixes[axis].intersect(&ranks[axis]));
        }
        Some(Region(ranks))
    }

    /// The size class of the region's first task.
    pub fn get_size_class(&self, region: &Region) -> &SizeClass {
        &self.size_classes[self.patterns.first_sets[region.0[0].start].sizes[0]]
    }

    /// A cut that the region needs before its tasks can run: between two sizes, or to make its tables smaller.
    pub fn find_required_cut(&self, region: &Region) -> Option<Cut> {
        let size_end = self.patterns.first_sets[region.0[0].start].suffixes[0].end;
        if size_end < region.0[0].end {
            // Most solutions have about as many black squares as white ones. With those first, a count that has a limit
            // reaches it early.
            let balanced_size = ones(self.parts.get_free_lines(0)).count() / 2;
            let balanced_start = self.patterns.first_sets.partition_point(|set| set.sizes[0] < balanced_size);
            let is_upper_first = (size_end..region.0[0].end).contains(&balanced_start);
            return Some(Cut { axis: 0, rank: if is_upper_first { balanced_start } else { size_end }, is_upper_first });
        }
        let key_counts = region.get_key_counts();
        let range_counts = self.count_key_ranges(self.get_size_class(region), key_counts);
        let table_cut = (0..2).filter(|&index| range_counts[index] > 1).find_map(|index| region.bisect([2 + index; 2]));
        table_cut.or_else(|| region.bisect([2, 3]).filter(|_| key_counts[0] * key_counts[1] > MAX_MATRIX_SIZE))
    }

    /// Into how many pieces bisection cuts the keys of each column axis, before their tables are small enough.
    fn count_key_ranges(&self, size_class: &SizeClass, key_counts: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|index| {
            let table_size = key_counts[index] as f64 * size_class.key_sizes[index];
            ((table_size / self.max_table_size as f64).ceil().min(1e9) as usize)
                .next_power_of_two()
                .min(key_counts[index])
        })
    }

    /// How to divide the region, or `None` if it is a single pattern.
    pub fn select_cut(&self, region: &Region) -> Option<Cut> {
        self.find_required_cut(region).or_else(|| region.bisect([0, 1])).or_else(|| region.bisect([2, 3]))
    }

    /// The lines on `axis` that have a black square in the region's first pattern.
    pub fn get_black_lines(&self, region: &Region, axis: usize) -> u32 {
        let (set, lines) = (self.patterns.axes[axis].sets[region.0[axis].start], ones(self.parts.get_free_lines(axis)));
        lines.enumerate().map(|(index, line)| u32::from(set >> index & 1) << line).sum()
    }

    /// For a single pattern: a row of the part that has the most rows with several allowed squares.
    pub fn select_row(&self, region: &Region) -> Option<usize> {
        // Supports come last, and so win a tie: without any, a task needs no probes.
        let part_rows = [1, 0].into_iter().flat_map(|axis| {
            let black_rows = self.get_black_lines(region, axis);
            [black_rows, self.parts.get_free_lines(axis) & !black_rows]
        });
        let list_undecided = |rows: u32| ones(rows).filter(|&row| self.parts.allowed[row].count_ones() > 1);
        part_rows.map(list_undecided).max_by_key(|rows| rows.clone().count())?.next()
    }

    /// When to give up listing the placements of a table.
    pub fn get_table_limit<'a>(&self, interrupt: &'a Interrupt) -> TableLimit<'a> {
        TableLimit { max_placement_count: TABLE_SIZE_TOLERANCE * self.max_table_size, interrupt }
    }

    pub fn get_table_id(&self, region: &Region, rank: usize) -> TableId {
        TableId { plan_id: self.id, rank, keys: [region.0[2].clone(), region.0[3].clone()] }
    }

    /// The tasks of a region: each rank on axis 0, with its ranks on axis 1 and its numbers of keys.
    pub fn list_tasks(&self, region: &Region) -> impl Iterator<Item = (usize, Range<usize>, [usize; 2])> + Clone {
        let describe = |rank: usize| {
            let get_ranks = |axis: usize| self.patterns.first_sets[rank].suffixes[axis].intersect(&region.0[axis]);
            (rank, get_ranks(1), [get_ranks(2).len(), get_ranks(3).len()])
        };
        region.0[0].clone().map(describe).filter(|(_, ranks, key_counts)| !ranks.is_empty() && !key_counts.contains(&0))
    }

    pub fn count_patterns(&self, region: &Region) -> u64 {
        self.list_tasks(region).map(|(_, ranks, [a, b])| ranks.len() as u64 * a as u64 * b as u64).sum()
    }

    /// The effort of the region's tasks, with their share of the tables that all tasks of their size need.
    pub fn predict_effort(&self, region: &Region) -> f64 {
        let predict = |(rank, second_ranks, key_counts): (usize, Range<usize>, [usize; 2])| {
            let first_set = &self.patterns.first_sets[rank];
            let size_class = &self.size_classes[first_set.sizes[0]];
            let table_share: f64 = first_set.suffixes[..2].iter().map(|s| 1.0 / (s.end - s.start) as f64).sum();
            let range_counts = self.count_key_ranges(size_class, key_counts);
            let key_counts = [0, 1].map(|index| key_counts[index].div_ceil(range_counts[index]));
            let table_effort = table_share * size_class.predict_table_effort(key_counts);
            (second_ranks.len() * range_counts[0] * range_counts[1]) as f64
                * (size_class.predict_task_effort(key_counts) + table_effort)
        };
        self.list_tasks(region).map(predict).sum()
    }

    /// The effort of one task that builds its tables for itself.
    #[cfg(feature = "gpu")]
    pub fn predict_isolated_effort(&self, task: &Region) -> f64 {
        self.predict_effort(task) + 2.0 * self.get_size_class(task).predict_table_effort(task.get_key_counts())
    }

    /// An upper estimate of the placements in the tables of a region that needs no cut.
    #[cfg(feature = "gpu")]
    pub fn predict_placement_count(&self, region: &Region) -> f64 {
        let (key_counts, key_sizes) = (region.get_key_counts(), self.get_size_class(region).key_sizes);
        let table_size: f64 = (0..2).map(|index| key_counts[index] as f64 * key_sizes[index].max(32.0)).sum();
        (region.0[0].len() + region.0[1].len()) as f64 * table_size
    }
}
