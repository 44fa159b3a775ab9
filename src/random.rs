//! Seeded randomness that is the same on every platform and in every release.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

#[derive(Clone, Debug)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    /// One of the unrelated streams of `seed`.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(mixed.wrapping_add(stream)))
    }

    /// A number below `bound`, which must not be 0. The bias is under `bound` / 2⁶⁴.
    #[inline]
    pub fn next_below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number below `bound`, which must not be 0, with no bias at all.
    pub fn next_below_unbiased(&mut self, bound: u128) -> u128 {
        loop {
            let bits = u128::from(self.0.next_u64()) << 64 | u128::from(self.0.next_u64());
            let drawn = bits >> bound.leading_zeros();
            if drawn < bound {
                return drawn;
            }
        }
    }

    /// A number from 0 to below 1.
    pub fn next_f64(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|index| items.swap(index, self.next_below(index + 1)));
    }

    /// The numbers below `len`, in random order.
    pub fn permutation(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        self.shuffle(&mut order);
        order
    }
}
