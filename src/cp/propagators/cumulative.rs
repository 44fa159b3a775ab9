//! Time-tabling: add up the parts of tasks that must run whenever they start, and keep each task out of the times at
//! which it would not fit. Tasks count with their least duration and demand.

use crate::cp::prelude::*;

/// The rules. A hint is one of these, the task, the start and the end of a span of time, and the task's duration.
const CAPACITY_LOWER: i64 = 0;
const DURATION_ZERO: i64 = 1;
const START_LOWER: i64 = 2;
const START_UPPER: i64 = 3;
const DEMAND_UPPER: i64 = 4;

/// A task as the profile has it.
#[derive(Clone, Copy)]
struct TaskBounds {
    earliest: i64,
    latest: i64,
    duration: i64,
    demand: i64,
}

#[derive(Clone)]
pub(crate) struct Cumulative {
    /// Each one's start, duration and demand.
    tasks: Vec<[Variable; 3]>,
    capacity: Variable,
    seen: Vec<TaskBounds>,
    /// The times at which the height changes, each with the height from then on.
    profile: Vec<(i64, i128)>,
}

impl Cumulative {
    pub fn new(tasks: Vec<[Variable; 3]>, capacity: Variable) -> Self {
        Self { tasks, capacity, seen: Vec::new(), profile: Vec::new() }
    }

    /// Builds the profile, and returns its greatest height with a time at which it has that.
    fn build_profile(&mut self, store: &Store) -> (i128, i64) {
        self.seen.clear();
        self.profile.clear();
        for &[start, duration, demand] in &self.tasks {
            let ((earliest, latest), duration, demand) = (store.bounds(start), store.min(duration), store.min(demand));
            self.seen.push(TaskBounds { earliest, latest, duration, demand });
            if latest < earliest + duration && demand > 0 {
                self.profile.extend([(latest, demand.into()), (earliest + duration, (-demand).into())]);
            }
        }
        self.profile.sort_unstable_by_key(|change| change.0);
        self.profile.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        let (mut height, mut peak) = (0, (0, 0));
        for change in &mut self.profile {
            height += change.1;
            change.1 = height;
            peak = if height > peak.0 { (height, change.0) } else { peak };
        }
        peak
    }

    /// The steps of the profile that meet `from..to`, each with its span and the height of the tasks other than `task`.
    #[inline(always)]
    fn list_steps(&self, task: TaskBounds, from: i64, to: i64) -> impl DoubleEndedIterator<Item = (i64, i64, i128)> {
        let first = self.profile.partition_point(|change| change.0 <= from).saturating_sub(1);
        let end = (self.profile.partition_point(|change| change.0 < to) + 1).min(self.profile.len());
        self.profile[first..end.max(first)].array_windows().map(move |&[(from, height), (to, _)]| {
            let is_own = task.latest <= from && to <= task.earliest + task.duration;
            (from, to, height - if is_own { task.demand.into() } else { 0 })
        })
    }

    fn propagate_task(&self, store: &mut Store, index: usize, capacity: i128) -> Pruned {
        let ([start, _, demand], task @ TaskBounds { earliest, latest, duration, .. }) =
            (self.tasks[index], self.seen[index]);
        let is_full = |step: &(i64, i64, i128)| step.2 + i128::from(task.demand) > capacity;
        if earliest < latest {
            for step @ (from, to, _) in self.list_steps(task, earliest, latest + duration) {
                let end = store.min(start) + duration;
                if from >= end {
                    break;
                } else if is_full(&step) && store.min(start) < to {
                    store.set_hint([START_LOWER, index as i64, to.min(end) - 1, to, duration]);
                    store.set_min(start, to)?;
                }
            }
            for step @ (from, to, _) in self.list_steps(task, earliest, latest + duration).rev() {
                if to <= store.max(start) {
                    break;
                } else if is_full(&step) && from < store.max(start) + duration {
                    store.set_hint([START_UPPER, index as i64, from, from.max(store.max(start)) + 1, duration]);
                    store.set_max(start, from.saturating_sub(duration))?;
                }
            }
        }
        if store.fixed(demand).is_none() && latest < earliest + duration {
            let highest = self.list_steps(task, latest, earliest + duration).max_by_key(|step| step.2);
            if let Some((from, _, height)) = highest.filter(|step| capacity - step.2 < store.max(demand).into()) {
                store.set_hint([DEMAND_UPPER, index as i64, from.max(latest), from.max(latest) + 1, duration]);
                store.set_max(demand, clamp_to_i64(capacity - height))?;
            }
        }
        Ok(())
    }

    /// Adds atoms by which the tasks other than `skipped` demand `height` throughout `from..to`.
    fn explain_height(&self, from: i64, to: i64, mut height: i128, skipped: usize, explainer: &mut Explainer) {
        let get_covering = |(index, &task @ [start, duration, demand]): (usize, &[Variable; 3])| {
            let latest = Some(explainer.max(start)).filter(|&latest| latest <= from && index != skipped)?;
            (explainer.min(start) + explainer.min(duration) >= to).then(|| (explainer.min(demand), latest, task))
        };
        let mut covering: SmallVec<_, 16> = self.tasks.iter().enumerate().filter_map(get_covering).collect();
        covering.sort_unstable_by_key(|&(demand, latest, _)| (-demand, latest));
        for (least_demand, _, [start, duration, demand]) in covering {
            if height > 0 {
                explain_cover(start, duration, explainer.min(duration), from, to, explainer);
                explainer.push(demand.at_least(clamp_to_i64(height.min(least_demand.into()))));
                height -= i128::from(least_demand);
            }
        }
        debug_assert!(height <= 0, "the tasks lack {height}");
    }
}

/// Adds atoms by which a task of at least `least_duration` runs throughout `from..to`.
fn explain_cover(
    start: Variable,
    duration: Variable,
    least_duration: i64,
    from: i64,
    to: i64,
    explainer: &mut Explainer,
) {
    explainer.push(start.at_most(from));
    explainer.push(start.at_least(to.saturating_sub(least_duration)));
    explainer.push(duration.at_least(least_duration));
}

pub(super) fn watch_tasks(setup: &mut Setup, tasks: &[[Variable; 3]], capacity: Variable) {
    for &[start, duration, demand] in tasks {
        setup.watch(start, Event::Bounds);
        setup.watch_all([duration, demand], Event::Min);
    }
    setup.watch(capacity, Event::Max);
    setup.run_late();
}

impl Propagator for Cumulative {
    fn attach(&mut self, setup: &mut Setup) {
        watch_tasks(setup, &self.tasks, self.capacity);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let (peak, peak_time) = self.build_profile(store);
        store.extra_effort += 8 * self.tasks.len() as u64;
        if peak > store.min(self.capacity).into() {
            store.set_hint([CAPACITY_LOWER, -1, peak_time, peak_time + 1, 0]);
            store.set_min(self.capacity, clamp_to_i64(peak))?;
        }
        let capacity = store.max(self.capacity);
        for (index, (&[_, duration, demand], task)) in self.tasks.iter().zip(&self.seen).enumerate() {
            if task.demand > capacity && store.max(duration) > 0 {
                store.set_hint([DURATION_ZERO, index as i64, 0, 0, 0]);
                store.set_max(duration, 0)?;
            } else if task.duration > 0
                && peak + i128::from(store.max(demand)) > capacity.into()
                && !store.interrupt.is_flagged()
            {
                self.propagate_task(store, index, capacity.into())?;
            }
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (bound, [rule, index, mut from, mut to, least_duration]) =
            (atom.expect("it fails only by emptying a domain").value, explainer.hint());
        let Some(&[start, duration, demand]) = self.tasks.get(index as usize) else {
            return self.explain_height(from, to, bound.into(), usize::MAX, explainer);
        };
        let capacity = explainer.max(self.capacity);
        explainer.push(self.capacity.at_most(capacity));
        let mut own_demand = explainer.min(demand).min(capacity + 1);
        match rule {
            DURATION_ZERO => {}
            START_LOWER => {
                to = bound.max(from + 1);
                explainer.push(start.at_least((from + 1).saturating_sub(least_duration)));
            }
            START_UPPER => {
                from = (least_duration - bound).min(to - 1);
                explainer.push(start.at_most(to - 1));
            }
            _ => {
                explain_cover(start, duration, least_duration, from, to, explainer);
                own_demand = 1 - bound;
            }
        }
        explainer.push(duration.at_least(least_duration));
        if rule != DEMAND_UPPER {
            explainer.push(demand.at_least(own_demand));
        }
        self.explain_height(from, to, i128::from(capacity) + 1 - i128::from(own_demand), index as usize, explainer);
    }
}
