//! Colours a map of South America so that neighbours differ. A value can be any type: here, an enum.

use backtrail::{Assignment, Problem, Solver, Stopped};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Colour {
    Red,
    Green,
    Blue,
    Yellow,
}

/// Each country, with those of its neighbours that come before it.
const COUNTRIES: [(&str, &[&str]); 13] = [
    ("Brazil", &[]),
    ("Argentina", &["Brazil"]),
    ("Bolivia", &["Brazil", "Argentina"]),
    ("Paraguay", &["Brazil", "Argentina", "Bolivia"]),
    ("Uruguay", &["Brazil", "Argentina"]),
    ("Chile", &["Argentina", "Bolivia"]),
    ("Peru", &["Brazil", "Bolivia", "Chile"]),
    ("Colombia", &["Brazil", "Peru"]),
    ("Ecuador", &["Peru", "Colombia"]),
    ("Venezuela", &["Brazil", "Colombia"]),
    ("Guyana", &["Brazil", "Venezuela"]),
    ("Suriname", &["Brazil", "Guyana"]),
    ("French Guiana", &["Brazil", "Suriname"]),
];

struct Map<'a> {
    palette: &'a [Colour],
}

impl Problem for Map<'_> {
    type Value = Colour;

    fn variables(&self) -> usize {
        COUNTRIES.len()
    }

    fn domain(&self, _country: usize) -> impl IntoIterator<Item = Colour> {
        self.palette.iter().copied()
    }

    fn consistent(&self, painted: &Assignment<Colour>, country: usize, colour: &Colour) -> bool {
        let (_, neighbours) = COUNTRIES[country];
        painted.iter().all(|(other, c)| c != colour || !neighbours.contains(&COUNTRIES[other].0))
    }
}

fn main() -> Result<(), Stopped> {
    let palette = [Colour::Red, Colour::Green, Colour::Blue, Colour::Yellow];
    for size in [3, 4] {
        let solver = Solver::new(Map { palette: &palette[..size] });
        println!("{size} colours: {} ways", solver.count()?);
        for ((country, _), colour) in COUNTRIES.iter().zip(solver.first()?.into_iter().flatten()) {
            println!("  {country:14}{colour:?}");
        }
    }
    Ok(())
}
