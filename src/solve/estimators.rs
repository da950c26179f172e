//! The estimators that solve a linear system.

use std::fmt;
use std::sync::Arc;

use super::Model;
use super::fit::Settings;
use super::options::{Solver, example, options};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::sphere::Points;
use crate::values::{self, Values};

/// The function of least kernel norm among those that fit the targets best.
///
/// `f(x) = K(x, X) A⁺ y`: Eq. (3) of Ju, Lin and Shroff, "On the Generalization Power of the
/// Overfitted Three-Layer Neural Tangent Kernel Model". It interpolates wherever it can. With
/// repeated sites, antipodal pairs or a kernel of finite rank it is the least-squares fit, and
/// the [`Report`](super::Report) gives the rank.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(3)?;
/// let model = MinNorm::new(ThreeLayer::new(Sphere::S2)).fit(&x, &[1.0, 4.0, 9.0])?;
/// approx::assert_abs_diff_eq!(model.predict(&x)?[1], 4.0, epsilon = 1e-12);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct MinNorm(Settings);

impl MinNorm {
    /// The estimator for `kernel`, without intercept or clipping.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let model = MinNorm::new(TwoLayer::new(Sphere::S2)).fit(&Points::fibonacci(1)?, &[3.0])?;
    /// approx::assert_abs_diff_eq!(model.coefficients()[[0, 0]], 3.0 / 0.5, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(kernel: impl Kernel + 'static) -> Self {
        Self(Settings::new(Arc::new(kernel), 0.0))
    }
}

/// Kernel ridge regression: minimises `|f(X) − y|² / m + λ |f|²_K` over `m` rows.
///
/// The coefficients solve `(A + m λ I) a = y`, which is Eq. (3.2) of the needlet paper. So
/// scikit-learn's `alpha` is `m λ`. At `λ = 0` this is [`MinNorm`].
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(200)?;
/// let height = x.view().column(2).to_owned();
/// let model = Ridge::new(Needlet::new(Sphere::S2, 4)?, 1e-6).fit(&x, &height)?;
/// approx::assert_abs_diff_eq!(model.predict(&x)?[0], height[0], epsilon = 1e-3);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Ridge(Settings);

impl Ridge {
    /// The estimator for `kernel` and the penalty `lambda`, without intercept or clipping.
    /// [`fit`](Self::fit) checks `lambda`.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let x = Points::fibonacci(1)?;
    /// let model = Ridge::new(TwoLayer::new(Sphere::S2), 0.5).fit(&x, &[3.0])?; // λ = K(1)
    /// approx::assert_abs_diff_eq!(model.predict(&x)?[0], 1.5, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(kernel: impl Kernel + 'static, lambda: f64) -> Self {
        Self(Settings::new(Arc::new(kernel), lambda))
    }
}

/// Gives an estimator that solves a linear system its options and its `fit`.
macro_rules! estimator {
    ($name:ident, $new:literal) => {
        options!($name, $new);

        impl $name {
            /// Fits `targets`: one for each point, or a row of outputs for each point.
            ///
            /// # Accuracy
            /// Predictions match an eigendecomposition to 10⁻¹³ of their size times the condition
            /// number, taken as the trace over the least eigenvalue in use. Eigenvalues below
            /// rounding count as 0, as in a pseudo-inverse, and the report's rank and residual show
            /// it. So at λ = 0 a needlet of high frequency loses the degrees that its window all
            /// but removes: on S² at frequency 32 the rank is 63², not 64².
            ///
            /// The harmonic method keeps those degrees. It iterates to a relative residual of
            /// 10⁻¹⁰, so its error is within 10⁻¹⁰ times the condition number that it reports.
            ///
            /// # Errors
            /// - [`LengthMismatch`](crate::Error::LengthMismatch),
            ///   [`DimensionMismatch`](crate::Error::DimensionMismatch),
            ///   [`TooSmall`](crate::Error::TooSmall) or [`NotFinite`](crate::Error::NotFinite) for
            ///   data of the wrong shape, no data, or a target that is NaN or infinite.
            /// - [`OutOfRange`](crate::Error::OutOfRange) for λ outside `[0, 1e200]` or a clipping
            ///   bound that is not positive.
            /// - [`IllConditioned`](crate::Error::IllConditioned) if a kernel of finite rank needs
            ///   eigenvalues below rounding, as a needlet does at λ = 0 on sites with large holes.
            /// - [`NotConverged`](crate::Error::NotConverged) if an iteration stalls on a system
            ///   that is too large to factor.
            /// - [`Unsupported`](crate::Error::Unsupported) for an [option](crate::solve#options) or a
            ///   [`Method`](super::Method) that does not apply, and for centres with another method
            ///   than Nyström's, or that method without centres.
            /// - [`NotPositiveDefinite`](crate::Error::NotPositiveDefinite) if a user's kernel is
            ///   not, whatever λ. Under a ridge this check takes a second factorisation.
            /// - [`OutOfMemory`](crate::Error::OutOfMemory), before the matrix is allocated.
            /// - [`Cancelled`](crate::Error::Cancelled) if the progress callback says so.
            /// - [`Overflow`](crate::Error::Overflow) if a coefficient is beyond `f64`.
            ///
            /// # Examples
            #[doc = example!($new,
                "let y = spherical_kernels::ndarray::array![[1.0, 0.0], [4.0, 1.0], [9.0, 0.0]];",
                "let guess = estimator.fit(&x, &y)?.predict_many(&x)?;",
                "approx::assert_abs_diff_eq!(guess[[1, 1]], 1.0, epsilon = 1e-5);")]
            pub fn fit(&self, points: &Points, targets: &(impl Values + ?Sized)) -> Result<Model> {
                self.0.check_options(Solver::Linear)?;
                self.0.fit(points, &values::checked(targets, points.len(), ["target", "targets"])?)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.show(f.debug_struct(stringify!($name)).field("lambda", &self.0.lambda))
            }
        }
    };
}

estimator!(MinNorm, "MinNorm::new(kernel)");
estimator!(Ridge, "Ridge::new(kernel, 1e-9)");
