//! A zonal kernel's eigenvalues.

use super::wide::Wide;
use super::{Gegenbauer, checks};
use crate::error::{Result, count_in, in_range};
use crate::sphere::{Angle, Sphere};

/// A negative remainder within this share of `K(1)` is the rounding of the masses.
const ROUNDING: f64 = 1e-12;

/// The eigenvalues `μ_l = E[K(t) P_l(t)]` of a zonal kernel, for the uniform probability measure.
///
/// Degree `l` has `N(d, l)` eigenfunctions, the spherical harmonics, and so the *mass*
/// `β_l = μ_l N(d, l)`. Then `K = Σ β_l P_l`, and the masses add up to `K(1)`. Every slice is indexed
/// by degree. Eigenvalues underflow in high dimension; their logarithms stay right.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let spectrum = Spectrum::from_eigenvalues(Sphere::S2, [1.0, 0.5, 0.25])?;
/// assert_eq!(spectrum.masses(), [1.0, 1.5, 1.25]);
/// assert_eq!(spectrum.value(Angle::ZERO), 3.75);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    masses: Gegenbauer,
    eigenvalues: Vec<f64>,
    ln_eigenvalues: Vec<f64>,
    multiplicities: Vec<f64>,
    ln_multiplicities: Vec<f64>,
    remainder: f64,
    errors: Option<Vec<f64>>,
}

impl Spectrum {
    /// The highest degree.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(TwoLayer::new(Sphere::S2).spectrum(Spectrum::MAX_DEGREE + 1).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub const MAX_DEGREE: usize = 20_000;

    /// The spectrum with the masses `β_l`, which may have either sign.
    ///
    /// # Errors
    /// [`NotFinite`](crate::Error::NotFinite) for NaN or an infinity,
    /// [`TooSmall`](crate::Error::TooSmall) for an empty list,
    /// [`TooLarge`](crate::Error::TooLarge) past [`MAX_DEGREE`](Self::MAX_DEGREE), and
    /// [`Overflow`](crate::Error::Overflow) if the masses have no finite sum.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S2, [1.0, 6.0])?.eigenvalues(), [1.0, 2.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_masses(sphere: Sphere, masses: impl AsRef<[f64]>) -> Result<Self> {
        checks::given("mass", masses.as_ref(), Self::MAX_DEGREE)?;
        Self::from_wide_masses(sphere, masses.as_ref().iter().map(|&mass| mass.into()))
    }

    /// The spectrum with the eigenvalues `μ_l`, which may have either sign.
    ///
    /// # Errors
    /// As [`from_masses`](Self::from_masses).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_eigenvalues(Sphere::S1, [1.0, -1.0])?.masses(), [1.0, -2.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_eigenvalues(sphere: Sphere, eigenvalues: impl AsRef<[f64]>) -> Result<Self> {
        checks::given("eigenvalue", eigenvalues.as_ref(), Self::MAX_DEGREE)?;
        Self::from_wide_eigenvalues(sphere, eigenvalues.as_ref().iter().map(|&mu| mu.into()))
    }

    /// The spectrum with the logarithms `ln μ_l`. A zero is `−∞`.
    ///
    /// # Errors
    /// As [`from_masses`](Self::from_masses).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let ln = [0.0, f64::NEG_INFINITY, -2000.0];
    /// let spectrum = Spectrum::from_ln_eigenvalues(Sphere::S2, ln)?;
    /// assert_eq!(spectrum.eigenvalues(), [1.0, 0.0, 0.0]);
    /// assert_eq!(spectrum.ln_eigenvalues(), ln);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_ln_eigenvalues(sphere: Sphere, logarithms: impl AsRef<[f64]>) -> Result<Self> {
        let logarithms = logarithms.as_ref();
        let spectrum = Self::from_wide_eigenvalues(sphere, exponentials(logarithms)?)?;
        Ok(Self { ln_eigenvalues: logarithms.to_vec(), ..spectrum })
    }

    /// The spectrum with the logarithms `ln β_l`. A zero is `−∞`.
    ///
    /// # Errors
    /// As [`from_masses`](Self::from_masses).
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_ln_masses(Sphere::S1, [0.0, 0.0])?.eigenvalues(), [1.0, 0.5]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_ln_masses(sphere: Sphere, logarithms: impl AsRef<[f64]>) -> Result<Self> {
        let logarithms = logarithms.as_ref();
        let mut spectrum = Self::from_wide_masses(sphere, exponentials(logarithms)?)?;
        let pairs = logarithms.iter().zip(&spectrum.ln_multiplicities);
        spectrum.ln_eigenvalues = pairs.map(|(mass, count)| mass - count).collect();
        Ok(spectrum)
    }

    /// The spectrum with masses of any size.
    pub(crate) fn from_wide_masses(
        sphere: Sphere,
        masses: impl IntoIterator<Item = Wide>,
    ) -> Result<Self> {
        let pairs = masses.into_iter().zip(multiplicities(sphere));
        Self::build(sphere, pairs.map(|(mass, count)| [mass / count, mass, count]).collect())
    }

    /// The spectrum with eigenvalues of any size.
    pub(crate) fn from_wide_eigenvalues(
        sphere: Sphere,
        eigenvalues: impl IntoIterator<Item = Wide>,
    ) -> Result<Self> {
        let pairs = eigenvalues.into_iter().zip(multiplicities(sphere));
        Self::build(sphere, pairs.map(|(mu, count)| [mu, mu * count, count]).collect())
    }

    /// Each row holds a degree's eigenvalue, mass and multiplicity.
    fn build(sphere: Sphere, rows: Vec<[Wide; 3]>) -> Result<Self> {
        let values = |i: usize| rows.iter().map(|row| row[i].value()).collect::<Vec<_>>();
        let logarithms = |i: usize| rows.iter().map(|row| row[i].ln()).collect();
        let masses = values(1);
        checks::summable(&masses)?;
        Ok(Self {
            masses: Gegenbauer::new(sphere, masses)?,
            eigenvalues: values(0),
            ln_eigenvalues: logarithms(0),
            multiplicities: values(2),
            ln_multiplicities: logarithms(2),
            remainder: 0.0,
            errors: None,
        })
    }

    /// The same spectrum with an estimate of each eigenvalue's error.
    pub(super) fn with_errors(self, errors: Vec<f64>) -> Self {
        Self { errors: Some(errors), ..self }
    }

    /// The spectrum of the polynomial that these degrees add up to.
    pub(crate) fn into_finite(self) -> Self {
        Self { remainder: 0.0, errors: None, ..self }
    }

    /// A polynomial's spectrum cut, or continued with zeros, to `degree`.
    pub(crate) fn resized(&self, degree: usize) -> Result<Self> {
        let resize = |values: &[f64], zero| {
            values.iter().copied().chain(std::iter::repeat(zero)).take(degree + 1).collect()
        };
        Ok(Self {
            eigenvalues: resize(&self.eigenvalues, 0.0),
            ln_eigenvalues: resize(&self.ln_eigenvalues, f64::NEG_INFINITY),
            remainder: self.masses().iter().skip(degree + 1).rfold(0.0, |sum, mass| sum + mass),
            ..Self::from_masses(self.sphere(), resize(self.masses(), 0.0))?
        })
    }

    /// Passes on a degree within the limit.
    pub(crate) fn check_degree(degree: usize) -> Result<usize> {
        count_in("the degree", degree, 0, Self::MAX_DEGREE)
    }

    /// The same degrees, as the start of a kernel with `K(1) = total`.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) unless the total is finite.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Spectrum::from_masses(Sphere::S2, [0.5, 0.25])?.with_total(1.0)?;
    /// assert_eq!(spectrum.remainder(), 0.25);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn with_total(self, total: f64) -> Result<Self> {
        in_range("the total mass", total, total.is_finite(), "(-∞, ∞)")?;
        // Large masses first: what is left shrinks, and its rounding with it.
        let left = checks::computed(self.masses().iter().fold(total, |left, mass| left - mass))?;
        let rounding = (-ROUNDING * total..0.0).contains(&left);
        Ok(Self { remainder: if rounding { 0.0 } else { left }, ..self })
    }

    /// The sphere whose harmonics are the eigenfunctions.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S1, [1.0])?.sphere(), Sphere::S1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sphere(&self) -> Sphere {
        self.masses.sphere()
    }

    /// The last degree that is held.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S2, [1.0, 0.0])?.degree(), 1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.masses.degree()
    }

    /// `μ_l`. One below the range of `f64` reads as zero.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S1, [1.0, 1.0])?.eigenvalues(), [1.0, 0.5]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// `ln |μ_l|`, which is `−∞` only at a zero, or where quadrature can't tell `μ_l` from one.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Spectrum::from_masses(Sphere::in_ambient(768)?, [1.0; 401])?;
    /// assert_eq!(spectrum.eigenvalues()[400], 0.0);
    /// assert!((spectrum.ln_eigenvalues()[400] + 746.3746161).abs() < 1e-7);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_eigenvalues(&self) -> &[f64] {
        &self.ln_eigenvalues
    }

    /// `β_l = μ_l N(d, l)`, the coefficient of `P_l` in the kernel.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_eigenvalues(Sphere::S2, [1.0; 3])?.masses(), [1.0, 3.0, 5.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn masses(&self) -> &[f64] {
        self.masses.coefficients()
    }

    /// `N(d, l)`. One above the range of `f64` reads as infinity.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Spectrum::from_masses(Sphere::S2, [1.0; 3])?;
    /// assert_eq!(spectrum.multiplicities(), [1.0, 3.0, 5.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn multiplicities(&self) -> &[f64] {
        &self.multiplicities
    }

    /// `ln N(d, l)`, which is always finite.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Spectrum::from_masses(Sphere::S2, [1.0; 2])?;
    /// assert_eq!(spectrum.ln_multiplicities(), [0.0, 3_f64.ln()]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn ln_multiplicities(&self) -> &[f64] {
        &self.ln_multiplicities
    }

    /// `K(1) − Σ β_l`, the mass beyond the last degree and in any degrees that quadrature could not
    /// resolve; zero if no total was given.
    ///
    /// For a positive definite kernel it bounds the error of [`value`](Self::value) at every angle.
    /// It is a difference, so its own error is relative to `K(1)`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S2, [1.0])?.remainder(), 0.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn remainder(&self) -> f64 {
        self.remainder
    }

    /// An estimate from above of each eigenvalue's absolute error, if they came from quadrature.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let spectrum = Custom::from_cosine(Sphere::S2, f64::abs).spectrum(2)?;
    /// assert!((spectrum.eigenvalues()[2] - 0.125).abs() <= spectrum.errors().unwrap()[2]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn errors(&self) -> Option<&[f64]> {
        self.errors.as_deref()
    }

    /// `Σ β_l P_l` at an angle: the kernel without its remainder.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Spectrum::from_masses(Sphere::S2, [3.0, 1.0])?.value(Angle::STRAIGHT), 2.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn value(&self, angle: Angle) -> f64 {
        self.masses.value(angle)
    }
}

fn exponentials(logarithms: &[f64]) -> Result<impl Iterator<Item = Wide>> {
    let zero_allowed = |&ln: &f64| if ln == f64::NEG_INFINITY { 0.0 } else { ln };
    let others: Vec<f64> = logarithms.iter().map(zero_allowed).collect();
    checks::given("logarithm", &others, Spectrum::MAX_DEGREE)?;
    Ok(logarithms.iter().map(|&ln| Wide::from_ln(ln)))
}

/// `N(d, 0), N(d, 1), …`: sums of two binomial coefficients, each built by its ratios.
pub(crate) fn multiplicities(sphere: Sphere) -> impl Iterator<Item = Wide> {
    let shift = sphere.ambient_dim() as f64 - 2.0;
    let (mut binomial, mut previous) = (Wide::from(1.0), Wide::from(0.0));
    (1_u32..).map(f64::from).map(move |next| {
        let count = binomial + previous;
        (previous, binomial) = (binomial, binomial * (next + shift) / next);
        count
    })
}
