//! `examples/slurm.sh` on a real Slurm. `.ci/run` starts one.

use std::fs;
use std::process::Command;

use crate::jobs::wait_until;

fn capture_stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Slurm"]
fn a_count_survives_a_requeue_and_a_cancelled_part() {
    let directory = tempfile::Builder::new().prefix("slurm test ").tempdir().unwrap();
    let submit = |arguments: &[&str]| {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm.sh"));
        capture_stdout(script.args(arguments).env("BACKTRAIL", env!("CARGO_BIN_EXE_backtrail")).current_dir(&directory))
    };
    let read = |name: &str| fs::read_to_string(directory.path().join(name)).unwrap_or_default();
    let wait_for_empty_queue =
        || wait_until("the queue", || capture_stdout(Command::new("squeue").arg("-h")).is_empty());

    // A part must outlast its first line of progress, at two seconds, by enough to be requeued.
    let (size, total) = if cfg!(debug_assertions) { ("20", "39029188884\n") } else { ("21", "314666222712\n") };
    let arguments = ["count", "3", "queens", size];
    let submitted = submit(&arguments);
    let array = submitted.lines().next().unwrap().strip_prefix("submitted 3 of 3 parts as job ").unwrap();
    capture_stdout(Command::new("scancel").arg(format!("{array}_2")));

    let log = |part: usize| read(&format!("count/logs/{part}.log"));
    let find_running_part = || (0..2).find(|&part| log(part).contains("% done"));
    wait_until("a part to run", || find_running_part().is_some());
    let part = find_running_part().unwrap();
    capture_stdout(Command::new("scontrol").args(["requeue", &format!("{array}_{part}")]));
    wait_until("the part to stop", || log(part).contains("stopped before the end"));
    let saved = read(&format!("count/parts/{part}.json"));
    assert!(!saved.contains("\"done\": \"0\"") && !saved.contains("\"open\": []"), "{saved}");
    wait_for_empty_queue();
    assert!(read("count/logs/merge.log").contains("unfinished: parts/2.json\n") && read("count/total.txt").is_empty());

    assert!(submit(&arguments).starts_with("submitted 1 of 3 parts"));
    submit(&[]);
    wait_for_empty_queue();
    assert_eq!([read("count/total.txt"), read("queens16/total.txt")], [total, "14772512\n"]);
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs Slurm and Vulkan"]
fn cpu_and_gpu_workers_share_a_split() {
    let directory = tempfile::tempdir().unwrap();
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm.sh"));
    script.args(["count", "3", "queens", "14"]).env("BACKTRAIL", env!("CARGO_BIN_EXE_backtrail"));
    // The test cluster has no GPU to reserve.
    let submitted = capture_stdout(script.envs([("GPU_PARTS", "2"), ("GPU_OPTIONS", "")]).current_dir(&directory));
    let lines = Vec::from_iter(submitted.lines());
    assert!(lines[0].starts_with("submitted 2 of 3 parts") && lines[0].ends_with("with --gpu"), "{submitted}");
    assert!(lines[1].starts_with("submitted 1 of 3 parts") && !lines[1].contains("--gpu"), "{submitted}");
    let read_total = || fs::read_to_string(directory.path().join("count/total.txt")).unwrap_or_default();
    wait_until("the total", || !read_total().is_empty());
    assert_eq!(read_total(), "365596\n");
}

#[test]
#[ignore = "needs Slurm"]
fn an_edited_input_is_rejected_and_the_array_is_one_range() {
    let directory = tempfile::tempdir().unwrap();
    // The mock sbatch records its arguments. The real one refuses a list of over a thousand indices.
    let sbatch = directory.path().join("sbatch");
    fs::write(&sbatch, "#!/bin/sh\necho \"$*\" >>submitted\ncat >/dev/null\necho 1\n").unwrap();
    capture_stdout(Command::new("chmod").arg("+x").arg(&sbatch));
    let submit = |arguments: &str| {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm.sh"));
        script.args(arguments.split(' ')).env("BACKTRAIL", env!("CARGO_BIN_EXE_backtrail")).current_dir(&directory);
        script
            .env("PATH", format!("{}:{}", directory.path().display(), std::env::var("PATH").unwrap()))
            .output()
            .unwrap()
    };
    assert!(submit("wide 1100 queens 18").status.success());
    assert!(fs::read_to_string(directory.path().join("submitted")).unwrap().contains(" --array=0-1099 "));

    for (text, status) in [("a b\na\nb\na b\n", 0), ("| a comment\na b\na\nb\na b\n", 0), ("a b\na\nb\n", 2)] {
        fs::write(directory.path().join("input.dlx"), text).unwrap();
        let output = submit("covers 2 cover input.dlx");
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("the input has changed"), status == 2);
    }
}
