//! Compares the parts of a join with the problem's check.

use super::Parts;
use super::symmetry::SymmetryGroup;
use crate::problem::{Assignment, InOrder, Mismatch, Problem, Verifier};

/// The permutations that `parts` allow, together with their images under `symmetries`.
struct PartsProblem<'a> {
    parts: &'a Parts,
    symmetries: SymmetryGroup,
}

impl Problem for PartsProblem<'_> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.parts.size
    }

    fn domain(&self, _row: usize) -> impl IntoIterator<Item = usize> {
        0..self.parts.size
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
        let Self { parts, symmetries } = self;
        let is_compatible = |other| {
            let mut images = symmetries.iter().map(|s| [(row, column), other].map(|x| s.apply(parts.size, x)));
            images.all(|[first, second]| !parts.have_common_claim(first, second))
        };
        parts.allowed[row] >> column & 1 == 1 && placed.iter().all(|(r, &c)| c != column && is_compatible((r, c)))
    }
}

/// A missing claim gives a wrong solution without the symmetries. A false symmetry excludes a solution with them.
pub(super) fn verify_parts(parts: &Parts, verifier: &Verifier<impl Problem + ?Sized>) -> Result<(), Mismatch> {
    [SymmetryGroup::TRIVIAL, parts.symmetries]
        .into_iter()
        .try_for_each(|symmetries| verifier.compare_solutions(&InOrder::new(&PartsProblem { parts, symmetries })))
}
