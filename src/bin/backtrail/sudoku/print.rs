//! The formats of a Sudoku.

use std::io::Write;
use std::sync::LazyLock;

use backtrail::puzzles::sudoku::{Shape, Sudoku};

use crate::failure::Outcome;
use crate::output::{Format, Output};

/// Prints a puzzle with its solution or, without `digits`, alone.
pub fn print_grid(out: &mut Output, format: Format, puzzle: &Sudoku, digits: &[u8]) -> Outcome {
    Ok(match format {
        Format::Board => out.write_block(|bytes| write_board(puzzle, digits, bytes)),
        Format::Line => out.write_line_with(|bytes| {
            if digits.is_empty() {
                puzzle.write_puzzle_line(bytes)
            } else {
                puzzle.write_line(digits, bytes)
            }
            if let Some(boxes) = format_unusual_boxes(puzzle) {
                _ = write!(bytes, " # boxes {boxes}");
            }
        }),
        Format::Json => out.write_line_with(|bytes| {
            bytes.extend(br#"{"puzzle":""#);
            puzzle.write_puzzle_line(bytes);
            if !digits.is_empty() {
                bytes.extend(br#"","solution":""#);
                puzzle.write_line(digits, bytes);
            }
            if let Some(boxes) = format_unusual_boxes(puzzle) {
                _ = write!(bytes, r#"","boxes":"{boxes}"#);
            }
            bytes.extend(br#""}"#);
        }),
        Format::Svg => return out.add_svg_grid(puzzle.cells().len(), || puzzle.draw(digits)),
    }?)
}

/// The boxes, such as `3x2`, if a reader could not tell them from the number of cells.
fn format_unusual_boxes(puzzle: &Sudoku) -> Option<String> {
    let (rows, columns) = puzzle.shape().boxes();
    (!puzzle.shape().is_usual()).then(|| format!("{rows}x{columns}"))
}

/// Prints a status text, or a JSON field, instead of a puzzle's answer.
pub fn print_status(out: &mut Output, format: Format, puzzle: &Sudoku, status: &str, json: &str) -> Outcome {
    Ok(match format {
        Format::Board => out.write_block(|bytes| _ = writeln!(bytes, "{status}")),
        Format::Line => out.write_line(status),
        Format::Json => {
            let boxes = format_unusual_boxes(puzzle).map(|boxes| format!(r#","boxes":"{boxes}""#)).unwrap_or_default();
            out.write_line_with(|bytes| {
                bytes.extend(br#"{"puzzle":""#);
                puzzle.write_puzzle_line(bytes);
                _ = write!(bytes, r#"",{json}{boxes}}}"#);
            })
        }
        Format::Svg => return out.add_svg_grid(puzzle.cells().len(), || puzzle.draw(&[]).caption(status)),
    }?)
}

/// The drawing of an empty 9x9 grid, and where its cells are. Drawing each grid anew would take longer than solving it.
struct Template {
    text: Vec<u8>,
    cells: Vec<usize>,
}

/// For a puzzle alone, and for a solution, which has space for brackets.
static TEMPLATES: LazyLock<[Template; 2]> = LazyLock::new(|| {
    let ones = Sudoku::new(Shape::CLASSIC, &[1; 81]).expect("1 is a digit");
    [ones.draw(&[]), ones.draw(ones.cells())].map(|grid| {
        let text = grid.to_string().replace(['[', ']'], " ").into_bytes();
        Template { cells: (0..text.len()).filter(|&index| text[index] == b'1').collect(), text }
    })
});

fn write_board(puzzle: &Sudoku, digits: &[u8], bytes: &mut Vec<u8>) {
    if puzzle.shape() != Shape::CLASSIC || digits.is_empty() && puzzle.candidates().is_some() {
        _ = write!(bytes, "{}", puzzle.draw(digits));
        return;
    }
    let bracketed = !digits.is_empty() && puzzle.cells().iter().any(|&given| given != 0);
    let (Template { text, cells }, start) = (&TEMPLATES[usize::from(bracketed)], bytes.len());
    bytes.extend(text);
    let (board, digits) = (&mut bytes[start..], if digits.is_empty() { puzzle.cells() } else { digits });
    for ((&index, &digit), &given) in cells.iter().zip(digits).zip(puzzle.cells()) {
        let [before, after] = *[b"  ", b"[]"][usize::from(bracketed & (given != 0))];
        board[index - 1..index + 2].copy_from_slice(&[before, b".123456789"[usize::from(digit)], after]);
    }
}

#[cfg(test)]
mod tests {
    use backtrail::Batch;
    use backtrail::puzzles::sudoku::{Generator, solve_all};

    use super::*;

    #[test]
    fn the_templates_give_the_drawing() {
        let mut puzzles = Generator::new(Shape::CLASSIC).puzzles(&Batch::new(), 0..20).unwrap();
        puzzles.push(Sudoku::empty(Shape::CLASSIC));
        for (puzzle, solution) in puzzles.iter().zip(solve_all(&Batch::new(), &puzzles)) {
            let solution = solution.unwrap().unwrap();
            for (puzzle, digits) in [(puzzle, &[][..]), (puzzle, solution.cells()), (&solution, solution.cells())] {
                let mut bytes = b"before".to_vec();
                write_board(puzzle, digits, &mut bytes);
                assert_eq!(String::from_utf8(bytes).unwrap(), format!("before{}", puzzle.draw(digits)));
            }
        }
    }
}
