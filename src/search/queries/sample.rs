//! Exactly uniform solutions: draw their ranks, then pass over the tree once, counting the subtrees in between.

use std::convert::Infallible;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use crate::problem::{Budget, Choice, Cube, Cursor, Goal, Node, Problem, Solution, Space};
use crate::random::Random;
use crate::search::depth_first::{DepthFirstSearch, SolutionBatch};
use crate::search::limits::control::Control;
use crate::search::{Solver, Stopped};

/// A stream of samples holds this many values at a time.
const MAX_BATCH_VALUES: usize = 1 << 20;

impl<P: Problem> Solver<P> {
    /// `count` independent solutions, with every solution equally likely each time; none if there is no solution.
    ///
    /// It costs one [`count`](Self::count), and then at most one more on one thread and without symmetry. The
    /// [`seed`](Self::seed) decides the draws.
    ///
    /// ```
    /// # use backtrail::{Solver, puzzles::Queens};
    /// let boards = Solver::new(Queens::new(10)).seed(7).sample(5)?;
    /// assert_eq!(boards.len(), 5);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn sample(&self, count: usize) -> Result<Vec<Solution<P::Value>>, Stopped> {
        let mut samples = Vec::new();
        let ControlFlow::Continue(()) = self.sample_in_batches(count as u64, count, |values| {
            samples.push(Solution::new(values.to_vec()));
            ControlFlow::<Infallible>::Continue(())
        })?;
        Ok(samples)
    }

    /// Calls `visit` with the solutions that [`sample`](Self::sample) would give, until it breaks, in memory that does
    /// not grow with `count`.
    ///
    /// It draws about a million values at a time. Each such batch costs a pass over the tree, unless all solutions fit
    /// one.
    pub fn try_for_each_sample<B>(
        &self,
        count: u64,
        visit: impl FnMut(&[P::Value]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        self.sample_in_batches(count, MAX_BATCH_VALUES / self.problem().variables().max(8), visit)
    }

    fn sample_in_batches<B>(
        &self,
        count: u64,
        batch_size: usize,
        mut visit: impl FnMut(&[P::Value]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Stopped> {
        let (control, width, batch_size) =
            (self.create_control(), self.problem().variables(), batch_size.max(1) as u64);
        let total = self
            .count_cubes(self.list_symmetry_classes(), u128::MAX, &control)
            .map_err(|stopped| Stopped { count: 0, ..stopped })?;
        let (mut random, mut visited_count) = (Random::new(self.settings().seed, 0), 0);
        let holds_all = total <= count.min(batch_size).into();
        let (mut ranks, mut values) = (Vec::new(), Vec::new());
        while total > 0 && visited_count < count {
            // A copy of the generator draws the batch once more, in place of a stored copy of the draws.
            let (draw_count, mut lookahead) = (batch_size.min(count - visited_count), random.clone());
            if !holds_all || ranks.is_empty() {
                ranks = if holds_all {
                    (0..total).collect()
                } else {
                    (0..draw_count).map(|_| lookahead.next_below_unbiased(total)).collect()
                };
                ranks.sort_unstable();
                ranks.dedup();
                self.collect_ranked(&ranks, &mut values, &control)
                    .ok_or_else(|| control.create_stop_error(visited_count.into()))?;
            }
            for _ in 0..draw_count {
                let draw = random.next_below_unbiased(total);
                if control.is_interrupted() {
                    return Err(control.create_stop_error(visited_count.into()));
                } else if let flow @ ControlFlow::Break(_) =
                    visit(&values[ranks.partition_point(|&rank| rank < draw) * width..][..width])
                {
                    return Ok(flow);
                }
                visited_count += 1;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Replaces `values` by those of the solutions with the ascending `ranks`. `None` if the search was halted.
    fn collect_ranked(&self, ranks: &[u128], values: &mut Vec<P::Value>, control: &Arc<Control>) -> Option<()> {
        let inner = self.problem().space().cursor(self.settings().create_request(Goal::Sample, control));
        let mut search = DepthFirstSearch::new(Ranked { inner, ranks, passed: 0 }, Goal::Sample, control.clone());
        let (mut solution_count, mut finished) = (0, false);
        values.clear();
        search.start(self.create_root());
        while solution_count < ranks.len() && !control.is_halted() {
            assert!(!finished, "the problem's symmetry counts more solutions than it has: test it with `check::agree`");
            let mut batch = SolutionBatch::default();
            finished = search.advance(&mut batch);
            values.append(&mut batch.values);
            solution_count += batch.count as usize;
        }
        self.finish(control);
        (solution_count == ranks.len()).then_some(())
    }
}

/// Has only the solutions whose numbers in tree order are `ranks`, which ascend.
struct Ranked<'r, C> {
    inner: C,
    ranks: &'r [u128],
    passed: u128,
}

impl<C: Cursor> Cursor for Ranked<'_, C> {
    type Value = C::Value;

    fn start(&mut self, cube: &Cube) {
        self.inner.start(cube);
    }

    fn pick(&mut self) -> Node {
        match self.inner.pick() {
            Node::Solution => {
                self.passed += 1;
                let is_requested = self.ranks.first() == Some(&(self.passed - 1));
                self.ranks = &self.ranks[usize::from(is_requested)..];
                if is_requested { Node::Solution } else { Node::DeadEnd }
            }
            node => node,
        }
    }

    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.ranks.first().and_then(|_| self.inner.take(choice))
    }

    fn undo(&mut self) {
        self.inner.undo();
    }

    fn read(&self, values: &mut Vec<C::Value>) {
        self.inner.read(values);
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        self.inner.decided(decided);
    }

    /// Skips a subtree that holds no requested rank.
    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        let passed = self.passed + self.inner.count(budget)?;
        self.passed = Some(passed).filter(|&passed| self.ranks.first().is_none_or(|&rank| rank >= passed))?;
        Some(0)
    }
}
