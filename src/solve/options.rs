//! The options of every estimator, defined once.

use std::fmt;

use super::fit::Settings;
use super::sparse::Limits;
use super::{Method, Preconditioner, centres};
use crate::error::{Error, Result};

/// How an estimator is solved, which decides the options that apply to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Solver {
    Linear,
    Sparse,
    Flow,
}

impl Settings {
    /// Refuses an option that `solver` has no use for.
    pub(super) fn check_options(&self, solver: Solver) -> Result<()> {
        use Method::{Auto, Dense, Iterative, Split};
        let (what, remedy) = if solver != Solver::Linear && self.centres.is_some() {
            ("only a ridge or minimum-norm fit takes chosen centres", "leave out the centres")
        } else if solver != Solver::Linear && self.preconditioner != Preconditioner::Auto {
            ("only a ridge or minimum-norm fit has a preconditioner", "use `Preconditioner::Auto`")
        } else if solver == Solver::Sparse && self.method != Auto {
            ("a lasso or a bridge has no choice of method", "use `Method::Auto`")
        } else if solver == Solver::Flow && !matches!(self.method, Auto | Dense | Iterative | Split)
        {
            (
                "a gradient flow is found by the dense, the iterative or the split method",
                "use `Method::Auto`",
            )
        } else if solver != Solver::Sparse
            && (self.tolerance.is_some() || self.max_iterations.is_some())
        {
            (
                "only a lasso or a bridge stops at a chosen tolerance or number of iterations",
                "leave them out",
            )
        } else {
            return centres::requested(self.centres.as_ref(), self.method).map(drop);
        };
        Err(Error::Unsupported { what, remedy })
    }

    /// When a lasso or a bridge stops, after a check of the options.
    pub(super) fn sparse_limits(&self) -> Result<Limits> {
        self.check_options(Solver::Sparse)?;
        Ok(Limits {
            tolerance: self.tolerance.unwrap_or(Limits::DEFAULT.tolerance),
            steps: self.max_iterations.unwrap_or(Limits::DEFAULT.steps),
        })
    }

    /// Ends an estimator's `Debug` output with the options.
    pub(super) fn show(&self, fields: &mut fmt::DebugStruct<'_, '_>) -> fmt::Result {
        fields
            .field("intercept", &self.intercept)
            .field("clip", &self.clip)
            .field("memory_budget", &self.budget)
            .field("method", &self.method)
            .field("preconditioner", &self.preconditioner)
            .field("centres", &self.centres)
            .field("tolerance", &self.tolerance)
            .field("max_iterations", &self.max_iterations)
            .finish_non_exhaustive()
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

/// Gives the options to an estimator whose first field is its [`Settings`]. `$new` builds one in
/// the examples.
macro_rules! options {
    ($name:ident, $new:literal) => {
        /// The options, which [every estimator shares](crate::solve#options).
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
                points: &$crate::sphere::Points,
                labels: impl IntoIterator<Item = &'a L>,
            ) -> $crate::error::Result<$crate::solve::Classifier<L>> {
                let fit = |indicators: &ndarray::Array2<f64>| self.fit(points, indicators);
                $crate::solve::Classifier::fit(points, labels, fit)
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
                callback: impl Fn(&$crate::solve::Progress) -> std::ops::ControlFlow<()> + Send + Sync + 'static,
            ) -> Self {
                self.0.progress = $crate::solve::progress::Monitor::new(std::sync::Arc::new(callback));
                self
            }

            /// Limits the Gram matrix or its factor to `bytes`, in place of the memory available.
            /// Work space of some hundred numbers a site comes on top. What the budget can't hold is
            /// recomputed, except under a method that factors or a bridge with `q > 1`.
            ///
            #[doc = example!($new,
                "let model = estimator.memory_budget(0).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert_eq!(model.centres().len(), 3);")]
            pub fn memory_budget(mut self, bytes: u64) -> Self {
                self.0.budget = Some(bytes);
                self
            }

            /// Overrides the choice of method, for a ridge, a minimum-norm fit or a gradient flow.
            ///
            #[doc = example!("Ridge::new(kernel, 1e-9)",
                "let model = estimator.method(Method::LowRank).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert_eq!(model.report().method, Method::LowRank);")]
            pub fn method(mut self, method: $crate::solve::Method) -> Self {
                self.0.method = method;
                self
            }

            /// Overrides the choice of preconditioner, for a ridge or minimum-norm fit that iterates.
            ///
            #[doc = example!("Ridge::new(kernel, 1e-9)",
                "let forced = estimator.method(Method::Iterative).preconditioner(Preconditioner::Nystrom);",
                "assert!(forced.fit(&x, &[1.0, 4.0, 9.0])?.report().residual < 1e-10);")]
            pub fn preconditioner(mut self, preconditioner: $crate::solve::Preconditioner) -> Self {
                self.0.preconditioner = preconditioner;
                self
            }

            /// Restricts a ridge or minimum-norm fit to the span of `K(z, ·)` over the points `z` of
            /// `centres`, which is [`Method::Nystrom`](crate::Method::Nystrom). It minimises the same
            /// objective there, so it only approximates the full fit, unless the centres include
            /// every site. Dependent centres are dropped.
            ///
            #[doc = example!("Ridge::new(kernel, 1e-9)",
                "let model = estimator.centres(&x.select(&[0, 2])?).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert!(model.report().approximate && model.centres().len() == 2);")]
            pub fn centres(mut self, centres: &$crate::sphere::Points) -> Self {
                self.0.centres = Some($crate::solve::centres::Centres::At(centres.clone()));
                self
            }

            /// As [`centres`](Self::centres), with `count` of the distinct sites, or all if they
            /// are fewer. ChaCha8 draws them from `seed`, uniformly and without replacement.
            ///
            #[doc = example!("Ridge::tuned(kernel)",
                "let model = estimator.random_centres(2, 7).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert_eq!((model.report().method, model.centres().len()), (Method::Nystrom, 2));")]
            pub fn random_centres(mut self, count: usize, seed: u64) -> Self {
                self.0.centres = Some($crate::solve::centres::Centres::Drawn { count, seed });
                self
            }

            /// The duality gap that a lasso or a bridge must reach, as a share of the objective; for
            /// `q < 1`, the stationarity. The default is 10⁻⁶.
            ///
            #[doc = example!("Lasso::new(kernel, 1e-3)",
                "let model = estimator.tolerance(1e-10).fit(&x, &[1.0, 4.0, 9.0])?;",
                "assert!(model.report().residual < 1e-9);")]
            pub fn tolerance(mut self, tolerance: f64) -> Self {
                self.0.tolerance = Some(tolerance);
                self
            }

            /// The most steps of a lasso or a bridge for each output and λ, a million by default. A
            /// step adds or drops a centre, or for `q > 1` is one of Newton's method.
            ///
            #[doc = example!("Lasso::new(kernel, 1e-3)",
                "assert!(estimator.max_iterations(1).fit(&x, &[1.0, 4.0, 9.0]).is_err());")]
            pub fn max_iterations(mut self, steps: usize) -> Self {
                self.0.max_iterations = Some(steps);
                self
            }
        }
    };
}
pub(super) use {example, options};
