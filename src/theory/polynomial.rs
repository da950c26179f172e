//! Polynomials on the sphere, as sums of zonal ones.

use ndarray::{Array1, Array2};

use crate::error::{Error, Result, count_in, same_length};
use crate::expansion::wide::Wide;
use crate::expansion::{Gegenbauer, Spectrum, Taylor};
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::{Angle, Points, Sphere};
use crate::values::Values;

/// Coefficients stop here, so that no sum over all axes and degrees overflows.
const LARGEST_COEFFICIENT: f64 = 1e300;

const OVERFLOW: Error = Error::Overflow {
    what: "a coefficient of the polynomial",
    remedy: "lower its degree or scale it down",
};

/// `f(x) = Σᵢ pᵢ(x · aᵢ)`: a sum of polynomials, each along its own axis.
///
/// Every polynomial on the sphere has this form, and one term is a zonal polynomial. For another
/// zonal function, take the masses of its [spectrum](crate::Zonal::spectrum) as Gegenbauer
/// coefficients.
///
/// ```
/// # use spherical_kernels::prelude::*;
/// let square = Taylor::new(vec![0.0, 0.0, 1.0])?;
/// let along = |axis: [f64; 2]| RidgePolynomial::new(&axis, &square);
/// let one = along([1.0, 0.0])?.plus(&along([0.0, 1.0])?)?; // x₁² + x₂² on the circle
/// assert_eq!(one.norms_by_degree(), [1.0, 0.0, 0.0]);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RidgePolynomial {
    /// Distinct unit axes, at least one.
    pub(super) axes: Points,
    pub(super) profiles: Vec<Gegenbauer>,
}

impl RidgePolynomial {
    /// The highest degree.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::RidgePolynomial::MAX_DEGREE, 20_000);
    /// ```
    pub const MAX_DEGREE: usize = Spectrum::MAX_DEGREE;

    /// The most axes.
    ///
    /// ```
    /// assert_eq!(spherical_kernels::RidgePolynomial::MAX_AXES, 4096);
    /// ```
    pub const MAX_AXES: usize = 1 << 12;

    /// `x ↦ p(x · a)`, for a vector `a` of any length. Its size sets the sphere.
    ///
    /// # Errors
    /// [`Error::NotFinite`] or [`Error::TooSmall`] unless `a` has two or more finite coordinates,
    /// [`Error::TooLarge`] past [`Self::MAX_DEGREE`], and [`Error::Overflow`] for a coefficient
    /// above 1e300.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[3.0, 4.0], &Taylor::new(vec![0.0, 1.0])?)?;
    /// approx::assert_relative_eq!(f.norm(), 5.0 / 2.0_f64.sqrt(), max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(a: &(impl Values + ?Sized), p: &Taylor) -> Result<Self> {
        count_in("the degree", p.order(), 0, Self::MAX_DEGREE)?;
        let mut row = as_row(a)?;
        let length = row.iter().copied().fold(0.0, f64::hypot);
        if length == 0.0 {
            row.fill(1.0); // A constant, which any axis carries.
        }
        let axes = Points::normalized(&row)?;
        let scales = std::iter::successors(Some(Wide::from(1.0)), |&scale| Some(scale * length));
        let scaled = scales.zip(p.coefficients()).map(|(scale, &c)| (scale * c).value());
        let powers = in_bounds(scaled.collect())?;
        let expand = |powers: Vec<f64>| Taylor::new(powers)?.to_gegenbauer(axes.sphere());
        let sizes = expand(powers.iter().map(|c| c.abs()).collect())?;
        let kept = |(&c, &size): (&f64, &f64)| unless_cancelled(c, size);
        let series = expand(powers)?;
        let coefficients = series.coefficients().iter().zip(sizes.coefficients()).map(kept);
        let profiles = vec![profile(axes.sphere(), coefficients.collect())?];
        Ok(Self { axes, profiles })
    }

    /// `x ↦ p(x · a / |a|)`, for a Gegenbauer series `p`.
    ///
    /// # Errors
    /// As [`Self::new`], with [`Error::ZeroRow`] for an axis of zeros and
    /// [`Error::DimensionMismatch`] for one of another sphere.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::zonal(&[0.0, 0.0, 2.0], &Gegenbauer::polynomial(Sphere::S2, 4)?)?;
    /// approx::assert_relative_eq!(f.norm(), 1.0 / 3.0, max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn zonal(axis: &(impl Values + ?Sized), p: &Gegenbauer) -> Result<Self> {
        count_in("the degree", p.degree(), 0, Self::MAX_DEGREE)?;
        let axes = Points::normalized(&as_row(axis)?)?;
        p.sphere().expect(axes.sphere())?;
        Ok(Self { axes, profiles: vec![profile(p.sphere(), p.coefficients().to_vec())?] })
    }

    /// The sum of two polynomials. Terms on the same axis, or on opposite ones, are merged.
    ///
    /// # Errors
    /// [`Error::DimensionMismatch`] for another sphere, [`Error::TooLarge`] past
    /// [`Self::MAX_AXES`], and [`Error::Overflow`] for a coefficient above 1e300.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// assert_eq!(f.clone().plus(&f)?.profiles().len(), 1);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn plus(mut self, other: &Self) -> Result<Self> {
        let sphere = self.sphere();
        sphere.expect(other.sphere())?;
        let mut fresh = Vec::new();
        for (j, term) in other.profiles.iter().enumerate() {
            let shared = (0..self.axes.len()).find_map(|i| {
                let pairs = || self.axes.row(i).iter().zip(other.axes.row(j));
                let sign = [1.0, -1.0].into_iter().find(|s| pairs().all(|(a, b)| *a == s * b));
                Some((i, sign?))
            });
            let Some((i, sign)) = shared else {
                fresh.push(j);
                self.profiles.push(term.clone());
                continue;
            };
            let mut sum = self.profiles[i].coefficients().to_vec();
            sum.resize(sum.len().max(term.degree() + 1), 0.0);
            for (l, c) in term.coefficients().iter().enumerate() {
                let c = if l % 2 == 0 { *c } else { sign * c };
                sum[l] = unless_cancelled(sum[l] + c, sum[l].abs() + c.abs());
            }
            self.profiles[i] = profile(sphere, sum)?;
        }
        count_in("the number of axes", self.profiles.len(), 1, Self::MAX_AXES)?;
        Ok(Self { axes: self.axes.concat(&other.axes.select(&fresh)?)?, ..self })
    }

    /// The sphere that the polynomial lives on.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// assert_eq!(f.sphere(), Sphere::S2);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn sphere(&self) -> Sphere {
        self.axes.sphere()
    }

    /// The highest degree among the terms.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// assert_eq!(f.degree(), 3);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.profiles.iter().map(Gegenbauer::degree).fold(0, usize::max)
    }

    /// The axes `aᵢ`, of unit length.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// assert_eq!(f.axes().as_slice(), [1.0, 0.0, 0.0]);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn axes(&self) -> &Points {
        &self.axes
    }

    /// The polynomials `pᵢ`, one for each axis.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// approx::assert_relative_eq!(f.profiles()[0].coefficients()[3], 0.4);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn profiles(&self) -> &[Gegenbauer] {
        &self.profiles
    }

    /// The value at each point.
    ///
    /// # Errors
    /// [`Error::DimensionMismatch`] for points of another sphere, and [`Error::OutOfMemory`].
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let f = RidgePolynomial::new(&[1.0, 0.0, 0.0], &Taylor::new(vec![0.0, 0.0, 0.0, 1.0])?)?; // x₁³
    /// approx::assert_relative_eq!(f.values(&f.axes().antipodes())?[0], -1.0);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn values(&self, points: &Points) -> Result<Array1<f64>> {
        const CHUNK: usize = 256;
        self.sphere().expect(points.sphere())?;
        let purpose = Purpose { what: "the values", remedy: "give fewer points at a time" };
        let mut values = purpose.zeros(points.len(), 1)?;
        let cost = points.len() as f64 * self.nanoseconds_a_point();
        parallel::for_each(
            values.chunks_mut(CHUNK).enumerate(),
            cost,
            || (),
            |(), (chunk, out)| {
                let mut angles = [Angle::ZERO; CHUNK];
                for (i, profile) in self.profiles.iter().enumerate() {
                    let axis = self.axes.row(i);
                    let rows = points.as_slice()[chunk * CHUNK * axis.len()..].chunks(axis.len());
                    angles
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(angle, x)| *angle = Angle::between(x, axis));
                    profile.add_values(&angles[..out.len()], out);
                }
            },
        );
        Ok(values.into())
    }

    /// The rough cost of summing every term at one point.
    pub(super) fn nanoseconds_a_point(&self) -> f64 {
        (self.profiles.len() * (10 + self.sphere().ambient_dim() + 4 * self.degree())) as f64
    }

    /// The polynomial with each coefficient `c` of degree `l` replaced by `change(l, c)`. Zeros
    /// stay as they are.
    pub(super) fn filtered(&self, change: impl Fn(usize, f64) -> f64) -> Result<Self> {
        let change = |(l, &c): (usize, &f64)| if c == 0.0 { 0.0 } else { change(l, c) };
        let profiles = self.profiles.iter().map(|p| {
            profile(self.sphere(), p.coefficients().iter().enumerate().map(change).collect())
        });
        Ok(Self { axes: self.axes.clone(), profiles: profiles.collect::<Result<_>>()? })
    }
}

/// A vector as a matrix of one row.
fn as_row(vector: &(impl Values + ?Sized)) -> Result<Array2<f64>> {
    let column = vector.to_columns()?;
    same_length("column in the axis", 1, column.ncols())?;
    Ok(column.reversed_axes())
}

fn in_bounds(coefficients: Vec<f64>) -> Result<Vec<f64>> {
    let bounded = coefficients.iter().all(|c| c.abs() <= LARGEST_COEFFICIENT);
    if bounded { Ok(coefficients) } else { Err(OVERFLOW) }
}

/// A series without its trailing zeros.
fn profile(sphere: Sphere, mut coefficients: Vec<f64>) -> Result<Gegenbauer> {
    coefficients.truncate(coefficients.iter().rposition(|&c| c != 0.0).unwrap_or(0) + 1);
    Gegenbauer::new(sphere, in_bounds(coefficients)?)
}

/// A `sum` of terms whose magnitudes add up to `size`. One that cancels to rounding is 0, so that
/// its degree does not count as unlearnable.
fn unless_cancelled(sum: f64, size: f64) -> f64 {
    if sum.abs() > 8.0 * f64::EPSILON * size { sum } else { 0.0 }
}
