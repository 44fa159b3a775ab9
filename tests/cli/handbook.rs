//! `backtrail flatzinc` on the less common parts of the FlatZinc specification.

use super::run_on;
use crate::flatzinc::{COMPLETE, SOLUTION, format_solutions, parse_solutions, solve};

#[test]
fn json_is_read_like_text() {
    let text = r#"{
        "variables": {
            "x": {"type": "int", "domain": [[1, 2], [5, 7]]},
            "y": {"type": "int", "domain": [[0, 9]]},
            "b": {"type": "bool"}
        },
        "arrays": {
            "weights": {"a": [2, -1]},
            "pair": {"a": ["x", "y"]}
        },
        "constraints": [
            {"id": "int_lin_eq", "args": ["weights", "pair", 3]},
            {"id": "set_in_reif", "args": ["y", {"set": [[7, 7], [9, 9]]}, "b"]}
        ],
        "output": ["pair", "b"],
        "solve": {"method": "maximize", "objective": "x"},
        "version": "1.0"
    }"#;
    let mut lines = Vec::from_iter(solve("", text).lines().map(String::from));
    lines.sort();
    assert_eq!(lines, ["----------", "==========", "b = true;", "pair = [6, 9];"]);
    run_on("flatzinc", &text[..text.len() - 9]).expect_failure(2, "line ");
}

#[test]
fn a_comment_may_hold_a_semicolon() {
    let text = "predicate p(var int: a, % first; second\n var int: b); var 4..4: x :: output_var; solve satisfy;";
    assert_eq!(solve("", text), format_solutions(&[4]));
}

#[test]
fn float_constants_are_exact() {
    let declarations = "var 0..4: x :: output_var; var 0..4: y; var float: f; var float: g;
        constraint int2float(x, f); constraint int2float(y, g);";
    let cases: [(&str, &[i64]); 4] = [
        ("float_lin_eq([1.5, 2.25], [f, g], 7.5)", &[2]),
        ("float_lin_le([1.5, 2.25], [f, g], 4.49)", &[0, 1, 2]),
        // With binary floats, 0.1 times 3 is more than 0.3.
        ("float_lin_eq([0.1], [f], 0.3)", &[3]),
        ("float_lt(2.5, f)", &[3, 4]),
    ];
    for (constraint, values) in cases {
        let out = solve("-a", &format!("{declarations} constraint {constraint}; solve satisfy;"));
        assert_eq!(parse_solutions(&out), parse_solutions(&(format_solutions(values) + COMPLETE)), "{constraint}");
    }
    let text = "var 0..4: x; var float: f; var 0.0..7.0: cost :: output_var; constraint int2float(x, f);
        constraint float_lin_eq([2.25, -1.0], [f, cost], 0.0); solve maximize cost;";
    assert_eq!(solve("", text), ["cost = 6.75;\n", SOLUTION, COMPLETE].concat());
}

#[test]
fn free_float_variables_are_refused() {
    for item in ["var float: f;", "var 0.0..1.0: f;", "var float: f; constraint float_sqrt(2.0, f);"] {
        run_on("flatzinc", format!("{item} solve satisfy;")).expect_failure(2, "floats are not supported");
    }
}

#[test]
fn an_objective_without_a_bound_is_unbounded() {
    for goal in ["maximize x", "minimize x"] {
        let text = format!("var int: x :: output_var; var int: y; constraint int_lt(x, y); solve {goal};");
        assert_eq!(solve("", &text), "=====UNBOUNDED=====\n", "{goal}");
    }
}

#[test]
fn warm_starts_and_occurrence_are_followed() {
    let declarations = "var 1..3: y; var 1..3: x :: output_var; var 1..9: z;
        constraint int_ne(x, y); constraint int_ne(x, z);";
    let cases = [
        ("warm_start([x], [2])", 2),
        ("int_search([y, x], input_order, indomain_max, complete)", 2),
        ("int_search([y, x], occurrence, indomain_max, complete)", 3),
    ];
    for (annotation, first) in cases {
        assert_eq!(
            solve("", &format!("{declarations} solve :: {annotation} satisfy;")),
            format_solutions(&[first]),
            "{annotation}"
        );
    }
}

#[test]
fn unknown_annotations_warn_and_verbose_logs() {
    let cases = [
        ("", r#":: unheard_of("a;b", 1.5, [{}])"#, "unheard_of is not supported"),
        ("", ":: int_search([x], impact, indomain_min, complete)", "impact is not supported"),
        ("-v", "", " s: "),
    ];
    for (flags, annotation, message) in cases {
        let run =
            run_on(&format!("flatzinc {flags}"), format!("var 1..3: x :: output_var; solve {annotation} satisfy;"));
        assert!(run.status == 0 && run.out == format_solutions(&[1]) && run.err.contains(message), "{run:?}");
    }
}

/// With the switch on, 14 pigeons must fit in 13 holes.
#[test]
fn threads_keep_the_restarts_that_escape_a_hard_subtree() {
    let mut text = String::from("var 0..1: x :: output_var;");
    text.extend((0..14).map(|index| format!("var 1..14: p{index};")));
    for index in 0..14 {
        text += &format!("constraint int_lin_le([1, -1], [p{index}, x], 13);");
        text.extend((0..index).map(|other| format!("constraint int_ne(p{index}, p{other});")));
    }
    for flags in ["-t 60000", "-t 60000 -p 2"] {
        assert_eq!(solve(flags, &format!("{text} solve satisfy;")), format_solutions(&[1]), "{flags}");
    }
}
