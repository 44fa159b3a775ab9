//! Signals, pipes and shells.

use std::io::Read;

use crate::{create_command, run};

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child = create_command("queens 20 --all").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let output = create_command("queens 8").stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_with_status_3_even_when_nobody_reads() {
    let mut child = create_command("queens 20 --all").spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
    crate::send_signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn completions_include_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&format!("completions {shell}")).expect_success().contains("time-limit"));
    }
}
