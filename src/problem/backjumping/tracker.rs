//! What is known of each node on the path: its count so far, and whether its variable had a part in a failure.
//!
//! A subtree proves something only if this cursor has searched all of it. Another thread may have taken a part, and a
//! bound or a limit may have cut one off, so a node counts as complete only once every position has been accounted for.

use std::ops::Range;

use super::cache::{Cache, Entry};
use super::contexts::Contexts;
use super::schedule::Yield;
use crate::problem::{Node, Problem, ReadLog};

/// A depth is cached while its subtrees take at least this many calls of the check, on average.
const MIN_CACHED_COST: u32 = 24;

/// Every second depth is left out of a large cache if its nodes have at most this many branches. A look-up in main memory
/// costs more than those, and the cache is half the size.
const MAX_UNCACHED_BRANCH_COUNT: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    /// The cache has not been asked.
    New,
    /// Its count is the sum over the positions that have been accounted for.
    Open,
    /// Its count is known from the cache, or it is a solution.
    Known,
    /// A child has failed for reasons that hold for all its siblings.
    Refuted,
    /// A part of it was not searched, or not tracked.
    #[default]
    Incomplete,
}

#[derive(Clone, Copy, Default)]
struct Level {
    status: Status,
    count: u128,
    /// The positions of its variable that have not been accounted for, and the one that is next in order.
    open_position_count: usize,
    next_position: usize,
    /// The position of its variable, and whether a check that read it there has rejected a value.
    position: usize,
    is_in_conflict_set: bool,
    /// `Tracker::total_cost` on arrival.
    cost_before: u64,
    /// A moving average over the subtrees at this depth.
    mean_cost: u32,
    /// Whether the last node at this depth was one that a large cache leaves out.
    is_optional: bool,
}

pub(super) struct Tracker {
    levels: Vec<Level>,
    /// The variables before this one are all in the conflict set.
    first_irrelevant: usize,
    contexts: Contexts,
    cache: Cache,
    allows_any_order: bool,
    /// The calls of the check so far, and those that the cache has saved. It wraps.
    total_cost: u64,
    pub yield_so_far: Yield,
    /// Whether it has, since it last descended, refuted a node that has branches outside this cursor's subproblem.
    pub has_refuted_foreign_work: bool,
}

impl Tracker {
    /// With `allows_any_order`, the positions of a node may be offered in any order, but none twice.
    pub fn new(variable_count: usize, allows_any_order: bool) -> Self {
        Self {
            levels: vec![Level::default(); variable_count + 1],
            first_irrelevant: 0,
            contexts: Contexts::new(variable_count),
            cache: Cache::default(),
            allows_any_order,
            total_cost: 0,
            yield_so_far: Yield::default(),
            has_refuted_foreign_work: false,
        }
    }

    /// Takes up a search within `ranges`, at the node that `positions` lead to.
    pub fn resume(&mut self, ranges: &[Range<usize>], positions: impl IntoIterator<Item = usize>) {
        self.contexts.set_ranges(ranges);
        self.cache.clear_if_unproven();
        self.first_irrelevant = 0;
        for (level, position) in self.levels.iter_mut().zip(positions.into_iter().chain([0])) {
            *level = Level { position, cost_before: self.total_cost, mean_cost: level.mean_cost, ..Level::default() };
        }
    }

    /// If the node at `depth` is refuted, accounts for its remaining positions and returns `true`.
    #[inline(always)]
    pub fn skip_if_refuted(&mut self, depth: usize, position_count: usize) -> bool {
        let level = &mut self.levels[depth];
        if level.status == Status::Refuted {
            level.open_position_count = level.open_position_count.wrapping_sub(position_count);
        }
        level.status == Status::Refuted
    }

    #[inline(always)]
    pub fn record_check(
        &mut self,
        problem: &(impl Problem + ?Sized),
        depth: usize,
        reads: &ReadLog,
        is_accepted: bool,
    ) {
        self.total_cost = self.total_cost.wrapping_add(1);
        self.yield_so_far.cost += 1;
        if reads.has_read_all() {
            self.contexts.add_read_of_all(depth);
            self.first_irrelevant = if is_accepted { self.first_irrelevant } else { depth };
            return;
        }
        self.yield_so_far.has_partial_read = true;
        for variable in reads.iter().filter(|&variable| variable < depth) {
            self.contexts.add_read(problem, depth, variable);
            self.levels[variable].is_in_conflict_set |= !is_accepted;
        }
    }

    /// The check has been asked about `positions` of the node at `depth`.
    #[inline(always)]
    pub fn record_positions(&mut self, depth: usize, positions: &Range<usize>) {
        let level = &mut self.levels[depth];
        let is_in_order = std::mem::replace(&mut level.next_position, positions.end) == positions.start;
        level.open_position_count = level.open_position_count.wrapping_sub(positions.len());
        if level.status == Status::Open && !is_in_order && !self.allows_any_order {
            level.status = Status::Incomplete;
        }
    }

    /// Moves from the node at `depth` to its child at `position`.
    #[inline(always)]
    pub fn descend(&mut self, depth: usize, position: usize) {
        (self.levels[depth].position, self.levels[depth].is_in_conflict_set) = (position, false);
        (self.first_irrelevant, self.has_refuted_foreign_work) = (self.first_irrelevant.min(depth), false);
        let child = &mut self.levels[depth + 1];
        (child.status, child.count, child.cost_before) = (Status::New, 0, self.total_cost);
        child.open_position_count = usize::MAX;
    }

    /// The count of the node at `depth`, if it is known.
    #[inline]
    pub fn look_up(&mut self, depth: usize) -> Option<u128> {
        if self.levels[depth].status == Status::New {
            self.levels[depth].status = Status::Open;
            if self.is_cached(depth) {
                self.read_cache(depth);
            }
        }
        (self.levels[depth].status == Status::Known).then_some(self.levels[depth].count)
    }

    #[inline(always)]
    fn is_cached(&self, depth: usize) -> bool {
        let level = &self.levels[depth];
        level.mean_cost >= MIN_CACHED_COST && !(level.is_optional && self.cache.is_large())
    }

    fn read_cache(&mut self, depth: usize) {
        let key = self.contexts.compute_key(depth, |variable| self.levels[variable].position);
        let Some(&Entry { count, cost, .. }) = key.and_then(|key| self.cache.find(&key)) else { return };
        (self.levels[depth].status, self.levels[depth].count) = (Status::Known, count);
        self.add_saved_cost(cost.into());
        if count == 0 {
            self.contexts.list_variables(depth).for_each(|variable| self.levels[variable].is_in_conflict_set = true);
        }
    }

    #[inline]
    fn add_saved_cost(&mut self, cost: u64) {
        self.total_cost = self.total_cost.wrapping_add(cost);
        self.yield_so_far.saved_cost = self.yield_so_far.saved_cost.saturating_add(cost);
    }

    /// Notes what the node at `depth` is, and returns its count if that is known.
    #[inline]
    pub fn visit(&mut self, depth: usize, node: &Node) -> Option<u128> {
        if let Node::Branch(choice) = node {
            let level = &mut self.levels[depth];
            (level.open_position_count, level.next_position) = (choice.positions.len(), choice.positions.start);
            level.is_optional = depth % 2 == 1 && choice.positions.len() <= MAX_UNCACHED_BRANCH_COUNT;
        } else {
            (self.levels[depth].status, self.levels[depth].count) = (Status::Known, 1);
        }
        self.look_up(depth)
    }

    /// Moves from the node at `depth` to its parent. Unless `is_sound`, the node proves nothing. `is_restricted`
    /// says whether the cube restricts its variable.
    #[inline]
    pub fn ascend(&mut self, depth: usize, is_sound: bool, is_restricted: bool) {
        let level = &mut self.levels[depth];
        self.has_refuted_foreign_work |=
            level.status == Status::Refuted && (is_restricted || level.open_position_count > 0);
        let cost = self.total_cost.wrapping_sub(level.cost_before).clamp(1, u32::MAX.into()) as u32;
        let count = match level.status {
            _ if !is_sound => None,
            Status::Known => Some(level.count),
            Status::Open if level.open_position_count == 0 => Some(level.count),
            Status::Refuted => Some(0),
            _ => None,
        };
        level.mean_cost = level.mean_cost - level.mean_cost / 8 + cost / 8;
        if let Some(count) = count.filter(|_| self.levels[depth].status != Status::Known && self.is_cached(depth))
            && let Some(key) = self.contexts.compute_key(depth, |variable| self.levels[variable].position)
        {
            self.cache.insert(Entry { key, count, cost });
            self.yield_so_far.has_small_context |= 2 * self.contexts.list_variables(depth).len() < depth;
        }

        let is_in_conflict_set = depth <= self.first_irrelevant || self.levels[depth - 1].is_in_conflict_set;
        let parent = &mut self.levels[depth - 1];
        match (parent.status, count) {
            (Status::Known, _) => {}
            (_, Some(0)) if !is_in_conflict_set => {
                parent.status = Status::Refuted;
                // Most siblings would be rejected at once, so the jump counts as saving one.
                if parent.open_position_count > 0 && cost >= MIN_CACHED_COST {
                    self.add_saved_cost(cost.into());
                }
            }
            (Status::Open, Some(count)) if let Some(sum) = parent.count.checked_add(count) => parent.count = sum,
            _ => parent.status = Status::Incomplete,
        }
    }
}
