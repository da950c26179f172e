//! ReLU networks of any depth with every layer trained, in the scaling of neural-tangents.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::layer::Layer;
use super::spectra::{Shape, clearance};
use super::{after_layer, supplement};
use crate::error::{Error, Result, count_in, in_range};
use crate::expansion::rodrigues::{LocalSeries, masses};
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::kernel::family::{self, DEFINITE, Fitted};
use crate::kernel::zonal::Known;
use crate::kernel::{Bias, Description};
use crate::sphere::{Angle, Sphere};

/// A bias moves the singularity at `θ = π` by twice its size, which is felt as its square. Panels
/// finer than this gain nothing.
const FINEST: f64 = 1e-9;

/// What a dense layer does to the kernel: the variance of its outputs, and the shares of that
/// from its weights and from its biases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dense {
    variance: f64,
    pub weights: f64,
    biases: f64,
}

impl Dense {
    /// The angle between two outputs, given that between the inputs.
    pub fn lift(self, angle: Angle) -> Angle {
        Angle::from_parts(
            self.weights.sqrt() * angle.half_sine(),
            (self.weights * angle.half_cosine().powi(2) + self.biases).sqrt().min(1.0),
            (self.weights * angle.cosine() + self.biases).min(1.0),
        )
    }
}

/// The neural tangent kernel `Θ` or Gaussian process kernel `Σ` of an infinitely wide ReLU
/// network with `depth` hidden layers, all trained.
///
/// It is that of `stax.serial(Dense, Relu, …, Dense)` in neural-tangents. With weights of
/// deviation `w`, biases of deviation `b` and points in ℝᵈ, it starts from `Θ = Σ = w² t / d + b²`.
/// With `cos θ = Σ(t) / Σ(1)` and the `κ` of [`RandomFeature`](super::RandomFeature), each hidden
/// layer then gives `Σ′ = w² Σ(1) κ(cos θ) / 2 + b²` and `Θ′ = Σ′ + w² Θ (π − θ) / (2π)`.
///
/// # Accuracy
/// Values match neural-tangents to `1e-10 K(1)` unless a layer's cosine is near `±1`, where that
/// library loses half its digits: on the diagonal, or deep in a network that its biases dominate.
/// Both expansions are within a relative `1e-12` in tables up to depth 10. They take
/// time proportional to the depth and the square of their length, and stop at `20,000 / √depth`.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let kernel = Deep::ntk(Sphere::S2, 5)?.with_scales(2_f64.sqrt(), 0.0)?;
/// approx::assert_relative_eq!(kernel.at_angle(0.0)?, 4.0, max_relative = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Deep {
    sphere: Sphere,
    tangent: bool,
    w_std: f64,
    b_std: f64,
    first: Dense,
    /// The dense layer after each ReLU.
    later: Vec<Dense>,
    profile: Fitted,
}

impl Deep {
    /// The most hidden layers.
    pub const MAX_DEPTH: usize = 256;

    /// The neural tangent kernel, with `w = 1` and no biases as in neural-tangents.
    ///
    /// # Errors
    /// [`Error::TooSmall`] or [`Error::TooLarge`] for a depth outside `1..=MAX_DEPTH`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// approx::assert_ulps_eq!(Deep::ntk(Sphere::S2, 1)?.at_angle(0.0)?, 1.0 / 3.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ntk(sphere: Sphere, depth: usize) -> Result<Self> {
        Self::new(sphere, depth, true, 1.0, 0.0)
    }

    /// The covariance of the untrained network's output, with `w = 1` and no biases.
    ///
    /// # Errors
    /// As [`ntk`](Self::ntk).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// approx::assert_ulps_eq!(Deep::nngp(Sphere::S2, 1)?.at_angle(0.0)?, 1.0 / 6.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn nngp(sphere: Sphere, depth: usize) -> Result<Self> {
        Self::new(sphere, depth, false, 1.0, 0.0)
    }

    /// The same network with the `W_std` and `b_std` of neural-tangents in every layer. Without
    /// biases, `w_std = √2` keeps the variance the same at every depth.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for `w_std` outside `[1e-6, 1e6]` or `b_std` outside `[0, 1e6]`, and
    /// [`Error::Overflow`] if a layer's variance leaves `[1e-150, 1e150]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = Deep::nngp(Sphere::S1, 1)?.with_scales(2.0, 1.0)?;
    /// approx::assert_ulps_eq!(kernel.at_angle(0.0)?, 7.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_scales(self, w_std: f64, b_std: f64) -> Result<Self> {
        Self::new(self.sphere, self.later.len(), self.tangent, w_std, b_std)
    }

    fn new(sphere: Sphere, depth: usize, tangent: bool, w_std: f64, b_std: f64) -> Result<Self> {
        count_in("the depth", depth, 1, Self::MAX_DEPTH)?;
        in_range("w_std", w_std, (1e-6..=1e6).contains(&w_std), "[1e-6, 1e6]")?;
        in_range("b_std", b_std, (0.0..=1e6).contains(&b_std), "[0, 1e6]")?;
        let dense = |input: f64| {
            let (weights, biases) = (w_std * w_std * input, b_std * b_std);
            let variance = weights + biases;
            Dense { variance, weights: weights / variance, biases: biases / variance }
        };
        let first = dense((sphere.ambient_dim() as f64).recip());
        let layers = std::iter::successors(Some(first), |last| Some(dense(0.5 * last.variance)));
        let later: Vec<Dense> = layers.skip(1).take(depth).collect();
        if !later.iter().all(|layer| (1e-150..=1e150).contains(&layer.variance)) {
            let remedy = "use a w_std nearer to 1.414, or fewer layers";
            return Err(Error::Overflow { what: "the network's variance", remedy });
        }
        Ok(Self { sphere, tangent, w_std, b_std, first, later, profile: Fitted::default() })
    }

    /// The share of `Θ (π − θ)` that a layer passes on.
    fn carry(&self) -> f64 {
        if self.tangent { self.w_std * self.w_std / TAU } else { 0.0 }
    }

    fn at(&self, angle: Angle) -> f64 {
        let mut angle = self.first.lift(angle);
        let mut value = self.first.variance * angle.cosine();
        for dense in &self.later {
            let carried = self.carry() * value * supplement(angle);
            angle = dense.lift(after_layer(angle));
            value = dense.variance * angle.cosine() + carried;
        }
        value
    }

    fn check_length(&self, name: &'static str, length: usize) -> Result<usize> {
        count_in(name, length, 0, (Spectrum::MAX_DEGREE.pow(2) / self.later.len()).isqrt())
    }

    fn expand(&self, degree: usize) -> Result<Spectrum> {
        self.check_length("the degree", degree)?;
        let masses = match self.later[..] {
            [_] if self.first.biases < 0.5 => self.shallow_masses(degree)?,
            _ => masses(self, self.sphere, degree)?,
        };
        Spectrum::from_masses(self.sphere, masses)?.with_total(self.at(Angle::ZERO))
    }

    /// One hidden layer, whose odd masses vanish with the bias and need the shapes' own care.
    fn shallow_masses(&self, degree: usize) -> Result<Vec<f64>> {
        let bias = Bias::new(self.first.biases.sqrt())?;
        let spectrum = |shape: Shape| shape.spectrum(self.sphere, bias, degree, 1.0);
        let (output, hidden) = (spectrum(Shape::Kappa)?, spectrum(Shape::TwoLayer)?);
        let factors = [0.5 * self.w_std * self.w_std, TAU * self.carry()];
        let [a, b] = factors.map(|factor| factor * self.first.variance);
        let pairs = output.masses().iter().zip(hidden.masses());
        let mut masses: Vec<f64> = pairs.map(|(output, hidden)| a * output + b * hidden).collect();
        masses[0] += self.b_std * self.b_std;
        Ok(masses)
    }
}

family::zonal!(Deep);

impl LocalSeries for Deep {
    fn step(&self, angle: Angle) -> f64 {
        let shift = self.first.biases / self.first.weights;
        2.0 * angle.half_sine().powi(2).min(angle.half_cosine().powi(2) + shift)
    }

    fn series(&self, angle: Angle, order: usize) -> Vec<f64> {
        let mut layer = Layer::first(self.first.lift(angle), order);
        let mut terms: Vec<f64> = layer.cosine().iter().map(|c| self.first.variance * c).collect();
        for &dense in &self.later {
            terms = layer.times_supplement(&terms);
            layer = layer.through(dense);
            for (term, cosine) in terms.iter_mut().zip(layer.cosine()) {
                *term = dense.variance * cosine + self.carry() * *term;
            }
        }
        terms
    }

    fn clearance(&self) -> [f64; 2] {
        [(self.later.len() as f64).recip(), clearance(self.first.biases.sqrt()).max(FINEST)]
    }

    fn cost(&self, order: usize) -> f64 {
        (self.later.len() * order) as f64 * (50.0 + 0.15 * order as f64)
    }
}

impl Known for Deep {
    fn profile(&self) -> Profile {
        self.profile.of(self)
    }

    fn known_facts(&self) -> Facts {
        DEFINITE
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        let origin = Angle::from_halves(FRAC_1_SQRT_2, FRAC_1_SQRT_2);
        let order = self.check_length("the order", order);
        Some(order.and_then(|order| Taylor::computed(self.series(origin, order))))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        Some(self.expand(degree))
    }

    fn description(&self) -> Option<Description> {
        let (&Self { sphere, w_std, b_std, .. }, depth) = (self, self.later.len());
        Some(if self.tangent {
            Description::DeepNtk { sphere, depth, w_std, b_std }
        } else {
            Description::DeepNngp { sphere, depth, w_std, b_std }
        })
    }
}
