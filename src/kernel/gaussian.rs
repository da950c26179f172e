//! The Gaussian kernel of the chord.

use super::Description;
use super::family::{self, DEFINITE, Fitted};
use super::zonal::Known;
use crate::error::{Error, Result};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// The most degrees over which the masses are summed, which takes about a second.
const MOST_STEPS: f64 = 3e7;

/// The Gaussian kernel `K = exp(−|x − z|² / (2 range²))`, which is scikit-learn's `RBF`.
///
/// In the cosine it is `exp(κ (t − 1))` with `κ = 1 / range²`, the von Mises-Fisher kernel.
///
/// # Accuracy
/// [`taylor`](super::Zonal::taylor) gives Poisson weights and [`spectrum`](super::Zonal::spectrum)
/// Bessel functions, both to a relative `1e-12` in tables with ranges from 0.01 to 30.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// approx::assert_ulps_eq!(Gaussian::new(Sphere::S2, 1.0)?.at_cosine(0.0)?, (-1.0_f64).exp());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    sphere: Sphere,
    range: f64,
    profile: Fitted,
}

impl Gaussian {
    /// The kernel whose standard deviation is the chord `range`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for a range outside `[1e-6, 1e6]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Gaussian::new(Sphere::S2, 0.0).is_err());
    /// ```
    pub fn new(sphere: Sphere, range: f64) -> Result<Self> {
        Ok(Self { sphere, range: family::checked_range(range)?, profile: Fitted::default() })
    }

    fn at(&self, angle: Angle) -> f64 {
        (-0.5 * (angle.chord() / self.range).powi(2)).exp()
    }

    /// Eigenvalues are proportional to `I_{l + d/2 − 1}(κ)`. Miller's backward recurrence gives
    /// their ratios, and the masses add up to 1.
    fn expand(&self, degree: usize) -> Result<Spectrum> {
        let (d, variance) = (self.sphere.ambient_dim() as f64, self.range * self.range);
        // The masses peak below the degree √(κ d), with a deviation below √κ.
        let beyond = 40.0 + (d.sqrt() + 12.0) / self.range;
        if beyond > MOST_STEPS {
            return Err(Error::Unsupported {
                what: "this Gaussian is too narrow for its spectrum to be summed",
                remedy: "use a larger range",
            });
        }
        let one = Wide::from(1.0);
        let (mut ratios, mut ratio, mut total) = (vec![0.0; degree + 1], 0.0, one);
        for index in (0..=degree + beyond as usize).rev() {
            let l = index as f64;
            ratio = ((2.0 * l + d) * variance + ratio).recip();
            let common = if index == 0 { 1.0 } else { (l + d - 2.0) / (2.0 * l + d - 2.0) };
            total = one + total * (ratio * common * (2.0 * l + d) / (l + 1.0));
            if let Some(kept) = ratios.get_mut(index) {
                *kept = ratio;
            }
        }
        let eigenvalues = family::terms(one / total, |mu, l| mu * ratios[l as usize]);
        Spectrum::from_wide_eigenvalues(self.sphere, eigenvalues.take(degree + 1))?.with_total(1.0)
    }
}

family::zonal!(Gaussian);

impl Known for Gaussian {
    fn profile(&self) -> Profile {
        self.profile.of(self)
    }

    fn known_facts(&self) -> Facts {
        DEFINITE
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        let kappa = Wide::from(1.0) / self.range / self.range;
        // Past this, every coefficient up to the highest order underflows.
        let first = if kappa.value() < 1e7 { (kappa * -1.0).exp() } else { 0.0.into() };
        Some(family::series(family::terms(first, |term, k| term * kappa / (k + 1.0)), order))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        Some(self.expand(degree))
    }

    fn description(&self) -> Option<Description> {
        Some(Description::Gaussian { sphere: self.sphere, range: self.range })
    }
}
