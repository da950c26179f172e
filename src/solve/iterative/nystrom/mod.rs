//! The preconditioner for many dimensions: `K + diag(ridge) ≈ F Fᵀ + (Rᵀ R)⁻¹`.
//!
//! `F` is a randomly pivoted Cholesky factor (Díaz et al., arXiv 2304.12465). `R` is an inverse
//! Cholesky factor of what it leaves, with the ridge: diagonal, or sparse where near neighbours
//! still matter (Kaminetz and Webber, arXiv 2603.05709). The inverse is `Rᵀ (I + W Wᵀ)⁻¹ R` with
//! `W = R F`. Nothing is left at a pivot, but a 0 there would nearly double the iterations, so
//! pivots get the mean of the others.

mod forecast;
#[cfg(test)]
mod tests;

use ndarray::{Array1, Array2};

use super::vecchia::{Pattern, Vecchia};
use crate::error::Result;
use crate::linalg::{Pivoted, Woodbury, vectors};
use crate::solve::problem::Gram;
pub(super) use forecast::Forecast;

/// A pivot's share of the mean remaining variance, when neighbours explain some of the others'.
const SPARSE_SHARE: f64 = 0.4;

/// The least diagonal entry as a share of the mean. A pivot's near twin would otherwise get a huge
/// row of `W`, which costs digits and gains nothing.
const LEAST_SHARE: f64 = 1e-4;

/// A symmetric positive definite approximation of `(K + diag(ridge))⁻¹`.
pub(super) struct Nystrom {
    rest: Rest,
    inner: Woodbury,
}

/// The factor `R`.
enum Rest {
    Diagonal(Array1<f64>),
    Sparse(Vecchia),
}

impl Nystrom {
    /// Takes up to `rank` pivots, and fewer if only rounding remains. `R` is diagonal.
    pub fn new(gram: &Gram<'_>, ridge: &[f64], rank: usize) -> Result<Self> {
        let Parts { root, left, added } = Parts::new(gram, ridge, rank, 1.0)?;
        let least = LEAST_SHARE * left.mean().unwrap_or(0.0);
        let scales = (left + added).mapv(|variance| variance.max(least).sqrt().recip());
        let blocks = gram.len().div_ceil(Woodbury::BLOCK);
        let inner = Woodbury::new(blocks, root.ncols(), &|block, out| {
            let lines = out.chunks_mut(out.len() / Woodbury::BLOCK);
            for (site, line) in (block * Woodbury::BLOCK..gram.len()).zip(lines) {
                let (scale, row) = (scales[site], vectors::row(&root, site));
                line.iter_mut().zip(row).for_each(|(to, from)| *to = scale * from);
            }
        })?;
        Ok(Self { rest: Rest::Diagonal(scales), inner })
    }

    /// The same, with `R` on a `pattern`.
    pub fn sparse(gram: &Gram<'_>, ridge: &[f64], rank: usize, pattern: &Pattern) -> Result<Self> {
        let Parts { root, added, .. } = Parts::new(gram, ridge, rank, SPARSE_SHARE)?;
        let rest = Vecchia::without(gram, pattern, &added.to_vec(), Some(&root))?;
        let fill = |block, out: &mut [f64]| rest.add_block(block, &root, out);
        let inner = Woodbury::new(rest.blocks(), root.ncols(), &fill)?;
        Ok(Self { rest: Rest::Sparse(rest), inner })
    }

    /// The product with each row of `residuals`.
    pub fn apply(&self, residuals: &Array2<f64>) -> Result<Array2<f64>> {
        Ok(match &self.rest {
            Rest::Diagonal(scales) => self.inner.solve(residuals * scales) * scales,
            Rest::Sparse(rest) => {
                rest.transpose_times(&self.inner.solve(rest.root_times(residuals)))
            }
        })
    }
}

/// `F`, the diagonal of `K − F Fᵀ`, and what is added to that diagonal.
struct Parts {
    root: Array2<f64>,
    left: Array1<f64>,
    added: Array1<f64>,
}

impl Parts {
    /// Pivots get `share` of the mean of what is left at the other sites.
    fn new(gram: &Gram<'_>, ridge: &[f64], rank: usize, share: f64) -> Result<Self> {
        let factor = Pivoted::random(gram, &gram.diagonal, rank.min(gram.rank_bound()))?;
        let root = factor.root()?;
        let left = Array1::from_shape_fn(gram.len(), |site| {
            (gram.diagonal[site] - vectors::dot_at(&root, site, vectors::row(&root, site))).max(0.0)
        });
        let floor = gram.diagonal.iter().sum::<f64>() / Woodbury::LARGEST;
        let floor = if floor > 0.0 { floor } else { 1.0 };
        let mut added: Array1<f64> = ridge.iter().map(|ridge| ridge.max(floor)).collect();
        let mean = left.sum() / (gram.len() - factor.rank()).max(1) as f64;
        factor.chosen().iter().for_each(|&pivot| added[pivot] += share * mean);
        Ok(Self { root, left, added })
    }
}
