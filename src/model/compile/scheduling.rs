//! Tasks that share a resource, and rectangles that share a plane.

use super::Compiler;
use crate::cp::propagators::{Cumulative, Disjunctive, Energy, NoOverlap, Reification, Relation};
use crate::cp::{Domain, Literal, Variable};
use crate::model::constraint::Operand;

/// The propagators that take quadratic time are used for at most this many tasks. Time-tabling has no limit.
const MAX_QUADRATIC_TASKS: usize = 1000;

/// For learning, each pair of up to this many tasks or rectangles gets literals for its order, and up to this many
/// tasks also get edge finding.
const MAX_ORDERED_TASKS: usize = 200;
const MAX_EDGE_FINDING_TASKS: usize = 60;

impl Compiler {
    /// Each task is a start, a duration and a demand.
    pub(super) fn add_cumulative(&mut self, mut tasks: Vec<[Variable; 3]>, capacity: Variable) {
        tasks
            .iter()
            .flat_map(|&[_, duration, demand]| [duration, demand, capacity])
            .for_each(|x| self.restrict(x, 0..));
        let (store, (min_capacity, max_capacity)) = (self.store(), self.store().bounds(capacity));
        tasks.retain(|&[_, duration, demand]| store.max(duration) > 0 && store.max(demand) > 0);
        let demands = tasks.iter().map(|task| store.max(task[2]));
        if demands.clone().fold(0, i64::saturating_add) <= min_capacity {
            return;
        }
        let does_each_fit = demands.max() <= Some(min_capacity);
        // Tasks of which no two fit together exclude one another, which has stronger rules.
        let get_demand = |task: &[Variable; 3]| store.min(task[2]);
        tasks.sort_by_key(|task| std::cmp::Reverse(get_demand(task)));
        let exclusive_count = 1 + tasks
            .array_windows()
            .take_while(|[a, b]| get_demand(a).saturating_add(get_demand(b)) > max_capacity)
            .count();
        let demanding_count = tasks.iter().filter(|task| get_demand(task) > 0).count();
        self.add_disjunctive(tasks.iter().take(exclusive_count).map(|task| (task[0], task[1])).collect());
        if exclusive_count < tasks.len() || !does_each_fit {
            self.add_propagator(Cumulative::new(tasks.clone(), capacity));
        }
        if exclusive_count < demanding_count && tasks.len() <= MAX_QUADRATIC_TASKS && !self.is_learning() {
            self.add_propagator(Energy::new(tasks, capacity));
        }
    }

    /// Each task is a start and a duration.
    pub(super) fn add_disjunctive(&mut self, mut tasks: Vec<(Variable, Variable)>) {
        tasks.iter().for_each(|&(_, duration)| self.restrict(duration, 0..));
        tasks.retain(|&(_, duration)| self.store().max(duration) > 0);
        let has_too_many = tasks.len() > if self.is_learning() { MAX_ORDERED_TASKS } else { MAX_QUADRATIC_TASKS };
        let is_long = |task: &(_, Variable)| self.store().max(task.1) > Disjunctive::get_max_duration(tasks.len());
        if has_too_many || !self.is_learning() && tasks.iter().any(is_long) {
            let one = self.get_constant(1);
            self.add_propagator(Cumulative::new(
                tasks.iter().map(|&(start, duration)| [start, duration, one]).collect(),
                one,
            ));
        }
        if has_too_many {
            return;
        }
        if self.is_learning() {
            (0..tasks.len())
                .for_each(|index| (0..index).for_each(|earlier| self.add_ordering(tasks[earlier], tasks[index])));
            tasks.retain(|&(_, duration)| self.store().fixed(duration).is_some());
            if (3..=MAX_EDGE_FINDING_TASKS).contains(&tasks.len()) {
                self.add_propagator(Disjunctive::new(tasks));
            }
        } else if tasks.len() > 1 {
            self.add_propagator(Disjunctive::new(tasks));
        }
    }

    fn add_precedence(&mut self, condition: Literal, (start, duration): (Variable, Variable), next_start: Variable) {
        self.add_linear(
            vec![(1, start), (1, duration), (-1, next_start)],
            Relation::AtMost,
            0,
            Reification::If(condition),
        );
    }

    fn is_surely_before(&self, (start, duration): (Variable, Variable), next_start: Variable) -> bool {
        self.store().max(start) + self.store().max(duration) <= self.store().min(next_start)
    }

    /// One of two tasks ends before the other starts, unless one has no duration.
    fn add_ordering(&mut self, a: (Variable, Variable), b: (Variable, Variable)) {
        if self.is_surely_before(a, b.0) || self.is_surely_before(b, a.0) {
            return;
        }
        let ([a_is_empty, b_is_empty], a_is_first) =
            ([a, b].map(|task| self.intern(task.1.at_most(0))), self.add_boolean());
        let b_is_first = if [a_is_empty, b_is_empty] == [Literal::FALSE; 2] { !a_is_first } else { self.add_boolean() };
        self.add_clause([a_is_first, b_is_first, a_is_empty, b_is_empty]);
        self.add_precedence(a_is_first, a, b.0);
        self.add_precedence(b_is_first, b, a.0);
        self.orderings.push((a_is_first, [a.0, b.0]));
        self.orderings.extend((b_is_first != !a_is_first).then_some((b_is_first, [a.0, b.0])));
    }

    pub(super) fn compile_diffn(&mut self, rectangles: &[[Operand; 4]]) {
        let to_axes = |rectangle: &[Operand; 4]| {
            let [x, y, width, height] = rectangle.map(|part| self.get_variable(part));
            [(x, width), (y, height)]
        };
        let rectangles = Vec::from_iter(rectangles.iter().map(to_axes));
        // Seen from one side, rectangles that do not overlap are tasks that share the span along the other.
        for axis in (0..2).filter(|_| rectangles.len() > 2) {
            let (store, across) = (self.store(), rectangles.iter().map(|rectangle| rectangle[1 - axis]));
            let low = across.clone().map(|(origin, _)| store.min(origin)).min().unwrap_or(0);
            let high = across.map(|(origin, extent)| store.max(origin) + store.max(extent)).max().unwrap_or(0);
            let has_no_negative_extent = rectangles.as_flattened().iter().all(|&(_, extent)| store.min(extent) >= 0);
            if let Some(span) = high.checked_sub(low).filter(|&span| span <= Domain::LIMIT && has_no_negative_extent) {
                let capacity = self.get_constant(span);
                self.add_cumulative(
                    rectangles.iter().map(|sides| [sides[axis].0, sides[axis].1, sides[1 - axis].1]).collect(),
                    capacity,
                );
            }
        }
        if !self.is_learning() || rectangles.len() > MAX_ORDERED_TASKS {
            return self.add_propagator(NoOverlap::new(rectangles));
        }
        for (a, b) in
            (0..rectangles.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| (rectangles[a], rectangles[b]))
        {
            let separations = [(a[0], b[0].0), (b[0], a[0].0), (a[1], b[1].0), (b[1], a[1].0)];
            if !separations.iter().any(|&(first, next_origin)| self.is_surely_before(first, next_origin)) {
                let literals = separations.map(|_| self.add_boolean());
                literals
                    .into_iter()
                    .zip(separations)
                    .for_each(|(literal, (first, next_origin))| self.add_precedence(literal, first, next_origin));
                self.add_clause(literals);
            }
        }
    }
}
