//! Numbers with the digits of `f64` and an exponent that does not run out.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul};

/// `fraction · 2^exponent`, with `|fraction|` in `[1/2, 1)` or zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    fraction: f64,
    exponent: i32,
}

impl Wide {
    /// The largest size of a logarithm, which leaves room in the exponent for products.
    pub const MAX_LN: f64 = 1e8;

    /// `value · 2^exponent`.
    pub fn scaled(value: f64, exponent: i32) -> Self {
        let (fraction, shift) = libm::frexp(value);
        Self { fraction, exponent: if value == 0.0 { 0 } else { exponent + shift } }
    }

    /// `exp(ln)`, which is zero below `−MAX_LN` and infinite above `MAX_LN`.
    pub fn from_ln(ln: f64) -> Self {
        if ln.abs() < 700.0 || ln.abs() > Self::MAX_LN {
            return ln.exp().into();
        }
        let exponent = (ln / LN_2).round();
        Self::scaled(exponent.mul_add(-LN_2, ln).exp(), exponent as i32)
    }

    /// The nearest `f64`.
    pub fn value(self) -> f64 {
        libm::scalbn(self.fraction, self.exponent)
    }

    /// The logarithm of the absolute value.
    pub fn ln(self) -> f64 {
        match self.value().abs() {
            size if size.is_normal() => size.ln(),
            _ => f64::from(self.exponent).mul_add(LN_2, self.fraction.abs().ln()),
        }
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::scaled(value, 0)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let size = |x: Self| (x.fraction != 0.0, x.exponent);
        let (large, small) = if size(self) < size(other) { (other, self) } else { (self, other) };
        let aligned = libm::scalbn(small.fraction, small.exponent - large.exponent);
        Self::scaled(large.fraction + aligned, large.exponent)
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self::scaled(self.fraction * other.fraction, self.exponent + other.exponent)
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        Self::scaled(self.fraction / other.fraction, self.exponent - other.exponent)
    }
}
