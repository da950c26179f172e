//! The estimators and their options.

use std::fmt;
use std::sync::Arc;

use super::centres::Centres;
use super::fit::Settings;
use super::{Method, Model, Preconditioner};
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

/// A doctest in which `estimator` and three points `x` are at hand.
macro_rules! example {
    ($new:literal, $($line:literal),+) => {
        concat!(
            "```\nuse spherical_kernels::prelude::*;\n\n",
            "let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(3)?);\n",
            "let estimator = ", $new, ";\n",
            $($line, "\n",)+
            "# Ok::<(), spherical_kernels::Error>(())\n```"
        )
    };
}

/// Gives an estimator the options that all share. `$new` builds one in the examples.
macro_rules! options {
    ($name:ident, $new:literal) => {
        impl $name {
            /// Adds an unpenalised constant to the fit. Off by default, as in the papers.
            ///
            #[doc = example!($new,
                                "let model = estimator.intercept(true).fit(&x, &[7.0; 3])?;",
                                "assert_eq!(model.intercept()[0], 7.0);")]
            pub fn intercept(mut self, fitted: bool) -> Self {
                self.0.intercept = fitted;
                self
            }

            /// Weighs the rows: the loss becomes `Σ wᵢ (f(xᵢ) − yᵢ)² / Σ wᵢ`. So only ratios matter,
            /// and scikit-learn's `alpha` is `λ Σ wᵢ`. A weight of 0, or below 10⁻⁶⁰ of the largest,
            /// drops its row. The fit refuses a weight that is negative or not finite, by its row.
            ///
            #[doc = example!($new,
                "let estimator = estimator.intercept(true).weights(&[2.0, 1.0, 0.0]);",
                "assert_eq!(estimator.fit(&x, &[7.0, 7.0, -50.0])?.predict(&x)?[2], 7.0);")]
            pub fn weights<'a>(
                mut self,
                weights: impl IntoIterator<Item = &'a (impl num_traits::Float + 'a)>,
            ) -> Self {
                let widened = weights.into_iter().map(|&weight| $crate::values::widen(weight));
                self.0.weights = Some(widened.collect());
                self
            }

            /// Fits the indicator of each class, given a label for each point: numbers, text, or
            /// anything else that can be ordered.
            ///
            /// # Errors
            /// Those of [`Classes::encode`](crate::Classes::encode) and [`fit`](Self::fit).
            ///
            /// # Examples
            #[doc = example!($new,
                "assert_eq!(estimator.classify(&x, &['b', 'a', 'b'])?.classes(), ['a', 'b']);")]
            pub fn classify<'a, L: Clone + PartialOrd + 'a>(
                &self,
                points: &$crate::Points,
                labels: impl IntoIterator<Item = &'a L>,
            ) -> $crate::Result<$crate::Classifier<L>> {
                $crate::Classifier::fit(points, labels, |indicators| self.fit(points, indicators))
            }

            /// Clips predictions, intercept included, to `[-bound, bound]`: the needlet paper's
            /// `M`. The coefficients don't change.
            ///
            #[doc = example!($new,
                                "let model = estimator.clip(2.0).fit(&x, &[1.0, 4.0, -9.0])?;",
                                "assert_eq!(model.predict(&x)?[2], -2.0);")]
            pub fn clip(mut self, bound: f64) -> Self {
                self.0.clip = Some(bound);
                self
            }

            /// Calls `callback` as the fit goes on, on the thread that called `fit`. If it breaks,
            /// the fit ends with [`Cancelled`](crate::Error::Cancelled).
            ///
            /// It is called at each stage, iteration and block of rows, which can be thousands of
            /// times a second. A dense factorisation is one piece of work, and runs to its end.
            ///
            #[doc = example!($new,
                "let estimator = estimator.progress(|_| std::ops::ControlFlow::Break(()));",
                "let error = estimator.fit(&x, &[1.0, 4.0, 9.0]).unwrap_err();",
                "assert_eq!(error, spherical_kernels::Error::Cancelled);")]
            pub fn progress(
                mut self,
                callback: impl Fn(&$crate::Progress) -> std::ops::ControlFlow<()> + Send + Sync + 'static,
            ) -> Self {
                self.0.progress = $crate::solve::progress::Monitor::new(Arc::new(callback));
                self
            }
        }
    };
}
pub(super) use {example, options};

/// Gives an estimator that solves a linear system its options and its `fit`.
macro_rules! estimator {
    ($name:ident, $new:literal) => {
        options!($name, $new);

        impl $name {
            /// Overrides the choice of method.
            ///
            #[doc = example!($new,
                "let model = estimator.method(Method::LowRank).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert_eq!(model.report().method, Method::LowRank);")]
            pub fn method(mut self, method: Method) -> Self {
                self.0.method = method;
                self
            }

            /// Restricts the fit to the span of `K(z, ·)` over the points `z` of `centres`, which is
            /// [`Method::Nystrom`]. It minimises the same objective there, so it only approximates
            /// the full fit, unless the centres include every site. Dependent centres are dropped.
            ///
            #[doc = example!($new,
                "let model = estimator.centres(&x.select(&[0, 2])?).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert!(model.report().approximate && model.centres().len() == 2);")]
            pub fn centres(mut self, centres: &Points) -> Self {
                self.0.centres = Some(Centres::At(centres.clone()));
                self
            }

            /// As [`centres`](Self::centres), with `count` of the distinct sites, or all if they
            /// are fewer. ChaCha8 draws them from `seed`, uniformly and without replacement.
            ///
            #[doc = example!($new,
                "let model = estimator.random_centres(2, 7).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert_eq!((model.report().method, model.centres().len()), (Method::Nystrom, 2));")]
            pub fn random_centres(mut self, count: usize, seed: u64) -> Self {
                self.0.centres = Some(Centres::Drawn { count, seed });
                self
            }

            /// Overrides the choice of preconditioner, for a fit that iterates.
            ///
            #[doc = example!($new,
                "let forced = estimator.method(Method::Iterative).preconditioner(Preconditioner::Nystrom);",
                "assert!(forced.fit(&x, &[1.0, 4.0, 9.0])?.report().residual < 1e-10);")]
            pub fn preconditioner(mut self, preconditioner: Preconditioner) -> Self {
                self.0.preconditioner = preconditioner;
                self
            }

            /// Limits the Gram matrix or its factor to `bytes`, in place of the memory available.
            /// Work space of some hundred numbers a site comes on top. [`Method::Iterative`] needs
            /// no more than that, and recomputes what the budget can't hold.
            ///
            #[doc = example!($new,
                "assert!(estimator.method(Method::Dense).memory_budget(71).fit(&x, &[1.0, 4.0, 9.0]).is_err());")]
            pub fn memory_budget(mut self, bytes: u64) -> Self {
                self.0.budget = Some(bytes);
                self
            }

            /// Fits `targets`: one for each point, or a row of outputs for each point.
            ///
            /// # Accuracy
            /// Predictions match an eigendecomposition to 10⁻¹³ of their size times the condition
            /// number, taken as the trace over the least eigenvalue in use. Eigenvalues below
            /// rounding count as 0, as in a pseudo-inverse, and the report's rank and residual show
            /// it. So at λ = 0 a needlet of high frequency loses the degrees that its window all
            /// but removes: on S² at frequency 32 the rank is 63², not 64².
            ///
            /// [`Method::Harmonic`] keeps those degrees. It iterates to a relative residual of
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
            /// - [`Unsupported`](crate::Error::Unsupported) for [`Method::Harmonic`] on another
            ///   sphere than S², or with a kernel whose spectrum does not end; and for centres with
            ///   another method than [`Method::Nystrom`], or that method without centres.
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
                self.0.fit(points, &values::checked(targets, points.len(), ["target", "targets"])?)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("lambda", &self.0.lambda)
                    .field("intercept", &self.0.intercept)
                    .field("clip", &self.0.clip)
                    .field("method", &self.0.method)
                    .field("centres", &self.0.centres)
                    .field("preconditioner", &self.0.preconditioner)
                    .field("memory_budget", &self.0.budget)
                    .finish_non_exhaustive()
            }
        }
    };
}

estimator!(MinNorm, "MinNorm::new(kernel)");
estimator!(Ridge, "Ridge::new(kernel, 1e-9)");
