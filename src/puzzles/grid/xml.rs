//! Reads OpenSudoku XML, in which each `game` element has a puzzle in its `data` attribute.

use quick_xml::XmlVersion;
use quick_xml::events::Event;

use super::block::Block;
use super::document::{Document, read_lines};
use super::{Grammar, GridError, Result};

/// Appends the puzzles in `document`.
pub fn read_xml<G: Grammar>(block: &mut Block<G>, document: &Document, puzzles: &mut Vec<G::Puzzle>) -> Result<()> {
    block.close(false, puzzles)?;
    let (mut parser, mut depth) = (quick_xml::Reader::from_str(&document.text), 0);
    loop {
        let line = document.get_line(parser.buffer_position() as usize);
        let reject =
            |cause: &dyn std::fmt::Display| GridError::invalid(line, format!("invalid OpenSudoku XML: {cause}"));
        let event = parser.read_event().map_err(|error| reject(&error))?;
        match &event {
            Event::Start(element) | Event::Empty(element) if element.name().0 == "game" => {
                let data = element.try_get_attribute("data").map_err(|error| reject(&error))?;
                let data = data.ok_or_else(|| reject(&"the game has no data attribute"))?;
                let data = data.normalized_value(XmlVersion::Implicit1_0).map_err(|error| reject(&error))?;
                let cells = extract_givens(&data).ok_or_else(|| reject(&"unsupported saved game"))?;
                if read_lines(&block.grammar, [(line, cells)], puzzles)? == 0 {
                    return Err(reject(&"the game's data is not a puzzle"));
                }
            }
            Event::Start(root) if depth == 0 && root.name().0 != "opensudoku" => return Err(reject(&"unknown root")),
            Event::Text(text) if depth == 0 && !text.trim().is_empty() => return Err(reject(&"text outside the root")),
            Event::Eof if depth > 0 => return Err(reject(&"an element is not closed")),
            Event::Eof => return Ok(()),
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
}

/// The cells of `data`. A saved game of version 1 to 3 has `value|notes|editable|` for each cell, and its givens are
/// the cells that are not editable.
fn extract_givens(data: &str) -> Option<String> {
    let Some(saved_game) = data.strip_prefix("version:") else { return Some(data.into()) };
    let (version, cells) = saved_game.trim_start().split_once(char::is_whitespace)?;
    let fields = Vec::from_iter(cells.trim().split('|').filter(|field| !field.is_empty()));
    let givens = fields.as_chunks().0.iter().map(|&[value, _, editable]| if editable == "0" { value } else { "0" });
    (matches!(version, "1" | "2" | "3") && fields.len() == 3 * 81).then(|| givens.collect())
}
