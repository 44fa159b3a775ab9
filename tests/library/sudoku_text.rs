//! Sudoku files as people save them.

use backtrail::puzzles::sudoku::{Generator, Notation, ReadError, Reader, Shape, Sudoku};
use backtrail::{Batch, Solver};

/// Its first row is empty, which looks like a rule or a spacer in many layouts.
pub const PUZZLE: &str = ".........3..9.5..1.7.2...6...3.1.8..9.......4..6.8.2...4...3.9.2..7.8..5..1...7..";
pub const OTHER: &str = "25.3..8..3....8.4.9.6..41..6.51..397....9....729..56.8..85..7.3.3.2....1..2..3.64";

pub fn read_as(shape: Option<Shape>, text: &str, chunk: usize) -> (Vec<Sudoku>, Result<(), ReadError>) {
    let (mut reader, mut puzzles, symbols) = (Reader::new(shape), Vec::new(), Vec::from_iter(text.chars()));
    let feed_result = symbols.chunks(chunk).try_for_each(|chunk| reader.feed(&String::from_iter(chunk), &mut puzzles));
    let result = feed_result.and_then(|()| reader.finish(&mut puzzles));
    (puzzles, result)
}

#[track_caller]
pub fn assert_reads(text: &str, expected: &[&str]) {
    for (text, chunk) in
        [(text.to_owned(), usize::MAX), (text.replace('\n', "\r\n"), 1), (text.replace('\n', "\r"), 82)]
    {
        let (puzzles, result) = read_as(None, &text, chunk);
        assert_eq!(result, Ok(()), "{text}");
        assert_eq!(puzzles.iter().map(|puzzle| puzzle.line(puzzle.cells())).collect::<Vec<_>>(), expected, "{text}");
    }
}

/// Asserts an error, and that nothing but `OTHER` was read before it.
#[track_caller]
pub fn assert_refuses(text: &str, message: &str) {
    let (puzzles, result) = read_as(None, text, usize::MAX);
    assert!(puzzles.iter().all(|puzzle| puzzle.line(puzzle.cells()) == OTHER), "{text}");
    let error = result.expect_err(text).to_string();
    assert!(error.starts_with(message), "{error}\n{text}");
}

/// A line for each row, made by `row` from its number and its cells.
pub fn format_grid(puzzle: &str, blank: &str, row: impl Fn(usize, Vec<String>) -> String) -> String {
    let cells: Vec<String> = puzzle.chars().map(|cell| cell.to_string().replace('.', blank)).collect();
    cells.chunks(cells.len().isqrt()).enumerate().map(|(index, cells)| row(index, cells.to_vec()) + "\n").collect()
}

fn join_boxes(cells: &[String], separator: &str, bar: &str) -> String {
    cells.chunks(3).map(|three| three.join(separator)).collect::<Vec<_>>().join(bar)
}

#[test]
fn one_puzzle_a_line() {
    let solution = Solver::new(OTHER.parse::<Sudoku>().unwrap()).first().unwrap().unwrap();
    let solution: String = solution.iter().map(u8::to_string).collect();
    let each = |separator: &str| OTHER.chars().map(String::from).collect::<Vec<_>>().join(separator);
    for line in [
        OTHER.replace('.', "0"),
        OTHER.replace('.', "x"),
        format!("{OTHER}#7 by a friend"),
        format!("  0123456789abcdef0123456789abcdef {OTHER}\t9.1/1.2/1.2"),
        format!("17,\"{solution}\",\"{}\",34", OTHER.replace('.', "-")),
        format!("{{\"puzzle\":\"{OTHER}\",\"solution\":\"{solution}\"}}"),
        format!("“{OTHER}”"),
        format!("| 1 | `{}` |", OTHER.replace("...", "…")),
        format!("Puzzle #12: {OTHER}"),
        format!("https://example.org/12,{OTHER}"),
        each(" "),
        each(",").replace('.', ""),
        format_grid(OTHER, ".", |_, cells| cells.concat()).replace('\n', "/"),
        format!("[{}]", format_grid(OTHER, "0", |_, cells| format!("[{}],", cells.join(", "))).replace('\n', " ")),
    ] {
        assert_reads(&format!("id,puzzle\n{line}\n\n// next\n{PUZZLE}\n{line}"), &[OTHER, PUZZLE, OTHER]);
    }
}

#[test]
fn grids_in_common_layouts_are_read() {
    let rule = |index: usize, rule: &str| if index % 3 == 2 && index < 8 { format!("\n{rule}") } else { String::new() };
    let layouts: [&dyn Fn(&str) -> String; 13] = [
        &|p| format_grid(p, ".", |_, cells| cells.concat()),
        &|p| format_grid(p, "_", |_, cells| cells.concat()),
        &|p| format_grid(p, "-", |_, cells| cells.join(" ")),
        &|p| format_grid(p, "0", |_, cells| cells.join(" ") + "\n"),
        &|p| format_grid(p, ".", |i, cells| join_boxes(&cells, "", "|") + &rule(i, "-----------")),
        &|p| format_grid(p, ".", |i, cells| join_boxes(&cells, "", " ") + &rule(i, "---------")),
        &|p| format_grid(p, "*", |i, cells| join_boxes(&cells, " ", "  ") + &rule(i, "")),
        &|p| {
            format_grid(p, "·", |i, cells| {
                format!("│ {} │{}", join_boxes(&cells, " ", " │ "), rule(i, "├───┼───┼───┤"))
            })
        },
        &|p| format_grid(p, "0", |_, cells| format!("  [{}],", cells.join(", "))),
        &|p| format_grid(p, "", |_, cells| cells.join("\t")),
        &|p| format_grid(p, "", |_, cells| format!("\"{}\"", cells.join("\";\""))),
        &|p| {
            ",A,B,C,D,E,F,G,H,I\n".to_owned() + &format_grid(p, "", |i, cells| format!("{},{}", i + 1, cells.join(",")))
        },
        &|p| {
            "  1 2 3 4 5 6 7 8 9\n".to_owned()
                + &format_grid(p, ".", |i, cells| format!("{} {}", (b'A' + i as u8) as char, cells.join(" ")))
        },
    ];
    for layout in layouts {
        for title in ["", "\n", "Grid 01\n", "Sudoku no. 12345, hard\n\n", "2024-03-09\n", "# 3 of 375\n", "7\n"] {
            assert_reads(&format!("{title}{}", layout(PUZZLE)), &[PUZZLE]);
            assert_reads(
                &[OTHER, PUZZLE, OTHER].map(|puzzle| title.to_owned() + &layout(puzzle)).concat(),
                &[OTHER, PUZZLE, OTHER],
            );
        }
    }
}

#[test]
fn spreadsheets_with_margins() {
    let sheet =
        |before: &str, after: &str| format_grid(OTHER, "", |_, cells| format!("{before}{}{after}", cells.join(",")));
    assert_reads(&format!("Monday,,,,,,,,\n,,,,,,,,\n{0},,,,,,,,\n{0},,,,,,,,\n", sheet("", "")), &[OTHER, OTHER]);
    assert_reads(&sheet("", ",").repeat(2), &[OTHER, OTHER]);
    assert_reads(&format!(",,,,,,,,,,,\n{}", sheet(",", ",,")), &[OTHER]);
    let floats = format_grid(OTHER, "", |i, cells| {
        format!("{i},{}", cells.iter().map(|c| c.clone() + &".0"[..2 * c.len()]).collect::<Vec<_>>().join(","))
    });
    assert_reads(&format!(",0,1,2,3,4,5,6,7,8\n{floats}"), &[OTHER]);
    // The empty row of the puzzle could as well be the last one.
    assert_refuses(
        &(format_grid(PUZZLE, "", |_, cells| cells.join(",")) + ",,,,,,,,"),
        "line 2: from here to line 10 are 10 row(s) of 9 cells, which could hold a Sudoku of size 9 in several ways",
    );
}

#[test]
fn a_sheet_is_read_right_or_refused() {
    let with_blank_row = |row: usize| format!("{}.........{}", &OTHER[..9 * row], &OTHER[9 * row + 9..]);
    let files = [
        vec![OTHER.into()],
        vec![with_blank_row(0)],
        vec![with_blank_row(8), OTHER.into()],
        vec![with_blank_row(3), with_blank_row(0), with_blank_row(5)],
    ];
    let mut refused = [0; 2];
    for (puzzles, layout) in files.iter().flat_map(|puzzles| (0..1296).map(move |layout| (puzzles, layout))) {
        let mut rest = layout;
        let [left, top, bottom, spacer_count, bands, double, windows, zeros] =
            [3, 3, 3, 3, 2, 2, 2, 2].map(|choices| {
                let choice = rest % choices;
                rest /= choices;
                choice
            });
        let empty = |rows: usize| format!("{}\n", ",".repeat(8 + left)).repeat(rows);
        let sheet = |puzzle: &String| {
            format_grid(puzzle, ["", "0"][zeros], |row, cells| {
                let above = if row == 0 { 0 } else { double + bands * usize::from(row % 3 == 0) };
                empty(above) + &",".repeat(left) + &cells.join(",")
            })
        };
        let text = empty(top) + &Vec::from_iter(puzzles.iter().map(sheet)).join(&empty(spacer_count)) + &empty(bottom);
        let (read, result) = read_as(None, &text.replace('\n', ["\n", "\r\r\n"][windows]), usize::MAX);
        let read = Vec::from_iter(read.iter().map(|puzzle| puzzle.line(puzzle.cells())));
        assert!(if result.is_ok() { read == *puzzles } else { puzzles.starts_with(&read) }, "{read:?}\n{text}");
        refused[usize::from(zeros == 0 && (puzzles[0] != OTHER || bands + double == 2))] +=
            usize::from(result.is_err());
    }
    // Only a puzzle with an empty row, or two kinds of spacer at once, is ambiguous.
    assert!(refused[0] == 0 && refused[1] < 500, "{refused:?}");
}

#[test]
fn tables_with_a_bar_after_each_cell() {
    let table = |puzzle, blank| format_grid(puzzle, blank, |_, cells| format!("| {} |", cells.join(" | ")));
    let (rule, frame) = ("|---".repeat(9) + "|\n", "+---".repeat(9) + "+\n");
    for (puzzle, blank) in [(PUZZLE, " "), (OTHER, " "), (PUZZLE, ".")] {
        let rows = table(puzzle, blank);
        for text in [
            rows.replacen('\n', &format!("\n{rule}"), 1),
            format!("{}|\n{rule}{rows}", "|   ".repeat(9)),
            format!("| A | B | C | D | E | F | G | H | I |\n{rule}{}", rows.replace('3', "**3**")),
            frame.clone() + &rows.replace('\n', &format!("\n{frame}")),
        ] {
            assert_reads(&format!("{text}\n{text}"), &[puzzle, puzzle]);
        }
    }
    // Three digits in a row of six are not three boxes.
    let six: Sudoku = table("1.3.5..2.4.62.4.6..3.5.13.5.1..4.6.2", " ").parse().unwrap();
    assert_eq!(six.shape().boxes(), (2, 3));
}

#[test]
fn grids_as_programs_and_word_processors_write_them() {
    let each = |cells: Vec<String>, after: &str, separator| {
        Vec::from_iter(cells.into_iter().map(|c| c + after)).join(separator)
    };
    let list = |puzzle, blank| format_grid(puzzle, blank, |_, cells| format!("[{}],", cells.join(", ")));
    for p in [PUZZLE, OTHER] {
        for text in [
            format_grid(p, ".", |_, cells| format!("“{}”", cells.concat().replace("...", "…"))),
            format_grid(p, "−", |_, cells| format!("> \u{200e}{}", cells.join("\u{a0}"))),
            "9x9\n".to_owned() + &format_grid(p, ".", |_, cells| cells.concat()) + "\u{1a}",
            "sep=;\n".to_owned() + &format_grid(p, "0", |_, cells| each(cells, ",0", ";")),
            format_grid(p, "", |_, cells| cells.join(",") + "\t"),
            format_grid(p, "", |_, cells| cells.join(",") + "\r"),
            format_grid(p, "0", |_, cells| format!(" [{}]", each(cells, ".", " "))),
            format_grid(p, "0", |_, cells| each(cells, ".000000000000000000e+00", " ")),
            "\"\",V1,V2,V3,V4,V5,V6,V7,V8,V9\n".to_owned()
                + &format_grid(p, "NA", |i, cells| format!("\"{}\",{}", i + 1, cells.join(","))),
            "row,1,2,3,4,5,6,7,8,9\n".to_owned()
                + &format_grid(p, "", |i, cells| format!("{},{}", i + 1, cells.join(","))),
            format!("board = [{}]", list(p, "None")),
            format!("array([{}])", list(p, "0")),
        ] {
            assert_reads(&text, &[p]);
        }
    }
    assert_reads(",puzzle\n0,1.....2..3.....4\n", &["1.....2..3.....4"]);
    assert_refuses(&format!("{OTHER}\n{}", format_grid(OTHER, "o", |_, cells| cells.join(" "))), "line ");
}

#[test]
fn empty_rows_and_columns_make_no_grid_of_their_own() {
    for (puzzle, blank) in [(PUZZLE, ""), (OTHER, ""), (OTHER, "0")] {
        let sheet = format_grid(puzzle, blank, |_, cells| format!(",{}", cells.join(",")));
        assert_reads(&format!(",,,,,,,,,\n{sheet}"), &[puzzle]);
    }
    let with_blank_row = format!("{}.........{}", &OTHER[..36], &OTHER[45..]);
    for below in [0, 8, 9, 21_000] {
        let (sheet, empty) = (format_grid(&with_blank_row, "", |_, cells| cells.join(",")), ",,,,,,,,\n");
        assert_reads(&format!("Monday,,,,,,,,\n{empty}{sheet}{}", empty.repeat(below)), &[&with_blank_row]);
    }
    assert_reads(&format!("1,{OTHER},easy,36\n{}", ",,,\n".repeat(4)), &[OTHER]);
    assert_reads(&",,,\n".repeat(4), &["................"]);
    let labelled = format_grid(OTHER, "", |i, cells| format!(",{},{},", i + 1, cells.join(",")));
    assert_reads(&format!(",,1,2,3,4,5,6,7,8,9,\n{labelled},,,,,,,,,,,\n"), &[OTHER]);
    let short = format_grid(OTHER, "", |i, cells| format!("{},{}", i + 1, cells[1..].join(",")));
    assert_refuses(&format!(",A,B,C,D,E,F,G,H\n{short}"), "line 2: ");
}

#[test]
fn unusual_boxes_are_read_from_the_text() {
    let six = "1....6..6.2..1...55...3..4.1..3....2";
    let boxes = |shape: &str, text: &str| {
        let (puzzles, result) = read_as(shape.parse().ok(), text, usize::MAX);
        result.map(|()| Vec::from_iter(puzzles.iter().map(|puzzle| puzzle.shape().boxes())))
    };
    let lines = format!("{six} # boxes 3x2\n{six}\n{{\"boxes\": \"3x2\", \"puzzle\": \"{six}\"}}");
    assert_eq!(boxes("", &lines), Ok(vec![(3, 2), (2, 3), (3, 2)]));
    assert_eq!(boxes("2x3", &lines), Ok(vec![(2, 3); 3]));
    let labelled = format_grid(six, ".", |i, c| {
        format!("{} | {} | {} | {}", i + 1, c[..2].join(" "), c[2..4].join(" "), c[4..].join(" "))
    });
    assert_eq!(boxes("", &labelled), Ok(vec![(3, 2)]));
    #[cfg(feature = "formats")]
    assert_eq!(boxes("", &format!("{{\n\"puzzle\": \"{six}\",\n\"boxes\": \"3x2\"\n}}")), Ok(vec![(3, 2)]));
    for text in [format!("{six} # boxes 4x2"), format!("{{\"puzzle\": \"{six}\", \"boxes\": \"4x2\"}}")] {
        assert!(boxes("", &text).unwrap_err().needs_shape, "{text}");
    }
}

#[test]
fn every_size_and_notation_reads_back() {
    for size in ["4", "6", "3x2", "8", "10", "12", "16", "25"] {
        let shape: Shape = size.parse().unwrap();
        let mut puzzles = Generator::new(shape).puzzles(&Batch::new().node_limit(u64::MAX), 0..1).unwrap();
        let puzzle = puzzles.remove(0);
        let notations = [Notation::Numbers, Notation::FromOne, Notation::FromZero, Notation::Letters];
        for notation in notations.into_iter().take(if shape.size() > 10 { 4 } else { 1 }) {
            let puzzle = puzzle.clone().with_notation(notation);
            let (line, board) = (puzzle.line(puzzle.cells()), puzzle.draw(&[]).to_string());
            let mut texts = vec![board.clone(), board.repeat(2), puzzle.draw(puzzle.cells()).to_string()];
            if size != "3x2" {
                texts.extend([
                    format!("{line}\n{line}"),
                    format!("{{\"puzzle\":\"{line}\"}}"),
                    board.replace(['|', '+', '-'], ""),
                ]);
            }
            if notation != Notation::Numbers {
                texts.push(format_grid(&line, ".", |_, cells| cells.concat().to_lowercase()));
            }
            for text in texts {
                let (puzzles, result) = read_as(None, &text, usize::MAX);
                assert!(result.is_ok() && puzzles.iter().all(|read| *read == puzzle), "{result:?}\n{text}");
            }
        }
    }
}

#[test]
fn a_damaged_line_is_never_skipped_or_joined() {
    for index in 0..81 {
        let with = |replacement: &str| format!("{}{replacement}{}", &OTHER[..index], &OTHER[index + 1..]);
        for damaged in ["", "55", "o", "@", "é", "#"].map(with) {
            assert_refuses(&format!("{OTHER}\n{damaged}\n{OTHER}\n"), "line 2: ");
            assert_refuses(&format!("{OTHER}\n7,{damaged},{}\n", "123456789".repeat(9)), "line 2: ");
        }
        assert_refuses(&format!("{OTHER}\n{}\n{OTHER}\n", with(" ")), "line 2: ");
        let rows = format_grid(OTHER, ".", |_, cells| cells.concat());
        for replacement in ["", "55", "o", "@", " "] {
            let offset = index + index / 9;
            let damaged = format!("{}{replacement}{}", &rows[..offset], &rows[offset + 1..]);
            assert_refuses(&format!("{rows}{damaged}{rows}"), &format!("line {}: ", 10 + index / 9));
        }
    }
    assert_refuses(&OTHER[1..], "line 1: there are 80 cells, and a 9x9 puzzle has 81");
    assert_refuses(&OTHER.replacen('3', "%", 1), "line 1: '%' at row 1, column 4 is neither");
    assert_refuses(&format!("{OTHER} {PUZZLE}"), "line 1: there are two different puzzles");
    assert_refuses(&format!("{OTHER}\n{}", OTHER.replace('.', "o")), "line 2: 'o' at row 1, column 3");
    assert_refuses("2,5,,3,#N/A,,8,,\n3,,,,,8,,4,", "line 1: the cell \"#N/A\" is neither");
    assert_refuses("2,5,,3,inf,,8,,", "line 1: the cell \"inf\" is neither");
    assert_refuses("Dear diary", "line 1: the text ends without a puzzle; line 1 begins \"Dear diary\"");
    assert_refuses("puzzle\n2.50300800E+80", "line 2: a spreadsheet has rounded a puzzle");
    assert_refuses(&"1".repeat(100_000), "line 1: the line is longer");
}

#[test]
fn a_missing_row_is_never_made_up_from_the_next_grid() {
    let rows = format_grid(OTHER, ".", |_, cells| cells.concat());
    for separator in ["\n", "Next\n", "---+---+---\n"] {
        assert_refuses(&format!("{}{separator}{rows}", &rows[10..]), "line 1: from here to line");
    }
}

#[test]
fn sixteen_short_lines_need_a_size() {
    let text = "1.....2..3.....4\n".repeat(16);
    assert!(read_as(None, &text, 99).1.unwrap_err().needs_shape);
    assert_eq!(["4", "16"].map(|size| read_as(size.parse().ok(), &text, 99).0.len()), [16, 1]);
}
