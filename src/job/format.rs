//! A job as JSON. `docs/cluster.md` describes the format.

use std::hash::Hasher;
use std::num::NonZero;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Job, JobError, Part};
use crate::problem::{Cube, WeightedCube};

const FORMAT: &str = "backtrail job";
const LATEST_VERSION: u64 = 2;

/// The names of [`Cube::PATTERN_VARIABLES`].
const PATTERN_NAMES: [&str; 4] = ["r0", "r1", "c0", "c1"];

/// The order of the fields is a part of the format, since the checksum covers their compact JSON.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredJob {
    format: String,
    version: u64,
    problem: Value,
    part: Option<Part>,
    done: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    divisor: Option<NonZero<u64>>,
    progress: u32,
    open: Vec<String>,
    checksum: String,
}

impl StoredJob {
    fn compute_checksum(&mut self) -> String {
        let stored_checksum = std::mem::take(&mut self.checksum);
        self.problem.sort_all_objects();
        let checksum = hash_text(serde_json::to_string(self).unwrap_or_default());
        self.checksum = stored_checksum;
        checksum
    }
}

pub(super) fn hash_text(text: String) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}

fn format_variable(variable: usize) -> String {
    let index = Cube::PATTERN_VARIABLES.iter().position(|&other| other == variable);
    index.map_or_else(|| variable.to_string(), |index| PATTERN_NAMES[index].into())
}

fn parse_variable(text: &str) -> Option<usize> {
    let index = PATTERN_NAMES.iter().position(|&name| name == text);
    index.map(|index| Cube::PATTERN_VARIABLES[index]).or_else(|| text.parse().ok())
}

pub(super) fn format_cube(cube: &Cube) -> String {
    let end = |end: usize| if end == usize::MAX { String::new() } else { end.to_string() };
    Vec::from_iter(
        cube.iter()
            .map(|(variable, range)| format!("{}:{}..{}", format_variable(variable), range.start, end(range.end))),
    )
    .join(" ")
}

fn parse_weighted_cube(text: &str) -> Option<WeightedCube> {
    let (weight, ranges) = text.split_once(" x")?;
    let range = |text: &str| {
        let (variable, (start, end)) =
            text.split_once(':').and_then(|(v, range)| Some((v, range.split_once("..")?)))?;
        Some((
            parse_variable(variable)?,
            start.parse().ok()?..if end.is_empty() { usize::MAX } else { end.parse().ok()? },
        ))
    };
    Some(WeightedCube {
        cube: ranges.split_whitespace().map(range).collect::<Option<_>>()?,
        weight: weight.parse().ok()?,
    })
}

impl Job {
    /// The text of its job file, in the earliest format version that can hold it.
    pub fn to_json(&self) -> String {
        let divisor = Some(self.divisor).filter(|divisor| divisor.get() > 1);
        let mut stored = StoredJob {
            format: FORMAT.into(),
            version: if divisor.is_some() || self.has_version_2_fingerprint() || self.has_patterns() { 2 } else { 1 },
            divisor,
            problem: self.problem.clone(),
            part: self.part.clone(),
            done: self.done.to_string(),
            progress: self.progress,
            open: self.open.iter().map(|class| format!("{} x {}", class.weight, format_cube(&class.cube))).collect(),
            checksum: String::new(),
        };
        stored.checksum = stored.compute_checksum();
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    /// Reads the text of a job file.
    pub fn from_json(text: &str) -> Result<Self, JobError> {
        let damaged = |cause: &dyn ToString| JobError::Damaged(cause.to_string());
        let value: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| match error {
            _ if error.is_eof() && (text.contains(FORMAT) || text.len() < 32) => damaged(&"it is cut short"),
            _ if text.contains(FORMAT) => damaged(&error),
            _ => JobError::NotAJob,
        })?;
        match (value["format"] == FORMAT, value["version"].as_u64()) {
            (false, _) => return Err(JobError::NotAJob),
            (true, Some(version)) if version > LATEST_VERSION => return Err(JobError::Newer(version)),
            _ => {}
        }
        let mut stored: StoredJob = serde_json::from_value(value).map_err(|error| damaged(&error))?;
        if stored.compute_checksum() != stored.checksum {
            return Err(damaged(&"it does not match its checksum, so it has been changed"));
        }
        let StoredJob { problem, part, done, divisor, progress, open, .. } = stored;
        let open = open
            .iter()
            .map(|text| parse_weighted_cube(text).ok_or_else(|| damaged(&format!("{text:?} is not a cube"))));
        let done = done.parse().map_err(|_| damaged(&format!("{done:?} is not a count")))?;
        Ok(Self {
            problem,
            part,
            done,
            divisor: divisor.unwrap_or(NonZero::<u64>::MIN),
            progress,
            open: open.collect::<Result<_, _>>()?,
        })
    }
}
