//! Counts that survive a crash, and that split over many machines.
//!
//! ```
//! use backtrail::job::{Job, JobFile};
//! use backtrail::{Solver, puzzles::Queens};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("count.json");
//! let solver = Solver::new(Queens::new(10));
//! let mut file = JobFile::open_or_create(&path, Job::new(&solver, "10 queens"))?;
//! assert_eq!(solver.work_on(&mut file)?, 724);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod format;
mod identity;
mod merge;
mod split;
mod work;

use std::io;
use std::num::NonZero;

use serde_json::{Value, json};

pub use file::JobFile;
pub use merge::MergeError;

use identity::{StoredFingerprint, compute_fingerprint};

use crate::problem::{Problem, WeightedCube};
use crate::search::{Solver, Stopped};

/// A count in progress: its total is `done` plus, for each open cube, the weight times the solutions in the cube.
/// A count by [Burnside's lemma](Self::by_burnside) divides that sum.
///
/// That is independent of the search algorithm, so a job resumes with any threads, CPU or later release.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    problem: Value,
    part: Option<Part>,
    done: u128,
    /// What the sum of all parts is divided by.
    divisor: NonZero<u64>,
    /// The share of the work that is done, in millionths. It is only for display.
    progress: u32,
    open: Vec<WeightedCube>,
}

/// Which part of which split a job is.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Part {
    /// A hash of all the parts as they were made.
    split: String,
    index: u32,
    of: u32,
}

/// Why a job could not be read, run or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The file could not be read or created.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is something else.
    #[error("this is not a backtrail job file")]
    NotAJob,
    /// The file is truncated or has been edited.
    #[error("the job file is damaged: {0}")]
    Damaged(String),
    /// A later release wrote the file.
    #[error("the job file has format version {0}, which needs a newer backtrail")]
    Newer(u64),
    /// The file is for another problem.
    #[error("the job file is for another problem")]
    OtherProblem,
    /// The file is one part of a split, where the whole count was asked for.
    #[error("the job file is only one part of a split")]
    OnlyAPart,
    /// Another process is working on the file.
    #[error("another process is working on this job")]
    InUse,
    /// The last save failed. The file holds the save before it.
    #[error("cannot save the job, so the file keeps its last good state: {source}")]
    Unsaved {
        /// The total, if the count was finished.
        total: Option<u128>,
        /// What went wrong.
        source: io::Error,
    },
    /// A limit stopped the count, and the file holds what it had reached.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Job {
    /// The whole count of `solver`, for a problem that is known by `name` and by a fingerprint.
    ///
    /// The [fingerprint](Problem::write_fingerprint) of a `Model` hashes its constraints. By default it samples the
    /// check, so it can miss a rule that seldom applies: put the problem's parameters in the name. If the solver's time
    /// limit or cancel flag ends the sampling, the job's first run completes it.
    pub fn new<P: Problem>(solver: &Solver<P>, name: &str) -> Self {
        let fingerprint =
            StoredFingerprint::new(&compute_fingerprint(solver.problem(), None, &solver.create_control()));
        Self::holding(solver, json!({ "name": name, "fingerprint": fingerprint }))
    }

    /// The whole count of `solver`, with a description from which the caller can build the problem again.
    pub fn holding<P: Problem>(solver: &Solver<P>, mut problem: Value) -> Self {
        if let Some(fields) = problem.as_object_mut().filter(|_| !solver.cube().is_whole()) {
            fields.insert("within".into(), format::format_cube(solver.cube()).into());
        }
        Self {
            problem,
            part: None,
            done: 0,
            divisor: NonZero::<u64>::MIN,
            progress: 0,
            open: solver.list_symmetry_classes(),
        }
    }

    /// Makes a new job count the classes of solutions under a symmetry group of `group_order` elements.
    ///
    /// `fixed_point_count` is the sum, over the symmetries other than the identity, of the solutions that each leaves
    /// unchanged. A part of a split gives its share of the undivided sum, and [`merge`](Self::merge) divides.
    #[must_use]
    pub fn by_burnside(self, fixed_point_count: u128, group_order: NonZero<u64>) -> Self {
        Self { done: fixed_point_count, divisor: group_order, ..self }
    }

    /// The job's description of its problem.
    pub fn problem(&self) -> &Value {
        &self.problem
    }

    /// The total, if no work is left.
    pub fn total(&self) -> Option<u128> {
        self.open.is_empty().then_some(self.compute_answer(self.done))
    }

    /// Whether the open work names the patterns of a [`Join`](crate::spaces::Join).
    fn has_patterns(&self) -> bool {
        self.open.iter().any(|class| class.cube.has_pattern_variables())
    }

    /// The job's answer for the undivided `sum`.
    fn compute_answer(&self, sum: u128) -> u128 {
        if self.part.is_some() { sum } else { sum / u128::from(self.divisor.get()) }
    }
}
