//! `backtrail flatzinc`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use backtrail::flatzinc::{self, Error, Options};
use clap::Args;

use crate::failure::{Failure, Outcome, print_message, warn};
use crate::input::Input;
use crate::interrupt::{self, StopMonitor};
use crate::output::Output;

/// Be a MiniZinc back end: solve a FlatZinc file, or install the solver's configuration
#[derive(Args)]
#[command(after_help = "Example:\n  backtrail flatzinc --install\n  minizinc --solver backtrail model.mzn")]
pub struct Arguments {
    /// The FlatZinc file [default: standard input]
    file: Option<PathBuf>,

    /// Write the solver's configuration and library into DIR [default: ~/.minizinc/solvers]
    #[arg(long, value_name = "DIR", num_args = 0..=1, exclusive = true)]
    install: Option<Option<PathBuf>>,

    /// Print all solutions, or all improvements
    #[arg(short, long = "all-solutions")]
    all: bool,

    /// Stop after N solutions; 0 means all
    #[arg(short = 'n', long = "num-solutions", value_name = "N")]
    solutions: Option<u64>,

    /// Print each improvement
    #[arg(short, long)]
    intermediate: bool,

    /// Treat the search annotations as one strategy among others
    #[arg(short, long)]
    free_search: bool,

    /// How many threads to use
    #[arg(short = 'p', long = "parallel", value_name = "T", default_value_t = 1)]
    threads: u16,

    /// The seed of whatever is random
    #[arg(short = 'r', long = "random-seed", value_name = "S", default_value_t = 0, allow_negative_numbers = true)]
    seed: i128,

    /// Print statistics
    #[arg(short, long)]
    statistics: bool,

    /// Log the progress to standard error
    #[arg(short, long)]
    verbose: bool,

    /// Stop after this long; 0 means never
    #[arg(short = 't', value_name = "MILLISECONDS")]
    time_limit: Option<u64>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Outcome {
    if let Some(directory) = &arguments.install {
        return install(directory.clone());
    }
    let mut input = Input::open(arguments.file.as_deref())?;
    let text = input.read_all()?;
    let mut options = Options::default();
    options.all = arguments.all || arguments.solutions == Some(0);
    options.solutions = arguments.solutions.and_then(NonZero::new);
    (options.intermediate, options.free_search) = (arguments.intermediate, arguments.free_search);
    (options.threads, options.seed, options.statistics) =
        (arguments.threads.into(), arguments.seed as u64, arguments.statistics);
    options.time_limit = arguments.time_limit.filter(|&limit| limit > 0).map(Duration::from_millis);
    options.on_warning = Some(|warning| warn(warning));
    options.on_log = arguments.verbose.then_some(|line| print_message(line));
    // After a signal, MiniZinc still wants the best solution and the final marker.
    interrupt::disable_forced_exit();
    options.cancel = StopMonitor::start(None)?.flag().clone();
    flatzinc::solve(&text, &options, |lines| out.write_line(lines.trim_end())).map_err(|error| match error {
        Error::Output(error) => error.into(),
        error => input.create_error(error),
    })
}

fn install(directory: Option<PathBuf>) -> Outcome {
    let usual = || std::env::home_dir().map(|home| home.join(".minizinc").join("solvers"));
    let directory = directory
        .or_else(usual)
        .ok_or_else(|| Failure::InvalidInput("there is no home directory: name a DIR".into()))?;
    let installed = std::env::current_exe().and_then(|executable| flatzinc::install(&directory, &executable));
    print_message(format_args!(
        "wrote {}",
        installed.map_err(|error| Failure::for_file(directory.display(), error))?.display()
    ));
    if Some(&directory) != usual().as_ref() {
        print_message(format_args!("MiniZinc finds it if MZN_SOLVER_PATH has {}", directory.display()));
    }
    Ok(())
}
