//! The local series from which Rodrigues' formula makes the ReLU kernels' eigenvalues.

use std::f64::consts::{PI, TAU};

use super::layer::{Layer, cosecant, radius};
use super::{Bias, kappa, supplement};
use crate::error::Result;
use crate::expansion::Spectrum;
use crate::expansion::rodrigues::{LocalSeries, masses};
use crate::sphere::{Angle, Sphere};

/// Below both of these biases, an odd mass of a shallow kernel over `b²` is linear in `ln b` to
/// rounding. It is extrapolated from them, since `b²` may underflow.
const TINY: [f64; 2] = [1e-20, 1e-30];

/// A bias moves the singularity at `θ = π` by `2b`. Three layers feel that as `b⁴ ln b`, so
/// panels finer than this gain nothing.
const FINEST: f64 = 1e-6;

/// The distance from `θ = π` to the singularity of a lifted kernel, at least.
pub(super) fn clearance(b: f64) -> f64 {
    if b == 0.0 { f64::INFINITY } else { 2.0 * b }
}

fn scaled(sphere: Sphere, mut masses: Vec<f64>, divisor: f64) -> Result<Spectrum> {
    masses.iter_mut().for_each(|mass| *mass /= divisor);
    Spectrum::from_masses(sphere, masses)
}

/// The three-layer kernel without its constant.
struct Middle {
    sphere: Sphere,
    bias: Bias,
}

impl LocalSeries for Middle {
    fn step(&self, angle: Angle) -> f64 {
        let b = self.bias.on(self.sphere);
        2.0 * angle.half_sine().powi(2).min(angle.half_cosine().powi(2) + b * b / (1.0 - b * b))
    }

    fn series(&self, angle: Angle, order: usize) -> Vec<f64> {
        Layer::first(self.bias.lift(self.sphere, angle), order).three_layer()
    }

    fn clearance(&self) -> [f64; 2] {
        [f64::INFINITY, clearance(self.bias.on(self.sphere)).max(FINEST)]
    }

    fn cost(&self, order: usize) -> f64 {
        order as f64 * (50.0 + 0.15 * order as f64)
    }
}

/// The spectrum of the three-layer kernel over `divisor`.
pub(super) fn three_layer(
    sphere: Sphere,
    bias: Bias,
    degree: usize,
    divisor: f64,
) -> Result<Spectrum> {
    scaled(sphere, masses(&Middle { sphere, bias }, sphere, degree)?, divisor)
}

/// A function of the lifted cosine `z` that is even but for a multiple of `z`.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Kappa,
    TwoLayer,
}

impl Shape {
    /// The value and the derivative in `z`.
    fn tangent(self, angle: Angle) -> [f64; 2] {
        match self {
            Self::Kappa => [kappa(angle), supplement(angle) / PI],
            Self::TwoLayer => {
                [super::two_layer(angle), (supplement(angle) + angle.cosine() / angle.sine()) / TAU]
            }
        }
    }

    /// The coefficient of `x^n` for `n ≥ 2` with the step `g`, from those of `x^(n−2)` in
    /// `y = 1 / √(1 − z²)` and of `x^(n−1)` in `z₀ y`.
    fn term(self, n: f64, g: f64, y: f64, zy: f64) -> f64 {
        match self {
            Self::Kappa => g * g * y / (PI * n * (n - 1.0)),
            Self::TwoLayer => g * ((n - 1.0) * zy + n * g * y) / (TAU * n * (n - 1.0)),
        }
    }

    /// The spectrum of the lifted shape over `divisor`.
    pub fn spectrum(
        self,
        sphere: Sphere,
        bias: Bias,
        degree: usize,
        divisor: f64,
    ) -> Result<Spectrum> {
        let at = |bias| masses(&Shallow { shape: self, sphere, bias }, sphere, degree);
        let b = bias.on(sphere);
        if b == 0.0 || b >= TINY[1] {
            return scaled(sphere, at(bias)?, divisor);
        }
        let [upper, lower] = TINY;
        let beyond = (b.ln() - lower.ln()) / (lower / upper).ln();
        let pairs = at(Bias::new(upper)?)?.into_iter().zip(at(Bias::new(lower)?)?);
        let logarithms = pairs.enumerate().map(|(l, (above, below))| {
            if l < 3 || l % 2 == 0 {
                return (below / divisor).ln();
            }
            let (above, below) = (above / (upper * upper), below / (lower * lower));
            2.0 * b.ln() + ((below + beyond * (below - above)) / divisor).ln()
        });
        Spectrum::from_ln_masses(sphere, logarithms.collect::<Vec<_>>())
    }
}

/// A lifted [`Shape`], folded about the equator.
///
/// With `a = b²`, the cosines `±t` lift to `z₊` and `−z₋`, where `z± = (1 − a) t ± a`. From the
/// second order on, their coefficients add up to those at `z₊` plus or minus those at `z₋`. The
/// difference, of the order of `a`, has a recurrence of its own, so odd degrees lose no digits to
/// a small bias and are exactly zero without one.
struct Shallow {
    shape: Shape,
    sphere: Sphere,
    bias: Bias,
}

impl LocalSeries for Shallow {
    const FOLDED: bool = true;

    fn step(&self, angle: Angle) -> f64 {
        radius(angle)
    }

    fn series(&self, angle: Angle, order: usize) -> Vec<f64> {
        let b = self.bias.on(self.sphere);
        let [plus, minus] = [angle, angle.opposite()].map(|at| self.bias.lift(self.sphere, at));
        let (a, g, y) = (b * b, radius(plus), cosecant(plus, order));
        let [here, there] = [plus, minus].map(|at| self.shape.tangent(at));
        let mut terms = Vec::with_capacity(order + 2);
        terms.extend([here[0] + there[0], g * (here[1] + there[1])]);

        // `δ` is the series of `1 / √(1 − z²)` at `z₊`, less that at `z₋`.
        let (z, sine) = (-minus.cosine(), minus.sine());
        let spread = 4.0 * a * (1.0 - b) * (1.0 + b) * angle.cosine();
        let (pull, source) = (g / (sine * sine), spread / (sine * sine));
        let mut delta = spread * y[0] / (sine * (sine + plus.sine()));
        let (mut delta_before, mut z_delta) = (0.0, z * delta + 2.0 * a * y[0]);
        for n in 1..order {
            let k = n as f64;
            let next = pull / k * ((2.0 * k - 1.0) * z_delta + (k - 1.0) * g * delta_before);
            delta_before = std::mem::replace(&mut delta, next + source * y[n]);
            z_delta = z * delta + 2.0 * a * y[n];
            terms.push(if n % 2 == 0 {
                self.shape.term(k + 1.0, g, delta_before, z_delta)
            } else {
                let zy = 2.0 * plus.cosine() * y[n] - z_delta;
                self.shape.term(k + 1.0, g, 2.0 * y[n - 1] - delta_before, zy)
            });
        }
        terms.truncate(order + 1);
        terms
    }

    fn clearance(&self) -> [f64; 2] {
        [clearance(self.bias.on(self.sphere)); 2]
    }

    fn cost(&self, order: usize) -> f64 {
        200.0 + 15.0 * order as f64
    }
}
