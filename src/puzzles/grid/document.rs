//! Collects the lines of a JSON or XML document in a stream, until it is complete.

use super::block::Block;
use super::{Grammar, Result};
use crate::text;

#[derive(Debug, Default)]
pub struct Document {
    /// Empty outside a document.
    pub text: String,
    first_line: usize,
    /// The offset in `text` at which each line begins.
    line_starts: Vec<usize>,
    /// The number of open JSON brackets.
    depth: isize,
}

impl Document {
    /// Adds `text` to the document that it begins or continues, or else to `block`.
    pub fn push_line<G: Grammar>(
        &mut self,
        line: usize,
        text: &str,
        block: &mut Block<G>,
        puzzles: &mut Vec<G::Puzzle>,
    ) -> Result<()> {
        let trimmed = text.trim_matches(text::is_padding);
        if self.text.is_empty() {
            if !trimmed.starts_with(['{', '[']) && !trimmed.starts_with("<?xml") && !trimmed.starts_with("<opensudoku")
            {
                return block.push_line(line, text, puzzles);
            }
            (self.first_line, self.depth) = (line, 0);
        }
        self.line_starts.push(self.text.len());
        self.text.extend([trimmed, "\n"]);
        self.depth += count_open_brackets(trimmed);
        let is_complete = if self.text.starts_with('<') { trimmed.ends_with("</opensudoku>") } else { self.depth <= 0 };
        if is_complete { self.close(block, puzzles) } else { Ok(()) }
    }

    /// Reads the document. Text that is not JSON and has no key may be a list in another language, and goes to `block`.
    pub fn close<G: Grammar>(&mut self, block: &mut Block<G>, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
        let is_xml = self.text.starts_with('<');
        #[cfg(feature = "formats")]
        let is_parsed = match is_xml {
            true => super::xml::read_xml(block, self, puzzles).map(|()| true)?,
            false => super::json::read_json(block, self, puzzles)?,
        };
        #[cfg(not(feature = "formats"))]
        let is_parsed = match is_xml || self.is_structured() {
            true => {
                Err(super::GridError::invalid(self.first_line, "reading JSON or XML requires the feature `formats`"))?
            }
            false => false,
        };
        if !is_parsed {
            (self.first_line..)
                .zip(self.text.lines())
                .try_for_each(|(line, text)| block.push_line(line, text, puzzles))?;
        }
        self.text.clear();
        self.line_starts.clear();
        Ok(())
    }

    /// Whether the text has a key, and is not a flat object on one line, which can be read as any other record.
    pub fn is_structured(&self) -> bool {
        self.text.contains("\":") && (self.line_starts.len() > 1 || self.text.contains('['))
    }

    /// The line number of the byte at `offset` in `text`.
    #[cfg(feature = "formats")]
    pub fn get_line(&self, offset: usize) -> usize {
        self.first_line + self.line_starts.partition_point(|&start| start <= offset) - 1
    }
}

/// Reads lines from a document, each with its line number there. Returns the number of puzzles appended.
#[cfg(feature = "formats")]
pub fn read_lines<G: Grammar>(
    grammar: &G,
    lines: impl IntoIterator<Item = (usize, impl AsRef<str>)>,
    puzzles: &mut Vec<G::Puzzle>,
) -> Result<usize> {
    let (mut block, initial_count) = (Block::new(grammar.clone()), puzzles.len());
    lines.into_iter().try_for_each(|(line, text)| block.push_line(line, text.as_ref(), puzzles))?;
    block.close(true, puzzles)?;
    block.check_puzzles(puzzles, initial_count).map(|()| puzzles.len() - initial_count)
}

/// The opening brackets of `line` minus its closing ones, outside strings.
fn count_open_brackets(line: &str) -> isize {
    let (mut count, mut is_in_string, mut bytes) = (0, false, line.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => count += 1,
            b']' | b'}' if !is_in_string => count -= 1,
            _ => {}
        }
    }
    count
}
