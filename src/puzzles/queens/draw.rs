use super::{Queens, Square, attacks};
use crate::render::{Board, Cell, Explanation, Grid, Region, Replay};
use crate::trace::{Cause, Trace};

const QUEEN: char = '♛';

impl Queens {
    /// The board with its givens, and a queen in each row at the given column. Without columns, it is the puzzle.
    pub fn draw(&self, columns: &[usize]) -> Grid {
        let (queen, blocked) = (Cell::new('Q').glyph(QUEEN), Cell::new('X').glyph('×'));
        let cell = |row, column| match (row, column) {
            square if columns.get(row) == Some(&column) || self.is_placed(square) => queen.clone(),
            square if self.is_blocked(square) => blocked.clone(),
            _ => Cell::blank(),
        };
        Grid::from_fn(self.size, self.size, cell).checkered()
    }

    /// A replay of a search of this board, with its queens and the squares that they attack.
    pub fn replay<'a>(&self, trace: &'a Trace<usize>) -> Replay<'a, usize> {
        let board = Board::new(self.draw(&[]), |row, &column| (row, column)).pieces(QUEEN, attacks);
        let (size, blocked_given) = (self.size, self.placed().iter().copied().find(|&square| self.is_blocked(square)));
        Replay::labelled(trace, |_, column| column + 1)
            .names(|row| format!("Row {}", row + 1))
            .title(format_args!("{size} queen{}", if size == 1 { "" } else { "s" }))
            .board(board.given_pieces(self.placed().iter().copied()))
            .explain_with(move |dead_end| explain_dead_end(dead_end.cause, size, blocked_given))
    }
}

/// Explains the dead ends that the attacked squares do not. `blocked_given` is a placed queen on a blocked square.
fn explain_dead_end(cause: &Cause<usize>, size: usize, blocked_given: Option<Square>) -> Option<Explanation<usize>> {
    if let Some(square @ (row, column)) = blocked_given {
        let text = format!("The given queen in row {}, column {} is on a blocked square.", row + 1, column + 1);
        return Some(Explanation::new(text, [Region::square(square)]));
    }
    // The exact-cover search branches on a row or on a column, and skips the squares for which propagation fails.
    let (kind, index, region) = match cause {
        &Cause::AllValuesFail(row) => ("row", row, Region::row(row, size)),
        Cause::AllAlternativesFail(squares) => {
            let column = squares.first()?.1;
            ("column", column, Region::column(column, size))
        }
        _ => return None,
    };
    Some(Explanation::new(format!("Every safe square in {kind} {} leads to a conflict.", index + 1), [region]))
}
