use super::Sudoku;
use crate::render::{Cell, Grid};

/// How the digits of a grid larger than 9x9 are written. A puzzle that was read keeps the notation of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Notation {
    /// 1 to 25, with spaces between them.
    Numbers,
    /// One character each: 1 to 9, and then letters from A.
    FromOne,
    /// One character each: 0 to 9, and then letters from A.
    FromZero,
    /// Letters from A.
    Letters,
}

const SYMBOLS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

impl Notation {
    /// The index in `SYMBOLS` of the digit 1.
    pub(super) fn get_first_index(self) -> u8 {
        match self {
            Self::FromZero => 0,
            Self::Numbers | Self::FromOne => 1,
            Self::Letters => 10,
        }
    }

    fn get_symbol(self, digit: u8) -> u8 {
        digit.checked_sub(1).map_or(b'.', |index| {
            *SYMBOLS.get(usize::from(index) + usize::from(self.get_first_index())).unwrap_or(&b'?')
        })
    }
}

/// For each digit from 1 to 9, the digit if it is in `mask`, and otherwise a dot.
fn list_marks(mask: u16) -> impl Iterator<Item = u8> {
    (0..9).map(move |bit| if mask >> bit & 1 != 0 { b'1' + bit } else { b'.' })
}

impl Sudoku {
    /// The same puzzle, written in another notation.
    #[must_use]
    pub fn with_notation(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// The grid with `digits` in its cells, and the givens highlighted. Without digits, it is the puzzle alone,
    /// with any pencil marks.
    pub fn draw(&self, digits: &[u8]) -> Grid {
        let (size, (rows, columns)) = (self.shape.size(), self.shape.boxes());
        if let Some(masks) = self.candidates().filter(|_| digits.is_empty()) {
            let draw_cell = |row: usize, column: usize| match masks[row * size + column] {
                0 => Cell::new(Self::NO_CANDIDATES),
                mask => Cell::new(String::from_iter(list_marks(mask).filter(|&mark| mark != b'.').map(char::from))),
            };
            return Grid::from_fn(size, size, draw_cell).boxes(rows, columns);
        }
        let cell = |index: usize| match *digits.get(index).unwrap_or(&self.cells[index]) {
            0 => Cell::blank(),
            digit if self.notation == Notation::Numbers => Cell::new(digit),
            digit => Cell::new(char::from(self.notation.get_symbol(digit))),
        };
        let given = |index: usize| !digits.is_empty() && self.cells[index] != 0;
        Grid::from_fn(size, size, |row, column| cell(row * size + column).given(given(row * size + column)))
            .boxes(rows, columns)
    }

    /// `digits` on one line in the puzzle's notation, with `.` for a blank.
    pub fn line(&self, digits: &[u8]) -> String {
        let mut line = Vec::new();
        self.write_line(digits, &mut line);
        String::from_utf8_lossy(&line).into_owned()
    }

    /// Appends the puzzle itself on one line: its givens or, if it has pencil marks, nine characters for each cell.
    pub fn write_puzzle_line(&self, bytes: &mut Vec<u8>) {
        match self.candidates() {
            Some(masks) => bytes.extend(masks.iter().flat_map(|&mask| list_marks(mask))),
            None => self.write_line(&self.cells, bytes),
        }
    }

    /// Appends [`line`](Self::line) to `bytes`, without allocating.
    pub fn write_line(&self, digits: &[u8], bytes: &mut Vec<u8>) {
        match self.notation {
            Notation::Numbers if self.shape.size() > 9 => {
                for (index, &digit) in digits.iter().enumerate() {
                    bytes.extend((index > 0).then_some(b' '));
                    bytes.extend((digit > 9).then_some(b'0' + digit / 10));
                    bytes.push(if digit == 0 { b'.' } else { b'0' + digit % 10 });
                }
            }
            Notation::Numbers => bytes.extend(digits.iter().map(|&digit| if digit == 0 { b'.' } else { b'0' | digit })),
            notation => bytes.extend(digits.iter().map(|&digit| notation.get_symbol(digit))),
        }
    }
}
