//! What stops a search, and the error that it then gives.

pub(crate) mod control;
pub(crate) mod meter;
pub(crate) mod stopped;
mod watchdog;
