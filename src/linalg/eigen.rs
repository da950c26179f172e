//! What a search over many shifts needs: a symmetric eigendecomposition, and products with it.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{ColMut, MatRef, Par};
use ndarray::{Array1, Array2, ArrayView2};

use super::blocks::{self, columns, columns_mut};
use crate::error::{Error, Result};

/// The rising eigenvalues of a symmetric matrix, of which the upper triangle is read, and an
/// eigenvector in each row.
pub(crate) fn eigen(matrix: &Array2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let n = matrix.nrows();
    let (mut values, mut vectors) = (vec![0.0; n], Array2::zeros((n, n)));
    if n > 0 {
        let (par, wanted) = (Par::Seq, ComputeEigenvectors::Yes);
        let room = self_adjoint_evd_scratch::<f64>(n, wanted, par, Default::default());
        self_adjoint_evd(
            columns(matrix),
            ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
            Some(columns_mut(&mut vectors)),
            par,
            MemStack::new(&mut MemBuffer::new(room)),
            Default::default(),
        )
        .or(Err(Error::IllConditioned { condition: f64::INFINITY }))?;
    }
    Ok((values.into(), vectors))
}

/// The product of two matrices, each contiguous by rows or by columns.
pub(crate) fn multiply(left: ArrayView2<'_, f64>, right: ArrayView2<'_, f64>) -> Array2<f64> {
    fn borrow(matrix: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
        let (rows, columns) = matrix.dim();
        if let Some(values) = matrix.to_slice() {
            return MatRef::from_row_major_slice(values, rows, columns);
        }
        let values = matrix.reversed_axes().to_slice().expect("the matrix is contiguous");
        MatRef::from_column_major_slice(values, rows, columns)
    }
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    let (left, right) = (borrow(left), borrow(right));
    blocks::add_product(columns_mut(&mut product), 1.0, right.transpose(), left.transpose());
    product
}
