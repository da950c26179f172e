//! Gradient flow as a ridge fit to filtered targets.
//!
//! After a time `τ`, the flow has fitted the share `1 − exp(−τ μ)` of an eigenvector of eigenvalue
//! `μ`. A ridge of `RIDGE / τ` leaves the share `z = RIDGE / (RIDGE + τ μ)`. So the flow is that
//! ridge's fit to `q(Z) y`, where `Z` takes targets to their misfits and
//! `q(z) = (1 − exp(RIDGE − RIDGE / z)) / (1 − z)`. One Chebyshev series gives `q` for every time.

use std::f64::consts::PI;
use std::sync::LazyLock;

use ndarray::Array2;

/// The ridge times the time. The series converges fastest near this.
pub(super) const RIDGE: f64 = 24.0;

/// The terms that bring the series within 10⁻¹³ of `q`.
pub(super) const TERMS: usize = 36;

/// The Chebyshev coefficients of `q` on `[0, 1]`.
static SERIES: LazyLock<[f64; TERMS]> = LazyLock::new(|| {
    let angle = |node: usize| PI * (node as f64 + 0.5) / TERMS as f64;
    let values: [f64; TERMS] = std::array::from_fn(|node| {
        let (sin, cos) = (0.5 * angle(node)).sin_cos();
        -(-RIDGE * (sin / cos).powi(2)).exp_m1() / (sin * sin)
    });
    std::array::from_fn(|k| {
        let terms = (0..TERMS).map(|node| values[node] * (k as f64 * angle(node)).cos());
        2.0 * terms.sum::<f64>() / TERMS as f64
    })
});

/// `q(Z) y` for each row `y`, where `misfits` applies `Z`.
pub(super) fn filtered(
    targets: &Array2<f64>,
    misfits: impl Fn(&Array2<f64>) -> Array2<f64>,
) -> Array2<f64> {
    let (mut before, mut last) = (targets.clone(), misfits(targets) * 2.0 - targets);
    let mut sum = targets * (0.5 * SERIES[0]) + &last * SERIES[1];
    for &term in &SERIES[2..] {
        let next = misfits(&last) * 4.0 - &last * 2.0 - before;
        sum.scaled_add(term, &next);
        before = std::mem::replace(&mut last, next);
    }
    sum
}
