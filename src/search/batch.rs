use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::problem::{Cube, Cursor, Goal, Problem, Request, Space};
use crate::search::Stopped;
use crate::search::depth_first::subproblem::Subproblem;
use crate::search::limits::control::Control;
use crate::search::parallel::{SINGLE_THREAD_TIME, create_pool, work_splitting};
use crate::search::settings::{Settings, settings_methods};
use crate::search::solver::{Solver, StatisticsCell};
use crate::spaces::MAX_LANES;
use crate::spaces::narrowing::lanes::{self, WorkSource};
use crate::spaces::narrowing::{NarrowingCursor, Rules};

/// An instance that needs more guesses than this leaves its lane, and later gets all lanes and threads to itself.
const MAX_GUESSES: u32 = 1 << 12;

/// A thread claims this many instances at a time.
const CLAIM_SIZE: usize = 16;

/// Solves many small instances of one shape, each in its own SIMD lane, on all cores.
///
/// The shape is given by its [`Rules`]. Answers come in the order of the instances, and each depends on its instance
/// alone: it is the one that a [`Solver`] gives in the [`Narrowing`](crate::spaces::Narrowing) space. If a limit stops
/// the batch, the last item is the error.
///
/// ```
/// use backtrail::{Batch, puzzles::sudoku::{self, Shape, Sudoku}};
///
/// let puzzles: Vec<Sudoku> = sudoku::Generator::new(Shape::CLASSIC).puzzles(&Batch::new(), 0..100)?;
/// for count in sudoku::count_all(&Batch::new(), &puzzles, 2) {
///     assert_eq!(count?, 1);
/// }
/// # Ok::<(), backtrail::Stopped>(())
/// ```
#[derive(Debug, Default)]
pub struct Batch {
    settings: Settings,
    record: StatisticsCell,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

impl Batch {
    /// A batch driver on all cores and with no limits.
    pub fn new() -> Self {
        Self::default()
    }

    settings_methods!();

    /// The first solution of each instance, if it has one. `start` makes a state, and `read` reads a solved one.
    pub fn solve<R: Rules<K>, I: Sync, T: Send, const K: usize>(
        &self,
        rules: &R,
        instances: &[I],
        start: impl Fn(&I) -> [u32; K] + Sync,
        read: impl Fn(&[u32; K]) -> T + Sync,
    ) -> impl Iterator<Item = Result<Option<T>, Stopped>> {
        let control = self.start_query();
        let found = self.search_in_lanes(rules, instances.len(), &|index| start(&instances[index]), &read, 1, &control);
        self.collect_answers(control, found.into_iter().zip(instances), move |control, (found, instance)| {
            if let Some(LaneResult { last, .. }) = found {
                return Some(last);
            }
            let (mut first, space) = (None, SingleInstance { rules, root: start(instance) });
            let complete = work_splitting::search(
                space,
                Goal::First,
                [Subproblem::whole()],
                &self.settings,
                control,
                &mut |batch| {
                    first = batch.values.first().map(&read);
                    ControlFlow::Break(())
                },
            );
            (complete || first.is_some()).then_some(first)
        })
    }

    /// The number of solutions of each instance, or `limit` if it has that many or more.
    pub fn count<R: Rules<K>, I: Sync, const K: usize>(
        &self,
        rules: &R,
        instances: &[I],
        start: impl Fn(&I) -> [u32; K] + Sync,
        limit: u128,
    ) -> impl Iterator<Item = Result<u128, Stopped>> {
        let control = self.start_query();
        let found =
            self.search_in_lanes(rules, instances.len(), &|index| start(&instances[index]), &|_| (), limit, &control);
        self.collect_answers(control, found.into_iter().zip(instances), move |control, (found, instance)| match found {
            Some(LaneResult { count, .. }) => Some(u128::from(count).min(limit)),
            None => work_splitting::count(
                SingleInstance { rules, root: start(instance) },
                [Subproblem::whole()],
                limit,
                &self.settings,
                control,
                None,
            )
            .ok(),
        })
    }

    /// Asks `question` of each problem in turn, as one question under this batch's settings.
    pub(crate) fn solve_each<P: Problem, T>(
        &self,
        problems: impl IntoIterator<Item = P>,
        question: impl Fn(&Solver<P>) -> Result<T, Stopped>,
    ) -> impl Iterator<Item = Result<T, Stopped>> {
        self.start_query();
        Stopped::take_until_stopped(
            problems
                .into_iter()
                .map(move |problem| self.settings.run_subquery(&self.record, problem, &Cube::new(), &question)),
        )
    }

    /// A solver with this batch's threads, limits and instructions.
    pub fn solver<P: Problem>(&self, problem: P) -> Solver<P> {
        Solver::with_settings(problem, self.settings.clone())
    }

    fn start_query(&self) -> Arc<Control> {
        self.record.set(Default::default());
        Control::new(self.settings.limits.clone())
    }

    /// Turns the lanes' results into answers. `answer` searches the instances that have none, and returns `None` if it
    /// was stopped.
    fn collect_answers<F, I, A>(
        &self,
        control: Arc<Control>,
        found: impl Iterator<Item = (Option<LaneResult<F>>, I)>,
        answer: impl Fn(&Arc<Control>, (Option<LaneResult<F>>, I)) -> Option<A>,
    ) -> impl Iterator<Item = Result<A, Stopped>> {
        self.record.set(control.statistics());
        Stopped::take_until_stopped(found.map(move |item| {
            let needs_search = item.0.is_none();
            let answer = answer(&control, item);
            if needs_search {
                self.record.set(control.statistics());
            }
            answer.ok_or_else(|| control.create_stop_error(0))
        }))
    }

    /// Searches each instance in a lane, for up to `limit` solutions. The result is `None` for one that exceeds
    /// `MAX_GUESSES` or is interrupted.
    fn search_in_lanes<R: Rules<K>, T: Send, const K: usize>(
        &self,
        rules: &R,
        instances: usize,
        start: &(dyn Fn(usize) -> [u32; K] + Sync),
        read: &(dyn Fn(&[u32; K]) -> T + Sync),
        limit: u128,
        control: &Control,
    ) -> Vec<Option<LaneResult<T>>> {
        let (next_unclaimed, mut found) = (AtomicUsize::new(0), Vec::from_iter((0..instances).map(|_| None)));
        let run_lanes = |deadline: Option<Duration>, finish: &mut dyn FnMut(usize, LaneResult<T>)| {
            let claim = &|| {
                let first = deadline
                    .is_none_or(|end| control.elapsed() < end)
                    .then(|| next_unclaimed.fetch_add(CLAIM_SIZE, Relaxed));
                first.filter(|_| !control.is_halted()).map_or(0..0, |first| first..instances.min(first + CLAIM_SIZE))
            };
            let (lanes, claimed, unpublished) = (Default::default(), Some(0..0), (0, 0));
            let mut source = InstanceSource { start, read, finish, claim, limit, control, lanes, claimed, unpublished };
            lanes::run(self.settings.simd.level(), rules, &mut source);
            source.publish();
        };
        let single_thread_time =
            self.settings.threads.is_none_or(|threads| threads.get() > 1).then_some(SINGLE_THREAD_TIME);
        if self.pool.get().is_none() || instances <= 4 * CLAIM_SIZE {
            run_lanes(single_thread_time, &mut |index, result| found[index] = Some(result));
        }
        if next_unclaimed.load(Relaxed) < instances && !control.is_halted() {
            let run_worker = || {
                let mut results = Vec::new();
                run_lanes(None, &mut |index, result| results.push((index, result)));
                results
            };
            let pool = self.pool.get_or_init(|| create_pool(self.settings.count_threads()));
            let worker_results =
                pool.as_ref().map_or_else(|| vec![run_worker()], |pool| pool.broadcast(|_| run_worker()));
            worker_results.into_iter().flatten().for_each(|(index, result)| found[index] = Some(result));
        }
        found
    }
}

/// The solutions that a lane found: their number, and the last of them.
struct LaneResult<T> {
    count: u32,
    last: Option<T>,
}

struct Lane<T, const K: usize> {
    instance: Option<(usize, LaneResult<T>)>,
    guesses: u32,
    stack: Vec<[u32; K]>,
}

impl<T, const K: usize> Default for Lane<T, K> {
    fn default() -> Self {
        Self { instance: None, guesses: 0, stack: Vec::new() }
    }
}

/// One thread's work source: each lane has an instance and a stack of its own.
struct InstanceSource<'a, T, const K: usize> {
    start: &'a dyn Fn(usize) -> [u32; K],
    read: &'a dyn Fn(&[u32; K]) -> T,
    finish: &'a mut dyn FnMut(usize, LaneResult<T>),
    claim: &'a dyn Fn() -> Range<usize>,
    limit: u128,
    control: &'a Control,
    lanes: [Lane<T, K>; MAX_LANES],
    /// `None` once a claim was empty.
    claimed: Option<Range<usize>>,
    /// Nodes and dead ends not yet recorded in `control`.
    unpublished: (u64, u64),
}

impl<T, const K: usize> InstanceSource<'_, T, K> {
    fn publish(&mut self) {
        let (nodes, dead_ends) = std::mem::take(&mut self.unpublished);
        self.control.record(nodes, dead_ends);
    }
}

impl<T, const K: usize> WorkSource<K> for InstanceSource<'_, T, K> {
    fn next(&mut self, lane: usize) -> Option<[u32; K]> {
        let lane = &mut self.lanes[lane];
        if let Some(state) = lane.stack.pop() {
            return Some(state);
        } else if let Some((index, found)) = lane.instance.take() {
            (self.finish)(index, found);
        }
        if self.claimed.as_ref()?.is_empty() {
            self.claimed = Some((self.claim)()).filter(|claimed| !claimed.is_empty());
        }
        let index = self.claimed.as_mut()?.next()?;
        (lane.instance, lane.guesses) = (Some((index, LaneResult { count: 0, last: None })), 0);
        Some((self.start)(index))
    }

    fn push_branch(&mut self, lane: usize, state: [u32; K]) -> bool {
        let lane = &mut self.lanes[lane];
        lane.stack.push(state);
        lane.guesses += 1;
        if lane.guesses > MAX_GUESSES {
            lane.stack.clear();
            lane.instance = None;
        }
        lane.instance.is_some()
    }

    fn record_solution(&mut self, lane: usize, state: &[u32; K]) {
        let Lane { instance: Some((_, found)), stack, .. } = &mut self.lanes[lane] else { return };
        *found = LaneResult { count: found.count + 1, last: Some((self.read)(state)) };
        if u128::from(found.count) >= self.limit {
            stack.clear();
        }
    }

    fn record_sweep(&mut self, guesses: usize, failures: usize) -> Option<()> {
        self.unpublished = (self.unpublished.0 + (guesses + failures) as u64, self.unpublished.1 + failures as u64);
        if self.unpublished.0 < 256 {
            return Some(());
        }
        self.publish();
        (!self.control.is_halted()).then_some(())
    }
}

/// One instance as a space, whose solutions are single values: the solved states.
struct SingleInstance<'r, R, const K: usize> {
    rules: &'r R,
    root: [u32; K],
}

impl<R, const K: usize> Clone for SingleInstance<'_, R, K> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<R: Rules<K>, const K: usize> Space for SingleInstance<'_, R, K> {
    type Value = [u32; K];

    fn cursor(self, request: Request) -> impl Cursor<Value = [u32; K]> {
        NarrowingCursor::new(self.rules, self.root, 0, &request, |state: &[u32; K], states: &mut Vec<_>| {
            states.push(*state)
        })
    }
}
