//! The time that a verification may take.

use std::time::{Duration, Instant};

use crate::problem::Interrupt;

/// The clock is read after 1, 2, 4 and so on steps, and then at this interval.
const MAX_STRIDE: u32 = 64;

/// No interval counts for more than this share of the time, so that a pause of the thread does not end a comparison.
const MIN_INTERVAL_COUNT: u32 = 3;

pub(super) struct Timer {
    duration: Duration,
    elapsed: Duration,
    last_poll: Instant,
    stride: u32,
    countdown: u32,
    interrupt: Interrupt,
}

impl Timer {
    pub fn new(duration: Duration, interrupt: Interrupt) -> Self {
        Self { duration, elapsed: Duration::ZERO, last_poll: Instant::now(), stride: 1, countdown: 1, interrupt }
    }

    /// Is called before each step.
    #[inline]
    pub fn has_time(&mut self) -> bool {
        self.countdown -= 1;
        if self.countdown == 0 {
            let now = Instant::now();
            let interval = now - std::mem::replace(&mut self.last_poll, now);
            self.elapsed += interval.min(self.duration / MIN_INTERVAL_COUNT + Duration::from_nanos(1));
            self.stride = if interval < self.duration / 16 { (2 * self.stride).min(MAX_STRIDE) } else { 1 };
            self.countdown = self.stride;
        }
        self.elapsed < self.duration && !self.interrupt.is_flagged()
    }
}
