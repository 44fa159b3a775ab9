//! The errors of a run, and their exit statuses.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use backtrail::Stopped;
use backtrail::job::MergeError;
use clap::builder::styling::AnsiColor;

pub type Outcome<T = ()> = Result<T, Failure>;

/// The exit status of a run that was stopped before the end.
pub const STOPPED: u8 = 3;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    NoSolution(String),
    /// Bad arguments or bad input.
    #[error("{0}")]
    InvalidInput(String),
    /// The only message of several lines. The names in it are escaped already.
    #[error(transparent)]
    Merge(MergeError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Failure {
    /// An error about the file `name`.
    pub fn for_file(name: impl Display, cause: impl Display) -> Self {
        Self::InvalidInput(format!("{name}: {cause}"))
    }

    /// Prints the error, and returns the exit status.
    pub fn report(self) -> ExitCode {
        let status = match &self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::NoSolution(_) => 1,
            Self::InvalidInput(_) | Self::Merge(_) | Self::Output(_) => 2,
            Self::Stopped(_) => STOPPED,
        };
        let red = AnsiColor::Red.on_default().bold();
        match &self {
            Self::Merge(error) => write_line(format_args!("{red}error:{red:#} {error}")),
            _ if status == 2 => write_line(format_args!("{red}error:{red:#} {}", escape_controls(&self))),
            _ => print_message(&self),
        }
        status.into()
    }
}

/// `text` with Rust's escapes for the characters that control a terminal or reorder a line.
pub fn escape_controls(text: impl Display) -> String {
    let mut escaped = String::new();
    for character in text.to_string().chars() {
        if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Writes a line to standard error. A write error is ignored, since it cannot be reported.
fn write_line(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Writes a line to standard error, with control characters escaped.
pub fn print_message(message: impl Display) {
    write_line(escape_controls(message));
}

pub fn warn(message: impl Display) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    write_line(format_args!("{yellow}warning:{yellow:#} {}", escape_controls(message)));
}
