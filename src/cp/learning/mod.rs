//! A search that learns a clause from each conflict.
//!
//! `analysis` turns a conflict into a nogood. `search` is the loop around it, which branches by `activity`.
//! `portfolio` shares the time among strategies, two of which are `cores` and `neighborhoods`, and `exchange` connects
//! the portfolios of several threads. `probing` chooses by how much a run must improve, and `audit` tests reasons.

mod activity;
mod analysis;
mod audit;
mod cores;
mod exchange;
mod neighborhoods;
mod portfolio;
mod probing;
mod search;

pub(crate) use audit::{Audit, KnownSolution};
pub(crate) use exchange::Exchange;
pub(crate) use neighborhoods::Ordering;
pub(crate) use portfolio::{Objective, Portfolio, SearchPlan, StrategySet};
