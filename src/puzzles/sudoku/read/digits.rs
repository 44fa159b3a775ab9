//! Converts the cells of a grid to digits or to candidates.

use super::super::{Cells, Notation, Shape, Sudoku};
use crate::puzzles::grid::cell::{Cell, parse_candidates};
use crate::puzzles::grid::{GridError, Result};

/// Whether `cell` is a blank in every notation. 0 is not, because it can be a digit.
#[inline]
pub fn is_blank(cell: Cell) -> bool {
    matches!(
        cell,
        Cell::Empty | Cell::Char('.' | '_' | '-' | '*' | '?' | 'x' | 'X' | '·' | '•' | '–' | '—' | '−' | '□')
    )
}

/// Whether `cell` is valid in a grid of `size`, in some notation.
#[inline]
pub fn is_cell(cell: Cell, size: usize) -> bool {
    matches!(cell, Cell::Number(_) | Cell::Char(Sudoku::NO_CANDIDATES))
        || is_blank(cell)
        || size > 9 && cell.get_index().is_some_and(|index| (index as usize) < size + 10)
}

/// The puzzle that `text` begins with, if that is 81 digits and dots. The loop vectorises.
#[inline]
pub fn parse_classic(text: &str) -> Option<Sudoku> {
    let (mut cells, mut is_valid) = ([0; 96], true);
    for (cell, &byte) in cells.iter_mut().zip(text.as_bytes().first_chunk::<81>()?) {
        *cell = if byte == b'.' { 0 } else { byte.wrapping_sub(b'0') };
        is_valid &= *cell <= 9;
    }
    is_valid.then(|| Sudoku::from_cells(Shape::CLASSIC, Notation::Numbers, Cells::from(&cells[..81])))
}

/// Converts all the cells of a grid. `get_line` gives the line of a cell's index.
pub fn convert_cells(shape: Shape, cells: &[Cell], get_line: impl Fn(usize) -> usize) -> Result<Sudoku> {
    let size = shape.size();
    let reject = |index: usize, expected: &str| {
        let found = match cells[index] {
            Cell::Number(number) => number.to_string(),
            Cell::Char(symbol) => format!("{symbol:?}"),
            Cell::Word | Cell::Empty => "the field".into(),
        };
        let position = format!("row {}, column {}", index / size + 1, index % size + 1);
        GridError::invalid(get_line(index), format!("{found} at {position} is {expected} of a {size}x{size} grid"))
    };
    // A grid of candidates has no blanks. In any other 9x9 grid, a cell of several digits is an error.
    let is_candidate_list = |cell: &Cell| matches!(cell, Cell::Number(10..) | Cell::Char(Sudoku::NO_CANDIDATES));
    let has_blanks = || cells.iter().any(|&cell| is_blank(cell) || cell == Cell::Number(0));
    if size == 9 && cells.iter().any(is_candidate_list) && !has_blanks() {
        let mut masks = [0; 81];
        for (index, &cell) in cells.iter().enumerate().filter(|&(_, &cell)| cell != Cell::Char(Sudoku::NO_CANDIDATES)) {
            let mask = if let Cell::Number(number) = cell { parse_candidates(number) } else { None };
            masks[index] = mask.ok_or_else(|| reject(index, "not a list of candidates"))?;
        }
        return Ok(Sudoku::from_candidates(&masks));
    }

    let notation = detect_notation(size, cells);
    // Where letters reach X, it is a blank only if it is too frequent to be one of them.
    let is_x = |cell: &&Cell| matches!(cell, Cell::Char('x' | 'X'));
    let is_x_digit = notation == Notation::Letters && size >= 24 && cells.iter().filter(is_x).count() <= size;
    let mut puzzle = Sudoku::empty(shape).with_notation(notation);
    for ((index, cell), slot) in cells.iter().enumerate().zip(&mut puzzle.cells[..]) {
        if is_blank(*cell) && !(is_x_digit && is_x(&cell)) || *cell == Cell::Number(0) && notation != Notation::FromZero
        {
            continue;
        }
        let offset = cell.get_index().and_then(|index| index.checked_sub(notation.get_first_index().into()));
        let offset = offset.filter(|&offset| (offset as usize) < size && is_cell(*cell, size));
        *slot = 1 + offset.ok_or_else(|| reject(index, "neither a blank nor a digit"))? as u8;
    }
    Ok(puzzle)
}

/// Converts the 729 characters of a pencil-mark line: for each cell, each digit in order or a blank in its position.
pub fn convert_pencil_marks(line: usize, marks: &[Cell]) -> Result<Sudoku> {
    let mut masks = [0; 81];
    for (index, &mark) in marks.iter().enumerate().filter(|&(_, &mark)| !is_blank(mark) && mark != Cell::Number(0)) {
        if mark != Cell::Number(index as u32 % 9 + 1) {
            let cause = format!("character {} of the pencil marks is neither {} nor a blank", index + 1, index % 9 + 1);
            return Err(GridError::invalid(line, cause));
        }
        masks[index / 9] |= 1 << (index % 9);
    }
    Ok(Sudoku::from_candidates(&masks))
}

fn detect_notation(size: usize, cells: &[Cell]) -> Notation {
    let has_cell = |test: &dyn Fn(Cell) -> bool| cells.iter().copied().any(test);
    if size <= 9 || has_cell(&|cell| matches!(cell, Cell::Number(10..))) {
        return Notation::Numbers;
    }
    let zero_count = cells.iter().filter(|&&cell| cell == Cell::Number(0)).count();
    // 0 is a digit where blanks have another mark or there are none, unless the last digit from 1 is there too.
    if (1..=size).contains(&zero_count)
        && (zero_count == size || has_cell(&is_blank))
        && !has_cell(&|cell| cell.get_index() == Some(size as u32))
    {
        Notation::FromZero
    } else if !has_cell(&|cell| matches!(cell, Cell::Char(_)) && !is_blank(cell)) {
        Notation::Numbers
    } else if has_cell(&|cell| matches!(cell, Cell::Number(1..))) {
        Notation::FromOne
    } else {
        Notation::Letters
    }
}
