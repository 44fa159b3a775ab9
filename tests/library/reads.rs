//! The spaces that learn from what a check reads, against plain backtracking.

use std::assert_matches;
use std::ops::Range;

use backtrail::job::{Job, JobError, JobFile};
use backtrail::spaces::{InOrder, Learning, Lookahead};
use backtrail::{Assignment, Cube, Problem, Reason, Solver};

use crate::support::{ClosureProblem, collect_solutions, create_problem, hash_inputs};

/// Rules on two or three variables. Which ones a rule reads depends on the values, and it applies once all are set.
struct RandomRules {
    seed: usize,
    domains: Vec<Range<usize>>,
    /// A rule reaches this far back. One assignment of its variables in `rarity` breaks it.
    reach: usize,
    rarity: usize,
    is_any_order: bool,
}

impl RandomRules {
    fn new(seed: usize, variable_count: usize, is_any_order: bool) -> Self {
        let domains =
            (0..variable_count).map(|variable| 0..[2, 3, 3, 4, 1, 3][hash_inputs([seed, variable, 0, 0, 0]) % 6]);
        let (reach, rarity) = ([2, 3, 5, variable_count][seed % 4], 3 + seed / 4 % 3);
        Self { seed, domains: domains.collect(), reach, rarity, is_any_order }
    }

    /// Whether the rules of `owner` are broken by the values that `get_value` gives.
    fn is_broken(&self, owner: usize, get_value: impl Fn(usize) -> Option<usize>) -> bool {
        let find_other =
            |rule, value| owner.checked_sub(1 + hash_inputs([self.seed, owner, rule, value, 1]) % self.reach);
        (0..2).any(|rule| {
            let evaluate = || {
                let (own, first) = (get_value(owner)?, get_value(find_other(rule, 9)?)?);
                let second = if rule == 0 { 0 } else { get_value(find_other(rule, first)?)? };
                Some(hash_inputs([self.seed, 2 * owner + rule, own, first, second]).is_multiple_of(self.rarity))
            };
            evaluate() == Some(true)
        })
    }
}

impl Problem for RandomRules {
    type Value = usize;

    fn variables(&self) -> usize {
        self.domains.len()
    }

    fn domain(&self, variable: usize) -> impl IntoIterator<Item = usize> {
        self.domains[variable].clone()
    }

    fn consistent(&self, assigned: &Assignment<usize>, variable: usize, &value: &usize) -> bool {
        assert!(self.is_any_order || assigned.len() == variable);
        // Now and then a check reads everything.
        let count_earlier =
            || assigned.iter().filter(|&(other, &other_value)| other < variable && other_value == 3).count();
        if hash_inputs([self.seed, variable, value, 0, 2]).is_multiple_of(60) && count_earlier() > 1 {
            return false;
        }
        let get_value = |other| if other == variable { Some(value) } else { assigned.get(other).copied() };
        let owner_count = if self.is_any_order { self.reach.min(4) } else { 1 };
        (variable..self.variables().min(variable + owner_count)).all(|owner| !self.is_broken(owner, get_value))
    }
}

/// Some assumptions, or none.
fn draw_cube(seed: usize, variable_count: usize) -> Cube {
    (0..seed % 3)
        .map(|index| (hash_inputs([seed, index, 0, 0, 3]) % variable_count, [0..1, 1..9][index].clone()))
        .collect()
}

/// The solutions, unless the tree is too large for a quick test.
fn list_if_small<P: Problem>(solver: &Solver<P>) -> Option<Vec<Vec<P::Value>>> {
    solver.within(Cube::new()).threads(1).node_limit(30_000).count().is_ok().then(|| collect_solutions(solver))
}

fn count_across_saves<P: Problem>(solver: impl Fn() -> Solver<P>) -> u128 {
    let directory = tempfile::tempdir().unwrap();
    let mut file = JobFile::create(directory.path().join("job"), Job::holding(&solver(), "rules".into())).unwrap();
    let run = |run_index: u64| match solver()
        .threads(1 + 3 * (run_index as usize % 2))
        .node_limit(900 << run_index)
        .work_on(&mut file)
    {
        Err(JobError::Stopped(_)) => None,
        total => Some(total.unwrap()),
    };
    (0..).find_map(run).unwrap()
}

#[test]
fn the_default_space_has_the_solutions_of_plain_backtracking_in_order() {
    let (mut node_counts, mut solvable_count, mut tested_count) = ([0, 0], 0, 0);
    for seed in 0..600 {
        let variable_count = 14 + seed % 11;
        let problem = RandomRules::new(seed, variable_count, false);
        let (reference, cube) = (problem.with_space(InOrder::new), draw_cube(seed / 12, variable_count));
        let (plain, create_solver) = (Solver::new(&reference).threads(1), || Solver::new(&problem));
        let (plain, base) = (plain.within(cube.clone()), create_solver());
        let Some(expected) = list_if_small(&plain) else { continue };
        tested_count += 1;
        solvable_count += usize::from(!expected.is_empty());
        node_counts[0] += plain.statistics().nodes;
        for threads in [1, 4] {
            let solver = base.within(cube.clone()).threads(threads);
            assert_eq!(solver.count(), Ok(expected.len() as u128), "seed {seed}");
            node_counts[1] += if threads == 1 { solver.statistics().nodes } else { 0 };
            assert!(collect_solutions(&solver) == expected, "seed {seed}");
            let get_cost = |values: &[usize]| {
                values.iter().zip(1..).map(|(&value, weight)| (value as i64 - 1) * (weight % 5 - 2)).sum()
            };
            assert_eq!(solver.minimize(get_cost), plain.minimize(get_cost), "seed {seed}");
        }
        let solver = base.within(cube.clone());
        assert_eq!(solver.sample(5), plain.sample(5), "seed {seed}");
        assert!(
            solver.any().unwrap().map_or(expected.is_empty(), |any| expected.contains(&any.into_vec())),
            "seed {seed}"
        );
        if seed % 4 == 1 {
            assert_eq!(count_across_saves(|| base.within(cube.clone())), expected.len() as u128, "seed {seed}");
        }
    }
    assert!(
        solvable_count >= 50 && tested_count - solvable_count >= 50 && node_counts[1] < node_counts[0] * 3 / 4,
        "{solvable_count} of {tested_count}, {node_counts:?}"
    );
}

fn build_grid(rows: usize, columns: usize) -> ClosureProblem<'static> {
    create_problem(rows * columns, 3, move |cells, cell, colour| {
        (cell % columns == 0 || cells[cell - 1] != colour) && (cell < columns || cells[cell - columns] != colour)
    })
}

#[test]
fn huge_counts_are_exact_or_overflow() {
    const GRID_COUNT: u128 = 508_279_521_493_590_763_140;
    for threads in [1, 4] {
        let solver = Solver::new(build_grid(10, 10)).threads(threads);
        assert_eq!(solver.count(), Ok(GRID_COUNT));
        assert_eq!(solver.assuming([(99, 0), (98, 2)]).count(), Ok(GRID_COUNT / 6));
        let solver = Solver::new(build_grid(1000, 1)).threads(threads).node_limit(10_000_000);
        assert_eq!(solver.count().unwrap_err().reason, Reason::Overflow);
        for limit in [1 << 100, u128::MAX - 1] {
            assert_eq!(solver.count_up_to(limit), Ok(limit));
        }
    }
    assert_eq!(count_across_saves(|| Solver::new(build_grid(10, 10))), GRID_COUNT);
}

#[test]
fn samples_of_a_huge_count_are_uniform() {
    // Of the 3 · 2⁹⁹ solutions, a third have each colour at any one cell.
    let samples = Solver::new(build_grid(100, 1)).sample(900).unwrap();
    for cell in [0, 50, 99] {
        assert_matches!(samples.iter().filter(|colours| colours[cell] == 0).count(), 240..360);
    }
}

#[test]
fn a_failure_jumps_over_variables_that_it_did_not_read() {
    // Each of the middle variables reads so many others that nothing can be cached.
    let problem = create_problem(202, 2, |assigned, variable, value| match variable {
        201 => assigned[0] == 1,
        _ => (0..variable).map(|other| assigned[other]).sum::<usize>() + value < 1000,
    });
    assert_eq!(Solver::new(problem).node_limit(1_000_000).first().unwrap().unwrap()[..2], [1, 0]);
}

/// The last variables are pigeons with too few holes, and take so long to refute that threads share that work.
#[test]
fn threads_jump_over_variables_that_a_shared_failure_did_not_read() {
    let problem = create_problem(49, 8, |assigned, variable, hole| (40..variable).all(|other| assigned[other] != hole));
    let solver = Solver::new(problem).threads(4).node_limit(100_000_000);
    assert_eq!((solver.count(), solver.first(), solver.for_each(|_| ())), (Ok(0), Ok(None), Ok(0)));
    assert_eq!((solver.any(), solver.minimize(|_| 0)), (Ok(None), Ok(None)));
}

#[test]
fn any_order_spaces_have_the_solutions_of_plain_backtracking() {
    let mut solvable_count = 0;
    for seed in 0..200 {
        let problem = RandomRules::new(seed, 20, true);
        let (reference, cube) = (problem.with_space(InOrder::new), draw_cube(seed / 12, 20));
        let Some(expected) = list_if_small(&Solver::new(&reference).within(cube.clone())) else { continue };
        solvable_count += usize::from(!expected.is_empty());
        let (lookahead, learning) = (problem.with_space(Lookahead::new), problem.with_space(Learning::new));
        let (forward, base) = (Solver::new(&lookahead), Solver::new(&learning));
        let orders = [1, 4].map(|threads| {
            let solver = base.within(cube.clone()).threads(threads);
            assert_eq!(solver.count(), Ok(expected.len() as u128), "seed {seed}");
            [collect_solutions(&solver), collect_solutions(&forward.within(cube.clone()).threads(threads))]
        });
        assert!(orders[0] == orders[1], "seed {seed}");
        for mut found in orders.into_iter().flatten() {
            found.sort();
            assert!(found == expected, "seed {seed}");
        }
        let any = base.within(cube.clone()).any().unwrap();
        assert!(any.map_or(expected.is_empty(), |any| expected.contains(&any.into_vec())), "seed {seed}");
        if seed % 8 == 1 {
            assert_eq!(count_across_saves(|| base.within(cube.clone())), expected.len() as u128, "seed {seed}");
        }
    }
    assert!(solvable_count >= 20, "{solvable_count}");
}

/// Rules on triples of variables, near the threshold, after 40 variables that no rule joins.
fn build_triples(seed: usize, variable_count: usize) -> ClosureProblem<'static> {
    let draw_rule = |rule| {
        [0, 1, 2]
            .map(|slot| hash_inputs([seed, rule, slot, 0, 4]) % (2 * variable_count))
            .map(|literal| (40 + literal / 2, literal % 2))
    };
    let rules = Vec::from_iter((0..variable_count * 43 / 10).map(draw_rule));
    let list_rules = |variable| {
        Vec::from_iter(rules.iter().copied().filter(|rule| rule.iter().any(|literal| literal.0 == variable)))
    };
    let rules_by_variable = Vec::from_iter((0..40 + variable_count).map(list_rules));
    create_problem(40 + variable_count, 2, move |assigned, variable, value| {
        let is_false = |&(other, sign): &(usize, usize)| {
            if other == variable { value == sign } else { assigned.get(other) == Some(&sign) }
        };
        !rules_by_variable[variable].iter().any(|rule| rule.iter().all(is_false))
    })
}

/// Forward checking branches on the free variables first, so without learning it would refute the rest 2⁴⁰ times.
#[test]
fn learning_answers_where_forward_checking_thrashes() {
    let mut solvable_count = 0;
    for seed in 0..30 {
        let problem = build_triples(seed, 30);
        let learning = problem.with_space(Learning::new);
        let fixed = Vec::from_iter((0..40).map(|variable| (variable, 0)));
        let count = Solver::new(problem.with_space(InOrder::new)).assuming(fixed.clone()).count().unwrap();
        let solver = Solver::new(&learning).threads(1 + 3 * (seed % 2)).node_limit(5_000_000);
        solvable_count += usize::from(count > 0);
        assert_eq!(solver.count_up_to(2), Ok(count.min(1) * 2), "seed {seed}");
        assert_eq!(solver.assuming(fixed).count(), Ok(count), "seed {seed}");
        for found in [solver.first().unwrap(), solver.any().unwrap()] {
            let count_at = |found: &[usize]| Solver::new(&problem).assuming(found.iter().copied().enumerate()).count();
            assert_eq!(found.map(|found| count_at(&found)), (count > 0).then_some(Ok(1)), "seed {seed}");
        }
    }
    assert_matches!(solvable_count, 5..26);
}

#[test]
fn a_conflict_has_no_solution_and_no_omitted_variable() {
    for seed in 0..30 {
        let problem = build_triples(seed, 14);
        // The problem with only `kept`, by plain backtracking.
        let is_solvable = |kept: &[usize]| {
            let part = create_problem(kept.len(), 2, |assigned, index, value| {
                let mut renumbered = Assignment::new(54);
                assigned.iter().for_each(|(index, &value)| renumbered.push(kept[index], value));
                problem.consistent(&renumbered, kept[index], &value)
            });
            Solver::new(part.with_space(InOrder::new)).first().unwrap().is_some()
        };
        let conflict = Solver::new(&problem).explain_conflict().unwrap();
        assert_eq!(conflict.is_none(), is_solvable(&Vec::from_iter(40..54)), "seed {seed}");
        for conflict in conflict.iter() {
            assert!(conflict.is_sorted() && !is_solvable(conflict), "seed {seed}");
            assert!(
                (0..conflict.len())
                    .all(|omitted| is_solvable(&[&conflict[..omitted], &conflict[omitted + 1..]].concat()))
            );
        }
    }
    let chain = Solver::new(create_problem(9, 2, |assigned, v, value| {
        [v + 1, v.wrapping_sub(1)].iter().all(|&o| assigned.get(o) != Some(&value))
    }));
    assert_eq!(chain.assuming([(2, 0), (5, 0)]).explain_conflict(), Ok(Some(vec![2, 3, 4, 5])));
    assert_eq!(chain.assuming([(7, 2)]).explain_conflict(), Ok(Some(vec![7])));
    assert_eq!(Solver::new(create_problem(3, 0, |_, _, _| true)).explain_conflict().unwrap().unwrap().len(), 1);
}

/// Its check reads every variable, so its reasons come from QuickXplain.
#[test]
fn a_limit_on_each_value_is_learned() {
    for (count, has_solution) in [(46, true), (47, false)] {
        let problem = create_problem(count, 3, |assigned, variable, value| {
            variable < 40
                || assigned.iter().filter(|&(other, &other_value)| other >= 40 && other_value == value).count() < 2
        });
        let problem = ClosureProblem { domains: (0..count).map(|v| 0..2 + usize::from(v >= 40)).collect(), ..problem };
        let learning = problem.with_space(Learning::new);
        assert_eq!(Solver::new(learning).node_limit(50_000_000).first().unwrap().is_some(), has_solution);
    }
}
