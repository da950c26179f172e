//! The ways to apply the Gram matrix of a point set to vectors.

mod stored;

use ndarray::Array2;

use crate::error::Result;
use crate::gram::{self, Prepared, Tiles};
pub(crate) use stored::Stored;

/// Multiplication by a Gram matrix `K`.
pub(crate) trait Product: Sync {
    /// `K v` for each row `v`.
    fn apply(&self, vectors: &Array2<f64>) -> Result<Array2<f64>>;

    /// The typical length of the error in `K v`, for `v` of length 1.
    fn blur(&self) -> f64;
}

/// Computes every tile afresh, in memory linear in the points. It is exact to rounding.
#[derive(Clone, Copy)]
pub(crate) struct Recomputed<'a> {
    pub kernel: &'a dyn Tiles,
    pub sites: &'a Prepared,
    /// The largest diagonal entry.
    pub scale: f64,
}

impl Product for Recomputed<'_> {
    fn apply(&self, vectors: &Array2<f64>) -> Result<Array2<f64>> {
        let images = gram::product(self.kernel, self.sites, self.sites, vectors.t())?;
        Ok(images.t().as_standard_layout().into_owned())
    }

    fn blur(&self) -> f64 {
        f64::EPSILON * self.scale * (self.sites.points().len() as f64).sqrt()
    }
}
