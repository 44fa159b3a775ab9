//! Reads a board with the grid reader.

use std::str::FromStr;

use super::Queens;
use crate::puzzles::grid::cell::Cell;
use crate::puzzles::grid::line::{Line, Row, classify_line};
use crate::puzzles::grid::{Grammar, GridError, GridReader};

/// An error in the drawing of a board. Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// No line is a row of squares.
    #[error("there is no board: draw one with Q for a queen, X for a blocked square and . for a free one")]
    NoBoard,
    /// A row has something that is no square.
    #[error("line {line}: {found:?} is no square: use Q for a queen, X for a blocked square and . for a free one")]
    Stray {
        /// The line.
        line: usize,
        /// The text that was found.
        found: String,
    },
    /// A row's length differs from that of most rows.
    #[error("line {line}: this row has {found} squares, and others have {expected}")]
    Width {
        /// The line.
        line: usize,
        /// Its number of squares.
        found: usize,
        /// The usual number.
        expected: usize,
    },
    /// There are more rows than columns, or fewer.
    #[error("lines {first} to {last}: {rows} rows of {columns} squares are not one square board")]
    NotSquare {
        /// The line of the first row.
        first: usize,
        /// The line of the last row.
        last: usize,
        /// The number of rows.
        rows: usize,
        /// The number of squares in each.
        columns: usize,
    },
    /// The text is invalid in another way, such as malformed JSON.
    #[error("line {line}: {cause}")]
    Invalid {
        /// The line.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

fn convert_error(error: GridError) -> BoardError {
    match error {
        GridError::NoPuzzle { .. } => BoardError::NoBoard,
        GridError::Stray { line, found } => BoardError::Stray { line, found },
        GridError::Width { line, found, expected } => BoardError::Width { line, found, expected },
        GridError::NotSquare { first, last, rows, columns } => BoardError::NotSquare { first, last, rows, columns },
        GridError::AmbiguousSize { line, cause } | GridError::Invalid { line, cause } => {
            BoardError::Invalid { line, cause }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Queen,
    Blocked,
    Free,
}

fn parse_mark(cell: Cell) -> Option<Mark> {
    match cell {
        Cell::Empty | Cell::Number(0) | Cell::Char('.' | '_' | '·') => Some(Mark::Free),
        Cell::Number(1) | Cell::Char('Q' | 'q' | '♛' | '♕') => Some(Mark::Queen),
        Cell::Char('X' | 'x' | '×') => Some(Mark::Blocked),
        _ => None,
    }
}

#[derive(Clone, Default)]
struct BoardGrammar;

impl Grammar for BoardGrammar {
    /// The line on which the board begins, and the board.
    type Puzzle = (usize, Queens);

    const IS_STREAM: bool = false;

    fn is_cell(cell: Cell, _width: usize) -> bool {
        parse_mark(cell).is_some()
    }

    fn is_blank(cell: Cell) -> bool {
        parse_mark(cell) == Some(Mark::Free)
    }

    fn has_size(&self, size: usize) -> bool {
        size > 0
    }

    fn read_line(&mut self, line: usize, text: &str, _comment: &str) -> Result<Line<Self::Puzzle>, GridError> {
        Ok(classify_line::<Self>(line, text))
    }

    fn build_puzzle(&self, rows: &[&Row], first_column: usize) -> Result<Self::Puzzle, GridError> {
        let mut queens = Queens::new(rows.len());
        for (row_index, row) in rows.iter().enumerate() {
            for (column, &cell) in row.cells[first_column..][..rows.len()].iter().enumerate() {
                let result = match parse_mark(cell).ok_or_else(|| row.reject_cell(cell))? {
                    Mark::Queen => queens.place((row_index, column)),
                    Mark::Blocked => queens.block((row_index, column)),
                    Mark::Free => continue,
                };
                result.expect("the rows form a square");
            }
        }
        Ok((rows[0].line, queens))
    }
}

/// Reads a drawing: `Q` or `1` is a placed queen, `X` a blocked square, and `.` or `0` a free one.
///
/// Spaces, frames, row labels, titles and `#` comments may surround the squares. In rows with commas, semicolons, tabs
/// or a bar after each cell, an empty cell is a free square. With the feature `formats`, the rows may be an array in
/// JSON.
///
/// ```
/// use backtrail::{Solver, puzzles::Queens};
///
/// let board: Queens = ". X . .\n. . . .\n. . . .\n. . . .".parse()?;
/// assert_eq!(Solver::new(board).count()?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl FromStr for Queens {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let (mut reader, mut boards) = (GridReader::new(BoardGrammar), Vec::new());
        reader.feed(text, &mut boards).and_then(|()| reader.finish(&mut boards)).map_err(convert_error)?;
        if let Some(&(line, _)) = boards.get(1) {
            return Err(BoardError::Invalid { line, cause: "a second board begins here, and one is expected".into() });
        }
        // One mark among rows of spaces is not a board of one square.
        let has_space_rows = || text.lines().any(|line| !line.is_empty() && line.trim().is_empty());
        let board = boards.pop().map(|(_, board)| board);
        board.filter(|board| board.size() > 1 || !has_space_rows()).ok_or(BoardError::NoBoard)
    }
}
