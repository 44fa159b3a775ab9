use super::classic::{self, Classic};
use super::{Cells, Shape, Sudoku};
use crate::{Batch, Either, Stopped};

/// The first solution of each puzzle as a full grid, or `None` if it has none. See [`Batch`].
///
/// 9x9 puzzles share the lanes and the threads; others are solved one after another. The batch's limits hold for each
/// run of puzzles of one kind.
pub fn solve_all(batch: &Batch, puzzles: &[Sudoku]) -> impl Iterator<Item = Result<Option<Sudoku>, Stopped>> {
    let solutions = dispatch_by_shape(
        puzzles,
        |run| batch.solve(&Classic, run, classic::encode_state, classic::decode_digits),
        |run| batch.solve_each(run, |solver| Ok(solver.first()?.map(Cells::from_iter))),
    );
    solutions.zip(puzzles).map(|(cells, &Sudoku { shape, notation, .. })| {
        Ok(cells?.map(|cells| Sudoku::from_cells(shape, notation, cells)))
    })
}

/// The number of solutions of each puzzle, or `limit` if it has that many or more. It works like [`solve_all`].
pub fn count_all(batch: &Batch, puzzles: &[Sudoku], limit: u128) -> impl Iterator<Item = Result<u128, Stopped>> {
    dispatch_by_shape(
        puzzles,
        move |run| batch.count(&Classic, run, classic::encode_state, limit),
        move |run| batch.solve_each(run, move |solver| solver.count_up_to(limit)),
    )
}

fn dispatch_by_shape<'p, T, C, O>(
    puzzles: &'p [Sudoku],
    classic: impl Fn(&'p [Sudoku]) -> C,
    other: impl Fn(&'p [Sudoku]) -> O,
) -> impl Iterator<Item = Result<T, Stopped>>
where
    C: Iterator<Item = Result<T, Stopped>>,
    O: Iterator<Item = Result<T, Stopped>>,
{
    let is_classic = |puzzle: &Sudoku| puzzle.shape == Shape::CLASSIC;
    let mut runs = puzzles.chunk_by(move |a, b| is_classic(a) == is_classic(b));
    let mut answers: Option<Either<C, O>> = None;
    Stopped::take_until_stopped(std::iter::from_fn(move || {
        loop {
            let answer = match &mut answers {
                Some(Either::Left(answers)) => answers.next(),
                Some(Either::Right(answers)) => answers.next(),
                None => None,
            };
            if answer.is_some() {
                return answer;
            }
            let run = runs.next()?;
            answers = Some(if is_classic(&run[0]) { Either::Left(classic(run)) } else { Either::Right(other(run)) });
        }
    }))
}
