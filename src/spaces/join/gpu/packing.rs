//! Tables as the words that `join.wgsl` reads.

use bytemuck::cast_slice;

use crate::spaces::join::probes::{ProbeTables, Probes};
use crate::spaces::join::supports::SupportTables;

/// The lanes of a row. Every list starts at a multiple of this many words, which is one cache line.
pub(super) const LANE_COUNT: usize = 32;

/// The tables of one set of rows.
#[derive(Default)]
pub(super) struct PackedTables {
    pub words: Vec<u32>,
    /// The shader's `Supports`, or its `Probes` of each colour.
    fields: Vec<Field>,
    /// For supports; zero if every task of these tables counts 0.
    pub size: TaskSize,
}

#[derive(Clone, Copy)]
enum Field {
    /// An index into `words`.
    Offset(usize),
    Value(usize),
}

/// What a task needs of a dispatch.
#[derive(Clone, Copy, Default)]
pub(super) struct TaskSize {
    pub group_count: usize,
    pub large_block_count: usize,
    pub matrix_length: usize,
}

impl PackedTables {
    pub fn from_supports(tables: &SupportTables) -> Self {
        let SupportTables { small, large, row_codes, column_codes, columns, .. } = tables;
        let mut packed = Self::default();
        if tables.is_empty() {
            return packed;
        }
        let common_claims = large.common_claims.as_deref().expect("the layout of a GPU has no dense join");
        let (group_count, large_block_count) = (small.group_offsets.len() - 1, common_claims.len());
        packed.size = TaskSize { group_count, large_block_count, matrix_length: row_codes.len() * column_codes.len() };
        packed.append(
            &[
                cast_slice(&small.blocks.words),
                cast_slice(&large.blocks.words),
                cast_slice(&small.group_offsets),
                cast_slice(row_codes),
                cast_slice(column_codes),
                cast_slice(columns),
                cast_slice(common_claims),
                cast_slice(&large.row_offsets),
            ],
            &[
                row_codes.len(),
                group_count,
                large_block_count,
                small.blocks.row_count,
                large.blocks.row_count,
                tables.first_small_key,
                tables.first_large_key,
            ],
        );
        packed
    }

    pub fn from_probes(tables: &ProbeTables) -> Self {
        let mut packed = Self::default();
        for probes in [&tables.small, &tables.large] {
            let Probes { fragments, records, key_offsets, filters, claim_count, arity } = probes;
            packed.append(
                &[cast_slice(fragments), cast_slice(records), cast_slice(key_offsets), cast_slice(filters)],
                &[fragments.len(), probes.count_probes(), *claim_count, *arity],
            );
        }
        packed
    }

    /// Appends one struct of the shader: the offsets of `lists`, and then `values`.
    fn append(&mut self, lists: &[&[u8]], values: &[usize]) {
        let count_words = |bytes: &&[u8]| bytes.len().div_ceil(4).next_multiple_of(LANE_COUNT);
        self.words.reserve_exact(lists.iter().map(count_words).sum());
        for bytes in lists {
            let start = self.words.len();
            self.words.resize(start + count_words(bytes), 0);
            bytemuck::cast_slice_mut(&mut self.words[start..])[..bytes.len()].copy_from_slice(bytes);
            self.fields.push(Field::Offset(start));
        }
        self.fields.extend(values.iter().copied().map(Field::Value));
    }

    /// The fields for the shader, if `words` are stored from the index `start` on.
    pub fn resolve_fields(&self, start: usize) -> Vec<u32> {
        let resolve = |field: &Field| match *field {
            Field::Offset(offset) => (start + offset) as u32,
            Field::Value(value) => value as u32,
        };
        self.fields.iter().map(resolve).collect()
    }
}
