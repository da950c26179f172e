//! Dense algebra and conjugate gradients: the only module that names faer or ndarray-linalg.
//!
//! Matrices are column-major slices. A set of vectors is a row-major `Array2` with one vector in
//! each row. Work is cut into pieces of fixed size, so results do not depend on the thread count.

mod blocks;
mod cg;
mod cholesky;
mod eigen;
mod least_squares;
mod pivoted;
mod qr;
mod range;
mod shifted;
mod small;
mod trailing;
mod updated;
pub(crate) mod vectors;
mod whiten;
mod woodbury;

pub(crate) use cg::{Aids, ConjugateGradients, Progress};
pub(crate) use cholesky::{Cholesky, Symmetric};
pub(crate) use eigen::{eigen, multiply};
pub(crate) use least_squares::LeastSquares;
pub(crate) use pivoted::{Entries, Pivoted};
pub(crate) use qr::Qr;
pub(crate) use shifted::Shifted;
pub(crate) use trailing::TrailingRows;
pub(crate) use updated::Updated;
pub(crate) use whiten::PseudoInverse;
pub(crate) use woodbury::Woodbury;

/// The size, relative to the largest diagonal entry, below which `steps` steps of elimination
/// can't tell a pivot or an eigenvalue from 0. The floor covers the error of the entries.
pub(crate) fn rounding_level(steps: usize) -> f64 {
    4.0 * steps.max(64) as f64 * f64::EPSILON
}

/// Entry `index` of a fixed sequence in `[-1, 1)` that has no pattern for data to line up with.
pub(crate) fn scattered(index: usize) -> f64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |bits: u64| (bits ^ (bits >> 29)).wrapping_mul(GOLDEN);
    mix(mix(mix(index as u64 + 1))) as i64 as f64 / -(i64::MIN as f64)
}

/// The largest absolute value, or 0 if there is none.
pub(crate) fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| value.abs().max(most))
}
