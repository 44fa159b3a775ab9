//! Weighted items that each go to one bin: cardinality constraints, where every weight is 1, and bin packing.
//!
//! A bin's load lies between the weight that is fixed to it and the weight that can still go there. Both sums follow
//! each change, so memory is a bit for each item and bin.

use std::sync::Arc;

use crate::bits::ones;
use crate::cp::prelude::*;

/// The rules. A tag is four times the index of the bin, or of the item for the last two, plus one of these.
const LOAD_LOWER: usize = 0;
const LOAD_UPPER: usize = 1;
const EXCLUDED: usize = 2;
const FORCED: usize = 3;

struct Layout {
    /// Each item's variable and positive weight, heaviest first.
    items: Vec<(Term, i64)>,
    /// Each bin's value and load, by ascending value.
    bins: Vec<(i64, Variable)>,
    /// The bins in windows of 64 values: the first value, a bit for each bin, and the index of the first bin.
    windows: Vec<(i64, u64, usize)>,
}

/// An item may also take a value that is no bin. The weights must add up to less than 2⁶².
#[derive(Clone)]
pub(crate) struct Loads {
    layout: Arc<Layout>,
    /// For each item and window, the bins that it had when last seen; for each item, 1 once it counts as fixed.
    seen: Cells,
    is_counted: Cells,
    /// For each bin, the weight that is fixed to it and the weight that it can have.
    required: Cells,
    possible: Cells,
    /// The bins to look at. An entry that a backjump leaves is harmless.
    pending: Vec<usize>,
    is_pending: Vec<bool>,
}

impl Loads {
    /// No two of `bins` may have the same value.
    pub fn new(mut items: Vec<(Term, i64)>, mut bins: Vec<(i64, Variable)>) -> Self {
        items.sort_by_key(|item| std::cmp::Reverse(item.1));
        bins.sort_unstable();
        let mut windows: Vec<(i64, u64, usize)> = Vec::new();
        for (index, &(value, _)) in bins.iter().enumerate() {
            match windows.last_mut() {
                Some((first, mask, _)) if value.abs_diff(*first) < 64 => *mask |= 1 << (value - *first),
                _ => windows.push((value, 1, index)),
            }
        }
        let (pending, is_pending, [seen, is_counted, required, possible]) =
            ((0..bins.len()).collect(), vec![true; bins.len()], Default::default());
        Self {
            layout: Arc::new(Layout { items, bins, windows }),
            seen,
            is_counted,
            required,
            possible,
            pending,
            is_pending,
        }
    }

    #[inline(always)]
    fn mark_pending(pending: &mut Vec<usize>, is_pending: &mut [bool], bin: usize) {
        pending.extend((!std::mem::replace(&mut is_pending[bin], true)).then_some(bin));
    }

    fn propagate_bin(&self, store: &mut Store, bin: usize) -> Pruned {
        let ((value, load), required, possible) =
            (self.layout.bins[bin], store.get(self.required, bin), store.get(self.possible, bin));
        store.set_tag(4 * bin + LOAD_LOWER);
        store.set_min(load, required)?;
        store.set_tag(4 * bin + LOAD_UPPER);
        store.set_max(load, possible)?;
        // The sums may lag behind this run's own changes, so an item counts as open by what was last seen of it.
        let (slack, surplus) = (store.max(load) - required, possible - store.min(load));
        let heavy = self
            .layout
            .items
            .iter()
            .enumerate()
            .take_while(|(_, item)| required < possible && item.1 > slack.min(surplus));
        for (index, &(Term { variable, offset }, weight)) in heavy {
            store.extra_effort += 1;
            if store.fixed(variable).is_none() && store.contains(variable, value - offset) {
                store.set_tag(4 * index + if weight > slack { EXCLUDED } else { FORCED });
                if weight > slack {
                    store.remove(variable, value - offset)
                } else {
                    store.fix(variable, value - offset)
                }?;
            }
        }
        Ok(())
    }

    /// Adds atoms by which the items other than `skipped` put `weight` in the bin of `value` or, unless `is_inside`,
    /// keep that much out of it.
    fn explain_weight(&self, value: i64, is_inside: bool, mut weight: i64, skipped: usize, explainer: &mut Explainer) {
        let get_atom = |Term { variable, offset }| {
            if is_inside { variable.equal_to(value - offset) } else { variable.different_from(value - offset) }
        };
        let others = self.layout.items.iter().enumerate().filter(|&(index, _)| index != skipped);
        let mut ranked = Vec::from_iter(
            others.filter_map(|(_, &(term, weight))| Some((explainer.get_age_rank(get_atom(term))?, term, weight))),
        );
        ranked.sort_by_key(|&(rank, _, weight)| (rank > 0, -weight, rank));
        for (_, term, item_weight) in ranked {
            if weight > 0 {
                explainer.push(get_atom(term));
                weight -= item_weight;
            }
        }
        debug_assert!(weight <= 0, "the items lack {weight}");
    }
}

impl Propagator for Loads {
    fn attach(&mut self, setup: &mut Setup) {
        let Layout { items, bins, windows } = &*self.layout.clone();
        let total_weight = items.iter().map(|item| item.1).sum();
        self.seen = setup.add_cells(items.iter().flat_map(|_| windows.iter().map(|window| window.1 as i64)));
        self.is_counted = setup.add_cells(items.iter().map(|_| 0));
        self.required = setup.add_cells(bins.iter().map(|_| 0));
        self.possible = setup.add_cells(bins.iter().map(|_| total_weight));
        for (tag, item) in items.iter().enumerate() {
            setup.notify(item.0.variable, Event::Any, tag);
            _ = self.notify(setup.store, tag);
        }
        (items.len()..).zip(bins).for_each(|(tag, bin)| setup.notify(bin.1, Event::Bounds, tag));
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let (Layout { items, bins, windows }, pending, is_pending) =
            (&*self.layout, &mut self.pending, &mut self.is_pending);
        let Some(&(Term { variable, offset }, weight)) = items.get(tag) else {
            Self::mark_pending(pending, is_pending, tag - items.len());
            return Ok(true);
        };
        for (cell, &(first, mask, first_bin)) in (tag * windows.len()..).zip(windows) {
            let (before, now) = (store.get(self.seen, cell) as u64, store.window(variable, first - offset));
            if before & !now != 0 {
                store.set(self.seen, cell, (before & now) as i64);
            }
            for bin in ones(before & !now).map(|bit| first_bin + (mask & ((1 << bit) - 1)).count_ones() as usize) {
                store.set(self.possible, bin, store.get(self.possible, bin) - weight);
                Self::mark_pending(pending, is_pending, bin);
            }
        }
        if let Some(value) = store.fixed(variable).filter(|_| store.get(self.is_counted, tag) == 0)
            && let Ok(bin) = bins.binary_search_by_key(&(value + offset), |bin| bin.0)
        {
            store.set(self.is_counted, tag, 1);
            store.set(self.required, bin, store.get(self.required, bin) + weight);
            Self::mark_pending(pending, is_pending, bin);
        }
        Ok(!pending.is_empty())
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        while let Some(bin) = self.pending.pop() {
            self.is_pending[bin] = false;
            self.propagate_bin(store, bin)?;
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (atom, index, rule) =
            (atom.expect("it fails only by emptying a domain"), explainer.tag() / 4, explainer.tag() % 4);
        let Layout { items, bins, .. } = &*self.layout;
        let total_weight = || items.iter().map(|item| item.1).sum::<i64>();
        if rule == LOAD_LOWER {
            return self.explain_weight(bins[index].0, true, atom.value, usize::MAX, explainer);
        } else if rule == LOAD_UPPER {
            return self.explain_weight(bins[index].0, false, total_weight() + atom.value, usize::MAX, explainer);
        }
        let (value, weight) = (atom.value + items[index].0.offset, items[index].1);
        let load = bins[bins.partition_point(|bin| bin.0 < value)].1;
        let needed = if rule == EXCLUDED { explainer.max(load) + 1 } else { total_weight() + 1 - explainer.min(load) };
        explainer.push_lower(load.with_sign(rule == EXCLUDED));
        self.explain_weight(value, rule == EXCLUDED, needed - weight, index, explainer);
    }
}
