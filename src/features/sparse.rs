//! The product of sparse rows with a table of dense columns, which is all the heavy arithmetic.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::error::Result;
use crate::gram::{Aligned, PANEL};
use crate::memory::Purpose;

pub(super) const FEATURES: Purpose = Purpose {
    what: "the hidden layer at these points",
    remedy: "use fewer points at a time, or a narrower network",
};

/// The columns that share each term: their sums fill twelve registers of AVX2.
pub(super) const STRIP: usize = 3 * PANEL;

/// One coordinate of a panel of columns.
pub(super) type Line = [f64; PANEL];

/// A coordinate that is not zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub(super) struct Term {
    pub line: u32,
    pub value: f64,
}

/// Terms in the order of their lines.
pub(super) type Row = Arc<[Term]>;

/// The shape of a table's columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub lines: usize,
    /// The lines that all rows go through before any row goes on, so that they stay in a cache.
    pub pass: usize,
}

impl Shape {
    /// For rows that use half of the lines or more: a pass of a strip fits the first cache.
    pub fn dense(lines: usize) -> Self {
        Self { lines, pass: 64 }
    }
}

/// Columns in panels, each stored line by line. Zeros fill the last panel.
#[derive(Debug)]
pub(super) struct Table {
    values: Aligned,
    shape: Shape,
}

impl Table {
    pub fn zeros(shape: Shape, columns: usize) -> Result<Self> {
        let len = FEATURES.check(shape.lines, columns.next_multiple_of(PANEL), None)?;
        Ok(Self { values: Aligned::zeros(len, FEATURES)?, shape })
    }

    pub fn panels_mut(&mut self) -> std::slice::ChunksExactMut<'_, Line> {
        self.values.as_chunks_mut().0.chunks_exact_mut(self.shape.lines)
    }

    /// Writes the inner products of `rows` with `columns`, which start a panel. The rows of `out`
    /// are whole panels long. An entry's bits depend on its row and its column alone.
    pub fn multiply(&self, rows: &[Row], columns: Range<usize>, out: &mut [f64]) {
        let (first, width) = (columns.start / PANEL, columns.len().div_ceil(PANEL));
        let (out, mut rest) = (out.as_chunks_mut().0, Vec::with_capacity(rows.len()));
        for at in (0..width).step_by(STRIP / PANEL) {
            rest.clear();
            rest.extend(rows.iter().map(|row| &**row));
            let (rest, out) = (&mut rest[..], &mut out[at..]);
            dispatch!(Level::new(), simd => match width - at {
                1 => self.strip::<_, 1>(simd, first + at, rest, out, width),
                2 => self.strip::<_, 2>(simd, first + at, rest, out, width),
                _ => self.strip::<_, 3>(simd, first + at, rest, out, width),
            });
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const P: usize>(
        &self,
        simd: S,
        first: usize,
        rows: &mut [&[Term]],
        out: &mut [Line],
        width: usize,
    ) {
        let (Shape { lines, pass }, all) = (self.shape, self.values.as_chunks::<PANEL>().0);
        for start in (0..lines).step_by(pass) {
            let end = lines.min(start + pass);
            let mut panels = [&all[..end]; P];
            for (p, panel) in panels.iter_mut().enumerate() {
                *panel = &all[(first + p) * lines..][..end];
            }
            for (i, row) in rows.iter_mut().enumerate() {
                let out = &mut out[i * width..][..P];
                let mut sums = [[f64x8::splat(simd, 0.0); 2]; P];
                if start > 0 {
                    for p in 0..P {
                        sums[p] = load(simd, &out[p]);
                    }
                }
                let mut terms = *row;
                while let [term, rest @ ..] = terms
                    && (term.line as usize) < end
                {
                    let value = f64x8::splat(simd, term.value);
                    for p in 0..P {
                        sums[p] =
                            add_scaled(sums[p], load(simd, &panels[p][term.line as usize]), value);
                    }
                    terms = rest;
                }
                *row = terms;
                for p in 0..P {
                    store(sums[p], &mut out[p]);
                }
            }
        }
    }
}

/// Copies up to a panel of row-major `vectors` into lanes, coordinate `j` to the line `place(j)`.
pub(super) fn transpose(
    vectors: &[f64],
    depth: usize,
    place: impl Fn(usize) -> usize,
    panel: &mut [Line],
) {
    let count = vectors.len() / depth;
    let lanes: [&[f64]; PANEL] = from_fn(|lane| &vectors[lane.min(count - 1) * depth..][..depth]);
    for j in 0..depth {
        let line = &mut panel[place(j)];
        line.iter_mut().zip(lanes).for_each(|(to, from)| *to = from[j]);
        if count < PANEL {
            line[count..].fill(0.0);
        }
    }
}

/// A line in registers.
pub(super) type Lanes<S> = [f64x8<S>; 2];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, line: &Line) -> Lanes<S> {
    [f64x8::from_slice(simd, &line[..8]), f64x8::from_slice(simd, &line[8..])]
}

#[inline(always)]
pub(super) fn store<S: Simd>(lanes: Lanes<S>, line: &mut Line) {
    lanes[0].store_slice(&mut line[..8]);
    lanes[1].store_slice(&mut line[8..]);
}

/// `sum + factor · lanes`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(sum: Lanes<S>, lanes: Lanes<S>, factor: f64x8<S>) -> Lanes<S> {
    [lanes[0].mul_add(factor, sum[0]), lanes[1].mul_add(factor, sum[1])]
}

/// `line += factor · lanes`.
#[inline(always)]
pub(super) fn add_to<S: Simd>(simd: S, line: &mut Line, lanes: Lanes<S>, factor: f64) {
    store(add_scaled(load(simd, line), lanes, f64x8::splat(simd, factor)), line);
}
