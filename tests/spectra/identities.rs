//! Identities that hold for arguments of which no table has values.

use proptest::prelude::*;
use spherical_kernels::Error;
use spherical_kernels::prelude::*;

use crate::common::{on_threads, seeded};
use crate::{error, family};

fn bias() -> impl Strategy<Value = f64> {
    let small = || (-8.0..0.0).prop_map(|exponent: f64| 10_f64.powf(exponent));
    prop_oneof![Just(0.0), small(), small().prop_map(|gap| 1.0 - gap)]
}

/// `μ_l(d) − μ_{l+2}(d) = (2l + d) / d · μ_l(d + 2)`, for one function in two dimensions.
fn check_dimension_walk(d: usize, b: f64, degree: usize, tolerance: f64) {
    for (low, high) in family(d, b).iter().zip(family(d + 2, b)) {
        let [at_low, at_high] = [low, &high].map(|kernel| kernel.at_angle(0.0).unwrap());
        let [low, high] = [low, &high].map(|kernel| kernel.spectrum(degree).unwrap());
        let (low, high, d) = (low.masses(), high.masses(), d as f64);
        for l in 1..degree - 1 {
            // The same in masses, which do not underflow.
            let k = l as f64;
            let later = low[l + 2] * (k + 1.0) * (k + 2.0) / ((2.0 * k + d + 2.0) * (k + d - 1.0));
            let above = high[l] * at_low / at_high * (d - 1.0) / (k + d - 1.0);
            let sum = (later + above) * (2.0 * k + d - 2.0) / (k + d - 2.0);
            let error = error(sum, low[l]);
            assert!(error < tolerance, "{error:e} at d = {d}, b = {b}, l = {l}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn spectra_two_dimensions_apart_agree(ln_d in 0.7..9.0_f64, b in bias(), degree in 3..600_usize) {
        check_dimension_walk(ln_d.exp() as usize, b, degree, 1e-12);
    }

    #[test]
    fn taylor_series_sum_to_the_kernel(b in bias(), t in -0.8..0.8) {
        for kernel in family(4, b) {
            let difference = kernel.taylor(200).unwrap().value(t) - kernel.at_cosine(t).unwrap();
            prop_assert!(difference.abs() < 1e-15);
        }
    }
}

#[test]
fn the_highest_degrees_and_dimensions_keep_their_digits() {
    check_dimension_walk(3, 0.3, 6000, 1e-11);
    check_dimension_walk(5000, 1e-3, 3000, 1e-11);
    check_dimension_walk(Sphere::MAX_AMBIENT_DIM - 2, 0.1, 200, 1e-11);
}

#[test]
fn unbiased_random_features_follow_their_closed_form() {
    for d in [2, 3, 9, 1000, 100_000] {
        let spectrum = family(d, 0.0)[0].spectrum(Spectrum::MAX_DEGREE).unwrap();
        let (ln_mu, d) = (spectrum.ln_eigenvalues(), d as f64);
        for l in (2..Spectrum::MAX_DEGREE - 1).step_by(2) {
            let ratio = (l as f64 - 1.0) / (l as f64 + d + 1.0);
            assert!(error(ln_mu[l + 2], ln_mu[l] + 2.0 * ratio.ln()) < 1e-13, "d = {d}, l = {l}");
            assert_eq!((spectrum.masses()[l + 1], ln_mu[l + 1]), (0.0, f64::NEG_INFINITY));
        }
    }
}

/// An odd eigenvalue is `b² (A + B ln b)` as `b → 0`, and `B = 0` except on the circle.
#[test]
fn odd_logarithms_survive_a_bias_whose_square_underflows() {
    for (d, which) in [(2, 0), (2, 1), (3, 1), (50, 0)] {
        let [first, second, last] = [1e-15, 1e-25, 1e-305].map(|b: f64| {
            let spectrum = family(d, b)[which].spectrum(7).unwrap();
            (spectrum.ln_eigenvalues()[7] - 2.0 * b.ln()).exp()
        });
        assert!(error(last, second + 28.0 * (second - first)) < 1e-11, "d = {d}");
    }
}

#[test]
fn the_papers_coefficients_are_those_of_the_kernels() {
    let [_, two, _] = family(6, 0.5).map(|kernel| kernel.taylor(300).unwrap());
    let three = family(6, 0.0)[2].taylor(300).unwrap().scaled(12.0).unwrap();
    for (u, series) in [(TwoLayer::u(0.25, 300), two), (ThreeLayer::u(300), three)] {
        for (&u, &term) in u.unwrap().coefficients().iter().zip(series.coefficients()) {
            assert!(error(u, term) < 1e-12);
        }
    }
}

#[test]
fn a_shorter_series_is_the_start_of_a_longer_one() {
    for kernel in family(3, 0.4) {
        let long = kernel.taylor(130).unwrap();
        for order in 0..130 {
            assert_eq!(
                kernel.taylor(order).unwrap().coefficients(),
                &long.coefficients()[..=order]
            );
        }
    }
}

#[test]
fn the_remainder_is_the_mass_beyond_the_last_degree() {
    for kernel in family(5, 0.2) {
        let [short, long] = [10, 400].map(|degree| kernel.spectrum(degree).unwrap());
        let between: f64 = long.masses()[11..].iter().sum();
        assert!(error(short.remainder() - long.remainder(), between) < 1e-9);
        assert!(long.remainder() > 0.0);
    }
}

#[test]
fn threads_do_not_change_a_spectrum() {
    for kernel in family(3, 0.1) {
        let [one, three] = [1, 3].map(|n| on_threads(n, || kernel.spectrum(700).unwrap()));
        assert_eq!(one.masses(), three.masses());
    }
}

#[test]
fn arguments_out_of_range_are_refused() {
    for kernel in family(3, 0.1) {
        for excess in [Taylor::MAX_ORDER + 1, usize::MAX] {
            assert!(matches!(kernel.taylor(excess), Err(Error::TooLarge { .. })));
            assert!(matches!(kernel.spectrum(excess), Err(Error::TooLarge { .. })));
        }
    }
    for a in [-0.1, 1.0, f64::NAN] {
        assert!(matches!(TwoLayer::u(a, 5), Err(Error::OutOfRange { .. })));
    }
}
