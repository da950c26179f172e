//! Elementary functions without branches or tables, so that loops over them become vector code.
//!
//! They use no fused multiply-add, and so give the same bits on every processor.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

/// `±1 / n!` for `n = first, first + 2, …`, starting with a minus sign.
const fn alternating_series(first: u32) -> [f64; 8] {
    let mut terms = [0.0; 8];
    let (mut factorial, mut n, mut k) = (1.0, 1, 0);
    while k < terms.len() {
        n += 1;
        factorial *= n as f64;
        if n == first + 2 * k as u32 {
            terms[k] = if k % 2 == 0 { -1.0 } else { 1.0 } / factorial;
            k += 1;
        }
    }
    terms
}

#[inline(always)]
pub(crate) fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for k in (0..N - 1).rev() {
        sum = sum * x + coefficients[k];
    }
    sum
}

/// The sine and cosine of `x` in `[-π/4, π/4]`, to rounding.
#[inline(always)]
pub(crate) fn sin_cos_near_zero(x: f64) -> (f64, f64) {
    let square = x * x;
    let sine = x + x * square * polynomial(const { alternating_series(3) }, square);
    (sine, 1.0 + square * polynomial(const { alternating_series(2) }, square))
}

/// A sine and cosine after `quarters` more quarter turns.
#[inline(always)]
pub(super) fn turned((sine, cosine): (f64, f64), quarters: u64) -> (f64, f64) {
    let (sine, cosine) = if quarters & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    let sign = (quarters & 2) << 62;
    (f64::from_bits(sine.to_bits() ^ sign), f64::from_bits(cosine.to_bits() ^ sign))
}

/// The top 52 of `bits` as a number in `[1, 2)`.
#[inline(always)]
pub(super) fn one_to_two(bits: u64) -> f64 {
    f64::from_bits(1.0_f64.to_bits() | bits >> 12)
}

/// The sine and cosine of `turn / 2⁶⁴` of a full turn.
#[inline(always)]
pub(super) fn sin_cos_of_turn(turn: u64) -> (f64, f64) {
    let shifted = turn.wrapping_add(1 << 61);
    turned(sin_cos_near_zero((one_to_two(shifted << 2) - 1.5) * FRAC_PI_2), shifted >> 62)
}

/// The natural logarithm of a normal number in `(0, 1]`, to a few ulp.
#[inline(always)]
pub(crate) fn ln_of_fraction(x: f64) -> f64 {
    /// `2 atanh(s) / s` in powers of `s²`.
    const SERIES: [f64; 10] = {
        let (mut terms, mut k) = ([0.0; 10], 0);
        while k < terms.len() {
            terms[k] = 2.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    // x = m / 2^halvings, with m between √½ and √2.
    let halvings = (FRAC_1_SQRT_2.to_bits() + (1 << 52) - x.to_bits()) >> 52;
    let m = f64::from_bits(x.to_bits() + (halvings << 52));
    let halvings = f64::from_bits(TWO_TO_52.to_bits() | halvings) - TWO_TO_52;
    let s = (m - 1.0) / (m + 1.0);
    s * polynomial(SERIES, s * s) - halvings * LN_2
}

/// `eˣ` for `x` below 700, to rounding, down to the subnormal numbers and 0.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    const SERIES: [f64; 14] = {
        let (mut terms, mut k) = ([1.0; 14], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    /// ln 2 in two parts, the first short enough that its multiples are exact.
    const LN_2_PARTS: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);
    /// Adding this leaves the nearest integer in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let x = if x < -750.0 { -750.0 } else { x };
    let shifted = x * LOG2_E + ROUNDER;
    let doublings = shifted - ROUNDER;
    let rest = x - doublings * LN_2_PARTS.0 - doublings * LN_2_PARTS.1;
    // The power of two comes in two factors, each a normal number.
    let exponents = shifted.to_bits().wrapping_sub(ROUNDER.to_bits() - 2046);
    let power = |exponent: u64| f64::from_bits(exponent << 52);
    polynomial(SERIES, rest) * power(exponents / 2) * power(exponents - exponents / 2)
}

/// `atan(y / x)` for positive `x` and `y ≥ 0`, to a few ulp.
#[inline(always)]
pub(crate) fn atan_of_ratio(y: f64, x: f64) -> f64 {
    /// `atan(r) / r` in powers of `r²`, for `|r| ≤ tan(π/8)`.
    const SERIES: [f64; 20] = {
        let (mut terms, mut k) = ([0.0; 20], 0);
        while k < terms.len() {
            terms[k] = if k % 2 == 0 { 1.0 } else { -1.0 } / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };
    let near = if y < (SQRT_2 - 1.0) * x { (0.0, y, x) } else { (FRAC_PI_4, y - x, y + x) };
    let (turn, y, x) = if y > (SQRT_2 + 1.0) * x { (FRAC_PI_2, -x, y) } else { near };
    let ratio = y / x;
    turn + ratio * polynomial(SERIES, ratio * ratio)
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;

    #[test]
    fn logarithms_match_the_standard_library() {
        for i in 1..10_000 {
            let x = f64::from(i) / 1e4;
            for x in [x, x.powi(9), 1.0 - x.powi(4)] {
                assert_relative_eq!(ln_of_fraction(x), x.ln(), epsilon = 0.0, max_relative = 1e-15);
            }
        }
    }

    #[test]
    fn exponentials_and_arctangents_match_the_standard_library() {
        for x in (-8000..7000).map(|i| f64::from(i) / 10.0) {
            assert_relative_eq!(exp(x), x.exp(), epsilon = 1e-323, max_relative = 5e-16);
            let y = (x / 100.0).exp();
            assert_relative_eq!(
                atan_of_ratio(y, 1.0),
                y.atan(),
                epsilon = 0.0,
                max_relative = 1e-15
            );
        }
    }

    #[test]
    fn turns_match_the_standard_library() {
        for i in -2048_i64..2048 {
            let (sine, cosine) = sin_cos_of_turn((i << 52) as u64);
            let angle = i as f64 / 1024.0 * FRAC_PI_2;
            assert_abs_diff_eq!(sine, angle.sin(), epsilon = 6e-16);
            assert_abs_diff_eq!(cosine, angle.cos(), epsilon = 6e-16);
        }
    }
}
