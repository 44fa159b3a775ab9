//! Installing the solver, and running it under MiniZinc. The tests that need `minizinc` run with `--ignored`.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use super::{create_command, wait_for_exit};
use crate::flatzinc::{COMPLETE, format_solutions, parse_solutions};

#[track_caller]
fn assert_installed(directory: &Path) {
    let configuration: serde_json::Value =
        serde_json::from_slice(&fs::read(directory.join("backtrail.msc")).unwrap()).unwrap();
    let path = |value: &serde_json::Value| {
        let path = Path::new(value.as_str().unwrap());
        assert!(path.is_absolute());
        path.canonicalize().unwrap()
    };
    assert_eq!(path(&configuration["executable"][0]), fs::canonicalize(env!("CARGO_BIN_EXE_backtrail")).unwrap());
    assert_eq!(configuration["executable"][1], "flatzinc");
    assert_eq!(configuration["stdFlags"], serde_json::json!(["-a", "-n", "-i", "-f", "-p", "-r", "-s", "-t", "-v"]));
    assert!(path(&configuration["mznlib"]).join("fzn_all_different_int.mzn").is_file());
}

#[test]
fn it_installs_into_a_named_directory() {
    let directory = tempdir().unwrap();
    let install = |name: &str| {
        wait_for_exit(create_command("flatzinc --install").arg(name).current_dir(&directory).spawn().unwrap())
    };
    for _ in 0..2 {
        let run = install("new/my solvers");
        assert!(run.status == 0 && run.err.contains("MZN_SOLVER_PATH"), "{run:?}");
        assert_installed(&directory.path().join("new/my solvers"));
    }
    fs::write(directory.path().join("taken"), "").unwrap();
    install("taken").expect_failure(2, "taken");
}

#[cfg(unix)]
#[test]
fn it_installs_where_minizinc_looks() {
    let home = tempdir().unwrap();
    let run = wait_for_exit(create_command("flatzinc --install").env("HOME", home.path()).spawn().unwrap());
    assert!(run.status == 0 && !run.err.contains("MZN_SOLVER_PATH"), "{run:?}");
    assert_installed(&home.path().join(".minizinc/solvers"));
}

/// MiniZinc, with this solver installed in a directory of its own.
struct MiniZinc(TempDir);

impl MiniZinc {
    fn new() -> Self {
        let directory = tempdir().unwrap();
        assert_eq!(
            wait_for_exit(create_command("flatzinc --install").arg(directory.path()).spawn().unwrap()).status,
            0
        );
        Self(directory)
    }

    /// Its output, or else its error message.
    fn run(&self, flags: &str, model: &str) -> Result<String, String> {
        let directory = self.0.path();
        fs::write(directory.join("model.mzn"), model).unwrap();
        let mut minizinc = Command::new("minizinc");
        minizinc.args(["--solver", "backtrail", "--non-unique", "model.mzn"]).args(flags.split_whitespace());
        minizinc.current_dir(directory).env("MZN_SOLVER_PATH", directory).env("HOME", directory);
        let output = minizinc.output().expect("minizinc is installed");
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

#[test]
#[ignore = "needs minizinc"]
fn minizinc_passes_flags_and_refusals_on() {
    let minizinc = MiniZinc::new();
    let model = "var 1..3: x; solve :: int_search([x], input_order, indomain_min) maximize x;";
    assert_eq!(minizinc.run("-i", model), Ok(format_solutions(&[1, 2, 3]) + COMPLETE));
    assert_eq!(minizinc.run("-f -p 2 -r 7 -t 60000", model), Ok(format_solutions(&[3]) + COMPLETE));
    assert_eq!(minizinc.run("-n 2", &model.replace("maximize x", "satisfy")), Ok(format_solutions(&[1, 2])));
    assert!(minizinc.run("-s", model).unwrap().contains("%%%mzn-stat: failures="));
    let prices = "var 0..4: x; var 0..4: y; constraint 1.5 * x + 2.25 * y <= 7.0 /\\ y > 0; solve maximize x;";
    assert!(minizinc.run("", prices).unwrap().starts_with("x = 3;\ny = 1;"));
    let negated = r#"include "regular.mzn"; array[1..2] of var 1..3: x;
        constraint x[1] = 3 /\ not regular(x, 1, 2, [| 1, 1 |], 1, {1}); solve satisfy;"#;
    assert_eq!(parse_solutions(&minizinc.run("-a", negated).unwrap()).len(), 3);
    let refusal = minizinc.run("", "var 0.0..1.0: f; solve maximize f;").unwrap_err();
    assert!(refusal.contains("floats are not supported"), "{refusal}");
}

#[test]
#[ignore = "needs minizinc"]
fn the_library_loads_without_warnings() {
    // Only newer releases have the flag, and match a reified predicate by the names of its parameters.
    let flag = "--warn-non-authoritative-names";
    let help = Command::new("minizinc").arg("--help").output().expect("minizinc is installed").stdout;
    let flags = format!("-Werror {}", if String::from_utf8_lossy(&help).contains(flag) { flag } else { "" });
    let model = r#"include "globals.mzn"; var 1..1: x; solve satisfy;"#;
    assert_eq!(MiniZinc::new().run(&flags, model), Ok(format_solutions(&[1])));
}

#[test]
#[ignore = "needs minizinc"]
fn minizinc_globals_agree_with_their_decompositions() {
    // The FlatZinc constraint that each must become.
    let cases = [
        ("bool_clause_reif", "p[1] <-> (p[2] \\/ not p[3] \\/ x[1] > 1)"),
        ("array_int_maximum", "max(x) = y"),
        ("array_int_minimum", "min(x) = y"),
        ("element", "array1d(-1..2, x)[y] = 2"),
        ("element", "array1d(0..2, p)[y]"),
        ("element", "array2d(0..1, 2..3, x)[y, x[1]] = 1"),
        ("int_pow", "pow(y - 2, 3) = x[1] - 1"),
        ("fzn_all_different_int", "symmetry_breaking_constraint(all_different(x))"),
        ("fzn_all_different_int", "redundant_constraint(all_different([x[1], x[2] + 1, y, 2]))"),
        ("fzn_all_different_int", "all_different(x) :: domain"),
        ("fzn_all_different_int", "all_different(x) :: bounds"),
        ("backtrail_table", "table([x[1], y, x[2]], [| 0, 1, 2 | 3, -1, 3 | 9, 0, 0 | 0, 1, 2 | 1, 1, 1 |])"),
        ("backtrail_table", "table(p, [| true, false, true | false, false, true | true, true, false |])"),
        ("backtrail_regular", "regular(x, 3, 2, [| 2, 1 | 3, 1 | 0, 1 |], 1, {1, 3})"),
        ("fzn_count_eq", "count_eq([x[1], x[2], x[3]], y, x[4])"),
        ("fzn_global_cardinality", "global_cardinality(x, [3, 1], [y, x[1]])"),
        ("fzn_global_cardinality", "global_cardinality_low_up(x, [0, 2], [1, 0], [2, 1])"),
        ("backtrail_lex_less", "lex_less(x[1..2], [x[3], x[4], y])"),
        ("backtrail_lex_lesseq", "lex_lesseq(x[1..2], x[3..4])"),
        ("backtrail_lex_less", "lex_less(p, reverse(p))"),
        ("backtrail_lex_lesseq", "lex_lesseq(p, reverse(p))"),
        ("backtrail_inverse", "inverse(array1d(0..1, x[1..2]), array1d(2..3, x[3..4]))"),
        ("backtrail_circuit", "circuit(array1d(0..3, x))"),
        ("backtrail_circuit", "circuit(x[1..3])"),
        ("fzn_cumulative", "cumulative(x[1..3], [2, x[4], 1], [1, 2, 1], y)"),
        ("fzn_disjunctive", "disjunctive(x[1..3], [2, x[4], 1])"),
        ("fzn_disjunctive", "disjunctive_strict(x[1..3], [2, x[4], 1])"),
        ("fzn_diffn", "diffn([x[1], x[2], y], [x[3], x[4], 1], [2, y + 1, 2], [3, 3, 2])"),
        ("backtrail_bin_packing", "bin_packing_load(array1d(0..1, [y, x[4]]), x[1..3], [1, 2, 1])"),
        ("backtrail_bin_packing", "bin_packing(3, x, [2, 2, 1, 3])"),
        ("int_lin_le_imp", "x[1] + x[2] <= y \\/ x[3] = x[4] \\/ (p[1] /\\ x[2] != y)"),
        ("int_", "p[1] <-> all_different(x)"),
    ];
    let minizinc = MiniZinc::new();
    for (native, constraint) in cases {
        let model = format!(
            "include \"globals.mzn\"; array[1..4] of var 0..3: x; var -1..3: y; array[1..3] of var bool: p;
            constraint {constraint}; solve satisfy;"
        );
        let run = |flags| minizinc.run(flags, &model).unwrap_or_else(|error| panic!("{constraint} {flags}: {error}"));
        let native_solutions = parse_solutions(&run("-a --fzn flat.fzn"));
        let flat = fs::read_to_string(minizinc.0.path().join("flat.fzn")).unwrap();
        assert!(
            flat.lines().any(|line| line.starts_with("constraint") && line.contains(native)),
            "{constraint}: {flat}"
        );
        let decomposed_solutions = parse_solutions(&run("-a -G std"));
        assert!(
            !native_solutions.is_empty() && native_solutions == decomposed_solutions,
            "{constraint}: {} solutions for {}",
            native_solutions.len(),
            decomposed_solutions.len()
        );
    }
}

#[test]
#[ignore = "needs minizinc"]
fn minizinc_set_variables_agree_with_an_enumeration() {
    // A set is the bits of a number.
    type Holds = fn(u32, u32) -> bool;
    let cases: [(&str, Holds); 6] = [
        ("s subset t /\\ card(t) = 2", |s, t| s & !t == 0 && t.count_ones() == 2),
        ("s union t = 0..2 /\\ s intersect t = {1}", |s, t| s | t == 7 && s & t == 2),
        ("card(s diff t) = 1", |s, t| (s & !t).count_ones() == 1),
        ("s symdiff t = {0, 2}", |s, t| s ^ t == 5),
        ("card(t) in s \\/ s = t", |s, t| s >> t.count_ones() & 1 == 1 || s == t),
        ("array1d(0..1, [{2}, t])[card(s)] = s", |s, t| s.count_ones() == 1 && s == t),
    ];
    let minizinc = MiniZinc::new();
    for (constraint, holds) in cases {
        let model = format!(
            r#"var set of 0..2: s; var set of 0..2: t; constraint {constraint}; solve satisfy;
            output ["\(sum(i in fix(s))(pow(2, i))) \(sum(i in fix(t))(pow(2, i)))\n"];"#
        );
        let pairs = (0..64).map(|n| (n / 8, n % 8)).filter(|&(s, t)| holds(s, t));
        let out = minizinc.run("-a", &model).unwrap_or_else(|error| panic!("{constraint}: {error}"));
        assert_eq!(parse_solutions(&out), Vec::from_iter(pairs.map(|(s, t)| format!("{s} {t}\n"))), "{constraint}");
    }
}
