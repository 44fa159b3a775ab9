use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::problem::{Choice, Cube, Space, WeightedCube};

/// One step of a path from the root.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// What the cursor was offered.
    pub offered: Choice,
    /// What it took.
    pub taken: Range<usize>,
}

/// Work that any thread can run: a cube, or some branches at one node of a cube's tree.
#[derive(Clone, Debug)]
pub(crate) struct Subproblem {
    pub root: Arc<WeightedCube>,
    /// The root is narrowed by these branches that were taken, and then by some that were not.
    restrictions: Vec<(Choice, bool)>,
    /// How deep the narrowed root lies in the whole tree, as a hint for bulk work.
    pub root_depth: usize,
    pub branches: Option<OpenBranches>,
}

/// The branches `rest` of the node that the first `depth` steps of `path` lead to.
#[derive(Clone, Debug)]
pub(crate) struct OpenBranches {
    /// Shared among the subproblems of one split, which keeps a deep split linear in size.
    pub path: Arc<[Step]>,
    pub depth: usize,
    pub rest: Choice,
}

/// What is left of a subproblem of a count, as of a pause.
#[derive(Clone, Debug)]
pub(crate) struct Remainder {
    pub subproblem: Subproblem,
    /// For each node of the path, the branch that was taken and those still to take. The last node is unvisited.
    pub levels: Vec<(Choice, Choice)>,
}

impl Subproblem {
    pub fn new(root: WeightedCube) -> Self {
        let root_depth = root.cube.iter().len();
        Self { root: Arc::new(root), restrictions: Vec::new(), root_depth, branches: None }
    }

    pub fn whole() -> Self {
        Self::new(WeightedCube { cube: Cube::new(), weight: 1 })
    }

    /// The cube that a cursor starts from.
    pub fn cube(&self) -> Cow<'_, Cube> {
        let mut cube = Cow::Borrowed(&self.root.cube);
        if !self.restrictions.is_empty() {
            cube.to_mut()
                .extend(self.restrictions.iter().map(|(choice, _)| (choice.variable, choice.positions.clone())));
        }
        cube
    }

    /// The part of this subproblem at `branches`. With `as_cube`, it is one cube, whose tree may have another shape
    /// and so give the solutions in another order.
    pub fn restrict_to(&self, branches: OpenBranches, as_cube: bool) -> Self {
        if !as_cube {
            return Self { branches: Some(branches), ..self.clone() };
        }
        let taken = |step: &Step| (Choice { variable: step.offered.variable, positions: step.taken.clone() }, true);
        let mut part = Self { root_depth: self.root_depth + branches.depth, ..self.clone() };
        part.restrictions.extend(branches.path[..branches.depth].iter().map(taken).chain([(branches.rest, false)]));
        part
    }
}

impl Remainder {
    /// The same work, as cubes over the problem's own variables.
    pub fn to_cubes(&self, space: &impl Space) -> Vec<WeightedCube> {
        let mut current = vec![WeightedCube::clone(&self.subproblem.root)];
        for (choice, taken) in &self.subproblem.restrictions {
            current = restrict_cubes(space, &current, choice, *taken);
        }
        let mut cubes = Vec::new();
        for (taken, rest) in &self.levels {
            cubes.extend(restrict_cubes(space, &current, rest, false).into_iter().rev());
            current = restrict_cubes(space, &current, taken, true);
        }
        cubes.extend(current);
        cubes.reverse();
        cubes
    }
}

/// The parts of `cubes` that lie in the branches `choice`, which is one branch if it was `taken`.
pub(crate) fn restrict_cubes(
    space: &impl Space,
    cubes: &[WeightedCube],
    choice: &Choice,
    taken: bool,
) -> Vec<WeightedCube> {
    let Range { start, end } = choice.positions;
    let own = Choice { variable: choice.variable, positions: if taken { end.saturating_sub(1) } else { start }..end };
    let choices = space.restate(&own).unwrap_or_else(|| vec![choice.clone()]);
    let parts = cubes.iter().flat_map(|class| {
        choices.iter().map(|Choice { variable, positions }| {
            let cube = class.cube.clone().with(*variable, positions.clone());
            (!cube.range(*variable).is_empty()).then_some(WeightedCube { cube, weight: class.weight })
        })
    });
    parts.flatten().collect()
}
