//! Kernels: the two traits, the built-in families and users' own.
//!
//! | Kernel | At the cosine `t` | Source |
//! |---|---|---|
//! | [`RandomFeature`] | `κ(t) / (2d)`, `κ(t) = (√(1 − t²) + t (π − arccos t)) / π` | NTK paper, Eq. (4) |
//! | [`TwoLayer`] | `t (π − arccos t) / (2π)` | NTK paper, Eq. (5) |
//! | [`ThreeLayer`] | the two-layer kernel at `κ(t)`, over `2d` | NTK paper, Eq. (6) |
//! | [`Needlet`] | `Σ η(k/n) N(d, k) P_k(t) / area` | needlet paper, Eq. (2.3) |
//! | [`Spectral`] | `Σ μ_l N(d, l) P_l(t)` for given eigenvalues | |
//! | [`Deep`] | the NTK or NNGP kernel of a ReLU network of any depth | as neural-tangents |
//! | [`Matern`] | a polynomial in `r = √(2ν (2 − 2t)) / range`, times `e⁻ʳ` | as scikit-learn |
//! | [`Gaussian`] | `exp((t − 1) / range²)` | as scikit-learn |
//! | [`Polynomial`] | `(t + offset)^degree` | |
//! | [`AbelPoisson`] | `((1 − h)² / (1 + h² − 2ht))^(d/2)` | |
//! | [`Spectral::heat`], [`Spectral::matern`] | functions of the sphere's Laplacian | |
//! | [`Combined`] | a sum, product or multiple of any here | |
//! | [`Custom`] | a closure | |
//!
//! `d` is the ambient dimension: points are unit vectors in ℝᵈ. The [crate's page](crate) cites
//! both papers.

mod abel_poisson;
mod bias;
mod build;
mod combined;
mod custom;
mod description;
mod family;
mod gaussian;
mod laplacian;
mod matern;
mod needlet;
mod operator;
mod polynomial;
mod relu;
mod spectral;
#[cfg(test)]
mod suite;
mod zonal;

use std::sync::Arc;

use ndarray::Array2;

use crate::error::{Result, in_range, representable};
use crate::gram::{self, Tiles};
use crate::product;
use crate::sphere::Points;
use crate::values::{self, Values};
pub use abel_poisson::AbelPoisson;
pub use bias::Bias;
pub use combined::Combined;
pub use custom::Custom;
pub use description::Description;
pub use gaussian::Gaussian;
pub use matern::{Matern, Smoothness};
pub use needlet::Needlet;
pub use polynomial::Polynomial;
pub use relu::{Deep, RandomFeature, ThreeLayer, TwoLayer};
pub use spectral::Spectral;
pub use zonal::Zonal;

/// Anything that an estimator can fit with. To make one of your own, implement [`Zonal`] or use
/// [`Custom`]. The trait itself is sealed.
///
/// Every method works in tiles, with vector instructions, on the caller's rayon pool. Results do
/// not depend on the number of threads.
///
/// # Accuracy
/// A built-in kernel's entries are within `1e-13 K(1)` of the exact value for the stored points,
/// however nearly equal or opposite they are, up to ℝ⁵⁰⁰⁰⁰; those of a needlet or another
/// polynomial are within `1e-11 K(1)`. [`Zonal`] says what holds for your own.
///
/// # Errors
/// [`DimensionMismatch`](crate::Error::DimensionMismatch) for points of another sphere,
/// [`OutOfMemory`](crate::Error::OutOfMemory) for a result that does not fit, and
/// [`FunctionNotFinite`](crate::Error::FunctionNotFinite) if a user's kernel gives NaN or infinity.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// fn trace(kernel: &dyn Kernel, x: &Points) -> spherical_kernels::Result<f64> {
///     Ok(kernel.gram(x)?.diag().sum())
/// }
/// assert_eq!(trace(&TwoLayer::new(Sphere::S2), &Points::fibonacci(10)?)?, 5.0);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
pub trait Kernel: Tiles {
    /// The matrix `K(x_i, x_j)`, exactly symmetric.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let k = ThreeLayer::new(Sphere::S2).gram(&Points::fibonacci(100)?)?;
    /// assert_eq!(k, k.t());
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn gram(&self, x: &Points) -> Result<Array2<f64>> {
        self.cross(x, x)
    }

    /// The matrix `K(x_i, z_j)`, with a row for each of `x`.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// let (x, z) = (Points::fibonacci(4)?, Points::fibonacci(7)?);
    /// assert_eq!(ThreeLayer::new(Sphere::S2).cross(&x, &z)?.dim(), (4, 7));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn cross(&self, x: &Points, z: &Points) -> Result<Array2<f64>> {
        let rows = self.prepare(x)?;
        let columns = (!x.is_same(z)).then(|| self.prepare(z)).transpose()?;
        gram::matrix(self, &rows, columns.as_ref().unwrap_or(&rows))
    }

    /// The product `K(x, z) v` without storing `K`, in memory linear in the points. `v` has a
    /// number, or a row of numbers, for each of `z`.
    ///
    /// This is [`apply_within`](Self::apply_within) at a tolerance of `1e-12`.
    ///
    /// ```
    /// # use spherical_kernels::{ndarray::Array1, prelude::*};
    /// let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(100)?);
    /// let v = Array1::linspace(0.0, 1.0, 100);
    /// let (fast, stored) = (kernel.apply(&x, &x, &v)?, kernel.gram(&x)?.dot(&v));
    /// approx::assert_relative_eq!(fast[7], stored[7], max_relative = 1e-14);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn apply<V: Values + ?Sized>(&self, x: &Points, z: &Points, v: &V) -> Result<V::Like>
    where
        Self: Sized,
    {
        self.apply_within(x, z, v, product::TOLERANCE)
    }

    /// The product `K(x, z) v`, for a matrix whose entries are each within `tolerance · K(1)` of
    /// those of [`cross`](Self::cross).
    ///
    /// On S² and the circle, a [`Zonal`] kernel that is smooth away from `t = ±1` can be split into a
    /// polynomial, which harmonic transforms apply, and a remainder that is summed over near and
    /// nearly opposite pairs. That takes time close to linear in the points, and is chosen where it is
    /// faster: from about 3,000 points spread over the globe, and 20,000 to 100,000 within a degree or
    /// two. Other kernels, other spheres and tolerances below `1e-13` take the direct sum, in half the
    /// time if `x` is `z`. Smoothness is judged from samples, as [`Zonal`] describes.
    ///
    /// # Accuracy
    /// Nearly all entries are much closer than the tolerance. A kernel of steep slope `s K(1)` adds
    /// the rounding of the angles, up to `1e-15 s K(1)`. Within these bounds, the result at a point
    /// depends on the points that come with it.
    ///
    /// # Errors
    /// Also [`OutOfRange`](crate::Error::OutOfRange) for a tolerance outside `[0, 1)`,
    /// [`LengthMismatch`](crate::Error::LengthMismatch) or [`NotFinite`](crate::Error::NotFinite)
    /// for a bad `v`, and [`Overflow`](crate::Error::Overflow) if a sum leaves the range of `f64`.
    ///
    /// ```
    /// # use spherical_kernels::{ndarray::Array1, prelude::*};
    /// let (kernel, x) = (TwoLayer::new(Sphere::S2), Points::fibonacci(10_000)?);
    /// let v = Array1::linspace(0.0, 1e-4, 10_000);
    /// let error = kernel.apply_within(&x, &x, &v, 1e-8)? - kernel.apply_within(&x, &x, &v, 0.0)?;
    /// assert!(error.iter().all(|error| error.abs() < 1e-8));
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    fn apply_within<V: Values + ?Sized>(
        &self,
        x: &Points,
        z: &Points,
        v: &V,
        tolerance: f64,
    ) -> Result<V::Like>
    where
        Self: Sized,
    {
        in_range("the tolerance", tolerance, (0.0..1.0).contains(&tolerance), "[0, 1)")?;
        let v = values::checked(v, z.len(), ["factor", "rows in the factor"])?;
        let columns = self.prepare(z)?;
        let sums = if x.is_same(z) {
            product::multiply(self, &columns, &columns, v.view(), tolerance)?
        } else {
            product::evaluate(self, x, &columns, v.view(), tolerance)?
        };
        representable("a sum in the kernel product", &sums, "scale the factor down")?;
        Ok(V::like(sums))
    }

    /// A built-in kernel as plain data; `None` for a user's own.
    ///
    /// ```
    /// # use spherical_kernels::prelude::*;
    /// assert!(TwoLayer::new(Sphere::S2).describe().is_some());
    /// assert!(Custom::new(Sphere::S2, |angle| angle.cosine()).describe().is_none());
    /// ```
    fn describe(&self) -> Option<Description>;
}

impl Kernel for Arc<dyn Kernel> {
    fn describe(&self) -> Option<Description> {
        (**self).describe()
    }
}

gram::forward_tiles!(Arc<dyn Kernel>, this => **this);
