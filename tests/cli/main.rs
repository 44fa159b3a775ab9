//! The `backtrail` command, run as users run it.

mod browser;
mod cover;
mod flatzinc;
mod gpu;
mod handbook;
mod jobs;
mod minizinc;
mod process;
mod queens;
mod replay;
mod slurm;
mod sudoku;
mod trace;

use std::io::Write;
use std::process::{Child, Command, Stdio};

/// How a run ended.
#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

fn create_command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_backtrail"));
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run_on(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let mut child = create_command(arguments).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // A run that refuses its input early closes the pipe, so a failed write is no fault.
    std::thread::spawn(move || stdin.write_all(&input));
    wait_for_exit(child)
}

#[cfg(unix)]
fn send_signal(child: &Child, name: &str) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id())).status().unwrap().success());
}

fn wait_for_exit(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(arguments: &str) -> Run {
    run_on(arguments, "")
}

impl Run {
    /// The output of a run that succeeded and had nothing else to say.
    #[track_caller]
    fn expect_success(self) -> String {
        assert_eq!((self.status, &*self.err), (0, ""));
        self.out
    }

    /// Asserts a failure with no output, and a message that contains `cause`.
    #[track_caller]
    fn expect_failure(self, status: i32, cause: &str) {
        assert!(self.status == status && self.out.is_empty() && self.err.contains(cause), "{self:?}");
    }
}
