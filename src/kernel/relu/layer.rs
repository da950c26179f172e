//! The cosine between two inputs, layer by layer, as a power series about one angle.
//!
//! The variable `x` moves the first cosine from `z` to `z + (1 − |z|) x`, which puts the nearest
//! singularity on the unit circle. For `z ≥ 0` every term of every sum here is positive.

use std::f64::consts::{PI, TAU};

use super::deep::Dense;
use super::{after_layer, kappa, supplement};
use crate::expansion::convolution::convolve;
use crate::expansion::roots::{quotient, sine_deficit};
use crate::sphere::Angle;

/// `1 − |cos θ|`.
pub(super) fn radius(angle: Angle) -> f64 {
    let size = angle.cosine().abs();
    if size < 0.5 { 1.0 - size } else { 2.0 * angle.half_sine().min(angle.half_cosine()).powi(2) }
}

/// The series of `1 / √(1 − z²)` up to `x^order`.
pub(super) fn cosecant(angle: Angle, order: usize) -> Vec<f64> {
    // The two sum to one in size, so rounding hardly moves the nearer singularity.
    let near = 2.0 * angle.cosine() / (1.0 + angle.cosine().abs());
    let far = 1.0 - near.abs();
    let (mut before, mut last) = (0.0, angle.sine().recip());
    let terms = (0..=order).map(|n| {
        let n = n as f64;
        let next = ((n + 0.5) * near * last + n * far * before) / (n + 1.0);
        before = std::mem::replace(&mut last, next);
        before
    });
    terms.collect()
}

fn derivative(terms: &[f64]) -> Vec<f64> {
    terms.iter().enumerate().skip(1).map(|(n, term)| n as f64 * term).collect()
}

/// The series that starts with `constant` and has the derivative `scale · slope`.
fn integral(constant: f64, scale: f64, slope: &[f64]) -> Vec<f64> {
    let rest = slope.iter().enumerate().map(|(n, term)| scale * term / (n + 1) as f64);
    std::iter::once(constant).chain(rest).collect()
}

/// The series of a cosine `z` and of `π − arccos z`.
pub(super) struct Layer {
    angle: Angle,
    /// Two terms in the first layer, whose products therefore take linear time.
    cosine: Vec<f64>,
    supplement: Vec<f64>,
}

impl Layer {
    /// The inputs themselves, up to `x^order`.
    pub fn first(angle: Angle, order: usize) -> Self {
        let step = radius(angle);
        let supplement = integral(supplement(angle), step, &cosecant(angle, order)[..order]);
        Self { angle, cosine: vec![angle.cosine(), step], supplement }
    }

    /// The series of `κ(z)`, from `κ′ = (π − arccos z) / π`.
    pub fn kappa(&self) -> Vec<f64> {
        let slope =
            convolve(&derivative(&self.cosine), &self.supplement, self.supplement.len() - 1);
        integral(kappa(self.angle), PI.recip(), &slope)
    }

    /// The layer whose cosine is `κ(z)`.
    pub fn next(&self) -> Self {
        Self::with_cosine(after_layer(self.angle), self.kappa())
    }

    /// The [`next`](Self::next) layer, after `dense` has added its biases.
    pub fn through(&self, dense: Dense) -> Self {
        let (angle, mut cosine) = (dense.lift(after_layer(self.angle)), self.kappa());
        cosine.iter_mut().for_each(|term| *term *= dense.weights);
        cosine[0] = angle.cosine();
        Self::with_cosine(angle, cosine)
    }

    fn with_cosine(angle: Angle, cosine: Vec<f64>) -> Self {
        let sine = angle.sine();
        let slope = quotient(&derivative(&cosine), sine, &sine_deficit(&cosine, sine));
        Self { angle, cosine, supplement: integral(supplement(angle), 1.0, &slope) }
    }

    pub fn cosine(&self) -> &[f64] {
        &self.cosine
    }

    /// The product of a series and that of `π − arccos z`.
    pub fn times_supplement(&self, terms: &[f64]) -> Vec<f64> {
        convolve(terms, &self.supplement, self.supplement.len())
    }

    /// The series of `z (π − arccos z) / (2π)`.
    pub fn two_layer(&self) -> Vec<f64> {
        let mut terms = self.times_supplement(&self.cosine);
        terms.iter_mut().for_each(|term| *term /= TAU);
        terms
    }

    /// The series of the two-layer kernel at `κ(z)`.
    pub fn three_layer(&self) -> Vec<f64> {
        self.next().two_layer()
    }
}
