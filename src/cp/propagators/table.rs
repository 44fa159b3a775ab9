//! Compact-table: a bit set of the rows that are still possible, and for each value the rows that have it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cp::prelude::*;

pub(crate) struct Tuples {
    rows: usize,
    /// The values of each column, one column after another, and where each column's begin.
    values: Vec<i64>,
    starts: Vec<usize>,
    /// For each of `values`, the words of its rows that are not zero, with their indices.
    supports: Vec<(u32, u64)>,
    support_starts: Vec<u32>,
}

impl Tuples {
    /// `cells` holds one row after another.
    pub fn new(columns: usize, cells: &[i64]) -> Self {
        let (rows, mut values, mut starts) = (cells.len() / columns, Vec::new(), vec![0]);
        let (mut supports, mut support_starts) = (Vec::new(), vec![0]);
        for column in 0..columns {
            let mut entries: Vec<(i64, usize)> = (0..rows).map(|row| (cells[row * columns + column], row)).collect();
            entries.sort_unstable();
            for same in entries.chunk_by(|a, b| a.0 == b.0) {
                let word =
                    |rows: &[(i64, usize)]| ((rows[0].1 / 64) as u32, rows.iter().map(|row| 1 << (row.1 % 64)).sum());
                supports.extend(same.chunk_by(|a, b| a.1 / 64 == b.1 / 64).map(word));
                support_starts.push(supports.len() as u32);
                values.push(same[0].0);
            }
            starts.push(values.len());
        }
        Self { rows, values, starts, supports, support_starts }
    }

    pub fn values(&self, column: usize) -> Domain {
        self.values[self.starts[column]..self.starts[column + 1]].iter().copied().collect()
    }

    /// One word of the set of all rows.
    fn select_all_rows(&self, word: usize) -> u64 {
        !u64::MAX.unbounded_shl((self.rows - 64 * word).min(64) as u32)
    }

    #[inline(always)]
    fn supports(&self, value: u32) -> &[(u32, u64)] {
        &self.supports[self.support_starts[value as usize] as usize..self.support_starts[value as usize + 1] as usize]
    }
}

/// The index of the first of `supports` that `accept` takes. It may pass over those in words that are not `live`.
#[inline(always)]
fn find_support(supports: &[(u32, u64)], live: &[u32], mut accept: impl FnMut(&(u32, u64)) -> bool) -> Option<usize> {
    if supports.len() <= 8 * live.len() {
        return supports.iter().position(accept);
    }
    let mut indices = live.iter().filter_map(|word| supports.binary_search_by_key(word, |support| support.0).ok());
    indices.find(|&index| accept(&supports[index]))
}

/// Each variable must be kept to the values of its column elsewhere.
#[derive(Clone)]
pub(crate) struct Table {
    variables: Vec<Variable>,
    distinct: bool,
    tuples: Arc<Tuples>,
    /// Laid out like the tuples' values: their indices, with those that are open first, and for each value the index
    /// among its supports where one was last found.
    open: Vec<u32>,
    residues: Vec<u32>,
    /// For each column the number of open values, and the words of the possible rows.
    sizes: Cells,
    rows: Cells,
    /// The words of `rows`, with those that are not zero first. The cell says how many those are.
    words: Vec<u32>,
    live_words: Cells,
    mask: Vec<u64>,
}

impl Table {
    pub fn new(variables: Vec<Variable>, tuples: Arc<Tuples>) -> Self {
        let (values, words) = (tuples.values.len(), tuples.rows.div_ceil(64));
        let distinct = HashSet::<&Variable>::from_iter(&variables).len() == variables.len();
        let (open, residues, mask) = ((0..values as u32).collect(), vec![0; values], vec![0; words]);
        let [sizes, rows, live_words] = Default::default();
        Self {
            variables,
            distinct,
            tuples,
            open,
            residues,
            sizes,
            rows,
            words: (0..words as u32).collect(),
            live_words,
            mask,
        }
    }

    /// Drops the rows of the values that `column` has lost, and says whether there were such values.
    #[inline]
    fn update(&mut self, store: &mut Store, column: usize) -> bool {
        let (x, before, mut size) = (self.variables[column], store.get(self.sizes, column) as usize, 0);
        if store.size(x) == before as u64 {
            return false;
        }
        let open = &mut self.open[self.tuples.starts[column]..][..before];
        for index in 0..before {
            let kept = store.contains(x, self.tuples.values[open[index] as usize]);
            open.swap(size, index);
            size += usize::from(kept);
        }
        store.set(self.sizes, column, size as i64);
        store.extra_effort += 2 * before as u64 + 2 * store.get(self.live_words, 0) as u64;

        let (mut live, by_kept) = (store.get(self.live_words, 0) as usize, 2 * size <= before);
        self.words[..live].iter().for_each(|&word| self.mask[word as usize] = 0);
        for &value in if by_kept { &open[..size] } else { &open[size..] } {
            find_support(self.tuples.supports(value), &self.words[..live], |&(word, rows)| {
                self.mask[word as usize] |= rows;
                false
            });
        }
        for index in (0..live).rev() {
            let word = self.words[index] as usize;
            let old = store.get(self.rows, word);
            let new = old & if by_kept { self.mask[word] } else { !self.mask[word] } as i64;
            if new != old {
                store.set(self.rows, word, new);
            }
            if new == 0 {
                live -= 1;
                self.words.swap(index, live);
                store.set(self.live_words, 0, live as i64);
            }
        }
        true
    }

    /// Removes the values of `column` that have no row left.
    #[inline]
    fn filter(&mut self, store: &mut Store, column: usize) -> Result<(), Failure> {
        let (before, mut size) = (store.get(self.sizes, column) as usize, 0);
        let open = &mut self.open[self.tuples.starts[column]..][..before];
        let live = &self.words[..store.get(self.live_words, 0) as usize];
        store.set_tag(column);
        store.extra_effort += 2 * before as u64;
        for index in 0..before {
            let (value, residue) = (open[index], &mut self.residues[open[index] as usize]);
            let (supports, intersects_rows) = (self.tuples.supports(value), |&(word, rows): &(u32, u64)| {
                store.get(self.rows, word as usize) as u64 & rows != 0
            });
            if intersects_rows(&supports[*residue as usize])
                || find_support(supports, live, intersects_rows).map(|found| *residue = found as u32).is_some()
            {
                open.swap(size, index);
                size += 1;
            } else {
                store.remove(self.variables[column], self.tuples.values[value as usize])?;
            }
        }
        if size < before {
            store.set(self.sizes, column, size as i64);
        }
        Ok(())
    }
}

impl Propagator for Table {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.variables.iter().copied(), Event::Any);
        self.sizes = setup.add_cells(self.tuples.starts.array_windows().map(|[start, end]| (end - start) as i64));
        self.rows = setup.add_cells((0..self.words.len()).map(|word| self.tuples.select_all_rows(word) as i64));
        self.live_words = setup.add_cells([self.words.len() as i64]);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let (mut changed, mut last) = (0, 0);
        for column in 0..self.variables.len() {
            if !store.interrupt.is_flagged() && self.update(store, column) {
                (changed, last) = (changed + 1, column);
            }
        }
        ensure(store.get(self.live_words, 0) > 0)?;
        // Where only one column changed, its other values have lost no row.
        for column in (0..self.variables.len()).filter(|&column| changed > 1 || changed == 1 && column != last) {
            if store.get(self.sizes, column) > 1 && !store.interrupt.is_flagged() {
                self.filter(store, column)?;
            }
        }
        Ok(if self.distinct { State::Settled } else { State::Active })
    }

    /// Covers the rows of the removed value, or all rows, by values that other columns have lost, oldest first.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (tuples, rows, skipped) = (&*self.tuples, &mut self.mask, atom.map(|_| explainer.tag()));
        rows.iter_mut()
            .enumerate()
            .for_each(|(word, rows)| *rows = if atom.is_some() { 0 } else { tuples.select_all_rows(word) });
        if let Some((atom, column)) = atom.zip(skipped) {
            let values = &tuples.values[tuples.starts[column]..tuples.starts[column + 1]];
            let index = tuples.starts[column] + values.partition_point(|&value| value < atom.value);
            tuples.supports(index as u32).iter().for_each(|&(word, bits)| rows[word as usize] = bits);
        }
        let mut removals: SmallVec<_, 32> = SmallVec::new();
        for (column, &x) in self.variables.iter().enumerate().filter(|&(column, _)| Some(column) != skipped) {
            for index in tuples.starts[column]..tuples.starts[column + 1] {
                let (removal, supports) = (x.different_from(tuples.values[index]), tuples.supports(index as u32));
                if supports.iter().any(|&(word, bits)| rows[word as usize] & bits != 0) {
                    removals.extend(explainer.get_age_rank(removal).map(|rank| (rank, removal, supports)));
                }
            }
        }
        removals.sort_unstable_by_key(|removal| removal.0);
        for (_, removal, supports) in removals {
            if supports.iter().any(|&(word, bits)| rows[word as usize] & bits != 0) {
                supports.iter().for_each(|&(word, bits)| rows[word as usize] &= !bits);
                explainer.push(removal);
            }
        }
        debug_assert!(rows.iter().all(|&rows| rows == 0), "a row is left");
    }
}
