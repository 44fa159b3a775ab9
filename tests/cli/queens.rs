use backtrail::puzzles::Queens;

use crate::{run, run_on};

#[test]
fn prints_each_format() {
    assert_eq!(run("queens 4 --all --format line").expect_success(), "2 4 1 3\n3 1 4 2\n");
    assert_eq!(run("queens 4 --format matrix").expect_success(), "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n");
    assert_eq!(
        run("queens 4 --all --format json").expect_success(),
        "{\"columns\":[2,4,1,3]}\n{\"columns\":[3,1,4,2]}\n"
    );
    assert_eq!(run("queens 12 --format line").expect_success(), "1 3 5 8 10 12 6 11 2 7 9 4\n");
    let boards = [[1, 3, 0, 2], [2, 0, 3, 1]].map(|columns| Queens::new(4).draw(&columns));
    assert_eq!(run("queens 4 --all").expect_success(), format!("{}\n{}", boards[0], boards[1]));
    assert_eq!(run("queens 4 --format svg").expect_success(), boards[0].svg());
    assert_eq!(run("queens 4 --all --format svg").expect_success(), backtrail::render::sheet(&boards));
}

#[test]
fn prints_counts() {
    assert_eq!(run("queens 13 --count").expect_success(), "73712\n");
    assert_eq!(run("queens 9 --count --unique --simd off --threads 3").expect_success(), "46\n");
    assert_eq!(run("queens 3 --count").expect_success(), "0\n");
    let with_statistics = run("queens 8 --count --stats");
    assert!(with_statistics.out == "92\n" && with_statistics.err.contains(" dead ends, "));
}

#[test]
fn a_limit_ends_the_list() {
    assert_eq!(run("queens 24 --all --limit 3 --format line").expect_success().lines().count(), 3);
    assert_eq!(run("queens 6 --all --limit 9 --format line").expect_success().lines().count(), 4);
}

#[test]
fn two_and_three_have_no_solution() {
    for arguments in ["queens 2", "queens 3 --all", "queens 3 --format svg"] {
        run(arguments).expect_failure(1, "no solution");
    }
}

#[test]
fn invalid_arguments_are_rejected() {
    for size in ["0", "-4", "eight", "8.5", "99999999999999999999999"] {
        run(&format!("queens {size}")).expect_failure(2, "expected a whole number from 1 to");
    }
    run("queens 33 --count").expect_failure(2, "N up to 32");
    run("queens 8 --unique").expect_failure(2, "--count");
    run("queens 8 --all --unique").expect_failure(2, "--unique");
    run("queens 8 --limit 2").expect_failure(2, "--all");
    run("queens 8 --count --limit 2").expect_failure(2, "--limit");
    run("queens 8 --all --count").expect_failure(2, "cannot be used with");
    run("queens 8 --threads 0").expect_failure(2, "--threads");
    run("queens 13 --all --format svg").expect_failure(2, "ask for fewer");
    for seconds in ["-1", "NaN", "inf", "soon"] {
        run(&format!("queens 8 --time-limit {seconds}")).expect_failure(2, "a number of seconds");
    }
}

#[test]
fn a_stopped_count_prints_no_number() {
    run("queens 30 --count --time-limit 0.05").expect_failure(3, "time limit");
}

#[test]
fn a_board_is_completed() {
    let board = ". X . .\n. . . .\n. . . .\n. . . .\n";
    assert_eq!(run_on("queens --board -", board).expect_success(), ". X Q .\nQ . . .\n. . . Q\n. Q . .\n");
    assert_eq!(run_on("queens --count --board", board).expect_success(), "1\n");
}

#[test]
fn drawings_round_trip() {
    for format in ["board", "matrix"] {
        let drawing = run(&format!("queens 10 --format {format}")).expect_success();
        assert_eq!(run_on(&format!("queens --board - --all --format {format}"), &drawing).expect_success(), drawing);
    }
}

#[test]
fn attacking_queens_are_named() {
    let board = "Q...\n....\n..Q.\n....";
    run_on("queens --board -", board).expect_failure(1, "row 1, column 1 and row 3, column 3 attack");
    assert_eq!(run_on("queens --board - --count", board).expect_success(), "0\n");
}

#[test]
fn invalid_boards_are_rejected() {
    run_on("queens --board -", "....\n..Z.\n....\n....").expect_failure(2, "standard input: line 2: \"Z\"");
    run("queens --board no-such-file").expect_failure(2, "no-such-file");
    run("queens 4 --board -").expect_failure(2, "cannot be used with");
}

#[test]
fn a_large_board_depends_on_the_seed_and_is_printed_as_a_line() {
    let [first, other] = [1, 2].map(|seed| run(&format!("queens 40000 --seed {seed}")).expect_success());
    let mut board = Queens::new(40_000);
    (0..)
        .zip(first.trim_end().split(' '))
        .for_each(|(row, column)| board.place((row, column.parse::<usize>().unwrap() - 1)).unwrap());
    assert!(first != other && board.placed().len() == 40_000 && board.clash().is_none());
    let json = format!("{{\"columns\":[{}]}}\n", first.trim_end().replace(' ', ","));
    assert!(run("queens 40000 --seed 1 --format json").expect_success() == json);
    run("queens 40000 --format svg").expect_failure(2, "use --format line");
    run("queens 100000001").expect_failure(2, "from 1 to 100000000");
}

#[test]
fn prints_samples() {
    let samples = run("queens 4 --sample 30 --format line").expect_success();
    assert!(
        ["2 4 1 3\n", "3 1 4 2\n"]
            .map(|board| samples.matches(board).count())
            .iter()
            .all(|count| (5..=25).contains(count))
    );
    run("queens 3 --sample 2").expect_failure(1, "no solution");
    run("queens 33 --sample 2").expect_failure(2, "N up to 32");
    let endless = run("queens 8 --sample 4000000000000 --format line --time-limit 0.2");
    assert!(endless.status == 3 && endless.out.lines().all(|line| line.len() == 15), "{}", endless.err);
}

#[test]
fn explains_unsolvable_boards() {
    let board = "XXXXX\n.....\n..Q..\n.X...\n....X";
    assert_eq!(run_on("queens --board - --explain --format line", board).expect_success(), "Q3,3 X1,2 X1,4\n");
    assert_eq!(
        run_on("queens --board - --explain", "Q..X\n....\n....\n....").expect_success(),
        "Q . . .\n. . . .\n. . . .\n. . . .\n"
    );
    assert_eq!(
        run_on("queens --board - --explain", ".Q..\n....\n....\n....").expect_success(),
        "solvable: no givens clash\n"
    );
}
