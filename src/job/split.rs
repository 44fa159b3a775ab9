use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Job, JobError, Part, format};
use crate::problem::{Choice, Cube, Cursor, Goal, Node, Problem, Space, WeightedCube};
use crate::random::Random;
use crate::search::depth_first::subproblem::restrict_cubes;
use crate::search::progress::probe::Prober;
use crate::search::{Solver, Stopped};

/// Each part gets about this many cubes, so that the errors of their estimates average out.
const CUBES_PER_PART: usize = 64;
const MAX_CUBES: usize = 200_000;

/// A split into few cubes gives each more probes, up to this many in all.
const MIN_PROBES: usize = 4096;

/// A node with more branches than this keeps the rest in one cube.
const MAX_BRANCHES: usize = 64;

/// A split by predictions lets the load of a part differ from the mean by this share.
const LOAD_TOLERANCE: f64 = 0.02;

/// A cube that is predicted to take less effort than this is not worth dividing among parts.
const MIN_SPLIT_EFFORT: f64 = 1e5;

impl Job {
    /// Divides the work into `parts` jobs of about equal size. Their totals add up to this job's.
    ///
    /// # Panics
    /// If `parts` is 0, or the job is a part itself. It may panic if the job is for another problem.
    pub fn split<P: Problem>(&self, solver: &Solver<P>, parts: u32) -> Result<Vec<Self>, Stopped> {
        assert!(parts > 0 && self.part.is_none(), "a whole job splits into one part or more");
        let target_count = (parts as usize * CUBES_PER_PART).min(MAX_CUBES.max(4 * parts as usize));
        let (mut whole, control) = (self.clone(), solver.create_control());
        if whole.has_incomplete_fingerprint() {
            let stopped = |error| if let JobError::Stopped(stopped) = error { stopped } else { panic!("{error}") };
            whole.verify_problem(solver.problem(), &control).map_err(stopped)?;
        }
        let space = solver.create_space(&control);
        let cursor = space.clone().cursor(solver.settings().create_request(Goal::Count, &control));
        let mut prober = Prober::new(cursor, Random::new(solver.settings().seed, 0), control.clone(), 1 << 18);
        let cubes = std::mem::take(&mut whole.open);
        let predicted_effort: Option<f64> = cubes.iter().map(|class| prober.predict_effort(&class.cube)).sum();
        let shares = match predicted_effort {
            Some(effort) => split_in_order(&space, &mut prober, cubes, effort, parts as usize),
            None => split_into_sized_cubes(&space, &mut prober, cubes, target_count)
                .map(|cubes| distribute_cubes(cubes, parts as usize)),
        };
        solver.finish(&control);
        let create_job = |open| Self { done: 0, progress: 0, open, ..whole.clone() };
        let mut jobs: Vec<Self> = shares
            .filter(|_| !control.is_halted())
            .ok_or_else(|| control.create_stop_error(0))?
            .into_iter()
            .map(create_job)
            .collect();
        jobs[0].done = self.done;
        let split = format::hash_text(jobs.iter().map(|job| format::hash_text(job.to_json())).collect());
        (0..).zip(&mut jobs).for_each(|(index, job)| job.part = Some(Part { split: split.clone(), index, of: parts }));
        Ok(jobs)
    }
}

/// Gives each part consecutive cubes of the tree, whose predicted effort is `remaining_effort` in all. Neighbours
/// share most of their tables, which each part has to build for itself. `None` if the search was halted.
fn split_in_order(
    space: &impl Space,
    prober: &mut Prober<impl Cursor>,
    cubes: Vec<WeightedCube>,
    mut remaining_effort: f64,
    part_count: usize,
) -> Option<Vec<Vec<WeightedCube>>> {
    let estimate = |prober: &mut Prober<_>, cubes: Vec<WeightedCube>| -> Option<Vec<_>> {
        cubes.into_iter().rev().map(|class| Some((prober.probe(&class.cube)?.effort, class))).collect()
    };
    let (mut stack, mut shares) = (estimate(prober, cubes)?, vec![Vec::new(); part_count]);
    let (mut index, mut load) = (0, 0.0);
    while let Some((effort, class)) = stack.pop() {
        let target_load = (load + remaining_effort) / (part_count - index) as f64;
        let (tolerance, is_last) = (LOAD_TOLERANCE * target_load, index + 1 == part_count);
        if !is_last && load + effort > target_load + tolerance && effort > MIN_SPLIT_EFFORT {
            let children = list_children(space, &mut prober.cursor, &class);
            // An interrupted cursor may report false dead ends, which would drop work.
            (!prober.control.is_halted()).then_some(())?;
            if let Some(children) = children {
                let mut children = estimate(prober, children)?;
                children.sort_by_cached_key(|child| measure_overlap(&child.1.cube, &shares[index]));
                remaining_effort += children.iter().map(|child| child.0).sum::<f64>() - effort;
                stack.extend(children);
                continue;
            }
        }
        shares[index].push(class);
        (load, remaining_effort) = (load + effort, remaining_effort - effort);
        if !is_last && load >= target_load - tolerance {
            (index, load) = (index + 1, 0.0);
        }
    }
    Some(shares)
}

/// How many positions `cube` has in common with each of `others`, summed over its variables. The more, the more of
/// their tables it can use.
fn measure_overlap(cube: &Cube, others: &[WeightedCube]) -> usize {
    let count_common = |(variable, positions): (usize, Range<usize>)| {
        let ranges = others.iter().map(move |other| other.cube.range(variable));
        ranges.map(move |other| positions.end.min(other.end).saturating_sub(positions.start.max(other.start)))
    };
    cube.iter().flat_map(count_common).fold(0, usize::saturating_add)
}

/// Gives the largest cube that is left to the part with the least load, until none is left.
fn distribute_cubes(mut cubes: Vec<(u64, WeightedCube)>, part_count: usize) -> Vec<Vec<WeightedCube>> {
    let mut shares = vec![Vec::new(); part_count];
    let mut loads: BinaryHeap<_> = (0..part_count).map(|index| Reverse((0, index))).collect();
    cubes.sort_by_key(|cube| Reverse(cube.0));
    for (size, cube) in cubes {
        let Some(Reverse((load, index))) = loads.pop() else { break };
        shares[index].push(cube);
        loads.push(Reverse(((f64::from_bits(load) + f64::from_bits(size)).to_bits(), index)));
    }
    shares
}

/// Splits the largest cube until there are `target_count`. Each comes with the bits of its estimated effort. `None` if
/// the search was halted.
fn split_into_sized_cubes(
    space: &impl Space,
    prober: &mut Prober<impl Cursor>,
    mut cubes: Vec<WeightedCube>,
    target_count: usize,
) -> Option<Vec<(u64, WeightedCube)>> {
    let (mut largest, mut unsplittable, mut estimated_count, mut parent_share) =
        (BinaryHeap::new(), Vec::new(), 0, None);
    loop {
        for (index, WeightedCube { cube, .. }) in cubes.iter().enumerate().skip(estimated_count) {
            // While cubes are few they are large, and one whose size is missed would never be split.
            let probe_count = (target_count / 4 / cubes.len()).max(MIN_PROBES / target_count).clamp(1, 16);
            let effort: Option<f64> = (0..probe_count).map(|_| Some(prober.probe(cube)?.effort)).sum();
            // A share of its parent's size counts as one more probe, which compensates for a probe that reached a dead
            // end early.
            let (effort, probe_count) = (effort?, probe_count as f64);
            let mean = parent_share.map_or(effort / probe_count, |share: f64| (effort + share) / (probe_count + 1.0));
            largest.push(((1.0 + mean).to_bits(), index));
        }
        estimated_count = cubes.len();
        let Some((size, index)) = (largest.len() + unsplittable.len() < target_count).then(|| largest.pop()).flatten()
        else {
            break;
        };
        match list_children(space, &mut prober.cursor, &cubes[index]) {
            // An interrupted cursor may report false dead ends, which would drop work.
            _ if prober.control.is_halted() => return None,
            Some(children) => {
                parent_share = Some(f64::from_bits(size) / children.len() as f64);
                cubes.extend(children);
            }
            None => unsplittable.push((size, index)),
        }
    }
    Some(largest.into_iter().chain(unsplittable).map(|(size, index)| (size, cubes[index].clone())).collect())
}

/// The cubes of the branches at the root of `class`, without the dead ends; `None` if its root is a solution.
fn list_children(space: &impl Space, cursor: &mut impl Cursor, class: &WeightedCube) -> Option<Vec<WeightedCube>> {
    cursor.start(&class.cube);
    let mut current = vec![class.clone()];
    loop {
        let mut choice = match cursor.pick() {
            Node::Branch(choice) => choice,
            leaf => return (leaf == Node::DeadEnd).then(Vec::new),
        };
        let mut branches = Vec::new();
        while branches.len() < MAX_BRANCHES && !choice.positions.is_empty() {
            let Some(taken) = cursor.take(&choice) else {
                choice.positions = 0..0;
                break;
            };
            branches.extend((cursor.pick() != Node::DeadEnd).then(|| (choice.clone(), taken.clone())));
            cursor.undo();
            choice.remove(&taken);
        }
        let taken = |(offered, positions): &(Choice, _)| Choice {
            variable: offered.variable,
            positions: Clone::clone(positions),
        };
        // A cursor that starts from a cube would take a forced branch again, so that is no split.
        if let ([only], true) = (&branches[..], choice.positions.is_empty()) {
            current = restrict_cubes(space, &current, &taken(only), true);
            if cursor.take(&only.0).is_none() {
                return Some(Vec::new());
            }
            continue;
        }
        let cubes = branches.iter().flat_map(|branch| restrict_cubes(space, &current, &taken(branch), true));
        return Some(cubes.chain(restrict_cubes(space, &current, &choice, false)).collect());
    }
}
