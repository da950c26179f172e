//! Fits by an eigendecomposition of the whole Gram matrix, which shares nothing with the solvers.

use spherical_kernels::ndarray::{Array, Array2, Axis, Dimension};
use spherical_kernels::prelude::*;
use spherical_kernels::rand::RngExt;

use crate::common::{eigen, rng};

/// A fit's predictions, and the rank and condition number of its system.
pub struct Expected {
    pub values: Array2<f64>,
    pub rank: usize,
    pub condition: f64,
}

/// Predicts at `z` with `a = (H A H + m λ I)⁺ H y`, where `H` centres if there is an intercept.
pub fn fit(
    kernel: &dyn Kernel,
    (x, y): (&Points, &Array2<f64>),
    (lambda, intercept): (f64, bool),
    z: &Points,
) -> Expected {
    let (m, gram) = (x.len(), kernel.gram(x).unwrap());
    let share = f64::from(intercept) / m as f64;
    let centring = Array2::eye(m) - share;
    let (values, vectors) = eigen(centring.dot(&gram).dot(&centring));
    let (floor, shift) = (1e-13 * gram.diag().sum(), m as f64 * lambda);
    let inverses = values.mapv(|value| if value > floor { 1.0 / (value + shift) } else { 0.0 });
    let a = centring.dot(&(&vectors.t() * &inverses).dot(&vectors.dot(&centring.dot(y))));
    let level = (y - gram.dot(&a)).sum_axis(Axis(0)) * share;
    Expected {
        values: kernel.cross(z, x).unwrap().dot(&a) + level,
        rank: values.iter().filter(|&&value| value > floor).count(),
        condition: 1.0 + gram.diag().sum() * inverses.fold(0.0, |most, &v| v.max(most)),
    }
}

/// Targets in `[0, 1)` that no smooth function explains.
pub fn noise(rows: usize, outputs: usize, seed: u64) -> Array2<f64> {
    let mut rng = rng(seed);
    Array2::from_shape_simple_fn((rows, outputs), || rng.random())
}

/// Uniform points in `ℝᵈ`.
pub fn uniform(d: usize, count: usize, seed: u64) -> Points {
    Sphere::in_ambient(d).unwrap().sample(count, &mut rng(seed)).unwrap()
}

/// Requires every entry to be within `tolerance`.
#[track_caller]
pub fn assert_close<D: Dimension>(found: &Array<f64, D>, wanted: &Array<f64, D>, tolerance: f64) {
    assert_eq!(found.shape(), wanted.shape());
    let error = (found - wanted).into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap();
    assert!(error <= tolerance, "off by {error:e}, more than {tolerance:e}");
}
