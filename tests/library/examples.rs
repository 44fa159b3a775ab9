//! Every example runs with no arguments, and prints its snapshot.

use std::fs;
use std::process::Command;

/// With the features of this test, the examples need no other build of the library.
const FEATURES: &str = if cfg!(feature = "gpu") { "gpu" } else { "" };

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn run_example(name: &str, arguments: &[&str]) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    let run = cargo
        .args(["run", "--quiet", "--features", FEATURES, "--example", name, "--"])
        .args(arguments)
        .current_dir(ROOT)
        .output()
        .unwrap();
    assert!(run.status.success(), "{name}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn examples_print_their_snapshots() {
    let paths = fs::read_dir(format!("{ROOT}/examples")).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect();
    assert!(!sources.is_empty());
    for source in sources {
        let name = source.file_stem().unwrap().to_str().unwrap();
        insta::assert_snapshot!(name, run_example(name, &[]));
    }
}

#[test]
fn examples_draw_their_snapshots() {
    for name in ["job_shop", "pentominoes", "roster"] {
        insta::assert_snapshot!(format!("{name}_svg"), run_example(name, &["--svg"]));
    }
}
