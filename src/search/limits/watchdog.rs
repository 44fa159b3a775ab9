//! One thread that checks the time limits and cancel flags of all running searches.
//!
//! It lets an inner loop notice a limit by one load, [`Interrupt::is_flagged`](crate::Interrupt::is_flagged), however
//! long an iteration takes. The thread exits when no search is left.

use std::sync::{Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use crate::problem::LimitMonitor;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The thread runs exactly while this is not empty.
static SEARCHES: Mutex<Vec<Weak<dyn LimitMonitor>>> = Mutex::new(Vec::new());

fn lock_searches() -> MutexGuard<'static, Vec<Weak<dyn LimitMonitor>>> {
    SEARCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Watches `monitor` until it is dropped. Where no thread can start, limits are checked only between nodes.
pub(crate) fn register_search(monitor: Weak<dyn LimitMonitor>) {
    let mut searches = lock_searches();
    if !searches.is_empty() || std::thread::Builder::new().spawn(poll_searches).is_ok() {
        searches.push(monitor);
    }
}

fn poll_searches() {
    loop {
        std::thread::sleep(POLL_INTERVAL);
        let mut searches = lock_searches();
        searches.retain(|monitor| monitor.upgrade().is_some_and(|monitor| !monitor.poll_clock()));
        if searches.is_empty() {
            return;
        }
    }
}
