//! The ways to apply a kernel matrix to vectors: by tiles, stored, or split.

mod split;
mod stored;

use ndarray::{Array2, ArrayView2, Axis};

use crate::error::Result;
use crate::gram::{self, Prepared, Tiles};
use crate::linalg::largest;
use crate::memory;
use crate::sphere::Points;
pub(crate) use split::{Demand, Split};
pub(crate) use stored::Stored;

/// The error allowed in an entry by default, relative to the kernel's peak.
pub(crate) const TOLERANCE: f64 = 1e-12;

/// The relative error that a split may bring to a fit or its predictions where the tiles can serve
/// instead.
pub(crate) const PRECISION: f64 = 2e-8;

/// The rows at which a split is set beside the tiles.
pub(crate) const CHECKED: usize = 32;

/// `K(rows, columns) v` by the fastest way that meets the tolerance. `v` has a row for each of
/// `columns`.
pub(crate) fn multiply(
    kernel: &dyn Tiles,
    rows: &Prepared,
    columns: &Prepared,
    v: ArrayView2<f64>,
    tolerance: f64,
) -> Result<Array2<f64>> {
    match Split::if_faster(kernel, rows, columns, tolerance, v.ncols())? {
        Some(split) => split.product(v),
        None => gram::product(kernel, rows, columns, v),
    }
}

/// As [`multiply`], for rows that are not yet prepared.
pub(crate) fn evaluate(
    kernel: &dyn Tiles,
    points: &Points,
    columns: &Prepared,
    v: ArrayView2<f64>,
    tolerance: f64,
) -> Result<Array2<f64>> {
    in_batches(kernel, points, v, &|rows| multiply(kernel, rows, columns, v, tolerance))
}

/// As [`evaluate`], to [`PRECISION`] of the result itself. The sum for an ill-conditioned fit cancels
/// so far that only the tiles will do.
pub(crate) fn evaluate_precisely(
    kernel: &dyn Tiles,
    points: &Points,
    columns: &Prepared,
    v: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    in_batches(kernel, points, v, &|rows| {
        if let Some(split) = Split::if_faster(kernel, rows, columns, TOLERANCE, v.ncols())? {
            let (fast, count) = (split.product(v)?, rows.points().len());
            let sample: Vec<usize> = (0..CHECKED).map(|i| i * count / CHECKED).collect();
            let exact = gram::product(kernel, &kernel.select(rows, &sample)?, columns, v)?;
            let errors = exact - fast.select(Axis(0), &sample);
            let mut outputs = errors.columns().into_iter().zip(fast.columns());
            if outputs.all(|(errors, values)| largest(errors) <= PRECISION * largest(values)) {
                return Ok(fast);
            }
        }
        gram::product(kernel, rows, columns, v)
    })
}

/// Prepares `points` for a `product` with `v`, a batch at a time if all would take much memory.
fn in_batches(
    kernel: &dyn Tiles,
    points: &Points,
    v: ArrayView2<f64>,
    product: &dyn Fn(&Prepared) -> Result<Array2<f64>>,
) -> Result<Array2<f64>> {
    const BATCH_BYTES: usize = 64 << 20;
    /// A split's memory for each row, with room to spare.
    const ROW_BYTES: u64 = 600;
    let batch = BATCH_BYTES.checked_div(kernel.point_bytes()).unwrap_or_else(|| {
        let wanted = u128::from(ROW_BYTES) * points.len() as u128;
        usize::try_from(memory::spare(wanted) / ROW_BYTES).unwrap_or(usize::MAX)
    });
    let batch = batch.max(v.nrows()).max(256);
    if points.len() <= batch {
        return product(&kernel.prepare(points)?);
    }
    let mut out = gram::PRODUCT.reserve(points.len(), v.ncols())?;
    for rows in gram::cut(0..points.len(), batch) {
        out.extend(&product(&kernel.prepare(&points.select(&rows.collect::<Vec<_>>())?)?)?);
    }
    Ok(Array2::from_shape_vec((points.len(), v.ncols()), out).expect("the lengths agree"))
}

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
