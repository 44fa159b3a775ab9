//! The replay of a Sudoku search, and the wording of its dead ends.

mod conflict;

use super::Sudoku;
use crate::render::{Board, Explanation, Region, Replay};
use crate::trace::{DeadEnd, Trace};
use conflict::{Conflict, ConflictFinder};

impl Sudoku {
    /// A replay of a search of this puzzle, on its grid. Each dead end names the cell or the unit that failed.
    pub fn replay<'a>(&'a self, trace: &'a Trace<u8>) -> Replay<'a, u8> {
        let (size, finder) = (self.shape.size(), ConflictFinder::new(self, &trace.givens));
        Replay::labelled(trace, |_, &digit| self.line(&[digit]))
            .title("Sudoku")
            .names(move |cell| format!("Row {}, column {}", cell / size + 1, cell % size + 1))
            .board(Board::new(self.draw(self.cells()), move |cell, _| (cell / size, cell % size)))
            .explain_with(move |dead_end| self.explain_dead_end(&finder, dead_end))
    }

    fn explain_dead_end(&self, finder: &ConflictFinder, dead_end: &DeadEnd<u8>) -> Option<Explanation<u8>> {
        let (conflict, implied) = finder.find_conflict(dead_end)?;
        let subject = if implied.is_some() { "Propagation leaves" } else { "There is" };
        let format_digit = |digit: u8| self.line(&[digit]);
        let (text, region) = match conflict {
            Conflict::RepeatedDigit { unit, digit } => {
                let (name, region) = self.describe_unit(unit);
                (format!("The digit {} is repeated in {name}.", format_digit(digit)), region)
            }
            Conflict::NoDigit { cell } => {
                let (name, region) = self.describe_cell(cell);
                (format!("{subject} no digit for {name}."), region)
            }
            Conflict::NoCell { unit, digit } => {
                let (name, region) = self.describe_unit(unit);
                (format!("{subject} no cell for {} in {name}.", format_digit(digit)), region)
            }
            Conflict::AllDigitsFail { cell } => {
                let (name, region) = self.describe_cell(cell);
                (format!("Every candidate for {name} leads to a conflict."), region)
            }
            Conflict::AllCellsFail { unit, digit } => {
                let (name, region) = self.describe_unit(unit);
                (format!("Every cell for {} in {name} leads to a conflict.", format_digit(digit)), region)
            }
        };
        Some(Explanation { implied: implied.unwrap_or_default(), ..Explanation::new(text, [region]) })
    }

    fn describe_cell(&self, cell: usize) -> (String, Region) {
        let (row, column) = (cell / self.shape.size(), cell % self.shape.size());
        (format!("row {}, column {}", row + 1, column + 1), Region::square((row, column)))
    }

    /// The name and the rectangle of `unit`, which is numbered as in `Shape::units`.
    fn describe_unit(&self, unit: usize) -> (String, Region) {
        let (size, (height, width)) = (self.shape.size(), self.shape.boxes());
        let index = unit % size;
        let (kind, region) = match unit / size {
            0 => ("row", Region::row(index, size)),
            1 => ("column", Region::column(index, size)),
            _ => {
                let first_cell = self.shape.locate_box_cell(index, 0);
                ("box", Region { corner: (first_cell / size, first_cell % size), height, width })
            }
        };
        (format!("{kind} {}", index + 1), region)
    }
}
