use std::collections::BTreeSet;

use super::Disagreement;
use crate::Solver;
use crate::model::{Int, Model, Pick, Try};
use crate::random::Random;

const CASE_COUNT: u64 = 400;

/// A case has no more assignments than this.
const MAX_ASSIGNMENTS: usize = 3000;

/// Tests that the constraint that `post` adds on `arity` variables allows just what `holds` accepts.
///
/// It tries every assignment of a few hundred seeded sets of small domains, under several branchings. They have
/// negative values, holes, single values and spans too wide for a bit set, and one variable may stand in several
/// arguments. It also tests, against every solution, the reasons that a search that learns would be given.
///
/// ```
/// backtrail::check::constraint(2, |model, x| model.abs(x[0], x[1]), |x| x[0].abs() == x[1])?;
/// # Ok::<(), backtrail::check::Disagreement>(())
/// ```
pub fn constraint(
    arity: usize,
    post: impl Fn(&mut Model, &[Int]),
    holds: impl Fn(&[i64]) -> bool,
) -> Result<(), Disagreement> {
    for seed in 0..CASE_COUNT {
        let mut random = Random::new(seed, 0);
        let distinct = if seed % 4 == 3 { arity.min(1 + random.next_below(arity.max(1))) } else { arity };
        let mut arguments: Vec<usize> =
            (0..arity).map(|index| if index < distinct { index } else { random.next_below(distinct) }).collect();
        random.shuffle(&mut arguments);
        let domains = draw_domains(distinct, seed % 3 == 0, &mut random);

        let mut model = Model::new();
        let variables: Vec<Int> = domains.iter().map(|domain| model.int(domain.clone())).collect();
        post(&mut model, &Vec::from_iter(arguments.iter().map(|&index| variables[index])));
        let values = [Try::Min, Try::Max, Try::Median, Try::Split, Try::Random][random.next_below(5)];
        let pick = [Pick::InputOrder, Pick::FirstFail, Pick::AntiFirstFail][random.next_below(3)];
        model.branch(variables, pick, values);

        let to_arguments = |values: &[i64]| Vec::from_iter(arguments.iter().map(|&index| values[index]));
        let mut found = BTreeSet::new();
        Solver::new(&model).threads(1).seed(seed).for_each(|values| _ = found.insert(to_arguments(values)))?;
        let expected: BTreeSet<_> =
            list_assignments(&domains).iter().map(|values| to_arguments(values)).filter(|v| holds(v)).collect();
        let case =
            format!("the arguments are the variables {arguments:?} with domains {domains:?} ({pick:?}, {values:?})");
        let audit = model.audit_reasons(&mut random);
        let learnable = BTreeSet::from_iter(audit.solutions.iter().map(|values| to_arguments(values)));
        let lost_in_learning = expected.difference(&learnable).filter(|_| audit.is_complete);
        if let Some(differing) =
            found.symmetric_difference(&expected).chain(learnable.difference(&expected)).chain(lost_in_learning).next()
        {
            return Err(Disagreement::Constraint {
                values: differing.clone(),
                lost: expected.contains(differing),
                case,
            });
        } else if let Some((reason, values)) = audit.invalid_reason {
            return Err(Disagreement::Reason { reason, values: to_arguments(&values), case });
        }
    }
    Ok(())
}

/// Tests that no clause that the search learns excludes `solution`, which is known to be one of `model`.
///
/// It searches until it has a solution that is as good, so an optimal `solution` tests the most.
///
/// ```
/// # use backtrail::{check, model::Model};
/// let mut model = Model::new();
/// let [x, y] = model.ints(0..20);
/// model.post((3 * x + 5 * y).eq(44));
/// model.minimize(y);
/// check::learned_clauses(&model, &[13, 1]).unwrap();
/// check::learned_clauses(&model, &[13, 2]).unwrap_err();
/// ```
pub fn learned_clauses(model: &Model, solution: &[i64]) -> Result<(), Disagreement> {
    model.audit_nogoods(solution).map_err(|cause| Disagreement::Excluded { cause })
}

/// With `natural`, the values are those that indices, durations and Booleans have, so that such constraints can hold.
fn draw_domains(count: usize, natural: bool, random: &mut Random) -> Vec<Vec<i64>> {
    let domain = |_| {
        let pool: Vec<i64> = match random.next_below(6) {
            _ if natural => (0..2 + random.next_below(4) as i64).collect(),
            0 => vec![0, 1],
            1 => vec![-100, -2, -1, 0, 1, 2, 3, 70],
            2 => vec![random.next_below(7) as i64 - 2],
            _ => (-3..=5).collect(),
        };
        let kept = random.next_below(pool.len());
        (0..pool.len()).filter(|&index| index == kept || random.next_below(5) > 0).map(|index| pool[index]).collect()
    };
    let mut domains: Vec<Vec<i64>> = (0..count).map(domain).collect();
    while domains.iter().fold(1_usize, |product, domain| product.saturating_mul(domain.len())) > MAX_ASSIGNMENTS {
        if let Some(largest) = domains.iter_mut().max_by_key(|domain| domain.len()) {
            largest.remove(random.next_below(largest.len()));
        }
    }
    domains
}

fn list_assignments(domains: &[Vec<i64>]) -> Vec<Vec<i64>> {
    domains.iter().fold(vec![Vec::new()], |starts, domain| {
        starts.iter().flat_map(|start| domain.iter().map(move |&value| [&start[..], &[value]].concat())).collect()
    })
}
