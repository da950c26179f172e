//! Areas, caps and multiplicities against the reference tables and closed forms.

use std::f64::consts::PI;

use spherical_kernels::{Error, Sphere};

use crate::{common::reference, sphere};

#[track_caller]
fn close(found: f64, exact: f64, relative: f64) {
    assert!((found - exact).abs() <= relative * exact.abs() + 1e-320, "{found:e} is not {exact:e}");
}

#[test]
fn areas_match_the_table() {
    // The table starts with the two points of ℝ¹, which are no `Sphere`.
    for row in reference("surface_areas").iter().filter(|row| row.get::<usize>("d") > 1) {
        close(sphere(row.get("d")).area(), row.get("area"), 1e-14);
        close(sphere(row.get("d")).ln_area(), row.get("ln_area"), 2e-15);
    }
}

#[test]
fn caps_match_the_table() {
    for row in reference("caps") {
        let (d, theta) = (row.get("d"), row.get("theta"));
        let bound = (d + 10) as f64 * 2e-16;
        close(sphere(d).cap_fraction(theta).unwrap(), row.get("fraction"), bound);
        close(sphere(d).ln_cap_fraction(theta).unwrap(), row.get("ln_fraction"), bound);
    }
}

#[test]
fn caps_match_closed_forms_at_every_colatitude() {
    for theta in (0..=500).map(|i| f64::from(i) / 500.0 * PI) {
        close(Sphere::S1.cap_area(theta).unwrap(), 2.0 * theta, 2.4e-15);
        close(Sphere::S2.cap_fraction(theta).unwrap(), (0.5 * theta).sin().powi(2), 2.6e-15);
    }
    assert_eq!(Sphere::S2.ln_cap_area(0.0), Ok(f64::NEG_INFINITY));
    assert!([-0.1, 3.2, f64::NAN].iter().all(|&theta| Sphere::S2.cap_area(theta).is_err()));
}

#[test]
fn multiplicities_match_the_table() {
    for row in reference("multiplicities") {
        let (sphere, l) = (sphere(row.get("d")), row.get("l"));
        assert_eq!(sphere.multiplicity(l).ok(), row.get::<String>("exact").parse().ok());
        close(sphere.ln_multiplicity(l), row.get("ln_value"), 1e-15);
    }
}

#[test]
fn counts_add_up_and_overflow_is_an_error() {
    for sphere in [2, 3, 20].map(sphere) {
        let sum = (0..=30).map(|l| sphere.multiplicity(l)).sum();
        assert_eq!(sphere.polynomial_count(30), sum);
    }
    let largest = sphere(Sphere::MAX_AMBIENT_DIM);
    assert!(matches!(largest.polynomial_count(usize::MAX), Err(Error::Overflow { .. })));
    assert!(largest.ln_multiplicity(usize::MAX).is_finite());
    assert_eq!(Sphere::S1.multiplicity(usize::MAX), Ok(2));
}
