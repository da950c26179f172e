//! The path from checked input to a model, and the choice of method.

use std::sync::Arc;

use ndarray::Array2;

use super::centres::{self, Centres};
use super::iterative::{self, Outcome};
use super::problem::{self, FLOP, Gram, Problem, Solution};
use super::progress::{Monitor, Stage};
use super::rows::Rows;
use super::{Evidence, Method, Model, Preconditioner, Report, dense, harmonic, low_rank};
use crate::error::{Error, Result, count_in, in_range};
use crate::kernel::Kernel;
use crate::linalg::largest;
use crate::neighbours::Repeats;
use crate::sphere::Points;

/// The dense method takes `n³ / 3` operations and the low-rank one `2 n r²`, so they cost the same
/// near this many sites for each unit of rank.
const BREAK_EVEN: f64 = 2.5;

/// Up to this rank either method takes a millisecond or two, and the low-rank one reports the rank.
const SMALL_RANK: usize = 200;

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
    pub preconditioner: Preconditioner,
    pub budget: Option<u64>,
    pub progress: Monitor,
    pub centres: Option<Centres>,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<usize>,
    /// One for each row, as given and unchecked.
    pub weights: Option<Arc<[f64]>>,
}

impl Settings {
    pub fn new(kernel: Arc<dyn Kernel>, lambda: f64) -> Self {
        Self {
            kernel,
            lambda,
            intercept: false,
            clip: None,
            method: Method::Auto,
            preconditioner: Preconditioner::Auto,
            budget: None,
            progress: Monitor::default(),
            centres: None,
            tolerance: None,
            max_iterations: None,
            weights: None,
        }
    }

    /// Checks the settings, and gives the rows that count.
    pub fn rows<'a>(&self, points: &Points, targets: &'a Array2<f64>) -> Result<Rows<'a>> {
        let lambda = self.lambda;
        in_range("lambda", lambda, (0.0..=1e200).contains(&lambda), "[0, 1e200]")?;
        if let Some(bound) = self.clip {
            in_range("the clipping bound", bound, bound > 0.0, "(0, inf]")?;
        }
        count_in("the number of points", points.len(), 1, usize::MAX)?;
        count_in("the number of outputs", targets.ncols(), 1, usize::MAX)?;
        self.progress.begin(Stage::Preparing)?;
        Rows::new(points, targets, self.weights.as_deref())
    }

    /// Checks the settings, and merges finite `targets` that have a row for each point.
    pub fn problem(&self, points: &Points, targets: &Array2<f64>) -> Result<Problem<'_>> {
        let rows = self.rows(points, targets)?;
        self.merged(&rows, Repeats::find(&rows.points))
    }

    /// Fits finite `targets` that have a row for each point.
    pub fn fit(&self, points: &Points, targets: &Array2<f64>) -> Result<Model> {
        if let Some(centres) = centres::requested(self.centres.as_ref(), self.method)? {
            let problem = self.problem(points, targets)?;
            let solution = centres::solve(&problem, centres)?;
            return self.model(problem, solution);
        }
        let rows = self.rows(points, targets)?;
        let points = &rows.points;
        let chosen =
            |sites: &Points| harmonic::chosen(&*self.kernel, sites, self.lambda, self.method);
        let mut problem = None;
        if let Some(degree) = chosen(points)? {
            // A few repeats do this method no harm, and finding them would take as long as the fit.
            let varied = harmonic::is_varied(points, degree)?;
            let repeats = if varied { Repeats::none(points.len()) } else { Repeats::find(points) };
            let first = self.merged(&rows, repeats)?;
            if chosen(first.gram.sites.points())?.is_some()
                && let Some(solution) = harmonic::solve(&first, degree)?
            {
                return self.model(first, solution);
            }
            problem = (!varied).then_some(first);
        }
        let problem = problem.map_or_else(|| self.merged(&rows, Repeats::find(points)), Ok)?;
        let solution = solve(&problem, self.method, self.preconditioner)?;
        self.model(problem, solution)
    }

    pub fn merged(&self, rows: &Rows<'_>, repeats: Repeats) -> Result<Problem<'_>> {
        let (points, firsts) = (&rows.points, &repeats.firsts);
        let distinct =
            if firsts.len() == points.len() { points.clone() } else { points.select(firsts)? };
        let (weights, targets, units) = problem::merge(&repeats, rows, self.intercept);
        let gram = Gram::new(&*self.kernel, &distinct)?;
        // Coefficients are of the size of the targets over the kernel, and must keep ten digits.
        let lost = f64::MIN_POSITIVE..gram.scale() * 1e-313;
        if rows.targets.columns().into_iter().any(|y| lost.contains(&largest(y))) {
            let remedy = "scale the targets up or the kernel down";
            return Err(Error::Overflow { what: "a coefficient", remedy });
        }
        Ok(Problem {
            gram,
            weights,
            targets,
            shift: points.len() as f64 * self.lambda,
            intercept: self.intercept,
            budget: self.budget,
            progress: &self.progress,
            units,
        })
    }

    fn model(&self, problem: Problem<'_>, solution: Solution) -> Result<Model> {
        let (coefficients, intercept) =
            problem.units.restore(&solution.coefficients, &solution.intercept)?;
        let report = Report {
            method: solution.method,
            rank: solution.rank,
            lambda: self.lambda,
            residual: solution.residual,
            condition: Some(solution.condition),
            sites: problem.gram.len(),
            iterations: solution.iterations,
            duality_gap: None,
            local_minimum: false,
            approximate: solution.method == Method::Nystrom,
            tuning: None,
        };
        let exact = !report.approximate;
        let mut model = if solution.method == Method::Harmonic {
            Model::from_harmonics(self, &coefficients, intercept, report)?
        } else {
            let centres = solution.centres.unwrap_or_else(|| problem.gram.sites.clone());
            Model::from_centres(self, centres, coefficients, intercept, report)
        };
        model.evidence = exact.then(|| Arc::new(Evidence::new(problem)));
        Ok(model)
    }
}

fn solve(problem: &Problem<'_>, method: Method, wanted: Preconditioner) -> Result<Solution> {
    let rival = match method {
        Method::Dense | Method::LowRank => return factor(problem, method == Method::Dense),
        _ if is_singular(problem) => return factor(problem, false),
        Method::Iterative | Method::Split => f64::INFINITY,
        _ => factoring_nanoseconds(problem)?,
    };
    let stall = match iterative::solve(problem, method, wanted, rival)? {
        Outcome::Solved(solution) => return Ok(*solution),
        Outcome::Declined => None,
        Outcome::Stalled(error) => Some(error),
    };
    match (factor(problem, prefers_dense(problem)), stall) {
        (Err(Error::OutOfMemory { .. }), Some(stall)) => {
            low_rank::solve_if_narrow(problem)?.ok_or(stall)
        }
        (result, _) => result,
    }
}

fn factor(problem: &Problem<'_>, dense: bool) -> Result<Solution> {
    if !dense {
        dense::check_kernel(problem)?;
    } else if let Some(solution) = iterative::solve_densely(problem)? {
        return Ok(solution);
    }
    low_rank::solve(problem)
}

/// The time of the direct method that suits the problem, or infinity if it does not fit.
fn factoring_nanoseconds(problem: &Problem<'_>) -> Result<f64> {
    let (n, rank) = (problem.gram.len(), problem.gram.rank_bound());
    let time = if prefers_dense(problem) {
        dense::nanoseconds(problem)?
    } else if dense::MATRIX.check(n, rank, problem.budget).is_ok() {
        n as f64 * rank as f64 * (problem.gram.entry_nanoseconds()? + 2.0 * rank as f64 * FLOP)
    } else {
        f64::INFINITY
    };
    // The preconditioners' estimates hold for slowly falling spectra, which no polynomial has.
    Ok(if time.is_finite() && problem.gram.kernel.facts().degree.is_some() { 0.0 } else { time })
}

/// Whether the kernel's rank is below the number of sites, with no firm ridge to make up for it.
fn is_singular(problem: &Problem<'_>) -> bool {
    let gram = &problem.gram;
    gram.rank_bound() < gram.len() && problem.shift <= FIRM_RIDGE * gram.scale()
}

/// Whether the square matrix is the quicker one to factor, and safe.
fn prefers_dense(problem: &Problem<'_>) -> bool {
    let (n, rank) = (problem.gram.len(), problem.gram.rank_bound());
    rank == n
        || (rank > SMALL_RANK || problem.gram.kernel.facts().degree.is_none())
            && (n as f64) < BREAK_EVEN * rank as f64
            && !is_singular(problem)
            && dense::MATRIX.check(n, n, problem.budget).is_ok()
}
