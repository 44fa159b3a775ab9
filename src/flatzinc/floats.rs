//! Floats that are only constants, or linear in integer variables: they are exact fractions.
//!
//! A constant is the decimal number that it is written as, so 0.1 + 0.2 is 0.3. A float variable is never a variable
//! of the model. It must be defined, by `int2float`, an equation or an element of constants.

use super::{Checked, NO_FLOATS};
use crate::model::{Comparison, Domain, Expr, Model};

/// MiniZinc computes the bounds of a float with rounding, so they get this much relative tolerance.
const BOUND_TOLERANCE: f64 = 1e-9;

/// `numerator` over ten to the power `scale`.
#[derive(Clone, Default)]
pub(super) struct Fraction {
    numerator: Expr,
    scale: u32,
}

fn report_overflow<T>(result: Option<T>) -> Checked<T> {
    result.ok_or_else(|| "the floats have too many digits to be computed exactly in 64 bits".into())
}

impl From<Expr> for Fraction {
    fn from(numerator: Expr) -> Self {
        Self { numerator, scale: 0 }
    }
}

impl Fraction {
    /// The shortest decimal that reads back as `number`.
    pub fn from_float(number: f64) -> Checked<Self> {
        let text = number.to_string();
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        let numerator: i64 = report_overflow([whole, decimals].concat().parse().ok())?;
        Ok(Self { numerator: numerator.into(), scale: decimals.len() as u32 })
    }

    fn rescale(&self, scale: u32) -> Checked<Expr> {
        report_overflow(10_i64.checked_pow(scale - self.scale).and_then(|factor| self.numerator.checked_mul(factor)))
    }

    pub fn add(&self, other: &Self) -> Checked<Self> {
        let scale = self.scale.max(other.scale);
        Ok(Self { numerator: report_overflow(self.rescale(scale)?.checked_add(other.rescale(scale)?))?, scale })
    }

    /// One of the two must be a constant.
    pub fn multiply(&self, other: &Self) -> Checked<Self> {
        let (factor, multiplied) = match (self.numerator.as_constant(), other.numerator.as_constant()) {
            (Some(factor), _) => (factor, other),
            (_, Some(factor)) => (factor, self),
            _ => return Err(NO_FLOATS.into()),
        };
        Ok(Self {
            numerator: report_overflow(multiplied.numerator.checked_mul(factor))?,
            scale: self.scale + other.scale,
        })
    }

    pub fn negate(&self) -> Checked<Self> {
        self.multiply(&Expr::from(-1).into())
    }

    /// `self` compared with 0 by `compare`.
    pub fn compare(&self, compare: impl FnOnce(&Expr, Expr) -> Comparison) -> Comparison {
        compare(&self.numerator, 0.into())
    }

    /// It is a multiple of this, by a positive factor.
    pub fn numerator(&self) -> &Expr {
        &self.numerator
    }

    /// The one of `constants` at `index`, counted from 0.
    pub fn select_element(constants: &[Self], index: Expr, model: &mut Model) -> Checked<Self> {
        let scale = constants.iter().map(|constant| constant.scale).max().unwrap_or(0);
        let get_numerator =
            |constant: &Self| constant.rescale(scale)?.as_constant().ok_or_else(|| NO_FLOATS.to_string());
        let numerators: Vec<i64> = constants.iter().map(get_numerator).collect::<Checked<_>>()?;
        let result = model.hidden(numerators.clone());
        model.element(numerators, index, result);
        Ok(Self { numerator: result.into(), scale })
    }

    /// Keeps it within the declared bounds of its variable.
    pub fn restrict(&self, (min, max): (f64, f64), model: &mut Model) {
        for (sign, bound) in [(-1, -min), (1, max)] {
            let scaled = bound * 10_f64.powi(self.scale as i32);
            let tolerant = (scaled + (BOUND_TOLERANCE * scaled.abs()).min(0.25)).floor();
            if tolerant < Domain::LIMIT as f64 {
                model.post((sign * &self.numerator).le(tolerant.max(-Domain::LIMIT as f64) as i64));
            }
        }
    }

    /// The value that it has where its numerator is `numerator`, as a FlatZinc float.
    pub fn format_value(&self, numerator: i64) -> String {
        let digits = format!("{:0>width$}", numerator.unsigned_abs(), width = self.scale as usize + 1);
        let (whole, decimals) = digits.split_at(digits.len() - self.scale as usize);
        let decimals = decimals.trim_end_matches('0');
        format!("{}{whole}.{decimals:0<1}", if numerator < 0 { "-" } else { "" })
    }
}
