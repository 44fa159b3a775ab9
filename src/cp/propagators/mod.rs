//! The built-in propagators. Each can explain its changes.

mod all_different;
mod arithmetic;
mod cumulative;
mod disjunctive;
mod element;
mod energy;
mod equal;
mod extremum;
mod lex;
mod linear;
mod loads;
mod long_linear;
mod matching;
mod no_overlap;
mod permutation;
mod precedences;
mod rule;
mod table;
mod unit_sum;

pub(crate) use all_different::{Distinct, HallIntervals};
pub(crate) use arithmetic::{Abs, Power, Times};
pub(crate) use cumulative::Cumulative;
pub(crate) use disjunctive::Disjunctive;
pub(crate) use element::Element;
pub(crate) use energy::Energy;
pub(crate) use equal::{Equal, NotEqual};
pub(crate) use extremum::Maximum;
pub(crate) use lex::Lex;
pub(crate) use linear::{Linear, Relation};
pub(crate) use loads::Loads;
pub(crate) use long_linear::LongLinear;
pub(crate) use matching::Matching;
pub(crate) use no_overlap::NoOverlap;
pub(crate) use permutation::{Circuit, Inverse};
pub(crate) use precedences::Precedences;
pub(crate) use rule::{Predicate, Rule};
pub(crate) use table::{Table, Tuples};
pub(crate) use unit_sum::UnitSum;

use super::{Explainer, Failure, Literal, Pruned, Setup, State, Store};

/// When a comparison must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reification<B = Literal> {
    Always,
    If(B),
    Iff(B),
}

/// What a reified comparison's propagator has to do now.
enum Action {
    Enforce,
    EnforceOpposite,
    /// Decide the condition if the comparison is decided.
    Observe,
    Nothing,
}

/// The tag of a change to the condition of a reified comparison. Other changes have the tag 0.
const CONDITION_TAG: usize = 1;

impl<B: Copy> Reification<B> {
    pub fn condition(self) -> Option<B> {
        match self {
            Self::Always => None,
            Self::If(condition) | Self::Iff(condition) => Some(condition),
        }
    }

    pub fn map<C>(self, convert: impl FnOnce(B) -> C) -> Reification<C> {
        match self {
            Self::Always => Reification::Always,
            Self::If(condition) => Reification::If(convert(condition)),
            Self::Iff(condition) => Reification::Iff(convert(condition)),
        }
    }
}

impl Reification {
    fn attach(self, setup: &mut Setup) {
        self.condition().into_iter().for_each(|condition| setup.watch_literal(condition, None));
    }

    #[inline(always)]
    fn choose_action(self, store: &Store) -> Action {
        match (self.condition().map_or(Some(true), |condition| store.literals.truth(condition)), self) {
            (Some(true), _) => Action::Enforce,
            (None, _) => Action::Observe,
            (Some(false), Self::Iff(_)) => Action::EnforceOpposite,
            (Some(false), _) => Action::Nothing,
        }
    }

    /// Passes on the comparison's truth, if that is known.
    #[inline(always)]
    fn observe(self, store: &mut Store, truth: Option<bool>) -> Result<State, Failure> {
        let implied = match (truth, self) {
            (None, _) => return Ok(State::Active),
            (Some(true), Self::Iff(condition)) => condition,
            (Some(false), Self::If(condition) | Self::Iff(condition)) => !condition,
            _ => return Ok(State::Entailed),
        };
        store.set_tag(CONDITION_TAG);
        store.assert(store.literals.atom(implied)).map(|()| State::Entailed)
    }

    /// Begins a reason. Returns whether the comparison, and not its opposite, is the one that was enforced or refuted.
    fn explain_condition(self, explainer: &mut Explainer) -> bool {
        let Some(condition) = self.condition() else { return true };
        let is_true = explainer.is_true_now(condition);
        if explainer.tag() == CONDITION_TAG {
            return !is_true;
        }
        explainer.push_literal(if is_true { condition } else { !condition });
        is_true
    }
}

/// Runs `pass` plain and then mirrored. What the first changes goes to the cheap propagators first, and brings it back.
#[inline(always)]
fn run_both_directions(store: &mut Store, mut pass: impl FnMut(&mut Store, bool) -> Pruned) -> Result<State, Failure> {
    pass(store, false)?;
    if store.changed.is_empty() {
        pass(store, true)?;
    }
    Ok(State::Active)
}
