//! Splits a line into cells, whatever the puzzle.

use std::borrow::Cow;

use crate::text::{self, BARS, split_words};

/// The text of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    /// An empty field of a table.
    Empty,
    Number(u32),
    /// Any single character but a digit.
    Char(char),
    /// A field of a table with any other text.
    Word,
}

impl Cell {
    pub fn from_char(symbol: char) -> Self {
        match symbol {
            '0'..='9' => Self::Number(u32::from(symbol) - u32::from('0')),
            '０'..='９' => Self::Number(u32::from(symbol) - u32::from('０')),
            _ => Self::Char(symbol),
        }
    }

    fn from_word(word: &str) -> Self {
        let word = word.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(word);
        match (word.parse(), word.as_bytes()) {
            (Ok(symbol), _) => Self::from_char(symbol),
            (_, []) => Self::Empty,
            (_, b".." | b"--" | b"__") => Self::Char(word.as_bytes()[0].into()),
            (_, b"NA" | b"NaN" | b"nan" | b"None" | b"null") => Self::Char('.'),
            _ => parse_number(word).map_or(Self::Word, Self::Number),
        }
    }

    /// The number, or the letter's value as a digit in base 36.
    pub fn get_index(self) -> Option<u32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Char(letter) => letter.to_digit(36),
            _ => None,
        }
    }
}

/// An integer, which a program may have written as a float: `5`, `05`, `5.0`, `5,00` or `5.000e+00`.
fn parse_number(word: &str) -> Option<u32> {
    if word.contains('+') {
        let number = word.parse::<f64>().ok().filter(|_| word.contains(['e', 'E']))?;
        return (f64::from(number as u8) == number).then_some(number as u32);
    }
    match word.split_once(['.', ',']) {
        Some((digits, "0" | "00")) if digits.len() <= 2 => digits.parse().ok(),
        _ => word.parse().ok().filter(|_| word.len() <= 2 || !word.starts_with('0')),
    }
}

/// The bit mask of the digits of `number`, with bit 0 for the digit 1, if they can be the candidates of a 9x9 cell.
pub fn parse_candidates(number: u32) -> Option<u16> {
    let digits = (0..=number.checked_ilog10()?).map(|exponent| number / 10_u32.pow(exponent) % 10);
    let mask = digits.clone().fold(0_u16, |mask, digit| mask | 1 << digit >> 1);
    // Nine digits in any other order are a row of a solution.
    (mask.count_ones() as usize == digits.count() && (mask != 0x1ff || number == 123_456_789)).then_some(mask)
}

/// Splits `line` before its `#` or `//` comment.
pub fn split_comment(line: &str) -> (&str, &str) {
    const FORMULA_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"];
    let starts_comment = |&index: &usize| match line.split_at(index) {
        (before, rest) if rest.starts_with('/') => rest.starts_with("//") && !before.ends_with(':'),
        (_, rest) if FORMULA_ERRORS.iter().any(|error| rest.starts_with(error)) => false,
        // Between two cells of a word that is shorter than a 9x9 puzzle, `#` is a stray character.
        (before, rest) => {
            let word_length = before.chars().rev().take(81).take_while(|&symbol| !text::is_separator(symbol)).count();
            matches!(word_length, 0 | 81) || rest[1..].starts_with(|next: char| next == ' ' || next.is_alphabetic())
        }
    };
    line.split_at(memchr::memchr2_iter(b'#', b'/', line.as_bytes()).find(starts_comment).unwrap_or(line.len()))
}

/// Removes what mail, word processors and programming languages add to a row.
pub fn normalize_line(line: &str) -> Cow<'_, str> {
    let mut line = line.trim_start_matches('>');
    if let Some(bracket) = memchr::memchr(b'[', line.as_bytes()) {
        // `board = [[` and `array([[` share a line with the first row.
        if line[bracket..].starts_with("[[") && line[..bracket].trim_end().ends_with(['=', '(']) {
            line = &line[bracket..];
        }
        // NumPy prints `[5. 0.]`, where the dots are not blanks.
        if split_words(line).all(|word| word.strip_suffix('.').is_some_and(|digits| digits.parse::<u8>().is_ok())) {
            return line.replace('.', "").into();
        }
    }
    if !line.is_ascii() && line.contains('…') { line.replace('…', "...").into() } else { line.into() }
}

/// Applies `convert` to each field of a CSV record, or of a row with a bar after each cell, as in Markdown.
fn map_fields<T>(line: &str, mut convert: impl FnMut(&str) -> T) -> Option<Vec<T>> {
    if let Some(fields) = text::map_csv_fields(line, &mut convert) {
        // In a program's list, commas only separate the elements, and none is empty.
        return memchr::memchr3(b']', b'}', b')', line.as_bytes()).is_none().then_some(fields);
    }
    // Two adjacent bars are one thick line, and fewer than four parts are boxes.
    let inner = line.trim_matches(text::is_padding).strip_suffix(BARS)?;
    let fields = inner.split(BARS).filter(|field| !field.is_empty());
    let is_table = fields.clone().count() >= 4 && !inner.contains(['─', '━', '═']);
    is_table.then(|| fields.map(|field| convert(field.trim_matches(text::is_spacing))).collect())
}

/// The cells of `line`: its fields, or else its words, or else its characters. The string is the first `Cell::Word`.
pub fn split_cells(line: &str) -> (Vec<Cell>, String) {
    // A large number is one cell only as a row label or as a list of candidates.
    let has_plausible_numbers = |cells: &[Cell]| {
        cells.iter().all(|&cell| match cell {
            Cell::Number(number @ 100..) if number as usize > cells.len() => {
                (9..=11).contains(&cells.len()) && parse_candidates(number).is_some()
            }
            _ => true,
        })
    };
    let mut first_word = String::new();
    let fields = map_fields(line, |field| {
        let cell = Cell::from_word(field);
        if cell == Cell::Word && first_word.is_empty() {
            first_word = field.chars().take(20).collect();
        }
        cell
    });
    if let Some(cells) = fields.filter(|cells| has_plausible_numbers(cells)) {
        let word_count = cells.iter().filter(|&&cell| cell == Cell::Word).count();
        let is_row_in_one_field = cells.iter().all(|cell| matches!(cell, Cell::Word | Cell::Empty))
            && !first_word.contains(|symbol: char| symbol.is_alphabetic() && !"QqXx".contains(symbol));
        if word_count == 0 || 2 * word_count < cells.len() && cells.len() >= 4 && !is_row_in_one_field {
            return (cells, first_word);
        }
    }

    // `12 34` is four cells, because a row with two-digit cells has at least nine.
    let mut words = split_words(line);
    let mut cells = Vec::with_capacity(line.len().min(32));
    let is_one_cell_per_word = words.clone().map(Cell::from_word).all(|cell| {
        cells.push(cell);
        cell != Cell::Word
    });
    let is_spelled_out = || line.contains(".0 ") || line.contains(['+', 'N', 'n']);
    if is_one_cell_per_word && (cells.len() >= 9 || is_spelled_out()) && has_plausible_numbers(&cells) {
        return (cells, String::new());
    }
    cells.clear();
    // A label such as `12` or `3.` is one cell, unless it is as long as the next group of cells.
    if let Some((first, second)) = words.clone().next().zip(words.clone().nth(1))
        && let Ok(label @ 1..) = first.strip_suffix('.').unwrap_or(first).parse::<u32>()
        && first.len() != second.len()
        && !first.starts_with('0')
        && label as usize <= words.clone().skip(1).map(str::len).sum()
    {
        cells.push(Cell::Number(label));
        words.next();
    }
    cells.extend(words.flat_map(str::chars).map(Cell::from_char));
    (cells, String::new())
}

/// The number of cells between bars, if those are at equal distances in a row of `width` cells. A label may come first.
pub fn find_box_width(line: &str, width: usize) -> Option<usize> {
    let is_bar = |symbol| symbol == '!' || BARS.contains(&symbol);
    let is_one_cell_per_word = line.contains(is_bar).then(|| split_words(line).count() == width)?;
    let count_cells = |word: &str| if is_one_cell_per_word { 1 } else { word.chars().count() };
    let mut widths = line.split(is_bar).map(|group| split_words(group).map(count_cells).sum()).filter(|&sum| sum > 0);
    let (first, second): (usize, usize) = (widths.next()?, widths.next()?);
    (second > 1 && [1, second, second + 1].contains(&first) && widths.all(|other| other == second)).then_some(second)
}
