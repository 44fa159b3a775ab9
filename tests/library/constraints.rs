//! Every built-in constraint against a plain predicate.

use backtrail::check::{Disagreement, constraint};
use backtrail::model::{Bool, Comparison, Expr, Int, Model, Rectangle, Strength, Task};
use std::assert_matches;

type Checked = Result<(), Disagreement>;
type Relation = (fn(&Expr, i64) -> Comparison, fn(&i128, &i128) -> bool);

const RELATIONS: [Relation; 6] = [
    (Expr::eq, i128::eq),
    (Expr::ne, i128::ne),
    (Expr::le, i128::le),
    (Expr::lt, i128::lt),
    (Expr::ge, i128::ge),
    (Expr::gt, i128::gt),
];

/// Coefficients, and the other side.
const SUMS: [(&[i64], i64); 9] = [
    (&[], 0),
    (&[1], 1),
    (&[-2], 3),
    (&[1, -1], 1),
    (&[1, 1], 2),
    (&[2, -3], 1),
    (&[1, 1, -1], 0),
    (&[2, 0, -2, 1], 2),
    (&[1 << 60, -(1 << 60), 1], 1),
];

fn is_bool(value: i64) -> bool {
    value == 0 || value == 1
}

fn convert_to_bools(model: &mut Model, x: &[Int]) -> Vec<Bool> {
    x.iter().map(|&x| model.as_bool(x)).collect()
}

fn are_distinct(values: &[i64]) -> bool {
    (0..values.len()).all(|index| !values[..index].contains(&values[index]))
}

fn get_element(values: &[i64], index: i64) -> Option<i64> {
    values.get(usize::try_from(index).ok()?).copied()
}

fn count_occurrences(values: &[i64], value: i64) -> i64 {
    values.iter().filter(|&&other| other == value).count() as i64
}

/// Checks each comparison, as `post` makes it depend on one more variable.
fn check_comparisons(post: fn(&mut Model, Int, Comparison), holds: fn(i64, bool) -> bool) -> Checked {
    for (coefficients, bound) in SUMS {
        for (compare, truth) in RELATIONS {
            let sum = |x: &[Int]| coefficients.iter().zip(x).map(|(&a, &x)| a * x).sum();
            let total = |x: &[i64]| coefficients.iter().zip(x).map(|(&a, &x)| i128::from(a) * i128::from(x)).sum();
            constraint(
                coefficients.len() + 1,
                |model, x| post(model, x[0], compare(&sum(&x[1..]), bound)),
                |x| holds(x[0], truth(&total(&x[1..]), &bound.into())),
            )?;
        }
    }
    Ok(())
}

#[test]
fn linear_constraints_match_their_definitions() -> Checked {
    check_comparisons(|model, _, comparison| model.post(comparison), |_, truth| truth)
}

#[test]
fn reified_comparisons_match_their_definitions() -> Checked {
    let post = |model: &mut Model, b, comparison| {
        let b = model.as_bool(b);
        model.post_iff(b, comparison);
    };
    check_comparisons(post, |b, truth| b == i64::from(truth))
}

#[test]
fn half_reified_comparisons_match_their_definitions() -> Checked {
    let post = |model: &mut Model, b, comparison| {
        let b = model.as_bool(b);
        model.post_if(!b, comparison);
    };
    check_comparisons(post, |b, truth| b == 1 || b == 0 && truth)
}

#[test]
fn logical_constraints_match_their_definitions() -> Checked {
    for arity in 0..6 {
        let post = |model: &mut Model, x: &[Int]| {
            let literals = convert_to_bools(model, x)
                .into_iter()
                .enumerate()
                .map(|(index, b)| if index % 2 == 0 { b } else { !b });
            model.clause(literals);
        };
        constraint(arity, post, |x| x.iter().all(|&b| is_bool(b)) && (0..).zip(x).any(|(index, &b)| b != index % 2))?;
        let post = |model: &mut Model, x: &[Int]| {
            let literals = convert_to_bools(model, x);
            model.clause_iff(literals[0], literals[1..].to_vec());
        };
        constraint(arity + 1, post, |x| x.iter().all(|&b| is_bool(b)) && (x[0] == 1) == x[1..].contains(&1))?;
    }
    constraint(
        3,
        |model, x| model.any_of([x[0].eq(1), x[0].gt(2), x[1].lt(x[2]), x[2].eq(x[0])]),
        |x| x[0] == 1 || x[0] > 2 || x[1] < x[2] || x[2] == x[0],
    )?;
    for set in [&[][..], &[1], &[0, 1, 2], &[-100, -1, 1, 2, 4]] {
        let post = |model: &mut Model, x: &[Int]| {
            let inside = model.as_bool(x[0]);
            model.member_iff(inside, x[1], set.to_vec());
        };
        constraint(2, post, |x| x[0] == i64::from(set.contains(&x[1])))?;
        constraint(1, |model, x| model.restrict(x[0], set.to_vec()), |x| set.contains(&x[0]))?;
    }
    Ok(())
}

#[test]
fn arithmetic_constraints_match_their_definitions() -> Checked {
    constraint(3, |model, x| model.times(x[0], x[1], x[2]), |x| x[0] * x[1] == x[2])?;
    constraint(3, |model, x| model.div(x[0], x[1], x[2]), |x| x[0].checked_div(x[1]) == Some(x[2]))?;
    constraint(3, |model, x| model.modulo(x[0], x[1], x[2]), |x| x[0].checked_rem(x[1]) == Some(x[2]))?;
    constraint(2, |model, x| model.abs(x[0], x[1]), |x| x[0].abs() == x[1])?;
    let power = |base: i64, exponent: i64| match base.checked_pow(exponent.unsigned_abs() as u32) {
        power if exponent >= 0 => power,
        power => power.map_or(Some(0), |power| 1_i64.checked_div(power)),
    };
    constraint(3, |model, x| model.pow(x[0], x[1], x[2]), |x| power(x[0], x[1]) == Some(x[2]))?;
    for arity in 1..5 {
        constraint(arity, |model, x| model.min(&x[1..], x[0]), |x| x[1..].iter().min() == Some(&x[0]))?;
        constraint(arity, |model, x| model.max(&x[1..], x[0]), |x| x[1..].iter().max() == Some(&x[0]))?;
    }
    Ok(())
}

#[test]
fn element_constraints_match_their_definitions() -> Checked {
    for arity in 2..6 {
        constraint(
            arity,
            |model, x| model.element(&x[2..], x[0] + 1, x[1]),
            |x| get_element(&x[2..], x[0] + 1) == Some(x[1]),
        )?;
    }
    let listed = [3, -1, 70, 3, 0];
    constraint(2, |model, x| model.element(listed, x[0], x[1]), |x| get_element(&listed, x[0]) == Some(x[1]))
}

#[test]
fn all_different_constraints_match_their_definitions() -> Checked {
    for strength in [Strength::Value, Strength::Bounds, Strength::Domain] {
        for arity in [0, 2, 3, 4, 5] {
            constraint(arity, |model, x| model.all_different_with(x, strength), are_distinct)?;
        }
        constraint(
            4,
            |model, x| model.all_different_with([x[0] + 1, x[1] - 2, x[2] - x[0], 2 * x[3]], strength),
            |x| are_distinct(&[x[0] + 1, x[1] - 2, x[2] - x[0], 2 * x[3]]),
        )?;
    }
    Ok(())
}

#[test]
fn table_and_regular() -> Checked {
    let cube = (0..9 * 9 * 9).map(|index| [index / 81 - 3, index / 9 % 9 - 3, index % 9 - 3]);
    for modulus in [2, 5, 31] {
        let allowed = |row: &[i64; 3]| (row[0] * row[0] + 3 * row[1] + row[0] * row[2] + row[2]) % modulus == 0;
        let rows: Vec<[i64; 3]> = cube.clone().filter(allowed).chain([[70, -100, 0]]).collect();
        constraint(3, |model, x| model.table(x, &rows), |x| rows.iter().any(|row| row == x))?;
    }
    let transitions = [[0, 0, 0], [0, 1, 1], [0, 1, 2], [1, 2, 0], [1, 1, 1], [2, -1, 0], [2, 0, 2]];
    let accepts = |word: &[i64]| {
        let step = |states: Vec<i64>, &symbol: &i64| {
            transitions.iter().filter(|t| states.contains(&t[0]) && t[1] == symbol).map(|t| t[2]).collect()
        };
        word.iter().fold(vec![0], step).iter().any(|&state| state != 1)
    };
    (0..6).try_for_each(|arity| constraint(arity, |model, x| model.regular(x, transitions, 0, [0, 2]), accepts))
}

#[test]
fn counting_constraints_match_their_definitions() -> Checked {
    constraint(5, |model, x| model.count(&x[2..], x[0], x[1]), |x| count_occurrences(&x[2..], x[0]) == x[1])?;
    constraint(
        5,
        |model, x| model.cardinality(&x[2..], [(0, x[0]), (1, x[1])]),
        |x| count_occurrences(&x[2..], 0) == x[0] && count_occurrences(&x[2..], 1) == x[1],
    )
}

#[test]
fn lex_constraints_match_their_definitions() -> Checked {
    for (arity, cut) in [(0, 0), (2, 1), (3, 1), (3, 2), (4, 2), (6, 3)] {
        constraint(arity, |model, x| model.lex_lt(&x[..cut], &x[cut..]), |x| x[..cut] < x[cut..])?;
        constraint(arity, |model, x| model.lex_le(&x[..cut], &x[cut..]), |x| x[..cut] <= x[cut..])?;
    }
    Ok(())
}

#[test]
fn permutation_constraints_match_their_definitions() -> Checked {
    let undoes = |forth: &[i64], back: &[i64]| (0..).zip(forth).all(|(from, &to)| get_element(back, to) == Some(from));
    for (arity, cut) in [(2, 1), (3, 1), (4, 2), (6, 3)] {
        let holds = |x: &[i64]| undoes(&x[..cut], &x[cut..]) && undoes(&x[cut..], &x[..cut]);
        constraint(arity, |model, x| model.inverse(&x[..cut], &x[cut..]), holds)?;
    }
    let is_circuit = |next: &[i64]| {
        let path: Vec<i64> =
            std::iter::successors(Some(0), |&node| get_element(next, node)).take(next.len() + 1).collect();
        next.len() > 1 && path.get(next.len()) == Some(&0) && are_distinct(&path[1..])
    };
    (1..6).try_for_each(|arity| constraint(arity, |model, x| model.circuit(x), is_circuit))
}

/// Each task is a start, a duration and a demand.
fn fits_capacity(tasks: &[[i64; 3]], capacity: i64) -> bool {
    let load =
        |time| tasks.iter().filter(|task| (task[0]..task[0] + task[1]).contains(&time)).map(|task| task[2]).sum();
    capacity >= 0 && tasks.iter().all(|task| task[1] >= 0 && task[2] >= 0 && capacity >= load(task[0]))
}

#[test]
fn scheduling_constraints_match_their_definitions() -> Checked {
    let sizes = [(2, 1), (1, 2), (3, 1), (1, 1), (2, 2)];
    let tasks = |x: &[i64]| Vec::from_iter(x.iter().zip(sizes).map(|(&start, size)| [start, size.0, size.1]));
    for arity in 2..6 {
        let post = |model: &mut Model, x: &[Int]| {
            model.cumulative(x.iter().zip(sizes).map(|(start, size)| Task::new(start, size.0, size.1)), 3);
        };
        constraint(arity, post, |x| fits_capacity(&tasks(x), 3))?;
        let holds = |x: &[i64]| fits_capacity(&Vec::from_iter(tasks(x).iter().map(|task| [task[0], task[1], 1])), 1);
        constraint(arity, |model, x| model.disjunctive(x.iter().zip(sizes.map(|size| size.0))), holds)?;
    }
    constraint(
        6,
        |model, x| model.cumulative([Task::new(x[0], x[1], x[2]), Task::new(x[3], 2, x[4]), Task::new(1, 1, 1)], x[5]),
        |x| fits_capacity(&[[x[0], x[1], x[2]], [x[3], 2, x[4]], [1, 1, 1]], x[5]),
    )?;
    constraint(
        6,
        |model, x| model.disjunctive(x.chunks(2).map(|task| (task[0], task[1]))),
        |x| fits_capacity(&Vec::from_iter(x.chunks(2).map(|task| [task[0], task[1], 1])), 1),
    )
}

#[test]
fn packing_constraints_match_their_definitions() -> Checked {
    let get_load =
        |bins: &[i64], bin| bins.iter().zip([3, 0, 2, 2]).filter(|item| *item.0 == bin).map(|item| item.1).sum::<i64>();
    constraint(
        6,
        |model, x| model.bin_packing(x[2..].iter().zip([3, 0, 2, 2]), [x[0] + 0, x[1] + 2, 2 - x[0]]),
        |x| {
            x[2..].iter().all(|bin| (0..3).contains(bin))
                && [0, 1, 2].map(|bin| get_load(&x[2..], bin)) == [x[0], x[1] + 2, 2 - x[0]]
        },
    )?;
    let list_rectangles = |x: &[i64]| [[x[0], x[1], x[2], 2], [x[3], x[4], 2, x[5]], [1, 1, 1, 2]];
    let is_before = |a: [i64; 4], b: [i64; 4]| a[0] + a[2] <= b[0] || a[1] + a[3] <= b[1];
    constraint(
        6,
        |model, x| {
            model.diffn([
                Rectangle::new(x[0], x[1], x[2], 2),
                Rectangle::new(x[3], x[4], 2, x[5]),
                Rectangle::new(1, 1, 1, 2),
            ])
        },
        |x| {
            [(0, 1), (0, 2), (1, 2)]
                .map(|(a, b)| (list_rectangles(x)[a], list_rectangles(x)[b]))
                .iter()
                .all(|&(a, b)| is_before(a, b) || is_before(b, a))
        },
    )
}

#[test]
fn unit_sums_match_their_definitions() -> Checked {
    (0..8).try_for_each(|negated| {
        let signs = [0, 1, 2].map(|bit| 1 - 2 * (negated >> bit & 1_i64));
        let post =
            |model: &mut Model, x: &[Int]| model.post((signs[0] * x[0] + signs[1] * x[1] + signs[2] * x[2]).eq(1));
        constraint(3, post, |x| signs[0] * x[0] + signs[1] * x[1] + signs[2] * x[2] == 1)
    })
}

#[test]
fn long_sums_match_their_definitions() -> Checked {
    let weights = [3, -2, 1, 1, -1, 2, 5, -4];
    let add_up = |x: &[i64]| x.iter().zip(weights).map(|(x, weight)| x * weight).sum::<i64>();
    let build_sum = |x: &[Int]| backtrail::model::sum(x.iter().zip(weights).map(|(x, weight)| x * weight));
    constraint(8, |model, x| model.post(build_sum(x).eq(3)), |x| add_up(x) == 3)?;
    constraint(9, |model, x| model.post_iff(x[8].ge(1), build_sum(x).le(3)), |x| (x[8] >= 1) == (add_up(x) <= 3))
}

#[test]
fn rules_match_their_definitions() -> Checked {
    let holds = |x: &[i64]| x.iter().sum::<i64>() % 3 == 1;
    (0..4).try_for_each(|arity| constraint(arity, |model, x| model.rule(x, holds), holds))
}

#[test]
fn the_harness_finds_wrong_and_lost_solutions() {
    let wrong = constraint(2, |model, x| model.post(x[0].le(x[1])), |x| x[0] < x[1]);
    assert_matches!(wrong, Err(Disagreement::Constraint { lost: false, .. }));
    let lost = constraint(2, |model, x| model.post(x[0].lt(x[1])), |x| x[0] <= x[1]);
    assert_matches!(lost, Err(Disagreement::Constraint { lost: true, .. }));
}
