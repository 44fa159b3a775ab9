//! Buffered standard output.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use backtrail::render::{self, Grid};
use clap::ValueEnum;

use crate::failure::{Failure, Outcome};

/// Output is written in chunks of about this size, which is what a pipe holds.
const BUFFER_BYTES: usize = 1 << 16;

/// An answer is written within this time, however long the next one takes.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// An SVG sheet is held in memory until it is complete, so it takes only this many cells.
const MAX_SHEET_CELLS: usize = 4_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A drawing in text
    Board,
    /// One line for each answer
    Line,
    /// One object a line
    Json,
    /// A picture; several answers make one sheet
    Svg,
}

/// Collects answers, and writes only whole ones: when there are many, or when they have been buffered for
/// `FLUSH_INTERVAL`.
#[derive(Default)]
pub struct Output {
    buffer: Arc<Mutex<OutputBuffer>>,
    answer_count: u64,
    sheet: Vec<Grid>,
    sheet_cells: usize,
}

#[derive(Default)]
struct OutputBuffer {
    bytes: Vec<u8>,
    /// A failure of a write in the background.
    error: Option<io::Error>,
}

impl OutputBuffer {
    fn lock_shared(shared: &Mutex<Self>) -> MutexGuard<'_, Self> {
        shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        let written =
            self.error.take().map_or_else(|| stdout.write_all(&self.bytes).and_then(|()| stdout.flush()), Err);
        self.bytes.clear();
        written
    }
}

impl Output {
    /// Appends an answer of one line, which `write` gives without its line break.
    #[inline]
    pub fn write_line_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        self.write_answer(|bytes| {
            write(bytes);
            bytes.push(b'\n');
        })
    }

    pub fn write_line(&mut self, answer: impl Display) -> io::Result<()> {
        self.write_line_with(|bytes| _ = write!(bytes, "{answer}"))
    }

    /// Appends an answer of whole lines, with a blank line between it and the one before.
    pub fn write_block(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let gap = (self.answer_count > 0).then_some(b'\n');
        self.write_answer(|bytes| {
            bytes.extend(gap);
            write(bytes);
        })
    }

    #[inline]
    fn write_answer(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        if self.answer_count == 0 {
            self.spawn_flush_thread()?;
        }
        self.answer_count += 1;
        self.write_partial(write)
    }

    /// Appends the start of an answer that is too long to hold.
    #[inline]
    pub fn write_partial(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        let mut buffer = OutputBuffer::lock_shared(&self.buffer);
        write(&mut buffer.bytes);
        if buffer.bytes.len() >= BUFFER_BYTES || buffer.error.is_some() { buffer.flush() } else { Ok(()) }
    }

    fn spawn_flush_thread(&self) -> io::Result<()> {
        let shared = self.buffer.clone();
        let flush = move || loop {
            thread::sleep(FLUSH_INTERVAL);
            let mut buffer = OutputBuffer::lock_shared(&shared);
            buffer.error = buffer.flush().err();
        };
        thread::Builder::new().spawn(flush).map(drop)
    }

    pub fn answer_count(&self) -> u64 {
        self.answer_count
    }

    /// Adds an answer of `cells` cells to the SVG sheet.
    pub fn add_svg_grid(&mut self, cells: usize, grid: impl FnOnce() -> Grid) -> Outcome {
        self.sheet_cells += cells;
        if self.sheet_cells > MAX_SHEET_CELLS {
            let answer_count = std::mem::take(&mut self.sheet).len();
            let limit = format!("an SVG sheet holds {MAX_SHEET_CELLS} cells, which is {answer_count} of these answers");
            return Err(Failure::InvalidInput(format!("{limit}: ask for fewer, or use another --format")));
        }
        self.sheet.push(grid());
        self.answer_count += 1;
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        OutputBuffer::lock_shared(&self.buffer).flush()
    }

    /// Writes all that is left.
    pub fn finish(mut self) -> io::Result<()> {
        if !self.sheet.is_empty() {
            OutputBuffer::lock_shared(&self.buffer).bytes = render::sheet(&self.sheet).into_bytes();
        }
        self.flush()
    }
}
