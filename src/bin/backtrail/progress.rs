//! Progress on standard error.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use backtrail::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::failure::print_message;

/// A run that ends sooner shows nothing.
const DISPLAY_DELAY: Duration = Duration::from_secs(1);

const BAR_LENGTH: u64 = 1000;

/// The lines in a log are written at growing intervals, up to this one.
const MAX_LOG_INTERVAL: Duration = Duration::from_secs(600);

/// What shows a count's progress: a bar on a terminal, and otherwise, if `logged`, a periodic line.
pub fn create_count_listener(logged: bool) -> Option<impl Fn(Progress) + Send + Sync> {
    let (on_terminal, shown) = (std::io::stderr().is_terminal(), Mutex::new((Bar::new(), 2 * DISPLAY_DELAY)));
    (on_terminal || logged).then_some(move |Progress { fraction, time_left, .. }| {
        let (bar, next_line) = &mut *shown.lock().unwrap_or_else(PoisonError::into_inner);
        let left = || format!("about {} left", HumanDuration(time_left.min(Duration::from_secs(1 << 50))));
        if on_terminal {
            bar.show(Some(fraction), left);
        } else if bar.started.elapsed() >= *next_line {
            *next_line = bar.started.elapsed() + bar.started.elapsed().min(MAX_LOG_INTERVAL);
            print_message(format_args!("{:.1}% done, {}", 100.0 * fraction, left()));
        }
    })
}

/// A bar on a terminal, from the first second on.
pub struct Bar {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Bar {
    pub fn new() -> Self {
        Self { started: Instant::now(), bar: None }
    }

    /// Shows the fraction done, if it is known, and a note.
    pub fn show(&mut self, fraction: Option<f64>, note: impl FnOnce() -> String) {
        if self.started.elapsed() < DISPLAY_DELAY {
            return;
        }
        let template = if fraction.is_some() { "{bar:30} {percent:>3}%  {msg}" } else { "{spinner} {msg}" };
        let style = || ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(BAR_LENGTH).with_style(style()));
        bar.set_message(note());
        bar.set_position((fraction.unwrap_or(0.0) * BAR_LENGTH as f64) as u64);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
