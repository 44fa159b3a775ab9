use std::ops::Range;

use super::{Budget, Cube, IncrementalSolver, Interrupt, Mismatch, Problem, Simd, Verifier};

/// A way of searching a problem. It holds what all threads share, and makes a [`Cursor`] for each.
///
/// Most problems name a ready-made space in [`Problem::space`](crate::Problem::space). Cloning must be cheap: keep
/// tables behind a reference or an `Arc`.
pub trait Space: Clone + Sync {
    /// What a variable holds.
    type Value;

    /// A new cursor. The engine calls [`Cursor::start`] on it before anything else.
    fn cursor(self, request: Request) -> impl Cursor<Value = Self::Value>;

    /// A search for one solution that learns from run to run, if the space has one.
    ///
    /// It then answers `first`, `any`, `explain` and, for an objective that is a variable, `best`. A list begins with
    /// its solution, and goes on with the others in the order of the cursor.
    fn solver(self, request: Request) -> Option<impl IncrementalSolver> {
        let _ = request;
        None::<std::convert::Infallible>
    }

    /// Compares what the space takes on trust with the problem's check, by a method of `verifier`.
    ///
    /// It is called before each question for about 0.15 ms, and after a long count or list for 1% of its time. An error
    /// stops the question with [`Reason::Mismatch`](crate::Reason::Mismatch). It proves nothing, so
    /// [`check::agree`](crate::check::agree) is still needed.
    fn verify(&self, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
        let _ = verifier;
        Ok(())
    }

    /// Whether a cursor's choices depend on where it has been, as they do with failure weights.
    ///
    /// Such a space lists solutions on one thread, so that their order is repeatable. It still counts on many.
    fn learns(&self) -> bool {
        false
    }

    /// For a choice of one of the space's own variables, the same branches as choices of the problem's variables, no
    /// two with a solution in common. For any other, `None`.
    ///
    /// Only a space that branches on variables of its own needs it, since job files hold the problem's variables alone.
    /// [`Covering`](crate::spaces::Covering), say, turns the ways to use an item into the values that use it. A taken
    /// branch may cover skipped positions before its own, so for that `choice` has just the last.
    fn restate(&self, choice: &Choice) -> Option<Vec<Choice>> {
        let _ = choice;
        None
    }

    /// Whether its counts are those of a [`Join`](crate::spaces::Join), which can run on a GPU and whose job files hold
    /// patterns. Only a space that passes every call on to another needs it.
    fn is_join(&self) -> bool {
        false
    }
}

/// What the engine wants from a cursor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The question being answered.
    pub goal: Goal,
    /// Whether the tree must be the same on every run. If not, its parts may be restarted as cubes on other threads.
    pub ordered: bool,
    /// The vector instructions that the cursor may use.
    pub simd: Simd,
    /// The seed of whatever the cursor does at random.
    pub seed: u64,
    /// For a cursor whose single steps can take long.
    pub interrupt: Interrupt,
    /// For a solver: the variable whose position is the objective, and whether that is to be as high as can be.
    pub objective: Option<(usize, bool)>,
    /// For a solver: which member of a parallel portfolio it is, counted from 0.
    pub thread_index: usize,
    pub(crate) is_traced: bool,
    /// The most threads that the question may use, or `None` for one on each core.
    pub(crate) thread_limit: Option<std::num::NonZero<usize>>,
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<super::Gpu>,
}

impl Request {
    /// A request to list, with no limits.
    pub(crate) fn unlimited() -> Self {
        let (simd, interrupt) = (Simd::Auto, Interrupt::never());
        Self {
            goal: Goal::List,
            ordered: true,
            simd,
            seed: 0,
            interrupt,
            objective: None,
            thread_index: 0,
            thread_limit: None,
            #[cfg(feature = "gpu")]
            gpu: None,
            is_traced: false,
        }
    }

    /// Whether the tree itself is shown or measured, so that what was learned elsewhere in it must prune nothing.
    pub(crate) fn needs_whole_tree(&self) -> bool {
        self.is_traced || self.goal == Goal::Probe
    }
}

/// The kind of question that a search answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The first solution that [`Goal::List`] would give.
    First,
    /// Every solution, in a repeatable order.
    List,
    /// The number of solutions, in any order.
    Count,
    /// Whether there are at least a few, in any order.
    CountFew,
    /// Solutions by their numbers in an order that depends on no CPU. Subtrees between them are counted.
    Sample,
    /// The size of the tree of a list, from single paths through it.
    Probe,
    /// For a solver: some solution, which should differ with the seed.
    Any,
    /// For a solver: whether there is a solution, under one set of assumptions after another.
    Explain,
    /// For a solver: better and better solutions.
    Optimize,
}

impl Goal {
    /// Whether solutions are only counted, so that their order and their values do not matter.
    #[inline]
    pub fn counts(self) -> bool {
        matches!(self, Self::Count | Self::CountFew)
    }
}

/// A position in the search tree.
///
/// On arriving at a node the engine may offer to finish it in bulk, with [`count`](Self::count) or
/// [`list`](Self::list). Otherwise it calls [`pick`](Self::pick) once and then, for each branch,
/// [`take`](Self::take) and later [`undo`](Self::undo). No call should run for long: limits are checked between them.
pub trait Cursor {
    /// What a variable holds.
    type Value;

    /// Moves to the root of the tree of `cube`, from wherever the cursor is.
    fn start(&mut self, cube: &Cube);

    /// Says what this node is.
    fn pick(&mut self) -> Node;

    /// Moves down the next branch of `choice`, and returns the positions that the branch accounts for.
    ///
    /// The variable is the one that `pick` gave here, and the positions are some of those that it gave. The result
    /// must be a non-empty prefix or suffix of them; it includes any that were skipped as impossible. `None` means
    /// that no branch is left, and the cursor has not moved.
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>>;

    /// Moves back up the branch last taken.
    fn undo(&mut self);

    /// At a solution, appends the value of each variable.
    fn read(&self, values: &mut Vec<Self::Value>);

    /// Appends variables that have one position left, each with that position. At a solution it must give them all.
    ///
    /// Keep those that were decided earlier in front: the engine then does less work for each node.
    fn decided(&self, decided: &mut Vec<(usize, usize)>);

    /// A hint that, until the next `start`, only solutions with `variable` at `positions` are needed.
    fn require(&mut self, variable: usize, positions: Range<usize>) {
        let _ = (variable, positions);
    }

    /// The likely size of the branch just taken, relative to its siblings. It is asked before `pick`.
    ///
    /// Estimates follow a branch with a probability in proportion to it. A space whose branches are uneven by design,
    /// such as one value against all others, needs it for accurate ones.
    fn get_branch_weight(&self) -> f64 {
        1.0
    }

    /// Which of the untried branches other threads may take now.
    fn get_split_rule(&self) -> SplitRule {
        SplitRule::Any
    }

    /// The effort of counting this subtree, in the units of a [`Budget`], if the cursor can tell without a search.
    ///
    /// Progress reports and splits of jobs then use it in place of random probes.
    fn predict_effort(&mut self) -> Option<f64> {
        None
    }

    /// Counts the solutions below this node in one go, and stays where it is.
    ///
    /// `None` makes the engine branch instead: either the budget ran out or the cursor has no faster way.
    #[inline]
    fn count(&mut self, budget: &mut Budget) -> Option<u128> {
        let _ = budget;
        None
    }

    /// Like [`count`](Self::count), and appends the solutions in the order in which branching would reach them.
    ///
    /// After `None`, the engine drops whatever was appended.
    #[inline]
    fn list(&mut self, values: &mut Vec<Self::Value>, budget: &mut Budget) -> Option<usize> {
        let _ = (values, budget);
        None
    }
}

/// What a cursor finds at a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Every variable has a value, and all rules hold.
    Solution,
    /// There is no solution below.
    DeadEnd,
    /// The search goes on by this choice.
    Branch(Choice),
}

/// A variable to branch on, and the positions in its domain that are still to be tried.
///
/// A space may also branch on variables of its own, numbered after the problem's. Its cursors must then accept them
/// in cubes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The variable.
    pub variable: usize,
    /// The positions. Some may be impossible, or past the end of the domain.
    pub positions: Range<usize>,
}

impl Choice {
    /// Drops a prefix or a suffix of the positions.
    #[inline]
    pub(crate) fn remove(&mut self, taken: &Range<usize>) {
        let Range { start, end } = self.positions;
        self.positions = if taken.start == start { taken.end..end } else { start..taken.start };
    }
}

/// Which branches a [`Cursor`] lets other threads take. One that learns from whole subtrees needs to keep some whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitRule {
    /// Those that suit the question.
    Any,
    /// Only the shallowest, unless the search is finding solutions.
    Shallowest,
    /// None, for now.
    Never,
}
