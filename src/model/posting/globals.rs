//! Constraints on many variables at once.

use crate::model::constraint::Constraint;
use crate::model::{Domain, Expr, Model, Strength};

/// Something that takes time and some of a resource, for [`Model::cumulative`].
#[derive(Clone, Debug)]
pub struct Task([Expr; 3]);

impl Task {
    /// It runs from `start` to just before `start + duration`. Neither the duration nor the demand is negative.
    pub fn new(start: impl Into<Expr>, duration: impl Into<Expr>, demand: impl Into<Expr>) -> Self {
        Self([start.into(), duration.into(), demand.into()])
    }
}

/// A rectangle whose sides are parallel to the axes, for [`Model::diffn`].
#[derive(Clone, Debug)]
pub struct Rectangle([Expr; 4]);

impl Rectangle {
    /// It reaches from (`x`, `y`) to (`x + width`, `y + height`).
    pub fn new(x: impl Into<Expr>, y: impl Into<Expr>, width: impl Into<Expr>, height: impl Into<Expr>) -> Self {
        Self([x.into(), y.into(), width.into(), height.into()])
    }
}

impl Model {
    /// No two of `values` are equal. It has [`Strength::Value`], which is fastest on most puzzles.
    pub fn all_different(&mut self, values: impl IntoIterator<Item: Into<Expr>>) {
        self.all_different_with(values, Strength::Value);
    }

    /// No two of `values` are equal.
    pub fn all_different_with(&mut self, values: impl IntoIterator<Item: Into<Expr>>, strength: Strength) {
        self.add_all_different(values, Some(strength));
    }

    /// Without a `strength`, it gets the one that pays on most large models.
    pub(crate) fn add_all_different(
        &mut self,
        values: impl IntoIterator<Item: Into<Expr>>,
        strength: Option<Strength>,
    ) {
        let values = self.convert_to_operands(values);
        self.add_constraint(Constraint::AllDifferent { values, strength });
    }

    /// Exactly `count` of `values` equal `value`.
    pub fn count(
        &mut self,
        values: impl IntoIterator<Item: Into<Expr>>,
        value: impl Into<Expr>,
        count: impl Into<Expr>,
    ) {
        let (values, value, count) =
            (self.convert_to_operands(values), self.convert_to_operand(value), self.convert_to_operand(count));
        self.add_constraint(Constraint::Count { values, value, count });
    }

    /// For each of `counts`, which is a value and a number, exactly that many of `values` equal it.
    pub fn cardinality<C: Into<Expr>>(
        &mut self,
        values: impl IntoIterator<Item: Into<Expr>>,
        counts: impl IntoIterator<Item = (i64, C)>,
    ) {
        let (counted, counts): (Vec<i64>, Vec<C>) = counts.into_iter().unzip();
        let (values, counts) = (self.convert_to_operands(values), self.convert_to_operands(counts));
        self.add_constraint(Constraint::Cardinality { values, counted: counted.into(), counts });
    }

    /// Each of `items` is a bin, counted from 0, and a size. Each of `loads` is the sum of the sizes in its bin.
    ///
    /// # Panics
    /// If a size is negative, or the sizes add up to more than [`Domain::LIMIT`].
    pub fn bin_packing<B: Into<Expr>>(
        &mut self,
        items: impl IntoIterator<Item = (B, i64)>,
        loads: impl IntoIterator<Item: Into<Expr>>,
    ) {
        let (bins, sizes): (Vec<B>, Vec<i64>) = items.into_iter().unzip();
        let total = sizes.iter().try_fold(0_i64, |total, &size| total.checked_add(size).filter(|_| size >= 0));
        assert!(
            total.is_some_and(|total| total <= Domain::LIMIT),
            "the sizes must be non-negative, and add up to at most 2⁶² - 1"
        );
        let (bins, loads) = (self.convert_to_operands(bins), self.convert_to_operands(loads));
        self.add_constraint(Constraint::BinPacking { bins, sizes: sizes.into(), loads });
    }

    /// The values of `variables` are one of `rows`.
    ///
    /// # Panics
    /// If a row has another length.
    pub fn table(
        &mut self,
        variables: impl IntoIterator<Item: Into<Expr>>,
        rows: impl IntoIterator<Item: AsRef<[i64]>>,
    ) {
        let (variables, mut cells, mut row_count) = (self.convert_to_operands(variables), Vec::new(), 0);
        for row in rows {
            let row = row.as_ref();
            assert!(row.len() == variables.len(), "a row has {} values, for {} variables", row.len(), variables.len());
            cells.extend(row);
            row_count += 1;
        }
        if row_count == 0 {
            self.clause([]);
        } else if !variables.is_empty() {
            self.add_constraint(Constraint::Table { variables, cells: cells.into() });
        }
    }

    /// An automaton accepts the values of `word`.
    ///
    /// Each of `transitions` is a state, a value and the next state. Some path from `start` must end in one of
    /// `accepting`.
    pub fn regular(
        &mut self,
        word: impl IntoIterator<Item: Into<Expr>>,
        transitions: impl IntoIterator<Item = [i64; 3]>,
        start: i64,
        accepting: impl Into<Domain>,
    ) {
        let (word, transitions) = (self.convert_to_operands(word), transitions.into_iter().collect());
        self.add_constraint(Constraint::Regular { word, transitions, start, accepting: accepting.into() });
    }

    /// `first` comes before `second` in dictionary order.
    pub fn lex_lt(&mut self, first: impl IntoIterator<Item: Into<Expr>>, second: impl IntoIterator<Item: Into<Expr>>) {
        let (first, second) = (self.convert_to_operands(first), self.convert_to_operands(second));
        self.add_constraint(Constraint::Lex { is_strict: true, first, second });
    }

    /// `first` comes before `second` in dictionary order, or equals it.
    pub fn lex_le(&mut self, first: impl IntoIterator<Item: Into<Expr>>, second: impl IntoIterator<Item: Into<Expr>>) {
        let (first, second) = (self.convert_to_operands(first), self.convert_to_operands(second));
        self.add_constraint(Constraint::Lex { is_strict: false, first, second });
    }

    /// The two are permutations from 0 that undo each other: `forward[i]` is `j` exactly if `back[j]` is `i`.
    pub fn inverse(&mut self, forward: impl IntoIterator<Item: Into<Expr>>, back: impl IntoIterator<Item: Into<Expr>>) {
        let (forward, back) = (self.convert_to_operands(forward), self.convert_to_operands(back));
        self.add_constraint(Constraint::Inverse { forward, back });
    }

    /// Going from each node `i` to `next[i]`, counted from 0, is one loop through all nodes. None is its own next.
    pub fn circuit(&mut self, next: impl IntoIterator<Item: Into<Expr>>) {
        let next = self.convert_to_operands(next);
        self.add_constraint(Constraint::Circuit { next });
    }

    /// At no time do the running `tasks` demand more than `capacity`.
    pub fn cumulative(&mut self, tasks: impl IntoIterator<Item = Task>, capacity: impl Into<Expr>) {
        let tasks = tasks.into_iter().map(|Task(parts)| parts.map(|part| self.convert_to_operand(part))).collect();
        let capacity = self.convert_to_operand(capacity);
        self.add_constraint(Constraint::Cumulative { tasks, capacity });
    }

    /// No two of `tasks`, each a start and a duration, overlap. One of duration 0 overlaps nothing.
    pub fn disjunctive<S: Into<Expr>, D: Into<Expr>>(&mut self, tasks: impl IntoIterator<Item = (S, D)>) {
        let tasks = tasks
            .into_iter()
            .map(|(start, duration)| [self.convert_to_operand(start), self.convert_to_operand(duration)])
            .collect();
        self.add_constraint(Constraint::Disjunctive { tasks });
    }

    /// Of each two `rectangles`, one ends where or before the other begins, along one axis. So even one with no area
    /// may not lie inside another.
    pub fn diffn(&mut self, rectangles: impl IntoIterator<Item = Rectangle>) {
        let rectangles =
            rectangles.into_iter().map(|Rectangle(parts)| parts.map(|part| self.convert_to_operand(part))).collect();
        self.add_constraint(Constraint::Diffn { rectangles });
    }
}
