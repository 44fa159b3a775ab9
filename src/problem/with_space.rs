//! Problems that refer to another: a reference, and one with another space.

use super::{Assignment, Fingerprint, Problem, Space, WeightedCube};

/// The methods of `Problem` that say nothing of its space, for a type that refers to a `P`.
macro_rules! delegate_definition {
    (|$this:ident| $inner:expr) => {
        fn variables(&self) -> usize {
            let $this = self;
            P::variables($inner)
        }

        fn domain(&self, variable: usize) -> impl IntoIterator<Item = P::Value> {
            let $this = self;
            P::domain($inner, variable)
        }

        #[inline]
        fn consistent(&self, assigned: &Assignment<P::Value>, variable: usize, value: &P::Value) -> bool {
            let $this = self;
            P::consistent($inner, assigned, variable, value)
        }

        fn position(&self, variable: usize, value: &P::Value) -> Option<usize>
        where
            P::Value: PartialEq,
        {
            let $this = self;
            P::position($inner, variable, value)
        }

        fn symmetry(&self) -> impl IntoIterator<Item = WeightedCube> {
            let $this = self;
            P::symmetry($inner)
        }

        fn write_fingerprint(&self, fingerprint: &mut Fingerprint) {
            let $this = self;
            P::write_fingerprint($inner, fingerprint);
        }
    };
}

/// See [`Problem::with_space`].
#[derive(Debug)]
pub struct WithSpace<'p, P: ?Sized, S> {
    pub(super) problem: &'p P,
    pub(super) space: S,
}

impl<P: Problem + ?Sized, S: Space<Value = P::Value>> Problem for WithSpace<'_, P, S> {
    type Value = P::Value;

    delegate_definition!(|this| this.problem);

    fn space(&self) -> impl Space<Value = P::Value> {
        self.space.clone()
    }
}

impl<P: Problem + ?Sized> Problem for &P {
    type Value = P::Value;

    delegate_definition!(|this| *this);

    fn space(&self) -> impl Space<Value = P::Value> {
        P::space(self)
    }

    fn is_space_tested(&self) -> bool {
        P::is_space_tested(self)
    }
}
