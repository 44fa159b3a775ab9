//! Queens with placed and blocked squares.

use std::collections::BTreeSet;

use backtrail::Solver;
use backtrail::puzzles::Queens;
use backtrail::puzzles::queens::Square;
use proptest::prelude::*;

use crate::support::{assert_solves, create_seeded_config};

fn transform_square(size: usize, symmetry: usize, (row, column): Square) -> Square {
    let (row, column) = if symmetry & 4 != 0 { (column, row) } else { (row, column) };
    (if symmetry & 2 != 0 { size - 1 - row } else { row }, if symmetry & 1 != 0 { size - 1 - column } else { column })
}

/// The subgroups of the square's symmetries.
const GROUPS: [&[usize]; 8] =
    [&[0], &[0, 1], &[0, 2], &[0, 3], &[0, 4], &[0, 1, 2, 3], &[0, 3, 5, 6], &[0, 1, 2, 3, 4, 5, 6, 7]];

fn generate_board(sizes: std::ops::Range<usize>, max_blocked: usize) -> impl Strategy<Value = Queens> {
    let squares = |count| prop::collection::vec((0..1000_usize, 0..1000_usize), count);
    (sizes, 0..GROUPS.len(), squares(0..2), squares(0..max_blocked)).prop_map(|(size, group, placed, blocked)| {
        let (mut queens, group) = (Queens::new(size), GROUPS[group]);
        for &(row, column) in blocked.iter().step_by(group.len()) {
            group.iter().for_each(|&symmetry| {
                queens.block(transform_square(size, symmetry, (row % size, column % size))).unwrap()
            });
        }
        for (row, column) in placed {
            // In the centre, a queen keeps every symmetry.
            queens.place(if row % 3 == 0 { (size / 2, size / 2) } else { (row % size, column % size) }).unwrap();
        }
        queens
    })
}

fn assert_counts(queens: &Queens) {
    let solutions = assert_solves(queens);
    let find_least_image = |columns: &Vec<usize>| {
        let images = (0..8)
            .map(|symmetry| (0..).zip(columns).map(move |(r, &c)| transform_square(columns.len(), symmetry, (r, c))));
        images.map(BTreeSet::from_iter).min()
    };
    assert_eq!(
        Solver::new(queens).count_unique(),
        Ok(solutions.iter().map(find_least_image).collect::<BTreeSet<_>>().len() as u128)
    );
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn small_boards_match_brute_force(queens in generate_board(1..10, 20)) {
        assert_counts(&queens);
    }
}

proptest! {
    #![proptest_config(create_seeded_config(16))]

    /// These are joined if few squares are blocked, and otherwise covered.
    #[test]
    fn larger_boards_match_brute_force(queens in generate_board(13..14, 70)) {
        assert_counts(&queens);
    }
}

#[test]
fn a_queen_in_the_corner() {
    let mut queens = Queens::new(8);
    queens.place((0, 0)).unwrap();
    queens.place((0, 0)).unwrap();
    assert!(queens.place((8, 0)).is_err() && queens.block((0, 8)).is_err());
    assert_eq!((Solver::new(&queens).count(), Solver::new(&queens).count_unique()), (Ok(4), Ok(2)));
}

#[test]
fn clashing_givens_end_at_once() {
    for (size, second) in
        [8, 30, 500, 5000].into_iter().flat_map(|size| [(size, (6, 0)), (size, (7, 7)), (size, (0, 6))])
    {
        let mut queens = Queens::new(size);
        [(6, 6), second].into_iter().try_for_each(|square| queens.place(square)).unwrap();
        assert_eq!(queens.clash(), Some([(6, 6), second]));
        assert_eq!(Solver::new(&queens).node_limit(100).count(), Ok(0));
    }
}

#[test]
fn a_huge_board_costs_what_its_empty_rows_cost() {
    // With 2,003 rows, which is prime, a knight's move from each queen to the next makes a solution.
    let mut queens = Queens::new(2003);
    (0..2003).filter(|row| row % 100 != 50).for_each(|row| queens.place((row, 2 * row % 2003)).unwrap());
    let columns = Solver::new(&queens).node_limit(10_000).first().unwrap().unwrap();
    assert!(queens.placed().iter().all(|&(row, column)| columns[row] == column));
    columns.iter().enumerate().try_for_each(|(row, &column)| queens.place((row, column))).unwrap();
    assert_eq!(queens.clash(), None);
}

#[test]
fn drawings_in_common_layouts_are_read() {
    for drawing in [
        "..Q.\nX...\n....\n...X",
        "\r\n. . q .\r\nx . . .\r\n\r\n. . . .\r\n. . . x \r\n\r\n",
        "# mine\nPuzzle 7\n..Q. // top\nX...\n....\n...X\nGood luck",
        "  a b c d\n4 . . ♛ .\n3 X . . .\n2 . . . .\n1 . . . X",
        "+-+-+-+-+\n|.|.|Q|.|\n+-+-+-+-+\n|X|.|.|.|\n|.|.|.|.|\n|.|.|.|X|\n+-+-+-+-+",
        ",,Q,\nX,,,\n,,,\n,,,X\n",
        ",,Q,,\nX,,,,\n,,,,\n,,,X,",
        "Board;;;;\n;;;;\n;\".\";\".\";\"Q\";\".\"\n;X;.;.;.\n;.;.;.;.\n;.;.;.;X\n;;;;",
        "0\t0\t1\t0\nX\t0\t0\t0\n0\t0\t0\t0\n0\t0\t0\tX",
        ",A,B,C,D\n1,,,Q,\n2,X,,,\n3,,,,\n4,,,,X",
        ",0,1,2,3\n0,0.0,0.0,1.0,0.0\n1,X,0.0,0.0,0.0\n2,0.0,0.0,0.0,0.0\n3,0.0,0.0,0.0,X",
        "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",NA,NA,1,NA\n\"2\",X,NA,NA,NA\n\"3\",NA,NA,NA,NA\n\"4\",NA,NA,NA,X",
        "4 . . Q . 4\n3 X . . . 3\n2 . . . . 2\n1 . . . X 1",
        "A) ..Q.\nB) X...\nC) ....\nD) ...X",
        "| | | | |\n|-|-|-|-|\n| | |**Q**| |\n|X| | | |\n| | | | |\n| | | |X|",
        "|   | a | b | c | d |\n|---|---|---|---|---|\n| 0 | | | Q | |\n| 1 | X | | | |\n| 2 | | | | |\n| 3 | | | | X |",
        "> “..Q.”\n> “X…”\n> “….”\n> “…X”\u{1a}",
        "board = [[0, 0, 1, 0],\n ['X', 0, 0, 0],\n [0, 0, 0, 0],\n [0, 0, 0, 'X']]",
    ] {
        let queens: Queens = drawing.parse().unwrap_or_else(|error| panic!("{drawing}: {error}"));
        assert_eq!(queens.draw(&[]).to_string(), ". . Q .\nX . . .\n. . . .\n. . . X\n", "{drawing}");
    }
}

#[test]
fn a_queen_in_the_first_column_is_no_row_number() {
    assert_eq!("1 . . .\n. . . .\n. . . .\n. . . .".parse::<Queens>().unwrap().placed(), [(0, 0)]);
}

/// Job files store a board in this form.
#[test]
fn compact_drawings_of_small_boards_read_back() {
    for size in 1..=3_usize {
        for code in 0..3_usize.pow((size * size) as u32) {
            let get_mark = |index: usize| ['.', 'Q', 'X'][code / 3_usize.pow(index as u32) % 3];
            let rows = (0..size).map(|row| String::from_iter((row * size..).take(size).map(get_mark)));
            let text = Vec::from_iter(rows).join("\n");
            let board: Queens = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(board.draw(&[]).to_string().replace(' ', "").trim_end(), text);
        }
    }
}

#[test]
fn errors_in_drawings_name_their_line() {
    for (drawing, message) in [
        ("hello", "there is no board"),
        (" Q  \n    \n    \n    ", "there is no board"),
        ("0,0,1,0\n0,n/a,0,0\n0,0,0,0\n0,0,0,0", "line 2: \"n/a\" is no square"),
        (",,Q,\n,,,\n,,,\n,K,,", "line 4: \"K\" is no square"),
        ("1,,,Q,\n2,,,,\n3,,,,\n4,K,,,", "line 4: \"K\" is no square"),
        (",A,B,C,D\ninf,,,,\n2,Q,,,\n3,,,,\n4,,X,,", "line 3: \"2\" is no square"),
        ("..Z.\n....\n....\n....", "line 1: \"Z\" is no square"),
        ("...\n....\n....\n....", "line 1: this row has 3 squares, and others have 4"),
        ("\n....\n....\n....", "lines 2 to 4: 3 rows of 4 squares"),
        ("..\n..\n\n..\n..", "lines 1 to 5: 4 rows of 2 squares"),
    ] {
        let error = drawing.parse::<Queens>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
