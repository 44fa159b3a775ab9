//! The default space: [`InOrder`], less the subtrees whose results follow from what the checks have read.
//!
//! `tracker` follows the search, and says which nodes need no visit. It keeps their counts in a `cache`, under the
//! positions of their `contexts`. That costs time at every node, so `schedule` turns it off while it does not pay.

mod cache;
mod contexts;
mod schedule;
mod tracker;

use std::ops::Range;

use super::in_order::{InOrderCursor, OpenDomain, find_consistent_value};
use super::{Budget, Choice, Cube, Cursor, Goal, InOrder, Node, Problem, ReadLog, Request, Space, SplitRule};
use schedule::Schedule;
use tracker::Tracker;

/// The default space: variables in index order and values in domain order, with backjumping and caching.
///
/// It has the solutions of [`InOrder`] in the same order, and calls the check in the same way, but less often. A
/// subtree depends only on the earlier variables that its checks have read. So the search jumps back over variables
/// that a failure did not read, and caches each subtree's number of solutions under the values that were read. A
/// chain, a grid or a tree of rules is then counted without a visit to its solutions.
///
/// Memory is linear in the number of variables, plus a cache that grows only while it has hits, up to 96 MB for each
/// thread, and half as much again during its last growth. A subtree is cached if it depends on at most 64 variables, whose positions fit 128 bits.
///
/// ```
/// use backtrail::{Assignment, Problem, Solver};
///
/// /// Rows of 100 tiles in three colours, where neighbours differ.
/// struct Tiles;
///
/// impl Problem for Tiles {
///     type Value = u8;
///     fn variables(&self) -> usize { 100 }
///     fn domain(&self, _tile: usize) -> impl IntoIterator<Item = u8> { 0..3 }
///     fn consistent(&self, row: &Assignment<u8>, tile: usize, &colour: &u8) -> bool {
///         tile == 0 || row[tile - 1] != colour
///     }
/// }
///
/// assert_eq!(Solver::new(Tiles).count()?, 3 << 99);
/// # Ok::<(), backtrail::Stopped>(())
/// ```
#[derive(Debug)]
pub struct Backjumping<'p, P: ?Sized>(InOrder<'p, P>);

impl<'p, P: Problem + ?Sized> Backjumping<'p, P> {
    /// The space of `problem`.
    pub fn new(problem: &'p P) -> Self {
        Self(InOrder::new(problem))
    }
}

impl<P: ?Sized> Clone for Backjumping<'_, P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<P: Problem + ?Sized> Space for Backjumping<'_, P> {
    type Value = P::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = P::Value> {
        let (is_whole_tree, allows_any_order) = (request.needs_whole_tree(), request.goal == Goal::First);
        let inner = self.0.create_cursor(request.interrupt);
        let schedule = Schedule::new(inner.ranges.len(), !is_whole_tree);
        BackjumpingCursor { inner, schedule, allows_any_order, tracker: None, idle_tracker: None }
    }
}

struct BackjumpingCursor<'p, P: Problem + ?Sized, F: OpenDomain<P::Value>> {
    inner: InOrderCursor<'p, P, F>,
    schedule: Schedule,
    /// See [`Tracker::new`].
    allows_any_order: bool,
    /// The tracker is in one field while it is on, and in the other while it is off.
    tracker: Option<Box<Tracker>>,
    idle_tracker: Option<Box<Tracker>>,
}

impl<P: Problem + ?Sized, F: OpenDomain<P::Value>> BackjumpingCursor<'_, P, F> {
    #[cold]
    fn follow_schedule(&mut self) {
        let Self { inner, schedule, tracker, idle_tracker, .. } = self;
        let Some(active) = tracker else {
            let resumed = tracker.insert(idle_tracker.take().unwrap_or_else(|| {
                inner.assigned.reads = ReadLog::new(inner.ranges.len());
                Box::new(Tracker::new(inner.ranges.len(), self.allows_any_order))
            }));
            resumed.resume(&inner.ranges, (0..inner.assigned.depth()).map(|variable| inner.get_position(variable)));
            inner.assigned.is_direct = false;
            return schedule.begin_window();
        };
        if !schedule.should_continue(&mut active.yield_so_far) {
            inner.assigned.reads.stop();
            inner.assigned.is_direct = true;
            *idle_tracker = tracker.take();
        }
    }

    #[inline(never)]
    fn take_tracked(&mut self, choice: &Choice) -> Option<Range<usize>> {
        let (inner, tracker, depth) = (&mut self.inner, self.tracker.as_mut()?, choice.variable);
        if tracker.skip_if_refuted(depth, choice.positions.len()) {
            return None;
        }
        let problem = inner.check.problem;
        inner.assigned.reads.restart();
        let taken = inner.take_with(choice, |check, assigned, _, values, Range { start, end }| {
            let scan_one = |position| {
                let scan = find_consistent_value(check, assigned, depth, values, position..position + 1);
                let is_past_domain = scan.0 == usize::MAX;
                if !is_past_domain {
                    tracker.record_check(problem, depth, &assigned.reads, scan.1.is_some());
                    assigned.reads.clear();
                }
                (is_past_domain || scan.1.is_some()).then_some(scan)
            };
            (start..end).find_map(scan_one).unwrap_or((end, None))
        });
        tracker.record_positions(depth, taken.as_ref().unwrap_or(&choice.positions));
        if inner.assigned.depth() > depth {
            tracker.descend(depth, inner.get_position(depth));
        }
        taken
    }

    /// The tracker, unless it is off or the cursor is at a dead end that assigns nothing.
    #[inline(always)]
    fn get_tracker(&mut self) -> Option<&mut Tracker> {
        self.tracker.as_deref_mut().filter(|_| !self.inner.is_dead_end)
    }
}

impl<P: Problem + ?Sized, F: OpenDomain<P::Value>> Cursor for BackjumpingCursor<'_, P, F> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        self.schedule.begin_subproblem(self.tracker.as_ref().is_some_and(|tracker| tracker.has_refuted_foreign_work));
        self.inner.start(cube);
        self.tracker.iter_mut().for_each(|tracker| tracker.resume(&self.inner.ranges, []));
    }

    #[inline(always)]
    fn pick(&mut self) -> Node {
        let (node, depth) = (self.inner.pick(), self.inner.assigned.depth());
        let is_empty = self.get_tracker().is_some_and(|tracker| tracker.visit(depth, &node) == Some(0));
        if is_empty { Node::DeadEnd } else { node }
    }

    #[inline(always)]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        if self.schedule.is_due() {
            self.follow_schedule();
        }
        if self.tracker.is_some() { self.take_tracked(choice) } else { self.inner.take(choice) }
    }

    #[inline(always)]
    fn undo(&mut self) {
        if self.tracker.is_some() {
            // An interrupted check rejects every value, which proves nothing.
            let (depth, is_sound) = (self.inner.assigned.depth(), !self.inner.check.interrupt.is_flagged());
            let is_restricted = self.inner.ranges.get(depth).is_some_and(|range| *range != (0..usize::MAX));
            self.get_tracker().into_iter().for_each(|tracker| tracker.ascend(depth, is_sound, is_restricted));
        }
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }

    fn get_split_rule(&self) -> SplitRule {
        self.schedule.get_split_rule()
    }

    #[inline(always)]
    fn count(&mut self, _: &mut Budget) -> Option<u128> {
        let depth = self.inner.assigned.depth();
        self.get_tracker()?.look_up(depth)
    }
}
