//! The propagation engine: a lazy clause generation solver. It knows no `Problem` and no `Model`.
//!
//! | Module | Its job |
//! |---|---|
//! | `atom`, `domain` | variables, statements about them, and sets of integers |
//! | `store` | the domains during a search, the interned literals, and the trail |
//! | `propagator`, `explainer`, `propagators` | filtering algorithms, and their lazy reasons |
//! | `engine`, `clauses`, `propagation_queue`, `cycles` | propagation to a fixpoint |
//! | `branching`, `backtracking` | decisions by declared phases, and a search that learns nothing |
//! | `learning` | conflict analysis, activities, and the strategies of a search that learns |

mod atom;
mod backtracking;
mod branching;
mod clauses;
mod cycles;
mod domain;
mod engine;
mod explainer;
pub(crate) mod learning;
mod propagation_queue;
mod propagator;
pub(crate) mod propagators;
mod store;

pub(crate) use atom::{Atom, AtomKind, Literal, Signed, Term, Variable};
pub(crate) use backtracking::{Backtracker, NodeCounter};
pub(crate) use branching::{Brancher, Phase};
pub use branching::{Pick, Try};
pub use domain::Domain;
pub(crate) use domain::clamp_to_i64;
pub(crate) use engine::{Engine, Outcome};
pub(crate) use explainer::Explainer;
pub(crate) use propagator::{Difference, Propagator, Setup};
pub use propagator::{Event, State};
pub use store::{Cells, Failure, Pruned};
pub(crate) use store::{Mark, Store};

/// What a propagator's source needs.
pub(crate) mod prelude {
    pub(crate) use smallvec::SmallVec;

    pub(crate) use super::propagator::ensure;
    pub(crate) use super::{
        Atom, AtomKind, Cells, Difference, Domain, Event, Explainer, Failure, Literal, Propagator, Pruned, Setup,
        Signed, State, Store, Term, Variable, clamp_to_i64,
    };
}
