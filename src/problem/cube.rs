use std::ops::Range;

use smallvec::SmallVec;

/// A part of a problem: some variables are restricted to ranges of positions in their domains.
///
/// ```
/// use backtrail::Cube;
///
/// let cube = Cube::new().with(0, 0..4).with(3, 2..3).with(0, 2..9);
/// assert_eq!(cube.range(0), 2..4);
/// assert_eq!(cube.fixed(3), Some(2));
/// assert!(cube.contains(&[3, 7, 7, 2]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cube {
    /// Sorted by variable, each variable at most once.
    ranges: SmallVec<(usize, Range<usize>), 4>,
}

impl Cube {
    /// The variables that stand for the pattern of a solution in a [`Join`](crate::spaces::Join): its two sets of rows
    /// and its two sets of columns. Their indices are above those of any problem.
    pub(crate) const PATTERN_VARIABLES: [usize; 4] = [usize::MAX - 3, usize::MAX - 2, usize::MAX - 1, usize::MAX];

    /// The whole problem.
    pub fn new() -> Self {
        Self::default()
    }

    /// The part of this cube in which `variable` is at one of `positions`.
    #[must_use]
    pub fn with(mut self, variable: usize, positions: Range<usize>) -> Self {
        self.restrict(variable, positions);
        self
    }

    /// Keeps only the part in which `variable` is at one of `positions`.
    pub fn restrict(&mut self, variable: usize, positions: Range<usize>) {
        match self.find_index(variable) {
            Ok(index) => {
                let range = &mut self.ranges[index].1;
                *range = range.start.max(positions.start)..range.end.min(positions.end);
            }
            Err(index) => self.ranges.insert(index, (variable, positions)),
        }
    }

    /// The positions left to `variable`: `0..usize::MAX` if the cube does not restrict it.
    #[inline]
    pub fn range(&self, variable: usize) -> Range<usize> {
        self.find_index(variable).map_or(0..usize::MAX, |index| self.ranges[index].1.clone())
    }

    /// The position of `variable`, if the cube leaves it exactly one.
    #[inline]
    pub fn fixed(&self, variable: usize) -> Option<usize> {
        let range = self.range(variable);
        (range.len() == 1).then_some(range.start)
    }

    /// Whether it restricts nothing.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.ranges.is_empty()
    }

    /// The restricted variables, in ascending order, with their ranges.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, Range<usize>)> {
        self.ranges.iter().cloned()
    }

    /// Whether the cube holds the assignment that has each variable at the given position.
    pub fn contains(&self, positions: &[usize]) -> bool {
        self.iter().all(|(variable, range)| positions.get(variable).is_some_and(|position| range.contains(position)))
    }

    pub(crate) fn has_pattern_variables(&self) -> bool {
        self.ranges.last().is_some_and(|(variable, _)| Self::PATTERN_VARIABLES.contains(variable))
    }

    #[inline]
    fn find_index(&self, variable: usize) -> Result<usize, usize> {
        self.ranges.binary_search_by_key(&variable, |entry| entry.0)
    }
}

impl Extend<(usize, Range<usize>)> for Cube {
    fn extend<I: IntoIterator<Item = (usize, Range<usize>)>>(&mut self, ranges: I) {
        // One sort, since inserting each at its sorted index would be quadratic on a long path.
        self.ranges.extend(ranges);
        self.ranges.sort_by_key(|entry| entry.0);
        self.ranges.dedup_by(|(variable, range), (kept_variable, kept)| {
            let is_same_variable = variable == kept_variable;
            if is_same_variable {
                *kept = kept.start.max(range.start)..kept.end.min(range.end);
            }
            is_same_variable
        });
    }
}

impl FromIterator<(usize, Range<usize>)> for Cube {
    fn from_iter<I: IntoIterator<Item = (usize, Range<usize>)>>(ranges: I) -> Self {
        let mut cube = Self::new();
        cube.extend(ranges);
        cube
    }
}

/// A cube whose solutions each count `weight` times.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WeightedCube {
    /// The part of the problem to search.
    pub cube: Cube,
    /// How many solutions of the whole problem each solution in the cube stands for.
    pub weight: u64,
}
