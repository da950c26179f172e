//! Products on S² and the circle, in time close to linear in the points.
//!
//! A kernel that is smooth away from `t = ±1` is [cut](cut) into a polynomial and a remainder that
//! lives in two small caps. Two harmonic transforms apply the polynomial, and the remainder is
//! summed over [near](near) pairs. A higher degree makes the caps smaller, so the [plan](plan)
//! balances the two from counts of actual neighbours. Where points crowd more closely than any
//! degree can separate, [grids](grid) of proxies stand in for whole cells.

mod cloud;
mod cut;
mod grid;
mod near;
mod orders;
mod pairs;
mod plan;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView2};

use super::Product;
use crate::error::Result;
use crate::harmonics::ScatteredTransform;
use crate::memory::Purpose;
use near::Near;
pub(crate) use plan::Demand;

const PURPOSE: Purpose =
    Purpose { what: "the split product", remedy: "use fewer points or outputs at a time" };

/// The share of the tolerance that goes to each source of error.
const SHARE: f64 = 0.125;

/// A kernel matrix between two sets on S², ready to be applied.
pub(crate) struct Split<'a> {
    /// The polynomial's factor on the harmonics of each degree.
    factors: Vec<f64>,
    rows: ScatteredTransform,
    columns: ScatteredTransform,
    near: Option<Near<'a>>,
    shape: [usize; 2],
    /// Roughly the time of a product.
    pub nanoseconds: f64,
}

impl Split<'_> {
    /// `K v`, where `v` has a row for each column of `K`.
    pub fn product(&self, v: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        Ok(self.times(v.t())?.t().as_standard_layout().into_owned())
    }

    /// `K v` for each row `v`.
    fn times(&self, vectors: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut images = PURPOSE.reserve(vectors.nrows(), self.shape[0])?;
        for vector in vectors.outer_iter() {
            let vector = vector.as_standard_layout();
            let sums =
                self.columns.adjoint_of_finite(vector.as_slice().expect("it is standard"))?;
            images.extend(self.rows.synthesis(&sums.filtered(|l| self.factors[l])?)?);
        }
        let images = Array2::from_shape_vec((vectors.nrows(), self.shape[0]), images);
        let mut images = images.expect("the lengths agree");
        if let Some(near) = &self.near {
            near.add(vectors, &mut images)?;
        }
        Ok(images)
    }
}

impl Product for Split<'_> {
    fn apply(&self, vectors: &Array2<f64>) -> Result<Array2<f64>> {
        self.times(vectors.view())
    }

    /// The rounding alone. The rest of the error is a fixed change in the matrix.
    fn blur(&self) -> f64 {
        let masses = self.factors.iter().enumerate().map(|(l, x)| x.abs() * (2 * l + 1) as f64);
        f64::EPSILON * masses.sum::<f64>() / 3.0 * (self.shape[1] as f64).sqrt()
    }
}
