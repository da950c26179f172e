//! Fourier transforms between a function's phases on evenly spaced rings and the finer grid.
//!
//! Carried over the poles, the phase of order `m` is a trigonometric polynomial in `θ` with the
//! parity of `m`. So an even and an odd order share one complex transform along `θ`, as two real
//! rows share one along `φ`.

use std::f64::consts::PI;
use std::sync::Arc;

use num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

use super::cells::Cells;
use super::gridding::Strips;
use super::layout::{Layout, fast_length};
use super::window::corrections;
use crate::error::Result;
use crate::parallel;
use crate::sphere::Angle;

/// Rows that are transformed together, so that transposing them uses whole cache lines.
const BLOCK: usize = 8;

const ZERO: Complex64 = Complex64::ZERO;

/// The transforms of one length, forward and inverse.
type Pair = [Arc<dyn Fft<f64>>; 2];

pub(super) struct Torus {
    layout: Layout,
    /// Around a meridian through the rings.
    coarse: Pair,
    /// Around the grid.
    fine: Pair,
    corrections: Vec<f64>,
}

/// One thread's buffers.
struct Scratch {
    coarse: Vec<Complex64>,
    fine: Vec<Complex64>,
    work: Vec<Complex64>,
}

impl Torus {
    pub fn new(layout: Layout) -> Self {
        let mut planner = FftPlanner::new();
        let mut pair = |len| {
            [FftDirection::Forward, FftDirection::Inverse].map(|way| planner.plan_fft(len, way))
        };
        let coarse = pair(fast_length((2 * layout.degree + 1) as f64));
        Self { layout, coarse, fine: pair(layout.side), corrections: corrections(layout) }
    }

    /// The rings from the north pole to the equator.
    pub fn northern(&self) -> Vec<Angle> {
        let turn = self.coarse[0].len();
        let ring = |j: usize| {
            let (sine, cosine) = (PI * j as f64 / turn as f64).sin_cos();
            let height = (2.0 * PI * (turn / 4 - j) as f64 / turn as f64).sin();
            Angle::from_parts(sine, cosine, height)
        };
        (0..=turn / 4).map(ring).collect()
    }

    /// The phases of one order: a northern and a southern one for each ring.
    fn order_len(&self) -> usize {
        2 * (self.coarse[0].len() / 4 + 1)
    }

    fn scratch(&self) -> Scratch {
        let work = self.coarse.iter().chain(&self.fine).map(|fft| fft.get_inplace_scratch_len());
        Scratch {
            coarse: vec![ZERO; self.coarse[0].len()],
            fine: vec![ZERO; self.layout.side],
            work: vec![ZERO; work.max().unwrap_or(0)],
        }
    }

    /// Moves a spectrum to another length, dividing it by the window's transform.
    fn resize(&self, from: &[Complex64], to: &mut [Complex64]) {
        let (scale, end) = (1.0 / self.coarse[0].len() as f64, to.len());
        to[self.layout.degree + 1..end - self.layout.degree].fill(ZERO);
        to[0] = from[0] * (scale * self.corrections[0]);
        for (k, correction) in self.corrections.iter().enumerate().skip(1) {
            to[k] = from[k] * (scale * correction);
            to[end - k] = from[from.len() - k] * (scale * correction);
        }
    }

    /// The grid whose windowed sums are the function with these phases.
    pub fn synthesis(&self, phases: Vec<Complex64>) -> Result<Cells> {
        let (layout @ Layout { degree, side, width }, order_len) = (self.layout, self.order_len());
        // The spare entries keep meridians out of each other's cache sets.
        let (pitch, nanoseconds) = (side + 4, layout.grid_nanoseconds() / 2.0);
        let mut meridians = Cells::new(2 * (degree / 2 + 1) * pitch)?;
        let meridians = meridians.as_complex();
        parallel::for_each(
            phases.chunks(2 * order_len).zip(meridians.chunks_mut(pitch)),
            nanoseconds,
            || self.scratch(),
            |Scratch { coarse, work, .. }, (orders, meridian)| {
                let (even, odd) = orders.split_at(order_len);
                let (turn, odd) = (coarse.len(), odd.as_chunks::<2>().0);
                for (j, even) in even.as_chunks::<2>().0.iter().enumerate() {
                    let odd = odd.get(j).unwrap_or(&[ZERO; 2]);
                    for (half, ring) in [(1, turn / 2 - j), (0, j)] {
                        coarse[if ring == 0 { 0 } else { turn - ring }] = even[half] - odd[half];
                        coarse[ring] = even[half] + odd[half];
                    }
                }
                self.coarse[0].process_with_scratch(coarse, work);
                self.resize(coarse, &mut meridian[..side]);
                self.fine[1].process_with_scratch(&mut meridian[..side], work);
            },
        );
        drop(phases);
        let (stride, margin) = (layout.stride(), layout.margin());
        let mut grid = Cells::new(layout.cells())?;
        parallel::for_each(
            grid.as_mut_slice().chunks_mut(BLOCK * stride).enumerate(),
            nanoseconds,
            || self.scratch(),
            |Scratch { fine, work, .. }, (block, rows)| {
                for (pair, rows) in rows.chunks_mut(2 * stride).enumerate() {
                    let line = &mut fine[..side];
                    let [a, b] = [0, 1].map(|i| layout.torus_rows(block * BLOCK + 2 * pair + i));
                    line[degree + 1..side - degree].fill(ZERO);
                    let mut put = |m: usize, a: Complex64, b: Complex64| {
                        let scale = 0.25 * self.corrections[m];
                        if m == 0 {
                            line[0] = Complex64::new(a.re, b.re) * (2.0 * scale);
                        } else {
                            line[m] = Complex64::new(a.re - b.im, b.re + a.im) * scale;
                            line[side - m] = Complex64::new(a.re + b.im, b.re - a.im) * scale;
                        }
                    };
                    for (half, meridian) in meridians.chunks(pitch).enumerate() {
                        let (a, b) = (a.map(|row| meridian[row]), b.map(|row| meridian[row]));
                        put(2 * half, a[0] + a[1], b[0] + b[1]);
                        if 2 * half < degree {
                            put(2 * half + 1, a[0] - a[1], b[0] - b[1]);
                        }
                    }
                    self.fine[1].process_with_scratch(line, work);
                    let (a, b) = rows.split_at_mut(stride);
                    for ((a, b), value) in a[margin..].iter_mut().zip(&mut b[margin..]).zip(line) {
                        (*a, *b) = (value.re, value.im);
                    }
                    for row in [a, b] {
                        row.copy_within(side..side + margin, 0);
                        row.copy_within(margin..width, side + margin);
                    }
                }
            },
        );
        Ok(grid)
    }

    /// The adjoint of [`Self::synthesis`].
    pub fn adjoint(&self, strips: Strips) -> Result<Cells> {
        let (layout @ Layout { degree, side, width }, order_len) = (self.layout, self.order_len());
        let (margin, nanoseconds) = (layout.margin(), layout.grid_nanoseconds() / 2.0);
        // For each block of rows, and each pair of orders in it, the rows' even and odd phases.
        let pitch = 2 * BLOCK * ((degree / 2 + 1) | 1);
        let mut blocks = Cells::new(2 * layout.rows().div_ceil(BLOCK) * pitch)?;
        let blocks = blocks.as_complex();
        parallel::for_each(
            blocks.chunks_mut(pitch).enumerate(),
            nanoseconds,
            || (self.scratch(), [(); 2].map(|()| vec![0.0; side + width])),
            |(Scratch { fine, work, .. }, rows), (block, orders)| {
                // An even degree leaves the last order without a partner.
                orders[BLOCK * (degree + 1)..].fill(ZERO);
                for first in (block * BLOCK..layout.rows()).take(BLOCK).step_by(2) {
                    for (index, row) in (first..).zip(&mut *rows) {
                        strips.sum_row(index, row);
                        (0..margin).for_each(|c| row[side + c] += row[c]);
                        (margin..width).for_each(|c| row[c] += row[side + c]);
                    }
                    let values = rows[0][margin..].iter().zip(&rows[1][margin..]);
                    fine.iter_mut().zip(values).for_each(|(z, (&a, &b))| *z = Complex64::new(a, b));
                    self.fine[0].process_with_scratch(fine, work);
                    let orders = orders.as_chunks_mut::<BLOCK>().0.iter_mut();
                    for (m, (order, correction)) in orders.zip(&self.corrections).enumerate() {
                        let (up, down) = (fine[m], fine[if m == 0 { 0 } else { side - m }]);
                        let (i, scale) = (first % BLOCK, 0.25 * correction);
                        order[i] = Complex64::new(up.re + down.re, up.im - down.im) * scale;
                        order[i + 1] = Complex64::new(up.im + down.im, down.re - up.re) * scale;
                    }
                }
            },
        );
        drop(strips);
        let places: Vec<_> = (0..layout.rows()).map(|row| layout.torus_rows(row)).collect();
        let mut phases = Cells::new(2 * (degree + 1) * order_len)?;
        parallel::for_each(
            phases.as_complex().chunks_mut(2 * order_len).enumerate(),
            nanoseconds,
            || self.scratch(),
            |Scratch { coarse, fine, work }, (half, orders)| {
                fine.fill(ZERO);
                for (block, places) in blocks.chunks(pitch).zip(places.chunks(BLOCK)) {
                    let (even, odd) = block[2 * BLOCK * half..].split_at(BLOCK);
                    for ((even, odd), &[row, mirror]) in even.iter().zip(odd).zip(places) {
                        fine[row] += even + odd;
                        fine[mirror] += even - odd;
                    }
                }
                self.fine[0].process_with_scratch(fine, work);
                self.resize(fine, coarse);
                self.coarse[1].process_with_scratch(coarse, work);
                let turn = coarse.len();
                for (order, sign) in orders.chunks_mut(order_len).zip([1.0, -1.0]) {
                    let fold = |ring: usize| coarse[ring] + coarse[turn - ring] * sign;
                    // A pole is its own image, and the equator counts once, as a northern ring.
                    for (j, phases) in order.as_chunks_mut().0.iter_mut().enumerate() {
                        *phases = match j {
                            0 => [coarse[0], coarse[turn / 2]],
                            _ if j == turn / 4 => [fold(j), ZERO],
                            _ => [fold(j), fold(turn / 2 - j)],
                        };
                    }
                }
            },
        );
        Ok(phases)
    }
}
