//! The shortest Golomb rulers, on which no two pairs of marks are equally far apart.
//!
//! `cargo run --release --example golomb -- 11` goes up to 11 marks. Each optimum prunes the searches after it.

use std::error::Error;

use backtrail::spaces::Word;
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::{Assignment, Objective, Problem, Solver, Space};

/// Variable 0 is the ruler's length, and the others are the gaps between its marks.
///
/// It holds the least length of a ruler with 0, 1, 2 and so on gaps, and has one gap more than the last of those.
struct Ruler<'a>(&'a [u32]);

impl Ruler<'_> {
    fn least_length(&self) -> u32 {
        self.0[self.0.len() - 1] + 1
    }
}

impl Problem for Ruler<'_> {
    type Value = u32;

    fn variables(&self) -> usize {
        1 + self.0.len()
    }

    /// The gaps all differ, so on a ruler of up to 12 marks and no longer than the best, none is over 32.
    fn domain(&self, variable: usize) -> impl IntoIterator<Item = u32> {
        (if variable == 0 { self.least_length() } else { 1 }..).take(32)
    }

    fn consistent(&self, earlier: &Assignment<u32>, variable: usize, &gap: &u32) -> bool {
        let Some(&length) = earlier.get(0) else { return true };
        let gaps: Vec<u32> = (1..variable).map(|v| earlier[v]).chain([gap]).collect();
        let mut distances: Vec<u32> =
            (1..=variable).flat_map(|span| gaps.windows(span).map(|run| run.iter().sum())).collect();
        distances.sort_unstable();
        let reached = distances[distances.len() - 1];
        // Of a ruler and its mirror image, one has its middle mark in the first half.
        distances.array_windows().all(|[a, b]| a != b)
            && (variable != self.0.len() / 2 || 2 * reached <= length)
            && if variable == self.0.len() { reached == length } else { reached < length }
    }

    fn space(&self) -> impl Space<Value = u32> {
        let step = |variable: usize| match variable {
            0 => Mark::Length { least: self.least_length() },
            _ => Mark::Gap {
                to_end: self.0[self.0.len() - variable],
                to_middle: (self.0.len() / 2).checked_sub(variable).map(|gaps| self.0[gaps]),
            },
        };
        Lanes::new(self, move |_| Plan::new([0; 8], (0..self.variables()).map(|variable| (variable, step(variable)))))
    }
}

#[derive(Clone, Copy)]
enum Mark {
    Length {
        least: u32,
    },
    /// The least length from the new mark to the end, and to the middle mark unless that is past.
    Gap {
        to_end: u32,
        to_middle: Option<u32>,
    },
}

/// The gaps from 1 to `most`, which may be negative.
#[inline(always)]
fn up_to<W: Word>(most: W) -> W {
    (!most.constant(!0).shift_left(most)).unless(most >> 31)
}

/// The state is three sets of distances, in two words each: back from the newest mark, in use anywhere, and barred for
/// the next gap. Then come the length left, and the half that lies past the middle. Bit `i` of a set is the distance
/// `i + 1`; two equal distances over 64 would overlap, and so imply two equal short ones.
impl Step<8> for Mark {
    #[inline(always)]
    fn candidates<W: Word>(self, [.., barred, _, left, second_half]: [W; 8]) -> W {
        let Self::Gap { to_end, to_middle } = self else { return left.constant(!0) };
        let mut gaps = !barred & up_to(left.wrapping_sub(left.constant(to_end)));
        if let Some(to_middle) = to_middle {
            gaps &= up_to(left.wrapping_sub(second_half).wrapping_sub(left.constant(to_middle)));
        }
        if to_end == 0 { gaps & !up_to(left.wrapping_sub(left.constant(1))) } else { gaps }
    }

    #[inline(always)]
    fn place<W: Word>(
        self,
        [back, far_back, used, far_used, barred, far_barred, left, half]: [W; 8],
        choice: W,
    ) -> [W; 8] {
        if let Self::Length { least } = self {
            let length = choice.bit_index().wrapping_add(choice.constant(least));
            return [back, far_back, used, far_used, barred, far_barred, length, length.wrapping_sub(length >> 1)];
        }
        let gap = choice.bit_index().wrapping_add(choice.constant(1));
        let rest = choice.constant(32).wrapping_sub(gap);
        let (back, far_back) = (back.shift_left(gap) | choice, far_back.shift_left(gap) | back.shift_right(rest));
        let (used, far_used) = (used | back, far_used | far_back);
        let barred = barred.shift_right(gap) | far_barred.shift_left(rest) | used;
        [back, far_back, used, far_used, barred, far_barred.shift_right(gap) | far_used, left.wrapping_sub(gap), half]
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let most =
        std::env::args().nth(1).map_or(Some(9), |marks| marks.parse().ok()).filter(|marks| (2..=12).contains(marks));
    let objective =
        Objective::minimize(|ruler: &[u32]| ruler[0].into()).bound(|ruler| ruler.get(0).map_or(0, |&l| l.into()));
    let mut shortest = vec![0];
    for marks in 2..=most.ok_or("the number of marks must be from 2 to 12")? {
        let best = Solver::new(Ruler(&shortest)).best(&objective)?.ok_or("no ruler is short enough")?;
        let drawing: String = best.solution[1..].iter().map(|&gap| "-".repeat(gap as usize - 1) + "|").collect();
        println!("{marks:2} marks, length {:2}  |{drawing}", best.value);
        shortest.push(best.solution[0]);
    }
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&Ruler(&[0, 1, 3, 6])).unwrap();
}
