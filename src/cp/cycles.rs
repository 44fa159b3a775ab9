//! Positive cycles of differences, such as `x < y < x`, which bounds propagation would refute one value at a time.

use std::collections::{HashMap, VecDeque};

use super::Difference;

/// The search for a cycle relaxes each edge at most about this often.
const MAX_RELAXATIONS_PER_EDGE: usize = 64;

/// Whether some of `differences` add up to `0 < 0`. It is Bellman-Ford with a bounded effort, so it may miss a cycle.
pub(super) fn has_positive_cycle(differences: &[Difference]) -> bool {
    let (mut indices, mut successors) = (HashMap::new(), Vec::<Vec<(usize, i64)>>::new());
    for Difference { from, gap, to } in differences.iter().flat_map(|&difference| [difference, difference.mirror()]) {
        let [from, to] = [from, to].map(|node| {
            let next_index = indices.len();
            *indices.entry(node).or_insert(next_index)
        });
        successors.resize(indices.len(), Vec::new());
        successors[from].push((to, gap));
    }
    let node_count = successors.len();
    let (mut distances, mut parents) = (vec![0_i128; node_count], vec![None; node_count]);
    let (mut queue, mut is_queued) = (VecDeque::from_iter(0..node_count), vec![true; node_count]);
    let (mut relaxation_count, mut next_check) = (0, node_count);
    while let Some(from) =
        queue.pop_front().filter(|_| relaxation_count < 2 * MAX_RELAXATIONS_PER_EDGE * differences.len())
    {
        is_queued[from] = false;
        for &(to, gap) in &successors[from] {
            if distances[from] + i128::from(gap) > distances[to] {
                (distances[to], parents[to]) = (distances[from] + i128::from(gap), Some(from));
                queue.extend((!std::mem::replace(&mut is_queued[to], true)).then_some(to));
            }
        }
        relaxation_count += successors[from].len() + 1;
        if relaxation_count >= next_check {
            next_check = relaxation_count + node_count;
            if has_cycle(&parents) {
                return true;
            }
        }
    }
    false
}

/// Each parent was set by a strict improvement, so a cycle among them is positive.
fn has_cycle(parents: &[Option<usize>]) -> bool {
    let mut first_visitors = vec![None; parents.len()];
    (0..parents.len()).any(|start| {
        let mut path = std::iter::successors(Some(start), |&node| parents[node]);
        let revisited = path.find_map(|node| first_visitors[node].or_else(|| first_visitors[node].replace(start)));
        revisited == Some(start)
    })
}
