//! The needlet paper's rules for the frequency and the penalty.

use crate::error::{Result, count_in, in_range};
use crate::sphere::Sphere;

/// `r`, if the Sobolev class of that order holds only continuous functions.
fn continuous(sphere: Sphere, r: f64) -> Result<f64> {
    let accepted = r.is_finite() && 2.0 * r > sphere.intrinsic_dim() as f64;
    in_range("the smoothness", r, accepted, "(s/2, inf) on the sphere S^s")
}

/// Theorems 3.1 and 4.1 of the needlet paper, for `m` samples of a target on Sˢ whose
/// [Sobolev norm](super::RidgePolynomial::sobolev_norm) of order `r` is at most 1.
///
/// The squared L² error is of order `ε` if the frequency is of order `ε^(−1/(2r))` and the penalty
/// is small enough. The theorems give no constants, and these rules take each as 1: they say how
/// the parameters scale, and are no substitute for tuning.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
/// assert_eq!(Needlet::new(Sphere::S2, rate.frequency())?.degree(), 19);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NeedletRate {
    smoothness: f64,
    samples: f64,
    /// `2r / (2r + s)`.
    exponent: f64,
    epsilon: f64,
}

impl NeedletRate {
    /// The rules at the best rate, `ε = m^(−2r/(2r + s))`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) unless `smoothness` is finite and above `s/2`, and
    /// [`TooSmall`](crate::Error::TooSmall) for fewer than 3 samples.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(NeedletRate::new(Sphere::S2, 1.0, 100).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(sphere: Sphere, smoothness: f64, samples: usize) -> Result<Self> {
        let smoothness = continuous(sphere, smoothness)?;
        let samples = count_in("the number of samples", samples, 3, usize::MAX)? as f64;
        let exponent = smoothness / (smoothness + 0.5 * sphere.intrinsic_dim() as f64);
        Ok(Self { smoothness, samples, exponent, epsilon: samples.powf(-exponent) })
    }

    /// The rules at another `ε` of [the theorems' range](Self::epsilon_range).
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) outside that range.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// assert_eq!(rate.with_epsilon(5e-4)?.frequency(), 7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_epsilon(self, epsilon: f64) -> Result<Self> {
        let accepted = self.epsilon_range().contains(&epsilon);
        let range = "[m^-p, (m / ln m)^-p], p = 2r / (2r + s)";
        Ok(Self { epsilon: in_range("epsilon", epsilon, accepted, range)?, ..self })
    }

    /// `ε`, the order of the squared L² error.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// approx::assert_relative_eq!(rate.epsilon(), 1e-4);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn epsilon(self) -> f64 {
        self.epsilon
    }

    /// From `m^(−2r/(2r + s))` to `(m / ln m)^(−2r/(2r + s))`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// assert_eq!(*rate.epsilon_range().start(), rate.epsilon());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn epsilon_range(self) -> std::ops::RangeInclusive<f64> {
        let m = self.samples;
        m.powf(-self.exponent)..=(m / m.ln()).powf(-self.exponent)
    }

    /// `n = ε^(−1/(2r))`, to the nearest integer.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// assert_eq!(rate.frequency(), 10);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn frequency(self) -> usize {
        self.epsilon.powf(-0.5 / self.smoothness).round() as usize
    }

    /// `ε / M²`, the largest `λ` that Theorem 3.1 allows in `|Aa − y|² / m + λ aᵀAa`, for targets
    /// with `|y| ≤ M`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) unless `target_bound` lies in `[1e-140, 1e140]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// assert_eq!(rate.ridge_lambda(2.0)?, rate.epsilon() / 4.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ridge_lambda(self, target_bound: f64) -> Result<f64> {
        let accepted = (1e-140..=1e140).contains(&target_bound);
        let bound =
            in_range("the bound on the targets", target_bound, accepted, "[1e-140, 1e140]")?;
        Ok(self.epsilon / (bound * bound))
    }

    /// `m^(q − 1) ε`, the largest `λ` that Theorem 4.1 allows in `|Aa − y|² / m + λ Σ |aᵢ|^q`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) unless `0 < q ≤ 2`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rate = NeedletRate::new(Sphere::S2, 2.0, 1_000_000)?;
    /// assert_eq!(rate.lq_lambda(1.0)?, rate.epsilon());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn lq_lambda(self, q: f64) -> Result<f64> {
        let q = in_range("q", q, q > 0.0 && q <= 2.0, "(0, 2]")?;
        Ok(self.samples.powf(q - 1.0) * self.epsilon)
    }
}
