//! All different, by value and by bounds. A term is a variable plus an offset.

use crate::bits::ones;
use crate::cp::prelude::*;

/// Takes each fixed term's value from the others.
#[derive(Clone)]
pub(crate) struct Distinct {
    /// Those that have not been propagated come first, and the cell says how many they are.
    terms: Vec<TaggedTerm>,
    /// Where each tag is in `terms`.
    indices: Vec<u32>,
    cells: Cells,
    has_wide_term: bool,
}

#[derive(Clone, Copy)]
struct TaggedTerm {
    variable: Variable,
    tag: u32,
    offset: i64,
    /// The value of the term that bit 0 of its variable stands for.
    base: i64,
}

impl Distinct {
    pub fn new(terms: &[Term]) -> Self {
        let add_tag = |(tag, &Term { variable, offset })| TaggedTerm { variable, tag, offset, base: 0 };
        let (indices, terms) = ((0..terms.len() as u32).collect(), (0..).zip(terms).map(add_tag).collect());
        Self { indices, terms, cells: Cells::default(), has_wide_term: false }
    }
}

/// Removes `value` from those of `terms` that `may_have` it.
#[inline(always)]
fn remove_from_all(
    store: &mut Store,
    terms: &[TaggedTerm],
    value: i64,
    may_have: impl Fn(&Store, &TaggedTerm) -> bool,
) -> Pruned {
    // Finding those that have the value first, without a branch, avoids most branch mispredictions.
    terms.chunks(64).try_for_each(|terms| {
        let hits = terms.iter().rev().fold(0, |hits, term| hits << 1 | u64::from(may_have(store, term)));
        ones(hits).try_for_each(|index| store.remove(terms[index].variable, value - terms[index].offset))
    })
}

impl Propagator for Distinct {
    fn attach(&mut self, setup: &mut Setup) {
        for term in &mut self.terms {
            setup.notify(term.variable, Event::Fixed, term.tag as usize);
            term.base = setup.store.get_base(term.variable).wrapping_add(term.offset);
            self.has_wide_term |= setup.store.is_wide(term.variable);
        }
        setup.promise_short_reasons();
        self.cells = setup.add_cells([self.terms.len() as i64]);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        for tag in 0..self.terms.len() {
            if store.fixed(self.terms[self.indices[tag] as usize].variable).is_some() {
                self.notify(store, tag)?;
            }
        }
        Ok(State::Active)
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let (index, open_count) = (self.indices[tag] as usize, store.get(self.cells, 0) as usize);
        if index < open_count {
            let (term, last) = (self.terms[index], open_count - 1);
            self.terms.swap(index, last);
            (self.indices[self.terms[index].tag as usize], self.indices[tag]) = (index as u32, last as u32);
            store.set(self.cells, 0, last as i64);
            let (value, others) = (store.min(term.variable) + term.offset, &self.terms[..last]);
            store.set_tag(tag);
            store.extra_effort += last as u64;
            if self.has_wide_term {
                remove_from_all(store, others, value, |store, term| {
                    store.may_contain(term.variable, value - term.offset)
                })?;
            } else {
                remove_from_all(store, others, value, |store, term| {
                    store.get_bits(term.variable).wrapping_shr(value.wrapping_sub(term.base) as u32) & 1 != 0
                })?;
            }
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Atom>, explainer: &mut Explainer) {
        explainer.push_value(self.terms[self.indices[explainer.tag()] as usize].variable);
    }
}

/// Terms that span more than this are left to [`Distinct`].
const MAX_HALL_SPAN: u64 = 1 << 16;

/// Moves bounds out of Hall intervals: ranges with as many terms inside as values.
///
/// In order of their upper bounds, terms each take the least free value. If that fills all values up to a term's
/// upper bound, the run of taken values that ends there is a Hall interval. Mirrored, the same moves upper bounds.
#[derive(Clone)]
pub(crate) struct HallIntervals {
    /// The terms in the order of the last pass in each direction, which is nearly that of the next.
    orders: [Vec<Term>; 2],
    intervals: Vec<(i64, i64)>,
    taken: Vec<u64>,
    in_hall: Vec<u64>,
}

impl HallIntervals {
    pub fn new(terms: Vec<Term>) -> Self {
        Self { orders: [terms.clone(), terms], intervals: Vec::new(), taken: Vec::new(), in_hall: Vec::new() }
    }

    #[inline(always)]
    fn run_pass<const MIRRORED: bool>(&mut self, store: &mut Store) -> Pruned {
        let (order, intervals) = (&mut self.orders[usize::from(MIRRORED)], &mut self.intervals);
        intervals.clear();
        store.extra_effort += 6 * order.len() as u64;
        let mut base = i64::MAX;
        for index in 0..order.len() {
            let (term @ Term { variable: x, offset }, mut slot) = (order[index], index);
            let (min, max) = (store.min(x) + offset, store.max(x) + offset);
            let interval = if MIRRORED { (-max, -min) } else { (min, max) };
            intervals.push(interval);
            while slot > 0 && intervals[slot - 1].1 > interval.1 {
                (intervals[slot], order[slot], slot) = (intervals[slot - 1], order[slot - 1], slot - 1);
            }
            (intervals[slot], order[slot], base) = (interval, term, base.min(interval.0));
        }
        let span = intervals[intervals.len() - 1].1.abs_diff(base);
        if span >= MAX_HALL_SPAN {
            return Ok(());
        }
        for set in [&mut self.taken, &mut self.in_hall] {
            set.clear();
            set.resize(span as usize / 64 + 2, 0);
        }
        for (&Term { variable: x, offset }, &(min, max)) in order.iter().zip(intervals.iter()) {
            let (min, max) = ((min - base) as usize, (max - base) as usize);
            let value = find_first_clear(&self.taken, min);
            ensure(value <= max).inspect_err(|_| store.set_hint([MIRRORED.into(), base + max as i64, offset]))?;
            self.taken[value / 64] |= 1 << (value % 64);
            if self.in_hall[min / 64] >> (min % 64) & 1 != 0 {
                let raised = base + find_first_clear(&self.in_hall, min) as i64;
                store.set_hint([MIRRORED.into(), raised - 1, offset]);
                if MIRRORED { store.set_max(x, -raised - offset) } else { store.set_min(x, raised - offset) }?;
            }
            if find_first_clear(&self.taken, value) > max {
                mark_run(&self.taken, &mut self.in_hall, max);
            }
        }
        Ok(())
    }
}

/// The first bit from `from` on that is not set.
#[inline(always)]
fn find_first_clear(set: &[u64], mut from: usize) -> usize {
    loop {
        match !set[from / 64] >> (from % 64) {
            0 => from = (from | 63) + 1,
            clear => return from + clear.trailing_zeros() as usize,
        }
    }
}

/// Copies the run of set bits that ends at `last`.
#[inline(always)]
fn mark_run(from: &[u64], to: &mut [u64], last: usize) {
    let mut top = last % 64;
    for word in (0..=last / 64).rev() {
        let run = (from[word] << (63 - top)).leading_ones() as usize;
        to[word] |= !u64::MAX.unbounded_shr(run as u32) >> (63 - top);
        if run <= top {
            break;
        }
        top = 63;
    }
}

impl Propagator for HallIntervals {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.orders[0].iter().map(|term| term.variable), Event::Bounds);
        setup.run_late();
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        super::run_both_directions(store, |store, mirrored| {
            if mirrored { self.run_pass::<true>(store) } else { self.run_pass::<false>(store) }
        })
    }

    /// The hint says whether values are mirrored, where the interval ends, and the offset of the term that it moved.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let [is_mirrored, last, offset] = explainer.hint();
        let get_view = |term: &Term| {
            (term.variable.with_sign(is_mirrored == 1), if is_mirrored == 1 { -term.offset } else { term.offset })
        };
        let moved = atom.map(|atom| get_view(&Term { variable: atom.variable(), offset }));
        let views = self.orders[0]
            .iter()
            .map(get_view)
            .filter(|&view| Some(view) != moved && explainer.upper(view.0) + view.1 <= last);
        let mut inside: SmallVec<_, 16> = views.map(|(x, offset)| (explainer.lower(x) + offset, x, offset)).collect();
        inside.sort_unstable_by_key(|term| -term.0);
        // The shortest interval that is full and reaches the moved term, or that is overfull.
        let reach = moved.map_or(i64::MAX, |(x, offset)| explainer.lower(x) + offset);
        let is_enough =
            |count: usize| count as i64 + i64::from(moved.is_some()) > last - reach.min(inside[count - 1].0) + 1;
        let count = (1..=inside.len()).find(|&count| is_enough(count)).expect("the interval is as full as it was");
        let first = reach.min(inside[count - 1].0);
        for &(_, x, offset) in &inside[..count] {
            explainer.push(x.at_least(first - offset));
            explainer.push(x.at_most(last - offset));
        }
        moved.into_iter().for_each(|(x, offset)| explainer.push(x.at_least(first - offset)));
    }
}
