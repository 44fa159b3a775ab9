use std::collections::BTreeMap;
use std::fmt;

use super::Job;

/// Why some jobs are not all the finished parts of one split. Jobs are identified by the names that they were given.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct MergeError {
    /// The indices of parts that are not there.
    pub missing: Vec<u32>,
    /// Jobs that are the same part as one before them.
    pub repeated: Vec<String>,
    /// Jobs that do not belong with most of the others.
    pub foreign: Vec<String>,
    /// Jobs that have work left.
    pub unfinished: Vec<String>,
    /// The total exceeds `u128::MAX`.
    pub overflow: bool,
}

impl fmt::Display for MergeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LISTED_NAMES: usize = 20;
        f.write_str(if self.overflow {
            "the total does not fit in 128 bits"
        } else {
            "these are not the finished parts of one split"
        })?;
        let missing: Vec<String> = self.missing.iter().map(|index| format!("part {index}")).collect();
        let kinds = [
            ("missing", &missing),
            ("repeated", &self.repeated),
            ("foreign", &self.foreign),
            ("unfinished", &self.unfinished),
        ];
        for (kind, names) in kinds.into_iter().filter(|(_, names)| !names.is_empty()) {
            write!(f, "\n  {kind}: {}", names[..names.len().min(MAX_LISTED_NAMES)].join(", "))?;
            if names.len() > MAX_LISTED_NAMES {
                write!(f, " and {} more", names.len() - MAX_LISTED_NAMES)?;
            }
        }
        Ok(())
    }
}

impl Job {
    /// The total of a split, if `jobs` are all its parts, each once and finished. A job that was never split is its
    /// own only part. Each job comes with a name for the error.
    pub fn merge(jobs: impl IntoIterator<Item = (String, Self)>) -> Result<u128, MergeError> {
        let describe = |(name, job): (String, Self)| {
            let whole = || (super::format::hash_text(job.problem.to_string()), 1, 0);
            let (split, parts, index) =
                job.part.as_ref().map_or_else(whole, |part| (part.split.clone(), part.of, part.index));
            (name, (split, parts, job.divisor), index, job.open.is_empty().then_some(job.done))
        };
        let jobs: Vec<_> = jobs.into_iter().map(describe).collect();
        let mut job_counts = BTreeMap::new();
        jobs.iter().for_each(|job| *job_counts.entry(&job.1).or_insert(0) += 1);
        let majority_split = jobs.iter().rev().map(|job| &job.1).max_by_key(|split| job_counts[split]);

        let (mut error, mut totals) = (MergeError::default(), BTreeMap::new());
        for (name, split, index, total) in &jobs {
            if Some(split) != majority_split || *index >= split.1 {
                error.foreign.push(name.clone());
            } else if totals.insert(*index, total.unwrap_or(0)).is_some() {
                error.repeated.push(name.clone());
            } else if total.is_none() {
                error.unfinished.push(name.clone());
            }
        }
        error.missing = (0..majority_split.map_or(1, |split| split.1))
            .filter(|index| !totals.contains_key(index))
            .take(1 << 20)
            .collect();
        let total = totals.into_values().try_fold(0_u128, u128::checked_add);
        error.overflow = total.is_none();
        let divisor = majority_split.map_or(1, |split| split.2.get());
        total.filter(|_| error == MergeError::default()).map(|total| total / u128::from(divisor)).ok_or(error)
    }
}
