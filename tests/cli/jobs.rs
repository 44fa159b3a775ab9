//! Job files, through crashes, signals and splits.

use std::fs;
use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use backtrail::job::Job;
use tempfile::tempdir;

use crate::{Run, create_command, send_signal, wait_for_exit};

pub fn run_in(directory: impl AsRef<Path>, arguments: &str) -> Run {
    wait_for_exit(start_in(directory, arguments))
}

fn start_in(directory: impl AsRef<Path>, arguments: &str) -> Child {
    create_command(arguments).current_dir(directory).spawn().unwrap()
}

pub fn wait_until(description: &str, mut done: impl FnMut() -> bool) {
    assert!(
        (0..12_000).any(|_| done() || (sleep(Duration::from_millis(10)), false).1),
        "timed out waiting for {description}"
    );
}

/// Every later release must finish these jobs, which were stored half done.
#[test]
fn stored_jobs_finish_with_the_right_total() {
    let directory = tempdir().unwrap();
    for (name, total) in [("queens", "2279184\n"), ("board", "288348\n"), ("cover", "106704\n"), ("part", "4494590\n")]
    {
        let stored = format!("{}/tests/fixtures/version-1/{name}.json", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(Job::read(&stored).unwrap().total(), None);
        fs::copy(stored, directory.path().join(name)).unwrap();
        assert_eq!(run_in(&directory, &format!("run {name}")).out, total);
        assert_eq!(run_in(&directory, &format!("run {name} --time-limit 0")).expect_success(), total);
    }
    for (name, total) in [
        ("unique", "285053\n"),
        ("unique-board", "39806\n"),
        ("patterns-15", "2279184\n"),
        ("patterns-16", "14772512\n"),
        ("patterns-board", "288348\n"),
    ] {
        fs::copy(
            format!("{}/tests/fixtures/version-2/{name}.json", env!("CARGO_MANIFEST_DIR")),
            directory.path().join(name),
        )
        .unwrap();
        assert_eq!(run_in(&directory, &format!("run {name}")).out, total);
    }
    assert_eq!(run_in(&directory, "queens 15 --count --job queens").expect_success(), "2279184\n");
}

#[cfg(unix)]
#[test]
fn a_job_killed_at_random_moments_gets_the_right_total() {
    let (mut random, mut kills) = (1_u64, 0);
    let mut next_below = |bound: u64| {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (random >> 33) % bound
    };
    while kills < 40 {
        let directory = tempdir().unwrap();
        let answer = loop {
            let saved = || fs::read(directory.path().join("job")).ok();
            let (before, mut child) = (
                saved(),
                start_in(&directory, &format!("queens 16 --count --job job --threads {}", 1 + next_below(3))),
            );
            // A kill may come at start-up, or during the saves that SIGUSR1 asks for. The signal ends a process that
            // has not set its handler yet, which is one more crash.
            for _ in 0..next_below(8) {
                sleep(Duration::from_micros(next_below(if saved() == before { 20_000 } else { 5000 })));
                send_signal(&child, "USR1");
            }
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            if output.status.success() {
                break output.stdout;
            }
            assert_eq!(output.status.code(), None, "{output:?}");
            kills += 1;
        };
        assert_eq!(answer, b"14772512\n");
    }
}

#[cfg(unix)]
#[test]
fn signals_trigger_a_save() {
    let directory = tempdir().unwrap();
    let (path, arguments) = (directory.path().join("job"), "queens 27 --count --job job");
    let saved = || fs::read_to_string(&path).unwrap_or_default();
    for stop in ["INT", "TERM", "HUP"] {
        let (before, child) = (saved(), start_in(&directory, arguments));
        wait_until("the first save", || saved().contains("..") && saved() != before && saved().len() > before.len());
        sleep(Duration::from_millis(200));
        run_in(&directory, arguments).expect_failure(2, "another process is working on this job");
        let before = saved();
        send_signal(&child, "USR1");
        wait_until("a save", || saved() != before);
        let before = saved();
        send_signal(&child, stop);
        wait_for_exit(child).expect_failure(3, "cancelled");
        assert!(saved() != before && saved().len() < 5_000_000);
        fs::remove_file(&path).unwrap();
    }
}

#[test]
fn an_invalid_file_is_rejected_and_unchanged() {
    let directory = tempdir().unwrap();
    run_in(&directory, "queens 20 --count --job job --time-limit 0.05").expect_failure(3, "time limit");
    let valid = fs::read_to_string(directory.path().join("job")).unwrap();
    for (text, size, cause) in [
        (valid.clone(), 19, "for another problem"),
        (valid[..valid.len() / 2].into(), 20, "cut short"),
        (String::new(), 20, "cut short"),
        (valid.replace("\"done\": \"", "\"done\": \"1"), 20, "checksum"),
        (valid.replacen("1 x ", "2 x ", 1), 20, "checksum"),
        (valid.replace("\"version\": ", "\"version\": 3"), 20, "newer backtrail"),
        ("{\"name\": \"my package\"}".into(), 20, "not a backtrail job file"),
        ("Dear diary".into(), 20, "not a backtrail job file"),
    ] {
        fs::write(directory.path().join("job"), &text).unwrap();
        run_in(&directory, &format!("queens {size} --count --job job")).expect_failure(2, cause);
        assert_eq!(fs::read_to_string(directory.path().join("job")).unwrap(), text);
    }
    // A tool that reads numbers as doubles and writes the keys in another order changes nothing.
    let rewritten = serde_json::from_str::<serde_json::Value>(&valid).unwrap().to_string();
    assert_eq!(Job::from_json(&rewritten).unwrap(), Job::from_json(&valid).unwrap());
}

#[cfg(unix)]
#[test]
fn a_failed_save_keeps_the_last_good_file() {
    let directory = tempdir().unwrap();
    run_in(&directory, "queens 15 --count --job job --time-limit 0").expect_failure(3, "time limit");
    let valid = fs::read(directory.path().join("job")).unwrap();
    // A limit of no bytes on the size of files acts like a full disk.
    let full_disk = |arguments: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_backtrail")]).current_dir(&directory).output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("cannot save"),
            "{output:?}"
        );
        output.stdout
    };
    assert_eq!(full_disk("run job --time-limit 0.001"), b"");
    assert_eq!(full_disk("run job"), b"2279184\n");
    assert_eq!(
        (fs::read(directory.path().join("job")).unwrap(), fs::read_dir(&directory).unwrap().count()),
        (valid, 1)
    );
}

#[test]
fn a_split_merges_only_when_it_is_complete() {
    let directory = tempdir().unwrap();
    assert_eq!(run_in(&directory, "queens 13 --count --split 3 --into a").expect_success(), "");
    run_in(&directory, "queens 12 --count --split 3 --into b").expect_success();
    run_in(&directory, "queens 13 --count --split 4 --into a").expect_failure(2, "exists already");
    assert!(!directory.path().join("a/3.json").exists());
    run_in(&directory, "queens 13 --count --job a/0.json").expect_failure(2, "only one part");

    let part =
        |index| run_in(&directory, &format!("run a/{index}.json")).expect_success().trim().parse::<u64>().unwrap();
    let first = part(0);
    let message = "missing: part 2\n  repeated: ./a/0.json\n  foreign: b/2.json\n  unfinished: a/1.json\n";
    run_in(&directory, "merge a/0.json a/1.json ./a/0.json b/2.json").expect_failure(2, message);
    assert_eq!(first + part(1) + part(2), 73_712);
    assert_eq!(run_in(&directory, "merge a/2.json a/0.json a/1.json").expect_success(), "73712\n");
    assert_eq!(run_in(&directory, "merge a").expect_success(), "73712\n");
    run_in(&directory, "merge b").expect_failure(2, "unfinished: b/0.json, b/1.json, b/2.json");
    run_in(&directory, "merge .").expect_failure(2, "no .json file");
    run_in(&directory, "merge a/0.json nothing.json").expect_failure(2, "nothing.json");
}

#[test]
fn unique_counts_are_saved_and_split() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("board"), format!("X........X\n{}", "..........\n".repeat(9))).unwrap();
    for (index, problem) in ["1", "5", "12", "13", "--board board"].into_iter().enumerate() {
        let count = |options: &str| {
            run_in(&directory, &format!("queens {problem} --count --unique {options}")).expect_success()
        };
        let expected = count("");
        (0..2).for_each(|_| assert_eq!(count(&format!("--job {index}.job")), expected));
        assert_eq!(run_in(&directory, &format!("merge {index}.job")).expect_success(), expected);
        run_in(&directory, &format!("queens {problem} --count --job {index}.job")).expect_failure(2, "another problem");
        count(&format!("--split 3 --into {index}"));
        (0..3).for_each(|part| _ = run_in(&directory, &format!("run {index}/{part}.json")).expect_success());
        assert_eq!(run_in(&directory, &format!("merge {index}")).expect_success(), expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_sighup_stays_ignored() {
    let directory = tempdir().unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "trap '' HUP; exec \"$0\" queens 27 --count --job job --time-limit 1",
        env!("CARGO_BIN_EXE_backtrail"),
    ]);
    let child = shell.current_dir(&directory).stderr(std::process::Stdio::piped()).spawn().unwrap();
    wait_until("the job file", || directory.path().join("job").exists());
    send_signal(&child, "HUP");
    wait_for_exit(child).expect_failure(3, "time limit");
}

#[test]
fn control_characters_are_escaped_in_messages() {
    let directory = tempdir().unwrap();
    run_in(&directory, "queens 6 --count --split 2 --into parts").expect_success();
    let text = fs::read_to_string(directory.path().join("parts/0.json")).unwrap();
    fs::write(directory.path().join("field"), text.replace("progress", "\\u001b[2J\\r")).unwrap();
    fs::write(directory.path().join("\u{1b}[2J"), text).unwrap();
    for arguments in ["run field", "merge \u{1b}[2J", "cover x\u{1b}[2J", "queens \u{1b}[2J", "\u{1b}[2J"] {
        let output = create_command(arguments).current_dir(&directory).env("CLICOLOR_FORCE", "1").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            message.contains("\\u{1b}[2J") && !message.contains("\u{1b}[2J") && !message.contains('\r'),
            "{message}"
        );
    }
}
