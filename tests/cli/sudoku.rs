use std::io::{BufRead, BufReader, Write};

use crate::{create_command, run, run_on};

const PUZZLE: &str = "25.3..8..3....8.4.9.6..41..6.51..397....9....729..56.8..85..7.3.3.2....1..2..3.64";
const SOLUTION: &str = "254361879371958246986724135645182397813697452729435618468519723537246981192873564";

#[test]
fn a_puzzle_without_a_solution_keeps_its_position() {
    let input = format!("{PUZZLE}\n{}\n{PUZZLE}", PUZZLE.replacen('.', "2", 1));
    let run = run_on("sudoku solve --format line", &input);
    assert_eq!((run.status, run.out), (1, format!("{SOLUTION}\nno solution\n{SOLUTION}\n")));
    assert!(run_on("sudoku solve --format json", &input).out.lines().nth(1).unwrap().ends_with("\"solution\":null}"));
    let sheet = run_on("sudoku solve --format svg", &input).out;
    assert_eq!([sheet.matches("<g ").count(), sheet.matches("no solution").count()], [3, 1]);
    assert_eq!(run_on("sudoku count", &input).expect_success(), "1\n0\n1\n");
}

#[test]
fn counts_say_where_the_limit_was_reached() {
    assert_eq!(run_on("sudoku count --limit 2", format!("{PUZZLE}\n{}", ".".repeat(81))).expect_success(), "1\n2+\n");
    assert_eq!(run_on("sudoku count --size 4", ".".repeat(16)).expect_success(), "288\n");
    let stopped = run_on("sudoku count --time-limit 0.5", format!("{PUZZLE}\n{}", ".".repeat(81)));
    assert!((stopped.status, &*stopped.out) == (3, "1\n") && stopped.err.contains("time limit"), "{stopped:?}");
}

#[test]
fn our_own_output_reads_back() {
    for size in ["4", "6", "9", "16"] {
        let generate = |format| {
            run(&format!("sudoku generate 3 --size {size} --seed 5 --symmetric --format {format}")).expect_success()
        };
        let solutions = run_on("sudoku solve --format line", generate("line")).expect_success();
        assert_eq!(solutions.lines().count(), 3);
        for format in ["board", "line", "json"] {
            let solved = run_on(&format!("sudoku solve --format {format}"), generate(format)).expect_success();
            assert_eq!(run_on("sudoku solve --format line", solved).expect_success(), solutions);
        }
    }
}

#[test]
fn unusual_boxes_read_back() {
    for size in ["3x2", "4x2", "2x6"] {
        let board = run(&format!("sudoku generate 2 --size {size}")).expect_success();
        for format in ["line", "json"] {
            let puzzles = run(&format!("sudoku generate 2 --size {size} --format {format}")).expect_success();
            assert_eq!(
                run_on("sudoku solve", &puzzles).expect_success(),
                run_on("sudoku solve", &board).expect_success()
            );
            let solved = run_on(&format!("sudoku solve --format {format}"), &puzzles).expect_success();
            assert_eq!(run_on("sudoku count", solved).expect_success(), "1\n1\n");
        }
    }
    for format in ["board", "line"] {
        let puzzle = run(&format!("sudoku generate 1 --size 3x2 --format {format}")).expect_success();
        let solved = |size| run_on(&format!("sudoku solve --format json --size {size}"), &puzzle).out;
        assert_eq!(["6", "6x6", "3x2", "2x3"].map(|size| solved(size).contains("3x2")), [true, true, true, false]);
    }
    let conflict = format!("1............1{}", ".".repeat(22));
    let unsolved = run_on("sudoku solve --size 3x2 --format json", &conflict).out;
    assert_eq!(unsolved, format!("{{\"puzzle\":\"{conflict}\",\"solution\":null,\"boxes\":\"3x2\"}}\n"));
    assert!(!run("sudoku generate 1 --size 2x3 --format json").expect_success().contains("boxes"));
}

#[test]
fn a_long_stream_keeps_its_order() {
    let puzzles = run("sudoku generate 200 --format line").expect_success();
    let solutions = run_on("sudoku solve --format line --threads 1", &puzzles).expect_success();
    assert!(
        run_on("sudoku solve --format line --threads 3", puzzles.repeat(60)).expect_success() == solutions.repeat(60)
    );
}

#[test]
fn an_answer_comes_while_the_pipe_is_open() {
    let mut child = create_command("sudoku solve --format line").spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let rows: String = (0..9).map(|row| format!("{}\r\n", &PUZZLE[9 * row..][..9])).collect();
    let json = format!("{{\n  \"puzzle\": \"{PUZZLE}\"\n}}\n");
    let xml = format!("<opensudoku>\n<game data=\"{PUZZLE}\"/>\n</opensudoku>\n");
    for question in [format!("{PUZZLE}\n"), rows, json, xml] {
        stdin.write_all(question.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), SOLUTION);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn bad_input_ends_the_run_after_the_answers_before_it() {
    let damaged = run_on("sudoku solve --format line", format!("{PUZZLE}\n{}\n{PUZZLE}", &PUZZLE[1..]));
    assert!(
        (damaged.status, damaged.out.trim()) == (2, SOLUTION) && damaged.err.contains("line 2: there are 80 cells")
    );
    run_on("sudoku solve", "1.....2..3.....4\n".repeat(16)).expect_failure(2, "--size");
    run_on("sudoku solve --size 6", PUZZLE).expect_failure(2, "a 6x6 puzzle has 36");
    run("sudoku generate 1 --size 7").expect_failure(2, "not prime");
}

#[test]
fn explains_unsolvable_puzzles() {
    let explained =
        run_on("sudoku explain --format line", format!("{PUZZLE}\n{}", PUZZLE.replacen('.', "2", 1))).expect_success();
    assert_eq!(explained, format!("solvable: no givens clash\n2.2{}\n", ".".repeat(78)));
}

#[test]
fn output_keeps_pencil_marks() {
    // Three cells of a row share two candidates.
    let marks = "12.......".repeat(3) + &"123456789".repeat(78);
    assert_eq!(run_on("sudoku count", &marks).expect_success(), "0\n");
    let unsolved = run_on("sudoku solve --format json", &marks).out;
    assert_eq!(unsolved, format!("{{\"puzzle\":\"{marks}\",\"solution\":null}}\n"));
    for format in ["board", "line", "json"] {
        let conflict = run_on(&format!("sudoku explain --format {format}"), &marks).expect_success();
        assert_eq!(run_on("sudoku explain --format line", conflict).expect_success(), format!("{marks}\n"));
    }
}
