//! Progress estimation for counts.
//!
//! At each report, probes of the open work estimate the effort that it will take. That estimate is blended with the
//! last one, less the effort spent since. Old probes count for less as the work shrinks, so the estimate keeps its
//! relative accuracy to the end.

pub(crate) mod probe;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::problem::{Cube, Cursor, Problem, WeightedCube};
use crate::search::progress::probe::Prober;

/// A first estimate gets this share of the expected time.
const PROBING_SHARE: f64 = 0.00125;

/// Keeping it as accurate while the work shrinks gets up to this many times as much, in all.
const MAX_ROUNDS: f64 = 8.0;

/// However long the count will be, probes get no more than these seconds and this share of the time so far.
const INITIAL_PROBING_SECONDS: f64 = 0.1;
const MAX_SHARE: f64 = 0.015;

/// Those shares are of the time of all threads, up to this many, since one thread does all the probing.
const MAX_THREADS: usize = 8;

/// A report from a running count. See [`Solver::on_progress`](crate::Solver::on_progress).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The estimated share of the work that is done, from 0 to 1. It never falls.
    pub fraction: f64,
    /// The estimated time to the end.
    pub time_left: Duration,
    /// The solutions counted so far.
    pub count: u128,
}

#[derive(Clone)]
pub(crate) struct ProgressListener(pub Arc<dyn Fn(Progress) + Send + Sync>);

impl fmt::Debug for ProgressListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProgressListener")
    }
}

/// A consistent view of a running count.
pub(crate) struct Snapshot {
    /// The solutions counted, and the work that holds all others.
    pub count: u128,
    pub open: Vec<WeightedCube>,
    /// The effort of all threads so far.
    pub effort: u64,
}

pub(crate) struct ProgressEstimator<'p, C, P> {
    prober: Prober<C>,
    problem: &'p P,
    threads: f64,
    /// The effort left and the effort spent at the last report, and the number of probes that the former represents.
    remaining: f64,
    spent: f64,
    probes: f64,
    probing: Duration,
    /// When the last report was, and the time and effort up to then, which decay at the same rate as old probes.
    last_report: Duration,
    recent_seconds: f64,
    recent_effort: f64,
    /// The fraction that was done before this run, and the one last reported.
    pub before: f64,
    fraction: f64,
}

impl<'p, C: Cursor, P: Problem> ProgressEstimator<'p, C, P> {
    pub fn new(prober: Prober<C>, problem: &'p P, threads: usize) -> Self {
        Self {
            prober,
            problem,
            threads: threads.min(MAX_THREADS) as f64,
            remaining: 0.0,
            spent: 0.0,
            probes: 0.0,
            probing: Duration::ZERO,
            last_report: Duration::ZERO,
            recent_seconds: 0.0,
            recent_effort: 0.0,
            before: 0.0,
            fraction: 0.0,
        }
    }

    pub fn report(&mut self, Snapshot { count, open, effort }: &Snapshot) -> Progress {
        let (control, spent) = (self.prober.control.clone(), (*effort as f64).max(1.0));
        let start_time = control.elapsed();
        let remaining = (self.remaining - (spent - self.spent)).max(0.0);
        let decay = (remaining / self.remaining.max(1.0)).powi(2);
        self.probes *= decay;
        self.recent_seconds = decay * self.recent_seconds + (start_time - self.last_report).as_secs_f64();
        self.recent_effort = decay * self.recent_effort + (spent - self.spent);
        (self.remaining, self.spent, self.last_report) = (remaining, spent, start_time);

        let predicted: Option<f64> = open.iter().map(|class| self.prober.predict_effort(&class.cube)).sum();
        let cumulative = if predicted.is_none() { self.compute_probabilities(open) } else { Vec::new() };
        let seconds_per_effort = self.recent_seconds / self.recent_effort.max(1.0);
        while predicted.is_none() {
            let probing = self.probing + (control.elapsed() - start_time);
            let allowed = compute_probing_seconds(
                self.threads * start_time.as_secs_f64(),
                self.threads * seconds_per_effort * self.remaining,
            );
            if self.probes >= 4.0 && probing.as_secs_f64() > allowed {
                break;
            }
            // Larger bulk counts have less variance, but a probe wastes its budget at each depth above one.
            self.prober.budget = ((spent + self.remaining) / 300_000.0).clamp(65_536.0, 16_777_216.0) as u64;
            let draw = self.prober.random.next_f64();
            let index = cumulative.partition_point(|&end| end <= draw).min(open.len() - 1);
            let Some(estimate) = self.prober.probe(&open[index].cube) else { break };
            let probability = cumulative[index] - index.checked_sub(1).map_or(0.0, |before| cumulative[before]);
            self.probes += 1.0;
            self.remaining += ((estimate.effort / probability).min(1e300) - self.remaining) / self.probes;
        }
        self.probing += control.elapsed() - start_time;

        self.remaining = predicted.unwrap_or(self.remaining);
        let remaining = self.remaining;
        self.fraction = self.fraction.max(self.before + (1.0 - self.before) * spent / (spent + remaining));
        let time_left = Duration::try_from_secs_f64(seconds_per_effort * remaining).unwrap_or(Duration::MAX);
        Progress { fraction: self.fraction, time_left, count: *count }
    }

    /// The cumulative probabilities that each cube is probed: mostly by volume, but never very small.
    fn compute_probabilities(&self, open: &[WeightedCube]) -> Vec<f64> {
        let logarithms: Vec<f64> = open.iter().map(|class| compute_log_volume(self.problem, &class.cube)).collect();
        let largest = logarithms.iter().copied().fold(f64::MIN, f64::max);
        let volumes = logarithms.iter().map(|logarithm| (logarithm - largest).exp2());
        let (all, mut sum) = (volumes.clone().sum::<f64>(), 0.0);
        let running_sum = |volume: f64| {
            sum += 0.8 * volume / all + 0.2 / open.len() as f64;
            sum
        };
        volumes.map(running_sum).collect()
    }
}

/// The seconds that all probes so far may take, when a count has run for `spent` seconds and has `remaining` to go.
fn compute_probing_seconds(spent: f64, remaining: f64) -> f64 {
    // The weight of old probes falls with the square of the work left.
    let rounds = (1.0 + 2.0 * (spent / remaining).ln_1p()).min(MAX_ROUNDS);
    (PROBING_SHARE * (spent + remaining) * rounds).min(INITIAL_PROBING_SECONDS + MAX_SHARE * spent)
}

/// The binary logarithm of the share of all assignments that `cube` holds.
fn compute_log_volume(problem: &impl Problem, cube: &Cube) -> f64 {
    let share = |(variable, range): (usize, std::ops::Range<usize>)| {
        let size = problem.domain(variable).into_iter().size_hint().1.unwrap_or(range.start + 8).max(1);
        ((range.start..range.end.min(size)).len().max(1) as f64 / size as f64).log2()
    };
    cube.iter().map(share).sum()
}

#[cfg(test)]
mod tests {
    use super::compute_probing_seconds;

    #[test]
    fn probes_get_a_small_share_of_a_count_and_of_its_first_minute() {
        for total in [1.0, 20.0, 3e3, 1e9] {
            for spent in [0.01, 0.5, 0.99, 1.0].map(|share| share * total) {
                assert!(
                    (1e-3..=0.0101 * total).contains(&compute_probing_seconds(spent, total - spent)),
                    "{spent} of {total}"
                );
            }
        }
        assert!(compute_probing_seconds(60.0, 1e9) < 0.02 * 60.0);
    }
}
