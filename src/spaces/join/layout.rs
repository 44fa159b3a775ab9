//! The shape of the tables that both back ends read.
//!
//! The two parts of a colour are joined on their claims. The placements of the part in the first rows are *supports*,
//! and are bit-sliced: a *block* has a bit for each of its supports, and for each square of the other part a *row* of
//! those bits, set where the support has no conflict with that square. The placements of the part in the second rows
//! are *probes*, and are streamed. A probe is a few *fragments* of one or two squares, so the intersection of a few
//! rows gives all its partners in a block.
//!
//! The colour with fewer placements, the *small* one, is joined first. A lane of 32 bits holds supports of one key,
//! and population counts fill a matrix with the number of pairs for each two keys. Each pair of the *large* colour then
//! adds its entry of the matrix to the count, in one of two ways:
//!
//! - A *dense* join counts the pairs of each lane, as for the small colour, and multiplies.
//! - A *sparse* join enumerates the pairs. That pays where they are few, because a block may then hold any supports.
//!   It holds ones with claims in common, and most probes skip it.

use super::plan::{Plan, Region};

/// With fewer placements than this for each key of the small colour, an entry of the matrix fits 32 bits, also after
/// it is multiplied by a weight of up to 8 and a multiplicity of up to 2.
const MAX_SMALL_KEY_SIZE: u32 = 1 << 14;

/// What a back end needs of its tables.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The words of a row. It is even.
    pub lane_count: usize,
    /// At least 256, which is one fragment for each square of the largest part.
    pub max_fragment_count: usize,
    /// Whether the back end has the dense join for the large colour. Every back end has the sparse one.
    pub has_dense_join: bool,
}

impl Layout {
    pub fn is_sparse(self, plan: &Plan, region: &Region) -> bool {
        !self.has_dense_join || plan.get_size_class(region).prefers_sparse_join
    }
}

/// Whether the small colour may have the keys that start at `key_offsets`.
pub(super) fn fits_matrix(key_offsets: &[u32]) -> bool {
    key_offsets.array_windows().all(|[start, end]| end - start < MAX_SMALL_KEY_SIZE)
}
