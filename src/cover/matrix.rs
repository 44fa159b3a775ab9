//! Exact cover as a matrix of 0 and 1.

use std::fmt::Write;

use super::{Dlx, DlxError};
use crate::text;

/// A matrix of 0 and 1, converted to [`Dlx`] text. A column is a primary item, and a row is an option.
///
/// Spaces, commas, semicolons or tabs may separate the entries, and rows may be the lists of a nested list. A first row
/// of other text names the columns; if its first field is empty, each row begins with a label. Otherwise the columns
/// are named from `1`. Lines that begin with `|`, with `//`, or with `#` and a space are comments.
///
/// ```
/// use backtrail::Solver;
/// use backtrail::cover::{BinaryMatrix, Dlx};
///
/// let matrix = BinaryMatrix::parse("1 0 1\n1 1 0\n0 1 0")?.unwrap();
/// assert_eq!(matrix.dlx, "1 2 3\n1 3\n1 2\n2\n");
/// assert_eq!(Solver::new(Dlx::parse(&matrix.dlx)?.cover).count()?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BinaryMatrix {
    /// The problem as text for [`Dlx::parse`], with an option for each row that has a 1.
    pub dlx: String,
    /// The line numbers, from 1, of the rows that were left out because they have no 1.
    pub ignored: Vec<usize>,
}

impl BinaryMatrix {
    /// Reads a matrix, or returns `None` if `text` does not begin like one or is valid DLX text.
    ///
    /// Text that is valid in both formats, such as `0 1` above `1 0`, is DLX unless it has commas, semicolons or
    /// brackets.
    pub fn parse(text: &str) -> Result<Option<Self>, DlxError> {
        let mut rows = split_rows(text);
        let Some(first) = rows.next() else { return Ok(None) };
        let has_header = !is_binary(&first.1);
        let label_count = usize::from(has_header && first.1.first().is_some_and(String::is_empty));
        if has_header && !rows.take(3).any(|(_, row)| row.len() == first.1.len() && is_binary(&row[label_count..])) {
            return Ok(None);
        }
        let is_list = text.contains([',', ';', '[']) && !has_header;
        match (convert_rows(text, has_header, label_count), Dlx::parse(text).is_ok()) {
            (matrix, true) if matrix.is_err() || !is_list => Ok(None),
            (matrix, _) => matrix.map(Some),
        }
    }
}

fn convert_rows(text: &str, has_header: bool, label_count: usize) -> Result<BinaryMatrix, DlxError> {
    let mut rows = split_rows(text).peekable();
    let (first_line, first_row) = rows.peek().cloned().ok_or(DlxError::NoItems)?;
    let names = match rows.next_if(|_| has_header) {
        Some((_, header)) => {
            Vec::from_iter(header[label_count..].iter().map(|name| name.replace(char::is_whitespace, "_")))
        }
        None => (1..=first_row.len()).map(|column| column.to_string()).collect(),
    };
    if let Some(name) = names.iter().find(|name| name.is_empty() || name.contains(['|', ':'])) {
        return Err(DlxError::Malformed { line: first_line, word: name.clone(), expected: "a column name" });
    }
    // The items keep their line number, for the errors of `Dlx::parse`.
    let mut matrix = BinaryMatrix { dlx: "\n".repeat(first_line - 1) + &names.join(" ") + "\n", ignored: Vec::new() };
    for (line, row) in rows {
        let entries = &row[label_count.min(row.len())..];
        if let Some(entry) = entries.iter().find(|&entry| parse_entry(entry).is_none()) {
            return Err(DlxError::Malformed { line, word: entry.clone(), expected: "0 or 1, in a row of a matrix" });
        } else if entries.len() != names.len() {
            let cause = format!("this row of the matrix has {} entries, not {}", entries.len(), names.len());
            return Err(DlxError::Matrix { line, cause });
        }
        let items = names.iter().zip(entries).filter(|(_, entry)| parse_entry(entry) == Some(true));
        match Vec::from_iter(items.map(|(name, _)| name.as_str())).join(" ") {
            option if option.is_empty() => matrix.ignored.push(line),
            option => _ = writeln!(matrix.dlx, "{option}"),
        }
    }
    Ok(matrix)
}

/// Each row's line number and entries. In a nested list a row ends at its bracket, and otherwise with its line.
fn split_rows(text: &str) -> impl Iterator<Item = (usize, Vec<String>)> {
    let lines = text::iter_lines(text).map(|(number, line)| (number, line.trim_matches(text::is_padding)));
    let lines =
        lines.filter(|(_, line)| !line.is_empty() && !["|", "# ", "//"].iter().any(|&mark| line.starts_with(mark)));
    let is_nested_list = lines.clone().next().is_some_and(|(_, line)| line.starts_with('['));
    let parts = lines.flat_map(move |(number, line)| {
        line.split_inclusive(move |symbol| is_nested_list && symbol == ']').map(move |part| (number, part))
    });
    // A list that is never closed ends with the text.
    let mut row = (0, Vec::new());
    parts.chain([(0, "]")]).filter_map(move |(number, part)| {
        let fields = text::map_csv_fields(part, str::to_owned).filter(|_| !is_nested_list && part.contains([',', ';']));
        let words = part.split(|symbol| symbol == ',' || text::is_padding(symbol) || "[]".contains(symbol));
        row.0 = if row.1.is_empty() { number } else { row.0 };
        row.1.extend(fields.unwrap_or_else(|| words.filter(|word| !word.is_empty()).map(str::to_owned).collect()));
        if is_nested_list && !part.ends_with(']') {
            return None;
        }
        let (line, mut entries) = std::mem::take(&mut row);
        while entries.pop_if(|entry| entry.is_empty()).is_some() {}
        if let [word] = &entries[..]
            && word.bytes().all(|byte| byte.is_ascii_digit())
        {
            entries = word.chars().map(String::from).collect();
        }
        (!entries.is_empty()).then_some((line, entries))
    })
}

fn parse_entry(entry: &str) -> Option<bool> {
    match entry {
        "0" | "0." | "0.0" => Some(false),
        "1" | "1." | "1.0" => Some(true),
        _ => None,
    }
}

fn is_binary(entries: &[String]) -> bool {
    entries.iter().all(|entry| parse_entry(entry).is_some())
}
