//! The Legendre transform: between coefficients and the Fourier series on rings of latitude.
//!
//! # Phases
//! On a ring, a polynomial is `Re Σ F(m) exp(imφ)` over `0 ≤ m ≤ degree`, and the `F(m)` are its
//! phases. With `n` northern rings, `phases[2 (m n + j)]` is `F(m)` on ring `j`, and the next entry
//! is `F(m)` on its mirror image. A ring on the equator has both entries too.
//!
//! The adjoint is the transpose over the reals. So to get `Σ v Y(l, m)` over points on the rings,
//! give it `Σ v exp(−imφ)` for each ring, and count the equator in one of its two entries.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};

use fearless_simd::{Level, dispatch, prelude::*};
use num_complex::Complex64;

use super::Coefficients;
use super::lanes::{Block, Power, Projection, VECTORS, WIDEST, sum_over_steps};
use super::recurrence::{self, Step};
use crate::error::Result;
use crate::memory::Purpose;
use crate::parallel;
use crate::sphere::Angle;

/// The orders of one task: their coefficients share cache lines.
const ORDERS: usize = 8;

/// The steps whose sums the adjoint gathers over all rings at once, in the first-level cache.
const STRETCH: usize = 128;

/// `c(l, m) − i c(l, −m)` for one degree and the orders of a task.
type Orders = [Complex64; ORDERS];

/// Up to this degree a plan may keep its recurrences, in 13 MB at most. Beyond it they cost little
/// beside their use.
pub(super) const KEPT_DEGREE: usize = 1024;

/// From this degree on, rings near the pole and near the equator get separate blocks, because each
/// loses `degree²` roundings in the other's variable.
const SEPARATING_DEGREE: usize = 128;

/// A plan for one degree and one set of rings. Making it takes time linear in both.
#[derive(Debug)]
pub(crate) struct Rings {
    degree: usize,
    count: usize,
    level: Level,
    blocks: Vec<Block>,
    norms: Vec<f64>,
    kept: Vec<OnceLock<Vec<Step>>>,
}

impl Rings {
    /// Each colatitude is at most π/2, and stands for itself and its mirror image. Any order is
    /// right, and a sorted one is fastest.
    pub fn new(degree: usize, northern: &[Angle]) -> Self {
        let level = Level::new();
        let width = dispatch!(level, simd => block_width(simd));
        let mut blocks: Vec<Block> = Vec::with_capacity(northern.len() / width + 2);
        let mut first = 0;
        while first < northern.len() {
            let block = next_block(degree, northern, first, width);
            first = block.rings.end;
            blocks.push(block);
        }
        let norms = recurrence::sectoral_norms(degree);
        Self { degree, count: northern.len(), level, blocks, norms, kept: Vec::new() }
    }

    /// Keeps the recurrences from one transform to the next, unless they are large.
    pub fn keeping(mut self) -> Self {
        if self.degree <= KEPT_DEGREE {
            self.kept.resize(self.degree + 1, OnceLock::new());
        }
        self
    }

    pub fn degree(&self) -> usize {
        self.degree
    }

    /// Zeros in the layout of the phases.
    pub fn zero_phases(&self) -> Result<Vec<Complex64>> {
        let purpose = Purpose { what: "the harmonic transform", remedy: "lower the degree" };
        let numbers = purpose.zeros(self.degree + 1, 4 * self.count)?.into_boxed_slice();
        let len = numbers.len() / 2;
        // SAFETY: a `Complex64` is two `f64` with their alignment, and the box holds `2 len` of them
        // with no spare room, so the allocation keeps its layout.
        Ok(unsafe { Vec::from_raw_parts(Box::into_raw(numbers).cast(), len, len) })
    }

    /// The phases of the polynomial with these `(degree + 1)²` coefficients.
    pub fn synthesis(&self, coefficients: &[f64]) -> Result<Vec<Complex64>> {
        let mut phases = self.zero_phases()?;
        self.synthesis_into(coefficients, &mut phases);
        Ok(phases)
    }

    /// As [`Self::synthesis`], overwriting `phases`.
    pub fn synthesis_into(&self, coefficients: &[f64], phases: &mut [Complex64]) {
        let tasks = phases.chunks_mut((2 * self.count * ORDERS).max(1)).enumerate();
        let scratch = || self.by_degree();
        parallel::for_each(tasks, self.nanoseconds(), scratch, |by_degree, (task, phases)| {
            let first = task * ORDERS;
            for (l, orders) in by_degree.iter_mut().enumerate().take(self.degree + 1).skip(first) {
                for (m, c) in (first..=l).zip(orders) {
                    let sine = if m == 0 { 0.0 } else { coefficients[l * (l + 1) - m] };
                    *c = Complex64::new(coefficients[l * (l + 1) + m], -sine);
                }
            }
            dispatch!(self.level, simd => self.synthesize_orders(simd, first, by_degree, phases));
        });
    }

    /// The transpose of [`Self::synthesis`].
    pub fn adjoint(&self, phases: &[Complex64]) -> Result<Coefficients> {
        let mut coefficients = Coefficients::zeros(self.degree)?;
        let output = Mutex::new(coefficients.as_mut_slice());
        let tasks = phases.chunks((2 * self.count * ORDERS).max(1)).enumerate();
        let scratch = || self.by_degree();
        parallel::for_each(tasks, self.nanoseconds(), scratch, |by_degree, (task, phases)| {
            let first = task * ORDERS;
            dispatch!(self.level, simd => self.project_orders(simd, first, phases, by_degree));
            let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
            for (l, orders) in by_degree.iter().enumerate().take(self.degree + 1).skip(first) {
                for (m, c) in (first..=l).zip(orders) {
                    output[l * (l + 1) - m] = -c.im;
                    output[l * (l + 1) + m] = c.re;
                }
            }
        });
        Ok(coefficients)
    }

    /// Room for a task's coefficients. The last step may reach two degrees too far.
    fn by_degree(&self) -> Vec<Orders> {
        vec![Orders::default(); self.degree + 3]
    }

    fn nanoseconds(&self) -> f64 {
        let orders = (self.degree + 1) as f64;
        orders * (self.count + 16) as f64 * (2.0 + 0.06 * orders)
    }

    #[inline(always)]
    fn steps(&self, m: usize) -> Cow<'_, [Step]> {
        let compute =
            || dispatch!(self.level, _ => recurrence::steps(m, self.degree, self.norms[m]));
        match self.kept.get(m) {
            Some(kept) => Cow::Borrowed(kept.get_or_init(compute)),
            None => Cow::Owned(compute()),
        }
    }

    /// The blocks on which the order `m` matters, each with its `sinᵐ θ`.
    #[inline(always)]
    fn starts<S: Simd>(&self, simd: S, m: usize) -> Vec<(&Block, Power<S>)> {
        let mut starts = Vec::with_capacity(self.blocks.len());
        for block in self.blocks.iter().filter(|block| m <= block.last_order) {
            starts.push((block, Power::new(simd, block, m)));
        }
        starts
    }

    #[inline(always)]
    fn synthesize_orders<S: Simd>(
        &self,
        simd: S,
        first: usize,
        by_degree: &[Orders],
        phases: &mut [Complex64],
    ) {
        let (mut starts, mut terms) = (self.starts(simd, first), Vec::new());
        for (m, row) in (first..).zip(phases.as_chunks_mut().0.chunks_exact_mut(self.count)) {
            let steps = self.steps(m);
            gather_terms(&steps, &by_degree[m..], m - first, &mut terms);
            let mut written = 0;
            for (block, start) in starts.iter_mut().filter(|(block, _)| m <= block.last_order) {
                let sums = sum_over_steps(simd, block, start, &steps, &terms);
                start.raise(simd, block);
                row[written..block.rings.start].fill([Complex64::ZERO; 2]);
                written = block.rings.end;
                for (j, pair) in (0..WIDEST).zip(&mut row[block.rings.clone()]) {
                    let even = Complex64::new(sums[0][j], sums[1][j]);
                    let odd = Complex64::new(sums[2][j], sums[3][j]) * block.cosine[j];
                    *pair = [even + odd, even - odd];
                }
            }
            row[written..].fill([Complex64::ZERO; 2]);
        }
    }

    /// Sets `by_degree[l][m − first]` to the sum over the rings of `P(l, m)` times the phase.
    #[inline(always)]
    fn project_orders<S: Simd>(
        &self,
        simd: S,
        first: usize,
        phases: &[Complex64],
        by_degree: &mut [Orders],
    ) {
        let mut starts = self.starts(simd, first);
        let (mut sums, mut projections) = (Vec::new(), Vec::with_capacity(starts.len()));
        for (m, row) in (first..).zip(phases.as_chunks().0.chunks_exact(self.count)) {
            projections.clear();
            for (block, start) in starts.iter_mut().filter(|(block, _)| m <= block.last_order) {
                let mut values = [[0.0; WIDEST]; 4];
                for (j, [north, south]) in (0..WIDEST).zip(&row[block.rings.clone()]) {
                    let (even, odd) = (north + south, (north - south) * block.cosine[j]);
                    [values[0][j], values[1][j]] = [even.re, even.im];
                    [values[2][j], values[3][j]] = [odd.re, odd.im];
                }
                projections.push(Projection::new(simd, block, start, &values));
                start.raise(simd, block);
            }
            let (steps, mut carried) = (self.steps(m), Complex64::ZERO);
            let degrees = by_degree[m..].as_chunks_mut().0;
            for (steps, degrees) in steps.chunks(STRETCH).zip(degrees.chunks_mut(STRETCH)) {
                sums.clear();
                sums.resize(steps.len(), [S::f64s::splat(simd, 0.0); 4]);
                for projection in &mut projections {
                    projection.add(simd, steps, &mut sums);
                }
                for ((step, sums), [below, above]) in steps.iter().zip(&sums).zip(degrees) {
                    let even = Complex64::new(sums[0].reduce_sum(), sums[1].reduce_sum());
                    let odd = Complex64::new(sums[2].reduce_sum(), sums[3].reduce_sum());
                    below[m - first] = even * step.shares[0] + carried;
                    above[m - first] = odd * step.shares[1];
                    carried = even * step.shares[2];
                }
            }
        }
    }
}

#[inline(always)]
fn block_width<S: Simd>(_: S) -> usize {
    VECTORS * S::f64s::LEN
}

/// The factor of each `pₖ` in the phase: real and imaginary, of the even part and of the odd.
#[inline(always)]
fn gather_terms(steps: &[Step], degrees: &[Orders], order: usize, terms: &mut Vec<[f64; 4]>) {
    terms.clear();
    terms.extend(steps.iter().enumerate().map(|(k, Step { shares, .. })| {
        let c = &degrees[2 * k..][..3];
        let even = c[0][order] * shares[0] + c[2][order] * shares[2];
        let odd = c[1][order] * shares[1];
        [even.re, even.im, odd.re, odd.im]
    }));
}

/// The block of at most `width` rings that starts at `first`.
fn next_block(degree: usize, northern: &[Angle], first: usize, width: usize) -> Block {
    let (mut least_sine, mut least_cosine, mut len) = (1.0_f64, 1.0_f64, 0);
    for ring in northern[first..].iter().take(width) {
        let (sine, cosine) = (least_sine.min(ring.sine()), least_cosine.min(ring.cosine()));
        if degree >= SEPARATING_DEGREE && sine.max(cosine) < 0.25 {
            break;
        }
        (least_sine, least_cosine, len) = (sine, cosine, len + 1);
    }
    let ring = |j: usize| northern[first + j.min(len - 1)];
    let sine: [f64; WIDEST] = std::array::from_fn(|j| ring(j).sine());
    let cosine: [f64; WIDEST] = std::array::from_fn(|j| ring(j).cosine());
    let polar = least_sine < least_cosine;
    // Past the turning point `m = l sin θ` the functions fall like Airy's, here to below 1e-18.
    let turning = (degree as f64 + 0.5) * sine.into_iter().fold(0.0, f64::max);
    Block {
        rings: first..first + len,
        last_order: (turning + 12.5 * turning.cbrt() + 5.0) as usize,
        polar,
        variable: if polar { sine.map(|s| -s * s) } else { cosine.map(|x| x * x) },
        sine,
        cosine,
    }
}
