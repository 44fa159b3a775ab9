//! Finds a puzzle that is on one line, among identifiers, ratings, its solution, or the other parts of a URL.

use std::cmp::Ordering;

use super::super::{Shape, Sudoku};
use super::{SudokuGrammar, digits};
use crate::puzzles::grid::cell::{Cell, split_cells};
use crate::puzzles::grid::line::{Line, Role, Row, classify_line, has_repeated_digit, is_rule};
use crate::puzzles::grid::{Grammar, GridError, Result};
use crate::text::{self, is_separator, split_words};

/// This many cells are too many for a row with its labels, so they are a whole puzzle or an error.
pub const MIN_CELLS: usize = Shape::MAX_SIZE + 3;

const MAX_FAST_PATH_BYTES: usize = 1024;
const PENCIL_MARK_COUNT: usize = 729;

impl SudokuGrammar {
    pub(super) fn accepts_classic(&self) -> bool {
        self.shape.is_none_or(|shape| shape == Shape::CLASSIC)
    }

    pub(super) fn read_record(&mut self, line: usize, text: &str, comment: &str) -> Result<Line<Sudoku>> {
        let mut puzzle = self.find_puzzle(line, text)?;
        if puzzle.is_none() && comment.len() >= 16 {
            puzzle = self.find_puzzle_after_hash(line, text, comment)?;
        }
        let puzzle = match puzzle.ok_or_else(|| classify_line::<Self>(line, text)) {
            Ok(puzzle) => puzzle,
            Err(Line::Row(row)) if row.width() < MIN_CELLS => {
                // A row of a 16x16 grid repeats no digit.
                let is_not_row = || self.shape.is_some() || has_repeated_digit(&row.cells);
                let Some(puzzle) = self.read_single_row(&row).filter(|_| is_not_row()) else {
                    return Ok(Line::Row(row));
                };
                puzzle
            }
            Err(Line::Row(Row { role: Role::Empty | Role::Dashes, .. })) => return Ok(Line::Gap),
            Err(Line::Row(_) | Line::Title(MIN_CELLS..)) => self.convert_line(line, &split_cells(text).0)?,
            Err(other) => return Ok(other),
        };
        // Boxes are named as `# boxes 3x2`, or as a field of JSON.
        let boxes = match comment.strip_prefix('#') {
            Some(comment) => comment.trim_start().strip_prefix("boxes"),
            None => text.starts_with('{').then(|| Some(text.split_once("\"boxes\"")?.1)).flatten(),
        };
        let Some(boxes) = boxes else { return Ok(Line::Puzzle(puzzle)) };
        self.apply_boxes(line, puzzle, boxes).map(Line::Puzzle)
    }

    /// Gives `puzzle` the boxes that the first word of `text` names, such as `3x2`.
    pub(super) fn apply_boxes(&self, line: usize, puzzle: Sudoku, text: &str) -> Result<Sudoku> {
        let sides = split_words(text).next().and_then(|word| word.split_once('x'));
        let boxes = sides.and_then(|(rows, columns)| Shape::new(rows.parse().ok()?, columns.parse().ok()?).ok());
        match self.choose_shape(puzzle.shape.size(), boxes).or(self.shape) {
            Some(shape) => Ok(Sudoku { shape, ..puzzle }),
            None => Err(GridError::AmbiguousSize { line, cause: "the boxes and the cells differ in size".into() }),
        }
    }

    /// A `#` may begin an identifier, a field or a URL's fragment rather than a comment, and a puzzle may follow it.
    fn find_puzzle_after_hash(&mut self, line: usize, text: &str, comment: &str) -> Result<Option<Sudoku>> {
        let Some(rest) = comment.strip_prefix('#') else { return Ok(None) };
        let (word, after_word) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        let is_identifier = (1..MIN_CELLS).contains(&word.len()) && word.contains(char::is_numeric)
            || word.len() < MIN_CELLS && after_word.starts_with(text::DELIMITERS);
        let is_field = text.trim_end_matches('"').ends_with([',', ';']) || text.contains("://") && !text.ends_with(' ');
        // With 80 cells after it, `#` is a damaged first cell.
        if is_identifier || is_field || word.len() == 80 && is_mostly_cells(word, 9) {
            self.find_puzzle(line, &format!("{text}{comment}"))
        } else if !text.trim().is_empty()
            && matches!(classify_line::<Self>(line, text), Line::Title(_))
            && let Ok(Some(_)) = self.find_puzzle(line, rest)
        {
            Err(GridError::invalid(line, "a puzzle follows '#': remove the '#', or move it to the start of the line"))
        } else {
            Ok(None)
        }
    }

    /// The puzzle among the words or the quoted fields of `text`.
    fn find_puzzle(&mut self, line: usize, text: &str) -> Result<Option<Sudoku>> {
        let is_url = text.contains(':') && text.contains("://");
        let text = if is_url { &text.replacen('?', " ", 1).replace(['&', '#'], " ") } else { text };
        let (mut words, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let is_classic = starts_with_classic(rest);
            let length = if is_classic { 81 } else { rest.find(is_separator).unwrap_or(rest.len()) };
            if is_classic || self.is_puzzle_word(line, &rest[..length], text, is_url)? {
                words.push(&rest[..length]);
            }
            rest = rest[length..].trim_start_matches(is_separator);
        }

        let Some(max_length) = words.iter().map(|word| word.len()).max() else {
            // A quoted field or string may hold cells with separators between them.
            let fields = text.split('"').skip(1).step_by(2).filter(|field| field.len() >= MIN_CELLS);
            let is_puzzle = |cells: &Vec<_>| cells.len() >= MIN_CELLS && cells.iter().all(|&c| digits::is_cell(c, 9));
            let fields = fields.map(|field| split_cells(field).0).filter(|cells| is_puzzle(cells) && !is_rule(cells));
            check_not_rounded(line, text)?;
            return discard_solution(line, fields.map(|cells| self.convert_line(line, &cells)));
        };
        // A much shorter word is an identifier.
        words.retain(|word| 4 * word.len() > 3 * max_length || word.len() > 16 && word.contains(".."));
        // Parts of a 9x9 puzzle must not pass for a smaller puzzle and an identifier.
        let count_cells = || split_words(text).filter(|word| is_mostly_cells(word, 9)).map(str::len).sum::<usize>();
        if max_length < 79 && !matches!(words[..], [a, b] if a.len() == b.len()) && count_cells() >= 79 {
            let grammar = Self { shape: self.shape.or((count_cells() <= 81).then_some(Shape::CLASSIC)), ..*self };
            return grammar.convert_line(line, &split_cells(text).0).map(Some);
        }
        let convert_word = |word: &&str| match digits::parse_classic(word) {
            Some(puzzle) if word.len() == 81 && self.accepts_classic() => Ok(puzzle),
            _ => self.convert_line(line, &Vec::from_iter(word.chars().map(Cell::from_char))),
        };
        discard_solution(line, words.iter().map(convert_word))
    }

    /// Whether `word`, in the line `text`, is a puzzle, perhaps a damaged one, rather than an identifier or a rule.
    fn is_puzzle_word(&mut self, line: usize, word: &str, text: &str, is_url: bool) -> Result<bool> {
        if word.len() < MIN_CELLS && (word.len() != 16 || !word.bytes().all(|byte| b".01234_-*?xX".contains(&byte))) {
            return Ok(false);
        }
        let cells = Vec::from_iter(word.chars().map(Cell::from_char));
        let size = cells.len().isqrt();
        if is_rule(&cells) {
            let is_blank_grid =
                size * size == cells.len() && self.has_size(size) && cells.iter().all(|&c| c == cells[0]);
            if !is_blank_grid || size == 9 || self.shape.is_some() {
                return Ok(is_blank_grid);
            }
            self.rule_lines[size].get_or_insert(line);
            return self.check_rules(size).map(|()| false);
        } else if word.len() == 16 {
            // 16 cells may be a row of a 16x16 grid if they have at most a label that is not a separate field.
            let is_row = self.has_size(16) && !text.contains(text::DELIMITERS) && text.trim().len() <= 19;
            return Ok(self.has_size(4) && !is_row && split_words(text).count() > 1);
        }
        let has_17_digits = word.bytes().filter(u8::is_ascii_digit).count() >= 17;
        Ok(is_mostly_cells(word, if cells.len() >= 99 { size + 1 } else { 9 })
            || has_17_digits && (cells.len() == 81 || is_url && cells.len() > 81))
    }

    /// Rejects a rule with a dash for each cell of a grid of `size`, if the text has a puzzle of that size.
    pub(super) fn check_rules(&self, size: usize) -> Result<()> {
        let Some(line) = self.rule_lines[size].filter(|_| self.has_puzzle[size]) else { return Ok(()) };
        Err(GridError::AmbiguousSize { line, cause: format!("this could be a rule or an empty {size}x{size} puzzle") })
    }

    /// Converts `cells`, which must be a whole puzzle.
    fn convert_line(&self, line: usize, cells: &[Cell]) -> Result<Sudoku> {
        let (count, size) = (cells.len(), cells.len().isqrt());
        if count == PENCIL_MARK_COUNT && self.accepts_classic() {
            return digits::convert_pencil_marks(line, cells);
        } else if let Some(shape) = self.choose_shape(size, None).filter(|shape| shape.cells() == count) {
            return digits::convert_cells(shape, cells, |_| line);
        }
        let sizes = (4..=Shape::MAX_SIZE).filter(|&size| self.choose_shape(size, None).is_some());
        let size = sizes.min_by_key(|size| (size * size).abs_diff(count)).unwrap_or(9);
        let stray = cells.iter().find_map(|&cell| match cell {
            Cell::Char(symbol) if !digits::is_cell(cell, size) => Some(format!(", among them a stray {symbol:?}")),
            _ => None,
        });
        let expected = match count.abs_diff(PENCIL_MARK_COUNT) {
            ..50 if self.accepts_classic() => format!("a line of pencil marks has {PENCIL_MARK_COUNT}"),
            _ => format!("a {size}x{size} puzzle has {}", size * size),
        };
        Err(GridError::invalid(line, format!("there are {count} cells{}, and {expected}", stray.unwrap_or_default())))
    }
}

/// The fast path for a line with one 9x9 puzzle among short words and solutions, perhaps in a flat JSON object.
/// Returns the puzzle and the length of the line.
pub fn read_classic_record(text: &str) -> Option<(Sudoku, usize)> {
    let (bytes, is_object) = (text.as_bytes(), text.starts_with("{\""));
    let (mut puzzle_start, mut index) = (None, usize::from(is_object));
    while index < MAX_FAST_PATH_BYTES {
        index += match &bytes[index..] {
            [b'}', b'\n' | b'\r', ..] if is_object => {
                return Some((digits::parse_classic(&text[puzzle_start?..])?, index + 1));
            }
            [] | [b'\n' | b'\r', ..] if !is_object => {
                return Some((digits::parse_classic(&text[puzzle_start?..])?, index));
            }
            [b' ' | b'\t' | b',' | b';' | b':' | b'"', ..] | [b'/', b'0'..=b'9', ..] => 1,
            rest if starts_with_classic(&text[index..]) => {
                let has_blank = rest[..81].iter().fold(false, |any, &byte| any | (byte < b'1'));
                if has_blank && puzzle_start.replace(index).is_some() {
                    return None;
                }
                81
            }
            rest => {
                let is_delimiter = |byte: &u8| !matches!(byte, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'.' | b'-');
                let length = rest.iter().take(MIN_CELLS).position(is_delimiter)?;
                (length > 0 && !rest.starts_with(b"boxes")).then_some(length)?
            }
        };
    }
    None
}

/// Whether `text` begins with a word of 81 digits and dots. The loop vectorises.
fn starts_with_classic(text: &str) -> bool {
    let is_cell = |byte: &u8| byte.is_ascii_digit() | (*byte == b'.');
    let is_word = text.get(81..).is_some_and(|rest| rest.chars().next().is_none_or(is_separator));
    is_word && text.as_bytes()[..81].iter().fold(true, |all, byte| all & is_cell(byte))
}

/// Whether over nine tenths of `word` are valid in a grid of `size`.
fn is_mostly_cells(word: &str, size: usize) -> bool {
    10 * word.chars().filter(|&symbol| !digits::is_cell(Cell::from_char(symbol), size)).count() < word.len()
}

/// Rejects a number such as `4.30021E+78`, which is what a spreadsheet makes of a puzzle.
fn check_not_rounded(line: usize, text: &str) -> Result<()> {
    let is_rounded = |word: &&str| word.contains('+') && word.parse().is_ok_and(|number: f64| number >= 1e15);
    let Some(word) = text.contains('+').then(|| split_words(text).find(is_rounded)).flatten() else { return Ok(()) };
    Err(GridError::invalid(line, format!("a spreadsheet has rounded a puzzle to {word}: import its column as text")))
}

/// Of a puzzle and its solution, the puzzle.
pub fn discard_solution(line: usize, grids: impl Iterator<Item = Result<Sudoku>>) -> Result<Option<Sudoku>> {
    // A complete grid is selected only if there is no incomplete one.
    let (mut selected, mut has_conflict) = (None::<Sudoku>, false);
    for grid in grids {
        let grid = grid?;
        match selected.as_ref().map(|other| (grid.cells.contains(&0).cmp(&other.cells.contains(&0)), other)) {
            None | Some((Ordering::Greater, _)) => (selected, has_conflict) = (Some(grid), false),
            Some((ordering, other)) => has_conflict |= ordering.is_eq() && grid != *other,
        }
    }
    let reject = || GridError::invalid(line, "there are two different puzzles: put each in a record of its own");
    if has_conflict { Err(reject()) } else { Ok(selected) }
}
