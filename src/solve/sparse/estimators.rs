//! The estimators that penalise the coefficients.

use std::fmt;
use std::sync::Arc;

use ndarray::Array2;

use crate::error::Result;
use crate::kernel::Kernel;
use crate::solve::Model;
use crate::solve::fit::Settings;
use crate::solve::options::{example, options};
use crate::sphere::Points;
use crate::values::{self, Values};

/// The kernel lasso: minimises `|A a − y|² / m + λ Σ |aᵢ|` over `m` rows.
///
/// This is Eq. (4.1) of the needlet paper at `q = 1`, so scikit-learn's `alpha` is `λ / 2`. The
/// model keeps only the centres whose coefficients are not 0, and its report has a duality gap.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(500)?;
/// let height = x.view().column(2).mapv(f64::exp);
/// let model = Lasso::new(Needlet::new(Sphere::S2, 2)?, 1e-4).fit(&x, &height)?;
/// assert!(model.centres().len() <= 16); // the kernel's rank
/// assert!(model.report().duality_gap.unwrap() <= 1e-6);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Lasso(Settings, f64);

impl Lasso {
    /// The estimator for `kernel` and the penalty `lambda`, without intercept or clipping.
    /// [`fit`](Self::fit) checks `lambda`.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let x = Points::fibonacci(1)?;
    /// let model = Lasso::new(TwoLayer::new(Sphere::S2), 1.0).fit(&x, &[3.0])?; // K(1) = 1 / 2
    /// approx::assert_abs_diff_eq!(model.predict(&x)?[0], 2.0, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(kernel: impl Kernel + 'static, lambda: f64) -> Self {
        Self(Settings::new(Arc::new(kernel), lambda), 1.0)
    }

    /// The least λ that leaves no centre: `2 max |A y| / m`, with `y` centred if there is an
    /// intercept. The estimator's own λ plays no part.
    ///
    /// # Errors
    /// Those of [`fit`](Self::fit) for the data.
    ///
    /// # Examples
    #[doc = example!("Lasso::new(kernel, 1e-3)",
        "let top = estimator.lambda_max(&x, &[1.0, 4.0, 9.0])?;",
        "let models = estimator.path(&x, &[1.0, 4.0, 9.0], &[top, 0.99 * top])?;",
        "assert_eq!([models[0].centres().len(), models[1].centres().len()], [0, 1]);")]
    pub fn lambda_max(&self, points: &Points, targets: &(impl Values + ?Sized)) -> Result<f64> {
        super::lambda_max(&self.0, points, &checked(points, targets)?)
    }
}

/// Bridge regression: minimises `|A a − y|² / m + λ Σ |aᵢ|^q` over `m` rows, for `0 < q ≤ 2`.
///
/// This is Eq. (4.1) of the needlet paper.
/// - For `q > 1` nearly every site is a centre, and the report has a duality gap. Rows at one site
///   share its coefficient evenly, and the model holds their sum.
/// - `q = 1` is the [`Lasso`].
/// - For `q < 1` there are fewer centres still, but the objective is not convex. A greedy search
///   adds and drops centres while that helps. The report says that the minimum is local, and its
///   `residual` is the stationarity.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(500)?;
/// let height = x.view().column(2).mapv(f64::exp);
/// let model = Bridge::new(Needlet::new(Sphere::S2, 2)?, 1e-4, 0.5).fit(&x, &height)?;
/// assert!(model.report().local_minimum && model.report().residual <= 1e-6);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Bridge(Settings, f64);

impl Bridge {
    /// The estimator for `kernel`, the penalty `lambda` and the exponent `q`, without intercept or
    /// clipping. [`fit`](Self::fit) checks both numbers.
    ///
    /// ```
    /// use spherical_kernels::prelude::*;
    ///
    /// let x = Points::fibonacci(1)?;
    /// let model = Bridge::new(TwoLayer::new(Sphere::S2), 0.25, 2.0).fit(&x, &[3.0])?; // λ = K(1)²
    /// approx::assert_abs_diff_eq!(model.predict(&x)?[0], 1.5, epsilon = 1e-12);
    /// # Ok::<(), spherical_kernels::Error>(())
    /// ```
    pub fn new(kernel: impl Kernel + 'static, lambda: f64, q: f64) -> Self {
        Self(Settings::new(Arc::new(kernel), lambda), q)
    }
}

fn checked(points: &Points, targets: &(impl Values + ?Sized)) -> Result<Array2<f64>> {
    values::checked(targets, points.len(), ["target", "targets"])
}

/// Gives an estimator its options, `fit` and `path`. `$new` builds one in the examples.
macro_rules! estimator {
    ($name:ident, $new:literal) => {
        options!($name, $new);

        impl $name {
            /// Fits `targets`: one for each point, or a row of outputs for each point. Outputs
            /// are fitted apart, and the model keeps the centres that any of them uses.
            ///
            /// On `n` sites a kernel of rank `r < n / 2` takes `16 n r` bytes, and any other `8 n²`.
            /// Beyond the memory budget the columns are recomputed, and only those near the support
            /// are kept. A fit with `q > 1` can't do that, and needs `16 n²` bytes at full rank.
            ///
            /// # Accuracy
            /// The objective is within the tolerance of its minimum for `q ≥ 1`, so predictions at
            /// the sites are within the tolerance's square root, relative to the targets.
            ///
            /// # Errors
            /// - Those of [`Ridge::fit`](crate::Ridge::fit) for the data, the options,
            ///   memory and overflow.
            /// - [`OutOfRange`](crate::Error::OutOfRange) for λ outside `(0, 1e200]`, `q` outside
            ///   `(0, 2]` or a tolerance outside `(0, 1)`.
            /// - [`NotConverged`](crate::Error::NotConverged), with the gap or stationarity that
            ///   was reached, if the steps run out or λ is so small that rounding hides the rest.
            ///
            /// # Examples
            #[doc = example!($new,
                "let guess = estimator.fit(&x, &[1.0, 4.0, 9.0])?.predict(&x)?;",
                "approx::assert_abs_diff_eq!(guess[1], 4.0, epsilon = 0.1);")]
            pub fn fit(&self, points: &Points, targets: &(impl Values + ?Sized)) -> Result<Model> {
                Ok(self.path(points, targets, &[self.0.lambda])?.remove(0))
            }

            /// A model for each of `lambdas`, in place of the estimator's own λ. The design is
            /// built once and each fit starts from the last, so let them decrease. For `q < 1` the
            /// start decides which local minimum is found.
            ///
            /// # Errors
            /// Those of [`fit`](Self::fit).
            ///
            /// # Examples
            #[doc = example!($new,
                "let models = estimator.path(&x, &[1.0, 4.0, 9.0], &[1e3, 1e-3])?;",
                "assert_eq!([models[0].centres().len(), models[1].centres().len()], [0, 3]);")]
            pub fn path(
                &self,
                points: &Points,
                targets: &(impl Values + ?Sized),
                lambdas: &[f64],
            ) -> Result<Vec<Model>> {
                let penalty = (self.1, self.0.sparse_limits()?);
 super::path(&self.0, penalty, points, &checked(points, targets)?, lambdas)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = f.debug_struct(stringify!($name));
                self.0.show(fields.field("lambda", &self.0.lambda).field("q", &self.1))
            }
        }
    };
}

estimator!(Lasso, "Lasso::new(kernel, 1e-3)");
estimator!(Bridge, "Bridge::new(kernel, 1e-3, 0.5)");
