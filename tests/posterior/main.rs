//! Weights, classes, predictive deviations and gradient flow.

mod classes;
#[path = "../common/mod.rs"]
mod common;
mod deviations;
mod flow;
mod weights;

use spherical_kernels::ndarray::Array1;
use spherical_kernels::prelude::*;
use spherical_kernels::rand::RngExt;

/// Random sites on S², and a smooth function of them with normal noise of this deviation.
fn data(n: usize, noise: f64, seed: u64) -> (Points, Array1<f64>) {
    let mut rng = common::rng(seed);
    let x = Sphere::S2.sample(n, &mut rng).unwrap();
    let mut normal = || (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
    let mut value = |a: f64, b: f64| 2.0 + (4.0 * a).sin() * b + noise * normal();
    let y = x.view().outer_iter().map(|p| value(p[0], p[1])).collect();
    (x, y)
}

/// Weights whose logarithms are spread evenly from 1 to `ratio`, in no order.
fn spread(n: usize, ratio: f64) -> Array1<f64> {
    Array1::from_shape_fn(n, |i| ratio.powf((i as f64 * 0.618_034).fract()))
}

#[track_caller]
fn assert_close<'a>(
    found: impl IntoIterator<Item = &'a f64>,
    wanted: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let (found, wanted) = (Vec::from_iter(found), Vec::from_iter(wanted));
    assert_eq!(found.len(), wanted.len());
    for (found, wanted) in found.into_iter().zip(wanted) {
        assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted}");
    }
}
