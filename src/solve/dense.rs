//! The dense method: `(K + shift · W⁻¹) a + c = y`, with `Σ a = 0` if there is an intercept `c`.

use ndarray::{Array1, Axis, s};

use super::problem::{Gram, Problem, Solution};
use super::{Method, Stage};
use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{Cholesky, Pivoted, Symmetric, largest, rounding_level, scattered};
use crate::memory::Purpose;

pub(super) const MATRIX: Purpose = Purpose {
    what: "the Gram matrix of a dense fit",
    remedy: "fit fewer points, raise the memory budget, or use a needlet with `Method::Auto`",
};

/// Entries are good to 10⁻¹³ of the diagonal, so `n` times that can't show a negative eigenvalue.
/// This multiple of the rounding level is ten times as much.
const SLACK: f64 = 1e3;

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
        require_definite(problem, matrix)?;
    }
    Ok(solution)
}

/// Refuses a user's kernel that is not positive semi-definite on the sites.
pub(super) fn check_kernel(problem: &Problem<'_>) -> Result<()> {
    if problem.gram.kernel.facts().definite {
        return Ok(());
    }
    require_definite(problem, store(problem)?)
}

fn store(problem: &Problem<'_>) -> Result<Symmetric> {
    let gram = &problem.gram;
    MATRIX.check(gram.len(), gram.len(), problem.budget)?;
    problem.progress.begin(Stage::Assembling)?;
    gram::matrix(gram.kernel, &gram.sites, &gram.sites).map(Symmetric::new)
}

pub(super) fn slack(gram: &Gram<'_>) -> f64 {
    (SLACK * rounding_level(gram.len()) * largest(&gram.diagonal)).max(f64::MIN_POSITIVE)
}

fn require_definite(problem: &Problem<'_>, mut matrix: Symmetric) -> Result<()> {
    let gram = &problem.gram;
    if gram.kernel.facts().definite {
        return Ok(());
    }
    let slack = slack(gram);
    let diagonal: Vec<f64> = gram.diagonal.iter().map(|k| k + slack).collect();
    if matrix.factor(&diagonal).is_some() {
        return Ok(());
    }
    drop(matrix);
    let factor = Pivoted::new(gram, &gram.diagonal, gram.len(), problem.budget)?;
    Err(Error::NotPositiveDefinite { remainder: factor.remainder(gram)? / largest(&gram.diagonal) })
}

fn solve_by(problem: &Problem<'_>, factor: &Cholesky<'_>, diagonal: &[f64]) -> Option<Solution> {
    let (outputs, n) = problem.targets.dim();
    // Rounding can carry the factorisation of a singular matrix through. One step of inverse
    // iteration from a fixed probe finds the tiny eigenvalue that this leaves.
    let (probe, scale) = (Array1::from_shape_fn(n, scattered), largest(diagonal));
    let mut sides = problem.sides();
    sides.push_row((&probe * scale.sqrt()).view()).ok()?;
    let solved = factor.solve(&sides);
    let image = &solved.row(solved.nrows() - 1) * scale.sqrt();
    let condition = image.dot(&image) / image.dot(&probe);
    if !(0.0..1.0 / rounding_level(n)).contains(&condition) {
        return None;
    }

    let mut coefficients = solved.slice(s![..outputs, ..]).to_owned();
    let mut intercept = Array1::zeros(outputs);
    if problem.intercept {
        let constant = solved.row(outputs);
        intercept = coefficients.sum_axis(Axis(1)) / constant.sum();
        for (mut row, &level) in coefficients.outer_iter_mut().zip(&intercept) {
            row.scaled_add(-level, &constant);
        }
    }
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
