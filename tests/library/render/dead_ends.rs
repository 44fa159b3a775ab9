//! The reason that a replay gives for each dead end, checked against the rules of the problem.

use std::collections::BTreeSet;
use std::fmt::Debug;

use backtrail::cover::Dlx;
use backtrail::puzzles::sudoku::{Generator, Shape};
use backtrail::puzzles::{Queens, Sudoku};
use backtrail::render::{Board, Cell, Grid, Replay};
use backtrail::trace::{Branch, Step, Trace, Until};
use backtrail::{Assignment, Batch, Objective, Problem, Solver};
use serde_json::{Value, from_value};

use crate::support::{create_problem, hash_inputs, is_queen_consistent};

type Square = (usize, usize);

/// A dead end as the page shows it.
#[derive(Debug)]
struct DeadEnd<V> {
    reason: String,
    /// The squares inside the outlines.
    outlined: Vec<Square>,
    /// Each implied value's variable and label.
    implied: Vec<(usize, String)>,
    assigned: Vec<(usize, V)>,
    path: Vec<Branch<V>>,
}

impl<V> DeadEnd<V> {
    /// The reason with `#` for each number, and the numbers.
    fn parse_reason(&self) -> (String, Vec<usize>) {
        let is_digit = |character: char| character.is_ascii_digit();
        let numbers = self.reason.split(|character| !is_digit(character)).filter_map(|part| part.parse().ok());
        let template = Vec::from_iter(self.reason.split(is_digit).filter(|part| !part.is_empty())).join("#");
        (template, numbers.collect())
    }
}

fn read_dead_ends<V: Clone>(trace: &Trace<V>, replay: Replay<V>) -> Vec<DeadEnd<V>> {
    let html = replay.html();
    let extract = |start, end| html.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let labels = Vec::from_iter(extract("hidden><i>", "</i></div>").split("</i><i>"));
    let data: Value = serde_json::from_str(extract("application/json\">", "</script>")).unwrap();
    let get_index = |value: &Value| value.as_u64().unwrap() as usize;

    let (mut assigned, mut path, mut level_starts, mut dead_ends) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, step) in trace.steps().iter().enumerate() {
        match step {
            Step::Take(branch) => {
                level_starts.push(assigned.len());
                path.push(branch.clone());
                if let Branch::Value(variable, value) = branch {
                    assigned.push((*variable, value.clone()));
                }
            }
            Step::Force(values) => assigned.extend_from_slice(values),
            Step::Retreat => {
                path.pop();
                assigned.truncate(level_starts.pop().unwrap());
            }
            Step::DeadEnd => {
                let explanation = data["explanations"][get_index(&data["steps"][index][1])].clone();
                let (text, _, regions, implied): (usize, isize, Vec<[usize; 4]>, Vec<usize>) =
                    from_value(explanation).unwrap();
                let outlined = regions.into_iter().flat_map(|[top, left, height, width]| {
                    (0..height * width).map(move |offset| (top + offset / width, left + offset % width))
                });
                let implied = implied.into_iter().map(|index| &data["assignments"][index]);
                dead_ends.push(DeadEnd {
                    reason: labels[text].into(),
                    outlined: outlined.collect(),
                    implied: implied.map(|entry| (get_index(&entry[0]), labels[get_index(&entry[2])].into())).collect(),
                    assigned: assigned.clone(),
                    path: path.clone(),
                });
            }
            _ => {}
        }
    }
    dead_ends
}

fn record_trace<P: Problem>(problem: P) -> Trace<P::Value> {
    Solver::new(problem).trace(Until::end().or_steps(600)).unwrap()
}

fn list_reasons<V: Clone + Debug>(trace: &Trace<V>) -> Vec<String> {
    read_dead_ends(trace, Replay::new(trace)).into_iter().map(|dead_end| dead_end.reason).collect()
}

fn attacks(a: Square, b: Square) -> bool {
    a.0 == b.0 || a.1 == b.1 || a.0.abs_diff(b.0) == a.1.abs_diff(b.1)
}

/// Asserts that the reason is true of `board`, and returns its template.
fn verify_queens_reason(board: &Queens, dead_end: &DeadEnd<usize>) -> String {
    let queens = [board.placed(), &dead_end.assigned].concat();
    let is_safe = |&square: &Square| !board.is_blocked(square) && !queens.iter().any(|&queen| attacks(queen, square));
    let (template, numbers) = dead_end.parse_reason();
    let get_square = |index: usize| (numbers[index] - 1, numbers[index + 1] - 1);
    let is_row = template.to_lowercase().contains("row #");
    let line =
        Vec::from_iter((0..board.size()).map(|i| if is_row { (numbers[0] - 1, i) } else { (i, numbers[0] - 1) }));
    let is_empty_line = dead_end.outlined == line && !line.iter().any(|square| queens.contains(square));
    let is_true = match &*template {
        "Row # has no safe square." | "Column # has no safe square." => is_empty_line && !line.iter().any(is_safe),
        "Every safe square in row # leads to a conflict." | "Every safe square in column # leads to a conflict." => {
            is_empty_line && line.iter().any(is_safe)
        }
        "The piece in row #, column # attacks the one in row #, column #." => {
            let (a, b) = (get_square(0), get_square(2));
            a != b && attacks(a, b) && queens.contains(&a) && queens.contains(&b) && dead_end.outlined == [a, b]
        }
        "The given queen in row #, column # is on a blocked square." => {
            board.placed().contains(&get_square(0)) && board.is_blocked(get_square(0))
        }
        _ => false,
    };
    assert!(is_true, "{dead_end:?} on\n{}", board.draw(&[]));
    template
}

#[test]
fn every_queens_reason_is_true() {
    let mut boards =
        vec![Queens::new(3), Queens::new(40), format!("{}...Q....", "........\n".repeat(7)).parse().unwrap()];
    // Boards of more than 10 rows with many blocked squares are searched as exact cover.
    for seed in 0..300 {
        let (size, blocked_percent) = ([5, 8, 10, 13, 16, 34][seed % 6], seed / 6 % 5 * 15);
        let get_random = |index, kind, bound| hash_inputs([seed, index, kind, 0, 0]) % bound;
        let mut board = Queens::new(size);
        for index in (0..size * size).filter(|&index| get_random(index, 0, 100) < blocked_percent) {
            board.block((index / size, index % size)).unwrap();
        }
        for index in 0..get_random(0, 1, 4) {
            board.place((get_random(index, 2, size), get_random(index, 3, size))).unwrap();
        }
        boards.push(board);
    }
    let mut templates = BTreeSet::new();
    for board in &boards {
        let trace = record_trace(board);
        let dead_ends = read_dead_ends(&trace, board.replay(&trace));
        templates.extend(dead_ends.iter().map(|dead_end| verify_queens_reason(board, dead_end)));
    }
    assert_eq!(templates.len(), 6, "each kind of reason occurs: {templates:?}");
}

#[test]
fn a_custom_board_finds_its_given_pieces() {
    let board: Queens = format!("{}...Q....", "........\n".repeat(7)).parse().unwrap();
    let (trace, empty_board) = (record_trace(&board), Queens::new(8));
    let assumed_trace = Solver::new(&empty_board).assuming([(7, 3)]).trace(Until::end()).unwrap();
    let lettered =
        Grid::from_fn(8, 8, |row, column| if (row, column) == (7, 3) { Cell::new('Q') } else { Cell::blank() });
    for (trace, grid) in [(&trace, board.draw(&[])), (&trace, lettered), (&assumed_trace, empty_board.draw(&[]))] {
        let replay = Replay::new(trace).board(Board::new(grid, |row, &column| (row, column)).pieces('♛', attacks));
        let dead_ends = read_dead_ends(trace, replay);
        assert!(dead_ends.len() > 10);
        dead_ends.iter().for_each(|dead_end| _ = verify_queens_reason(&board, dead_end));
    }
}

#[test]
fn a_line_that_needs_no_piece_is_no_reason() {
    // Three rooks on a board of four rows and columns. The third has no value, though each rook closes two lines.
    let trace = record_trace(create_problem(3, 16, |rooks, rook, square| {
        rook < 2 && rooks.iter().all(|(_, &other)| other / 4 != square / 4 && other % 4 != square % 4)
    }));
    let grid = Grid::from_fn(4, 4, |row, _| if row == 3 { Cell::new('X') } else { Cell::blank() });
    let board = Board::new(grid, |_, &square| (square / 4, square % 4)).pieces('♜', |a, b| a.0 == b.0 || a.1 == b.1);
    let dead_ends = read_dead_ends(&trace, Replay::new(&trace).board(board.given_pieces([])));
    let reasons = BTreeSet::from_iter(dead_ends.iter().map(|dead_end| &*dead_end.reason));
    assert_eq!(reasons, ["Variable 2: every remaining value leads to a conflict."].into());
}

/// The cells of each row, each column and each box.
fn list_units(shape: Shape) -> Vec<Vec<usize>> {
    let (size, (height, width)) = (shape.size(), shape.boxes());
    let get_units = |cell: usize| [cell / size, cell % size, cell / size / height * height + cell % size / width];
    let list_cells =
        |unit: usize| (0..size * size).filter(|&cell| get_units(cell)[unit / size] == unit % size).collect();
    (0..3 * size).map(list_cells).collect()
}

/// Removes a digit from a unit wherever another unit needs it in their intersection, until nothing changes.
fn apply_locked_candidates(candidates: &mut [BTreeSet<usize>], units: &[Vec<usize>]) {
    loop {
        let previous = candidates.to_vec();
        for (unit, digit) in units.iter().flat_map(|unit| (1..=unit.len()).map(move |digit| (unit, digit))) {
            let cells = Vec::from_iter(unit.iter().filter(|&&cell| candidates[cell].contains(&digit)));
            for other in units.iter().filter(|other| !cells.is_empty() && cells.iter().all(|cell| other.contains(cell)))
            {
                other.iter().filter(|cell| !unit.contains(cell)).for_each(|&cell| _ = candidates[cell].remove(&digit));
            }
        }
        if previous == candidates {
            return;
        }
    }
}

/// Asserts that the reason is true of `puzzle`, and returns its template with `unit` for the kind of unit.
fn verify_sudoku_reason(puzzle: &Sudoku, dead_end: &DeadEnd<u8>) -> String {
    let (size, units) = (puzzle.shape().size(), list_units(puzzle.shape()));
    let mut digits = Vec::from_iter(puzzle.cells().iter().map(|&digit| usize::from(digit)));
    dead_end.assigned.iter().for_each(|&(cell, digit)| digits[cell] = digit.into());
    for (cell, label) in &dead_end.implied {
        assert_eq!(std::mem::replace(&mut digits[*cell], label.parse().unwrap()), 0, "{dead_end:?}");
    }
    let list_candidates = |cell: usize| {
        let peers = units.iter().filter(|unit| unit.contains(&cell)).flatten();
        let used = Vec::from_iter(peers.map(|&peer| digits[peer]));
        (1..=size)
            .filter(|digit| if digits[cell] == 0 { !used.contains(digit) } else { digits[cell] == *digit })
            .collect()
    };
    let mut candidates: Vec<BTreeSet<usize>> = (0..size * size).map(list_candidates).collect();
    for branch in &dead_end.path {
        if let &Branch::Range(cell, first, Some(last)) = branch {
            candidates[cell].retain(|&digit| (first..=last).contains(&(digit as u8)));
        }
    }

    let (mut template, numbers) = dead_end.parse_reason();
    let unit_kind = ["in row", "in column", "in box"].into_iter().enumerate().find(|kind| template.contains(kind.1));
    let cells = match unit_kind {
        Some((kind, name)) => {
            template = template.replace(name, "in unit");
            units[kind * size + numbers[1] - 1].clone()
        }
        None => vec![(numbers[0] - 1) * size + numbers[1] - 1],
    };
    assert_eq!(dead_end.outlined, Vec::from_iter(cells.iter().map(|cell| (cell / size, cell % size))), "{dead_end:?}");
    let has_candidate = |candidates: &[BTreeSet<usize>]| match unit_kind {
        Some(_) => cells.iter().any(|&cell| candidates[cell].contains(&numbers[0])),
        None => !candidates[cells[0]].is_empty(),
    };
    let digit_count = cells.iter().filter(|&&cell| digits[cell] == numbers[0]).count();
    let is_true = match &*template {
        "The digit # is repeated in unit #." => dead_end.implied.is_empty() && digit_count > 1,
        "There is no digit for row #, column #." | "There is no cell for # in unit #." => {
            dead_end.implied.is_empty() && !has_candidate(&candidates)
        }
        "Propagation leaves no digit for row #, column #." | "Propagation leaves no cell for # in unit #." => {
            apply_locked_candidates(&mut candidates, &units);
            !has_candidate(&candidates)
        }
        "Every candidate for row #, column # leads to a conflict." => {
            digits[cells[0]] == 0 && has_candidate(&candidates)
        }
        "Every cell for # in unit # leads to a conflict." => digit_count == 0 && has_candidate(&candidates),
        _ => false,
    };
    assert!(is_true, "{dead_end:?} on\n{}", puzzle.draw(&[]));
    template
}

#[test]
fn every_sudoku_reason_is_true() {
    let hard = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
    let mut puzzles: Vec<Sudoku> = vec![hard.parse().unwrap()];
    for (box_rows, box_columns) in [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3), (3, 4)] {
        let shape = Shape::new(box_rows, box_columns).unwrap();
        for (seed, puzzle) in Generator::new(shape).puzzles(&Batch::new(), 0..3).unwrap().iter().enumerate() {
            // One given more or one changed mostly leaves no solution, at various depths.
            for variant in 0..20 {
                let (mut cells, get_random) =
                    (puzzle.cells().to_vec(), |kind| hash_inputs([seed, variant, kind, 0, 0]));
                cells[get_random(0) % puzzle.variables()] = (get_random(1) % shape.size()) as u8 + 1;
                puzzles.push(Sudoku::new(shape, &cells).unwrap());
            }
        }
    }
    for size in [16, 25] {
        let shape = Shape::of_size(size).unwrap();
        let side = size.isqrt();
        let get_digit = |cell: usize| ((cell / size % side * side + cell / size / side + cell % size) % size + 1) as u8;
        let cells = (0..size * size).map(|cell| if hash_inputs([cell; 5]) % 100 < 38 { get_digit(cell) } else { 0 });
        puzzles.push(Sudoku::new(shape, &Vec::from_iter(cells)).unwrap());
    }
    let mut templates = BTreeSet::new();
    for puzzle in &puzzles {
        let trace = record_trace(puzzle);
        let dead_ends = read_dead_ends(&trace, puzzle.replay(&trace));
        templates.extend(dead_ends.iter().map(|dead_end| verify_sudoku_reason(puzzle, dead_end)));
    }
    assert_eq!(templates.len(), 7, "each kind of reason occurs: {templates:?}");
}

/// Asserts that each reason names an unassigned variable, and that `explain_dead_ends` names only ones with no value.
fn verify_generic_reasons<P: Problem<Value: Debug>>(problem: &P) -> BTreeSet<String> {
    let trace = record_trace(problem).explain_dead_ends(problem);
    let verify_reason = |dead_end: DeadEnd<P::Value>| {
        let (template, numbers) = dead_end.parse_reason();
        let mut assigned = Assignment::new(problem.variables());
        dead_end.assigned.iter().for_each(|(variable, value)| assigned.push(*variable, value.clone()));
        let has_value = problem.domain(numbers[0]).into_iter().any(|v| problem.consistent(&assigned, numbers[0], &v));
        assert!(assigned.get(numbers[0]).is_none(), "{dead_end:?}");
        assert_eq!(has_value, template != "Variable #: no consistent value is left.", "{dead_end:?}");
        template
    };
    read_dead_ends(&trace, Replay::new(&trace)).into_iter().map(verify_reason).collect()
}

#[test]
fn an_exact_cover_names_the_item_that_fails() {
    let mut templates = verify_generic_reasons(&Queens::new(7));
    for seed in 0..60 {
        let format_option = |option| {
            let items = BTreeSet::from_iter((0..3).map(|index| hash_inputs([seed, option, index, 0, 0]) % 15));
            Vec::from_iter(items.iter().map(|item| format!("i{item}"))).join(" ")
        };
        let header = Vec::from_iter((0..15).map(|item| format!("i{item}"))).join(" ");
        let text = format!("{header}\n{}", Vec::from_iter((0..10 + seed / 2).map(format_option)).join("\n"));
        templates.extend(verify_generic_reasons(&Dlx::parse(&text).unwrap().cover));
    }
    let expected =
        ["Variable #: every remaining value leads to a conflict.", "Variable #: no consistent value is left."];
    assert_eq!(Vec::from_iter(templates), expected);
}

#[test]
fn any_problem_has_reasons_without_a_call_of_its_check() {
    // This check panics unless the previous variable is assigned.
    let increasing = create_problem(3, 2, |assigned, variable, value| variable == 0 || assigned[variable - 1] < value);
    let expected = [2, 1].map(|variable| format!("Variable {variable}: every remaining value leads to a conflict."));
    assert_eq!(list_reasons(&record_trace(&increasing)), expected);

    let assumed = Solver::new(&increasing).assuming([(1, 0)]).trace(Until::end()).unwrap();
    assert_eq!(list_reasons(&assumed), ["Variable 1: the given value 0 leads to a conflict."; 2]);
    let wide = record_trace(create_problem(1, 100, |_, _, value| value == 99));
    assert_eq!(list_reasons(&wide), ["Variable 0: every value in 0…63 leads to a conflict."]);
    assert_eq!(
        list_reasons(&record_trace(create_problem(1, 0, is_queen_consistent))),
        ["The rules conflict before the first choice."]
    );

    let objective = Objective::minimize(|values: &[usize]| values[0] as i64);
    let optimised =
        Solver::new(create_problem(1, 2, is_queen_consistent)).trace_optimize(&objective, Until::end()).unwrap();
    assert_eq!(list_reasons(&optimised), ["No solution here is better than the best so far."]);

    let mut board = Queens::new(14);
    (0..196)
        .filter(|&index| hash_inputs([index; 5]).is_multiple_of(3))
        .for_each(|i| board.block((i / 14, i % 14)).unwrap());
    let reasons = list_reasons(&record_trace(&board));
    assert!(
        reasons.iter().any(|reason| reason.starts_with("One of these is required, and each leads to a conflict: V"))
    );
}

#[test]
fn explain_dead_ends_stops_on_a_huge_domain() {
    // The first dead end is at the end of the first scan of 64 values. The check then rejects a trillion more.
    let problem = create_problem(1, 1 << 40, |_, _, _| false);
    let trace = Solver::new(&problem).trace(Until::end().or_steps(2)).unwrap().explain_dead_ends(&problem);
    assert_eq!(list_reasons(&trace), ["Variable 0: every value in 0…63 leads to a conflict."]);
}
