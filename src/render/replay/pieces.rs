//! The attacks on a board with pieces, and the dead ends that they explain.

use super::{Board, Explanation, Region, Square};
use crate::search::trace::{Branch, Cause, DeadEnd, Step, Trace};

/// The attacks of every piece that a replay shows. Squares are row-major indices.
pub(super) struct AttackTable<'r, 'a, V> {
    board: &'r Board<'a, V>,
    pub given_pieces: Vec<usize>,
    /// For each square that ever holds a piece, the squares that it attacks.
    pub attacks: Vec<Vec<usize>>,
    /// The rows, and then the columns, that have no given piece and hold a piece in every solution.
    required_lines: Vec<Line>,
}

struct Line {
    kind: &'static str,
    index: usize,
    region: Region,
    /// The squares that are not blocked.
    open_squares: Vec<usize>,
}

impl<'r, 'a, V> AttackTable<'r, 'a, V> {
    /// `None` if `board` has no pieces.
    pub fn new(board: &'r Board<'a, V>, trace: &Trace<V>) -> Option<Self> {
        let (pieces, grid) = (board.pieces.as_ref()?, &board.grid);
        let (mut is_used, mut all_on_board) = (vec![false; grid.cells.len()], true);
        for (variable, value) in iter_assignments(trace) {
            match board.locate_value(variable, value) {
                Some(square) => is_used[square] = true,
                None => all_on_board = false,
            }
        }

        let holds_piece = |&square: &usize| {
            let cell = &grid.cells[square];
            let shows_glyph = |label: &str| cell.glyph == Some(pieces.glyph) || label.chars().eq([pieces.glyph]);
            cell.label.as_deref().is_some_and(|label| is_used[square] || shows_glyph(label))
        };
        let mut given_pieces: Vec<usize> = match &board.given_pieces {
            Some(squares) => squares.iter().filter_map(|&square| board.get_index(square)).collect(),
            None => (0..grid.cells.len()).filter(holds_piece).collect(),
        };
        given_pieces.extend(trace.givens.iter().filter_map(|(variable, value)| board.locate_value(*variable, value)));
        given_pieces.sort_unstable();
        given_pieces.dedup();
        given_pieces.iter().for_each(|&square| is_used[square] = true);

        let mut table = Self { board, given_pieces, attacks: Vec::new(), required_lines: Vec::new() };
        let list_attacks = |from: usize| {
            let is_attacked =
                |&to: &usize| to != from && (pieces.attacks)(table.get_square(from), table.get_square(to));
            if is_used[from] { (0..grid.cells.len()).filter(is_attacked).collect() } else { Vec::new() }
        };
        table.attacks = (0..grid.cells.len()).map(list_attacks).collect();

        // By the pigeonhole principle, n pieces need all of n lines if no two of them can share a line.
        let is_exclusive =
            |line: &Region| line.iter_squares().all(|a| line.iter_squares().all(|b| a == b || (pieces.attacks)(a, b)));
        let rows = Vec::from_iter((0..grid.rows).map(|row| Region::row(row, grid.columns)));
        let columns = Vec::from_iter((0..grid.columns).map(|column| Region::column(column, grid.rows)));
        for (kind, regions) in [("Row", rows), ("Column", columns)] {
            if all_on_board && regions.len() == trace.variables() && regions.iter().all(is_exclusive) {
                (0..).zip(regions).for_each(|(index, region)| table.require_line(kind, index, region));
            }
        }
        Some(table)
    }

    /// Adds a line to `required_lines`, unless it may hold a given piece.
    fn require_line(&mut self, kind: &'static str, index: usize, region: Region) {
        let squares = region.iter_squares().filter_map(|square| self.board.get_index(square));
        let is_filled = |&square: &usize| self.board.grid.cells[square].label.is_some();
        // Without declared givens, a filled cell can be either a piece or a blocked square.
        let may_hold_given =
            |square| self.given_pieces.contains(&square) || self.board.given_pieces.is_none() && is_filled(&square);
        if !squares.clone().any(may_hold_given) {
            let open_squares = squares.filter(|square| !is_filled(square)).collect();
            self.required_lines.push(Line { kind, index, region, open_squares });
        }
    }

    fn get_square(&self, index: usize) -> Square {
        (index / self.board.grid.columns, index % self.board.grid.columns)
    }

    /// Finds two pieces of which one attacks the other, or else a required line with no safe square.
    pub fn explain_dead_end(&self, dead_end: &DeadEnd<V>) -> Option<Explanation<V>> {
        let assigned =
            dead_end.assigned.iter().filter_map(|&(variable, value)| self.board.locate_value(variable, value));
        let occupied = Vec::from_iter(self.given_pieces.iter().copied().chain(assigned));
        let mut is_unsafe = vec![false; self.attacks.len()];
        occupied.iter().flat_map(|&from| &self.attacks[from]).for_each(|&to| is_unsafe[to] = true);

        if let Some(&target) = occupied.iter().find(|&&square| is_unsafe[square])
            && let Some(&attacker) = occupied.iter().find(|&&from| self.attacks[from].contains(&target))
        {
            let squares = [attacker, target].map(|index| self.get_square(index));
            let [attacker, target] = squares.map(|(row, column)| format!("row {}, column {}", row + 1, column + 1));
            let text = format!("The piece in {attacker} attacks the one in {target}.");
            return Some(Explanation::new(text, squares.map(Region::square)));
        }

        // An occupied square is not attacked here, so a line that holds a piece is never selected.
        let has_no_safe_square = |line: &&Line| line.open_squares.iter().all(|&square| is_unsafe[square]);
        // Among several such lines, prefer the one for which the search failed.
        let is_other_line = |line: &&Line| !matches!(dead_end.cause, &Cause::AllValuesFail(row) if row == line.index);
        let line = self.required_lines.iter().filter(has_no_safe_square).min_by_key(is_other_line)?;
        Some(Explanation::new(format!("{} {} has no safe square.", line.kind, line.index + 1), [line.region]))
    }
}

/// Every value that a step of `trace` chooses or forces.
fn iter_assignments<V>(trace: &Trace<V>) -> impl Iterator<Item = (usize, &V)> {
    trace.steps().iter().flat_map(|step| {
        let (chosen, forced) = match step {
            Step::Take(Branch::Value(variable, value)) => (Some((*variable, value)), &[][..]),
            Step::Force(assignments) => (None, &assignments[..]),
            _ => (None, &[][..]),
        };
        chosen.into_iter().chain(forced.iter().map(|(variable, value)| (*variable, value)))
    })
}
