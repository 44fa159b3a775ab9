//! Tasks that must not overlap: edge finding, detectable precedences and not-last, each in quadratic time and in both
//! directions. Tasks count with their least duration.

use std::hint::select_unpredictable as select;

use crate::cp::prelude::*;

const NEVER: i64 = -i64::MAX;

/// The rules. A hint is one of these, 1 if time is mirrored, the task, and a time that the rule names.
const OVERLOAD: i64 = 0;
const EDGE_FINDING: i64 = 1;
const DETECTABLE_PRECEDENCE: i64 = 2;
const NOT_LAST: i64 = 3;

/// A task, as one direction of time sees it.
#[derive(Clone, Copy)]
struct Window {
    task: usize,
    duration: i64,
    /// Its earliest start and latest end.
    release: i64,
    deadline: i64,
    /// What the rules have narrowed those to, with the rule and the time for the release.
    new_release: (i64, i64, i64),
    new_deadline: i64,
    /// Within edge finding, the earliest end of the tasks from this one on that have an early deadline.
    end_of_later: i64,
}

impl Window {
    fn new(task: usize, (min, max): (i64, i64), duration: i64, is_mirrored: bool) -> Self {
        let (from, to) = (min, max + duration);
        let (release, deadline) = if is_mirrored { (-to, -from) } else { (from, to) };
        let new_release = (release, OVERLOAD, 0);
        Self { task, duration, release, deadline, new_release, new_deadline: deadline, end_of_later: NEVER }
    }

    #[inline(always)]
    fn raise_release(&mut self, release: i64, rule: i64, time: i64) {
        if release > self.new_release.0 {
            self.new_release = (release, rule, time);
        }
    }

    /// The atom that it starts no earlier than `time`, given its duration.
    fn to_release_atom(self, start: Variable, time: i64, is_mirrored: bool) -> Atom {
        start.with_sign(is_mirrored).at_least(if is_mirrored { time + self.duration } else { time })
    }

    /// The atom that it ends no later than `time`, given its duration.
    fn to_deadline_atom(self, start: Variable, time: i64, is_mirrored: bool) -> Atom {
        self.to_release_atom(start, -time, !is_mirrored)
    }
}

#[derive(Clone)]
pub(crate) struct Disjunctive {
    /// Each one's start and duration. While the search learns, the durations must be fixed at the root.
    tasks: Vec<(Variable, Variable)>,
    max_duration: i64,
    /// By their releases.
    windows: Vec<Window>,
}

impl Disjunctive {
    pub fn new(tasks: Vec<(Variable, Variable)>) -> Self {
        Self { max_duration: Self::get_max_duration(tasks.len()), tasks, windows: Vec::new() }
    }

    /// A longer task counts with this duration, so that all times fit 64 bits. It needs another propagator too.
    pub fn get_max_duration(task_count: usize) -> i64 {
        (1 << 60) / task_count.max(1) as i64
    }

    /// A task that cannot finish with those that end by `deadline` comes after them.
    fn find_edges(&mut self, deadline: i64) -> Pruned {
        let (mut work, mut end, mut longest_late) = (0, NEVER, 0);
        for window in self.windows.iter_mut().rev() {
            let is_early = window.deadline <= deadline;
            work += select(is_early, window.duration, 0);
            end = end.max(select(is_early, window.release + work, NEVER));
            longest_late = longest_late.max(select(is_early, 0, window.duration));
            window.end_of_later = end;
        }
        ensure(end <= deadline)?;
        // A task that fits between `end` and `deadline` can be raised by neither rule.
        if end + longest_late <= deadline {
            return Ok(());
        }
        let mut end_from_earlier = NEVER;
        for window in &mut self.windows {
            if window.deadline <= deadline {
                end_from_earlier = end_from_earlier.max(window.release + work);
                work -= window.duration;
            } else if end_from_earlier + window.duration > deadline {
                window.raise_release(end, EDGE_FINDING, deadline);
            } else if window.release + work + window.duration > deadline {
                window.raise_release(window.end_of_later, EDGE_FINDING, deadline);
            }
        }
        Ok(())
    }

    /// A task comes after all that must start before it can end, and is not the last of some that cannot all end
    /// before it must start.
    fn order_around(&mut self, index: usize) {
        let task = self.windows[index];
        let (mut end_of_before, mut end_of_candidates, mut last_candidate_start) = (NEVER, NEVER, NEVER);
        for (other_index, other) in self.windows.iter().enumerate() {
            let latest_start = select(other_index == index, -NEVER, other.deadline - other.duration);
            let (is_before, is_candidate) = (latest_start < task.release + task.duration, latest_start < task.deadline);
            end_of_before = select(is_before, end_of_before.max(other.release) + other.duration, end_of_before);
            end_of_candidates =
                select(is_candidate, end_of_candidates.max(other.release) + other.duration, end_of_candidates);
            last_candidate_start = last_candidate_start.max(select(is_candidate, latest_start, NEVER));
        }
        self.windows[index].raise_release(end_of_before, DETECTABLE_PRECEDENCE, task.release + task.duration);
        if end_of_candidates > task.deadline - task.duration {
            self.windows[index].new_deadline = last_candidate_start;
        }
    }

    fn run_pass(&mut self, store: &mut Store, is_mirrored: bool) -> Pruned {
        self.windows.clear();
        for (task, &(start, duration)) in self.tasks.iter().enumerate().filter(|(_, task)| store.min(task.1) > 0) {
            self.windows.push(Window::new(
                task,
                store.bounds(start),
                store.min(duration).min(self.max_duration),
                is_mirrored,
            ));
        }
        self.windows.sort_unstable_by_key(|window| window.release);
        store.extra_effort += 2 * self.windows.len().pow(2) as u64;
        let set_hint =
            |store: &mut Store, rule, task: usize, time| store.set_hint([rule, is_mirrored.into(), task as i64, time]);
        for index in 0..self.windows.len() {
            let deadline = self.windows[index].deadline;
            self.find_edges(deadline).inspect_err(|_| set_hint(store, OVERLOAD, usize::MAX, deadline))?;
            self.order_around(index);
        }
        for window in &self.windows {
            let (start, (release, rule, time)) = (self.tasks[window.task].0, window.new_release);
            if release > window.release {
                set_hint(store, rule, window.task, time);
                store.assert(window.to_release_atom(start, release, is_mirrored))?;
            }
            if window.new_deadline < window.deadline {
                set_hint(store, NOT_LAST, window.task, window.new_deadline);
                store.assert(window.to_deadline_atom(start, window.new_deadline, is_mirrored))?;
            }
        }
        Ok(())
    }

    /// Adds atoms by which some of `windows` cannot all end before `time`, and for each the deadline that
    /// `get_deadline` gives. `own` is a task that must be among them. `windows` has the latest release first.
    fn explain_completion(
        &self,
        own: Option<Window>,
        time: i64,
        get_deadline: impl Fn(&Window) -> i64,
        is_mirrored: bool,
        explainer: &mut Explainer,
    ) {
        let members = self.windows.iter().filter(|window| window.deadline <= get_deadline(window));
        let (mut work, mut release) = own.map_or((0, -NEVER), |own| (own.duration, own.release));
        let mut chosen: SmallVec<&Window, 16> = SmallVec::new();
        for window in members {
            if release < -NEVER && release + work >= time {
                break;
            }
            (work, release) = (work + window.duration, release.min(window.release));
            chosen.push(window);
        }
        debug_assert!(release + work >= time, "the tasks can end before {time}");
        for window in chosen {
            explainer.push(window.to_release_atom(self.tasks[window.task].0, time - work, is_mirrored));
            explainer.push(window.to_deadline_atom(self.tasks[window.task].0, get_deadline(window), is_mirrored));
        }
        own.into_iter()
            .for_each(|own| explainer.push(own.to_release_atom(self.tasks[own.task].0, time - work, is_mirrored)));
    }
}

impl Propagator for Disjunctive {
    fn attach(&mut self, setup: &mut Setup) {
        for &(start, duration) in &self.tasks {
            setup.watch(start, Event::Bounds);
            setup.watch(duration, Event::Min);
        }
        setup.run_late();
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        super::run_both_directions(store, |store, is_mirrored| self.run_pass(store, is_mirrored))
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let [rule, is_mirrored, task, time] = explainer.hint();
        let (is_mirrored, task, time) = (is_mirrored == 1, task as usize, time);
        let get_window = |task: usize| {
            Window::new(
                task,
                explainer.bounds(self.tasks[task].0),
                explainer.min(self.tasks[task].1).min(self.max_duration),
                is_mirrored,
            )
        };
        let own = atom.map(|_| get_window(task));
        self.windows.clear();
        self.windows.extend(
            (0..self.tasks.len()).filter(|&other| other != task).map(get_window).filter(|window| window.duration > 0),
        );
        self.windows.sort_unstable_by_key(|window| -window.release);
        let (Some(own), Some(atom)) = (own, atom) else {
            return self.explain_completion(None, time + 1, |_| time, is_mirrored, explainer);
        };
        let (start, release) = (self.tasks[task].0, atom.value - if is_mirrored { own.duration } else { 0 });
        match rule {
            EDGE_FINDING => {
                self.explain_completion(Some(own), time + 1, |_| time, is_mirrored, explainer);
                self.explain_completion(None, release, |_| time, is_mirrored, explainer);
            }
            DETECTABLE_PRECEDENCE => {
                explainer.push(own.to_release_atom(start, time - own.duration, is_mirrored));
                self.explain_completion(None, release, |other| time - 1 + other.duration, is_mirrored, explainer);
            }
            _ => {
                explainer.push(own.to_deadline_atom(start, own.deadline, is_mirrored));
                self.explain_completion(
                    None,
                    own.deadline - own.duration + 1,
                    |other| time + other.duration,
                    is_mirrored,
                    explainer,
                );
            }
        }
    }
}
