use super::{ALL_CANDIDATES, Sudoku};
use crate::{Batch, Stopped};

/// For each puzzle, the same with only givens that already leave no solution, or `None` if it has one.
///
/// Without any one of those givens, the others have a solution. The pencil marks of a cell count as one given.
pub fn explain_all(batch: &Batch, puzzles: &[Sudoku]) -> impl Iterator<Item = Result<Option<Sudoku>, Stopped>> {
    batch.solve_each(puzzles, |solver| {
        let puzzle: &Sudoku = solver.problem();
        let with_givens = |cells: &[usize]| {
            if let Some(masks) = puzzle.candidates() {
                let mut kept = [ALL_CANDIDATES; 81];
                cells.iter().for_each(|&cell| kept[cell] = masks[cell]);
                return Sudoku::from_candidates(&kept);
            }
            let mut part = Sudoku::empty(puzzle.shape).with_notation(puzzle.notation);
            cells.iter().for_each(|&cell| part.cells[cell] = puzzle.cells[cell]);
            part
        };
        let is_given =
            |&cell: &usize| puzzle.candidates().map_or(puzzle.cells[cell] != 0, |masks| masks[cell] != ALL_CANDIDATES);
        let mut givens: Vec<usize> = (0..puzzle.cells.len()).filter(is_given).collect();
        // Two equal digits in a line are the simplest reason, so they come first.
        let has_equal_peer = |cell| puzzle.shape.list_peers(cell).any(|peer| puzzle.cells[peer] == puzzle.cells[cell]);
        givens.sort_by_cached_key(|&cell| puzzle.cells[cell] == 0 || !has_equal_peer(cell));
        Ok(solver.explain_clues(&givens, with_givens)?.as_deref().map(with_givens))
    })
}
