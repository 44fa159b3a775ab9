use std::ops::Range;

use crate::problem::{
    Budget, Choice, Cube, Cursor, Goal, Mismatch, Node, Problem, Request, Space, SplitRule, Verifier,
};

/// Another space's solutions, without those that a predicate rejects.
///
/// It suits a rule that can be tested only on a whole solution, on top of rules that a faster space knows. Every
/// solution of that space is visited, also in a count.
///
/// ```
/// # use backtrail::{Assignment, Problem, Solver, Space, puzzles::Queens, spaces::Filtered};
/// /// The first queen stands west of the last.
/// struct Leaning(Queens);
///
/// impl Problem for Leaning {
///     type Value = usize;
///     fn variables(&self) -> usize { self.0.variables() }
///     fn domain(&self, row: usize) -> impl IntoIterator<Item = usize> { self.0.domain(row) }
///     fn consistent(&self, placed: &Assignment<usize>, row: usize, column: &usize) -> bool {
///         self.0.consistent(placed, row, column) && (row < 7 || placed[0] < *column)
///     }
///
///     fn space(&self) -> impl Space<Value = usize> {
///         Filtered::new(self.0.space(), |columns| columns[0] < columns[7])
///     }
/// }
///
/// let leaning = Leaning(Queens::new(8));
/// backtrail::check::agree(&leaning)?;
/// assert_eq!(Solver::new(leaning).count()?, 46);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Filtered<S, F> {
    inner: S,
    accepts: F,
}

impl<S: Space, F: Fn(&[S::Value]) -> bool + Clone + Sync> Filtered<S, F> {
    /// The solutions of `inner` that `accepts` returns `true` for.
    pub fn new(inner: S, accepts: F) -> Self {
        Self { inner, accepts }
    }
}

impl<S: Space, F: Fn(&[S::Value]) -> bool + Clone + Sync> Space for Filtered<S, F> {
    type Value = S::Value;

    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        verifier.compare_solutions(self)
    }

    fn cursor(self, request: Request) -> impl Cursor<Value = S::Value> {
        // The inner cursor must give values even for a count, and must go on after its first solution.
        let goal = if request.goal == Goal::Probe { Goal::Probe } else { Goal::List };
        FilteredCursor {
            inner: self.inner.cursor(Request { goal, ..request }),
            accepts: self.accepts,
            values: Vec::new(),
        }
    }

    fn learns(&self) -> bool {
        self.inner.learns()
    }

    fn restate(&self, choice: &Choice) -> Option<Vec<Choice>> {
        self.inner.restate(choice)
    }
}

/// A bulk count lists its solutions, so it holds up to this many values.
const MAX_LISTED_VALUES: u64 = 1 << 19;

struct FilteredCursor<C: Cursor, F> {
    inner: C,
    accepts: F,
    values: Vec<C::Value>,
}

impl<C: Cursor, F: Fn(&[C::Value]) -> bool> Cursor for FilteredCursor<C, F> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.inner.start(cube);
    }

    fn pick(&mut self) -> Node {
        let node = self.inner.pick();
        if node != Node::Solution {
            return node;
        }
        self.values.clear();
        self.inner.read(&mut self.values);
        if (self.accepts)(&self.values) { Node::Solution } else { Node::DeadEnd }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.inner.take(choice)
    }

    fn undo(&mut self) {
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn get_split_rule(&self) -> SplitRule {
        self.inner.get_split_rule()
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }

    fn get_branch_weight(&self) -> f64 {
        self.inner.get_branch_weight()
    }

    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        budget.lower_limit(MAX_LISTED_VALUES);
        self.values.clear();
        let solution_count = self.inner.list(&mut self.values, budget)?;
        let width = self.values.len().checked_div(solution_count).unwrap_or(0);
        Some((0..solution_count).filter(|index| (self.accepts)(&self.values[index * width..][..width])).count() as u128)
    }
}
