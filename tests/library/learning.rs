//! The search that learns, against brute force on random models, and on inputs that plain backtracking cannot finish.

use std::assert_matches;
use std::time::Duration;

use backtrail::model::{Domain, Expr, Int, Model, Pick, Rectangle, Restarts, Strength, Task, Try, sum};
use backtrail::{Optimization, Reason, Solver, check};

use crate::support::hash_inputs;

/// A seeded stream of numbers.
struct Draws(usize, usize);

impl Draws {
    fn next_below(&mut self, bound: usize) -> usize {
        self.1 += 1;
        hash_inputs([self.0, self.1, 0, 0, 0]) % bound
    }

    fn next_between(&mut self, first: i64, last: i64) -> i64 {
        first + self.next_below((last - first + 1) as usize) as i64
    }
}

type Predicate = Box<dyn Fn(&[i64]) -> bool>;

/// Posts a random constraint, and returns its meaning.
fn post_random_constraint(model: &mut Model, variables: &[Int], draws: &mut Draws) -> Predicate {
    let indices = [(); 4].map(|()| draws.next_below(variables.len()));
    let ([a, b, c, d], [k, l, m]) =
        (indices.map(|index| variables[index]), [(); 3].map(|()| draws.next_between(-3, 3)));
    let holds: Box<dyn Fn([i64; 4]) -> bool> = match draws.next_below(17) {
        0 => {
            model.post((k * a + l * b + m * c).le(d + 2));
            Box::new(move |[a, b, c, d]| k * a + l * b + m * c <= d + 2)
        }
        1 => {
            model.post((a + k * b).ne(c + l));
            Box::new(move |[a, b, c, _]| a + k * b != c + l)
        }
        2 => {
            model.any_of([(a + k).le(b), c.eq(d + l)]);
            Box::new(move |[a, b, c, d]| a + k <= b || c == d + l)
        }
        3 => {
            model.post_iff(a.eq(k + 2), b.lt(c));
            Box::new(move |[a, b, c, _]| (a == k + 2) == (b < c))
        }
        4 => {
            model.post_if(a.ge(2), (b + c).eq(d + 2));
            Box::new(|[a, b, c, d]| a < 2 || b + c == d + 2)
        }
        5 => {
            model.all_different_with(
                [a + k, b + l, c + 0],
                [Strength::Value, Strength::Bounds, Strength::Domain][draws.next_below(3)],
            );
            Box::new(move |[a, b, c, _]| a + k != b + l && a + k != c && b + l != c)
        }
        6 => {
            let chosen = model.hidden(-9..9);
            model.element([b + 0, c + k, Expr::from(l), -d, b + 1], a, chosen);
            model.post(chosen.ne(m));
            Box::new(move |[a, b, c, d]| [b, c + k, l, -d, b + 1].get(a as usize).is_some_and(|&chosen| chosen != m))
        }
        7 => {
            let greatest = model.hidden(..);
            model.max([a + k, b + 0], greatest);
            model.post(greatest.ge(c + l));
            Box::new(move |[a, b, c, _]| (a + k).max(b) >= c + l)
        }
        8 => {
            model.post(((a + k) * b + l * (c * d * a)).ge(c + d - 4));
            Box::new(move |[a, b, c, d]| (a + k) * b + l * c * d * a >= c + d - 4)
        }
        9 => {
            model.disjunctive([(a, 1), (b, 2), (c, 1)]);
            Box::new(|[a, b, c, _]| a != c && !(b..b + 2).contains(&a) && !(b..b + 2).contains(&c))
        }
        10 => {
            model.cumulative([a, b, c, d].map(|start| Task::new(start, 2, 1)), 2);
            Box::new(|starts| {
                starts.iter().all(|time| starts.iter().filter(|&&start| (start..start + 2).contains(time)).count() <= 2)
            })
        }
        11 => {
            let count = model.hidden(0..=1);
            model.count([a, b, c, d], k + 2, count);
            Box::new(move |values| values.iter().filter(|&&value| value == k + 2).count() <= 1)
        }
        12 => {
            let is_allowed = move |row: &[i64; 3]| (row[0] * k + row[1] * row[2] + l).rem_euclid(4) != 0;
            model.table([a, b, c], (0..216).map(|row| [row / 36 - 1, row / 6 % 6 - 1, row % 6 - 1]).filter(is_allowed));
            Box::new(move |[a, b, c, _]| is_allowed(&[a, b, c]))
        }
        13 => {
            model.lex_le([a, b], [c, d]);
            Box::new(|[a, b, c, d]| [a, b] <= [c, d])
        }
        14 => {
            let loads = [model.hidden(0..=5), model.hidden(0..=5)];
            let bins = [a, b, c].map(|x| model.reify(x.ge(2)));
            model.bin_packing(bins.into_iter().zip([2, 3, 2]), loads);
            Box::new(|[a, b, c, _]| (a >= 2) != (b >= 2) || (b >= 2) != (c >= 2))
        }
        15 => {
            model.diffn([Rectangle::new(a, b, 2, 2), Rectangle::new(c, d, 1, 3)]);
            Box::new(|[a, b, c, d]| a + 2 <= c || c < a || b + 2 <= d || d + 3 <= b)
        }
        _ => {
            model.rule([a, b, c], move |v| (v[0] + v[1] * v[2] + k) % 3 != 0);
            Box::new(move |[a, b, c, _]| (a + b * c + k) % 3 != 0)
        }
    };
    Box::new(move |values| holds(indices.map(|index| values[index])))
}

#[test]
fn random_models_match_brute_force() {
    let mut solvable_count = 0;
    for seed in 0..400 {
        let (mut draws, mut model) = (Draws(seed, 0), Model::new());
        let variables = model.int_vec(6, -1..5);
        let predicates =
            Vec::from_iter((0..3 + seed % 8).map(|_| post_random_constraint(&mut model, &variables, &mut draws)));
        let assignments =
            (0..6_i64.pow(6)).map(|index| [0, 1, 2, 3, 4, 5].map(|digit| index / 6_i64.pow(digit) % 6 - 1));
        let solutions = Vec::from_iter(assignments.filter(|values| predicates.iter().all(|holds| holds(values))));
        solvable_count += usize::from(!solutions.is_empty());
        if seed % 3 == 0 {
            model.branch(&variables[..4], Pick::FirstFail, Try::Median);
            model.restarts(Restarts::Luby(2));
        }
        assert_eq!(Solver::new(&model).count(), Ok(solutions.len() as u128), "{model}");
        assert_eq!(Solver::new(&model).for_each(|_| ()), Ok(solutions.len() as u128), "{model}");
        let any = Solver::new(&model).seed(seed as u64).any().unwrap();
        assert!(
            any.map_or(solutions.is_empty(), |any| solutions.iter().any(|solution| solution[..] == any[..])),
            "{model}"
        );

        let cost = sum(variables.iter().map(|x| draws.next_between(-9, 9) * x));
        let objective = model.minimize(&cost);
        for (threads, assumed) in [(1, None), (3, None), (1, Some(2))] {
            let allowed = solutions.iter().filter(|solution| assumed.is_none_or(|value| solution[0] == value));
            let best = Solver::new(&model)
                .threads(threads)
                .assuming(assumed.map(|value| (0, value)))
                .best(&objective)
                .unwrap();
            assert_eq!(
                best.as_ref().map(|best| best.value),
                allowed.map(|solution| cost.value(solution)).min(),
                "{model}"
            );
            assert!(best.is_none_or(|best| predicates.iter().all(|holds| holds(&best.solution))), "{model}");
        }
    }
    assert!((100..350).contains(&solvable_count), "{solvable_count}");
}

/// Large enough for restarts, cores, neighbourhoods and the deletion of clauses. Dynamic programming is the reference.
#[test]
fn weighted_covers_of_a_band_have_the_right_optimum() {
    for seed in 0..6 {
        let (mut draws, mut model) = (Draws(seed, 0), Model::new());
        let (taken, weights) = (model.bool_vec(90), Vec::from_iter((0..90).map(|_| draws.next_between(1, 40))));
        let masks = Vec::from_iter(
            (0..90).map(|_| [(); 2].map(|()| 1 | 1 << draws.next_between(1, 9) | 1 << draws.next_between(1, 9))),
        );
        let mut costs = vec![0; 1 << 10];
        for index in 0..90 {
            for mask in masks[index].into_iter().filter(|_| index >= 9) {
                model.clause((0..10).filter(|bit| mask >> bit & 1 == 1).map(|bit| taken[index - bit]));
            }
            let get_cost = |state: usize| match index < 9 || masks[index].iter().all(|mask| state & mask != 0) {
                true => costs[state >> 1].min(costs[state >> 1 | 1 << 9]) + weights[index] * (state as i64 & 1),
                false => i64::MAX / 4,
            };
            costs = (0..1 << 10).map(get_cost).collect();
        }
        let objective = model.minimize(sum(taken.iter().zip(&weights).map(|(taken, weight)| taken * weight)));
        let best = Solver::new(&model).threads(1 + seed % 3).best(&objective).unwrap().unwrap();
        assert_eq!(best.value, costs.into_iter().min().unwrap());
        check::learned_clauses(&model, &best.solution).unwrap();
    }
}

/// Random constraints that a planted assignment satisfies, on too many variables for brute force.
#[test]
fn no_learned_clause_excludes_a_planted_solution() {
    for seed in 0..30 {
        let (mut draws, mut model) = (Draws(seed, 0), Model::new());
        let (variables, mut planted) =
            (model.int_vec(30, -1..5), Vec::from_iter((0..30).map(|_| draws.next_between(-1, 4))));
        for _ in 0..200 {
            let mut extended = model.clone();
            if post_random_constraint(&mut extended, &variables, &mut draws)(&planted) {
                model = extended;
            }
        }
        // The planted solution has a weighted distance of 0, so it is optimal.
        let differences = Vec::from_iter(variables.iter().zip(&planted).map(|(x, value)| model.reify(x.ne(value))));
        let objective = model.minimize(sum(differences.iter().map(|differs| draws.next_between(1, 9) * differs)));
        planted.push(0);
        check::learned_clauses(&model, &planted).unwrap();
        assert_eq!(Solver::new(&model).best(&objective).unwrap().unwrap().solution[..], planted);
    }
}

#[test]
fn ranges_products_booleans_and_assumptions_need_no_conversion() {
    let (mut model, size) = (Model::new(), 5_usize);
    let ([x, y], is_large) = (model.ints(0..size), model.bool());
    assert_eq!([Domain::from(1_u8..=4), (1..5_u128).into()], [(1..=4_i64).into(), [1, 2, 3, 4].into()]);
    assert_eq!([Domain::from(0..usize::MAX), (0..0_usize).into()], [(0..=Domain::LIMIT).into(), [].into()]);
    let area = x * (y + 1) - 1;
    model.post_iff(is_large, area.ge(11));
    let count_areas = |x: i64| (1..=5).filter(|depth| x * depth >= 12).count() as u128;
    assert_eq!(Solver::new(&model).assuming([(is_large, true)]).count(), Ok((0..5).map(count_areas).sum()));
    assert_eq!(Solver::new(&model).assuming([(x, 3)]).assuming([(!is_large, false)]).count(), Ok(count_areas(3)));
    model.post(!is_large);
    let objective = model.maximize(&area);
    let best = Solver::new(&model).best(&objective).unwrap().unwrap();
    assert_eq!((best.value, area.value(&best.solution)), (9, 9));
}

#[test]
fn objectives_do_not_climb_by_one() {
    for is_ordered in [false, true] {
        let solve = |build: &dyn Fn(&mut Model, Int, Int) -> Expr| {
            let mut model = Model::new();
            let [x, y] = model.ints(0..);
            let value = build(&mut model, x, y);
            model.branch([x, y].into_iter().filter(|_| is_ordered), Pick::InputOrder, Try::Min);
            let objective = model.maximize(value);
            Solver::new(model).node_limit(100_000).best(&objective).unwrap().unwrap().value
        };
        assert_eq!(solve(&|model, x, y| (model.post(x.le(y)), model.post(y.le(10_000_000)), x + 0).2), 10_000_000);
        assert_eq!(solve(&|model, x, y| (model.post((x + y).le(100_000_000)), 2 * x + y).1), 200_000_000);
    }
}

#[test]
fn cycles_are_refuted() {
    type Post = fn(&mut Model, [Int; 3]);
    let cycles: [Post; 5] = [
        |model, [x, y, _]| [x.lt(y), y.lt(x)].into_iter().for_each(|comparison| model.post(comparison)),
        |model, [x, y, z]| {
            [(2 * x + 1).le(2 * y), y.le(z), z.le(x)].into_iter().for_each(|comparison| model.post(comparison))
        },
        |model, [x, y, z]| (model.max([x + 1, z + 0], y), model.post(y.le(x))).1,
        |model, [x, y, _]| (model.post(x.lt(y)), model.any_of([y.lt(x), (y + 5).le(x)])).1,
        |model, [x, y, _]| {
            let gap = model.hidden(1..5);
            [(x + gap).eq(y), y.le(x)].into_iter().for_each(|comparison| model.post(comparison));
        },
    ];
    for (post, bound) in cycles.into_iter().flat_map(|post| [(post, 1_000_000_000), (post, i64::MAX)]) {
        let mut model = Model::new();
        let variables = model.ints(-bound..=bound);
        post(&mut model, variables);
        let solver = Solver::new(&model).time_limit(Duration::from_secs(60));
        assert_eq!(solver.first(), Ok(None), "{model}");
    }
}

#[test]
fn a_long_cycle_of_precedences_is_refuted_in_the_search() {
    let mut model = Model::new();
    let (is_closed, starts) = (model.bool(), model.int_vec(3000, 0..1_i64 << 40));
    starts.array_windows().for_each(|[start, next]| model.post(start.lt(next)));
    model.post_if(is_closed, starts[2999].lt(starts[0]));
    let objective = model.maximize(is_closed);
    assert_eq!(Solver::new(model).node_limit(100_000).best(&objective).unwrap().unwrap().value, 0);
}

#[test]
fn long_constraints_take_linear_effort() {
    let mut model = Model::new();
    let (many, values) = (model.bool_vec(100_000), model.int_vec(3000, 0..3000));
    model.clause(many.iter().copied());
    model.post(sum(&many).eq(50_000));
    model.cardinality(&values, (0..3000).map(|value| (value, i64::from(value % 2 == 0) * 2)));
    let solution = Solver::new(model).time_limit(Duration::from_secs(100)).first().unwrap().unwrap();
    assert_eq!(many.iter().filter(|&taken| solution[taken]).count(), 50_000);
    assert_eq!(values.iter().map(|x| solution[x]).sum::<i64>(), 2 * (0..3000).step_by(2).sum::<i64>());
}

/// `count` pigeons in one hole fewer, unless a penalty is paid.
fn build_pigeons(count: usize) -> (Model, Int) {
    let mut model = Model::new();
    let (holes, penalty) = (model.int_vec(count, 0..count), model.int(0..=1));
    for (index, hole) in holes.iter().enumerate() {
        holes[..index].iter().for_each(|other| model.post(hole.ne(other)));
        model.post(hole.le(penalty + count as i64 - 2));
    }
    (model, penalty)
}

#[test]
fn a_stopped_optimisation_gives_its_best_and_a_bound() {
    let (mut model, penalty) = build_pigeons(16);
    model.hint([(penalty, 1)]);
    let objective = model.minimize(7 * penalty + 3);
    for threads in [1, 2] {
        let solver = Solver::new(&model).threads(threads).node_limit(20_000);
        assert_matches!(solver.best_within_limits(&objective), Optimization::Feasible { best, bound: Some(3) } if best.value == 10);
        assert_matches!(solver.assuming([(penalty, 0)]).best_within_limits(&objective), Optimization::Unknown(stopped) if stopped.reason == Reason::NodeLimit);
    }
    assert_matches!(
        Solver::new(&model).assuming([(0, 1), (1, 1)]).best_within_limits(&objective),
        Optimization::Infeasible
    );
}

#[test]
fn a_hint_is_the_first_solution_if_it_is_one() {
    for (hinted, is_solution) in [([4, 2, 0, 6, 1, 7, 5, 3], true), ([4, 4, 0, 99, 1, 7, 5, 3], false)] {
        let (mut model, columns) = crate::model::build_queens(8);
        model.hint(columns.into_iter().zip(hinted));
        assert_eq!(Solver::new(&model).first().unwrap().unwrap()[..] == hinted, is_solution);
        assert_eq!(Solver::new(&model).for_each(|_| ()), Ok(92));
    }
}

#[test]
fn a_name_is_blamed_for_a_constraint_that_fails_by_itself() {
    type Post = fn(&mut Model, Int);
    let impossible: [Post; 4] = [
        |model, x| model.regular([x], [], 0, [0]),
        |model, x| model.times(x, i64::MAX, 0),
        |model, x| model.abs(x + i64::MAX, 3),
        |model, x| model.max([x + 0, Expr::from(i64::MIN)], x),
    ];
    for post in impossible {
        let mut model = Model::new();
        let x = model.int(0..3);
        model.named("harmless", |model| model.post(x.le(1)));
        model.named("impossible", |model| post(model, x));
        assert_eq!(Solver::new(model).explain_names(), Ok(Some(vec!["impossible".to_string()])));
    }
}

#[test]
fn short_conflicts_are_preferred() {
    let mut model = Model::new();
    let (chain, other) = (model.int_vec(6, 0..5), model.int(0..9));
    chain.array_windows().enumerate().for_each(|(index, [a, b])| model.labelled(index, |model| model.post(a.lt(b))));
    model.labelled(10_usize, |model| model.post(other.ge(5)));
    model.labelled(11_usize, |model| model.post(other.le(4)));
    assert_eq!(Solver::new(model).explain_labels::<usize>(), Ok(Some(vec![10, 11])));
}
