//! The reason that the page shows for a dead end, and its wording for any problem.

use super::{Replay, Square};
use crate::search::trace::{Branch, Cause, DeadEnd};

/// A reason names at most this many alternatives.
const MAX_LISTED_ALTERNATIVES: usize = 3;

/// Why a node is a dead end, and what the page highlights for it.
pub(crate) struct Explanation<V> {
    pub text: String,
    /// The row to highlight in a table.
    pub variable: Option<usize>,
    /// The rectangles to outline on a board.
    pub regions: Vec<Region>,
    /// The values that propagation assigns on its way to the conflict, which are in no step of the trace.
    pub implied: Vec<(usize, V)>,
}

impl<V> Explanation<V> {
    pub fn new(text: String, regions: impl IntoIterator<Item = Region>) -> Self {
        Self { text, variable: None, regions: regions.into_iter().collect(), implied: Vec::new() }
    }
}

/// A rectangle of squares, from its top left `corner`.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub corner: Square,
    pub height: usize,
    pub width: usize,
}

impl Region {
    pub fn square(corner: Square) -> Self {
        Self { corner, height: 1, width: 1 }
    }

    pub fn row(row: usize, width: usize) -> Self {
        Self { corner: (row, 0), height: 1, width }
    }

    pub fn column(column: usize, height: usize) -> Self {
        Self { corner: (0, column), height, width: 1 }
    }

    /// The squares, row by row.
    pub fn iter_squares(self) -> impl Iterator<Item = Square> + Clone {
        let (top, left) = self.corner;
        (top..top + self.height).flat_map(move |row| (left..left + self.width).map(move |column| (row, column)))
    }
}

impl<V> Replay<'_, V> {
    /// Explains `dead_end` from its recorded cause. Without one, it names the branch that failed.
    pub(super) fn explain_cause(&self, dead_end: &DeadEnd<V>) -> Explanation<V> {
        let describe_variable = |variable: usize, predicate: &str| Explanation {
            variable: Some(variable),
            ..Explanation::new(format!("{}: {predicate}.", (self.name)(variable)), [])
        };
        let describe_value = |kind: &str, variable: usize, value: &V| {
            describe_variable(variable, &format!("the {kind} {} leads to a conflict", (self.label)(variable, value)))
        };
        match (dead_end.cause, dead_end.path.last()) {
            (Cause::Bound, _) => Explanation::new("No solution here is better than the best so far.".into(), []),
            (&Cause::EmptyDomain(variable), _) => describe_variable(variable, "no consistent value is left"),
            (&Cause::AllValuesFail(variable), _) => match self.trace.givens.iter().find(|given| given.0 == variable) {
                Some((_, value)) => describe_value("given value", variable, value),
                None => describe_variable(variable, "every remaining value leads to a conflict"),
            },
            (Cause::AllAlternativesFail(alternatives), _) => Explanation::new(self.list_alternatives(alternatives), []),
            (Cause::Unknown, Some(Branch::Value(variable, value))) => describe_value("value", *variable, value),
            (Cause::Unknown, Some(Branch::Range(variable, first, last))) => {
                let range = self.format_range(*variable, first, last.as_ref());
                describe_variable(*variable, &format!("every value in {range} leads to a conflict"))
            }
            (Cause::Unknown, Some(Branch::Other)) => Explanation::new("This branch leads to a conflict.".into(), []),
            (Cause::Unknown, None) => Explanation::new("The rules conflict before the first choice.".into(), []),
        }
    }

    fn list_alternatives(&self, alternatives: &[(usize, V)]) -> String {
        let listed = alternatives.iter().take(MAX_LISTED_ALTERNATIVES);
        let mut descriptions = Vec::from_iter(
            listed.map(|(variable, value)| format!("{} = {}", (self.name)(*variable), (self.label)(*variable, value))),
        );
        if alternatives.len() > MAX_LISTED_ALTERNATIVES {
            descriptions.push(format!("{} more", alternatives.len() - MAX_LISTED_ALTERNATIVES));
        }
        format!("One of these is required, and each leads to a conflict: {}.", descriptions.join("; "))
    }

    pub(super) fn format_range(&self, variable: usize, first: &V, last: Option<&V>) -> String {
        let format_value = |value| (self.label)(variable, value);
        format!("{}…{}", format_value(first), last.map(format_value).unwrap_or_default())
    }
}
