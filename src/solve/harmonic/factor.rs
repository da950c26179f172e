//! Direct solves, for systems that are too ill-conditioned to iterate on.
//!
//! Both work on `u = c / s`, where the scales `s` bring the normal matrix's diagonal near 1.

use ndarray::{Array1, Array2, s};

use super::Found;
use super::system::{System, TRANSFORM_ERROR};
use crate::error::{Error, Result};
use crate::harmonics;
use crate::linalg::{Qr, Symmetric, largest, scattered};
use crate::memory::Purpose;
use crate::solve::Stage;

pub(super) const NORMAL: Purpose = Purpose {
    what: "the normal matrix of a harmonic fit",
    remedy: "raise lambda or the memory budget, or lower the frequency",
};

/// Up to this condition number, a step of refinement gains a digit or more.
pub(super) const REFINABLE: f64 = 0.1 / TRANSFORM_ERROR;

/// The relative error, as estimated, up to which the normal equations are trusted.
const NORMAL_ERROR: f64 = 1e-7;

/// The same for QR, after which there is nothing better to try.
const QR_ERROR: f64 = 1e-5;

/// The columns of the normal matrix that are formed together.
const BATCH: usize = 64;

/// Cholesky factorisation of the normal matrix, refined against the misfits at the sites.
pub(super) fn by_cholesky(system: &System<'_>) -> Result<Found> {
    let (len, scales) = (system.len(), system.inverses.sqrt());
    let mut values = NORMAL.reserve(len, len)?;
    for first in (0..len).step_by(BATCH) {
        system.problem.progress.count(Stage::Assembling, first, len)?;
        let unit = |(k, i)| if i == first + k { scales[i] } else { 0.0 };
        let units = Array2::from_shape_fn((BATCH.min(len - first), len), unit);
        values.extend(system.multiply(&units)? * &scales);
    }
    let matrix = Array2::from_shape_vec((len, len), values).expect("the lengths agree");
    let diagonal: Vec<f64> =
        (0..len).map(|i| matrix[[i, i]] + f64::from(scales[i] == 0.0)).collect();
    system.problem.progress.begin(Stage::Factoring)?;
    let mut matrix = Symmetric::new(matrix);
    let factor = matrix.factor(&diagonal).ok_or(Error::IllConditioned { condition: REFINABLE })?;
    let condition = condition(len, &|vectors| factor.solve(vectors));
    if condition > REFINABLE {
        return Err(Error::IllConditioned { condition });
    }

    let solve = |sides: &Array2<f64>| factor.solve(&(sides * &scales)) * &scales;
    let (mut solutions, mut last) = (solve(&system.sides), 1.0);
    // Each pass halves the correction or is the last, so the digits soon run out.
    loop {
        let misfits = system.misfits(&solutions)?;
        let descent = system.descent(&misfits, &solutions)?;
        let step = solve(&descent);
        let size = largest(&step) / largest(&solutions).max(f64::MIN_POSITIVE);
        if size > 10.0 * TRANSFORM_ERROR && size < 0.5 * last {
            (solutions, last) = (solutions + step, size);
            continue;
        }
        let error =
            size.max(TRANSFORM_ERROR * sensitivity(system, &solutions, &misfits, condition));
        let found =
            Found { solutions, residual: system.relative(&descent), condition, iterations: None };
        return (error <= NORMAL_ERROR).then_some(found).ok_or(Error::IllConditioned { condition });
    }
}

/// QR factorisation of the harmonics at the sites, which loses half as many digits.
pub(super) fn by_qr(system: &System<'_>) -> Result<Found> {
    let (problem, len, scales) = (system.problem, system.len(), system.inverses.sqrt());
    let ridge = |i| if scales[i] > 0.0 { system.penalties[i].sqrt() * scales[i] } else { 1.0 };
    let mut qr = Qr::new(&Vec::from_iter((0..len).map(ridge)), system.sides.nrows())?;
    for (block, weights) in problem.weights.chunks(Qr::BLOCK).enumerate() {
        let first = block * Qr::BLOCK;
        problem.progress.count(Stage::Factoring, first, problem.gram.len())?;
        let sites =
            problem.gram.sites.points().select(&Vec::from_iter(first..first + weights.len()))?;
        let (basis, roots) =
            (harmonics::basis(&sites, system.degree)?, Array1::from(weights.to_vec()).sqrt());
        let targets = problem.targets.slice(s![.., first..]);
        qr.absorb(weights.len(), |i, j| {
            roots[i] * if j < len { basis[[i, j]] * scales[j] } else { targets[[j - len, i]] }
        });
    }
    let condition = condition(len, &|vectors| qr.solve_normal(vectors));
    let refusal = Error::IllConditioned { condition: condition.min(f64::EPSILON.powi(-2)) };
    if f64::EPSILON * condition.sqrt() > QR_ERROR {
        return Err(refusal);
    }
    let solutions = qr.solutions() * &scales;
    let misfits = system.misfits(&solutions)?;
    if f64::EPSILON * sensitivity(system, &solutions, &misfits, condition) > QR_ERROR {
        return Err(refusal);
    }
    let residual = system.relative(&system.descent(&misfits, &solutions)?);
    Ok(Found { solutions, residual, condition, iterations: None })
}

/// The inverse of the least eigenvalue, from below, by inverse iteration from a fixed probe.
fn condition(len: usize, solve: &dyn Fn(&Array2<f64>) -> Array2<f64>) -> f64 {
    let once = solve(&Array2::from_shape_fn((1, len), |(_, i)| scattered(i)));
    let growth = (solve(&once).pow2().sum() / once.pow2().sum()).sqrt();
    if growth.is_nan() { f64::INFINITY } else { growth.max(1.0) }
}

/// The relative change in a solution `u` for a relative change in the harmonics at the sites:
/// `√κ + κ |r| / (|u| √m)` for the misfit `r`. The `√m` is for errors that have no pattern.
fn sensitivity(
    system: &System<'_>,
    solutions: &Array2<f64>,
    misfits: &Array2<f64>,
    condition: f64,
) -> f64 {
    let ratios = solutions.outer_iter().zip(misfits.outer_iter()).map(|(c, r)| {
        let scaled = c.iter().zip(&system.inverses).filter(|pair| *pair.1 > 0.0);
        let size: f64 = scaled.map(|(c, inverse)| c / inverse * c).sum();
        let misfit = system.problem.inner(r, r);
        // A fit far smaller than its misfit is judged on the scale of the data.
        (misfit / size.max(misfit) / r.len() as f64).sqrt()
    });
    condition.sqrt() + condition * ratios.fold(0.0, f64::max)
}
