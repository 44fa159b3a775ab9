//! Exact cover, as a ready-made problem. See [`Cover`].

mod dlx;
mod matrix;

use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use smallvec::SmallVec;

pub use dlx::{Dlx, DlxError};
pub use matrix::BinaryMatrix;

use crate::problem::{Assignment, Problem, Space};
use crate::spaces::Covering;
use crate::spaces::matrix::Matrix;

/// Choose options so that each primary item is used exactly once, and each secondary item at most once.
///
/// Several options may share a secondary item if they all give it the same colour. Items are of any type `I` that can
/// be hashed, and an option is any value `O` that you want back. Memory is linear in the input.
///
/// ```
/// use backtrail::{Solver, cover::Cover};
///
/// let mut rota = Cover::new(["Mon", "Tue", "Wed"], ["the van"])?;
/// rota.add("early", ["Mon", "Tue", "the van"])?;
/// rota.add("late", ["Wed", "the van"])?;
/// rota.add("late, on foot", ["Wed"])?;
///
/// let solution = Solver::new(&rota).first()?.unwrap();
/// assert!(rota.chosen(&solution).eq(&["early", "late, on foot"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// As a [`Problem`], its variables are the primary items, and a value is the index of the option that uses one.
#[derive(Clone, Debug)]
pub struct Cover<I, O> {
    items: HashMap<I, usize>,
    /// The number of each pair of an item's number and a colour.
    colours: HashMap<(usize, usize), usize>,
    options: Vec<O>,
    matrix: Arc<Matrix>,
}

/// An error in the items or options of a [`Cover`]. Each names the item by its `Debug` form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CoverError {
    /// An item is declared twice, or an option has it twice.
    #[error("the item {0} is repeated")]
    Repeated(String),
    /// An option has an item that was not declared.
    #[error("the item {0} is not among the declared items")]
    Unknown(String),
    /// An option gives a colour to a primary item.
    #[error("the item {0} is primary, so it cannot have a colour")]
    ColouredPrimary(String),
    /// An option has no primary item, so nothing would ever choose it.
    #[error("the option has no primary item")]
    NoPrimary,
}

impl<I: Hash + Eq + Debug, O> Cover<I, O> {
    /// A problem with these items, and no options yet.
    pub fn new(
        primary: impl IntoIterator<Item = I>,
        secondary: impl IntoIterator<Item = I>,
    ) -> Result<Self, CoverError> {
        let mut items = HashMap::new();
        let mut declare = |item: I| {
            if items.contains_key(&item) {
                return Err(CoverError::Repeated(format!("{item:?}")));
            }
            items.insert(item, items.len());
            Ok(items.len())
        };
        let primary = primary.into_iter().try_fold(0, |_, item| declare(item))?;
        secondary.into_iter().try_fold(0, |_, item| declare(item))?;
        Ok(Self { items, colours: HashMap::new(), options: Vec::new(), matrix: Arc::new(Matrix::new(primary)) })
    }

    /// Adds an option that uses `items`. After an error, the problem is as it was.
    pub fn add(&mut self, option: O, items: impl IntoIterator<Item: Borrow<I>>) -> Result<(), CoverError> {
        self.add_coloured(option, items.into_iter().map(|item| (item, None)))
    }

    /// Like [`add`](Self::add), where a secondary item may come with a colour, which is any number.
    pub fn add_coloured<B: Borrow<I>>(
        &mut self,
        option: O,
        items: impl IntoIterator<Item = (B, Option<usize>)>,
    ) -> Result<(), CoverError> {
        let mut entries = SmallVec::<_, 8>::new();
        let name = |item: &B| format!("{:?}", item.borrow());
        for (item, colour) in items {
            let &number = self.items.get(item.borrow()).ok_or_else(|| CoverError::Unknown(name(&item)))?;
            if colour.is_some() && number < self.matrix.primary() {
                return Err(CoverError::ColouredPrimary(name(&item)));
            }
            entries.push((number, colour, item));
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        if let Some([entry, _]) = entries.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(CoverError::Repeated(name(&entry.2)));
        } else if entries.first().is_none_or(|entry| entry.0 >= self.matrix.primary()) {
            return Err(CoverError::NoPrimary);
        }
        Arc::make_mut(&mut self.matrix).add(entries.into_iter().map(|(item, colour, _)| {
            let next = self.colours.len();
            (item, colour.map(|colour| *self.colours.entry((item, colour)).or_insert(next)))
        }));
        self.options.push(option);
        Ok(())
    }
}

impl<I, O> Cover<I, O> {
    /// The primary items, which are the problem's variables, in the order in which they were declared.
    pub fn primary(&self) -> Vec<&I> {
        let mut items = Vec::from_iter(self.items.iter().filter(|&(_, &number)| number < self.matrix.primary()));
        items.sort_unstable_by_key(|&(_, number)| number);
        items.into_iter().map(|(item, _)| item).collect()
    }

    /// Every option, in the order in which they were added.
    pub fn options(&self) -> &[O] {
        &self.options
    }

    /// The options of a solution, each once, in the order in which they were added.
    pub fn chosen(&self, solution: &[usize]) -> impl ExactSizeIterator<Item = &O> + use<'_, I, O> {
        let by_first_item = solution.iter().enumerate().filter(|&(item, &o)| self.matrix.first_position(o).0 == item);
        let mut chosen: SmallVec<usize, 32> = by_first_item.map(|(_, &option)| option).collect();
        chosen.sort_unstable();
        chosen.into_iter().map(|option| &self.options[option])
    }
}

impl<I: Sync, O: Sync> Problem for Cover<I, O> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.matrix.primary()
    }

    fn domain(&self, item: usize) -> impl IntoIterator<Item = usize> {
        OptionIndices(self.matrix.uses(item).iter())
    }

    fn consistent(&self, chosen: &Assignment<usize>, _item: usize, &option: &usize) -> bool {
        let conflicts_with = |other: usize| {
            let (own_entries, other_entries) = (self.matrix.entries(option), self.matrix.entries(other));
            own_entries.iter().any(|a| {
                other_entries
                    .iter()
                    .any(|b| a.item == b.item && self.matrix.has_conflict(a.item as usize, a.tag, b.tag))
            })
        };
        chosen.iter().all(|(_, &other)| other == option || !conflicts_with(other))
    }

    fn is_space_tested(&self) -> bool {
        true
    }

    fn space(&self) -> impl Space<Value = usize> {
        Covering::from_matrix(self, self.matrix.clone())
    }
}

/// The options of one item. Unlike `map`, it skips to a position in constant time.
struct OptionIndices<'a>(std::slice::Iter<'a, crate::spaces::matrix::Use>);

impl Iterator for OptionIndices<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.0.next().map(|entry| entry.option as usize)
    }

    fn nth(&mut self, position: usize) -> Option<usize> {
        self.0.nth(position).map(|entry| entry.option as usize)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}
