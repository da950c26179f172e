//! The proximal Newton method for `1 < q ≤ 2`.
//!
//! Each stage adds `|a − anchor|² / (2 σ)` to the objective and solves the dual of that, whose
//! unknown is the residual `r`: `r = z − X shrink(anchor + σ Xᵀ r)`. The equation has only as many
//! unknowns as `X` has rows, and stays smooth as `q` nears 1. `σ` grows from stage to stage.

use ndarray::Array2;

use super::design::{Target, zeros};
use super::penalty::{Dual, Penalty};
use super::{Found, GAP, Limits};
use crate::error::Result;
use crate::linalg::Symmetric;
use crate::linalg::vectors::{add_outer, dot, dots, subtract};
use crate::parallel;
use crate::solve::progress::Monitor;

/// Steps without a new least gap after which only rounding is left.
const PATIENCE: usize = 100;

/// A column that adds less than this to the Jacobian, which is at least `I`, is left out of it.
const NEGLIGIBLE: f64 = 1e-6;

/// The columns or coefficients that are handled at a time.
const BATCH: usize = 2048;

/// One stage's equation.
struct Stage<'a> {
    columns: &'a Array2<f64>,
    squares: Vec<f64>,
    penalties: &'a [Penalty],
    anchor: Vec<f64>,
    sigma: f64,
}

/// Solves from the coefficients `start`. `columns` has a row for each column of `X`.
pub(super) fn solve(
    columns: &Array2<f64>,
    target: &Target,
    penalties: &[Penalty],
    limits: Limits,
    progress: &Monitor,
    start: Vec<f64>,
) -> Result<Found> {
    let squares: Vec<f64> = columns.outer_iter().map(|column| column.dot(&column)).collect();
    let scale = crate::linalg::largest(&squares).max(f64::MIN_POSITIVE.sqrt());
    // The nearer the penalty is to a square, the less the equation needs the anchor.
    let growth = (4.0 / (2.0 - penalties[0].q).powi(4)).min(1e30);
    let mut point = subtract(&target.values, columns, &start);
    let mut stage = Stage { columns, squares, penalties, anchor: start, sigma: growth / scale };
    let mut correlations = dots(columns, &point);
    let (mut coefficients, mut rates) = stage.shrink(&correlations);
    let (mut steps, mut idle, mut least) = (0, 0, f64::INFINITY);
    loop {
        let residual = subtract(&target.values, columns, &coefficients);
        let dual = Dual { point: &point, correlations: &correlations };
        let gap = dual.gap(&|j| penalties[j], &coefficients, &residual, target.outside);
        let misfit: Vec<f64> = residual.iter().zip(&point).map(|(r, u)| r - u).collect();
        let square = dot(&misfit, &misfit);
        progress.iterate(steps, gap, limits.tolerance)?;
        if gap <= limits.tolerance {
            let residual = (square / dot(&target.values, &target.values)).sqrt().max(0.0);
            return Ok(Found { coefficients, steps, gap: Some(gap), residual });
        }
        (idle, least) = if gap < least { (0, gap) } else { (idle + 1, least) };
        if steps >= limits.steps || idle > PATIENCE {
            return Err(limits.missed(GAP, steps, least));
        }
        steps += 1;
        let moved: f64 = coefficients.iter().zip(&stage.anchor).map(|(a, b)| (a - b).powi(2)).sum();
        if square <= 0.25 * moved / stage.sigma {
            stage.anchor = coefficients;
            stage.sigma = (stage.sigma * growth).min(1e30 / scale);
            (coefficients, rates) = stage.shrink(&correlations);
            continue;
        }
        let Some(direction) = stage.direction(&rates, &misfit)? else {
            return Err(limits.missed(GAP, steps, least));
        };

        // The dual is convex along the line: halve the bracket until its slope is small.
        let (along, descent) = (dots(columns, &direction), dot(&direction, &misfit));
        let (before, curvature) = (coefficients.clone(), dot(&direction, &direction));
        let (mut low, mut high, mut length) = (0.0, 1.0_f64, 1.0);
        for halvings in 0.. {
            (coefficients, rates) = stage.shrink(&advanced(&correlations, length, &along));
            let change = advanced(&coefficients, -1.0, &before);
            let slope = length * curvature + dot(&change, &along) - descent;
            if slope.abs() <= 0.3 * descent || slope <= 0.0 && halvings == 0 || halvings == 60 {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = length;
            length = low.midpoint(high);
        }
        point = advanced(&point, length, &direction);
        correlations = advanced(&correlations, length, &along);
    }
}

fn advanced(start: &[f64], length: f64, direction: &[f64]) -> Vec<f64> {
    start.iter().zip(direction).map(|(start, direction)| start + length * direction).collect()
}

impl Stage<'_> {
    /// The coefficients that go with `correlations`, and their derivatives in them.
    fn shrink(&self, correlations: &[f64]) -> (Vec<f64>, Vec<f64>) {
        const CHUNK: usize = 256;
        let mut pairs = vec![(0.0, 0.0); correlations.len()];
        let work = |(): &mut (), (chunk, pairs): (usize, &mut [(f64, f64)])| {
            for (j, pair) in (chunk * CHUNK..).zip(pairs) {
                let pushed = self.anchor[j] + self.sigma * correlations[j];
                let (a, rate) = self.penalties[j].shrink(pushed, self.sigma);
                *pair = (a, self.sigma * rate);
            }
        };
        let nanoseconds = 100.0 * correlations.len() as f64;
        parallel::for_each(pairs.chunks_mut(CHUNK).enumerate(), nanoseconds, || (), work);
        pairs.into_iter().unzip()
    }

    /// Solves `(I + X diag(rates) Xᵀ) d = misfit`, unless rounding breaks the factorisation.
    fn direction(&self, rates: &[f64], misfit: &[f64]) -> Result<Option<Vec<f64>>> {
        let order = misfit.len();
        let mut jacobian = zeros(order, order)?;
        let felt = |&j: &usize| rates[j] * self.squares[j] > NEGLIGIBLE;
        for batch in (0..rates.len()).filter(felt).collect::<Vec<_>>().chunks(BATCH) {
            let mut scaled = zeros(batch.len(), order)?;
            for (mut row, &j) in scaled.outer_iter_mut().zip(batch) {
                row.scaled_add(rates[j].sqrt(), &self.columns.row(j));
            }
            add_outer(&mut jacobian, &scaled);
        }
        // Where rounding hides `I`, a slightly heavier diagonal keeps the direction downhill.
        let heavier = 1.0 + crate::linalg::rounding_level(order);
        let diagonal: Vec<f64> = jacobian.diag().iter().map(|d| 1.0 + heavier * d).collect();
        let side = ndarray::aview1(misfit).insert_axis(ndarray::Axis(0)).to_owned();
        // A first factorisation reads only the triangle that was filled.
        let mut jacobian = Symmetric::new(jacobian);
        Ok(jacobian.factor(&diagonal).map(|factor| factor.solve(&side).into_iter().collect()))
    }
}
