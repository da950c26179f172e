//! Orthonormal coordinates for the span of a pivoted factor, and the pseudo-inverse.

use faer::Par;
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_unit_upper_triangular_in_place,
};
use ndarray::{Array2, Axis, aview1};

use super::blocks::{self, columns_mut};
use super::{Entries, LeastSquares, Pivoted};
use crate::error::Result;

impl Pivoted {
    /// `L⁻¹ v` for each row `v`, where `L Lᵀ` is the matrix among the pivots.
    pub fn whiten(&self, mut vectors: Array2<f64>) -> Array2<f64> {
        let top = self.trapezoid().get(..self.rank(), ..);
        let (flops, scales) = (vectors.len() * self.rank(), aview1(&self.pivots).sqrt().recip());
        blocks::for_strips(columns_mut(&mut vectors).transpose_mut(), 128, flops, &|_, strip| {
            solve_unit_lower_triangular_in_place(top, strip.transpose_mut(), Par::Seq);
        });
        vectors * scales
    }

    /// `L⁻ᵀ w` for each row `w`: the weights of the pivot columns that have these coordinates.
    pub fn unwhiten(&self, coordinates: &Array2<f64>) -> Array2<f64> {
        let top = self.trapezoid().get(..self.rank(), ..);
        let mut weights = coordinates.clone() / aview1(&self.pivots).sqrt();
        solve_unit_upper_triangular_in_place(top.transpose(), columns_mut(&mut weights), Par::Seq);
        weights
    }
}

impl Entries for Array2<f64> {
    fn among(&self, indices: &[usize]) -> Result<Self> {
        let len = indices.len();
        Ok(Self::from_shape_fn((len, len), |(i, j)| self[[indices[i], indices[j]]]))
    }

    fn rows(&self, indices: &[usize]) -> Result<Self> {
        Ok(self.select(Axis(0), indices).as_standard_layout().into_owned())
    }
}

/// The pseudo-inverse of a positive semi-definite matrix.
pub(crate) struct PseudoInverse {
    system: LeastSquares,
    chosen: Vec<usize>,
}

impl PseudoInverse {
    /// Takes over the matrix's factor, unless that is singular to rounding.
    pub fn new(factor: Pivoted) -> Option<Self> {
        let (chosen, weights) = (factor.chosen().to_vec(), vec![1.0; factor.order.len()]);
        Some(Self { system: LeastSquares::new(factor, &weights, 0.0)?, chosen })
    }

    /// Solves on the pivot columns for each row of `sides`, and projects that on the range.
    pub fn solve(&self, sides: &Array2<f64>) -> Option<Array2<f64>> {
        let mut basic = Array2::zeros(sides.dim());
        if self.chosen.is_empty() {
            return Some(basic);
        }
        let weights = self.system.coefficients(&self.system.solve(sides)?);
        for (&index, weights) in self.chosen.iter().zip(weights.columns()) {
            basic.column_mut(index).assign(&weights);
        }
        Some(self.system.fitted(&self.system.solve(&basic)?))
    }
}
