//! When the tracker is on. Time is counted in calls of `take`.
//!
//! It stays on from one window to the next while it saves work. Otherwise it is off for many windows, and the next is
//! twice as long, since a gain may need a large subtree to be searched whole.
//!
//! A subtree that threads share proves nothing, and each thread's jump leaves the work of the others alive. Threads could
//! so pass an irrelevant part of the tree back and forth for ever. So in some windows, which are *exclusive*, a thread
//! gives no work away.

use crate::problem::SplitRule;

/// A search that is shorter than this is never tracked.
const FIRST_PAUSE: u64 = 512;

/// The first window has this length, and some more for each variable.
const FIRST_WINDOW: u64 = 32;
const FIRST_WINDOW_PER_VARIABLE: u64 = 4;

/// A pause lasts this many windows, or this many if hits are likely.
const PAUSE_FACTOR: u64 = 32;
const SHORT_PAUSE_FACTOR: u64 = 2;

/// Tracking makes a search slower by up to this many times its cost.
const TRACKING_OVERHEAD: u64 = 2;

/// A window is cut short after this long if every check has read every variable.
const TRIAL_LENGTH: u64 = 16;

/// What the tracker has done in a window. Costs are in calls of the check.
#[derive(Default)]
pub(super) struct Yield {
    pub cost: u64,
    pub saved_cost: u64,
    pub has_partial_read: bool,
    /// Whether it has cached a subtree that depends on under half of the variables before it. Hits are then likely.
    pub has_small_context: bool,
}

pub(super) struct Schedule {
    /// The time of the next decision, and the time until then.
    decision_time: u64,
    countdown: u64,
    window: u64,
    is_on_trial: bool,
    /// How many windows in a row have been useful.
    streak_length: u64,
    subproblem_start_time: u64,
    is_exclusive: bool,
    has_seen_small_context: bool,
}

impl Schedule {
    pub fn new(variable_count: usize, is_enabled: bool) -> Self {
        let window = FIRST_WINDOW + FIRST_WINDOW_PER_VARIABLE * variable_count as u64;
        let countdown = if is_enabled { FIRST_PAUSE } else { u64::MAX };
        let (is_on_trial, streak_length, subproblem_start_time, is_exclusive, has_seen_small_context) =
            Default::default();
        Self {
            decision_time: countdown,
            countdown,
            window,
            is_on_trial,
            streak_length,
            subproblem_start_time,
            is_exclusive,
            has_seen_small_context,
        }
    }

    #[inline(always)]
    pub fn is_due(&mut self) -> bool {
        self.countdown -= 1;
        self.countdown == 0
    }

    fn get_time(&self) -> u64 {
        self.decision_time - self.countdown
    }

    fn set_countdown(&mut self, countdown: u64) {
        let time = self.get_time();
        self.decision_time = time.saturating_add(countdown);
        self.countdown = self.decision_time - time;
    }

    pub fn get_split_rule(&self) -> SplitRule {
        match (self.is_exclusive, self.has_seen_small_context) {
            (true, _) => SplitRule::Never,
            (false, true) => SplitRule::Shallowest,
            (false, false) => SplitRule::Any,
        }
    }

    pub fn begin_window(&mut self) {
        self.set_countdown(TRIAL_LENGTH);
        self.is_on_trial = true;
    }

    /// If `is_likely_refutable`, the new subproblem is tracked exclusively for longer than the last one took.
    pub fn begin_subproblem(&mut self, is_likely_refutable: bool) {
        let time = self.get_time();
        let last_duration = time - std::mem::replace(&mut self.subproblem_start_time, time);
        if is_likely_refutable {
            self.set_countdown(self.countdown.max(self.window).max(last_duration.saturating_mul(2)));
            (self.is_on_trial, self.is_exclusive) = (false, true);
        }
    }

    /// Whether the tracker should stay on. It resets `observed`.
    pub fn should_continue(&mut self, observed: &mut Yield) -> bool {
        let (Yield { cost, saved_cost, has_partial_read, has_small_context }, is_on_trial) =
            (std::mem::take(observed), std::mem::take(&mut self.is_on_trial));
        let is_useful = is_on_trial && has_partial_read || saved_cost > TRACKING_OVERHEAD * cost;
        self.has_seen_small_context |= has_small_context;
        self.streak_length = if is_useful { self.streak_length + 1 } else { 0 };
        // The first window is exclusive, and then those in the last sixteenth before each power of two.
        let windows_to_power_of_two = self.streak_length.next_power_of_two() - self.streak_length;
        self.is_exclusive = self.streak_length == 1 || windows_to_power_of_two < self.streak_length / 16;
        let pause_factor = if has_small_context { SHORT_PAUSE_FACTOR } else { PAUSE_FACTOR };
        self.set_countdown(self.window.saturating_mul(if is_useful { 1 } else { pause_factor }));
        if !is_useful && !is_on_trial {
            self.window = self.window.saturating_mul(2);
        }
        is_useful
    }
}
