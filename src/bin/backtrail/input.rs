//! Input files.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, Outcome};

/// A file that is read whole may have this many bytes.
const MAX_INPUT_BYTES: u64 = 256 << 20;

/// The maximum size of one read.
pub const CHUNK_BYTES: usize = 1 << 18;

/// A file or standard input, read as text.
pub struct Input {
    name: String,
    pub text: Box<dyn Read>,
    /// The size of the file, or 0 if it has none.
    pub bytes: u64,
}

impl Input {
    /// No path, or `-`, means standard input.
    pub fn open(path: Option<&Path>) -> Outcome<Self> {
        let (name, bytes, source): (_, _, Box<dyn Read>) = match path.filter(|&path| path != Path::new("-")) {
            None => ("standard input".into(), 0, Box::new(io::stdin())),
            Some(path) => {
                let file = File::open(path).map_err(|error| Failure::for_file(path.display(), error))?;
                (path.display().to_string(), file.metadata().map_or(0, |metadata| metadata.len()), Box::new(file))
            }
        };
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
        let text = decoding
            .build_with_buffer(source, vec![0; CHUNK_BYTES])
            .map_err(|error| Failure::for_file(&name, error))?;
        Ok(Self { name, text: Box::new(text), bytes })
    }

    pub fn read_all(&mut self) -> Outcome<String> {
        let mut text = String::new();
        if self.bytes <= MAX_INPUT_BYTES {
            text.reserve(self.bytes as usize);
            self.text
                .by_ref()
                .take(MAX_INPUT_BYTES + 1)
                .read_to_string(&mut text)
                .map_err(|error| self.create_error(error))?;
        }
        if self.bytes.max(text.len() as u64) > MAX_INPUT_BYTES {
            return Err(self.create_error(format_args!("the input may have at most {} MB", MAX_INPUT_BYTES >> 20)));
        }
        Ok(text)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn create_error(&self, cause: impl Display) -> Failure {
        Failure::for_file(&self.name, cause)
    }
}
