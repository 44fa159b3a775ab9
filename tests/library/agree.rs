//! `check::agree` finds each kind of fault, and reports it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use backtrail::spaces::Word;
use backtrail::spaces::join::{Join, Parts};
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::{Assignment, Cube, Problem, Space, WeightedCube, check};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Lenient,
    Strict,
    Claims,
    Weight,
    Variable,
    Domain,
}

/// The permutations of three values.
struct Permutations(Fault, AtomicUsize);

impl Step<1> for Fault {
    fn candidates<W: Word>(self, [used]: [W; 1]) -> W {
        match self {
            Self::Lenient => !(used & 0b011),
            Self::Strict => !(used | used >> 2),
            _ => !used,
        }
    }

    fn place<W: Word>(self, [used]: [W; 1], choice: W) -> [W; 1] {
        [used | choice]
    }
}

impl Problem for Permutations {
    type Value = char;

    fn variables(&self) -> usize {
        3
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = char> {
        let shuffled = self.0 == Fault::Domain && variable == 2 && self.1.fetch_add(1, Relaxed) == 1;
        if shuffled { ['c', 'b', 'a'] } else { ['a', 'b', 'c'] }
    }

    fn consistent(&self, earlier: &Assignment<char>, _: usize, value: &char) -> bool {
        earlier.iter().all(|(_, other)| other != value)
    }

    fn space(&self) -> impl Space<Value = char> {
        // These parts lose the solution in which every variable keeps its own position.
        let parts = Parts::new(3, |row| row == 1, |column| column == 1, |row, column| Some(u64::from(row == column)));
        let lanes = Lanes::new(self, |_| Plan::new([0], (0..3).map(|variable| (variable, self.0))));
        Join::new(lanes, parts.ok().filter(|_| self.0 == Fault::Claims))
    }

    fn symmetry(&self) -> impl IntoIterator<Item = WeightedCube> {
        let cube = Cube::new().with(if self.0 == Fault::Variable { 3 } else { 0 }, 0..1);
        [WeightedCube { cube, weight: if self.0 == Fault::Weight { 2 } else { 3 } }]
    }
}

#[test]
fn each_fault_is_reported() {
    assert_eq!(check::agree(&Permutations(Fault::None, 0.into())), Ok(()));
    for (fault, message) in [
        (Fault::Lenient, "the space gives ['a', 'c', 'c'], which is no solution"),
        (Fault::Strict, "the space misses the solution ['b', 'c', 'a']"),
        (Fault::Claims, "the space counts 5 solutions, and there are 6"),
        (Fault::Weight, "the symmetry's cubes stand for 4 solutions, and there are 6"),
        (Fault::Variable, "a cube of the symmetry restricts variable 3"),
        (Fault::Domain, "the domain of variable 2 changes"),
    ] {
        let error = check::agree(&Permutations(fault, 0.into())).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
