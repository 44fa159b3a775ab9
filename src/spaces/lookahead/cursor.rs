//! Forward checking that follows the reads of the check.
//!
//! A variable is *local* if its check reads few others. It is filtered again only when one of those is assigned, which
//! gives the domain that filtering it at every node would. So the tree never depends on which reads have been seen.
//! A *global* variable is filtered at every node, without a record of its reads.

use std::ops::Range;
use std::sync::Arc;

use super::selection::{MinimumTree, VariableRing};
use crate::problem::{Assignment, Choice, Cube, Cursor, InterruptibleCheck, Node, Problem};
use crate::spaces::domains::Domains;
use crate::spaces::read_graph::ReadGraph;

/// The key of a variable that cannot be chosen from the tree.
const NO_KEY: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Local,
    /// A local variable whose check has since read everything.
    Volatile,
    Global,
}

#[derive(Clone, Copy)]
struct VariableState {
    scope: Scope,
    is_assigned: bool,
    /// Whether its first check read all assigned variables, and how many it read one by one.
    reads_all: bool,
    read_count: u32,
    /// How many of its positions are open.
    size: usize,
}

pub(in crate::spaces) struct LookaheadCursor<'p, P: Problem + ?Sized> {
    check: InterruptibleCheck<'p, P>,
    domains: Arc<Domains<P::Value>>,
    variables: Vec<VariableState>,
    /// A sparse set for each variable, laid out like the domains. Its open positions come first, so restoring its size
    /// also restores those that were moved behind them.
    positions: Vec<usize>,
    /// Variables with their earlier sizes, and for each assignment the trail's length and the position.
    trail: Vec<(usize, usize)>,
    level_marks: Vec<(usize, usize)>,
    graph: ReadGraph,
    volatile: Vec<usize>,
    /// The unassigned variables: the local ones by their size and index, and the global ones.
    locals: MinimumTree,
    globals: VariableRing,
    assigned: Assignment<P::Value>,
    solution: Assignment<P::Value>,
    is_root_failed: bool,
    /// A measure of the time taken so far that is the same on every run: about one for each read.
    pub effort: u64,
}

impl<'p, P: Problem + ?Sized> LookaheadCursor<'p, P> {
    pub fn new(check: InterruptibleCheck<'p, P>, domains: Arc<Domains<P::Value>>) -> Self {
        let count = domains.variables();
        let (mut assigned, mut graph) = (Assignment::with_log(count), ReadGraph::new(count));
        let classify = |variable| {
            assigned.reads.restart();
            if domains.size(variable) > 0 {
                check.accepts(&assigned, variable, domains.value(variable, 0));
            }
            let (reads_all, read_count) = (assigned.reads.has_read_all(), assigned.reads.iter().len() as u32);
            let is_global = reads_all || 2 * read_count as usize > count;
            if !is_global {
                graph.add_reads(variable, &assigned.reads);
            }
            let scope = if is_global { Scope::Global } else { Scope::Local };
            VariableState { scope, is_assigned: false, reads_all, read_count, size: 0 }
        };
        Self {
            variables: (0..count).map(classify).collect(),
            positions: vec![0; domains.values.len()],
            trail: Vec::new(),
            level_marks: Vec::new(),
            volatile: Vec::new(),
            locals: MinimumTree::new([].into_iter()),
            globals: VariableRing::new(0, [].into_iter()),
            solution: Assignment::new(count),
            is_root_failed: false,
            effort: 0,
            check,
            domains,
            graph,
            assigned,
        }
    }

    pub fn depth(&self) -> usize {
        self.level_marks.len()
    }

    fn get_domain_mut(&mut self, variable: usize) -> &mut [usize] {
        &mut self.positions[self.domains.starts[variable]..][..self.variables[variable].size]
    }

    #[inline]
    fn get_key(&self, variable: usize) -> u64 {
        let VariableState { scope, is_assigned, size, .. } = self.variables[variable];
        if is_assigned || scope == Scope::Global { NO_KEY } else { (size as u64) << 32 | variable as u64 }
    }

    /// Brings the tree up to date after a change to `variable`.
    #[inline]
    fn update_key(&mut self, variable: usize) {
        if self.variables[variable].scope != Scope::Global {
            self.locals.set_key(variable, self.get_key(variable));
        }
    }

    /// Removes the values of `variable` that the check rejects now, and returns its domain size.
    #[inline]
    fn filter_domain<const IS_LOCAL: bool>(&mut self, variable: usize) -> usize {
        if IS_LOCAL {
            self.assigned.reads.restart();
        } else {
            self.assigned.reads.stop();
        }
        let (domains, state, reads) = (&*self.domains, &mut self.variables[variable], &self.assigned.reads);
        let (span, before) = (domains.span(variable), state.size);
        let (values, domain, mut size) = (&domains.values[span.clone()], &mut self.positions[span][..before], 0);
        for index in 0..before {
            if IS_LOCAL {
                reads.clear();
            }
            let is_accepted = self.check.accepts(&self.assigned, variable, &values[domain[index]]);
            if IS_LOCAL && is_accepted {
                self.graph.add_reads(variable, reads);
                if reads.has_read_all() && std::mem::replace(&mut state.scope, Scope::Volatile) == Scope::Local {
                    self.volatile.push(variable);
                }
            }
            domain.swap(size, index);
            size += usize::from(is_accepted);
        }
        let read_count = state.read_count as usize + if state.reads_all { self.assigned.depth() } else { 0 };
        self.effort += (before * (2 + read_count)) as u64;
        if size < before {
            self.trail.push((variable, before));
            state.size = size;
        }
        size
    }

    /// `false` if no value is left.
    #[inline]
    fn filter_local(&mut self, variable: usize) -> bool {
        let VariableState { is_assigned, size, .. } = self.variables[variable];
        let new_size = if is_assigned { size } else { self.filter_domain::<true>(variable) };
        if new_size < size {
            self.update_key(variable);
        }
        new_size > 0
    }

    /// Filters the local variables that may have read `variable`. `false` if one has no value left.
    #[inline]
    fn filter_readers(&mut self, variable: usize) -> bool {
        (0..self.graph.get_readers(variable).len())
            .all(|index| self.filter_local(self.graph.get_readers(variable)[index] as usize))
            && (0..self.volatile.len()).all(|index| self.filter_local(self.volatile[index]))
    }
}

impl<P: Problem + ?Sized> Cursor for LookaheadCursor<'_, P> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        let count = self.variables.len();
        self.assigned.clear();
        self.level_marks.clear();
        for variable in 0..count {
            let range = self.domains.range(cube, variable);
            (self.variables[variable].size, self.variables[variable].is_assigned) = (range.len(), false);
            self.get_domain_mut(variable).iter_mut().zip(range).for_each(|(slot, position)| *slot = position);
        }
        self.is_root_failed = (0..count).any(|variable| match self.variables[variable].scope {
            Scope::Global => self.filter_domain::<false>(variable) == 0,
            _ => self.filter_domain::<true>(variable) == 0,
        });
        self.trail.clear();
        self.locals = MinimumTree::new((0..count).map(|variable| self.get_key(variable)));
        self.globals = VariableRing::new(count, (0..count).filter(|&v| self.variables[v].scope == Scope::Global));
    }

    fn pick(&mut self) -> Node {
        let last = self.depth().checked_sub(1).map(|depth| self.assigned.get_variable_at(depth));
        self.effort += 16;
        if self.is_root_failed || last.is_some_and(|last| !self.filter_readers(last)) {
            return Node::DeadEnd;
        } else if self.depth() == self.variables.len() {
            let values = (0..self.variables.len()).map(|variable| self.assigned[variable].clone());
            return if self.check.accepts_all(values, &mut self.solution) { Node::Solution } else { Node::DeadEnd };
        }
        // A forced variable ends the scan, and the others wait for a later one. Since the scan begins beside the last
        // assignment, a long chain of forced variables takes linear time.
        let key = self.locals.get_minimum();
        let mut smallest = ((key >> 32) as usize, key as u32 as usize);
        let mut previous = last.filter(|&last| self.variables[last].scope == Scope::Global);
        for _ in 0..self.globals.length {
            if smallest.0 <= 1 {
                break;
            }
            let variable = *previous.insert(self.globals.get_next(previous));
            smallest = smallest.min((self.filter_domain::<false>(variable), variable));
        }
        let domain = self.get_domain_mut(smallest.1);
        domain.sort_unstable();
        let positions = domain.first().zip(domain.last()).map(|(&first, &last)| first..last + 1);
        positions.map_or(Node::DeadEnd, |positions| Node::Branch(Choice { variable: smallest.1, positions }))
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let (variable, Range { start, end }) = (choice.variable, choice.positions.clone());
        let domain = self.get_domain_mut(variable);
        let position = *domain.get(domain.partition_point(|&position| position < start)).filter(|&&p| p < end)?;
        self.level_marks.push((self.trail.len(), position));
        self.assigned.push(variable, self.domains.value(variable, position).clone());
        self.variables[variable].is_assigned = true;
        self.update_key(variable);
        if self.variables[variable].scope == Scope::Global {
            self.globals.remove(variable);
        }
        Some(start..position + 1)
    }

    fn undo(&mut self) {
        let (Some((mark, _)), Some((variable, _))) = (self.level_marks.pop(), self.assigned.pop()) else { return };
        while self.trail.len() > mark
            && let Some((narrowed, size)) = self.trail.pop()
        {
            self.variables[narrowed].size = size;
            self.update_key(narrowed);
        }
        self.variables[variable].is_assigned = false;
        self.update_key(variable);
        if self.variables[variable].scope == Scope::Global {
            self.globals.restore(variable);
        }
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        values.extend(self.solution.iter().map(|(_, value)| value.clone()));
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        decided.extend(self.assigned.iter().zip(&self.level_marks).map(|((variable, _), mark)| (variable, mark.1)));
    }
}
