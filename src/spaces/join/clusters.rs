//! Orders placements so that those of one block have many claims in common.
//!
//! A probe that has one of a block's common claims conflicts with the whole block, and skips it.

use super::blocks::slice_claims;
use super::placements::Placement;
use crate::bits::ones;

/// A list is cut into about this many clusters at a time, which bounds the work for each placement.
const FANOUT: usize = 32;

/// The frequency of a claim is estimated from about this many words of a [`Subset`].
const SAMPLE_WORD_COUNT: usize = 16;

/// For each 64 placements of a list and each claim, the placements that lack the claim.
type Slices = [[u64; 64]];

/// Some placements of a list, as the words of a bit set that are not zero, each with its index.
#[derive(Clone, Default)]
struct Subset(Vec<(usize, u64)>);

impl Subset {
    fn count_members(&self) -> usize {
        self.0.iter().map(|(_, bits)| bits.count_ones() as usize).sum()
    }

    /// The members that are also in `get_bits` of their word's index.
    fn intersect(&self, get_bits: impl Fn(usize) -> u64) -> Self {
        let mut words = Vec::from_iter(self.0.iter().map(|&(word, bits)| (word, bits & get_bits(word))));
        words.retain(|&(_, bits)| bits != 0);
        Self(words)
    }

    fn list_members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&(word, bits)| ones(bits).map(move |bit| 64 * word + bit))
    }

    fn find_most_frequent_claim(&self, slices: &Slices, claims: u64) -> Option<usize> {
        let mut lacking_counts = [0; 64];
        for &(word, bits) in self.0.iter().step_by(self.0.len().div_ceil(SAMPLE_WORD_COUNT)) {
            let counts = lacking_counts[..claims.bit_width() as usize].iter_mut();
            counts.zip(&slices[word]).for_each(|(count, lacking)| *count += u64::from((bits & lacking).count_ones()));
        }
        ones(claims).min_by_key(|&claim| lacking_counts[claim])
    }
}

/// Reorders `placements`, whose blocks are their chunks of `block_size`. Only `claims` are worth having in common.
pub(super) fn cluster(placements: &[Placement], block_size: usize, claims: u64) -> Vec<Placement> {
    let mut ordered = Vec::with_capacity(placements.len());
    append_clusters(&mut ordered, placements, block_size, claims);
    ordered
}

fn append_clusters(ordered: &mut Vec<Placement>, placements: &[Placement], block_size: usize, claims: u64) {
    if placements.len() <= block_size {
        return ordered.extend(placements);
    }
    let cluster_size = (placements.len() / FANOUT).max(1).next_multiple_of(block_size);
    let (slices, mut unassigned): (Vec<_>, Vec<_>) = placements.chunks(64).map(|chunk| slice_claims(&[chunk])).unzip();
    let mut members = Vec::with_capacity(cluster_size);
    for _ in 0..placements.len().div_ceil(cluster_size) {
        // The candidates shrink to those that have one more claim, for as long as they fill a cluster.
        let mut candidates = Subset(unassigned.iter().copied().enumerate().filter(|&(_, bits)| bits != 0).collect());
        let (mut remaining_claims, mut claimants) = (claims, Subset::default());
        while let Some(claim) = candidates.find_most_frequent_claim(&slices, remaining_claims) {
            claimants = candidates.intersect(|word| !slices[word][claim]);
            if claimants.count_members() < cluster_size {
                candidates = candidates.intersect(|word| slices[word][claim]);
                break;
            }
            (candidates, remaining_claims) = (std::mem::take(&mut claimants), remaining_claims & !(1 << claim));
        }
        // Those that have the last claim are taken last, since a later cluster may make use of it.
        members.clear();
        candidates.list_members().chain(claimants.list_members()).take(cluster_size).for_each(|index| {
            unassigned[index / 64] &= !(1 << (index % 64));
            members.push(placements[index]);
        });
        append_clusters(ordered, &members, block_size, remaining_claims);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn clustering_keeps_every_placement_and_finds_common_claims() {
        let mut random = Random::new(1, 0);
        for (count, claims) in [(0, u64::MAX), (65, 0), (1000, 0b11), (5000, u64::MAX)] {
            let create_placement = |columns| {
                let claims = (0..8).fold(0, |claims, _| claims | 1 << random.next_below(24));
                Placement { claims, columns, key: 0 }
            };
            let placements = Vec::from_iter((0..count).map(create_placement));
            let mut ordered = cluster(&placements, 32, claims);
            let count_common = |block: &[Placement]| block.iter().fold(claims, |all, p| all & p.claims).count_ones();
            let common_count: u32 = ordered.chunks(32).map(count_common).sum();
            assert!(count < 5000 || u64::from(common_count) > 2 * count / 32, "{common_count} claims in common");
            ordered.sort_by_key(|placement| placement.columns);
            assert!(ordered.iter().map(|p| (p.columns, p.claims)).eq(placements.iter().map(|p| (p.columns, p.claims))));
        }
    }
}
