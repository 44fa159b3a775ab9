//! Users' propagators, and the adapter that runs one in the engine.

use std::cell::RefCell;
use std::sync::Arc;

use dyn_clone::DynClone;

use super::{Context, Domain, Int};
use crate::cp::{self, Atom, Cells, Engine, Event, Explainer, Failure, State, Store, Variable};

/// A constraint that removes impossible values. [`Model::rule`](super::Model::rule) is simpler, and slower.
///
/// It must never remove a value that is in a solution, and it must fail once its variables are fixed to values that
/// break it. [`check::constraint`](crate::check::constraint) tests both. Each thread has its own clone, so fields can
/// be scratch space; what must follow backtracking belongs in [`Cells`].
///
/// It gives no reasons. A search that learns takes the domains of all variables that it has read as the reason.
///
/// ```
/// use backtrail::model::{Context, Event, Failure, Int, Propagator, Setup, State};
///
/// /// The first variable is at least twice the second.
/// #[derive(Clone)]
/// struct Double(Int, Int);
///
/// impl Propagator for Double {
///     fn attach(&mut self, setup: &mut Setup) {
///         setup.watch(self.0, Event::Max);
///         setup.watch(self.1, Event::Min);
///     }
///
///     fn propagate(&mut self, context: &mut Context) -> Result<State, Failure> {
///         context.set_min(self.0, 2 * context.min(self.1))?;
///         context.set_max(self.1, context.max(self.0).div_euclid(2))?;
///         Ok(State::Active)
///     }
/// }
///
/// backtrail::check::constraint(2, |model, x| model.add(Double(x[0], x[1])), |x| x[0] >= 2 * x[1])?;
/// # Ok::<(), backtrail::check::Disagreement>(())
/// ```
pub trait Propagator: Send + Sync + 'static {
    /// Says which changes wake it. It is called once, before the search.
    fn attach(&mut self, setup: &mut Setup);

    /// Narrows domains. It is called once at the root, and then after each change that it watches.
    fn propagate(&mut self, context: &mut Context) -> Result<State, Failure>;

    /// Is told at once of a change for which it asked to be [notified](Setup::notify), and may narrow domains itself.
    /// It returns whether `propagate` should run.
    fn notify(&mut self, context: &mut Context, tag: usize) -> Result<bool, Failure> {
        let _ = (context, tag);
        Ok(true)
    }
}

/// A propagator that can be cloned behind a pointer.
pub(super) trait CloneablePropagator: Propagator + DynClone {}

impl<P: Propagator + Clone> CloneablePropagator for P {}

dyn_clone::clone_trait_object!(CloneablePropagator);

/// Where a propagator attaches itself.
pub struct Setup<'a> {
    inner: cp::Setup<'a>,
    variables: &'a [Variable],
}

impl Setup<'_> {
    /// Runs the propagator after `event` on `x`.
    pub fn watch(&mut self, x: Int, event: Event) {
        self.inner.watch(self.variables[x.index()], event);
    }

    /// Calls [`Propagator::notify`] with `tag` after `event` on `x`. A variable that is fixed from the start has no
    /// events, so the first `propagate` must handle those.
    pub fn notify(&mut self, x: Int, event: Event, tag: usize) {
        self.inner.notify(self.variables[x.index()], event, tag);
    }

    /// Numbers that backtracking restores, with their first values.
    pub fn cells(&mut self, values: impl IntoIterator<Item = i64>) -> Cells {
        self.inner.add_cells(values)
    }

    /// Lets cheaper propagators run first.
    pub fn run_late(&mut self) {
        self.inner.run_late();
    }
}

/// A user's propagator, as the engine runs it.
#[derive(Clone)]
pub(super) struct PropagatorAdapter {
    inner: Box<dyn CloneablePropagator>,
    variables: Arc<[Variable]>,
    scope: Vec<Variable>,
}

impl PropagatorAdapter {
    /// `variables` has the engine's variable for each of the model's.
    pub fn new(inner: &dyn CloneablePropagator, variables: Arc<[Variable]>) -> Self {
        Self { inner: dyn_clone::clone_box(inner), variables, scope: Vec::new() }
    }

    #[inline]
    fn call<T>(
        &mut self,
        store: &mut Store,
        method: impl FnOnce(&mut dyn CloneablePropagator, &mut Context) -> T,
    ) -> T {
        let mut context = Context { store, variables: &self.variables, scope: RefCell::new(&mut self.scope) };
        let result = method(&mut *self.inner, &mut context);
        // The reason is the same for any failure, and the propagator may have gone on after one.
        store.trail.failed_atom = None;
        result
    }
}

impl cp::Propagator for PropagatorAdapter {
    fn attach(&mut self, setup: &mut cp::Setup) {
        self.inner.attach(&mut Setup { inner: setup.reborrow(), variables: &self.variables });
        // That it was woken tells a propagator of a change, without any read.
        self.scope = setup.list_watched().collect();
        self.scope.sort_unstable();
        self.scope.dedup();
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        self.call(store, |inner, context| inner.propagate(context))
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        self.call(store, |inner, context| inner.notify(context, tag))
    }

    fn explain(&mut self, _: Option<Atom>, explainer: &mut Explainer) {
        self.scope.iter().for_each(|&x| explainer.push_domain(x));
    }
}

/// Asks a user's propagator about whole assignments, apart from all other constraints.
pub(super) struct PropagatorTester {
    variables: Arc<[Variable]>,
}

impl PropagatorTester {
    pub fn new(domains: &[Domain]) -> Self {
        Self { variables: (1..=domains.len() as u32).map(Variable).collect() }
    }

    /// Whether `propagator` accepts the assignment in which each variable has the value that `get_value` gives.
    pub fn accepts(&self, propagator: &dyn CloneablePropagator, get_value: impl FnMut(usize) -> i64) -> bool {
        let mut engine = Engine::new();
        (0..self.variables.len()).map(get_value).for_each(|value| _ = engine.store.add_variable(&[value].into()));
        engine.add_propagators([Box::new(PropagatorAdapter::new(propagator, self.variables.clone())) as _]);
        engine.propagate_root() == cp::Outcome::Fixpoint
    }
}
