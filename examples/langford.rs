//! Langford pairs, in SIMD lanes: line up two copies of each of 1 to n, with k numbers between the two ks.
//!
//! `cargo run --release --example langford -- 15` counts a larger case.

use backtrail::spaces::Word;
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::{Assignment, Cube, Problem, Solver, Space, WeightedCube};

/// Variable `v` is the slot of the first copy of the number `n - v`: the widest pairs go first.
pub struct Langford(pub usize);

impl Langford {
    /// How far the second copy is from the first.
    fn span(&self, variable: usize) -> usize {
        self.0 - variable + 1
    }
}

/// The state is one word, with a bit for each slot that is taken.
#[derive(Clone, Copy)]
struct Pair {
    span: u32,
}

impl Step<1> for Pair {
    #[inline(always)]
    fn candidates<W: Word>(self, [taken]: [W; 1]) -> W {
        !(taken | taken >> self.span)
    }

    #[inline(always)]
    fn place<W: Word>(self, [taken]: [W; 1], slot: W) -> [W; 1] {
        [taken | slot | slot << self.span]
    }
}

impl Problem for Langford {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = usize> {
        0..2 * self.0 - self.span(variable)
    }

    fn consistent(&self, placed: &Assignment<usize>, variable: usize, &slot: &usize) -> bool {
        let slots = [slot, slot + self.span(variable)];
        placed.iter().all(|(v, &s)| !slots.contains(&s) && !slots.contains(&(s + self.span(v))))
    }

    fn space(&self) -> impl Space<Value = usize> {
        Lanes::new(self, |_| Plan::new([0], (0..self.0).map(|v| (v, Pair { span: self.span(v) as u32 }))))
    }

    /// Reversing a line-up moves the widest pair to the other side, unless it is in the middle.
    fn symmetry(&self) -> impl IntoIterator<Item = WeightedCube> {
        let slots = self.0 - 1;
        let class = |positions, weight| WeightedCube { cube: Cube::new().with(0, positions), weight };
        [class(0..slots / 2, 2), class(slots / 2..slots.div_ceil(2), 1)]
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let n = std::env::args().nth(1).map_or(Some(12), |n| n.parse().ok()).filter(|n| (1..=16).contains(n));
    let solver = Solver::new(Langford(n.ok_or("n must be from 1 to 16")?));
    let langford = solver.problem();
    if let Some(slots) = solver.first()? {
        let mut line = vec![0; 2 * langford.0];
        for (variable, &slot) in slots.iter().enumerate() {
            line[slot] = langford.0 - variable;
            line[slot + langford.span(variable)] = langford.0 - variable;
        }
        println!("{line:?}");
    }
    println!("n = {}: {} line-ups, apart from reversal", langford.0, solver.count()? / 2);
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&Langford(7)).unwrap();
    backtrail::check::agree(&Langford(8)).unwrap();
}
