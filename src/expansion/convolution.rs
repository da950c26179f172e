//! Products of power series by direct sums, which keep the small coefficients that an FFT loses.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::parallel;

/// The vectors of coefficients that are summed at once.
const GROUP: usize = 8;
/// The coefficients in a task: whole groups at any vector width.
const TASK: usize = 64;

/// The first `count` coefficients of the product of two polynomials.
pub(crate) fn convolve(a: &[f64], b: &[f64], count: usize) -> Vec<f64> {
    let [a, b] = [a, b].map(|series| trimmed(&series[..series.len().min(count)]));
    let padded = [&[0.0; TASK], b, &[0.0; TASK]].concat();
    let (mut product, level) = (vec![0.0; count.next_multiple_of(TASK)], Level::new());
    let nanoseconds = 0.03 * a.len() as f64 * b.len() as f64;
    let task = |_: &mut (), (index, out): (usize, &mut [f64])| {
        dispatch!(level, simd => fill(simd, a, &padded, index * TASK, out));
    };
    parallel::for_each(product.chunks_mut(TASK).enumerate(), nanoseconds, || (), task);
    product.truncate(count);
    product
}

/// The coefficients up to the last that is not zero.
pub(crate) fn trimmed(series: &[f64]) -> &[f64] {
    &series[..series.iter().rposition(|&c| c != 0.0).map_or(0, |last| last + 1)]
}

/// The coefficients from `first` on. `padded` has [`TASK`] zeros at each end.
#[inline(always)]
fn fill<S: Simd>(simd: S, a: &[f64], padded: &[f64], first: usize, out: &mut [f64]) {
    let (lanes, size) = (S::f64s::LEN, GROUP * S::f64s::LEN);
    for (out, k) in out.chunks_exact_mut(size).zip((first..).step_by(size)) {
        let mut sums = [S::f64s::splat(simd, 0.0); GROUP];
        let start = (k + 2 * TASK + 1).saturating_sub(padded.len());
        for (j, &factor) in a.iter().enumerate().take(k + size).skip(start) {
            let window = &padded[k + TASK - j..][..size];
            for (sum, b) in sums.iter_mut().zip(window.chunks_exact(lanes)) {
                *sum = S::f64s::from_slice(simd, b).mul_add(factor, *sum);
            }
        }
        for (sum, out) in sums.iter().zip(out.chunks_exact_mut(lanes)) {
            sum.store_slice(out);
        }
    }
}
