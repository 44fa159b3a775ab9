//! Every reader on randomly damaged text: the outcome is an answer or a clear error.
//!
//! `DAMAGE_ROUNDS=100 cargo test --test library damage` tries a hundred times as many seeds.

use std::assert_matches;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use backtrail::Solver;
use backtrail::cover::Dlx;
use backtrail::job::{Job, JobError};
use backtrail::puzzles::Queens;
use backtrail::puzzles::sudoku::Sudoku;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::sudoku_text::{OTHER, PUZZLE, format_grid, read_as};
use crate::support::brute_force;

const NUMBERS: [&str; 12] = [
    "0",
    "-1",
    "7",
    "256",
    "4294967296",
    "-4294967296",
    "4611686018427387903",
    "-4611686018427387903",
    "18446744073709551615",
    "999999999999999999999999999999999999999999",
    "1e+308",
    "1.5",
];

const STRAY_TOKENS: [&str; 14] = ["é", "…", "\0", "\u{1a}", "\r", "\t", "\"", "%", "#", "//", "-", "|", ":", ","];

struct Mutator(Xoshiro256PlusPlus);

impl Mutator {
    fn next_below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn choose<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.next_below(choices.len().max(1))).cloned()
    }

    /// Flips, drops or repeats one byte.
    fn mutate_byte(&mut self, bytes: &mut Vec<u8>) {
        let index = self.next_below(bytes.len());
        match self.next_below(3) {
            0 => bytes[index] ^= 1 << self.next_below(8),
            1 => _ = bytes.remove(index),
            _ => bytes.insert(index, bytes[index]),
        }
    }

    /// Changes only numbers, which gets past a grammar to the code behind it.
    fn mutate_number(&mut self, bytes: &mut Vec<u8>) {
        let mut numbers = split_runs(bytes, |a, b| is_in_word(a) && is_in_word(b));
        numbers.retain(|run| bytes[run.start].is_ascii_digit());
        if let (Some(run), Some(number)) = (self.choose(&numbers), self.choose(&NUMBERS)) {
            bytes.splice(run, number.bytes());
        }
    }

    /// Does anything to a byte, a token or a line.
    fn mutate_any(&mut self, bytes: &mut Vec<u8>) {
        let units = match self.next_below(3) {
            0 => split_runs(bytes, |_, _| false),
            1 => split_runs(bytes, |a, b| is_in_word(a) && is_in_word(b)),
            _ => split_runs(bytes, |a, _| a != b'\n'),
        };
        let (Some(one), Some(other)) = (self.choose(&units), self.choose(&units)) else { return };
        let (this, that) = (bytes[one.clone()].to_vec(), bytes[other.clone()].to_vec());
        let replacement = match self.next_below(9) {
            0 => return self.mutate_byte(bytes),
            1 => return self.mutate_number(bytes),
            2 => return bytes.truncate(one.start),
            3 => Vec::new(),
            4 => this.repeat([2, 2, 3, 40][self.next_below(4)]),
            5 => that,
            6 if one.end <= other.start => {
                bytes.splice(other, this);
                that
            }
            7 => {
                ["[", "{", "f(", "{\"a\":"][self.next_below(4)].repeat([3, 150, 150, 20_000][self.next_below(4)]).into()
            }
            _ => STRAY_TOKENS[self.next_below(STRAY_TOKENS.len())].into(),
        };
        bytes.splice(one, replacement);
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Cuts `bytes` wherever two neighbours are not `joined`.
fn split_runs(bytes: &[u8], joined: impl Fn(u8, u8) -> bool) -> Vec<Range<usize>> {
    let offset = |end: &mut usize, run: &[u8]| Some(std::mem::replace(end, *end + run.len())..*end);
    bytes.chunk_by(|&a, &b| joined(a, b)).scan(0, offset).collect()
}

/// Gives `check` each sample, damaged in one to `max_mutations` positions. `check` says whether the text was
/// accepted, and both outcomes must occur, or the damage tests nothing.
fn check_mutations(
    samples: &[impl AsRef<str>],
    seeds: u64,
    (mutate, max_mutations): (fn(&mut Mutator, &mut Vec<u8>), usize),
    check: impl Fn(&str, &str) -> bool,
) {
    let seeds = seeds * std::env::var("DAMAGE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for sample in samples.iter().map(AsRef::as_ref) {
        assert!(check(sample, sample), "{sample}");
        let is_accepted = |&seed: &u64| {
            let (mut mutator, mut bytes) = (Mutator(Xoshiro256PlusPlus::seed_from_u64(seed)), Vec::from(sample));
            (0..=mutator.next_below(max_mutations)).for_each(|_| mutate(&mut mutator, &mut bytes));
            let text = String::from_utf8_lossy(&bytes);
            catch_unwind(AssertUnwindSafe(|| check(sample, &text))).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
        };
        let accepted = (0..seeds).filter(is_accepted).count() as u64;
        assert!(0 < accepted && accepted < seeds, "{accepted} of {seeds} were accepted:\n{sample}");
    }
}

/// Asserts that the message begins with a line that `text` has, unless it says that the text has nothing to read.
#[track_caller]
fn assert_names_a_line(error: impl ToString, text: &str) {
    let message = error.to_string();
    let line = message.split([' ', ':']).nth(1).and_then(|number| number.parse::<usize>().ok());
    let is_in_text = line.is_some_and(|line| (1..=text.split(['\n', '\r']).count()).contains(&line));
    assert!(is_in_text || message.starts_with("there is no "), "{message}");
}

fn build_sudoku_samples() -> Vec<String> {
    let both = |layout: &dyn Fn(&str) -> String| layout(OTHER) + &layout(PUZZLE);
    let labelled = |index: usize, cells: Vec<String>| format!("{},{}", index + 1, cells.join(","));
    let markdown = |_, cells: Vec<String>| format!("| {} |", cells.join(" | "));
    vec![
        format!("{OTHER}\n{PUZZLE}\r\n{OTHER}\n"),
        format!("id,puzzle,rating\n1,\"{OTHER}\",2.5\n2,\"{PUZZLE}\",7.1\n"),
        both(&|puzzle| "Grid\n".to_owned() + &format_grid(puzzle, "0", |_, cells| cells.concat())),
        both(&|puzzle| puzzle.parse::<Sudoku>().unwrap().draw(&[]).to_string()),
        both(&|puzzle| ",A,B,C,D,E,F,G,H,I\n".to_owned() + &format_grid(puzzle, "", labelled) + "\n"),
        both(&|puzzle| "Next\n".to_owned() + &format_grid(puzzle, " ", markdown)),
        format_grid(&"1.3.5.7.9.B.D.F..2.4.6.8.A.C.E.G".repeat(8), ".", |_, cells| cells.join(" ")),
    ]
}

#[test]
fn sudokus_read_alike_in_any_chunks() {
    let mut samples = build_sudoku_samples();
    samples.push("1.....2..3.....4\n{\"puzzle\":\"1....6..6.2..1...55...3..4.1..3....2\",\"boxes\":\"3x2\"}\n".into());
    check_mutations(&samples, 200, (Mutator::mutate_any, 3), |_, text| {
        let (puzzles, outcome) = read_as(None, text, usize::MAX);
        assert_eq!(read_as(None, text, 7), (puzzles.clone(), outcome.clone()));
        assert!(puzzles.iter().all(|puzzle| Sudoku::new(puzzle.shape(), puzzle.cells()).is_ok()));
        assert!(outcome.is_err() || !puzzles.is_empty());
        outcome.map_err(|error| assert_names_a_line(error, text)).is_ok()
    });
}

#[test]
fn a_byte_mutation_never_loses_or_shifts_a_sudoku() {
    check_mutations(&build_sudoku_samples(), 300, (Mutator::mutate_byte, 1), |sample, text| {
        let (clean, (puzzles, outcome)) = (read_as(None, sample, usize::MAX).0, read_as(None, text, usize::MAX));
        let cells = |puzzles: &[Sudoku]| Vec::from_iter(puzzles.iter().flat_map(Sudoku::cells).copied());
        let changed = cells(&clean).into_iter().zip(cells(&puzzles)).filter(|(a, b)| a != b).count();
        assert!(changed <= 1 && (outcome.is_err() || cells(&clean).len() == cells(&puzzles).len()));
        outcome.is_ok()
    });
}

const BOARDS: [&str; 5] = [
    "# mine\n..Q...\nX.....\n......\n...X..\n......\n.....X\n",
    "0 0 1 0 0\n0 0 0 0 0\n0 0 0 0 0\n1 0 0 0 0\n0 0 0 0 0\n",
    "  a b c d\n4 . . ♛ . 4\n3 X . . . 3\n2 . . . . 2\n1 . . . X 1\n",
    "Board,,,,\n,A,B,C,D\n1,,,Q,\n2,X,,,\n3,,,,\n4,,,,X\n",
    "|   |   |   |   |\n|---|---|---|---|\n|   |   | Q |   |\n| X |   |   |   |\n|   |   |   |   |\n|   |   |   | X |\n",
];

#[test]
fn a_board_that_is_read_can_be_drawn_and_read_again() {
    check_mutations(&BOARDS, 1000, (Mutator::mutate_any, 3), |_, text| {
        let drawn = |text: &str| text.parse::<Queens>().map(|queens| queens.draw(&[]).to_string());
        let drawing = drawn(text).map_err(|error| assert_names_a_line(error, text));
        drawing.map(|drawing| assert_eq!(drawn(&drawing), Ok(drawing))).is_ok()
    });
}

#[test]
fn a_byte_mutation_never_resizes_a_board() {
    check_mutations(&BOARDS, 500, (Mutator::mutate_byte, 1), |sample, text| {
        text.parse::<Queens>().map(|read| assert_eq!(read.size(), sample.parse::<Queens>().unwrap().size())).is_ok()
    });
}

#[test]
fn a_cover_that_is_read_has_the_count_of_brute_force() {
    let sample = "| A comment.\np q r | x y\np x:1\np x:2 y\nq x:1 y:3\nq r x:2\n\nr y:3\nx\nr\n";
    check_mutations(&[sample], 2000, (Mutator::mutate_any, 3), |_, text| {
        let Ok(Dlx { cover, .. }) = Dlx::parse(text).map_err(|error| assert_names_a_line(error, text)) else {
            return false;
        };
        assert_eq!(Solver::new(&cover).threads(1).count(), Ok(brute_force(&cover).len() as u128));
        true
    });
}

#[cfg(feature = "flatzinc")]
#[test]
fn flatzinc_is_solved_or_refused() {
    use backtrail::flatzinc::{Options, solve};

    let sample = "predicate p(var int: x);\narray [1..2] of int: w = [2, -3];\nvar 1..4: x :: output_var;
        var {1, 3}: y;\nvar -9..9: z;\nvar bool: b; % A comment.
        array [1..2] of var int: a :: output_array([1..2]) = [x, y];
        constraint int_lin_le_reif(w, a, 1, b);\nconstraint int_div(z, 2, y);
        constraint array_var_int_element(2, a, y);\nconstraint int_pow(x, 1, x);
        constraint fzn_cumulative(a, [1, 2], [1, 1], 2);\nconstraint backtrail_table(a, [2, 1]);
        constraint backtrail_regular([y], 1, [1], 1, 1..1);\nconstraint backtrail_circuit(a, 1);
        solve :: restart_luby(5) :: note(\"a\", 1.5) :: int_search(a, first_fail, indomain_split, complete) maximize z;";
    let other = "set of int: s = {1, 3, 4};\nvar 0..5: x :: output_var;\nvar 1..3: y :: output_var;\nvar -2..20: z;
        var 0..2: n;\nconstraint set_in(x, s);\nconstraint int_times(x, y, z);\nconstraint int_mod(z, 2, n);
        constraint fzn_all_different_int([x, y, 2]) :: domain;\nconstraint fzn_count_eq([x, y, z], 3, 2);
        constraint fzn_global_cardinality([x, y], [1, 3], [1, n]);\nconstraint fzn_disjunctive([x, y], [1, 2]);
        constraint backtrail_inverse([n], 1, [1], 1);\nconstraint backtrail_lex_less([y, 1], [x, 2]);
        constraint int_lin_eq([1, -2], [x, y], 1) :: domain;\nconstraint backtrail_element(y, [3, 0], z, 1);
        solve :: restart_geometric(1.5, 2) satisfy;";
    let mut options = Options::default();
    options.time_limit = Some(std::time::Duration::from_millis(20));
    let check = |_: &str, text: &str| {
        let mut printed = String::new();
        let outcome = solve(text, &options, |lines| {
            printed += lines;
            Ok(())
        });
        let is_answer = printed.ends_with("-----\n") || printed.ends_with("=====\n");
        assert!(if outcome.is_ok() { is_answer } else { printed.is_empty() }, "{printed}");
        outcome.map_err(|error| assert_names_a_line(error, text)).is_ok()
    };
    check_mutations(&[sample, other], 1000, (Mutator::mutate_any, 2), check);
    check_mutations(&[sample, other], 500, (Mutator::mutate_number, 3), check);
}

#[test]
fn a_job_file_is_refused_or_means_the_same() {
    let stored =
        |name| std::fs::read_to_string(format!("{}/tests/fixtures/version-1/{name}.json", env!("CARGO_MANIFEST_DIR")));
    let samples = ["queens", "board", "cover", "part", "fingerprint"].map(|name| stored(name).unwrap());
    check_mutations(&samples, 300, (Mutator::mutate_any, 2), |sample, text| match Job::from_json(text) {
        Ok(job) => {
            assert_eq!(job, Job::from_json(sample).unwrap());
            true
        }
        Err(error) => {
            assert_matches!(error, JobError::Damaged(_) | JobError::NotAJob | JobError::Newer(_));
            false
        }
    });
}
