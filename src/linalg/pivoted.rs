//! Pivoted Cholesky factorisation, `P K Pᵀ = U D Uᵀ`, that asks only for the pivot columns of `K`.
//!
//! Pivots are chosen a block at a time within a small pool of rows, so that the long columns go
//! through matrix products. Each is within a fixed factor of the largest remaining diagonal
//! entry. That bounds the entries of the unit lower trapezoid `U` and leaves the grading to `D`.
//! For a preconditioner the pool is drawn at random, in proportion to the remaining diagonal, so
//! that a few outliers can't take all the pivots.

use std::ops::Range;

use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use ndarray::{Array2, Axis};

use super::blocks::{self, columns, columns_mut};
use super::vectors;
use super::{largest, rounding_level, scattered};
use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;

/// The rows among which one block of pivots is chosen.
pub(super) const POOL: usize = 128;

/// The least pivot as a share of the largest remaining one. Entries of `U` stay below 2.
const SHARE: f64 = 0.25;

const FACTOR: Purpose = Purpose {
    what: "the low-rank factor of the Gram matrix",
    remedy: "fit fewer points, use a kernel of lower rank, or raise the memory budget",
};

/// Given the remaining diagonal, its range from the floor to the largest entry, and a size: a pool
/// of at most that many places in it, and the least pivot to take from them.
type Draw = fn(&[f64], Range<f64>, usize) -> (Vec<usize>, f64);

/// A symmetric matrix that is computed on request. Results are row-major.
pub(crate) trait Entries {
    /// The entries whose row and column are both among `indices`.
    fn among(&self, indices: &[usize]) -> Result<Array2<f64>>;

    /// The whole rows at `indices`.
    fn rows(&self, indices: &[usize]) -> Result<Array2<f64>>;
}

/// The factorisation of a positive semi-definite matrix, up to its numerical rank.
pub(crate) struct Pivoted {
    /// `U` below its diagonal, by columns. The rest of each column is free.
    pub(super) values: Vec<f64>,
    /// The row of `K` behind each row of `U`.
    pub(super) order: Vec<usize>,
    /// The diagonal of `D`.
    pub pivots: Vec<f64>,
    /// The size below which a pivot counts as 0.
    pub floor: f64,
}

impl Pivoted {
    /// Factors until `most` pivots are found or only rounding remains of the `diagonal`.
    pub fn new(
        matrix: &dyn Entries,
        diagonal: &[f64],
        most: usize,
        budget: Option<u64>,
    ) -> Result<Self> {
        Self::with_pools(matrix, diagonal, most, budget, spread_pool)
    }

    /// The same by random pivots, which are the same in every run.
    pub fn random(matrix: &dyn Entries, diagonal: &[f64], most: usize) -> Result<Self> {
        Self::with_pools(matrix, diagonal, most, None, random_pool)
    }

    fn with_pools(
        matrix: &dyn Entries,
        diagonal: &[f64],
        most: usize,
        budget: Option<u64>,
        draw: Draw,
    ) -> Result<Self> {
        let n = diagonal.len();
        FACTOR.check(n, most, budget)?;
        let mut this = Self {
            values: FACTOR.reserve(n, most)?,
            order: (0..n).collect(),
            pivots: Vec::new(),
            floor: rounding_level(most) * largest(diagonal),
        };
        let mut remaining = diagonal.to_vec();
        while this.rank() < most {
            let rest = &remaining[this.rank()..];
            let (low, high) =
                rest.iter().fold((0.0_f64, 0.0_f64), |(l, h), v| (v.min(l), v.max(h)));
            // Only error makes an entry negative, and positive ones of that size are error too.
            this.floor = this.floor.max(-4.0 * low);
            if high <= this.floor {
                break;
            }
            let wanted = most - this.rank();
            let (mut pool, least) = draw(rest, this.floor..high, POOL.min(4 * wanted));
            pool.iter_mut().for_each(|row| *row += this.rank());
            let block = this.choose(matrix, &mut remaining, &pool, least, wanted)?;
            if !block.rows.is_empty() {
                this.append(matrix, &mut remaining, block)?;
            }
        }
        Ok(this)
    }

    /// The number of pivots.
    pub fn rank(&self) -> usize {
        self.pivots.len()
    }

    /// The rows of `K` that are pivots, in order.
    pub fn chosen(&self) -> &[usize] {
        &self.order[..self.rank()]
    }

    /// The largest entry of `K − U D Uᵀ` in absolute value.
    pub fn remainder(&self, matrix: &dyn Entries) -> Result<f64> {
        let (rank, n) = (self.rank(), self.order.len());
        let mut most = 0.0_f64;
        for first in (rank..n).step_by(POOL) {
            let rows: Vec<usize> = (first..n.min(first + POOL)).collect();
            let entries = matrix.rows(&self.order[first..][..rows.len()])?;
            let mut left = Array2::from_shape_fn((rows.len(), n - rank), |(i, j)| {
                entries[[i, self.order[rank + j]]]
            });
            let (below, scaled) = (self.trapezoid().get(rank.., ..), self.gather(&rows)[1].clone());
            blocks::add_product(columns_mut(&mut left), -1.0, below, scaled.transpose());
            most = most.max(largest(&left));
        }
        Ok(most)
    }

    /// `F` with `F Fᵀ ≈ K`, row-major, with the rows in the order of `K`.
    pub fn root(&self) -> Result<Array2<f64>> {
        const BAND: usize = 32;
        let (n, rank) = (self.order.len(), self.rank());
        let mut root = FACTOR.array(n, rank)?;
        let mut rows: Vec<_> = root.axis_iter_mut(Axis(0)).map(|row| row.into_slice()).collect();
        let mut rows: Vec<_> = self.order.iter().filter_map(|&row| rows[row].take()).collect();
        let scales: Vec<f64> = self.pivots.iter().map(|pivot| pivot.sqrt()).collect();
        let bands = rows.chunks_mut(BAND).enumerate();
        parallel::for_each(
            bands,
            (n * rank) as f64,
            || (),
            |(), (band, rows)| {
                for (place, row) in (band * BAND..).zip(rows) {
                    let units = self.values.chunks_exact(n).take(place).map(|column| column[place]);
                    for ((entry, unit), scale) in
                        row.iter_mut().zip(units.chain([1.0])).zip(&scales)
                    {
                        *entry = unit * scale;
                    }
                }
            },
        );
        Ok(root)
    }

    pub(super) fn trapezoid(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.order.len(), self.rank())
    }

    /// Some rows of `U` and of `U D`, all below the pivots.
    fn gather(&self, rows: &[usize]) -> [Mat<f64>; 2] {
        let n = self.order.len();
        let plain = Mat::from_fn(rows.len(), self.rank(), |i, k| self.values[k * n + rows[i]]);
        let scaled = Mat::from_fn(rows.len(), self.rank(), |i, k| plain[(i, k)] * self.pivots[k]);
        [plain, scaled]
    }

    /// Finds up to `most` pivots of at least `least` in a pool of rows.
    fn choose(
        &self,
        matrix: &dyn Entries,
        remaining: &mut [f64],
        pool: &[usize],
        least: f64,
        most: usize,
    ) -> Result<Block> {
        let size = pool.len();
        let indices: Vec<usize> = pool.iter().map(|&row| self.order[row]).collect();
        let mut schur = matrix.among(&indices)?;
        let [plain, scaled] = self.gather(pool);
        blocks::add_product(columns_mut(&mut schur), -1.0, plain.rb(), scaled.transpose());
        let mut diagonal = schur.diag().to_vec();
        pool.iter().zip(&diagonal).for_each(|(&row, &value)| remaining[row] = value);

        let (mut picks, mut pivots) = (Vec::<usize>::new(), Vec::<f64>::new());
        while picks.len() < most {
            let open = (0..size).filter(|&i| diagonal[i] >= least && diagonal[i] > 0.0);
            let Some(pick) = open.max_by(|&i, &j| diagonal[i].total_cmp(&diagonal[j])) else {
                break;
            };
            // The row of each pick turns into its column of `U`.
            let (pivot, mut weights) = (diagonal[pick], vec![0.0; size]);
            for (&earlier, weight) in picks.iter().zip(&pivots) {
                weights[earlier] = weight * schur[[earlier, pick]];
            }
            let column = vectors::subtract(vectors::row(&schur, pick), &schur, &weights);
            let mut column = ndarray::Array1::from(column);
            column /= pivot;
            diagonal.iter_mut().zip(&column).for_each(|(entry, u)| *entry -= pivot * u * u);
            diagonal[pick] = 0.0;
            schur.row_mut(pick).assign(&column);
            picks.push(pick);
            pivots.push(pivot);
        }
        let corner = Mat::from_fn(picks.len(), picks.len(), |i, j| schur[[picks[j], picks[i]]]);
        Ok(Block { rows: picks.iter().map(|&pick| pool[pick]).collect(), pivots, corner })
    }

    /// Moves the block's rows up to the earlier pivots, and computes its columns.
    fn append(&mut self, matrix: &dyn Entries, remaining: &mut [f64], block: Block) -> Result<()> {
        let Block { mut rows, pivots, corner } = block;
        let (n, rank, width) = (self.order.len(), self.rank(), rows.len());
        let [_, scaled] = self.gather(&rows);
        for i in 0..width {
            let from = rows[i];
            rows[i + 1..].iter_mut().filter(|row| **row == rank + i).for_each(|row| *row = from);
            self.order.swap(rank + i, from);
        }
        for column in self.values.chunks_exact_mut(n).chain([&mut *remaining]) {
            rows.iter().enumerate().for_each(|(i, &from)| column.swap(rank + i, from));
        }

        let end = rank + width;
        let entries = matrix.rows(&self.order[rank..end])?;
        for j in 0..width {
            let column = columns(&entries).col(j);
            self.values.extend((0..rank).map(|_| 0.0).chain((0..width).map(|i| corner[(i, j)])));
            self.values.extend(self.order[end..].iter().map(|&row| column[row]));
        }
        let all = MatMut::from_column_major_slice_mut(&mut self.values, n, end);
        let (old, mut new) = all.get_mut(end.., ..).split_at_col_mut(rank);
        blocks::add_product(new.rb_mut(), -1.0, old.rb(), scaled.transpose());
        blocks::for_strips(new, 512, 2 * (n - end) * width * width, &|_, strip| {
            solve_unit_lower_triangular_in_place(corner.rb(), strip.transpose_mut(), Par::Seq);
        });
        for (column, pivot) in self.values[rank * n..].chunks_exact_mut(n).zip(&pivots) {
            for (entry, remaining) in column[end..].iter_mut().zip(&mut remaining[end..]) {
                let unit = *entry / pivot;
                *remaining -= *entry * unit;
                *entry = unit;
            }
        }
        self.pivots.extend(pivots);
        Ok(())
    }
}

/// Evenly spaced rows among the large ones: neighbouring rows are often close points, of which
/// only one can be a pivot.
fn spread_pool(rest: &[f64], range: Range<f64>, size: usize) -> (Vec<usize>, f64) {
    let least = range.start.max(SHARE * range.end);
    let open: Vec<usize> = (0..rest.len()).filter(|&row| rest[row] >= least).collect();
    let size = open.len().min(size);
    ((0..size).map(|i| open[i * open.len() / size]).collect(), least)
}

/// A random row from each of `size` equal shares of the remaining trace.
fn random_pool(rest: &[f64], range: Range<f64>, size: usize) -> (Vec<usize>, f64) {
    let open = || rest.iter().enumerate().filter(|pair| *pair.1 > range.start);
    let step = open().map(|pair| pair.1).sum::<f64>() / size as f64;
    let mark =
        |share: usize| (share as f64 + 0.5 + 0.49 * scattered(rest.len() * POOL + share)) * step;
    let (mut pool, mut sum, mut share) = (Vec::new(), 0.0, 0);
    for (row, value) in open() {
        sum += value;
        let passed = (share..size).take_while(|&share| mark(share) <= sum).count();
        pool.extend((passed > 0).then_some(row));
        share += passed;
    }
    let mean = pool.iter().map(|&row| rest[row]).sum::<f64>() / pool.len() as f64;
    (pool, range.start.max(SHARE * mean))
}

/// Pivots that are chosen together: their rows of `U`, their values, and their corner of `U`.
struct Block {
    rows: Vec<usize>,
    pivots: Vec<f64>,
    corner: Mat<f64>,
}
