use std::f64::consts::PI;

use approx::assert_relative_eq;
use spherical_kernels::{Error, Result, prelude::*};

use crate::common::{on_threads, rng};

fn ridge(a: &[f64], powers: &[f64]) -> Result<RidgePolynomial> {
    RidgePolynomial::new(a, &Taylor::new(powers.to_vec())?)
}

fn cube(a: &[f64]) -> RidgePolynomial {
    ridge(a, &[0.0, 0.0, 0.0, 1.0]).unwrap()
}

fn set(kernel: impl Zonal, degree: usize) -> LearnableSet {
    LearnableSet::new(kernel.spectrum(degree).unwrap())
}

#[test]
fn values_and_norms_match_gaussian_moments_for_any_axes() -> Result<()> {
    for d in [2, 3, 15, 784] {
        let sphere = Sphere::in_ambient(d)?;
        let (a, x) =
            (sphere.sample(40, &mut rng(1))?.into_array() * 1.5, sphere.sample(600, &mut rng(2))?);
        let mut cubes = a.as_slice().unwrap().chunks(d).map(cube);
        let f = cubes.try_fold(cube(&vec![0.0; d]), |f, term| f.plus(&term))?;
        let direct = x.view().dot(&a.t()).powi(3).sum_axis(ndarray::Axis(1));
        assert!((f.values(&x)? - direct).iter().all(|error| error.abs() < 1e-12));
        // E[(x·a)³ (x·b)³] = (9 |a|² |b|² a·b + 6 (a·b)³) / (d (d + 2) (d + 4)).
        let moments = a.dot(&a.t()).mapv(|t| 9.0 * 1.5_f64.powi(4) * t + 6.0 * t.powi(3)).sum();
        let norm = (moments / (d * (d + 2) * (d + 4)) as f64).sqrt();
        assert_relative_eq!(f.norm(), norm, max_relative = 1e-12);
        let on = |threads| on_threads(threads, || (f.norm(), f.values(&x)));
        assert_eq!(on(1), on(3));
    }
    Ok(())
}

#[test]
fn the_odd_target_is_at_its_null_risk_from_two_layers() -> Result<()> {
    for d in [2, 15, 1000] {
        let (sphere, x) = (Sphere::in_ambient(d)?, d as f64);
        let axis = sphere.sample(1, &mut rng(3))?;
        let f = ridge(axis.as_slice(), &[0.0, -1.0, 0.0, (x + 2.0) / 3.0])?;
        let two = set(TwoLayer::new(sphere), 3);
        let risk = 2.0 * (x - 1.0) / (3.0 * x * (x + 4.0));
        assert_relative_eq!(two.distance(&f)?.powi(2), risk, max_relative = 1e-13);
        assert_eq!(two.projection(&f)?.norm(), 0.0);
        assert_eq!(two.density(&f).unwrap_err(), Error::Unlearnable { degrees: vec![3] });
        assert_eq!(set(TwoLayer::new(sphere).with_bias(Bias::NORMAL), 3).distance(&f)?, 0.0);
    }
    Ok(())
}

#[test]
fn a_degree_that_cancels_between_axes_is_no_obstacle() -> Result<()> {
    // On the circle, cos³θ + cos³(θ − π/3) = (3√3/4) cos(θ − π/6), and μ₁ = 1/8.
    let along = |theta: f64| cube(&[theta.cos(), theta.sin()]);
    let two = set(TwoLayer::new(Sphere::S1), 3);
    let g = two.density(&along(0.3).plus(&along(0.3 + PI / 3.0))?)?;
    assert_relative_eq!(g.norm(), 6.0 * 1.5_f64.sqrt(), max_relative = 1e-14);
    assert_eq!(two.unlearnable_degrees(&along(0.3).plus(&along(0.30001 + PI / 3.0))?)?, [3]);
    assert_eq!(cube(&[1.0, 2.0]).plus(&cube(&[-1.0, -2.0]))?.norm(), 0.0);
    Ok(())
}

#[test]
fn an_eigenvalue_below_the_range_of_numbers_is_not_zero() -> Result<()> {
    let sphere = Sphere::in_ambient(784)?;
    let spectrum = ThreeLayer::new(sphere).spectrum(500)?;
    let ln_mu = spectrum.ln_eigenvalues()[500];
    assert_eq!(ln_mu.exp(), 0.0);
    let term = |c: f64| {
        let series = Gegenbauer::new(sphere, [vec![0.0; 500], vec![c]].concat())?;
        RidgePolynomial::zonal(&[1.0; 784], &series)
    };
    let three = LearnableSet::new(spectrum);
    let c = three.density(&term(-1e-200)?)?.profiles()[0].coefficients()[500];
    assert_relative_eq!((-c).ln(), 1e-200_f64.ln() - ln_mu, max_relative = 1e-14);
    assert!(matches!(three.density(&term(1.0)?), Err(Error::Overflow { .. })));
    Ok(())
}

#[test]
fn a_users_kernel_has_the_same_set_as_the_built_in_one() -> Result<()> {
    let built_in = TwoLayer::new(Sphere::S2);
    let own = set(Custom::new(Sphere::S2, move |angle| built_in.value(angle)), 6);
    assert_eq!(own.unlearnable_degrees(&ridge(&[1.0, 0.0, 0.0], &[1.0; 7])?)?, [3, 5]);
    Ok(())
}

#[test]
fn the_supremum_is_found_between_grid_points() -> Result<()> {
    // t − t³ peaks at t = 1/√3.
    for d in [2, 3, 100] {
        let f = ridge(&vec![(d as f64).sqrt().recip(); d], &[0.0, 1.0, 0.0, -1.0])?;
        assert!((1.0..1.00008).contains(&(f.sup_bound() * 27.0_f64.sqrt() / 2.0)));
    }
    Ok(())
}

#[test]
fn the_sobolev_norm_weighs_degrees_under_the_surface_measure() -> Result<()> {
    // 1 + z on S²: the parts have ∫ f² = 4π and 4π/3, and weights 1/2 and 3/2.
    let f = ridge(&[0.0, 0.0, 1.0], &[1.0, 1.0])?;
    assert_relative_eq!(f.sobolev_norm(2.0)?.powi(2), 7.0 * PI, max_relative = 1e-14);
    let constant = ridge(&[1.0, 0.0], &[1.0])?;
    assert_eq!(constant.sobolev_norm(1.0)?, 0.0);
    assert_relative_eq!(constant.sobolev_norm(0.0)?.powi(2), 2.0 * PI, max_relative = 1e-14);
    assert!(matches!(f.sobolev_norm(1e4), Err(Error::Overflow { .. })));
    assert!(matches!(f.sobolev_norm(f64::NAN), Err(Error::OutOfRange { .. })));
    Ok(())
}

#[test]
fn bad_input_is_refused() {
    for a in [&[][..], &[1.0], &[f64::NAN, 1.0], &[f64::INFINITY, 0.0], &[1e200, 0.0]] {
        assert!(ridge(a, &[0.0, 0.0, 1.0]).is_err());
    }
    let (flat, round) = (cube(&[1.0, 0.0]), cube(&[1.0, 0.0, 0.0]));
    let mismatch = Error::DimensionMismatch { expected: 2, found: 3 };
    let short = set(ThreeLayer::new(Sphere::S1), 2);
    assert_eq!(flat.values(round.axes()).unwrap_err(), mismatch);
    assert_eq!(short.distance(&round).unwrap_err(), mismatch);
    assert!(matches!(short.density(&flat), Err(Error::TooLarge { value: 3, most: 2, .. })));
    assert!(RidgePolynomial::zonal(&[0.0, 0.0], &flat.profiles()[0]).is_err());
    assert_eq!(flat.plus(&round).unwrap_err(), mismatch);
}

#[test]
fn terms_that_cancel_in_a_sum_leave_no_degree_behind() -> Result<()> {
    let term = |linear, cubic| ridge(&[1.0, 2.0, 3.0], &[0.0, linear, 0.0, cubic]);
    let f = term(0.0, 0.1)?.plus(&term(0.0, 0.2)?)?.plus(&term(1.0, -0.3)?)?;
    assert_eq!(LearnableSet::new(TwoLayer::new(Sphere::S2).spectrum(3)?).distance(&f)?, 0.0);
    Ok(())
}

#[test]
fn a_power_of_the_axis_may_leave_the_range_of_numbers() -> Result<()> {
    for (length, c, want) in [(1e-200, 1e300, 1e-100), (1e200, 1e-300, 1e100)] {
        let f = ridge(&[length, 0.0, 0.0], &[0.0, 0.0, c])?;
        assert_relative_eq!(f.values(f.axes())?[0], want, max_relative = 1e-14, epsilon = 0.0);
    }
    Ok(())
}
