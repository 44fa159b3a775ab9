use std::fmt;

use crate::problem::{Goal, Problem, Space};
use crate::random::Random;
use crate::search::progress::probe::Prober;
use crate::search::{Solver, Stopped};

/// Probing ends after this many nodes, or this many probes.
const MAX_NODES: u64 = 1 << 19;
const MAX_PROBES: usize = 20_000;

/// A small tree gets this many probes, and then as many more as cost this many searches of it.
const MIN_PROBES: usize = 200;

/// The likely size of a search. See [`Solver::estimate`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The nodes that listing every solution would visit.
    pub nodes: Approximately,
    /// The number of solutions, or `None` if no probe met one: there are then none, or few for the size of the tree.
    pub solutions: Option<Approximately>,
    /// How many probes it rests on.
    pub probes: usize,
}

/// A mean with its error bar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approximately {
    /// The mean of the probes.
    pub value: f64,
    /// Its standard error. A tree that hides most of its size behind rare paths can be far larger than this suggests.
    pub error: f64,
}

impl Approximately {
    fn from_samples(samples: &[f64]) -> Self {
        // Scaled, since the square of a large tree's size would overflow.
        let (count, scale) = (samples.len() as f64, samples.iter().copied().fold(1.0, f64::max));
        if scale.is_infinite() {
            return Self { value: scale, error: scale };
        }
        let mean = samples.iter().map(|sample| sample / scale).sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|sample| (sample / scale - mean).powi(2)).sum();
        Self { value: mean * scale, error: (squares / (count - 1.0) / count).sqrt() * scale }
    }
}

impl fmt::Display for Approximately {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2e} ± {:.1e}", self.value, self.error)
    }
}

impl<P: Problem> Solver<P> {
    /// Estimates the size of the search tree and the number of solutions, by Knuth's random probes.
    ///
    /// It visits at most about half a million nodes, on one thread, and fewer of a tree that appears small.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let solutions = Solver::new(Queens::new(20)).estimate()?.solutions.unwrap();
    /// assert!((solutions.value - 39_029_188_884.0).abs() < 3.0 * solutions.error);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn estimate(&self) -> Result<Estimate, Stopped> {
        let control = self.create_control();
        let cursor = self.create_space(&control).cursor(self.settings().create_request(Goal::Probe, &control));
        let mut prober = Prober::new(cursor, Random::new(self.settings().seed, 0), control.clone(), 0);
        let (mut nodes, mut solutions, mut sum) = (Vec::new(), Vec::new(), 0.0);
        while nodes.len() < 2 || nodes.len() < MAX_PROBES && prober.spent < MAX_NODES {
            if nodes.len() >= MIN_PROBES && prober.spent as f64 >= MIN_PROBES as f64 * sum / nodes.len() as f64 {
                break;
            }
            let guess = prober.probe(self.cube());
            self.finish(&control);
            let guess = guess.ok_or_else(|| control.create_stop_error(0))?;
            sum += guess.effort;
            nodes.push(guess.effort);
            solutions.push(guess.solutions);
        }
        let solutions = Some(Approximately::from_samples(&solutions)).filter(|solutions| solutions.value > 0.0);
        Ok(Estimate { nodes: Approximately::from_samples(&nodes), solutions, probes: nodes.len() })
    }
}
