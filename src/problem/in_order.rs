use std::ops::Range;

use super::{Assignment, Choice, Cube, Cursor, Interrupt, InterruptibleCheck, Node, Problem, Request, Space};

/// After this many rejected values in a row, the cursor reports a dead end, so that limits get checked.
pub(super) const MAX_CONSECUTIVE_REJECTIONS: usize = 64;

/// Chronological backtracking: variables in index order, values in domain order.
///
/// This is the reference for all other spaces. It works for any check, in memory linear in the number of variables.
#[derive(Debug)]
pub struct InOrder<'p, P: ?Sized> {
    problem: &'p P,
    has_empty_domain: bool,
}

impl<'p, P: Problem + ?Sized> InOrder<'p, P> {
    /// The space of `problem`.
    pub fn new(problem: &'p P) -> Self {
        let has_empty_domain = (0..problem.variables()).any(|v| problem.domain(v).into_iter().next().is_none());
        Self { problem, has_empty_domain }
    }

    pub(super) fn create_cursor(self, interrupt: Interrupt) -> InOrderCursor<'p, P, impl OpenDomain<P::Value>> {
        let Self { problem, has_empty_domain } = self;
        InOrderCursor {
            check: InterruptibleCheck { problem, interrupt },
            has_empty_domain,
            open_domain: move |variable| problem.domain(variable).into_iter(),
            readers: Vec::new(),
            ranges: vec![0..0; problem.variables()],
            assigned: Assignment::in_index_order(problem.variables()),
            is_dead_end: false,
        }
    }
}

impl<P: ?Sized> Clone for InOrder<'_, P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<P: Problem + ?Sized> Space for InOrder<'_, P> {
    type Value = P::Value;

    fn cursor(self, request: Request) -> impl Cursor<Value = P::Value> {
        self.create_cursor(request.interrupt)
    }
}

/// A variable's domain, read up to `position`.
struct DomainReader<I> {
    values: I,
    position: usize,
}

impl<I: Iterator> DomainReader<I> {
    /// `None` if the domain ends before `position`.
    #[cold]
    fn seek(&mut self, position: usize, reopen: impl FnOnce() -> I) -> Option<()> {
        if self.position > position {
            *self = Self { values: reopen(), position: 0 };
        }
        if self.position < position {
            let skipped = position - std::mem::replace(&mut self.position, usize::MAX);
            self.values.nth(skipped - 1)?;
        }
        Some(())
    }
}

/// `Problem::domain`, as a closure so that its iterator has a type to store.
pub(super) trait OpenDomain<V>: Fn(usize) -> Self::Values {
    type Values: Iterator<Item = V>;
}

impl<F: Fn(usize) -> I, I: Iterator> OpenDomain<I::Item> for F {
    type Values = I;
}

pub(super) struct InOrderCursor<'p, P: Problem + ?Sized, F: OpenDomain<P::Value>> {
    pub check: InterruptibleCheck<'p, P>,
    has_empty_domain: bool,
    open_domain: F,
    /// One for each variable that the search has reached.
    readers: Vec<DomainReader<F::Values>>,
    /// What the cube leaves to each variable.
    pub ranges: Vec<Range<usize>>,
    pub assigned: Assignment<P::Value>,
    /// The cursor is at a dead end that assigns nothing.
    pub is_dead_end: bool,
}

impl<P: Problem + ?Sized, F: OpenDomain<P::Value>> InOrderCursor<'_, P, F> {
    /// The position of `variable`, which must be assigned.
    #[inline(always)]
    pub fn get_position(&self, variable: usize) -> usize {
        self.readers[variable].position - 1
    }

    /// Like [`Cursor::take`], with `scan` in place of [`find_consistent_value`].
    #[inline(always)]
    pub fn take_with(
        &mut self,
        choice: &Choice,
        scan: impl FnOnce(
            &InterruptibleCheck<P>,
            &Assignment<P::Value>,
            usize,
            &mut F::Values,
            Range<usize>,
        ) -> Scan<P::Value>,
    ) -> Option<Range<usize>> {
        let (variable, Range { start, end }) = (choice.variable, choice.positions.clone());
        let reader = &mut self.readers[variable];
        if reader.position != start {
            reader.seek(start, || (self.open_domain)(variable))?;
        }
        let stop = end.min(start.saturating_add(MAX_CONSECUTIVE_REJECTIONS));
        let (position, found) = scan(&self.check, &self.assigned, variable, &mut reader.values, start..stop);
        reader.position = position;
        match found {
            Some(value) => self.assigned.push(variable, value),
            None if position < end => self.is_dead_end = true,
            None => return None,
        }
        Some(start..position)
    }
}

impl<P: Problem + ?Sized, F: OpenDomain<P::Value>> Cursor for InOrderCursor<'_, P, F> {
    type Value = P::Value;

    fn start(&mut self, cube: &Cube) {
        self.assigned.clear();
        self.is_dead_end = self.has_empty_domain;
        self.ranges.fill(0..usize::MAX);
        for (variable, range) in cube.iter() {
            self.is_dead_end |= range.is_empty() || (self.open_domain)(variable).nth(range.start).is_none();
            self.ranges[variable] = range;
        }
    }

    #[inline]
    fn pick(&mut self) -> Node {
        if self.is_dead_end {
            return Node::DeadEnd;
        }
        let variable = self.assigned.depth();
        let Some(range) = self.ranges.get(variable) else { return Node::Solution };
        let reader = DomainReader { values: (self.open_domain)(variable), position: 0 };
        let end = range.end.min(reader.values.size_hint().1.unwrap_or(usize::MAX));
        match self.readers.get_mut(variable) {
            Some(old) => *old = reader,
            None => self.readers.push(reader),
        }
        Node::Branch(Choice { variable, positions: range.start..end })
    }

    #[inline(always)]
    fn take(&mut self, choice: &Choice) -> Option<Range<usize>> {
        self.take_with(choice, find_consistent_value)
    }

    #[inline]
    fn undo(&mut self) {
        if !std::mem::take(&mut self.is_dead_end) {
            self.assigned.pop();
        }
    }

    fn read(&self, values: &mut Vec<P::Value>) {
        values.extend(self.assigned.iter().map(|(_, value)| value.clone()));
    }

    fn decided(&self, decided: &mut Vec<(usize, usize)>) {
        decided.extend((0..self.assigned.depth()).map(|variable| (variable, self.get_position(variable))));
    }
}

/// The position after the last value read, or `usize::MAX` at the end of the domain, and that value if it is consistent.
type Scan<V> = (usize, Option<V>);

/// Finds the first consistent value at `positions`; `values` must be at their start.
///
/// As the one caller of the check, it has the check inlined. As a function of its own, it tells the compiler that
/// `assigned` does not change, which takes the test for a log of reads out of the check's loops.
#[inline(never)]
pub(super) fn find_consistent_value<P: Problem + ?Sized>(
    check: &InterruptibleCheck<P>,
    assigned: &Assignment<P::Value>,
    variable: usize,
    values: &mut impl Iterator<Item = P::Value>,
    positions: Range<usize>,
) -> Scan<P::Value> {
    let end = positions.end;
    for position in positions {
        let Some(value) = values.next() else { return (usize::MAX, None) };
        if check.accepts(assigned, variable, &value) {
            return (position + 1, Some(value));
        }
    }
    (end, None)
}
