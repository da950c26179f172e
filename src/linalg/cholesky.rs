//! Cholesky factorisation in place. The factor takes the lower triangle and the matrix stays in
//! the upper one, so residuals and second attempts need no second matrix.

use faer::linalg::matmul::triangular::BlockStructure::{
    StrictTriangularLower, StrictTriangularUpper,
};
use faer::{MatRef, prelude::ReborrowMut};
use fearless_simd::Level;
use ndarray::Array2;

use super::blocks::{self, columns, columns_mut};
use super::small;

/// Up to this many vectors, a pass over the matrix is bound by memory and needs no blocking.
const FEW_VECTORS: usize = 6;

/// A symmetric matrix that can be factored, with any diagonal, any number of times.
pub(crate) struct Symmetric {
    values: Vec<f64>,
    order: usize,
    overwritten: bool,
}

impl Symmetric {
    /// Takes over a full, exactly symmetric, contiguous matrix.
    pub fn new(matrix: Array2<f64>) -> Self {
        let order = matrix.nrows();
        let (mut values, start) = matrix.into_raw_vec_and_offset();
        values.drain(..start.unwrap_or(0));
        values.truncate(order * order);
        Self { values, order, overwritten: false }
    }

    /// Factors the matrix with `diagonal` in place of its own, unless a pivot is not positive.
    pub fn factor<'a>(&'a mut self, diagonal: &'a [f64]) -> Option<Cholesky<'a>> {
        if std::mem::replace(&mut self.overwritten, true) {
            self.mirror();
        }
        let places = self.values.iter_mut().step_by(self.order + 1);
        places.zip(diagonal).for_each(|(place, &value)| *place = value);
        factor_lower(&mut self.values, self.order)
            .then_some(Cholesky { values: &self.values, diagonal })
    }

    /// Restores the lower triangle from the upper one, in bands that stay in the cache.
    fn mirror(&mut self) {
        const BAND: usize = 32;
        let n = self.order;
        for first in (0..n).step_by(BAND) {
            for row in first..n {
                for column in first..row.min(first + BAND) {
                    self.values[column * n + row] = self.values[row * n + column];
                }
            }
        }
    }
}

#[cfg(not(feature = "lapack"))]
pub(super) fn factor_lower(values: &mut [f64], n: usize) -> bool {
    /// Up to this order the triangle stays in the cache, and neither packing nor threads pay.
    const SMALL_ORDER: usize = 800;
    if n <= SMALL_ORDER {
        small::factor(Level::new(), values, n)
    } else {
        blocks::factor_lower(faer::MatMut::from_column_major_slice_mut(values, n, n))
    }
}

#[cfg(feature = "lapack")]
pub(super) fn factor_lower(values: &mut [f64], n: usize) -> bool {
    use ndarray_linalg::{Lapack, MatrixLayout, UPLO};
    // The order of a matrix that fits in memory is far below 2³¹.
    let layout = MatrixLayout::F { col: n as i32, lda: n as i32 };
    <f64 as Lapack>::cholesky(layout, UPLO::Lower, values).is_ok()
}

/// A positive definite matrix `M` together with its factor.
pub(crate) struct Cholesky<'a> {
    values: &'a [f64],
    diagonal: &'a [f64],
}

impl Cholesky<'_> {
    /// `M⁻¹ b` for each row `b`.
    pub fn solve(&self, sides: &Array2<f64>) -> Array2<f64> {
        let mut solutions = sides.clone();
        match solutions.as_slice_mut() {
            Some(values) if sides.nrows() <= FEW_VECTORS => {
                small::solve(Level::new(), self.values, self.diagonal.len(), values);
            }
            _ => blocks::solve_factored(self.matrix(), columns_mut(&mut solutions)),
        }
        solutions
    }

    /// `M x` for each row `x`, from the matrix itself and not from its factor.
    pub fn multiply(&self, vectors: &Array2<f64>) -> Array2<f64> {
        let (count, n) = vectors.dim();
        let mut sums = Array2::from_shape_fn((count, n), |at| vectors[at] * self.diagonal[at.1]);
        if let (Some(vectors), Some(sums), ..=FEW_VECTORS) =
            (vectors.as_slice(), sums.as_slice_mut(), count)
        {
            small::add_mirrored(Level::new(), self.values, n, vectors, sums);
        } else {
            let (matrix, by_rows) = (self.matrix(), columns_mut(&mut sums).transpose_mut());
            blocks::for_strips(by_rows, 32, 2 * n * n * count, &|first, strip| {
                let mut sums = strip.transpose_mut();
                let right = columns(vectors).subcols(first, sums.ncols());
                blocks::add_triangle_product(sums.rb_mut(), matrix, StrictTriangularUpper, right);
                blocks::add_triangle_product(
                    sums,
                    matrix.transpose(),
                    StrictTriangularLower,
                    right,
                );
            });
        }
        sums
    }

    fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(self.values, self.diagonal.len(), self.diagonal.len())
    }
}
