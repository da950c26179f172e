//! Sums along rows, and scaling rows to unit length.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::{Level, dispatch};

use crate::error::{Error, Result};
use crate::parallel;

/// A row whose squared length is this close to 1 is left alone. Scaling a row brings it well
/// inside, so scaling twice changes nothing.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// How far from 1 the length of a supposedly unit row may be. Data normalised in `f32` passes.
const NEARLY: f64 = 1e-5;

/// The numbers in a block of rows: 32 kB, which stays in the first-level cache.
const BLOCK: usize = 4096;

/// The independent partial sums of a row. Their number is fixed, so that every vector width
/// gives the same bits.
const LANES: usize = 8;

/// The rows that are accepted.
#[derive(Clone, Copy)]
pub(super) enum Lengths {
    NearlyUnit,
    Any,
}

/// The sum of `product(x[i], z[i])`, with an error that does not grow with the length.
#[inline(always)]
pub(super) fn sum_of_products(x: &[f64], z: &[f64], product: impl Fn(f64, f64) -> f64) -> f64 {
    let ((x, x_rest), (z, z_rest)) = (x.as_chunks::<LANES>(), z.as_chunks::<LANES>());
    let mut rest = 0.0;
    for (&x, &z) in x_rest.iter().zip(z_rest) {
        rest += product(x, z);
    }
    if x.is_empty() {
        return rest;
    }
    // Short runs are summed plainly, and joined by Kahan's method.
    let (mut total, mut lost) = ([0.0; LANES], [0.0; LANES]);
    for (x, z) in x.chunks(8).zip(z.chunks(8)) {
        let mut run = lost;
        for (x, z) in x.iter().zip(z) {
            for lane in 0..LANES {
                run[lane] += product(x[lane], z[lane]);
            }
        }
        for lane in 0..LANES {
            let next = total[lane] + run[lane];
            lost[lane] = run[lane] - (next - total[lane]);
            total[lane] = next;
        }
    }
    let [a, b, c, d, e, f, g, h] = total;
    ((a + e) + (c + g)) + ((b + f) + (d + h)) + rest
}

#[inline(always)]
fn squared_length(row: &[f64]) -> f64 {
    sum_of_products(row, row, |x, _| x * x)
}

/// Runs `work(first_row, block)` on blocks of whole rows of `width` numbers, on threads if that
/// pays at `nanoseconds` a number. Where the blocks begin depends on `width` alone.
pub(super) fn for_each_block(
    values: &mut [f64],
    width: usize,
    nanoseconds: f64,
    work: impl Fn(usize, &mut [f64]) + Sync,
) {
    let rows = (BLOCK / width).max(1);
    // Long tasks keep the threads from faulting on the same fresh huge page.
    let blocks = (values.len() / 8).min(1 << 20).div_ceil(rows * width).max(1);
    let nanoseconds = nanoseconds * values.len() as f64;
    let tasks = values.chunks_mut(blocks * rows * width).enumerate();
    let run = |(): &mut (), (task, values): (usize, &mut [f64])| {
        for (index, block) in values.chunks_mut(rows * width).enumerate() {
            work((task * blocks + index) * rows, block);
        }
    };
    parallel::for_each(tasks, nanoseconds, || (), run);
}

/// Scales every row to unit length, or names the first that `lengths` refuses.
pub(super) fn make_unit(values: &mut [f64], width: usize, lengths: Lengths) -> Result<()> {
    let refused = AtomicUsize::new(usize::MAX);
    for_each_block(values, width, 0.7, |first, block| {
        if let Some(row) = scale_block(block, width, lengths) {
            refused.fetch_min(first + row, Ordering::Relaxed);
        }
    });
    let row = refused.into_inner();
    let Some(values) = values.chunks_exact(width).nth(row) else { return Ok(()) };
    Err(match values.iter().find(|value| !value.is_finite()) {
        Some(&value) => Error::NotFinite { row, what: "coordinate", value },
        None => match values.iter().fold(0.0, |norm: f64, &x| norm.hypot(x)) {
            0.0 => Error::ZeroRow { row },
            norm => Error::NotUnit { row, norm },
        },
    })
}

/// Scales rows to unit length. Stops at a refused one, leaves it as it is and gives its index.
pub(super) fn scale_block(block: &mut [f64], width: usize, lengths: Lengths) -> Option<usize> {
    dispatch!(Level::new(), _simd => match width {
        2 => scale_rows(block, 2, lengths),
        3 => scale_rows(block, 3, lengths),
        _ => scale_rows(block, width, lengths),
    })
}

#[inline(always)]
fn scale_rows(block: &mut [f64], width: usize, lengths: Lengths) -> Option<usize> {
    let plain = match lengths {
        Lengths::NearlyUnit => 1.0 - 2.0 * NEARLY..=1.0 + 2.0 * NEARLY,
        Lengths::Any => 1e-280..=1e280,
    };
    for (index, row) in block.chunks_exact_mut(width).enumerate() {
        let square = squared_length(row);
        if (square - 1.0).abs() <= ROUNDING {
            continue;
        }
        if plain.contains(&square) {
            scale(row, square);
        } else if matches!(lengths, Lengths::NearlyUnit) || !scale_extreme(row) {
            return Some(index);
        }
    }
    None
}

#[inline(always)]
fn scale(row: &mut [f64], squared_length: f64) {
    let factor = 1.0 / squared_length.sqrt();
    for x in row {
        *x *= factor;
    }
}

/// Scales a row whose squares overflow or underflow, and says whether it has a direction.
#[cold]
fn scale_extreme(row: &mut [f64]) -> bool {
    let largest = row.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let usable = largest > 0.0 && row.iter().all(|x| x.is_finite());
    if usable {
        row.iter_mut().for_each(|x| *x /= largest);
        scale(row, squared_length(row));
    }
    usable
}
