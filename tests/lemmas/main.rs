//! The papers' claims as property tests: one test a claim, named after it.
//! `docs/papers.md` states each claim, and the correction where the printed one is false.

#[path = "../common/mod.rs"]
mod common;

mod bias;
mod features;
mod geometry;
mod integrals;
mod kernels;
mod learnable;
mod limits;
mod needlet;
mod series;
mod tails;

use spherical_kernels::prelude::*;

fn sphere(d: usize) -> Sphere {
    Sphere::in_ambient(d).unwrap()
}

fn angle(radians: f64) -> Angle {
    Angle::from_radians(radians).unwrap()
}

/// `a ≤ b`, up to rounding.
fn at_most(a: f64, b: f64) -> bool {
    a <= b + 1e-12 * b.abs()
}

/// `a = b`, to a relative tolerance.
fn close(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * b.abs()
}

/// `κ = 2d K_rf`.
fn kappa(d: usize, theta: f64) -> f64 {
    2.0 * d as f64 * RandomFeature::new(sphere(d)).at_angle(theta).unwrap()
}

/// The Taylor series of `κ`.
fn kappa_series(d: usize, order: usize) -> Taylor {
    RandomFeature::new(sphere(d)).taylor(order).unwrap().scaled(2.0 * d as f64).unwrap()
}

/// `u_{a,0}, …, u_{a,order}`.
fn u(a: f64, order: usize) -> Vec<f64> {
    TwoLayer::u(a, order).unwrap().coefficients().to_vec()
}

fn two_layer(d: usize, b: f64) -> TwoLayer {
    TwoLayer::new(sphere(d)).with_bias(Bias::new(b).unwrap())
}

/// A Gegenbauer series along the first coordinate.
fn zonal(d: usize, coefficients: Vec<f64>) -> RidgePolynomial {
    let mut axis = vec![0.0; d];
    axis[0] = 1.0;
    RidgePolynomial::zonal(&axis, &Gegenbauer::new(sphere(d), coefficients).unwrap()).unwrap()
}
