//! The angle between two points, held so that neither end of `[0, π]` loses digits.

use std::f64::consts::PI;

use super::rows::sum_of_products;
use crate::error::{Result, in_range};

/// How far past ±1 rounding can take the dot product of two unit vectors.
const COSINE_EXCESS: f64 = 32.0 * f64::EPSILON;

/// An angle θ in `[0, π]`: the argument of every zonal kernel.
///
/// A cosine cannot tell 1e-9 from 0, and radians cannot tell π − 1e-17 from π. An `Angle` holds
/// `sin(θ/2)`, `cos(θ/2)` and `cos θ`, and so keeps its digits at both ends.
///
/// ```
/// use spherical_kernels::Angle;
///
/// let tiny = Angle::from_radians(1e-9)?;
/// assert_eq!((tiny.cosine(), tiny.chord()), (1.0, 1e-9));
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)] // `GaussRule` keeps angles in a buffer of numbers.
pub struct Angle {
    half_sine: f64,
    half_cosine: f64,
    cosine: f64,
}

impl Angle {
    /// The angle between a point and itself.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::ZERO.radians(), 0.0);
    /// ```
    pub const ZERO: Self = Self::from_parts(0.0, 1.0, 1.0);

    /// The angle between a point and its antipode: exactly π, which no `f64` is.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.sine(), 0.0);
    /// ```
    pub const STRAIGHT: Self = Self::from_parts(1.0, 0.0, -1.0);

    /// The angle of `theta` radians.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `theta` is NaN or outside `[0, π]`.
    ///
    /// ```
    /// use spherical_kernels::Angle;
    ///
    /// approx::assert_ulps_eq!(Angle::from_radians(1.0)?.cosine(), 1.0_f64.cos());
    /// assert!(Angle::from_radians(4.0).is_err());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_radians(theta: f64) -> Result<Self> {
        let theta = in_range("the angle", theta, (0.0..=PI).contains(&theta), "[0, π]")?.abs();
        let (half_sine, half_cosine) = libm::sincos(0.5 * theta);
        Ok(Self::from_parts(half_sine, half_cosine, libm::cos(theta)))
    }

    /// The angle whose cosine is `t`. A dot product that rounding took past ±1, by up to 7e-15,
    /// counts as ±1.
    ///
    /// # Errors
    /// [`OutOfRange`](crate::Error::OutOfRange) if `t` is NaN or farther outside `[-1, 1]`.
    ///
    /// ```
    /// use spherical_kernels::Angle;
    ///
    /// assert_eq!(Angle::from_cosine(0.3)?.cosine(), 0.3);
    /// assert_eq!(Angle::from_cosine(1.0 + f64::EPSILON)?, Angle::ZERO);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn from_cosine(t: f64) -> Result<Self> {
        let accepted = t.abs() <= 1.0 + COSINE_EXCESS;
        let t = in_range("the cosine", t, accepted, "[-1, 1]")?.clamp(-1.0, 1.0);
        Ok(Self::from_parts((0.5 * (1.0 - t)).sqrt(), (0.5 * (1.0 + t)).sqrt(), t))
    }

    /// The angle between two unit vectors of one dimension, from `|x − z|` and `|x + z|`.
    #[inline]
    pub(crate) fn between(x: &[f64], z: &[f64]) -> Self {
        let apart = sum_of_products(x, z, |x, z| (x - z) * (x - z));
        let along = sum_of_products(x, z, |x, z| (x + z) * (x + z));
        // The total is 4 but for rounding. Dividing by it makes both ends exact.
        let total = apart + along;
        Self::from_parts((apart / total).sqrt(), (along / total).sqrt(), (along - apart) / total)
    }

    /// The angle with these values of `sin(θ/2)` and `cos(θ/2)`, unchecked.
    #[inline]
    pub(crate) const fn from_halves(half_sine: f64, half_cosine: f64) -> Self {
        let cosine = (half_cosine - half_sine) * (half_cosine + half_sine);
        Self::from_parts(half_sine, half_cosine, cosine)
    }

    /// The angle with these values of `sin(θ/2)`, `cos(θ/2)` and `cos θ`, unchecked.
    #[inline]
    pub(crate) const fn from_parts(half_sine: f64, half_cosine: f64, cosine: f64) -> Self {
        Self { half_sine, half_cosine, cosine }
    }

    /// `π − θ`: the angle to the other point's antipode.
    #[inline]
    pub(crate) fn opposite(self) -> Self {
        Self::from_parts(self.half_cosine, self.half_sine, -self.cosine)
    }

    /// θ, the distance along the sphere.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.radians(), std::f64::consts::PI);
    /// ```
    #[inline]
    pub fn radians(self) -> f64 {
        2.0 * self.half_sine.atan2(self.half_cosine)
    }

    /// `cos θ`, the dot product of the two points.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.cosine(), -1.0);
    /// ```
    #[inline]
    pub fn cosine(self) -> f64 {
        self.cosine
    }

    /// `sin θ`.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.sine(), 0.0);
    /// ```
    #[inline]
    pub fn sine(self) -> f64 {
        (2.0 * self.half_sine * self.half_cosine).min(1.0)
    }

    /// `2 sin(θ/2)`, the straight-line distance between the two points.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.chord(), 2.0);
    /// ```
    #[inline]
    pub fn chord(self) -> f64 {
        2.0 * self.half_sine
    }

    /// `sin(θ/2)`, which keeps its digits near 0.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.half_sine(), 1.0);
    /// ```
    #[inline]
    pub fn half_sine(self) -> f64 {
        self.half_sine
    }

    /// `cos(θ/2)`, which keeps its digits near π.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::Angle::STRAIGHT.half_cosine(), 0.0);
    /// ```
    #[inline]
    pub fn half_cosine(self) -> f64 {
        self.half_cosine
    }
}
