//! The last rows of the inverse of a small Cholesky factor.

use faer::{Accum, Mat, MatMut, Par, linalg::matmul::matmul};
use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::Array2;

use super::{blocks, small};

/// The most rows that are found at once.
const ROWS: usize = 32;

/// Some rows of a matrix, stored column by column in single precision.
pub(crate) struct TrailingRows(Vec<[f32; ROWS]>);

impl TrailingRows {
    /// The bytes that a column takes.
    pub const COLUMN_BYTES: usize = size_of::<[f32; ROWS]>();

    /// The last `rows` rows of `L⁻¹`, where `L Lᵀ` is the `n` by `n` matrix whose lower triangle
    /// is given, and lost. Gives `None` at a pivot that is not positive, or an overflow.
    pub fn of_inverse_factor(matrix: &mut [f64], n: usize, rows: usize) -> Option<Self> {
        let level = Level::new();
        if !small::factor(level, matrix, n) {
            return None;
        }
        let mut columns = vec![[0.0; ROWS]; n];
        (0..rows).for_each(|row| columns[n - rows + row][row] = 1.0);
        let mut single = vec![[0.0; ROWS]; n];
        let finite = dispatch!(level, simd => {
            substitute(simd, matrix, &mut columns);
            let mut finite = true;
            for (single, &value) in single.as_flattened_mut().iter_mut().zip(columns.as_flattened()) {
                *single = value as f32;
                finite &= single.is_finite();
            }
            finite
        });
        finite.then_some(Self(single))
    }

    /// Replaces `x` by `Rᵀ R x` for these rows `R`, in double precision.
    pub fn square_times(&self, x: &mut [f64]) {
        self.transpose_times(&self.times(x), x);
    }

    /// `R x`.
    pub fn times(&self, x: &[f64]) -> [f64; ROWS] {
        dispatch!(Level::new(), _simd => {
            let mut image = [0.0; ROWS];
            for (column, &x) in self.0.iter().zip(&*x) {
                for (image, &entry) in image.iter_mut().zip(column) {
                    *image += f64::from(entry) * x;
                }
            }
            image
        })
    }

    /// Adds `scale · R F` to the rows of `out`, which may be longer than those of `F`.
    pub fn add_product(&self, scale: f64, tall: &Array2<f64>, out: &mut [f64]) {
        let rows = Mat::from_fn(self.0.len(), ROWS, |column, row| f64::from(self.0[column][row]));
        let width = out.len() / ROWS;
        let out = MatMut::from_column_major_slice_mut(out, width, ROWS);
        let out = out.get_mut(..tall.ncols(), ..);
        matmul(out, Accum::Add, blocks::columns(tall), rows.as_ref(), scale, Par::Seq);
    }

    /// Sets `x` to `Rᵀ image`.
    pub fn transpose_times(&self, image: &[f64; ROWS], x: &mut [f64]) {
        dispatch!(Level::new(), simd => {
            for (column, x) in self.0.iter().zip(x) {
                let mut wide = [0.0; ROWS];
                wide.iter_mut().zip(column).for_each(|(wide, &entry)| *wide = entry.into());
                *x = small::dot(simd, &wide, image);
            }
        });
    }
}

/// Solves `Lᵀ X = B` in place. Two unknowns share each load, which also hides the sums' latency.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "counted loops unroll, so sums stay in registers")]
fn substitute<S: Simd>(simd: S, factor: &[f64], x: &mut [[f64; ROWS]]) {
    let (n, lanes) = (x.len(), S::f64s::LEN);
    for first in (0..ROWS).step_by(4 * lanes) {
        for high in (0..n).rev().step_by(2) {
            // An odd unknown at the end is paired with itself.
            let low = high.saturating_sub(1);
            let (upper, lower) = (&factor[high * n..][..n], &factor[low * n..][..n]);
            let mut sums = [[S::f64s::splat(simd, 0.0); 4]; 2];
            let weights = upper[high + 1..].iter().zip(&lower[high + 1..]);
            for (known, (&a, &b)) in x[high + 1..].iter().zip(weights).rev() {
                let (a, b) = (S::f64s::splat(simd, a), S::f64s::splat(simd, b));
                for v in 0..4 {
                    let known = S::f64s::from_slice(simd, &known[first + v * lanes..][..lanes]);
                    sums[0][v] = known.mul_add(a, sums[0][v]);
                    sums[1][v] = known.mul_add(b, sums[1][v]);
                }
            }
            let inverses = (upper[high].recip(), lower[low].recip());
            for v in 0..4 {
                let at = first + v * lanes..first + (v + 1) * lanes;
                let one =
                    (S::f64s::from_slice(simd, &x[high][at.clone()]) - sums[0][v]) * inverses.0;
                let other = S::f64s::from_slice(simd, &x[low][at.clone()]) - sums[1][v];
                ((other - one * lower[high]) * inverses.1).store_slice(&mut x[low][at.clone()]);
                one.store_slice(&mut x[high][at]);
            }
        }
    }
}
