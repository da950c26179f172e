//! The harmonic method: on S², a kernel whose spectrum ends at degree `L` is fitted in its
//! `(L + 1)²` harmonic coefficients.
//!
//! With `K = Σ κ_l Y_lm Y_lm`, the fit minimises `|Y c − y|²_W + shift · Σ c_lm² / κ_l`. Conjugate
//! gradients come first, then the normal matrix's factor, then QR: each copes with a worse
//! condition number, at a higher cost.

mod factor;
mod iterate;
mod system;

use ndarray::{Array1, Array2};

use super::Method;
use super::problem::{Problem, Solution};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::neighbours::Repeats;
use crate::sphere::{Points, Sphere};
use system::System;
pub(super) use system::TRANSFORM_ERROR;

/// The most operations for a factorisation that follows a failure: about a minute's worth.
const MOST_OPERATIONS: f64 = 2e12;

/// Dense algebra does about this many operations in a nanosecond on one thread.
const RATE: f64 = 30.0;

/// Up to this many coefficients the normal matrix is factored in a fraction of a second, so
/// conjugate gradients are trusted only where they lose few digits.
const SMALL: usize = 2500;

/// The condition numbers up to which they are trusted, on small systems and on others.
const TRUSTED: [f64; 2] = [1e2, 1e7];

/// The steps that the worst trusted condition number can need.
const MOST_STEPS: usize = 40_000;

/// Coefficients with a row for each output, and how they were found.
struct Found {
    solutions: Array2<f64>,
    residual: f64,
    condition: f64,
    iterations: Option<usize>,
}

/// The last degree of a kernel that is a polynomial on S².
pub(super) fn degree(kernel: &dyn Kernel, sphere: Sphere) -> Result<usize> {
    kernel.facts().degree.filter(|_| sphere == Sphere::S2).ok_or(NOT_HARMONIC)
}

const NOT_HARMONIC: Error = Error::Unsupported {
    what: "harmonic coefficients need a kernel on S^2 with a finite spectrum",
    remedy: "use a `Needlet` or a `Spectral` kernel on `Sphere::S2`",
};

/// The eigenvalues `κ_l` for the surface measure.
pub(super) fn eigenvalues(kernel: &dyn Kernel, degree: usize) -> Result<Vec<f64>> {
    let spectrum = kernel.zonal_spectrum(Sphere::S2, degree).ok_or(NOT_HARMONIC)??;
    Ok(spectrum.eigenvalues().iter().map(|mu| mu * Sphere::S2.area()).collect())
}

/// The degree to solve in, if `method` leads here. Without a ridge, fewer sites than coefficients
/// leave the choice to the kernel's norm, which only the Gram matrix resolves. It also judges a
/// kernel that has negative eigenvalues.
pub(super) fn chosen(
    kernel: &dyn Kernel,
    points: &Points,
    lambda: f64,
    method: Method,
) -> Result<Option<usize>> {
    let degree = match (method, degree(kernel, points.sphere())) {
        (Method::Harmonic, degree) => degree?,
        (Method::Auto, Ok(degree)) => degree,
        _ => return Ok(None),
    };
    let (facts, sites) = (kernel.facts(), points.len());
    let rank = facts.rank.unwrap_or(usize::MAX);
    if !facts.definite || lambda == 0.0 && sites < rank {
        return Ok(None);
    }
    // The steps are few where the sites are plenty, and otherwise as many as the ridge allows.
    let plenty = sites / 4 >= rank;
    let steps = if plenty { 100.0 } else { (20.0 + 15.0 / lambda.sqrt()).min(3000.0) };
    let cost = 2e5 + 200.0 * sites as f64 + steps * pass_nanoseconds(degree);
    let fastest = cost < gram_operations(sites, rank) / RATE;
    Ok((fastest || method == Method::Harmonic).then_some(degree))
}

/// Whether a sample of the rows shows a distinct site for each coefficient, or for each row.
pub(super) fn is_varied(points: &Points, degree: usize) -> Result<bool> {
    let wanted = (degree + 1).pow(2).min(points.len());
    let rows: Vec<usize> =
        (0..points.len()).step_by((points.len() / (2 * wanted)).max(1)).collect();
    Ok(Repeats::find(&points.select(&rows)?).firsts.len() >= wanted)
}

/// Roughly the time of one product with the normal matrix, on one thread.
fn pass_nanoseconds(degree: usize) -> f64 {
    let size = (degree + 1) as f64;
    2000.0 + size * size * (40.0 + 0.3 * size)
}

/// Roughly the work of the dense or the low-rank method, the kernel's values included.
fn gram_operations(sites: usize, rank: usize) -> f64 {
    let (sites, kept) = (sites as f64, rank.min(sites) as f64);
    sites * kept * (100.0 + kept * if kept < sites { 2.0 } else { 1.0 / 3.0 })
}

/// Solves the problem, or gives `None` if it is singular to rounding and the Gram matrix may yet
/// give the fit of least norm.
pub(super) fn solve(problem: &Problem<'_>, degree: usize) -> Result<Option<Solution>> {
    let (system, rank) = (System::new(problem, degree)?, problem.gram.kernel.facts().rank);
    let Found { mut solutions, residual, condition, iterations } = match escalate(&system) {
        Err(Error::IllConditioned { .. })
            if gram_operations(problem.gram.len(), system.len()) <= MOST_OPERATIONS
                && factor::NORMAL
                    .check(problem.gram.len(), problem.gram.rank_bound(), problem.budget)
                    .is_ok() =>
        {
            return Ok(None);
        }
        outcome => outcome?,
    };
    let mut intercept = Array1::zeros(solutions.nrows());
    if problem.intercept {
        intercept = &solutions.column(0) / Sphere::S2.area().sqrt();
        solutions.column_mut(0).fill(0.0);
    }
    Ok(Some(Solution {
        centres: None,
        coefficients: solutions,
        intercept,
        method: Method::Harmonic,
        rank: rank.filter(|_| problem.shift == 0.0),
        residual,
        condition,
        iterations,
    }))
}

/// Tries each solver that time and memory allow, and gives the last one's error if all fail.
fn escalate(system: &System<'_>) -> Result<Found> {
    let (len, sites) = (system.len(), system.problem.gram.len());
    let (order, room) = (len as f64, factor::NORMAL.check(len, len, system.problem.budget).is_ok());
    // A factor that the ridge does not promise to exist is worth a shorter wait.
    let patience = if system.softness() <= factor::REFINABLE { 1.0 } else { 0.1 };
    let cholesky = room && order.powi(3) / 3.0 <= patience * MOST_OPERATIONS;
    let qr = room && 2.0 * sites as f64 * order * order <= MOST_OPERATIONS;

    // Iterating stops once it has cost as much as forming and factoring the matrix would.
    let break_even = order + order.powi(3) / 3.0 / RATE / pass_nanoseconds(system.degree);
    let steps = if cholesky { (break_even as usize).clamp(100, MOST_STEPS) } else { MOST_STEPS };
    let mut outcome = iterate::solve(system, steps, TRUSTED[usize::from(len > SMALL || !cholesky)]);
    let failed = |outcome: &Result<Found>| {
        matches!(outcome, Err(Error::IllConditioned { .. } | Error::NotConverged { .. }))
    };
    if cholesky && failed(&outcome) {
        outcome = factor::by_cholesky(system);
    }
    if qr && failed(&outcome) {
        outcome = factor::by_qr(system);
    }
    outcome
}
