//! The tables of the first rows: placements that are bit-sliced.

use super::blocks::{Blocks, LANE_BITS};
use super::clusters::cluster;
use super::layout::{Layout, fits_matrix};
use super::placements::{Keys, Part, Placement, sort_by_key};
use super::plan::{Color, Plan, Region};
use crate::bits::ones;
use crate::problem::Interrupt;

/// The tables of one set on axis 0.
///
/// The matrix has a row for each probe key of the small colour, which is also a support key of the large colour. It
/// has a column for each support key of the small colour, which is also a probe key of the large colour.
pub(super) struct SupportTables {
    pub small: SmallSupports,
    pub large: LargeSupports,
    /// The probe keys before these are left out by symmetry.
    pub first_small_key: usize,
    pub first_large_key: usize,
    /// For each row and each column: twice its multiplicity, plus 1 if it ties with the set on axis 0.
    pub row_codes: Vec<u32>,
    pub column_codes: Vec<u32>,
    /// The column of each probe key of the large colour.
    pub columns: Vec<u32>,
}

/// A lane is a column of the matrix, and a *group* is as many columns as a block has lanes.
pub(super) struct SmallSupports {
    pub blocks: Blocks,
    /// The first block of each group, and then the number of blocks.
    pub group_offsets: Vec<u32>,
}

pub(super) struct LargeSupports {
    pub blocks: Blocks,
    /// Only for a sparse join: for each block, the claims that all its supports have.
    pub common_claims: Option<Vec<u64>>,
    /// For each lane of a dense join, or each bit of a sparse one: the index in the matrix at which its row starts.
    pub row_offsets: Vec<u32>,
}

impl SupportTables {
    /// `None` if a table is too large or the search is interrupted.
    pub fn build(plan: &Plan, region: &Region, rank: usize, layout: Layout, interrupt: &Interrupt) -> Option<Self> {
        let (set, suffixes) = (plan.patterns.axes[0].sets[rank], &plan.patterns.first_sets[rank].suffixes);
        let small_color = plan.get_size_class(region).small_color;
        let (small_parts, large_parts) = (&plan.colors[small_color], &plan.colors[1 - small_color]);
        let (column_axis, row_axis) = (2 + small_color, 3 - small_color);
        let [column_keys, row_keys] = [column_axis, row_axis]
            .map(|axis| Keys { axis: &plan.patterns.axes[axis], ranks: suffixes[axis].intersect(&region.0[axis]) });
        let get_code = |axis: usize, rank: usize| {
            2 * u32::from(plan.patterns.axes[axis].multiplicities[rank]) + u32::from(rank < suffixes[axis].tie_end)
        };
        let list_supports = |part: &Part, keys| {
            part.list_placements(&Vec::from_iter(ones(part.get_rows(set))), keys, plan.get_table_limit(interrupt))
        };

        let supports = list_supports(&small_parts.supports, &column_keys)?;
        let (small, keys) = SmallSupports::new(small_parts, &supports, column_keys.ranks.len(), layout)?;
        let first_large_key = column_keys.ranks.start - region.0[column_axis].start;
        let mut columns = vec![0; first_large_key + keys.len()];
        let mut column_codes = vec![0; keys.len().next_multiple_of(layout.lane_count)];
        for (column, &key) in keys.iter().enumerate() {
            columns[first_large_key + key] = column as u32;
            column_codes[column] = get_code(column_axis, column_keys.ranks.start + key);
        }

        let supports = list_supports(&large_parts.supports, &row_keys)?;
        let mut large = if layout.is_sparse(plan, region) {
            LargeSupports::new_sparse(large_parts, &supports, layout)
        } else {
            LargeSupports::new_dense(large_parts, &supports, row_keys.ranks.len(), layout)
        };
        large.row_offsets.iter_mut().for_each(|row| *row *= column_codes.len() as u32);
        let first_small_key = row_keys.ranks.start - region.0[row_axis].start;
        let row_codes = row_keys.ranks.map(|rank| get_code(row_axis, rank)).collect();
        Some(Self { small, large, first_small_key, first_large_key, row_codes, column_codes, columns })
    }

    /// Whether every task of these tables counts 0.
    pub fn is_empty(&self) -> bool {
        self.small.blocks.words.is_empty() || self.large.blocks.words.is_empty()
    }

    pub fn count_bytes(&self) -> usize {
        let Self { small, large, row_codes, column_codes, columns, .. } = self;
        let lists = [&small.blocks.words, &large.blocks.words, &large.row_offsets, row_codes, column_codes, columns];
        size_of::<Self>() + lists.iter().map(|words| size_of_val(&words[..])).sum::<usize>()
    }
}

impl SmallSupports {
    /// Also returns the key of each column. `None` if a key has too many supports.
    fn new(color: &Color, supports: &[Placement], key_count: usize, layout: Layout) -> Option<(Self, Vec<usize>)> {
        let (supports, key_offsets) = sort_by_key(supports, key_count);
        fits_matrix(&key_offsets).then_some(())?;
        let get_supports = |key: usize| &supports[key_offsets[key] as usize..key_offsets[key + 1] as usize];
        // Keys with about as many supports form a group, which leaves few bits unused.
        let mut keys: Vec<usize> = (0..key_count).collect();
        keys.sort_by_key(|&key| std::cmp::Reverse(get_supports(key).len()));
        let count_blocks = |group: &[usize]| get_supports(group[0]).len().div_ceil(LANE_BITS);
        let mut blocks = Blocks::new(&color.probes, keys.chunks(layout.lane_count).map(count_blocks).sum(), layout);
        let mut group_offsets = vec![0];
        for group in keys.chunks(layout.lane_count) {
            for block in 0..count_blocks(group) {
                let get_lane = |&key: &usize| get_supports(key).chunks(LANE_BITS).nth(block).unwrap_or_default();
                blocks.push(&color.probes, layout, &Vec::from_iter(group.iter().map(get_lane)));
            }
            group_offsets.push(group_offsets[group_offsets.len() - 1] + count_blocks(group) as u32);
        }
        Some((Self { blocks, group_offsets }, keys))
    }
}

/// Both constructors leave the keys in `row_offsets`, since they do not know the width of the matrix.
impl LargeSupports {
    fn new_dense(color: &Color, supports: &[Placement], key_count: usize, layout: Layout) -> Self {
        let supports = sort_by_key(supports, key_count).0;
        let lanes: Vec<_> = supports.chunk_by(|a, b| a.key == b.key).flat_map(|same| same.chunks(LANE_BITS)).collect();
        let mut row_offsets: Vec<u32> = lanes.iter().map(|lane| lane[0].key.into()).collect();
        row_offsets.resize(lanes.len().next_multiple_of(layout.lane_count), 0);
        Self { blocks: Blocks::from_lanes(&color.probes, layout, &lanes), common_claims: None, row_offsets }
    }

    fn new_sparse(color: &Color, supports: &[Placement], layout: Layout) -> Self {
        let block_size = LANE_BITS * layout.lane_count;
        let supports = cluster(supports, block_size, color.shared_claims);
        let find_common_claims =
            |block: &[Placement]| block.iter().fold(color.shared_claims, |common, support| common & support.claims);
        let mut row_offsets = vec![0; supports.len().next_multiple_of(block_size)];
        row_offsets.iter_mut().zip(&supports).for_each(|(offset, support)| *offset = support.key.into());
        Self {
            blocks: Blocks::from_lanes(&color.probes, layout, &Vec::from_iter(supports.chunks(LANE_BITS))),
            common_claims: Some(supports.chunks(block_size).map(find_common_claims).collect()),
            row_offsets,
        }
    }
}
