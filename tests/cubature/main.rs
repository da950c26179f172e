//! Cubature rules and the needlet operator, through the public API.

#[path = "../common/mod.rs"]
mod common;

mod operator;
mod rules;

use spherical_kernels::ndarray::Array1;
use spherical_kernels::prelude::*;

fn sphere(d: usize) -> Sphere {
    Sphere::in_ambient(d).unwrap()
}

/// The values at `points` of a Gegenbauer series about the first of `axis`.
fn zonal(series: &[f64], axis: &Points, points: &Points) -> Array1<f64> {
    let series = Gegenbauer::new(points.sphere(), series).unwrap();
    (0..points.len()).map(|i| series.value(points.angle(i, axis, 0).unwrap())).collect()
}
