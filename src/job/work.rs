use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{JobError, JobFile};
use crate::problem::Problem;
use crate::search::progress::Snapshot;
use crate::search::queries::count::CheckpointWriter;
use crate::search::{Reason, Solver, Stopped};

impl<P: Problem> Solver<P> {
    /// Counts what is left of a job, saving as it goes and when it is stopped, and returns the job's total.
    ///
    /// The solver's problem must be the job's. That is checked if the job has a fingerprint.
    pub fn work_on(&self, file: &mut JobFile) -> Result<u128, JobError> {
        let control = self.create_control();
        file.job.verify_problem(self.problem(), &control)?;
        if let Some(total) = file.job.total() {
            return Ok(total);
        }
        let (open, done, job_before) = (file.job.open.clone(), file.job.done, file.job.clone());
        let mut writer = JobCheckpointWriter {
            file,
            done,
            last_save: Instant::now(),
            save_duration: Duration::ZERO,
            save_result: Ok(()),
        };
        let counted = self.count_cubes_with_observer(open, u128::MAX, &control, Some(&mut writer));
        if let Err(Stopped { reason: Reason::Mismatch(_), .. }) = counted {
            // The mismatch may have shown only after the last checkpoint, whose count is then wrong.
            writer.file.job = job_before;
            writer.save_result = writer.file.save();
        }
        let total = match counted.map(|count| count.checked_add(done)) {
            Ok(Some(total)) => Ok(writer.file.job.compute_answer(total)),
            Ok(None) => Err(Stopped::new(Reason::Overflow, control.statistics(), u128::MAX)),
            Err(stopped) => {
                Err(Stopped { count: writer.file.job.compute_answer(stopped.count.saturating_add(done)), ..stopped })
            }
        };
        writer.save_result.map_err(|source| JobError::Unsaved { total: total.as_ref().ok().copied(), source })?;
        Ok(total?)
    }
}

struct JobCheckpointWriter<'f> {
    file: &'f mut JobFile,
    /// The count before this run.
    done: u128,
    /// When the last save ended, how long it took, and its result.
    last_save: Instant,
    save_duration: Duration,
    save_result: std::io::Result<()>,
}

impl CheckpointWriter for JobCheckpointWriter<'_> {
    fn fraction_before(&self) -> f64 {
        f64::from(self.file.job.progress.min(1_000_000)) / 1e6
    }

    fn is_due(&mut self) -> bool {
        // On a slow disk, saves are spaced so that they take a small share of the time.
        let interval = self.file.interval.max((self.save_duration * 100).min(self.file.interval * 10));
        self.file.save_requested.swap(false, Relaxed) || self.last_save.elapsed() >= interval
    }

    fn write_checkpoint(&mut self, snapshot: Snapshot, fraction: Option<f64>, is_final: bool) {
        let (start_time, job) = (Instant::now(), &mut self.file.job);
        let Some(done) = self.done.checked_add(snapshot.count) else { return };
        let fraction = if snapshot.open.is_empty() { Some(1.0) } else { fraction };
        (job.done, job.open) = (done, snapshot.open);
        job.progress = fraction.map_or(job.progress, |fraction| (fraction * 1e6) as u32);
        self.save_result = self.file.save();
        if let (Err(error), false) = (&self.save_result, is_final) {
            (self.file.on_failure)(error);
        }
        (self.last_save, self.save_duration) = (Instant::now(), start_time.elapsed());
    }
}
