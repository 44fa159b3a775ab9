//! Classifies a line as a gap, a title or a row.

use super::cell::{Cell, find_box_width, split_cells};
use super::{Grammar, GridError};
use crate::text::{self, split_words};

#[derive(Debug, PartialEq)]
pub enum Line<P> {
    /// An empty line, a comment, or a rule that cannot be a row.
    Gap,
    /// Other text, with this many characters in words that consist of cells.
    Title(usize),
    Row(Row),
    Puzzle(P),
}

/// What a row may be, other than a row of a grid. The layout decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing else: it ends up in a puzzle or in an error.
    Required,
    /// A spacer or a margin: it has only empty fields.
    Empty,
    /// A rule: it has mostly dashes.
    Dashes,
    /// Column labels, a date or an identifier.
    Heading,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
    pub role: Role,
    /// The text of the first `Cell::Word`.
    pub first_word: String,
    /// The number of cells between the bars that separate boxes.
    pub box_width: Option<usize>,
    /// The line is one word, with a character for each cell.
    pub is_compact: bool,
    pub follows_gap: bool,
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The error for `cell`, which is in this row and has no meaning in the puzzle.
    pub fn reject_cell(&self, cell: Cell) -> GridError {
        let found = match cell {
            Cell::Number(number) => number.to_string(),
            Cell::Char(symbol) => symbol.into(),
            Cell::Word | Cell::Empty => self.first_word.clone(),
        };
        GridError::Stray { line: self.line, found }
    }
}

/// Classifies `text`, which has no comment.
pub fn classify_line<G: Grammar>(line: usize, text: &str) -> Line<G::Puzzle> {
    let is_rule_symbol = |symbol| text::is_separator(symbol) || "+*-_~.".contains(symbol);
    if text.is_empty() || text.chars().all(is_rule_symbol) && text.contains(['+', '=', '~']) {
        return Line::Gap;
    }
    let (cells, first_word) = split_cells(text);
    let (width, trimmed) = (cells.len(), text.trim_matches(text::is_separator));
    let is_compact = trimmed.chars().count() == width && !trimmed.contains(text::is_separator);
    let filled = cells.iter().copied().filter(|&cell| cell != Cell::Empty);
    let strays = filled.clone().filter(|&cell| !G::is_cell(cell, width));
    let (filled_count, stray_count) = (filled.clone().count(), strays.clone().count());
    // One repeated stray character is an unknown mark for blanks, and causes an error rather than a title.
    let has_several_strays = || width < 3 || strays.clone().any(|cell| Some(cell) != strays.clone().next());
    let is_mostly_stray = 2 * stray_count > width && filled_count == width && has_several_strays();
    let is_letter = |cell| matches!(cell, Cell::Char(symbol) if symbol.is_alphabetic() || symbol == '×');
    let has_letters = || filled.clone().any(is_letter) && split_words(text).count() != filled_count;
    let is_identifier = || is_number(&cells) && has_repeated_digit(&cells);
    let make_title = || Line::Title(count_cell_characters::<G>(text));

    let role = if filled_count == 0 && width < 4 && text.chars().all(text::is_spacing) {
        return Line::Gap;
    } else if filled_count == 0 {
        Role::Empty
    } else if is_rule(&cells) {
        Role::Dashes
    } else if G::IS_STREAM && width < 3 {
        return make_title();
    } else if is_counting(filled.clone().skip_while(|&cell| cell == Cell::Word))
        && filled_count >= width.saturating_sub(2).clamp(if stray_count > 0 { 3 } else { 4 }, 9)
    {
        Role::Heading
    } else if cells.contains(&Cell::Word) {
        // A table's title is one field, perhaps with a number after it.
        let max_count = 1 + usize::from(G::IS_STREAM && first_word.starts_with(char::is_alphabetic));
        match filled.clone().next() == Some(Cell::Word) && filled_count <= max_count {
            true if cells[0] == Cell::Word => return make_title(),
            true => Role::Heading,
            false => Role::Required,
        }
    } else if is_date(trimmed) {
        // No row has both 0 and another mark for its blanks, but `25.3.1987` is a valid row.
        if trimmed.contains(['0', '/']) {
            return make_title();
        }
        Role::Heading
    } else if is_mostly_stray || has_letters() && is_title::<G>(trimmed, width) {
        return make_title();
    } else if G::IS_STREAM && is_compact && matches!(width, 4 | 6 | 8 | 9) && is_identifier() {
        Role::Heading
    } else {
        Role::Required
    };
    let box_width = find_box_width(text, width);
    Line::Row(Row { line, cells, role, first_word, box_width, is_compact, follows_gap: false })
}

pub fn is_number(cells: &[Cell]) -> bool {
    cells.iter().all(|cell| matches!(cell, Cell::Number(_)))
}

pub fn has_repeated_digit(cells: &[Cell]) -> bool {
    (1..cells.len()).any(|index| matches!(cells[index], Cell::Number(1..)) && cells[..index].contains(&cells[index]))
}

/// Whether `cells` count up from 0, 1 or A.
pub fn is_counting(cells: impl Iterator<Item = Cell> + Clone) -> bool {
    [0, 1, 10].into_iter().any(|first| cells.clone().zip(first..).all(|(cell, index)| cell.get_index() == Some(index)))
}

/// Whether `cells` are mostly dashes, with at most dots or crosses for corners.
pub fn is_rule(cells: &[Cell]) -> bool {
    let is_dash = |cell: &&Cell| matches!(cell, Cell::Char('-' | '–' | '—' | '−' | '_' | '*'));
    cells.iter().all(|cell| is_dash(&cell) || matches!(cell, Cell::Empty | Cell::Char('.' | '+')))
        && 2 * cells.iter().filter(is_dash).count() > cells.len()
}

/// Whether `text` is a day and a month, in either order, with a year before or after them, and perhaps a time.
fn is_date(text: &str) -> bool {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, ":"));
    let is_year = |part: &str| part.len() == 4 && matches!(part.parse(), Ok(1900..2100));
    let is_day = |part: &str| part.len() <= 2 && matches!(part.parse(), Ok(1..=31));
    let mut parts = date.split(['-', '.', '/']);
    let Some(((first, second), third)) = parts.next().zip(parts.next()).zip(parts.next()) else { return false };
    let has_year = is_year(first) && is_day(third) || is_day(first) && is_year(third);
    is_day(second) && has_year && parts.next().is_none() && time.contains(':')
}

/// Whether the letters in `text` are a word of a language, a size such as `9x9`, or column names such as `V1 V2 V3`.
fn is_title<G: Grammar>(text: &str, width: usize) -> bool {
    // Letters can be digits only in a row, whose groups of cells have equal lengths.
    let lengths = split_words(text).map(str::len).filter(|&length| length > 1);
    let width = if lengths.clone().min() == lengths.max() { width } else { 0 };
    let is_letter = |symbol: char, width| symbol.is_alphabetic() && !G::is_cell(Cell::Char(symbol), width);
    let is_syllable = |(first, second): (char, char)| {
        first != second && is_letter(first, width) && is_letter(second, width)
            || first.is_uppercase() && second.is_lowercase() && is_letter(first, 0) && is_letter(second, 0)
    };
    let is_size = |(rows, columns): (&str, &str)| rows == columns && matches!(rows.parse(), Ok(2..100));
    let names = split_words(text).skip(1).map(|name| name.strip_prefix(char::is_alphabetic)?.parse::<u32>().ok());
    let are_names = |first| names.clone().zip(first..).all(|(number, expected)| number == Some(expected));
    text.chars().zip(text.chars().skip(1)).any(is_syllable)
        || text.split_once(['x', '×']).is_some_and(is_size)
        || names.clone().nth(2).is_some() && (0..=2).any(are_names)
}

/// The total length of the words that consist of cells, other than dates and rules.
fn count_cell_characters<G: Grammar>(text: &str) -> usize {
    let words = split_words(text).filter(|word| !is_date(word)).map(|word| word.chars().map(Cell::from_char));
    let words = words.map(Vec::from_iter).filter(|cells| cells.len() < 3 || !is_rule(cells));
    words.filter(|cells| cells.iter().all(|&cell| G::is_cell(cell, 0))).map(|cells| cells.len()).sum()
}
