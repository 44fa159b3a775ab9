//! The models whose half-done jobs are in `tests/fixtures`. A change to one makes it another problem.

use backtrail::model::{Model, Strength, Task, sum};

/// 11 queens, with 2,680 solutions.
pub fn build_queens() -> Model {
    let mut model = Model::new();
    let columns = model.int_vec(11, 0..11);
    for slope in [0, 1, -1] {
        model.all_different((0..).zip(&columns).map(|(row, &column)| column + slope * row));
    }
    model
}

/// A tour and a schedule, with a constraint of nearly every kind.
pub fn build_tour_and_schedule() -> Model {
    let mut model = Model::new();
    let (starts, next) = (model.int_vec(5, 0..9), model.int_vec(5, 0..5));
    let durations = [2, 1, 3, 2, 2];
    model.disjunctive(starts.iter().zip(durations).take(3));
    model.cumulative(starts.iter().zip(durations).map(|(start, duration)| Task::new(start, duration, 1)), 2);
    model.all_different_with(&starts, Strength::Bounds);
    model.circuit(&next);
    let (previous, [latest, chosen, product]) =
        ([(); 5].map(|()| model.hidden(0..5)), [(); 3].map(|()| model.hidden(0..40)));
    model.inverse(&next, previous);
    model.max(&starts, latest);
    model.element(&starts, next[0], chosen);
    model.times(chosen, next[1], product);
    model.post((product + latest).le(30));
    model.any_of([starts[0].lt(starts[1]), sum(&next[..2]).eq(5)]);
    model.lex_lt(&starts[3..], &starts[..2]);
    model.count(&starts, 0, 1);
    model.table([next[2], previous[3]], (0..25).map(|cell| [cell / 5, cell % 5]).filter(|[a, b]| a + b != 4));
    model.regular(&next[3..], (0..5).flat_map(|value| [[0, value, value % 2], [1, value, 0]]), 0, [0]);
    model.rule([starts[2], starts[4]], |values| (values[0] + values[1]) % 5 != 0);
    model
}
