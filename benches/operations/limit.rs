//! Limits in seconds: counts of operations and bytes, over rates measured on this machine.

use std::cell::Cell;
use std::fmt;
use std::hint::black_box;
use std::time::Instant;

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

/// The seconds that one of each takes, with every thread of a pool at work.
#[derive(Clone, Copy, Default)]
pub struct Rates {
    madd: f64,
    call: f64,
    read: f64,
    page: f64,
}

thread_local! {
    /// The rates of the limits that this thread works out. They are 0 until a ranking sets them.
    pub static RATES: Cell<Rates> = Cell::default();
}

impl Rates {
    pub fn measure() -> Self {
        const STEPS: usize = 200_000;
        const LEN: usize = 1 << 23;
        let everywhere = |work: fn() -> usize| rayon::broadcast(|_| work()).into_iter().sum();
        let large = vec![1_u64; LEN];
        Self {
            madd: fastest(|| everywhere(|| dispatch!(Level::new(), simd => chains(simd, STEPS)))),
            call: fastest(|| {
                everywhere(|| {
                    black_box((0..STEPS).map(|i| (i as f64 / STEPS as f64).acos()).sum::<f64>());
                    STEPS
                })
            }),
            read: fastest(|| {
                let parts = large.par_chunks(1 << 18);
                black_box(parts.map(|part| part.iter().sum::<u64>()).sum::<u64>());
                LEN
            }),
            page: fastest(|| {
                let mut fresh = vec![0_u64; LEN];
                ask_for_huge_pages(&mut fresh);
                fresh.par_chunks_mut(1 << 20).for_each(|part| part.fill(1));
                black_box(fresh).len()
            }),
        }
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(values: &mut [u64]) {
    let skip = values.as_ptr().align_offset(2 << 20);
    let aligned = &mut values[skip..];
    // SAFETY: the range starts on a page and is ours, and the advice changes no contents.
    unsafe {
        libc::madvise(aligned.as_mut_ptr().cast(), size_of_val(aligned), libc::MADV_HUGEPAGE)
    };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [u64]) {}

impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [madd, call, read, page] =
            [self.madd, self.call, self.read / 8.0, self.page / 8.0].map(|time| 1e-9 / time);
        write!(f, "{madd:.1} multiply-adds, {call:.2} arc cosines, ")?;
        write!(f, "{read:.1} bytes read, {page:.1} bytes of fresh pages")
    }
}

/// The least time for each of the items that `work` counts.
fn fastest(work: impl Fn() -> usize) -> f64 {
    let time = |_| {
        let start = Instant::now();
        let count = work();
        start.elapsed().as_secs_f64() / count as f64
    };
    (0..7).map(time).fold(f64::INFINITY, f64::min)
}

/// Runs enough independent multiply-adds to hide their latency, and counts them.
#[inline(always)]
fn chains<S: Simd>(simd: S, steps: usize) -> usize {
    let factor = S::f64s::splat(simd, black_box(0.5));
    let mut sums = black_box([factor; 12]);
    for _ in 0..steps {
        for sum in &mut sums {
            *sum = sum.mul_add(factor, factor);
        }
    }
    black_box(sums).len() * steps * S::f64s::LEN
}

/// Multiply-adds in `f64`, at the vector peak.
pub fn madds(count: usize) -> f64 {
    count as f64 * RATES.get().madd
}

/// Calls of an elementary function, or scalar steps of that size: a division chain, a normal draw,
/// a small allocation.
pub fn calls(count: usize) -> f64 {
    count as f64 * RATES.get().call
}

/// Numbers read from memory, or written to memory that is in use.
pub fn moved(count: usize) -> f64 {
    count as f64 * RATES.get().read
}

/// Numbers written to a new array. The allocator reuses up to 32 MB, and maps more afresh.
pub fn fresh(count: usize) -> f64 {
    if count < 1 << 22 { moved(count) } else { count as f64 * RATES.get().page }
}

/// The multiply-adds that turn a cosine into a kernel's value: a root and a short series.
pub const PROFILE: usize = 24;

/// Kernel values between points with `d` coordinates.
pub fn entries(count: usize, d: usize) -> f64 {
    madds(count * (d + PROFILE))
}

/// Filling a triangle of order `n` and factoring it.
pub fn cholesky(n: usize, d: usize) -> f64 {
    entries(n * n / 2, d) + fresh(n * n / 2) + n as f64 * madds(n * n / 6)
}

/// A complex Fourier transform of `count` numbers in all.
pub fn fourier(count: usize) -> f64 {
    madds(3 * count * count.max(2).ilog2() as usize)
}

/// A harmonic transform on `rings` rings. Each mirrored pair of rings takes three multiply-adds for
/// each degree and order.
pub fn rings(degree: usize, rings: usize) -> f64 {
    let orders = degree + 1;
    madds(3 * orders * orders * rings / 4)
        + rings as f64 * fourier(rings)
        + moved(4 * orders * rings)
}

/// A harmonic transform at `n` points: a grid of twice the resolution and a window of 12 by 12,
/// or the direct sum if that is less.
pub fn scattered(degree: usize, n: usize) -> f64 {
    let size = (degree + 1).pow(2);
    let gridded = rings(degree, degree + 1) + fourier(4 * size) + madds(n * 400) + calls(2 * n);
    gridded.min(madds(2 * size * n) + calls(n))
}

/// A product of `rows` by `columns` with some `outputs`. On S² and the circle it may be split
/// into two harmonic transforms and some 300 near pairs for each point.
pub fn product(rows: usize, columns: usize, d: usize, outputs: usize) -> f64 {
    let direct = entries(rows * columns, d + outputs) + moved((rows + columns) * (d + outputs));
    let degree = 2 * rows.min(columns).isqrt();
    let far = outputs as f64 * (scattered(degree, rows) + scattered(degree, columns));
    if d <= 3 { direct.min(far + entries(300 * rows.max(columns), d + outputs)) } else { direct }
}
