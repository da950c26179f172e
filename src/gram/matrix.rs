//! Stores a whole block.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use ndarray::Array2;

use super::panels::Aligned;
use super::{Layout, cut, stride};
use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;

const PURPOSE: Purpose = Purpose {
    what: "the kernel matrix",
    remedy: "use fewer points, or `apply`, which does not store it",
};

/// Computes every tile, or one triangle of tiles and its mirror image.
pub(super) fn fill(layout: &Layout) -> Result<Array2<f64>> {
    let mut values = PURPOSE.reserve(layout.rows, layout.columns)?;
    let canvas = Canvas { start: values.as_mut_ptr(), rows: layout.rows, columns: layout.columns };
    // Each band stops at the diagonal and is mirrored into earlier ones. Going down, one thread
    // faults in each fresh page and writes it while it is cached. A small matrix has few bands, and
    // balances better with the longest first.
    let mut bands: Vec<_> = cut(0..layout.rows, layout.side).collect();
    if layout.symmetric && bands.len() < 32 {
        bands.reverse();
    }
    parallel::try_for_each(
        bands,
        layout.nanoseconds(0.3),
        || Aligned::small(layout.side * layout.side),
        |tile, rows| {
            for columns in
                cut(0..if layout.symmetric { rows.end } else { layout.columns }, layout.side)
            {
                layout.block.fill(rows.clone(), columns.clone(), tile)?;
                let mirror = layout.symmetric && columns != rows;
                dispatch!(layout.level, simd => {
                    // SAFETY: each tile belongs to one band, and its mirror image lies above the
                    // diagonal, where no band has tiles of its own.
                    unsafe { canvas.paint(simd, &rows, &columns, tile, mirror) }
                });
            }
            Ok(())
        },
    )?;
    // SAFETY: the room is reserved, and the tiles and their images have covered it.
    unsafe { values.set_len(layout.rows * layout.columns) };
    Ok(Array2::from_shape_vec((layout.rows, layout.columns), values).expect("the lengths agree"))
}

/// A row-major matrix, not yet initialised, that threads write in disjoint tiles.
struct Canvas {
    start: *mut f64,
    rows: usize,
    columns: usize,
}

// SAFETY: the only access is `paint`, whose callers keep threads apart.
unsafe impl Sync for Canvas {}

impl Canvas {
    /// Copies a tile to its place and, if `mirror`, its transpose to the opposite place.
    ///
    /// # Safety
    /// No other thread may touch those places.
    #[inline(always)]
    unsafe fn paint<S: Simd>(
        &self,
        simd: S,
        rows: &Range<usize>,
        columns: &Range<usize>,
        tile: &[f64],
        mirror: bool,
    ) {
        let (lanes, stride) = (S::f64s::LEN, stride(columns.len()));
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        assert!(!mirror || (self.rows == self.columns && columns.len().is_multiple_of(lanes)));
        let put = |row: usize, column: usize, values: &[f64]| {
            // SAFETY: the calls below stay within the tile or its image, which the assertions
            // place inside the matrix and the caller reserves for this thread.
            unsafe {
                let place = self.start.add(row * self.columns + column);
                place.copy_from_nonoverlapping(values.as_ptr(), values.len());
            }
        };
        for (row, values) in rows.clone().zip(tile.chunks_exact(stride)) {
            put(row, columns.start, &values[..columns.len()]);
        }
        if !mirror {
            return;
        }
        for j in (0..columns.len()).step_by(lanes) {
            for i in (0..rows.len()).step_by(lanes) {
                let square = transposed(simd, &tile[i * stride + j..], stride);
                for (offset, vector) in square[..lanes].iter().enumerate() {
                    let (row, column) = (columns.start + j + offset, rows.start + i);
                    // Apart, so that the usual case is one store of a known length.
                    if i + lanes <= rows.len() {
                        put(row, column, vector.as_slice());
                    } else {
                        put(row, column, &{ *vector }.as_slice()[..rows.len() - i]);
                    }
                }
            }
        }
    }
}

/// The columns of the square, one vector wide, at the start of `values`.
#[inline(always)]
fn transposed<S: Simd>(simd: S, values: &[f64], stride: usize) -> [S::f64s; 8] {
    let lanes = S::f64s::LEN;
    let mut square = [S::f64s::splat(simd, 0.0); 8];
    for (i, vector) in square[..lanes].iter_mut().enumerate() {
        *vector = S::f64s::from_slice(simd, &values[i * stride..][..lanes]);
    }
    for _ in 0..lanes.ilog2() {
        let old = square;
        for i in 0..lanes / 2 {
            (square[2 * i], square[2 * i + 1]) = old[i].interleave(old[i + lanes / 2]);
        }
    }
    square
}
