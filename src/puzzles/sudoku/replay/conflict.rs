//! Finds the cell or the unit that fails at a dead end.
//!
//! The 9x9 search reports only that propagation failed. This repeats it with rules of the same strength: naked singles,
//! hidden singles and locked candidates. A set of digits is a word with bit `digit` set for each.

use crate::bits::ones;
use crate::puzzles::Sudoku;
use crate::trace::{Branch, Cause, DeadEnd};
use crate::{Assignment, Problem};

/// Units are numbered as in `Shape::units`.
pub(super) enum Conflict {
    RepeatedDigit {
        unit: usize,
        digit: u8,
    },
    NoDigit {
        cell: usize,
    },
    NoCell {
        unit: usize,
        digit: u8,
    },
    /// The search propagated each candidate of `cell`, and each failed.
    AllDigitsFail {
        cell: usize,
    },
    /// The search propagated `digit` in each of its possible cells in `unit`, and each failed.
    AllCellsFail {
        unit: usize,
        digit: u8,
    },
}

/// The digits that propagation assigned before a conflict, or `None` if the conflict needed no propagation.
type Implied = Option<Vec<(usize, u8)>>;

pub(super) struct ConflictFinder {
    size: usize,
    units_of_cell: Vec<[usize; 3]>,
    cells_of_unit: Vec<Vec<usize>>,
    /// The state before the search, with the givens assigned.
    root: State,
}

#[derive(Clone)]
struct State {
    /// For each cell, its possible digits.
    candidates: Vec<u32>,
    is_assigned: Vec<bool>,
    /// For each unit, the digits that are assigned in it.
    assigned_digits: Vec<u32>,
    /// The first unit in which a digit was assigned twice, and that digit.
    repetition: Option<(usize, u8)>,
}

impl ConflictFinder {
    /// The candidates come from the domains and the check of `puzzle`, so they include every restriction on a cell.
    pub fn new(puzzle: &Sudoku, assumptions: &[(usize, u8)]) -> Self {
        let (size, cell_count) = (puzzle.shape.size(), puzzle.variables());
        let units_of_cell = Vec::from_iter((0..cell_count).map(|cell| puzzle.shape.list_units(cell)));
        let mut cells_of_unit = vec![Vec::new(); 3 * size];
        for (cell, units) in units_of_cell.iter().enumerate() {
            units.iter().for_each(|&unit| cells_of_unit[unit].push(cell));
        }
        let empty_assignment = Assignment::new(cell_count);
        let list_candidates = |cell| {
            let digits = puzzle.domain(cell).into_iter();
            digits.filter(|digit| puzzle.consistent(&empty_assignment, cell, digit)).map(|digit| 1_u32 << digit).sum()
        };
        let mut root = State {
            candidates: (0..cell_count).map(list_candidates).collect(),
            is_assigned: vec![false; cell_count],
            assigned_digits: vec![0; 3 * size],
            repetition: None,
        };
        let givens = puzzle.cells().iter().copied().enumerate().filter(|&(_, digit)| digit != 0);
        for (cell, digit) in givens.chain(assumptions.iter().copied()) {
            root.assign_digit(cell, units_of_cell[cell], digit);
        }
        Self { size, units_of_cell, cells_of_unit, root }
    }

    pub fn find_conflict(&self, dead_end: &DeadEnd<u8>) -> Option<(Conflict, Implied)> {
        let mut state = self.root.clone();
        for &(cell, &digit) in dead_end.assigned {
            state.assign_digit(cell, self.units_of_cell[cell], digit);
        }
        for branch in dead_end.path {
            if let &&Branch::Range(cell, first, last) = branch {
                state.candidates[cell] &=
                    (first..=last.unwrap_or(self.size as u8)).map(|digit| 1 << digit).sum::<u32>();
            }
        }
        self.eliminate_assigned_digits(&mut state);
        let direct = self.detect_conflict(&state).or_else(|| self.convert_cause(&state, dead_end.cause));
        if let Some(conflict) = direct {
            return Some((conflict, None));
        }
        let mut implied = Vec::new();
        while self.assign_singles(&mut state, &mut implied) || self.eliminate_locked_candidates(&mut state) {
            if let Some(conflict) = self.detect_conflict(&state) {
                return Some((conflict, Some(implied)));
            }
        }
        None
    }

    /// The conflict of a node at which the exact-cover search skipped every branch.
    fn convert_cause(&self, state: &State, cause: &Cause<u8>) -> Option<Conflict> {
        match cause {
            &Cause::AllValuesFail(cell) => Some(Conflict::AllDigitsFail { cell }),
            Cause::AllAlternativesFail(alternatives) => {
                let &(first_cell, digit) = alternatives.first()?;
                let is_covered = |&unit: &usize| {
                    let mut cells = self.cells_of_unit[unit].iter();
                    cells.all(|&cell| state.candidates[cell] >> digit & 1 == 0 || alternatives.contains(&(cell, digit)))
                };
                let unit = self.units_of_cell[first_cell].into_iter().find(is_covered)?;
                Some(Conflict::AllCellsFail { unit, digit })
            }
            _ => None,
        }
    }

    fn detect_conflict(&self, state: &State) -> Option<Conflict> {
        if let Some((unit, digit)) = state.repetition {
            return Some(Conflict::RepeatedDigit { unit, digit });
        } else if let Some(cell) = state.candidates.iter().position(|&digits| digits == 0) {
            return Some(Conflict::NoDigit { cell });
        }
        let all_digits = (2 << self.size) - 2;
        self.cells_of_unit.iter().enumerate().find_map(|(unit, cells)| {
            let missing = cells.iter().fold(all_digits, |missing, &cell| missing & !state.candidates[cell]);
            ones(missing).next().map(|digit| Conflict::NoCell { unit, digit: digit as u8 })
        })
    }

    fn eliminate_assigned_digits(&self, state: &mut State) {
        for (cell, units) in self.units_of_cell.iter().enumerate().filter(|&(cell, _)| !state.is_assigned[cell]) {
            units.iter().for_each(|&unit| state.candidates[cell] &= !state.assigned_digits[unit]);
        }
    }

    /// Assigns one round of naked and hidden singles, appends them to `implied`, and returns whether there was any.
    fn assign_singles(&self, state: &mut State, implied: &mut Vec<(usize, u8)>) -> bool {
        let find_unique_digits = |cells: &Vec<usize>| {
            let digit_sets = cells.iter().map(|&cell| state.candidates[cell]);
            let (once, twice) = digit_sets.fold((0, 0), |(once, twice), set| (once | set, twice | once & set));
            once & !twice
        };
        let unique_digits: Vec<u32> = self.cells_of_unit.iter().map(find_unique_digits).collect();
        let previous_count = implied.len();
        for (cell, &units) in self.units_of_cell.iter().enumerate() {
            let [hidden, taken] = [&unique_digits, &state.assigned_digits]
                .map(|sets| units.iter().fold(0, |all, &unit| all | sets[unit]));
            let candidates = state.candidates[cell];
            let singles = if candidates.is_power_of_two() { candidates } else { candidates & hidden };
            // A digit that this round assigned to a peer is skipped: `detect_conflict` then reports the conflict.
            if let Some(digit) = ones(singles & !taken).next().filter(|_| !state.is_assigned[cell]) {
                state.assign_digit(cell, units, digit as u8);
                implied.push((cell, digit as u8));
            }
        }
        self.eliminate_assigned_digits(state);
        implied.len() > previous_count
    }

    /// If a digit's cells in one unit all lie in a second unit, removes it from the rest of the second. Returns
    /// whether any candidate was removed.
    fn eliminate_locked_candidates(&self, state: &mut State) -> bool {
        let mut has_changed = false;
        for (unit, cells) in self.cells_of_unit.iter().enumerate() {
            for digit in 1..=self.size {
                let possible_cells = cells.iter().filter(|&&cell| state.candidates[cell] >> digit & 1 != 0);
                let shared_units = possible_cells
                    .map(|&cell| self.units_of_cell[cell].map(Some))
                    .reduce(|a, b| std::array::from_fn(|kind| a[kind].filter(|_| a[kind] == b[kind])));
                for shared_unit in shared_units.into_iter().flatten().flatten() {
                    for &cell in &self.cells_of_unit[shared_unit] {
                        if state.candidates[cell] >> digit & 1 != 0 && !self.units_of_cell[cell].contains(&unit) {
                            state.candidates[cell] &= !(1 << digit);
                            has_changed = true;
                        }
                    }
                }
            }
        }
        has_changed
    }
}

impl State {
    /// Assigns `digit` to `cell`, which lies in `units`. The peers keep it until `eliminate_assigned_digits`.
    fn assign_digit(&mut self, cell: usize, units: [usize; 3], digit: u8) {
        self.candidates[cell] &= 1 << digit;
        if !std::mem::replace(&mut self.is_assigned[cell], true) {
            for unit in units {
                if self.assigned_digits[unit] >> digit & 1 != 0 {
                    self.repetition.get_or_insert((unit, digit));
                }
                self.assigned_digits[unit] |= 1 << digit;
            }
        }
    }
}
