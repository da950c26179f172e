//! The iterative method: preconditioned conjugate gradients on `(K + shift · W⁻¹) a = y`.

mod nystrom;
mod plan;
mod reduce;
mod solver;
mod vecchia;

use ndarray::{Array1, Array2, Axis, s};

use super::problem::{Problem, Solution};
use super::{Method, Preconditioner, dense};
use crate::error::{Error, Result};
use crate::gram;
use crate::linalg::{rounding_level, scattered};
use crate::product::{CHECKED, PRECISION};
use plan::Planner;
use reduce::Reduced;
use solver::{Solver, TOLERANCE};

/// The share of a typical component of the probe that may be left unresolved: roughly the chance
/// that a negative eigenvalue goes unseen.
const UNSEEN: f64 = 1e-3;

/// After a stall, a stronger attempt must promise to take less than this share of the rival's time.
const SECOND_CHANCE: f64 = 0.2;

/// The largest residual that may be put down to rounding.
const WORST_RESIDUAL: f64 = 1e-3;

/// How an attempt to iterate ended.
pub(super) enum Outcome {
    Solved(Box<Solution>),
    /// The rival is faster.
    Declined,
    /// The system is singular, indefinite or too slow, as the error says.
    Stalled(Error),
}

/// Iterates for as long as that beats a `rival` method, which takes so many nanoseconds.
pub(super) fn solve(
    problem: &Problem<'_>,
    method: Method,
    wanted: Preconditioner,
    rival: f64,
) -> Result<Outcome> {
    if rival < plan::least_nanoseconds(problem)? {
        return Ok(Outcome::Declined);
    }
    let reduced = Reduced::new(problem)?;
    let regular = reduced.as_ref().map_or(problem, |reduced| &reduced.problem);
    let mut outcome = Outcome::Declined;
    let planner = Planner::new(regular, method)?;
    for (attempt, plan) in planner.plans(wanted).into_iter().enumerate() {
        if plan.nanoseconds() > if attempt == 0 { rival } else { SECOND_CHANCE * rival } {
            break;
        }
        if attempt == 0 {
            dense::check_sample(regular)?;
        }
        let solver = Solver::new(regular, plan.within(rival));
        match solver.and_then(|solver| solve_by(regular, &solver)) {
            Ok((solution, _)) if planner.falls_back && solution.residual > PRECISION => break,
            Ok((mut solution, misfits)) => {
                if let Some(reduced) = &reduced {
                    reduced.restore(problem, &mut solution, &misfits);
                }
                return Ok(Outcome::Solved(Box::new(solution)));
            }
            Err(Error::NotConverged { .. } | Error::IllConditioned { .. })
                if planner.falls_back =>
            {
                break;
            }
            Err(error @ Error::NotConverged { .. }) => outcome = Outcome::Stalled(error),
            Err(error @ Error::IllConditioned { .. }) => return Ok(Outcome::Stalled(error)),
            Err(error) => return Err(error),
        }
    }
    if planner.falls_back {
        // Huge coefficients magnify the split's error, and the tiles' is smaller.
        return solve(problem, Method::Iterative, wanted, rival);
    }
    Ok(outcome)
}

/// The dense fit, or `None` if it is singular. Sites that iteration would merge are merged here too,
/// so that both methods draw that line in one place.
pub(super) fn solve_densely(problem: &Problem<'_>) -> Result<Option<Solution>> {
    let solution = dense::solve(problem)?;
    let clear = 0.25 / (reduce::MERGED * rounding_level(problem.gram.len()));
    if solution.as_ref().is_none_or(|solution| solution.condition > clear)
        && let Some(reduced) = Reduced::new(problem)?
        && let Some(mut merged) = dense::solve(&reduced.problem)?
    {
        reduced.restore(problem, &mut merged, &Array2::zeros(reduced.problem.targets.dim()));
        return Ok(Some(merged));
    }
    Ok(solution)
}

/// The fit, and its targets less its left-hand sides.
fn solve_by(problem: &Problem<'_>, solver: &Solver<'_>) -> Result<(Solution, Array2<f64>)> {
    let (outputs, n) = problem.targets.dim();
    let mut sides = problem.sides();
    let mut tolerances = vec![TOLERANCE; sides.nrows()];
    // While every curvature is positive, no step shrinks a residual along an eigenvector of
    // negative eigenvalue. So solving for an arbitrary side shows that there is none.
    let facts = problem.gram.kernel.facts();
    if !facts.definite {
        let probe = Array2::from_shape_fn((1, n), |(_, i)| scattered(i));
        sides = ndarray::concatenate![Axis(0), sides, probe];
        tolerances.push(UNSEEN / (n as f64).sqrt());
    }
    let found = solver.solve(&sides, &tolerances)?;
    let quotients = found.solutions.outer_iter().zip(sides.outer_iter());
    let inverse = quotients.map(|(x, b)| x.dot(&x) / x.dot(&b)).fold(0.0, f64::max);
    let condition = (inverse * (problem.gram.scale() + problem.shift)).max(1.0);

    let (coefficients, intercept) = problem.levelled(&found.solutions);
    let mut misfits = found.misfits.slice(s![..outputs, ..]).to_owned();
    if problem.intercept {
        misfits -= &(&intercept.view().insert_axis(Axis(1)) * &found.misfits.row(outputs));
    }
    let mut residual = problem.relative(&misfits);
    if solver.is_split() {
        residual = residual.max(sampled_residual(problem, &coefficients, &intercept)?);
    }
    if condition * rounding_level(n) >= 1.0 || residual > WORST_RESIDUAL {
        return Err(Error::IllConditioned { condition });
    }
    let solution = Solution {
        centres: None,
        coefficients,
        intercept,
        method: if solver.is_split() { Method::Split } else { Method::Iterative },
        rank: (problem.shift == 0.0 && facts.definite && facts.rank.is_none()).then_some(n),
        residual,
        condition,
        iterations: Some(found.steps),
    };
    Ok((solution, misfits))
}

/// The relative residual of a fit, estimated from direct sums at a few sites.
fn sampled_residual(
    problem: &Problem<'_>,
    coefficients: &Array2<f64>,
    intercept: &Array1<f64>,
) -> Result<f64> {
    let (gram, rows) = (&problem.gram, problem.gram.sample(CHECKED));
    let fitted = gram::product(gram.kernel, &gram.select(&rows)?, &gram.sites, coefficients.t())?;
    let mut misfits = Array2::zeros(problem.targets.dim());
    for ((i, output), value) in fitted.indexed_iter() {
        let at = [output, rows[i]];
        let ridge = problem.shift / problem.weights[rows[i]] * coefficients[at];
        misfits[at] = problem.targets[at] - intercept[output] - value - ridge;
    }
    Ok(problem.relative(&misfits) * (gram.len() as f64 / rows.len() as f64).sqrt())
}
