//! Lines, words and table fields, for every reader of text.

use std::cell::RefCell;

/// The vertical lines of a drawn table.
pub(crate) const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// The field delimiters of a spreadsheet export, in order of precedence.
pub(crate) const DELIMITERS: [char; 3] = ['\t', ';', ','];

thread_local! {
    /// A parser for each of the `DELIMITERS`. Building one takes far longer than parsing a line.
    static CSV_PARSERS: RefCell<[csv_core::Reader; 3]> =
        DELIMITERS.map(|delimiter| csv_core::ReaderBuilder::new().delimiter(delimiter as u8).build()).into();
}

/// The lines of `text` with their numbers from 1. They may end in LF, CR LF or CR.
pub(crate) fn iter_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

/// Whether `symbol` has no glyph: a default-ignorable code point of Unicode, or the Ctrl-Z that ends a DOS file.
#[inline]
pub(crate) fn is_invisible(symbol: char) -> bool {
    matches!(u32::from(symbol),
        0x1a | 0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
        | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfff8
        | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}

/// Whether `symbol` is white space or invisible.
#[inline(never)]
pub(crate) fn is_padding(symbol: char) -> bool {
    !symbol.is_ascii_graphic() && (symbol.is_whitespace() || is_invisible(symbol))
}

/// Whether `symbol` only surrounds cells: padding, bars, box drawing, brackets and quotes.
#[inline(always)]
pub(crate) fn is_spacing(symbol: char) -> bool {
    match symbol {
        ' ' | '|' | '[' | ']' | '(' | ')' | '{' | '}' | '"' | '\'' | '`' => true,
        '!'..='~' => false,
        _ => is_padding(symbol) || matches!(symbol, '─'..='╿' | '‘'..='‟'),
    }
}

/// Whether `symbol` ends a word.
#[inline]
pub(crate) fn is_separator(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | ':' | '!' | '=' | '/') || is_spacing(symbol)
}

/// The non-empty parts of `text` between separators.
pub(crate) fn split_words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Applies `convert` to each trimmed field of a CSV record. Returns `None` if `line` has no delimiter.
pub(crate) fn map_csv_fields<T>(line: &str, mut convert: impl FnMut(&str) -> T) -> Option<Vec<T>> {
    memchr::memchr3(b'\t', b';', b',', line.as_bytes())?;
    // A stray tab must not take precedence over commas, nor decimal commas over semicolons.
    let counts = DELIMITERS.map(|delimiter| memchr::memchr_iter(delimiter as u8, line.as_bytes()).count());
    let index = counts.iter().position(|count| counts.iter().all(|&other| 2 * count > other))?;
    let (mut bytes, mut ends) = (vec![0; line.len()], vec![0; counts[index] + 1]);
    let field_count = CSV_PARSERS.with_borrow_mut(|parsers| {
        parsers[index].reset();
        let (_, _, byte_count, field_count) = parsers[index].read_record(line.as_bytes(), &mut bytes, &mut ends);
        field_count + parsers[index].read_record(&[], &mut bytes[byte_count..], &mut ends[field_count..]).3
    });
    let (fields, mut start) = (str::from_utf8(&bytes).ok()?, 0);
    let get_field = |&end: &usize| convert(fields[std::mem::replace(&mut start, end)..end].trim_matches(is_spacing));
    Some(ends[..field_count].iter().map(get_field).collect())
}
