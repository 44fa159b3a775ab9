//! The zebra puzzle: five houses in a row, and fourteen clues. A variable is a thing, and its value is its house.

use backtrail::render::{Cell, Grid};
use backtrail::spaces::Pairwise;
use backtrail::{Assignment, Problem, Solver, Space, Stopped};

/// Each house has one thing of each kind.
const THINGS: [[&str; 5]; 5] = [
    ["English", "Spanish", "Ukrainian", "Norwegian", "Japanese"],
    ["red", "green", "ivory", "yellow", "blue"],
    ["coffee", "tea", "milk", "juice", "water"],
    ["dog", "snails", "fox", "horse", "zebra"],
    ["chess", "darts", "golf", "poker", "tennis"],
];

/// Two things, and how far to the right of the first the second may be.
const CLUES: [(&str, &str, &[i32]); 12] = [
    ("English", "red", &[0]),
    ("Spanish", "dog", &[0]),
    ("green", "coffee", &[0]),
    ("Ukrainian", "tea", &[0]),
    ("ivory", "green", &[1]),
    ("chess", "snails", &[0]),
    ("yellow", "darts", &[0]),
    ("golf", "fox", &[-1, 1]),
    ("darts", "horse", &[-1, 1]),
    ("poker", "juice", &[0]),
    ("Japanese", "tennis", &[0]),
    ("Norwegian", "blue", &[-1, 1]),
];

fn name(thing: usize) -> &'static str {
    THINGS[thing / 5][thing % 5]
}

/// Whether the clues that name `a` first allow `b` to be `offset` houses to its right.
fn allowed(a: usize, b: usize, offset: i32) -> bool {
    CLUES.iter().all(|&(first, second, offsets)| (first, second) != (name(a), name(b)) || offsets.contains(&offset))
}

struct Street;

impl Problem for Street {
    type Value = i32;

    fn variables(&self) -> usize {
        25
    }

    fn domain(&self, thing: usize) -> impl IntoIterator<Item = i32> {
        match name(thing) {
            "Norwegian" => 0..1,
            "milk" => 2..3,
            _ => 0..5,
        }
    }

    fn consistent(&self, housed: &Assignment<i32>, thing: usize, &house: &i32) -> bool {
        housed.iter().all(|(other, &h)| {
            (other / 5 != thing / 5 || h != house)
                && allowed(other, thing, house - h)
                && allowed(thing, other, h - house)
        })
    }

    fn space(&self) -> impl Space<Value = i32> {
        Pairwise::new(self)
    }
}

fn main() -> Result<(), Stopped> {
    for houses in Solver::new(Street).solutions() {
        let houses = houses?;
        let cell = |kind: usize, house: usize| {
            let thing = (5 * kind..5 * kind + 5).find(|&thing| houses[thing] == house as i32);
            thing.map_or(Cell::blank(), |thing| Cell::new(name(thing)))
        };
        print!("{}", Grid::from_fn(5, 5, cell).boxes(5, 1));
    }
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&Street).unwrap();
}
