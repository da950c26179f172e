//! The preconditioner for many dimensions: `K + diag(ridge) ≈ F Fᵀ + D`.
//!
//! `F` is a randomly pivoted Cholesky factor and `D` the diagonal of what it leaves, with the
//! ridge. Nothing is left at a pivot, but a 0 there would nearly double the iterations, so pivots
//! get the mean of the others.

use ndarray::{Array1, Array2};

use crate::error::Result;
use crate::linalg::{Pivoted, Woodbury, vectors};
use crate::solve::problem::Gram;

/// A symmetric positive definite approximation of `(K + diag(ridge))⁻¹`.
pub(super) struct Nystrom {
    /// The diagonal of `D^(−1/2)`.
    scales: Array1<f64>,
    inner: Woodbury,
}

impl Nystrom {
    /// Takes up to `rank` pivots, and fewer if only rounding remains.
    pub fn new(gram: &Gram<'_>, ridge: &[f64], rank: usize) -> Result<Self> {
        let factor = Pivoted::random(gram, &gram.diagonal, rank.min(gram.rank_bound()))?;
        let (root, pivots) = (factor.root()?, factor.chosen().to_vec());
        drop(factor);
        let row = |site: usize| root.row(site).to_slice().expect("the factor is row-major");
        let left =
            |site: usize| (gram.diagonal[site] - vectors::dot(row(site), row(site))).max(0.0);
        let mut rest = Array1::from_shape_fn(gram.len(), left);
        let mean = rest.sum() / (gram.len() - pivots.len()).max(1) as f64;
        pivots.iter().for_each(|&pivot| rest[pivot] = mean);
        let floor = (gram.diagonal.iter().sum::<f64>() / Woodbury::LARGEST).max(f64::MIN_POSITIVE);
        let scale = |site: usize| (rest[site] + ridge[site]).max(floor).sqrt().recip();
        let scales = Array1::from_shape_fn(gram.len(), scale);
        let inner = Woodbury::new(gram.len(), pivots.len(), &|site, scaled| {
            scaled.iter_mut().zip(row(site)).for_each(|(to, from)| *to = scales[site] * from);
        })?;
        Ok(Self { scales, inner })
    }

    /// The product with each row of `residuals`.
    pub fn apply(&self, residuals: &Array2<f64>) -> Result<Array2<f64>> {
        let mut guesses = residuals * &self.scales;
        self.inner.solve(&mut guesses);
        Ok(guesses * &self.scales)
    }
}
