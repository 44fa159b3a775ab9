/// One of the eight symmetries of a square grid in which a row is a variable and a column is a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    /// Rows become columns. This happens first.
    pub transpose: bool,
    /// The order of the rows is reversed.
    pub flip: bool,
    /// The order of the columns is reversed.
    pub mirror: bool,
}

impl Symmetry {
    /// The exchange of rows and columns.
    pub const TRANSPOSITION: Self = Self { transpose: true, flip: false, mirror: false };
    /// A clockwise rotation by 90 degrees.
    pub const QUARTER_TURN: Self = Self { transpose: true, flip: false, mirror: true };
    /// A rotation by 180 degrees.
    pub const HALF_TURN: Self = Self { transpose: false, flip: true, mirror: true };

    /// All eight, starting with the identity.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self { transpose: bits & 4 != 0, flip: bits & 2 != 0, mirror: bits & 1 != 0 })
    }

    /// The image of a square in a grid of `size` rows and columns.
    #[inline]
    pub fn apply(self, size: usize, (row, column): (usize, usize)) -> (usize, usize) {
        let (row, column) = if self.transpose { (column, row) } else { (row, column) };
        (if self.flip { size - 1 - row } else { row }, if self.mirror { size - 1 - column } else { column })
    }

    /// The symmetry that applies `self` and then `next`.
    fn compose(self, next: Self) -> Self {
        let (flip, mirror) = if next.transpose { (self.mirror, self.flip) } else { (self.flip, self.mirror) };
        Self { transpose: self.transpose ^ next.transpose, flip: flip ^ next.flip, mirror: mirror ^ next.mirror }
    }
}

/// A group of symmetries, with a bit for each of [`Symmetry::all`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SymmetryGroup(u8);

impl SymmetryGroup {
    pub const TRIVIAL: Self = Self(1);

    /// Every composition of `generators`.
    pub fn generate(generators: &[Symmetry]) -> Self {
        let mut group = Self::TRIVIAL;
        loop {
            let products = group.iter().flat_map(|element| generators.iter().map(move |&next| element.compose(next)));
            let indices = products.filter_map(|product| Symmetry::all().position(|symmetry| symmetry == product));
            match Self(indices.fold(group.0, |bits, index| bits | 1 << index)) {
                extended if extended == group => return group,
                extended => group = extended,
            }
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Symmetry> {
        Symmetry::all().enumerate().filter(move |(index, _)| self.0 >> index & 1 == 1).map(|(_, symmetry)| symmetry)
    }
}
