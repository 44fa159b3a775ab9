//! A small depth-first search for one solution, for code below the engine's own loop.

use super::{Choice, Cube, Cursor, Node, Verdict};
use crate::random::Random;

/// A random first branch is among this many positions.
const MAX_ROTATION: usize = 1 << 10;

pub(crate) struct CursorSearch<C> {
    pub cursor: C,
    /// With it, each node begins at a random branch, and wraps round.
    random: Option<Random>,
    /// For each node on the path, the branches that are left: those to take first, and then the others.
    frames: Vec<[Choice; 2]>,
    /// The variable of the last branch that was tried.
    pub last_variable: usize,
    /// The nodes and the dead ends so far.
    pub node_counts: (u64, u64),
}

impl<C: Cursor> CursorSearch<C> {
    pub fn new(cursor: C, random: Option<Random>) -> Self {
        Self { cursor, random, frames: Vec::new(), last_variable: 0, node_counts: (0, 0) }
    }

    pub fn start(&mut self, cube: &Cube) {
        self.frames.clear();
        self.cursor.start(cube);
    }

    /// Searches while `should_continue`, which it asks before each node. After `Interrupted` it can go on.
    pub fn find_solution(&mut self, mut should_continue: impl FnMut(&C) -> bool) -> Verdict {
        while should_continue(&self.cursor) {
            match self.cursor.pick() {
                Node::Solution => return Verdict::Solution,
                Node::DeadEnd if self.frames.is_empty() => return Verdict::NoSolution,
                Node::DeadEnd => {
                    self.node_counts.1 += 1;
                    self.cursor.undo();
                }
                Node::Branch(Choice { variable, positions }) => {
                    let draw = |random: &mut Random| random.next_below(positions.len().clamp(1, MAX_ROTATION));
                    let pivot = positions.start + self.random.as_mut().map_or(0, draw);
                    let parts = [pivot..positions.end, positions.start..pivot];
                    self.frames.push(parts.map(|positions| Choice { variable, positions }));
                    self.last_variable = variable;
                }
            }
            while !self.take_next_branch() {
                self.frames.pop();
                if self.frames.is_empty() {
                    return Verdict::NoSolution;
                }
                self.cursor.undo();
            }
            self.node_counts.0 += 1;
        }
        Verdict::Interrupted
    }

    fn take_next_branch(&mut self) -> bool {
        self.frames.last_mut().into_iter().flatten().filter(|choice| !choice.positions.is_empty()).any(|choice| {
            let taken = self.cursor.take(choice);
            choice.remove(taken.as_ref().unwrap_or(&choice.positions.clone()));
            taken.is_some()
        })
    }

    /// At a solution, each variable's position.
    pub fn read_positions(&self) -> Vec<usize> {
        let mut decided = Vec::new();
        self.cursor.decided(&mut decided);
        decided.sort_unstable();
        decided.into_iter().map(|(_, position)| position).collect()
    }
}
