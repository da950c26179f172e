//! The sparse inverse Cholesky (Vecchia) preconditioner.
//!
//! Given the values at its nearest earlier points, a Gaussian process with a rough kernel hardly
//! depends on the rest. So `(K + D)⁻¹ ≈ Rᵀ R`, where each row of the triangular `R` comes from a
//! small dense factorisation, which a group of nearby points shares (Schäfer, Katzfuss and Owhadi,
//! arXiv 2004.14455). `R` has a positive diagonal, so `Rᵀ R` is positive definite however it is
//! rounded.

mod advice;
mod odd;
mod pattern;
mod root;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};

use crate::error::{Error, Result, same_length};
use crate::gram::Triangle;
use crate::linalg::{TrailingRows, largest, rounding_level, vectors};
use crate::memory::Purpose;
use crate::parallel;
use crate::solve::problem::Gram;
pub(in crate::solve) use advice::Advice;
use pattern::Group;
pub(in crate::solve) use pattern::Pattern;

const PURPOSE: Purpose = Purpose { what: "the sparse preconditioner", remedy: "use fewer points" };

/// The vectors that share a pass over the factor.
const VECTORS: usize = 4;

/// An approximation to `(K + diag(ridge))⁻¹` that is symmetric and positive definite.
pub(in crate::solve) struct Vecchia {
    groups: Arc<[Group]>,
    /// Each group's rows of `R`, for the matrix times `scale`.
    factors: Vec<TrailingRows>,
    scale: f64,
    points: usize,
    /// The vectors `u` whose `u uᵀ` are taken from `Rᵀ R` to put back a linear term.
    downdates: Vec<Array1<f64>>,
}

impl Vecchia {
    /// `ridge` has an entry for each point.
    pub fn new(gram: &Gram, pattern: &Pattern, ridge: &[f64]) -> Result<Self> {
        same_length("points of the pattern", gram.len(), pattern.points)?;
        let coarse = pattern.groups.iter().take(2).flat_map(|group| &group.rows);
        let weight = odd::linear_weight(gram, &coarse.take(24).copied().collect::<Vec<_>>())?;
        let linear = weight.map(|weight| &gram.sites.points().view() * weight.sqrt());
        let mut vecchia = Self::without(gram, pattern, ridge, linear.as_ref())?;
        for column in linear.iter().flat_map(|linear| linear.columns()) {
            vecchia.add_term(column.to_owned())?;
        }
        Ok(vecchia)
    }

    /// The same for `K − F Fᵀ`, where `F` is `explained`, with a row for each point.
    pub fn without(
        gram: &Gram,
        pattern: &Pattern,
        ridge: &[f64],
        explained: Option<&Array2<f64>>,
    ) -> Result<Self> {
        same_length("points of the pattern", gram.len(), pattern.points)?;
        same_length("entries of the ridge", gram.len(), ridge.len())?;
        PURPOSE.check(pattern.len(), TrailingRows::COLUMN_BYTES / 8, None)?;
        let size = largest(&gram.diagonal) + largest(ridge);
        let scale = if size.is_normal() { size.recip() } else { 1.0 };
        // Making this block also fits a closure's vector form, once for all the groups.
        let entry = gram.kernel.block(&gram.sites, &gram.sites)?.nanoseconds();
        let most = pattern.groups.iter().map(|group| group.rows.len()).max().unwrap_or(0);
        let mut factors: Vec<_> = pattern.groups.iter().map(|_| None).collect();
        parallel::try_for_each(
            factors.iter_mut().zip(&*pattern.groups),
            (pattern.len() * most) as f64 * (1.0 + entry),
            || Triangle::new(most),
            |triangle, (factor, group)| {
                *factor = Some(factor_group(gram, explained, ridge, scale, group, triangle)?);
                Ok(())
            },
        )?;
        let factors = factors.into_iter().flatten().collect();
        let (groups, points) = (pattern.groups.clone(), pattern.points);
        Ok(Self { groups, factors, scale, points, downdates: Vec::new() })
    }

    /// Adds `x xᵀ` to the matrix that is inverted, by Sherman and Morrison's formula.
    fn add_term(&mut self, x: Array1<f64>) -> Result<()> {
        /// Keeps the difference positive definite through rounding.
        const MARGIN: f64 = 1.0 + 1e-9;
        let image = self.apply(&x.clone().insert_axis(Axis(0)))?.remove_axis(Axis(0));
        let square = 1.0 + MARGIN * x.dot(&image).abs();
        self.downdates.push(image / square.sqrt());
        Ok(())
    }

    /// Applies it to each row.
    pub fn apply(&self, residuals: &Array2<f64>) -> Result<Array2<f64>> {
        same_length("entries of a residual", self.points, residuals.ncols())?;
        let out = PURPOSE.zeros(residuals.nrows(), self.points)?;
        let mut out = Array2::from_shape_vec(residuals.dim(), out).expect("the lengths agree");
        let total: usize = self.groups.iter().map(|group| group.rows.len()).sum();
        let mut shares = PURPOSE.zeros(total, residuals.nrows().min(VECTORS))?;
        let batches = residuals.axis_chunks_iter(Axis(0), VECTORS);
        for (batch, mut out) in batches.zip(out.axis_chunks_iter_mut(Axis(0), VECTORS)) {
            // Groups overlap, so each writes its own share, and the shares are added in order.
            let mut rest = &mut shares[..];
            let tasks = self.groups.iter().zip(&self.factors).map(|(group, factor)| {
                (group, factor, rest.split_off_mut(..group.rows.len() * batch.nrows()))
            });
            let nanoseconds = 5.0 * (total * batch.nrows()) as f64;
            let work = |(): &mut (), task: (&Group, &TrailingRows, Option<&mut [f64]>)| {
                let (group, factor, shares) = task;
                let shares = shares.expect("each group has room").chunks_mut(group.rows.len());
                for (share, residual) in shares.zip(batch.outer_iter()) {
                    share.iter_mut().zip(&group.rows).for_each(|(x, &row)| *x = residual[row]);
                    factor.square_times(share);
                }
            };
            parallel::for_each(tasks, nanoseconds, || (), work);
            let mut shares = shares.iter();
            for group in &*self.groups {
                for mut out in out.outer_iter_mut() {
                    for (&row, share) in group.rows.iter().zip(&mut shares) {
                        out[row] += self.scale * share;
                    }
                }
            }
        }
        for (mut out, residual) in out.outer_iter_mut().zip(residuals.outer_iter()) {
            self.downdates.iter().for_each(|u| out.scaled_add(-u.dot(&residual), u));
        }
        Ok(out)
    }
}

/// A group's rows of `R`. A singular block gets the least shift that lets it be factored, which
/// changes the preconditioner and not the system.
fn factor_group(
    gram: &Gram,
    explained: Option<&Array2<f64>>,
    ridge: &[f64],
    scale: f64,
    group: &Group,
    triangle: &mut Triangle,
) -> Result<TrailingRows> {
    const ATTEMPTS: usize = 12;
    let (chosen, n) = (gram.select(&group.rows)?, group.rows.len());
    let mut shift = rounding_level(0);
    for _ in 0..ATTEMPTS {
        let matrix = triangle.fill(gram.kernel, &chosen, scale)?;
        if let Some(explained) = explained {
            vectors::add_inner(matrix, -scale, &explained.select(Axis(0), &group.rows));
        }
        for (entry, &row) in matrix.iter_mut().step_by(n + 1).zip(&group.rows) {
            *entry += scale * ridge[row] + shift;
        }
        if let Some(rows) = TrailingRows::of_inverse_factor(matrix, n, group.members) {
            return Ok(rows);
        }
        shift *= 100.0;
    }
    let what = "the sparse preconditioner";
    Err(Error::NotConverged { what, steps: ATTEMPTS, reached: shift, wanted: rounding_level(0) })
}
