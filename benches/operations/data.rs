//! Seeded inputs.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use spherical_kernels::prelude::*;

use crate::suite::Result;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Uniform points to fit.
pub fn sites(n: usize, d: usize) -> Result<Points> {
    Ok(Sphere::in_ambient(d)?.sample(n, &mut rng(1))?)
}

/// Other uniform points, to predict at.
pub fn places(n: usize, d: usize) -> Result<Points> {
    Ok(Sphere::in_ambient(d)?.sample(n, &mut rng(2))?)
}

/// Numbers between -1 and 1.
pub fn noise(rows: usize, columns: usize) -> Array2<f64> {
    let mut rng = rng(3);
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

/// Smooth functions of the points with a little noise, one in each column.
pub fn targets(x: &Points, outputs: usize) -> Array2<f64> {
    let (x, d) = (x.view(), x.sphere().ambient_dim());
    let wave = |(i, k): (usize, usize)| {
        ((d as f64).sqrt() * (2.0 * x[[i, k % d]] + x[[i, (k + 1) % d]]) + k as f64).sin()
    };
    Array2::from_shape_fn((x.nrows(), outputs), wave) + 0.05 * noise(x.nrows(), outputs)
}

pub fn target(x: &Points) -> Array1<f64> {
    targets(x, 1).index_axis_move(Axis(1), 0)
}

pub fn series(degree: usize) -> Result<Coefficients> {
    Ok(Coefficients::new(noise((degree + 1).pow(2), 1).column(0).to_vec())?)
}

pub fn three_layer(d: usize) -> Result<ThreeLayer> {
    Ok(ThreeLayer::new(Sphere::in_ambient(d)?))
}

/// Every zonal kernel, and the multiply-adds that turn a cosine into its value.
pub const ZONAL: [(&str, usize); 15] = [
    ("random-feature", 24),
    ("two-layer", 24),
    ("three-layer", 24),
    ("biased", 24),
    ("deep-ntk", 48),
    ("deep-nngp", 48),
    ("matern", 24),
    ("gaussian", 16),
    ("polynomial", 4),
    ("abel-poisson", 16),
    ("needlet", 32),
    ("heat", 32),
    ("spectral-matern", 48),
    ("custom", 24),
    ("combined", 40),
];

pub fn zonal(name: &str, d: usize) -> Result<Arc<dyn Zonal>> {
    let sphere = Sphere::in_ambient(d)?;
    Ok(match name {
        "random-feature" => Arc::new(RandomFeature::new(sphere)),
        "two-layer" => Arc::new(TwoLayer::new(sphere)),
        "three-layer" => Arc::new(ThreeLayer::new(sphere)),
        "biased" => Arc::new(ThreeLayer::new(sphere).with_bias(Bias::NORMAL)),
        "deep-ntk" => Arc::new(Deep::ntk(sphere, 6)?),
        "deep-nngp" => Arc::new(Deep::nngp(sphere, 6)?),
        "matern" => Arc::new(Matern::new(sphere, Smoothness::ThreeHalves, 0.5)?),
        "gaussian" => Arc::new(Gaussian::new(sphere, 0.5)?),
        "polynomial" => Arc::new(Polynomial::new(sphere, 3, 1.0)?),
        "abel-poisson" => Arc::new(AbelPoisson::new(sphere, 0.5)?),
        "needlet" => Arc::new(Needlet::new(sphere, 8)?),
        "heat" => Arc::new(Spectral::heat(sphere, 0.1)?),
        "spectral-matern" => Arc::new(Spectral::matern(sphere, 4.0, 1.0)?),
        "custom" => Arc::new(Custom::new(sphere, |angle| (-angle.radians()).exp())),
        "combined" => Arc::new(TwoLayer::new(sphere).plus(Gaussian::new(sphere, 0.5)?)?),
        _ => return Err(format!("no kernel is named {name}").into()),
    })
}
