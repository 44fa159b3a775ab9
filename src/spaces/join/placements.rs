//! Lists the placements of one part: the ways to give each of some rows a square, without conflict.

use std::ops::Range;

use super::parts::{MAX_PART_SIZE, Parts};
use super::patterns::Axis;
use crate::bits::ones;
use crate::problem::Interrupt;

/// For each row of a part, a set of its columns.
type Candidates = [u16; MAX_PART_SIZE];

/// The last rows of a placement are listed once for all prefixes.
const SUFFIX_ROW_COUNT: usize = 2;

/// A bit for each of some suffixes.
type SuffixSet = u128;

/// The squares of one group of free rows and one group of free columns. They are numbered row by row.
pub(super) struct Part {
    pub row_count: usize,
    pub column_count: usize,
    /// A white part takes the lines that a pattern's sets leave out.
    is_white: bool,
    pub allowed: Candidates,
    /// The claims of each square; none for a square that is not allowed.
    pub claims: Vec<u64>,
    /// For each square, those that have another column and no claim in common with it.
    pub compatible: Vec<Candidates>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    pub claims: u64,
    /// The column of each row in four bits, the first row lowest.
    pub columns: u64,
    /// The index of its set of columns among the listed keys. Until the placement is complete, it is that set.
    pub key: u16,
}

/// The placements that have one of a range of column sets, their *keys*.
pub(super) struct Keys<'a> {
    pub axis: &'a Axis,
    pub ranks: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct TableLimit<'a> {
    pub max_placement_count: usize,
    pub interrupt: &'a Interrupt,
}

impl Part {
    pub fn new(parts: &Parts, row_axis: usize, column_axis: usize) -> Self {
        let [rows, columns] = [row_axis, column_axis].map(|axis| Vec::from_iter(ones(parts.get_free_lines(axis))));
        let (mut allowed, mut claims) = (Candidates::default(), Vec::new());
        let mut claimants = [Candidates::default(); u64::BITS as usize];
        for (row_index, &row) in rows.iter().enumerate() {
            for (column_index, &column) in columns.iter().enumerate() {
                let is_allowed = parts.allowed[row] >> column & 1 == 1;
                let square_claims = if is_allowed { parts.get_claims(row, column) } else { 0 };
                allowed[row_index] |= u16::from(is_allowed) << column_index;
                ones(square_claims).for_each(|claim| claimants[claim][row_index] |= 1 << column_index);
                claims.push(square_claims);
            }
        }
        let find_compatible = |(square, &claims): (usize, &u64)| {
            let other_columns = allowed.map(|set| set & !(1 << (square % columns.len())));
            ones(claims).fold(other_columns, |sets, claim| std::array::from_fn(|i| sets[i] & !claimants[claim][i]))
        };
        let compatible = claims.iter().enumerate().map(find_compatible).collect();
        let is_white = (row_axis + column_axis) % 2 == 1;
        Self { row_count: rows.len(), column_count: columns.len(), is_white, allowed, claims, compatible }
    }

    /// The rows of this part in a pattern that has `set` on their axis.
    pub fn get_rows(&self, set: u16) -> u16 {
        self.select_lines(set, self.row_count)
    }

    /// The columns of this part in a pattern that has `set` on their axis, and the reverse.
    pub fn get_columns(&self, set: u16) -> u16 {
        self.select_lines(set, self.column_count)
    }

    #[inline]
    fn select_lines(&self, set: u16, line_count: usize) -> u16 {
        if self.is_white { set ^ ((1_u32 << line_count) - 1) as u16 } else { set }
    }

    /// The placements of `rows` that have one of `keys`, in no particular order. `None` if `limit` was reached.
    pub fn list_placements(&self, rows: &[usize], keys: &Keys, limit: TableLimit) -> Option<Vec<Placement>> {
        let (prefix_rows, suffix_rows) = rows.split_at(rows.len().saturating_sub(SUFFIX_ROW_COUNT));
        let all_key_count = (0..rows.len()).fold(1, |count, i| count * (self.column_count - i) / (i + 1));
        // One search for all keys shares its inner nodes among them, which is about four times as fast.
        let column_sets = match 4 * keys.ranks.len() >= all_key_count {
            true => vec![u16::MAX],
            false => keys.axis.sets[keys.ranks.clone()].iter().map(|&set| self.get_columns(set)).collect(),
        };
        let mut all_suffixes = vec![Placement::default()];
        for (depth, &row) in (prefix_rows.len()..).zip(suffix_rows) {
            let list_extensions = |suffix: Placement| {
                let is_compatible = move |&column: &usize| {
                    suffix.claims & self.claims[row * self.column_count + column] == 0 && suffix.key >> column & 1 == 0
                };
                ones(self.allowed[row])
                    .filter(is_compatible)
                    .map(move |column| self.add_square(suffix, depth, row, column))
            };
            all_suffixes = all_suffixes.into_iter().flat_map(list_extensions).collect();
        }

        let mut placements = Vec::new();
        for suffixes in all_suffixes.chunks(SuffixSet::BITS as usize) {
            let (mut by_claim, mut by_column) = ([0; u64::BITS as usize], [0; MAX_PART_SIZE]);
            for (index, suffix) in suffixes.iter().enumerate() {
                ones(suffix.claims).for_each(|claim| by_claim[claim] |= 1 << index);
                ones(suffix.key).for_each(|column| by_column[column] |= 1 << index);
            }
            let find_conflicts = |(square, &claims): (usize, &u64)| {
                ones(claims).fold(by_column[square % self.column_count], |set: SuffixSet, claim| set | by_claim[claim])
            };
            let conflicts = self.claims.iter().enumerate().map(find_conflicts).collect();
            let mut search = PlacementSearch { part: self, prefix_rows, suffixes, conflicts, keys, limit };
            let all = !SuffixSet::MAX.unbounded_shl(suffixes.len() as u32);
            for &columns in &column_sets {
                let viable = ones(!columns).fold(all, |viable, column| viable & !by_column[column]);
                let candidates = self.allowed.map(|allowed| allowed & columns);
                search.extend(&mut placements, 0, &candidates, viable, Placement::default())?;
            }
        }
        Some(placements)
    }

    /// `placement` with one more square, which is in its row of index `depth`.
    #[inline(always)]
    fn add_square(&self, placement: Placement, depth: usize, row: usize, column: usize) -> Placement {
        Placement {
            claims: placement.claims | self.claims[row * self.column_count + column],
            columns: placement.columns | (column as u64) << (4 * depth),
            key: placement.key | 1 << column,
        }
    }
}

/// Searches the first rows of a placement, its *prefix*. The placements of the last rows, the *suffixes*, are listed
/// beforehand, so that one bit set has all that complete a prefix.
struct PlacementSearch<'a> {
    part: &'a Part,
    prefix_rows: &'a [usize],
    suffixes: &'a [Placement],
    /// For each square, the suffixes that have its column or one of its claims.
    conflicts: Vec<SuffixSet>,
    keys: &'a Keys<'a>,
    limit: TableLimit<'a>,
}

impl PlacementSearch<'_> {
    /// Completes `prefix`, which has a square in each of the first `depth` rows and no conflict with `viable`.
    fn extend(
        &mut self,
        placements: &mut Vec<Placement>,
        depth: usize,
        candidates: &Candidates,
        viable: SuffixSet,
        prefix: Placement,
    ) -> Option<()> {
        let (part, Some(&row)) = (self.part, self.prefix_rows.get(depth)) else {
            self.append_suffixes(placements, viable, prefix);
            return Some(());
        };
        for column in ones(candidates[row]) {
            let square = row * part.column_count + column;
            let (placement, viable) = (part.add_square(prefix, depth, row, column), viable & !self.conflicts[square]);
            if depth + 1 == self.prefix_rows.len() {
                self.append_suffixes(placements, viable, placement);
            } else if viable != 0 {
                let candidates = std::array::from_fn(|i| candidates[i] & part.compatible[square][i]);
                self.extend(placements, depth + 1, &candidates, viable, placement)?;
            }
        }
        (placements.len() <= self.limit.max_placement_count && !self.limit.interrupt.is_flagged()).then_some(())
    }

    #[inline(always)]
    fn append_suffixes(&self, placements: &mut Vec<Placement>, mut viable: SuffixSet, prefix: Placement) {
        let (Keys { axis, ranks }, flipped_columns) = (self.keys, self.part.get_columns(0));
        while viable != 0 {
            let suffix = self.suffixes[viable.trailing_zeros() as usize];
            viable &= viable - 1;
            let rank = axis.ranks[usize::from((prefix.key | suffix.key) ^ flipped_columns)] as usize;
            if ranks.contains(&rank) {
                let (claims, columns) = (prefix.claims | suffix.claims, prefix.columns | suffix.columns);
                placements.push(Placement { claims, columns, key: (rank - ranks.start) as u16 });
            }
        }
    }
}

/// Sorts `placements` by key. Also returns the index of the first placement of each key, and then their number.
pub(super) fn sort_by_key(placements: &[Placement], key_count: usize) -> (Vec<Placement>, Vec<u32>) {
    let mut offsets = vec![0; key_count + 1];
    placements.iter().for_each(|placement| offsets[placement.key as usize] += 1);
    (0..key_count).for_each(|key| offsets[key + 1] += offsets[key]);
    let mut sorted = vec![Placement::default(); placements.len()];
    for placement in placements.iter().rev() {
        let offset = &mut offsets[placement.key as usize];
        *offset -= 1;
        sorted[*offset as usize] = *placement;
    }
    (sorted, offsets)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::spaces::join::patterns::Patterns;

    /// Each placement's key, columns and claims, by trying every column in every row.
    fn list_by_brute_force(part: &Part, rows: &[usize], keys: &Keys) -> Vec<(u16, u64, u64)> {
        let describe = |mut code: usize| {
            let (mut set, mut columns, mut claims) = (0_u16, 0, 0);
            for (depth, &row) in rows.iter().enumerate() {
                let column = code % part.column_count;
                let square_claims = part.claims[row * part.column_count + column];
                ((part.allowed[row] & !set) >> column & 1 == 1 && claims & square_claims == 0).then_some(())?;
                (set, columns, claims) =
                    (set | 1 << column, columns | (column as u64) << (4 * depth), claims | square_claims);
                code /= part.column_count;
            }
            let key = keys.axis.sets[keys.ranks.clone()].iter().position(|&key| part.get_columns(key) == set)?;
            Some((key as u16, columns, claims))
        };
        (0..part.column_count.pow(rows.len() as u32)).filter_map(describe).collect()
    }

    #[test]
    fn placements_match_brute_force() {
        let (mut random, interrupt, mut placement_count) = (Random::new(1, 0), Interrupt::never(), 0);
        // From 26 lines on, the suffixes take several bit sets.
        for size in [6, 11, 18, 26, 32] {
            let claims = Vec::from_iter(
                (0..size * size).map(|_| random.next_below(72)).map(|bit| 1_u64.checked_shl(bit as u32)),
            );
            let is_odd = |line| line % 2 == 1;
            let parts = Parts::new(size, is_odd, is_odd, |row, column| claims[row * size + column]).unwrap();
            let patterns = Patterns::new(&parts);
            for (column_axis, row_count) in [2, 3].into_iter().flat_map(|axis| (0..4).map(move |count| (axis, count))) {
                let (part, axis) = (Part::new(&parts, 0, column_axis), &patterns.axes[column_axis]);
                let rows = &random.permutation(part.row_count)[..row_count];
                let has_size = |set: &u16| part.get_columns(*set).count_ones() as usize == row_count;
                let all_ranks =
                    axis.sets.iter().position(has_size).unwrap()..axis.sets.iter().rposition(has_size).unwrap() + 1;
                for ranks in [all_ranks.start + 7 * all_ranks.len() / 8..all_ranks.end, all_ranks] {
                    let (keys, limit) =
                        (Keys { axis, ranks }, TableLimit { max_placement_count: usize::MAX, interrupt: &interrupt });
                    let found = part.list_placements(rows, &keys, limit).unwrap();
                    let mut found = Vec::from_iter(found.iter().map(|found| (found.key, found.columns, found.claims)));
                    let mut expected = list_by_brute_force(&part, rows, &keys);
                    found.sort_unstable();
                    expected.sort_unstable();
                    assert_eq!(found, expected, "size {size}, rows {rows:?}");
                    placement_count += found.len();
                }
            }
        }
        assert!(placement_count > 5000);
    }
}
