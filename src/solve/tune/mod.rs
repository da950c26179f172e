//! Estimators that choose their own penalty and kernel.

mod curve;
mod guard;
mod local;
mod loss;
mod record;
mod search;
mod spectrum;
mod validation;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::Array2;

use super::fit::Settings;
use super::options::{Solver, example, options};
use super::{Bridge, Lasso, Model, Ridge, sparse};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, ThreeLayer};
use crate::sphere::{Points, Sphere};
use crate::values::{self, Values};
pub use record::{Candidate, Tuning};
use search::Family;
pub use validation::Validation;

/// An estimator that takes the kernel and λ of least validation error. It fits an intercept unless
/// told otherwise, and its model is the one that the plain estimator gives for that choice.
///
/// Validation can't see holes between the sites, so a guard looks at each fit all over S¹ or S², or
/// between pairs of sites on higher spheres. Its band is the targets' range with a margin at each
/// end: a fifth of the width, or the whole width for indicators and on higher spheres. Around sites
/// within a hemisphere the band widens with distance. A fit that reaches `r > 1` times as far from
/// the middle as the band does has its error multiplied by `1.01 r^(1/8)`, and is rejected if `r > 3`.
/// So swings over a hole are tamed, and a trend that the data support may run on.
///
/// # Accuracy
/// A ridge's leave-one-out errors are exact up to 1,500 sites, and for a kernel of rank up to 1,500
/// whose factor takes at most 512 MiB. Beyond that they are estimated: in few dimensions from
/// neighbourhoods and a low-rank factor, in many by block Lanczos, and for a polynomial kernel by
/// five folds. Other validations refit, except for a ridge on many sites in few dimensions, which
/// uses neighbourhoods. On chosen centres it is the approximate fit that is validated: exactly while
/// its features take at most 512 MiB, and then by five folds. [`Tuning::exact`] tells which it was.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let (kernel, x) = (ThreeLayer::new(Sphere::S2), Points::fibonacci(100)?);
/// let y = x.view().column(2).exp();
/// let model = Ridge::tuned(kernel).fit(&x, &y)?;
/// let again = Ridge::new(kernel, model.report().lambda).intercept(true).fit(&x, &y)?;
/// assert_eq!(model.coefficients(), again.coefficients());
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Tuned(Settings, Plan);

/// What to search, and how.
#[derive(Clone)]
struct Plan {
    /// `None` for the default list.
    families: Option<Vec<Family>>,
    /// The `q` of a penalty on the coefficients, or `None` for a ridge.
    exponent: Option<f64>,
    lambdas: Option<Vec<f64>>,
    validation: Option<Validation>,
    guard: bool,
}

impl Plan {
    fn fit(&self, settings: &Settings, points: &Points, targets: &Array2<f64>) -> Result<Model> {
        let Some(q) = self.exponent else { return settings.fit(points, targets) };
        let penalty = (q, settings.sparse_limits()?);
        Ok(sparse::path(settings, penalty, points, targets, &[settings.lambda])?.remove(0))
    }
}

/// Whether a fit failed in a way that a larger λ can mend.
fn is_beyond_solver(error: &Error) -> bool {
    matches!(error, Error::IllConditioned { .. } | Error::NotConverged { .. })
}

impl Ridge {
    /// Ridge regression with λ chosen by leave-one-out.
    ///
    #[doc = example!("Ridge::tuned(kernel)",
        "assert!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().lambda > 0.0);")]
    pub fn tuned(kernel: impl Kernel + 'static) -> Tuned {
        Tuned::new(Some(vec![Family::One(Arc::new(kernel))]), None)
    }

    /// As [`tuned`](Self::tuned), with the best of several kernels.
    ///
    #[doc = example!("Ridge::tuned_among([std::sync::Arc::new(kernel) as std::sync::Arc<dyn Kernel>])",
        "assert!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().tuning.is_some());")]
    pub fn tuned_among(kernels: impl IntoIterator<Item = Arc<dyn Kernel>>) -> Tuned {
        Tuned::new(Some(kernels.into_iter().map(Family::One).collect()), None)
    }

    /// As [`tuned`](Self::tuned), with the best value in `range` of a kernel's positive parameter.
    /// The search is on a logarithmic scale, and ends with steps of at most 22%.
    ///
    #[doc = example!("Ridge::tuned_over(|range| Gaussian::new(Sphere::S2, range), 0.1..=2.0)",
        "let tuning = estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().tuning.clone().unwrap();",
        "assert!(tuning.curve[tuning.chosen].parameter <= Some(2.0));")]
    pub fn tuned_over<K: Kernel + 'static>(
        kernel: impl Fn(f64) -> Result<K> + Send + Sync + 'static,
        range: RangeInclusive<f64>,
    ) -> Tuned {
        Tuned::new(Some(vec![Family::over(kernel, range)]), None)
    }

    /// As [`tuned`](Self::tuned), with the best of the three-layer, Matérn 1/2, 3/2 and 5/2 and
    /// Gaussian kernels on the points' sphere. Their ranges are searched too.
    ///
    #[doc = example!("Ridge::auto()",
        "assert_eq!(estimator.fit(&x, &[7.0; 3])?.predict(&x)?[0], 7.0);")]
    pub fn auto() -> Tuned {
        Tuned::new(None, None)
    }
}

impl Lasso {
    /// The lasso with λ chosen by five folds.
    ///
    #[doc = example!("Lasso::tuned(kernel)",
        "assert!(estimator.fit(&x, &[7.0; 3])?.centres().is_empty());")]
    pub fn tuned(kernel: impl Kernel + 'static) -> Tuned {
        Bridge::tuned(kernel, 1.0)
    }
}

impl Bridge {
    /// The bridge of exponent `q`, with λ chosen by five folds.
    ///
    #[doc = example!("Bridge::tuned(kernel, 0.5)",
        "assert!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().local_minimum);")]
    pub fn tuned(kernel: impl Kernel + 'static, q: f64) -> Tuned {
        Tuned::new(Some(vec![Family::One(Arc::new(kernel))]), Some(q))
    }
}

options!(Tuned, "Ridge::tuned(kernel).lambdas(&[1e-9])");

impl Tuned {
    fn new(families: Option<Vec<Family>>, exponent: Option<f64>) -> Self {
        // Each candidate brings its own kernel and λ.
        let settings = Settings::new(Arc::new(ThreeLayer::new(Sphere::S2)), 0.0);
        let plan = Plan { families, exponent, lambdas: None, validation: None, guard: true };
        Self(Settings { intercept: true, ..settings }, plan)
    }

    /// Tries just these positive values of λ. The default is a grid of four to a decade, scaled to
    /// the kernel, of which the costlier validations try only a part.
    ///
    #[doc = example!("Ridge::tuned(kernel).lambdas(&[0.25])",
        "assert_eq!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().lambda, 0.25);")]
    pub fn lambdas<'a>(mut self, lambdas: impl IntoIterator<Item = &'a f64>) -> Self {
        self.1.lambdas = Some(lambdas.into_iter().copied().collect());
        self
    }

    /// Chooses how errors are measured.
    ///
    #[doc = example!("Ridge::tuned(kernel).validation(Validation::Groups(vec![0, 0, 1]))",
        "assert!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().tuning.is_some());")]
    pub fn validation(mut self, validation: Validation) -> Self {
        self.1.validation = Some(validation);
        self
    }

    /// Turns the guard on or off. Without it, the least validation error decides.
    ///
    #[doc = example!("Ridge::tuned(kernel).guard(false)",
        "assert!(!estimator.fit(&x, &[1.0, 4.0, 9.0])?.report().tuning.as_ref().unwrap().guarded);")]
    pub fn guard(mut self, on: bool) -> Self {
        self.1.guard = on;
        self
    }

    /// Validates the candidates, and fits the best to all of `targets`: one for each point, or a
    /// row of outputs for each point. The outputs share one choice.
    ///
    /// # Errors
    /// - Those of [`Ridge::fit`] or [`Bridge::fit`], and those of a kernel's constructor.
    /// - [`TooSmall`](Error::TooSmall) for one row, no kernel, no λ, or one fold, group or block,
    ///   and an error that names the count for more folds or blocks than rows.
    /// - [`OutOfRange`](Error::OutOfRange) for a λ or a parameter that is not positive and finite.
    /// - [`Unsupported`](Error::Unsupported) if the guard rejects every given λ.
    ///
    /// # Examples
    #[doc = example!("Ridge::tuned(kernel)", "assert_eq!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.outputs(), 1);")]
    pub fn fit(&self, points: &Points, targets: &(impl Values + ?Sized)) -> Result<Model> {
        self.0.check_options(self.1.exponent.map_or(Solver::Linear, |_| Solver::Sparse))?;
        let targets = values::checked(targets, points.len(), ["target", "targets"])?;
        search::fit(&self.0, &self.1, points, &targets)
    }
}

impl fmt::Debug for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Tuned");
        fields.field("q", &self.1.exponent).field("lambdas", &self.1.lambdas);
        self.0.show(fields.field("validation", &self.1.validation).field("guard", &self.1.guard))
    }
}
