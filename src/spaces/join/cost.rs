//! Predicts the sizes of tables and the effort of joins, as if conflicts were independent.
//!
//! A unit of effort is about one nanosecond of one core.

use super::parts::Parts;
use super::placements::Part;
use super::plan::Color;
use crate::bits::ones;

/// The predictions for the patterns with given numbers of black squares in the two groups of rows.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeClass {
    pub small_color: usize,
    pub prefers_sparse_join: bool,
    /// For each of the two column axes, the most placements that a key has in either table.
    pub key_sizes: [f64; 2],
    small: JoinSize,
    large: JoinSize,
}

/// The mean sizes of the join of one colour, for one pattern.
#[derive(Clone, Copy, Default)]
struct JoinSize {
    support_count: f64,
    probe_count: f64,
    pair_count: f64,
}

/// These take the numbers of support keys and of probe keys. Their factors are fitted to timings of the CPU back end.
impl JoinSize {
    fn predict_dense_effort(&self, [support_key_count, probe_key_count]: [f64; 2]) -> f64 {
        let block_count = support_key_count * (self.support_count / 32.0 + 0.5).max(1.0) / 16.0 + 0.5;
        block_count * (200.0 + probe_key_count * (8.0 + 2.0 * self.probe_count))
    }

    fn predict_sparse_effort(&self, [support_key_count, probe_key_count]: [f64; 2]) -> f64 {
        let block_count = support_key_count * self.support_count / 512.0 + 0.5;
        let test_count = block_count.max(1.0).powf(0.55) * probe_key_count * self.probe_count;
        400.0 * block_count + 4.5 * test_count + 4.0 * support_key_count * probe_key_count * self.pair_count
    }
}

/// The number of allowed squares of a part, and how many of them have each claim.
struct ClaimCounts {
    square_count: f64,
    claimant_counts: [f64; 64],
}

impl ClaimCounts {
    fn new(claims: impl Iterator<Item = u64>, square_count: u32) -> Self {
        let mut claimant_counts = [0.0; 64];
        claims.flat_map(ones).for_each(|claim| claimant_counts[claim] += 1.0);
        Self { square_count: f64::from(square_count.max(1)), claimant_counts }
    }

    fn of_part(part: &Part) -> Self {
        Self::new(part.claims.iter().copied(), part.allowed.iter().map(|set| set.count_ones()).sum())
    }

    /// The number of ordered pairs of different squares that share a claim.
    fn count_conflicts(&self) -> f64 {
        self.claimant_counts.iter().map(|count| count * (count - 1.0)).sum()
    }
}

/// How dense a grid's squares and their conflicts are.
#[derive(Clone, Copy)]
struct Density {
    line_count: f64,
    allowed_share: f64,
    /// The probability that two squares in different rows and columns have no conflict.
    compatibility: f64,
}

impl Density {
    fn new([row_count, column_count]: [usize; 2], square_count: f64, conflict_count: f64) -> Self {
        let [rows, columns] = [row_count, column_count].map(|count| count.max(2) as f64);
        let pair_count = square_count.powi(2) * (1.0 - 1.0 / rows) * (1.0 - 1.0 / columns);
        let (allowed_share, compatibility) = (square_count / (rows * columns), 1.0 - conflict_count / pair_count);
        Self { line_count: rows.max(columns), allowed_share, compatibility: compatibility.max(0.1) }
    }

    /// The mean number of placements on `size` given rows and `size` given columns.
    fn predict_placements(&self, size: usize) -> f64 {
        let (permutation_count, size) = ((1..=size).map(|factor| factor as f64).product::<f64>(), size as f64);
        // Squares that avoid each other's claims spread out, and leave fewer to the next than independent ones would.
        let pair_count = size * (size - 1.0) / 2.0 * (1.0 + 0.25 * (size / self.line_count).powi(2));
        permutation_count * self.allowed_share.powf(size) * self.compatibility.powf(pair_count)
    }
}

/// What the predictions for one colour rest on.
pub(super) struct ColorModel {
    supports: Density,
    probes: Density,
    /// The probability that a square of each part have no conflict.
    compatibility: f64,
}

impl ColorModel {
    pub fn new(color: &Color) -> Self {
        let [(supports, support_counts), (probes, probe_counts)] = [&color.supports, &color.probes].map(|part| {
            let counts = ClaimCounts::of_part(part);
            (Density::new([part.row_count, part.column_count], counts.square_count, counts.count_conflicts()), counts)
        });
        let conflicts = support_counts.claimant_counts.iter().zip(probe_counts.claimant_counts).map(|(a, b)| a * b);
        let conflict_share = conflicts.sum::<f64>() / (support_counts.square_count * probe_counts.square_count);
        Self { supports, probes, compatibility: (1.0 - conflict_share).max(0.1) }
    }

    fn predict_join(&self, [support_size, probe_size]: [usize; 2]) -> JoinSize {
        let support_count = self.supports.predict_placements(support_size);
        let probe_count = self.probes.predict_placements(probe_size);
        let compatible_share = self.compatibility.powf(1.5 * (support_size * probe_size) as f64);
        JoinSize { support_count, probe_count, pair_count: support_count * probe_count * compatible_share }
    }
}

impl SizeClass {
    /// `sizes` has, for each colour, the number of squares in a support and in a probe.
    pub fn new(models: &[ColorModel; 2], sizes: [[usize; 2]; 2], key_counts: [usize; 2]) -> Self {
        let joins @ [black, white] = [0, 1].map(|color| models[color].predict_join(sizes[color]));
        let small_color =
            usize::from(black.support_count * black.probe_count > white.support_count * white.probe_count);
        let key_sizes = [black.support_count.max(white.probe_count), black.probe_count.max(white.support_count)];
        let (small, large) = (joins[small_color], joins[1 - small_color]);
        let key_counts = [1 - small_color, small_color].map(|index| key_counts[index] as f64);
        let prefers_sparse_join = large.predict_sparse_effort(key_counts) < large.predict_dense_effort(key_counts);
        Self { small_color, prefers_sparse_join, key_sizes, small, large }
    }

    /// The effort of one task, whose numbers of keys on the two column axes are `key_counts`.
    pub fn predict_task_effort(&self, key_counts: [usize; 2]) -> f64 {
        let [column_count, row_count] = [self.small_color, 1 - self.small_color].map(|index| key_counts[index] as f64);
        let predict_large_effort =
            if self.prefers_sparse_join { JoinSize::predict_sparse_effort } else { JoinSize::predict_dense_effort };
        self.small.predict_dense_effort([column_count, row_count])
            + predict_large_effort(&self.large, [row_count, column_count])
    }

    /// The effort of building the tables of one set of rows.
    pub fn predict_table_effort(&self, key_counts: [usize; 2]) -> f64 {
        let placement_count = (0..2).map(|axis| key_counts[axis] as f64 * (4.0 + self.key_sizes[axis])).sum::<f64>();
        2000.0 + 20.0 * placement_count
    }
}

/// The effort of a search of the free rows in lanes.
pub(super) fn predict_search_effort(parts: &Parts) -> f64 {
    let (row_count, mut square_count, mut conflict_count) = (ones(parts.free[0]).count(), 0, 0.0);
    for color in 0..2 {
        let squares = (0..2).flat_map(|axis| {
            let columns = parts.get_free_lines(2 + (axis ^ color));
            let list_squares = move |row| ones(parts.allowed[row] & columns).map(move |column| (row, column));
            ones(parts.get_free_lines(axis)).flat_map(list_squares)
        });
        square_count += squares.clone().count();
        let claims = squares.map(|(row, column)| parts.get_claims(row, column));
        conflict_count += ClaimCounts::new(claims, 0).count_conflicts();
    }
    let density = Density::new([row_count; 2], square_count.max(1) as f64, conflict_count);
    let mut column_set_count = 1.0;
    let predict_level = |depth: usize| {
        column_set_count *= (row_count + 1 - depth) as f64 / depth as f64;
        column_set_count * density.predict_placements(depth)
    };
    // The formula counts about three times the nodes of a search, and a node in lanes takes under two units.
    0.5 * (1..=row_count).map(predict_level).sum::<f64>()
}
