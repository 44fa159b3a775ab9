use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::{Cover, CoverError};
use crate::text;

/// An exact-cover problem in the text format of Knuth's DLX programs.
///
/// Blank lines and lines that begin with `|` are skipped. The first other line is `primary items | secondary items`,
/// and each later one is an option: its items, with spaces between them. `x:c` gives the secondary item `x` the colour
/// `c`. Names and colours may have any length.
///
/// Multiplicities, such as `2|c`, are an error. So are two names, or two colours, that differ only by Unicode
/// normalisation or by invisible characters.
///
/// ```
/// use backtrail::{Solver, cover::Dlx};
///
/// let Dlx { cover, .. } = Dlx::parse("a b | x\na x:red\nb x:blue\nb x:red")?;
/// let solution = Solver::new(&cover).first()?.unwrap();
/// assert!(cover.chosen(&solution).eq(&["a x:red", "b x:red"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dlx<'t> {
    /// The problem. An option is its line of the text.
    pub cover: Cover<&'t str, &'t str>,
    /// The numbers, from 1, of the lines that were left out because their option has no primary item.
    pub ignored: Vec<usize>,
}

/// An error in a [`Dlx`] text or a [`BinaryMatrix`](super::BinaryMatrix). Lines are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DlxError {
    /// There is nothing but comments.
    #[error("there is no line of items (a line that begins with | is a comment)")]
    NoItems,
    /// A word is neither a name nor, in an option, `name:colour`.
    #[error("line {line}: {word:?} is not {expected}")]
    Malformed {
        /// The line.
        line: usize,
        /// The word.
        word: String,
        /// What may stand there.
        expected: &'static str,
    },
    /// An item is unknown, repeated or wrongly coloured.
    #[error("line {line}: {error}")]
    Item {
        /// The line.
        line: usize,
        /// What is wrong.
        error: CoverError,
    },
    /// An item has a multiplicity, as in Knuth's DLX3.
    #[error(
        "line {line}: {word:?} gives an item a multiplicity, and multiplicities are not supported \
         (if the bar begins the secondary items, put spaces around it)"
    )]
    Multiplicity {
        /// The line.
        line: usize,
        /// The item with its multiplicity.
        word: String,
    },
    /// Two names, or two colours, look the same and are different strings.
    #[error(
        "line {line}: \"{}\" and \"{}\" on line {other_line} differ only by Unicode normalisation or \
         invisible characters",
        word.escape_default(),
        other.escape_default()
    )]
    Confusable {
        /// The line.
        line: usize,
        /// The name or colour there.
        word: String,
        /// The line of the earlier spelling.
        other_line: usize,
        /// The earlier spelling.
        other: String,
    },
    /// A matrix has rows of different lengths.
    #[error("line {line}: {cause}")]
    Matrix {
        /// The line.
        line: usize,
        /// What is wrong.
        cause: String,
    },
    /// The line of items does not fit the options, and looks like a comment or a list of another format.
    #[error("{error}; line {items} was read as the items, but {rule}")]
    Foreign {
        /// What went wrong.
        error: Box<DlxError>,
        /// The line of items.
        items: usize,
        /// The rule of the format that it seems to break.
        rule: &'static str,
    },
}

impl<'t> Dlx<'t> {
    /// Reads a problem.
    pub fn parse(text: &'t str) -> Result<Self, DlxError> {
        let mut lines = split_lines(text);

        // Different bytes that were no UTF-8 have become the same character, so names with it cannot be told apart.
        let mut words = lines.clone().flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)));
        if text.contains(char::REPLACEMENT_CHARACTER)
            && let Some((line, word)) = words.find(|(_, word)| word.contains(char::REPLACEMENT_CHARACTER))
        {
            return Err(DlxError::Malformed {
                line,
                word: word.into(),
                expected: "valid text: save the file as UTF-8",
            });
        }

        if !text.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
            check_spellings(lines.clone())?;
        }

        let (line, items) = lines.next().ok_or(DlxError::NoItems)?;
        if let Some(word) = items.split_whitespace().find(|word| has_multiplicity(word)) {
            return Err(DlxError::Multiplicity { line, word: word.into() });
        }
        Self::from_lines(line, items, lines).map_err(|error| match find_broken_rule(items) {
            Some(rule) => DlxError::Foreign { error: error.into(), items: line, rule },
            None => error,
        })
    }

    /// Reads a problem that was validated earlier, such as one in a job file, taking each word literally.
    ///
    /// Unlike [`parse`](Self::parse), it reads `2|c` as the primary item `2` and the secondary item `c`, and treats
    /// names that look the same as different. Text that `parse` accepts gives the same problem.
    pub fn parse_literal(text: &'t str) -> Result<Self, DlxError> {
        let mut lines = split_lines(text);
        let (line, items) = lines.next().ok_or(DlxError::NoItems)?;
        Self::from_lines(line, items, lines)
    }

    fn from_lines(
        line: usize,
        items: &'t str,
        lines: impl Iterator<Item = (usize, &'t str)>,
    ) -> Result<Self, DlxError> {
        let (primary, secondary) = items.split_once('|').unwrap_or((items, ""));
        let (primary, secondary) = (primary.split_whitespace(), secondary.split_whitespace());
        if let Some(word) = primary.clone().chain(secondary.clone()).find(|name| name.contains([':', '|'])) {
            return Err(DlxError::Malformed { line, word: word.into(), expected: "a name: those have no : or |" });
        }
        let mut cover = Cover::new(primary, secondary).map_err(|error| DlxError::Item { line, error })?;

        let (mut ignored, mut colours, mut items) = (Vec::new(), HashMap::new(), Vec::new());
        for (line, option) in lines {
            for word in option.split_whitespace() {
                items.push(match word.split_once(':') {
                    None => (word, None),
                    Some((name, colour)) if name.is_empty() || colour.is_empty() => {
                        return Err(DlxError::Malformed { line, word: word.into(), expected: "item or item:colour" });
                    }
                    Some((name, colour)) => {
                        let next = colours.len();
                        (name, Some(*colours.entry(colour).or_insert(next)))
                    }
                });
            }
            match cover.add_coloured(option, items.drain(..)) {
                Err(CoverError::NoPrimary) => ignored.push(line),
                added => added.map_err(|error| DlxError::Item { line, error })?,
            }
        }
        Ok(Self { cover, ignored })
    }
}

/// The trimmed lines that are neither blank nor comments, with their numbers.
fn split_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    // A Ctrl-Z at the end of the file would otherwise change the last colour. Job files store untrimmed lines, so
    // changing this set changes their meaning.
    let is_padding = |symbol: char| {
        symbol.is_whitespace()
            || matches!(u32::from(symbol), 0x1a | 0xad | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060 | 0xfeff)
    };
    let lines = text::iter_lines(text).map(move |(number, line)| (number, line.trim_matches(is_padding)));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('|'))
}

/// Whether `word` is `count|name` or `min:max|name`.
fn has_multiplicity(word: &str) -> bool {
    let is_count = |count: &str| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit());
    word.split_once('|').is_some_and(|(counts, name)| !name.is_empty() && counts.splitn(2, ':').all(is_count))
}

/// Rejects a name or a colour that is invisible, or that looks like an earlier one and is another string.
fn check_spellings<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Result<(), DlxError> {
    let mut spellings = HashMap::new();
    for (line, text) in lines {
        for word in text.split_whitespace() {
            let (names, colour) = word.split_once(':').unwrap_or((word, ""));
            let parts = names.split('|').map(|name| (false, name)).chain([(true, colour)]);
            for (is_colour, part) in parts.filter(|(_, part)| !part.is_empty()) {
                let visible = part.chars().filter(|&symbol| !symbol.is_control() && !text::is_invisible(symbol));
                let key = String::from_iter(visible.nfc());
                if key.is_empty() {
                    return Err(DlxError::Malformed { line, word: part.into(), expected: "a visible name or colour" });
                }
                let (other_line, other) = *spellings.entry((is_colour, key)).or_insert((line, part));
                if other != part {
                    return Err(DlxError::Confusable { line, word: part.into(), other_line, other: other.into() });
                }
            }
        }
    }
    Ok(())
}

/// Names may have any of these marks, so they are only a hint where the text has an error.
fn find_broken_rule(items: &str) -> Option<&'static str> {
    if ["#", "//", "%"].iter().any(|mark| items.starts_with(mark)) {
        Some("only | begins a comment")
    } else {
        let is_list = items.contains(", ") || items.contains([',', ';']) && !items.contains(char::is_whitespace);
        is_list.then_some("only spaces and tabs separate names")
    }
}
