//! Training by gradient flow, stopped at a given time.

mod filter;
mod lanczos;

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, aview1};

use super::fit::Settings;
use super::options::{Solver, example, options};
use super::problem::Problem;
use super::{Method, Model, Report, Stage, dense};
use crate::error::{Error, Result, in_range};
use crate::kernel::Kernel;
use crate::linalg::rounding_level;
use crate::product::{Product, Recomputed};
use crate::sphere::Points;
use crate::values::{self, Values};
use filter::{RIDGE, TERMS, filtered};

/// The most Lanczos steps.
const MOST_STEPS: usize = 5000;

/// Lanczos is not tried if factoring costs fewer steps than this.
const FEWEST_STEPS: usize = 16;

/// Under a larger shift, the flow has barely begun and a factor could overflow.
const LARGEST_SHIFT: f64 = 1e100;

/// The function that gradient flow from 0 reaches at time `t`, on the loss `|f(X) − y|² / (2 m)`.
///
/// `f(x) = K(x, X) A⁻¹ (I − exp(−t A / m)) y`. For a neural tangent kernel this is the network in
/// training: `k` small steps of gradient descent at the rate `η` take the time `t = k η`. Stopping
/// early acts much as a [`Ridge`](super::Ridge) of `λ = 1 / t` does, and `t = ∞` is
/// [`MinNorm`](super::MinNorm). An intercept is at its best value at every time.
///
/// ```
/// use spherical_kernels::prelude::*;
///
/// let x = Points::fibonacci(1)?;
/// let model = GradientFlow::new(TwoLayer::new(Sphere::S2), 2.0).fit(&x, &[1.0])?; // K(1) = 1 / 2
/// approx::assert_abs_diff_eq!(model.predict(&x)?[0], 1.0 - (-1.0_f64).exp(), epsilon = 1e-12);
/// # Ok::<(), spherical_kernels::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct GradientFlow(Settings, f64);

options!(GradientFlow, "GradientFlow::new(kernel, 1e6)");

impl GradientFlow {
    /// The estimator for `kernel` and the training `time`, without intercept or clipping.
    /// [`fit`](Self::fit) checks `time`.
    ///
    #[doc = example!("GradientFlow::new(kernel, 0.0)",
        "assert_eq!(estimator.fit(&x, &[1.0, 4.0, 9.0])?.predict(&x)?[2], 0.0);")]
    pub fn new(kernel: impl Kernel + 'static, time: f64) -> Self {
        Self(Settings::new(Arc::new(kernel), 0.0), time)
    }

    /// Fits `targets`: one for each point, or a row of outputs for each point.
    ///
    /// [`Method::Dense`] takes one factorisation for any time. [`Method::Iterative`] and
    /// [`Method::Split`] are Lanczos iteration on kernel products: it keeps a vector for each step
    /// and output, and its steps grow at most as `√(t K(1))`.
    ///
    /// # Accuracy
    /// Predictions match an eigendecomposition to 10⁻¹⁰ of the targets' size, or to `10⁻¹⁵ t K(1)`
    /// if that is more. Once every eigenvalue above rounding is fitted, the result is
    /// [`MinNorm`](super::MinNorm)'s.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for a time that is negative or NaN; [`Error::NotConverged`] if a system
    /// that is too large to factor needs more than 5,000 steps; and those
    /// of [`MinNorm::fit`](super::MinNorm::fit).
    ///
    /// # Examples
    #[doc = example!("GradientFlow::new(kernel, f64::INFINITY)",
        "let guess = estimator.fit(&x, &[1.0, 4.0, 9.0])?.predict(&x)?;",
        "approx::assert_abs_diff_eq!(guess[1], 4.0, epsilon = 1e-12);")]
    pub fn fit(&self, points: &Points, targets: &(impl Values + ?Sized)) -> Result<Model> {
        fit(
            &self.0,
            self.1,
            points,
            &values::checked(targets, points.len(), ["target", "targets"])?,
        )
    }
}

impl fmt::Debug for GradientFlow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.show(f.debug_struct("GradientFlow").field("time", &self.1))
    }
}

fn fit(settings: &Settings, time: f64, points: &Points, targets: &Array2<f64>) -> Result<Model> {
    in_range("the time", time, time >= 0.0, "[0, inf]")?;
    settings.check_options(Solver::Flow)?;
    let mut problem = settings.problem(points, targets)?;
    let (n, total) = (problem.gram.len(), problem.weights.iter().sum::<f64>());
    problem.shift = RIDGE * total / time.abs();
    if problem.shift <= rounding_level(n) * problem.gram.scale() {
        return settings.fit(points, targets);
    }
    let (coefficients, iterated) = solve(&problem, settings.method)?;
    let gram = &problem.gram;
    let mut intercept = Array1::zeros(coefficients.nrows());
    if problem.intercept {
        intercept = problem.centring(&gram.sites, &coefficients)?;
    }
    let report = Report {
        method: iterated.map_or(Method::Dense, |(method, ..)| method),
        rank: None,
        lambda: 0.0,
        residual: iterated.map_or(0.0, |(.., change)| change),
        condition: None,
        sites: n,
        iterations: iterated.map(|(_, steps, _)| steps),
        duality_gap: None,
        local_minimum: false,
        approximate: false,
        tuning: None,
    };
    let (coefficients, intercept) = problem.units.restore(&coefficients, &intercept)?;
    Ok(Model::from_centres(settings, problem.gram.sites, coefficients, intercept, report))
}

/// The method of an iteration, its steps and its last relative change.
type Iterated = (Method, usize, f64);

/// The coefficients. It iterates for as long as factoring would take.
fn solve(problem: &Problem<'_>, method: Method) -> Result<(Array2<f64>, Option<Iterated>)> {
    let entries = (problem.gram.len() as f64).powi(2);
    let factoring = dense::nanoseconds(problem)? + 0.5 * TERMS as f64 * entries;
    let (gram, pass) = (&problem.gram, 0.5 * entries * problem.gram.entry_nanoseconds()?);
    let tiles = Recomputed { kernel: gram.kernel, sites: &gram.sites, scale: gram.scale() };
    let split = problem.split(method, problem.targets.nrows(), pass)?;
    let (product, step, name): (&dyn Product, _, _) = match &split {
        Some(split) => (split, split.nanoseconds, Method::Split),
        None => (&tiles, pass, Method::Iterative),
    };
    let steps = match method {
        _ if problem.shift > LARGEST_SHIFT => MOST_STEPS,
        Method::Dense => 0,
        Method::Iterative | Method::Split => MOST_STEPS,
        _ => ((factoring / step) as usize).min(MOST_STEPS),
    };
    if steps >= FEWEST_STEPS {
        dense::check_sample(problem)?;
        match lanczos::solve(problem, product, steps) {
            Ok((found, steps, change)) => return Ok((found, Some((name, steps, change)))),
            Err(Error::NotConverged { .. }) if method == Method::Auto && factoring.is_finite() => {}
            Err(error) => return Err(error),
        }
    }
    Ok((by_factor(problem)?, None))
}

fn by_factor(problem: &Problem<'_>) -> Result<Array2<f64>> {
    dense::check_kernel(problem)?;
    let (n, ridge) = (problem.gram.len(), problem.shift / &aview1(&problem.weights));
    let diagonal = (&ridge + &aview1(&problem.gram.diagonal)).to_vec();
    let mut matrix = dense::store(problem)?;
    problem.progress.begin(Stage::Factoring)?;
    let condition = 1.0 / rounding_level(n);
    let factor = matrix.factor(&diagonal).ok_or(Error::IllConditioned { condition })?;
    let constant = factor.solve(&Array2::ones((1, n)));
    let coefficients = |targets: &Array2<f64>| {
        let mut solved = factor.solve(targets);
        solved.append(Axis(0), constant.view()).expect("the lengths agree");
        problem.levelled(&solved).0
    };
    Ok(coefficients(&filtered(&problem.targets, |targets| coefficients(targets) * &ridge)))
}
