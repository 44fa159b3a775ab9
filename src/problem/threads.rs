use std::num::NonZero;

/// More threads than this and than the cores are not started: they would only contend for the work queue.
const MAX_THREADS_ON_ANY_MACHINE: usize = 8;

/// The number of threads for a search that may use up to `limit`, or one for each core.
///
/// Asking the system takes longer than a small search does, so call this only for a large one.
pub(crate) fn count_threads(limit: Option<NonZero<usize>>) -> usize {
    let count_cores = || std::thread::available_parallelism().map_or(1, usize::from);
    match limit.map(usize::from) {
        None => count_cores(),
        Some(threads @ ..=MAX_THREADS_ON_ANY_MACHINE) => threads,
        Some(threads) => threads.min(count_cores().max(MAX_THREADS_ON_ANY_MACHINE)),
    }
}
