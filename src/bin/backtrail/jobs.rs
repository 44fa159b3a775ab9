//! Job files: `--job`, `--split`, `backtrail run` and `backtrail merge`.

use std::fs;
use std::num::NonZero;
use std::ops::Not;
use std::path::{Path, PathBuf};

use backtrail::cover::Dlx;
use backtrail::job::{Job, JobError, JobFile};
use backtrail::puzzles::Queens;
use backtrail::{Problem, Solver};
use clap::{Args, value_parser};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome, escape_controls, warn};
use crate::interrupt;
use crate::options::SearchOptions;
use crate::output::Output;

/// The problem in a job file. Its JSON is a part of the file format.
#[derive(Serialize, Deserialize)]
#[serde(tag = "puzzle", rename_all = "lowercase", deny_unknown_fields)]
pub enum Puzzle {
    Queens {
        size: usize,
        #[serde(default, skip_serializing_if = "Not::not")]
        unique: bool,
    },
    /// The rows of a drawing.
    Board {
        rows: Vec<String>,
        #[serde(default, skip_serializing_if = "Not::not")]
        unique: bool,
    },
    /// The lines of a DLX text.
    Cover { lines: Vec<String> },
}

impl Puzzle {
    pub fn from_queens(queens: &Queens, unique: bool) -> Self {
        if !queens.has_givens() {
            return Self::Queens { size: queens.size(), unique };
        }
        Self::Board { rows: queens.draw(&[]).to_string().lines().map(|row| row.replace(' ', "")).collect(), unique }
    }

    /// Comments and spacing are left out, so that they may change while a job runs.
    pub fn from_cover(text: &str) -> Self {
        let lines = text.split(['\n', '\r']).map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
        Self::Cover { lines: lines.filter(|line| !line.is_empty() && !line.starts_with('|')).collect() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Long counts")]
pub struct JobOptions {
    /// With --count: save progress in FILE, and resume from it if it exists
    #[arg(long, value_name = "FILE", requires = "count", conflicts_with_all = ["split", "all"])]
    job: Option<PathBuf>,

    /// With --count: write M jobs of about equal size for `backtrail run`, and stop
    #[arg(long, value_name = "M", requires_all = ["count", "into"], conflicts_with = "all")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    split: Option<u32>,

    /// The directory for the jobs of --split
    #[arg(long, value_name = "DIR", requires = "split", conflicts_with = "job")]
    into: Option<PathBuf>,
}

impl JobOptions {
    pub fn is_job(&self) -> bool {
        self.job.is_some()
    }

    pub fn writes_files(&self) -> bool {
        self.job.is_some() || self.split.is_some()
    }

    /// Counts, in the way that the options say.
    pub fn count<P: Problem>(&self, solver: &Solver<P>, puzzle: impl FnOnce() -> Puzzle, out: &mut Output) -> Outcome {
        self.count_prepared(solver, puzzle, Ok, out)
    }

    /// Counts the solutions of an empty board up to rotation and reflection.
    pub fn count_by_burnside(&self, solver: &Solver<&Queens>, out: &mut Output) -> Outcome {
        const GROUP_ORDER: NonZero<u64> = NonZero::new(8).unwrap();
        let prepare = |job: Job| Ok(job.by_burnside(solver.count_fixed_points()?, GROUP_ORDER));
        self.count_prepared(solver, || Puzzle::from_queens(solver.problem(), true), prepare, out)
    }

    /// `prepare` completes a job before it is first written.
    fn count_prepared<P: Problem>(
        &self,
        solver: &Solver<P>,
        puzzle: impl FnOnce() -> Puzzle,
        prepare: impl FnOnce(Job) -> Outcome<Job>,
        out: &mut Output,
    ) -> Outcome {
        let create_job = || Job::holding(solver, serde_json::to_value(puzzle()).unwrap_or_default());
        if let Some(path) = &self.job {
            let file = match path.try_exists() {
                Ok(true) => JobFile::open_same(path, &create_job()),
                _ => JobFile::open_or_create(path, prepare(create_job())?),
            };
            run_job(solver, file.map_err(|error| convert_job_error(path, error))?, path, out)
        } else if let (Some(parts), Some(directory)) = (self.split, &self.into) {
            split_job(solver, &prepare(create_job())?, parts, directory)
        } else {
            Ok(out.write_line(solver.count()?)?)
        }
    }
}

fn convert_job_error(path: &Path, error: JobError) -> Failure {
    match error {
        JobError::Stopped(stopped) => stopped.into(),
        JobError::OnlyAPart => Failure::for_file(path.display(), format_args!("{error}: use `backtrail run`")),
        error => Failure::for_file(path.display(), error),
    }
}

fn run_job<P: Problem>(solver: &Solver<P>, file: JobFile, path: &Path, out: &mut Output) -> Outcome {
    let name = path.display().to_string();
    let report =
        move |error: &std::io::Error| warn(format_args!("{name}: cannot save the job, and will try again: {error}"));
    let mut file = file.save_when(interrupt::enter_job()?).on_failed_save(report);
    let outcome = solver.work_on(&mut file);
    if let Ok(total) | Err(JobError::Unsaved { total: Some(total), .. }) = outcome {
        out.write_line(total)?;
    }
    outcome.map(drop).map_err(|error| convert_job_error(path, error))
}

fn split_job<P: Problem>(solver: &Solver<P>, whole: &Job, parts: u32, directory: &Path) -> Outcome {
    let paths: Vec<PathBuf> = (0..parts).map(|index| directory.join(format!("{index}.json"))).collect();
    if let Some(existing_path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::for_file(existing_path.display(), "the file exists already, so nothing was written"));
    }
    let jobs = whole.split(solver, parts)?;
    fs::create_dir_all(directory).map_err(|error| Failure::for_file(directory.display(), error))?;
    interrupt::enter_job()?;
    paths.iter().zip(jobs).try_for_each(|(path, job)| {
        JobFile::create(path, job).map(drop).map_err(|error| convert_job_error(path, error))
    })
}

/// Work on a job file until it is done, and print its count
#[derive(Args)]
#[command(after_help = "Ctrl-C, SIGTERM and SIGHUP save and stop, with exit status 3. SIGUSR1 saves and goes on.")]
pub struct RunArguments {
    /// A file from --job or --split
    file: PathBuf,

    /// Count on a GPU; it needs a build with the feature `gpu`
    #[arg(long)]
    gpu: bool,

    #[command(flatten)]
    search: SearchOptions,
}

pub fn run(RunArguments { file: path, gpu, search }: &RunArguments, out: &mut Output) -> Outcome {
    let search = search.with_gpu(*gpu);
    let file = JobFile::open(path).map_err(|error| convert_job_error(path, error))?;
    let refuse = |cause: &dyn std::fmt::Display| Failure::for_file(path.display(), cause);
    let foreign = |_| refuse(&"the job's problem is not one of this command's: run the program that made it");
    let (queens, is_filtered) = match Puzzle::deserialize(file.job().problem()).map_err(foreign)? {
        Puzzle::Queens { size, .. } => (Queens::new(size), false),
        Puzzle::Board { rows, unique } => (rows.join("\n").parse().map_err(|error| refuse(&error))?, unique),
        Puzzle::Cover { lines } => {
            let text = lines.join("\n");
            let cover = Dlx::parse_literal(&text).map_err(|error| refuse(&error))?.cover;
            return search.run_solver(&cover, true, |solver| run_job(solver, file, path, out));
        }
    };
    crate::queens::check_countable(&queens)?;
    if is_filtered {
        return search.run_solver(queens.keep_least_images(), true, |solver| run_job(solver, file, path, out));
    }
    search.run_solver(queens, true, |solver| run_job(solver, file, path, out))
}

/// Print the total of a split whose parts are all finished
#[derive(Args)]
pub struct MergeArguments {
    /// Every part of the split, once; a directory stands for its .json files
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
}

/// The job files that `path` stands for, with parts in the order of their indices.
fn list_job_files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json") && !is_hidden(file));
    files.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
    if files.is_empty() { Err(std::io::Error::other("the directory has no .json file")) } else { Ok(files) }
}

pub fn merge(MergeArguments { paths }: &MergeArguments, out: &mut Output) -> Outcome {
    let list_files = |path: &PathBuf| list_job_files(path).map_err(|error| Failure::for_file(path.display(), error));
    let files = paths.iter().map(list_files).collect::<Outcome<Vec<_>>>()?;
    let mut read_outcome = Ok(());
    let jobs = files.iter().flatten().map_while(|path| {
        let job = Job::read(path).map_err(|error| read_outcome = Err(convert_job_error(path, error))).ok()?;
        Some((escape_controls(path.display()), job))
    });
    let total = Job::merge(jobs);
    read_outcome?;
    Ok(out.write_line(total.map_err(Failure::Merge)?)?)
}
