//! The `backtrail` command.

mod cover;
mod failure;
mod flatzinc;
mod gpu;
mod input;
mod interrupt;
mod jobs;
mod options;
mod output;
mod progress;
mod queens;
mod question;
mod sudoku;
mod trace;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use failure::{Failure, Outcome};
use output::Output;

const EXIT_STATUS: &str = "\
Exit status:
  0  answered (a count of 0 too)
  1  a solution was asked for, and there is none
  2  bad arguments, bad input or an I/O error
  3  stopped before the end, by Ctrl-C or --time-limit";

/// Solves N-Queens, Sudoku, exact cover and MiniZinc models by backtracking, in SIMD lanes on all cores.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Queens(queens::Arguments),
    /// Solve, count, explain and generate Sudokus, from 4x4 to 25x25
    #[command(subcommand)]
    Sudoku(sudoku::Command),
    Cover(cover::Arguments),
    Flatzinc(flatzinc::Arguments),
    Run(jobs::RunArguments),
    Merge(jobs::MergeArguments),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  backtrail completions bash > ~/.local/share/bash-completion/completions/backtrail"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let (command, mut out) = (parse_arguments().command, Output::default());
    let outcome = run(command, &mut out);
    // What was answered before a failure is still written.
    let flushed = out.finish();
    flushed.map_err(Failure::from).and(outcome).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// clap quotes a rejected argument as it is. So after a failure, it gets the arguments with control characters escaped.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let escaped = std::env::args_os().map(|argument| failure::escape_controls(argument.display()));
        Cli::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}

fn run(command: Command, out: &mut Output) -> Outcome {
    match command {
        Command::Queens(arguments) => queens::run(&arguments, out),
        Command::Sudoku(command) => sudoku::run(&command, out),
        Command::Cover(arguments) => cover::run(&arguments, out),
        Command::Flatzinc(arguments) => flatzinc::run(&arguments, out),
        Command::Run(arguments) => jobs::run(&arguments, out),
        Command::Merge(arguments) => jobs::merge(&arguments, out),
        Command::Completions { shell } => {
            Ok(out.write_block(|bytes| clap_complete::generate(shell, &mut Cli::command(), "backtrail", bytes))?)
        }
    }
}
