//! All inequalities `from + gap ≤ to` of a problem, each under a condition, as one graph.
//!
//! A rise of a lower bound costs a scan of the edges that leave it, with no call and no queueing for each. The
//! largest rise is followed first, as in Dijkstra's algorithm, so that most bounds change once and have a direct reason.

use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::sync::Arc;

use crate::bits::ones;
use crate::cp::prelude::*;

/// One call scans at most this many times the number of nodes. The rest is left to the engine, which detects cycles.
const MAX_SCANS_PER_NODE: usize = 4;

/// The priority of a change that the engine reports, which is above that of every rise.
const EXTERNAL_RISE: u64 = u64::MAX;

/// Stands for the node of a bound that no edge leaves.
const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Edge {
    from: Signed,
    to: Signed,
    gap: i64,
    condition: Literal,
    /// The node of `to`.
    target: u32,
}

impl Edge {
    /// Whether relaxing it would change anything, if `lower` is the lower bound of `from`. It does not branch.
    #[inline(always)]
    fn is_violated(&self, store: &Store, lower: i64) -> bool {
        let truth = store.literals.truth(self.condition);
        let limit = select_unpredictable(truth.is_none(), store.upper(self.to), store.lower(self.to));
        (truth != Some(false)) & (lower + self.gap > limit)
    }
}

struct Graph {
    /// Every inequality and its mirror image, by `from`.
    edges: Vec<Edge>,
    /// Each node's first edge, and then the number of edges.
    starts: Vec<u32>,
    /// The indices of the conditional edges by their conditions, with where each condition's begin.
    conditional_edges: Vec<u32>,
    condition_starts: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct Precedences {
    graph: Arc<Graph>,
    worklist: Worklist,
    /// For each node, its lower bound and the store's epoch when its edges were last scanned.
    scanned: Vec<(i64, u64)>,
}

/// The tags of the nodes, and after them of the conditions, that have changed. One that a backjump leaves is harmless.
#[derive(Clone)]
struct Worklist {
    /// Each tag with the rise of its bound, or `EXTERNAL_RISE`.
    heap: BinaryHeap<(u64, u32)>,
    is_pending: Vec<bool>,
}

impl Worklist {
    #[inline(always)]
    fn push(&mut self, tag: u32, rise: u64) {
        if self.is_pending.get_mut(tag as usize).is_some_and(|is_pending| !std::mem::replace(is_pending, true)) {
            self.heap.push((rise, tag));
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let tag = self.heap.pop()?.1 as usize;
        self.is_pending[tag] = false;
        Some(tag)
    }

    fn clear(&mut self) {
        self.heap.drain().for_each(|(_, tag)| self.is_pending[tag as usize] = false);
    }
}

impl Precedences {
    pub fn new(differences: impl IntoIterator<Item = (Literal, Difference)>) -> Self {
        let both = differences.into_iter().flat_map(|(condition, difference)| {
            let to_edge = |Difference { from, gap, to }| Edge { from, to, gap, condition, target: NO_NODE };
            [difference, difference.mirror()].map(to_edge)
        });
        let mut edges = Vec::from_iter(both);
        edges.sort_by_key(|edge| edge.from);
        let nodes = Vec::from_iter(edges.chunk_by(|a, b| a.from == b.from).map(|edges| edges[0].from));
        for edge in &mut edges {
            edge.target = nodes.binary_search(&edge.to).map_or(NO_NODE, |node| node as u32);
        }
        let mut conditional_edges =
            Vec::from_iter((0..edges.len() as u32).filter(|&index| edges[index as usize].condition != Literal::TRUE));
        conditional_edges.sort_by_key(|&index| edges[index as usize].condition);
        let starts = compute_starts(edges.chunk_by(|a, b| a.from == b.from));
        let condition_starts = compute_starts(
            conditional_edges.chunk_by(|&a, &b| edges[a as usize].condition == edges[b as usize].condition),
        );
        let tag_count = starts.len() + condition_starts.len() - 2;
        let heap = (0..tag_count as u32).map(|tag| (EXTERNAL_RISE, tag)).collect();
        Self {
            graph: Arc::new(Graph { edges, starts, conditional_edges, condition_starts }),
            worklist: Worklist { heap, is_pending: vec![true; tag_count] },
            scanned: vec![(0, u64::MAX); nodes.len()],
        }
    }

    #[inline(always)]
    fn drain_worklist(&mut self, store: &mut Store) -> Pruned {
        let (graph, worklist) = (&*self.graph, &mut self.worklist);
        let max_scan_count = worklist.heap.len() + MAX_SCANS_PER_NODE * graph.node_count();
        for _ in 0..max_scan_count {
            let Some(tag) = worklist.pop() else { return Ok(()) };
            if let Some(index) = tag.checked_sub(graph.node_count()) {
                let range = graph.condition_starts[index] as usize..graph.condition_starts[index + 1] as usize;
                for &edge in &graph.conditional_edges[range] {
                    graph.relax_edge(store, worklist, edge as usize, store.lower(graph.edges[edge as usize].from))?;
                }
                continue;
            }
            let (start, end) = (graph.starts[tag] as usize, graph.starts[tag + 1] as usize);
            let state @ (lower, _) = (store.lower(graph.edges[start].from), store.get_epoch());
            store.extra_effort += (end - start) as u64;
            for (first, edges) in (start..).step_by(64).zip(graph.edges[start..end].chunks(64)) {
                let mut violated = 0;
                for edge in edges.iter().rev() {
                    violated = violated << 1 | u64::from(edge.is_violated(store, lower));
                }
                ones(violated).try_for_each(|index| graph.relax_edge(store, worklist, first + index, lower))?;
            }
            self.scanned[tag] = state;
        }
        store.extra_step_count += max_scan_count as u64;
        Ok(())
    }
}

fn compute_starts<'a, T: 'a>(groups: impl Iterator<Item = &'a [T]>) -> Vec<u32> {
    let mut starts = vec![0];
    groups.for_each(|group| starts.push(starts[starts.len() - 1] + group.len() as u32));
    starts
}

impl Graph {
    fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// `lower` is a lower bound of the edge's `from`. The tag is twice the edge's index, plus 1 for its condition.
    #[inline(always)]
    fn relax_edge(&self, store: &mut Store, worklist: &mut Worklist, index: usize, lower: i64) -> Pruned {
        let Edge { from, to, gap, condition, target } = self.edges[index];
        match store.literals.truth(condition) {
            Some(true) if lower + gap > store.lower(to) => {
                worklist.push(target, (lower + gap).abs_diff(store.lower(to)));
                store.set_tag(2 * index);
                store.set_lower(to, lower + gap).inspect_err(|_| {
                    store.conflict_variables =
                        [from.variable(), to.variable(), store.literals.atom(condition).variable()];
                })
            }
            None if lower + gap > store.upper(to) => {
                store.set_tag(2 * index + 1);
                store.assert(store.literals.atom(!condition))
            }
            _ => Ok(()),
        }
    }
}

impl Propagator for Precedences {
    fn attach(&mut self, setup: &mut Setup) {
        let Graph { edges, starts, conditional_edges, condition_starts } = &*self.graph;
        for (node, &[start, _]) in starts.array_windows().enumerate() {
            let from = edges[start as usize].from;
            setup.notify(from.variable(), Event::lower_of(from), node);
        }
        for (index, &[start, _]) in condition_starts.array_windows().enumerate() {
            let condition = edges[conditional_edges[start as usize] as usize].condition;
            setup.watch_literal(condition, Some(self.graph.node_count() + index));
        }
        setup.report_conflict_variables();
        setup.promise_short_reasons();
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        // The engine also reports the changes that this propagator has made, whose edges it has scanned already.
        let is_scanned = self.scanned.get(tag).is_some_and(|&scanned| {
            scanned == (store.lower(self.graph.edges[self.graph.starts[tag] as usize].from), store.get_epoch())
        });
        if !is_scanned {
            self.worklist.push(tag as u32, EXTERNAL_RISE);
        }
        Ok(!is_scanned)
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        self.drain_worklist(store).inspect_err(|_| self.worklist.clear()).map(|()| State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let Edge { from, to, gap, condition, .. } = self.graph.edges[explainer.tag() / 2];
        if let (Some(atom), 0) = (atom, explainer.tag() % 2) {
            explainer.push_literal(condition);
            explainer.push(from.at_least(atom.value - gap));
        } else {
            explainer.push_violation(Difference { from, gap, to });
        }
    }

    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        let active = self.graph.edges.iter().filter(|edge| store.literals.truth(edge.condition) == Some(true));
        differences.extend(active.map(|&Edge { from, to, gap, .. }| Difference { from, gap, to }));
    }
}
