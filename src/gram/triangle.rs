//! One triangle of a small kernel matrix, on the calling thread.

use super::{Aligned, Prepared, Tiles, cut, stride};
use crate::error::Result;

const SIDE: usize = 48;

/// Work space for one small matrix after another.
pub(crate) struct Triangle {
    tile: Aligned,
    values: Aligned,
}

impl Triangle {
    /// Room for up to `most` points.
    pub fn new(most: usize) -> Self {
        Self { tile: Aligned::small(SIDE * SIDE), values: Aligned::small(most * most) }
    }

    /// A column-major matrix whose lower triangle is that of `scale · K(points, points)`.
    pub fn fill(
        &mut self,
        kernel: &(impl Tiles + ?Sized),
        points: &Prepared,
        scale: f64,
    ) -> Result<&mut [f64]> {
        let (block, n) = (kernel.block(points, points)?, points.points.len());
        for rows in cut(0..n, SIDE) {
            for columns in cut(rows.start..n, SIDE) {
                block.fill(rows.clone(), columns.clone(), &mut self.tile)?;
                for (row, line) in rows.clone().zip(self.tile.chunks(stride(columns.len()))) {
                    let out = &mut self.values[row * n..][columns.clone()];
                    out.iter_mut().zip(line).for_each(|(out, value)| *out = scale * value);
                }
            }
        }
        Ok(&mut self.values[..n * n])
    }
}
