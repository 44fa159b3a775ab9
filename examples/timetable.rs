//! An exam timetable: no student has two exams at once, and no slot has more exams than there are rooms.

use std::error::Error;

use backtrail::spaces::Learning;
use backtrail::{Assignment, Problem, Solver, Space};

const DAYS: [&str; 3] = ["Monday", "Tuesday", "Wednesday"];
const TIMES: [&str; 2] = ["09:00", "14:00"];
const ROOM_COUNT: usize = 4;

/// The exams of each degree. A student takes all those of one degree.
const DEGREES: [&[&str]; 7] = [
    &["Algebra", "Calculus", "Logic", "Statistics", "Mechanics", "Programming"],
    &["Programming", "Logic", "Databases", "Networks", "Algebra", "Ethics"],
    &["Mechanics", "Optics", "Calculus", "Chemistry", "Programming"],
    &["Chemistry", "Genetics", "Ecology", "Statistics", "Ethics", "Anatomy"],
    &["Economics", "Statistics", "Calculus", "Law", "History", "Databases"],
    &["History", "Latin", "Ethics", "Logic", "Law"],
    &["Anatomy", "Latin", "Genetics", "Optics", "Chemistry"],
];

/// A variable is an exam, and its value is a slot.
struct Timetable {
    exams: Vec<&'static str>,
    /// For each exam, those that some student takes with it.
    clashes: Vec<Vec<usize>>,
}

impl Timetable {
    fn new() -> Self {
        let mut exams = DEGREES.concat();
        exams.sort_unstable();
        exams.dedup();
        let do_clash = |a, b| a != b && DEGREES.iter().any(|degree| degree.contains(&a) && degree.contains(&b));
        let list_clashes = |&exam| Vec::from_iter((0..exams.len()).filter(|&other| do_clash(exam, exams[other])));
        Self { clashes: exams.iter().map(list_clashes).collect(), exams }
    }
}

impl Problem for Timetable {
    type Value = usize;

    fn variables(&self) -> usize {
        self.exams.len()
    }

    fn domain(&self, _exam: usize) -> impl IntoIterator<Item = usize> {
        0..DAYS.len() * TIMES.len()
    }

    fn consistent(&self, slots: &Assignment<usize>, exam: usize, slot: &usize) -> bool {
        self.clashes[exam].iter().all(|&other| slots.get(other) != Some(slot))
            && slots.iter().filter(|other| other.1 == slot).count() < ROOM_COUNT
    }

    fn space(&self) -> impl Space<Value = usize> {
        Learning::new(self)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let timetable = Timetable::new();
    let slots = Solver::new(&timetable).first()?.ok_or("there is no timetable")?;
    let rooms = String::from_iter((1..=ROOM_COUNT).map(|room| format!("{:<13}", format!("Room {room}"))));
    println!("{:17}{}", "", rooms.trim_end());
    for (slot, (day, time)) in DAYS.iter().flat_map(|day| TIMES.map(|time| (day, time))).enumerate() {
        let held = timetable.exams.iter().zip(slots.iter()).filter(|exam| *exam.1 == slot);
        println!("{day:<10}{time}  {}", String::from_iter(held.map(|(name, _)| format!("{name:<13}"))).trim_end());
    }
    Ok(())
}

#[test]
fn no_student_has_two_exams_at_once() {
    let timetable = Timetable::new();
    let slots = Solver::new(&timetable).first().unwrap().unwrap();
    for degree in DEGREES {
        let taken = degree.iter().map(|name| slots[timetable.exams.binary_search(name).unwrap()]);
        assert_eq!(std::collections::BTreeSet::from_iter(taken).len(), degree.len());
    }
    assert!(slots.iter().all(|slot| slots.iter().filter(|&other| other == slot).count() <= ROOM_COUNT));
}
