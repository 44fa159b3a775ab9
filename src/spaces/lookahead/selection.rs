//! The two collections from which the next variable is chosen.

/// The least of some keys that change: a tournament tree.
pub(super) struct MinimumTree {
    /// The leaves are the second half, and each other node has the lesser of its children.
    nodes: Vec<u64>,
}

impl MinimumTree {
    pub fn new(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let leaf_count = keys.len();
        let mut nodes = vec![u64::MAX; leaf_count];
        nodes.extend(keys);
        (1..leaf_count).rev().for_each(|node| nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]));
        Self { nodes }
    }

    #[inline]
    pub fn get_minimum(&self) -> u64 {
        self.nodes.get(1).copied().unwrap_or(u64::MAX)
    }

    #[inline]
    pub fn set_key(&mut self, index: usize, mut key: u64) {
        let mut node = self.nodes.len() / 2 + index;
        while std::mem::replace(&mut self.nodes[node], key) != key && node > 1 {
            (key, node) = (key.min(self.nodes[node ^ 1]), node / 2);
        }
    }
}

/// Variables in a circular doubly linked list. One that is removed keeps its links, as in dancing links.
pub(super) struct VariableRing {
    /// The previous and the next of each variable, and last those of the head.
    links: Vec<(usize, usize)>,
    pub length: usize,
}

impl VariableRing {
    pub fn new(variable_count: usize, members: impl Iterator<Item = usize>) -> Self {
        let mut ring = Self { links: vec![(variable_count, variable_count); variable_count + 1], length: 0 };
        for variable in members {
            ring.links[variable].0 = ring.links[variable_count].0;
            ring.restore(variable);
        }
        ring
    }

    /// The member after `variable`, or the first after `None`. There must be one.
    #[inline]
    pub fn get_next(&self, variable: Option<usize>) -> usize {
        let head = self.links.len() - 1;
        let next = self.links[variable.unwrap_or(head)].1;
        if next == head { self.links[head].1 } else { next }
    }

    #[inline]
    pub fn remove(&mut self, variable: usize) {
        let (previous, next) = self.links[variable];
        (self.links[previous].1, self.links[next].0, self.length) = (next, previous, self.length - 1);
    }

    /// Undoes the latest removal.
    #[inline]
    pub fn restore(&mut self, variable: usize) {
        let (previous, next) = self.links[variable];
        (self.links[previous].1, self.links[next].0, self.length) = (variable, variable, self.length + 1);
    }
}
