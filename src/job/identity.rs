//! Whether a stored job is a count of a given problem.

use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Job, JobError};
use crate::problem::{Assignment, Cube, Fingerprint, InterruptibleCheck, Problem, Space};
use crate::random::Random;
use crate::search::limits::control::Control;

const KEY: &str = "fingerprint";

/// A job's fingerprint, as hexadecimal hashes.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum StoredFingerprint {
    /// The parts of a [`Fingerprint`]. `sampled` is empty only until the job's first run.
    Version2 { declared: String, sampled: Vec<String> },
    /// See [`compute_version_1`].
    Version1(String),
}

fn format_hash(hash: u64) -> String {
    format!("{hash:016x}")
}

pub(super) fn compute_fingerprint(
    problem: &impl Problem,
    stage_count: Option<usize>,
    control: &Arc<Control>,
) -> Fingerprint {
    // This flags a limit that has been reached already.
    control.is_interrupted();
    Fingerprint::compute(problem, stage_count, control.get_interrupt())
}

impl StoredFingerprint {
    pub fn new(Fingerprint { declared, stages, .. }: &Fingerprint) -> Self {
        Self::Version2 { declared: format_hash(*declared), sampled: stages.iter().copied().map(format_hash).collect() }
    }

    fn read(problem: &Value) -> Option<Self> {
        Self::deserialize(problem.get(KEY)?).ok()
    }

    /// Whether they show that their problems differ.
    fn contradicts(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Version2 { declared, sampled }, Self::Version2 { declared: other_declared, sampled: other }) => {
                declared != other_declared || sampled.iter().zip(other).any(|(a, b)| a != b)
            }
            (Self::Version1(hash), Self::Version1(other)) => hash != other,
            _ => false,
        }
    }
}

impl Job {
    pub(super) fn has_version_2_fingerprint(&self) -> bool {
        matches!(StoredFingerprint::read(&self.problem), Some(StoredFingerprint::Version2 { .. }))
    }

    pub(super) fn has_incomplete_fingerprint(&self) -> bool {
        let stored = StoredFingerprint::read(&self.problem);
        matches!(stored, Some(StoredFingerprint::Version2 { sampled, .. }) if sampled.is_empty())
    }

    /// Whether the descriptions of their problems agree. Fingerprints of two versions can be compared only by
    /// `verify_problem`, which has the problem.
    pub(super) fn may_count_same_problem(&self, other: &Self) -> bool {
        let Some((own_fingerprint, other_fingerprint)) =
            StoredFingerprint::read(&self.problem).zip(StoredFingerprint::read(&other.problem))
        else {
            return self.problem == other.problem;
        };
        let mut relabelled = other.problem.clone();
        relabelled[KEY] = self.problem[KEY].clone();
        relabelled == self.problem && !own_fingerprint.contradicts(&other_fingerprint)
    }

    /// Fails if `problem` is not the job's. A fingerprint that is incomplete or of version 1 is then replaced.
    pub(super) fn verify_problem(&mut self, problem: &impl Problem, control: &Arc<Control>) -> Result<(), JobError> {
        let mut variables = self.open.iter().flat_map(|class| class.cube.iter().map(|(variable, _)| variable));
        let is_unknown = |variable| variable >= problem.variables() && !Cube::PATTERN_VARIABLES.contains(&variable);
        // A count by patterns has no other cubes.
        let accepts_patterns =
            || problem.space().is_join() && self.open.iter().all(|class| class.cube.has_pattern_variables());
        if variables.any(is_unknown) || self.has_patterns() && !accepts_patterns() {
            return Err(JobError::OtherProblem);
        }
        drop(variables);
        let Some(stored) = StoredFingerprint::read(&self.problem) else { return Ok(()) };
        let stage_count = match &stored {
            StoredFingerprint::Version2 { sampled, .. } => Some(sampled.len()).filter(|&count| count > 0),
            StoredFingerprint::Version1(_) => None,
        };
        let fingerprint = compute_fingerprint(problem, stage_count, control);
        let current = StoredFingerprint::new(&fingerprint);
        let is_other_problem = match &stored {
            StoredFingerprint::Version1(_) => {
                fingerprint.has_version_1_strength && stored.contradicts(&compute_version_1(problem, control))
            }
            StoredFingerprint::Version2 { .. } => stored.contradicts(&current),
        };
        if control.is_interrupted() {
            return Err(control.create_stop_error(0).into());
        } else if is_other_problem {
            return Err(JobError::OtherProblem);
        }
        if self.has_incomplete_fingerprint() && self.problem.get("within").is_none() {
            // No work has been done, and nothing shows that the symmetry in the file is this problem's.
            self.open = problem.symmetry().into_iter().collect();
        }
        self.problem[KEY] = serde_json::json!(current);
        Ok(())
    }
}

/// The fingerprint of format version 1: a hash of the sizes of the domains, and of the check's answers along a few
/// seeded paths in index order.
fn compute_version_1(problem: &impl Problem, control: &Arc<Control>) -> StoredFingerprint {
    const PATH_COUNT: u64 = 8;
    const MAX_VARIABLES: usize = 1000;
    const MAX_VALUES: usize = 100;

    let check = InterruptibleCheck { problem, interrupt: control.get_interrupt() };
    let mut hasher = fnv::FnvHasher::default();
    for variable in 0..problem.variables() {
        hasher.write(&(problem.domain(variable).into_iter().take(1 << 12).count() as u64).to_le_bytes());
    }
    for path in 0..PATH_COUNT {
        let (mut assigned, mut random) = (Assignment::new(problem.variables()), Random::new(0, path));
        for variable in 0..problem.variables().min(MAX_VARIABLES) {
            let mut values: Vec<_> = problem.domain(variable).into_iter().take(MAX_VALUES).collect();
            values.retain(|value| {
                let is_consistent = check.accepts(&assigned, variable, value);
                hasher.write(&[is_consistent.into()]);
                is_consistent
            });
            if values.is_empty() {
                break;
            }
            assigned.push(variable, values.swap_remove(random.next_below(values.len())));
        }
    }
    StoredFingerprint::Version1(format_hash(hasher.finish()))
}
