//! The questions that a `Solver` answers, one in each file. `bounded` and `solutions` serve `optimize` and `list`.

mod list;

mod any;
pub(crate) mod bounded;
pub(crate) mod count;
pub(crate) mod estimate;
mod explain;
pub(crate) mod objective;
pub(crate) mod optimize;
mod sample;
mod solutions;
