//! Tasks that share a resource, by their energy: duration times demand. A window of time must have capacity for the tasks
//! that lie in it, and a task that would overfill it is pushed out. This adds to time-tabling, and does not replace it.

use crate::cp::prelude::*;

/// Numbers up to this keep every sum of energies within 64 bits.
const MAX_MAGNITUDE: i64 = 1 << 29;

/// A task, as one direction of time sees it.
#[derive(Clone, Copy)]
struct Window {
    start: Variable,
    release: i64,
    deadline: i64,
    duration: i64,
    demand: i64,
}

#[derive(Clone)]
pub(crate) struct Energy {
    /// Each one's start, duration and demand.
    tasks: Vec<[Variable; 3]>,
    capacity: Variable,
    /// The latest release first.
    windows: Vec<Window>,
}

impl Energy {
    pub fn new(tasks: Vec<[Variable; 3]>, capacity: Variable) -> Self {
        Self { tasks, capacity, windows: Vec::new() }
    }

    fn run_pass(&mut self, store: &mut Store, mirrored: bool) -> Pruned {
        let capacity = store.max(self.capacity);
        self.windows.clear();
        for &[start, duration, demand] in &self.tasks {
            let ((min, max), duration, demand) = (store.bounds(start), store.min(duration), store.min(demand));
            if duration.min(demand) > 0 && max.max(-min).max(duration).max(demand).max(capacity) <= MAX_MAGNITUDE {
                let (release, deadline) = if mirrored { (-max - duration, -min) } else { (min, max + duration) };
                self.windows.push(Window { start, release, deadline, duration, demand });
            }
        }
        self.windows.sort_unstable_by_key(|window| -window.release);
        store.extra_effort += 2 * self.windows.len().pow(2) as u64;
        for &Window { deadline: end, .. } in &self.windows {
            // The energy that must lie in the window, and the task that would add most by starting at its release.
            let (mut energy, mut max_extra, mut max_extra_task) = (0, 0, (&self.windows[0], 0));
            for task in self.windows.iter().skip_while(|task| task.release >= end) {
                let least = task.demand * (end - task.deadline + task.duration).clamp(0, task.duration);
                let extra = task.demand * (end - task.release).min(task.duration) - least;
                energy += least;
                if extra > max_extra {
                    (max_extra, max_extra_task) = (extra, (task, least));
                }
                let slack = capacity * (end - task.release) - energy;
                if slack < max_extra {
                    let (&Window { start, duration, demand, .. }, counted) = max_extra_task;
                    ensure(slack >= 0).inspect_err(|_| store.set_hint([mirrored.into(), task.release, end]))?;
                    let (start, release) = (start.with_sign(mirrored), end - (slack + counted) / demand);
                    let lower = if mirrored { release + duration } else { release };
                    if lower > store.lower(start) {
                        store.set_hint([mirrored.into(), task.release, end]);
                        store.set_lower(start, lower)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Propagator for Energy {
    fn attach(&mut self, setup: &mut Setup) {
        super::cumulative::watch_tasks(setup, &self.tasks, self.capacity);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        super::run_both_directions(store, |store, mirrored| self.run_pass(store, mirrored))
    }

    /// The hint says whether time is mirrored, and gives the window. The reason is all tasks that can meet it.
    fn explain(&mut self, _: Option<Atom>, explainer: &mut Explainer) {
        let [is_mirrored, from, to] = explainer.hint();
        let (from, to) = if is_mirrored == 1 { (-to, -from) } else { (from, to) };
        explainer.push_lower(-self.capacity.positive());
        for &[start, duration, demand] in &self.tasks {
            if explainer.min(start) < to && explainer.max(start) + explainer.min(duration) > from {
                explainer.push_bounds(start);
                [duration, demand].into_iter().for_each(|x| explainer.push_lower(x.positive()));
            }
        }
    }
}
