//! A fast path for the most frequent lines of 9x9 grids. It returns what the general classification would, or `None`.

use super::super::Sudoku;
use crate::puzzles::grid::cell::Cell;
use crate::puzzles::grid::line::{Line, Role, Row, has_repeated_digit, is_number};

/// Classifies a `+---+` rule, or nine digits and dots that are adjacent, spaced with bars between boxes, or fields.
pub fn classify_line(line: usize, text: &str) -> Option<Line<Sudoku>> {
    let bytes = text.as_bytes();
    if bytes.len() > 40 {
        return None;
    } else if bytes.first() == Some(&b'+') {
        return bytes.iter().all(|byte| matches!(byte, b'+' | b'-')).then_some(Line::Gap);
    }
    let parse_cell = |byte: u8| matches!(byte, b'.' | b'0'..=b'9').then(|| Cell::from_char(byte.into()));
    // Bit `k` of `bars` is a bar after `k` cells.
    let (mut cells, mut bars, mut is_compact) = (Vec::with_capacity(9), 0_u32, false);
    if let Some(delimiter) = bytes.iter().take(2).find(|byte| matches!(byte, b',' | b';' | b'\t')) {
        for field in bytes.split(|byte| byte == delimiter) {
            cells.push(if let [byte] = *field {
                parse_cell(byte)?
            } else {
                field.is_empty().then_some(Cell::Empty)?
            });
        }
    } else {
        let mut previous = b' ';
        for &byte in bytes {
            match byte {
                b' ' => {}
                b'|' if cells.len() <= 9 && bars >> cells.len() == 0 => bars |= 1 << cells.len(),
                _ => cells.push(parse_cell(byte).filter(|_| bytes.len() == 9 || matches!(previous, b' ' | b'|'))?),
            }
            previous = byte;
        }
        is_compact = bytes.len() == 9;
    }
    let inner_bars = bars & !(1 | 1 << 9);
    // Column labels, a date and an identifier may be headings. Each has at least seven digits.
    let has_blanks = cells.iter().filter(|cell| matches!(cell, Cell::Number(1..))).count() < 6;
    let is_plain = cells.len() == 9
        && matches!(inner_bars, 0 | 0b100_1000)
        && cells.iter().any(|&cell| cell != Cell::Empty)
        && (is_number(&cells) && has_blanks && !has_repeated_digit(&cells)
            || cells.iter().filter(|cell| matches!(cell, Cell::Number(_))).count() < 7);
    let (role, box_width) = (Role::Required, (inner_bars != 0).then_some(3));
    let row = Row { line, cells, role, first_word: String::new(), box_width, is_compact, follows_gap: false };
    is_plain.then_some(Line::Row(row))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_fast_path_agrees_with_the_general_one() {
        let mut random = Random::new(1, 0);
        let mut choose = |text: &'static str| text.split('~').nth(random.next_below(text.split('~').count())).unwrap();
        let mut row_count = 0;
        for round in 0..100_000 {
            let (separator, bar) = (choose("~~ ~ ~,~;~\t"), choose("~~~|~ | ~||~| |"));
            let symbols = [".~0~1~2~9~~.", "0~0~0~1~2~3~9", ".~.~1~9~7"][round % 3];
            let mut text = String::from(choose("~~~~ ~|~| ~+"));
            for cell in 1..=9 {
                text.extend([
                    choose(symbols),
                    if cell < 9 { separator } else { "" },
                    if cell % 3 == 0 { bar } else { "" },
                ]);
            }
            if let Some(line) = classify_line(1, &text) {
                row_count += 1;
                let expected = super::super::SudokuGrammar::default().read_record(1, &text, "");
                assert_eq!(line, expected.unwrap(), "{text:?}");
            }
        }
        assert!(row_count > 1000, "{row_count}");
    }
}
