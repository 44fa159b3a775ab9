//! Weighted cubes that stand for all solutions, for the boards that are not joined.

use std::ops::Range;

use super::Queens;
use crate::spaces::join::Symmetry;
use crate::{Cube, WeightedCube};

/// The symmetries that map the givens to themselves.
pub(super) fn list_symmetries(queens: &Queens) -> impl Iterator<Item = Symmetry> {
    Symmetry::all().filter(|symmetry| {
        queens.placed().iter().all(|&square| queens.is_placed(symmetry.apply(queens.size, square)))
            && queens.blocked().all(|square| queens.is_blocked(symmetry.apply(queens.size, square)))
    })
}

pub(super) fn compute_classes(queens: &Queens) -> Vec<WeightedCube> {
    let (size, middle) = (queens.size, queens.size / 2);
    let group: Vec<Symmetry> = list_symmetries(queens).collect();
    let mut breaker =
        SymmetryBreaker { size, column_ranges: vec![0..middle, size - middle..size], classes: Vec::new() };
    let mut cube = Cube::new();
    if size % 2 == 1 && group.len() == 8 && size <= Queens::LARGEST_IN_LANES {
        // Unless a queen is in the centre, the middle row and the middle column have one each, at different distances
        // from it. Exactly one of a solution's eight images has the farther to the north and the nearer to the east.
        for distance in 2..=middle {
            let farther = Cube::new().with(middle - distance, middle..middle + 1);
            breaker.classes.push(WeightedCube { cube: farther.with(middle, middle + 1..middle + distance), weight: 8 });
        }
        cube.restrict(middle, middle..middle + 1);
    } else if size % 2 == 1 {
        breaker.column_ranges.insert(1, middle..middle + 1);
    }
    let group: Vec<Symmetry> = group.into_iter().filter(|symmetry| !symmetry.transpose).collect();
    breaker.break_symmetry(0, &group, WeightedCube { cube, weight: 1 });
    breaker.classes
}

/// Breaks the mirror symmetries by the zones of the queens in pairs of opposite rows.
struct SymmetryBreaker {
    size: usize,
    /// Ranges of columns. The mirror reverses their order.
    column_ranges: Vec<Range<usize>>,
    classes: Vec<WeightedCube>,
}

impl SymmetryBreaker {
    /// Adds classes for `class`, which `group` maps to itself, by looking at `row` and its opposite.
    fn break_symmetry(&mut self, row: usize, group: &[Symmetry], class: WeightedCube) {
        // Each pair doubles the classes, and halves the share of the work in which some symmetry is unused.
        let pairs = if self.size < 12 { self.size / 4 } else { (self.size / 2).min(8) };
        if group.len() == 1 || row == pairs {
            return self.classes.push(class);
        }
        let last = self.column_ranges.len() - 1;
        for pair in (0..=last).flat_map(|north| (0..=last).map(move |south| [north, south])) {
            let image = |symmetry: &Symmetry| {
                let [north, south] =
                    pair.map(|range_index| if symmetry.mirror { last - range_index } else { range_index });
                if symmetry.flip { [south, north] } else { [north, south] }
            };
            if group.iter().all(|symmetry| pair <= image(symmetry)) {
                let stabiliser: Vec<Symmetry> = group.iter().copied().filter(|s| image(s) == pair).collect();
                let [north, south] = pair.map(|range_index| self.column_ranges[range_index].clone());
                let cube = class.cube.clone().with(row, north).with(self.size - 1 - row, south);
                let weight = class.weight * (group.len() / stabiliser.len()) as u64;
                self.break_symmetry(row + 1, &stabiliser, WeightedCube { cube, weight });
            }
        }
    }
}
