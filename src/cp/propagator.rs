//! What the engine needs of a constraint.

use dyn_clone::DynClone;

use super::store::{ANY, Cells, FIXED, Failure, MAX, MIN, Pruned};
use super::{Atom, Explainer, Literal, Signed, Store, Variable};

/// A constraint's filtering algorithm, and the reasons for what it removes.
pub(crate) trait Propagator: DynClone + Send + Sync {
    /// Says which changes wake it. It is called once, at the root.
    fn attach(&mut self, setup: &mut Setup);

    /// Narrows domains. It is called once at the root, and then after each change that it watches.
    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure>;

    /// Is told at once of a change for which it asked to be [notified](Setup::notify), and may narrow domains itself.
    /// It returns whether `propagate` should run.
    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let _ = (store, tag);
        Ok(true)
    }

    /// Gives atoms that, with the constraint, imply `atom` or, for `None`, have no solution.
    ///
    /// `atom` is one that the propagator asserted, or a weaker bound. `None` stands for a `Failure` of its own making.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer);

    /// Appends inequalities on two variables that hold under the current domains, for the detection of cycles.
    fn collect_differences(&self, store: &Store, differences: &mut Vec<Difference>) {
        let _ = (store, differences);
    }
}

dyn_clone::clone_trait_object!(Propagator);

/// `from + gap ≤ to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub from: Signed,
    pub gap: i64,
    pub to: Signed,
}

impl Difference {
    /// The same inequality, on the negations.
    pub fn mirror(self) -> Self {
        Self { from: -self.to, gap: self.gap, to: -self.from }
    }
}

/// What a propagator says of itself after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It runs again after any change that it watches, its own too. This is always safe.
    Active,
    /// Running again at once would change nothing. Beware of a variable that occurs twice.
    Settled,
    /// It holds whatever happens below this node.
    Entailed,
}

/// A kind of change in a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// One value is left.
    Fixed,
    /// The least value has risen.
    Min,
    /// The greatest value has fallen.
    Max,
    /// Either of those two.
    Bounds,
    /// Any value has gone.
    Any,
}

impl Event {
    /// A rise of the lower bound of `x`.
    pub(crate) fn lower_of(x: Signed) -> Self {
        if x.is_negated() { Self::Max } else { Self::Min }
    }

    fn to_bits(self) -> u8 {
        match self {
            Self::Fixed => FIXED,
            Self::Min => MIN,
            Self::Max => MAX,
            Self::Bounds => MIN | MAX,
            Self::Any => ANY,
        }
    }
}

/// What a propagator asks for when it attaches itself.
#[derive(Default)]
pub(super) struct Attachment {
    /// Each variable, event bits and tag.
    pub watches: Vec<(Variable, u8, Option<u32>)>,
    pub is_slow: bool,
    pub reports_conflict_variables: bool,
    pub has_short_reasons: bool,
}

/// Where a propagator attaches itself.
pub(crate) struct Setup<'a> {
    pub store: &'a mut Store,
    pub(super) attachment: &'a mut Attachment,
}

impl Setup<'_> {
    pub fn reborrow(&mut self) -> Setup<'_> {
        Setup { store: self.store, attachment: self.attachment }
    }

    pub fn list_watched(&self) -> impl Iterator<Item = Variable> {
        self.attachment.watches.iter().map(|watch| watch.0)
    }

    /// Runs the propagator after `event` on `x`.
    pub fn watch(&mut self, x: Variable, event: Event) {
        self.attachment.watches.push((x, event.to_bits(), None));
    }

    pub fn watch_all(&mut self, variables: impl IntoIterator<Item = Variable>, event: Event) {
        variables.into_iter().for_each(|x| self.watch(x, event));
    }

    /// Runs the propagator after `literal` is assigned. With a `tag`, it is notified instead.
    pub fn watch_literal(&mut self, literal: Literal, tag: Option<usize>) {
        let atom = self.store.literals.atom(literal);
        self.attachment.watches.push((
            atom.variable(),
            self.store.get_deciding_events(atom),
            tag.map(|tag| tag as u32),
        ));
    }

    /// Calls [`Propagator::notify`] with `tag` after `event` on `x`. A variable that is fixed from the start has no
    /// events, so the first `propagate` must handle those.
    pub fn notify(&mut self, x: Variable, event: Event, tag: usize) {
        self.attachment.watches.push((x, event.to_bits(), Some(tag as u32)));
    }

    /// Numbers that backtracking restores, with their first values.
    pub fn add_cells(&mut self, values: impl IntoIterator<Item = i64>) -> Cells {
        self.store.add_cells(values)
    }

    /// Lets cheaper propagators run first.
    pub fn run_late(&mut self) {
        self.attachment.is_slow = true;
    }

    /// Says that a reason takes constant time, however many variables it watches.
    pub fn promise_short_reasons(&mut self) {
        self.attachment.has_short_reasons = true;
    }

    /// For a propagator of many unrelated constraints: a failure bumps only [`Store::conflict_variables`].
    pub fn report_conflict_variables(&mut self) {
        self.attachment.reports_conflict_variables = true;
    }
}

/// Fails unless `condition` holds.
#[inline(always)]
pub(crate) fn ensure(condition: bool) -> Pruned {
    if condition { Ok(()) } else { Err(Failure) }
}
