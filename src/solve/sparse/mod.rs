//! Fits under the penalty `λ Σ |aᵢ|^q`.
//!
//! In the problem's units each output minimises `½ |z − X a|² + Σ μⱼ |aⱼ|^q` over the distinct
//! sites, with `X` and `z` from [`design`].

mod active;
mod design;
mod estimators;
mod newton;
mod penalty;
mod working;

use ndarray::{Array1, Array2};

use super::fit::Settings;
use super::problem::Problem;
use super::{Model, Report};
use crate::error::{Error, Result, count_in, in_range};
use crate::linalg::largest;
use crate::sphere::Points;
use design::Design;
pub use estimators::{Bridge, Lasso};
use penalty::Penalty;
use working::Working;

const GAP: &str = "the relative duality gap";

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub tolerance: f64,
    pub steps: usize,
}

impl Limits {
    pub const DEFAULT: Self = Self { tolerance: 1e-6, steps: 1_000_000 };

    fn missed(self, what: &'static str, steps: usize, reached: f64) -> Error {
        Error::NotConverged { what, steps, reached, wanted: self.tolerance }
    }
}

/// The result for one output.
struct Found {
    /// For each site.
    coefficients: Vec<f64>,
    steps: usize,
    /// `None` if the objective is not convex.
    gap: Option<f64>,
    residual: f64,
}

/// The least λ at which the lasso has no centre.
pub(super) fn lambda_max(
    settings: &Settings,
    points: &Points,
    targets: &Array2<f64>,
) -> Result<f64> {
    let unpenalised = Settings { lambda: 0.0, ..settings.clone() };
    let problem = unpenalised.problem(points, targets)?;
    let (design, total) = (Design::recomputed(&problem), problem.weights.iter().sum::<f64>());
    let mut most = 0.0_f64;
    for (target, scale) in design.targets.iter().zip(&problem.units.scales) {
        most = most.max(2.0 * largest(&design.correlate(&target.values)?) / total * scale);
    }
    if most.is_infinite() {
        return Err(Error::Overflow { what: "lambda_max", remedy: "scale the targets down" });
    }
    Ok(most)
}

/// A model for each of `lambdas`, each fit starting from the one before.
pub(super) fn path(
    settings: &Settings,
    (q, limits): (f64, Limits),
    points: &Points,
    targets: &Array2<f64>,
    lambdas: &[f64],
) -> Result<Vec<Model>> {
    in_range("q", q, q > 0.0 && q <= 2.0, "(0, 2]")?;
    let tolerance = limits.tolerance;
    in_range("the tolerance", tolerance, tolerance > 0.0 && tolerance < 1.0, "(0, 1)")?;
    count_in("the number of iterations", limits.steps, 1, usize::MAX)?;
    for &lambda in lambdas {
        in_range("lambda", lambda, lambda > 0.0 && lambda <= 1e200, "(0, 1e200]")?;
    }
    let unpenalised = Settings { lambda: 0.0, ..settings.clone() };
    let problem = unpenalised.problem(points, targets)?;
    let (design, total) = (Design::new(&problem, q > 1.0)?, problem.weights.iter().sum::<f64>());
    // For q > 1 the rows at a site share its coefficient evenly. Otherwise one takes it all.
    let counts = if q > 1.0 { unpenalised.rows(points, targets)?.counts() } else { Vec::new() };
    let shares: Vec<f64> = counts.iter().map(|rows| rows.powf(1.0 - q)).collect();
    let mut starts: Vec<(Working, Vec<f64>)> =
        design.targets.iter().map(|_| (Working::default(), vec![0.0; design.sites()])).collect();

    let progress = problem.progress;
    let fit = |&lambda: &f64| {
        let outputs = design.targets.iter().zip(&problem.units.scales).zip(&mut starts);
        let found = outputs.map(|((target, scale), (working, last))| {
            let log = (lambda.ln() + (q - 2.0) * scale.ln()).clamp(-600.0, 600.0);
            let weight = log.exp() * total / 2.0;
            let Some(columns) = design.stored.as_ref().filter(|_| q > 1.0) else {
                return active::solve(
                    &design,
                    target,
                    Penalty { weight, q },
                    limits,
                    progress,
                    working,
                );
            };
            let penalties: Vec<_> =
                shares.iter().map(|share| Penalty { weight: weight * share, q }).collect();
            let found =
                newton::solve(columns, target, &penalties, limits, progress, std::mem::take(last))?;
            last.clone_from(&found.coefficients);
            Ok(found)
        });
        model(settings, &problem, &design, lambda, &found.collect::<Result<Vec<_>>>()?)
    };
    lambdas.iter().map(fit).collect()
}

/// The model on the sites that some output uses.
fn model(
    settings: &Settings,
    problem: &Problem<'_>,
    design: &Design<'_>,
    lambda: f64,
    found: &[Found],
) -> Result<Model> {
    let gram = &problem.gram;
    let is_used = |&site: &usize| found.iter().any(|output| output.coefficients[site] != 0.0);
    let used: Vec<usize> = (0..gram.len()).filter(is_used).collect();
    let centres = gram.select(&used)?;
    let coefficients =
        Array2::from_shape_fn((found.len(), used.len()), |(k, i)| found[k].coefficients[used[i]]);
    let mut intercept = Array1::zeros(found.len());
    if problem.intercept {
        intercept = problem.centring(&centres, &coefficients)?;
    }
    let residual = largest(found.iter().map(|output| &output.residual));
    let duality_gap = found.iter().filter_map(|output| output.gap).reduce(f64::max);
    let report = Report {
        method: design.method(),
        rank: design.rank,
        lambda,
        residual,
        condition: None,
        sites: gram.len(),
        iterations: found.iter().map(|output| output.steps).max(),
        duality_gap,
        approximate: false,
        tuning: None,
        local_minimum: duality_gap.is_none(),
    };
    let (coefficients, intercept) = problem.units.restore(&coefficients, &intercept)?;
    Ok(Model::from_centres(settings, centres, coefficients, intercept, report))
}
