//! The tables of the second rows: placements that are streamed.

use super::blocks::slice_claims;
use super::layout::{Layout, fits_matrix};
use super::placements::{Keys, Part, Placement, sort_by_key};
use super::plan::{Plan, Region};
use crate::bits::ones;
use crate::problem::Interrupt;

/// A record holds the index of a fragment times this, which is the number of lanes in a row on a CPU.
pub(super) const FRAGMENT_SCALE: usize = 16;

/// The probes of one part, sorted by key.
pub(super) struct Probes {
    /// The two rows of a block that each fragment intersects.
    pub fragments: Vec<[u16; 2]>,
    /// The number of fragments in a probe.
    pub arity: usize,
    /// For each probe its key and its fragments, padded to a length of `get_record_length(arity)`. The number of
    /// records is padded to a multiple of 64.
    pub records: Vec<u16>,
    /// The first probe of each key, and then the number of probes.
    pub key_offsets: Vec<u32>,
    /// Only for a sparse join: for each 64 probes and each claim, the probes that lack the claim.
    pub filters: Vec<u64>,
    pub claim_count: usize,
}

/// Records are whole words of 32 bits.
#[inline(always)]
pub(super) const fn get_record_length(arity: usize) -> usize {
    (arity + 1).next_multiple_of(2)
}

/// The tables of one set on axis 1.
pub(super) struct ProbeTables {
    pub small: Probes,
    pub large: Probes,
}

impl ProbeTables {
    /// `None` if a table is too large or the search is interrupted.
    pub fn build(plan: &Plan, region: &Region, rank: usize, layout: Layout, interrupt: &Interrupt) -> Option<Self> {
        let (set, small_color) = (plan.patterns.axes[1].sets[rank], plan.get_size_class(region).small_color);
        let build_probes = |color: usize| {
            let (part, axis) = (&plan.colors[color].probes, 3 - color);
            let keys = Keys { axis: &plan.patterns.axes[axis], ranks: region.0[axis].clone() };
            let rows: Vec<usize> = ones(part.get_rows(set)).collect();
            let placements = part.list_placements(&rows, &keys, plan.get_table_limit(interrupt))?;
            let (placements, key_offsets) = sort_by_key(&placements, keys.ranks.len());
            let mut probes = Probes::new(part, &rows, &placements, key_offsets, layout);
            if color != small_color && layout.is_sparse(plan, region) {
                probes.add_filters(&placements, plan.colors[color].shared_claims.bit_width() as usize);
            }
            Some(probes)
        };
        let small = build_probes(small_color).filter(|probes| fits_matrix(&probes.key_offsets))?;
        Some(Self { small, large: build_probes(1 - small_color)? })
    }

    pub fn count_bytes(&self) -> usize {
        let count_bytes = |probes: &Probes| {
            let Probes { fragments, records, key_offsets, filters, .. } = probes;
            size_of_val(&fragments[..]) + 2 * records.len() + 4 * key_offsets.len() + 8 * filters.len()
        };
        size_of::<Self>() + count_bytes(&self.small) + count_bytes(&self.large)
    }
}

impl Probes {
    pub fn count_probes(&self) -> usize {
        self.key_offsets[self.key_offsets.len() - 1] as usize
    }

    fn new(part: &Part, rows: &[usize], placements: &[Placement], key_offsets: Vec<u32>, layout: Layout) -> Self {
        let width = part.column_count;
        // As many rows are paired as the layout has fragments for.
        let fits = |pair_count: &usize| {
            pair_count * width * width.saturating_sub(1) + (rows.len() - 2 * pair_count) * width
                <= layout.max_fragment_count
        };
        let pair_count = (0..=rows.len() / 2).rfind(fits).unwrap_or(0);
        let (pairs, singles) = rows.split_at(2 * pair_count);

        // For each fragment of a probe: how many bits of its columns select it, and its index by those bits.
        let (mut fragments, mut slots) = (Vec::new(), Vec::new());
        for rows in pairs.chunks(2).chain(singles.chunks(1)) {
            let (first_row, last_row, mut indices) = (rows[0], rows[rows.len() - 1], [0; 256]);
            for first in ones(part.allowed[first_row]) {
                let square = first_row * width + first;
                for last in ones(if rows.len() == 2 { part.compatible[square][last_row] } else { 1 << first }) {
                    indices[if rows.len() == 2 { first | last << 4 } else { first }] =
                        (fragments.len() * FRAGMENT_SCALE) as u16;
                    fragments.push([square, last_row * width + last].map(|square| square as u16));
                }
            }
            slots.push((4 * rows.len() as u32, indices));
        }
        if rows.is_empty() {
            fragments.push([part.claims.len() as u16; 2]);
        }

        let arity = slots.len().max(1);
        let mut records = vec![0; placements.len().next_multiple_of(64) * get_record_length(arity)];
        for (record, placement) in records.chunks_exact_mut(get_record_length(arity)).zip(placements) {
            let mut columns = placement.columns;
            record[0] = placement.key;
            for (fragment, (bit_count, indices)) in record[1..].iter_mut().zip(&slots) {
                *fragment = indices[usize::from((columns & !(u64::MAX << bit_count)) as u8)];
                columns >>= bit_count;
            }
        }
        Self { fragments, arity, records, key_offsets, filters: Vec::new(), claim_count: 0 }
    }

    fn add_filters(&mut self, placements: &[Placement], claim_count: usize) {
        self.claim_count = claim_count;
        self.filters.reserve_exact(placements.len().div_ceil(64) * claim_count);
        for chunk in placements.chunks(64) {
            self.filters.extend(&slice_claims(&[chunk]).0[..claim_count]);
        }
    }
}
