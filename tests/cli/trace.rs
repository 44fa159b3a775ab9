//! `--trace`, as far as it can be tested without a browser.

use std::fs;

use crate::{Run, run, run_on};

pub const HARD_SUDOKU: &str = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";

/// Runs with `--trace`, and returns the run and its page. It asserts that standard error names the page's file, and
/// removes that line.
pub fn run_traced(arguments: &str, input: &str) -> (Run, String) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("page.html");
    let mut run = run_on(&format!("{arguments} --trace {}", path.display()), input);
    let message = format!("wrote the replay to {}\n", path.display());
    assert_eq!(run.err.matches(&message).count(), 1, "{run:?}");
    run.err = run.err.replace(&message, "");
    (run, fs::read_to_string(path).unwrap())
}

#[test]
fn the_page_follows_the_question_and_the_answer_is_the_same() {
    let cover = "a b\na\nb\na b\n";
    for (arguments, input, summary) in [
        ("queens 8", "", "to find 1 solution."),
        ("queens 8 --all --limit 3", "", "to find 3 solutions."),
        ("queens 8 --count", "", "and finds 92 solutions."),
        ("queens 3", "", "and finds no solution."),
        ("queens --board - --all", "Q....\n.....\n.....\n.....\n.....", "and finds 2 solutions."),
        ("sudoku solve", HARD_SUDOKU, "to find 1 solution."),
        ("sudoku count", "................", "and finds 288 solutions."),
        ("sudoku count --limit 5", "................", "to find 5 solutions."),
        ("cover --all", cover, "and finds 2 solutions."),
    ] {
        let (plain, (run, page)) = (run_on(arguments, input), run_traced(arguments, input));
        assert_eq!((run.status, run.out, run.err), (plain.status, plain.out, plain.err), "{arguments}");
        assert!(page.contains(summary), "{arguments}");
    }
}

#[test]
fn a_long_search_is_cut_and_still_answered() {
    let (run, page) = run_traced("queens 12 --count --trace-steps 500", "");
    assert_eq!((run.status, &*run.out), (0, "14200\n"));
    assert!(run.err.contains("cut at 500 steps") && page.contains("cut at 500 steps"));
}

#[test]
fn the_page_says_where_the_answer_comes_from_elsewhere() {
    assert!(
        run_traced("queens 21", "").1.contains("local search")
            && !run_traced("queens 20", "").1.contains("local search")
    );
    let (run, page) = run_traced("sudoku count", "1234341221434321\n................\n");
    assert!(run.err.contains("only the first puzzle") && run.out == "1\n288\n" && page.contains("finds 1 solution."));
}

#[test]
fn the_page_says_why_stats_reports_another_node_count() {
    for (arguments, input, cause) in [
        ("queens 8 --stats", "", "also beyond the last solution shown"),
        ("sudoku solve --stats", HARD_SUDOKU, "also beyond the last solution shown"),
        ("queens 8 --count --stats", "", "uses symmetry"),
        ("cover --count --stats", "a b\na\nb\n", "a count works in batches"),
    ] {
        let (run, page) = run_traced(arguments, input);
        assert!(run.err.contains(" node"), "{run:?}");
        assert!(page.contains("--stats can count") && page.contains(cause), "{arguments}");
    }
}

#[test]
fn invalid_arguments_are_rejected() {
    run("sudoku solve --trace puzzles.txt").expect_failure(2, "ends in .html");
    run("queens 101 --trace page.html").expect_failure(2, "N up to 100");
    run("queens 8 --trace no-such-directory/page.html").expect_failure(2, "no-such-directory/page.html");
    run("queens 8 --trace page.html --trace-steps 200001").expect_failure(2, "--trace-steps");
    run("queens 8 --trace-steps 5").expect_failure(2, "--trace <FILE.html>");
    run("queens 8 --sample 2 --trace page.html").expect_failure(2, "cannot be used with");
}
