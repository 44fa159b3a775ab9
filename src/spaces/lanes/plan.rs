use std::ops::Range;

use crate::spaces::Word;

/// The rule for one variable, as bit arithmetic on a state of `K` words.
///
/// A step holds the constants of its depth, such as masks and shift amounts. Bit `p` of a word of candidates stands
/// for position `p` in the variable's domain. Both methods are also called on lanes that hold no node, so they must
/// accept any words; mark them `#[inline(always)]`.
pub trait Step<const K: usize>: Copy {
    /// The positions that the variable may take. It may leave out ones that cannot lead to a solution.
    fn candidates<W: Word>(self, state: [W; K]) -> W;

    /// The state after taking the candidate `choice`, which has one bit set.
    fn place<W: Word>(self, state: [W; K], choice: W) -> [W; K];
}

/// How [`Lanes`](super::Lanes) searches one cube.
#[derive(Clone, Debug)]
pub struct Plan<T, const K: usize> {
    /// The first state, or `None` if the cube has no solution.
    pub(super) root: Option<[u32; K]>,
    pub(super) stages: Vec<Stage<T>>,
}

impl<T, const K: usize> Plan<T, K> {
    /// Starts from the state `root`, and assigns each variable by its step, in the order given.
    ///
    /// A variable may be left out only if the cube fixes it. The plan must then enforce the constraints on that
    /// variable.
    pub fn new(root: [u32; K], steps: impl IntoIterator<Item = (usize, T)>) -> Self {
        let stages = steps.into_iter().map(|(variable, step)| Stage { step, variable, allowed: !0 }).collect();
        Self { root: Some(root), stages }
    }

    /// The plan for a cube that is known to have no solution.
    pub fn impossible() -> Self {
        Self { root: None, stages: Vec::new() }
    }
}

/// A step, and what the domain and the cube allow its variable.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage<T> {
    pub step: T,
    pub variable: usize,
    pub allowed: u32,
}

impl<T> Stage<T> {
    #[inline(always)]
    pub fn candidates<W: Word, const K: usize>(self, state: [W; K]) -> W
    where
        T: Step<K>,
    {
        self.step.candidates(state) & self.allowed
    }
}

/// A word with the bit of each position in `range` set. Positions from 32 on are left out.
///
/// ```
/// assert_eq!(backtrail::spaces::lanes::mask(1..4), 0b1110);
/// ```
#[inline]
pub fn mask(range: Range<usize>) -> u32 {
    let from = |position: usize| u32::MAX.unbounded_shl(position.min(32) as u32);
    from(range.start) & !from(range.end)
}
