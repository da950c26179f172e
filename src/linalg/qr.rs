//! Householder QR of a tall matrix that arrives a block of rows at a time. Only `R` is kept, and
//! right-hand sides ride along as further columns.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use ndarray::Array2;

use super::blocks::{self, columns_mut};
use crate::error::Result;
use crate::memory::Purpose;

/// The columns whose reflections are applied together.
const PANEL: usize = 32;

const TRIANGLE: Purpose =
    Purpose { what: "the triangle of a QR factorisation", remedy: "lower the frequency" };

/// The least-squares problems `min |A x − b|`, reduced to `R x = Qᵀ b`.
pub(crate) struct Qr {
    /// `[R, Qᵀ b]`, above room for a block of rows.
    values: Vec<f64>,
    order: usize,
}

impl Qr {
    /// The most rows in a block. A panel of them stays in the cache.
    pub const BLOCK: usize = 1024;

    /// Starts from the rows of a diagonal matrix, with zeros in each of the `sides`.
    pub fn new(diagonal: &[f64], sides: usize) -> Result<Self> {
        let (order, height) = (diagonal.len(), diagonal.len() + Self::BLOCK);
        let mut values = TRIANGLE.zeros(height, order + sides)?;
        values.iter_mut().step_by(height + 1).zip(diagonal).for_each(|(place, &d)| *place = d);
        Ok(Self { values, order })
    }

    /// Takes in up to [`BLOCK`](Self::BLOCK) more rows of `[A, b]`.
    pub fn absorb(&mut self, rows: usize, entry: impl Fn(usize, usize) -> f64) {
        let (order, height) = (self.order, self.order + Self::BLOCK);
        for (j, column) in self.values.chunks_exact_mut(height).enumerate() {
            column[order..][..rows].iter_mut().enumerate().for_each(|(i, x)| *x = entry(i, j));
        }
        let width = self.values.len() / height;
        let all = MatMut::from_column_major_slice_mut(&mut self.values, height, width);
        let mut all = all.get_mut(..order + rows, ..);
        for first in (0..order).step_by(PANEL) {
            let count = PANEL.min(order - first);
            let (mut panel, rest) = all.rb_mut().get_mut(first.., first..).split_at_col_mut(count);
            let below = order - first;
            factor_panel(panel.rb_mut(), below);
            let tails = panel.rb().get(below.., ..);
            let (coupling, flops) = (coupling(tails), 4 * rows * count * rest.ncols());
            blocks::for_strips(rest.transpose_mut(), 96, flops, &|_, strip| {
                reflect(tails, coupling.rb(), strip.transpose_mut());
            });
        }
    }

    /// The minimiser for each side, in rows.
    pub fn solutions(&self) -> Array2<f64> {
        let (triangle, sides) = self.top().split_at_col(self.order);
        let mut x = Array2::from_shape_fn((sides.ncols(), self.order), |(k, i)| sides[(i, k)]);
        solve_upper_triangular_in_place(triangle, columns_mut(&mut x), Par::Seq);
        x
    }

    /// `(Aᵀ A)⁻¹ v` for each row `v`.
    pub fn solve_normal(&self, vectors: &Array2<f64>) -> Array2<f64> {
        let mut x = vectors.clone();
        blocks::solve_factored(self.top().get(.., ..self.order).transpose(), columns_mut(&mut x));
        x
    }

    fn top(&self) -> MatRef<'_, f64> {
        let height = self.order + Self::BLOCK;
        MatRef::from_column_major_slice(&self.values, height, self.values.len() / height)
            .get(..self.order, ..)
    }
}

/// Reflects the rows from `below` on into the triangle at the top, and leaves in them the tails
/// of the reflections' vectors. The head of vector `k` is 1 in row `k`.
fn factor_panel(mut panel: MatMut<'_, f64>, below: usize) {
    let count = panel.ncols();
    if count == 1 {
        let head = panel[(0, 0)];
        let length = head.hypot(panel.rb().get(below.., 0).norm_l2()).copysign(head);
        if length != 0.0 {
            panel.rb_mut().get_mut(below.., 0).iter_mut().for_each(|x| *x /= head + length);
        }
        panel[(0, 0)] = -length;
        return;
    }
    let half = count / 2;
    let (mut left, mut right) = panel.split_at_col_mut(half);
    factor_panel(left.rb_mut(), below);
    let tails = left.rb().get(below.., ..);
    reflect(tails, coupling(tails).rb(), right.rb_mut());
    factor_panel(right.get_mut(half.., ..), below - half);
}

/// The matrix whose lower triangle `C` makes the product of the reflections `I − V C⁻¹ Vᵀ`.
fn coupling(tails: MatRef<'_, f64>) -> Mat<f64> {
    let mut products = Mat::zeros(tails.ncols(), tails.ncols());
    matmul(products.rb_mut(), Accum::Replace, tails.transpose(), tails, 1.0, Par::Seq);
    (0..tails.ncols()).for_each(|k| products[(k, k)] = products[(k, k)].midpoint(1.0));
    products
}

/// Applies the reflections to `target`: their heads meet its first rows, and their tails its last.
fn reflect(tails: MatRef<'_, f64>, coupling: MatRef<'_, f64>, target: MatMut<'_, f64>) {
    let below = target.nrows() - tails.nrows();
    let (top, bottom) = target.split_at_row_mut(below);
    let mut top = top.get_mut(..tails.ncols(), ..);
    let mut shares = top.to_owned();
    matmul(shares.rb_mut(), Accum::Add, tails.transpose(), bottom.rb(), 1.0, Par::Seq);
    solve_lower_triangular_in_place(coupling, shares.rb_mut(), Par::Seq);
    top -= &shares;
    matmul(bottom, Accum::Add, tails, shares.rb(), -1.0, Par::Seq);
}
