//! The formats of a queens solution.

use backtrail::puzzles::queens::{Queens, Square};
use clap::ValueEnum;
use core::fmt::NumBuffer;

use super::MAX_DRAWN_SIZE;
use crate::failure::Outcome;
use crate::output::Output;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A drawing, with Q for a queen
    Board,
    /// Each row's column, counted from 1
    Line,
    /// Rows of 0 and 1
    Matrix,
    /// One object a line, with the columns counted from 1
    Json,
    /// A picture; several solutions make one sheet
    Svg,
}

pub struct Printer<'q> {
    queens: &'q Queens,
    format: Format,
    formatter: ColumnFormatter,
    /// The text of the board without queens, two bytes for each square.
    blank: Vec<u8>,
}

impl<'q> Printer<'q> {
    pub fn new(queens: &'q Queens, format: Format) -> Self {
        let size = queens.size();
        let mut blank = match format {
            Format::Board => b". ".repeat(size * size),
            Format::Matrix => b"0 ".repeat(size * size),
            _ => Vec::new(),
        };
        blank.chunks_exact_mut(2 * size).for_each(|row| row[2 * size - 1] = b'\n');
        if format == Format::Board {
            queens.blocked().for_each(|(row, column)| blank[2 * (row * size + column)] = b'X');
        }
        Self {
            queens,
            format,
            formatter: ColumnFormatter::new(size, if format == Format::Json { b',' } else { b' ' }),
            blank,
        }
    }

    pub fn print(&self, out: &mut Output, columns: &[usize]) -> Outcome {
        let size = self.queens.size();
        Ok(match self.format {
            Format::Line | Format::Json => {
                let (prefix, suffix) = if self.format == Format::Json { (r#"{"columns":["#, "]}") } else { ("", "") };
                let (mut chunks, mut prefix) = (columns.chunks(COLUMNS_PER_CHUNK), prefix.as_bytes());
                let last = chunks.next_back().unwrap_or_default();
                for chunk in chunks {
                    out.write_partial(|bytes| self.formatter.write(bytes, std::mem::take(&mut prefix), chunk))?;
                }
                out.write_line_with(|bytes| {
                    self.formatter.write(bytes, prefix, last);
                    bytes.pop();
                    bytes.extend(suffix.as_bytes());
                })
            }
            Format::Board | Format::Matrix => out.write_block(|bytes| {
                let start = bytes.len();
                bytes.extend(&self.blank);
                for (row, column) in columns.iter().enumerate() {
                    bytes[start + 2 * (row * size + column)] = if self.format == Format::Board { b'Q' } else { b'1' };
                }
            }),
            Format::Svg => return out.add_svg_grid(size * size, || self.queens.draw(columns)),
        }?)
    }
}

/// Prints the givens that clash, or says that there are none.
pub fn print_explanation(out: &mut Output, format: Format, conflict: Option<&Queens>) -> Outcome {
    let Some(conflict) = conflict else {
        return Ok(out.write_line(if format == Format::Json {
            r#"{"solvable":true}"#
        } else {
            "solvable: no givens clash"
        })?);
    };
    let to_one_based = |(row, column): Square| [row + 1, column + 1];
    let (placed, blocked) = (conflict.placed().iter().copied().map(to_one_based), conflict.blocked().map(to_one_based));
    Ok(match format {
        Format::Board | Format::Matrix => out.write_line(conflict.draw(&[]).to_string().trim_end()),
        Format::Line => {
            let words = placed.map(|[r, c]| format!("Q{r},{c}")).chain(blocked.map(|[r, c]| format!("X{r},{c}")));
            out.write_line(Vec::from_iter(words).join(" "))
        }
        Format::Json => {
            let (placed, blocked) = (Vec::from_iter(placed), Vec::from_iter(blocked));
            out.write_line(serde_json::json!({ "solvable": false, "placed": placed, "blocked": blocked }))
        }
        Format::Svg => return out.add_svg_grid(conflict.size().pow(2), || conflict.draw(&[])),
    }?)
}

/// A long line is written this many numbers at a time.
const COLUMNS_PER_CHUNK: usize = 1 << 14;

/// Writes columns as numbers, counted from 1, each with a separator after it.
struct ColumnFormatter {
    separator: u8,
    /// The first columns with their separators, padded, and their lengths. Formatting each number anew would take
    /// longer than finding the solution.
    cache: Vec<([u8; 16], usize)>,
    max_width: usize,
}

impl ColumnFormatter {
    fn new(size: usize, separator: u8) -> Self {
        let cache = (0..size.min(MAX_DRAWN_SIZE)).map(|column| Self::format(column, separator)).collect();
        Self { separator, cache, max_width: Self::format(size, separator).1 }
    }

    fn format(column: usize, separator: u8) -> ([u8; 16], usize) {
        let (mut padded, mut digits) = ([separator; 16], NumBuffer::new());
        let digits = (column + 1).format_into(&mut digits);
        padded[..digits.len()].copy_from_slice(digits.as_bytes());
        (padded, digits.len() + 1)
    }

    #[inline]
    fn write(&self, bytes: &mut Vec<u8>, prefix: &[u8], columns: &[usize]) {
        bytes.extend(prefix);
        let mut end = bytes.len();
        bytes.resize(end + columns.len() * self.max_width + 16, 0);
        for &column in columns {
            let (padded, len) = self.cache.get(column).copied().unwrap_or_else(|| Self::format(column, self.separator));
            bytes[end..end + 16].copy_from_slice(&padded);
            end += len;
        }
        bytes.truncate(end);
    }
}
