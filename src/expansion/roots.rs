//! Square roots and quotients of power series, by recurrences that never subtract.
//!
//! Each coefficient needs all those before it. They are found a block at a time: what earlier
//! blocks contribute is summed on vectors, and only the triangle within a block is sequential.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

const BLOCK: usize = 32;

type Block = [f64; BLOCK];

/// `Σ_j a[j] b[len − 1 − j + i]` for each `i` of a block, where `a` has `len` terms.
#[inline(always)]
fn slide<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> Block {
    let mut sums = [f64x8::splat(simd, 0.0); BLOCK / 8];
    for (&a, window) in a.iter().rev().zip(b.windows(BLOCK)) {
        for (sum, b) in sums.iter_mut().zip(window.chunks_exact(8)) {
            *sum = f64x8::from_slice(simd, b).mul_add(a, *sum);
        }
    }
    let mut block = [0.0; BLOCK];
    for (part, sum) in block.chunks_exact_mut(8).zip(sums) {
        part.copy_from_slice(sum.as_slice());
    }
    block
}

/// The block of `a²` that begins at the even index `start`. Each pair is multiplied once.
#[inline(always)]
fn square_block<S: Simd>(simd: S, a: &[f64], start: usize) -> Block {
    let half = start / 2;
    let mut middle = [0.0; 2 * BLOCK - 1];
    middle[BLOCK - 1..].copy_from_slice(&a[half..half + BLOCK]);
    let mut block = slide(simd, &middle[BLOCK - 1..], &middle);
    for (sum, outer) in block.iter_mut().zip(slide(simd, &a[..half], &a[half + 1..])) {
        *sum += 2.0 * outer;
    }
    block
}

/// `terms` with zeros up to a whole number of blocks.
fn padded(terms: &[f64]) -> Vec<f64> {
    let mut padded = vec![0.0; terms.len().next_multiple_of(BLOCK)];
    padded[..terms.len()].copy_from_slice(terms);
    padded
}

/// The series `σ` without a constant term for which `root − σ = √(1 − c²)`, given
/// `root = √(1 − c₀²)`.
pub(crate) fn sine_deficit(c: &[f64], root: f64) -> Vec<f64> {
    let cosine = padded(c);
    let (mut deficit, scale) = (vec![0.0; cosine.len()], 0.5 / root);
    // 2 root σ = c² + σ², but for the constant term.
    dispatch!(Level::new(), simd => {
        for start in (0..c.len()).step_by(BLOCK) {
            let mut sums = square_block(simd, &deficit, start);
            let given = square_block(simd, &cosine, start);
            for i in usize::from(start == 0)..BLOCK {
                let term = (sums[i] + given[i]) * scale;
                for (sum, early) in sums[i..].iter_mut().zip(&deficit[..BLOCK]).skip(1) {
                    *sum += 2.0 * term * early;
                }
                if start == 0 && 2 * i < BLOCK {
                    sums[2 * i] += term * term;
                }
                deficit[start + i] = term;
            }
        }
    });
    deficit.truncate(c.len());
    deficit
}

/// The series `numerator / (constant − deficit)`. `deficit` has no constant term, and at least as
/// many terms as `numerator`.
pub(crate) fn quotient(numerator: &[f64], constant: f64, deficit: &[f64]) -> Vec<f64> {
    let (mut terms, deficit, scale) = (padded(numerator), padded(deficit), constant.recip());
    dispatch!(Level::new(), simd => {
        for start in (0..numerator.len()).step_by(BLOCK) {
            let mut sums = slide(simd, &terms[..start], &deficit[1..]);
            for i in 0..BLOCK {
                let term = (sums[i] + terms[start + i]) * scale;
                for (sum, early) in sums[i..].iter_mut().zip(&deficit).skip(1) {
                    *sum += term * early;
                }
                terms[start + i] = term;
            }
        }
    });
    terms.truncate(numerator.len());
    terms
}
