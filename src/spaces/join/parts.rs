//! The description of a problem that a join counts.

use std::sync::Arc;

use super::symmetry::{Symmetry, SymmetryGroup};
use crate::bits::ones;
use crate::problem::Cube;
use crate::spaces::lanes::mask;

/// The most rows, and the most columns, of one part.
pub(super) const MAX_PART_SIZE: usize = 16;
const MAX_SIZE: usize = 2 * MAX_PART_SIZE;

/// Why a description is not valid for a [`Join`](super::Join).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PartsError {
    /// A group of rows or of columns has more than 16 members.
    #[error("a join takes at most {MAX_PART_SIZE} rows or columns in each group, and one group has {0}")]
    GroupTooLarge(usize),
    /// A symmetry splits a group, or maps an allowed square to one that is not allowed.
    #[error("{0:?} does not map each group to a group and each allowed square to an allowed square")]
    NotASymmetry(Symmetry),
}

/// A permutation problem that falls into four parts.
///
/// A row is a variable and a column is a position, and a solution has one square in each row and each column. The rows
/// form two groups, and so do the columns, which cuts the grid into four parts of two colours:
///
/// | | first columns | second columns |
/// |---|---|---|
/// | **first rows** | black | white |
/// | **second rows** | white | black |
///
/// Each square *claims* some of 64 resources, and no two squares of a solution may claim the same one. Each colour has
/// its own 64 resources, so a black square never conflicts with a white one.
#[derive(Clone, Debug)]
pub struct Parts {
    pub(super) size: usize,
    /// The second group of the rows, and that of the columns.
    second_groups: [u32; 2],
    /// The claims of each square, row by row.
    claims: Arc<[u64]>,
    /// For each row, its allowed columns.
    pub(super) allowed: [u32; MAX_SIZE],
    /// The rows and the columns whose square is not forced.
    pub(super) free: [u32; 2],
    pub(super) symmetries: SymmetryGroup,
}

impl Parts {
    /// A grid of `size` rows and columns.
    ///
    /// `is_second_row` and `is_second_column` tell the groups apart. `get_claims` takes a row and a column, and returns
    /// a bit for each resource that the square claims, or `None` if the square is not allowed.
    pub fn new(
        size: usize,
        is_second_row: impl Fn(usize) -> bool,
        is_second_column: impl Fn(usize) -> bool,
        get_claims: impl Fn(usize, usize) -> Option<u64>,
    ) -> Result<Self, PartsError> {
        let mut second_groups = [0; 2];
        for (group, is_second) in second_groups.iter_mut().zip([&is_second_row as &dyn Fn(_) -> _, &is_second_column]) {
            let members = (0..size).filter(|&line| is_second(line));
            let member_count = members.clone().count();
            if let group_size @ 17.. = member_count.max(size - member_count) {
                return Err(PartsError::GroupTooLarge(group_size));
            }
            *group = members.map(|line| 1 << line).sum();
        }
        let mut allowed = [0; MAX_SIZE];
        let record_square = |index| {
            let claims = get_claims(index / size, index % size);
            allowed[index / size] |= u32::from(claims.is_some()) << (index % size);
            claims.unwrap_or(0)
        };
        let claims = (0..size * size).map(record_square).collect();
        let (free, symmetries) = ([mask(0..size); 2], SymmetryGroup::TRIVIAL);
        let mut parts = Self { size, second_groups, claims, allowed, free, symmetries };
        parts.remove_forced_squares();
        Ok(parts)
    }

    /// Declares that each of `generators` maps solutions to solutions. A count then searches only one of the images of
    /// each solution, so the problem's own [`symmetry`](crate::Problem::symmetry) should stay the default.
    ///
    /// The claims are checked for symmetry only on a few solutions: test them with [`check::agree`](crate::check::agree).
    pub fn with_symmetries(mut self, generators: impl IntoIterator<Item = Symmetry>) -> Result<Self, PartsError> {
        let generators: Vec<Symmetry> = generators.into_iter().collect();
        let preserves_squares = |symmetry: Symmetry| {
            let squares = (0..self.size).flat_map(|row| ones(self.allowed[row]).map(move |column| (row, column)));
            let mut images = squares.map(|square| symmetry.apply(self.size, square));
            images.all(|(row, column)| self.allowed[row] >> column & 1 == 1)
        };
        let preserves_groups = |symmetry| (0..4).all(|axis| self.map_axis(symmetry, axis).is_some());
        if let Some(&invalid) = generators.iter().find(|&&s| !preserves_groups(s) || !preserves_squares(s)) {
            return Err(PartsError::NotASymmetry(invalid));
        }
        self.symmetries = SymmetryGroup::generate(&generators);
        Ok(self)
    }

    /// All lines of an axis. The axes are the two groups of rows, and then the two groups of columns.
    fn get_group(&self, axis: usize) -> u32 {
        self.second_groups[axis / 2] ^ if axis.is_multiple_of(2) { mask(0..self.size) } else { 0 }
    }

    /// The lines of an axis whose square is not forced.
    pub(super) fn get_free_lines(&self, axis: usize) -> u32 {
        self.get_group(axis) & self.free[axis / 2]
    }

    /// The axis that `symmetry` maps `axis` to, and whether it reverses the order of the lines.
    pub(super) fn map_axis(&self, symmetry: Symmetry, axis: usize) -> Option<(usize, bool)> {
        let kind = (axis / 2) ^ usize::from(symmetry.transpose);
        let (group, is_reversed) = (self.get_group(axis), [symmetry.flip, symmetry.mirror][kind]);
        let image = if is_reversed { group.reverse_bits().unbounded_shr(32 - self.size as u32) } else { group };
        // In a grid of size 0 both groups are empty, and each maps to its own kind.
        let mut targets = [axis % 2, 1 - axis % 2].into_iter().map(|group_index| 2 * kind + group_index);
        let target = targets.find(|&target| self.get_group(target) == image)?;
        Some((target, is_reversed))
    }

    pub(super) fn get_claims(&self, row: usize, column: usize) -> u64 {
        self.claims[row * self.size + column]
    }

    /// Whether two squares, each a row and a column, have the same colour and claim the same resource.
    pub(super) fn have_common_claim(&self, first: (usize, usize), second: (usize, usize)) -> bool {
        let get_color =
            |(row, column): (usize, usize)| (self.second_groups[0] >> row ^ self.second_groups[1] >> column) & 1;
        get_color(first) == get_color(second)
            && self.get_claims(first.0, first.1) & self.get_claims(second.0, second.1) != 0
    }

    /// Whether some row has no allowed square.
    pub(super) fn has_empty_row(&self) -> bool {
        self.allowed[..self.size].contains(&0)
    }

    /// Disallows the squares outside `cube`. The free lines stay as they are.
    pub(super) fn restrict(&mut self, cube: &Cube) {
        for (row, columns) in cube.iter().take_while(|&(variable, _)| variable < self.size) {
            self.allowed[row] &= mask(columns);
        }
    }

    /// The smaller problem that is left within `cube`, without symmetries. `None` if the cube restricts a variable that
    /// is no row, such as one of another space's own.
    pub(super) fn reduce_to(&self, cube: &Cube) -> Option<Self> {
        cube.iter().all(|(variable, _)| variable < self.size).then_some(())?;
        let mut parts = Self { symmetries: SymmetryGroup::TRIVIAL, ..self.clone() };
        parts.restrict(cube);
        parts.remove_forced_squares();
        Some(parts)
    }

    /// The free row with the fewest allowed squares.
    pub(super) fn find_most_constrained_row(&self) -> Option<usize> {
        ones(self.free[0]).min_by_key(|&row| self.allowed[row].count_ones())
    }

    /// Removes the row and the column of each square that is the only one in either, until none is left. If that shows
    /// that there is no solution, no square stays allowed.
    pub(super) fn remove_forced_squares(&mut self) {
        while let Some((row, column)) = self.find_forced_square() {
            self.free = [self.free[0] & !(1 << row), self.free[1] & !(1 << column)];
            self.allowed[row] = 1 << column;
            for other_row in ones(self.free[0]) {
                let conflicts = ones(self.allowed[other_row])
                    .filter(|&other_column| self.have_common_claim((row, column), (other_row, other_column)));
                self.allowed[other_row] &= !conflicts.fold(1 << column, |set, column| set | 1 << column);
            }
        }
        let covered_columns = self.allowed.iter().fold(0, |union, columns| union | columns);
        if self.has_empty_row() || covered_columns != mask(0..self.size) {
            (self.allowed, self.free) = ([0; MAX_SIZE], [0; 2]);
        }
    }

    fn find_forced_square(&self) -> Option<(usize, usize)> {
        let rows = ones(self.free[0]).map(|row| (row, self.allowed[row]));
        let (once, twice) = rows.clone().fold((0, 0), |(once, twice), (_, set)| (once | set, twice | once & set));
        let mut forced = rows.map(|(row, set)| (row, if set.is_power_of_two() { set } else { set & once & !twice }));
        forced.find(|&(_, set)| set != 0).map(|(row, set)| (row, set.trailing_zeros() as usize))
    }
}
