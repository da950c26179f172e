//! The Matérn kernels of the chord whose smoothness is half an odd number.

use std::f64::consts::SQRT_2;
use std::fmt;

use super::Description;
use super::family::{self, DEFINITE, Fitted};
use super::zonal::Known;
use crate::error::Result;
use crate::expansion::rodrigues::{LocalSeries, masses};
use crate::expansion::wide::Wide;
use crate::expansion::{Spectrum, Taylor};
use crate::gram::{Facts, Profile};
use crate::sphere::{Angle, Sphere};

/// The smoothness `ν` of a [`Matern`] kernel, with its formula in `x = √(2ν) |x − z| / range`.
///
/// ```
/// assert_eq!(spherical_kernels::prelude::Smoothness::ThreeHalves.to_string(), "3/2");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Smoothness {
    /// `e⁻ˣ`, for fields that are continuous but rough.
    Half,
    /// `(1 + x) e⁻ˣ`, for fields with one derivative.
    ThreeHalves,
    /// `(1 + x + x²/3) e⁻ˣ`, for fields with two.
    FiveHalves,
}

impl Smoothness {
    /// The number `ν`.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::prelude::Smoothness::FiveHalves.nu(), 2.5);
    /// ```
    pub const fn nu(self) -> f64 {
        match self {
            Self::Half => 0.5,
            Self::ThreeHalves => 1.5,
            Self::FiveHalves => 2.5,
        }
    }

    /// `eˣ` times the coefficients of `1, y, …` in the kernel at `x √(1 − y)`, up to the first
    /// index above `ν`.
    fn leading(self, x: f64) -> ([f64; 4], usize) {
        let square = x * x;
        match self {
            Self::Half => ([1.0, 0.5 * x, 0.0, 0.0], 2),
            Self::ThreeHalves => ([1.0 + x, 0.5 * square, square * x / 8.0, 0.0], 3),
            Self::FiveHalves => {
                let (first, fourth) = (square * (1.0 + x) / 6.0, square * square);
                ([1.0 + x + square / 3.0, first, fourth / 24.0, fourth * x / 144.0], 4)
            }
        }
    }
}

impl fmt::Display for Smoothness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/2", 2.0 * self.nu())
    }
}

/// The Matérn kernel of the chord `|x − z|`, as scikit-learn's `Matern`. [`Smoothness`] has the
/// formulas.
///
/// It is positive definite on every sphere, and its eigenvalues fall like `l^(1 − d − 2ν)`.
/// [`Spectral::matern`](super::Spectral::matern) takes any `ν`.
///
/// # Accuracy
/// [`taylor`](super::Zonal::taylor) and the masses of [`spectrum`](super::Zonal::spectrum) are
/// within a relative `1e-12` in tables with ranges from 0.01 to 30. In high dimension a narrow
/// kernel's masses can have an absolute error of `1e-20` besides.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let kernel = Matern::new(Sphere::S2, Smoothness::Half, 2.0)?;
/// approx::assert_ulps_eq!(kernel.at_cosine(-1.0)?, (-1.0_f64).exp());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Matern {
    sphere: Sphere,
    smoothness: Smoothness,
    range: f64,
    profile: Fitted,
}

impl Matern {
    /// The kernel whose length scale is the chord `range`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) for a range outside `[1e-6, 1e6]`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(Matern::new(Sphere::S2, Smoothness::Half, f64::NAN).is_err());
    /// ```
    pub fn new(sphere: Sphere, smoothness: Smoothness, range: f64) -> Result<Self> {
        let range = family::checked_range(range)?;
        Ok(Self { sphere, smoothness, range, profile: Fitted::default() })
    }

    fn distance(&self, chord: f64) -> f64 {
        (2.0 * self.smoothness.nu()).sqrt() * chord / self.range
    }

    fn at(&self, angle: Angle) -> f64 {
        let x = self.distance(angle.chord());
        self.smoothness.leading(x).0[0] * (-x).exp()
    }

    /// The series in `y` of the kernel at `chord √(1 − y)`. Its terms are Bessel functions `K`,
    /// whose recurrence adds positive numbers.
    fn about(&self, chord: f64, order: usize) -> Vec<f64> {
        let (x, nu) = (self.distance(chord), self.smoothness.nu());
        let ((leading, count), decay) = (self.smoothness.leading(x), Wide::from_ln(-x));
        let mut terms: Vec<Wide> = leading[..count].iter().map(|&term| decay * term).collect();
        for last in count - 1..order {
            let n = last as f64;
            let sum = terms[last] * (n - nu) + terms[last - 1] * (0.25 * x * x / n);
            terms.push(sum / (n + 1.0));
        }
        terms.into_iter().take(order + 1).map(Wide::value).collect()
    }
}

family::zonal!(Matern);

impl LocalSeries for Matern {
    fn step(&self, angle: Angle) -> f64 {
        2.0 * angle.half_sine().powi(2)
    }

    fn series(&self, angle: Angle, order: usize) -> Vec<f64> {
        self.about(angle.chord(), order)
    }

    fn clearance(&self) -> [f64; 2] {
        [self.distance(1.0).recip(), f64::INFINITY]
    }

    fn cost(&self, order: usize) -> f64 {
        100.0 + 60.0 * order as f64
    }
}

impl Known for Matern {
    fn profile(&self) -> Profile {
        self.profile.of(self)
    }

    fn known_facts(&self) -> Facts {
        DEFINITE
    }

    fn known_taylor(&self, order: usize) -> Option<Result<Taylor>> {
        Some(Taylor::computed(self.about(SQRT_2, order)))
    }

    fn known_spectrum(&self, degree: usize) -> Option<Result<Spectrum>> {
        let masses = masses(self, self.sphere, degree);
        Some(masses.and_then(|masses| Spectrum::from_masses(self.sphere, masses)?.with_total(1.0)))
    }

    fn description(&self) -> Option<Description> {
        let Self { sphere, smoothness, range, .. } = *self;
        Some(Description::Matern { sphere, smoothness, range })
    }
}
