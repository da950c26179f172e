//! The points' positions on the grid, in an order that keeps the grid in the cache.

use std::f64::consts::{SQRT_2, TAU};
use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::cells::Cells;
use super::layout::Layout;
use crate::error::Result;
use crate::parallel;

/// Roughly the time to place and sort a point.
pub(super) const SORT_NANOSECONDS: f64 = 11.0;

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
    positions: Cells,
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
        let mut positions = Cells::new(2 * n)?;
        let mut origins = vec![0; n];
        let mut bounds = vec![0; n.div_ceil(batch) * (bands + 1)];
        let sorted = positions
            .as_mut_slice()
            .as_chunks_mut()
            .0
            .chunks_mut(batch)
            .zip(origins.chunks_mut(batch));
        parallel::for_each(
            points.chunks(batch).zip(sorted).zip(bounds.chunks_mut(bands + 1)).enumerate(),
            n as f64 * SORT_NANOSECONDS,
            || {
                (
                    vec![[0.0; 2]; batch.next_multiple_of(8)],
                    vec![0_u32; batch],
                    vec![0_u32; bands * tiles],
                )
            },
            |(unsorted, keys, next), (index, ((points, (positions, origins)), bounds))| {
                let keys = &mut keys[..points.len()];
                dispatch!(Level::new(), simd => {
                place(simd, points, layout.side, unsorted);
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
        (&self.positions.as_slice().as_chunks().0[range.clone()], &self.origins[range])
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
fn place<S: Simd>(simd: S, points: &[[f64; 3]], side: usize, positions: &mut [[f64; 2]]) {
    let (whole, rest) = points.as_chunks::<8>();
    let mut last = [[0.0, 0.0, 1.0]; 8];
    last[..rest.len()].copy_from_slice(rest);
    let turn = f64x8::splat(simd, side as f64);
    for (points, positions) in whole.iter().chain([&last]).zip(positions.as_chunks_mut::<8>().0) {
        let x = f64x8::from_fn(simd, |i| points[i][0]);
        let y = f64x8::from_fn(simd, |i| points[i][1]);
        let z = f64x8::from_fn(simd, |i| points[i][2]);
        let south = turns(simd, x.mul_add(x, y * y).sqrt(), z) * turn;
        let east = turns(simd, y.abs(), x) * turn;
        let (low, high) = south.interleave(y.simd_lt(0.0).select(turn - east, east));
        low.store_slice(positions[..4].as_flattened_mut());
        high.store_slice(positions[4..].as_flattened_mut());
    }
}

/// The direction of `(x, y)` for `y ≥ 0`, in `[0, 1/2]` of a turn, to rounding. It folds the angle
/// once more than the arc tangent in `sphere`, and so needs half the terms.
#[inline(always)]
fn turns<S: Simd>(simd: S, y: f64x8<S>, x: f64x8<S>) -> f64x8<S> {
    /// The Chebyshev interpolant of `(atan(r)/r − 1)/r²` in `r²` up to `tan²(π/8)`, highest first.
    const SERIES: [f64; 10] = [
        0.02275052699336167,
        -0.04483334622272886,
        0.05736332165907643,
        -0.06649613695291669,
        0.0769105515839315,
        -0.09090852557176049,
        0.11111109636534361,
        -0.1428571426609662,
        0.19999999999898407,
        -0.3333333333333325,
    ];
    let (small, large) = (y.min(x.abs()), y.max(x.abs()).max(f64::MIN_POSITIVE));
    let far = small.simd_gt(large * (SQRT_2 - 1.0));
    let ratio = far.select(small - large, small) / far.select(small + large, large);
    let (square, mut sum) = (ratio * ratio, f64x8::splat(simd, SERIES[0]));
    for &term in &SERIES[1..] {
        sum = sum.mul_add(square, term);
    }
    let radians = (ratio * square).mul_add(sum, ratio);
    let octant =
        radians.mul_add(1.0 / TAU, far.select(f64x8::splat(simd, 0.125), f64x8::splat(simd, 0.0)));
    let acute = y.simd_gt(x.abs()).select(f64x8::splat(simd, 0.25) - octant, octant);
    x.simd_lt(0.0).select(f64x8::splat(simd, 0.5) - acute, acute)
}
