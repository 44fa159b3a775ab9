//! The options that every search takes.

use std::time::Duration;

use backtrail::{Batch, Problem, Simd, Solver, Statistics};
use clap::{Args, ValueEnum, value_parser};

use crate::failure::{Failure, Outcome, print_message};
use crate::interrupt::StopMonitor;
use crate::{gpu, progress};

#[derive(Args, Clone)]
#[command(next_help_heading = "Search options")]
pub struct SearchOptions {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=1024), allow_negative_numbers = true)]
    threads: Option<u16>,

    /// Stop after this long, with exit status 3
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,

    /// Which vector instructions to use; answers do not depend on it
    #[arg(long, value_enum, default_value_t = SimdOption::Auto)]
    simd: SimdOption,

    /// The seed of whatever is random; the same seed gives the same output
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,

    /// Print nodes (branches taken, also those that SIMD lanes try ahead), dead ends and time to standard error
    #[arg(long)]
    stats: bool,

    /// Only some commands have the flag for it.
    #[arg(skip)]
    uses_gpu: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdOption {
    Auto,
    Avx2,
    Off,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

impl SearchOptions {
    pub fn with_gpu(&self, uses_gpu: bool) -> Self {
        Self { uses_gpu, ..self.clone() }
    }

    fn simd(&self) -> Simd {
        match self.simd {
            SimdOption::Auto => Simd::Auto,
            SimdOption::Avx2 => Simd::Avx2,
            SimdOption::Off => Simd::Off,
        }
    }

    /// Starts the clock, and returns a flag that Ctrl-C or the time limit sets.
    fn start(&self) -> Outcome<StopMonitor> {
        if self.simd() == Simd::Avx2 && Simd::Avx2.instructions() != "AVX2" {
            return Err(Failure::InvalidInput("this CPU has no AVX2: use --simd auto".into()));
        }
        StopMonitor::start(self.time_limit)
    }

    fn thread_count(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }

    /// Runs `question` on a solver that has these options. A count shows its progress on a terminal, and also in a log
    /// if `is_job` is set.
    pub fn run_solver<P: Problem, T>(
        &self,
        problem: P,
        is_job: bool,
        question: impl FnOnce(&Solver<P>) -> Outcome<T>,
    ) -> Outcome<T> {
        let watch = self.start()?;
        let mut solver =
            Solver::new(problem).threads(self.thread_count()).simd(self.simd()).seed(self.seed).cancel_on(watch.flag());
        if let Some(show) = progress::create_count_listener(is_job) {
            solver = solver.on_progress(show);
        }
        let run_question = |solver: Solver<P>| {
            let (answer, statistics) = (question(&solver), solver.statistics());
            // This clears the bar.
            drop(solver);
            self.print_statistics(statistics);
            answer
        };
        watch.explain(if self.uses_gpu { gpu::run_on_gpu(solver, run_question) } else { run_question(solver) })
    }

    /// Runs `questions` on a batch that has these options. They add up their own statistics.
    pub fn run_batch(&self, questions: impl FnOnce(&Batch, &mut Statistics) -> Outcome) -> Outcome {
        let (watch, mut statistics) = (self.start()?, Statistics::default());
        let batch = Batch::new().threads(self.thread_count()).simd(self.simd()).cancel_on(watch.flag());
        let outcome = questions(&batch, &mut statistics);
        self.print_statistics(statistics);
        watch.explain(outcome)
    }

    fn print_statistics(&self, statistics: Statistics) {
        if self.stats {
            print_message(format_args!("{statistics}, {}", self.simd().instructions()));
        }
    }
}
