//! The path from checked input to a model, and the choice of method.

use std::sync::Arc;

use ndarray::Array2;

use super::problem::{self, Gram, Problem, Solution};
use super::{Method, Model, Report, dense, low_rank};
use crate::error::{Result, count_in, in_range};
use crate::kernel::Kernel;
use crate::linalg::largest;
use crate::neighbours::Repeats;
use crate::sphere::Points;

/// The dense method takes `n³ / 3` operations and the low-rank one `2 n r²`, so they cost the same
/// near this many sites for each unit of rank.
const BREAK_EVEN: f64 = 2.5;

/// The dense method loses the digits of `diagonal / shift` on a singular matrix, where the low-rank
/// one loses none. It is preferred only down to this share.
const FIRM_RIDGE: f64 = 1e-5;

/// What every estimator is told.
#[derive(Clone)]
pub(super) struct Settings {
    pub kernel: Arc<dyn Kernel>,
    pub lambda: f64,
    pub intercept: bool,
    pub clip: Option<f64>,
    pub method: Method,
    pub budget: Option<u64>,
}

impl Settings {
    pub fn new(kernel: Arc<dyn Kernel>, lambda: f64) -> Self {
        Self { kernel, lambda, intercept: false, clip: None, method: Method::Auto, budget: None }
    }

    /// Checks the settings, and merges finite `targets` that have a row for each point.
    pub fn problem(&self, points: &Points, targets: &Array2<f64>) -> Result<Problem<'_>> {
        let lambda = self.lambda;
        in_range("lambda", lambda, (0.0..=1e200).contains(&lambda), "[0, 1e200]")?;
        if let Some(bound) = self.clip {
            in_range("the clipping bound", bound, bound > 0.0, "(0, inf]")?;
        }
        count_in("the number of points", points.len(), 1, usize::MAX)?;
        count_in("the number of outputs", targets.ncols(), 1, usize::MAX)?;

        let repeats = Repeats::find(points);
        let sites = repeats.firsts.len();
        let distinct =
            if sites == points.len() { points.clone() } else { points.select(&repeats.firsts)? };
        let (weights, targets, units) = problem::merge(&repeats, targets, self.intercept);
        Ok(Problem {
            gram: Gram::new(&*self.kernel, &distinct)?,
            weights,
            targets,
            shift: points.len() as f64 * lambda,
            intercept: self.intercept,
            budget: self.budget,
            units,
        })
    }

    /// Fits finite `targets` that have a row for each point.
    pub fn fit(&self, points: &Points, targets: &Array2<f64>) -> Result<Model> {
        let problem = self.problem(points, targets)?;
        let (lambda, sites) = (self.lambda, problem.gram.len());
        let solution = solve(&problem, self.method)?;

        let (coefficients, intercept) =
            problem.units.restore(&solution.coefficients, &solution.intercept)?;
        let report = Report {
            method: solution.method,
            rank: solution.rank,
            lambda,
            residual: solution.residual,
            condition: Some(solution.condition),
            sites,
            iterations: None,
            duality_gap: None,
            local_minimum: false,
        };
        let centres = solution.centres.unwrap_or(problem.gram.sites);
        Ok(Model::from_centres(self, centres, coefficients, intercept, report))
    }
}

fn solve(problem: &Problem<'_>, method: Method) -> Result<Solution> {
    let dense = match method {
        Method::Auto => prefers_dense(problem),
        Method::Dense => true,
        Method::LowRank => false,
    };
    if !dense {
        dense::check_kernel(problem)?;
    } else if let Some(solution) = dense::solve(problem)? {
        return Ok(solution);
    }
    low_rank::solve(problem)
}

fn prefers_dense(problem: &Problem<'_>) -> bool {
    let (n, rank) = (problem.gram.len(), problem.gram.rank_bound());
    rank == n
        || (n as f64) < BREAK_EVEN * rank as f64
            && problem.shift > FIRM_RIDGE * largest(&problem.gram.diagonal)
            && dense::MATRIX.check(n, n, problem.budget).is_ok()
}
