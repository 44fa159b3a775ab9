//! Products, powers and absolute values, by reasoning on bounds.

use crate::cp::prelude::*;

fn get_wide_bounds(store: &Store, x: Variable) -> [i128; 2] {
    [store.min(x).into(), store.max(x).into()]
}

/// Keeps `x` between the least and the greatest of `corners`.
fn keep_between(store: &mut Store, x: Variable, corners: [i128; 4]) -> Pruned {
    let (min, max) =
        corners.into_iter().fold((i128::MAX, i128::MIN), |(min, max), corner| (min.min(corner), max.max(corner)));
    store.set_bounds(x, clamp_to_i64(min), clamp_to_i64(max))
}

/// Keeps the absolute value of `x` from `min` to `max`.
fn keep_magnitude(store: &mut Store, x: Variable, min: i64, max: i64) -> Pruned {
    store.set_bounds(x, -max, max)?;
    match store.bounds(x) {
        (low, _) if low > -min => store.set_min(x, min),
        (_, high) if high < min => store.set_max(x, -min),
        _ => Ok(()),
    }
}

/// The least and the greatest absolute value within the bounds of `x`.
fn compute_magnitudes(store: &Store, x: Variable) -> (i64, i64) {
    let (min, max) = store.bounds(x);
    (min.max(-max).max(0), max.max(-min))
}

#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub a: Variable,
    pub b: Variable,
    pub product: Variable,
}

impl Times {
    /// Narrows `factor` by the product and the other factor.
    fn divide(&self, store: &mut Store, factor: Variable, other: Variable) -> Pruned {
        let ((low, high), (min, max)) = (store.bounds(self.product), store.bounds(other));
        if store.min(factor) >= 0 && low >= 0 && min == 0 && max > 0 {
            store.set_min(factor, (low + max - 1) / max)?;
        } else if low > 0 || high < 0 {
            keep_magnitude(store, factor, 1, high.max(-low))?;
        }
        if min <= 0 && max >= 0 {
            return Ok(());
        }
        // With the divisor made positive, floor division gives the upper bound and, mirrored, the lower one.
        let (low, high, min, max) = if min > 0 { (low, high, min, max) } else { (-high, -low, -max, -min) };
        let divide_down = |dividend: i64| dividend.div_euclid(if dividend >= 0 { min } else { max });
        store.set_bounds(factor, -divide_down(-low), divide_down(high))
    }
}

impl Propagator for Times {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all([self.a, self.b, self.product], Event::Bounds);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        if self.a == self.b {
            let (min, max) = compute_magnitudes(store, self.a);
            store.set_bounds(self.product, min.saturating_mul(min), max.saturating_mul(max))?;
            let (low, high) = store.bounds(self.product);
            keep_magnitude(store, self.a, if low > 0 { (low - 1).isqrt() + 1 } else { 0 }, high.isqrt())?;
        } else {
            let ([a, b], [c, d]) = (get_wide_bounds(store, self.a), get_wide_bounds(store, self.b));
            keep_between(store, self.product, [a * c, a * d, b * c, b * d])?;
            self.divide(store, self.a, self.b)?;
            self.divide(store, self.b, self.a)?;
        }
        Ok(State::Active)
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (Self { a, b, product }, atom) = (*self, atom.expect("it fails only by emptying a domain"));
        let is_natural = [a, b].iter().all(|x| explainer.root_lower(x.positive()) >= 0) && a != product && b != product;
        if let (true, AtomKind::Bound(x)) = (is_natural, atom.kind()) {
            let ([a, b], product) = ([a, b].map(Variable::positive), product.positive());
            let other = if x.variable() == a.variable() { b } else { a };
            let (bound, get_lower) = (i128::from(atom.value), |x| i128::from(explainer.lower(x)));
            // Each candidate is two bounds, and whether they are enough.
            let (premises, is_enough) = match (x.variable() == product.variable(), x.is_negated()) {
                (true, false) => ([a, b], get_lower(a) * get_lower(b) >= bound),
                (true, true) if get_lower(-a) == 0 => ([-a, -a], bound <= 0),
                (true, true) if get_lower(-b) == 0 => ([-b, -b], bound <= 0),
                (true, true) => ([-a, -b], get_lower(-a) * get_lower(-b) <= -bound),
                (false, false) if bound == 1 => ([product, product], get_lower(product) > 0),
                (false, false) => ([product, -other], (bound - 1) * -get_lower(-other) < get_lower(product)),
                (false, true) => ([-product, other], (1 - bound) * get_lower(other) > -get_lower(-product)),
            };
            if is_enough {
                return premises.into_iter().for_each(|x| explainer.push_lower(x));
            }
        }
        [a, b, product].into_iter().for_each(|x| explainer.push_bounds(x));
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Power {
    pub base: Variable,
    pub exponent: Variable,
    pub power: Variable,
}

/// The power, saturated; `None` for a negative power of 0.
fn compute_power(base: i64, exponent: i64) -> Option<i64> {
    // Past 64, only the exponent's parity matters.
    let small = exponent.unsigned_abs().min(64 + exponent.unsigned_abs() % 2) as u32;
    if exponent >= 0 { Some(base.saturating_pow(small)) } else { 1_i64.checked_div(base.saturating_pow(small)) }
}

/// The greatest number from 0 to `limit` for which `fits` holds. It must hold for 0, and fail from some number on.
fn find_greatest(limit: i64, fits: impl Fn(i64) -> bool) -> i64 {
    (0..63).rev().fold(
        0,
        |found, bit| if found | 1 << bit <= limit && fits(found | 1 << bit) { found | 1 << bit } else { found },
    )
}

impl Propagator for Power {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all([self.base, self.exponent, self.power], Event::Bounds);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        if let Some((base, exponent)) = store.fixed(self.base).zip(store.fixed(self.exponent)) {
            store.fix(self.power, compute_power(base, exponent).ok_or(Failure)?)?;
            return Ok(State::Entailed);
        }
        let ((min, max), (min_exponent, max_exponent)) =
            (compute_magnitudes(store, self.base), store.bounds(self.exponent));
        let up_to = |base, exponent| compute_power(base, exponent).unwrap_or(1);
        let (least, largest) = (
            if min_exponent >= 0 && min > 0 { up_to(min, min_exponent) } else { 0 },
            up_to(max, max_exponent.max(0)).max(1),
        );
        store.set_bounds(self.power, if store.min(self.base) >= 0 { least } else { -largest }, largest)?;
        let (_, limit) = compute_magnitudes(store, self.power);
        if min_exponent > 0 {
            keep_magnitude(store, self.base, 0, find_greatest(max, |base| up_to(base, min_exponent) <= limit))?;
        }
        if min > 1 {
            store
                .set_max(self.exponent, find_greatest(64, |exponent| exponent == 0 || up_to(min, exponent) <= limit))?;
        }
        Ok(State::Active)
    }

    fn explain(&mut self, _: Option<Atom>, explainer: &mut Explainer) {
        [self.base, self.exponent, self.power].into_iter().for_each(|x| explainer.push_bounds(x));
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Abs {
    pub x: Variable,
    pub magnitude: Variable,
}

impl Propagator for Abs {
    fn attach(&mut self, setup: &mut Setup) {
        setup.watch_all([self.x, self.magnitude], Event::Bounds);
    }

    fn propagate(&mut self, store: &mut Store) -> Result<State, Failure> {
        let (min, max) = compute_magnitudes(store, self.x);
        store.set_bounds(self.magnitude, min, max)?;
        let narrowed = store.bounds(self.magnitude);
        keep_magnitude(store, self.x, narrowed.0, narrowed.1)?;
        Ok(if narrowed == (min, max) && self.x != self.magnitude { State::Settled } else { State::Active })
    }

    fn explain(&mut self, atom: Option<Atom>, explainer: &mut Explainer) {
        let (Self { x, magnitude }, atom) = (*self, atom.expect("it fails only by emptying a domain"));
        match (atom.kind(), atom.value) {
            _ if x == magnitude => explainer.push_bounds(x),
            (AtomKind::Bound(side), bound) if side.variable() == magnitude && side.is_negated() => {
                [x.at_least(bound), x.at_most(-bound)].into_iter().for_each(|atom| explainer.push(atom));
            }
            (_, bound) if atom.variable() == magnitude && bound <= 0 => {}
            (_, bound) if atom.variable() == magnitude => {
                explainer.push_earliest([x.at_least(bound), x.at_most(-bound)])
            }
            (_, bound) if explainer.max(magnitude) <= -bound => explainer.push(magnitude.at_most(-bound)),
            _ => {
                // The bound has jumped over the values whose magnitude is too small.
                let jump = explainer.min(magnitude);
                explainer.push(magnitude.at_least(jump));
                explainer.push(Atom { value: 1 - jump, ..atom });
            }
        }
    }
}
