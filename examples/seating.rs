//! Seats guests at tables of four, by hard rules and for the most points.
//!
//! `cargo run --example seating -- FILE.csv` reads other guests. After the header, each row has two guests and a wish:
//! `together`, `apart`, or the points that they score by sharing a table. `examples/seating.csv` is the default.

use std::error::Error;

use backtrail::render::{Cell, Grid};
use backtrail::{Assignment, Objective, Problem, Solver};

const SEATS: usize = 4;

enum Wish {
    Together,
    Apart,
    Points(i32),
}

/// A variable is a guest, and its value is a table.
#[derive(Default)]
struct Dinner {
    guests: Vec<String>,
    wishes: Vec<(usize, usize, Wish)>,
}

impl Dinner {
    fn read(csv: &[u8]) -> Result<Self, Box<dyn Error>> {
        let (mut dinner, delimiter) = (Self::default(), if csv.contains(&b';') { b';' } else { b',' });
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).trim(csv::Trim::All).from_reader(csv);
        for (index, row) in reader.deserialize().enumerate() {
            let (guest, other, wish): (String, String, String) = row?;
            let wish = match (wish.to_lowercase().as_str(), wish.parse()) {
                ("together", _) => Wish::Together,
                ("apart", _) => Wish::Apart,
                (_, Ok(points)) => Wish::Points(points),
                (word, _) if index == 0 && word == "wish" || word.is_empty() && other.is_empty() => continue,
                _ => return Err(format!("row {}: {wish:?} is not together, apart or a whole number", index + 1).into()),
            };
            let pair = [guest, other].map(|name| dinner.number(name));
            dinner.wishes.push((pair[0], pair[1], wish));
        }
        Ok(dinner)
    }

    fn number(&mut self, guest: String) -> usize {
        self.guests.iter().position(|known| *known == guest).unwrap_or_else(|| {
            self.guests.push(guest);
            self.guests.len() - 1
        })
    }

    /// The most points that a seating can score, given the tables of some guests.
    fn points(&self, table: impl Fn(usize) -> Option<usize>) -> i64 {
        let score = |&(a, b, ref wish): &(usize, usize, Wish)| match (wish, table(a).zip(table(b))) {
            (&Wish::Points(points), None) => points.max(0),
            (&Wish::Points(points), Some((a, b))) if a == b => points,
            _ => 0,
        };
        self.wishes.iter().map(score).map(i64::from).sum()
    }
}

impl Problem for Dinner {
    type Value = usize;

    fn variables(&self) -> usize {
        self.guests.len()
    }

    fn domain(&self, _guest: usize) -> impl IntoIterator<Item = usize> {
        0..self.guests.len().div_ceil(SEATS)
    }

    fn consistent(&self, seated: &Assignment<usize>, guest: usize, &table: &usize) -> bool {
        let at = |other: usize| if other == guest { Some(table) } else { seated.get(other).copied() };
        let granted = |(a, b, wish): &(usize, usize, Wish)| match (wish, at(*a).zip(at(*b))) {
            (Wish::Together, Some((a, b))) => a == b,
            (Wish::Apart, Some((a, b))) => a != b,
            _ => true,
        };
        // Tables are alike, so they are opened in order.
        let opened = seated.iter().map(|(_, &other)| other + 1).max().unwrap_or(0);
        table <= opened
            && seated.iter().filter(|&(_, &other)| other == table).count() < SEATS
            && self.wishes.iter().all(granted)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).map(std::fs::read).transpose()?;
    let dinner = Dinner::read(file.as_deref().unwrap_or(include_bytes!("seating.csv")))?;
    let objective = Objective::maximize(|tables| dinner.points(|guest| Some(tables[guest])))
        .bound(|seated| dinner.points(|guest| seated.get(guest).copied()));
    let best =
        Solver::new(&dinner).optimize(&objective, |better| println!("Found a seating with {} points", better.value))?;
    let tables = best.ok_or("no seating keeps the hard rules")?.solution;
    let cell = |table, seat| {
        let guest = dinner.guests.iter().zip(&tables).filter(|&(_, &at)| at == table).nth(seat);
        guest.map_or(Cell::blank(), |(name, _)| Cell::new(name))
    };
    print!(
        "{}",
        Grid::from_fn(dinner.guests.len().div_ceil(SEATS), SEATS, cell).boxes(1, SEATS).caption("This is the best.")
    );
    Ok(())
}

#[test]
fn files_are_read_or_refused() {
    assert_eq!(
        Dinner::read("\u{feff}Guest;Other;Wish\r\nA; B ;Apart\r\n;;\r\nB;C;-2".as_bytes()).unwrap().guests,
        ["A", "B", "C"]
    );
    assert!(Dinner::read(b"A,B,aprat").is_err() && Dinner::read(b"A,B").is_err());
}
