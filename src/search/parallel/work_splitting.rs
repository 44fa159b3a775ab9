//! Runs a search on one thread or many.
//!
//! The calling thread coordinates: it searches like the others, and between slices it passes the batches to the
//! caller's code, which therefore needs to be neither `Send` nor `Sync`.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{SINGLE_THREAD_TIME, create_pool};
use crate::problem::{Cursor, Goal, Space};
use crate::search::Stopped;
use crate::search::depth_first::subproblem::{Remainder, Subproblem};
use crate::search::depth_first::{DepthFirstSearch, SolutionBatch};
use crate::search::limits::control::Control;
use crate::search::parallel::queue::{Queue, SubproblemId};
use crate::search::progress::Snapshot;
use crate::search::settings::Settings;

/// A thread keeps a subproblem for this many times as long as its start took. Threads would otherwise pass a subproblem
/// with a long path, or deep in a long domain, back and forth.
const MIN_WORK_PER_START: u32 = 5;

/// A count up to this limit checks the limit after each solution.
const MAX_SMALL_COUNT: u128 = 64;

/// Receives batches, weighted and in order where order matters. `Break` ends the search.
pub(crate) type Consumer<'a, V> = &'a mut dyn FnMut(SolutionBatch<V>) -> ControlFlow<()>;

/// The number of solutions in `subproblems`, or `limit` if there are that many or more.
pub(crate) fn count<S: Space<Value: Send>>(
    space: S,
    subproblems: impl IntoIterator<Item = Subproblem>,
    limit: u128,
    settings: &Settings,
    control: &Arc<Control>,
    mut observer: Option<&mut dyn Observer>,
) -> Result<u128, Stopped> {
    let (total, goal) = (Cell::new(0_u128), if limit <= MAX_SMALL_COUNT { Goal::CountFew } else { Goal::Count });
    let consume = &mut |batch: SolutionBatch<S::Value>| {
        total.set(total.get().checked_add(batch.count).unwrap_or_else(|| {
            control.report_overflow();
            total.get()
        }));
        if total.get() >= limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let is_tracked = observer.is_some();
    let poll_observer = &mut |get_open_work: &mut dyn FnMut() -> (Vec<Remainder>, u64), last: bool| {
        if let Some(observer) = observer.as_mut()
            && (last || observer.is_due())
        {
            let (open, effort) = get_open_work();
            let open = open.iter().flat_map(|remainder| remainder.to_cubes(&space)).collect();
            // After an overflow, some solutions are in neither the count nor the open work.
            if !control.has_overflowed() {
                observer.observe(Snapshot { count: total.get(), open, effort }, last);
            }
        }
    };
    let complete = run(
        &space,
        goal,
        subproblems,
        settings,
        control,
        Coordinator { consume, poll_observer: is_tracked.then_some(poll_observer) },
    );
    let total = total.get();
    if total >= limit || control.has_overflowed() && limit < u128::MAX {
        return Ok(limit);
    }
    if complete { Ok(total) } else { Err(control.create_stop_error(total)) }
}

/// Watches a count from the coordinating thread.
pub(crate) trait Observer {
    /// Whether a snapshot is due. It is asked after every slice.
    fn is_due(&mut self) -> bool;

    /// `last` is set once all threads have ended.
    fn observe(&mut self, snapshot: Snapshot, last: bool);
}

/// Is given a way to get the open work and the effort so far, and whether the search has ended.
type ObserverHook<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> (Vec<Remainder>, u64), bool);

/// What only the coordinating thread does.
struct Coordinator<'a, V> {
    consume: Consumer<'a, V>,
    poll_observer: Option<ObserverHook<'a>>,
}

/// Searches `subproblems`, and returns whether `consume` got every solution.
pub(crate) fn search<S: Space<Value: Send>>(
    space: S,
    goal: Goal,
    subproblems: impl IntoIterator<Item = Subproblem>,
    settings: &Settings,
    control: &Arc<Control>,
    consume: Consumer<S::Value>,
) -> bool {
    run(&space, goal, subproblems, settings, control, Coordinator { consume, poll_observer: None })
}

fn run<S: Space<Value: Send>>(
    space: &S,
    goal: Goal,
    subproblems: impl IntoIterator<Item = Subproblem>,
    settings: &Settings,
    control: &Arc<Control>,
    coordinator: Coordinator<S::Value>,
) -> bool {
    let ordered = !goal.counts();
    let mut shared = SharedState { queue: Queue::new(subproblems, ordered), waiting_count: 0, effort: 0 };
    shared.queue.is_tracked = coordinator.poll_observer.is_some();
    let work_pool = WorkPool { shared: Mutex::new(shared), changed: Condvar::new(), control };
    let create_search = || {
        let request = settings.create_request(goal, control);
        let mut search = DepthFirstSearch::new(space.clone().cursor(request.clone()), goal, control.clone());
        search.splits_into_cubes = !request.ordered;
        search
    };
    let mut coordinator_worker = Worker {
        work_pool: &work_pool,
        search: create_search(),
        id: None,
        next_split_time: Duration::ZERO,
        threads: 1,
        coordinator: Some(coordinator),
    };

    let (mut is_running, single_thread_end) = (true, control.elapsed() + SINGLE_THREAD_TIME);
    while is_running && control.elapsed() < single_thread_end {
        is_running = coordinator_worker.run_slice().is_some();
    }
    let threads = if is_running && !(ordered && !settings.has_portfolio && space.learns()) {
        settings.count_threads()
    } else {
        1
    };
    if let Some(pool) = create_pool(threads - 1) {
        coordinator_worker.threads = threads;
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| {
                let _end = EndOnExit(&work_pool);
                Worker {
                    work_pool: &work_pool,
                    search: create_search(),
                    id: None,
                    next_split_time: Duration::ZERO,
                    threads,
                    coordinator: None,
                }
                .run();
            });
            let _end = EndOnExit(&work_pool);
            coordinator_worker.run();
        });
    } else if is_running {
        coordinator_worker.run();
    }
    // Passes on what was found before a limit was reached.
    coordinator_worker.wait_for(|_| Some(()));
    control.set_ended(false);
    if let Some(Coordinator { poll_observer: Some(poll_observer), .. }) = &mut coordinator_worker.coordinator {
        poll_observer(&mut || work_pool.lock().get_open_work(), true);
    }
    coordinator_worker.coordinator.is_some() && work_pool.lock().queue.is_empty() && !control.has_overflowed()
}

struct SharedState<V> {
    queue: Queue<V>,
    waiting_count: usize,
    /// The effort of all threads, as of their last pauses.
    effort: u64,
}

impl<V> SharedState<V> {
    fn get_open_work(&self) -> (Vec<Remainder>, u64) {
        (self.queue.get_open_work(), self.effort)
    }
}

struct WorkPool<'a, V> {
    shared: Mutex<SharedState<V>>,
    changed: Condvar,
    control: &'a Control,
}

impl<V> WorkPool<'_, V> {
    fn lock(&self) -> MutexGuard<'_, SharedState<V>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Unlocks after a change that sleeping threads may be waiting for.
    fn unlock_and_notify(&self, shared: MutexGuard<SharedState<V>>) {
        let waiting_count = shared.waiting_count;
        drop(shared);
        if waiting_count > 0 {
            self.changed.notify_all();
        }
    }
}

/// Ends the search when any thread leaves it, by a panic too, so that no other waits for ever.
struct EndOnExit<'a, V>(&'a WorkPool<'a, V>);

impl<V> Drop for EndOnExit<'_, V> {
    fn drop(&mut self) {
        self.0.control.set_ended(true);
        self.0.unlock_and_notify(self.0.lock());
    }
}

struct Worker<'a, 'c, C: Cursor> {
    work_pool: &'a WorkPool<'a, C::Value>,
    search: DepthFirstSearch<C>,
    id: Option<SubproblemId>,
    /// The subproblem is not split before this much of the search has elapsed.
    next_split_time: Duration,
    threads: usize,
    /// Only the coordinator has it, and only until its consumer breaks.
    coordinator: Option<Coordinator<'c, C::Value>>,
}

impl<C: Cursor> Worker<'_, '_, C> {
    fn run(&mut self) {
        while self.run_slice().is_some() {}
    }

    /// Searches for one slice. `None` means that the search is over.
    fn run_slice(&mut self) -> Option<()> {
        let (running, work_pool) = (self.id, self.work_pool);
        let id = match running {
            Some(id) => self.wait_for(|_| Some(id))?,
            None => {
                let (id, subproblem) = self.wait_for(Queue::take)?;
                let start_time = work_pool.control.elapsed();
                self.search.start(subproblem);
                self.next_split_time = start_time + (work_pool.control.elapsed() - start_time) * MIN_WORK_PER_START;
                id
            }
        };
        let (mut batch, effort) = (SolutionBatch::default(), self.search.meter.effort);
        let finished = self.search.advance(&mut batch);
        self.id = (!finished).then_some(id);
        batch.count = batch.count.checked_mul(self.search.weight().into()).unwrap_or_else(|| {
            work_pool.control.report_overflow();
            0
        });

        let has_solutions = batch.count > 0;
        if has_solutions {
            // A halt ends the wait, and then the batch is submitted anyway: it is this thread's last.
            self.wait_for(|queue| queue.has_capacity(id).then_some(()));
        }
        let mut shared = work_pool.lock();
        shared.effort += self.search.meter.effort - effort;
        if has_solutions {
            shared.queue.submit_batch(id, batch);
        }
        if finished {
            shared.queue.finish(id);
        } else if self.threads > 1
            && let Some(split_depth) = self.search.select_split_depth(has_solutions)
            && shared.queue.needs_work(self.threads, split_depth)
            && work_pool.control.elapsed() >= self.next_split_time
        {
            shared.queue.insert_after(id, self.search.split(split_depth));
        }
        if !finished && shared.queue.is_tracked {
            shared.queue.set_remainder(id, self.search.compute_remainder());
        }
        work_pool.unlock_and_notify(shared);
        Some(())
    }

    /// Waits until `ready` gives something, or the search is over. Meanwhile the coordinator feeds its consumer.
    fn wait_for<T>(&mut self, mut ready: impl FnMut(&mut Queue<C::Value>) -> Option<T>) -> Option<T> {
        let work_pool = self.work_pool;
        let (mut shared, mut has_polled) = (work_pool.lock(), false);
        loop {
            if let Some(Coordinator { consume, .. }) = &mut self.coordinator
                && let Some(batch) = shared.queue.pop_batch()
            {
                work_pool.unlock_and_notify(shared);
                if consume(batch).is_break() {
                    self.coordinator = None;
                    work_pool.control.set_ended(true);
                }
                shared = work_pool.lock();
            } else if shared.queue.is_empty() || work_pool.control.is_halted() {
                return None;
            } else if let (false, Some(Coordinator { poll_observer: Some(poll_observer), .. })) =
                (has_polled, &mut self.coordinator)
            {
                // Every batch has been consumed, so the count and the open work are consistent until the lock is
                // released.
                let mut guard = Some(shared);
                poll_observer(&mut || guard.take().map(|shared| shared.get_open_work()).unwrap_or_default(), false);
                (shared, has_polled) = (guard.unwrap_or_else(|| work_pool.lock()), true);
            } else if let Some(found) = ready(&mut shared.queue) {
                return Some(found);
            } else {
                shared.waiting_count += 1;
                shared = work_pool.changed.wait(shared).unwrap_or_else(PoisonError::into_inner);
                (shared.waiting_count, has_polled) = (shared.waiting_count - 1, false);
            }
        }
    }
}
