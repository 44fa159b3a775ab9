use std::str::FromStr;

/// The rows and columns of one box. The grid's size, and its number of digits, is their product.
///
/// It parses from a size, such as `9`, or from a box, such as `3x2` for three rows and two columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    rows: u8,
    columns: u8,
}

/// A shape that no Sudoku has, or cells that do not fit theirs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// There are no such boxes.
    #[error("expected a size from 4 to 25 that is not prime, or the rows and columns of a box, such as 3x2")]
    Unsupported,
    /// There are too many cells, or too few.
    #[error("a grid of size {size} has {} cells, not {found}", size * size)]
    Cells {
        /// How many there are.
        found: usize,
        /// The size of the grid.
        size: usize,
    },
    /// A digit is too large.
    #[error("a grid of size {size} has no digit {digit}")]
    Digit {
        /// The digit.
        digit: u8,
        /// The size of the grid.
        size: usize,
    },
}

impl Shape {
    /// The 9x9 grid.
    pub const CLASSIC: Self = Self { rows: 3, columns: 3 };

    pub(super) const FOUR: Self = Self { rows: 2, columns: 2 };
    pub(super) const MAX_SIZE: usize = 25;

    /// Boxes of at least 2 by 2 cells, and at most 25 in all.
    pub fn new(rows: usize, columns: usize) -> Result<Self, ShapeError> {
        let supported = rows.min(columns) >= 2 && rows.saturating_mul(columns) <= Self::MAX_SIZE;
        supported.then_some(Self { rows: rows as u8, columns: columns as u8 }).ok_or(ShapeError::Unsupported)
    }

    /// The usual boxes for a grid of this size: as square as can be, and otherwise wide.
    pub fn of_size(size: usize) -> Result<Self, ShapeError> {
        let rows = (2..=size.min(Self::MAX_SIZE).isqrt()).rfind(|&rows| size.is_multiple_of(rows));
        rows.map_or(Err(ShapeError::Unsupported), |rows| Self::new(rows, size / rows))
    }

    /// Whether these are the boxes that [`of_size`](Self::of_size) gives, so that the size alone implies them.
    #[inline]
    pub fn is_usual(self) -> bool {
        self == Self::CLASSIC || Self::of_size(self.size()) == Ok(self)
    }

    /// The number of rows, of columns, of boxes and of digits.
    pub fn size(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    /// The rows and the columns of one box.
    pub fn boxes(self) -> (usize, usize) {
        (self.rows.into(), self.columns.into())
    }

    pub(super) fn cells(self) -> usize {
        self.size() * self.size()
    }

    /// The numbers of a cell's row, column and box, among all three kinds.
    pub(super) fn list_units(self, cell: usize) -> [usize; 3] {
        let (size, (rows, columns)) = (self.size(), self.boxes());
        let (row, column) = (cell / size, cell % size);
        [row, size + column, 2 * size + row / rows * rows + column / columns]
    }

    /// The cell at `index` in the box numbered `unit`, both counted row by row.
    pub(super) fn locate_box_cell(self, unit: usize, index: usize) -> usize {
        let (rows, columns) = self.boxes();
        (unit / rows * rows + index / columns) * self.size() + unit % rows * columns + index % columns
    }

    /// The other cells of a cell's row, column and box. Some come twice.
    pub(super) fn list_peers(self, cell: usize) -> impl Iterator<Item = usize> {
        let (size, unit) = (self.size(), self.list_units(cell)[2] - 2 * self.size());
        let cells = (0..size)
            .flat_map(move |i| [cell - cell % size + i, i * size + cell % size, self.locate_box_cell(unit, i)]);
        cells.filter(move |&other| other != cell)
    }
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Self, ShapeError> {
        let number = |text: &str| text.parse().map_err(|_| ShapeError::Unsupported);
        match text.split_once(['x', 'X', '×']) {
            // Square boxes are the usual ones anyway, so 4x4 and 9x9 mean the grid.
            Some((rows, columns)) if rows == columns && Self::of_size(number(rows)?).is_ok() => {
                Self::of_size(number(rows)?)
            }
            Some((rows, columns)) => Self::new(number(rows)?, number(columns)?),
            None => Self::of_size(number(text)?),
        }
    }
}
