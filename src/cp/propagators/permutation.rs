//! Permutations. A term is a variable plus an offset, and is kept to the indices of its list elsewhere.

use crate::bits::ones;
use crate::cp::prelude::*;

/// The first half of the terms is a permutation, and the second its inverse.
#[derive(Clone)]
pub(crate) struct Inverse {
    terms: Vec<(Variable, i64)>,
    /// For each term, the words of the values that it had when last seen.
    seen: Cells,
}

impl Inverse {
    pub fn new(terms: &[Term]) -> Self {
        Self { terms: terms.iter().map(|term| (term.variable, term.offset)).collect(), seen: Cells::default() }
    }
}

impl Propagator for Inverse {
    fn attach(&mut self, setup: &mut Setup) {
        let size = self.terms.len() / 2;
        self.terms.iter().enumerate().for_each(|(tag, &(x, _))| setup.notify(x, Event::Any, tag));
        let all = (0..size).step_by(64).map(|from| !u64::MAX.unbounded_shl((size - from).min(64) as u32) as i64);
        setup.promise_short_reasons();
        self.seen = setup.add_cells(self.terms.iter().flat_map(|_| all.clone()));
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        (0..self.terms.len()).try_for_each(|tag| self.notify(store, tag).map(drop)).map(|()| State::Active)
    }

    fn notify(&mut self, store: &mut Store, tag: usize) -> Result<bool, Failure> {
        let (size, (x, offset)) = (self.terms.len() / 2, self.terms[tag]);
        let (index, first_other) = if tag < size { (tag, size) } else { (tag - size, 0) };
        for word in 0..size.div_ceil(64) {
            let (cell, now) = (tag * size.div_ceil(64) + word, store.window(x, 64 * word as i64 - offset));
            let lost = store.get(self.seen, cell) as u64 & !now;
            if lost != 0 {
                store.set(self.seen, cell, now as i64);
            }
            for other in ones(lost).map(|bit| first_other + 64 * word + bit) {
                store.set_tag(other);
                store.remove(self.terms[other].0, index as i64 - self.terms[other].1)?;
            }
        }
        if let Some(other) = store.fixed(x).map(|value| first_other + (value + offset) as usize) {
            store.set_tag(other);
            store.fix(self.terms[other].0, index as i64 - self.terms[other].1)?;
        }
        Ok(false)
    }

    /// The tag is the term that was narrowed.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (atom, size, tag) =
            (atom.expect("it fails only by emptying a domain"), self.terms.len() / 2, explainer.tag());
        let (x, offset) = self.terms[(atom.value + self.terms[tag].1) as usize + if tag < size { size } else { 0 }];
        explainer.push(Atom { value: (tag % size) as i64 - offset, ..atom.shift_to(x, 0) });
    }
}

/// The terms, which all differ elsewhere, make one loop.
#[derive(Clone)]
pub(crate) struct Circuit {
    next: Vec<(Variable, i64)>,
    marked: Vec<u64>,
    stack: Vec<usize>,
}

impl Circuit {
    pub fn new(next: &[Term]) -> Self {
        let next = Vec::from_iter(next.iter().map(|term| (term.variable, term.offset)));
        Self { marked: vec![0; next.len().div_ceil(64)], next, stack: Vec::new() }
    }

    #[inline]
    fn get_successor(&self, store: &Store, node: usize) -> Option<usize> {
        store.fixed(self.next[node].0).map(|value| (value + self.next[node].1) as usize)
    }

    /// Whether every node can be reached from node 0.
    fn is_connected(&mut self, store: &Store) -> bool {
        self.marked.fill(0);
        self.stack.push(0);
        while let Some((x, offset)) = self.stack.pop().map(|node| self.next[node]) {
            for (index, marked) in self.marked.iter_mut().enumerate() {
                let new = store.window(x, 64 * index as i64 - offset) & !*marked;
                self.stack.extend(ones(new).map(|bit| 64 * index + bit));
                *marked |= new;
            }
        }
        self.marked.iter().map(|word| word.count_ones() as usize).sum::<usize>() == self.next.len()
    }
}

impl Propagator for Circuit {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.next.iter().map(|term| term.0), Event::Any);
        setup.run_late();
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let size = self.next.len();
        store.extra_effort += 6 * size as u64;
        ensure(size == 0 || self.is_connected(store))?;
        // A path of fixed steps must not close before it has every node.
        self.marked.fill(0);
        for entered in (0..size)
            .filter_map(|node| store.fixed(self.next[node].0).map(|value| (value + self.next[node].1) as usize))
        {
            self.marked[entered / 64] |= 1 << (entered % 64);
        }
        for head in (0..size).filter(|&node| self.marked[node / 64] >> (node % 64) & 1 == 0) {
            let path = std::iter::successors(Some(head), |&node| self.get_successor(store, node)).take(size);
            if let Some((_, tail)) = path.enumerate().last().filter(|&(steps, _)| steps + 1 < size) {
                store.set_hint([head as i64, tail as i64]);
                store.remove(self.next[tail].0, head as i64 - self.next[tail].1)?;
            }
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let size = self.next.len();
        let successors = Vec::from_iter(
            self.next.iter().map(|&(x, offset)| explainer.fixed(x).map(|value| (value + offset) as usize)),
        );
        let follow_path = |head: usize| std::iter::successors(Some(head), |&node| successors[node]).take(size);
        let push_steps = |nodes: &mut dyn Iterator<Item = usize>, explainer: &mut Explainer| {
            nodes.for_each(|node| explainer.push_value(self.next[node].0))
        };
        if atom.is_some() {
            let [head, tail] = explainer.hint().map(|node| node as usize);
            return push_steps(&mut follow_path(head).take_while(|&node| node != tail), explainer);
        }
        // A short loop of fixed steps is a far smaller reason than the edges that leave the reached nodes.
        let get_loop_length = |head| Some((follow_path(head).skip(1).position(|node| node == head)? + 1, head));
        if let Some((length, head)) = (0..size).filter_map(get_loop_length).min() {
            return push_steps(&mut follow_path(head).take(length), explainer);
        }
        let is_marked = |node: usize| self.marked[node / 64] >> (node % 64) & 1 != 0;
        for (x, offset) in (0..size).filter(|&node| node == 0 || is_marked(node)).map(|node| self.next[node]) {
            (0..size)
                .filter(|&node| !is_marked(node))
                .for_each(|node| explainer.push(x.different_from(node as i64 - offset)));
        }
    }
}
