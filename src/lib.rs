//! Constraint satisfaction by backtracking. Three methods describe a [`Problem`], and a [`Solver`] answers every
//! question about it.
//!
//! ```
//! use backtrail::{Assignment, Problem, Solver};
//!
//! /// Permutations in which neighbours differ by more than one.
//! struct Apart(usize);
//!
//! impl Problem for Apart {
//!     type Value = usize;
//!     fn variables(&self) -> usize { self.0 }
//!     fn domain(&self, _index: usize) -> impl IntoIterator<Item = usize> { 0..self.0 }
//!     fn consistent(&self, placed: &Assignment<usize>, index: usize, &number: &usize) -> bool {
//!         placed.iter().all(|(p, &n)| n.abs_diff(number) > usize::from(p + 1 == index))
//!     }
//! }
//!
//! assert_eq!(Solver::new(Apart(6)).count()?, 90);
//! # Ok::<(), backtrail::Stopped>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | search a problem faster | [`spaces`], and [`check`] to test the choice |
//! | declare constraints, or items to cover | [`model`], [`cover`] |
//! | solve N-Queens or Sudoku | [`puzzles`] |
//! | draw an answer, or watch the search | [`render`], [`trace`] |
//! | solve many small puzzles at once | [`Batch`] |
//! | search locally | [`Solver::repair`], with [`Conflicts`] |
//! | write a space of your own | [`Space`] and [`Cursor`], which alone need [`Request`], [`Node`], [`Choice`], [`Budget`] and [`SplitRule`] |
//!
//! The guides are in the package's `docs` directory.

// A module imports only from the groups above its own. The order is also that of `Solver`'s methods in the API docs.
mod bits;
mod quickxplain;
mod random;
mod text;
mod weights;

mod problem;

mod cp;

pub mod spaces;

mod search;

#[cfg(feature = "jobs")]
pub mod job;

pub mod cover;
pub mod model;

pub mod check;
pub mod render;

#[cfg(feature = "flatzinc")]
pub mod flatzinc;
pub mod puzzles;

pub use problem::{
    Assignment, Backjumping, Budget, Choice, Cube, Cursor, Either, Fingerprint, Goal, InOrder, IncrementalSolver,
    Interrupt, Mismatch, Node, Problem, Request, Simd, Solution, Space, SplitRule, Verdict, Verifier, WeightedCube,
    WithSpace,
};
#[cfg(feature = "gpu")]
pub use problem::{Gpu, GpuError};
pub use search::{
    Approximately, Assumption, Batch, Best, Cancel, Conflicts, Estimate, Moves, Objective, Optimization, PairConflicts,
    Progress, Reason, Solver, Statistics, Stopped, Unproved, trace,
};

/// The code in the guides runs as doctests.
#[cfg(doctest)]
mod guides {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/writing-a-puzzle.md")]
    struct WritingAPuzzle;

    #[doc = include_str!("../docs/models.md")]
    struct Models;
}
