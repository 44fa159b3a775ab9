//! The loop that keeps every lane narrowing a state. Only guessing and backtracking are scalar.

use fearless_simd::{Level, Simd, dispatch};

use super::{Rules, Sweep};
use crate::bits::ones;
use crate::spaces::word::{Vector, Word};

/// Where lanes get their states, and push the branches that they defer.
pub(crate) trait WorkSource<const K: usize> {
    /// The next state for a lane that has none, or whose state has failed or been solved.
    fn next(&mut self, lane: usize) -> Option<[u32; K]>;

    /// Stores the second branch of a guess. `false` makes the lane drop the first, too.
    fn push_branch(&mut self, lane: usize, state: [u32; K]) -> bool;

    fn record_solution(&mut self, lane: usize, state: &[u32; K]);

    /// Called after each sweep with the number of guesses and failures in it. `None` ends the run.
    fn record_sweep(&mut self, guesses: usize, failures: usize) -> Option<()>;
}

/// A word whose lanes can be read and written one by one.
trait Lanewise: Word {
    const LANES: usize;
    fn lane(&mut self, lane: usize) -> &mut u32;
    /// A bit for each lane that is not zero.
    fn bits(self) -> u32;
}

impl Lanewise for u32 {
    const LANES: usize = 1;

    #[inline(always)]
    fn lane(&mut self, _: usize) -> &mut u32 {
        self
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self != 0)
    }
}

impl<S: Simd> Lanewise for Vector<S> {
    const LANES: usize = Self::LANES;

    #[inline(always)]
    fn lane(&mut self, lane: usize) -> &mut u32 {
        &mut self.0[lane % Self::LANES]
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.nonzero_lanes().bits()
    }
}

/// Runs until `source` is exhausted. A `dyn` source keeps this large loop to one copy for each level.
pub(crate) fn run<R: Rules<K>, const K: usize>(
    level: Option<Level>,
    rules: &R,
    source: &mut dyn WorkSource<K>,
) -> Option<()> {
    match level {
        Some(level) => dispatch!(level, simd => run_with_word(Vector::splat(simd, 0), rules, source)),
        None => run_with_word(0, rules, source),
    }
}

#[inline(always)]
fn run_with_word<W: Lanewise, R: Rules<K>, const K: usize>(
    zero: W,
    rules: &R,
    source: &mut dyn WorkSource<K>,
) -> Option<()> {
    let (mut states, all, mut active) = ([zero; K], u32::MAX >> (32 - W::LANES), 0_u32);
    let write_lane = |states: &mut [W; K], lane: usize, state: &[u32; K]| {
        states.iter_mut().zip(state).for_each(|(words, &word)| *words.lane(lane) = word);
    };
    loop {
        for lane in ones(all & !active) {
            if let Some(state) = source.next(lane) {
                write_lane(&mut states, lane, &state);
                active |= 1 << lane;
            }
        }
        if active == 0 {
            return Some(());
        }
        let Sweep { failed, progress, open } = rules.narrow(&mut states);
        let failed = failed.bits() & active;
        let at_fixpoint = active & !failed & !progress.bits();
        let branching = at_fixpoint & open.bits();
        active &= !failed & !at_fixpoint;
        for lane in ones(at_fixpoint) {
            let mut state: [u32; K] = std::array::from_fn(|index| *states[index].lane(lane));
            if branching >> lane & 1 == 0 {
                source.record_solution(lane, &state);
                continue;
            }
            let ((variable, split), mut second) = (rules.guess(&state), state);
            rules.restrict(&mut second, variable, split..usize::MAX);
            rules.restrict(&mut state, variable, 0..split);
            write_lane(&mut states, lane, &state);
            active |= u32::from(source.push_branch(lane, second)) << lane;
        }
        source.record_sweep(branching.count_ones() as usize, failed.count_ones() as usize)?;
    }
}
