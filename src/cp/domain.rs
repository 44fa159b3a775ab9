use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive};

use smallvec::SmallVec;

/// A set of integers, which costs memory by its gaps and not by its span.
///
/// It comes from a range of any integer type, from `..` for no bounds, or from listed values in any order. Values
/// beyond [`Domain::LIMIT`] in either direction are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain {
    /// Ascending, with gaps between them.
    runs: SmallVec<Run, 1>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    first: i64,
    last: i64,
    /// The position of `first`.
    position: u64,
}

impl Domain {
    /// No variable of a model is ever larger than this, or smaller than its negation.
    pub const LIMIT: i64 = (1 << 62) - 1;

    /// The union of `runs`, which must ascend by their first values.
    pub(crate) fn of_runs(runs: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut joined: SmallVec<Run, 1> = SmallVec::new();
        let within_limits = runs.into_iter().map(|(first, last)| (first.max(-Self::LIMIT), last.min(Self::LIMIT)));
        for (first, last) in within_limits.filter(|(first, last)| first <= last) {
            match joined.last_mut() {
                Some(run) if first <= run.last + 1 => run.last = run.last.max(last),
                before => {
                    let position = before.map_or(0, |run| run.position + run.last.abs_diff(run.first) + 1);
                    joined.push(Run { first, last, position });
                }
            }
        }
        Self { runs: joined }
    }

    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> + ExactSizeIterator + Clone {
        self.runs.iter().map(|run| (run.first, run.last))
    }

    /// The runs of values between its own.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = (i64, i64)> {
        self.runs.array_windows().map(|[below, above]| (below.last + 1, above.first - 1))
    }

    /// The least and the greatest value, or 1 and 0 if there is none.
    pub(crate) fn bounds(&self) -> (i64, i64) {
        self.runs.first().zip(self.runs.last()).map_or((1, 0), |(first, last)| (first.first, last.last))
    }

    pub(crate) fn len(&self) -> u64 {
        self.runs.last().map_or(0, |run| run.position + run.last.abs_diff(run.first) + 1)
    }

    pub(crate) fn contains(&self, value: i64) -> bool {
        self.value(self.rank(value)) == Some(value)
    }

    /// How many of its values are less than `value`.
    #[inline]
    pub(crate) fn rank(&self, value: i64) -> usize {
        if let [Run { first, last, .. }] = self.runs[..] {
            return value.min(last + 1).max(first).abs_diff(first) as usize;
        }
        let run = self.runs.get(self.runs.partition_point(|run| run.last < value));
        run.map_or_else(|| self.len(), |run| run.position + value.max(run.first).abs_diff(run.first)) as usize
    }

    #[inline]
    pub(crate) fn value(&self, position: usize) -> Option<i64> {
        let run = match &self.runs[..] {
            [run] => run,
            runs => runs[..runs.partition_point(|run| run.position <= position as u64)].last()?,
        };
        run.first.checked_add_unsigned(position as u64 - run.position).filter(|&value| value <= run.last)
    }

    pub(crate) fn values(&self) -> Values<'_> {
        Values { domain: self, position: 0 }
    }

    /// The values `offset + value`, or `offset - value` if `is_negated`.
    pub(crate) fn transform(&self, is_negated: bool, offset: i64) -> Self {
        if is_negated {
            Self::of_runs(self.runs().rev().map(|(first, last)| (offset - last, offset - first)))
        } else {
            Self::of_runs(self.runs().map(|(first, last)| (offset + first, offset + last)))
        }
    }

    pub(crate) fn complement(&self) -> Self {
        let (min, max) = self.bounds();
        Self::of_runs([(i64::MIN, min - 1)].into_iter().chain(self.gaps()).chain([(max + 1, i64::MAX)]))
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self::of_runs(self.runs().flat_map(|(first, last)| {
            let overlapping = other.runs[other.runs.partition_point(|run| run.last < first)..].iter();
            overlapping
                .take_while(move |run| run.first <= last)
                .map(move |run| (run.first.max(first), run.last.min(last)))
        }))
    }
}

/// The nearest number that fits 64 bits. As a bound on a variable it is as good as the exact one.
#[inline(always)]
pub(crate) fn clamp_to_i64(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The values of a domain, ascending. It skips to a position without passing those before.
pub(crate) struct Values<'a> {
    domain: &'a Domain,
    position: usize,
}

impl Iterator for Values<'_> {
    type Item = i64;

    fn next(&mut self) -> Option<i64> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<i64> {
        self.position = self.position.saturating_add(skipped).saturating_add(1);
        self.domain.value(self.position - 1)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.domain.len() as usize).saturating_sub(self.position);
        (left, Some(left))
    }
}

/// The end of a range, of any integer type.
fn widen_to_i128(end: impl TryInto<i128>) -> i128 {
    end.try_into().unwrap_or(i128::MAX)
}

impl<T: TryInto<i128>> From<RangeInclusive<T>> for Domain {
    fn from(range: RangeInclusive<T>) -> Self {
        Self::of_runs([<[T; 2]>::from(range.into_inner()).map(|end| clamp_to_i64(widen_to_i128(end))).into()])
    }
}

impl<T: TryInto<i128>> From<Range<T>> for Domain {
    fn from(range: Range<T>) -> Self {
        (widen_to_i128(range.start)..=widen_to_i128(range.end).saturating_sub(1)).into()
    }
}

impl<T: TryInto<i128>> From<RangeFrom<T>> for Domain {
    fn from(range: RangeFrom<T>) -> Self {
        (widen_to_i128(range.start)..=i128::MAX).into()
    }
}

impl From<RangeFull> for Domain {
    fn from(_: RangeFull) -> Self {
        (-Self::LIMIT..).into()
    }
}

impl FromIterator<i64> for Domain {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable();
        Self::of_runs(values.into_iter().map(|value| (value, value)))
    }
}

impl<const N: usize> From<[i64; N]> for Domain {
    fn from(values: [i64; N]) -> Self {
        values.into_iter().collect()
    }
}

impl From<Vec<i64>> for Domain {
    fn from(values: Vec<i64>) -> Self {
        values.into_iter().collect()
    }
}
