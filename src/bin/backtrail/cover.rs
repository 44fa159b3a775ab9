//! `backtrail cover`.

use std::borrow::Cow;
use std::path::PathBuf;

use backtrail::Solver;
use backtrail::cover::{BinaryMatrix, Dlx};
use backtrail::render::{Cell, Grid, Replay};
use clap::Args;

use crate::failure::{Outcome, warn};
use crate::input::Input;
use crate::jobs::{JobOptions, Puzzle};
use crate::options::SearchOptions;
use crate::output::{Format, Output};
use crate::question::Question;
use crate::trace::{self, TraceOptions};

const FILE_FORMAT: &str = "\
The file:
  | A line that begins with a bar is a comment.
  a b c | x     the primary items, each used once; after the bar, secondary ones, used at most once
  a b x:red     an option a line; options may share a secondary item if they give it the same colour
  c x:red

Or a matrix of 0 and 1, with a column for each item and a row for each option:
  1 0 1         spaces, commas or nothing between the entries
  0 1 0         the columns are named from 1, or by a header row";

/// Solve an exact-cover problem in Knuth's DLX text format, or given as a matrix of 0 and 1
#[derive(Args)]
#[command(after_help = FILE_FORMAT)]
pub struct Arguments {
    /// The problem [default: standard input]
    file: Option<PathBuf>,

    #[command(flatten)]
    question: Question,

    /// How to print a solution's options
    #[arg(long, value_enum, default_value_t = Format::Board)]
    format: Format,

    #[command(flatten)]
    search: SearchOptions,

    #[command(flatten)]
    trace: TraceOptions,

    #[command(flatten)]
    jobs: JobOptions,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Outcome {
    let mut input = Input::open(arguments.file.as_deref())?;
    let text = input.read_all()?;
    let matrix = BinaryMatrix::parse(&text).map_err(|error| input.create_error(error))?;
    let is_dlx = matrix.is_none();
    let (text, zero_rows) = match matrix {
        Some(BinaryMatrix { dlx, ignored, .. }) => (dlx, ignored),
        None => (text, Vec::new()),
    };
    let Dlx { cover, ignored, .. } = Dlx::parse(&text).map_err(|error| input.create_error(error))?;
    for line in zero_rows.into_iter().chain(ignored) {
        warn(format_args!("{}: line {line}: the option has no primary item, and is ignored", input.name()));
    }
    if is_dlx && resembles_matrix(&text) {
        warn(format_args!("{}: read as DLX text; if it is a matrix, put commas between its entries", input.name()));
    }
    let has_controls = cover.options().iter().any(|option| option.contains(is_control));
    let print = |out: &mut Output, solution: &[usize]| {
        print_options(out, arguments.format, has_controls, cover.chosen(solution).copied())
    };
    arguments.search.run_solver(&cover, arguments.jobs.is_job(), |solver| {
        arguments.trace.write(solver, arguments.question.get_stop_condition(), |trace| {
            let items = cover.primary();
            let replay = Replay::labelled(trace, |_, &option| cover.options()[option]).names(|item| items[item]);
            trace::render_html(replay.title("Exact cover"), arguments.question.count)
        })?;
        if arguments.question.count {
            arguments.jobs.count(solver, || Puzzle::from_cover(&text), out)
        } else {
            arguments.question.list_solutions(solver, out, Solver::first, print, || "no solution".into())
        }
    })
}

/// Whether every line of `text` has the same number of binary digits, and no other text.
fn resembles_matrix(text: &str) -> bool {
    let count_digits = |line: &str| line.matches(['0', '1']).count();
    let mut counts = text.lines().map(count_digits).filter(|&count| count > 0);
    text.chars().all(|symbol| matches!(symbol, '0' | '1') || symbol.is_whitespace())
        && counts.next().is_some_and(|first| counts.all(|count| count == first))
}

/// Whether a terminal would interpret `symbol`: a control character other than a tab, or a bidirectional override.
fn is_control(symbol: char) -> bool {
    symbol.is_control() && symbol != '\t' || matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes control characters in the form `\u001b`, which is also valid inside a JSON string.
fn escape_controls(text: &str) -> String {
    let escape =
        |symbol: char| if is_control(symbol) { format!("\\u{:04x}", u32::from(symbol)) } else { symbol.into() };
    text.chars().map(escape).collect()
}

fn print_options<'t>(
    out: &mut Output,
    format: Format,
    has_controls: bool,
    options: impl Iterator<Item = &'t str>,
) -> Outcome {
    let escape = |text: &'t str| if has_controls { escape_controls(text).into() } else { Cow::from(text) };
    let words = |option: &'t str| option.split_whitespace().collect::<Vec<_>>();
    match format {
        Format::Board => Ok(out.write_block(|bytes| {
            options.for_each(|option| bytes.extend(escape(option).bytes().chain(*b"\n")));
        })?),
        Format::Line => Ok(out.write_line_with(|bytes| {
            for (index, option) in options.enumerate() {
                bytes.extend(if index > 0 { " | " } else { "" }.as_bytes());
                bytes.extend(escape(option).as_bytes());
            }
        })?),
        Format::Json => {
            let json = serde_json::json!({ "options": options.map(words).collect::<Vec<_>>() }).to_string();
            Ok(out.write_line(if has_controls { escape_controls(&json) } else { json })?)
        }
        Format::Svg => {
            let rows: Vec<_> = options.map(words).collect();
            let width = rows.iter().map(Vec::len).max().unwrap_or(0);
            let cell = |row: usize, column: usize| {
                rows[row].get(column).map_or(Cell::blank(), |item| Cell::new(item).group(row))
            };
            out.add_svg_grid(rows.len() * width, || Grid::from_fn(rows.len(), width, cell))
        }
    }
}
