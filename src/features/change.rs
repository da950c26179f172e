//! The weight change `scale · Hᵀ a`, and predictions through it, a strip of gates at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::network::{BAND, Features, Network, TERM_NANOSECONDS};
use super::sparse::{FEATURES, Lanes, STRIP, Table, add_to, load};
use super::tile::WORD_NANOSECONDS;
use crate::error::Result;
use crate::gram::{Aligned, PANEL, cut, stride};
use crate::memory::Purpose;
use crate::parallel;

impl Network {
    /// Roughly the time that an entry of the kernel takes.
    pub fn entry_nanoseconds(&self) -> f64 {
        let words = self.gate_count().div_ceil(64);
        0.3 + TERM_NANOSECONDS * self.terms() as f64 + WORD_NANOSECONDS * words as f64
    }

    /// Roughly the time of one output's change from `n` centres, and of its use at `m` points.
    fn change_nanoseconds(&self, m: usize, n: usize) -> f64 {
        let row = 0.2 + TERM_NANOSECONDS * self.terms() as f64;
        stride(self.gate_count()) as f64 * ((m + 2 * n) as f64 * row + self.shape().lines as f64)
    }

    pub fn change_is_cheaper(&self, rows: &Features, centres: &Features, outputs: usize) -> bool {
        let (m, n) = (rows.rows.len(), centres.rows.len());
        let entries = m as f64 * n as f64 * if std::ptr::eq(rows, centres) { 0.5 } else { 1.0 };
        outputs as f64 * self.change_nanoseconds(m, n) < entries * self.entry_nanoseconds()
    }

    /// Calls `visit(gates, table, task)` for each strip of gates and its task, in parallel. The
    /// units' lines of the table hold the change of each gate's block.
    fn for_strips<T: Send>(
        &self,
        centres: &Features,
        a: ArrayView1<f64>,
        tasks: impl Iterator<Item = T> + Send,
        nanoseconds: f64,
        visit: impl Fn(Range<usize>, &mut Table, T) + Sync,
    ) -> Result<()> {
        let (count, scale) = (self.gate_count(), self.scale());
        let scratch = || Table::zeros(self.shape(), STRIP.min(count));
        let tasks = cut(0..count, STRIP).zip(tasks);
        parallel::try_for_each(tasks, nanoseconds, scratch, |table, (gates, task)| {
            let table = table.as_mut().map_err(|error| error.clone())?;
            for (panel, first) in table.panels_mut().zip(gates.clone().step_by(PANEL)) {
                panel.fill([0.0; PANEL]);
                dispatch!(Level::new(), simd => {
                    for (i, (row, a)) in centres.rows.iter().zip(a).enumerate() {
                        let value = [f64x8::splat(simd, scale * a); 2];
                        let lanes = gated(simd, value, centres.mask(i), first);
                        for term in row.iter() {
                            add_to(simd, &mut panel[term.line as usize], lanes, term.value);
                        }
                    }
                });
                self.tree().inspect(|tree| tree.lower(panel));
            }
            visit(gates, table, task);
            Ok(())
        })
    }

    /// The change, with a row for each feature and a column for each column of `a`.
    pub fn change(&self, centres: &Features, a: ArrayView2<f64>) -> Result<Array2<f64>> {
        const CHANGE: Purpose =
            Purpose { what: "the weight change", remedy: "`predict` does without it" };
        let (base, outputs) = (self.base(), a.ncols());
        let mut values = CHANGE.zeros(self.len(), outputs)?;
        for (output, a) in a.columns().into_iter().enumerate() {
            let strips = values.chunks_mut(STRIP * base * outputs);
            let nanoseconds = self.change_nanoseconds(0, a.len());
            self.for_strips(centres, a, strips, nanoseconds, |_, table, strip| {
                for (panel, blocks) in
                    table.panels_mut().zip(strip.chunks_mut(PANEL * base * outputs))
                {
                    for (lane, block) in blocks.chunks_mut(base * outputs).enumerate() {
                        (0..base)
                            .for_each(|j| block[j * outputs + output] = panel[self.place(j)][lane]);
                    }
                }
            })?;
        }
        Ok(Array2::from_shape_vec((self.len(), outputs), values).expect("the lengths agree"))
    }

    /// `K(rows, centres) a` as the features of `rows`, which is not empty, times the change.
    pub fn by_change(
        &self,
        rows: &Features,
        centres: &Features,
        a: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let (m, outputs) = (rows.rows.len(), a.ncols());
        let mut out = FEATURES.array(m, outputs)?;
        let mut shares = FEATURES.zeros(self.gate_count().div_ceil(STRIP), m)?;
        for (a, mut out) in a.axis_iter(Axis(1)).zip(out.axis_iter_mut(Axis(1))) {
            let nanoseconds = self.change_nanoseconds(m, a.len());
            self.for_strips(centres, a, shares.chunks_mut(m), nanoseconds, |gates, table, share| {
                self.tree().inspect(|tree| table.panels_mut().for_each(|panel| tree.raise(panel)));
                let mut tile = Aligned::small(BAND * STRIP);
                for band in cut(0..m, BAND) {
                    table.multiply(&rows.rows[band.clone()], 0..gates.len(), &mut tile);
                    dispatch!(Level::new(), simd => {
                        for (i, blocks) in band.zip(tile.chunks(stride(gates.len()))) {
                            let mut sum = f64x8::splat(simd, 0.0);
                            for (p, line) in blocks.as_chunks().0.iter().enumerate() {
                                let first = gates.start + p * PANEL;
                                let [low, high] = gated(simd, load(simd, line), rows.mask(i), first);
                                sum += low + high;
                            }
                            share[i] = sum.reduce_sum();
                        }
                    });
                }
            })?;
            shares.chunks(m).for_each(|share| out += &ArrayView1::from(share));
        }
        Ok(out)
    }
}

/// `lanes`, with 0 for each closed gate of the panel that starts at gate `first`.
#[inline(always)]
fn gated<S: Simd>(simd: S, mut lanes: Lanes<S>, mask: &[u64], first: usize) -> Lanes<S> {
    let bits = u64x8::from_slice(simd, &[1, 2, 4, 8, 16, 32, 64, 128]);
    for (half, lanes) in lanes.iter_mut().enumerate() {
        let word = u64x8::splat(simd, mask[first / 64] >> (first % 64 + 8 * half));
        *lanes = (word & bits).simd_eq(bits).select(*lanes, f64x8::splat(simd, 0.0));
    }
    lanes
}
