//! Points and weights that integrate polynomials over a sphere.
//!
//! A rule of degree `n` has `Σ wᵢ f(xᵢ) = ∫ f` for every polynomial `f` of degree up to `n`. The
//! integral is under the surface measure, as in the needlet paper, so the weights sum to the area.
//!
//! | Rule | Points | Weights |
//! |---|---|---|
//! | [`Cubature::gauss`] | a grid | positive |
//! | [`Cubature::min_norm`] | yours | those of least norm: Proposition 5.11 of the needlet paper |

mod convolution;
mod gauss;
mod min_norm;

use std::fmt;

use ndarray::{Array1, ArrayView1, Axis};

use crate::error::{Error, Result, representable};
use crate::sphere::{Points, Sphere};
use crate::values::{self, Values};

/// The terms of a partial sum. Summing in two stages keeps the rounding of long sums small.
const RUN: usize = 1024;

/// A rule `Σ wᵢ f(xᵢ)` for the surface integral of `f`, exact for polynomials up to a degree.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let rule = Cubature::gauss(Sphere::S2, 20)?;
/// let heights = rule.points().view().column(2).mapv(f64::exp);
/// let exact = Sphere::S2.area() * 1.0_f64.sinh();
/// approx::assert_relative_eq!(rule.integrate(&heights)?, exact, max_relative = 1e-14);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Cubature {
    points: Points,
    weights: Array1<f64>,
    degree: usize,
}

impl Cubature {
    /// The points at which to take a function's values.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Cubature::gauss(Sphere::S1, 5)?.points().len(), 6);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The weight of each point. They sum to the sphere's area.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rule = Cubature::gauss(Sphere::S2, 5)?;
    /// approx::assert_abs_diff_eq!(rule.weights().sum(), Sphere::S2.area(), epsilon = 1e-13);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn weights(&self) -> ArrayView1<'_, f64> {
        self.weights.view()
    }

    /// The degree up to which the rule was built to be exact.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert_eq!(Cubature::gauss(Sphere::S2, 5)?.degree(), 5);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// `Σ wᵢ f(xᵢ)`, from the value of `f` at each point.
    ///
    /// # Errors
    /// As [`integrate_many`](Self::integrate_many), and [`Error::Unsupported`] unless there is
    /// one column of values.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rule = Cubature::gauss(Sphere::S1, 2)?;
    /// let squares = rule.points().view().column(0).pow2();
    /// approx::assert_abs_diff_eq!(rule.integrate(&squares)?, std::f64::consts::PI, epsilon = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn integrate(&self, values: &(impl Values + ?Sized)) -> Result<f64> {
        match self.integrate_many(values)?.as_slice() {
            Some(&[integral]) => Ok(integral),
            _ => Err(Error::Unsupported {
                what: "`integrate` takes one column of values",
                remedy: "call `integrate_many`",
            }),
        }
    }

    /// The integral of each column of `values`, which has a row for each point.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] or [`Error::NotFinite`] for bad values, and [`Error::Overflow`]
    /// for an integral beyond `f64`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let rule = Cubature::gauss(Sphere::S2, 2)?;
    /// for moment in rule.integrate_many(&rule.points().view().pow2())? {
    ///     approx::assert_abs_diff_eq!(moment, Sphere::S2.area() / 3.0, epsilon = 1e-14);
    /// }
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn integrate_many(&self, values: &(impl Values + ?Sized)) -> Result<Array1<f64>> {
        let values = values::checked(values, self.points.len(), ["value", "values"])?;
        let mut integrals = Array1::zeros(values.ncols());
        let weights = self.weights.axis_chunks_iter(Axis(0), RUN);
        for (run, weights) in values.axis_chunks_iter(Axis(0), RUN).zip(weights) {
            integrals += &weights.dot(&run);
        }
        representable("an integral", &integrals, "scale the values down")?;
        Ok(integrals)
    }
}

impl fmt::Debug for Cubature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cubature")
            .field("sphere", &self.points.sphere())
            .field("degree", &self.degree)
            .field("points", &self.points.len())
            .finish_non_exhaustive()
    }
}

/// The sphere's area, if its shares among `count` points keep their digits.
fn shared_area(sphere: Sphere, count: usize) -> Result<f64> {
    let refusal = Error::Overflow { what: "a share of the area", remedy: "use a lower dimension" };
    if (sphere.area() / count as f64).is_normal() { Ok(sphere.area()) } else { Err(refusal) }
}
