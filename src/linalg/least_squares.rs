//! Weighted, penalised least squares on a pivoted factor `K = U D Uᵀ`.
//!
//! With fitted values `U g`, the problem is to minimise `|U g − y|²_W + shift · gᵀ D⁻¹ g`.
//! Pivoting leaves the ill-conditioning of `K` in `D`, so the normal equations in `g` are safe
//! (Peters and Wilkinson, 1970), and refinement recovers the digits that they lose. Their matrix
//! takes the free triangle above `U`.

use faer::linalg::matmul::triangular::BlockStructure::{UnitTriangularLower, UnitTriangularUpper};
use faer::linalg::triangular_solve::solve_unit_upper_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, Par};
use ndarray::{Array2, ArrayView1};

use super::blocks::{self, columns, columns_mut};
use super::largest;
use super::pivoted::{POOL, Pivoted};

/// Refinement ends sooner, once a step fails to halve the last; the digits run out by this count.
const MOST_STEPS: usize = 53;

/// A last correction above this share of the solution means that refinement has failed.
const SETTLED: f64 = 1e-6;

/// The factored normal equations.
pub(crate) struct LeastSquares {
    factor: Pivoted,
    /// The weights in the order of the factor's rows.
    weights: Vec<f64>,
    shift: f64,
}

impl LeastSquares {
    /// Forms and factors `Uᵀ W U + shift · D⁻¹`, unless it is singular to rounding.
    pub fn new(mut factor: Pivoted, weights: &[f64], shift: f64) -> Option<Self> {
        let (n, rank) = (weights.len(), factor.rank());
        let weights: Vec<f64> = factor.order.iter().map(|&row| weights[row]).collect();
        for first in (0..rank).step_by(POOL) {
            let width = POOL.min(rank - first);
            let end = first + width;
            // With its diagonal block written out, the panel is a plain rectangle.
            for j in first..end {
                factor.values[j * n..][first..j].fill(0.0);
                factor.values[j * n + j] = 1.0;
            }
            let below = factor.trapezoid().get(first.., ..end);
            let weighted =
                Mat::from_fn(n - first, width, |i, j| weights[first + i] * below[(i, first + j)]);
            let mut normal = Mat::zeros(end, width);
            blocks::add_product(normal.rb_mut(), 1.0, below.transpose(), weighted.rb());
            for j in first..end {
                factor.values[j * n..][..=j].copy_from_slice(&normal.col_as_slice(j - first)[..=j]);
                factor.values[j * n + j] += shift / factor.pivots[j];
            }
        }
        let all = MatMut::from_column_major_slice_mut(&mut factor.values, n, rank);
        blocks::factor_lower(all.get_mut(..rank, ..).transpose_mut()).then_some(Self {
            factor,
            weights,
            shift,
        })
    }

    /// The minimiser `g` for each row of `targets`, unless refinement fails to settle.
    pub fn solve(&self, targets: &Array2<f64>) -> Option<Array2<f64>> {
        let rank = self.factor.rank();
        let normal = self.factor.trapezoid().get(..rank, ..).transpose();
        let mut solutions = Array2::zeros((targets.nrows(), rank));
        let mut last = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let mut step = self.descent(&(targets - self.fitted(&solutions)), &solutions);
            blocks::solve_factored(normal, columns_mut(&mut step));
            solutions += &step;
            let size = largest(&step) / largest(&solutions).max(largest(targets));
            let progress = size > 64.0 * f64::EPSILON && size < 0.5 * last;
            last = size;
            if !progress {
                break;
            }
        }
        (last <= SETTLED || last.is_nan()).then_some(solutions)
    }

    /// `U g` for each row `g`, in the order of the rows of `K`.
    pub fn fitted(&self, solutions: &Array2<f64>) -> Array2<f64> {
        let (top, below) = self.factor.trapezoid().split_at_row(self.factor.rank());
        let mut values = Mat::zeros(self.weights.len(), solutions.nrows());
        let (head, tail) = values.rb_mut().split_at_row_mut(top.nrows());
        blocks::add_triangle_product(head, top, UnitTriangularLower, columns(solutions));
        blocks::add_product(tail, 1.0, below, columns(solutions));
        let mut fitted = Array2::zeros((values.ncols(), values.nrows()));
        for (k, mut vector) in fitted.rows_mut().into_iter().enumerate() {
            self.factor.order.iter().zip(values.col_as_slice(k)).for_each(|(&i, &v)| vector[i] = v);
        }
        fitted
    }

    /// `Uᵀ W r − shift · D⁻¹ g` for each misfit `r = y − U g`: the normal equations' residual.
    pub fn descent(&self, misfits: &Array2<f64>, solutions: &Array2<f64>) -> Array2<f64> {
        let (top, below) = self.factor.trapezoid().split_at_row(self.factor.rank());
        let weighted = Mat::from_fn(misfits.ncols(), misfits.nrows(), |i, k| {
            self.weights[i] * misfits[[k, self.factor.order[i]]]
        });
        let (head, tail) = weighted.rb().split_at_row(top.nrows());
        let mut sums = self.over_pivots(solutions) * -self.shift;
        let mut view = columns_mut(&mut sums);
        blocks::add_triangle_product(view.rb_mut(), top.transpose(), UnitTriangularUpper, head);
        blocks::add_product(view, 1.0, below.transpose(), tail);
        sums
    }

    /// `gᵀ D⁻¹ h`: the inner product of two fits in the kernel's own norm.
    pub fn inner(&self, g: ArrayView1<'_, f64>, h: ArrayView1<'_, f64>) -> f64 {
        g.iter().zip(h).zip(&self.factor.pivots).map(|((g, h), pivot)| g * h / pivot).sum()
    }

    /// For each row `g`, the weights of the pivot columns of `K` that sum to `U g`.
    pub fn coefficients(&self, solutions: &Array2<f64>) -> Array2<f64> {
        let top = self.factor.trapezoid().get(..self.factor.rank(), ..);
        let mut weights = self.over_pivots(solutions);
        solve_unit_upper_triangular_in_place(top.transpose(), columns_mut(&mut weights), Par::Seq);
        weights
    }

    fn over_pivots(&self, solutions: &Array2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(solutions.dim(), |at| solutions[at] / self.factor.pivots[at.1])
    }
}
