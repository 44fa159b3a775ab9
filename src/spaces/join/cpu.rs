//! The inner loops in SIMD registers. `gpu/join.wgsl` has the same loops as shaders.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64, u32x16, u64x8};

use super::blocks::Blocks;
use super::cache::Cache;
use super::layout::Layout;
use super::plan::{Plan, Region};
use super::probes::{FRAGMENT_SCALE, ProbeTables, Probes, get_record_length};
use super::supports::SupportTables;
use crate::bits::ones;
use crate::problem::Interrupt;

const LANE_COUNT: usize = FRAGMENT_SCALE;

/// The rows of this many fragments take 32 KB, and most of them stay in the L1 cache.
const MAX_FRAGMENT_COUNT: usize = 512;

const LAYOUT: Layout = Layout { lane_count: LANE_COUNT, max_fragment_count: MAX_FRAGMENT_COUNT, has_dense_join: true };

/// The words of 64 bits in a row.
const WORD_COUNT: usize = LANE_COUNT / 2;

/// Rows with compatible pairs are collected until there are this many. One more word of probes may add as many.
const MATCH_BATCH_SIZE: usize = 64;
const MATCH_CAPACITY: usize = 2 * MATCH_BATCH_SIZE;

/// For each fragment, a row with the supports of one block that have no conflict with it. Any `u16` can start a row,
/// which saves a bounds check; the memory past the fragments is never touched.
type FragmentRows = [u32; (1 << u16::BITS) + LANE_COUNT];

/// The tables of the CPU back end.
pub(super) struct TableCaches {
    supports: Cache<SupportTables>,
    probes: Cache<ProbeTables>,
}

impl TableCaches {
    pub fn new(max_byte_count: usize) -> Self {
        Self {
            supports: Cache::new(max_byte_count / 2, SupportTables::count_bytes),
            probes: Cache::new(max_byte_count / 2, ProbeTables::count_bytes),
        }
    }
}

/// Runs tasks on the calling thread.
pub(super) struct CpuCounter {
    level: Level,
    caches: Arc<TableCaches>,
    interrupt: Interrupt,
    buffers: Option<Box<Buffers>>,
}

struct Buffers {
    /// One row longer than `FragmentRows`, so that those can be aligned to a cache line.
    fragment_words: Vec<u32>,
    matrix: Vec<u32>,
    matches: Matches,
}

fn align_rows(words: &mut [u32]) -> &mut FragmentRows {
    let start = words.as_ptr().align_offset(size_of::<[u32; LANE_COUNT]>()).min(LANE_COUNT);
    words[start..].first_chunk_mut().expect("the buffer has one extra row")
}

/// The latest probes of a large block.
///
/// No address of a store depends on a result, since a CPU that does not speculate on addresses would wait for each.
#[repr(C, align(64))]
struct Matches {
    /// For each probe: a bit for each partner, a bit for each word of those that is not zero, and its key.
    rows: [[u64; WORD_COUNT]; MATCH_CAPACITY],
    nonzero_words: [u8; MATCH_CAPACITY],
    keys: [u16; MATCH_CAPACITY],
}

impl CpuCounter {
    pub fn new(level: Level, caches: Arc<TableCaches>, interrupt: Interrupt) -> Self {
        Self { level, caches, interrupt, buffers: None }
    }

    /// The weighted count of a region that needs no cut. `None` if a table is too large or the search is interrupted.
    pub fn count(&mut self, plan: &Plan, region: &Region) -> Option<u128> {
        let buffers = self.buffers.get_or_insert_with(|| {
            let matches = Matches { rows: [[0; _]; _], keys: [0; _], nonzero_words: [0; _] };
            Box::new(Buffers {
                fragment_words: vec![0; size_of::<FragmentRows>() / 4 + LANE_COUNT],
                matrix: Vec::new(),
                matches,
            })
        });
        let mut count = 0;
        for (rank, second_ranks, _) in plan.list_tasks(region) {
            let build_supports = || SupportTables::build(plan, region, rank, LAYOUT, &self.interrupt);
            let supports = self.caches.supports.get_or_build(plan.get_table_id(region, rank), build_supports)?;
            for second_rank in second_ranks.filter(|_| !supports.is_empty()) {
                let build_probes = || ProbeTables::build(plan, region, second_rank, LAYOUT, &self.interrupt);
                let probes = self.caches.probes.get_or_build(plan.get_table_id(region, second_rank), build_probes)?;
                let weights = plan.patterns.first_sets[rank].get_weights(second_rank);
                dispatch!(self.level, simd => buffers.fill_matrix(simd, &supports, &probes.small, weights));
                let (supports, probes, interrupt) = (&*supports, &probes.large, &self.interrupt);
                count += match &supports.large.common_claims {
                    Some(claims) => {
                        dispatch!(self.level, simd => buffers.join_sparse(simd, supports, claims, probes, interrupt))
                    }
                    None => dispatch!(self.level, simd => buffers.join_dense(simd, supports, probes, interrupt)),
                }?;
            }
        }
        Some(count)
    }
}

/// Evaluates `$body` with `$arity` as a constant where it is small, so that the loops over fragments are unrolled.
macro_rules! with_constant_arity {
    ($value:expr, |$arity:ident| $body:expr) => {
        with_constant_arity!($value, |$arity| $body, 1 2 3 4 5)
    };
    ($value:expr, |$arity:ident| $body:expr, $($constant:literal)*) => {
        match $value {
            $($constant => {
                let $arity = $constant;
                $body
            })*
            $arity => $body,
        }
    };
}

impl Buffers {
    /// Sets each entry of the matrix to its weight times the compatible pairs of the small colour.
    #[inline(always)]
    fn fill_matrix<S: Simd>(&mut self, simd: S, supports: &SupportTables, probes: &Probes, weights: [u32; 3]) {
        let fragment_rows = align_rows(&mut self.fragment_words);
        let column_groups = supports.column_codes.as_chunks::<LANE_COUNT>().0;
        self.matrix.clear();
        self.matrix.resize(supports.row_codes.len() * supports.column_codes.len(), 0);
        let key_offsets = &probes.key_offsets[supports.first_small_key..];
        for (group, (codes, &[start, end])) in
            column_groups.iter().zip(supports.small.group_offsets.array_windows()).enumerate()
        {
            let get_weight = |code: u32, row_tie: usize| code / 2 * weights[row_tie + code as usize % 2];
            let column_weights = [0, 1].map(|row_tie| codes.map(|code| get_weight(code, row_tie)));
            for block in start as usize..end as usize {
                load_block(simd, &supports.small.blocks, block, probes, fragment_rows);
                let rows = self.matrix.as_chunks_mut::<LANE_COUNT>().0.chunks_exact_mut(column_groups.len());
                let keys = rows.zip(&supports.row_codes).zip(key_offsets.array_windows());
                with_constant_arity!(probes.arity, |arity| for ((row, &code), &[start, end]) in keys {
                    let pair_counts = count_pairs(simd, fragment_rows, &probes.records, start..end, arity);
                    let weights = u32x16::load_array_ref(simd, &column_weights[code as usize % 2]) * (code / 2);
                    (u32x16::load_array_ref(simd, &row[group]) + pair_counts * weights).store_array(&mut row[group]);
                });
            }
        }
    }

    /// Adds up the entry of the matrix for each compatible pair of the large colour, lane by lane.
    #[inline(always)]
    fn join_dense<S: Simd>(
        &mut self,
        simd: S,
        supports: &SupportTables,
        probes: &Probes,
        interrupt: &Interrupt,
    ) -> Option<u128> {
        let fragment_rows = align_rows(&mut self.fragment_words);
        let (first_key, matrix, mut sum) = (supports.first_large_key, &self.matrix[..], 0);
        for (block, row_offsets) in supports.large.row_offsets.as_chunks::<LANE_COUNT>().0.iter().enumerate() {
            if interrupt.is_flagged() {
                return None;
            }
            load_block(simd, &supports.large.blocks, block, probes, fragment_rows);
            let keys = supports.columns[first_key..].iter().zip(probes.key_offsets[first_key..].array_windows());
            // A table has at most 2^20 probes, so the sum for a block is below 2^(20 + 9 + 32).
            let mut block_sum = 0;
            with_constant_arity!(probes.arity, |arity| for (&column, &[start, end]) in keys {
                let pair_counts = count_pairs(simd, fragment_rows, &probes.records, start..end, arity);
                let entries = &matrix[column as usize..];
                for (&pair_count, &offset) in pair_counts.as_slice().iter().zip(row_offsets) {
                    block_sum += u64::from(pair_count) * u64::from(entries[offset as usize]);
                }
            });
            sum += u128::from(block_sum);
        }
        Some(sum)
    }

    /// Adds up the entry of the matrix for each compatible pair of the large colour, pair by pair.
    #[inline(always)]
    fn join_sparse<S: Simd>(
        &mut self,
        simd: S,
        supports: &SupportTables,
        common_claims: &[u64],
        probes: &Probes,
        interrupt: &Interrupt,
    ) -> Option<u128> {
        let fragment_rows = align_rows(&mut self.fragment_words);
        let first_probe = probes.key_offsets[supports.first_large_key] as usize;
        let probe_count = probes.count_probes();
        let (mut sum, mut claims) = (0, [0; u64::BITS as usize]);
        let blocks = common_claims.iter().zip(supports.large.row_offsets.as_chunks().0);
        for (block, (&common_claims, row_offsets)) in blocks.enumerate() {
            if interrupt.is_flagged() {
                return None;
            }
            load_block(simd, &supports.large.blocks, block, probes, fragment_rows);
            claims.iter_mut().zip(ones(common_claims)).for_each(|(slot, claim)| *slot = claim);
            let (claims, mut match_count) = (&claims[..common_claims.count_ones() as usize], 0);
            for word in first_probe / 64..probe_count.div_ceil(64) {
                let get_suffix = |probe: usize| u64::MAX.unbounded_shl(probe.saturating_sub(64 * word) as u32);
                let filters = &probes.filters[word * probes.claim_count..];
                let in_range = get_suffix(first_probe) & !get_suffix(probe_count);
                let candidates = claims.iter().fold(in_range, |candidates, &claim| candidates & filters[claim]);
                with_constant_arity!(probes.arity, |arity| {
                    let length = get_record_length(arity);
                    let records = &probes.records[64 * word * length..][..64 * length];
                    for index in ones(candidates) {
                        let record = &records[index % 64 * length..][..arity + 1];
                        let partners = find_partners(simd, fragment_rows, &record[1..]).bitcast();
                        self.matches.set(match_count, partners, record[0]);
                        match_count += 1;
                    }
                });
                if match_count >= MATCH_BATCH_SIZE {
                    sum += u128::from(self.matches.sum_entries(
                        std::mem::take(&mut match_count),
                        row_offsets,
                        &supports.columns,
                        &self.matrix,
                    ));
                }
            }
            sum += u128::from(self.matches.sum_entries(match_count, row_offsets, &supports.columns, &self.matrix));
        }
        Some(sum)
    }
}

impl Matches {
    #[inline(always)]
    fn set<S: Simd>(&mut self, index: usize, partners: u64x8<S>, key: u16) {
        let index = index % MATCH_CAPACITY;
        partners.store_array(&mut self.rows[index]);
        self.nonzero_words[index] = !partners.simd_eq(0).to_bitmask() as u8;
        self.keys[index] = key;
    }

    /// The sum of the entries of `matrix` for all pairs of the first `probe_count` probes.
    #[inline(always)]
    fn sum_entries(
        &mut self,
        probe_count: usize,
        row_offsets: &[u32; 64 * WORD_COUNT],
        columns: &[u32],
        matrix: &[u32],
    ) -> u64 {
        let rows = self.rows.as_flattened_mut().as_chunks_mut::<64>().0;
        let groups = rows.iter_mut().zip(self.keys.as_chunks::<8>().0).zip(self.nonzero_words.as_chunks().0);
        let mut sum = 0;
        for (first_probe, ((words, keys), &nonzero_words)) in (0..probe_count).step_by(8).zip(groups) {
            let stale_words = u64::MAX.unbounded_shl((WORD_COUNT * (probe_count - first_probe)) as u32);
            let mut pending = u64::from_le_bytes(nonzero_words) & !stale_words;
            // Each pass takes one bit from each word, which mispredicts fewer branches than a loop for each word.
            while pending != 0 {
                for index in ones(std::mem::take(&mut pending)) {
                    let support = (64 * index + words[index].trailing_zeros() as usize) % row_offsets.len();
                    sum += u64::from(
                        matrix[(row_offsets[support] + columns[usize::from(keys[index / WORD_COUNT])]) as usize],
                    );
                    words[index] &= words[index].wrapping_sub(1);
                    pending |= u64::from(words[index] != 0) << index;
                }
            }
        }
        sum
    }
}

/// Fills `fragment_rows` for one of `blocks`.
#[inline(always)]
fn load_block<S: Simd>(simd: S, blocks: &Blocks, block: usize, probes: &Probes, fragment_rows: &mut FragmentRows) {
    let rows = &blocks.words.as_chunks::<LANE_COUNT>().0[block * blocks.row_count..][..blocks.row_count];
    for (fragment_row, &[first, second]) in fragment_rows.as_chunks_mut().0.iter_mut().zip(&probes.fragments) {
        let first_row = u32x16::load_array_ref(simd, &rows[usize::from(first)]);
        (first_row & u32x16::load_array_ref(simd, &rows[usize::from(second)])).store_array(fragment_row);
    }
}

/// For each lane of the loaded block, its compatible pairs with `probes`.
#[inline(always)]
fn count_pairs<S: Simd>(
    simd: S,
    fragment_rows: &FragmentRows,
    records: &[u16],
    probes: Range<u32>,
    arity: usize,
) -> u32x16<S> {
    let (length, mut pair_counts) = (get_record_length(arity), u32x16::splat(simd, 0));
    let records = &records[probes.start as usize * length..probes.end as usize * length];
    // Without AVX-512, counting the bits of bytes is a fifth faster. A byte holds the counts of 31 probes.
    for batch in records.chunks(31 * length) {
        let mut byte_counts = u8x64::splat(simd, 0);
        for record in batch.chunks_exact(length) {
            byte_counts += find_partners(simd, fragment_rows, &record[1..arity + 1]).to_bytes().count_ones();
        }
        let bytes: u32x16<S> = byte_counts.bitcast();
        let halves = (bytes & 0x00ff_00ff) + ((bytes >> 8) & 0x00ff_00ff);
        pair_counts += (halves & 0xffff) + (halves >> 16);
    }
    pair_counts
}

/// The supports of the loaded block that have no conflict with any of `fragments`.
#[inline(always)]
fn find_partners<S: Simd>(simd: S, fragment_rows: &FragmentRows, fragments: &[u16]) -> u32x16<S> {
    let mut partners = u32x16::splat(simd, u32::MAX);
    for &fragment in fragments {
        partners &= u32x16::from_slice(simd, &fragment_rows[usize::from(fragment)..][..LANE_COUNT]);
    }
    partners
}
