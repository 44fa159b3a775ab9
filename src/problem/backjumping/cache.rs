//! The counts of subtrees: a hash table that may forget.

const MIN_CAPACITY: usize = 1 << 6;

/// It grows past this only if it has hits. The limit is 96 MB.
const TRIAL_CAPACITY: usize = 1 << 11;
const MAX_CAPACITY: usize = 1 << 21;

/// A key is in one of this many consecutive slots, before the first that is empty.
const PROBE_LENGTH: usize = 4;

/// What a subtree depends on: the packed positions of its context, which context that is, and the cube.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key {
    positions: [u64; 2],
    context_id: u32,
    suffix_id: u32,
}

impl Key {
    #[inline]
    pub fn new(positions: u128, context_id: u64, suffix_id: u64) -> Option<Self> {
        let (context_id, suffix_id) = (context_id.try_into().ok()?, suffix_id.try_into().ok()?);
        Some(Self { positions: [positions as u64, (positions >> 64) as u64], context_id, suffix_id })
    }

    #[inline]
    fn hash(&self) -> u64 {
        let mix = |state: u64, word: u64| (state.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let identifiers = u64::from(self.context_id) << 32 | u64::from(self.suffix_id);
        [identifiers, self.positions[1], self.positions[0], 0].into_iter().fold(0, mix) >> 32
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub key: Key,
    pub count: u128,
    /// The calls of the check that the subtree would take without the cache. It is 0 in an empty slot.
    pub cost: u32,
}

#[derive(Default)]
pub(super) struct Cache {
    slots: Vec<Entry>,
    entry_count: usize,
    hit_count: usize,
}

impl Cache {
    #[inline]
    pub fn find(&mut self, key: &Key) -> Option<&Entry> {
        let first = self.find_first_slot(key)?;
        let mut entries = self.slots[first..][..PROBE_LENGTH].iter().take_while(|entry| entry.cost > 0);
        let entry = entries.find(|entry| entry.key == *key)?;
        self.hit_count += 1;
        Some(entry)
    }

    /// A full cache without hits keeps its first entries, which are the first that a depth-first search needs again.
    #[inline]
    pub fn insert(&mut self, entry: Entry) {
        if 2 * self.entry_count >= self.slots.len() && self.slots.len() < MAX_CAPACITY {
            if self.is_unproven() {
                return;
            }
            self.grow();
        }
        let Some(first) = self.find_first_slot(&entry.key) else { return };
        let slots = &mut self.slots[first..][..PROBE_LENGTH];
        if let Some(empty) = slots.iter_mut().find(|slot| slot.cost == 0) {
            (*empty, self.entry_count) = (entry, self.entry_count + 1);
        } else if let Some(cheapest) = slots.iter_mut().min_by_key(|slot| slot.cost) {
            *cheapest = entry;
        }
    }

    /// Empties the cache for another trial, if the entries so far have had few hits.
    pub fn clear_if_unproven(&mut self) {
        if self.is_unproven() && 2 * self.entry_count >= self.slots.len() {
            self.slots.fill(Entry::default());
            self.entry_count = 0;
        }
    }

    /// Whether it has outgrown the fast caches of a CPU.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.slots.len() > 2 * TRIAL_CAPACITY
    }

    fn is_unproven(&self) -> bool {
        self.slots.len() >= TRIAL_CAPACITY && self.hit_count < self.slots.len() / 32
    }

    #[inline]
    fn find_first_slot(&self, key: &Key) -> Option<usize> {
        Some(((key.hash() * self.slots.len().checked_sub(PROBE_LENGTH - 1)? as u64) >> 32) as usize)
    }

    #[cold]
    fn grow(&mut self) {
        let capacity = (2 * self.slots.len()).max(MIN_CAPACITY);
        let old = std::mem::replace(&mut self.slots, vec![Entry::default(); capacity]);
        self.entry_count = 0;
        old.into_iter().filter(|entry| entry.cost > 0).for_each(|entry| self.insert(entry));
    }
}
