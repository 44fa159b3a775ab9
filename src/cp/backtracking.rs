//! Chronological backtracking within one engine, with no learning.

use super::{Atom, Engine, Mark, Outcome};
use crate::problem::{Interrupt, Verdict};

/// Nodes are reported this many at a time, which is also when the node limit is checked.
const NODES_PER_REPORT: u64 = 32;

/// The nodes and dead ends that the search's statistics do not have yet.
#[derive(Default)]
pub(crate) struct NodeCounter {
    node_count: u64,
    dead_end_count: u64,
    peak_depth: usize,
}

impl NodeCounter {
    #[inline]
    pub fn add_node(&mut self, depth: usize, interrupt: &Interrupt) {
        self.peak_depth = self.peak_depth.max(depth);
        self.node_count += 1;
        if self.node_count >= NODES_PER_REPORT {
            self.report(interrupt);
            interrupt.is_set();
        }
    }

    #[inline]
    pub fn add_dead_end(&mut self) {
        self.dead_end_count += 1;
    }

    pub fn report(&mut self, interrupt: &Interrupt) {
        if self.node_count + self.dead_end_count > 0 {
            interrupt.add_nodes(
                std::mem::take(&mut self.node_count),
                std::mem::take(&mut self.dead_end_count),
                self.peak_depth,
            );
        }
    }
}

/// A depth-first search that can be paused.
#[derive(Default)]
pub(crate) struct Backtracker {
    /// For each decision whose other branch is still to be tried, the state before it.
    untried: Vec<(Mark, Atom)>,
    /// The engine is at a leaf.
    must_backtrack: bool,
    nodes: NodeCounter,
}

impl Backtracker {
    /// Makes the engine's state, which must be a fixpoint, the root of a new search.
    pub fn reset(&mut self) {
        self.untried.clear();
        self.must_backtrack = false;
    }

    /// Goes on to the next solution in which `bound` holds, until the engine's effort reaches `effort_limit`.
    ///
    /// A solution is a fixpoint for which `decide` has no decision. The engine is left there.
    #[inline]
    pub fn find_next(
        &mut self,
        engine: &mut Engine,
        mut decide: impl FnMut(&mut Engine) -> Option<Atom>,
        bound: Atom,
        effort_limit: u64,
    ) -> Verdict {
        // The bound may be tighter than at the last pause.
        let mut pending = (!self.must_backtrack && engine.store.truth(bound) != Some(true)).then_some(Atom::TRUE);
        let verdict = loop {
            let atom = if let Some(atom) = pending.take() {
                atom
            } else if engine.effort() >= effort_limit {
                break Verdict::Interrupted;
            } else if self.must_backtrack {
                let Some((mark, decision)) = self.untried.pop() else { break Verdict::NoSolution };
                engine.store.undo(mark);
                !decision
            } else if let Some(decision) = decide(engine) {
                self.untried.push((engine.store.mark(), decision));
                decision
            } else {
                self.must_backtrack = true;
                break Verdict::Solution;
            };
            self.nodes.add_node(self.untried.len(), &engine.store.interrupt);
            let asserted = engine.store.assert(atom).and_then(|()| engine.store.assert(bound));
            match asserted.map_or(Outcome::Conflict, |()| engine.propagate()) {
                Outcome::Fixpoint => self.must_backtrack = false,
                Outcome::Conflict => {
                    self.must_backtrack = true;
                    self.nodes.add_dead_end();
                }
                Outcome::Interrupted => break Verdict::Interrupted,
            }
        };
        self.nodes.report(&engine.store.interrupt);
        verdict
    }
}
