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

/// The groups whose shares of a product are held at once.
const GROUPS: usize = 1024;

/// Beyond this many coordinates, putting back a linear term would cost more than the factor.
const MOST_COORDINATES: usize = 32;

/// An approximation to `(K + diag(ridge))⁻¹` that is symmetric and positive definite.
pub(in crate::solve) struct Vecchia {
    groups: Arc<[Group]>,
    /// Each group's rows of `R`, for the matrix times `scale`.
    factors: Vec<TrailingRows>,
    scale: f64,
    order: Arc<[usize]>,
    /// The vectors `u` whose `u uᵀ` are taken from `Rᵀ R` to put back a linear term.
    downdates: Vec<Array1<f64>>,
}

impl Vecchia {
    /// `ridge` has an entry for each point.
    pub fn new(gram: &Gram, pattern: &Pattern, ridge: &[f64]) -> Result<Self> {
        same_length("points of the pattern", gram.len(), pattern.order.len())?;
        let weight = gram
            .linear_weight()?
            .filter(|_| gram.sites.points().sphere().ambient_dim() <= MOST_COORDINATES);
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
        same_length("points of the pattern", gram.len(), pattern.order.len())?;
        same_length("entries of the ridge", gram.len(), ridge.len())?;
        PURPOSE.check(pattern.len(), TrailingRows::COLUMN_BYTES / 8, None)?;
        let size = largest(&gram.diagonal) + largest(ridge);
        let scale = if size.is_normal() { size.recip() } else { 1.0 };
        // Making this block also fits a closure's vector form, once for all the groups.
        let entry = gram.kernel.block(&gram.sites, &gram.sites)?.nanoseconds();
        let most = pattern.groups.iter().map(|group| group.places.len()).max().unwrap_or(0);
        let mut factors: Vec<_> = pattern.groups.iter().map(|_| None).collect();
        parallel::try_for_each(
            factors.iter_mut().zip(&*pattern.groups),
            (pattern.len() * most) as f64 * (1.0 + entry),
            || Triangle::new(most),
            |triangle, (factor, group)| {
                let rows: Vec<usize> = group.rows(&pattern.order).collect();
                *factor = Some(factor_group(
                    gram,
                    explained,
                    ridge,
                    scale,
                    &rows,
                    group.members,
                    triangle,
                )?);
                Ok(())
            },
        )?;
        let factors = factors.into_iter().flatten().collect();
        let (groups, order) = (pattern.groups.clone(), pattern.order.clone());
        Ok(Self { groups, factors, scale, order, downdates: Vec::new() })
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
        let n = self.order.len();
        same_length("entries of a residual", n, residuals.ncols())?;
        let mut out = PURPOSE.array(residuals.nrows(), n)?;
        let batches = residuals.axis_chunks_iter(Axis(0), VECTORS);
        for (batch, mut out) in batches.zip(out.axis_chunks_iter_mut(Axis(0), VECTORS)) {
            let mut placed = PURPOSE.reserve(batch.nrows(), n)?;
            for residual in batch.outer_iter() {
                placed.extend(self.order.iter().map(|&row| residual[row]));
            }
            let sums = self.square_times(&placed, batch.nrows())?;
            for (mut out, sums) in out.outer_iter_mut().zip(sums.chunks(n.max(1))) {
                self.order.iter().zip(sums).for_each(|(&row, &sum)| out[row] = sum);
            }
        }
        for (mut out, residual) in out.outer_iter_mut().zip(residuals.outer_iter()) {
            self.downdates.iter().for_each(|u| out.scaled_add(-u.dot(&residual), u));
        }
        Ok(out)
    }

    /// `Rᵀ R x` for `count` vectors that follow each other, with their entries place by place.
    fn square_times(&self, vectors: &[f64], count: usize) -> Result<Vec<f64>> {
        let n = self.order.len();
        let (mut sums, mut shares) = (PURPOSE.zeros(count, n)?, Vec::new());
        for (groups, factors) in self.groups.chunks(GROUPS).zip(self.factors.chunks(GROUPS)) {
            // Groups overlap, so each writes its own share, and the shares are added in order.
            let total = count * groups.iter().map(|group| group.places.len()).sum::<usize>();
            shares.resize(total, 0.0);
            let mut rest = &mut shares[..];
            let tasks = groups.iter().zip(factors).map(|(group, factor)| {
                (group, factor, rest.split_off_mut(..group.places.len() * count))
            });
            let work = |(): &mut (), task: (&Group, &TrailingRows, Option<&mut [f64]>)| {
                let (Group { places, .. }, factor, shares) = task;
                let shares = shares.expect("each group has room").chunks_mut(places.len());
                for (share, vector) in shares.zip(vectors.chunks(n)) {
                    share.iter_mut().zip(places).for_each(|(x, &at)| *x = vector[at as usize]);
                    factor.square_times(share);
                }
            };
            parallel::for_each(tasks, 5.0 * total as f64, || (), work);
            let mut shares = shares.iter();
            for group in groups {
                for sums in sums.chunks_mut(n) {
                    for (&place, share) in group.places.iter().zip(&mut shares) {
                        sums[place as usize] += self.scale * share;
                    }
                }
            }
        }
        Ok(sums)
    }
}

/// A group's rows of `R`. A singular block gets the least shift that lets it be factored, which
/// changes the preconditioner and not the system.
fn factor_group(
    gram: &Gram,
    explained: Option<&Array2<f64>>,
    ridge: &[f64],
    scale: f64,
    rows: &[usize],
    members: usize,
    triangle: &mut Triangle,
) -> Result<TrailingRows> {
    const ATTEMPTS: usize = 12;
    let (chosen, n) = (gram.select(rows)?, rows.len());
    let mut shift = rounding_level(0);
    for _ in 0..ATTEMPTS {
        let matrix = triangle.fill(gram.kernel, &chosen, scale)?;
        if let Some(explained) = explained {
            vectors::add_inner(matrix, -scale, &explained.select(Axis(0), rows));
        }
        for (entry, &row) in matrix.iter_mut().step_by(n + 1).zip(rows) {
            *entry += scale * ridge[row] + shift;
        }
        if let Some(rows) = TrailingRows::of_inverse_factor(matrix, n, members) {
            return Ok(rows);
        }
        shift *= 100.0;
    }
    let what = "the sparse preconditioner";
    Err(Error::NotConverged { what, steps: ATTEMPTS, reached: shift, wanted: rounding_level(0) })
}
