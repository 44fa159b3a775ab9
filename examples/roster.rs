//! A ward's roster for two weeks. The rules must hold; the wishes need not, and the roster breaks as few as it can.
//!
//! `cargo run --example roster -- --svg > roster.svg` draws it in colour.

use std::error::Error;
use std::time::Duration;

use backtrail::model::{Bool, Expr, Model, sum};
use backtrail::render::{Cell, Grid};
use backtrail::{Optimization, Solver};

const NURSES: usize = 8;

/// The first day is a Monday.
const DAYS: usize = 14;

/// Each shift's letter, and how many nurses it needs.
const SHIFTS: [(char, i64); 3] = [('E', 2), ('L', 2), ('N', 1)];
const EARLY: usize = 0;
const LATE: usize = 1;
const NIGHT: usize = 2;

const MAX_CONSECUTIVE_DAYS: usize = 4;

enum Wish {
    DayOff(usize),
    NoShift(usize),
}

/// A nurse, a wish, and the penalty for each day on which it is broken.
const WISHES: [(usize, Wish, i64); 10] = [
    (0, Wish::DayOff(4), 5),
    (1, Wish::DayOff(4), 5),
    (2, Wish::DayOff(4), 4),
    (3, Wish::DayOff(4), 3),
    (4, Wish::DayOff(9), 5),
    (5, Wish::DayOff(10), 5),
    (0, Wish::NoShift(NIGHT), 2),
    (1, Wish::NoShift(NIGHT), 2),
    (6, Wish::NoShift(EARLY), 1),
    (7, Wish::NoShift(LATE), 1),
];

/// The penalty for working on only one day of a weekend.
const SPLIT_WEEKEND_PENALTY: i64 = 2;

/// For each nurse and day, one Boolean for each shift.
type Duties = Vec<[[Bool; SHIFTS.len()]; DAYS]>;

/// For each nurse and day, the shift, or `None` for a day off.
type Roster = Vec<[Option<usize>; DAYS]>;

fn post_rules(model: &mut Model, duties: &Duties) {
    for day in 0..DAYS {
        for (shift, (_, demand)) in SHIFTS.into_iter().enumerate() {
            model.post(sum(duties.iter().map(|days| days[day][shift])).eq(demand));
        }
    }
    for days in duties {
        days.iter().for_each(|shifts| model.post(sum(shifts).le(1)));
        // No shift starts earlier than that of the day before.
        for [today, tomorrow] in days.array_windows() {
            model.post((today[NIGHT] + tomorrow[EARLY] + tomorrow[LATE]).le(1));
            model.post((today[LATE] + tomorrow[EARLY]).le(1));
        }
        for window in days.windows(MAX_CONSECUTIVE_DAYS + 1) {
            model.post(sum(window.as_flattened()).le(MAX_CONSECUTIVE_DAYS as i64));
        }
        let (shift_count, night_count) = (model.hidden(8..=9), model.hidden(1..=3));
        model.post(sum(days.as_flattened()).eq(shift_count));
        model.post(sum(days.map(|shifts| shifts[NIGHT])).eq(night_count));
    }
}

fn build_penalty(model: &mut Model, duties: &Duties) -> Expr {
    let mut penalty = sum(WISHES.map(|(nurse, wish, weight)| match wish {
        Wish::DayOff(day) => weight * sum(duties[nurse][day]),
        Wish::NoShift(shift) => weight * sum(duties[nurse].map(|shifts| shifts[shift])),
    }));
    for week in duties.iter().flat_map(|days| days.chunks(7)) {
        penalty += SPLIT_WEEKEND_PENALTY * model.reify(sum(week[5]).ne(sum(week[6])));
    }
    penalty
}

/// The best roster that ten seconds allow, and a line that says how good it is.
fn plan_roster() -> Result<(Roster, String), Box<dyn Error>> {
    let mut model = Model::new();
    let duties: Duties = (0..NURSES).map(|_| [(); DAYS].map(|()| SHIFTS.map(|_| model.bool()))).collect();
    post_rules(&mut model, &duties);
    let penalty = build_penalty(&mut model, &duties);
    let objective = model.minimize(penalty);

    // Several rosters are equally good, and one thread always finds the same one.
    let solver = Solver::new(model).threads(1).time_limit(Duration::from_secs(10));
    let (best, quality) = match solver.best_within_limits(&objective) {
        Optimization::Optimal(best) => (best, "the least possible"),
        Optimization::Feasible { best, .. } => (best, "the least that was found in time"),
        Optimization::Infeasible => return Err("no roster follows the rules".into()),
        Optimization::Unknown(stopped) => return Err(stopped.into()),
    };
    let read_shift = |shifts: [Bool; 3]| shifts.iter().position(|&duty| best.solution[duty]);
    Ok((duties.iter().map(|days| days.map(read_shift)).collect(), format!("Penalty {}, {quality}", best.value)))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (roster, summary) = plan_roster()?;
    let grid = Grid::from_fn(NURSES + 1, DAYS + 1, |row, column| match (row.checked_sub(1), column.checked_sub(1)) {
        (None, None) => Cell::new(' '),
        (None, Some(day)) => Cell::new(["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"][day % 7]),
        (Some(nurse), None) => Cell::new(nurse),
        (Some(nurse), Some(day)) => {
            roster[nurse][day].map_or(Cell::blank(), |shift| Cell::new(SHIFTS[shift].0).group(shift))
        }
    });
    let grid = grid.caption(summary);
    print!("{}", if std::env::args().any(|argument| argument == "--svg") { grid.svg() } else { grid.to_string() });
    Ok(())
}

#[test]
fn the_roster_follows_the_rules_and_has_the_least_penalty() {
    let (roster, summary) = plan_roster().unwrap();
    for (day, shift) in (0..DAYS).flat_map(|day| [EARLY, LATE, NIGHT].map(|shift| (day, shift))) {
        assert_eq!(roster.iter().filter(|days| days[day] == Some(shift)).count() as i64, SHIFTS[shift].1);
    }
    for days in &roster {
        assert!(days.array_windows().all(|&[today, tomorrow]| tomorrow.is_none() || today <= tomorrow));
        assert!(days.split(Option::is_none).all(|run| run.len() <= MAX_CONSECUTIVE_DAYS));
        assert!((8..=9).contains(&days.iter().flatten().count()));
    }
    // Four nurses wish for the first Friday off, and only three can have it: that costs 3. Two wish for no nights, and
    // everyone has one: that costs 2 each.
    assert_eq!(summary, "Penalty 7, the least possible");
    assert_eq!([0, 1, 2, 3].map(|nurse| roster[nurse][4].is_some()), [false, false, false, true]);
}
