//! Serialises a replay for the page. `timeline.js` declares the format, as `PageData`.
//!
//! The JSON holds only numbers. Users' text goes into `labels`, which the page holds as escaped elements and the JSON
//! references by index, so none of it is ever part of a script.

use std::collections::HashMap;
use std::hash::Hash;

use super::pieces::AttackTable;
use super::{Board, Explanation, Region, Replay};
use crate::render::svg::{CELL_SIZE, MARGIN};
use crate::search::trace::{Branch, Step};

/// The table has a row for at most this many variables.
const MAX_TABLE_ROWS: usize = 2000;

/// The index of an absent label, variable or square.
const NONE: isize = -1;

pub(super) struct PageData {
    pub labels: Vec<String>,
    pub json: String,
}

/// Gives each distinct item an index, in order of first occurrence.
#[derive(Default)]
struct Interner<T> {
    indices: HashMap<T, isize>,
    items: Vec<T>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn intern(&mut self, item: T) -> isize {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as isize - 1
        })
    }
}

struct Encoder<'r, 'a, V> {
    replay: &'r Replay<'a, V>,
    labels: Interner<String>,
    /// A variable, the label of its value, and the square that shows it.
    assignments: Interner<[isize; 3]>,
    /// Each as JSON.
    explanations: Interner<String>,
}

impl PageData {
    pub fn new<V>(replay: &Replay<V>) -> Self {
        let (trace, (labels, assignments, explanations)) = (replay.trace, Default::default());
        let mut encoder = Encoder { replay, labels, assignments, explanations };
        let attack_table = replay.board.as_ref().and_then(|board| AttackTable::new(board, trace));
        let mut explanation_indices = trace
            .map_dead_ends(|dead_end| {
                let explanation = (attack_table.as_ref().and_then(|table| table.explain_dead_end(dead_end)))
                    .or_else(|| (replay.explain)(dead_end))
                    .unwrap_or_else(|| replay.explain_cause(dead_end));
                encoder.intern_explanation(explanation)
            })
            .into_iter();
        let steps =
            Vec::from_iter(trace.steps().iter().map(|step| encoder.encode_step(step, &mut explanation_indices)));
        let givens = encoder.intern_assignments(&trace.givens);

        let variable_count = trace.variables();
        let row_count = if replay.board.is_some() { 0 } else { variable_count.min(MAX_TABLE_ROWS) };
        let row_names = Vec::from_iter((0..row_count).map(|variable| encoder.intern_name(variable)));
        let board = replay.board.as_ref().map_or("null".into(), |board| encoder.encode_board(board, attack_table));
        let assignments = Vec::from_iter(
            std::mem::take(&mut encoder.assignments.items)
                .into_iter()
                .map(|[variable, value, square]| [variable, encoder.intern_name(variable as usize), value, square]),
        );
        let explanations = encoder.explanations.items.join(",");
        let json = format!(
            r#"{{"variableCount":{variable_count}, "rowNames":{row_names:?}, "board":{board}, "givens":{givens:?},
                "assignments":{assignments:?}, "explanations":[{explanations}], "steps":{steps:?}}}"#
        );
        Self { labels: encoder.labels.items, json: json.replace(' ', "") }
    }
}

fn encode_index(index: Option<usize>) -> isize {
    index.map_or(NONE, usize::cast_signed)
}

impl<V> Encoder<'_, '_, V> {
    fn intern_name(&mut self, variable: usize) -> isize {
        self.labels.intern((self.replay.name)(variable))
    }

    fn intern_assignment(&mut self, variable: usize, value: &V) -> isize {
        let square = self.replay.board.as_ref().and_then(|board| board.locate_value(variable, value));
        let label = self.labels.intern((self.replay.label)(variable, value));
        self.assignments.intern([variable as isize, label, encode_index(square)])
    }

    fn intern_assignments(&mut self, assignments: &[(usize, V)]) -> Vec<isize> {
        assignments.iter().map(|(variable, value)| self.intern_assignment(*variable, value)).collect()
    }

    fn intern_explanation(&mut self, Explanation { text, variable, regions, implied }: Explanation<V>) -> isize {
        let (text, variable) = (self.labels.intern(text), encode_index(variable));
        let encode_region = |Region { corner, height, width }| [corner.0, corner.1, height, width];
        let (regions, implied) =
            (Vec::from_iter(regions.into_iter().map(encode_region)), self.intern_assignments(&implied));
        self.explanations.intern(format!("[{text},{variable},{regions:?},{implied:?}]"))
    }

    /// The first number is the kind, as `timeline.js` names them. A dead end consumes one of `explanation_indices`.
    fn encode_step(&mut self, step: &Step<V>, explanation_indices: &mut impl Iterator<Item = isize>) -> Vec<isize> {
        match step {
            Step::Take(Branch::Value(variable, value)) => vec![0, self.intern_assignment(*variable, value)],
            Step::Take(Branch::Range(variable, first, last)) => {
                let range = self.replay.format_range(*variable, first, last.as_ref());
                vec![1, self.intern_name(*variable), self.labels.intern(range)]
            }
            Step::Take(Branch::Other) => vec![1, NONE, NONE],
            Step::Force(assignments) => [2].into_iter().chain(self.intern_assignments(assignments)).collect(),
            Step::Solution => vec![3],
            Step::DeadEnd => vec![4, explanation_indices.next().expect("each dead end has an explanation")],
            Step::Retreat => vec![5],
        }
    }

    fn encode_board(&mut self, Board { grid, pieces, .. }: &Board<V>, attack_table: Option<AttackTable<V>>) -> String {
        let (row_count, column_count) = (grid.rows, grid.columns);
        let filled = Vec::from_iter((0..grid.cells.len()).filter(|&square| grid.cells[square].label.is_some()));
        let glyph = pieces.as_ref().map_or(NONE, |pieces| self.labels.intern(pieces.glyph.into()));
        let (given_pieces, attacks) = attack_table.map(|table| (table.given_pieces, table.attacks)).unwrap_or_default();
        format!(
            r#"{{"rowCount":{row_count}, "columnCount":{column_count}, "cellSize":{CELL_SIZE}, "margin":{MARGIN},
                "filled":{filled:?}, "glyph":{glyph}, "givenPieces":{given_pieces:?}, "attacks":{attacks:?}}}"#
        )
    }
}
