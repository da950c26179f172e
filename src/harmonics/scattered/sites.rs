//! The points' positions on the grid, in an order that keeps the grid in the cache.

use std::f64::consts::TAU;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::PURPOSE;
use super::layout::Layout;
use crate::error::Result;
use crate::parallel;
use crate::sphere::elementary::atan_of_ratio;

/// Roughly the time to place and sort a point.
pub(super) const SORT_NANOSECONDS: f64 = 12.0;

/// A tile is 2 to this power columns wide.
const TILE_BITS: u32 = 4;

/// A batch has a point for this many cells, so that a sweep of the grid costs a cache line a point.
const CELLS_PER_POINT: usize = 8;

/// Batches have at least this many points, unless there is only one.
const LEAST_BATCH: usize = 2048;

/// Consecutive points form a batch, whose values stay in the cache while they are permuted. Each
/// batch is sorted by bands of rows, and each band by tiles of columns.
pub(super) struct Sites {
    /// `θ` and `φ` in grid steps, side by side.
    positions: Vec<f64>,
    /// The index that each point had in its batch before sorting.
    origins: Vec<u32>,
    /// For each batch, where each band starts and where the last ends.
    bounds: Vec<usize>,
    pub batch: usize,
    pub bands: usize,
    pub band_rows: usize,
}

impl Sites {
    pub fn new(points: &[[f64; 3]], layout: Layout) -> Result<Self> {
        // Taller bands overlap less, and shorter ones make more tasks.
        let band_bits = (layout.side / 32).clamp(16, 64).ilog2();
        let (bands, tiles) = (((layout.side / 2) >> band_bits) + 1, (layout.side >> TILE_BITS) + 1);
        let n = points.len();
        let batches = (n / (layout.cells() / CELLS_PER_POINT).max(LEAST_BATCH)).max(1);
        let batch = n.div_ceil(batches).max(1);
        let mut positions = PURPOSE.zeros(n, 2)?;
        let mut origins = vec![0; n];
        let mut bounds = vec![0; n.div_ceil(batch) * (bands + 1)];
        let sorted = positions.as_chunks_mut().0.chunks_mut(batch).zip(origins.chunks_mut(batch));
        parallel::for_each(
            points.chunks(batch).zip(sorted).zip(bounds.chunks_mut(bands + 1)).enumerate(),
            n as f64 * SORT_NANOSECONDS,
            || (vec![[0.0; 2]; batch], vec![0_u32; batch], vec![0_u32; bands * tiles]),
            |(unsorted, keys, next), (index, ((points, (positions, origins)), bounds))| {
                let keys = &mut keys[..points.len()];
                dispatch!(Level::new(), _ => {
                    place(points, layout.side, unsorted);
                    for (key, &[u, v]) in keys.iter_mut().zip(&*unsorted) {
                        *key = (cell(u) >> band_bits) * tiles as u32 + (cell(v) >> TILE_BITS);
                    }
                });
                next.fill(0);
                keys.iter().for_each(|&key| next[key as usize] += 1);
                next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
                let starts = next.iter().step_by(tiles).map(|&start| start as usize);
                for (bound, start) in bounds.iter_mut().zip(starts.chain([points.len()])) {
                    *bound = index * batch + start;
                }
                for (origin, &key) in (0..).zip(&*keys) {
                    let slot = &mut next[key as usize];
                    origins[*slot as usize] = origin;
                    *slot += 1;
                }
                for (position, &origin) in positions.iter_mut().zip(&*origins) {
                    *position = unsorted[origin as usize];
                }
            },
        );
        Ok(Self { positions, origins, bounds, batch, bands, band_rows: 1 << band_bits })
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// The positions of some sorted points, and their origins.
    pub fn run(&self, range: Range<usize>) -> (&[[f64; 2]], &[u32]) {
        (&self.positions.as_chunks().0[range.clone()], &self.origins[range])
    }

    /// The sorted points of a band: one run in each batch.
    pub fn band(&self, band: usize) -> impl Iterator<Item = Range<usize>> {
        self.bounds.chunks(self.bands + 1).map(move |bounds| bounds[band]..bounds[band + 1])
    }
}

/// The whole part of a position. Unlike a cast, this becomes vector code.
#[inline(always)]
pub(super) fn cell(position: f64) -> u32 {
    (position.floor() + (1_u64 << 52) as f64).to_bits() as u32
}

/// Writes each point's `θ` in `[0, side/2]` and `φ` in `[0, side]`.
#[inline(always)]
fn place(points: &[[f64; 3]], side: usize, positions: &mut [[f64; 2]]) {
    let (turn, steps) = (side as f64, side as f64 / TAU);
    let angle = |y: f64, x: f64| {
        let acute = atan_of_ratio(y, x.abs().max(f64::MIN_POSITIVE)) * steps;
        if x < 0.0 { turn / 2.0 - acute } else { acute }
    };
    for (position, &[x, y, z]) in positions.iter_mut().zip(points) {
        let east = angle(y.abs(), x);
        *position = [angle((x * x + y * y).sqrt(), z), if y < 0.0 { turn - east } else { east }];
    }
}
