//! Selects the rows of grids where an empty row may be a row of a grid, a spacer or a margin.

use super::line::{Role, Row};

/// Rows, each with its index in the block.
pub type Selection<'r> = Vec<(usize, &'r Row)>;

/// Grids that contain empty rows may be up to this many rows apart.
const MAX_SPACER_ROWS: usize = 4;

/// Whether a grid of `size` rows has no gaps, or one after each row or each band.
pub fn has_regular_gaps(size: usize, follows_gap: impl Fn(usize) -> bool) -> bool {
    let band = (1..size).find(|&index| follows_gap(index)).unwrap_or(size);
    size.is_multiple_of(band) && (1..size).all(|index| follows_gap(index) == index.is_multiple_of(band))
}

/// The selections among `rows` that form the fewest grids of `size`, each with whether its empty rows are certain.
pub fn select_grids<'r>(rows: &Selection<'r>, size: usize) -> Vec<(Selection<'r>, bool)> {
    let follows_gap = |grid: &[(usize, &Row)], row: usize| grid[row].1.follows_gap || grid[row - 1].0 + 1 < grid[row].0;
    if rows.len() == size {
        // A single grid may have gaps anywhere. After an optional first row, only Markdown's rule may be one.
        let is_whole = rows[size - 1].0 - rows[1].0 == size - 2
            && (rows[0].1.role == Role::Required || !(2..size).any(|row| follows_gap(rows, row)));
        let is_valid = is_whole || has_regular_gaps(size, |row| follows_gap(rows, row));
        return Vec::from_iter(is_valid.then(|| (rows.clone(), true)));
    }
    let found = find_selections(&Vec::from_iter(rows.iter().map(|(_, row)| row.role != Role::Empty)), size);
    let mut found = Vec::from_iter(found.iter().map(|indices| Vec::from_iter(indices.iter().map(|&i| rows[i]))));
    found.retain(|rows| rows.chunks(size).all(|grid| has_regular_gaps(size, |row| follows_gap(grid, row))));
    let length = found.iter().map(Vec::len).min().unwrap_or(0);
    // Several sparse grids between spacers may as well be fewer grids with other spacers. In small grids, empty rows
    // are as likely as spacers.
    let is_sparse = |grid: &[(usize, &Row)]| 3 * grid.iter().filter(|(_, row)| row.role == Role::Empty).count() > size;
    let has_rival = size <= 6 && rows.len().is_multiple_of(size);
    let is_certain = |selection: &Selection| {
        length == rows.len() || !has_rival && (length == size || !selection.chunks(size).any(is_sparse))
    };
    found.iter().filter(|rows| rows.len() == length).map(|rows| (rows.clone(), is_certain(rows))).collect()
}

/// Every selection of rows that forms grids of `size`, as indices into `is_filled`.
///
/// A selection contains every filled row, and all its grids have the same spacers: after each band, after each row,
/// both or neither. A selection without empty rows is the only result. Otherwise the grids are at equal distances.
fn find_selections(is_filled: &[bool], size: usize) -> Vec<Vec<usize>> {
    let filled = Vec::from_iter((0..is_filled.len()).filter(|&row| is_filled[row]));
    let Some((&first, &last)) = filled.first().zip(filled.last()) else { return Vec::new() };
    let bands = (1..=size).filter(|&band| size.is_multiple_of(band));
    let patterns =
        bands.flat_map(|band| [1, 2].map(|pitch| Vec::from_iter((0..size).map(|row| pitch * row + row / band))));
    let matches = |grid: &[usize], pattern: &[usize]| grid.iter().map(|row| row - grid[0]).eq(pattern.iter().copied());
    if patterns.clone().any(|pattern| filled.chunks(size).all(|grid| matches(grid, &pattern))) {
        return vec![filled];
    }

    let mut selections = Vec::new();
    for pattern in patterns {
        let height = pattern[size - 1] + 1;
        for (top, period) in (first.saturating_sub(height - 1)..=first)
            .flat_map(|top| (height..=height + MAX_SPACER_ROWS).map(move |period| (top, period)))
        {
            let tops = (top..=last).step_by(period);
            let rows = Vec::from_iter(tops.flat_map(|top| pattern.iter().map(move |row| top + row)));
            let count_filled = |rows: &[usize]| rows.iter().filter(|&&row| is_filled[row]).count();
            if rows.iter().all(|&row| row < is_filled.len())
                && count_filled(&rows) == filled.len()
                && rows.chunks(size).all(|grid| count_filled(grid) > 0)
            {
                selections.push(rows);
            }
        }
    }
    selections
}
