//! The reader of square grids that Sudoku and queens share. `docs/input-formats.md` lists what it accepts.
//!
//! Invariant: every line that could hold cells ends up in a puzzle or in an error that names a line.
//!
//! [`cell`] splits a line into cells, and [`line`] classifies it. [`block`] collects rows, and [`layout`] finds the
//! grids among them. [`document`] extracts lines of cells from JSON and XML. A [`Grammar`] interprets the cells.

mod block;
pub mod cell;
mod document;
#[cfg(feature = "formats")]
mod json;
mod layout;
pub mod line;
mod spacing;
#[cfg(feature = "formats")]
mod xml;

use block::Block;
use cell::Cell;
use document::Document;
use line::{Line, Row};

/// A document or an incomplete line may have this many bytes, which bounds the memory.
const MAX_BUFFER_BYTES: usize = 256 << 20;

/// The part of reading that depends on the kind of puzzle.
pub trait Grammar: Clone + Default {
    type Puzzle;

    /// Whether a text holds any number of puzzles, each returned as soon as it is complete, rather than exactly one.
    const IS_STREAM: bool;

    /// Whether `cell` is valid in a row of `width` cells.
    fn is_cell(cell: Cell, width: usize) -> bool;

    /// Whether `cell` is empty or a mark for a blank.
    fn is_blank(cell: Cell) -> bool;

    /// Whether a grid may have `size` rows.
    fn has_size(&self, size: usize) -> bool;

    /// Builds the puzzle in the square of `rows` that begins at `first_column`.
    fn build_puzzle(&self, rows: &[&Row], first_column: usize) -> Result<Self::Puzzle>;

    /// Classifies a line, which may hold a whole puzzle.
    fn read_line(&mut self, line: usize, text: &str, comment: &str) -> Result<Line<Self::Puzzle>>;

    /// An optional fast path for `read_line`: the puzzle that `text` begins with, and the number of bytes read.
    fn read_leading_puzzle(&self, _text: &str) -> Option<(Self::Puzzle, usize)> {
        None
    }

    /// Reads a row that is in no grid as a whole puzzle, if it can be one.
    fn read_single_row(&self, _row: &Row) -> Option<Self::Puzzle> {
        None
    }

    /// Checks `puzzle` against the text before it.
    fn check_puzzle(&mut self, _puzzle: &Self::Puzzle) -> Result<()> {
        Ok(())
    }

    /// Reduces the grids of one JSON object to its puzzle. `boxes` is the text of the field of that name.
    #[cfg(feature = "formats")]
    fn select_puzzles(&self, _line: usize, grids: Vec<Self::Puzzle>, _boxes: &str) -> Result<Vec<Self::Puzzle>> {
        Ok(grids)
    }
}

/// Each puzzle converts this to its own error type. Lines are counted from 1. `NoPuzzle` has the last line, and the
/// number and the start of the first title.
#[derive(Debug)]
pub enum GridError {
    NoPuzzle { line: usize, title: Option<(usize, String)> },
    Stray { line: usize, found: String },
    Width { line: usize, found: usize, expected: usize },
    NotSquare { first: usize, last: usize, rows: usize, columns: usize },
    AmbiguousSize { line: usize, cause: String },
    Invalid { line: usize, cause: String },
}

pub type Result<T> = std::result::Result<T, GridError>;

impl GridError {
    pub fn invalid(line: usize, cause: impl Into<String>) -> Self {
        Self::Invalid { line, cause: cause.into() }
    }
}

#[derive(Debug, Default)]
pub struct GridReader<G> {
    block: Block<G>,
    document: Document,
    line_count: usize,
    /// The start of a line whose end has not arrived.
    partial_line: String,
    /// The text so far ends in CR, so an LF now belongs to that line break.
    follows_cr: bool,
    has_puzzle: bool,
}

impl<G: Grammar> GridReader<G> {
    pub fn new(grammar: G) -> Self {
        Self { block: Block::new(grammar), ..Self::default() }
    }

    /// Reads the next chunk of text, which may end anywhere, and appends the puzzles that it completes.
    pub fn feed(&mut self, mut text: &str, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        while !text.is_empty() {
            if std::mem::take(&mut self.follows_cr) {
                text = text.strip_prefix('\n').unwrap_or(text);
            }
            if self.partial_line.is_empty() && self.document.text.is_empty() && self.block.is_idle() {
                while let Some((puzzle, end)) = self.block.grammar.read_leading_puzzle(text)
                    && let Some(rest) = text[end..].strip_prefix('\n').or_else(|| text[end..].strip_prefix("\r\n"))
                {
                    (self.line_count, self.has_puzzle, text) = (self.line_count + 1, true, rest);
                    puzzles.push(puzzle);
                }
            }
            let end = memchr::memchr2(b'\n', b'\r', text.as_bytes());
            self.partial_line.push_str(&text[..end.unwrap_or(text.len())]);
            if self.partial_line.len() + self.document.text.len() > MAX_BUFFER_BYTES {
                return Err(GridError::invalid(self.line_count + 1, "the line or its document exceeds 256 MB"));
            }
            let Some(end) = end else { break };
            self.run_checked(puzzles, Self::end_line)?;
            (self.follows_cr, text) = (text.as_bytes()[end] == b'\r', &text[end + 1..]);
        }
        Ok(())
    }

    /// Reads to the end of the text. It is an error if there was no puzzle at all.
    pub fn finish(mut self, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        if !self.partial_line.is_empty() {
            self.run_checked(puzzles, Self::end_line)?;
        }
        self.run_checked(puzzles, |reader, puzzles| reader.document.close(&mut reader.block, puzzles))?;
        self.run_checked(puzzles, |reader, puzzles| reader.block.close(!reader.has_puzzle, puzzles))?;
        let error = GridError::NoPuzzle { line: self.line_count.max(1), title: self.block.first_title };
        if self.has_puzzle { Ok(()) } else { Err(error) }
    }

    /// Runs `step`, and checks the puzzles that it appends.
    fn run_checked(
        &mut self,
        puzzles: &mut Vec<G::Puzzle>,
        step: impl FnOnce(&mut Self, &mut Vec<G::Puzzle>) -> Result<()>,
    ) -> Result<()> {
        let (initial_count, result) = (puzzles.len(), step(self, puzzles));
        self.has_puzzle |= puzzles.len() > initial_count;
        self.block.check_puzzles(puzzles, initial_count).and(result)
    }

    fn end_line(&mut self, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        self.line_count += 1;
        self.document.push_line(self.line_count, &self.partial_line, &mut self.block, puzzles)?;
        self.partial_line.clear();
        Ok(())
    }
}
