//! Finds the grids in a block of rows, among its labels, rules, spacers and margins.
//!
//! Row labels, if there are any, give the grids. Otherwise every reading is tried, and exactly one must fit.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cell::Cell;
use super::line::{Role, Row, is_counting};
use super::spacing::{Selection, select_grids};
use super::{Grammar, GridError, Result};

/// Reads `rows` as grids that contain every required row.
pub fn read_grids<G: Grammar>(grammar: &G, rows: &[Row]) -> Result<Vec<G::Puzzle>> {
    let required = Vec::from_iter(rows.iter().filter(|row| row.role == Role::Required));
    let mut widths = Vec::from_iter(required.iter().map(|row| row.width()));
    widths.sort_unstable();
    let Some(&width) = widths.get(widths.len() / 2) else { return Ok(Vec::new()) };
    let find_stray = |row: &&Row| row.cells.iter().find(|&&c| !G::is_cell(c, width)).map(|&c| row.reject_cell(c));
    if let Some(row) = required.iter().find(|row| row.width() != width) {
        let width_error = GridError::Width { line: row.line, found: row.width(), expected: width };
        return Err(find_stray(row).filter(|_| G::is_cell(row.cells[0], width)).unwrap_or(width_error));
    }

    let is_used = |&column: &usize| required.iter().any(|row| row.cells[column] != Cell::Empty);
    let used = (0..width).find(is_used).unwrap_or(0)..(0..width).rfind(is_used).map_or(width, |last| last + 1);
    let mut blanks = BTreeSet::new();
    blanks.extend(required.iter().flat_map(|row| &row.cells[used.clone()]).copied().filter(|&c| G::is_blank(c)));
    let has_blank_marks = blanks.iter().any(|&cell| cell != Cell::Empty);
    // A spacer or a rule can be a row of blanks only if the required rows write their blanks in the same way.
    let is_blank = |cell| blanks.contains(&cell) || !has_blank_marks && (cell == Cell::Empty || blanks.is_empty());
    let is_candidate = |row: &Row| match row.role {
        Role::Required => true,
        Role::Empty | Role::Dashes => is_blank(row.cells[used.start]),
        Role::Heading => row.is_compact == required[0].is_compact,
    };
    let candidates = rows.iter().enumerate().filter(|(_, row)| row.width() == width && is_candidate(row)).collect();
    let layout = Layout { grammar, candidates, width, used, has_blank_marks };
    let body = layout.select_rows(|row| row.role != Role::Heading);
    let (first, last) = (required[0].line, body[body.len() - 1].1.line);
    let not_square = GridError::NotSquare { first, last, rows: body.len(), columns: width };
    let summary = format!("from here to line {last} are {} row(s) of {width} cells", body.len());
    let reading = layout.read_labelled().or_else(|| layout.read_unlabelled(first, &summary));
    reading.unwrap_or_else(|| Err(required.iter().find_map(find_stray).unwrap_or(not_square)))
}

struct Layout<'r, G> {
    grammar: &'r G,
    /// The rows that can be in a grid. Each has `width` cells.
    candidates: Selection<'r>,
    width: usize,
    /// The columns from the first to the last in which a required row has any text.
    used: Range<usize>,
    /// Blanks are written out, so empty columns are margins.
    has_blank_marks: bool,
}

impl<'r, G: Grammar> Layout<'r, G> {
    fn select_rows(&self, keep: impl Fn(&Row) -> bool) -> Selection<'r> {
        self.candidates.iter().copied().filter(|(_, row)| keep(row)).collect()
    }

    fn build_puzzles(&self, selection: &Selection, size: usize, first_column: usize) -> Result<Vec<G::Puzzle>> {
        let rows = Vec::from_iter(selection.iter().map(|&(_, row)| row));
        rows.chunks(size).map(|grid| self.grammar.build_puzzle(grid, first_column)).collect()
    }

    /// The reading in which the first used column counts up or down in each grid, and so gives the size.
    fn read_labelled(&self) -> Option<Result<Vec<G::Puzzle>>> {
        let column = self.used.start;
        let with_headings = self.select_rows(|row| row.role == Role::Required || row.cells[column] != Cell::Empty);
        [with_headings, self.select_rows(|row| row.role == Role::Required)].iter().find_map(|rows| {
            let labels = rows.iter().map(|(_, row)| row.cells[column].get_index().map(i64::from));
            let labels: Vec<i64> = labels.collect::<Option<_>>()?;
            let step = Some(labels.get(1)? - labels[0]).filter(|step| step.abs() == 1)?;
            let size = 1 + labels.array_windows().take_while(|[label, next]| *next - *label == step).count();
            // A chess diagram repeats each label after its row.
            let fits = |(_, row): &(usize, &Row)| {
                let rest = row.cells.get(column + 1 + size..);
                rest.is_some_and(|rest| rest.iter().all(|&cell| cell == Cell::Empty) || rest == [row.cells[column]])
            };
            let is_complete =
                labels.chunks(size).all(|grid| *grid == labels[..size]) && self.candidates.iter().all(fits);
            if size < 3 || !is_complete || !self.grammar.has_size(size) || !G::IS_STREAM && labels.len() > size {
                return None;
            }
            let are_digits = rows.iter().all(|(_, row)| matches!(row.cells[column], Cell::Number(1..)));
            let has_heading = self.candidates.iter().any(|(_, row)| row.role == Role::Heading);
            if G::IS_STREAM && self.used.len() == size && are_digits && !has_heading {
                let cause = "the first column could hold row labels or givens: write the blanks as 0";
                return Some(Err(GridError::invalid(rows[0].1.line, cause)));
            }
            Some(self.build_puzzles(rows, size, column + 1))
        })
    }

    /// The one reading without row labels, for the rows from the line `first`, which `summary` describes.
    fn read_unlabelled(&self, first: usize, summary: &str) -> Option<Result<Vec<G::Puzzle>>> {
        let (Range { start, end }, required) = (self.used.clone(), self.select_rows(|row| row.role == Role::Required));
        // A heading with an empty corner shows that the first column holds labels, and those did not fit.
        let corners = self.select_rows(|row| row.role == Role::Heading && row.cells[start] == Cell::Empty);
        if !corners.is_empty() && is_counting(required.iter().map(|(_, row)| row.cells[start])) {
            return None;
        }
        // Margins must not make a 9x9 Sudoku pass for a larger one that has no digit above 9.
        let max_digit = required.iter().flat_map(|(_, row)| &row.cells).filter_map(|cell| cell.get_index()).max();
        let has_large_digit = max_digit > Some(9) || !self.grammar.has_size(9);
        let fits = |&size: &usize| match G::IS_STREAM {
            _ if size == end - start && self.has_blank_marks => true,
            true => !self.has_blank_marks && (size <= 9 || size == end - start || has_large_digit),
            // Empty columns belong to a single grid, except for the one after a trailing delimiter.
            false => size == self.width || size + 1 == self.width && start == 0,
        };

        let (mut readings, mut first_error) = (Vec::new(), None);
        for size in (end - start..=self.width).filter(fits).filter(|&size| self.grammar.has_size(size)) {
            let (first_column, last_choice) = (end.saturating_sub(size), start.min(self.width - size));
            for (selection, is_certain) in self.find_row_selections(size) {
                match self.build_puzzles(&selection, size, first_column) {
                    Ok(grids) => readings.push((size, grids, is_certain && first_column == last_choice)),
                    Err(error) => first_error = Some(error),
                }
            }
        }
        let Some((size, puzzles, is_certain)) = readings.pop() else { return first_error.map(Err) };
        let cause = match readings.first().map(|reading| reading.0) {
            None if is_certain => return Some(Ok(puzzles)),
            Some(other) if other != size => format!("the grid that begins here could be of size {other} or {size}"),
            _ => format!("{summary}, which could hold a Sudoku of size {size} in several ways: write its blanks as 0"),
        };
        Some(Err(GridError::AmbiguousSize { line: first, cause }))
    }

    /// The selections of rows that form grids of `size`, each with whether its empty rows are certain. Either all the
    /// headings are rows or none is, and likewise for dashes.
    fn find_row_selections(&self, size: usize) -> Vec<(Selection<'r>, bool)> {
        // Rules are not adjacent.
        let dashes = self.select_rows(|row| row.role == Role::Dashes && !row.is_compact);
        let are_blanks = dashes.array_windows().any(|[(index, _), (next, _)]| index + 1 == *next);
        let mut lists = Vec::new();
        for [has_headings, has_dashes] in [[false, false], [false, true], [true, false], [true, true]] {
            lists.push(self.select_rows(|row| match row.role {
                Role::Heading => has_headings && row.cells.iter().all(|&cell| G::is_cell(cell, size)),
                Role::Dashes => has_dashes || are_blanks,
                Role::Required | Role::Empty => true,
            }));
        }
        let select_grids = |rows: &Selection<'r>| match G::IS_STREAM {
            true => select_grids(rows, size),
            // A single grid has no margins, but Markdown needs a header above its rule, which is then left empty.
            false => {
                let has_header =
                    rows.len() == size + 1 && rows[0].1.role == Role::Empty && rows[0].1.line + 2 == rows[1].1.line;
                Vec::from_iter((rows.len() == size || has_header).then(|| (rows[rows.len() - size..].to_vec(), true)))
            }
        };
        let mut selections = Vec::from_iter(lists.iter().flat_map(select_grids));
        selections.sort_by_key(|(rows, is_certain)| (Vec::from_iter(rows.iter().map(|row| row.0)), *is_certain));
        selections.dedup_by_key(|(rows, _)| Vec::from_iter(rows.iter().map(|row| row.0)));
        selections
    }
}
