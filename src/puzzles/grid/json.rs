//! Finds puzzles in JSON. An object is a record with one puzzle, or a wrapper around arrays of them.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::block::Block;
use super::document::{Document, read_lines};
use super::{Grammar, GridError};

/// Each level of nesting parses its text again, so a limit keeps the time linear.
const MAX_DEPTH: usize = 16;

/// A field that cannot be read is metadata if it has fewer digits and dots than this and its record has a puzzle.
const MIN_DAMAGED_CELLS: usize = 40;

/// The text of a key (empty in an array) and of its value. Both are slices of the document, which gives their lines.
type Entry<'t> = (&'t str, &'t str);

struct EntryVisitor;

impl<'t> Visitor<'t> for EntryVisitor {
    type Value = Vec<Entry<'t>>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| array.next_element::<&RawValue>().transpose())
            .map(|value| Ok(("", value?.get())))
            .collect()
    }

    fn visit_map<A: MapAccess<'t>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| object.next_entry::<&RawValue, &RawValue>().transpose());
        entries.map(|entry| entry.map(|(key, value)| (key.get(), value.get()))).collect()
    }
}

/// The entries of an array or an object, in order and with any repeated keys.
fn parse_container(text: &str) -> serde_json::Result<Vec<Entry<'_>>> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let entries = deserializer.deserialize_any(EntryVisitor)?;
    deserializer.end().map(|()| entries)
}

/// Whether `text`, which has these entries, is an array of single cells.
fn is_row(text: &str, entries: &[Entry]) -> bool {
    let is_cell =
        |value: &str| !value.starts_with(['[', '{']) && (!value.starts_with('"') || decode_value(value).len() <= 3);
    text.starts_with('[') && entries.iter().all(|&(_, value)| is_cell(value))
}

/// The content of a string, or the text of any other value.
fn decode_value(value: &str) -> Cow<'_, str> {
    let parse = || serde_json::from_str(value).map_or(value.into(), Cow::Owned);
    if value.contains('\\') { parse() } else { value.trim_matches('"').into() }
}

/// Appends the puzzles in `document`. Returns `false` if it is one row of a grid, or a list in another language.
pub fn read_json<G: Grammar>(
    block: &mut Block<G>,
    document: &Document,
    puzzles: &mut Vec<G::Puzzle>,
) -> super::Result<bool> {
    let text = document.text.trim_end();
    match parse_container(text) {
        Ok(entries) if !is_row(text, &entries) => {
            block.close(false, puzzles)?;
            let (initial_count, mut walker) = (puzzles.len(), Walker { grammar: &block.grammar, document, puzzles });
            walker.read_container(text, &entries, 0)?;
            if walker.puzzles.len() > initial_count { Ok(true) } else { Err(walker.reject_value(text)) }
        }
        Err(error) if document.is_structured() => {
            let cause = format!("invalid JSON: {}", error.to_string().split(" at line ").next().unwrap_or_default());
            Err(GridError::invalid(document.get_line(0) + error.line().max(1) - 1, cause))
        }
        _ => Ok(false),
    }
}

struct Walker<'w, G: Grammar> {
    grammar: &'w G,
    document: &'w Document,
    puzzles: &'w mut Vec<G::Puzzle>,
}

impl<G: Grammar> Walker<'_, G> {
    fn get_line(&self, value: &str) -> usize {
        self.document.get_line(value.as_ptr().addr() - self.document.text.as_ptr().addr())
    }

    fn reject_value(&self, value: &str) -> GridError {
        GridError::invalid(self.get_line(value), "the JSON value that begins here holds no puzzle")
    }

    /// Appends the puzzles in `value`, and returns whether they are the elements of a collection.
    fn read_value(&mut self, value: &str, depth: usize) -> super::Result<bool> {
        let line = self.get_line(value);
        if depth > MAX_DEPTH {
            return Err(GridError::invalid(line, format!("the JSON is nested more than {MAX_DEPTH} levels deep")));
        } else if value.starts_with(['[', '{']) {
            let entries = parse_container(value).map_err(|error| GridError::invalid(line, error.to_string()))?;
            return self.read_container(value, &entries, depth + 1);
        } else if value.starts_with('"') && value.len() >= 18 {
            let text = decode_value(value);
            match self.grammar.read_leading_puzzle(&text) {
                Some((puzzle, length)) if length == text.len() => self.puzzles.push(puzzle),
                _ => _ = read_lines(self.grammar, text.lines().map(|text| (line, text)), self.puzzles)?,
            }
        }
        Ok(false)
    }

    /// `value` as a line of text, if it is a string of one line or an array of cells.
    fn format_row(&self, value: &str) -> Option<(usize, String)> {
        let text = match parse_container(value) {
            Ok(cells) if is_row(value, &cells) => {
                Vec::from_iter(cells.iter().map(|cell| decode_value(cell.1))).join(";")
            }
            _ => (value.starts_with('"') && !value.contains("\\n")).then(|| decode_value(value))?.into(),
        };
        Some((self.get_line(value), text))
    }

    fn read_container(&mut self, text: &str, entries: &[Entry], depth: usize) -> super::Result<bool> {
        if text.starts_with('{') {
            return self.read_object(text, entries, depth);
        }
        let rows = match is_row(text, entries) {
            true => Some(Vec::from_iter(self.format_row(text).filter(|_| entries.len() >= 16))),
            false => entries.iter().map(|&(_, value)| self.format_row(value)).collect(),
        };
        if let Some(rows) = rows {
            return Ok(read_lines(self.grammar, rows, self.puzzles)? > 1);
        }
        // If any element of a collection holds a puzzle, each must.
        let (initial_count, mut first_empty) = (self.puzzles.len(), None);
        for &(_, value) in entries {
            let count = self.puzzles.len();
            self.read_value(value, depth)?;
            first_empty = first_empty.or((self.puzzles.len() == count).then_some(value));
            if let Some(value) = first_empty.filter(|_| self.puzzles.len() > initial_count) {
                self.puzzles.truncate(count);
                return Err(self.reject_value(value));
            }
        }
        Ok(self.puzzles.len() > initial_count)
    }

    fn read_object(&mut self, text: &str, entries: &[Entry], depth: usize) -> super::Result<bool> {
        let has_prefix = |key: &str, name: &str| key.get(1..=name.len()).is_some_and(|s| s.eq_ignore_ascii_case(name));
        let is_solution = |key: &str| ["solution", "solved", "answer"].iter().any(|name| has_prefix(key, name));
        let (initial_count, mut is_collection, mut first_error) = (self.puzzles.len(), false, None);
        // A solution is read only if its record has nothing else.
        for reads_solutions in [false, true] {
            for &(_, value) in entries.iter().filter(|&&(key, _)| is_solution(key) == reads_solutions) {
                let count_cells = || value.bytes().filter(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
                let count = self.puzzles.len();
                match self.read_value(value, depth) {
                    Ok(is_array) => is_collection |= is_array,
                    Err(error) if self.puzzles.len() > count || count_cells() >= MIN_DAMAGED_CELLS => {
                        return Err(error);
                    }
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
            if self.puzzles.len() > initial_count {
                break;
            } else if let Some(error) = first_error {
                return Err(error);
            }
        }
        let boxes = entries.iter().find(|&&(key, _)| key == "\"boxes\"").map_or("", |&(_, value)| value);
        if !is_collection && self.puzzles.len() > initial_count + usize::from(boxes.is_empty()) {
            let grids = self.puzzles.split_off(initial_count);
            self.puzzles.extend(self.grammar.select_puzzles(self.get_line(text), grids, boxes)?);
        }
        Ok(is_collection)
    }
}
