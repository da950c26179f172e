//! Networks of finite width, through the public API.

#[path = "../common/mod.rs"]
mod common;

mod fits;
mod matrices;
mod refusals;

use std::sync::Arc;

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array2, Axis, concatenate};
use spherical_kernels::prelude::*;

/// A network, with its design matrix at some points by the definition.
struct Explicit {
    kernel: Arc<dyn Kernel>,
    design: Array2<f64>,
    scale: f64,
}

fn lift(x: &Points, bias: Bias) -> Array2<f64> {
    if bias == Bias::NONE {
        return x.view().to_owned();
    }
    let b = bias.on(x.sphere());
    concatenate![Axis(1), &x.view() * (1.0 - b * b).sqrt(), Array2::from_elem((x.len(), 1), b)]
}

fn relu(inputs: Array2<f64>) -> Array2<f64> {
    inputs.mapv(|input| input.max(0.0))
}

/// A block of `base` for each positive entry of `inputs`.
fn blocks(base: &Array2<f64>, inputs: &Array2<f64>) -> Array2<f64> {
    let len = base.ncols();
    Array2::from_shape_fn((base.nrows(), len * inputs.ncols()), |(i, c)| {
        base[[i, c % len]] * f64::from(inputs[[i, c / len]] > 0.0)
    })
}

/// One network of each kind that has a design matrix, which is checked at `x`.
fn networks(x: &Points, bias: Bias, p1: usize, p2: usize) -> Result<[Explicit; 3]> {
    let (sphere, lifted) = (x.sphere(), lift(x, bias));
    let three = ThreeLayerFeatures::sample_biased(sphere, bias, p1, p2, &mut common::rng(1))?;
    let one = ReluFeatures::from_weights(sphere, bias, &three.first_layer())?;
    let two = TwoLayerFeatures::from_weights(sphere, bias, &three.first_layer())?;
    let h = relu(lifted.dot(&three.first_layer().t()));
    let designs = [h.clone(), blocks(&lifted, &h), blocks(&h, &h.dot(&three.second_layer().t()))];
    for (found, wanted) in [one.design(x)?, two.design(x)?, three.design(x)?].iter().zip(&designs) {
        assert_close(found, wanted, 1e-14);
    }
    assert_close(&two.hidden(x)?, &h, 1e-14);
    let ([a, b, c], p1, p2) = (designs, p1 as f64, p2 as f64);
    assert_eq!([one.scale(), two.scale(), three.scale()], [1.0 / p1, 1.0 / p1, 1.0 / (p1 * p2)]);
    Ok([
        Explicit { scale: one.scale(), kernel: Arc::new(one), design: a },
        Explicit { scale: two.scale(), kernel: Arc::new(two), design: b },
        Explicit { scale: three.scale(), kernel: Arc::new(three), design: c },
    ])
}

fn points(d: usize, n: usize) -> Result<Points> {
    Sphere::in_ambient(d)?.sample(n, &mut common::rng(n as u64 + 2))
}

/// Values that no smooth function explains.
fn rough(rows: usize, outputs: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, outputs), |(i, j)| ((1 + i * i + 7 * j) as f64).sin())
}

/// Requires each entry to be within `tolerance` times the larger of 1 and the largest wanted.
#[track_caller]
fn assert_close(found: &Array2<f64>, wanted: &Array2<f64>, tolerance: f64) {
    assert_eq!(found.dim(), wanted.dim());
    let limit = tolerance * wanted.fold(1.0, |most, value| value.abs().max(most));
    let miss = (found - wanted).into_iter().find(|error| error.is_nan() || error.abs() > limit);
    assert_eq!(miss, None, "the limit is {limit:e}");
}
