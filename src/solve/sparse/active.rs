//! The active-set method for `q ≤ 1`: rounds of one pass over all sites, which measures progress
//! and picks candidates, and of exact descent on those.

use super::design::{Design, Target};
use super::penalty::{Dual, Penalty};
use super::working::Working;
use super::{Found, GAP, Limits};
use crate::error::Result;
use crate::linalg::largest;
use crate::linalg::vectors::dot;
use crate::solve::progress::Monitor;

/// The candidates of a round.
const CANDIDATES: usize = 128;

/// Rounds without a new best after which only rounding is left.
const PATIENCE: usize = 30;

/// For `q < 1`, a move must gain this share of the objective.
const WORTH_A_MOVE: f64 = 1e-7;

/// Solves from the coefficients in `working`, and leaves the result there too.
pub(super) fn solve(
    design: &Design<'_>,
    target: &Target,
    penalty: Penalty,
    limits: Limits,
    progress: &Monitor,
    working: &mut Working,
) -> Result<Found> {
    let (convex, slack) = (penalty.q == 1.0, limits.tolerance / 8.0);
    let (mut steps, mut idle, mut lowest, mut searching) = (0, 0, f64::INFINITY, !convex);
    loop {
        let coefficients = working.coefficients(design.sites());
        let residual = working.residual(&target.values);
        let correlations = design.correlate(&residual)?;
        let violation =
            violation(penalty, &coefficients, &correlations, working.rounding(&target.values));
        let dual = Dual { point: &residual, correlations: &correlations };
        let gap = convex.then(|| dual.gap(&|_| penalty, &coefficients, &residual, target.outside));
        let reached = gap.unwrap_or(violation);
        progress.iterate(steps, reached, limits.tolerance)?;
        if reached <= limits.tolerance && !searching {
            return Ok(Found { coefficients, steps, gap, residual: violation });
        }
        let paid: f64 = coefficients.iter().map(|&a| penalty.value(a)).sum();
        let objective = (dot(&residual, &residual) + target.outside) / 2.0 + paid;
        (idle, lowest) = if objective < lowest { (0, objective) } else { (idle + 1, lowest) };
        if steps >= limits.steps || idle > PATIENCE {
            let what = if convex { GAP } else { "the search for a stationary point" };
            // A dual point that overflows certifies no more than the point 0 does.
            return Err(limits.missed(what, steps, if reached.is_nan() { 1.0 } else { reached }));
        }

        let floor = if convex { penalty.weight } else { 0.0 };
        working.renew(
            design,
            &pick(&coefficients, &correlations, floor),
            &correlations,
            penalty,
        )?;
        let left = limits.steps - steps;
        if convex {
            steps += working.solve_lasso(penalty, slack, left.min(CANDIDATES)).max(1);
        } else {
            // Few moves a round, so that each is chosen from fresh candidates.
            let most = left.min(4 + working.len() / 4);
            let moves = working.improve(penalty, WORTH_A_MOVE * objective, most);
            (searching, steps) = (moves > 0, steps + moves.max(1));
            if !searching {
                working.settle(penalty, slack);
            }
        }
    }
}

/// The worst breach of the first-order conditions beyond `rounding`, relative to the penalty's slope.
fn violation(penalty: Penalty, coefficients: &[f64], correlations: &[f64], rounding: f64) -> f64 {
    let members = coefficients.iter().zip(correlations).filter(|pair| *pair.0 != 0.0);
    let start = if penalty.q == 1.0 { largest(correlations) / penalty.weight - 1.0 } else { 0.0 };
    let breach = |slope: f64, g: f64| ((g - slope).abs() - rounding) / slope.abs();
    members.map(|(&a, &g)| breach(penalty.slope(a), g)).fold(start.max(0.0), f64::max)
}

/// Sites outside the support whose correlations exceed `floor`. The highest crowd around a few
/// peaks, so the picks thin out down the ranking and reach the other peaks too.
fn pick(coefficients: &[f64], correlations: &[f64], floor: f64) -> Vec<usize> {
    let open = |&site: &usize| coefficients[site] == 0.0 && correlations[site].abs() > floor;
    let key = |site: usize| (!correlations[site].abs().to_bits(), site);
    let mut ranked: Vec<_> = (0..correlations.len()).filter(open).map(key).collect();
    ranked.sort_unstable();
    let count = ranked.len().min(CANDIDATES);
    let spare = (ranked.len() - count) as f64 / 2.0;
    let rank = |i: usize| i + (spare * (i as f64 / count as f64).powi(3)) as usize;
    (0..count).map(|i| ranked[rank(i)].1).collect()
}
