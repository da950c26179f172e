//! The kernel whose eigenvalues fall geometrically.

use super::Description;
use super::family::{self, DEFINITE, Fitted};
use super::zonal::Known;
use crate::error::{Result, in_range};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// The Abel-Poisson kernel `K(t) = ((1 − h)² / (1 + h² − 2ht))^(d/2)` for points in ℝᵈ.
///
/// This is the Poisson kernel of the ball at the radius `h`, scaled to `K(1) = 1`. Its eigenvalues
/// are `hˡ (1 − h)^(d−1) / (1 + h)`.
///
/// # Accuracy
/// Both expansions are closed forms, within a relative `1e-12` in tables with `h` up to 0.99.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let spectrum = AbelPoisson::new(Sphere::S2, 0.5)?.spectrum(1)?;
/// approx::assert_ulps_eq!(spectrum.eigenvalues()[1], 1.0 / 12.0);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AbelPoisson {
    sphere: Sphere,
    h: f64,
    profile: Fitted,
}

impl AbelPoisson {
    /// The kernel whose eigenvalues fall by the factor `h` a degree. It narrows as `h` nears 1.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) for `h` outside `(0, 1)`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(AbelPoisson::new(Sphere::S2, 1.0).is_err());
    /// ```
    pub fn new(sphere: Sphere, h: f64) -> Result<Self> {
        let h = in_range("the factor h", h, h > 0.0 && h < 1.0, "(0, 1)")?;
        Ok(Self { sphere, h, profile: Fitted::default() })
    }

    fn power(&self) -> f64 {
        0.5 * self.sphere.ambient_dim() as f64
    }

    fn ln_at(&self, squared_chord: f64) -> f64 {
        -self.power() * (self.h * squared_chord / (1.0 - self.h).powi(2)).ln_1p()
    }

    fn at(&self, angle: Angle) -> f64 {
        self.ln_at(angle.chord().powi(2)).exp()
    }
}

family::zonal!(AbelPoisson);

impl Known for AbelPoisson {
    fn profile(&self) -> Profile {
        self.profile.of(self)
    }

    fn known_facts(&self) -> Facts {
        DEFINITE
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        let h = Wide::from(self.h);
        let ratio = h * 2.0 / (h * h + 1.0.into());
        let next = |term: Wide, k: f64| term * ratio * (self.power() + k) / (k + 1.0);
        Some(family::series(family::terms(Wide::from_ln(self.ln_at(2.0)), next), order))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        let ln = self.sphere.intrinsic_dim() as f64 * (-self.h).ln_1p();
        let eigenvalues = family::terms(Wide::from_ln(ln) / (1.0 + self.h), |mu, _| mu * self.h);
        let spectrum = Spectrum::from_wide_eigenvalues(self.sphere, eigenvalues.take(degree + 1));
        Some(spectrum.and_then(|spectrum| spectrum.with_total(1.0)))
    }

    fn description(&self) -> Option<Description> {
        Some(Description::AbelPoisson { sphere: self.sphere, h: self.h })
    }
}
