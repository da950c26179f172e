//! The recurrence that advances the Legendre functions of one order by two degrees a step.
//!
//! With `x = cos θ` and `e(l) = √((l² − m²)/(4l² − 1))`, `x P(l) = e(l + 1) P(l + 1) + e(l) P(l − 1)`.
//! Take `l = m + 2k + 1` and write `P(l) = x αₖ pₖ`. Then `P(l − 1) = e(l) αₖ pₖ + e(l − 1) αₖ₋₁ pₖ₋₁`,
//! so the one sequence `p` serves both parities, and a choice of `α` leaves two multiply-adds a step:
//! `pₖ₊₁ = (aₖ x² + bₖ) pₖ − pₖ₋₁`. See Ishioka, J. Meteor. Soc. Japan 96 (2018), 241–249.

use std::f64::consts::PI;

/// The step from `pₖ` to `pₖ₊₁`, and what `pₖ` adds to three degrees.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub slope: f64,
    /// `bₖ`, and `aₖ + bₖ` for the variable `x² − 1`.
    pub offsets: [f64; 2],
    /// The factors of `pₖ` in `P(l − 1)`, `P(l)/x` and `P(l + 1)`, where `p₀ = sinᵐ θ`.
    pub shares: [f64; 3],
}

/// `e(l)²` for the order `m`.
#[inline(always)]
pub(super) fn coupling_squared(l: f64, m: f64) -> f64 {
    (l - m) * (l + m) / (4.0 * l * l - 1.0)
}

/// `Y(m, m) / (sinᵐ θ cos mφ)` for each order up to `degree`.
pub(super) fn sectoral_norms(degree: usize) -> Vec<f64> {
    let mut square = 0.5 / PI;
    let rest = (1..=degree).map(|m| {
        square += square / (2 * m) as f64;
        square.sqrt()
    });
    std::iter::once((0.25 / PI).sqrt()).chain(rest).collect()
}

/// The steps of the order `m`, whose sectoral norm is `norm`, as far as `degree`.
#[inline(always)]
pub(super) fn steps(m: usize, degree: usize, norm: f64) -> Vec<Step> {
    let count = (degree - m) / 2 + 1;
    let (mut squares, mut roots) = (vec![0.0; 2 * count + 1], vec![0.0; 2 * count + 1]);
    for ((square, root), l) in squares.iter_mut().zip(&mut roots).zip(m as i32 + 1..) {
        *square = coupling_squared(l.into(), m as f64);
        *root = square.sqrt();
    }
    let (mut alpha, unit) = (1.0, norm / roots[0]);
    let step = |k: usize| {
        let (e, diagonal) = (&roots[2 * k..][..3], squares[2 * k] + squares[2 * k + 1]);
        let (slope, share) = (alpha * alpha, alpha * unit);
        alpha = 1.0 / (e[1] * e[2] * alpha);
        let offsets = [-slope * diagonal, slope * (1.0 - diagonal)];
        Step { slope, offsets, shares: [e[0] * share, share, e[1] * share] }
    };
    (0..count).map(step).collect()
}
