//! Models as problems: every question and branching, and the small inputs that solvers tend to get wrong.

use std::assert_matches;
use std::time::Duration;

use backtrail::model::{Bool, Expr, Int, Model, Pick, Restarts, Try, sum};
use backtrail::{Cancel, Solver, check};

use crate::support::assert_solves;

/// All solutions of what `build` declares, sorted.
fn list_solutions(build: impl FnOnce(&mut Model)) -> Vec<Vec<i64>> {
    let mut model = Model::new();
    build(&mut model);
    let solver = Solver::new(model);
    let mut all: Vec<Vec<i64>> = solver.solutions().map(|solution| solution.unwrap().to_vec()).collect();
    assert_eq!(solver.count(), Ok(all.len() as u128));
    assert_eq!(solver.first().unwrap().is_some(), !all.is_empty());
    all.sort();
    all
}

pub fn build_queens(size: i64) -> (Model, Vec<Int>) {
    let mut model = Model::new();
    let columns = model.int_vec(size as usize, 0..size);
    for slope in [0, 1, -1] {
        model.all_different((0..).zip(&columns).map(|(row, &column)| column + slope * row));
    }
    (model, columns)
}

#[test]
fn every_branching_finds_every_solution_once() {
    use {Pick::*, Try::*};
    let picks = [InputOrder, FirstFail, AntiFirstFail, Smallest, Largest, MaxRegret, WeightedDegree];
    for (pick, restarts) in
        picks.into_iter().zip([Restarts::Never, Restarts::Luby(1), Restarts::Geometric(1, 1.1)].repeat(3))
    {
        for values in [Min, Max, Median, Middle, Split, ReverseSplit, Random, Best] {
            let (mut model, columns) = build_queens(8);
            model.branch(columns[..5].to_vec(), pick, values);
            model.restarts(restarts);
            let mut all = list_solutions(|empty| *empty = model.clone());
            all.dedup();
            assert_eq!(all.len(), 92, "{pick:?} {values:?}");
            let cost = model.minimize((1..).zip(&columns).map(|(weight, &x)| weight * weight * x).sum::<Expr>());
            let least = all.iter().map(|all| (1..).zip(all).map(|(weight, x)| weight * weight * x).sum()).min();
            for threads in [1, 3] {
                let best = Solver::new(&model).threads(threads).best(&cost).unwrap();
                assert_eq!(best.map(|best| best.value), least, "{pick:?} {values:?}");
            }
        }
    }
}

#[test]
fn a_model_answers_every_question() {
    let (model, columns) = build_queens(6);
    check::agree(&model).unwrap();
    assert_eq!(assert_solves(&model).len(), 4);
    let (model, _) = build_queens(11);
    for threads in [1, 3] {
        let solver = Solver::new(&model).threads(threads);
        assert_eq!((solver.count(), solver.count(), solver.count_up_to(5)), (Ok(2680), Ok(2680), Ok(5)));
        assert_eq!(solver.for_each(|_| ()), Ok(2680));
        assert_eq!(solver.first(), Solver::new(&model).threads(1).first());
        assert!(solver.any().unwrap().is_some());
        assert_eq!(solver.assuming([(columns[0].variable(), 0)]).count(), Ok(96));
    }
    assert_eq!(Solver::new(&model).sample(3).unwrap().len(), 3);
    assert_eq!(Solver::new(&model).explain(&[(0, 0), (5, 3), (1, 1)]), Ok(Some(vec![(0, 0), (1, 1)])));
    assert!(Solver::new(&model).node_limit(100).count().is_err());
    let cancel = Cancel::new();
    cancel.cancel();
    assert!(Solver::new(build_queens(30).0).cancel_on(&cancel).count().is_err());
}

#[test]
fn optima_are_independent() {
    let mut model = Model::new();
    let [x, y] = model.ints(-5..=9);
    model.post((x + y).eq(7));
    let (most, least) = (model.maximize(x - y), model.minimize(x - y));
    let solver = Solver::new(model);
    let values = [&most, &least, &most].map(|objective| solver.best(objective).unwrap().unwrap().value);
    assert_eq!(values, [11, -11, 11]);
}

#[test]
fn nothing_and_emptiness() {
    assert_eq!(list_solutions(|_| ()), [[0_i64; 0]]);
    for (first, last) in [(1, 0), (3, 1)] {
        assert!(list_solutions(|model| drop((model.int_vec(49, 0..10), model.int(first..=last)))).is_empty());
    }
    assert!(list_solutions(|model| model.clause([])).is_empty());
    assert!(list_solutions(|model| model.any_of(Vec::<Bool>::new())).is_empty());
    assert!(list_solutions(|model| model.post(!Expr::from(5).eq(5))).is_empty());
}

#[test]
fn a_deep_model() {
    let chain = |model: &mut Model| model.int_vec(100_000, 0..2).array_windows().for_each(|[a, b]| model.post(a.ne(b)));
    assert_eq!(list_solutions(chain).len(), 2);
}

#[test]
fn sparse_and_repeated_values() {
    assert_eq!(list_solutions(|model| _ = model.int([1, 200])), [[1], [200]]);
    assert_eq!(list_solutions(|model| _ = model.int([-1_600_000_000, 700_000_000])), [[-1_600_000_000], [700_000_000]]);
    assert_eq!(list_solutions(|model| _ = model.int([1, 1, 2])), [[1], [2]]);
}

#[test]
fn a_limit_reaches_into_propagation() {
    let mut model = Model::new();
    let [x, y] = model.ints(-2_000_000_000_000_i64..=2_000_000_000_000);
    model.post(x.lt(y));
    model.post(y.lt(x));
    let solver = Solver::new(model).time_limit(Duration::from_millis(100));
    assert_matches!(solver.first(), Ok(None) | Err(_));
    assert_matches!(solver.count(), Ok(0) | Err(_));
}

#[test]
fn constraints_accept_repeated_variables() {
    let differ = |model: &mut Model| {
        let [x, y] = model.ints(0..9);
        model.all_different([x, y, x]);
    };
    assert!(list_solutions(differ).is_empty());
    let table = |model: &mut Model| {
        let x = model.int(1..=3);
        model.table([x, x], [[1, 2], [2, 1], [3, 3]]);
    };
    assert_eq!(list_solutions(table), [[3]]);
}

#[test]
fn arithmetic_does_not_overflow() {
    let sum = |model: &mut Model| {
        let [x, y] = model.ints(1..=10);
        model.post((300_000_000 * x - y).ge(3_000_000_000));
    };
    assert!(list_solutions(sum).is_empty());
    let square = |model: &mut Model| {
        let (x, p) = (model.int(50_000..=50_001), model.int(..));
        model.times(x, x, p);
    };
    assert_eq!(list_solutions(square), [[50_000, 2_500_000_000], [50_001, 2_500_100_001]]);
}

#[test]
fn unbounded_integers_are_solved() {
    let mut model = Model::new();
    let [x, y, z] = model.ints(..);
    model.post((x + y).eq(z));
    let solution = Solver::new(model).first().unwrap().unwrap();
    assert_eq!(solution[x] + solution[y], solution[z]);
}

#[test]
fn division_rounds_toward_zero() {
    let quotient = |model: &mut Model| {
        let (y, z) = (model.int(0..=2), model.int(0..=5));
        model.div(4, y, z);
    };
    assert_eq!(list_solutions(quotient), [[1, 4], [2, 2]]);
    let remainder = |model: &mut Model| {
        let [x, y] = model.ints(-2..=2);
        model.modulo(x, 2, y);
    };
    assert_eq!(list_solutions(remainder), [[-2, 0], [-1, -1], [0, 0], [1, 1], [2, 0]]);
}

#[test]
fn a_zero_coefficient() {
    let sum = |model: &mut Model| {
        let x: [_; 3] = model.ints(0..=1);
        model.post([2, 0, -2].into_iter().zip(x).map(|(coefficient, x)| coefficient * x).sum::<Expr>().le(0));
    };
    assert_eq!(list_solutions(sum).len(), 6);
}

#[test]
fn negation_and_disjunction() {
    let either = |model: &mut Model| {
        let [x, y] = model.ints(1..=3);
        model.any_of([x.eq(1), y.eq(1)]);
    };
    assert_eq!(list_solutions(either).len(), 5);
    let not = |model: &mut Model| {
        let x = model.int(1..=3);
        model.post(!x.eq(1));
    };
    assert_eq!(list_solutions(not), [[2], [3]]);
}

#[test]
fn hidden_helpers_do_not_multiply_solutions() {
    assert_eq!(list_solutions(|model| _ = (model.int(0..=1), model.hidden(0..=1))), [[0], [1]]);
}

#[test]
fn a_large_table_lists_its_rows() {
    let rows: Vec<Vec<i64>> = (0..6000).map(|row| vec![row / 100, row % 100, row * row % 3, row * 7 % 5999]).collect();
    let kept = Vec::from_iter(rows.iter().filter(|row| row[1] + row[2] != row[0] && row[3] > 50 * row[2]).cloned());
    let table = |model: &mut Model| {
        let x: [_; 4] = model.ints(0..6000);
        model.table(x, &rows);
        model.post((x[1] + x[2]).ne(x[0]));
        model.post(x[3].gt(50 * x[2]));
    };
    assert_eq!(list_solutions(table), kept);
}

#[test]
fn references_and_comparisons_stand_for_variables_and_booleans() {
    let mut model = Model::new();
    let (counts, bought, prices) = (model.int_vec(2, 0..3), model.bool_vec(2), [3, 5]);
    let mut cost = sum(counts.iter().zip(&prices).map(|(count, price)| count * price));
    cost += 10;
    cost -= 2 * counts[0];
    counts.iter().zip(&bought).for_each(|(count, bought)| model.post_iff(bought, count.ne(0)));
    model.post_if(counts[0].eq(2), counts[1].lt(2));
    model.any_of(&bought);
    model.post(cost.gt(11));
    model.post(cost.ne(16));
    model.branch(&bought, Pick::InputOrder, Try::Max);
    let solver = Solver::new(model);
    assert!(bought.iter().all(|bought| solver.first().unwrap().unwrap()[bought]));
    let read = |solution: &[i64]| (Vec::from_iter(counts.iter().map(|x| solution[x])), cost.value(solution));
    let mut all = Vec::from_iter(solver.solutions().map(|solution| read(&solution.unwrap())));
    all.sort();
    let expected = [([0, 1], 15), ([0, 2], 20), ([1, 2], 21), ([2, 0], 12), ([2, 1], 17)];
    assert_eq!(all, expected.map(|(counts, cost)| (counts.to_vec(), cost)));
}

#[test]
#[should_panic = "belongs to another model"]
fn a_variable_of_another_model_is_refused() {
    let (mut model, mut other_model) = (Model::new(), Model::new());
    let [_, foreign] = [model.int(0..9), other_model.int(0..9)];
    model.post(foreign.eq(7));
}
