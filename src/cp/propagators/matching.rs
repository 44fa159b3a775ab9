//! All different at domain strength, after Régin, on sets of values as bits.
//!
//! Match each term with a value of its own. A value is loose if it is free, or its term can move to a loose one. The
//! others are unreached, and each is open only to the terms of its own strongly connected component.

use std::collections::{HashMap, HashSet};

use crate::bits::ones;
use crate::cp::prelude::*;

/// A graph of more words than this is left alone, until its domains have shrunk.
const MAX_WORDS: usize = 1 << 22;

const NONE: usize = usize::MAX;

/// Another propagator must take each fixed term's value from the others.
#[derive(Clone, Default)]
pub(crate) struct Matching {
    terms: Vec<(Variable, i64)>,
    /// The open terms with few enough values to be in a tight set, and the other open terms.
    tight: Vec<(Variable, i64)>,
    slack: Vec<(Variable, i64)>,
    /// The first value of each word of a set.
    windows: Vec<i64>,
    /// The set of values of each tight term.
    rows: Vec<u64>,
    /// For each value its term, and for each term its value.
    owners: Vec<usize>,
    matched: Vec<usize>,
    sets: [Vec<u64>; 3],
    queue: Vec<usize>,
    predecessors: Vec<usize>,
    unreached: Vec<usize>,
}

#[inline(always)]
fn find_first_common(a: &[u64], b: &[u64]) -> Option<usize> {
    (0..a.len())
        .find(|&word| a[word] & b[word] != 0)
        .map(|word| 64 * word + (a[word] & b[word]).trailing_zeros() as usize)
}

#[inline(always)]
fn flip_bit(set: &mut [u64], value: usize) {
    set[value / 64] ^= 1 << (value % 64);
}

/// Moves the values of those of `terms` that can reach `set` into it, and leaves the other terms.
#[inline(always)]
fn extend_reachable(set: &mut [u64], terms: &mut Vec<usize>, rows: &[u64], matched: &[usize]) {
    let (words, mut before) = (set.len(), NONE);
    while std::mem::replace(&mut before, terms.len()) != terms.len() {
        terms.retain(|&term| {
            find_first_common(&rows[term * words..][..words], set).map(|_| flip_bit(set, matched[term])).is_none()
        });
    }
}

impl Matching {
    pub fn new(terms: &[Term]) -> Self {
        Self { terms: terms.iter().map(|term| (term.variable, term.offset)).collect(), ..Self::default() }
    }

    fn find_windows(&mut self, store: &Store) {
        let open = self.terms.iter().filter(|term| store.fixed(term.0).is_none());
        let (count, mut min, mut max) = (open.clone().count() as u64, i64::MAX, i64::MIN);
        self.tight.clear();
        self.slack.clear();
        for &(x, offset) in open {
            if store.size(x) <= count {
                self.tight.push((x, offset));
                (min, max) = (min.min(store.min(x) + offset), max.max(store.max(x) + offset));
            } else {
                self.slack.push((x, offset));
            }
        }
        self.windows.clear();
        if max.abs_diff(min) < 64 * count {
            self.windows.extend((0..=(max - min) / 64).map(|word| min + 64 * word));
        } else {
            let values = self.tight.iter().flat_map(|&(x, offset)| store.values(x).map(move |value| value + offset));
            self.windows.extend(values.map(|value| value & !63));
            self.windows.sort_unstable();
            self.windows.dedup();
        }
    }

    /// Matches `term`, moving others along a shortest path if it must.
    #[inline(always)]
    fn augment(&mut self, term: usize, words: usize) -> Pruned {
        let [free, unseen, _] = self.sets.each_mut().map(|set| &mut set[..words]);
        unseen.fill(u64::MAX);
        self.queue.clear();
        self.predecessors[term] = NONE;
        let (mut current, mut next) = (term, 0);
        let mut value = loop {
            let row = &self.rows[current * words..][..words];
            if let Some(value) = find_first_common(row, free) {
                break value;
            }
            for word in 0..words {
                for owner in ones(row[word] & unseen[word]).map(|bit| self.owners[64 * word + bit]) {
                    self.predecessors[owner] = current;
                    self.queue.push(owner);
                }
                unseen[word] &= !row[word];
            }
            ensure(next < self.queue.len())?;
            (current, next) = (self.queue[next], next + 1);
        };
        flip_bit(free, value);
        while current != NONE {
            self.owners[value] = current;
            (value, current) = (std::mem::replace(&mut self.matched[current], value), self.predecessors[current]);
        }
        Ok(())
    }

    #[inline(always)]
    fn prune(&mut self, store: &mut Store, words: usize) -> Pruned {
        let (terms, windows) = (self.tight.len(), &self.windows[..words]);
        self.rows.clear();
        for &(x, offset) in &self.tight {
            self.rows.extend(windows.iter().map(|&from| store.window(x, from - offset)));
        }
        self.owners.resize(self.owners.len().max(64 * words), NONE);
        self.matched.resize(terms, NONE);
        self.predecessors.resize(terms, NONE);
        self.sets.iter_mut().for_each(|set| set.resize(words, 0));
        self.sets[0].fill(u64::MAX);
        for term in 0..terms {
            self.augment(term, words)?;
        }

        let Self { tight, slack, windows, rows, matched, sets, queue: outside, unreached, .. } = self;
        let [loose, reaching, component] = sets.each_mut().map(|set| &mut set[..words]);
        let mut keep = |(x, offset): (Variable, i64), set: &[u64]| {
            (0..words).try_for_each(|word| store.keep_window(x, windows[word] - offset, set[word]))
        };
        unreached.clear();
        unreached.extend(0..terms);
        extend_reachable(loose, unreached, rows, matched);
        if unreached.is_empty() {
            return Ok(());
        }
        let is_in = |set: &[u64], term: usize| set[matched[term] / 64] >> (matched[term] % 64) & 1 != 0;
        let movable = (0..terms).filter(|&term| is_in(loose, term)).map(|term| tight[term]);
        movable.chain(slack.iter().copied()).try_for_each(|term| keep(term, loose))?;
        // A component is what a term reaches, among what reaches it.
        while let Some(pivot) = unreached.pop() {
            [&mut *reaching, &mut *component].into_iter().for_each(|set| set.fill(0));
            flip_bit(reaching, matched[pivot]);
            flip_bit(component, matched[pivot]);
            outside.clone_from(unreached);
            extend_reachable(reaching, outside, rows, matched);
            outside.clear();
            outside.push(pivot);
            let mut next = 0;
            while let Some(&term) = outside.get(next) {
                for word in 0..words {
                    let new = rows[term * words + word] & reaching[word] & !component[word];
                    outside.extend(ones(new).map(|bit| self.owners[64 * word + bit]));
                    component[word] |= new;
                }
                next += 1;
            }
            outside.iter().try_for_each(|&term| keep(tight[term], component))?;
            unreached.retain(|&term| !is_in(component, term));
        }
        Ok(())
    }
}

impl Propagator for Matching {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.terms.iter().map(|term| term.0), Event::Any);
        setup.run_late();
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        self.find_windows(store);
        store.extra_effort += 20 * (self.tight.len() * self.windows.len()) as u64 + self.terms.len() as u64;
        match self.windows.len() {
            1 => self.prune(store, 1)?,
            words if (1..=MAX_WORDS).contains(&(words * self.tight.len())) => self.prune(store, words)?,
            _ => {}
        }
        Ok(State::Settled)
    }

    /// Finds a set of the other terms that needs all of its values, one of them the removed one.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let list_values = |&(x, offset): &(Variable, i64)| {
            Vec::from_iter(explainer.list_values(x, self.terms.len()).into_iter().map(|value| value + offset))
        };
        let domains = Vec::from_iter(self.terms.iter().map(list_values));
        let get_removal = |(index, term): (usize, &(Variable, i64))| {
            atom.filter(|atom| atom.variable() == term.0).map(|atom| Some((index, atom.value + term.1)))
        };
        let mut removals = self.terms.iter().enumerate().filter_map(get_removal).chain(atom.is_none().then_some(None));
        let (members, values) =
            removals.find_map(|removal| find_hall_violator(&domains, removal)).expect("no matching is left");
        let (first, last) = (values.iter().copied().min().unwrap_or(0), values.iter().copied().max().unwrap_or(0));
        for (x, offset) in members.into_iter().map(|index| self.terms[index]) {
            if explainer.fixed(x).is_some() {
                explainer.push_value(x);
                continue;
            }
            // Each bound is as weak as the run of the set's values around it allows.
            let (min, max) = explainer.bounds(x);
            let low =
                (first..min + offset).rev().take_while(|value| values.contains(value)).last().unwrap_or(min + offset);
            let high =
                (max + offset + 1..=last).take_while(|value| values.contains(value)).last().unwrap_or(max + offset);
            explainer.push(x.at_least(low - offset));
            explainer.push(x.at_most(high - offset));
            explainer.push_holes(x, |value| min < value && value < max && !values.contains(&(value + offset)));
        }
    }
}

/// Terms that have too few values among them, with those values, if the term of `removal` takes its value. A term
/// whose domain is empty here has too many values to be one of them.
fn find_hall_violator(domains: &[Vec<i64>], removal: Option<(usize, i64)>) -> Option<(Vec<usize>, HashSet<i64>)> {
    let (mut owners, mut matched) = (HashMap::new(), vec![None; domains.len()]);
    let candidates =
        (0..domains.len()).filter(|&term| !domains[term].is_empty() && removal.is_none_or(|removal| removal.0 != term));
    for term in candidates {
        // A breadth-first search for a free value. Each visited term has the index of the one that wants its value.
        let (mut visited, mut values, mut next) =
            (vec![(term, NONE)], HashSet::from_iter(removal.map(|removal| removal.1)), 0);
        let mut value = 'search: loop {
            let Some(&(current, _)) = visited.get(next) else {
                return Some((visited.into_iter().map(|(term, _)| term).collect(), values));
            };
            for &value in domains[current].iter().filter(|&&value| values.insert(value)) {
                let Some(&owner) = owners.get(&value) else { break 'search Some(value) };
                visited.push((owner, next));
            }
            next += 1;
        };
        while let (Some(&(current, predecessor)), Some(taken)) = (visited.get(next), value) {
            owners.insert(taken, current);
            (value, next) = (matched[current].replace(taken), predecessor);
        }
    }
    None
}
