//! Holes in domains that span more than a word. They cost nothing until the first one is made.

use super::{Cells, Pruned, ROOT, Store, select_bits, shift_bits};
use crate::cp::Variable;

/// Up to this span, holes are bits. Beyond it they are a list.
const MAX_SPAN_IN_BITS: u16 = 1 << 15;

/// What lies outside a variable's bounds is not kept up to date here.
#[derive(Clone, Default)]
pub(super) struct Wide {
    /// A bit for each value from the variable's base on, if there are any words.
    cells: Cells,
    words: usize,
    /// Otherwise the runs of missing values, ascending and not touching, and the epoch in which they were saved.
    pub gaps: Vec<(i64, i64)>,
    saved: u64,
    /// How many holes have been made. Backtracking does not lower it.
    hole_count: i64,
}

impl Store {
    #[inline]
    fn get_holes(&self, x: Variable) -> (&Wide, i64) {
        let variable = &self.variables[x.index()];
        (&self.wide[variable.wide as usize], variable.base)
    }

    #[inline]
    fn get_word(&self, wide: &Wide, index: i64) -> u64 {
        if (index as usize) < wide.words { self.get(wide.cells, index as usize) as u64 } else { 0 }
    }

    /// The least value from `value` on, which must lie within the bounds.
    #[inline]
    pub(super) fn wide_next(&self, x: Variable, mut value: i64) -> i64 {
        let (wide, base) = self.get_holes(x);
        if wide.words == 0 {
            let gap = wide.gaps.get(wide.gaps.partition_point(|gap| gap.1 < value));
            return gap.filter(|gap| gap.0 <= value).map_or(value, |gap| gap.1 + 1);
        }
        loop {
            match self.get_word(wide, (value - base) >> 6) >> ((value - base) & 63) {
                0 => value = base + ((value - base) | 63) + 1,
                word => return value + i64::from(word.trailing_zeros()),
            }
        }
    }

    /// The greatest value up to `value`, which must lie within the bounds.
    #[inline]
    pub(super) fn wide_previous(&self, x: Variable, mut value: i64) -> i64 {
        let (wide, base) = self.get_holes(x);
        if wide.words == 0 {
            let gap = wide.gaps.get(wide.gaps.partition_point(|gap| gap.1 < value));
            return gap.filter(|gap| gap.0 <= value).map_or(value, |gap| gap.0 - 1);
        }
        loop {
            match self.get_word(wide, (value - base) >> 6) << (63 - ((value - base) & 63)) {
                0 => value = base + ((value - base) & !63) - 1,
                word => return value - i64::from(word.leading_zeros()),
            }
        }
    }

    pub(super) fn wide_window(&self, x: Variable, from: i64) -> u64 {
        let ((wide, base), (min, max)) = (self.get_holes(x), self.bounds(x));
        let within =
            |first: i64, last: i64| select_bits(first.saturating_sub(from).max(0), last.saturating_sub(from).min(63));
        if from > max || from < min - 63 {
            return 0;
        } else if wide.words > 0 {
            let (index, offset) = ((from - base) >> 6, (from - base) & 63);
            return within(min, max)
                & (self.get_word(wide, index) >> offset | shift_bits(self.get_word(wide, index + 1), 64 - offset));
        }
        let gaps =
            wide.gaps[wide.gaps.partition_point(|gap| gap.1 < from)..].iter().take_while(|gap| gap.0 - 64 < from);
        gaps.fold(within(min, max), |window, &(first, last)| window & !within(first, last))
    }

    pub(super) fn wide_size(&self, x: Variable) -> u64 {
        let ((wide, base), (min, max)) = (self.get_holes(x), self.bounds(x));
        if wide.words == 0 {
            let inside = wide.gaps.iter().filter(|gap| min < gap.0 && gap.1 < max);
            return inside.fold(max.abs_diff(min) + 1, |size, gap| size - gap.1.abs_diff(gap.0) - 1);
        }
        let (first, last) = (min - base, max - base);
        let words = &self.cells[wide.cells.0 as usize..][(first >> 6) as usize..=(last >> 6) as usize];
        let outside = [
            words[0].0 as u64 & !select_bits(first & 63, 63),
            words[words.len() - 1].0 as u64 & !select_bits(0, last & 63),
        ];
        u64::from(
            words.iter().map(|word| word.0.count_ones()).sum::<u32>()
                - outside.map(u64::count_ones).iter().sum::<u32>(),
        )
    }

    /// Whether `value` was made a hole while it was within the bounds, or lies outside the declared span.
    pub(super) fn is_wide_hole(&self, x: Variable, value: i64) -> bool {
        let (wide, base) = self.get_holes(x);
        if wide.words == 0 {
            return wide.gaps.get(wide.gaps.partition_point(|gap| gap.1 < value)).is_some_and(|gap| gap.0 <= value);
        }
        let offset = value.saturating_sub(base);
        self.get_word(wide, offset >> 6) >> (offset & 63) & 1 == 0
    }

    /// The least number from `value` on that is in no gap that `x` has had since the root.
    pub fn skip_wide_gap(&self, x: Variable, value: i64) -> i64 {
        let gaps = &self.get_holes(x).0.gaps;
        let Some(&(first, last)) = gaps.get(gaps.partition_point(|gap| gap.1 < value)) else { return value };
        let removed = self.list_removals(x).map(|index| self.trail.entries[index as usize].atom().value);
        if first > value { value } else { removed.filter(|&removed| removed >= value).fold(last + 1, i64::min) }
    }

    /// Whether `x` may lack a value between its bounds.
    #[inline]
    pub fn may_have_holes(&self, x: Variable) -> bool {
        let variable = &self.variables[x.index()];
        let bits = variable.values.bits;
        variable.wide != 0 || bits.wrapping_add(bits.isolate_lowest_one()) & bits != 0
    }

    /// A number that grows whenever `x` gets a hole, if it spans more than a word.
    #[inline]
    pub fn hole_count(&self, x: Variable) -> Option<i64> {
        (self.variables[x.index()].values.bits == 0).then(|| self.get_holes(x).0.hole_count)
    }

    #[inline(never)]
    pub(super) fn wide_within(&self, x: Variable, min: i64, max: i64) -> (i64, i64) {
        (self.wide_next(x, min), self.wide_previous(x, max))
    }

    /// `remove_range` for one value, which mostly clears one bit.
    #[inline]
    pub(super) fn wide_remove(&mut self, x: Variable, value: i64) -> Pruned {
        let ((&Wide { cells, words, .. }, base), (min, max)) = (self.get_holes(x), self.bounds(x));
        if words == 0 || value <= min || value >= max {
            return self.remove_range(x, value, value);
        }
        let (index, bit) = ((value - base) as usize / 64, 1 << ((value - base) % 64));
        let word = self.get(cells, index);
        if word & bit != 0 {
            self.set(cells, index, word ^ bit);
            self.report_hole(x, value, value);
        }
        Ok(())
    }

    #[inline(always)]
    fn report_hole(&mut self, x: Variable, first: i64, last: i64) {
        if self.variables[x.index()].has_literals {
            self.literals.assign_removed(x, first, last, ROOT);
        }
        self.wide[self.variables[x.index()].wide as usize].hole_count += 1;
        self.add_events(x, 0);
    }

    /// Removes values that lie strictly between the bounds.
    pub(super) fn make_hole(&mut self, x: Variable, first: i64, last: i64) {
        if self.variables[x.index()].wide == 0 {
            self.allow_holes(x);
        }
        let (index, (&Wide { cells, words, .. }, base)) = (self.variables[x.index()].wide, self.get_holes(x));
        if self.wide_next(x, first) > last {
            return;
        } else if words > 0 {
            for word in (first - base) >> 6..=(last - base) >> 6 {
                let removed = select_bits((first - base - 64 * word).max(0), (last - base - 64 * word).min(63));
                self.set(cells, word as usize, self.get(cells, word as usize) & !removed as i64);
            }
        } else {
            let Wide { gaps, saved, .. } = &mut self.wide[index as usize];
            if std::mem::replace(saved, self.epoch) != self.epoch {
                self.old_gaps.push((index, gaps.clone()));
            }
            let touching = gaps.partition_point(|gap| gap.1 < first - 1)..gaps.partition_point(|gap| gap.0 <= last + 1);
            let joined =
                gaps[touching.clone()].iter().fold((first, last), |all, gap| (all.0.min(gap.0), all.1.max(gap.1)));
            gaps.splice(touching, [joined]);
        }
        self.report_hole(x, first, last);
    }

    /// The words must hold every value that an undo could bring back, so they go by the declared span.
    #[cold]
    fn allow_holes(&mut self, x: Variable) {
        let span = self.variables[x.index()].span;
        let words = if span < MAX_SPAN_IN_BITS { span as usize / 64 + 1 } else { 0 };
        let cells = self.add_cells(std::iter::repeat_n(-1, words));
        self.variables[x.index()].wide = self.wide.len() as u32;
        self.wide.push(Wide { cells, words, ..Wide::default() });
    }
}
