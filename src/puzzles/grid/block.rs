//! Collects rows until they form complete grids.
//!
//! A plain grid is complete with its last row. Any other waits for a gap or a title, because only the whole block
//! shows which rows and columns are labels, rules or margins.

use super::cell::{self, Cell};
use super::layout::read_grids;
use super::line::{Line, Role, Row, is_counting, is_number};
use super::spacing::has_regular_gaps;
use super::{Grammar, GridError, Result};

/// A stream's block may have this many rows, which bounds the memory.
const MAX_ROWS: usize = 20_000;

/// A gap ends only a block of up to this many rows, which keeps the time linear. It also bounds a run of empty rows.
const MAX_ROWS_AT_GAP: usize = 100;

#[derive(Debug, Default)]
pub struct Block<G> {
    pub grammar: G,
    pub first_title: Option<(usize, String)>,
    rows: Vec<Row>,
    /// The number of gaps since the last row.
    gap_count: usize,
    /// The number of cells in the last title, and the number of consecutive titles that had as many.
    title_run: (usize, usize),
}

impl<G: Grammar> Block<G> {
    pub fn new(grammar: G) -> Self {
        Self { grammar, ..Self::default() }
    }

    /// Whether a puzzle on the next line would leave the block unchanged.
    pub fn is_idle(&self) -> bool {
        self.rows.is_empty() && self.title_run.1 == 0
    }

    pub fn push_line(&mut self, line: usize, text: &str, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        if G::IS_STREAM && text.len() > 1 << 16 {
            return Err(GridError::invalid(line, "the line is longer than 64 KB"));
        }
        let text = cell::normalize_line(text);
        let (content, comment) = cell::split_comment(&text);
        // Where no line is a whole puzzle, a nested list on one line is a sequence of rows.
        if !G::IS_STREAM && content.contains("],") {
            return content.split("],").try_for_each(|row| self.push_line(line, &format!("{row}]"), puzzles));
        }
        let (previous_count, run_length) = std::mem::take(&mut self.title_run);
        match self.grammar.read_line(line, content, comment)? {
            Line::Puzzle(puzzle) => self.close(false, puzzles).map(|()| puzzles.push(puzzle)),
            Line::Row(row) => self.push_row(row, puzzles),
            Line::Gap => {
                self.title_run = (previous_count, run_length);
                self.push_gap(puzzles);
                Ok(())
            }
            Line::Title(cell_count) => {
                self.first_title.get_or_insert_with(|| (line, text.chars().take(20).collect()));
                self.title_run = (cell_count, if previous_count == cell_count { run_length + 1 } else { 1 });
                if cell_count >= 4 && self.title_run.1 >= (cell_count - 1).max(4) {
                    return Err(GridError::invalid(line, "the lines up to here could be rows, but have other text"));
                }
                if G::IS_STREAM { self.close(false, puzzles) } else { Ok(()) }
            }
        }
    }

    fn push_row(&mut self, mut row: Row, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        row.follows_gap = std::mem::take(&mut self.gap_count) > 0;
        if self.discard_numeric_title(Some(&row)) && G::IS_STREAM {
            self.close(false, puzzles)?;
        }
        let optional_rows = self.rows.iter_mut().rev().take(MAX_ROWS_AT_GAP).take_while(|r| r.role != Role::Required);
        let similar = Vec::from_iter(optional_rows.filter(|r| r.role == row.role && r.width() == row.width()));
        if row.role == Role::Empty && G::IS_STREAM && similar.len() == MAX_ROWS_AT_GAP {
            return Ok(());
        } else if row.role != Role::Empty && similar.len() >= 3 {
            // Four similar rows in succession are too many for rules or headings: they are a grid with few givens.
            similar.into_iter().chain([&mut row]).for_each(|row| row.role = Role::Required);
        }
        let is_other_text = |other: &Row| other.role != Role::Required && other.width() != row.width();
        if G::IS_STREAM && row.role == Role::Required && self.rows.iter().all(is_other_text) {
            self.close(false, puzzles)?;
        }
        self.rows.push(row);

        if G::IS_STREAM && self.is_plain_grid() {
            puzzles.push(self.grammar.build_puzzle(&Vec::from_iter(&self.rows), 0)?);
            self.rows.clear();
        } else if G::IS_STREAM && self.rows.len() > MAX_ROWS {
            read_grids(&self.grammar, &self.rows)?;
            return Err(GridError::invalid(self.rows[0].line, "put a blank line between the grids from here on"));
        }
        Ok(())
    }

    /// Discards the last row if it is a number or a date that resembles neither neighbour. Returns whether it was.
    fn discard_numeric_title(&mut self, next: Option<&Row>) -> bool {
        let [earlier @ .., last] = &mut self.rows[..] else { return false };
        if !last.is_compact || last.width() >= 16 || last.role != Role::Heading && !is_number(&last.cells) {
            return false;
        }
        // A number may be a title if it has a 0 where the next row has another blank.
        let has_other_blank = next.is_some_and(|next| !is_number(&next.cells) && next.width() <= 9);
        if earlier.is_empty() && last.cells.contains(&Cell::Number(0)) && has_other_blank {
            last.role = Role::Heading;
        }
        let differs = |other: &Row| !other.is_compact || other.width().abs_diff(last.width()) >= 3;
        earlier.last().into_iter().chain(next).all(differs) && self.rows.pop().is_some()
    }

    /// A gap ends the block if that is complete, and otherwise lies within it.
    fn push_gap(&mut self, puzzles: &mut Vec<G::Puzzle>) {
        self.gap_count += 1;
        if !G::IS_STREAM || self.gap_count > 2 || !(4..=MAX_ROWS_AT_GAP).contains(&self.rows.len()) {
            return;
        }
        let Some(last) = self.rows.iter().rfind(|row| row.role == Role::Required) else { return };
        // In double-spaced text a single gap means nothing, and the upper bands of a sheet can form a smaller grid.
        let inner_gap_count = self.rows.iter().skip(1).filter(|row| row.follows_gap).count();
        // A last row of dashes can be the blanks of a grid that continues.
        let tail = self.rows.last().filter(|row| row.role == Role::Dashes && row.width() == last.width());
        let may_continue = tail.is_some_and(|tail| !tail.is_compact || last.cells.contains(&tail.cells[0]))
            || inner_gap_count + 1 == self.rows.len() && self.gap_count == 1
            || inner_gap_count > 0 && self.rows.len() + 1 < last.width();
        if !may_continue && let Ok(grids) = read_grids(&self.grammar, &self.rows) {
            puzzles.extend(grids);
            self.rows.clear();
        }
    }

    /// Ends the block: its required rows become puzzles or an error. If `is_only_block`, a square of empty rows is a
    /// grid rather than a margin.
    pub fn close(&mut self, is_only_block: bool, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        } else if !G::IS_STREAM && self.rows.len() > 1 {
            self.discard_numeric_title(None);
        }
        let mut rows = std::mem::take(&mut self.rows);
        if rows.iter().all(|row| row.role != Role::Required) {
            let is_square = |rows: &[Row]| rows.iter().all(|row| row.width() == rows.len());
            if !is_square(&rows) {
                rows.retain(|row| row.role == Role::Empty);
            }
            let is_margin = !is_only_block && rows.iter().all(|row| row.role == Role::Empty);
            if is_square(&rows) && !is_margin && self.grammar.has_size(rows.len()) {
                rows.iter_mut().for_each(|row| row.role = Role::Required);
            }
        }
        let single_rows = rows.iter().map(|row| self.grammar.read_single_row(row).filter(|_| rows.len() < row.width()));
        puzzles.extend(single_rows.collect::<Option<_>>().map_or_else(|| read_grids(&self.grammar, &rows), Ok)?);
        Ok(())
    }

    /// Checks the puzzles from `first_index` on, and discards them from the first that the grammar rejects.
    pub fn check_puzzles(&mut self, puzzles: &mut Vec<G::Puzzle>, first_index: usize) -> Result<()> {
        (first_index..puzzles.len())
            .try_for_each(|index| self.grammar.check_puzzle(&puzzles[index]).inspect_err(|_| puzzles.truncate(index)))
    }

    /// Whether the rows are a square with nothing that could be a title, a label, a rule or a margin.
    fn is_plain_grid(&self) -> bool {
        let (rows, size) = (&self.rows, self.rows.len());
        let labels = rows[..size - 1].iter().map(|row| row.cells[0]);
        let is_plain = |row: &Row| row.role == Role::Heading && row.is_compact == rows[0].is_compact;
        rows[0].role == Role::Required
            && rows.iter().all(|row| row.width() == size && (row.role == Role::Required || is_plain(row)))
            && self.grammar.has_size(size)
            && has_regular_gaps(size, |index| rows[index].follows_gap)
            && !is_counting(labels.clone())
            && !is_counting(labels.rev())
            && [0, size - 1].iter().all(|&edge| rows.iter().any(|row| row.cells[edge] != Cell::Empty))
    }
}
