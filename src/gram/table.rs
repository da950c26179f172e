//! Any function of the signed gap, as a table of short polynomials.
//!
//! The leading bits of a gap choose its piece, so pieces shrink geometrically towards both ends.
//! Cusps and narrow peaks there need no special care, no square root is taken, and a value costs
//! the same for every function.

use std::array::from_fn;
use std::f64::consts::PI;

use fearless_simd::{f64x2, f64x4, prelude::*};

use super::cosines;
use super::panels::PANEL;
use crate::error::Result;

/// The terms of a piece: one cache line.
const TERMS: usize = 8;

/// The nodes of a piece, and then the places where it is checked.
const SAMPLES: usize = TERMS + 3;

/// The gaps that are looked up together.
const CHUNK: usize = 2 * PANEL;

/// Replaces signed gaps by values. Their count is a multiple of [`CHUNK`].
pub(super) type Source<'a> = &'a dyn Fn(&mut [f64]);

/// Powers of the distance from the piece's middle, lowest first; NaN where they fall short.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Piece([f64; TERMS]);

/// A gap's size plus `floor` runs over whole octaves, each cut into `2^bits` equal pieces.
#[derive(Debug)]
pub(super) struct Table {
    /// The pieces for positive and negative gaps take turns.
    pieces: Vec<Piece>,
    floor: f64,
    /// The bits of a number that lie within a piece.
    shift: u32,
    /// The radians that lie in pieces that fall short.
    pub missed: f64,
}

impl Table {
    /// The values that [`fit`](Self::fit) asks for.
    pub fn samples(octaves: u32, bits: u32) -> usize {
        2 * SAMPLES * (((octaves as usize) << bits) + 1)
    }

    /// Interpolates `source` on each piece, and keeps those that are within `error` of it.
    pub fn fit(source: Source, octaves: u32, bits: u32, error: f64) -> Self {
        let (floor, shift) = (0.5_f64.powi(octaves as i32), f64::MANTISSA_DIGITS - 1 - bits);
        let places: [f64; SAMPLES] = from_fn(|i| match i.checked_sub(TERMS) {
            None => (PI * (i as f64 + 0.5) / TERMS as f64).cos(),
            Some(check) => check as f64 - 1.0,
        });
        let mut table = Self { pieces: Vec::new(), floor, shift, missed: 0.0 };
        let count = Self::samples(octaves, bits) / SAMPLES;
        let mut values = vec![1.0; (count * SAMPLES).next_multiple_of(CHUNK)];
        for (piece, gaps) in values.chunks_mut(SAMPLES).take(count).enumerate() {
            let ([low, high], sign) =
                (table.bounds(piece), if piece % 2 == 0 { 1.0 } else { -1.0 });
            for (gap, x) in gaps.iter_mut().zip(places) {
                // The last piece reaches into the other hemisphere.
                let size = low - floor + 0.5 * (1.0 + x) * (high - low);
                *gap = sign * if size > 1.0 { size - 2.0 } else { size };
            }
        }
        source(&mut values);

        let cardinals = cardinals(&places);
        for (piece, values) in values.chunks(SAMPLES).take(count).enumerate() {
            let ([low, high], middle) = (table.bounds(piece), values[TERMS + 1]);
            let mut terms = [0.0; TERMS];
            for (value, cardinal) in values.iter().zip(&cardinals) {
                terms.iter_mut().zip(cardinal).for_each(|(term, c)| *term += (value - middle) * c);
            }
            terms[0] += middle;
            let at = |x: f64| terms.iter().rev().fold(0.0, |sum, term| sum * x + term);
            let passes = (TERMS..SAMPLES).all(|i| (at(places[i]) - values[i]).abs() <= error);
            let (step, mut power) = (2.0 / (high - low), 1.0);
            for term in &mut terms[1..] {
                power *= step;
                *term *= power;
            }
            table.pieces.push(Piece(terms));
            if !(passes && terms.iter().all(|term| term.is_finite())) {
                table.discard(piece);
            }
        }
        table
    }

    /// Leaves the piece that holds a signed gap to the function itself.
    pub fn give_up(&mut self, gap: f64) {
        let pair = ((gap.abs() + self.floor).to_bits() - self.floor.to_bits()) >> self.shift;
        self.discard(2 * pair as usize + usize::from(gap.is_sign_negative()));
    }

    fn discard(&mut self, piece: usize) {
        let [low, high] =
            self.bounds(piece).map(|size| cosines::angle(size - self.floor).radians());
        self.pieces[piece] = Piece([f64::NAN; TERMS]);
        self.missed += high - low;
    }

    /// The range of a gap's size plus the floor in a piece.
    fn bounds(&self, piece: usize) -> [f64; 2] {
        let start = |pair: usize| self.floor.to_bits() + ((pair as u64) << self.shift);
        [piece / 2, piece / 2 + 1].map(|pair| f64::from_bits(start(pair)))
    }

    /// Replaces each signed gap by `scale` times the value at its image under the `bias`. A gap of 0, and
    /// one whose piece falls short, take `directly` instead.
    #[inline(always)]
    pub fn map<S: Simd>(
        &self,
        simd: S,
        (bias, scale): (f64, f64),
        directly: &dyn Fn(f64) -> Result<f64>,
        gaps: &mut [f64],
    ) -> Result<()> {
        // Apart, so that the usual case is compiled without the lift.
        if bias == 0.0 {
            self.map_by(simd, (0.0, scale), directly, gaps)
        } else {
            self.map_by(simd, (bias, scale), directly, gaps)
        }
    }

    #[inline(always)]
    fn map_by<S: Simd>(
        &self,
        simd: S,
        (bias, scale): (f64, f64),
        directly: &dyn Fn(f64) -> Result<f64>,
        gaps: &mut [f64],
    ) -> Result<()> {
        let (lanes, pieces, floor, shift) =
            (S::f64s::LEN, &self.pieces[..], self.floor, self.shift);
        let (mut indices, mut offsets, mut given) = ([0_u64; CHUNK], [0.0; CHUNK], [0.0; CHUNK]);
        for chunk in gaps.as_chunks_mut::<CHUNK>().0 {
            let mut least = S::f64s::splat(simd, 1.0);
            for vector in 0..CHUNK / lanes {
                let at = vector * lanes;
                let mut gap = S::f64s::from_slice(simd, &chunk[at..][..lanes]);
                gap.store_slice(&mut given[at..][..lanes]);
                least = least.min(gap.abs());
                if bias != 0.0 {
                    let [minus, plus] = cosines::lifted(simd, gap, bias);
                    gap = minus.min(plus).copysign(plus - minus);
                }
                let size = gap.abs() + floor;
                let (bits, sign): (S::u64s, S::u64s) = (size.bitcast(), gap.bitcast());
                let start = bits & (u64::MAX << shift);
                let index = ((start - floor.to_bits()) >> (shift - 1)) | (sign >> 63);
                let middle: S::f64s = (start | (1 << (shift - 1))).bitcast();
                index.store_slice(&mut indices[at..][..lanes]);
                (size - middle).store_slice(&mut offsets[at..][..lanes]);
            }
            // Loading the indices back is quicker than taking them out of their vectors.
            std::hint::black_box(&mut indices);
            let mut total = f64x4::splat(simd, 0.0);
            for vector in 0..CHUNK / 4 {
                let at = 4 * vector;
                let even = [&pieces[indices[at] as usize], &pieces[indices[at + 2] as usize]];
                let odd = [&pieces[indices[at + 1] as usize], &pieces[indices[at + 3] as usize]];
                let x = f64x4::from_slice(simd, &offsets[at..][..4]);
                let square = x * x;
                let a = halves(simd, even, [square[0], square[2]]);
                let b = halves(simd, odd, [square[1], square[3]]);
                let rest = f64x4::from_slice(simd, &[a[0], b[0], a[2], b[2]]);
                let values =
                    f64x4::from_slice(simd, &[a[1], b[1], a[3], b[3]]).mul_add(x, rest) * scale;
                values.store_slice(&mut chunk[at..][..4]);
                total += values;
            }
            if least.simd_eq(0.0).any_true() || total.simd_eq(total).any_false() {
                mend(&given, chunk, directly)?;
            }
        }
        Ok(())
    }
}

/// The even and the odd terms of two pieces, each summed in its own `square`. That takes plain
/// loads, where a gather for each term would take several times as long.
#[inline(always)]
fn halves<S: Simd>(simd: S, pieces: [&Piece; 2], square: [f64; 2]) -> f64x4<S> {
    let square = f64x4::from_slice(simd, &[square[0], square[0], square[1], square[1]]);
    let sum = pair(simd, pieces, 6).mul_add(square, pair(simd, pieces, 4));
    sum.mul_add(square, pair(simd, pieces, 2)).mul_add(square, pair(simd, pieces, 0))
}

/// Two terms of each of two pieces.
#[inline(always)]
fn pair<S: Simd>(simd: S, [first, second]: [&Piece; 2], k: usize) -> f64x4<S> {
    f64x2::from_slice(simd, &first.0[k..][..2])
        .combine(f64x2::from_slice(simd, &second.0[k..][..2]))
}

#[cold]
fn mend(gaps: &[f64], values: &mut [f64], directly: &dyn Fn(f64) -> Result<f64>) -> Result<()> {
    for (&gap, value) in gaps.iter().zip(values) {
        if gap == 0.0 || !value.is_finite() {
            *value = directly(gap)?;
        }
    }
    Ok(())
}

/// The Lagrange polynomial of each of the first [`TERMS`] places, in powers.
fn cardinals(places: &[f64]) -> [[f64; TERMS]; TERMS] {
    from_fn(|own| {
        let others = (0..TERMS).filter(|&other| other != own).map(|other| places[other]);
        others.fold(from_fn(|k| f64::from(k == 0)), |terms: [f64; TERMS], root| {
            let lower = |k: usize| k.checked_sub(1).map_or(0.0, |k| terms[k]);
            from_fn(|k| (lower(k) - root * terms[k]) / (places[own] - root))
        })
    })
}
