use std::ops::Range;

use super::{Cells, Shape, Sudoku, count_all, solve_all};
use crate::random::Random;
use crate::{Batch, Reason, Stopped};

/// Up to this size, every removal of a given is decided, however long that takes.
const MAX_MINIMAL_SIZE: usize = 12;

/// On a larger grid, a given stays if this many nodes do not prove it redundant.
const MAX_REMOVAL_NODES: u64 = 30;

/// A partial grid that takes more nodes than this to fill is replaced by another.
const MAX_FILL_NODES: u64 = 2000;

/// Makes puzzles that have exactly one solution.
///
/// Up to 12x12 they are minimal: without any one given, or any opposite two if they are symmetric, there would be
/// several. A puzzle depends only on the generator and its number.
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    shape: Shape,
    seed: u64,
    symmetric: bool,
}

impl Generator {
    /// A generator with the seed 0.
    pub fn new(shape: Shape) -> Self {
        Self { shape, seed: 0, symmetric: false }
    }

    /// Each seed gives other puzzles.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes the pattern of givens the same after a half turn.
    #[must_use]
    pub fn symmetric(self, symmetric: bool) -> Self {
        Self { symmetric, ..self }
    }

    /// The puzzles with these numbers. Many 9x9 ones at once share the lanes and the threads of `batch`.
    ///
    /// The batch's limits apply to each of the many searches that this makes, so use [`Cancel`](crate::Cancel) to
    /// stop the whole.
    pub fn puzzles(&self, batch: &Batch, numbers: Range<u64>) -> Result<Vec<Sudoku>, Stopped> {
        let mut generators: Vec<Random> = numbers.map(|number| Random::new(self.seed, number)).collect();
        let mut puzzles = self.generate_full_grids(batch, &mut generators)?;
        let cells = self.shape.cells();
        let steps = if self.symmetric { cells.div_ceil(2) } else { cells };
        let orders: Vec<Vec<usize>> = generators.iter_mut().map(|random| random.permutation(steps)).collect();
        let pair = |cell: usize| [cell, if self.symmetric { cells - 1 - cell } else { cell }];
        let grids = puzzles.clone();
        for step in 0..steps {
            for (puzzle, order) in puzzles.iter_mut().zip(&orders) {
                pair(order[step]).into_iter().for_each(|cell| puzzle.cells[cell] = 0);
            }
            for (index, unique) in self.check_uniqueness(batch, &puzzles)?.into_iter().enumerate() {
                let restored = pair(orders[index][step]).into_iter().filter(|_| !unique);
                restored.for_each(|cell| puzzles[index].cells[cell] = grids[index].cells[cell]);
            }
        }
        Ok(puzzles)
    }

    /// Whether each puzzle is known to have one solution.
    fn check_uniqueness(&self, batch: &Batch, puzzles: &[Sudoku]) -> Result<Vec<bool>, Stopped> {
        if self.shape.size() <= MAX_MINIMAL_SIZE {
            return count_all(batch, puzzles, 2).map(|count| Ok(count? == 1)).collect();
        }
        let count = |puzzle| batch.solver(puzzle).threads(1).node_limit(MAX_REMOVAL_NODES).count_up_to(2);
        puzzles.iter().map(|puzzle| Ok(ignore_node_limit(count(puzzle))? == Some(1))).collect()
    }

    /// A full grid for each generator: random boxes on the diagonal, solved and then shuffled.
    fn generate_full_grids(&self, batch: &Batch, generators: &mut [Random]) -> Result<Vec<Sudoku>, Stopped> {
        let mut grids: Vec<Sudoku> = generators.iter_mut().map(|random| self.fill_diagonal_boxes(random)).collect();
        if self.shape == Shape::CLASSIC {
            let solved: Vec<Option<Sudoku>> = solve_all(batch, &grids).collect::<Result<_, _>>()?;
            grids = solved.into_iter().zip(grids).map(|(solved, start)| solved.unwrap_or(start)).collect();
        }
        for (grid, random) in grids.iter_mut().zip(generators) {
            while grid.cells.contains(&0) {
                match ignore_node_limit(batch.solver(&*grid).node_limit(MAX_FILL_NODES).first())?.flatten() {
                    Some(digits) => grid.cells = Cells::from(&digits[..]),
                    None => *grid = self.fill_diagonal_boxes(random),
                }
            }
            self.shuffle_grid(grid, random);
        }
        Ok(grids)
    }

    fn fill_diagonal_boxes(&self, random: &mut Random) -> Sudoku {
        let (mut grid, (rows, columns)) = (Sudoku::empty(self.shape), self.shape.boxes());
        for unit in (0..rows.min(columns)).map(|step| step * (rows + 1)) {
            for (index, digit) in random.permutation(self.shape.size()).into_iter().enumerate() {
                grid.cells[self.shape.locate_box_cell(unit, index)] = digit as u8 + 1;
            }
        }
        grid
    }

    /// Reorders lines and renames digits, which hides the solver's bias towards small digits in early cells.
    fn shuffle_grid(&self, grid: &mut Sudoku, random: &mut Random) {
        let (size, digits) = (self.shape.size(), random.permutation(self.shape.size()));
        let mut lines = |per_box: usize| -> Vec<usize> {
            let groups = random.permutation(size / per_box).into_iter();
            groups
                .flat_map(|group| random.permutation(per_box).into_iter().map(move |line| group * per_box + line))
                .collect()
        };
        let (rows, columns) = (lines(self.shape.boxes().0), lines(self.shape.boxes().1));
        let old = rows.iter().flat_map(|row| columns.iter().map(move |column| row * size + column));
        grid.cells = old.map(|cell| digits[usize::from(grid.cells[cell]) - 1] as u8 + 1).collect();
    }
}

fn ignore_node_limit<T>(answer: Result<T, Stopped>) -> Result<Option<T>, Stopped> {
    match answer {
        Err(Stopped { reason: Reason::NodeLimit, .. }) => Ok(None),
        answer => answer.map(Some),
    }
}
