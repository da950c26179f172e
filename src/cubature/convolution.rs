//! Convolution with a kernel, from a function's values at a rule's points.

use ndarray::{Array2, Axis};

use super::Cubature;
use crate::error::{Result, count_in, representable};
use crate::expansion::Spectrum;
use crate::harmonics::{Coefficients, ScatteredTransform};
use crate::kernel::Kernel;
use crate::memory::Purpose;
use crate::sphere::{Points, Sphere};
use crate::values::{self, Values};

/// A polynomial kernel costs its degree for each pair of points, and a transform at most the
/// degree squared for each point. Transforms take over at this many points a degree in both sets.
const BREAK_EVEN: usize = 8;

/// The tolerance of the transforms, below the error of the kernel's own entries.
const TOLERANCE: f64 = 1e-13;

impl Cubature {
    /// The convolution `(K ∗ f)(z) = ∫ K(z, x) f(x) dx ≈ Σ wᵢ K(z, xᵢ) f(xᵢ)` at each point `z` of
    /// `at`, from the value of `f`, or a row of values, at each of the rule's points.
    ///
    /// With a [`Needlet`](crate::Needlet) this is the needlet operator, and with one of its
    /// [bands](crate::Needlet::bands) the part in that band. It is exact if the degrees of `K` and
    /// `f` add up to no more than the rule's. No matrix is stored, and on S² a polynomial
    /// kernel goes through harmonic transforms, in time linear in the points.
    ///
    /// # Errors
    /// As [`integrate_many`](Self::integrate_many) and [`Kernel`], and
    /// [`TooSmall`](crate::Error::TooSmall) if the kernel is a polynomial of higher degree than
    /// the rule: even a constant would come out wrong.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// // Frequency 2 has degree 3, and reproduces quadratics.
    /// let sphere = Sphere::in_ambient(4)?;
    /// let (needlet, rule) = (Needlet::new(sphere, 2)?, Cubature::gauss(sphere, 3 + 2)?);
    /// let f = rule.points().view().column(0).pow2();
    /// let at = Points::new(&spherical_kernels::ndarray::array![[0.6, 0.0, 0.8, 0.0]])?;
    /// approx::assert_abs_diff_eq!(rule.convolve(&needlet, &f, &at)?[0], 0.36, epsilon = 1e-13);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn convolve<V: Values + ?Sized>(
        &self,
        kernel: &impl Kernel,
        values: &V,
        at: &Points,
    ) -> Result<V::Like> {
        let (sites, degree) = (&self.points, kernel.facts().degree);
        sites.sphere().expect(at.sphere())?;
        let least = degree.unwrap_or(0);
        count_in("the degree of a rule for this kernel", self.degree, least, usize::MAX)?;
        let mut terms = values::checked(values, sites.len(), ["value", "values"])?;
        terms *= &self.weights().insert_axis(Axis(1));
        representable("an integral", &terms, "scale the values down")?;
        let suits_transforms = |&degree: &usize| {
            at.sphere() == Sphere::S2
                && degree <= Coefficients::MAX_DEGREE
                && sites.len().min(at.len()) > BREAK_EVEN * (degree + 1)
        };
        let spectrum = |degree| kernel.zonal_spectrum(Sphere::S2, degree);
        let sums = match degree.filter(suits_transforms).and_then(spectrum) {
            Some(spectrum) => by_harmonics(&spectrum?, sites, &terms, at)?,
            None => kernel.apply(at, sites, &terms)?,
        };
        Ok(V::like(sums))
    }
}

/// `Σ K(z, xᵢ) termsᵢ` by the addition formula, for the kernel on S² with this spectrum.
fn by_harmonics(
    spectrum: &Spectrum,
    sites: &Points,
    terms: &Array2<f64>,
    at: &Points,
) -> Result<Array2<f64>> {
    let plan = |points| ScatteredTransform::new(points, spectrum.degree(), TOLERANCE);
    let (from, to) = (plan(sites)?, plan(at)?);
    let purpose = Purpose { what: "the convolution", remedy: "give fewer points at a time" };
    let mut sums = purpose.array(at.len(), terms.ncols())?;
    let factor = |l: usize| Sphere::S2.area() * spectrum.eigenvalues()[l];
    for (mut sum, column) in sums.columns_mut().into_iter().zip(terms.columns()) {
        sum.assign(&to.synthesis(&from.adjoint(&column)?.filtered(factor)?)?);
    }
    Ok(sums)
}
