use crate::cp::prelude::*;

/// The first of each pair, read as a word, comes before the second.
#[derive(Clone)]
pub(crate) struct Lex {
    pairs: Vec<(Variable, Variable)>,
    /// The words must not be equal.
    strict: bool,
    /// How many of the first pairs are fixed and equal.
    equal: Cells,
}

impl Lex {
    pub fn new(first: &[Variable], second: &[Variable], strict: bool) -> Self {
        let pairs = first.iter().copied().zip(second.iter().copied()).filter(|(x, y)| x != y).collect();
        Self { pairs, strict, equal: Cells::default() }
    }
}

impl Propagator for Lex {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all(self.pairs.iter().flat_map(|&(x, y)| [x, y]), Event::Bounds);
        self.equal = setup.add_cells([0]);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        for index in store.get(self.equal, 0) as usize..self.pairs.len() {
            let (x, y) = self.pairs[index];
            // If the rest cannot be in order, this pair must decide.
            let rest = self.pairs[index + 1..].iter().map(|&(x, y)| store.min(x).cmp(&store.max(y)));
            let deciding = (index + 1..).zip(rest).find(|(_, order)| order.is_ne());
            let gap = i64::from(deciding.map_or(self.strict, |(_, order)| order.is_gt()));
            if store.max(x) > store.max(y) - gap || store.min(y) < store.min(x) + gap {
                let end = if gap == 0 { index + 1 } else { deciding.map_or(self.pairs.len(), |(last, _)| last + 1) };
                store.set_hint([index as i64, end as i64, gap, 0]);
                store.set_max(x, store.max(y) - gap)?;
                store.set_hint([index as i64, end as i64, gap, 1]);
                store.set_min(y, store.min(x) + gap)?;
            }
            if store.max(x) < store.min(y) {
                return Ok(State::Entailed);
            } else if store.fixed(x).is_none() || store.fixed(x) != store.fixed(y) {
                return Ok(State::Active);
            }
            store.set(self.equal, 0, index as i64 + 1);
        }
        store.set_hint([-1, self.pairs.len() as i64, 0, 0]);
        ensure(!self.strict).map(|()| State::Entailed)
    }

    /// The hint has the pair that was narrowed, the end of the pairs that made it so, its gap, and which side it was.
    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let [narrowed, end, gap, side] = explainer.hint();
        for (index, &(x, y)) in (0..end).zip(&self.pairs) {
            match atom.filter(|_| index == narrowed) {
                Some(atom) if side == 0 => explainer.push(y.at_most(gap - atom.value)),
                Some(atom) => explainer.push(x.at_least(atom.value - gap)),
                None => [x.positive(), -y.positive()].into_iter().for_each(|x| explainer.push_lower(x)),
            }
        }
    }
}
