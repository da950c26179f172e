//! Hostile numbers at every public entry point: each gives a right result or a typed error.
//!
//! A test runs all its seeded cases, and prints what each failing one drew. `HOSTILE_ROUNDS=50`
//! runs fifty times as many. To find a hang or an abort, set `HOSTILE_TRACE` and pass `--nocapture`.

#[path = "../common/mod.rs"]
mod common;
mod cubature;
mod draw;
mod expansion;
mod features;
mod fits;
mod harmonics;
mod kernel;
mod sizes;
mod solve;
mod sphere;
#[cfg(feature = "serde")]
mod store;
mod theory;

use std::panic::{AssertUnwindSafe, catch_unwind};

use draw::Draw;
use spherical_kernels::ndarray::{Array2, ArrayView2};
use spherical_kernels::{Error, Result};

/// Runs `case` on so many seeds. It may end early with an error, but one in twenty must not.
fn run(cases: u64, case: fn(&Draw) -> Result<()>) {
    let cases = cases * std::env::var("HOSTILE_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let (mut finished, mut failed) = (0, Vec::new());
    for seed in 0..cases {
        let draw = Draw::new(seed);
        match catch_unwind(AssertUnwindSafe(|| case(&draw))) {
            Ok(Ok(())) => finished += 1,
            Ok(Err(error)) => assert!(error.to_string().ends_with(&error.without_row())),
            Err(_) => {
                eprintln!("seed {seed} drew: {}", draw.notes());
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(20 * finished >= cases, "only {finished} of {cases} cases ran to their end");
}

/// Passes on a result that must be `Ok` just if the input is `valid`.
#[track_caller]
fn exactly<T>(valid: bool, result: Result<T>) -> Result<T> {
    assert_eq!(result.is_ok(), valid, "{:?}", result.as_ref().err());
    result
}

/// As [`exactly`], where valid input may also be refused, but not blamed.
#[track_caller]
fn only_if<T>(valid: bool, result: Result<T>) -> Result<T> {
    match result {
        Err(
            Error::Overflow { .. }
            | Error::OutOfMemory { .. }
            | Error::IllConditioned { .. }
            | Error::NotConverged { .. }
            | Error::CannotIntegrate { .. }
            | Error::Unsupported { .. },
        ) => result,
        _ => exactly(valid, result),
    }
}

/// Asserts that two numbers are finite, and agree within `tolerance` or the subnormal range.
#[track_caller]
fn close(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    let agree = error.is_finite() && error <= tolerance + f64::MIN_POSITIVE;
    assert!(agree, "{found:e} is not {expected:e} within {tolerance:e}");
}

/// Asserts that `found` is `matrix · v`, for a matrix with errors of up to `error` in its entries.
#[track_caller]
fn is_product(found: ArrayView2<f64>, matrix: &Array2<f64>, v: ArrayView2<f64>, error: f64) {
    assert_eq!(found.dim(), (matrix.nrows(), v.ncols()));
    // In units of the largest entry and factor, so that the check cannot overflow.
    let peak = largest(matrix).max(1.0);
    for (found, v) in found.columns().into_iter().zip(v.columns()) {
        let unit = largest(v).max(f64::MIN_POSITIVE);
        let tolerance = error / peak * v.len() as f64 + f64::MIN_POSITIVE / unit;
        for (value, row) in found.iter().zip(matrix.outer_iter()) {
            let sum = row.iter().zip(v).map(|(entry, v)| entry / peak * (v / unit)).sum();
            close(value / peak / unit, sum, tolerance);
        }
    }
}

fn finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.is_finite())
}

fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| value.abs().max(most))
}
