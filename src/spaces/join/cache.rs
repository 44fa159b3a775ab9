//! Tables that the threads of one count share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::plan::TableId;

type Entry<T> = Arc<OnceLock<Option<Arc<T>>>>;

/// Holds tables up to a total size, and drops them all when it is full. In the order in which regions are bisected,
/// that rebuilds few more tables than dropping the least recently used would.
pub(super) struct Cache<T> {
    entries: Mutex<HashMap<TableId, Entry<T>>>,
    byte_count: AtomicUsize,
    max_byte_count: usize,
    count_bytes: fn(&T) -> usize,
}

impl<T> Cache<T> {
    pub fn new(max_byte_count: usize, count_bytes: fn(&T) -> usize) -> Self {
        Self { entries: Mutex::default(), byte_count: AtomicUsize::new(0), max_byte_count, count_bytes }
    }

    /// The table `id`, which only one thread builds. `None` if `build` gave that.
    pub fn get_or_build(&self, id: TableId, build: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if self.byte_count.load(Relaxed) > self.max_byte_count {
            self.byte_count.store(0, Relaxed);
            entries.clear();
        }
        let entry = entries.entry(id.clone()).or_default().clone();
        drop(entries);
        let record_size = |table: &T| _ = self.byte_count.fetch_add((self.count_bytes)(table), Relaxed);
        let table = entry.get_or_init(|| build().inspect(record_size).map(Arc::new)).clone();
        if table.is_none() {
            // The build may have been interrupted, so a later count must try again.
            self.entries.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
        }
        table
    }
}
