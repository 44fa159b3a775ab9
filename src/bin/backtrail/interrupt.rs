//! Signals and the time limit.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use backtrail::{Cancel, Reason};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::{Failure, Outcome, STOPPED, print_message};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How long a cancelled run may take to exit before the process is terminated.
const GRACE_PERIOD: Duration = Duration::from_millis(50);

static IS_FORCED_EXIT_DISABLED: AtomicBool = AtomicBool::new(false);

/// Disables the forced exit that follows `GRACE_PERIOD` after a signal.
pub fn disable_forced_exit() {
    IS_FORCED_EXIT_DISABLED.store(true, Relaxed);
}

/// Lets a job finish its saves, and returns a flag that SIGUSR1 sets.
pub fn enter_job() -> Outcome<Arc<AtomicBool>> {
    disable_forced_exit();
    let flag = Arc::default();
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&flag)).map_err(convert_signal_error)?;
    Ok(flag)
}

/// The signals that stop a run. SIGHUP is left out if the parent, such as `nohup`, has it ignored.
fn get_stop_signals() -> Vec<c_int> {
    let mut signals = vec![SIGINT, SIGTERM];
    #[cfg(unix)]
    signals.extend(Some(signal_hook::consts::SIGHUP).filter(|&signal| !may_be_ignored(signal)));
    signals
}

/// Safe code can read a signal's disposition only from `/proc`. Without that, output that is not a terminal is taken
/// as the sign of `nohup`, which redirects it.
#[cfg(unix)]
fn may_be_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or_else(|| !std::io::IsTerminal::is_terminal(&std::io::stderr()), |mask| mask >> (signal - 1) & 1 != 0)
}

fn convert_signal_error(error: std::io::Error) -> Failure {
    Failure::InvalidInput(format!("cannot watch for signals: {error}"))
}

/// A flag that Ctrl-C, SIGTERM, SIGHUP or the time limit sets. A run that does not end soon after, because it is
/// blocked on a pipe say, is ended.
pub struct StopMonitor {
    flag: Cancel,
    deadline: Option<Instant>,
}

impl StopMonitor {
    pub fn start(time_limit: Option<Duration>) -> Outcome<Self> {
        let flag = Arc::new(AtomicBool::new(time_limit == Some(Duration::ZERO)));
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let watch = || Self { flag: Cancel::from(flag.clone()), deadline };
        let watchdog = watch();
        (get_stop_signals()
            .into_iter()
            .try_for_each(|signal| signal_hook::flag::register(signal, flag.clone()).map(drop)))
        .and_then(|_| thread::Builder::new().spawn(move || watchdog.run_watchdog()))
        .map_err(convert_signal_error)?;
        Ok(watch())
    }

    pub fn flag(&self) -> &Cancel {
        &self.flag
    }

    /// Attributes a stop to the time limit, if that is what set the flag.
    pub fn explain<T>(&self, mut outcome: Outcome<T>) -> Outcome<T> {
        if let Err(Failure::Stopped(stopped)) = &mut outcome
            && stopped.reason == Reason::Cancelled
        {
            stopped.reason = self.reason();
        }
        outcome
    }

    fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn reason(&self) -> Reason {
        if self.time_left().is_zero() { Reason::TimeLimit } else { Reason::Cancelled }
    }

    fn run_watchdog(self) {
        while !self.flag.is_cancelled() && !self.time_left().is_zero() {
            thread::sleep(POLL_INTERVAL.min(self.time_left()));
        }
        self.flag.cancel();
        thread::sleep(GRACE_PERIOD);
        if !IS_FORCED_EXIT_DISABLED.load(Relaxed) {
            print_message(format_args!("the run stopped before the end: {}", self.reason()));
            std::process::exit(STOPPED.into());
        }
    }
}
