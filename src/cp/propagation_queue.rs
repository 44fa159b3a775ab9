//! Which propagators watch which variable, and which are waiting to run.

use std::hint::select_unpredictable;

use super::Variable;
use super::store::{ANY, Cells, FIXED, MAX, MIN};

#[derive(Clone, Copy)]
pub(super) struct Watcher {
    pub propagator: u32,
    /// The cell that is 1 while the propagator is entailed.
    pub entailed: Cells,
    /// What to notify it with, if it asked for that.
    pub tag: u32,
    pub events: u8,
    pub is_slow: bool,
}

/// Each variable's watchers: those of any change, then those of bounds, then those of fixing. So whatever happened, the
/// ones that it may concern come first.
#[derive(Clone, Default)]
pub(super) struct Watchers {
    /// For each variable, where its watchers begin and where each of the three kinds ends.
    spans: Vec<[u32; 4]>,
    all: Vec<Watcher>,
    /// The elements of `all` that are in no span.
    garbage_count: usize,
}

impl Watchers {
    /// Adds `watches`. A variable that had watchers gets a new span at the end, with those that are still `is_live`.
    pub fn extend(
        &mut self,
        variable_count: usize,
        mut watches: Vec<(Variable, Watcher)>,
        is_live: impl Fn(&Watcher) -> bool,
    ) {
        let get_kind = |watcher: &Watcher| usize::from(watcher.events != ANY) + usize::from(watcher.events == FIXED);
        self.spans.resize(variable_count, [0; 4]);
        watches.sort_by_key(|watch| watch.0);
        for added in watches.chunk_by(|a, b| a.0 == b.0) {
            let (span, start) = (&mut self.spans[added[0].0.index()], self.all.len());
            for index in span[0] as usize..span[3] as usize {
                self.all.extend(Some(self.all[index]).filter(&is_live));
                self.garbage_count += 1;
            }
            self.all.extend(added.iter().map(|watch| watch.1));
            self.all[start..].sort_by_key(get_kind);
            *span = [0, 1, 2, 3]
                .map(|kind| (start + self.all[start..].partition_point(|watcher| get_kind(watcher) < kind)) as u32);
        }
        if 2 * self.garbage_count > self.all.len() {
            self.collect_garbage();
        }
    }

    fn collect_garbage(&mut self) {
        let mut all = Vec::with_capacity(self.all.len() - std::mem::take(&mut self.garbage_count));
        for span in &mut self.spans {
            let (old_start, start) = (span[0], all.len() as u32);
            all.extend(&self.all[old_start as usize..span[3] as usize]);
            *span = span.map(|index| index - old_start + start);
        }
        self.all = all;
    }

    /// Those that `events` concern, and perhaps some that watch the other bound.
    #[inline(always)]
    pub fn select(&self, x: Variable, events: u8) -> &[Watcher] {
        let span = &self.spans[x.index()];
        let kinds = 1 + usize::from(events & (MIN | MAX | FIXED) != 0) + usize::from(events & FIXED != 0);
        &self.all[span[0] as usize..span[kinds] as usize]
    }
}

const NOT_WAITING: u64 = u64::MAX;

/// Two first-in, first-out queues, in which the quick propagators come before the slow. None is in twice.
#[derive(Clone, Default)]
pub(super) struct PropagationQueue {
    /// The two rings, interleaved. Each has capacity for all propagators and one more.
    slots: Vec<u32>,
    heads: [usize; 2],
    tails: [usize; 2],
    /// A propagator is waiting if its element equals `epoch`, so that clearing takes constant time.
    stamps: Vec<u64>,
    epoch: u64,
}

impl PropagationQueue {
    /// Reserves capacity for `propagator_count` propagators. Those that are waiting stay so.
    pub fn grow_to(&mut self, propagator_count: usize) {
        let mut slots = vec![0; 2 * (propagator_count + 1).next_power_of_two()];
        for ring in 0..2 {
            let length = self.tails[ring].wrapping_sub(self.heads[ring]);
            for offset in (0..length).step_by(2) {
                slots[ring + offset] = self.slots[self.heads[ring].wrapping_add(offset) & (self.slots.len() - 1)];
            }
            (self.heads[ring], self.tails[ring]) = (ring, ring + length);
        }
        self.slots = slots;
        self.stamps.resize(propagator_count, NOT_WAITING);
    }

    /// Adds each of `watchers` that is `is_due`. No predictor can guess that, so it writes either way and does not
    /// branch.
    #[inline(always)]
    pub fn push_if(&mut self, watchers: &[Watcher], is_due: impl Fn(&Watcher) -> bool) {
        let ([mut quick, mut slow], slots, stamps) = (self.tails, &mut self.slots[..], &mut self.stamps[..]);
        for watcher in watchers {
            let (stamp, is_due) = (&mut stamps[watcher.propagator as usize], is_due(watcher));
            let step = 2 * usize::from(is_due & (*stamp != self.epoch));
            *stamp = select_unpredictable(is_due, self.epoch, *stamp);
            slots[if watcher.is_slow { slow } else { quick } & (slots.len() - 1)] = watcher.propagator;
            let slow_step = select_unpredictable(watcher.is_slow, step, 0);
            (quick, slow) = (quick.wrapping_add(step - slow_step), slow.wrapping_add(slow_step));
        }
        self.tails = [quick, slow];
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.heads, self.epoch) = (self.tails, self.epoch + 1);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        self.pop_from(0).or_else(|| self.pop_from(1))
    }

    #[inline(always)]
    fn pop_from(&mut self, ring: usize) -> Option<u32> {
        (self.heads[ring] != self.tails[ring]).then(|| {
            let propagator = self.slots[self.heads[ring] & (self.slots.len() - 1)];
            self.heads[ring] = self.heads[ring].wrapping_add(2);
            self.stamps[propagator as usize] = NOT_WAITING;
            propagator
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_watchers_takes_constant_memory() {
        let (mut watchers, variables) = (Watchers::default(), [0, 1, 2].map(Variable));
        let create_watcher =
            |propagator, events| Watcher { propagator, entailed: Cells::default(), tag: 0, events, is_slow: false };
        watchers.extend(3, variables.map(|x| (x, create_watcher(0, FIXED))).into(), |_| true);
        for propagator in 1..=1000 {
            let watches = variables[1..].iter().map(|&x| (x, create_watcher(propagator, ANY))).collect();
            watchers.extend(3, watches, |watcher| watcher.propagator == 0);
            assert!(watchers.all.len() <= 10);
        }
        let list_propagators = |x, events| Vec::from_iter(watchers.select(x, events).iter().map(|w| w.propagator));
        assert_eq!(variables.map(|x| list_propagators(x, FIXED)), [vec![0], vec![1000, 0], vec![1000, 0]]);
        assert_eq!(variables.map(|x| list_propagators(x, ANY)), [vec![], vec![1000], vec![1000]]);
    }
}
