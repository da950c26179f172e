//! The few faer routines in use, each instantiated once.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::{matmul, triangular, triangular::BlockStructure};
use faer::linalg::triangular_solve as solve;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::Array2;

use crate::parallel;

/// Below this order a second thread slows a factorisation down.
const THREADED_ORDER: usize = 512;

/// faer writes whole vectors in its diagonal blocks, up to this far above the diagonal.
const BAND: usize = 64;

/// A row-major array as the column-major matrix of its transpose: each row becomes a column.
pub(super) fn columns(vectors: &Array2<f64>) -> MatRef<'_, f64> {
    let values = vectors.as_slice().expect("sets of vectors are row-major");
    MatRef::from_column_major_slice(values, vectors.ncols(), vectors.nrows())
}

/// The same as [`columns`], for writing.
pub(super) fn columns_mut(vectors: &mut Array2<f64>) -> MatMut<'_, f64> {
    let (count, len) = vectors.dim();
    let values = vectors.as_slice_mut().expect("sets of vectors are row-major");
    MatMut::from_column_major_slice_mut(values, len, count)
}

/// Runs `work(first row, strip)` on strips of `height` rows, in parallel if `flops` are many.
pub(super) fn for_strips(
    mut matrix: MatMut<'_, f64>,
    height: usize,
    flops: usize,
    work: &(dyn Fn(usize, MatMut<'_, f64>) + Sync),
) {
    let mut strips = Vec::new();
    while matrix.nrows() > 0 {
        let rows = height.min(matrix.nrows());
        let (strip, rest) = matrix.split_at_row_mut(rows);
        strips.push((strips.len() * height, strip));
        matrix = rest;
    }
    parallel::for_each(strips, flops as f64 / 40.0, || (), |(), (row, strip)| work(row, strip));
}

/// `sum += sign · left · right`.
pub(super) fn add_product(
    sum: MatMut<'_, f64>,
    sign: f64,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) {
    let (rows, depth) = left.shape();
    // Eight strips keep the threads busy, and tall ones spread the cost of packing `right`.
    let height = rows.div_ceil(8).next_multiple_of(96).clamp(96, 960);
    for_strips(sum, height, 2 * rows * depth * right.ncols(), &|row, strip| {
        let left = left.subrows(row, strip.nrows());
        matmul(strip, Accum::Add, left, right, sign, Par::Seq);
    });
}

/// `sum += left · right` on this thread, reading only the part `shape` of `left`.
pub(super) fn add_triangle_product(
    sum: MatMut<'_, f64>,
    left: MatRef<'_, f64>,
    shape: BlockStructure,
    right: MatRef<'_, f64>,
) {
    let full = BlockStructure::Rectangular;
    triangular::matmul(sum, full, Accum::Add, left, shape, right, full, 1.0, Par::Seq);
}

/// Replaces the lower triangle by its Cholesky factor and leaves the rest alone. Gives `false`
/// at a pivot that is not positive.
pub(super) fn factor_lower(mut matrix: MatMut<'_, f64>) -> bool {
    let order = matrix.nrows();
    let threads = if order < THREADED_ORDER { 1 } else { rayon::current_num_threads() };
    let par = if threads == 1 { Par::Seq } else { Par::rayon(threads) };
    let mut scratch =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(order, par, Default::default()));
    let stack = MemStack::new(&mut scratch);
    let band = |column: usize| column.saturating_sub(BAND)..column;
    let mut saved = Vec::<f64>::with_capacity(order * BAND);
    (0..order).for_each(|j| saved.extend(matrix.rb().get(band(j), j).iter()));
    let outcome =
        cholesky_in_place(matrix.rb_mut(), Default::default(), par, stack, Default::default());
    let mut saved = saved.iter();
    for j in 0..order {
        let places = matrix.rb_mut().get_mut(band(j), j).iter_mut();
        places.zip(&mut saved).for_each(|(place, &value)| *place = value);
    }
    outcome.is_ok()
}

/// Solves `L Lᵀ x = b` in place for each column, `L` being the lower triangle of `factor`.
pub(super) fn solve_factored(factor: MatRef<'_, f64>, sides: MatMut<'_, f64>) {
    let flops = 2 * factor.nrows().pow(2) * sides.ncols();
    for_strips(sides.transpose_mut(), 32, flops, &|_, strip| {
        let mut sides = strip.transpose_mut();
        solve::solve_lower_triangular_in_place(factor, sides.rb_mut(), Par::Seq);
        solve::solve_upper_triangular_in_place(factor.rb().transpose(), sides, Par::Seq);
    });
}
