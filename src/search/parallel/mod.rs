//! Work on several threads: `work_splitting` divides one tree among them, and `portfolio` runs whole searches.

pub(crate) mod portfolio;
mod queue;
pub(crate) mod work_splitting;

use std::time::Duration;

/// A search that ends sooner than this starts no thread.
pub(crate) const SINGLE_THREAD_TIME: Duration = Duration::from_millis(1);

/// A pool of `thread_count` threads, if that is any and the system has them to give.
///
/// It is never the global pool: workers here block, which could deadlock a pool that the caller is running in.
pub(crate) fn create_pool(thread_count: usize) -> Option<rayon::ThreadPool> {
    (thread_count > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().ok())?
}
