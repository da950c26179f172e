//! The inverse of `I + W Wᵀ` for a tall `W`, as `I − W (I + Wᵀ W)⁻¹ Wᵀ`.
//!
//! `W` is rounded to `f32`, which halves the cost of reading it. All sums are in `f64` and use the
//! rounded entries, so the result is the inverse of a nearby matrix of the same form.

use fearless_simd::{Level, dispatch, f32x16, f64x8, prelude::*};
use ndarray::{Array2, Axis};

use super::{small, vectors};
use crate::error::{Error, Result};
use crate::memory::Purpose;
use crate::parallel;

/// The rows that are stored, and summed, together.
const BAND: usize = 256;

/// The rows of one update to `Wᵀ W`.
const BATCH: usize = 2 * BAND;

/// The rows that share each load of a short vector.
const GROUP: usize = 4;

/// Rows are padded with zeros to a multiple of this length.
const LANES: usize = 16;

const FACTOR: Purpose =
    Purpose { what: "the low-rank part of the preconditioner", remedy: "fit fewer points" };

/// `(I + W Wᵀ)⁻¹`.
pub(crate) struct Woodbury {
    /// `W` by rows.
    tall: Vec<f32>,
    width: usize,
    /// The Cholesky factor of `I + Wᵀ W`.
    core: Vec<f64>,
}

impl Woodbury {
    /// The most that the squares of `W` may add up to. The least eigenvalue is the inverse of that
    /// sum, and has to exceed the error, which is a rounding unit times its root.
    pub const LARGEST: f64 = 1e10;

    /// The rows of `W` that are asked for together.
    pub const BLOCK: usize = 32;

    /// `fill(i, zeros)` writes block `i` of `W`, as rows that start with their `rank` entries.
    pub fn new(
        blocks: usize,
        rank: usize,
        fill: &(dyn Fn(usize, &mut [f64]) + Sync),
    ) -> Result<Self> {
        let rows = blocks * Self::BLOCK;
        let width = rank.max(1).next_multiple_of(LANES);
        let mut tall = vec![0.0_f32; 2 * FACTOR.check(rows, width / 2, None)?];
        let (mut core, mut batch) = (Array2::eye(width), Array2::zeros((rows.min(BATCH), width)));
        for (index, stored) in tall.chunks_mut(BATCH * width).enumerate() {
            let exact = batch.as_slice_mut().expect("a new array is row-major");
            exact.fill(0.0);
            let (work, size) = (4.0 * exact.len() as f64, Self::BLOCK * width);
            let tasks = exact.chunks_mut(size).zip(stored.chunks_mut(size)).enumerate();
            parallel::for_each(
                tasks,
                work,
                || (),
                |(), (block, (exact, stored))| {
                    fill(index * BATCH / Self::BLOCK + block, exact);
                    for (exact, stored) in exact.iter_mut().zip(stored) {
                        *stored = *exact as f32;
                        *exact = f64::from(*stored);
                    }
                },
            );
            vectors::add_outer(&mut core, &batch);
        }
        let mut core = core.into_raw_vec_and_offset().0;
        if !super::cholesky::factor_lower(&mut core, width) {
            return Err(Error::IllConditioned { condition: f64::EPSILON.recip() });
        }
        Ok(Self { tall, width, core })
    }

    /// Multiplies each row of `sides` by the inverse. Missing entries at the end count as 0.
    pub fn solve(&self, mut sides: Array2<f64>) -> Array2<f64> {
        let (count, width, level) = (sides.nrows(), self.width, Level::new());
        let work = (count * self.tall.len()) as f64 / 8.0;
        let bands = || self.tall.chunks(BAND * width);
        let mut parts = Array2::zeros((bands().len(), count * width));
        let tasks = bands().zip(parts.outer_iter_mut()).enumerate();
        parallel::for_each(
            tasks,
            work,
            || (),
            |(), (index, (band, part))| {
                let part = part.into_slice().expect("a new array is row-major");
                for (sum, side) in part.chunks_mut(width).zip(sides.outer_iter()) {
                    let weight = |row: usize| side.get(index * BAND + row).copied().unwrap_or(0.0);
                    dispatch!(level, _simd => combine(band, weight, sum));
                }
            },
        );
        let mut short = parts.sum_axis(Axis(0)).to_vec();
        small::solve(level, &self.core, width, &mut short);
        // The last bands are still in the cache.
        let tasks: Vec<_> = bands().zip(sides.axis_chunks_iter_mut(Axis(1), BAND)).collect();
        parallel::for_each(
            tasks.into_iter().rev(),
            work,
            || (),
            |(), (band, mut sides)| {
                for (short, side) in short.chunks(width).zip(sides.outer_iter_mut()) {
                    let side = side.into_slice().expect("sets of vectors are row-major");
                    dispatch!(level, simd => subtract(simd, band, short, side));
                }
            },
        );
        sides
    }
}

#[inline(always)]
fn split(group: &[f32]) -> [&[f32]; GROUP] {
    let width = group.len() / GROUP;
    std::array::from_fn(|row| &group[row * width..][..width])
}

/// `sum += Σ weight(i) rowᵢ`.
#[inline(always)]
fn combine(band: &[f32], weight: impl Fn(usize) -> f64, sum: &mut [f64]) {
    for (index, group) in band.chunks_exact(GROUP * sum.len()).enumerate() {
        let [a, b, c, d] = split(group);
        let [p, q, r, s] = std::array::from_fn(|row| weight(index * GROUP + row));
        for ((((sum, &a), &b), &c), &d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *sum += (p * f64::from(a) + q * f64::from(b)) + (r * f64::from(c) + s * f64::from(d));
        }
    }
}

/// `sideᵢ −= rowᵢ · short`.
#[inline(always)]
fn subtract<S: Simd>(simd: S, band: &[f32], short: &[f64], side: &mut [f64]) {
    for (group, side) in band.chunks_exact(GROUP * short.len()).zip(side.chunks_mut(GROUP)) {
        let rows = split(group);
        let mut sums = [f64x8::splat(simd, 0.0); GROUP];
        for (index, short) in short.chunks_exact(LANES).enumerate() {
            let low = f64x8::from_slice(simd, &short[..LANES / 2]);
            let high = f64x8::from_slice(simd, &short[LANES / 2..]);
            for (sum, row) in sums.iter_mut().zip(rows) {
                let wide = f32x16::from_slice(simd, &row[index * LANES..][..LANES]).widen();
                *sum = wide.1.mul_add(high, wide.0.mul_add(low, *sum));
            }
        }
        for (entry, sum) in side.iter_mut().zip(sums) {
            *entry -= sum.reduce_sum();
        }
    }
}
