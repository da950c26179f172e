//! A function of the angle in the form that vector code evaluates.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::cosines;
use super::polynomial::{Polynomial, Variable};
use super::table::Table;
use crate::error::{Error, Result};
use crate::sphere::Angle;

/// The function that a profile stands for.
pub(crate) type Function<'a> = &'a (dyn Fn(Angle) -> f64 + Sync + 'a);

/// How a zonal kernel is evaluated on tiles.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(super) form: Form,
    /// The exact values at the cosines 1 and −1.
    pub(super) ends: [f64; 2],
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Direct,
    Series(Polynomial),
    /// A table, with a bias to lift the cosine by and a factor.
    Table(Arc<Table>, (f64, f64)),
}

impl Profile {
    /// Calls the function for every entry.
    pub(crate) const DIRECT: Self = Self { form: Form::Direct, ends: [0.0; 2] };

    /// `scale` times this function at the cosine `(1 − bias²) t + bias²`, which is `function`.
    pub(crate) fn lifted(&self, bias: f64, scale: f64, function: Function) -> Self {
        let form = match &self.form {
            Form::Series(own @ Polynomial { variable: Variable::Halves { bias: 0.0 }, .. }) => {
                let (variable, scale) = (Variable::Halves { bias }, scale * own.scale);
                Form::Series(Polynomial { variable, scale, ..own.clone() })
            }
            Form::Table(table, (0.0, own)) => Form::Table(table.clone(), (bias, scale * own)),
            _ => Form::Direct,
        };
        Self { form, ends: [Angle::ZERO, Angle::STRAIGHT].map(function) }
    }

    /// Whether it calls the function for every entry.
    pub(super) fn is_direct(&self) -> bool {
        matches!(self.form, Form::Direct)
    }

    /// Replaces signed gaps by the values of `function`. Unless it is direct, they fill a whole
    /// number of pairs of panels.
    pub(crate) fn map(&self, level: Level, function: Function, gaps: &mut [f64]) -> Result<()> {
        let directly = |gap: f64| match gap {
            0.0 if !self.is_direct() => Ok(self.ends[usize::from(gap.is_sign_negative())]),
            _ => finite(function, cosines::angle(gap)),
        };
        match &self.form {
            Form::Direct => gaps.iter_mut().try_for_each(|gap| directly(*gap).map(|k| *gap = k)),
            Form::Series(series) => dispatch!(level, simd => series.map(simd, &directly, gaps)),
            Form::Table(table, lift) => {
                dispatch!(level, simd => table.map(simd, *lift, &directly, gaps))
            }
        }
    }

    /// Roughly the time that a value takes.
    pub(super) fn nanoseconds(&self) -> f64 {
        match &self.form {
            Form::Direct => 30.0,
            Form::Series(own) => 0.3 + 0.04 * own.series.len() as f64,
            Form::Table(table, _) => 0.6 + 10.0 * table.missed,
        }
    }
}

/// The function's value, or an error if it is NaN or infinite.
pub(crate) fn finite(function: Function, angle: Angle) -> Result<f64> {
    match function(angle) {
        value if value.is_finite() => Ok(value),
        value => Err(Error::FunctionNotFinite { what: "kernel", at: angle.radians(), value }),
    }
}
