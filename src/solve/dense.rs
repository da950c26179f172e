//! The dense method: `(K + shift · W⁻¹) a + c = y`, with `Σ a = 0` if there is an intercept `c`.

use ndarray::{Array1, Axis};

use super::problem::{FLOP, Gram, Problem, Solution};
use super::{Method, Stage};
use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{Cholesky, Pivoted, Symmetric, largest, rounding_level, scattered};
use crate::memory::Purpose;

pub(super) const MATRIX: Purpose = Purpose {
    what: "the Gram matrix of a dense fit",
    remedy: "use `Method::Auto` or `Method::Iterative`, fit fewer points, or raise the memory budget",
};

/// Entries are good to 10⁻¹³ of the diagonal, so `n` times that can't show a negative eigenvalue.
/// This multiple of the rounding level is ten times as much.
const SLACK: f64 = 1e3;

/// The most sites on which a user's kernel is checked in place of them all.
const SAMPLE: usize = 1500;

/// Roughly the time of a solve, or infinity if the matrix does not fit.
pub(super) fn nanoseconds(problem: &Problem<'_>) -> Result<f64> {
    let (outputs, n) = problem.targets.dim();
    if MATRIX.check(n, n, problem.budget).is_err() {
        return Ok(f64::INFINITY);
    }
    let (n, entry) = (n as f64, problem.gram.entry_nanoseconds()?);
    Ok(n * n * (0.5 * entry + (n / 150.0).min(6.0) + FLOP * (0.21 * n + 4.0 * outputs as f64)))
}

/// Solves the problem, or gives `None` if its matrix is singular to rounding.
pub(super) fn solve(problem: &Problem<'_>) -> Result<Option<Solution>> {
    let gram = &problem.gram;
    let mut matrix = store(problem)?;
    let shifted = gram.diagonal.iter().zip(&problem.weights);
    let diagonal: Vec<f64> = shifted.map(|(k, weight)| k + problem.shift / weight).collect();
    problem.progress.begin(Stage::Factoring)?;
    let solution =
        matrix.factor(&diagonal).and_then(|factor| solve_by(problem, &factor, &diagonal));
    // Success proves the kernel positive definite, unless the ridge did the work.
    if solution.is_none() || problem.shift > slack(gram) {
        require_definite(gram, matrix, problem.budget)?;
    }
    Ok(solution)
}

/// Refuses a user's kernel that is not positive semi-definite on the sites.
pub(super) fn check_kernel(problem: &Problem<'_>) -> Result<()> {
    if problem.gram.kernel.facts().definite {
        return Ok(());
    }
    require_definite(&problem.gram, store(problem)?, problem.budget)
}

/// The same on a sample of the sites, in a small share of the time and the memory of a fit.
pub(super) fn check_sample(problem: &Problem<'_>) -> Result<()> {
    let gram = &problem.gram;
    if gram.kernel.facts().definite {
        return Ok(());
    }
    let indices = gram.sample((gram.len() / 4).clamp(300, SAMPLE));
    let sample = Gram::new(gram.kernel, &gram.sites.points().select(&indices)?)?;
    let matrix = gram::matrix(gram.kernel, &sample.sites, &sample.sites)?;
    require_definite(&sample, Symmetric::new(matrix), None)
}

pub(super) fn store(problem: &Problem<'_>) -> Result<Symmetric> {
    let gram = &problem.gram;
    MATRIX.check(gram.len(), gram.len(), problem.budget)?;
    problem.progress.begin(Stage::Assembling)?;
    gram::matrix(gram.kernel, &gram.sites, &gram.sites).map(Symmetric::new)
}

pub(super) fn slack(gram: &Gram<'_>) -> f64 {
    (SLACK * rounding_level(gram.len()) * largest(&gram.diagonal)).max(f64::MIN_POSITIVE)
}

fn require_definite(gram: &Gram<'_>, mut matrix: Symmetric, budget: Option<u64>) -> Result<()> {
    if gram.kernel.facts().definite {
        return Ok(());
    }
    let slack = slack(gram);
    let diagonal: Vec<f64> = gram.diagonal.iter().map(|k| k + slack).collect();
    if matrix.factor(&diagonal).is_some() {
        return Ok(());
    }
    drop(matrix);
    let factor = Pivoted::new(gram, &gram.diagonal, gram.len(), budget)?;
    Err(Error::NotPositiveDefinite { remainder: factor.remainder(gram)? / largest(&gram.diagonal) })
}

fn solve_by(problem: &Problem<'_>, factor: &Cholesky<'_>, diagonal: &[f64]) -> Option<Solution> {
    let n = problem.gram.len();
    // Rounding can carry the factorisation of a singular matrix through. One step of inverse
    // iteration from a fixed probe finds the tiny eigenvalue that this leaves.
    // The large ridge of a light row costs no digits, so it is scaled away.
    let usual = largest(diagonal).min(problem.gram.scale() + problem.shift);
    let roots = Array1::from_iter(diagonal.iter().map(|entry| entry.max(usual).sqrt()));
    let probe = Array1::from_shape_fn(n, scattered);
    let mut sides = problem.sides();
    sides.push_row((&probe * &roots).view()).ok()?;
    let solved = factor.solve(&sides);
    let image = &solved.row(solved.nrows() - 1) * &roots;
    let condition = image.dot(&image) / image.dot(&probe);
    if !(0.0..1.0 / rounding_level(n)).contains(&condition) {
        return None;
    }

    let (coefficients, intercept) = problem.levelled(&solved);
    let misfits =
        factor.multiply(&coefficients) + intercept.view().insert_axis(Axis(1)) - &problem.targets;
    Some(Solution {
        centres: None,
        coefficients,
        intercept,
        method: Method::Dense,
        rank: (problem.shift == 0.0).then_some(n),
        residual: problem.relative(&misfits),
        condition,
        iterations: None,
    })
}
