//! Elementary functions without branches or tables, so that loops over them become vector code.
//!
//! They use no fused multiply-add, and so give the same bits on every processor.

use std::f64::consts::FRAC_PI_2;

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
fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for k in (0..N - 1).rev() {
        sum = sum * x + coefficients[k];
    }
    sum
}

/// The sine and cosine of `x` in `[-π/4, π/4]`, to rounding.
#[inline(always)]
pub(super) fn sin_cos_near_zero(x: f64) -> (f64, f64) {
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
