use crate::problem::Assignment;

/// The values of a cursor's decided variables, kept from one node to the next so that only changes cost time.
pub(crate) struct PartialAssignment<V> {
    pub assigned: Assignment<V>,
    /// The variables of `assigned` with their positions, and a buffer for those of the next node.
    assigned_positions: Vec<(usize, usize)>,
    decided: Vec<(usize, usize)>,
}

impl<V> PartialAssignment<V> {
    pub fn new(variables: usize) -> Self {
        Self { assigned: Assignment::in_any_order(variables), assigned_positions: Vec::new(), decided: Vec::new() }
    }

    /// Moves to the node whose variables and positions `append_decided` appends. `get_value` gives the value of each
    /// new one in turn, or `None` to stop there.
    #[inline]
    pub fn update(
        &mut self,
        append_decided: impl FnOnce(&mut Vec<(usize, usize)>),
        get_value: impl Fn(&Assignment<V>, usize, usize) -> Option<V>,
    ) -> Option<()> {
        self.decided.clear();
        append_decided(&mut self.decided);
        let prefix_length = self
            .assigned_positions
            .iter()
            .zip(&self.decided)
            .take_while(|(assigned_positions, decided)| assigned_positions == decided)
            .count();
        self.assigned_positions.drain(prefix_length..).for_each(|_| _ = self.assigned.pop());
        for &(variable, position) in &self.decided[prefix_length..] {
            self.assigned.push(variable, get_value(&self.assigned, variable, position)?);
            self.assigned_positions.push((variable, position));
        }
        Some(())
    }
}
