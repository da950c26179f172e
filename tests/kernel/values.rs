//! Values, alone and in matrices, against the 22-digit tables.

use ndarray::Array2;
use spherical_kernels::prelude::*;

use crate::common::{Row, kernel_of, reference};

fn assert_within(kernel: &dyn Zonal, got: f64, row: &Row, tolerance: f64) {
    let error = (got - row.get::<f64>("value")).abs() / kernel.value(Angle::ZERO);
    assert!(error <= tolerance, "{got:e} is off by {error:e} K(1) from {row:?}");
}

/// The Gram entry of two points at the row's angle.
fn entry(kernel: &dyn Zonal, row: &Row) -> f64 {
    let mut x = Array2::zeros((2, row.get("d")));
    x[[0, 0]] = 1.0;
    (x[[1, 1]], x[[1, 0]]) = row.get::<f64>("theta").sin_cos();
    kernel.gram(&Points::new(&x).unwrap()).unwrap()[[0, 1]]
}

#[test]
fn relu_kernels_match_the_table_by_angle() {
    for row in reference("kernel_angle") {
        let kernel = kernel_of(&row);
        assert_within(&kernel, kernel.at_angle(row.get("theta")).unwrap(), &row, 1e-15);
        assert_within(&kernel, entry(&kernel, &row), &row, 1e-14);
    }
}

#[test]
fn relu_kernels_match_the_table_by_cosine() {
    for row in reference("kernel_cosine") {
        let kernel = kernel_of(&row);
        assert_within(&kernel, kernel.at_cosine(row.get("t")).unwrap(), &row, 1e-15);
    }
}

#[test]
fn needlets_match_the_table() {
    for row in reference("needlet") {
        let kernel = Needlet::new(Sphere::in_ambient(row.get("d")).unwrap(), row.get("n")).unwrap();
        assert_within(&kernel, kernel.at_angle(row.get("theta")).unwrap(), &row, 1e-14);
        assert_within(&kernel, entry(&kernel, &row), &row, 1e-12);
    }
}

#[test]
fn the_default_window_matches_the_table() {
    for row in reference("needlet_window") {
        let got = Needlet::default_window(row.get("s"));
        approx::assert_relative_eq!(got, row.get("value"), epsilon = 0.0, max_relative = 1e-13);
    }
}

#[test]
fn a_flat_window_on_the_circle_gives_the_dirichlet_kernel() {
    let flat = |s: f64| if s < 2.0 { 1.0 } else { 0.0 };
    let kernel = Needlet::with_window(Sphere::S1, 10, flat).unwrap();
    for theta in [1e-6, 0.1, 1.0, 3.0_f64] {
        let want = (19.5 * theta).sin() / (0.5 * theta).sin() / std::f64::consts::TAU;
        approx::assert_abs_diff_eq!(kernel.at_angle(theta).unwrap(), want, epsilon = 1e-13);
    }
}
