//! Inner products and combinations of a set of vectors.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::prelude::ReborrowMut;
use faer::{MatMut, MatRef};
use fearless_simd::{Level, dispatch};
use ndarray::Array2;

use super::blocks::{self, columns, columns_mut};
use super::small;
use crate::parallel;

/// The vector at `index`.
pub(crate) fn row(vectors: &Array2<f64>, index: usize) -> &[f64] {
    vectors.row(index).to_slice().expect("sets of vectors are row-major")
}

/// The inner product of two vectors.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => small::dot(simd, left, right))
}

/// The inner product of `other` with the vector at `index`.
pub(crate) fn dot_at(vectors: &Array2<f64>, index: usize, other: &[f64]) -> f64 {
    dot(row(vectors, index), other)
}

/// The inner product of `other` with each vector.
pub(crate) fn dots(vectors: &Array2<f64>, other: &[f64]) -> Vec<f64> {
    const CHUNK: usize = 128;
    let mut products = vec![0.0; vectors.nrows()];
    let chunks = products.chunks_mut(CHUNK).enumerate();
    let work = |(): &mut (), (chunk, products): (usize, &mut [f64])| {
        for (index, product) in (chunk * CHUNK..).zip(products) {
            *product = dot_at(vectors, index, other);
        }
    };
    parallel::for_each(chunks, vectors.len() as f64 / 4.0, || (), work);
    products
}

/// `start − Σ weightᵢ vectorᵢ`.
pub(crate) fn subtract(start: &[f64], vectors: &Array2<f64>, weights: &[f64]) -> Vec<f64> {
    let mut rest = start.to_vec();
    dispatch!(Level::new(), simd => {
        for (index, &weight) in weights.iter().enumerate().filter(|pair| *pair.1 != 0.0) {
            small::add_multiple(simd, &mut rest, -weight, row(vectors, index));
        }
    });
    rest
}

/// The inner products of two sets, with a row for each of `left`.
pub(crate) fn cross(left: &Array2<f64>, right: &Array2<f64>) -> Array2<f64> {
    let mut products = Array2::zeros((left.nrows(), right.nrows()));
    blocks::add_product(columns_mut(&mut products), 1.0, columns(right).transpose(), columns(left));
    products
}

/// Adds `Σ weightᵢ vectorᵢ` to a row of `sums` for each row of `weights`.
pub(crate) fn add_combinations(
    sums: &mut Array2<f64>,
    weights: &Array2<f64>,
    vectors: &Array2<f64>,
) {
    blocks::add_product(columns_mut(sums), 1.0, columns(vectors), columns(weights));
}

/// Adds `Σ vectorᵢ vectorᵢᵀ` to the upper triangle of the row-major `sum`, and to a band below it.
pub(crate) fn add_outer(sum: &mut Array2<f64>, vectors: &Array2<f64>) {
    add_lower_square(columns_mut(sum), columns(vectors));
}

/// Adds `scale` times the inner products of `vectors` to the lower triangle of the column-major
/// `sum`, on this thread.
pub(crate) fn add_inner(sum: &mut [f64], scale: f64, vectors: &Array2<f64>) {
    let (count, right) = (vectors.nrows(), columns(vectors));
    let sum = MatMut::from_column_major_slice_mut(&mut sum[..count * count], count, count);
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let (add, alone) = (faer::Accum::Add, faer::Par::Seq);
    triangular::matmul(sum, lower, add, right.transpose(), full, right, full, scale, alone);
}

/// Adds `F Fᵀ` to the lower triangle of `sum`, and to a band above it.
pub(super) fn add_lower_square(sum: MatMut<'_, f64>, factor: MatRef<'_, f64>) {
    let (order, depth) = factor.shape();
    blocks::for_strips(sum.transpose_mut(), 48, order * order * depth, &|first, strip| {
        let mut strip = strip.transpose_mut().get_mut(first.., ..);
        let (left, right) = (factor.get(first.., ..), factor.subrows(first, strip.ncols()));
        let (add, alone) = (faer::Accum::Add, faer::Par::Seq);
        faer::linalg::matmul::matmul(strip.rb_mut(), add, left, right.transpose(), 1.0, alone);
    });
}
