//! `--trace`.

use std::path::PathBuf;

use backtrail::trace::{Ending, Trace, Until};
use backtrail::{Problem, Solver, render::Replay};
use clap::{Args, value_parser};

use crate::failure::{Failure, Outcome, print_message, warn};

const LIST_NOTE: &str =
    "--stats can count more nodes: the solver visits them in batches, also beyond the last solution shown.";

const COUNT_NOTE: &str = "--stats can count other nodes: this search lists the solutions, \
    while a count works in batches and uses symmetry where it can.";

#[derive(Args)]
#[command(next_help_heading = "Watching the search")]
pub struct TraceOptions {
    /// Also write a web page that replays the search
    #[arg(long, value_name = "FILE.html", value_parser = parse_page_path)]
    trace: Option<PathBuf>,

    /// With --trace: cut the replay at K steps
    #[arg(long, value_name = "K", requires = "trace", default_value_t = Until::DEFAULT_STEPS as u32)]
    #[arg(value_parser = value_parser!(u32).range(1..=200_000), allow_negative_numbers = true)]
    trace_steps: u32,
}

/// Requires an HTML extension. Otherwise, if the value is omitted, the page would overwrite the input file after it.
fn parse_page_path(name: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|extension| name.to_ascii_lowercase().ends_with(extension));
    is_page.then(|| name.into()).ok_or("expected the name of the page to write, which ends in .html")
}

impl TraceOptions {
    pub fn is_enabled(&self) -> bool {
        self.trace.is_some()
    }

    /// With `--trace`, traces the search of `solver` and writes the result of `render_page`. The problem's check must
    /// work whichever variables are assigned.
    pub fn write<P: Problem>(
        &self,
        solver: &Solver<P>,
        until: Until,
        render_page: impl FnOnce(&Trace<P::Value>) -> String,
    ) -> Outcome {
        let Some(path) = &self.trace else { return Ok(()) };
        let trace = solver.trace(until.or_steps(self.trace_steps as usize))?.explain_dead_ends(solver.problem());
        std::fs::write(path, render_page(&trace)).map_err(|error| Failure::for_file(path.display(), error))?;
        print_message(format_args!("wrote the replay to {}", path.display()));
        if trace.ending() == Ending::Cut {
            warn(format_args!("{}: the replay is cut at {} steps", path.display(), trace.steps().len()));
        }
        Ok(())
    }
}

/// The page of `replay`, with a note on how its node count relates to that of `--stats`.
pub fn render_html<V>(replay: Replay<V>, is_count: bool) -> String {
    replay.note(if is_count { COUNT_NOTE } else { LIST_NOTE }).html()
}
