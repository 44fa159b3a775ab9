//! The page that replays a search. `data.rs` serialises the trace, and the JavaScript files display it.

mod data;
mod explanation;
mod pieces;

use std::fmt::{Debug, Display};

use super::svg::escape_xml;
use super::{Grid, replace_control_characters};
use crate::search::trace::{DeadEnd, Ending, Trace};
use data::PageData;
pub(crate) use explanation::{Explanation, Region};

/// A row and a column, counted from 0.
type Square = (usize, usize);

type ValueFn<'a, V, T> = Box<dyn Fn(usize, &V) -> T + 'a>;

type ExplainFn<'a, V> = Box<dyn Fn(&DeadEnd<V>) -> Option<Explanation<V>> + 'a>;

/// A web page that replays a [`Trace`]: the variables or a [`Board`], beside the tree as it grows.
///
/// The page is one file, and loads nothing. Every label is shown as text, whatever it contains.
///
/// ```
/// use backtrail::{Solver, puzzles::Queens, render::Replay, trace::Until};
///
/// let trace = Solver::new(Queens::new(6)).trace(Until::first())?;
/// let page = Replay::new(&trace).title("Six queens").names(|row| format!("Row {row}")).html();
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("search.html");
/// std::fs::write(path, page)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a replay has no effect until `html` renders its page"]
pub struct Replay<'a, V> {
    trace: &'a Trace<V>,
    title: String,
    notes: Vec<String>,
    name: Box<dyn Fn(usize) -> String + 'a>,
    label: ValueFn<'a, V, String>,
    board: Option<Board<'a, V>>,
    explain: ExplainFn<'a, V>,
}

/// A grid on which a [`Replay`] shows the values, instead of a table.
pub struct Board<'a, V> {
    grid: Grid,
    square: ValueFn<'a, V, Square>,
    pieces: Option<Pieces<'a>>,
    given_pieces: Option<Vec<Square>>,
}

struct Pieces<'a> {
    glyph: char,
    attacks: Box<dyn Fn(Square, Square) -> bool + 'a>,
}

impl<'a, V> Board<'a, V> {
    /// `square` gives the row and the column at which a variable's value is shown. `grid` is the puzzle before the
    /// search: values go only into its blank cells.
    pub fn new(grid: Grid, square: impl Fn(usize, &V) -> (usize, usize) + 'a) -> Self {
        Self { grid, square: Box::new(square), pieces: None, given_pieces: None }
    }

    /// Shows each value as `glyph`, and shades the squares that it `attacks`, which gets the piece's square first.
    #[must_use]
    pub fn pieces(self, glyph: char, attacks: impl Fn((usize, usize), (usize, usize)) -> bool + 'a) -> Self {
        Self { pieces: Some(Pieces { glyph, attacks: Box::new(attacks) }), ..self }
    }

    /// Declares the `squares` on which [`pieces`](Self::pieces) are given. Every other cell that is not blank is then
    /// a blocked square.
    ///
    /// By default, a cell that is not blank holds a given piece if it shows the pieces' glyph, or if the search assigns
    /// a value there.
    #[must_use]
    pub fn given_pieces(self, squares: impl IntoIterator<Item = (usize, usize)>) -> Self {
        Self { given_pieces: Some(squares.into_iter().collect()), ..self }
    }

    /// The row-major index of `square`, if it is on the board.
    fn get_index(&self, (row, column): Square) -> Option<usize> {
        (row < self.grid.rows && column < self.grid.columns).then(|| row * self.grid.columns + column)
    }

    /// The row-major index of the square that shows `value` for `variable`, if it is on the board.
    fn locate_value(&self, variable: usize, value: &V) -> Option<usize> {
        self.get_index((self.square)(variable, value))
    }
}

impl<'a, V> Replay<'a, V> {
    /// A replay that shows values in their `Debug` form.
    pub fn new(trace: &'a Trace<V>) -> Self
    where
        V: Debug,
    {
        Self::labelled(trace, |_, value| format!("{value:?}"))
    }

    /// A replay that shows a variable's value as `label` gives it.
    pub fn labelled<L: Display>(trace: &'a Trace<V>, label: impl Fn(usize, &V) -> L + 'a) -> Self {
        Self {
            trace,
            title: "Backtracking search".into(),
            notes: Vec::new(),
            name: Box::new(|variable| format!("Variable {variable}")),
            label: Box::new(move |variable, value| label(variable, value).to_string()),
            board: None,
            explain: Box::new(|_| None),
        }
    }

    /// Sets the heading.
    pub fn title(self, title: impl Display) -> Self {
        Self { title: title.to_string(), ..self }
    }

    /// Adds a remark under the heading.
    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    /// Calls the variables by name, not by number.
    pub fn names<N: Display>(self, name: impl Fn(usize) -> N + 'a) -> Self {
        Self { name: Box::new(move |variable| name(variable).to_string()), ..self }
    }

    /// Shows the values on `board`.
    pub fn board(self, board: Board<'a, V>) -> Self {
        Self { board: Some(board), ..self }
    }

    /// Sets the puzzle's own explanation of a dead end, which takes precedence over the cause in the trace.
    pub(crate) fn explain_with(self, explain: impl Fn(&DeadEnd<V>) -> Option<Explanation<V>> + 'a) -> Self {
        Self { explain: Box::new(explain), ..self }
    }

    /// The page, as an HTML document.
    pub fn html(&self) -> String {
        let PageData { labels, json } = PageData::new(self);
        format!(
            include_str!("page.html"),
            title = escape_label(&self.title),
            summary = self.format_summary(),
            cut = if self.trace.ending() == Ending::Cut { "cut" } else { "" },
            ending = match self.trace.ending() {
                Ending::Exhausted => "Nothing is left to try.",
                Ending::Found => "The search is done.",
                Ending::Cut => "The replay is cut here.",
            },
            notes = String::from_iter(self.notes.iter().map(|note| format!("<p>{}</p>", escape_label(note)))),
            board = self.board.as_ref().map(|board| board.grid.svg()).unwrap_or_default(),
            labels = String::from_iter(labels.iter().map(|label| format!("<i>{}</i>", escape_label(label)))),
            data = json,
            style = include_str!("page.css"),
            script = concat!(
                include_str!("timeline.js"),
                include_str!("tree.js"),
                include_str!("scene.js"),
                include_str!("address.js"),
                include_str!("player.js"),
            ),
        )
    }

    fn format_summary(&self) -> String {
        let steps = format_count(self.trace.steps().len(), "step");
        let solutions = format_count(self.trace.solutions(), "solution");
        match self.trace.ending() {
            Ending::Exhausted => format!("The whole search takes {steps}, and finds {solutions}."),
            Ending::Found => format!("The search takes {steps} to find {solutions}."),
            Ending::Cut => format!("This replay is cut at {steps}, with {solutions} so far. The search goes on."),
        }
    }
}

fn escape_label(label: &str) -> String {
    escape_xml(&replace_control_characters(label))
}

fn format_count(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
