//! The kernel that has a given spectrum.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::zonal::Known;
use super::{Description, Zonal};
use crate::error::{Error, Result};
use crate::expansion::{Spectrum, Taylor, gegenbauer};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// The polynomial kernel `K(t) = Σ μ_l N(d, l) P_l(t)` with the eigenvalues of a [`Spectrum`].
///
/// It is positive definite if none of them is negative. Matrices sum it on vectors, in time
/// proportional to the degree.
///
/// # Accuracy
/// Entries are within `1e-11 Σ |β_l|`, which is `1e-11 K(1)` for a positive definite kernel.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let eigenvalues: Vec<f64> = (0..30).map(|l| 0.5_f64.powi(l)).collect();
/// let kernel = Spectral::new(Spectrum::from_eigenvalues(Sphere::S2, eigenvalues)?)?;
/// let gram = kernel.gram(&Points::fibonacci(1000)?)?;
/// assert!((gram.mean().unwrap() - 1.0).abs() < 1e-4);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
pub struct Spectral {
    spectrum: Arc<Spectrum>,
    profile: Arc<OnceLock<Profile>>,
    /// The endless series that this one was cut from, and the error of that.
    origin: Option<(Description, f64)>,
}

impl Spectral {
    /// The kernel with these eigenvalues and no others: the spectrum's remainder is dropped.
    ///
    /// # Errors
    /// [`Error::Overflow`] if the masses are too near the end of `f64` to be summed.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let kernel = Spectral::new(Spectrum::from_masses(Sphere::S2, [1.0, 2.0])?)?;
    /// assert_eq!(kernel.at_cosine(0.25)?, 1.5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(spectrum: Spectrum) -> Result<Self> {
        // Partial sums of the Chebyshev recurrence reach the peak times the degree squared.
        let peak: f64 = spectrum.masses().iter().map(|mass| mass.abs()).sum();
        if !(2.0 * peak * (spectrum.masses().len() as f64).powi(2)).is_finite() {
            let remedy = "scale the spectrum down";
            return Err(Error::Overflow { what: "the kernel's peak", remedy });
        }
        Ok(Self { spectrum: spectrum.into_finite().into(), profile: Arc::default(), origin: None })
    }

    /// The sphere of its inputs.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectral::new(Spectrum::from_masses(Sphere::S1, [1.0])?)?.sphere(), Sphere::S1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sphere(&self) -> Sphere {
        self.spectrum.sphere()
    }

    /// The last degree of its spectrum.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectral::new(Spectrum::from_masses(Sphere::S2, [1.0; 4])?)?.degree(), 3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.spectrum.degree()
    }

    /// A bound on the distance, at any angle, from a [`heat`](Self::heat) or
    /// [`matern`](Self::matern) kernel to its endless series. It is 0 for a kernel from `new`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Spectral::heat(Sphere::S2, 0.01)?.truncation_error() <= 1e-15);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn truncation_error(&self) -> f64 {
        self.origin.as_ref().map_or(0.0, |origin| origin.1)
    }

    pub(super) fn cut_from(self, origin: Description, error: f64) -> Self {
        Self { origin: Some((origin, error)), ..self }
    }

    /// The profile, whose values at 1 and −1 come from `ends` if this call makes it.
    pub(super) fn profile_ending(&self, ends: impl Fn(Angle) -> f64) -> Profile {
        let build = || {
            let terms = gegenbauer::to_chebyshev(self.sphere(), self.spectrum.masses());
            Profile::chebyshev(&terms, [ends(Angle::ZERO), ends(Angle::STRAIGHT)])
        };
        self.profile.get_or_init(build).clone()
    }
}

impl Zonal for Spectral {
    fn value(&self, angle: Angle) -> f64 {
        self.spectrum.value(angle)
    }

    fn domain(&self) -> Option<Sphere> {
        Some(self.sphere())
    }

    fn known(&self) -> Option<&dyn Known> {
        Some(self)
    }
}

impl Known for Spectral {
    fn profile(&self) -> Profile {
        self.profile_ending(|angle| self.value(angle))
    }

    fn known_facts(&self) -> Facts {
        let masses = self.spectrum.masses();
        let mut present = (0..masses.len()).filter(|&l| masses[l] != 0.0);
        let degree = present.clone().next_back().unwrap_or(0);
        let rank = present.try_fold(0_usize, |rank, l| {
            rank.checked_add(self.sphere().multiplicity(l).ok()?.try_into().ok()?)
        });
        Facts { rank, definite: masses.iter().all(|&mass| mass >= 0.0), degree: Some(degree) }
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        let masses = self.spectrum.masses().iter().map(|&mass| mass.into());
        Some(gegenbauer::to_powers(self.sphere(), masses, order))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        Some(self.spectrum.resized(degree))
    }

    fn description(&self) -> Option<Description> {
        if let Some((origin, _)) = &self.origin {
            return Some(origin.clone());
        }
        let masses = self.spectrum.masses().to_vec();
        Some(Description::Spectral { sphere: self.sphere(), masses })
    }
}

impl PartialEq for Spectral {
    fn eq(&self, other: &Self) -> bool {
        (self.sphere(), self.spectrum.masses()) == (other.sphere(), other.spectrum.masses())
    }
}

impl fmt::Debug for Spectral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Spectral");
        fields.field("sphere", &self.sphere()).field("degree", &self.degree());
        fields.finish_non_exhaustive()
    }
}
