//! Puzzles in JSON, XML and URLs, pencil marks, and lines that resemble comments, titles or rules.

use backtrail::puzzles::Queens;
use backtrail::puzzles::sudoku::{self, Sudoku};
use backtrail::{Batch, Solver};

use crate::sudoku_text::{OTHER, PUZZLE, assert_reads, assert_refuses, format_grid, read_as};
use crate::support::{assert_solves, hash_inputs};

fn solve(puzzle: &str) -> Vec<u8> {
    Solver::new(puzzle.parse::<Sudoku>().unwrap()).first().unwrap().unwrap().into_vec()
}

fn format_rows(puzzle: &str, blank: &str) -> String {
    format_grid(puzzle, blank, |_, cells| cells.concat())
}

#[cfg(feature = "formats")]
fn format_nested_list(puzzle: &str, blank: &str) -> String {
    let rows = format_grid(puzzle, blank, |_, cells| format!("[{}]", cells.join(", ")));
    format!("[{}]", rows.trim().replace('\n', ", "))
}

#[test]
fn a_hash_may_begin_an_identifier() {
    assert_reads(&format!("id,puzzle\n1,{OTHER}\n#2,{PUZZLE}\n3,{OTHER}\n"), &[OTHER, PUZZLE, OTHER]);
    assert_reads(&format!("#a,{OTHER}\n#b7 {PUZZLE}\n3,#c,{OTHER}\n"), &[OTHER, PUZZLE, OTHER]);
    assert_reads(&format!("#{PUZZLE}\n# was {PUZZLE}\n// {PUZZLE}\n{OTHER} # not {PUZZLE}"), &[OTHER]);
    assert_refuses(&format!("{OTHER}\nPuzzle # 2: {PUZZLE}"), "line 2: a puzzle follows '#'");
}

#[test]
fn an_empty_grid_between_others_is_a_puzzle() {
    let empty = ".".repeat(81);
    for (blank, separator) in ["_", "-", "*", ".", "0"].into_iter().flat_map(|blank| [(blank, "\n"), (blank, "")]) {
        let grids = [OTHER, &empty, PUZZLE].map(|puzzle| format_rows(puzzle, blank));
        assert_reads(&grids.join(separator), &[OTHER, &empty, PUZZLE]);
    }
}

#[test]
fn a_line_of_dashes_is_a_rule_unless_a_puzzle_has_as_many_cells() {
    for length in [16, 36, 64, 100] {
        assert_reads(&format!("{OTHER}\n{}\n{OTHER}", "-".repeat(length)), &[OTHER, OTHER]);
    }
    for puzzle in ["1-----1--3-----4", "1----6--6-2--1---55---3--4-1--3----2"] {
        let dashes = "-".repeat(puzzle.len());
        assert_refuses(&format!("{dashes}\n{puzzle}"), "line 1: this could be a rule or an empty");
        let (puzzles, result) = read_as(None, &format!("{puzzle}\n{dashes}"), usize::MAX);
        let error = result.unwrap_err();
        assert_eq!((puzzles.len(), error.line, error.needs_shape), (1, 2, true));
    }
}

#[test]
fn rows_of_dashes_between_rules_are_blanks() {
    let draw = |puzzle: &str| {
        format_grid(puzzle, "-", |row, cells| {
            format!("| {} | {} |{}", cells[..2].join(" "), cells[2..].join(" "), ["", "\n+-----+-----+", "", ""][row])
        })
    };
    let puzzles = ["31.2......2.23.4", "..4......42..13."];
    let (found, result) = read_as(None, &puzzles.map(draw).concat(), usize::MAX);
    assert_eq!((found, result), (Vec::from_iter(puzzles.map(|puzzle| puzzle.parse().unwrap())), Ok(())));
}

#[test]
fn a_rating_or_a_solution_does_not_hide_a_second_puzzle() {
    let solution = "123456789".repeat(9);
    assert_reads(&format!("{OTHER} 9.1\n{PUZZLE},{solution},3\n{solution} {OTHER}\n"), &[OTHER, PUZZLE, OTHER]);
    assert_refuses(&format!("{OTHER},{solution},{PUZZLE}\n"), "line 1: there are two different puzzles");
    assert_refuses(&format!("{OTHER},{solution}1\n"), "line 1: there are 82 cells");
}

#[test]
fn a_date_or_an_identifier_is_not_a_row() {
    for title in ["15.3.2024", "2024-1-15", "25.3.1987", "15/3/2024", "2024-01-15 10:30", "100200371", "123456"] {
        for blank in [".", "0", "-"] {
            assert_reads(&format!("{title}\n{}", format_rows(OTHER, blank)).repeat(2), &[OTHER, OTHER]);
        }
    }
    let starts_with_date = format!("25.3.1987{}", &OTHER[9..]);
    assert_reads(&format_rows(&starts_with_date, "."), &[&starts_with_date]);
}

#[test]
fn rows_with_other_text_are_not_skipped_as_titles() {
    let annotated = format_grid(PUZZLE, ".", |_, cells| cells.concat() + " sorted");
    assert_refuses(&format!("{OTHER}\n{annotated}"), "line 9: the lines up to here could be rows");
    assert_refuses(&format!("{OTHER}\neasy {}", format_rows(PUZZLE, ".").replace('\n', " ")), "line 2: there are 85");
}

#[test]
fn a_url_holds_a_puzzle() {
    let zeros = OTHER.replace('.', "0");
    for url in [
        format!("https://example.org/solver.htm?bd={zeros}"),
        format!("https://example.org/play?level=3&s={OTHER}&theme=dark#top"),
        format!("https://example.org/?{zeros}"),
        format!("[Monday](http://example.org/#{OTHER})"),
    ] {
        assert_reads(&format!("From https://example.org/sudoku/12345\n{url}\n{url}"), &[OTHER, OTHER]);
    }
    assert_refuses(&format!("{OTHER}\nhttps://example.org/?bd={}", &zeros[1..]), "line 2: there are 80 cells");
    assert_refuses(&format!("{OTHER}\nhttps://example.org/?bd=S9B{}", "0z1y".repeat(40)), "line 2: ");
}

#[cfg(feature = "formats")]
#[test]
fn json_documents_hold_puzzles() {
    let solution = String::from_iter(solve(OTHER).iter().map(u8::to_string));
    let (grid, solved) = (format_nested_list(OTHER, "0"), format_nested_list(&solution, "0"));
    let flat = grid.replace("], [", ", ").replace("[[", "[").replace("]]", "]");
    let strings = format!("{:?}", Vec::from_iter(format_rows(OTHER, ".").lines()));
    for json in [
        format!(r#"{{"difficulty": 3, "grid": {grid}}}"#),
        format!(r#"{{"data": {{"grids": [{{"value": {grid}, "solution": {solved}}}], "results": 1}}}}"#),
        format!(r#"{{"full": {solved}, "clues": {flat}, "size": [9, 9], "tags": ["easy", "2024"]}}"#),
        format!(r#"{{"id": "123e4567-e89b-12d3-a456-426614174000", "rows": {strings}, "solutions": ["{solution}"]}}"#),
        format!(r#"{{"note": "a \"]\" and # more", "board": {:?}}}"#, format_rows(OTHER, ".")),
        format_nested_list(OTHER, "null"),
        format_nested_list(OTHER, "\"\""),
    ] {
        let value: serde_json::Value = serde_json::from_str(&json).unwrap();
        assert_reads(&format!("{json}\n{PUZZLE}\n{value:#}\n"), &[OTHER, PUZZLE, OTHER]);
        assert_reads(&format!("{{\"puzzles\": [{json}, {value:#}]}}"), &[OTHER, OTHER]);
    }
    let long_line = format!("{:?}", [OTHER; 1000]);
    assert_reads(&long_line, &[OTHER; 1000]);
}

#[cfg(feature = "formats")]
#[test]
fn json_errors_name_their_line() {
    let record = format!(r#"{{"puzzle": "{OTHER}"}}"#);
    let solution = "123456789".repeat(9);
    for (json, message) in [
        (format!("[\n{record},\n{{\"puzzle\": \"\"}}\n]"), "line 3: the JSON value that begins here holds no puzzle"),
        (format!("{record}\n{{\"puzzle\": null}}"), "line 2: the JSON value"),
        (format!("{{\n\"solution\": \"{solution}\",\n\"puzzle\": \"{}\"}}", &OTHER[1..]), "line 3: there are 80 cells"),
        (format!(r#"{{"puzzle": "{OTHER}", "puzzle": "{PUZZLE}"}}"#), "line 1: there are two different puzzles"),
        (format!("[\n{record}\n{record}\n]"), "line 3: invalid JSON"),
        (format!("[\n{record},\n{record}"), "line 3: invalid JSON"),
        (format!("{{\"grid\":\n{}}}", format_nested_list(OTHER, "0").replacen("2, ", "", 1)), "line 2: this row has 8"),
        (format!("{:?}", ["-".repeat(36), "1-----".repeat(6)]), "line 1: this could be a rule or an empty 6x6"),
        (format!("{}{record}{}", "[".repeat(50), "]".repeat(50)), "line 1: the JSON is nested"),
    ] {
        assert_refuses(&json, message);
    }
}

#[cfg(feature = "formats")]
#[test]
fn opensudoku_files_hold_puzzles() {
    let format_file = |games: &str| {
        format!("<?xml version=\"1.0\"?>\n<opensudoku>\n<created>2024-01-15</created>\n{games}\n</opensudoku>\n")
    };
    let format_game = |puzzle: &str| format!("<game data=\"{}\" />", puzzle.replace('.', "0"));
    let (first, second) = (format_game(OTHER), format_game(PUZZLE));
    assert_reads(&format_file(&format!("{first}\n<!-- {first} -->\n{second}")), &[OTHER, PUZZLE]);
    // The player has entered a 7 in each blank cell, and that is not a given.
    let saved = OTHER.chars().map(|cell| if cell == '.' { "7|1,2,|1|".into() } else { format!("{cell}|-|0|") });
    let saved = format!("<folder name=\"a\"><game data=\"version: 1&#10;{}\"/></folder>", String::from_iter(saved));
    assert_reads(&format_file(&saved), &[OTHER]);
    for (game, message) in [
        (format_game(&OTHER[1..]), "line 5: there are 80 cells"),
        (format_game(""), "line 5: invalid OpenSudoku XML: the game's data is not a puzzle"),
        ("<game/>".into(), "line 5: invalid OpenSudoku XML: the game has no data"),
        (saved.replace("version: 1", "version: 9"), "line 5: invalid OpenSudoku XML: unsupported saved game"),
        ("</folder>".into(), "line 5: invalid OpenSudoku XML"),
    ] {
        assert_refuses(&format_file(&format!("{first}\n{game}")), message);
    }
    assert_refuses(&format!("<opensudoku>\n{first}\n"), "line 2: invalid OpenSudoku XML: an element is not closed");
}

#[cfg(not(feature = "formats"))]
#[test]
fn documents_require_their_feature() {
    for text in ["<?xml version=\"1.0\"?>", "{\"grid\": [[1]]}"] {
        assert_refuses(text, "line 1: reading JSON or XML requires the feature `formats`");
    }
}

#[test]
fn a_board_may_be_a_nested_list_on_one_line() {
    let board = "[[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]";
    let mut texts = vec![board.into(), board.replace('0', "'.'").replace('1', "'Q'")];
    if cfg!(feature = "formats") {
        texts.extend([format!("{{\"n\": 4, \"board\": {board}}}"), board.replace(", ", ",\n")]);
        let error = format!("{board}\n{board}").parse::<Queens>().unwrap_err().to_string();
        assert!(error.starts_with("line 2: a second board"), "{error}");
    }
    for text in texts {
        let queens: Queens = text.parse().unwrap();
        assert_eq!((queens.placed(), Solver::new(&queens).count()), (&[(0, 1)][..], Ok(1)), "{text}");
    }
}

/// Pencil marks around the solution of `OTHER`. For every third seed, one cell lacks its digit of that solution.
fn generate_pencil_marks(seed: usize) -> Sudoku {
    let solution = solve(OTHER);
    let get_noise = |cell| (hash_inputs([seed, cell, 0, 0, 0]) & hash_inputs([seed, cell, 1, 0, 0])) as u16;
    let mut masks = std::array::from_fn(|cell| get_noise(cell) | 1 << (solution[cell] - 1));
    masks[seed % 81] ^= u16::from(seed.is_multiple_of(3)) << (solution[seed % 81] - 1);
    Sudoku::from_candidates(&masks)
}

#[test]
fn pencil_marks_read_back_as_a_line_and_as_a_drawing() {
    for puzzle in (0..60).map(generate_pencil_marks) {
        let mut line = Vec::new();
        puzzle.write_puzzle_line(&mut line);
        let (line, drawing) = (String::from_utf8(line).unwrap(), puzzle.draw(&[]).to_string());
        assert_eq!(line.len(), 729);
        let forum_drawing = drawing.replace("+-", ".-").replace("-+", "-.");
        for text in [line.replace('.', "0"), format!("7,{line},9.1"), drawing, forum_drawing] {
            assert_eq!(read_as(None, &format!("{text}\n{text}"), 100), (vec![puzzle.clone(); 2], Ok(())), "{text}");
        }
        assert_refuses(&line[1..], "line 1: there are 728 cells, and a line of pencil marks has 729");
        assert_refuses(&format!("2{}", &line[1..]), "line 1: character 1 of the pencil marks");
    }
    let typo = format_grid(OTHER, ".", |_, cells| cells.join(" ")).replacen('5', "56", 1);
    assert_refuses(&typo, "line 1: 56 at row 1, column 2");
}

#[test]
fn pencil_marks_are_solved_counted_and_explained_within_their_candidates() {
    let (puzzles, batch) = (Vec::from_iter((0..18).map(generate_pencil_marks)), Batch::new());
    let counts = Vec::from_iter(puzzles.iter().map(|puzzle| assert_solves(puzzle).len() as u128));
    assert!(counts.contains(&0) && counts.contains(&1), "{counts:?}");
    assert!(sudoku::count_all(&batch, &puzzles, u128::MAX).map(Result::unwrap).eq(counts.iter().copied()));
    for ((conflict, puzzle), count) in sudoku::explain_all(&batch, &puzzles).zip(&puzzles).zip(counts) {
        let conflict = conflict.unwrap();
        assert_eq!(conflict.is_some(), count == 0);
        let Some(&masks) = conflict.as_ref().and_then(Sudoku::candidates) else { continue };
        assert_eq!(Solver::new(Sudoku::from_candidates(&masks)).count_up_to(1), Ok(0));
        for cell in (0..81).filter(|&cell| masks[cell] != 0x1ff) {
            assert_eq!(masks[cell], puzzle.candidates().unwrap()[cell]);
            let relaxed = std::array::from_fn(|other| if other == cell { 0x1ff } else { masks[other] });
            assert_eq!(Solver::new(Sudoku::from_candidates(&relaxed)).count_up_to(1), Ok(1));
        }
    }
}
