//! The grid reader's invariant: random puzzles in random layouts read as the same puzzles, or as an error with a line.

use backtrail::puzzles::Queens;
use backtrail::puzzles::sudoku::{Shape, Sudoku};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::sudoku_text::read_as;

struct Generator(Xoshiro256PlusPlus);

impl Generator {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn next_below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next_below(choices.len())]
    }

    /// A valid grid with shuffled digits and random blanks. Some have blank rows, and some have no givens.
    fn generate_sudoku(&mut self, shape: Shape, may_be_empty: bool) -> Sudoku {
        let (size, (rows, columns)) = (shape.size(), shape.boxes());
        let mut digits = Vec::from_iter(1..=size as u8);
        (1..size).for_each(|index| digits.swap(index, self.next_below(index + 1)));
        let percent = self.choose(&[if may_be_empty { 0 } else { 50 }, 30, 30, 40, 50, 60, 100]);
        let blank_row = self.next_below(3 * size);
        let cells = (0..size * size).map(|cell| (cell / size, cell % size)).map(|(row, column)| {
            let is_given = self.next_below(100) < percent && row != blank_row;
            u8::from(is_given) * digits[(row % rows * columns + row / rows + column) % size]
        });
        Sudoku::new(shape, &Vec::from_iter(cells)).unwrap()
    }

    /// A title, a date, an identifier, a comment, a rule or nothing.
    fn generate_title(&mut self) -> String {
        let (day, month, year) = (1 + self.next_below(28), 1 + self.next_below(12), 1980 + self.next_below(60));
        // Above a grid of digits, a number with one digit for each column is indistinguishable from a row.
        let number = self.choose(&[2, 100, 10_000]) + self.next_below(90);
        match self.next_below(16) {
            0 => format!("{day}.{month}.{year}\n"),
            1 => format!("{year}-{month}-{day}\n"),
            2 => format!("{day:02}/{month:02}/{year}\n"),
            3 => format!("Grid {number:02}\n"),
            4 => format!("Puzzle #{number}, {day}.{month}.{year} (hard)\n"),
            5 => format!("#{number}\n"),
            6 => format!("// {number} of 375\n"),
            7 => format!("{number}\n"),
            8 => format!("No. {number}\n\n"),
            9 => format!("id: {:08x}\n", self.0.next_u32()),
            10 => format!("{}\n", self.choose(&["=", "-"]).repeat(10 + self.next_below(25))),
            11 => format!("https://example.org/{year}/{number}\n"),
            _ => String::new(),
        }
    }

    /// Writes `cells` as rows in the layout numbered `layout`. An empty string is a blank.
    fn format_rows(&mut self, cells: &[String], layout: usize, blank: &str, boxes: (usize, usize)) -> String {
        let size = cells.len().isqrt();
        let header = Vec::from_iter((b'A'..).take(size).map(|letter| char::from(letter).to_string()));
        let mut text = match layout {
            6 => format!(",{}\n", header.join(",")),
            7 => format!("| {} |\n{}|\n", header.join(" | "), "|---".repeat(size)),
            8 => format!("  {}\n", header.join(" ")),
            _ => String::new(),
        };
        for (index, row) in cells.chunks(size).enumerate() {
            let marked = Vec::from_iter(row.iter().map(|cell| if cell.is_empty() { blank } else { cell }));
            let join_boxes = |separator: &str, bar: &str| {
                Vec::from_iter(marked.chunks(boxes.1).map(|group| group.join(separator))).join(bar)
            };
            let line = match layout {
                0 => marked.concat(),
                1 => marked.join(" "),
                2 => join_boxes("", "|"),
                3 => format!("| {} |", join_boxes(" ", " | ")),
                4 => row.join(";"),
                5 => format!("\"{}\"", marked.join("\",\"")),
                6 => format!("{},{}", index + 1, row.join(",")),
                7 => format!("| {} |", row.join(" | ")),
                8 => format!("{} {}", size - index, marked.join(" ")),
                _ => format!("[{}],", marked.join(", ")),
            };
            if matches!(layout, 2 | 3) && index > 0 && index % boxes.0 == 0 {
                text += &(line.replace(|symbol| symbol != '|', "-").replace('|', ["-", "+"][layout - 2]) + "\n");
            }
            text += &format!("{line}{}\n", if self.next_below(40) == 0 { " # checked" } else { "" });
        }
        text
    }

    fn format_record(&mut self, cells: &[String], blank: &str) -> String {
        let line = String::from_iter(cells.iter().map(|cell| if cell.is_empty() { blank } else { cell }));
        let number = self.next_below(1000);
        match self.next_below(6) {
            0 => format!("#{number},{line}\n"),
            1 => format!("{:016x} {line} {number}.5\n", self.0.next_u64()),
            2 => format!("{{\"id\":{number},\"puzzle\":\"{line}\"}}\n"),
            3 => format!("2024-3-15;\"{line}\";easy\n"),
            4 => format!("https://example.org/?id={number}&p={line}\n"),
            _ => format!("{line}\n"),
        }
    }
}

/// Asserts that at most `max_percent` of the cases were refused, so that refusing everything does not pass.
fn run_cases(max_percent: u64, is_accepted: impl Fn(u64) -> bool) {
    let case_count = 10_000 * std::env::var("DAMAGE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let refusal_count = (0..case_count).filter(|&seed| !is_accepted(seed)).count() as u64;
    assert!(100 * refusal_count <= max_percent * case_count, "{refusal_count} of {case_count} were refused");
}

#[test]
fn sudokus_read_as_written_or_as_an_error() {
    run_cases(5, |seed| {
        let mut generator = Generator::new(seed);
        let shape = Shape::of_size(generator.choose(&[4, 6, 8, 9, 9, 9, 9, 9])).unwrap();
        let (mut text, mut expected) = (String::new(), Vec::new());
        let (mut layout, blank) =
            (generator.next_below(13), generator.choose(&[".", ".", "0", "0", "_", "-", "*", "x"]));
        for _ in 0..1 + generator.next_below(4) {
            if generator.next_below(5) == 0 {
                (text, layout) = (text + "Next section\n", generator.next_below(13));
            }
            // Without givens, a sheet of empty fields is a margin, and a line of 16 dashes is a rule.
            let may_be_empty = !matches!(layout, 4 | 7) && (layout < 10 || shape.size() > 4 || !"_-*".contains(blank));
            let puzzle = std::iter::repeat_with(|| generator.generate_sudoku(shape, may_be_empty))
                .find(|puzzle| may_be_empty || puzzle.cells().iter().any(|&digit| digit > 0))
                .unwrap();
            let cells = Vec::from_iter(puzzle.cells().iter().map(|digit| digit.to_string().replace('0', "")));
            text += &generator.generate_title();
            text += &match layout {
                10.. => generator.format_record(&cells, blank),
                _ => generator.format_rows(&cells, layout, blank, shape.boxes()),
            };
            text += generator.choose(&["", "\n", "\n"]);
            expected.push(puzzle);
        }
        let (puzzles, result) = read_as(None, &text, 1 + generator.next_below(500));
        let is_correct = match &result {
            Ok(()) => puzzles == expected,
            Err(error) => expected.starts_with(&puzzles) && (1..=text.lines().count()).contains(&error.line),
        };
        let found = Vec::from_iter(puzzles.iter().map(|puzzle| puzzle.line(puzzle.cells())));
        assert!(is_correct, "seed {seed}: {result:?}, {found:?}\n{text}");
        result.is_ok()
    });
}

#[test]
fn a_board_reads_as_written_or_as_an_error() {
    run_cases(10, |seed| {
        let mut generator = Generator::new(seed);
        let (size, queen) = (4 + generator.next_below(10), generator.choose(&["Q", "1", "♛"]));
        let marks = ["", "", "", "", "", "", "", queen, "X"];
        let cells = Vec::from_iter((0..size * size).map(|_| generator.choose(&marks).to_owned()));
        let (layout, blank) = (generator.next_below(10), generator.choose(&[".", "0", "_"]));
        let text = generator.generate_title()
            + &generator.format_rows(&cells, layout, blank, (size, size))
            + &generator.generate_title();
        match text.parse::<Queens>() {
            Ok(board) => {
                let expected =
                    cells.iter().map(|cell| if cell.is_empty() { ".".into() } else { cell.replace(queen, "Q") });
                let found = board.draw(&[]).to_string().replace([' ', '\n'], "");
                assert_eq!(found, String::from_iter(expected), "seed {seed}:\n{text}");
                true
            }
            Err(error) => {
                assert!(error.to_string().starts_with("line"), "seed {seed}: {error}\n{text}");
                false
            }
        }
    });
}
