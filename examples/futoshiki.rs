//! Futoshiki: a Latin square with signs between some neighbours. Its rules are written once over `Word`, and `Batch`
//! runs a different puzzle in each SIMD lane.

use std::ops::Range;

use backtrail::render::{Cell, Grid};
use backtrail::spaces::narrowing::{Narrowing, Rules, Sweep};
use backtrail::spaces::{Word, lanes::mask};
use backtrail::{Assignment, Batch, Problem, Space, Stopped};

const SIZE: usize = 5;
const CELLS: usize = SIZE * SIZE;

/// The pairs of neighbours in which the first must be less than the second.
struct Futoshiki(Vec<(usize, usize)>);

/// A cell's word has a bit for each candidate, and from bit 8 on one for each neighbour that must be greater.
const DIGITS: u32 = (1 << SIZE) - 1;

/// Each neighbour of a cell, with its bit.
fn neighbours(cell: usize) -> impl Iterator<Item = (usize, u32)> {
    let (row, column) = (cell / SIZE, cell % SIZE);
    let around = [(row, column + 1), (row, column.wrapping_sub(1)), (row + 1, column), (row.wrapping_sub(1), column)];
    (8..).zip(around).filter(|&(_, (r, c))| r.max(c) < SIZE).map(|(bit, (r, c))| (r * SIZE + c, 1 << bit))
}

impl Futoshiki {
    fn state(&self) -> [u32; CELLS] {
        let signs = |cell| neighbours(cell).filter(move |&(other, _)| self.0.contains(&(cell, other)));
        std::array::from_fn(|cell| signs(cell).fold(DIGITS, |word, (_, bit)| word | bit))
    }
}

struct Signs;

impl Rules<CELLS> for Signs {
    #[inline(always)]
    fn narrow<W: Word>(&self, state: &mut [W; CELLS]) -> Sweep<W> {
        let (before, zero) = (*state, state[0].constant(0));
        for cell in 0..CELLS {
            let digits = state[cell] & DIGITS;
            let lowest = digits.lowest_bit();
            let decided = digits.unless(digits ^ lowest);
            for step in 1..SIZE {
                state[cell - cell % SIZE + (cell + step) % SIZE] &= !decided;
                state[(cell + step * SIZE) % CELLS] &= !decided;
            }
            for (other, bit) in neighbours(cell) {
                let (sign, theirs) = (state[cell] & bit, state[other] & DIGITS);
                let below_theirs = theirs >> 1 | theirs >> 2 | theirs >> 3 | theirs >> 4;
                state[cell] &= !(!below_theirs & DIGITS).only_if(sign);
                state[other] &= !((lowest << 1).wrapping_sub(zero.constant(1)) & DIGITS).only_if(sign);
            }
        }
        let mut sweep = Sweep { failed: zero, progress: zero, open: zero };
        for (&old, &new) in before.iter().zip(state.iter()) {
            sweep.failed |= (!zero).unless(new & DIGITS);
            sweep.progress |= old ^ new;
            sweep.open |= (new ^ new.lowest_bit()) & DIGITS;
        }
        sweep
    }

    #[inline(always)]
    fn guess(&self, state: &[u32; CELLS]) -> (usize, usize) {
        let cell = (0..CELLS).min_by_key(|&cell| (state[cell] & DIGITS).count_ones().wrapping_sub(2)).unwrap_or(0);
        (cell, self.position(state, cell) + 1)
    }

    #[inline(always)]
    fn restrict(&self, state: &mut [u32; CELLS], cell: usize, positions: Range<usize>) {
        state[cell] &= mask(positions) | !DIGITS;
    }

    #[inline(always)]
    fn position(&self, state: &[u32; CELLS], cell: usize) -> usize {
        state[cell].trailing_zeros() as usize
    }
}

/// The definition, which the test below holds the rules to.
impl Problem for Futoshiki {
    type Value = usize;

    fn variables(&self) -> usize {
        CELLS
    }

    fn domain(&self, _cell: usize) -> impl IntoIterator<Item = usize> {
        1..=SIZE
    }

    fn consistent(&self, filled: &Assignment<usize>, cell: usize, &digit: &usize) -> bool {
        filled.iter().all(|(other, &d)| {
            let in_line = other / SIZE == cell / SIZE || other % SIZE == cell % SIZE;
            !(in_line && d == digit || self.0.contains(&if d < digit { (cell, other) } else { (other, cell) }))
        })
    }

    fn space(&self) -> impl Space<Value = usize> {
        Narrowing::new(self, &Signs, self.state())
    }
}

/// One of the 4,096 ways to point twelve signs.
fn puzzle(ways: usize) -> Futoshiki {
    let signs =
        [(0, 1), (1, 2), (2, 7), (3, 4), (5, 10), (7, 8), (8, 13), (11, 12), (14, 19), (16, 17), (16, 21), (22, 23)];
    Futoshiki(
        signs.iter().enumerate().map(|(bit, &(a, b))| if ways >> bit & 1 == 0 { (a, b) } else { (b, a) }).collect(),
    )
}

fn main() -> Result<(), Stopped> {
    let (batch, puzzles) = (Batch::new(), Vec::from_iter((0..4096).map(puzzle)));
    let counts: Vec<u128> = batch.count(&Signs, &puzzles, Futoshiki::state, 2).collect::<Result<_, _>>()?;
    let [none, one, several] = [0, 1, 2].map(|expected| counts.iter().filter(|&&count| count == expected).count());
    println!("Of 4096 puzzles, {none} have no solution, {one} have one, and {several} have several.");

    let Some(index) = counts.iter().position(|&count| count == 1) else { return Ok(()) };
    let Futoshiki(signs) = &puzzles[index];
    for state in batch.solve(&Signs, &puzzles[index..=index], Futoshiki::state, |state| *state) {
        let Some(state) = state? else { continue };
        let cell = |row: usize, column: usize| {
            let (here, next) = (row / 2 * SIZE + column / 2, row.div_ceil(2) * SIZE + column.div_ceil(2));
            match (here == next, signs.contains(&(here, next)), signs.contains(&(next, here))) {
                (true, ..) => Cell::new(Signs.position(&state, here) + 1),
                (_, true, _) => Cell::new(['<', '^'][row % 2]),
                (_, _, true) => Cell::new(['>', 'v'][row % 2]),
                _ => Cell::new(' '),
            }
        };
        print!("{}", Grid::from_fn(2 * SIZE - 1, 2 * SIZE - 1, cell));
    }
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&puzzle(0b1010_0110_1001)).unwrap();
}
