use std::num::NonZero;
use std::sync::Arc;

use crate::problem::{Goal, Request, Simd, Space, count_threads};
use crate::search::limits::control::{Control, Limits};
use crate::search::progress::ProgressListener;

/// The threads that take turns on a GPU: while one waits for it, the others build tables.
const GPU_THREAD_COUNT: usize = 3;

/// How a [`Solver`](crate::Solver) or a [`Batch`](crate::Batch) searches.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub threads: Option<NonZero<usize>>,
    pub simd: Simd,
    pub limits: Limits,
    pub seed: u64,
    /// Threads may share a list in any space, though its order then differs from run to run.
    pub has_portfolio: bool,
    /// No space is compared with the check before a question.
    pub skips_verification: bool,
    pub progress: Option<ProgressListener>,
    #[cfg(feature = "gpu")]
    pub gpu: Option<crate::problem::Gpu>,
    /// The search only hands work to a GPU.
    pub drives_gpu: bool,
}

impl Settings {
    pub fn create_request(&self, goal: Goal, control: &Arc<Control>) -> Request {
        let ordered = !goal.counts() && !self.has_portfolio;
        Request {
            goal,
            ordered,
            objective: None,
            thread_index: 0,
            is_traced: false,
            thread_limit: self.threads,
            #[cfg(feature = "gpu")]
            gpu: self.gpu.clone().filter(|_| self.drives_gpu),
            simd: self.simd,
            seed: self.seed,
            interrupt: control.get_interrupt(),
        }
    }

    /// The settings for a count in `space`.
    pub fn adapt_to_count(&self, space: &impl Space) -> Self {
        let has_gpu = std::cfg_select! {
            feature = "gpu" => self.gpu.is_some(),
            _ => false,
        };
        Self { drives_gpu: has_gpu && space.is_join(), ..self.clone() }
    }

    /// Asking the system takes longer than a small search does, so call this only for a large one.
    pub fn count_threads(&self) -> usize {
        count_threads(self.threads).min(if self.drives_gpu { GPU_THREAD_COUNT } else { usize::MAX })
    }
}

/// The builder methods of a type that has `settings`.
macro_rules! settings_methods {
    () => {
        /// Uses up to `threads` threads; 0, the default, means one for each core.
        ///
        /// It starts no more than there are cores, or 8 on a smaller machine. A search that ends within a millisecond stays on the calling thread.
        #[must_use]
        pub fn threads(mut self, threads: usize) -> Self {
            self.settings.threads = std::num::NonZero::new(threads);
            self
        }

        /// Stops a question this long after it was asked.
        #[must_use]
        pub fn time_limit(mut self, limit: std::time::Duration) -> Self {
            self.settings.limits.time = Some(limit);
            self
        }

        /// Stops a question that needs more than `limit` nodes. Threads and bulk work may run somewhat past it.
        #[must_use]
        pub fn node_limit(mut self, limit: u64) -> Self {
            self.settings.limits.nodes = Some(limit);
            self
        }

        /// Stops every question once `cancel` is set.
        #[must_use]
        pub fn cancel_on(mut self, cancel: &crate::Cancel) -> Self {
            self.settings.limits.cancel = Some(cancel.clone());
            self
        }

        /// Limits the vector instructions in use.
        #[must_use]
        pub fn simd(mut self, simd: crate::Simd) -> Self {
            self.settings.simd = simd;
            self
        }

        /// The work done for the latest question.
        pub fn statistics(&self) -> crate::Statistics {
            self.record.get()
        }
    };
}
pub(crate) use settings_methods;
