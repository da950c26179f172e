//! Numbers with twice the digits of `f64` and an exponent that does not run out.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul};

/// `(high + low) · 2^exponent`, with `|high|` in `[1/2, 1)` or zero, and `low` below its last digit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    high: f64,
    low: f64,
    exponent: i32,
}

impl Wide {
    /// The largest size of a logarithm, which leaves room in the exponent for products.
    const MAX_LN: f64 = 1e8;

    /// `value · 2^exponent`.
    pub fn scaled(value: f64, exponent: i32) -> Self {
        let (high, shift) = libm::frexp(value);
        Self { high, low: 0.0, exponent: if value == 0.0 { 0 } else { exponent + shift } }
    }

    /// `(a + b) · 2^exponent`, exactly.
    fn from_sum(a: f64, b: f64, exponent: i32) -> Self {
        let (sum, rest) = exact_sum(a, b);
        let rounded = Self::scaled(sum, exponent);
        Self { low: libm::scalbn(rest, exponent - rounded.exponent), ..rounded }
    }

    /// `exp(ln)` to the digits of `f64`: zero below `−MAX_LN` and infinite above `MAX_LN`.
    pub fn from_ln(ln: f64) -> Self {
        if ln.abs() < 700.0 || ln.abs() > Self::MAX_LN {
            return ln.exp().into();
        }
        let exponent = (ln / LN_2).round();
        Self::scaled(exponent.mul_add(-LN_2, ln).exp(), exponent as i32)
    }

    /// The exponential to all digits, for a size below `MAX_LN`.
    pub fn exp(self) -> Self {
        // Halve to below 1/16, sum the series, and square back.
        let halvings = (self.exponent + 4).max(0);
        let (small, one) = (Self { exponent: self.exponent - halvings, ..self }, Self::from(1.0));
        let series = (1..=16).rfold(one, |sum, k| one + sum * small / f64::from(k));
        (0..halvings).fold(series, |power, _| power * power)
    }

    /// The nearest `f64`.
    pub fn value(self) -> f64 {
        libm::scalbn(self.high, self.exponent)
    }

    /// The logarithm of the absolute value.
    pub fn ln(self) -> f64 {
        match self.value().abs() {
            size if size.is_normal() => size.ln(),
            _ => f64::from(self.exponent).mul_add(LN_2, self.high.abs().ln()),
        }
    }
}

/// The rounded sum and what rounding took from it.
pub(super) fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::scaled(value, 0)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let size = |x: Self| (x.high != 0.0, x.exponent);
        let (large, small) = if size(self) < size(other) { (other, self) } else { (self, other) };
        let scale = libm::scalbn(1.0, (small.exponent - large.exponent).min(0));
        let (sum, rest) = exact_sum(large.high, scale * small.high);
        Self::from_sum(sum, rest + (large.low + scale * small.low), large.exponent)
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = self.high * other.high;
        let cross = self.high * other.low + self.low * other.high;
        let rest = self.high.mul_add(other.high, -product) + cross;
        Self::from_sum(product, rest, self.exponent + other.exponent)
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        let quotient = self.high / other.high;
        let rest = quotient.mul_add(-other.high, self.high) + (self.low - quotient * other.low);
        Self::from_sum(quotient, rest / other.high, self.exponent - other.exponent)
    }
}
