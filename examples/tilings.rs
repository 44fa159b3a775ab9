//! The ways to tile a floor with dominoes: counted without visiting them, and one drawn uniformly at random.
//!
//! The check reads only two neighbours, so the default space caches the count below each row of squares.

use std::error::Error;

use backtrail::{Assignment, Problem, Solver};

/// Which half of a domino covers a square.
#[derive(Clone, Copy, PartialEq)]
enum Half {
    Left,
    Right,
    Top,
    Bottom,
}

/// A variable is a square, row by row.
struct Floor {
    rows: usize,
    columns: usize,
}

impl Problem for Floor {
    type Value = Half;

    fn variables(&self) -> usize {
        self.rows * self.columns
    }

    fn domain(&self, _square: usize) -> impl IntoIterator<Item = Half> {
        [Half::Left, Half::Right, Half::Top, Half::Bottom]
    }

    fn consistent(&self, halves: &Assignment<Half>, square: usize, &half: &Half) -> bool {
        let (row, column) = (square / self.columns, square % self.columns);
        (half == Half::Right) == (column > 0 && halves[square - 1] == Half::Left)
            && (half == Half::Bottom) == (row > 0 && halves[square - self.columns] == Half::Top)
            && (half != Half::Left || column + 1 < self.columns)
            && (half != Half::Top || row + 1 < self.rows)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    for rows in [2, 4, 8, 16, 32] {
        println!("{rows:>2} by 8: {}", Solver::new(Floor { rows, columns: 8 }).count()?);
    }
    println!();
    let tilings = Solver::new(Floor { rows: 8, columns: 8 }).sample(1)?;
    for row in tilings.iter().flat_map(|tiling| tiling.chunks(8)) {
        let drawn = row.iter().map(|&half| ["╶─", "╴ ", "╷ ", "╵ "][half as usize]);
        println!("{}", String::from_iter(drawn).trim_end());
    }
    Ok(())
}

#[test]
fn the_counts_are_the_known_ones() {
    // OEIS A004003, and the Fibonacci numbers.
    assert_eq!(Solver::new(Floor { rows: 8, columns: 8 }).count(), Ok(12_988_816));
    assert_eq!(Solver::new(Floor { rows: 10, columns: 10 }).count(), Ok(258_584_046_368));
    assert_eq!(Solver::new(Floor { rows: 99, columns: 2 }).count(), Ok(354_224_848_179_261_915_075));
}
