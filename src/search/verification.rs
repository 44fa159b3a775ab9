//! When a space is compared with the check.

use std::sync::Arc;
use std::time::Duration;

use super::limits::control::Control;
use super::{Reason, Solver, Stopped};
use crate::problem::{Goal, Problem, Space, Verifier};

/// The time before each question. An unoptimised build needs longer for the same comparison.
const INITIAL_DURATION: Duration = Duration::from_micros(if cfg!(debug_assertions) { 4000 } else { 150 });

/// After a long search, the comparison gets this part of its time.
const FINAL_DURATION_DIVISOR: u32 = 128;

impl<P: Problem> Solver<P> {
    /// The problem's space. If it contradicts the check, `control` is halted.
    pub(crate) fn create_space(&self, control: &Arc<Control>) -> impl Space<Value = P::Value> + use<'_, P> {
        let space = self.problem().space();
        if !self.problem().is_space_tested() {
            _ = self.verify_space(&space, INITIAL_DURATION, control);
        }
        space
    }

    /// Compares `space` again, for longer, if the search that has just finished took long enough.
    pub(super) fn confirm_space(&self, space: &impl Space, control: &Arc<Control>) -> Result<(), Stopped> {
        let duration = control.elapsed() / FINAL_DURATION_DIVISOR;
        if duration > 2 * INITIAL_DURATION && !self.problem().is_space_tested() {
            self.verify_space(space, duration, control)
        } else {
            Ok(())
        }
    }

    /// Verifies a space that is not the problem's own.
    pub(super) fn verify_foreign_space(&self, space: &impl Space, control: &Arc<Control>) -> Result<(), Stopped> {
        self.verify_space(space, INITIAL_DURATION, control)
    }

    fn verify_space(&self, space: &impl Space, duration: Duration, control: &Arc<Control>) -> Result<(), Stopped> {
        if self.settings().skips_verification {
            return Ok(());
        }
        let verifier = Verifier::new(self.problem(), self.settings().create_request(Goal::List, control), duration);
        space.verify(&verifier).map_err(|mismatch| {
            control.halt(Reason::Mismatch(mismatch));
            control.create_stop_error(0)
        })
    }
}
