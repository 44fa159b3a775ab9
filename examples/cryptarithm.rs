//! Finds the digits that letters stand for in a sum of words.
//!
//! `cargo run --example cryptarithm -- 'TWO + TWO = FOUR'` solves another.

use std::error::Error;

use backtrail::render::{Cell, Grid};
use backtrail::{Assignment, Problem, Solver};

struct Sum {
    /// The letters in the order in which they appear from the right, so that columns are completed early.
    letters: Vec<char>,
    /// Each word's variables from the right. The last word is the total.
    words: Vec<Vec<usize>>,
}

impl Sum {
    fn parse(text: &str) -> Result<Self, Box<dyn Error>> {
        let (terms, total) = text.split_once('=').ok_or("write the sum as WORD + WORD = WORD")?;
        let spell = |word: &str| word.trim().to_uppercase().chars().rev().collect();
        let words: Vec<Vec<char>> = terms.split('+').chain([total]).map(spell).collect();
        if words.iter().any(|word| word.is_empty() || !word.iter().all(|letter| letter.is_alphabetic())) {
            return Err("write words of letters, with + and one = between them".into());
        }
        let mut letters = Vec::new();
        for column in 0..text.len() {
            for letter in words.iter().filter_map(|word| word.get(column)) {
                letters.extend((!letters.contains(letter)).then_some(letter));
            }
        }
        let variable = |letter| letters.iter().position(|other| other == letter);
        let words = words.iter().map(|word| word.iter().filter_map(variable).collect()).collect();
        Ok(Self { letters, words })
    }

    fn width(&self) -> usize {
        self.words.iter().map(Vec::len).max().unwrap_or(0)
    }
}

impl Problem for Sum {
    type Value = i64;

    fn variables(&self) -> usize {
        self.letters.len()
    }

    fn domain(&self, letter: usize) -> impl IntoIterator<Item = i64> {
        let leads = self.words.iter().any(|word| word.len() > 1 && word.last() == Some(&letter));
        i64::from(leads)..=9
    }

    fn consistent(&self, known: &Assignment<i64>, letter: usize, &digit: &i64) -> bool {
        if known.iter().any(|(_, &other)| other == digit) {
            return false;
        }
        let mut carry = 0;
        for column in 0..self.width() {
            for (index, word) in self.words.iter().enumerate() {
                let value = match word.get(column) {
                    None => 0,
                    Some(&other) if other < letter => known[other],
                    Some(&other) if other == letter => digit,
                    Some(_) => return true,
                };
                carry += if index + 1 < self.words.len() { value } else { -value };
            }
            if carry % 10 != 0 {
                return false;
            }
            carry /= 10;
        }
        carry == 0
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let sum = Sum::parse(&if arguments.is_empty() { "SEND + MORE = MONEY".into() } else { arguments.join(" ") })?;
    let (solver, width) = (Solver::new(&sum), sum.width());
    if let Some(digits) = solver.first()? {
        let cell = |row: usize, column: usize| match sum.words[row].get(width - 1 - column % width) {
            Some(&letter) if column < width => Cell::new(sum.letters[letter]),
            Some(&letter) => Cell::new(digits[letter]),
            None => Cell::new(' '),
        };
        print!("{}", Grid::from_fn(sum.words.len(), 2 * width, cell).boxes(sum.words.len() - 1, width));
    }
    println!("Solutions: {}", solver.count()?);
    Ok(())
}

#[test]
fn other_sums() {
    let count = |text| Solver::new(Sum::parse(text).unwrap()).count().unwrap();
    assert_eq!(count("two + two = four"), 7);
    assert_eq!(count("FORTY + TEN + TEN = SIXTY"), 1);
    assert_eq!(count("ABC + D = E"), 0);
    assert!(["A + B", "A + = B", "A = B = C", "A + 1 = B"].iter().all(|text| Sum::parse(text).is_err()));
}
