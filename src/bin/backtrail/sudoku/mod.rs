//! `backtrail sudoku`.

mod print;

use std::io::IsTerminal;
use std::path::PathBuf;

use backtrail::puzzles::sudoku::{self, Generator, ReadError, Reader, Shape, ShapeError, Sudoku};
use backtrail::trace::Until;
use backtrail::{Batch, Statistics};
use clap::{Args, Subcommand, value_parser};

use crate::failure::{Failure, Outcome, warn};
use crate::input::{CHUNK_BYTES, Input};
use crate::options::SearchOptions;
use crate::output::{Format, Output};
use crate::progress::Bar;
use crate::trace::{self, TraceOptions};
use print::{print_grid, print_status};

#[derive(Subcommand)]
pub enum Command {
    /// Print a solution for each puzzle, in input order
    Solve {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        trace: TraceOptions,
    },
    /// Print the number of solutions of each puzzle
    Count {
        #[command(flatten)]
        source: Source,
        /// Stop at K solutions, and print "K+"
        #[arg(long, value_name = "K", value_parser = value_parser!(u64).range(1..))]
        limit: Option<u64>,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        trace: TraceOptions,
    },
    /// Print each puzzle that has no solution with only the givens that clash
    Explain {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: Options,
    },
    /// Make puzzles that have exactly one solution; up to 12x12 no given (or symmetric pair) is redundant
    Generate {
        /// How many
        #[arg(value_name = "K", value_parser = value_parser!(u64).range(1..), allow_negative_numbers = true)]
        count: u64,
        /// Keep the pattern of givens the same after a half turn
        #[arg(long)]
        symmetric: bool,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Args)]
pub struct Source {
    /// Puzzles: one a line, as grids or tables, or in JSON, OpenSudoku XML or URLs; also with pencil marks
    /// [default: standard input]
    file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Options {
    /// The size of the grid, or the rows and columns of a box, such as 3x2 [default: as read, or 9]
    #[arg(long, value_name = "N", value_parser = parse_size)]
    size: Option<Size>,

    /// How to print a grid
    #[arg(long, value_enum, default_value_t = Format::Board)]
    format: Format,

    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy)]
struct Size {
    shape: Shape,
    /// A bare size leaves the boxes to the input.
    names_boxes: bool,
}

fn parse_size(text: &str) -> Result<Size, ShapeError> {
    let shape: Shape = text.parse()?;
    let (rows, columns) = shape.boxes();
    Ok(Size { shape, names_boxes: text.split(['x', 'X', '×']).map(str::parse).eq([Ok(rows), Ok(columns)]) })
}

impl Options {
    fn create_reader(&self) -> Reader {
        match self.size {
            Some(Size { shape, names_boxes: false }) => Reader::sized_like(shape),
            size => Reader::new(size.map(|size| size.shape)),
        }
    }
}

pub fn run(command: &Command, out: &mut Output) -> Outcome {
    match command {
        Command::Solve { source, options, trace } => solve_puzzles(source, options, trace, out),
        Command::Count { source, limit, options, trace } => {
            stream_puzzles(source, options, out, |batch, puzzles, out| {
                trace_first_puzzle(trace, limit.map_or(Until::end(), Until::solutions), true, batch, puzzles, out)?;
                let limit = limit.map_or(u128::MAX, u128::from);
                sudoku::count_all(batch, puzzles, limit).try_for_each(|count| {
                    let count = count?;
                    Ok(out.write_line(format_args!("{count}{}", if count == limit { "+" } else { "" }))?)
                })
            })
        }
        Command::Explain { source, options } => stream_puzzles(source, options, out, |batch, puzzles, out| {
            sudoku::explain_all(batch, puzzles).zip(puzzles).try_for_each(|(conflict, puzzle)| match conflict? {
                Some(conflict) => print_grid(out, options.format, &conflict, &[]),
                None => print_status(out, options.format, puzzle, "solvable: no givens clash", r#""solvable":true"#),
            })
        }),
        &Command::Generate { count, symmetric, ref options } => generate_puzzles(count, symmetric, options, out),
    }
}

/// Writes the page for the first puzzle of the input, if that is among `puzzles`.
fn trace_first_puzzle(
    options: &TraceOptions,
    until: Until,
    count: bool,
    batch: &Batch,
    puzzles: &[Sudoku],
    out: &Output,
) -> Outcome {
    for (number, puzzle) in (out.answer_count()..2).zip(puzzles).filter(|_| options.is_enabled()) {
        match number {
            0 => {
                options.write(&batch.solver(puzzle), until, |trace| trace::render_html(puzzle.replay(trace), count))?
            }
            _ => warn("the replay shows only the first puzzle"),
        }
    }
    Ok(())
}

fn solve_puzzles(source: &Source, options: &Options, trace: &TraceOptions, out: &mut Output) -> Outcome {
    let mut unsolved = 0;
    stream_puzzles(source, options, out, |batch, puzzles, out| {
        trace_first_puzzle(trace, Until::first(), false, batch, puzzles, out)?;
        sudoku::solve_all(batch, puzzles).zip(puzzles).try_for_each(|(solution, puzzle)| match solution? {
            Some(solution) => print_grid(out, options.format, puzzle, solution.cells()),
            None => {
                unsolved += 1;
                print_status(out, options.format, puzzle, "no solution", r#""solution":null"#)
            }
        })
    })?;
    match (unsolved, out.answer_count()) {
        (0, _) => Ok(()),
        (_, 1) => Err(Failure::NoSolution("the puzzle has no solution".into())),
        (_, all) => Err(Failure::NoSolution(format!("no solution for {unsolved} of {all} puzzles"))),
    }
}

/// Passes on the puzzles as they arrive, a chunk of the input at a time.
fn stream_puzzles(
    source: &Source,
    options: &Options,
    out: &mut Output,
    mut answer: impl FnMut(&Batch, &[Sudoku], &mut Output) -> Outcome,
) -> Outcome {
    let mut input = Input::open(source.file.as_deref())?;
    options.search.run_batch(|batch, statistics| {
        let (mut reader, mut puzzles, mut chunk) = (Some(options.create_reader()), Vec::new(), vec![0; CHUNK_BYTES]);
        let (mut bar, mut bytes) = (Bar::new(), 0);
        while let Some(mut current) = reader.take() {
            let read = input.text.read(&mut chunk).map_err(|error| input.create_error(error))?;
            let parsed = if read == 0 {
                current.finish(&mut puzzles)
            } else {
                // The decoder gives whole characters.
                let text = str::from_utf8(&chunk[..read]).map_err(|error| input.create_error(error))?;
                current.feed(text, &mut puzzles).map(|()| reader = Some(current))
            };
            if !puzzles.is_empty() {
                let answered = answer(batch, &puzzles, out);
                *statistics = *statistics + batch.statistics();
                answered?;
                puzzles.clear();
                out.flush()?;
            }
            parsed.map_err(|error| input.create_error(format_read_error(&error)))?;
            bytes += read;
            let fraction = (input.bytes > 0).then(|| bytes as f64 / input.bytes as f64);
            if fraction.is_some() || !std::io::stdin().is_terminal() {
                show_progress(&mut bar, fraction, out);
            }
        }
        Ok(())
    })
}

/// On a terminal, the answers show the progress themselves.
fn show_progress(bar: &mut Bar, fraction: Option<f64>, out: &Output) {
    if !std::io::stdout().is_terminal() {
        bar.show(fraction, || format!("{} puzzles", out.answer_count()));
    }
}

fn format_read_error(error: &ReadError) -> String {
    format!("{error}{}", if error.needs_shape { ": say which with --size" } else { "" })
}

fn generate_puzzles(count: u64, symmetric: bool, options: &Options, out: &mut Output) -> Outcome {
    let shape = options.size.map_or(Shape::CLASSIC, |size| size.shape);
    let generator = Generator::new(shape).seed(options.search.seed).symmetric(symmetric);
    let batch_size = if shape == Shape::CLASSIC { 2048 } else { 1 };
    options.search.run_batch(|batch, statistics: &mut Statistics| {
        let mut bar = Bar::new();
        for first in (0..count).step_by(batch_size) {
            let puzzles = generator.puzzles(batch, first..count.min(first.saturating_add(batch_size as u64)));
            *statistics = *statistics + batch.statistics();
            puzzles?.iter().try_for_each(|puzzle| print_grid(out, options.format, puzzle, &[]))?;
            show_progress(&mut bar, Some(out.answer_count() as f64 / count as f64), out);
        }
        Ok(())
    })
}
