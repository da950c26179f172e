//! Spectra, the kernels built from them, and quadrature of users' kernels.

use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use spherical_kernels::{Error, prelude::*};

use crate::common::{kernel_of, on_threads, reference};
use crate::series::assert_digits;

#[test]
fn multiplicities_match_the_reference() {
    for row in reference("multiplicities") {
        let (sphere, l) = (Sphere::in_ambient(row.get("d")).unwrap(), row.get::<usize>("l"));
        let Ok(spectrum) = Spectrum::from_masses(sphere, vec![1.0; l + 1]) else {
            assert!(l > Spectrum::MAX_DEGREE);
            continue;
        };
        let found = [spectrum.ln_multiplicities()[l], -spectrum.ln_eigenvalues()[l]];
        assert_digits(&found, &[row.get("ln_value"); 2], 1e-14);
    }
}

#[test]
fn logarithms_give_masses_beyond_the_range_of_eigenvalues() {
    for row in reference("eigenvalues") {
        let (sphere, l) = (Sphere::in_ambient(row.get("d")).unwrap(), row.get::<usize>("l"));
        let mut logarithms = vec![f64::NEG_INFINITY; l];
        logarithms.push(row.get("ln_mu"));
        let spectrum = Spectrum::from_ln_eigenvalues(sphere, logarithms).unwrap();
        assert_digits(&[spectrum.masses()[l]], &[row.get("mu_times_multiplicity")], 1e-12);
    }
}

#[test]
fn quadrature_stays_within_its_estimate_on_the_reference() {
    let table = reference("eigenvalues");
    for rows in table.chunk_by(|a, b| a.get::<usize>("l") < b.get("l")) {
        let kernel = kernel_of(&rows[0]);
        let (sphere, peak) = (kernel.domain().unwrap(), kernel.value(Angle::ZERO));
        let degree = rows[rows.len() - 1].get("l");
        let found = Custom::new(sphere, move |angle| kernel.value(angle)).spectrum(degree).unwrap();
        for row in rows {
            let l: usize = row.get("l");
            let error = found.errors().unwrap()[l];
            assert!((found.eigenvalues()[l] - row.get::<f64>("mu")).abs() <= error, "{row:?}");
            assert!(
                error <= 1e-13 * peak * (-0.5 * found.ln_multiplicities()[l]).exp() + 1e-300,
                "{row:?}"
            );
        }
        assert!(found.masses().iter().all(|&mass| mass >= 0.0) && found.remainder() >= 0.0);
    }
}

/// Holds the spectrum of `function` on the circle to `exact(l)`, within the estimated errors.
#[track_caller]
fn assert_on_circle(
    function: impl Fn(f64) -> f64 + Send + Sync + 'static,
    exact: impl Fn(f64) -> f64,
) {
    let found =
        Custom::new(Sphere::S1, move |angle| function(angle.radians())).spectrum(200).unwrap();
    for (l, (mu, error)) in
        found.eigenvalues().iter().zip(found.errors().unwrap()).enumerate().skip(1)
    {
        assert_abs_diff_eq!(*mu, exact(l as f64), epsilon = *error);
        assert!(*error < 1e-12 * found.eigenvalues()[0]);
    }
}

#[test]
fn quadrature_finds_kinks_jumps_and_narrow_peaks() {
    for a in (1..60).map(|i| 0.0513 * f64::from(i)) {
        let tent = |l: f64| 2.0 * (0.5 * l * a).sin().powi(2) / (PI * l * l);
        assert_on_circle(move |theta| (a - theta).max(0.0), tent);
        assert_on_circle(move |theta| f64::from(theta < a), |l| (l * a).sin() / (PI * l));
    }
    for width in [1e-2, 1e-5, 1e-9] {
        let exact = |l: f64| 0.5 * width / PI.sqrt() * (-(0.5 * l * width).powi(2)).exp();
        assert_on_circle(move |theta| (-(theta / width).powi(2)).exp(), exact);
    }
}

#[test]
fn quadrature_serves_the_highest_dimension_on_any_threads() {
    let sphere = Sphere::in_ambient(Sphere::MAX_AMBIENT_DIM).unwrap();
    let kernel = Custom::from_cosine(sphere, |t| t * t - t);
    let [one, three] = [1, 3].map(|n| on_threads(n, || kernel.spectrum(300).unwrap()));
    assert_eq!(one, three);
    let mean = 1.0 / sphere.ambient_dim() as f64;
    assert_digits(&one.masses()[..3], &[mean, -1.0, 1.0 - mean], 1e-10);
    assert_eq!(one.masses()[3..], [0.0; 298]);
}

#[test]
fn what_cannot_be_computed_is_an_error() {
    let noisy = Custom::from_cosine(Sphere::S2, |t| f64::from(t.exp() as f32));
    assert!(matches!(noisy.spectrum(5), Err(Error::NotConverged { .. })));
    assert!(matches!(noisy.taylor(5), Err(Error::Unsupported { .. })));
    assert!(matches!(noisy.spectrum(usize::MAX), Err(Error::TooLarge { .. })));
    assert!(matches!(noisy.spectrum_on(Sphere::S1, 5), Err(Error::DimensionMismatch { .. })));
    let undefined = Custom::from_cosine(Sphere::S2, f64::sqrt);
    assert!(matches!(undefined.spectrum(5), Err(Error::FunctionNotFinite { .. })));
    for ln in [f64::NAN, f64::INFINITY, 800.0, 1e300] {
        assert!(Spectrum::from_ln_eigenvalues(Sphere::S2, [0.0, ln]).is_err());
    }
}

#[test]
fn a_needlet_has_its_window_for_a_spectrum() {
    for d in [2, 3, 10] {
        let sphere = Sphere::in_ambient(d).unwrap();
        let kernel = Needlet::new(sphere, 64).unwrap();
        let window = |l| Needlet::default_window(f64::from(l) / 64.0) / sphere.area();
        let exact: Vec<f64> = (0..=140).map(window).collect();
        assert_digits(kernel.spectrum(140).unwrap().eigenvalues(), &exact, 1e-13);
        let cut = kernel.spectrum(70).unwrap();
        let total = cut.value(Angle::ZERO) + cut.remainder();
        assert_digits(&[total], &[kernel.value(Angle::ZERO)], 1e-14);
    }
}

#[test]
fn a_needlet_has_a_finite_taylor_series() {
    // 1 + 3 P_1 + 5 P_2 + 7 P_3 / 2, over the area.
    let series = Needlet::new(Sphere::S2, 2).unwrap().taylor(5).unwrap();
    let exact = [-1.5, -2.25, 7.5, 8.75, 0.0, 0.0].map(|c| c / (4.0 * PI));
    assert_digits(series.coefficients(), &exact, 1e-15);
    // These sums cancel seven digits. The values are from 80-digit arithmetic.
    let series = Needlet::new(Sphere::S2, 64).unwrap().taylor(1).unwrap();
    assert_digits(series.coefficients(), &[-2.4076327347631217e-6, -4.5479254375464e-4], 1e-15);
    let sharp = Needlet::new(Sphere::S2, 1000).unwrap();
    assert!(sharp.taylor(20).is_ok() && matches!(sharp.taylor(1999), Err(Error::Overflow { .. })));
}

#[test]
fn a_spectral_kernel_is_the_function_that_its_spectrum_came_from() {
    let (original, x) = (Custom::from_cosine(Sphere::S2, f64::exp), Points::fibonacci(70).unwrap());
    let kernel = Spectral::new(original.spectrum(30).unwrap()).unwrap();
    let difference = kernel.gram(&x).unwrap() - original.gram(&x).unwrap();
    assert!(difference.iter().all(|error| error.abs() < 1e-12));
    assert_eq!(kernel.describe().unwrap().to_string(), "spectral, degree 30");
    assert_eq!(kernel.spectrum(40).unwrap().remainder(), 0.0);
}

#[test]
fn a_fit_sees_a_spectral_kernels_rank_and_sign() {
    let x = Points::fibonacci(60).unwrap();
    let y = x.view().column(2).mapv(f64::exp);
    let fit = |masses: [f64; 3]| {
        let spectrum = Spectrum::from_masses(Sphere::S2, masses).unwrap();
        MinNorm::new(Spectral::new(spectrum).unwrap()).fit(&x, &y)
    };
    assert_eq!(fit([1.0, 0.0, 1.0]).unwrap().report().rank, Some(6));
    assert!(matches!(fit([1.0, -0.5, 1.0]), Err(Error::NotPositiveDefinite { .. })));
}

#[test]
fn noise_does_not_pass_for_mass_in_very_high_dimension() {
    for (d, degree) in [(150_528, 30), (1_000_000, 30), (1_000_000, 300), (1 << 24, 30)] {
        let kernel = Custom::from_cosine(Sphere::in_ambient(d).unwrap(), f64::exp);
        let spectrum = kernel.spectrum(degree).unwrap();
        assert!(spectrum.masses().iter().all(|mass| (0.0..1.01).contains(mass)), "d = {d}");
        assert!((0.0..1.0).contains(&spectrum.remainder()), "d = {d}");
    }
}

#[test]
fn a_nugget_is_all_remainder() {
    let nugget = Custom::new(Sphere::S2, |angle| f64::from(angle.radians() == 0.0));
    assert_eq!(nugget.spectrum(5).unwrap().remainder(), 1.0);
}
