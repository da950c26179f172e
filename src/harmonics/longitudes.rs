//! Fourier transforms along the rings of a grid.
//!
//! A ring and its mirror image share one complex transform, as its real and imaginary parts.

use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use crate::parallel;

/// The pairs of rings in one task: their phases fill whole cache lines.
pub(super) const PAIRS: usize = 8;

/// The phases of a task: a row for each order, and a column for each pair of rings.
type Columns<'a> = ArrayViewMut2<'a, [Complex64; 2]>;

/// Plans for rings of equally spaced points, the first at longitude 0.
#[derive(Clone)]
pub(super) struct Longitudes {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
}

/// The values on a task's rings, and room to transform them.
pub(super) struct Lines<'a> {
    plans: &'a Longitudes,
    values: Vec<Complex64>,
    spectra: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Longitudes {
    /// At least `least` points: a power of two times 1, 3 or 9, which transform fastest.
    pub fn new(least: usize) -> Self {
        let lengths = [1, 3, 9].map(|odd| odd * least.div_ceil(odd).next_power_of_two());
        let len = lengths.into_iter().fold(usize::MAX, usize::min);
        let mut planner = FftPlanner::new();
        Self { forward: planner.plan_fft_forward(len), inverse: planner.plan_fft_inverse(len) }
    }

    pub fn len(&self) -> usize {
        self.forward.len()
    }

    /// Runs `work` on each group of [`PAIRS`] of the `pairs` pairs of rings, with its item of `with`.
    pub fn for_each<T: Send>(
        &self,
        phases: &mut [Complex64],
        pairs: usize,
        with: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut Lines, Columns, T) + Sync,
    ) {
        let shape = (phases.len() / (2 * pairs), pairs);
        let mut phases =
            Columns::from_shape(shape, phases.as_chunks_mut().0).expect("whole orders");
        let room = [&self.forward, &self.inverse].map(|plan| plan.get_outofplace_scratch_len());
        let lines = || Lines {
            plans: self,
            values: vec![Complex64::ZERO; self.len()],
            spectra: vec![Complex64::ZERO; PAIRS * self.pitch()],
            scratch: vec![Complex64::ZERO; room[0].max(room[1])],
        };
        let tasks = phases.axis_chunks_iter_mut(Axis(1), PAIRS).zip(with);
        let nanoseconds = 5.0 * (pairs * self.len()) as f64;
        parallel::for_each(tasks, nanoseconds, lines, |lines, (columns, item)| {
            work(lines, columns, item);
        });
    }

    /// The distance between spectra. A power of two would put them all in one set of the cache.
    fn pitch(&self) -> usize {
        self.len() + 4
    }
}

impl Lines<'_> {
    /// Takes in the phases of the task's rings.
    pub fn load(&mut self, phases: ArrayView2<[Complex64; 2]>) {
        let (len, pitch, orders) = (self.plans.len(), self.plans.pitch(), phases.nrows());
        for (m, row) in phases.outer_iter().enumerate() {
            let row = row.to_slice().expect("rows are contiguous");
            for ([north, south], line) in row.iter().zip(self.spectra.chunks_exact_mut(pitch)) {
                if m == 0 {
                    line[0] = Complex64::new(north.re, south.re);
                    line[orders..=len - orders].fill(Complex64::ZERO);
                } else {
                    line[m] = 0.5 * Complex64::new(north.re - south.im, south.re + north.im);
                    line[len - m] = 0.5 * Complex64::new(north.re + south.im, south.re - north.im);
                }
            }
        }
    }

    /// The values on a loaded pair: northern in the real parts, southern in the imaginary.
    pub fn evaluate(&mut self, pair: usize) -> &mut [Complex64] {
        let line = &mut self.spectra[pair * self.plans.pitch()..][..self.plans.len()];
        let plan = &self.plans.inverse;
        plan.process_outofplace_with_scratch(line, &mut self.values, &mut self.scratch);
        &mut self.values
    }

    /// The values that [`Self::project`] reads.
    pub fn values(&mut self) -> &mut [Complex64] {
        &mut self.values
    }

    /// The transpose of [`Self::evaluate`].
    pub fn project(&mut self, pair: usize) {
        let line = &mut self.spectra[pair * self.plans.pitch()..][..self.plans.len()];
        let plan = &self.plans.forward;
        plan.process_outofplace_with_scratch(&mut self.values, line, &mut self.scratch);
    }

    /// The transpose of [`Self::load`].
    pub fn store(&self, mut phases: Columns) {
        let (len, pitch) = (self.plans.len(), self.plans.pitch());
        for (m, row) in phases.outer_iter_mut().enumerate() {
            let row = row.into_slice().expect("rows are contiguous");
            let opposite = if m == 0 { 0 } else { len - m };
            for (pair, line) in row.iter_mut().zip(self.spectra.chunks_exact(pitch)) {
                let (up, down) = (0.5 * line[m], 0.5 * line[opposite]);
                *pair = [up + down.conj(), Complex64::new(up.im + down.im, down.re - up.re)];
            }
        }
    }
}
