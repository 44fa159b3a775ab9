//! The domains during a search. Every change goes through [`Store`], and backtracking undoes it.
//!
//! This file has the state and its queries. `narrowing` changes domains, `wide` keeps the holes of those that span
//! more than a word, `literals` keeps the truth of interned atoms, `trail` records each change with its cause while
//! the search learns, and `lookup` finds those records.

mod literals;
mod lookup;
mod narrowing;
mod trail;
mod wide;

pub(crate) use trail::{Cause, ROOT, TrailIndex};

use super::{Atom, AtomKind, Domain, Literal, Signed, Variable};
use crate::problem::Interrupt;
use literals::Literals;
use trail::Trail;
use wide::Wide;

/// A domain has become empty, or a constraint cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the constraint cannot hold")]
pub struct Failure;

/// The result of narrowing domains. Pass it on with `?`.
pub type Pruned = Result<(), Failure>;

/// Numbers of a propagator's own that backtracking restores. See [`Setup::cells`](crate::model::Setup::cells).
#[derive(Clone, Copy, Debug, Default)]
pub struct Cells(u32);

pub(crate) const FIXED: u8 = 1;
pub(crate) const MIN: u8 = 2;
pub(crate) const MAX: u8 = 4;
pub(crate) const ANY: u8 = 8;

#[derive(Clone, Copy)]
struct Values {
    /// The least value, and the negation of the greatest.
    bounds: [i64; 2],
    /// For a variable that was declared with a span of up to 64, a bit for each value from `base` on. Otherwise 0.
    bits: u64,
}

#[derive(Clone, Copy)]
struct VariableState {
    values: Values,
    base: i64,
    /// The epoch in which its values were last saved for undoing.
    saved: u64,
    /// The index of its holes in `wide`, where 0 means that it has never had any.
    wide: u32,
    /// Its declared span, or `u16::MAX` if that is more.
    span: u16,
    /// Its events since the engine last took them.
    events: u8,
    has_literals: bool,
    /// The events that propagators watch. A change with none of them is not reported.
    watched_events: u8,
}

/// A state to undo to: the lengths of the stacks of saved values, cells, gaps and true literals.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark([u32; 4]);

/// The current domains, for propagators to read and narrow.
#[derive(Clone)]
pub(crate) struct Store {
    variables: Vec<VariableState>,
    wide: Vec<Wide>,
    /// Each cell's value, and the epoch in which it was last saved.
    cells: Vec<(i64, u64)>,
    /// It grows with every mark and every undo, so a thing is saved at most once between two of those.
    epoch: u64,
    old_values: Vec<(Variable, Values)>,
    old_cells: Vec<(u32, i64)>,
    old_gaps: Vec<(u32, Vec<(i64, i64)>)>,
    /// The variables that have events.
    pub changed: Vec<Variable>,
    pub literals: Literals,
    pub trail: Trail,
    /// A propagator that can take long returns early once this is flagged.
    pub interrupt: Interrupt,
    /// Work that propagators report beyond the cost of a call: about one for each variable that they look at.
    pub extra_effort: u64,
    /// Rounds that a propagator made within one call and without reaching a fixpoint. They hasten the check for cycles.
    pub extra_step_count: u64,
    /// The variables of the constraint that failed, from a propagator that
    /// [reports them](super::Setup::report_conflict_variables).
    pub conflict_variables: [Variable; 3],
}

impl Store {
    /// A store with only variable 0, the constant 0.
    pub fn new() -> Self {
        let (variables, cells, old_values, old_cells, old_gaps, changed, trail) = Default::default();
        let (wide, literals, interrupt) = (vec![Wide::default()], Literals::new(), Interrupt::never());
        let mut store = Self {
            variables,
            wide,
            cells,
            epoch: 0,
            old_values,
            old_cells,
            old_gaps,
            changed,
            literals,
            trail,
            interrupt,
            extra_effort: 0,
            extra_step_count: 0,
            conflict_variables: Default::default(),
        };
        store.add_variable(&[0].into());
        store
    }

    /// A new variable, at the root. `domain` must not be empty.
    pub fn add_variable(&mut self, domain: &Domain) -> Variable {
        let ((min, max), x) = (domain.bounds(), Variable(self.variables.len() as u32));
        assert!(min <= max && x.0 < 1 << 30, "a store has fewer than 2³⁰ variables, and none with an empty domain");
        let bits = u64::MAX.unbounded_shr(63_u64.checked_sub(max.abs_diff(min)).map_or(64, |unused| unused as u32));
        let (values, span) = (Values { bounds: [min, -max], bits }, max.abs_diff(min).try_into().unwrap_or(u16::MAX));
        self.variables.push(VariableState {
            values,
            base: min,
            saved: 0,
            wide: 0,
            span,
            events: 0,
            has_literals: false,
            watched_events: 0,
        });
        self.restrict(x, domain).expect("the bounds of a domain are among its values");
        x
    }

    /// A number that changes with every mark and every undo.
    #[inline(always)]
    pub fn get_epoch(&self) -> u64 {
        self.epoch
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// The least value of `x`.
    #[inline(always)]
    pub fn lower(&self, x: Signed) -> i64 {
        self.variables[x.variable().index()].values.bounds[x.index() % 2]
    }

    /// The greatest value of `x`.
    #[inline(always)]
    pub fn upper(&self, x: Signed) -> i64 {
        -self.lower(-x)
    }

    #[inline(always)]
    pub fn min(&self, x: Variable) -> i64 {
        self.variables[x.index()].values.bounds[0]
    }

    #[inline(always)]
    pub fn max(&self, x: Variable) -> i64 {
        -self.variables[x.index()].values.bounds[1]
    }

    #[inline(always)]
    pub fn bounds(&self, x: Variable) -> (i64, i64) {
        let [min, negated_max] = self.variables[x.index()].values.bounds;
        (min, -negated_max)
    }

    /// The value of `x`, if it has only one.
    #[inline(always)]
    pub fn fixed(&self, x: Variable) -> Option<i64> {
        let (min, max) = self.bounds(x);
        (min == max).then_some(min)
    }

    /// Whether `x` was declared with two consecutive values.
    #[inline(always)]
    pub fn is_boolean(&self, x: Variable) -> bool {
        self.variables[x.index()].span == 1
    }

    /// Whether `x` was declared with a span of more than 64 values.
    #[inline(always)]
    pub fn is_wide(&self, x: Variable) -> bool {
        self.variables[x.index()].span >= 64
    }

    /// Whether the domain of its variable makes `atom` true or false.
    #[inline]
    pub fn truth(&self, atom: Atom) -> Option<bool> {
        match atom.kind() {
            AtomKind::Bound(x) if self.lower(x) >= atom.value => Some(true),
            AtomKind::Bound(x) => (self.upper(x) < atom.value).then_some(false),
            kind if !self.contains(atom.variable(), atom.value) => Some(kind == AtomKind::NotEqual),
            kind => self.fixed(atom.variable()).map(|_| kind == AtomKind::Equal),
        }
    }

    /// How many values `x` has.
    #[inline(always)]
    pub fn size(&self, x: Variable) -> u64 {
        match self.variables[x.index()].values.bits {
            0 => self.wide_size(x),
            bits => bits.count_ones().into(),
        }
    }

    #[inline(always)]
    pub fn contains(&self, x: Variable, value: i64) -> bool {
        let &VariableState { values: Values { bounds, bits }, base, wide, .. } = &self.variables[x.index()];
        if bits != 0 {
            return bits & select_bit(value, base) != 0;
        }
        bounds[0] <= value && value <= -bounds[1] && (wide == 0 || self.wide_next(x, value) == value)
    }

    /// A quicker `contains`, which overlooks the holes of a wide domain.
    #[inline(always)]
    pub fn may_contain(&self, x: Variable, value: i64) -> bool {
        let &VariableState { values: Values { bounds, bits }, base, .. } = &self.variables[x.index()];
        let has_bit = bits.wrapping_shr(value.wrapping_sub(base) as u32) & 1 != 0;
        (bounds[0] <= value) & (value <= -bounds[1]) & ((bits == 0) | has_bit)
    }

    /// The values of a variable that is not wide, as bits from the first of its declared span on.
    #[inline(always)]
    pub fn get_bits(&self, x: Variable) -> u64 {
        self.variables[x.index()].values.bits
    }

    /// The first value of the declared span of `x`.
    pub fn get_base(&self, x: Variable) -> i64 {
        self.variables[x.index()].base
    }

    /// The least value of `x` from `value` on.
    #[inline]
    pub fn next(&self, x: Variable, value: i64) -> Option<i64> {
        let &VariableState { values: Values { bounds, bits }, base, .. } = &self.variables[x.index()];
        (value <= -bounds[1]).then(|| match bits {
            _ if value <= bounds[0] => bounds[0],
            0 => self.wide_next(x, value),
            _ => value + i64::from((bits >> (value - base)).trailing_zeros()),
        })
    }

    /// The values of `x`, ascending.
    pub fn values(&self, x: Variable) -> impl Iterator<Item = i64> {
        std::iter::successors(Some(self.min(x)), move |&value| self.next(x, value + 1))
    }

    /// A bit for each of the 64 numbers from `from` on that `x` may be.
    #[inline(always)]
    pub fn window(&self, x: Variable, from: i64) -> u64 {
        let &VariableState { values: Values { bits, .. }, base, .. } = &self.variables[x.index()];
        if bits == 0 { self.wide_window(x, from) } else { shift_bits(bits, base.saturating_sub(from)) }
    }

    /// The number at `index` in `cells`.
    #[inline(always)]
    pub fn get(&self, cells: Cells, index: usize) -> i64 {
        self.cells[cells.0 as usize + index].0
    }

    /// Changes the number at `index` in `cells`, until the search backtracks.
    #[inline(always)]
    pub fn set(&mut self, cells: Cells, index: usize, value: i64) {
        let (old, saved) = std::mem::replace(&mut self.cells[cells.0 as usize + index], (value, self.epoch));
        if saved != self.epoch {
            self.old_cells.push((cells.0 + index as u32, old));
        }
    }

    /// New cells. Undoing gives them these first values, and never takes them away.
    pub fn add_cells(&mut self, values: impl IntoIterator<Item = i64>) -> Cells {
        let first = u32::try_from(self.cells.len()).expect("fewer than 2³² cells");
        self.cells.extend(values.into_iter().map(|value| (value, 0)));
        Cells(first)
    }

    pub fn enable_events(&mut self, x: Variable, events: u8) {
        self.variables[x.index()].watched_events |= events;
    }

    #[inline(always)]
    pub fn take_events(&mut self, x: Variable) -> u8 {
        std::mem::take(&mut self.variables[x.index()].events)
    }

    /// How many changes to domains the path to this node has made.
    #[inline]
    pub fn change_count(&self) -> usize {
        self.old_values.len()
    }

    #[inline]
    pub fn mark(&mut self) -> Mark {
        self.epoch += 1;
        let lengths = [self.old_values.len(), self.old_cells.len(), self.old_gaps.len(), self.literals.assigned.len()];
        Mark(lengths.map(|length| length as u32))
    }

    /// Makes the current state the root: no earlier mark may be undone to.
    pub fn forget_marks(&mut self) {
        self.old_values.clear();
        self.old_cells.clear();
        self.old_gaps.clear();
    }

    #[inline]
    pub fn undo(&mut self, mark: Mark) {
        self.undo_with(mark, |_| ());
    }

    /// `on_unassign` gets each literal that is true no longer.
    #[inline]
    fn undo_with(&mut self, Mark([values, cells, gaps, literals]): Mark, on_unassign: impl FnMut(Literal)) {
        self.epoch += 1;
        for &(x, old) in self.old_values[values as usize..].iter().rev() {
            self.variables[x.index()].values = old;
        }
        self.old_values.truncate(values as usize);
        for &(index, old) in self.old_cells[cells as usize..].iter().rev() {
            self.cells[index as usize].0 = old;
        }
        self.old_cells.truncate(cells as usize);
        while let Some((index, old)) = (self.old_gaps.len() > gaps as usize).then(|| self.old_gaps.pop()).flatten() {
            self.wide[index as usize].gaps = old;
        }
        self.literals.unassign_from(literals as usize, on_unassign);
        self.changed.drain(..).for_each(|x| self.variables[x.index()].events = 0);
    }
}

/// The bit of `value` in a word that starts at `base`, or 0.
#[inline(always)]
fn select_bit(value: i64, base: i64) -> u64 {
    let offset = value.wrapping_sub(base) as u64;
    u64::from(offset < 64) << (offset % 64)
}

/// The bits from `first` to `last`, which are both from 0 to 63.
#[inline(always)]
fn select_bits(first: i64, last: i64) -> u64 {
    u64::MAX << first & u64::MAX >> (63 - last)
}

/// `bits` moved up by `distance`, which may be negative or large.
#[inline(always)]
fn shift_bits(bits: u64, distance: i64) -> u64 {
    let magnitude = distance.unsigned_abs().min(64) as u32;
    if distance >= 0 { bits.unbounded_shl(magnitude) } else { bits.unbounded_shr(magnitude) }
}
