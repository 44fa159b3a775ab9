//! `backtrail flatzinc` on FlatZinc texts.

use std::fs;

use tempfile::tempdir;

use super::{create_command, run, run_on, wait_for_exit};

pub const SOLUTION: &str = "----------\n";
pub const COMPLETE: &str = "==========\n";
const UNSATISFIABLE: &str = "=====UNSATISFIABLE=====\n";

const COUNT_UP: &str = "var 1..3: x :: output_var; solve :: int_search([x], input_order, indomain_min, complete)";

#[track_caller]
pub fn solve(flags: &str, text: &str) -> String {
    run_on(&format!("flatzinc {flags}"), text).expect_success()
}

/// What solutions with these values of `x` print.
pub fn format_solutions(values: &[i64]) -> String {
    values.iter().map(|x| format!("x = {x};\n{SOLUTION}")).collect()
}

/// The solutions of a complete search, sorted.
#[track_caller]
pub fn parse_solutions(out: &str) -> Vec<String> {
    let body = if out == UNSATISFIABLE { "" } else { out.strip_suffix(COMPLETE).expect(out) };
    let mut solutions: Vec<String> = body.split_terminator(SOLUTION).map(String::from).collect();
    solutions.sort();
    solutions
}

/// Twenty pigeons in holes from 1 to `x`, all different by pairs. Refuting 19 holes takes about 19! nodes.
fn build_pigeonhole(max_holes: usize, goal: &str) -> String {
    let mut text = format!("var 1..{max_holes}: x :: output_var;\n");
    text.extend((0..20).map(|i| format!("var 1..20: p{i};\n")));
    for i in 0..20 {
        text += &format!("constraint int_le(p{i}, x);\n");
        text.extend((0..i).map(|j| format!("constraint int_ne(p{i}, p{j});\n")));
    }
    text + goal
}

#[test]
fn only_a_finished_search_prints_the_final_marker() {
    let text = format!("{COUNT_UP} satisfy;");
    assert_eq!(solve("", &text), format_solutions(&[1]));
    assert_eq!(solve("-n 1", &text), format_solutions(&[1]));
    assert_eq!(solve("-n 2", &text), format_solutions(&[1, 2]));
    assert_eq!(solve("-a -n 2", &text), format_solutions(&[1, 2]));
    for flags in ["-a", "-n 4", "-n 0", "-a -t 0", "-a -t 600000"] {
        assert_eq!(solve(flags, &text), format_solutions(&[1, 2, 3]) + COMPLETE, "{flags}");
    }
}

#[test]
fn it_reads_a_file() {
    let directory = tempdir().unwrap();
    fs::write(directory.path().join("up.fzn"), format!("% A comment.\r\n{COUNT_UP} satisfy; % Another.")).unwrap();
    assert_eq!(
        wait_for_exit(create_command("flatzinc up.fzn").current_dir(&directory).spawn().unwrap()).expect_success(),
        format_solutions(&[1])
    );
    wait_for_exit(create_command("flatzinc absent.fzn").current_dir(&directory).spawn().unwrap())
        .expect_failure(2, "absent.fzn");
}

#[test]
fn no_solution_is_an_answer() {
    let conflicts = [
        "var 1..3: x :: output_var; constraint int_lt(x, x);",
        "var 3..1: x :: output_var;",
        "var 1..3: x :: output_var; var {}: y;",
        "var 1..3: x :: output_var = 4;",
        "var 1..3: x :: output_var; array [1..2] of var 1..3: a = [x, 0];",
        "var 1..3: x :: output_var; var 4..5: y = x;",
        "var 1..3: x :: output_var; constraint bool_eq(false, true);",
    ];
    for conflict in conflicts {
        for (flags, goal) in [("", "satisfy"), ("-a", "satisfy"), ("-p 2", "satisfy"), ("", "minimize x")] {
            assert_eq!(solve(flags, &format!("{conflict} solve {goal};")), UNSATISFIABLE, "{conflict} {flags} {goal}");
        }
    }
}

#[test]
fn a_time_limit_gives_unknown_or_the_best_so_far() {
    for (flags, goal) in [("", "satisfy"), ("-a", "satisfy"), ("-p 2", "satisfy"), ("", "minimize x")] {
        assert_eq!(
            solve(&format!("-t 50 {flags}"), &build_pigeonhole(19, &format!("solve {goal};"))),
            "=====UNKNOWN=====\n"
        );
    }
    assert_eq!(solve("-t 2000", &build_pigeonhole(20, "solve minimize x;")), format_solutions(&[20]));
}

#[test]
fn an_optimisation_prints_the_best_or_each_improvement() {
    let text = format!("{COUNT_UP} maximize x;");
    for flags in ["", "-f", "-p 2"] {
        assert_eq!(solve(flags, &text), format_solutions(&[3]) + COMPLETE, "{flags}");
    }
    for flags in ["-a", "-i"] {
        assert_eq!(solve(flags, &text), format_solutions(&[1, 2, 3]) + COMPLETE, "{flags}");
    }
    assert_eq!(solve("-a", &format!("{COUNT_UP} minimize x;")), format_solutions(&[1]) + COMPLETE);
    assert_eq!(solve("-a", &format!("{COUNT_UP} minimize 7;")), format_solutions(&[1]) + COMPLETE);
    let unprinted = "var -2..5: x :: output_var; var int: y; constraint int_times(x, x, y); solve maximize y;";
    assert_eq!(solve("", unprinted), format_solutions(&[5]) + COMPLETE);
}

#[test]
fn statistics_are_comments_with_an_end() {
    let out = solve("-s", &format!("{COUNT_UP} maximize x;"));
    let block =
        out.strip_prefix(&(format_solutions(&[3]) + COMPLETE)).and_then(|rest| rest.strip_suffix("%%%mzn-stat-end\n"));
    let pairs = block.expect(&out).lines().map(|line| line.strip_prefix("%%%mzn-stat: ")?.split_once('='));
    let pairs: Vec<(&str, &str)> = pairs.collect::<Option<_>>().expect(&out);
    for name in ["nodes", "failures", "initTime", "solveTime", "restarts", "variables", "propagators", "peakDepth"] {
        assert!(pairs.iter().any(|pair| pair.0 == name && pair.1.parse::<f64>().is_ok()), "{name}: {out}");
    }
    assert!(pairs.contains(&("objective", "3")) && pairs.contains(&("objectiveBound", "3")), "{out}");
}

#[test]
fn value_choices_set_the_order_unless_the_search_is_free() {
    let text = |choice: &str| {
        format!("var {{1, 4, 9}}: x :: output_var; solve :: int_search([x], input_order, {choice}, complete) satisfy;")
    };
    let orders = [
        ("indomain", [1, 4, 9]),
        ("indomain_min", [1, 4, 9]),
        ("indomain_max", [9, 4, 1]),
        ("indomain_median", [4, 1, 9]),
        ("indomain_middle", [4, 1, 9]),
        ("indomain_split", [1, 4, 9]),
        ("indomain_reverse_split", [9, 4, 1]),
        ("indomain_interval", [1, 4, 9]),
        ("outdomain_min", [9, 4, 1]),
        ("outdomain_max", [1, 4, 9]),
        ("outdomain_median", [9, 1, 4]),
    ];
    for (choice, order) in orders {
        assert_eq!(solve("-a", &text(choice)), format_solutions(&order) + COMPLETE, "{choice}");
        assert_eq!(solve("-f", &text(choice)), format_solutions(&[1]), "{choice}");
        assert_eq!(solve("-p 2", &text(choice)), format_solutions(&order[..1]), "{choice}");
    }
}

#[test]
fn variable_choices_decide_who_goes_first() {
    // Whichever variable goes first gets its greatest value, and leaves none for the others.
    let text = "var 3..5: a :: output_var; var 4..5: b :: output_var; var 2..6: c :: output_var;
        var {1, 2, 5}: d :: output_var; var {3, 6, 7}: e :: output_var;
        var bool: p; var bool: q; var bool: r; var bool: s; var bool: t;
        constraint int_eq_reif(a, 5, p); constraint int_eq_reif(b, 5, q); constraint int_eq_reif(c, 6, r);
        constraint int_eq_reif(d, 5, s); constraint int_eq_reif(e, 7, t);
        constraint bool_lin_le([1, 1, 1, 1, 1], [p, q, r, s, t], 1);";
    let search = |pick: &str| format!("int_search([a, b, c, d, e], {pick}, indomain_max, complete)");
    let cases = [
        (search("input_order"), "a = 5;"),
        (search("first_fail"), "b = 5;"),
        (search("anti_first_fail"), "c = 6;"),
        (search("smallest"), "d = 5;"),
        (search("largest"), "e = 7;"),
        (search("max_regret"), "e = 7;"),
        (
            format!("seq_search([bool_search([s], input_order, indomain_max, complete), {}])", search("largest")),
            "d = 5;",
        ),
        (format!("restart_luby(10) :: {}", search("first_fail")), "b = 5;"),
    ];
    for (annotation, first) in cases {
        let out = solve("", &format!("{text} solve :: {annotation} satisfy;"));
        assert!(out.contains(first), "{annotation}: {out}");
    }
}

#[test]
fn the_seed_decides_random_values() {
    let text = "var 1..50: x :: output_var; solve :: int_search([x], input_order, indomain_random, complete) satisfy;";
    let [first, again, other] = ["-a -r 1", "-a -r 1", "-a -r -2"].map(|flags| solve(flags, text));
    assert_eq!(first, again);
    assert_ne!(first, other);
    assert_eq!((parse_solutions(&first), parse_solutions(&other).len()), (parse_solutions(&other), 50));
}

#[test]
fn integer_builtins_allow_what_the_specification_says() {
    type Holds = fn(i64, i64, i64) -> bool;
    let cases: [(&str, Holds); 17] = [
        // Rust's division and remainder round toward zero, as FlatZinc's do.
        ("int_div(a, b, c)", |a, b, c| a.checked_div(b) == Some(c)),
        ("int_div(a, -2, c)", |a, _, c| a / -2 == c),
        ("int_mod(a, b, c)", |a, b, c| a.checked_rem(b) == Some(c)),
        ("int_mod(a, 0, c)", |_, _, _| false),
        ("int_times(a, b, c)", |a, b, c| a * b == c),
        ("int_plus(a, b, c)", |a, b, c| a + b == c),
        ("int_pow(a, 3, c)", |a, _, c| a.pow(3) == c),
        ("int_abs(a, b)", |a, b, _| a.abs() == b),
        ("int_min(a, b, c)", |a, b, c| a.min(b) == c),
        ("array_int_maximum(a, [b, c, -1])", |a, b, c| a == b.max(c).max(-1)),
        ("array_int_element(a, [3, -2], c)", |a, _, c| [(1, 3), (2, -2)].contains(&(a, c))),
        ("array_var_int_element(a, [b, 0, a], c)", |a, b, c| [(1, b), (2, 0), (3, a)].contains(&(a, c))),
        ("int_lin_eq([2, -3, 1], [a, b, c], 1) :: domain", |a, b, c| 2 * a - 3 * b + c == 1),
        ("int_lin_ne([2, -3, 1], [a, b, 2], 1)", |a, b, _| 2 * a - 3 * b + 2 != 1),
        ("int_lin_le_reif([2, -4], [a, b], -3, false)", |a, b, _| 2 * a - 4 * b > -3),
        ("int_eq(a, c)", |a, _, c| a == c),
        ("set_in_reif(a, {-3, 0, 1}, false)", |a, _, _| ![-3, 0, 1].contains(&a)),
    ];
    let variables = ["a", "b", "c"].map(|name| format!("var -3..3: {name} :: output_var;")).concat();
    for (constraint, holds) in cases {
        let triples = (0..343).map(|n| (n / 49 - 3, n / 7 % 7 - 3, n % 7 - 3)).filter(|&(a, b, c)| holds(a, b, c));
        let mut expected = Vec::from_iter(triples.map(|(a, b, c)| format!("a = {a};\nb = {b};\nc = {c};\n")));
        expected.sort();
        for flags in ["-a", "-a -p 2"] {
            let out = solve(flags, &format!("{variables} constraint {constraint}; solve satisfy;"));
            assert_eq!(parse_solutions(&out), expected, "{constraint} {flags}");
        }
    }
}

#[test]
fn boolean_builtins_allow_what_the_specification_says() {
    type Holds = fn(bool, bool, bool) -> bool;
    let cases: [(&str, Holds); 14] = [
        ("bool_and(a, b, c)", |a, b, c| c == (a && b)),
        ("bool_or(a, b, c)", |a, b, c| c == (a || b)),
        ("bool_xor(a, b, c)", |a, b, c| c == (a != b)),
        ("bool_xor(a, b)", |a, b, _| a != b),
        ("bool_not(a, b)", |a, b, _| a != b),
        ("bool_eq_reif(a, b, c)", |a, b, c| c == (a == b)),
        ("bool_le_reif(a, b, c)", |a, b, c| c == (!a || b)),
        ("bool_lt_reif(a, b, c)", |a, b, c| c == (!a && b)),
        ("bool_clause([a], [b, c])", |a, b, c| a || !b || !c),
        ("array_bool_and([], c)", |_, _, c| c),
        ("array_bool_or([a, false, b], c)", |a, b, c| c == (a || b)),
        ("array_bool_xor([a, b, c])", |a, b, c| a ^ b ^ c),
        ("array_var_bool_element(2, [a, b], c)", |_, b, c| b == c),
        ("bool_lin_eq([1, 2, 3], [a, b, c], 3)", |a, b, c| a == b && b != c),
    ];
    let variables = ["a", "b", "c"].map(|name| format!("var bool: {name} :: output_var;")).concat();
    for (constraint, holds) in cases {
        let triples = (0..8).map(|n| (n & 4 != 0, n & 2 != 0, n & 1 != 0)).filter(|&(a, b, c)| holds(a, b, c));
        let expected = Vec::from_iter(triples.map(|(a, b, c)| format!("a = {a};\nb = {b};\nc = {c};\n")));
        let out = solve("-a", &format!("{variables} constraint {constraint}; solve satisfy;"));
        assert_eq!(parse_solutions(&out), expected, "{constraint}");
    }
}

#[test]
fn integers_need_no_bounds() {
    let cases = [
        ("int_lin_eq([3], [x], -30000000000)", "satisfy", format_solutions(&[-10_000_000_000])),
        ("int_times(x, x, 49); constraint int_lt(x, 0)", "satisfy", format_solutions(&[-7])),
        ("int_div(-7, 2, x)", "satisfy", format_solutions(&[-3])),
        ("int_plus(y, y, x); constraint int_eq(y, 0x15)", "satisfy", format_solutions(&[42])),
        ("int_le(5, y); constraint int_lt(y, x)", "minimize x", format_solutions(&[6]) + COMPLETE),
        ("int_le(y, 5); constraint int_lt(x, y)", "maximize x", format_solutions(&[4]) + COMPLETE),
        ("int_mod(x, 7, 3); constraint int_div(x, y, 5)", "satisfy", format_solutions(&[10])),
        ("int_abs(y, x)", "minimize x", format_solutions(&[0]) + COMPLETE),
    ];
    for (constraints, goal, expected) in cases {
        let text = format!("var int: x :: output_var; var int: y; constraint {constraints}; solve {goal};");
        assert_eq!(solve("-t 10000", &text), expected, "{constraints}");
    }
}

#[test]
fn aliases_and_constants_stand_for_variables() {
    let text = "predicate unused(array [int] of var int: x, var 1..2: y);
        int: two = 2; bool: yes = true; set of int: odd = {1, 3, 5}; array [1..2] of int: weights = [1, -1];
        array [1..2] of set of int: sets = [1..2, {}];
        var 1..9: x; var 2..9: alias :: output_var = x; var int: fixed :: output_var = two;
        var bool: flag :: output_var = yes;
        array [1..4] of var 0..4: mixed :: output_array([1..4]) = [x, 0, alias, two];
        constraint set_in(x, odd); constraint int_lin_le(weights, [alias, fixed], 5);
        solve :: int_search(mixed, first_fail, indomain_max, complete) satisfy;";
    let solution = "alias = 3;\nfixed = 2;\nflag = true;\nmixed = array1d(1..4, [3, 0, 3, 2]);\n";
    assert_eq!(solve("-a", text), [solution, SOLUTION, COMPLETE].concat());
}

#[test]
fn arrays_print_in_their_own_dimensions() {
    let text = "var 7..7: x;
        array [1..4] of var int: a :: output_array([0..1, -1..0]) = [1, 2, x, -4];
        array [1..2] of var bool: b :: output_array([1..1, 5..6, 1..1]) = [true, false];
        array [1..0] of var int: c :: output_array([1..0]) = [];
        solve satisfy;";
    let solution = "a = array2d(0..1, -1..0, [1, 2, 7, -4]);\n\
                    b = array3d(1..1, 5..6, 1..1, [true, false]);\n\
                    c = array1d(1..0, []);\n";
    assert_eq!(solve("", text), [solution, SOLUTION].concat());
}

#[test]
fn each_assignment_of_the_outputs_is_listed_once() {
    for search in ["", ":: int_search([y, x], input_order, indomain_max, complete)", ":: restart_constant(1)"] {
        let text = format!("var 1..4: x :: output_var; var 1..4: y; constraint int_lt(x, y); solve {search} satisfy;");
        for flags in ["-a", "-n 9", "-a -f", "-a -p 2"] {
            assert_eq!(parse_solutions(&solve(flags, &text)), ["x = 1;\n", "x = 2;\n", "x = 3;\n"], "{search} {flags}");
        }
    }
    assert_eq!(solve("-a", "var 1..4: y; solve satisfy;"), [SOLUTION, COMPLETE].concat());
}

#[test]
fn an_error_names_its_line() {
    let deep = format!("solve :: {} satisfy;", "[".repeat(100_000));
    let cases = [
        ("", "the text ends without a solve item"),
        ("var 1..3 y;", "expected `:`"),
        ("var 1..3: x; solve satisfy;", "x is declared twice"),
        ("var 1..99999999999999999999: y;", "expected an integer within"),
        ("var {1, x}: y;", "a set must list integers"),
        ("constraint set_in(x, {1, x}); solve satisfy;", "set_in: a set must list integers"),
        ("var 1..size: y;", "expected an integer within"),
        ("array [1..3] of int: a = [1, 2];", "a is declared with 3 elements, and has 2"),
        ("var set of 1..3: s;", "set variables are supported only through MiniZinc"),
        ("constraint int_le(x, y); solve satisfy;", "int_le: y is not declared"),
        ("constraint int_le(x); solve satisfy;", "int_le: there are too few arguments"),
        ("constraint int_lin_eq([1, 2], [x], 0); solve satisfy;", "int_lin_eq: the arrays differ in length"),
        ("constraint unheard_of(x); solve satisfy;", "unheard_of: this constraint is not supported"),
        ("constraint int_times(x, x, 4, 5); solve satisfy;", "int_times: there are too many arguments"),
        ("array [1..3] of var 1..3: a; solve satisfy;", "expected the elements of the array"),
        ("array [1..1] of var int: a :: output_array([1..2]) = [x]; solve satisfy;", "output_array takes a list"),
        ("solve improve x;", "expected satisfy, minimize or maximize"),
        ("solve satisfy; solve satisfy;", "there is more after the solve item"),
        ("solve :: note(\"open) satisfy;", "the string has no end"),
        (&deep, "terms are nested too deeply"),
    ];
    for (rest, cause) in cases {
        run_on("flatzinc", format!("var 1..3: x;\n% é\n{rest}")).expect_failure(2, &format!("line 3: {cause}"));
    }
    run("flatzinc -n many").expect_failure(2, "many");
}
