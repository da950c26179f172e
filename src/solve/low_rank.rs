//! The low-rank method: least squares in the span of the Gram matrix's pivot columns.

use ndarray::{Array1, Array2, Axis, s};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use super::problem::{Gram, Problem, Solution, worst_ratio};
use super::{Method, Stage, dense};
use crate::error::{Error, Result};
use crate::linalg::{LeastSquares, Pivoted, largest, rounding_level};
use crate::{gram, memory};

/// A least pivot this far above the floor shows that the rank ends there. A smaller one shows
/// that the pivots fade into rounding, and that more lie below it.
const CLEAR_GAP: f64 = 1e3;

/// A fit with this relative misfit leaves nothing for pivots below the floor to explain.
const EXPLAINED: f64 = 1e-6;

/// The most pivots that are spent in the hope of a low rank.
const NARROW: usize = 8192;

pub(super) fn solve(problem: &Problem<'_>) -> Result<Solution> {
    solve_from(problem, problem.pivoted(&problem.gram, problem.gram.rank_bound())?)
}

/// Solves without room for the rank's bound, or gives `None` if the rank itself has no room.
pub(super) fn solve_if_narrow(problem: &Problem<'_>) -> Result<Option<Solution>> {
    let (gram, n) = (&problem.gram, problem.gram.len());
    let room = problem.budget.unwrap_or_else(|| memory::spare(u128::MAX) / 2);
    let most = (room / (8 * n as u64)).min(gram.rank_bound().min(NARROW) as u64) as usize;
    let factor = problem.pivoted(gram, most)?;
    (factor.rank() < most).then(|| solve_from(problem, factor)).transpose()
}

fn solve_from(problem: &Problem<'_>, factor: Pivoted) -> Result<Solution> {
    let gram = &problem.gram;
    let (rank, floor) = (factor.rank(), factor.floor);
    let ridged = problem.shift > floor;
    // Polynomials attain their rank on enough sites. A network's is only a bound.
    let facts = gram.kernel.facts();
    let finite_rank = facts.degree.and(facts.rank);
    let short = finite_rank.is_some() && rank < gram.rank_bound();
    let fading = factor.pivots.iter().any(|&pivot| pivot < CLEAR_GAP * floor);
    if let Some(full) = finite_rank.filter(|&full| short && ridged && full / 4 <= gram.len()) {
        drop(factor);
        return Ok(Solution { rank: Some(rank), ..solve_anchored(problem, full)? });
    }
    // Far fewer sites than the rank make the square matrix cheaper than anchors.
    if short
        && ridged
        && let Some(solution) = dense::solve(problem)?
    {
        return Ok(solution);
    }
    let solution = solve_on(problem, gram, factor)?;
    if short && fading && !ridged && solution.residual > EXPLAINED {
        return Err(Error::IllConditioned { condition: largest(&gram.diagonal) / floor });
    }
    Ok(solution)
}

/// A function that all but vanishes at the sites escapes their pivots, yet a ridge gives it a
/// definite share of the fit, which shows in holes. Centres from all over the sphere span it.
fn solve_anchored(problem: &Problem<'_>, rank: usize) -> Result<Solution> {
    let sites = problem.gram.sites.points();
    let anchors = sites.sphere().sample(2 * rank, &mut ChaCha8Rng::seed_from_u64(0))?;
    let gram = Gram::new(problem.gram.kernel, &sites.concat(&anchors)?)?;
    solve_on(problem, &gram, problem.pivoted(&gram, rank)?)
}

/// Solves on the `factor` of `gram`, whose points are the sites and then any of weight 0.
fn solve_on(problem: &Problem<'_>, gram: &Gram<'_>, factor: Pivoted) -> Result<Solution> {
    let (outputs, n) = problem.targets.dim();
    let (rank, ridged) = (factor.rank(), problem.shift > factor.floor);
    let scale = largest(&gram.diagonal);
    let least = factor.pivots.iter().fold(scale, |least, pivot| pivot.min(least));
    let least = if gram.len() > n { 0.0 } else { least };
    let condition = ((scale + problem.shift) / (least + problem.shift)).max(1.0);
    // A model needs a centre, even if the kernel is 0 at every site.
    let centres = gram.select(if rank == 0 { &[0] } else { factor.chosen() })?;

    let mut weights = problem.weights.clone();
    weights.resize(gram.len(), 0.0);
    let padded = |rows: &Array2<f64>| {
        Array2::from_shape_fn((rows.nrows(), gram.len()), |at| rows.get(at).copied().unwrap_or(0.0))
    };
    let refusal = || Error::IllConditioned { condition };
    problem.progress.begin(Stage::Factoring)?;
    let system = LeastSquares::new(factor, &weights, problem.shift).ok_or_else(refusal)?;
    let sides = padded(&problem.sides());
    let solved = system.solve(&sides).ok_or_else(refusal)?;
    let mut solutions = solved.slice(s![..outputs, ..]).to_owned();
    let mut intercept = Array1::zeros(outputs);
    if problem.intercept {
        intercept = best_levels(problem, &system, &sides, &solved);
        for (mut row, &level) in solutions.outer_iter_mut().zip(&intercept) {
            row.scaled_add(-level, &solved.row(outputs));
        }
    }
    let coefficients =
        if rank == 0 { Array2::zeros((outputs, 1)) } else { system.coefficients(&solutions) };

    let by_centre = coefficients.t().as_standard_layout().into_owned();
    let fitted = gram::product(gram.kernel, &problem.gram.sites, &centres, by_centre.view())?;
    let misfits = &problem.targets - &fitted.t() - intercept.view().insert_axis(Axis(1));
    let residual = if ridged {
        let start = system.descent(&padded(&problem.targets), &Array2::zeros(solutions.dim()));
        worst_ratio(&system.descent(&padded(&misfits), &solutions), &start, &|row| row.dot(&row))
    } else {
        problem.relative(&misfits)
    };
    let (centres, rank) = (Some(centres), Some(rank));
    Ok(Solution {
        centres,
        coefficients,
        intercept,
        method: Method::LowRank,
        rank,
        residual,
        condition,
        iterations: None,
    })
}

/// The intercept of each output. The last rows of `sides` and `solved` belong to the constant 1,
/// and the objective is a quadratic in the multiple of it that the intercept takes away.
fn best_levels(
    problem: &Problem<'_>,
    system: &LeastSquares,
    sides: &Array2<f64>,
    solved: &Array2<f64>,
) -> Array1<f64> {
    let one = problem.targets.nrows();
    let misfits = sides - system.fitted(solved);
    let norm = |k| system.inner(solved.row(k), solved.row(one));
    let objective = |k| problem.inner(misfits.row(k), misfits.row(one)) + problem.shift * norm(k);
    // If the kernel fits constants at no cost, every level is as good: take the least norm.
    let free = objective(one) <= rounding_level(0) * problem.weights.iter().sum::<f64>();
    let form: &dyn Fn(usize) -> f64 = if free { &norm } else { &objective };
    Array1::from_shape_fn(one, form) / form(one)
}
