//! A Cholesky factor that gains and loses a row at a time, in `O(n²)` operations each.

use fearless_simd::{Level, dispatch};

use super::small::{add_multiple, dot};

/// `L` with `L Lᵀ = M`. Each column starts at the diagonal.
#[derive(Clone, Default)]
pub(crate) struct Updated {
    columns: Vec<Vec<f64>>,
}

impl Updated {
    /// Replaces `side` by `L⁻¹ side`, and gives its squared norm.
    pub fn forward(&self, side: &mut [f64]) -> f64 {
        dispatch!(Level::new(), simd => {
            for (j, column) in self.columns.iter().enumerate() {
                let (known, rest) = side.split_at_mut(j + 1);
                if known[j] != 0.0 {
                    known[j] /= column[0];
                    add_multiple(simd, rest, -known[j], &column[1..]);
                }
            }
            dot(simd, side, side)
        })
    }

    /// Replaces `side` by `M⁻¹ side`.
    pub fn solve(&self, side: &mut [f64]) {
        self.forward(side);
        dispatch!(Level::new(), simd => {
            for (j, column) in self.columns.iter().enumerate().rev() {
                side[j] = (side[j] - dot(simd, &column[1..], &side[j + 1..])) * column[0].recip();
            }
        });
    }

    /// Borders `M` by `row` and a positive `diagonal`. A dependent row gets a pivot of rounding
    /// size, so that solutions point far along the null vector.
    pub fn push(&mut self, mut row: Vec<f64>, diagonal: f64) {
        let pivot = (diagonal - self.forward(&mut row)).max(4.0 * f64::EPSILON * diagonal);
        self.columns.iter_mut().zip(row).for_each(|(column, entry)| column.push(entry));
        self.columns.push(vec![pivot.sqrt()]);
    }

    /// Takes row and column `index` out of `M`, by plane rotations.
    pub fn remove(&mut self, index: usize) {
        let mut lost = self.columns.remove(index);
        let (before, after) = self.columns.split_at_mut(index);
        for (j, column) in before.iter_mut().enumerate() {
            column.remove(index - j);
        }
        dispatch!(Level::new(), _simd => {
            for (j, column) in after.iter_mut().enumerate() {
                let lost = &mut lost[j + 1..];
                let inverse = (column[0] * column[0] + lost[0] * lost[0]).sqrt().recip();
                let (cos, sin) = (column[0] * inverse, lost[0] * inverse);
                for (kept, lost) in column.iter_mut().zip(lost) {
                    (*kept, *lost) = (cos * *kept + sin * *lost, cos * *lost - sin * *kept);
                }
            }
        });
    }
}
