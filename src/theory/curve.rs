//! Test error against the number of samples, predicted from two spectra.

use crate::error::{Error, Result, in_range};
use crate::expansion::Spectrum;

/// The largest share of a degree past the spectrum's end that a fit may learn.
const TAIL_LEARNT: f64 = 0.05;

/// A remainder below this share of `K(1)` is rounding, and stands for no further degrees.
const ROUNDING: f64 = 1e-12;

/// An eigenvalue with a lower logarithm counts as 0: `f64` could not place `ln κ` beside it.
const LN_FAINTEST: f64 = -1e9;
/// Halvings that take any bracket of `ln κ` to the spacing of `f64`.
const HALVINGS: usize = 128;

/// The expected test error of [`Ridge`](crate::Ridge) or [`MinNorm`](crate::MinNorm) on `n` uniform
/// samples, without fitting anything.
///
/// For eigenvalues `μ_l` of multiplicity `N_l`, a remainder `ρ`, target powers `w_l` and noise of
/// variance `σ²`,
///
/// ```text
/// κ = n λ + ρ + Σ N_l μ_l κ / (κ + n μ_l)        γ = Σ N_l n μ_l² / (κ + n μ_l)²
/// bias² = Σ w_l κ² / (κ + n μ_l)²                variance = (bias² + σ²) γ / (1 − γ)
/// ```
///
/// This is the self-consistent formula of Canatar, Bordelon and Pehlevan, "Spectral bias and
/// task-model alignment explain generalization in kernel regression and infinitely wide neural
/// networks" (2021). The remainder acts as a ridge. Power in degrees that the kernel lacks stays in
/// the bias, and adds to the variance as noise does.
///
/// # Accuracy
/// The formula treats the harmonics' values at the samples as independent Gaussians, which is
/// nearer the truth the higher the dimension. At `d = 15` it is within 9% of simulation for `n`
/// from 100 to 2,000, with two or three layers, with or without noise and ridge.
///
/// **It is poor for interpolation in low dimension.** The table gives predicted over simulated
/// error at `n = 100` and 500 (means of 40 and 10 fits), for [`ThreeLayer`](crate::ThreeLayer) and
/// the target powers 0.1, 1, 0.5, 0.25.
///
/// | `d` | `λ = 0`, `σ² = 0` | `λ = 0`, `σ² = 0.1` | `λ = 1e-4`, `σ² = 0.1` |
/// |---|---|---|---|
/// | 2 | 0.14, 0.13 | 1.49, 1.51 | 1.02, 1.03 |
/// | 3 | 0.51, 0.51 | 1.10, 1.19 | 0.95, 1.00 |
/// | 5 | 0.86, 0.82 | 0.92, 1.04 | 0.96, 1.01 |
/// | 15 | 0.98, 1.00 | 0.98, 1.00 | 0.98, 0.99 |
///
/// It also runs low beside the peak at a kernel's rank. For rank 135 at `d = 15` the ratio is 0.93
/// at `n = 120`, 0.72 at 130, 0.74 at 140, 0.88 at 150 and 0.99 at 270.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let spectrum = ThreeLayer::new(Sphere::in_ambient(15)?).spectrum(20)?;
/// let curve = LearningCurve::new(&spectrum, [0.0, 1.0, 0.5])?.noise_variance(0.01);
/// assert_eq!(curve.test_error(0)?, 1.5);
/// assert!(curve.test_error(2000)? < 0.1 * curve.test_error(100)?);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct LearningCurve {
    /// The degrees that the kernel has.
    degrees: Vec<Degree>,
    /// The target's power in all other degrees.
    unlearnable: f64,
    remainder: f64,
    /// `K(1)`.
    total: f64,
    /// The logarithm of an estimate, from above, of the eigenvalues in the remainder.
    ln_tail: f64,
    lambda: f64,
    noise_variance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Degree {
    ln_eigenvalue: f64,
    ln_multiplicity: f64,
    multiplicity: f64,
    power: f64,
}

/// The shares of a degree that the mean fit learns and misses.
struct Shares {
    learnt: f64,
    missed: f64,
    /// `N_l` times the share learnt. It is finite at the solution even where `N_l` is not.
    modes: f64,
}

impl Degree {
    /// The shares where eigenvalues of `exp(ln_level) = κ / n` are half learnt.
    fn shares(&self, ln_level: f64) -> Shares {
        let excess = self.ln_eigenvalue - ln_level;
        let odds = (-excess.abs()).exp();
        let (more, less) = (1.0 / (1.0 + odds), odds / (1.0 + odds));
        if excess > 0.0 {
            Shares { learnt: more, missed: less, modes: self.multiplicity * more }
        } else {
            let modes = (self.ln_multiplicity + excess).exp() * more;
            Shares { learnt: less, missed: more, modes }
        }
    }
}

fn non_negative(name: &'static str, value: f64) -> Result<f64> {
    in_range(name, value, (0.0..=1e200).contains(&value), "[0, 1e200]")
}

impl LearningCurve {
    /// The curve of the minimum-norm fit to noiseless labels.
    ///
    /// `target_power[l]` is the squared L² norm of the target's part of degree `l`, under the
    /// uniform probability measure: the square of
    /// [`norms_by_degree`](super::RidgePolynomial::norms_by_degree). The two may end at different
    /// degrees. An eigenvalue below `exp(−1e9)` counts as 0.
    ///
    /// # Errors
    /// [`OutOfRange`](Error::OutOfRange) if a power, a mass or the remainder is outside
    /// `[0, 1e200]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let indefinite = Spectrum::from_masses(Sphere::S2, [1.0, -1.0])?;
    /// assert!(LearningCurve::new(&indefinite, [1.0]).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(kernel: &Spectrum, target_power: impl AsRef<[f64]>) -> Result<Self> {
        let (powers, ln_eigenvalues) = (target_power.as_ref(), kernel.ln_eigenvalues());
        let remainder = non_negative("the kernel's remainder", kernel.remainder())?;
        let (mut total, mut unlearnable) = (remainder, 0.0);
        for &mass in kernel.masses() {
            total += non_negative("each mass of the kernel", mass)?;
        }
        let present = |l: usize| ln_eigenvalues.get(l).is_some_and(|&ln| ln > LN_FAINTEST);
        for (l, &power) in powers.iter().enumerate() {
            non_negative("each power of the target", power)?;
            unlearnable += if present(l) { 0.0 } else { power };
        }
        let degrees = (0..=kernel.degree()).filter(|&l| present(l)).map(|l| Degree {
            ln_eigenvalue: ln_eigenvalues[l],
            ln_multiplicity: kernel.ln_multiplicities()[l],
            multiplicity: kernel.multiplicities()[l].round(),
            power: powers.get(l).copied().unwrap_or(0.0),
        });
        let ln_tail = if remainder > ROUNDING * total {
            // The last two degrees, since every other one may be missing.
            let last =
                ln_eigenvalues.iter().rev().take(2).fold(f64::NEG_INFINITY, |a, &b| a.max(b));
            last.min(remainder.ln() - kernel.sphere().ln_multiplicity(kernel.degree() + 1))
        } else {
            f64::NEG_INFINITY
        };
        let degrees = degrees.collect();
        Ok(Self {
            degrees,
            unlearnable,
            remainder,
            total,
            ln_tail,
            lambda: 0.0,
            noise_variance: 0.0,
        })
    }

    /// Sets the penalty `λ` of [`Ridge`](crate::Ridge), which adds `n λ` to the Gram matrix's
    /// diagonal. [`test_error`](Self::test_error) checks it.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let constant = Spectrum::from_masses(Sphere::S2, [1.0])?;
    /// let curve = LearningCurve::new(&constant, [1.0])?.lambda(1.0); // halves the constant
    /// approx::assert_abs_diff_eq!(curve.test_error(1_000_000)?, 0.25, epsilon = 1e-6);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// Sets the variance `σ²` of the noise on the training labels.
    /// [`test_error`](Self::test_error) checks it.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let affine = Spectrum::from_masses(Sphere::S2, [1.0, 1.0])?; // rank 4
    /// let curve = LearningCurve::new(&affine, [1.0])?.noise_variance(0.5);
    /// approx::assert_relative_eq!(curve.test_error(104)?, 0.5 * 4.0 / 100.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn noise_variance(self, noise_variance: f64) -> Self {
        Self { noise_variance, ..self }
    }

    /// `E (f̂(x) − f(x))²` after `n` samples: the squared bias plus the variance. Add `σ²` for the
    /// error against noisy test labels.
    ///
    /// It is infinite where `λ = 0`, `n` equals the kernel's rank, and the labels hold noise or
    /// unlearnable power: the peak of double descent.
    ///
    /// # Errors
    /// [`OutOfRange`](Error::OutOfRange) if `λ` or `σ²` is outside `[0, 1e200]`, and
    /// [`Unsupported`](Error::Unsupported) if the spectrum ends too early: `n` samples may learn
    /// over 5% of the next degree, so the remainder is no mere ridge.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let curve = |degree| LearningCurve::new(&TwoLayer::new(Sphere::S2).spectrum(degree)?, [1.0]);
    /// assert!(curve(4)?.test_error(1000).is_err());
    /// assert!(curve(400)?.test_error(1000)? < 1e-6);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn test_error(&self, n: usize) -> Result<f64> {
        self.parts(n).map(|[bias, variance]| bias + variance)
    }

    /// The squared L² distance from the target to the mean fit, over samples and noise.
    ///
    /// # Errors
    /// As [`test_error`](Self::test_error).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = TwoLayer::new(Sphere::in_ambient(15)?).spectrum(20)?; // lacks degree 3
    /// let curve = LearningCurve::new(&spectrum, [0.0, 0.0, 0.0, 2.0])?;
    /// assert_eq!(curve.squared_bias(10_000)?, 2.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn squared_bias(&self, n: usize) -> Result<f64> {
        self.parts(n).map(|[bias, _]| bias)
    }

    /// The mean squared L² distance from the fit to the mean fit. Random sites cause some even
    /// without noise.
    ///
    /// # Errors
    /// As [`test_error`](Self::test_error).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let affine = Spectrum::from_masses(Sphere::S2, [1.0, 1.0])?; // rank 4
    /// let curve = LearningCurve::new(&affine, [0.0, 1.0])?;
    /// assert!(curve.variance(3)? > 0.0 && curve.variance(5)? == 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn variance(&self, n: usize) -> Result<f64> {
        self.parts(n).map(|[_, variance]| variance)
    }

    /// The squared bias and the variance.
    fn parts(&self, n: usize) -> Result<[f64; 2]> {
        let lambda = non_negative("lambda", self.lambda)?;
        let noise = non_negative("the noise variance", self.noise_variance)?;
        if n == 0 {
            return Ok([self.degrees.iter().fold(self.unlearnable, |sum, l| sum + l.power), 0.0]);
        }
        let n = n as f64;
        let ridge = n * lambda + self.remainder;
        let rank: f64 = self.degrees.iter().map(|degree| degree.multiplicity).sum();
        // `used` is `n γ` and `spare` is `n (1 − γ)`, each a sum of positive terms.
        let (mut bias, mut used, mut spare) = (self.unlearnable, rank, n - rank);
        if ridge > 0.0 || n < rank {
            let ln_level = self.ln_level(n, ridge);
            if self.ln_tail - ln_level > (TAIL_LEARNT / (1.0 - TAIL_LEARNT)).ln() {
                return Err(Error::Unsupported {
                    what: "so many samples begin to learn degrees past the end of the spectrum",
                    remedy: "compute the kernel's spectrum to a higher degree",
                });
            }
            (used, spare) = (0.0, (ridge.ln() - ln_level).exp());
            for degree in &self.degrees {
                let Shares { learnt, missed, modes } = degree.shares(ln_level);
                bias += degree.power * missed * missed;
                used += modes * learnt;
                spare += modes * missed;
            }
        }
        let unexplained = bias + noise;
        Ok([bias, if unexplained > 0.0 { unexplained * (used / spare) } else { 0.0 }])
    }

    /// `ln (κ / n)`, at which the modes learnt and the ridge's `n ridge / κ` add up to `n`.
    fn ln_level(&self, n: f64, ridge: f64) -> f64 {
        // Without a ridge the rank exceeds `n`, so `κ` is at least half the least eigenvalue.
        let least = self.degrees.iter().fold(f64::INFINITY, |ln, l| ln.min(l.ln_eigenvalue));
        let floor = if ridge > 0.0 { ridge.ln() } else { least - 1.0 };
        let ceiling = (ridge + self.total).max(f64::MIN_POSITIVE).ln() + 1.0;
        let (mut low, mut high) = (floor - n.ln(), ceiling - n.ln());
        for _ in 0..HALVINGS {
            let middle = 0.5 * (low + high);
            if middle == low || middle == high {
                break;
            }
            // Whole counts are kept apart, so that nothing cancels when they add up to `n`.
            let (mut whole, mut rest) = (-n, (ridge.ln() - middle).exp());
            for degree in &self.degrees {
                let shares = degree.shares(middle);
                if shares.learnt > 0.5 && degree.multiplicity <= n {
                    whole += degree.multiplicity;
                    rest -= degree.multiplicity * shares.missed;
                } else {
                    rest += shares.modes;
                }
            }
            *(if whole + rest > 0.0 { &mut low } else { &mut high }) = middle;
        }
        high
    }
}
