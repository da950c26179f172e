//! The cosines of a tile, as signed gaps.
//!
//! The *signed gap* of a cosine `t` is `1 − |t|` with the sign of `t`: `+0` for equal points and
//! `−0` for opposite ones. Unlike `t` it keeps its relative accuracy at both ends, where kernels
//! are steep.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::panels::{PANEL, Panels};
use super::stride;
use crate::sphere::Angle;

/// A gap below this (3.6 degrees) is computed again as `|x ∓ z|² / 2`. Above it, the rounding of
/// an inner product moves the angle by at most 16 times as much.
pub(super) const NEAR: f64 = 1.0 / 512.0;

/// Rows that share each load: with two vectors a row, the sums and operands fill 15 registers.
const ROWS: usize = 6;

/// Coordinates summed in one pass, few enough for a tile's panels to stay in the second cache.
const PASS: usize = 256;

/// The angle whose signed gap is `gap`.
pub(crate) fn angle(gap: f64) -> Angle {
    let (small, large) = ((0.5 * gap.abs()).sqrt(), (1.0 - 0.5 * gap.abs()).sqrt());
    let (half_sine, half_cosine) =
        if gap.is_sign_negative() { (large, small) } else { (small, large) };
    Angle::from_parts(half_sine, half_cosine, (1.0 - gap.abs()).copysign(gap))
}

/// `1 − z` and `1 + z` for `z = (1 − bias²) t + bias²`, where `gap` is the signed gap of `t`.
#[inline(always)]
pub(super) fn lifted<S: Simd>(simd: S, gap: S::f64s, bias: f64) -> [S::f64s; 2] {
    // Of 1 − t and 1 + t, one is the gap's size, and they add up to 2.
    let (two, negative) = (S::f64s::splat(simd, 2.0), gap.is_sign_negative());
    let (minus, plus) = (negative.select(gap + two, gap), negative.select(-gap, two - gap));
    if bias == 0.0 {
        return [minus, plus];
    }
    let rest = (1.0 - bias) * (1.0 + bias);
    [minus * rest, plus.mul_add(rest, 2.0 * bias * bias)]
}

/// Two sets of unit vectors.
pub(super) struct Pairs<'a> {
    /// Row-major.
    pub rows: &'a [f64],
    pub columns: &'a Panels,
    /// Whether they are one set.
    pub symmetric: bool,
}

/// A few rows of a tile.
#[derive(Clone, Copy)]
struct Strip<'a> {
    row: usize,
    column: usize,
    /// The panels from `column` on, of which the tile has `width`.
    panels: &'a [[f64; PANEL]],
    width: usize,
}

impl Pairs<'_> {
    /// Writes the signed gaps of a tile, whole panels wide.
    #[inline(always)]
    pub fn gaps<S: Simd>(
        &self,
        simd: S,
        rows: Range<usize>,
        columns: Range<usize>,
        out: &mut [f64],
    ) {
        let (depth, width) = (self.columns.depth(), stride(columns.len()) / PANEL);
        let (panels, out) = (self.columns.starting_at(columns.start), out.as_chunks_mut().0);
        for start in (0..depth).step_by(PASS) {
            let pass = start..depth.min(start + PASS);
            let mut row = rows.start;
            while row < rows.end {
                let out = &mut out[(row - rows.start) * width..];
                let strip = Strip { row, column: columns.start, panels, width };
                row += match (rows.end - row, depth) {
                    // The globe gets a copy that keeps its rows in registers.
                    (4.., 3) => self.strip::<S, 4>(simd, strip, 3, 0..3, out),
                    (ROWS.., _) => self.strip::<S, ROWS>(simd, strip, depth, pass.clone(), out),
                    (4.., _) => self.strip::<S, 4>(simd, strip, depth, pass.clone(), out),
                    _ => self.strip::<S, 1>(simd, strip, depth, pass.clone(), out),
                };
            }
        }
    }

    /// Adds the coordinates `pass` to the inner products of `R` rows, turns them into gaps after
    /// the last pass, and returns `R`.
    #[inline(always)]
    fn strip<S: Simd, const R: usize>(
        &self,
        simd: S,
        Strip { row, column, panels, width }: Strip,
        depth: usize,
        pass: Range<usize>,
        mut out: &mut [[f64; PANEL]],
    ) -> usize {
        let (lanes, one) = (S::f64s::LEN, S::f64s::splat(simd, 1.0));
        let x: [&[f64]; R] =
            from_fn(|r| &self.rows[(row + r) * depth + pass.start..][..pass.len()]);
        let mut out: [&mut [[f64; PANEL]]; R] = from_fn(|_| {
            let (line, rest) = std::mem::take(&mut out).split_at_mut(width);
            out = rest;
            line
        });
        for (panel, lines) in (0..width).zip(panels.chunks_exact(depth)) {
            let lines = &lines[pass.start..][..pass.len()];
            for lane in (0..PANEL / (2 * lanes)).map(|pair| pair * 2 * lanes) {
                let mut sums = [[S::f64s::splat(simd, 0.0); 2]; R];
                for (k, line) in lines.iter().enumerate() {
                    let z = load_pair(simd, &line[lane..]);
                    for (sums, x) in sums.iter_mut().zip(x) {
                        let x = S::f64s::splat(simd, x[k]);
                        *sums = [z[0].mul_add(x, sums[0]), z[1].mul_add(x, sums[1])];
                    }
                }
                // Each pass starts from 0: one running sum of equal terms rounds the same way each time.
                if pass.start > 0 {
                    for (sums, out) in sums.iter_mut().zip(&out) {
                        let earlier = load_pair(simd, &out[panel][lane..]);
                        *sums = [sums[0] + earlier[0], sums[1] + earlier[1]];
                    }
                }
                let mut least = one;
                for (sums, out) in sums.iter_mut().zip(&mut out) {
                    if pass.end == depth {
                        let gaps = [one - sums[0].abs(), one - sums[1].abs()];
                        least = least.min(gaps[0].min(gaps[1]));
                        *sums = [gaps[0].copysign(sums[0]), gaps[1].copysign(sums[1])];
                    }
                    store_pair::<S>(*sums, &mut out[panel][lane..]);
                }
                if least.simd_lt(NEAR).any_true() {
                    for (r, out) in out.iter_mut().enumerate() {
                        let column = column + panel * PANEL + lane;
                        self.refine(simd, row + r, column, &mut out[panel][lane..]);
                    }
                }
            }
        }
        R
    }

    /// Computes the small gaps among two vectors of them from differences.
    #[inline(always)]
    fn refine<S: Simd>(&self, simd: S, row: usize, column: usize, out: &mut [f64]) {
        let (lanes, depth) = (S::f64s::LEN, self.columns.depth());
        let gaps = load_pair(simd, out);
        let near = [gaps[0].abs().simd_lt(NEAR), gaps[1].abs().simd_lt(NEAR)];
        let bits = near[0].to_bitmask() | near[1].to_bitmask() << lanes;
        if bits == 0 {
            return;
        }
        if self.symmetric && bits.is_power_of_two() && column + bits.ilog2() as usize == row {
            out[row - column] = 0.0;
            return;
        }
        let one = S::f64s::splat(simd, 1.0);
        let against = [one.copysign(-gaps[0]), one.copysign(-gaps[1])];
        let mut squares = [S::f64s::splat(simd, 0.0); 2];
        let x = &self.rows[row * depth..][..depth];
        for (line, &x) in self.columns.starting_at(column).iter().zip(x) {
            let z = load_pair(simd, &line[column % PANEL..]);
            for half in 0..2 {
                let difference = z[half].mul_add(against[half], x);
                squares[half] = difference.mul_add(difference, squares[half]);
            }
        }
        for half in 0..2 {
            let exact = (squares[half] * 0.5).copysign(gaps[half]);
            near[half].select(exact, gaps[half]).store_slice(&mut out[half * lanes..][..lanes]);
        }
    }
}

#[inline(always)]
pub(super) fn load_pair<S: Simd>(simd: S, values: &[f64]) -> [S::f64s; 2] {
    let (low, high) = values[..2 * S::f64s::LEN].split_at(S::f64s::LEN);
    [S::f64s::from_slice(simd, low), S::f64s::from_slice(simd, high)]
}

#[inline(always)]
pub(super) fn store_pair<S: Simd>(pair: [S::f64s; 2], values: &mut [f64]) {
    let (low, high) = values[..2 * S::f64s::LEN].split_at_mut(S::f64s::LEN);
    pair[0].store_slice(low);
    pair[1].store_slice(high);
}
