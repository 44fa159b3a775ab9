//! A job on disk.
//!
//! A save writes a staging file beside the job, syncs it, and renames it over the job. The worker holds a lock on the
//! job's file, and on the staging file before that replaces it, so the path always names a whole, locked file.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use same_file::Handle;

use super::{Job, JobError};

/// A larger file is rejected without being read.
const MAX_FILE_SIZE: u64 = 1 << 30;

/// A job file that no other process may work on while this exists.
pub struct JobFile {
    path: PathBuf,
    locked: LockedFile,
    pub(super) job: Job,
    pub(super) interval: Duration,
    pub(super) save_requested: Arc<AtomicBool>,
    pub(super) on_failure: Box<dyn FnMut(&io::Error)>,
}

impl fmt::Debug for JobFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobFile").field("path", &self.path).field("job", &self.job).finish_non_exhaustive()
    }
}

struct LockedFile(File);

impl Drop for LockedFile {
    /// Closing is not enough: a child process that another thread is starting shares the lock until it runs its
    /// program.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

impl Job {
    /// Reads a job file, even one that is being worked on.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, JobError> {
        read_job(&File::open(path)?)
    }
}

fn read_job(file: &File) -> Result<Job, JobError> {
    let mut bytes = Vec::new();
    if file.metadata()?.len() > MAX_FILE_SIZE || !file.metadata()?.is_file() {
        return Err(JobError::NotAJob);
    }
    file.take(MAX_FILE_SIZE).read_to_end(&mut bytes)?;
    Job::from_json(&String::from_utf8_lossy(&bytes))
}

/// Locks `file`, and makes sure that no save has put another at `path` since it was opened.
fn lock_file(file: File, path: &Path) -> Result<LockedFile, JobError> {
    let file = LockedFile(file);
    match file.0.try_lock() {
        Err(TryLockError::Error(error)) => Err(error.into()),
        Ok(()) if Handle::from_path(path).ok() == Some(Handle::from_file(file.0.try_clone()?)?) => Ok(file),
        _ => Err(JobError::InUse),
    }
}

/// Writes `job` to `path`, and returns the locked file.
fn write_job(job: &Job, path: &Path, replace: bool) -> Result<LockedFile, JobError> {
    let staging_path = path.with_file_name(format!(".{}.tmp", path.file_name().unwrap_or_default().display()));
    let locked =
        lock_file(File::options().write(true).create(true).truncate(false).open(&staging_path)?, &staging_path)?;
    let mut file = &locked.0;
    let mut write_and_rename = || {
        match fs::symlink_metadata(path) {
            Ok(_) if !replace => return Err(io::Error::new(io::ErrorKind::AlreadyExists, "the file exists already")),
            Ok(old) => file.set_permissions(old.permissions())?,
            Err(_) => {}
        }
        file.set_len(0)?;
        file.write_all(job.to_json().as_bytes())?;
        file.sync_all()?;
        fs::rename(&staging_path, path)
    };
    write_and_rename().inspect_err(|_| _ = fs::remove_file(&staging_path))?;
    // This makes the rename durable. Not every system can sync a directory, and the file is whole either way.
    let _ = File::open(path.with_file_name(".")).and_then(|directory| directory.sync_all());
    Ok(locked)
}

impl JobFile {
    /// Opens and locks a job file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, JobError> {
        let path = fs::canonicalize(path)?;
        if !path.is_file() {
            return Err(JobError::NotAJob);
        }
        // A lock on NFS needs a file that is open for writing. A finished job may well be read-only.
        let file = File::options().read(true).write(true).open(&path).or_else(|_| File::open(&path))?;
        let locked = lock_file(file, &path)?;
        Ok(Self::new(read_job(&locked.0)?, path, locked))
    }

    /// Writes `job` to a new file, and locks that. It overwrites nothing.
    pub fn create(path: impl AsRef<Path>, job: Job) -> Result<Self, JobError> {
        let path = std::path::absolute(path)?;
        let locked = write_job(&job, &path, false)?;
        Ok(Self::new(job, path, locked))
    }

    /// Resumes the file if it exists, which must then be a count of the same problem, and otherwise starts `job`.
    ///
    /// A fingerprint of format version 1 is checked later, by [`Solver::work_on`](crate::Solver::work_on).
    pub fn open_or_create(path: impl AsRef<Path>, job: Job) -> Result<Self, JobError> {
        if !path.as_ref().try_exists()? {
            return Self::create(path, job);
        }
        Self::open_same(path, &job)
    }

    /// Opens and locks a job file, which must be a count of the same problem as `job`.
    pub fn open_same(path: impl AsRef<Path>, job: &Job) -> Result<Self, JobError> {
        let file = Self::open(path)?;
        match &file.job.part {
            _ if !file.job.may_count_same_problem(job) => Err(JobError::OtherProblem),
            Some(part) if job.part.as_ref() != Some(part) => Err(JobError::OnlyAPart),
            _ => Ok(file),
        }
    }

    fn new(job: Job, path: PathBuf, locked: LockedFile) -> Self {
        Self {
            path,
            locked,
            job,
            interval: Duration::from_secs(3),
            save_requested: Arc::default(),
            on_failure: Box::new(|_| ()),
        }
    }

    /// Saves this often while it is worked on. The default is 3 seconds.
    #[must_use]
    pub fn save_every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Also saves whenever `flag` is set, and clears it.
    #[must_use]
    pub fn save_when(self, flag: Arc<AtomicBool>) -> Self {
        Self { save_requested: flag, ..self }
    }

    /// Calls `report` when a save in mid-run fails. The count goes on, and so do attempts to save it.
    #[must_use]
    pub fn on_failed_save(self, report: impl FnMut(&io::Error) + 'static) -> Self {
        Self { on_failure: Box::new(report), ..self }
    }

    /// The job as it was last saved, or meant to be.
    pub fn job(&self) -> &Job {
        &self.job
    }

    pub(super) fn save(&mut self) -> io::Result<()> {
        self.locked = write_job(&self.job, &self.path, true).map_err(io::Error::other)?;
        Ok(())
    }
}
