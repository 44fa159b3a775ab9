//! Which named constraints leave no solution.

use std::any::Any;
use std::borrow::Borrow;
use std::collections::HashMap;

use super::constraint::{Constraint, LinearConstraint};
use super::{Model, Name};
use crate::cp::propagators::Reification;
use crate::problem::Problem;
use crate::search::{Solver, Stopped};

impl<P: Problem<Value = i64> + Borrow<Model>> Solver<P> {
    /// Some [named](Model::named) constraints that already leave no solution, or `None` if there is one.
    ///
    /// The set is minimal: without any one name, the rest have a solution. Among such sets, short ones are preferred.
    /// Constraints without a name always hold, so it is empty if those have no solution by themselves.
    ///
    /// ```
    /// # use backtrail::{Solver, model::Model};
    /// let mut model = Model::new();
    /// let [lunch, talk] = model.ints(9..=17);
    /// model.named("lunch at noon", |model| model.post(lunch.eq(12)));
    /// model.named("nothing after four", |model| model.post(talk.le(16)));
    /// model.named("talk after lunch", |model| model.post(talk.gt(lunch)));
    /// model.named("speaker leaves at 11", |model| model.post(talk.lt(11)));
    /// let clash = Solver::new(model).explain_names()?.unwrap();
    /// assert_eq!(clash, ["lunch at noon", "talk after lunch", "speaker leaves at 11"]);
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn explain_names(&self) -> Result<Option<Vec<String>>, Stopped> {
        Ok(self
            .find_conflicting_names(|_| true)?
            .map(|names| names.into_iter().map(|name| name.text.clone()).collect()))
    }

    /// Like [`explain_names`](Self::explain_names), for the [labels](Model::labelled) of the type `L`. All other
    /// constraints always hold.
    ///
    /// ```
    /// # use backtrail::{Solver, model::Model};
    /// #[derive(Clone, Debug, PartialEq)]
    /// enum Wish { NotBefore(i64), NotAfter(i64) }
    ///
    /// let mut model = Model::new();
    /// let meeting = model.int(9..=17);
    /// model.labelled(Wish::NotBefore(14), |model| model.post(meeting.ge(14)));
    /// model.labelled(Wish::NotAfter(15), |model| model.post(meeting.le(15)));
    /// model.labelled(Wish::NotAfter(12), |model| model.post(meeting.le(12)));
    /// assert_eq!(Solver::new(model).explain_labels()?, Some(vec![Wish::NotBefore(14), Wish::NotAfter(12)]));
    /// # Ok::<(), backtrail::Stopped>(())
    /// ```
    pub fn explain_labels<L: Any + Clone>(&self) -> Result<Option<Vec<L>>, Stopped> {
        let get_label = |name: &Name| name.label.as_ref()?.downcast_ref::<L>().cloned();
        Ok(self
            .find_conflicting_names(|name| get_label(name).is_some())?
            .map(|names| names.into_iter().filter_map(get_label).collect()))
    }

    fn find_conflicting_names(&self, is_candidate: impl Fn(&Name) -> bool) -> Result<Option<Vec<&Name>>, Stopped> {
        let (model, mut names, mut indices): (&Model, _, _) = (self.problem().borrow(), Vec::new(), HashMap::new());
        let mut groups = vec![None; model.names.len()];
        for (group, name) in groups.iter_mut().zip(&model.names).filter(|(_, name)| is_candidate(name)) {
            *group = Some(*indices.entry(&name.text).or_insert(names.len()));
            names.extend((*group == Some(names.len())).then_some(name));
        }
        let find_core = |kept: &[usize], max_failures| {
            let (part, first_selector) = (model.select_groups(&groups, kept), model.outputs.len());
            let mut cube = self.cube().clone();
            cube.extend((first_selector..part.outputs.len()).map(|selector| (selector, 1..2)));
            let core = self.run_subquery_within(&part, &cube, |solver| solver.find_core(max_failures))?;
            let selected = |core: Vec<usize>| {
                // A group with a constraint that takes no selector may have had a part in the proof.
                let mut is_needed = part.find_unselectable_groups(&groups, names.len());
                core.into_iter()
                    .filter_map(|variable| variable.checked_sub(first_selector))
                    .for_each(|index| is_needed[kept[index]] = true);
                kept.iter().copied().filter(|&group| is_needed[group]).collect()
            };
            Ok(core.map(selected))
        };
        Ok(self
            .find_short_conflict(names.len(), find_core)?
            .map(|core| core.into_iter().map(|group| names[group]).collect()))
    }
}

impl Model {
    /// A copy with only the constraints of no group and those of the `kept` groups. `groups` has each name's.
    ///
    /// It has one more output for each kept group. A clause or a comparison holds only if that selector is true, and
    /// loses its name.
    fn select_groups(&self, groups: &[Option<usize>], kept: &[usize]) -> Self {
        let mut part = Self { constraints: Vec::new(), phases: Vec::new(), objective: None, ..self.clone() };
        let selectors: HashMap<usize, _> = kept.iter().map(|&group| (group, part.bool())).collect();
        for (name, constraint) in &self.constraints {
            let selector = name.and_then(|name| groups[name as usize]).map(|group| selectors.get(&group).copied());
            part.constraints.push(match (selector, constraint) {
                (None, _) => (None, constraint.clone()),
                (Some(None), _) => continue,
                (Some(Some(selector)), Constraint::Clause(literals)) => {
                    (None, Constraint::Clause([&literals[..], &[!selector]].concat().into()))
                }
                (
                    Some(Some(selector)),
                    Constraint::Linear(linear @ LinearConstraint { reification: Reification::Always, .. }),
                ) => (
                    None,
                    Constraint::Linear(LinearConstraint {
                        reification: Reification::If(selector),
                        is_domain_consistent: false,
                        ..linear.clone()
                    }),
                ),
                _ => (*name, constraint.clone()),
            });
        }
        part
    }

    /// For each group, whether a constraint has a name of it.
    fn find_unselectable_groups(&self, groups: &[Option<usize>], group_count: usize) -> Vec<bool> {
        let mut is_named = vec![false; group_count];
        self.constraints
            .iter()
            .filter_map(|(name, _)| groups[(*name)? as usize])
            .for_each(|group| is_named[group] = true);
        is_named
    }
}
