//! The signs of `Wₖ · h(x)`, found in `f32` wherever its error bound decides them.
//!
//! Both vectors are scaled to length 1, so the error of a sum is at most the unit roundoff times the
//! roundings that a term passes through. The few sums within that of 0 are redone in `f64`. So each
//! sign is that of [`input`], whatever the other points.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::Array2;

use super::network::{BAND, TERM_NANOSECONDS};
use super::sparse::{Row, Term};
use crate::linalg::vectors::dot;
use crate::parallel;

/// The gates in one word of a mask.
const WORD: usize = 64;

/// The units in one pass, whose lines stay in the first cache.
const PASS: usize = 64;

/// With fewer points, packing the weights costs more than it saves.
const LEAST_POINTS: usize = 6;

/// A number for each gate of a word.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([[f32; 16]; WORD / 16]);

const ZEROS: Line = Line([[0.0; 16]; WORD / 16]);

/// The terms of a band of rows, scaled and rounded, in the order of their use: by pass, then by row.
#[derive(Clone, Default)]
struct Rounded {
    /// Each with its line in its pass.
    terms: Vec<(u8, f32)>,
    /// The terms of each row in each pass.
    counts: Vec<u8>,
}

impl Rounded {
    fn new(rows: &[Row], squares: &[f64], passes: usize) -> Self {
        let mut terms = Vec::with_capacity(rows.iter().map(|row| row.len()).sum());
        let mut counts = Vec::with_capacity(passes * rows.len());
        let scales = squares.iter().map(|&square| inverse_length(square));
        let mut rests: Vec<_> = rows.iter().map(|row| &**row).zip(scales).collect();
        for end in (1..=passes).map(|pass| pass * PASS) {
            for (rest, scale) in &mut rests {
                let count = rest.iter().take_while(|term| (term.line as usize) < end).count();
                let round = |t: &Term| ((t.line as usize % PASS) as u8, (t.value * *scale) as f32);
                terms.extend(rest[..count].iter().map(round));
                counts.push(count as u8);
                *rest = &rest[count..];
            }
        }
        Self { terms, counts }
    }
}

/// A vector too short to scale becomes 0, which leaves all of its signs to `f64`.
fn inverse_length(square: f64) -> f64 {
    if square > 1e-250 { square.sqrt().recip() } else { 0.0 }
}

/// The words of each row's mask in turn. `squares` are the squared lengths of the rows.
pub(super) fn masks(gates: &Array2<f64>, rows: &[Row], squares: &[f64]) -> Vec<u64> {
    let ((count, base), n) = (gates.dim(), rows.len());
    let strips = gates.as_slice().expect("weights are row-major").chunks(WORD * base);
    let (words, terms) = (strips.len(), rows.iter().map(|row| row.len()).sum::<usize>() as f64);
    let mut signs = vec![0; words * n];
    if n < LEAST_POINTS {
        let tasks = strips.zip(signs.chunks_mut(n.max(1)));
        let work = |(): &mut (), (strip, signs): (&[f64], &mut [u64])| {
            let all = u64::MAX >> (WORD - strip.len() / base);
            signs.iter_mut().zip(rows).for_each(|(word, row)| *word = open(all, strip, base, row));
        };
        parallel::for_each(tasks, 0.5 * count as f64 * terms, || (), work);
    } else {
        let mut rounded = vec![Rounded::default(); n.div_ceil(BAND)];
        let bands = rounded.iter_mut().zip(rows.chunks(BAND).zip(squares.chunks(BAND)));
        parallel::for_each(
            bands,
            terms,
            || (),
            |(), (rounded, (rows, squares))| {
                *rounded = Rounded::new(rows, squares, base.div_ceil(PASS));
            },
        );
        let height = n.div_ceil(16_usize.div_ceil(words)).max(512).next_multiple_of(BAND);
        let tasks = strips.zip(signs.chunks_mut(n)).flat_map(|(strip, signs)| {
            let parts = rows.chunks(height).zip(rounded.chunks(height / BAND));
            parts.zip(signs.chunks_mut(height)).map(move |part| (strip, part))
        });
        parallel::for_each(
            tasks,
            count as f64 * (base as f64 + 0.5 * TERM_NANOSECONDS * terms),
            || vec![ZEROS; base.next_multiple_of(PASS)],
            |table, (strip, ((rows, rounded), signs))| {
                pack(strip, base, table);
                let all = u64::MAX >> (WORD - strip.len() / base);
                let bands = rows.chunks(BAND).zip(rounded);
                for ((rows, rounded), signs) in bands.zip(signs.chunks_mut(BAND)) {
                    let found = dispatch!(Level::new(), simd => estimate(simd, table, rounded));
                    for ((word, row), [above, below]) in signs.iter_mut().zip(rows).zip(found) {
                        *word = above | open(all & !(above | below), strip, base, row);
                    }
                }
            },
        );
    }
    let signs = &signs;
    (0..n).flat_map(|i| (0..words).map(move |word| signs[word * n + i])).collect()
}

/// Writes a line for each unit, with zeros for the gates that the strip lacks.
fn pack(strip: &[f64], base: usize, table: &mut [Line]) {
    for part in 0..WORD / 16 {
        let gates: [_; 16] = from_fn(|lane| match strip.chunks(base).nth(16 * part + lane) {
            Some(gate) => (&gate[..base], inverse_length(dot(gate, gate))),
            None => (&strip[..base], 0.0),
        });
        for (j, line) in (0..base).zip(&mut *table) {
            for (weight, (gate, scale)) in line.0[part].iter_mut().zip(&gates) {
                *weight = (gate[j] * scale) as f32;
            }
        }
    }
}

/// For each row, the gates that are surely open and those that are surely closed.
#[inline(always)]
fn estimate<S: Simd>(simd: S, table: &[Line], rows: &Rounded) -> [[u64; 2]; BAND] {
    let (passes, mut totals) = (table.as_chunks::<PASS>().0, [ZEROS; BAND]);
    let (len, mut rest) = (rows.counts.len() / passes.len(), &rows.terms[..]);
    for (lines, counts) in passes.iter().zip(rows.counts.chunks(len)) {
        for (&count, total) in counts.iter().zip(&mut totals) {
            let terms;
            (terms, rest) = rest.split_at(count.into());
            let mut sums = [f32x16::splat(simd, 0.0); WORD / 16];
            for &(line, value) in terms {
                let (line, value) = (&lines[usize::from(line) % PASS], f32x16::splat(simd, value));
                for (sum, weights) in sums.iter_mut().zip(&line.0) {
                    *sum = f32x16::from_slice(simd, weights).mul_add(value, *sum);
                }
            }
            for (total, sum) in total.0.iter_mut().zip(sums) {
                (f32x16::from_slice(simd, total) + sum).store_slice(total);
            }
        }
    }
    // A term is rounded in both factors, their product, its pass and the total. The margin covers
    // the second order and underflow.
    let bound = 0.55 * f32::EPSILON * (3 + PASS + passes.len()) as f32;
    let mut found = [[0; 2]; BAND];
    for ([above, below], total) in found.iter_mut().zip(&totals[..len]) {
        for (part, sums) in total.0.iter().enumerate() {
            let sums = f32x16::from_slice(simd, sums);
            *above |= sums.simd_gt(bound).to_bitmask() << (16 * part);
            *below |= sums.simd_lt(-bound).to_bitmask() << (16 * part);
        }
    }
    found
}

/// Those of the `wanted` gates of a strip that are open.
fn open(mut wanted: u64, strip: &[f64], base: usize, row: &[Term]) -> u64 {
    let mut word = 0;
    while wanted != 0 {
        let gate = wanted.trailing_zeros() as usize;
        word |= u64::from(input(&strip[gate * base..][..base], row) > 0.0) << gate;
        wanted &= wanted - 1;
    }
    word
}

/// `Wₖ · h(x)` in `f64`.
fn input(gate: &[f64], row: &[Term]) -> f64 {
    let product = |term: &Term| gate[term.line as usize] * term.value;
    let ((groups, rest), mut sums) = (row.as_chunks::<4>(), [0.0; 4]);
    for group in groups {
        sums.iter_mut().zip(group).for_each(|(sum, term)| *sum += product(term));
    }
    rest.iter().map(product).chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::scattered;

    #[test]
    fn signs_are_those_of_f64_where_f32_cannot_tell() {
        let (count, base, n) = (150, 200, 70);
        let row = |i: usize| -> Row {
            let term = |j: usize| Term { line: j as u32, value: scattered(i * base + j) };
            let size = [1.0, 1e-160, 1e40, 0.0][i % 4];
            let active = (0..base).map(term).filter(|term| term.value * size > 0.0);
            active.map(|term| Term { value: term.value * size, ..term }).collect()
        };
        let rows: Vec<Row> = (0..n).map(row).collect();
        let square = |row: &Row| row.iter().map(|term| term.value * term.value).sum();
        let squares: Vec<f64> = rows.iter().map(square).collect();
        // Each gate is nearly at right angles to one row, by a margin from 1e-11 to 1e-4.
        let mut gates =
            Array2::from_shape_fn((count, base), |(k, j)| scattered(99_999 + k * base + j));
        for (k, mut gate) in gates.outer_iter_mut().enumerate() {
            let (i, margin) = (4 * (k % 17), scattered(k) * 0.1_f64.powi(4 + k as i32 % 8));
            let excess = (input(gate.as_slice().unwrap(), &rows[i]) - margin) / squares[i];
            rows[i].iter().for_each(|term| gate[term.line as usize] -= excess * term.value);
        }
        let together = masks(&gates, &rows, &squares);
        for (i, mask) in together.chunks(3).enumerate() {
            assert_eq!(mask, masks(&gates, &rows[i..=i], &squares[i..=i]));
            for k in 0..3 * WORD {
                let product = |term: &Term| gates[[k, term.line as usize]] * term.value;
                let wanted = k < count && rows[i].iter().map(product).sum::<f64>() > 0.0;
                assert_eq!(mask[k / WORD] >> (k % WORD) & 1 == 1, wanted, "row {i}, gate {k}");
            }
        }
    }
}
