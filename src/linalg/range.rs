//! The columns of a low-rank matrix in an orthonormal basis of its range.

use faer::Mat;
use faer::prelude::{Reborrow, ReborrowMut};
use ndarray::Array2;

use super::Pivoted;
use super::blocks::{self, columns, columns_mut};
use super::vectors::add_lower_square;

const STRIP: usize = 64;

impl Pivoted {
    /// With `S` the diagonal of positive `scales`, writes the coordinates of each column of `S K`
    /// to the start of a row of `out`, which holds zeros. Gives the coordinates of `vectors`, and
    /// leaves in them their parts outside the range; or `None` if `S U` is singular to rounding.
    pub fn into_range(
        mut self,
        scales: &[f64],
        vectors: &mut Array2<f64>,
        out: &mut Array2<f64>,
    ) -> Option<Array2<f64>> {
        let (n, rank) = (self.order.len(), self.rank());
        let mut scratch = vec![0.0; n];
        for (k, column) in self.values.chunks_exact_mut(n).enumerate() {
            column[..k].fill(0.0);
            column[k] = 1.0;
            self.order.iter().zip(&*column).for_each(|(&i, u)| scratch[i] = u * scales[i]);
            column.copy_from_slice(&scratch);
        }
        // With `V = S U` and `Vᵀ V = L Lᵀ`, the basis is `V L⁻ᵀ`.
        let (scaled, mut lower) = (self.trapezoid(), Mat::zeros(rank, rank));
        add_lower_square(lower.rb_mut(), scaled.transpose());
        blocks::factor_lower(lower.rb_mut()).then_some(())?;
        (0..rank).for_each(|j| lower.rb_mut().get_mut(..j, j).fill(0.0));

        let mut solved = Mat::zeros(rank, vectors.nrows());
        blocks::add_product(solved.rb_mut(), 1.0, scaled.transpose(), columns(vectors));
        blocks::solve_factored(lower.rb(), solved.rb_mut());
        blocks::add_product(columns_mut(vectors), -1.0, scaled, solved.rb());
        let mut coordinates = Array2::zeros((vectors.nrows(), rank));
        blocks::add_product(columns_mut(&mut coordinates), 1.0, lower.transpose(), solved.rb());

        let graded = Mat::from_fn(rank, rank, |i, j| self.pivots[i] * lower[(i, j)]);
        // Strips of columns skip the zeros above the diagonal.
        for first in (0..rank).step_by(STRIP) {
            let strip = first..rank.min(first + STRIP);
            let by_site = columns_mut(out).transpose_mut().get_mut(.., strip.clone());
            blocks::add_product(by_site, 1.0, scaled.get(.., first..), graded.get(first.., strip));
        }
        let rows = out.outer_iter_mut().zip(scales);
        rows.filter(|pair| *pair.1 != 1.0).for_each(|(mut row, &scale)| row /= scale);
        Some(coordinates)
    }
}
