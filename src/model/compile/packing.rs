//! The least number of bins that some items need, whatever other constraints say.
//!
//! It is Korf's bin completion: the bin of the largest item is filled in each way that no other way dominates, least
//! waste first. The number of bins rises from a lower bound until there is a packing, or the budget is spent.

use smallvec::SmallVec;

/// The search recurses once for each bin, and once for each item of a bin.
const MAX_ITEM_COUNT: usize = 500;

/// A step takes some tens of nanoseconds.
const MAX_STEP_COUNT: u64 = 1 << 20;

/// One bin is filled in no more ways than this.
const MAX_COMPLETION_COUNT: usize = 1 << 12;

pub(super) struct Packing {
    /// No packing has fewer bins.
    pub min_bin_count: usize,
    /// If one with that many was found, each item's bin. Bins are numbered in the order of their first items.
    pub bins: Option<Vec<usize>>,
}

/// The indices of the sizes that are in one bin.
type Contents = SmallVec<usize, 6>;

struct BinCompletion {
    capacity: i64,
    /// The distinct sizes, largest first, and how many items of each are not packed.
    sizes: Vec<i64>,
    counts: Vec<usize>,
    filled_bins: Vec<Contents>,
    steps_left: u64,
}

/// `sizes` must be positive and at most `capacity`, and add up to less than 2⁶².
pub(super) fn pack_items(sizes: &[i64], capacity: i64) -> Packing {
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&item| -sizes[item]);
    let groups = Vec::from_iter(order.chunk_by(|&a, &b| sizes[a] == sizes[b]));
    let mut search = BinCompletion {
        capacity,
        sizes: groups.iter().map(|group| sizes[group[0]]).collect(),
        counts: groups.iter().map(|group| group.len()).collect(),
        filled_bins: Vec::new(),
        steps_left: if sizes.len() <= MAX_ITEM_COUNT { MAX_STEP_COUNT } else { 0 },
    };
    let mut min_bin_count = search.compute_lower_bound();
    loop {
        match search.fill_bins(min_bin_count) {
            None => return Packing { min_bin_count, bins: None },
            Some(false) => min_bin_count += 1,
            Some(true) => break,
        }
    }
    let mut items = Vec::from_iter(groups.iter().map(|group| group.iter().copied()));
    let to_items = |contents: &Contents| Vec::from_iter(contents.iter().filter_map(|&index| items[index].next()));
    let (mut filled_bins, mut bins) = (Vec::from_iter(search.filled_bins.iter().map(to_items)), vec![0; sizes.len()]);
    filled_bins.sort_by_key(|items| items.iter().copied().min());
    (0..).zip(filled_bins).for_each(|(bin, items)| items.into_iter().for_each(|item| bins[item] = bin));
    Packing { min_bin_count, bins: Some(bins) }
}

impl BinCompletion {
    fn consume_steps(&mut self, step_count: usize) -> Option<()> {
        self.steps_left.checked_sub(step_count as u64).map(|left| self.steps_left = left)
    }

    fn list_unpacked(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> {
        self.sizes.iter().zip(&self.counts).filter(|entry| *entry.1 > 0).map(|(&size, &count)| (size, count as i64))
    }

    /// Martello and Toth's L2: an item of over half the capacity has a bin of its own, and the smaller ones fill the
    /// free space beside those as if they could be cut, but only where they would fit whole.
    fn compute_lower_bound(&self) -> usize {
        let is_large = |&(size, _): &(i64, i64)| size > self.capacity / 2;
        let mut large = self.list_unpacked().filter(is_large).rev().peekable();
        let (mut free_space, mut volume, mut max_excess) = (0_i128, 0, 0);
        for (size, count) in self.list_unpacked().filter(|item| !is_large(item)) {
            while let Some((other, count)) = large.next_if(|other| other.0 <= self.capacity - size) {
                free_space += i128::from(self.capacity - other) * i128::from(count);
            }
            volume += i128::from(size * count);
            max_excess = max_excess.max(volume - free_space);
        }
        let large_count: i64 = self.list_unpacked().filter(is_large).map(|item| item.1).sum();
        large_count as usize + (max_excess as u64).div_ceil(self.capacity.max(1) as u64) as usize
    }

    /// Whether the unpacked items fit `bin_count` bins. `None` if the budget is spent.
    fn fill_bins(&mut self, bin_count: usize) -> Option<bool> {
        self.consume_steps(1 + self.sizes.len() / 4)?;
        let Some(largest) = self.counts.iter().position(|&count| count > 0) else { return Some(true) };
        if self.compute_lower_bound() > bin_count {
            return Some(false);
        }
        let volume: i64 = self.list_unpacked().map(|(size, count)| size * count).sum();
        let (max_free_space, mut completions) = (self.capacity.saturating_mul(bin_count as i64) - volume, Vec::new());
        self.collect_completions(&mut Contents::new(), largest, self.capacity, max_free_space, &mut completions)?;
        completions.sort_by_key(|(free_space, contents)| (*free_space, contents.len()));
        for (_, contents) in completions {
            contents.iter().for_each(|&index| self.counts[index] -= 1);
            self.filled_bins.push(contents);
            if self.fill_bins(bin_count - 1)? {
                return Some(true);
            }
            self.filled_bins.pop().into_iter().flatten().for_each(|index| self.counts[index] += 1);
        }
        Some(false)
    }

    /// Appends the ways to fill a bin that has `contents` and `free_space`, with an item of size `index` and no larger ones.
    fn collect_completions(
        &mut self,
        contents: &mut Contents,
        index: usize,
        free_space: i64,
        max_free_space: i64,
        completions: &mut Vec<(i64, Contents)>,
    ) -> Option<()> {
        self.consume_steps(1).filter(|()| completions.len() < MAX_COMPLETION_COUNT)?;
        let free_space = free_space - self.sizes[index];
        self.counts[index] -= 1;
        contents.push(index);
        if free_space <= max_free_space && !self.is_dominated(&contents[1..], free_space) {
            completions.push((free_space, contents.clone()));
        }
        for next in index.max(self.sizes.partition_point(|&size| size > free_space))..self.sizes.len() {
            if self.counts[next] > 0 {
                self.collect_completions(contents, next, free_space, max_free_space, completions)?;
            }
        }
        contents.pop();
        self.counts[index] += 1;
        Some(())
    }

    /// Whether an unpacked item could join `added`, or replace a smaller one of them, or two, in a bin with `free_space`.
    fn is_dominated(&self, added: &[usize], free_space: i64) -> bool {
        let has_item_within = |min: i64, max: i64| {
            let first = self.sizes.partition_point(|&size| size > max);
            (first..self.sizes.len()).take_while(|&index| self.sizes[index] >= min).any(|index| self.counts[index] > 0)
        };
        has_item_within(1, free_space)
            || added.iter().enumerate().any(|(position, &index)| {
                let size = self.sizes[index];
                let mut pair_sums = added[..position].iter().map(|&other| size + self.sizes[other]);
                has_item_within(size + 1, size + free_space)
                    || pair_sums.any(|sum| has_item_within(sum, sum + free_space))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// By dynamic programming over the subsets: the fewest bins, and then the least load of the last.
    fn count_bins_by_subsets(sizes: &[i64], capacity: i64) -> usize {
        let mut best = vec![(0, capacity)];
        for subset in 1..1_usize << sizes.len() {
            let add_item = |item: usize| match best[subset ^ 1 << item] {
                (count, load) if load + sizes[item] <= capacity => (count, load + sizes[item]),
                (count, _) => (count + 1, sizes[item]),
            };
            best.push(crate::bits::ones(subset as u64).map(add_item).min().unwrap());
        }
        best[best.len() - 1].0
    }

    #[test]
    fn packings_are_valid_and_optimal() {
        for seed in 0..600 {
            let mut random = Random::new(seed, 0);
            let (capacity, min_size) = (10 + random.next_below(40), 1 + random.next_below(9));
            let max_size = min_size + random.next_below(capacity - min_size + 1);
            let sizes = (0..seed % 13).map(|_| (min_size + random.next_below(max_size - min_size + 1)) as i64);
            let (sizes, capacity) = (Vec::from_iter(sizes), capacity as i64);
            let Packing { min_bin_count, bins } = pack_items(&sizes, capacity);
            assert_eq!(min_bin_count, count_bins_by_subsets(&sizes, capacity), "{sizes:?} in {capacity}");
            let mut loads = vec![0; min_bin_count];
            bins.unwrap().into_iter().zip(&sizes).for_each(|(bin, size)| loads[bin] += size);
            assert!(loads.iter().all(|&load| load <= capacity), "{sizes:?} in {capacity}");
        }
    }
}
