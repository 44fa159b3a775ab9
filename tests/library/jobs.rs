use std::assert_matches;
use std::fs;
use std::sync::{Arc, Mutex};

use backtrail::job::{Job, JobError, JobFile};
use backtrail::model::Model;
use backtrail::puzzles::Queens;
use backtrail::{Cancel, Problem, Simd, Solver};

use crate::one_line::OneLine;
use crate::questions::build_sparse_board;
use crate::stored_models::{build_queens, build_tour_and_schedule};
use crate::support::{accept_after_reading_all, create_problem, is_queen_consistent};

/// Stops a job again and again, each time with other threads and instructions, and splits it too.
fn assert_resumes<P: Problem>(problem: &P, nodes: u64) {
    let (directory, expected) = (tempfile::tempdir().unwrap(), Solver::new(problem).count().unwrap());
    let (path, whole) = (directory.path().join("job.json"), || Job::new(&Solver::new(problem), "test"));
    for stops in 0.. {
        let levels = Simd::available();
        let solver = Solver::new(problem).threads(1 + stops % 3).simd(levels[stops % levels.len()]).node_limit(nodes);
        match solver.work_on(&mut JobFile::open_or_create(&path, whole()).unwrap()) {
            Err(JobError::Stopped(stopped)) => assert!(stopped.count <= expected && stops < 2000),
            total => {
                assert!(total.unwrap() == expected && stops > 2, "{stops}");
                break;
            }
        }
    }
    assert_eq!(Job::read(&path).unwrap().total(), Some(expected));

    let solver = Solver::new(problem);
    let finish = |(index, part): (usize, Job)| {
        let mut file = JobFile::create(directory.path().join(index.to_string()), part).unwrap();
        solver.work_on(&mut file).unwrap();
        (index.to_string(), file.job().clone())
    };
    assert_eq!(Job::merge(whole().split(&solver, 5).unwrap().into_iter().enumerate().map(finish)), Ok(expected));
}

#[test]
fn a_job_resumes_in_every_space() {
    assert_resumes(&create_problem(11, 11, is_queen_consistent), 20_000);
    assert_resumes(&OneLine(create_problem(10, 10, is_queen_consistent), false), 1000);
    assert_resumes(&OneLine(create_problem(12, 12, is_queen_consistent), true), 30_000);
    assert_resumes(&Queens::new(14), 40_000);
    assert_resumes(&build_sparse_board(), 300);
    assert_resumes(&crate::model::build_queens(10).0, 1000);
}

#[test]
fn a_tiny_problem_splits_into_empty_parts() {
    for size in [1, 3, 4] {
        let solver = Solver::new(Queens::new(size));
        let parts = Job::new(&solver, "").split(&solver, 9).unwrap();
        assert!(parts.len() == 9 && parts.iter().filter(|part| part.total().is_none()).count() <= 2);
    }
}

#[test]
fn a_file_for_another_problem_is_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let (path, solver) = (directory.path().join("job.json"), Solver::new(create_problem(8, 8, is_queen_consistent)));
    let mut file = JobFile::create(&path, Job::new(&solver, "eight")).unwrap();
    assert_matches!(JobFile::open(&path), Err(JobError::InUse));
    let rooks = Solver::new(create_problem(8, 8, |placed, _, column| placed.iter().all(|(_, &c)| c != column)));
    assert_matches!(rooks.work_on(&mut file), Err(JobError::OtherProblem));
    drop(file);
    let before = fs::read(&path).unwrap();
    for other in [Job::new(&solver, "nine"), Job::new(&rooks, "eight"), Job::new(&solver.assuming([(0, 0)]), "eight")] {
        assert_matches!(JobFile::open_or_create(&path, other), Err(JobError::OtherProblem));
    }
    assert!(JobFile::create(&path, Job::new(&solver, "eight")).is_err());
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&directory).unwrap().count()), (before, 1));
}

/// Resumes a copy of the stored job `fixture` as a job of `problem`.
fn finish_fixture(fixture: &str, name: &str, problem: impl Problem) -> Result<u128, JobError> {
    let directory = tempfile::tempdir().unwrap();
    let (path, solver) = (directory.path().join("job.json"), Solver::new(problem));
    fs::copy(format!("{}/tests/fixtures/{fixture}.json", env!("CARGO_MANIFEST_DIR")), &path).unwrap();
    assert_eq!(Job::read(&path).unwrap().total(), None);
    solver.work_on(&mut JobFile::open_or_create(&path, Job::new(&solver, name))?)
}

/// Every later release must finish these jobs, which library users stored half done.
#[test]
fn stored_jobs_with_fingerprints_finish() {
    for version in ["version-1", "version-2"] {
        let finish_model = |name, model| finish_fixture(&format!("{version}/{name}"), name, model);
        assert_eq!(
            finish_fixture(&format!("{version}/fingerprint"), "eleven", create_problem(11, 11, is_queen_consistent))
                .unwrap(),
            2680
        );
        assert_eq!(finish_model("model-queens", build_queens()).unwrap(), 2680);
        assert_eq!(finish_model("model-globals", build_tour_and_schedule()).unwrap(), 5946);

        let rooks = create_problem(11, 11, |placed, _, column| placed.iter().all(|(_, &c)| c != column));
        assert_matches!(
            finish_fixture(&format!("{version}/fingerprint"), "eleven", rooks),
            Err(JobError::OtherProblem)
        );
        assert_matches!(finish_model("model-queens", crate::model::build_queens(12).0), Err(JobError::OtherProblem));
    }
}

/// Asserts that a finished job of `first` gives its total for `first`, and is refused for `second`.
#[track_caller]
fn assert_distinguishes<P: Problem>(first: P, second: P) {
    let (directory, [first, second]) = (tempfile::tempdir().unwrap(), [first, second].map(Solver::new));
    let path = directory.path().join("job.json");
    let count_as_job =
        |solver: &Solver<P>| solver.work_on(&mut JobFile::open_or_create(&path, Job::new(solver, "sum"))?);
    (0..2).for_each(|_| assert_eq!(count_as_job(&first).unwrap(), first.count().unwrap()));
    assert_matches!(count_as_job(&second), Err(JobError::OtherProblem));
    assert_matches!(second.work_on(&mut JobFile::open(&path).unwrap()), Err(JobError::OtherProblem));
}

#[test]
fn a_changed_constant_makes_another_problem() {
    let build_sum = |total: i64, is_rule: bool| {
        let mut model = Model::new();
        let [x, y] = model.ints(0..=1000);
        if is_rule {
            model.rule([x, y], move |v| v[0] + v[1] == total)
        } else {
            model.post((x + y).eq(total))
        }
        model
    };
    assert_distinguishes(build_sum(500, false), build_sum(700, false));
    assert_distinguishes(build_sum(500, true), build_sum(700, true));
    let build_check =
        |total| create_problem(2, 1001, move |placed, variable, value| variable == 0 || placed[0] + value == total);
    assert_distinguishes(build_check(500), build_check(700));
    let build_chain =
        |excluded| create_problem(3000, 2, move |_, variable, value| value == usize::from(variable == excluded));
    assert_distinguishes(build_chain(2998), build_chain(2999));
}

#[test]
fn a_models_fingerprint_ignores_strength_and_search() {
    use backtrail::model::{Pick, Strength, Try};
    let create_job = |strength, pick| {
        let mut model = Model::new();
        let variables = model.int_vec(100, 0..100);
        model.named(format!("{pick:?}"), |model| model.all_different_with(&variables, strength));
        model.branch(variables, pick, Try::Min);
        Job::new(&Solver::new(model), "")
    };
    assert_eq!(create_job(Strength::Value, Pick::FirstFail), create_job(Strength::Domain, Pick::InputOrder));
}

#[test]
fn a_fingerprint_that_was_interrupted_is_completed_by_the_first_run() {
    let (directory, cancel, queens) =
        (tempfile::tempdir().unwrap(), Cancel::new(), create_problem(8, 8, is_queen_consistent));
    cancel.cancel();
    let mut file =
        JobFile::create(directory.path().join("job"), Job::new(&Solver::new(&queens).cancel_on(&cancel), "")).unwrap();
    assert_matches!(Solver::new(&queens).cancel_on(&cancel).work_on(&mut file), Err(JobError::Stopped(_)));
    assert_eq!(Solver::new(&queens).work_on(&mut file).unwrap(), 92);
    assert_matches!(Solver::new(create_problem(8, 8, |_, _, _| true)).work_on(&mut file), Err(JobError::OtherProblem));
}

#[test]
fn progress_rises_and_follows_the_count() {
    let (reports, cancel) = (Arc::new(Mutex::new(Vec::new())), Cancel::new());
    let (kept, stop) = (reports.clone(), cancel.clone());
    // In a full tree every leaf costs the same, so the true fraction is known.
    let solver =
        Solver::new(create_problem(12, 10, accept_after_reading_all)).cancel_on(&cancel).on_progress(move |progress| {
            let mut reports = kept.lock().unwrap();
            reports.push(progress);
            (reports.len() == 3).then(|| stop.cancel());
        });
    assert!(solver.count().is_err());
    let reports = reports.lock().unwrap();
    assert!(reports.is_sorted_by(|a, b| a.fraction < b.fraction && a.count < b.count));
    assert!(
        reports.iter().all(|report| (0.5..2.0).contains(&(report.fraction * 1e12 / report.count as f64))),
        "{reports:?}"
    );
}

#[test]
fn a_dropped_job_file_is_unlocked_while_child_processes_start() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("job.json");
    drop(JobFile::create(&path, Job::new(&Solver::new(Queens::new(8)), "")).unwrap());
    std::thread::scope(|scope| {
        let start = || std::process::Command::new(std::env::current_exe().unwrap()).arg("--help").output().unwrap();
        let children = scope.spawn(move || (0..30).for_each(|_| drop(start())));
        while !children.is_finished() {
            JobFile::open(&path).unwrap();
        }
    });
}
