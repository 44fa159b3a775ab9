//! Solutions up to rotation and reflection.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::{Queens, attacks};
use crate::spaces::join::Symmetry;
use crate::spaces::{Filtered, Pairwise};
use crate::{Assignment, Cube, Problem, Solver, Space, Stopped};

impl<P: Problem<Value = usize> + Borrow<Queens>> Solver<P> {
    /// The number of solutions up to rotation and reflection.
    ///
    /// On an empty board, by Burnside's lemma, it is the mean over the eight symmetries of the number of solutions that
    /// each leaves unchanged. That costs little more than [`count`](Self::count). With givens, all solutions are
    /// visited.
    pub fn count_unique(&self) -> Result<u128, Stopped> {
        let queens: &Queens = self.problem().borrow();
        if queens.has_givens() || !self.cube().is_whole() {
            self.reset_statistics();
            return self.run_subquery_within(
                LeastImages { queens, cube: self.cube().clone() },
                self.cube(),
                Solver::count,
            );
        }
        let with_lower_bound = |total: u128, stopped| Stopped { count: total.div_ceil(8), ..stopped };
        let total = self.count().map_err(|stopped| with_lower_bound(stopped.count, stopped))?;
        Ok((total + self.count_fixed_points().map_err(|stopped| with_lower_bound(total, stopped))?) / 8)
    }

    /// For the empty board of this size: the sum, over the seven symmetries other than the identity, of the solutions
    /// that each leaves unchanged. It continues the latest question, within the remainder of its limits.
    pub fn count_fixed_points(&self) -> Result<u128, Stopped> {
        let size = self.problem().borrow().size();
        if size <= 1 {
            return Ok(7);
        }
        // With two queens or more, a reflection would put a queen's image on one of its own lines.
        let mut quarter_turn = 0;
        let half_turn = self.run_subquery(HalfTurn(size), |solver| {
            solver.for_each(|north| quarter_turn += u128::from(HalfTurn(size).is_quarter_turn_invariant(north)))
        });
        Ok(half_turn.map_err(|stopped| Stopped { count: 0, ..stopped })? + 2 * quarter_turn)
    }
}

impl Queens {
    /// The problem with one solution for each class under rotation and reflection: the least that fits the givens.
    pub fn keep_least_images(&self) -> impl Problem<Value = usize> {
        LeastImages { queens: self, cube: Cube::new() }
    }
}

/// The solutions that no symmetry turns into a lesser one that also fits the givens and lies in `cube`.
struct LeastImages<'q> {
    queens: &'q Queens,
    cube: Cube,
}

impl LeastImages<'_> {
    fn is_least(&self, columns: &[usize]) -> bool {
        let mut image: SmallVec<usize, 32> = columns.into();
        !Symmetry::all().any(|symmetry| {
            let mut squares = columns.iter().copied().enumerate().map(|queen| symmetry.apply(columns.len(), queen));
            squares.all(|(row, column)| {
                image[row] = column;
                self.queens.is_open((row, column))
            }) && image[..] < *columns
                && self.cube.contains(&image)
        })
    }
}

impl Problem for LeastImages<'_> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.queens.variables()
    }

    fn domain(&self, row: usize) -> impl IntoIterator<Item = usize> {
        self.queens.domain(row)
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, column: &usize) -> bool {
        let collect_columns = || Vec::from_iter((0..row).map(|row| placed[row]).chain([*column]));
        self.queens.consistent(placed, row, column) && (row + 1 < self.variables() || self.is_least(&collect_columns()))
    }

    fn is_space_tested(&self) -> bool {
        true
    }

    fn space(&self) -> impl Space<Value = usize> {
        Filtered::new(self.queens.space(), |columns| self.is_least(columns))
    }
}

/// The solutions that a half turn leaves unchanged, by their northern rows. An odd board has a queen in the centre.
struct HalfTurn(usize);

impl HalfTurn {
    fn is_quarter_turn_invariant(&self, north: &[usize]) -> bool {
        north.iter().copied().enumerate().all(|queen| {
            let turned = Symmetry::QUARTER_TURN.apply(self.0, queen);
            let (row, column) = turned.min(Symmetry::HALF_TURN.apply(self.0, turned));
            north.get(row) == Some(&column)
        })
    }
}

impl Problem for HalfTurn {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0 / 2
    }

    fn domain(&self, _row: usize) -> impl IntoIterator<Item = usize> {
        0..self.0
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
        // A queen that does not attack its own image does not attack the centre either.
        let (queen, image) = ((row, column), Symmetry::HALF_TURN.apply(self.0, (row, column)));
        !attacks(queen, image) && placed.iter().all(|(r, &c)| !attacks((r, c), queen) && !attacks((r, c), image))
    }

    fn is_space_tested(&self) -> bool {
        true
    }

    fn space(&self) -> impl Space<Value = usize> {
        Pairwise::new(self)
    }
}
