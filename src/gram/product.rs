//! Multiplies by a block without storing it.

use fearless_simd::{dispatch, prelude::*};
use ndarray::{Array2, ArrayView2};

use super::cosines::{load_pair, store_pair};
use super::panels::{Aligned, PANEL};
use super::{Layout, cut, stride};
use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;

pub(crate) const PURPOSE: Purpose =
    Purpose { what: "the kernel product", remedy: "use fewer points or outputs at a time" };

/// A symmetric product is split into this many shares, each with a sum of its own. The count is
/// fixed so that the result does not depend on the threads.
const SHARES: usize = 32;

/// With more outputs, the shares' sums cost more than symmetry saves.
pub(crate) const MOST_SYMMETRIC_OUTPUTS: usize = 16;

/// Inner products shorter than this get a flat tile that stays in the first cache.
pub(crate) const SHALLOW: usize = 32;

/// Rows that share each load of the factor.
const ROWS: usize = 4;

pub(super) fn apply(layout: &Layout, v: ArrayView2<f64>) -> Result<Array2<f64>> {
    let (outputs, padded) = (v.ncols(), stride(layout.columns));
    let mut out = PURPOSE.zeros(layout.rows, outputs)?;
    if !out.is_empty() && padded > 0 {
        // An output to a line, with zeros for the columns that fill the last panel.
        let mut factor = Aligned::zeros(outputs * padded, PURPOSE)?;
        for (line, column) in factor.chunks_mut(padded).zip(v.columns()) {
            line.iter_mut().zip(column).for_each(|(to, from)| *to = *from);
        }
        let (height, width) =
            if layout.block.depth() < SHALLOW { (16, 208) } else { (layout.side, layout.side) };
        let product = Product { layout, factor, outputs, padded, height, width };
        if layout.symmetric && outputs <= MOST_SYMMETRIC_OUTPUTS {
            product.by_triangle(&mut out)?;
        } else {
            product.by_bands(&mut out)?;
        }
    }
    Ok(Array2::from_shape_vec((layout.rows, outputs), out).expect("the lengths agree"))
}

struct Product<'a> {
    layout: &'a Layout<'a>,
    factor: Aligned,
    outputs: usize,
    padded: usize,
    /// The shape of a tile.
    height: usize,
    width: usize,
}

impl Product<'_> {
    fn by_bands(&self, out: &mut [f64]) -> Result<()> {
        let (layout, height) = (self.layout, self.height);
        let bands = cut(0..layout.rows, height).zip(out.chunks_mut(height * self.outputs));
        parallel::try_for_each(
            bands,
            self.nanoseconds(),
            || self.scratch(),
            |tile, (rows, out)| {
                for columns in cut(0..layout.columns, self.width) {
                    layout.block.fill(rows.clone(), columns.clone(), tile)?;
                    let width = stride(columns.len());
                    for (output, factor) in self.factor.chunks(self.padded).enumerate() {
                        let (tile, v) =
                            (&tile[..rows.len() * width], &factor[columns.start..][..width]);
                        let sums = out[output..].iter_mut().step_by(self.outputs);
                        dispatch!(layout.level, simd => multiply(simd, tile, v, sums, None));
                    }
                }
                Ok(())
            },
        )
    }

    /// Uses each tile above the diagonal twice.
    fn by_triangle(&self, out: &mut [f64]) -> Result<()> {
        let (layout, size) = (self.layout, self.outputs * self.padded);
        let shares = SHARES.min(layout.rows.div_ceil(4 * self.height));
        let mut sums = Aligned::zeros(shares * size, PURPOSE)?;
        let tasks = sums.chunks_mut(size).enumerate();
        parallel::try_for_each(
            tasks,
            self.nanoseconds(),
            || self.scratch(),
            |tile, (share, sums)| {
                for rows in cut(0..layout.rows, self.height).skip(share).step_by(shares) {
                    for columns in
                        [rows.clone()].into_iter().chain(cut(rows.end..layout.columns, self.width))
                    {
                        layout.block.fill(rows.clone(), columns.clone(), tile)?;
                        let width = stride(columns.len());
                        let tile = &tile[..rows.len() * width];
                        for (factor, sums) in
                            self.factor.chunks(self.padded).zip(sums.chunks_mut(self.padded))
                        {
                            let (own, later) = sums[rows.start..].split_at_mut(rows.len());
                            let mirror = columns.start.checked_sub(rows.end);
                            let mirror =
                                mirror.map(|at| (&factor[rows.clone()], &mut later[at..][..width]));
                            let v = &factor[columns.start..][..width];
                            dispatch!(layout.level, simd => multiply(simd, tile, v, own.iter_mut(), mirror));
                        }
                    }
                }
                Ok(())
            },
        )?;
        for (index, line) in sums.chunks(self.padded).enumerate() {
            let column = out[index % self.outputs..].iter_mut().step_by(self.outputs);
            column.zip(line).for_each(|(total, part)| *total += part);
        }
        Ok(())
    }

    fn scratch(&self) -> Aligned {
        Aligned::small(self.height * self.width)
    }

    fn nanoseconds(&self) -> f64 {
        self.layout.nanoseconds(0.05 * self.outputs as f64)
    }
}

/// Adds `tile v` to `sums` and, for a `mirror` of `(u, other)`, `tileᵀ u` to `other`.
#[inline(always)]
fn multiply<'a, S: Simd>(
    simd: S,
    tile: &[f64],
    v: &[f64],
    mut sums: impl Iterator<Item = &'a mut f64>,
    mut mirror: Option<(&[f64], &mut [f64])>,
) {
    let (v, lanes) = (v.as_chunks::<PANEL>().0, S::f64s::LEN);
    let tile = tile.as_chunks::<PANEL>().0;
    for (index, group) in tile.chunks(ROWS * v.len()).enumerate() {
        // A short last group repeats its first row, with no weight in the mirror image.
        let (mut rows, mut weights) = ([&group[..v.len()]; ROWS], [0.0; ROWS]);
        for r in 0..ROWS {
            if let Some(row) = group.get(r * v.len()..(r + 1) * v.len()) {
                rows[r] = &row[..v.len()];
                weights[r] = mirror.as_ref().map_or(0.0, |(u, _)| u[index * ROWS + r]);
            }
        }
        let mut other =
            mirror.as_mut().map(|(_, other)| &mut other.as_chunks_mut::<PANEL>().0[..v.len()]);
        let mut dots = [[S::f64s::splat(simd, 0.0); 2]; ROWS];
        for (panel, v) in v.iter().enumerate() {
            for at in (0..PANEL / (2 * lanes)).map(|pair| pair * 2 * lanes) {
                let (v, mut entries) = (load_pair(simd, &v[at..]), dots);
                for r in 0..ROWS {
                    entries[r] = load_pair(simd, &rows[r][panel][at..]);
                    let [low, high] = entries[r];
                    dots[r] = [low.mul_add(v[0], dots[r][0]), high.mul_add(v[1], dots[r][1])];
                }
                if let Some(other) = &mut other {
                    let mut total = load_pair(simd, &other[panel][at..]);
                    for ([low, high], weight) in entries.into_iter().zip(weights) {
                        total = [low.mul_add(weight, total[0]), high.mul_add(weight, total[1])];
                    }
                    store_pair::<S>(total, &mut other[panel][at..]);
                }
            }
        }
        for (dots, sum) in dots.iter().zip(&mut sums) {
            *sum += (dots[0] + dots[1]).reduce_sum();
        }
    }
}
