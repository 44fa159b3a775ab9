//! Which variables' checks have read which. It is discovered from their reads, and never declared.

use smallvec::SmallVec;

use crate::problem::ReadLog;

/// Edges are only ever added.
#[derive(Clone)]
pub(super) struct ReadGraph {
    /// For each variable, those that have read it, and those that it has read.
    readers: Vec<SmallVec<u32, 4>>,
    reads: Vec<SmallVec<u32, 4>>,
    /// For each variable, one that is known to have read it.
    known_readers: Vec<u32>,
}

impl ReadGraph {
    pub fn new(variable_count: usize) -> Self {
        let lists = vec![SmallVec::new(); variable_count];
        Self { readers: lists.clone(), reads: lists, known_readers: (0..variable_count as u32).collect() }
    }

    #[inline]
    pub fn get_readers(&self, variable: usize) -> &[u32] {
        &self.readers[variable]
    }

    /// How many other variables the check of `reader` has read.
    #[inline]
    pub fn get_degree(&self, reader: usize) -> usize {
        self.reads[reader].len()
    }

    /// Adds what a call of the check of `reader` has read one by one.
    #[inline]
    pub fn add_reads(&mut self, reader: usize, log: &ReadLog) {
        if log.iter().any(|variable| self.known_readers[variable] != reader as u32) {
            self.add_edges(reader as u32, log);
        }
    }

    fn add_edges(&mut self, reader: u32, log: &ReadLog) {
        let reads = &mut self.reads[reader as usize];
        reads.iter().chain([&reader]).for_each(|&variable| self.known_readers[variable as usize] = reader);
        for variable in log.iter() {
            if std::mem::replace(&mut self.known_readers[variable], reader) != reader {
                reads.push(variable as u32);
                self.readers[variable].push(reader);
            }
        }
    }
}
