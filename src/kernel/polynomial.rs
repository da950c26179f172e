//! Powers of the shifted cosine.

use super::zonal::Known;
use super::{Description, Spectral, family};
use crate::error::{Error, Result, count_in, in_range};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// The polynomial kernel `K(t) = (t + offset)^degree`: scikit-learn's, with `gamma = 1`.
///
/// # Accuracy
/// Entries are as those of [`Spectral`]. Both expansions are sums of positive terms, which keep
/// their relative accuracy.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let kernel = Polynomial::new(Sphere::S2, 3, 1.0)?;
/// assert_eq!(kernel.taylor(4)?.coefficients(), [1.0, 3.0, 3.0, 1.0, 0.0]);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    sphere: Sphere,
    offset: f64,
    powers: Taylor,
    series: Spectral,
}

impl Polynomial {
    /// The highest degree.
    pub const MAX_DEGREE: usize = 1000;

    /// The kernel of all polynomials up to `degree`, or of those of its parity if `offset` is 0.
    ///
    /// # Errors
    /// [`Error::TooSmall`] or [`Error::TooLarge`] for a degree outside `1..=MAX_DEGREE`,
    /// [`Error::OutOfRange`] for a negative or infinite offset, and [`Error::Overflow`] if the peak
    /// is too high for `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Polynomial::new(Sphere::S2, 2, -1.0).is_err());
    /// ```
    pub fn new(sphere: Sphere, degree: usize, offset: f64) -> Result<Self> {
        let n = count_in("the degree", degree, 1, Self::MAX_DEGREE)? as f64;
        in_range("the offset", offset, (0.0..f64::INFINITY).contains(&offset), "[0, ∞)")?;
        let next = |term: Wide, k: f64| term * offset * (n - k) / (k + 1.0);
        let mut falling: Vec<Wide> = family::terms(1.0.into(), next).take(degree + 1).collect();
        falling.reverse();
        let kernel = family::series(falling.into_iter(), degree).and_then(|powers| {
            let masses = powers.to_gegenbauer(sphere)?;
            let series = Spectral::new(Spectrum::from_masses(sphere, masses.coefficients())?)?;
            Ok(Self { sphere, offset, powers, series })
        });
        let remedy = "use a lower degree or offset";
        kernel.or(Err(Error::Overflow { what: "the polynomial kernel's peak", remedy }))
    }

    fn at(&self, angle: Angle) -> f64 {
        (angle.cosine() + self.offset).powf(self.powers.order() as f64)
    }
}

family::zonal!(Polynomial);

impl Known for Polynomial {
    fn profile(&self) -> Profile {
        self.series.profile_ending(|angle| self.at(angle))
    }

    fn known_facts(&self) -> Facts {
        self.series.known_facts()
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        Some(self.powers.clone().with_order(order))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        self.series.known_spectrum(degree)
    }

    fn description(&self) -> Option<Description> {
        let Self { sphere, offset, .. } = *self;
        Some(Description::Polynomial { sphere, degree: self.powers.order(), offset })
    }
}
