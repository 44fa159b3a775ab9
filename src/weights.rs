//! Failure weights, for branching on what has the fewest options for its failures (dom/wdeg).

/// For each variable or item, one over its weight. A weight starts at 1, and grows with each failure.
#[derive(Clone)]
pub(crate) struct FailureWeights {
    inverses: Vec<f32>,
}

impl FailureWeights {
    pub fn new(count: usize) -> Self {
        Self { inverses: vec![1.0; count] }
    }

    pub fn grow_to(&mut self, count: usize) {
        self.inverses.resize(count.max(self.inverses.len()), 1.0);
    }

    #[inline]
    pub fn inverse(&self, index: usize) -> f32 {
        self.inverses[index]
    }

    /// Adds `failure_count` to a weight, and returns its new inverse.
    #[inline]
    pub fn bump(&mut self, index: usize, failure_count: u32) -> f32 {
        self.inverses[index] /= 1.0 + failure_count as f32 * self.inverses[index];
        self.inverses[index]
    }
}
