//! The upper triangle in 32-bit fixed point.
//!
//! A pass over a stored matrix is bound by memory, so narrow entries are fast as well as small. No
//! entry of a positive semi-definite matrix exceeds its largest diagonal one, so fixed point keeps
//! 2⁻³² of that, where `f32` would keep 2⁻²⁵.
//!
//! Rows come in bands of [`PANEL`]. A band is a run of square panels, each stored row by row, with
//! the two halves of a row in the low and high bits of the same words.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::{Array2, Axis};

use super::{Product, Recomputed};
use crate::error::Result;
use crate::gram::{self, Aligned, Block, PANEL, cut, stride};
use crate::memory::Purpose;
use crate::parallel;

const PURPOSE: Purpose =
    Purpose { what: "the stored Gram matrix", remedy: "set a lower memory budget" };

/// The words in a row of a panel, and in a panel.
const HALF: usize = PANEL / 2;
const SQUARE: usize = PANEL * HALF;

/// The side of every square tile of a product divides this.
const TALL: usize = 192;

/// The units in the largest diagonal entry: nearly 2³¹, with room for its rounding.
const UNITS: f64 = 2_147_480_000.0;

/// The bits of 2⁵², and the number that moves a signed count of units into its lowest 32 bits.
const EXPONENT: u64 = 0x4330 << 48;
const OFFSET: f64 = ((1_u64 << 52) + (1 << 31)) as f64;
const LOW: u64 = u32::MAX as u64;

/// The first rows of the triangle, or all of them. The rest are recomputed.
pub(crate) struct Stored<'a> {
    exact: Recomputed<'a>,
    block: Box<dyn Block + 'a>,
    words: Aligned,
    /// Where each stored band starts in `words`, and where the last one ends.
    starts: Vec<usize>,
    /// A band starts at the last multiple of this before the diagonal.
    lead: usize,
}

impl<'a> Stored<'a> {
    /// The memory for the whole triangle of `n` points.
    pub fn bytes(n: usize) -> u64 {
        (2 * stride(n) as u64).saturating_mul((stride(n) + PANEL) as u64)
    }

    /// The [`blur`](Product::blur) that storing would bring.
    pub fn blur_of(exact: &Recomputed<'_>) -> f64 {
        exact.scale / UNITS * (exact.sites.points().len() as f64 / 12.0).sqrt()
    }

    /// Stores as many rows as fit in `bytes`.
    pub fn new(exact: Recomputed<'a>, bytes: u64) -> Result<Self> {
        let (n, block) =
            (exact.sites.points().len(), exact.kernel.block(exact.sites, exact.sites)?);
        let deep = block.depth() >= gram::SHALLOW;
        // Recomputing long inner products takes tall tiles, which reach below the diagonal.
        let lead = if deep && bytes < Self::bytes(n) { TALL } else { PANEL };
        let mut starts = vec![0];
        for row in (0..n).step_by(PANEL) {
            starts.push(starts[row / PANEL] + (stride(n) - row / lead * lead) * HALF);
        }
        let fitting = starts.partition_point(|&end| 8 * end as u64 <= bytes) - 1;
        if fitting + 1 < starts.len() {
            starts.truncate(fitting - fitting % (TALL / PANEL) + 1);
        }
        let mut words = Aligned::zeros(starts[starts.len() - 1], PURPOSE)?;

        let (height, mut rest) = (if deep { TALL / 2 } else { PANEL }, &mut *words);
        let tasks = cut(0..n.min((starts.len() - 1) * PANEL), height).map(|rows| {
            let len = starts[rows.end.div_ceil(PANEL)] - starts[rows.start / PANEL];
            (rows, rest.split_off_mut(..len).expect("the bands fill the words"))
        });
        let (level, factor) = (Level::new(), UNITS / exact.scale);
        parallel::try_for_each(
            tasks,
            0.5 * (n * n) as f64 * block.nanoseconds(),
            || Aligned::small(height * TALL),
            |tile, (rows, words)| {
                for columns in cut(rows.start / lead * lead..n, TALL) {
                    block.fill(rows.clone(), columns.clone(), tile)?;
                    let width = stride(columns.len());
                    for (row, line) in rows.clone().zip(tile.chunks_exact(width)) {
                        let first = columns.start.max(row / lead * lead);
                        let at = place(&starts, lead, row, first) - starts[rows.start / PANEL];
                        let line = &line[(first - columns.start).min(width)..];
                        dispatch!(level, simd => pack(simd, line, factor, &mut words[at..]));
                    }
                }
                Ok(())
            },
        )?;
        Ok(Self { exact, block, words, starts, lead })
    }
}

impl Product for Stored<'_> {
    fn apply(&self, vectors: &Array2<f64>) -> Result<Array2<f64>> {
        let mut images = Array2::zeros(vectors.dim());
        let size = gram::MOST_SYMMETRIC_OUTPUTS;
        let groups = vectors.axis_chunks_iter(Axis(0), size);
        for (group, mut images) in groups.zip(images.axis_chunks_iter_mut(Axis(0), size)) {
            images.assign(&gram::triangle_product(self, self.exact.sites, group.t())?.t());
        }
        Ok(images)
    }

    fn blur(&self) -> f64 {
        Self::blur_of(&self.exact)
    }
}

/// Only the tiles that [`gram::triangle_product`] asks for.
impl Block for Stored<'_> {
    fn fill(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64]) -> Result<()> {
        if rows.start / PANEL + 1 >= self.starts.len() {
            return self.block.fill(rows, columns, out);
        }
        let (width, unit) = (stride(columns.len()), self.exact.scale / UNITS);
        let bands = out[..rows.len() * width].chunks_mut(PANEL * width);
        for (row, out) in rows.step_by(PANEL).zip(bands) {
            let words = &self.words[place(&self.starts, self.lead, row, columns.start)..];
            dispatch!(Level::new(), simd => unpack(simd, &words[..width * HALF], unit, out));
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        if self.lead == TALL { self.block.depth() } else { 0 }
    }

    fn nanoseconds(&self) -> f64 {
        0.25
    }
}

/// The word that holds an entry whose column starts a panel.
fn place(starts: &[usize], lead: usize, row: usize, column: usize) -> usize {
    starts[row / PANEL] + (column - row / lead * lead) * HALF + row % PANEL * HALF
}

/// Writes one row of a run of panels.
#[inline(always)]
fn pack<S: Simd>(simd: S, line: &[f64], factor: f64, words: &mut [f64]) {
    let lanes = S::f64s::LEN;
    for (entries, words) in line.as_chunks::<PANEL>().0.iter().zip(words.chunks_mut(SQUARE)) {
        for at in (0..HALF / lanes).map(|vector| vector * lanes) {
            let low = S::f64s::from_slice(simd, &entries[at..][..lanes]);
            let high = S::f64s::from_slice(simd, &entries[HALF + at..][..lanes]);
            let low: S::u64s = low.mul_add(factor, OFFSET).bitcast();
            let high: S::u64s = high.mul_add(factor, OFFSET).bitcast();
            let word: S::f64s = ((low & LOW) | (high << 32)).bitcast();
            word.store_slice(&mut words[at..][..lanes]);
        }
    }
}

/// Reads a run of panels into as many rows as `out` has.
#[inline(always)]
fn unpack<S: Simd>(simd: S, words: &[f64], unit: f64, out: &mut [f64]) {
    let (lanes, panels) = (S::f64s::LEN, words.as_chunks::<SQUARE>().0);
    let out = out.as_chunks_mut::<PANEL>().0;
    for (index, panel) in panels.iter().enumerate() {
        let lines = out[index..].iter_mut().step_by(panels.len());
        for (words, entries) in panel.as_chunks::<HALF>().0.iter().zip(lines) {
            for at in (0..HALF / lanes).map(|vector| vector * lanes) {
                let word: S::u64s = S::f64s::from_slice(simd, &words[at..][..lanes]).bitcast();
                let low: S::f64s = ((word & LOW) | EXPONENT).bitcast();
                let high: S::f64s = ((word >> 32) | EXPONENT).bitcast();
                ((low - OFFSET) * unit).store_slice(&mut entries[at..][..lanes]);
                ((high - OFFSET) * unit).store_slice(&mut entries[HALF + at..][..lanes]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::gram::Tiles;
    use crate::linalg::scattered;
    use crate::{Sphere, TwoLayer};

    #[test]
    fn any_share_of_the_triangle_is_as_good_as_its_blur() {
        for (dim, n, count) in [(3, 1, 1), (3, 437, 18), (40, 437, 2), (120, 1601, 1)] {
            let sphere = Sphere::in_ambient(dim).unwrap();
            let kernel = TwoLayer::new(sphere);
            let sites = sphere.sample(n, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
            let sites = kernel.prepare(&sites).unwrap();
            let exact = Recomputed { kernel: &kernel, sites: &sites, scale: 0.5 };
            let vectors = Array2::from_shape_fn((count, n), |(k, i)| scattered(k * n + i));
            let length = |v: &Array2<f64>| v.pow2().sum().sqrt();
            for bytes in [0, Stored::bytes(n) * 9 / 10, Stored::bytes(n)] {
                let stored = Stored::new(exact, bytes).unwrap();
                assert!(8 * stored.words.len() as u64 <= bytes);
                let error = stored.apply(&vectors).unwrap() - exact.apply(&vectors).unwrap();
                assert!(length(&error) < 1.1 * stored.blur() * length(&vectors), "{dim} {bytes}");
            }
        }
    }
}
